"""An integral by an antiderivative, piece by piece between its kinks; failing that, the fact that it exists."""

from collections.abc import Callable, Iterator
from itertools import combinations
from math import ceil, floor

from derive.kernel.analysis.derivative import derivative
from derive.kernel.analysis.enclosure import enclose
from derive.kernel.certificate import Both, Lemma, Proof
from derive.kernel.logic import INFINITIES, eq, is_comparison, negate
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import Value
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation, rules
from derive.search.general import operators
from derive.search.general.cases import whether
from derive.search.general.facts import sides
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.search.theories.calculus import limits
from derive.search.theories.calculus.primitives import as_gaussian, primitives
from derive.search.theories.calculus.steps import Evaluations, Split, conclude, value_in, within_range
from derive.terms import ONE, OO, PI, ZERO, Term, at, having, make, substitute

_MOST_TURNS = 24


WriteOut = Callable[[ProofGoal, ProofGoal, Term, Term], Term]
"""From the goal, that inside the range, its point and the integrand: an equal one, in closed form as far as may be."""


def evaluate(goal: ProofGoal, integral: Term, write_out: WriteOut) -> Lemma | None:
    function, low, high = integral.args
    if low is high and low in INFINITIES:
        return None
    if low is OO or high is -OO or (low is not -OO and high is not OO and not _decide(goal, low <= high)):
        found = evaluate(goal, make("integral", function, high, low), write_out)
        return found and conclude(goal, rules.reverse_integral, integral, value_in(found), known=[found])
    inside, t = within_range(goal, integral, low, high)
    if inside.context.absurd:
        return goal.apply(rules.fundamental_theorem, integral, make("lambda", t, ZERO))
    for kink in _kinks(inside, t, integral):
        if not (low is not -OO and _decide(goal, kink <= low)) and not (high is not OO and _decide(goal, kink >= high)):
            return _in_two(goal, integral, kink, write_out)
    body = _smoothed(inside, t, write_out(goal, inside, t, at(function, t)))
    for curve in primitives(inside, t, body):
        if curve.has("erf") and not body.has("erf") and (low is -OO or high is OO):
            continue  # The Gaussian integral gives the value at an infinite end.
        if (found := by_primitive(goal, integral, make("lambda", t, curve))) is not None:
            return found
    if low is -OO or high is OO:
        return _gaussian(goal, inside, t, integral, write_out) or _gamma(goal, inside, t, integral)
    if (low, high) == (ZERO, ONE) and (found := _beta(goal, inside, t, integral)) is not None:
        return found
    known = goal.apply(rules.continuous_integrand, integral)
    return known and Lemma(notation.has_value(integral, integral), Both((known.proof, EVIDENT)))


def _decide(goal: ProofGoal, comparison: Term) -> bool:
    holds = not goal.context.evident(negate(comparison)) and goal.prove(comparison, 0.1) is not None
    if not holds and goal.prove(negate(comparison), 0.1) is None:
        raise Split(whether(comparison))
    return holds


def _switches(t: Term, body: Term) -> Iterator[tuple[Term, Term]]:
    """The absolute values and extremes, each with a difference whose sign opens it."""
    for term in body.walk():
        if t in term.free and term.op == "abs":
            yield term, term.args[0]
        elif t in term.free and term.op in having("extreme"):
            yield from ((term, a - b) for a, b in combinations(term.args, 2))


def _vanishing_with(context: Context, factor: Term) -> Term:
    """An expression, perhaps linear in the variable, from which the zeros of the factor can be found."""
    if factor.op in having("elementary") and factor.op not in having("positive"):
        return factor.args[0] if (centre := operators.centre(factor.op)) is ZERO else factor.args[0] - centre
    if factor.op == "add" and factor.has("exp", "pow"):
        gains, losses = map(context.term, sides(context, context.value(factor)))
        return context.canonical(make("log", gains) - make("log", losses))
    return factor


