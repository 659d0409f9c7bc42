"""What is particular to means: independence, tail bounds, Hoeffding's lemma, and that a mean exists."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from derive.kernel import sums
from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import both, for_all, is_comparison, is_reserved, negate
from derive.kernel.meaning import poles
from derive.kernel.rules.probability import bounded_mean, hoeffding, independence
from derive.kernel.rules.quantifiers import specialise
from derive.kernel.rules.sums import termwise, total_of
from derive.kernel.signs import NEGATIVE, POSITIVE
from derive.kernel.value import NOUGHT, Value, total
from derive.search import facts, screen
from derive.search.cases import whether
from derive.search.goal import Goal
from derive.search.sums import totals
from derive.search.sums.totals import Inside
from derive.terms import ONE, Term, at, join, make, substitute
from derive.terms.kinds import OUTCOME


def _independent_means(goal: Goal) -> Iterator[tuple[Lemma, bool]]:
    """The means of functions of two independent variables as double means, and whether those fall into factors."""
    facts = [fact for fact in goal.context.facts if is_reserved(fact, "independent")]
    means = [total for total in totals.present(goal) if total.op == "mean"] if facts else []
    for fact in facts if means and goal.formula.op != "forall" else ():
        point = totals.new_point(goal, ())
        x, y = (at(side, point) for side in fact.args)
        # The normal form takes a compound variable apart, so its moments are offered whole.
        compound = not (x.dims or y.dims) and (x.op, y.op) != ("index", "index")
        whole = [total_of(point, x**a * y**b) for a in (1, 2) for b in (1, 2)] if compound else []
        for mean in means + whole:
            for lemma in (
                goal.instances(independence, fact, mean) if {x, y} <= set(at(mean.args[0], point).walk()) else ()
            ):
                double = goal.context.canonical(lemma.formula.args[1])
                yield (
                    lemma,
                    not any(term.op == "mean" and any(v.kind == OUTCOME for v in term.free) for term in double.walk()),
                )


def factorise(goal: Goal) -> Proof | None:
    if goal.is_repeat("factors"):
        return None
    return goal.rewriting("factors", [lemma for lemma, factors in _independent_means(goal) if factors])


def condition(goal: Goal) -> Proof | None:
    """Average over one variable with the other held fixed."""
    if goal.is_repeat("conditioning"):
        return None
    return goal.rewriting("conditioning", [lemma for lemma, factors in _independent_means(goal) if not factors])


def either_way(goal: Goal) -> Proof | None:
    """An indicator is 1 or 0."""
    if not is_comparison(goal.formula):
        return None
    events = [term.args[0] for term in map(goal.context.atoms.__getitem__, goal.gap.atoms) if term.op == "indicator"]
    if not events or not is_comparison(events[0]):
        return None
    screen.screen(goal)
    was_false, goal.closed = goal.closed, True
    return None if was_false else goal.by_cases(whether(events[0]))


def _inside(goal: Goal) -> Iterator[Inside]:
    return (inside for inside in totals.insides(goal) if not inside.ends)


def _split(inside: Inside, value: Value) -> tuple[Value, Value]:
    """The random part of a value, and the rest."""
    parts = sums.separate(inside.context, value, inside.point)
    moving = total(outside * part for outside, part in parts if part.atoms)
    return moving, value - moving


def _limits(inside: Inside, x: Term) -> Iterator[tuple[Term, Term]]:
    """A lower and an upper bound that the facts put on x."""
    context, lows, highs = inside.context, [], []
    value, size = context.value(x), context.value(make("abs", x))
    for fact in facts.known(inside.probe([x])):
        moving, rest = _split(inside, fact.value)
        for measured in (value, size) if not moving.is_zero else ():
            slope = moving / measured
            if not inside.moves(slope) and (sign := context.sign(slope)) in (NEGATIVE, POSITIVE):
                end = context.term(-rest / slope)
                if measured is value or sign == NEGATIVE:
                    (lows if sign == POSITIVE else highs).append(end)
                    lows += [-end] if measured.key != value.key else []
    if context.evident(x >= 0):
        lows.append(context.term(NOUGHT))
    yield from list(product(lows, highs))[:1]


def moment_generating(goal: Goal) -> Iterator[Lemma]:
    for inside in _inside(goal):
        context = inside.context
        for body in dict.fromkeys(context.canonical(body) for body in inside.bodies if not body.dims):
            if any(term.op == "exp" for term in body.walk()) and context.evident(body > 0):
                parts = sums.separate(context, context.value(make("log", body)), inside.point)
                for rate, x in parts if len(parts) == 1 else ():
                    for low, high in _limits(inside, context.term(x)):
                        with totals.opening(goal):
                            mean = inside.total(context.term(x))
                            found = goal.instances(hoeffding, mean, context.term(rate), low, high, most=150)
                        yield from found


def _events(inside: Inside) -> list[Term]:
    indicators = inside.probe(inside.bodies).atom_terms("indicator")
    return [term.args[0] for term in indicators if is_comparison(term.args[0]) and inside.point in term.free]


def _added_up(inside: Inside, relation: Term, share: float = 0.3) -> list[Lemma]:
    with totals.opening(inside.goal):
        lemma = inside.goal.apply(termwise, for_all(inside.point, relation), share=share, most=1500)
    return [] if lemma is None else [lemma]


def tails(goal: Goal) -> Iterator[Lemma]:
    """For each event that compares a variable with a constant: the mean on the event, and Markov's, Cantelli's and Hoeffding's
    inequalities."""
    for inside in _inside(goal):
        context = inside.context
        summands = set(inside.summands())
        for event in _events(inside)[:2]:
            moving, rest = _split(inside, context.value(event.args[0]))
            for tail, side in ((event, 1), (negate(event), -1)):
                x, indicator = context.term(moving * side), make("indicator", tail)
                centred = x - inside.total(x)
                t = goal.context.canonical(context.term(-rest * side) - inside.total(x))
                if summands.issuperset(inside.summands([x])) and len(summands) > 1:
                    yield from _added_up(inside, indicator * side * event.args[0] >= 0)
                level = context.term(-rest * side)
                for power in (1, 2) if context.evident(both(x >= 0, level >= 0)) else ():
                    yield from _added_up(inside, indicator * level**power <= x**power)
                if goal.context.evident(t <= 0):
                    continue
                if summands.issuperset(inside.summands([x**2])):
                    if goal.prove(t > 0, most=30):
                        shift = inside.total(centred**2) / t
                        yield from _added_up(inside, indicator * (t + shift) ** 2 <= (centred + shift) ** 2)
                for low, high in _limits(inside, x) if goal.atom_terms("exp") else ():
                    rate = 4 * t / (high - low) ** 2
                    yield from _added_up(inside, indicator <= make("exp", rate * (centred - t)))
                    with totals.opening(goal):
                        found = goal.instances(hoeffding, inside.total(x), rate, low, high, most=150)
                    yield from found


def chernoff(goal: Goal) -> Iterator[Lemma]:
    """Where a fact bounds the mean of exp(rate*x) by a Gaussian's for all rates, take the best rate for each tail."""
    bounds = [fact for fact in goal.context.facts if fact.op == "forall" and fact.args[0].args[1].op in ("le", "ge")]
    for fact in [fact for fact in bounds if fact.args[0].args[0].kind.name in ("real", "positive", "nonnegative")]:
        for inside in _inside(goal):
            context = inside.context
            limit = min(at(fact.args[0], ONE).args, key=lambda side: any(t.op == "mean" for t in side.walk()))
            spread = context.value(2 * make("log", limit))
            for event in _events(inside)[:2] if context.sign(spread) == POSITIVE else ():
                moving, rest = _split(inside, context.value(event.args[0]))
                for tail, side in ((event, 1), (negate(event), -1)):
                    x, level = context.term(moving * side), context.term(-rest * side)
                    is_centred = sum(term.op == "mean" for term in fact.walk()) > 1
                    distance = level - inside.total(x) if is_centred else level
                    rate = goal.context.canonical(distance / context.term(spread))
                    if goal.prove(rate >= 0, most=20):
                        yield from _added_up(inside, make("indicator", tail) <= make("exp", rate * (x - level)))
                        yield from (*goal.instances(specialise, fact, rate), *goal.instances(specialise, fact, -rate))


