"""Proposals for an antiderivative. The kernel differentiates whichever is used."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.kernel.analysis.derivative import derivative, regular
from derive.kernel.normal.context import Context
from derive.kernel.normal.sums import separate
from derive.kernel.normal.value import NOUGHT, UNIT, Value, total
from derive.kernel.rule import NotApplicable
from derive.search.goal import ProofGoal
from derive.terms import PI, InputError, Term, having, join, make, substitute, variable
from derive.terms.functions import CALLS

_SYMPY_WORK = 400
_LARGEST_FOR_SYMPY = 24


class Reduced(NamedTuple):
    """A polynomial times exp(q) is the derivative of `primitive`, plus `rest` times exp(q), where q' = `slope`."""

    primitive: Term
    rest: Value
    slope: Value
    exponential: Value


@dataclass
class _SympyPrimitives:
    """SymPy's answer for each integrand and variable."""

    found: dict[tuple[Term, Term], Term | None] = field(default_factory=dict)


def _slope(context: Context, term: Term, t: Term) -> Value:
    """The derivative, or 0 where none is known."""
    try:
        return context.value(derivative(term, t))
    except NotApplicable:
        return NOUGHT


def reduce_exponential(context: Context, t: Term, value: Value) -> Reduced | None:
    """Integrate by parts until the polynomial has a lower degree than q'."""
    index, exponential = context.value(t).as_atom, UNIT
    for factor, count in value.factors[1]:
        if t in (term := context.term(factor)).free and term.has("exp"):
            exponential *= factor**count
    if index is None or not exponential.atoms:
        return None
    slope, rest, found = _slope(context, context.term(exponential), t) / exponential, value / exponential, NOUGHT
    if slope.is_zero:
        return None
    for part in (slope, rest):
        if index in part.denominator.atoms or any(a != index and t in context.atoms[a].free for a in part.atoms):
            return None
    while not rest.is_zero and (excess := rest.degree(index) - slope.degree(index)) >= 0:
        scale = rest.coefficients(index)[-1] / rest.denominator / slope.coefficients(index)[-1] * slope.denominator
        step = scale * Value.atom(index) ** excess
        found, rest = found + step, rest - step * slope - step * excess / Value.atom(index)
    return Reduced(context.term(found) * context.term(exponential), rest, slope, exponential)


def _guesses(context: Context, t: Term, body: Term) -> Iterator[Term]:
    """Functions whose derivative may be a constant multiple of the body."""
    yield from (make("call", *term.args) for term in body.walk() if term.op == "grad" and t in term.free)
    inside = [term for term in body.walk() if t in term.free and term.sort == "number"][:16]
    for u in dict.fromkeys([t, *inside]):
        if not (slope := _slope(context, u, t)).is_zero:
            yield context.term(context.value(body * u) / slope)
            if not context.evident(u >= 0) or context.evident(u > 0):
                yield make("log", make("abs", u))
            yield from (u, make("atan", u), u * (make("log", u) - 1))
            if u.op in having("sinusoid"):
                yield make("cos" if u.op == "sin" else "sin", *u.args)


def _by_guess(goal: ProofGoal, t: Term, body: Term) -> Term | None:
    context = goal.context
    if (value := context.value(body)).is_zero or t not in context.term(value).free:
        return context.term(value) * t
    if (reduced := reduce_exponential(context, t, value)) is not None and reduced.rest.is_zero:
        return reduced.primitive
    for guess in _guesses(context, t, body):
        goal.search.spend(2)
        slope = _slope(context, guess, t)
        if not slope.is_zero and t not in (ratio := context.term(context.reduce(value / slope))).free:
            return ratio * guess
    return None


class Gaussian(NamedTuple):
    """A polynomial times a Gaussian is the derivative of `primitive`, plus weight*exp(-rate*(t - centre)**2)."""

    primitive: Term
    weight: Term
    rate: Term
    centre: Term


