"""A vector with a set for its subscript, as in h_S and h_{S^c}, is its projection on those coordinates.

The projection is orthogonal, and the one for the complement is what it leaves. That it is diagonal, with the size of
the set for its trace, is hard to meet on numbers, and so is kept for the steps that need it.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from derive.paper.check.facts import Fact
from derive.paper.check.steps import CUSTOM
from derive.paper.model.premises.context import Origin, Source
from derive.readers.latex import Node, Scope, parse, readings
from derive.readers.latex.syntax.nodes import NOTHING, is_plain, is_small, key
from derive.terms import InputError, Term, identity, make, variable
from derive.terms.kinds import kind_of

_COMPLEMENTS = ("c", "C", r"\mathrm{c}", r"\mathsf{c}", r"\complement")


def _set_in(label: Node) -> tuple[str, bool] | None:
    """The capital in a subscript, and whether its complement is meant."""
    name = label.args[0] if label.args and label.kind == "label" else NOTHING
    if name.kind != "name" or is_small(name) or name.args[2].text not in ("", *_COMPLEMENTS):
        return None
    return key(name), not is_plain(name)


def _projection(name: str) -> Term:
    return variable(rf"\Pi_{{{name}}}", "projection")


def _support(node: Node) -> tuple[Node, str] | None:
    r"""The vector and the set in `supp(v) \subseteq S`, `S = supp(v)` and `S = \{j : v_j \ne 0\}`."""
    if node.kind != "relation" or node.text not in ("=", ":=", r"\subseteq", r"\subset"):
        return None
    for entries, region in (node.args[:2], node.args[1::-1])[: 1 + ("=" in node.text)]:
        if not is_plain(region):
            continue
        if entries.kind == "run" and entries.args[0].text == r"\operatorname{supp}" and len(entries.args) == 2:
            return entries.args[1], key(region)
        listed = entries.args[0].args if entries.text == r"\{ \}" and entries.args[0].kind == "list" else ()
        if len(listed) == 2 and listed[1].text == r"\ne" and listed[1].args[1].text == "0":
            index, entry = listed[0], listed[1].args[0]
            if is_plain(index) and entry.kind == "name" and entry.args[0].text == key(index):
                return entry.having(0, NOTHING), key(region)
    return None


def _sets(parts: Iterable[Node]) -> Iterator[str]:
    for part in parts:
        if part.kind == "name" and (found := _set_in(part.args[0])) and found[1]:
            yield found[0]
        elif support := _support(part):
            yield support[1]
        elif part.kind == "relation" and is_plain(part.args[0]):
            is_listed = part.text in ("=", ":=") and part.args[1].text == r"\{ \}"
            yield from [key(part.args[0])] * (is_listed or part.text.startswith(r"\subset"))


def subvectors(trees: Iterable[Node], scope: Scope) -> dict[str, Term]:
    """What each such name in these trees stands for."""
    parts = [part for tree in trees for part in tree.walk()]
    sets, found = set(_sets(parts)), {}
    for name in (part for part in parts if part.kind == "name") if sets else ():
        inside = _set_in(name.args[0])
        is_marked = name.args[2].text == "0"
        if not inside or inside[0] not in sets or scope.declares(spelling := key(name, whole=is_marked)):
            continue
        try:
            whole = readings(name.having(0, NOTHING).having(2, name.args[2] if is_marked else NOTHING), scope)[0].term
        except InputError:
            continue
        if whole.sort == "vector":
            kept = _projection(inside[0]) @ whole
            found[spelling] = whole - kept if inside[1] else kept
    return found


def supports(source: Source, scope: Scope) -> Iterator[Fact]:
    """A vector that vanishes outside a set is its own projection."""
    if not source.conditions and (found := _support(source.tree.node)):
        with suppress(InputError):
            whole = readings(found[0], scope)[0].term
            yield Fact(make("eq", _projection(found[1]) @ whole, whole), 0, source.origin)


def of_coordinates(trees: Iterable[Node], scope: Scope) -> Iterator[Fact]:
    for name in dict.fromkeys(_sets(part for tree in trees for part in tree.walk())):
        kept = _projection(name)
        if any(kept in term.free for term in scope.terms):
            yield Fact(make("eq", make("hadamard", kept, identity(kept.dims[0])), kept), CUSTOM, Origin.CUSTOM)
            with suppress(InputError):
                size = readings(parse(f"|{name}|"), scope)[0].term
                yield Fact(make("eq", make("trace", kept), size), CUSTOM, Origin.CUSTOM)


def is_of_coordinates(fact: Fact) -> bool:
    """Whether it is one that `of_coordinates` gives."""
    is_custom = fact.origin is Origin.CUSTOM and fact.term.op == "eq" and fact.term.args[0].op in ("hadamard", "trace")
    return is_custom and kind_of(fact.term.args[0].args[0]) == "projection"
