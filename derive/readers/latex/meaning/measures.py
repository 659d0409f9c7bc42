r"""Integrals against a named measure: `\int_A f(x) \mu(dx)`, `\int f(x) d\mu(x)`, `\int K(x, dy) f(y)`.

The measure becomes an opaque part of the condition. So the integral is linear and monotone, and no more is known.
"""

import re
from contextlib import suppress

from derive.readers.latex.meaning import applications
from derive.readers.latex.meaning.ranges import is_explicit
from derive.readers.latex.meaning.symbols import Symbols, without_law
from derive.readers.latex.syntax.nodes import NOTHING, STATEMENTS, Node, is_plain, items, key, occurs, over
from derive.terms import ONE, InputError, Term, join, opaque
from derive.terms.operators.ranges import UNDER_MEASURE
from derive.terms.ranges import restricted

_MEASURES = re.compile(r"(\\(hat|tilde|bar|math(bb|cal|sf))\{)*([mpqKPQ]|\\(mu|nu|pi|Pi|rho|lambda|gamma|delta))\}*")
"""The letters of measures that are not negative. W(dt) and dM(t) are no such."""
_ONES = (r"\mathbf{1}", r"\mathbb{1}")


def _differential_of(reader: Symbols, node: Node) -> Node | None:
    """The x of dx, or the bracket of d(x, y). An italic d may also be a distance, a size or an index."""
    if node.kind not in ("product", "call") or len(node.args) != 2 or not is_plain(node.args[0]):
        return None
    is_taken = node.kind == "call" or "d" in reader.bound or reader.scope.declares("d")
    return node.args[1] if key(node.args[0]) in (r"\mathrm{d}", *["d"] * (not is_taken)) else None


def _points(node: Node) -> tuple[Node, ...]:
    """What a measure or a kernel is applied to. Empty for any other factor."""
    if node.kind == "call" and _MEASURES.fullmatch(node.args[0].text):
        inside = node.args[1].args[0]
        return inside.args if inside.kind == "list" else (inside,)
    return node.args[1:] if node.kind == "opaque" and node.text.startswith(applications.APPLIED) else ()


def _with_points(node: Node, points: list[Node]) -> Node:
    if node.kind != "call":
        return node.with_args((node.args[0], *points))
    inside = node.args[1].args[0]
    inside = inside.with_args(tuple(points)) if inside.kind == "list" else points[0]
    return node.having(1, node.args[1].having(0, inside))


def with_differentials(reader: Symbols, node: Node) -> Node:
    r"""The factor with each dx among its arguments as one opaque term, and not d times x."""
    points = _points(node)
    found = [
        over("opaque", [x], r"\mathrm{d}#1") if (x := _differential_of(reader, point)) else point for point in points
    ]
    return _with_points(node, found) if tuple(found) != points else node


def _split(reader: Symbols, node: Node) -> tuple[Node, Node, list[Node]] | None:
    """The measure with a dot for its argument, the variable, and the other factors."""
    body, after = node.args[2:]
    factors = applications.grouped(reader, body.args) if body.kind == "product" else [body]
    dot = Node("constant", r"\cdot", (), node.end, node.end)
    if after is not NOTHING:
        after = after._replace(kind="call") if after.kind == "product" and after.args[1].kind == "bracket" else after
        points = _points(after)
        return (_with_points(after, [dot]), points[0], factors) if len(points) == 1 else None
    found = [(each, point) for each in factors for point in _points(each) if _differential_of(reader, point)]
    if len(found) != 1:
        return None
    measure, point = found[0]
    dotted = _with_points(measure, [dot if each is point else each for each in _points(measure)])
    return dotted, point.args[1], [each for each in factors if each is not measure]


def _set_of(factor: Node, name: Node) -> Node | None:
    r"""The A of 1_A(x). The integral over A is by definition that with this factor."""
    if factor.kind != "call" or factor.args[0].text not in _ONES or not is_plain(factor.args[0]):
        return None
    below, points = factor.args[0].args[0], items(factor.args[1].args[0])
    is_at_variable = len(points) == 1 and is_plain(points[0]) and key(points[0]) == key(name)
    return below.args[0] if is_at_variable and below.args and below.args[0].kind not in STATEMENTS else None


def _is_everything(region: Node) -> bool:
    is_space = region.kind == "name" and region.text == r"\mathbb{R}" and not region.args[0].text
    return is_space and not re.search(r"[-+*]$", region.args[1].text + region.args[2].text)


def integral(reader: Symbols, node: Node) -> Term | None:
    """None if the measure or its variable is not clear. With two limits it is not clear which ends are included."""
    below, above = node.args[:2]
    found = _split(reader, node) if reader.guesses and node.text == r"\int" and not above.text else None
    if (
        found is None
        or not is_plain(name := found[1])
        or (below.text and not below.args)
        or occurs(key(name), found[0])
    ):
        return None
    sets = [*below.args, *filter(None, (_set_of(each, name) for each in found[2]))]
    factors = [each for each in found[2] if _set_of(each, name) is None]
    if factors and "sign" in (factors[0].kind, factors[-1].kind):
        return None
    if any(each.kind not in STATEMENTS and occurs(key(name), each) for each in sets):
        return None
    relations = [
        each if each.kind in STATEMENTS else over("relation", [name, each], r"\in")
        for each in sets
        if not _is_everything(each)
    ]
    bound = without_law(reader.new_variable(name))
    if bound.kind.name not in ("real", "vector"):
        return None
    with suppress(InputError), reader.binding({key(name): bound}):
        body = reader.term(over("product", factors)) if factors else ONE
        parts = [opaque(UNDER_MEASURE, [bound, reader.term(found[0])], "truth"), *map(reader.term, relations)]
        if is_explicit(reader, [bound], body):
            return restricted("integral_over", bound, body, join("and", parts))
    return None
