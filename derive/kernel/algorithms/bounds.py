"""Bounds on a function over a range, by ball arithmetic; and limits, by an asymptotic expansion."""

from fractions import Fraction
from itertools import pairwise
from math import factorial

from flint import arb, fmpq

from derive.kernel.analysis import expansion
from derive.kernel.analysis.derivative import derivative, regular
from derive.kernel.analysis.enclosure import enclose
from derive.kernel.definedness import constants, is_defined
from derive.kernel.logic import both, conjuncts, eq, for_all, implies, is_comparison
from derive.kernel.normal.context import Context
from derive.kernel.rule import NotApplicable, Theorem, given, new_variable, require, rule
from derive.kernel.theories import notation
from derive.terms import Term, at, make, substitute

_MOST_BOXES, _PIECES = 1500, 12


@rule
def positive_on_box(term: Term, *sides: Term) -> Theorem:
    """Ball arithmetic bounds it away from 0 on each piece of the range.

    `sides` lists each variable, then its lower and its upper bound, which are literals.
    """
    variables, lows, highs = sides[::3], sides[1::3], sides[2::3]
    require(len(variables) == len(highs) == len(set(variables)) > 0, "the box is malformed")
    require(all(x.op == "var" for x in variables) and all(end.op == "num" for end in lows + highs), "it is no box")
    # Where every derivative has a finite ball the term is Lipschitz on the piece, and the centred form applies.
    slopes = [derivative(term, x) for x in variables]
    pieces = [[(low.value, high.value) for low, high in zip(lows, highs, strict=True)]]
    signed = [t.args[0] for t in term.walk() if t.op == "sqrt" or (t.op == "pow" and not _is_whole(t.args[1]))]
    for _ in range(_MOST_BOXES):
        piece = pieces.pop()
        box = {x: _ball(low).union(_ball(high)) for x, (low, high) in zip(variables, piece, strict=True)}
        if not enclose(term, box) > 0:
            centre = {x: _ball((low + high) / 2) for x, (low, high) in zip(variables, piece, strict=True)}
            middle = enclose(term, centre)
            require(middle > 0, "it is not positive throughout")
            reach = [enclose(slope, box) * (box[x] - centre[x]) for x, slope in zip(variables, slopes, strict=True)]
            if not (sum(reach, middle) > 0 and all(enclose(base, box) > 0 for base in signed)):
                axis = max(
                    range(len(piece)), key=lambda k: (piece[k][1] - piece[k][0]) / (highs[k].value - lows[k].value or 1)
                )
                low, high = piece[axis]
                require((high - low) * 2**24 > highs[axis].value - lows[axis].value, "it comes too near 0")
                for half in ((low, (low + high) / 2), ((low + high) / 2, high)):
                    pieces.append([*piece[:axis], half, *piece[axis + 1 :]])
        if not pieces:
            inside = [bound for x, a, b in zip(variables, lows, highs, strict=True) for bound in (x >= a, x <= b)]
            return given(*inside, term > 0)
    raise NotApplicable("it needs too many pieces")


def _is_whole(term: Term) -> bool:
    return term.op == "num" and term.value.denominator == 1


def _ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


@rule
def taylor_remainder(function: Term, point: Term, centre: Term, order: Term, low: Term, high: Term) -> Theorem:
    """Taylor's theorem, with ball arithmetic to bound the first derivative that does not vanish at the centre."""
    require(function.op == "lambda" and not function.free, "it is no function of one variable")
    require(all(term.op == "num" for term in (centre, order, low, high)), "the range is not literal")
    require(low.value <= centre.value <= high.value and order.value in range(1, 7), "the centre is outside")
    t, count = new_variable("t", "real", point), int(order.value)
    slopes = [at(function, t)]
    for _ in range(count):
        slopes.append(derivative(slopes[-1], t))
    ends = [arb(fmpq(*low.data) + (fmpq(*high.data) - fmpq(*low.data)) * k / _PIECES) for k in range(_PIECES + 1)]
    balls = [enclose(slopes[-1] / factorial(count), {t: a.union(b)}) for a, b in pairwise(ends)]
    require(all(ball.is_finite() and abs(ball) < 10**9 for ball in balls), "the derivative is not bounded")
    size, power = make("abs", at(function, point)), make("abs", point - centre) ** order
    bounds = [size <= (max(int(float(ball.abs_upper())) for ball in balls) + 2) * power]
    # The pieces overlap, so a derivative that is 0 on none of them keeps its sign.
    if all(ball.abs_lower() > 1e-9 for ball in balls):
        bounds.append(power <= (max(int(1 / float(ball.abs_lower())) for ball in balls) + 2) * size)
    smooth = for_all(t, implies(both(low <= t, t <= high), regular(slopes[0], t, True)))
    flat = [eq(substitute(slope, {t: centre}), 0) for slope in slopes[:-1]]
    return given(low <= point, point <= high, *flat, smooth, both(*bounds))


@rule
def asymptotic_expansion(limit: Term, *signs: Term) -> Theorem:
    """Expand in powers, logarithms and exponentials, and read off the leading term.

    It raises `Undecided` if `signs` say too little about the constants.
    """
    require(limit.op == "limit", "it is no limit")
    x, body = limit.args[0].args
    needed = conjuncts(both(*map(is_defined, constants(x, body)), *signs))
    context = Context().assume(*filter(is_comparison, needed))
    require(not context.absurd, "the signs conflict")
    return given(*needed, notation.has_value(limit, expansion.evaluate(context, limit)))