def _kinks(inside: ProofGoal, t: Term, integral: Term) -> Iterator[Term]:
    """Where the integrand may have a corner or a pole."""
    context, (function, *ends) = inside.context, integral.args
    divisors = [term.args[1] for term in at(function, t).walk() if term.op == "div" and t in term.args[1].free]
    for switch in (*(switch for _, switch in _switches(t, at(function, t))), *divisors):
        for factor in (context.term(factor) for factor, _ in context.value(switch).factors[1]):
            line = _vanishing_with(context, factor)
            try:
                rate = context.canonical(derivative(line, t))
            except NotApplicable:
                continue
            if t in rate.free or rate is ZERO:
                continue
            start = substitute(line, {t: ZERO})
            if factor.op not in having("sinusoid"):
                yield context.canonical(-start / rate)
            elif all(
                (balls := [enclose(substitute(2 * line / PI, {t: end}), {}) for end in ends])[k].is_finite()
                for k in (0, 1)
            ):
                turns = range(floor(min(map(float, balls))), ceil(max(map(float, balls))))
                yield from (context.canonical((k * PI / 2 - start) / rate) for k in turns if len(turns) <= _MOST_TURNS)


def _smoothed(inside: ProofGoal, t: Term, body: Term) -> Term:
    """The integrand with its absolute values and extremes opened, as far as their signs can be proved."""
    signs = []
    for _, switch in _switches(t, body):
        signs += [sign for sign in (switch >= 0, switch <= 0) if inside.prove(sign, 0.2) is not None][:1]
    return inside.context.assume(*signs).canonical(body) if signs else body


def _in_two(goal: ProofGoal, integral: Term, middle: Term, write_out: WriteOut) -> Lemma | None:
    function, low, high = integral.args
    parts = []
    for ends in ((low, middle), (middle, high)):
        if not goal.search.spend(5) or (part := evaluate(goal, make("integral", function, *ends), write_out)) is None:
            return None
        if value_in(part) is OO:
            return conclude(goal, rules.divergent_part, integral, *ends, known=[part])
        parts.append(part)
    return conclude(goal, rules.split_integral, integral, middle, *map(value_in, parts), known=parts)


def by_primitive(goal: ProofGoal, integral: Term, primitive: Term) -> Lemma | None:
    if (found := goal.apply(rules.fundamental_theorem, integral, primitive, share=0.6)) is not None:
        return found
    _, low, high = integral.args
    if low is not -OO and high is not OO and goal.prove(low < high, 0.2) is None:
        raise Split(whether(low < high))
    sides = notation.first_limit(primitive, integral.args[1]), notation.last_limit(primitive, integral.args[2])
    ends = [end for limit in sides if (end := limits.expand(goal, limit))]
    if len(ends) < 2:
        return None
    return conclude(goal, rules.improper_integral, integral, primitive, *map(value_in, ends), known=ends)


def between_ends(goal: ProofGoal, integral: Term, primitive: Term) -> Lemma | None:
    """As `by_primitive`, whichever end is the larger."""
    function, low, high = integral.args
    if low in INFINITIES or high in INFINITIES or _decide(goal, low <= high):
        return by_primitive(goal, integral, primitive)
    found = by_primitive(goal, make("integral", function, high, low), primitive)
    return found and conclude(goal, rules.reverse_integral, integral, value_in(found), known=[found])


def _combined(goal: ProofGoal, integral: Term, *parts: tuple[Term, Lemma | None]) -> Lemma | None:
    """By linearity, from weights and the values of other integrals."""
    lemmas = [lemma for _, lemma in parts if lemma is not None]
    if len(lemmas) < len(parts) or any(value_in(lemma) in INFINITIES for lemma in lemmas):
        return None
    args = [
        (weight, lemma.formula.args[1].args[0], value_in(lemma))
        for (weight, _), lemma in zip(parts, lemmas, strict=True)
    ]
    return conclude(goal, rules.linear_integral, integral, *(term for triple in args for term in triple), known=lemmas)


