r"""Sums and products with dots, as in a_1 + \dots + a_n, 1 + q + q^2 + \cdots and n (n - 1) \cdots (n - k + 1).

The terms on both sides of the dots must differ in one count alone. Where they do not show the pattern, the dots are an
opaque remainder.
"""

from collections.abc import Sequence
from contextlib import suppress

from derive.readers.latex.meaning.products import Value, as_term
from derive.readers.latex.meaning.symbols import Symbols, shaped_like
from derive.readers.latex.syntax.nodes import Node, is_dots
from derive.terms import (
    ONE,
    OO,
    InputError,
    Term,
    fresh,
    join,
    literal,
    make,
    number,
    opaque,
    rebuild,
    substitute,
    variable,
)
from derive.terms.operators.ranges import MEMBERS


def is_ellipsis(term: Node) -> bool:
    return is_dots(term.args[0] if term.kind == "minus" else term)


def series(reader: Symbols, nodes: Sequence[Node]) -> Value:
    gaps = [place for place, node in enumerate(nodes) if is_ellipsis(node)]
    terms = [ONE if place in gaps else as_term(reader.value(node)) for place, node in enumerate(nodes)]
    gap = gaps[0]
    one_sign = len({node.kind == "minus" for node in nodes[gap - 1 : gap + 2]}) == 1
    if len(gaps) == 1 and one_sign and (found := _filled("sum", terms[:gap], terms[gap + 1 :])):
        return join("add", found)
    for gap in reversed(gaps):
        before = [term for place, term in enumerate(terms[:gap]) if place not in gaps][-2:]
        after = terms[gap + 1 : gap + 2]
        rest = shaped_like([*before, *after, ONE][0], opaque(r"\cdots", [*before, *after]))
        terms[gap] = -rest if nodes[gap].kind == "minus" else rest
    return join("add", terms)


def product(reader: Symbols, nodes: Sequence[Node]) -> Term:
    terms, gaps = [reader.term(node) for node in nodes if not is_dots(node)], [*map(is_dots, nodes)]
    if gaps.count(True) == 1 and not gaps[-1] and all(term.sort == "number" for term in terms):
        gap = gaps.index(True)
        if found := _filled("product", terms[:gap], terms[gap:]):
            return join("mul", found)
    shown = iter(range(1, len(nodes)))
    return opaque("(" + " ".join(r"\cdots" if gap else f"#{next(shown, 0)}" for gap in gaps) + ")", terms)


def _filled(op: str, before: list[Term], after: list[Term]) -> list[Term] | None:
    """The terms, with one sum or product for the dots and for those neighbours that continue its pattern."""
    counter = fresh("k", "integer", [free for term in (*before, *after) for free in term.free])
    ends = (before[-1], after[0]) if before and after else before[-2:]
    if len(ends) < 2 or not (found := _generalised(ends[0], ends[1], counter)):
        return None
    body, first, last = found
    if not after:
        if None in (start := literal(first), end := literal(last)) or end != (start or 0) + 1:
            return None
        first, last = last, OO
    elif literal(first) is None and literal(last) is not None:
        return (found_back := _filled(op, after[::-1], before[::-1])) and found_back[::-1]

    def member(count: Term, step: int) -> Term:
        return _plain(substitute(body, {counter: _shifted(count, step)}))

    taken = 1
    while taken < len(before) and _plain(before[-1 - taken]) is member(first, -taken):
        taken += 1
    extra = 1
    while extra < len(after) and _plain(after[extra]) is member(last, extra):
        extra += 1
    # Two members of a family show the step by themselves. Other terms need a third, and so does an endless sum.
    is_family = any(part.op in ("index", "opaque") and counter in part.free for part in body.walk())
    is_broken = taken == 1 < len(before) and (other := _generalised(before[-2], ends[1], counter)) and other[0] is body
    if is_broken or taken < 2 + (not after) - is_family or (literal(first) is None and not _rises(first, last)):
        return None
    total = make(op, make("lambda", counter, body), _shifted(first, 1 - taken), _shifted(last, extra - 1))
    return [*before[:-taken], total, *after[extra:]]


def _rises(first: Term, last: Term) -> bool:
    """As from m + 1 to n. From n - 1, the count may as well fall."""
    return first.op == "add" and (literal(first.args[-1]) or 0) > 0 and last is not _shifted(first, -1)


def _generalised(one: Term, other: Term, counter: Term) -> tuple[Term, Term, Term] | None:
    """A term in the counter, and the two counts at which it gives these."""
    counts: set[tuple[Term, Term]] = set()

    def general(first: Term, second: Term, is_place: bool = False) -> Term | None:
        if first is second:
            return first
        if second.op == "pow" and second.args[0] is first:
            first = first**ONE
        values = [value for term in (first, second) if (value := literal(term)) is not None]
        if (is_place or values) and all(value.denominator == 1 for value in values) and not first.dims + second.dims:
            counts.add((first, second))
            return counter
        if (first.op, first.data, len(first.args)) != (second.op, second.data, len(second.args)) or not first.args:
            return None
        pairs = enumerate(zip(first.args, second.args, strict=True))
        parts = [general(*pair, first.op == "index" and place == 1) for place, pair in pairs]
        return None if None in parts else rebuild(first, [part for part in parts if part is not None])

    with suppress(InputError):
        if (body := general(one, other)) is not None and len(counts) == 1:
            return body, *counts.pop()
    return None


def _shifted(count: Term, step: int) -> Term:
    if count is OO or not step:
        return count
    if (value := literal(count)) is not None:
        return number(value + step)
    if count.op == "add" and (value := literal(count.args[-1])) is not None and value.denominator == 1:
        return _shifted(join("add", count.args[:-1]), step + int(value))
    return count + step if step > 0 else count - -step


def _plain(term: Term) -> Term:
    """As it would be written: q for q^1, 1 for q^0, x for x/1!."""
    term = rebuild(term, [*map(_plain, term.args)])
    values = [*map(literal, term.args)]
    if (term.op == "pow" and values[1] == 0) or (term.op == "factorial" and values[0] in (0, 1)):
        return ONE
    if term.op in ("pow", "div") and values[1] == 1 or term.op in ("pow", "sqrt") and values[0] == 1:
        return term.args[0]
    return join("mul", [arg for arg in term.args if arg is not ONE]) if term.op == "mul" else term


def with_members(term: Term) -> Term:
    r"""The opaque term f(x_1, \dots, x_n) or q_k \circ \dots \circ q_1, with the family that its dots stand for.

    Bare dots may hide anything, so no fact can have them. These have one value wherever they are written.
    """
    parts = [*term.args]
    if len(parts) == 2 and parts[1].data == term.data and len(parts[1].args) == 2:
        first, (dots, last) = parts[0], parts[1].args
        return rebuild(term, [first, rebuild(parts[1], [_members(first, dots, last), last])])
    for place in range(1, len(parts) - 1):
        parts[place] = _members(*parts[place - 1 : place + 2])
    return rebuild(term, parts)


def _members(first: Term, dots: Term, last: Term) -> Term:
    is_listed = first.op == last.op == "index" and first.args[0] is last.args[0] and first is not last
    if not is_listed or dots.op != "opaque" or dots.name != r"\dots":
        return dots
    place = variable("i", "integer")
    return opaque(MEMBERS, [make("lambda", place, make("index", first.args[0], place))], dots.sort, dots.dims)
