"""What follows from a hypothesis `ForAll(F(p) <= F(z), z)`, with or without a constraint on z.

If F is one function, its gradient vanishes at p. In general the hypothesis is taken at p + t(z - p), each term of F is
bounded there by convexity or smoothness, and t tends to 0. That gives the first-order condition at p, for all z.
"""

from collections.abc import Iterator

from derive.kernel.certificate import Apply, Fix, Have, Lemma, Otherwise, Proof
from derive.kernel.checker import at_point, suppose_others
from derive.kernel.logic import conjuncts, either, for_all, instance, is_comparison, negate
from derive.kernel.rules.functions import curvature, first_order, jensen, size, small_step, stationary
from derive.kernel.rules.norms import NORMS, triangle
from derive.kernel.rules.quantifiers import specialise
from derive.kernel.rules.rule import Rule
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, within
from derive.search import focus
from derive.search.functions.points import describe
from derive.search.goal import Goal
from derive.search.loop import EVIDENT
from derive.terms import Term, fresh, make, substitute, zero


def unranged(goal: Goal) -> list[Term]:
    """The facts that hold for all numbers or all vectors."""
    return [
        fact
        for fact in goal.context.facts
        if fact.op == "forall" and len(fact.args) == 1 and fact.args[0].args[0].kind.name in ("real", "vector")
    ]


def excess(formula: Term) -> Term | None:
    """What an inequality, or the last part of a disjunction, says is nonnegative."""
    last = formula.args[-1] if formula.op == "or" else formula
    if last.op not in ("le", "ge") or not is_comparison(last):
        return None
    return last.args[1] - last.args[0] if last.op == "le" else last.args[0] - last.args[1]


def tight_point(goal: Goal, universal: Term) -> Term | None:
    bound, body = universal.args[0].args
    if excess(body) is None:
        return None
    inside = [t.args[1] for t in body.walk() if t.op == "call" and bound not in t.free]
    for point in dict.fromkeys([*inside, *universal.free]):
        gap = excess(instance(universal, point)) if (point.sort, point.dims) == (bound.sort, bound.dims) else None
        if gap is not None and goal.context.value(gap).is_zero:
            return point
    return None


def _stationary(goal: Goal, universal: Term, point: Term) -> Lemma | None:
    bound, body = universal.args[0].args
    moving = [t for t in body.walk() if t.op == "call" and t.args[1] is bound]
    if body.op == "or" or len(moving) != 1 or bound in substitute(body, {moving[0]: zero(())}).free:
        return None
    theorem = stationary(moving[0].args[0], point)
    for place, extreme in enumerate(theorem.premises[0].args):
        z = fresh("z", bound.kind, [*goal.context.variables, *extreme.free])
        inner = at_point(suppose_others(goal.context, theorem.premises[0], place), extreme, z)
        lemma = goal.search.apply(inner, specialise, universal, z)
        if lemma is not None and inner.assume(lemma.formula).evident(instance(extreme, z)):
            steps = (Otherwise(place, Fix(z, Have((lemma,), EVIDENT))),)
            return Lemma(theorem.conclusion, Apply(stationary, (moving[0].args[0], point), steps))
    return None


def _moving(term: Term, bound: Term) -> Iterator[Term]:
    """The outermost function values and unsquared norms that depend on the variable."""
    if term.op == "call" or term.op in (*NORMS, "abs"):
        yield from [term] if bound in term.free else []
    elif not (term.op == "pow" and term.args[0].op in ("norm", "abs")):
        for arg in term.args:
            yield from _moving(arg, bound)


def _bound(goal: Goal, term: Term, upper: bool, t: Term, *points: Term) -> tuple[Term, Rule, tuple[Term, ...]] | None:
    """A bound that is quadratic in t on a term along the way, with the rule that gives it."""
    start, end, between = points
    if term.op != "call":
        chord = (1 - t) * make(term.op, start) + t * make(term.op, end)
        return (chord, triangle, (term, (1 - t) * start, t * end)) if upper and term.op != "abs" else None
    f = describe(goal, term.args[0])
    near, far = (f.above, f.below) if upper else (f.below, f.above)
    if near is not None:
        bounds = first_order(near, start, between).conclusion
        side = bounds.args[upper] if bounds.op == "and" else bounds
        return side.args[1], first_order, (near, start, between)
    if far is None:
        return None
    bend = curvature(far).least if upper else curvature(far).most
    assert bend is not None
    chord = (1 - t) * make("call", f.name, start) + t * make("call", f.name, end)
    return chord - bend / 2 * t * (1 - t) * size(end - start) ** 2, jensen, (far, between, 1 - t, start, t, end)


