"""Normal forms of powers, roots, absolute values, exp, log and the circular functions.

Roots, absolute values and logarithms are taken factor by factor; exp, sin and cos term by term. Roots of one base
are powers of a single atom: with sqrt(x) and x**(1/3) about, the atom is x**(1/6), and x is its sixth power. That
degree is the base's grain. Until the context has refined it, a new root is an atom of its own, which is still correct.
"""

from __future__ import annotations

from fractions import Fraction
from math import floor, lcm
from typing import TYPE_CHECKING

from flint import fmpq, fmpz

from derive.kernel.analysis.enclosure import enclose
from derive.kernel.definedness import looks_integer
from derive.kernel.normal import atoms
from derive.kernel.normal.value import NOUGHT, UNIT, Value, total
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, within
from derive.terms import ONE, PI, Term, make, number

if TYPE_CHECKING:
    from derive.kernel.normal.context import Context

OPERATORS = ("pow", "sqrt", "abs", "e", "exp", "log", "sin", "cos", "atan")
_FINEST_ROOT, FINEST_GRAIN = 600, 30
_LARGEST_ANGLE_MULTIPLE = 16
_MINUS_ONE = -ONE


def normalise(context: Context, term: Term) -> Value:
    if term.op == "e":
        return exp(context, UNIT)
    x = context.value(term.args[0])
    match term.op:
        case "pow":
            return _general_power(context, x, context.value(term.args[1]), looks_integer(term.args[1]))
        case "sqrt":
            return power_of_size(context, x, fmpq(1, 2))
        case "abs":
            return power_of_size(context, x, fmpq(1))
        case "exp":
            return exp(context, x)
        case "log":
            return log(context, x)
        case "atan":
            return _atan(context, x)
    return _turn(context, x)[term.op == "sin"]


def rounded_down(term: Term) -> int | None:
    """A guess at the floor of a constant."""
    ball = enclose(term, {})
    return floor(float(ball)) if abs(ball) < 10**15 else None


def _rational(value: fmpq) -> Term:
    return number(Fraction(int(value.p), int(value.q)))


def _whole_power(context: Context, base: Value, exponent: int) -> Value:
    return (base if exponent >= 0 else atoms.reciprocal(context, base)) ** abs(exponent)


def _primes(value: fmpq) -> list[tuple[Value, int]]:
    """The size of a nonzero number as a product of powers: of primes, where that is quick."""
    found = []
    for part, side in ((abs(value.p), 1), (value.q, -1)):
        parts = fmpz(part).factor() if part.bit_length() < 80 else fmpz(part).factor_smooth(12)
        found += [(Value.constant(fmpq(prime)), side * int(count)) for prime, count in parts]
    return found


def _size(context: Context, factor: Value) -> Value:
    sign = context.ask(factor, NONNEGATIVE, NONPOSITIVE)
    if within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE):
        return factor if within(sign, NONNEGATIVE) else -factor
    term = make("abs", context.term(factor))
    context.reductions[context.atoms.number(term)] = (factor**2, 2)
    return Value.atom(context.atoms.number(term)) if term not in context.definitions else atoms.atom(context, term)


def power_of_size(context: Context, value: Value, exponent: fmpq) -> Value:
    """|value| ** exponent."""
    if value.is_zero:
        return NOUGHT
    if exponent == 1 and within(context.sign(value), NONNEGATIVE):
        return value
    if exponent == 1 and within(context.sign(value), NONPOSITIVE):
        return -value
    scale, factors = value.factors
    result = Value.constant(abs(scale)) ** int(exponent.p) if exponent.q == 1 else UNIT
    for factor, count in factors if exponent.q == 1 else [*_primes(scale), *factors]:
        power = exponent * count
        if power.q == 1 and power.p % 2 == 0:
            result *= _whole_power(context, factor, int(power.p))
        else:
            result *= _root(context, _size(context, factor), power)
    return result


def _root(context: Context, base: Value, exponent: fmpq) -> Value:
    """A power of a nonnegative value that does not factor."""
    if exponent.q == 1:
        return _whole_power(context, base, int(exponent.p))
    if exponent < 0:
        return atoms.reciprocal(context, context.reduce(_root(context, base, -exponent)))
    if base.rational is not None and exponent > 1:
        return base ** int(exponent.floor()) * _root(context, base, exponent - exponent.floor())
    term, degree = context.term(base), int(exponent.q)
    if degree > _FINEST_ROOT:
        return atoms.atom(context, term ** _rational(exponent))
    index = base.as_atom
    if index in context.roots:
        origin, depth = context.term(context.roots[index][0]), context.roots[index][1]
    else:
        origin, depth, degree = term, 1, lcm(degree, context.grain.get(term, 1))
    before = context.degrees.get(origin)
    wanted = lcm(before or 1, depth * degree, context.grain.get(origin, 1))
    if wanted <= FINEST_GRAIN and origin.op != "abs":
        context.degrees[origin] = wanted
        context.too_coarse |= wanted != context.grain.get(origin, 1) and (
            index is not None or before not in (None, wanted)
        )
    root = atoms.root_atom(context, base, degree)
    if index is None or context.grain.get(term) != degree:
        context.reductions[root.atoms[0]] = (base, degree)
    return root ** int((exponent * degree).p)