def as_gaussian(context: Context, t: Term, body: Term) -> Gaussian | None:
    reduced = reduce_exponential(context, t, context.value(body))
    if reduced is None or reduced.slope.degree(context.value(t).atoms[0]) != 1:
        return None
    rate = context.canonical(-derivative(context.term(reduced.slope), t) / 2)
    centre = context.canonical(t + context.term(reduced.slope) / (2 * rate))
    weight = context.canonical(context.term(reduced.rest * reduced.exponential) * make("exp", rate * (t - centre) ** 2))
    return Gaussian(reduced.primitive, weight, rate, centre)


def _by_error_function(context: Context, t: Term, body: Term) -> Term | None:
    if (found := as_gaussian(context, t, body)) is None or not context.evident(found.rate > 0):
        return None
    root = make("sqrt", found.rate)
    return found.primitive + found.weight * make("sqrt", PI) / (2 * root) * make("erf", root * (t - found.centre))


def _suits_sympy(context: Context, t: Term, body: Term) -> bool:
    """Its work cannot be counted, so it gets only small elementary integrands, and no Gaussians."""
    parts = list(body.walk())
    is_small = len(parts) <= _LARGEST_FOR_SYMPY and not body.has("lambda", "opaque", "grad", *CALLS)
    has_open_power = any(part.op == "pow" and t in part.free and part.args[1].free for part in parts)
    if has_open_power and body.has("exp"):  # It looks for an incomplete gamma function, at great length.
        return False
    return is_small and reduce_exponential(context, t, context.value(body)) is None


def _by_sympy(goal: ProofGoal, t: Term, body: Term) -> Term | None:
    import sympy

    from derive.readers.sympy.reader import SympyReader
    from derive.readers.sympy.writer import write

    # Each constant goes in as a plain symbol, with the sign that it is known to have.
    context = goal.context
    names: dict[Term, Term] = {}
    for term in body.walk():
        is_constant = term.op in ("index", "call", "opaque", *having("gram")) and t not in term.free
        if term.sort == "number" and (term.op == "var" or is_constant):
            names[term] = variable(f"c{len(names)}", "positive" if context.evident(term > 0) else "real")
    try:
        found = sympy.integrate(write(substitute(body, names), {}), write(names[t], {}), conds="none", meijerg=False)
        # The kernel has neither of these. With the half angle, an arcsine stays continuous at its ends.
        found = found.replace(sympy.asin, lambda u: 2 * sympy.atan(u / (1 + sympy.sqrt(1 - u**2))))
        found = found.replace(sympy.asinh, lambda u: sympy.log(u + sympy.sqrt(1 + u**2)))
        return substitute(SympyReader().read(found), {name: term for term, name in names.items()})
    except (InputError, NotImplementedError, sympy.PolynomialError):
        return None


def primitives(goal: ProofGoal, t: Term, body: Term) -> Iterator[Term]:
    """The goal's context has t inside the range."""
    context = goal.context
    try:
        regular(body, t, False)
    except NotApplicable:
        return
    if (found := _by_guess(goal, t, body)) is not None:
        yield found
        return
    pieces = separate(context, context.value(body), t)
    # The terms of a derivative along a line have a primitive only together.
    if along := [(scale, piece) for scale, piece in pieces if context.term(piece).has("grad")]:
        pieces = [(UNIT, total(a * b for a, b in along)), *(pair for pair in pieces if pair not in along)]
    parts = [(context.term(scale), _by_guess(goal, t, context.term(piece))) for scale, piece in pieces]
    if all(part is not None for _, part in parts):
        yield join("add", [scale * part for scale, part in parts if part is not None])
    elif (found := _by_error_function(context, t, body)) is not None:
        yield found
    elif goal.search.left > _SYMPY_WORK and _suits_sympy(context, t, body):
        key, cache = (body, t), goal.search.state(_SympyPrimitives).found
        if key not in cache:
            goal.search.spend(_SYMPY_WORK / 4)
            cache[key] = _by_sympy(goal, t, body)
        yield from filter(None, [cache[key]])
