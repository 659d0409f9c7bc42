r"""Unions, intersections, differences and preimages of undeclared sets, each as the statement that a point is in it.

So two of them are equal if those statements are equivalent, and then have the same measure.
"""

import re

from derive.terms import InputError, Term, fresh, join, make, opaque, rebuild

_CONNECTIVES = {r"\cup": "or", r"\cap": "and", r"\setminus": "and"}
_PREIMAGE = re.compile(r"([a-zA-Z]|\\[a-zA-Z]+)\^\{-1\}(\(#1\))?")


def _sign(term: Term) -> str:
    """The one sign of sets that joins its parts, if there is one."""
    signs = set(re.sub(r"#\d+", " ", term.name).split()) if term.op == "opaque" and term.sort != "truth" else set()
    return signs.pop() if len(signs) == 1 and signs <= _CONNECTIVES.keys() else ""


def _map_of(term: Term) -> str:
    head = term.args[0] if term.op == "call" else term
    is_applied = (head.op, len(term.args)) in (("var", 2), ("opaque", 1))
    found = _PREIMAGE.fullmatch(head.name) if is_applied else None
    return found[1] if found else ""


def _holding(point: Term, region: Term) -> Term:
    if sign := _sign(region):
        first, *rest = (_holding(point, part) for part in region.args)
        return join(_CONNECTIVES[sign], [first, *(make("not", x) if sign == r"\setminus" else x for x in rest)])
    if letter := _map_of(region):
        return _holding(opaque(f"{letter}(#1)", [point]), region.args[-1])
    return opaque(r"#1 \in #2", [point, region], "truth")


def _is_composed(term: Term) -> bool:
    """A value such as f^{-1}(y) is a set only if its argument is plainly one."""
    return bool(_sign(term)) or (bool(_map_of(term)) and _is_composed(term.args[-1]))


def by_members(statement: Term) -> Term:
    point = fresh("x", "real", [part for part in statement.walk() if part.op == "var"])

    def restated(term: Term) -> Term:
        if _is_composed(term):
            return opaque(r"\{ #1 \}", [make("lambda", point, _holding(point, term))])
        return rebuild(term, [*map(restated, term.args)]) if term.has("opaque") and term.args else term

    try:
        return restated(statement)
    except InputError:  # A set stands where the guessed kinds need a vector or a matrix.
        return statement