def _first_order(goal: Goal, universal: Term, point: Term) -> Lemma | None:
    search, (bound, body) = goal.search, universal.args[0].args
    z = fresh(bound.name, bound.kind, [*goal.context.variables, *universal.free])
    t = fresh("t", "positive", [*goal.context.variables, *universal.free, z])
    between, gap = point + t * (z - point), excess(body)
    assert gap is not None
    context = goal.context.assume(t < 1, points=(z, t))
    bounds, steps = {bound: between}, []
    for term in dict.fromkeys(_moving(gap, bound)):
        weight = context.value(substitute(gap, {term: term + 1}) - gap)
        places = [substitute(term.args[-1], {bound: place}) for place in (point, z, between)]
        upper = within(context.sign(weight), NONNEGATIVE)
        if not (upper or within(context.sign(weight), NONPOSITIVE)):
            return None
        if (found := _bound(goal, term, upper, t, *places)) is None:
            return None
        bounds[term] = found[0]
        steps.append(found[1:])
    value, step = context.value(substitute(gap, bounds)), context.value(t).atoms[0]
    parts = [context.term(part / value.denominator) for part in [*value.coefficients(step), value * 0][:3]]
    if value.degree(step) not in (1, 2) or any(t in part.free for part in parts):
        return None
    slope, rest = parts[1:]
    constraints = instance(universal, z).args[:-1] if body.op == "or" else ()
    claim = either(*constraints, slope >= 0)
    conclusion = for_all(z, claim)
    context = at_point(goal.context, conclusion, z)
    context = suppose_others(context, claim, len(constraints)) if constraints else context
    premise = small_step(slope, rest).premises[0]
    small = instance(premise, t)
    context = suppose_others(at_point(context, premise, t), small, 1)
    there = instance(universal, between)
    lemmas = [search.apply(context, specialise, universal, between)]
    lemmas += [search.apply(context, rule, *args) for rule, args in steps]
    lemmas += [search.lemma(context, negate(part), 0.5) for part in there.args[:-1] if constraints]
    known = tuple(lemma for lemma in lemmas if lemma is not None)
    if len(known) < len(lemmas):
        return None
    if constraints:
        inner = context.assume(*(lemma.formula for lemma in known))
        last = search.prove(inner, there.args[-1], 0.5)
        if last is None:
            return None
        usable = [Lemma(there.args[-1], last), *known[1 : len(steps) + 1]]
    else:
        inner, usable, known = context, list(known), ()
    bounded = [Lemma(part, lemma.proof) for lemma in usable for part in conjuncts(lemma.formula)]
    if (last := focus.from_only(Goal(search, inner, small.args[1]), bounded)) is None:
        return None
    proof: Proof = Apply(small_step, (slope, rest), (Fix(t, Otherwise(1, Have(known, last) if known else last)),))
    return Lemma(conclusion, Fix(z, Otherwise(len(constraints), proof) if constraints else proof))


def optimality(goal: Goal) -> Proof | None:
    """It is done once, for the outermost goal that has such hypotheses."""
    memory = goal.search.memory
    universals = [fact for fact in unranged(goal) if ("optimal", fact) not in memory]
    if not universals:
        return None
    lemmas: list[Lemma | None] = []
    try:
        memory.update({("optimal", fact): True for fact in universals})
        for universal in universals:
            if (point := tight_point(goal, universal)) is not None:
                with goal.search.allowing(0.4):
                    lemmas.append(_stationary(goal, universal, point) or _first_order(goal, universal, point))
        found = [lemma for lemma in lemmas if lemma is not None]
        universals += [lemma.formula for lemma in found]
        memory.update({("optimal", fact): True for fact in universals})
        return goal.having(*found)
    finally:
        for fact in universals:
            memory.pop(("optimal", fact), None)
