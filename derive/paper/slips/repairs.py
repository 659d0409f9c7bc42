"""The small changes that undo a slip: a sign, a factor, an exponent, an index, the direction."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from derive.paper.check.differences import summands
from derive.terms import ONE, REVERSED, InputError, Term, join, literal, make, number, rebuild

_ATOMS = ("var", "index", "call", "norm", "abs", "expect", "opaque", "add", "inner")


class Repair(NamedTuple):
    statement: Term
    old: Term
    new: Term
    change: str
    """direction, sign, coefficient, factor, exponent, index or symbol."""


def repairs(relation: Term) -> Iterator[Repair]:
    """Each relation that is one small change away, with changes to the right side first."""
    if relation.op in REVERSED:
        reversed_ = make(REVERSED[relation.op], *relation.args)
        yield Repair(reversed_, relation, reversed_, "direction")
    symbols = [symbol for symbol in relation.free if symbol.sort == "number"] if relation.op == "eq" else []
    seen = {relation}
    for place in (1, 0):
        for side, old, new, change in _changed(relation.args[place], "add", symbols):
            try:
                statement = rebuild(relation, (*relation.args[:place], side, *relation.args[place + 1 :]))
            except InputError:
                continue
            if statement not in seen:
                seen.add(statement)
                yield Repair(statement, old, new, change)


def _changed(term: Term, site: str, symbols: list[Term]) -> Iterator[tuple[Term, Term, Term, str]]:
    """The changed term, the part that was changed, what it became, and the sort of change."""
    if term.sort == "truth":
        return
    if term.op == "lambda":
        for body, old, new, change in _changed(term.args[1], "add", symbols):
            yield make("lambda", term.args[0], body), old, new, change
        return
    for place, arg in enumerate(term.args):
        inner = _site(term, place, site)
        for changed, old, new, change in _changed(arg, inner, symbols):
            try:
                whole = rebuild(term, (*term.args[:place], changed, *term.args[place + 1 :]))
            except InputError:
                continue
            # A bare number would not show where the change is.
            yield (whole, term, whole, change) if old is arg and arg.op == "num" else (whole, old, new, change)
    if term.sort in ("number", "vector", "matrix"):
        yield from ((new, term, new, change) for new, change in _variants(term, site, symbols))


def _site(parent: Term, place: int, site: str) -> str:
    """Where an argument stands: as a summand (add), as a factor (mul), as an index, or where it is left alone."""
    if place and parent.op in ("index", "sum", "product", "integral"):
        return "inside index" if parent.op == "integral" else "index"
    if site in ("index", "inside index"):
        return "inside index"
    if parent.op == "neg" or (parent.op == "pow" and not place):
        return "signed" if parent.op == "neg" else "base"
    return "mul" if parent.op in ("mul", "matmul") else "add"


def _variants(term: Term, site: str, symbols: list[Term]) -> Iterator[tuple[Term, str]]:
    if site == "index":
        yield from ((_shifted(term, step), "index") for step in (1, -1))
    if site in ("index", "inside index"):
        return
    if term.op == "num":
        value = term.value
        others = dict.fromkeys((value + 1, value - 1, value * 2, *([value / 2] if value % 2 == 0 else [])))
        yield from ((number(other), "coefficient") for other in others if value and other)
    if term.op == "neg":
        yield term.args[0], "sign"
    elif site == "add" or (site == "base" and term.op != "add" and term.op != "var"):
        yield -term, "sign"
    if term.op == "sqrt" or term.op == "pow" and literal(term.args[1]) is not None:
        yield term.args[0], "exponent"
    elif term.op in _ATOMS and term.sort == "number" and site != "base":
        yield term**2, "exponent"
        yield make("sqrt", term), "exponent"
    if site != "mul" and term.op not in ("neg", "num"):
        yield 2 * term, "factor"
        yield term / 2, "factor"
    if site in ("add", "signed") and term.op != "neg":
        yield from ((symbol if term is ONE else symbol * term, "symbol") for symbol in symbols)
    if term.op == "mul":
        for place, factor in enumerate(term.args):
            if literal(factor) is not None or factor in symbols:
                rest = join("mul", term.args[:place] + term.args[place + 1 :])
                yield rest, "symbol" if factor in symbols else "coefficient"
    if term.op == "div" and (term.args[1].op == "num" or term.args[1] in symbols):
        yield term.args[0], "coefficient" if term.args[1].op == "num" else "symbol"


def _shifted(term: Term, step: int) -> Term:
    parts = summands(term)
    total = step + sum(value for part in parts if (value := literal(part)) is not None)
    constant = [number(total) if total > 0 else -number(-total)] if total else []
    return join("add", [*(part for part in parts if literal(part) is None), *constant])


def says_nothing(relation: Term) -> bool:
    """Whether the sides differ only in order and in how numbers are written. No author meant to write that."""
    return _outline(relation.args[0]) == _outline(relation.args[1])


def _outline(term: Term) -> object:
    if term.op not in ("add", "neg", "mul", "div", "num"):
        if term.op == "pow" and literal(term.args[1]) == 1:
            return _outline(term.args[0])
        inside = [_outline(arg) for arg in term.args]
        return term.op, term.data, frozenset(inside) if term.op in ("inner", "min", "max") else tuple(inside)
    products: dict[frozenset[tuple[object, int]], Fraction] = {}
    parts = [part for part in summands(term) if literal(part) != 0]
    for part in parts:
        powers: dict[object, int] = {}
        coefficient = _collect(part, 1, powers)
        key = frozenset(powers.items())
        products[key] = products.get(key, Fraction(0)) + coefficient
    if len(parts) > len(products) + 1 or not all(products.values()):
        return len(parts), frozenset(products.items())  # Adding and taking away a term is a step.
    if len(products) == 1:
        [(key, coefficient)] = products.items()
        if coefficient == 1 and len(key) == 1 and (only := next(iter(key)))[1] == 1:
            return only[0]
    return frozenset(products.items())


def _collect(term: Term, power: int, powers: dict[object, int]) -> Fraction:
    """Count the factors of a product, and return its numerical coefficient."""
    if (value := literal(term)) is not None:
        return value**power if value else value
    if term.op == "neg":
        return -_collect(term.args[0], power, powers)
    if term.op == "div":
        return _collect(term.args[0], power, powers) * _collect(term.args[1], -power, powers)
    if term.op == "mul":
        coefficient = Fraction(1)
        for factor in term.flattened("mul"):
            coefficient *= _collect(factor, power, powers)
        return coefficient
    key = _outline(term)
    powers[key] = powers.get(key, 0) + power
    return Fraction(1)
