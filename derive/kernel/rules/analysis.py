"""Bounds on a function over an interval: by the sign of its derivative, or by ball arithmetic."""

from fractions import Fraction

from flint import arb, fmpq

from derive.kernel.derivative import derivative, regular
from derive.kernel.enclosure import enclose
from derive.kernel.logic import both, for_all, implies
from derive.kernel.rules.rule import NotApplicable, Theorem, given, new_variable, require, rule
from derive.terms import Term, at, make

_MOST_BOXES = 1500


def _mean_value(function: Term, low: Term, high: Term, op: str) -> tuple[Term, Term, Term]:
    require(function.op == "lambda", "it is no function")
    t = new_variable("t", "real", function, low, high)
    body = at(function, t)
    continuous = for_all(t, implies(both(low <= t, t <= high), regular(body, t, smooth=False)))
    rising = both(regular(body, t, smooth=True), make(op, derivative(body, t), 0))
    return (
        continuous,
        for_all(t, implies(both(low < t, t < high), rising)),
        make(op, at(function, high), at(function, low)),
    )


@rule
def rising(function: Term, low: Term, high: Term) -> Theorem:
    """A function whose derivative is nonnegative does not fall."""
    return given(low <= high, *_mean_value(function, low, high, "ge"))


@rule
def strictly_rising(function: Term, low: Term, high: Term) -> Theorem:
    """A function whose derivative is positive rises."""
    return given(low < high, *_mean_value(function, low, high, "gt"))


@rule
def above_chord(function: Term, low: Term, x: Term, high: Term) -> Theorem:
    """A function whose second derivative is at most 0 lies above its chords."""
    require(function.op == "lambda", "it is no function")
    t = new_variable("t", "real", function, low, x, high)
    body, slope = at(function, t), derivative(at(function, t), t)
    bent = both(regular(body, t, smooth=True), regular(slope, t, smooth=True), derivative(slope, t) <= 0)
    return given(
        low <= x,
        x <= high,
        low < high,
        for_all(t, implies(both(low <= t, t <= high), regular(body, t, smooth=False))),
        for_all(t, implies(both(low < t, t < high), bent)),
        at(function, x) >= ((high - x) * at(function, low) + (x - low) * at(function, high)) / (high - low),
    )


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