def clauses(goal: Goal) -> Iterator[Lemma]:
    """Where one of a few events must occur, their probabilities add up to at least 1. Samples suggest which."""
    for inside in _inside(goal):
        events, found = _events(inside)[:6], list[set[Term]]()
        if len(events) < 2:
            continue
        points = screen.samples(inside.probe(inside.bodies))
        signs = [points.signs(inside.context.gap(event)).tolist() for event in events]
        for size in range(2, 5):
            for places in combinations(range(len(events)), size):
                seen = set(zip(*(signs[place] for place in places), strict=True))
                for pattern in product((1, -1), repeat=size):
                    clause = [
                        negate(events[k]) if sign > 0 else events[k] for k, sign in zip(places, pattern, strict=True)
                    ]
                    if pattern not in seen and not any(known <= set(clause) for known in found) and _linked(clause):
                        if lemmas := _added_up(inside, join("add", [make("indicator", part) for part in clause]) >= 1):
                            found.append(set(clause))
                        yield from lemmas


def _linked(events: list[Term]) -> bool:
    """Whether each event shares a random variable with another."""
    variables = [{term for term in event.walk() if term.op == "index"} for event in events]
    return all(any(mine & other for other in variables if other is not mine) for mine in variables)


def _margins(goal: Goal, point: Term, pole: Term) -> Iterator[Term]:
    """The pole where the random variables are at their bounds, and its constant part."""
    ends: list[dict[Term, Term]] = [{}, {}]
    for fact in goal.context.facts:
        if fact.op == "forall" and fact.args[0].args[0].kind == point.kind:
            body = at(fact.args[0], point)
            for relation in filter(is_comparison, body.args if body.op == "and" else (body,)):
                for place, (x, end) in enumerate((relation.args, relation.args[::-1])):
                    if point in x.free and point not in end.free:
                        ends[place == (relation.op in ("gt", "ge"))][x] = end
    nought = {term: 0 * ONE for term in pole.walk() if term.op == "index" and not term.dims}
    for values in (*ends, nought):
        if point not in (margin := substitute(pole, nought | values)).free:
            yield make("abs", margin)
    yield ONE


def existence(goal: Goal) -> Proof | None:
    if not is_reserved(goal.formula, "exists") or (mean := goal.formula.args[0]).op != "mean":
        return None
    point, margins = totals.new_point(goal, ()), []
    for pole in poles(make("lambda", point, at(mean.args[0], point))):
        for margin in dict.fromkeys(_margins(goal, point, pole)):
            if goal.prove(margin > 0, 0.2) and goal.prove(for_all(point, make("abs", pole) >= margin), 0.4):
                margins.append(margin)
                break
        else:
            return None
    return goal.by_rule(bounded_mean, mean, *margins)
