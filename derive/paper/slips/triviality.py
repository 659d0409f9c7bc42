"""Relations that nobody would write, since their two sides are the same but for order and numerals."""

from fractions import Fraction

from derive.paper.check.trials import is_opaque
from derive.terms import Term, literal
from derive.terms.building import summands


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


def rounding_error(numeral: Fraction) -> Fraction:
    """How far a value may be from a whole number that stands for it: half a unit of the last digit that counts.

    Final zeros may not count. No one rounds to a single digit without saying so.
    """
    digits = str(abs(numeral)) if numeral.denominator == 1 and abs(numeral) < 10**30 else ""
    return Fraction(10 ** (len(digits) - max(2, len(digits.rstrip("0")))), 2) if digits[1:] else Fraction(0)


def escaped_index(statement: Term) -> str:
    """An index that a sum binds on the left, and that stands free as a factor or a summand on the right."""
    left, right = statement.args[:2]
    bound = {part.args[0].args[0].name for part in left.walk() if part.op == "sum"}
    averaged = any(part.op in ("expect", "variance", "cov", "prob") or is_opaque(part) for part in statement.walk())
    if averaged or statement.op != "eq" or not all(part.has("sum") for part in summands(left)[:1]):
        return ""
    free = {each.name for each in left.free}
    return next((each.name for each in right.free if each.name in bound - free), "")
