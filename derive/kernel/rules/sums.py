"""Sums and means as one positive linear functional, the ranges of sums and products, and induction.

A `total` is a sum or a mean. Its linearity is in the normal form.
"""

from fractions import Fraction

from derive.kernel.derivative import derivative, regular
from derive.kernel.logic import both, eq, for_all, implies, integer, range_of
from derive.kernel.rules.rule import Theorem, given, new_variable, require, rule
from derive.terms import PI, Term, at, make, number, zero

_NORMS = ("abs", "norm", "norm1", "norminf", "opnorm", "fronorm")


def total_of(point: Term, body: Term, *ends: Term) -> Term:
    """The sum over a range, or without one the mean."""
    return make("sum" if ends else "mean", make("lambda", point, body), *ends)


def terms_of(*binders: Term, ops: tuple[str, ...] = ("sum", "mean")) -> tuple[Term, list[Term], tuple[Term, ...]]:
    """For binders over one range: a fresh point, the body of each there, and the ends."""
    require(all(binder.op in ops for binder in binders), f"it is no {' or '.join(ops)}")
    ends, bound = binders[0].args[1:], binders[0].args[0].args[0]
    for binder in binders:
        kind = binder.args[0].args[0].kind.name
        require(binder.args[1:] == ends and kind == ("integer" if ends else "outcome"), "the ranges differ")
    point = new_variable(bound.name, bound.kind, *binders)
    return point, [at(binder.args[0], point) for binder in binders], ends


@rule
def termwise(universal: Term) -> Theorem:
    """What holds term by term holds for the totals."""
    point, (relation,), ends = terms_of(universal, ops=("forall",))
    require(relation.op in ("eq", "le", "ge", "lt", "gt", "loewner"), "the relation does not add up")
    nonempty = [*map(integer, ends), ends[0] <= ends[1]] if ends and relation.op in ("lt", "gt") else []
    sides = [side if side is zero(side.dims) else total_of(point, side, *ends) for side in relation.args]
    return given(universal, *nonempty, make(relation.op, *sides))


@rule
def one_term(total: Term, place: Term) -> Theorem:
    """A sum of nonnegative terms is at least each of them."""
    point, (body,), ends = terms_of(total, ops=("sum",))
    inside = integer(place), range_of(total, place)
    return given(*inside, for_all(point, body >= 0, *ends), at(total.args[0], place) <= total)


@rule
def norm_of_total(size: Term) -> Theorem:
    """The triangle inequality, for any number of terms."""
    require(size.op in _NORMS, "it is no norm")
    point, (body,), ends = terms_of(size.args[0])
    return given(size <= total_of(point, make(size.op, body), *ends))


def _hoelder(middle: Term, first: Term, second: Term, a: int, b: int) -> Theorem:
    point, (r, p, q), ends = terms_of(middle, first, second)

    def bounded(r: Term, p: Term, q: Term) -> Term:
        size = make("norm", r) if r.dims else make("abs", r) if (a + b) % 2 else r
        return size ** (a + b) <= (p if a == 1 else p**a) * (q if b == 1 else q**b)

    root = first ** number(Fraction(a, a + b)) * second ** number(Fraction(b, a + b))
    rooted = [make("norm", middle) <= root] if middle.dims else [middle <= root, -middle <= root]
    return given(
        for_all(point, both(p >= 0, q >= 0, bounded(r, p, q)), *ends), both(bounded(middle, first, second), *rooted)
    )


@rule
def cauchy_schwarz_for_totals(middle: Term, first: Term, second: Term) -> Theorem:
    """The Cauchy-Schwarz inequality."""
    return _hoelder(middle, first, second, 1, 1)


@rule
def hoelder_for_totals(middle: Term, first: Term, second: Term, share: Term) -> Theorem:
    """Hölder's inequality.

    `share` is the reciprocal of the exponent that goes with `first`.
    """
    require(share.op == "num" and 0 < share.value < 1, "the exponents are not conjugate")
    return _hoelder(middle, first, second, share.value.numerator, share.value.denominator - share.value.numerator)


@rule
def exchange(total: Term) -> Theorem:
    """Finite sums and means may be taken in either order."""
    i, (within,), outer = terms_of(total)
    j, (body,), inner = terms_of(within)
    require(all(i not in end.free for end in inner), "the inner range moves")
    k = new_variable(j.name, j.kind, total, within, i)
    return given(eq(total, total_of(k, total_of(i, at(make("lambda", j, body), k), *outer), *inner)))