def _general_power(context: Context, base: Value, exponent: Value, whole: bool) -> Value:
    if (power := exponent.rational) is not None:
        return _whole_power(context, base, int(power.p)) if power.q == 1 else power_of_size(context, base, power)
    sign = context.ask(base, POSITIVE, NULL, NEGATIVE)
    whole = whole or context.is_integer(exponent)
    if sign == POSITIVE:
        return exp(context, context.reduce(exponent * log(context, base)))
    if sign == NULL and context.ask(exponent, POSITIVE, NULL, NEGATIVE) == POSITIVE:
        return NOUGHT
    if sign == NEGATIVE and whole:
        return _parity(context, exponent) * _general_power(context, -base, exponent, whole)
    least = 1 if context.outer is None else -1  # in a sum, q**(n - i) and q**(n - i - 1) are to meet
    splits = (whole or within(sign, NONNEGATIVE)) and exponent.bottom is None and least <= exponent.offset <= 20
    if splits and within(context.sign(exponent - 1), NONNEGATIVE):
        return base * _general_power(context, base, exponent - 1, whole)
    return atoms.atom(context, context.term(base) ** context.term(exponent))


def _parity(context: Context, exponent: Value) -> Value:
    """(-1) ** exponent, for an integer."""
    parts = (
        [Value.monomial(m) for m, scale in exponent.terms if scale.p % 2]
        if context.is_integer(exponent)
        else [exponent]
    )
    result = UNIT
    for part in parts:
        if part is UNIT:
            result = -result
        else:
            term = _MINUS_ONE ** context.term(part)
            context.reductions[context.atoms.number(term)] = (UNIT, 2)
            result *= atoms.atom(context, term)
    return result


def _summands(value: Value) -> list[tuple[Value, fmpq]]:
    """The value as a combination of monomials, and of monomials over its denominator."""
    if value.bottom is None:
        return [(Value.monomial(monomial), scale) for monomial, scale in value.terms]
    quotient, remainder = value.divide(value.denominator)
    content, bottom = value.denominator.primitive()
    return _summands(quotient) + [(part / bottom, scale / content) for part, scale in _summands(remainder)]


def exp(context: Context, value: Value) -> Value:
    result = UNIT
    for part, scale in _summands(value):
        term = context.term(part)
        if max(abs(scale.p), scale.q) > _FINEST_ROOT:
            factor = atoms.atom(context, make("exp", context.term(part * abs(scale))))
            result *= _whole_power(context, factor, 1 if scale > 0 else -1)
        elif term.op == "log" and within(context.sign(context.value(term.args[0])), NONZERO):
            result *= power_of_size(context, context.value(term.args[0]), scale)
        else:
            result *= power_of_size(context, atoms.atom(context, make("exp", term)), scale)
    return result


def log(context: Context, value: Value) -> Value:
    if not within(context.ask(value, NONZERO), NONZERO):
        return atoms.atom(context, make("log", context.term(value)))
    scale, factors = value.factors
    return total(_log_of_factor(context, factor) * count for factor, count in [*_primes(scale), *factors])


def _log_of_factor(context: Context, factor: Value) -> Value:
    if (index := factor.as_atom) is not None:
        if index in context.roots:
            return _log_of_factor(context, context.roots[index][0]) / context.roots[index][1]
        if context.atoms[index].op in ("exp", "abs"):
            inside = context.value(context.atoms[index].args[0])
            return inside if context.atoms[index].op == "exp" else log(context, inside)
    return atoms.atom(context, make("log", context.term(_size(context, factor))))


def _atan(context: Context, value: Value) -> Value:
    if value.is_zero or value.leading < 0:
        return value if value.is_zero else -_atan(context, -value)
    return context.value(PI) / 4 if value.rational == 1 else atoms.atom(context, make("atan", context.term(value)))


def _turn(context: Context, angle: Value) -> tuple[Value, Value]:
    """The cosine and the sine, by the addition formulas."""
    cosine, sine = UNIT, NOUGHT
    for part, scale in _summands(angle):
        c, s, count = _unit_turn(context, part, abs(scale))
        s = s if scale > 0 else -s
        for _ in range(count):
            cosine, sine = context.reduce(cosine * c - sine * s), context.reduce(sine * c + cosine * s)
    return cosine, sine


def _unit_turn(context: Context, part: Value, scale: fmpq) -> tuple[Value, Value, int]:
    """The cosine and sine of an angle, and how many times it goes into `scale * part`."""
    pi, term = context.value(PI), context.term(part)
    if term is PI and 12 % scale.q == 0:
        if scale.q <= 2:
            return NOUGHT, UNIT, int((2 * scale).p % 4)
        two, six = (power_of_size(context, Value.constant(n), fmpq(1, 2)) for n in (2, 6))
        return (six + two) / 4, (six - two) / 4, int((12 * scale).p % 24)
    if scale.q == 1 and context.is_integer(part / pi):
        return _parity(context, part / pi), NOUGHT, int(scale.p % 2)
    if term.op == "atan" and scale.q == 1 and scale <= _LARGEST_ANGLE_MULTIPLE:
        slope = context.value(term.args[0])
        cosine = power_of_size(context, context.reduce(slope**2 + 1), fmpq(-1, 2))
        return cosine, slope * cosine, int(scale.p)
    key = make("tan", term)  # never an atom, so the grain of an angle stays apart from that of a root
    degree = lcm(int(scale.q), context.grain.get(key, 1))
    if scale * degree > _LARGEST_ANGLE_MULTIPLE or part is UNIT:
        unit, count = scale, 1
    else:
        before = context.degrees.get(key)
        context.degrees[key] = lcm(before or 1, degree)
        context.too_coarse |= before not in (None, degree) and context.degrees[key] != context.grain.get(key)
        unit, count = fmpq(1, degree), int((scale * degree).p)
    angle = context.term(part * unit)
    sine = atoms.atom(context, make("sin", angle))
    context.reductions[context.atoms.number(make("cos", angle))] = (-(sine**2) + 1, 2)
    return atoms.atom(context, make("cos", angle)), sine, count
