"""Lemmas about totals, from what is known of one term.

Each fact and rule instance at an arbitrary point is multiplied by the weights that turn one of its monomials into a
summand in sight, and added up. The sources there also see the goal, so they compare f(x[i]) with f at the mean, which
gives Jensen's inequality. Monomials that recur one step later are telescoped.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations, product

from derive.kernel.certificate import Combine, Lemma, Product, Proof, Signed
from derive.kernel.logic import is_comparison
from derive.kernel.rules.functions import first_order
from derive.kernel.rules.sums import one_term, telescope
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, NULL, times, within
from derive.kernel.value import UNIT, Value
from derive.search import algebra, facts, linear
from derive.search.facts import Fact
from derive.search.functions.points import functions
from derive.search.goal import Goal
from derive.search.loop import EVIDENT
from derive.search.sums import totals
from derive.search.sums.totals import Inside
from derive.terms import Term, join, make, rebuild, substitute

_MOST_LIFTS = 18


def lemmas(goal: Goal) -> Iterator[Lemma]:
    for inside in totals.insides(goal):
        potentials = _potentials(inside)
        shown = [*inside.bodies, *_at_the_mean(inside), *potentials, *(_later(inside, term, 1) for term in potentials)]
        summands = inside.summands(shown)
        with totals.opening(goal):
            lifted = [*_evident(inside), *_lifts(inside, shown, summands)]
            summands |= inside.summands([lemma.formula.args[0].args[0].args[1] for lemma in lifted])
            lifted += _telescopes(inside, [*potentials, *_recurring(inside, summands)])
        yield from lifted


def _at_the_mean(inside: Inside) -> list[Term]:
    """Each function that is averaged, at the mean of its argument, if that mean is in sight."""
    context, found = inside.context, []
    summands = inside.summands()
    for summand in summands.values():
        for atom in summand.atoms:
            if (term := context.atoms[atom]).op in ("call", "log") and not term.args[-1].dims:
                if summands.keys() >= inside.summands([term.args[-1]]).keys():
                    mean = inside.total(term.args[-1]) / totals.count(inside.ends)
                    found.append(rebuild(term, [*term.args[:-1], mean]))
    return found[:2]


def _tangents(inside: Inside, probe: Goal) -> Iterator[Lemma]:
    """Compare the values of a function variable at the points that move with its tangents at those that do not."""
    for function in functions(probe):
        moving = [x for x in function.values if inside.point in x.free]
        still = [x for x in function.values if inside.point not in x.free]
        for reason, centre, x in product(function.reasons, still[:3], moving[:2]):
            yield from probe.instances(first_order, reason, centre, x)


def _evident(inside: Inside) -> Iterator[Lemma]:
    """The totals of squares and the like, which the normal form has expanded."""
    for body in inside.bodies:
        if not body.dims and len(inside.context.value(body)) > 1 and inside.context.evident(body >= 0):
            yield inside.add_up(body >= 0, EVIDENT)


def _known(inside: Inside, shown: list[Term]) -> list[Fact]:
    goal, context = inside.goal, inside.context
    outer = list(goal.formula.args) if is_comparison(goal.formula) else []
    probe = inside.probe(shown + outer)
    own = [fact for fact in facts.known(probe) if inside.moves(fact.value)]
    instances = [*_tangents(inside, probe), *facts.lemmas(probe)]
    offered = [fact for fact in facts.of_lemmas(context, instances) if inside.moves(fact.value)]
    # Two bounds on one quantity bound its square, and bounds on two their product.
    small = [fact for fact in own + offered if fact.sign != NULL and len(fact.value) <= 3]
    small = [fact for fact in small if [p.top.total_degree() for p in inside.parts(fact.value)] == [1]]
    small = [fact for fact in small if set(fact.value.atoms).isdisjoint(context.value(inside.point).atoms)]
    products = [
        Fact(context.reduce(a.value * b.value), times(a.sign, b.sign), Product((a.cone, b.cone)))
        for a, b in combinations(small[:8], 2)
    ]
    return facts.distinct(own + offered) + products


def _lifts(inside: Inside, shown: list[Term], summands: dict[str, Value]) -> Iterator[Lemma]:
    context, ranked = inside.context, []
    index = context.value(inside.point).key
    for fact in _known(inside, shown):
        parts = inside.parts(fact.value)
        # Bounds on the index, and on a term by its own sum, are seldom the point unless they bring in nothing new.
        by_own_sum = len(fact.value) == 2 and any(context.atoms[atom].op == "sum" for atom in fact.value.atoms)
        is_minor = by_own_sum or [part.key for part in parts] == [index]
        # Dividing by an absolute value or a root is multiplying by it, and dividing by its square.
        inverses = [part / context.reduce(part * part) for part in parts]
        weights = {UNIT.key: UNIT} | {(w := context.reduce(s * i)).key: w for i in inverses for s in summands.values()}
        if not inside.goal.search.spend(len(weights) / 4):
            break
        for weight in weights.values():
            sign = context.sign(weight)
            if context.sign(weight.denominator) & NULL or any(
                a in context.reductions for a in weight.denominator.atoms
            ):
                continue
            if fact.sign == NULL or within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE):
                weight = weight if within(sign, NONNEGATIVE) else -weight
                value = context.reduce(weight * fact.value)
                keys = [part.key for part in inside.parts(value)]
                new = sum(key not in summands for key in keys)
                if keys and not (is_minor and (new or not weight.atoms)):
                    if new < len(keys) or not weight.atoms:
                        rank = (new > 0, bool(weight.bottom and new), new / len(keys), len(ranked))
                        ranked.append((rank, value, weight, fact))
    best = {value.key: (value, weight, fact) for _, value, weight, fact in sorted(ranked, key=lambda entry: entry[0])}
    for value, weight, fact in list(best.values())[:_MOST_LIFTS]:
        monomials = [Value.monomial(monomial) * number / value.denominator for monomial, number in value.terms]
        relation = make("eq" if fact.sign == NULL else "ge", join("add", list(map(context.term, monomials))), 0)
        inside.goal.search.spend(2 + len(value))
        if context.reduce(context.gap(relation) - value).is_zero:
            yield inside.add_up(relation, Combine(Product((Signed(weight), fact.cone))))


def _later(inside: Inside, term: Term, step: int) -> Term:
    return substitute(term, {inside.point: inside.point + step})


def _entries(term: Term) -> list[Term]:
    return [part for part in term.walk() if part.op == "index" and set(part.free) <= set(term.free)]


def _potentials(inside: Inside) -> list[Term]:
    """The terms of the goal that are about an end of the range, as functions of the index."""
    goal, found = inside.goal, []
    context = goal.context
    for monomial, _ in goal.gap.terms if inside.ends else ():
        for end in (inside.ends[0], inside.ends[1] + 1):
            term = context.term(Value.monomial(p for p in monomial if _entries(context.atoms[p[0]])))
            offsets = {entry: context.value(entry.args[1] - end).rational for entry in _entries(term)}
            if offsets and all(offset is not None and -1 <= offset <= 0 for offset in offsets.values()):
                moved = {e: make("index", e.args[0], inside.point + int(str(k))) for e, k in offsets.items()}
                found += [] if any(part.op in totals.TOTALS for part in term.walk()) else [substitute(term, moved)]
    return list(dict.fromkeys(found))[:6]


def _recurring(inside: Inside, summands: dict[str, Value]) -> Iterator[Term]:
    """The summands, taken one step earlier, that then speak only of what other summands do."""
    context = inside.context
    atoms = {atom for summand in summands.values() for atom in summand.atoms}
    for summand in summands.values() if inside.ends else ():
        earlier = _later(inside, context.term(summand), -1)
        value = context.value(earlier)
        if value.key in summands or (_entries(earlier) and atoms.issuperset(value.atoms)):
            yield earlier


def _telescopes(inside: Inside, potentials: list[Term]) -> Iterator[Lemma]:
    for term in list(dict.fromkeys(map(inside.context.canonical, potentials)))[:12]:
        differences = inside.total(_later(inside, term, 1) - term)
        yield from inside.goal.instances(telescope, differences, make("lambda", inside.point, term))


def single_terms(goal: Goal) -> Iterator[Lemma]:
    """A nonnegative sum is at least those of its terms that occur outside it."""
    context = goal.context
    if (
        not goal.atom_terms("sum")
        and not context.definitions
        or not (entries := goal.atom_terms("index") + goal.written("index"))
    ):
        return
    present = set(goal.atoms)
    for total in dict.fromkeys(goal.atom_terms("sum") + goal.written("sum")):
        bound, body = total.args[0].args
        patterns = [part for part in body.walk() if part.op == "index" and bound in part.args[1].free]
        places = [
            context.canonical(entry.args[1] - substitute(pattern.args[1], {bound: make("neg", 0)}))
            for pattern in patterns
            for entry in entries
            if entry.args[0] is pattern.args[0] and set(pattern.free) <= {bound, *total.free}
        ]
        if not total.dims and present.issuperset(context.value(total).atoms):
            for place in list(dict.fromkeys(places))[:3]:
                with totals.opening(goal):
                    found = goal.instances(one_term, total, place)
                yield from found


def by_lemmas(goal: Goal) -> Proof | None:
    """The lemmas come before induction, and need more work to find than most."""
    if not goal.is_numeric or not totals.present(goal):
        return None
    facts.lemmas(goal)
    with goal.search.allowing(0.4):
        proof = algebra.from_lemmas(goal)
    return proof or linear.multiples(goal)


def _mentions(goal: Goal, entries: list[Term]) -> bool:
    return {goal.context.canonical(entry) for entry in _entries(goal.formula)}.issuperset(entries)


def recursions(goal: Goal) -> Proof | None:
    """Add up an equation between consecutive vectors, so that the last is the first plus a sum."""
    if not totals.present(goal) or goal.is_repeat("recursions"):
        return None
    found = []
    for fact in goal.context.facts:
        if fact.op == "forall" and len(fact.args) == 3 and (body := fact.args[0].args[1]).op == "eq":
            bound, entries = fact.args[0].args[0], _entries(body)
            for entry in entries:
                later = substitute(entry, {bound: bound + 1})
                ends = [goal.context.canonical(substitute(entry, {bound: k})) for k in (fact.args[1], fact.args[2] + 1)]
                if entry.dims and later is not entry and later in entries and _mentions(goal, ends):
                    differences = make("sum", make("lambda", bound, later - entry), *fact.args[1:])
                    found += goal.instances(telescope, differences, make("lambda", bound, entry))
    return goal.rewriting("recursions", found)
