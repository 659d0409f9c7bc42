r"""Sets that are declared, and what is made of them: `x \in K`, `S \cup T`, `[n] \setminus S`, `|S|`, `\Pi_K(x)`.

Each function returns None where the notation is not about such a set, and it then stays opaque.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from derive.readers.latex import vocabulary as known
from derive.readers.latex.kinds.entries import summed_sets
from derive.readers.latex.meaning.symbols import Symbols, shaped_like
from derive.readers.latex.syntax.nodes import Node, Range, is_plain, key, span
from derive.terms import OPERATORS, InputError, Term, having, make, opaque, variable
from derive.terms.building import is_count
from derive.terms.kinds import kind_of
from derive.terms.operators.sets import is_finite_set
from derive.terms.ranges import member_variable

_ALGEBRA = {OPERATORS[op].latex[0]: op for op in having("set_algebra")}
MEMBERSHIP = r"\in"
"""A scope may hold the condition for being in a set, as a definition under this sign and the name of the set."""
_RELATIONS = {r"\in": "in", r"\notin": "in", r"\subseteq": "subset", r"\subset": "subset"}


def region(reader: Symbols, node: Node) -> Term | None:
    """A declared set, a range of integers such as [n], or sets that one sign joins."""
    with suppress(InputError):
        if (ends := span(node)) is not None:
            # The ends of x_1, ..., x_n are members of a list, and no bounds.
            is_list = any(part.kind == "name" and part.args[0].text for part in ends[0].walk())
            terms = [*map(reader.term, ends)]
            return make("integers", *terms) if all(map(is_count, terms)) and not is_list else None
        if node.kind == "bracket" and node.text == "( )":
            return region(reader, node.args[0])
        if node.kind == "opaque" and len(signs := set(re.sub(r"#\d+", "", node.text).split())) == 1:
            parts = [part for arg in node.args if (part := region(reader, arg)) is not None]
            op = _ALGEBRA.get(signs.pop())
            return make(op, *parts) if op and len(parts) == len(node.args) else None
        if node.kind == "name" and (reader.scope.declares(key(node)) or reader.scope.declares(node.text)):
            return term if (term := reader.term(node)).sort == "set" else None
    return None


def declared_region(reader: Symbols, node: Node) -> Term | None:
    """As `region`. In a document a range alone stays as it is written, since its members may be vectors or labels."""
    found = region(reader, node)
    return (
        found
        if found and (not reader.guesses or any(free.sort in ("set", "sequence") for free in found.free))
        else None
    )


def related(reader: Symbols, sign: str, left: Node, right: Node) -> Term | None:
    condition = reader.scope.names.get(f"{MEMBERSHIP} {key(right)}()") if right.kind == "name" else None
    if sign == r"\in" and callable(condition) and left.kind != "list" and not reader.depends(right):
        with suppress(InputError):
            return condition(reader.term(left))
    if sign not in _RELATIONS or left.kind == "list" or (whole := region(reader, right)) is None:
        return None
    is_member = _RELATIONS[sign] == "in"
    part = reader.term(left) if is_member else region(reader, left)
    if part is None or not (declared_region(reader, right) or (not is_member and declared_region(reader, left))):
        return None
    if reader.guesses and is_member and (part.sort not in ("number", "vector") or part.dims != whole.dims):
        return None
    found = make(_RELATIONS[sign], part, whole)
    return make("not", found) if sign == r"\notin" else found


def member(reader: Symbols, name: Node, relation: Node | None) -> Term | None:
    r"""The variable of a binder whose condition is `x \in K`."""
    is_inside = relation is not None and relation.text == r"\in"
    if (
        relation is None
        or not is_inside
        or span(relation.args[1])
        or not (whole := declared_region(reader, relation.args[1]))
    ):
        return None
    own = reader.new_variable(name)
    is_declared = reader.scope.declares(key(name)) and own.dims == whole.dims
    return member_variable(own.name, whole, own if is_declared else None)


def size(reader: Symbols, node: Node) -> Term | None:
    found = declared_region(reader, node) if not span(node) else None
    if found is None and reader.guesses and is_plain(node) and key(node) in reader.guesses.listed:
        is_fixed = not (reader.depends(node) or reader.scope.declares(key(node)))
        return variable(f"|{key(node)}|", "natural") if is_fixed else None
    return None if found is None or (reader.guesses and not is_finite_set(found)) else make("card", found)


def projection(reader: Symbols, name: Node, arguments: list[Term]) -> Term | None:
    onto = (
        region(reader, name.args[0].args[0]) if known.PROJECTIONS.fullmatch(name.text) and name.args[0].args else None
    )
    if onto is None or kind_of(onto) != "convex set" or name.args[1].text or name.args[2].text:
        return None
    # Where the norm may be any norm, the projection may be taken in that, or by a divergence.
    is_euclidean = not reader.scope.declares(known.BARE_NORM)
    fits = [(point.sort, point.dims) for point in arguments] == [("vector", onto.dims)]
    return make("proj", onto, *arguments) if fits and is_euclidean else None


class Enumeration(NamedTuple):
    """An undeclared set as an unknown list: the places 1 to `last`, and the member that stands at a place."""

    place: Term
    member: Term
    last: Term


def listed(reader: Symbols, name: Node, whole: Term) -> Enumeration:
    place = reader.new_variable(name, "integer")
    member = shaped_like(reader.new_variable(name), opaque("#1_{(#2)}", [whole, place]))
    if whole.op != "var" or whole in reader.bound.values():
        return Enumeration(place, member, opaque("|#1|", [whole]))
    count = variable(f"|{whole.name}|", "natural")
    reader.inferred[count.name] = "natural"
    return Enumeration(place, member, count)


def counted_members(reader: Symbols, values: Range) -> Enumeration | None:
    r"""The range `h \in H` as the list that a sum of the same formula runs over."""
    condition = values.condition
    if not reader.guesses or not condition or condition.text != r"\in" or len(values.variables) != 1:
        return None
    whole = condition.args[1]
    if not is_plain(whole) or key(whole) not in summed_sets(reader.formula) or declared_region(reader, whole):
        return None
    return listed(reader, values.variables[0], reader.term(whole))