def _gaussian(goal: ProofGoal, inside: ProofGoal, t: Term, integral: Term, write_out: WriteOut) -> Lemma | None:
    """A polynomial times a Gaussian: a derivative, plus a multiple of the Gaussian."""
    context, (function, low, high) = inside.context, integral.args
    if (found := as_gaussian(context, t, at(function, t))) is None:
        return None
    primitive, weight, rate, centre = found
    finite = [end for end in (low, high) if end not in INFINITIES]
    if finite and not goal.context.evident(eq(finite[0], centre)):
        return _in_two(goal, integral, centre, write_out)
    centre = finite[0] if finite else centre
    exact = make("integral", make("lambda", t, derivative(primitive, t)), low, high)
    return _combined(
        goal,
        integral,
        (weight, goal.apply(rules.gaussian_integral, rate, centre, low, high)),
        (ONE, by_primitive(goal, exact, make("lambda", t, primitive))),
    )


def _gamma(goal: ProofGoal, inside: ProofGoal, t: Term, integral: Term) -> Lemma | None:
    """A multiple of t**n * exp(-rate*t**m), whose logarithm has the derivative (n - m*rate*t**m)/t."""
    context, body = inside.context, at(integral.args[0], t)
    try:
        line = context.canonical(t * derivative(body, t) / body)
        fall = context.canonical(-t * derivative(line, t))
        m = context.canonical(t * derivative(fall, t) / fall)
    except NotApplicable:
        return None
    power, rate = context.canonical(line + fall / m), context.canonical(fall / (m**2 * t**m))
    weight = context.canonical(body * make("exp", rate * t**m) / t**power)
    if any(t in term.free for term in (m, rate, power, weight)):
        return None
    return _combined(goal, integral, (weight, goal.apply(rules.gamma_integral, rate, power, m)))


def _beta(goal: ProofGoal, inside: ProofGoal, t: Term, integral: Term) -> Lemma | None:
    """A multiple of t**a * (1 - t)**b, whose logarithm has the derivative (a - (a + b)*t)/(t*(1 - t))."""
    context, body = inside.context, at(integral.args[0], t)
    try:
        line = context.canonical(t * (1 - t) * derivative(body, t) / body)
        fall = context.canonical(-derivative(line, t))
    except NotApplicable:
        return None
    a = context.canonical(line + fall * t)
    b = context.canonical(fall - a)
    weight = context.canonical(body / (t**a * (1 - t) ** b))
    if any(t in term.free for term in (a, b, weight)):
        return None
    return _combined(goal, integral, (weight, goal.apply(rules.beta_integral, a, b)))


def _sines(goal: ProofGoal) -> Iterator[Lemma]:
    context, angles = goal.context, [term.args[0] for term in goal.atom_terms(*having("sinusoid"))]
    for fact in goal.comparisons if angles else ():
        gap = context.gap(fact) * (-1 if fact.op in ("lt", "le") else 1)
        others = [(powers, scale) for powers, scale in gap.terms if context.term(Value.monomial(powers)) is not PI]
        for angle in dict.fromkeys(angles) if len(others) == 1 else ():
            if (rate := (context.value(angle) / Value.monomial(others[0][0])).rational) is not None:
                yield from goal.instances(rules.sine_positive, context.term(gap * abs(rate / others[0][1])), most=120)


def quarter_turns(goal: ProofGoal) -> Proof | None:
    """Inside the range of an integral, the signs of sin and cos between the multiples of pi/2 at its ends."""
    is_inside = goal.search.state(Evaluations).under_way
    if not is_inside or not is_comparison(goal.formula) or goal.is_repeat(quarter_turns):
        return None
    if not any(goal.context.atoms[atom].op in having("sinusoid") for atom in goal.own_atoms) or not goal.atom_terms(
        "pi"
    ):
        return None
    return goal.rewriting(quarter_turns, _sines(goal))
