"""An inequality between integrals that have no closed form, from one between their integrands.

The terms that are no integrals are written as one: spread evenly over the range, or as the integral of their
derivative in one of its ends.
"""

from collections.abc import Iterator
from itertools import permutations

from derive.kernel.analysis.derivative import derivative
from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import INFINITIES
from derive.kernel.normal.sums import linear_parts
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation, rules
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.search.theories.calculus.evaluation import mentioned
from derive.search.theories.calculus.integrals import between_ends, by_primitive
from derive.search.theories.calculus.steps import Split, conclude, value_in
from derive.terms import ONE, Term, at, fresh, join, make, substitute


def _spreads(goal: ProofGoal, rest: Term, low: Term, high: Term) -> Iterator[list[Lemma]]:
    """Nothing, and then the values of integrals over the range that may be the rest."""
    t = fresh("t", "real", goal.formula.free)
    curves = [side * substitute(rest, {end: t}) for side, end in ((1, high), (-1, low)) if end in rest.free]
    curves += [rest * t / (high - low)] if low not in INFINITIES and high not in INFINITIES else []
    yield []
    for curve in curves:
        try:
            integral = make("integral", make("lambda", t, derivative(curve, t)), low, high)
            lemma = by_primitive(goal, integral, make("lambda", t, curve))
        except (NotApplicable, Split):
            continue
        yield from [[lemma]] if lemma is not None and value_in(lemma) not in INFINITIES else []


def _splittings(goal: ProofGoal, integrals: list[Term]) -> Iterator[Lemma]:
    """Integrals of one function over ranges that meet add up to that over the whole."""
    known = {integral: notation.has_value(integral, integral) for integral in integrals}
    joined = {integral: Lemma(fact, EVIDENT) for integral, fact in known.items() if goal.context.evident(fact)}
    for _ in range(len(joined) - 1):
        for first, second in permutations(list(joined), 2):
            (function, low, middle), high = first.args, second.args[2]
            whole, parts = make("integral", function, low, high), [joined[first], joined[second]]
            if second.args[:2] != (function, middle) or low is high or not goal.search.spend(2):
                continue
            is_new = whole not in joined or value_in(joined[whole]) is whole
            if is_new and (
                lemma := conclude(goal, rules.split_integral, whole, middle, *map(value_in, parts), known=parts)
            ):
                joined[whole] = lemma
                yield lemma


def _by_parts(goal: ProofGoal, parts: list[Term]) -> Lemma | None:
    """An integral of u*f' is that of (u*f)' less the others. `parts` has the weight of each, itself and its value."""
    t = fresh("t", "real", [*goal.context.variables, *goal.formula.free])
    for place in range(0, len(parts), 3):
        weight, integral = parts[place : place + 2]
        body, (low, high) = at(integral.args[0], t), integral.args[1:]
        slopes = [part for part in body.flattened("mul") if part.op in ("diff", "grad") and part.args[1] is t]
        if not slopes:
            continue
        function = at(slopes[0].args[0], t) if slopes[0].op == "diff" else make("call", *slopes[0].args)
        curve = make("lambda", t, substitute(body, {slopes[0]: function}))
        others = [*parts[:place], *parts[place + 3 :]]
        others[::3] = [-each / weight for each in others[::3]]
        try:
            whole = make("integral", make("lambda", t, derivative(curve.args[1], t)), low, high)
            exact = between_ends(goal, whole, curve)
        except (NotApplicable, Split):
            continue
        if exact is not None:
            return conclude(goal, rules.linear_integral, integral, *others, ONE, whole, value_in(exact), known=[exact])
    return None


def pointwise(goal: ProofGoal) -> Proof | None:
    if not (goal.is_inequality or goal.formula.op == "eq") or not mentioned(goal) or goal.is_repeat(pointwise):
        return None
    integrals = [term for term in mentioned(goal) if term.op == "integral"]
    if not any(goal.context.atoms[atom].has("integral") for atom in goal.own_atoms):
        return None
    if (proof := goal.rewriting(pointwise, _splittings(goal, integrals), 0.5)) is not None:
        return proof
    small, large = goal.formula.args[:: 1 if goal.formula.op in ("le", "lt") else -1]
    pieces = linear_parts(large - small, lambda term: any(part in integrals for part in term.walk()))
    parts = [term for scale, piece in pieces if piece in integrals for term in (scale, piece, piece)]
    rest = join("add", [scale * piece for scale, piece in pieces if piece not in integrals])
    if not parts:
        return None
    if goal.formula.op == "eq":
        scale, first, _, *others = parts
        others[::3] = [-weight / scale for weight in others[::3]]
        if not others:
            return None
        lemma = goal.apply(rules.linear_integral, first, *others, share=0.5) or _by_parts(goal, parts)
        return goal.rewriting(pointwise, [lemma], 0.5)
    for known in _spreads(goal, rest, *parts[1].args[1:]):
        extra = [term for lemma in known for term in (ONE, *lemma.formula.args[1].args)]
        with goal.search.allowing(0.4):
            lemma = conclude(goal, rules.monotone_integral, *parts[1].args[1:], *parts, *extra, known=known)
        if (proof := goal.rewriting(pointwise, [lemma], 0.5)) is not None:
            return proof
    return None