@rule
def split_range(binder: Term, cut: Term) -> Theorem:
    """A range splits in two."""
    _, _, (low, high) = terms_of(binder, ops=("sum", "product"))
    head, tail = make(binder.op, binder.args[0], low, cut), make(binder.op, binder.args[0], cut + 1, high)
    whole = head + tail if binder.op == "sum" else head * tail
    return given(*map(integer, (low, high, cut)), low - 1 <= cut, cut <= high, eq(binder, whole))


@rule
def shift_index(binder: Term, step: Term) -> Theorem:
    """The index may be shifted."""
    _, _, (low, high) = terms_of(binder, ops=("sum", "product"))
    i = new_variable("i", "integer", binder, step)
    shifted = make(binder.op, make("lambda", i, at(binder.args[0], i + step)), low - step, high - step)
    return given(integer(step), eq(binder, shifted))


@rule
def reverse_index(binder: Term, pivot: Term) -> Theorem:
    """The terms may be taken in reverse order."""
    _, _, (low, high) = terms_of(binder, ops=("sum", "product"))
    i = new_variable("i", "integer", binder, pivot)
    backwards = make(binder.op, make("lambda", i, at(binder.args[0], pivot - i)), pivot - high, pivot - low)
    return given(integer(pivot), eq(binder, backwards))


@rule
def telescope(total: Term, potential: Term) -> Theorem:
    """A sum of differences telescopes."""
    _, _, (low, high) = terms_of(total, ops=("sum",))
    require(potential.op == "lambda", "it is no function")
    i = new_variable("i", "integer", total, potential)
    steps = for_all(i, eq(at(total.args[0], i), at(potential, i + 1) - at(potential, i)), low, high)
    whole = eq(total, at(potential, high + 1) - at(potential, low))
    return given(integer(low), integer(high), low <= high + 1, steps, whole)


@rule
def integral_test(total: Term, primitive: Term) -> Theorem:
    """A sum of decreasing terms lies between the integral plus the last term, and the integral plus the first."""
    _, _, (low, high) = terms_of(total, ops=("sum",))
    require(primitive.op == "lambda", "it is no function")
    x = new_variable("x", "real", total, primitive)
    f, big = at(total.args[0], x), at(primitive, x)
    falling = both(regular(f, x, True), regular(big, x, True), eq(derivative(big, x), f), derivative(f, x) <= 0)
    area = at(primitive, high) - at(primitive, low)
    bounds = both(total >= area + at(total.args[0], high), total <= area + at(total.args[0], low))
    return given(
        integer(low), integer(high), low <= high, for_all(x, implies(both(low <= x, x <= high), falling)), bounds
    )


@rule
def inverse_squares(high: Term) -> Theorem:
    """The inverse squares add up to pi**2/6."""
    i = new_variable("i", "integer", high)
    return given(total_of(i, 1 / i**2, number(1), high) < PI**2 / 6)


@rule
def induction(statement: Term, low: Term, high: Term) -> Theorem:
    """By induction."""
    require(statement.op == "lambda" and statement.args[1].sort == "truth", "it is no statement about a number")
    k = new_variable("k", "integer", statement, low, high)
    step = for_all(k, implies(at(statement, k), at(statement, k + 1)), low, high - 1)
    return given(integer(low), integer(high), low <= high, at(statement, low), step, at(statement, high))


@rule
def vanishing_terms(total: Term) -> Theorem:
    """Nonnegative terms whose total is 0 are all 0."""
    point, (body,), ends = terms_of(total)
    return given(for_all(point, body >= 0, *ends), total <= 0, for_all(point, eq(body, 0), *ends))


@rule
def binomial_theorem(x: Term, y: Term, n: Term) -> Theorem:
    """The binomial theorem."""
    i = new_variable("i", "integer", x, y, n)
    expansion = total_of(i, make("binomial", n, i) * x**i * y ** (n - i), number(0), n)
    return given(integer(n), n >= 0, eq(expansion, (x + y) ** n))


@rule
def exchange_in_triangle(total: Term, lag: Term) -> Theorem:
    """A double sum over a triangle may be taken in either order."""
    _, _, (low, high) = terms_of(total, ops=("sum",))
    i = new_variable("i", "integer", total, lag)
    _, _, (start, end) = terms_of(within := at(total.args[0], i), ops=("sum",))
    require(i not in start.free, "the inner range starts at a moving point")
    j = new_variable("j", "integer", total, lag, i)
    rows = total_of(i, at(within.args[0], j), make("max", low, j + lag), high)
    return given(for_all(i, eq(end, i - lag), low, high), eq(total, total_of(j, rows, start, high - lag)))


@rule
def factorial_above_power(n: Term) -> Theorem:
    """n**n/n! is one term of the series of exp(n)."""
    return given(integer(n), n >= 0, n**n <= make("factorial", n) * make("exp", n))
