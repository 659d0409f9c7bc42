"""Concentration: bounds on tails, on exponential moments, and on the mean of a maximum."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from derive.kernel.certificate import Have, Lemma, Proof
from derive.kernel.logic import is_comparison, negate
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation, rules
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.search.theories.laws.closure import scaled_law
from derive.search.theories.laws.majorants import by_majorant
from derive.search.theories.laws.maxima import Members, mean_of_maximum
from derive.search.theories.laws.means import under_sums, value_of
from derive.search.theories.laws.proxies import limits, proxy_of
from derive.search.theories.laws.site import Site, split, unguarded
from derive.search.theories.sums import totals
from derive.terms import ONE, Term, at, having, literal, make

_MOST_BOUNDS = 4


def tail_bounds(site: Site, event: Term) -> Iterator[Lemma]:
    """Upper bounds on the probability of an event."""
    if event.op == "or":
        yield from _either(site, event, event.args[0], make("or", *event.args[1:]) if event.args[2:] else event.args[1])
    if event.op not in having("inequality") or not site.moves(event):
        return
    small, large = event.args[::-1] if event.op in ("ge", "gt") else event.args
    gap, beyond = large - small, "gt" if event.op in ("lt", "gt") else "ge"
    parts, rest = site.parts(gap)
    if len(parts) == 1 and site.context.evident(parts[0][0] > 0):
        piece, level = parts[0][1], site.context.canonical(-rest / parts[0][0])
        if piece.op == "abs":
            yield from _either(site, event, *(make(beyond, x, level) for x in (piece.args[0], -piece.args[0])))
        elif piece.op == "max":
            yield from _narrowed(
                site, event, tail_bounds(site, make("or", *(make(beyond, x, level) for x in piece.args)))
            )
        elif piece.op == "sup" and (members := Members.of(site, piece)):
            chance = site.mean(make("indicator", make(beyond, piece, level)))
            for each in tail_bounds(members.site, make(beyond, members.term, level)):
                bound = members.largest(each.formula.args[1])
                yield from _narrowed(site, event, [members.cite(rules.tail_of_maximum, chance, bound, using=each)])
        proxies = (fact for fact in site.context.facts if fact.op == "has_proxy")
        if piece.op in ("abs", "max", "sup") and not any(site.affine(piece, site.body(fact)) for fact in proxies):
            return
    chance = site.mean(make("indicator", event))
    values = [
        value_of(site, site.context.atoms[atom])
        for atom in site.context.value(chance).atoms
        if site.context.atoms[atom].op == "mean"
    ]
    if exact := tuple(filter(None, values)):
        value = site.context.assume(*(lemma.formula for lemma in exact)).canonical(chance)
        if not value.has("erf", "sum", "mean"):
            yield Lemma(chance <= value, Have(exact, EVIDENT))
    yield from _narrowed(site, event, _of_gap(site, gap))


def _either(site: Site, event: Term, first: Term, second: Term) -> Iterator[Lemma]:
    for pair in zip(tail_bounds(site, first), tail_bounds(site, second), strict=False):
        yield from filter(None, [site.cite(rules.either_tail, site.function(event), *pair)])


def _narrowed(site: Site, event: Term, lemmas: Iterable[Lemma | None]) -> Iterator[Lemma]:
    yield from filter(None, (site.cite(rules.narrower_event, site.function(event), lemma) for lemma in lemmas))


def _of_gap(site: Site, gap: Term) -> Iterator[Lemma | None]:
    """Bounds on the probability that the gap is not negative."""
    if (proxy := proxy_of(site, gap)) is not None:
        (function, variance), level = proxy.formula.args, site.fixed(site.body(proxy.formula) - gap)
        for bound in _second_moments(site, gap) if variance.has("mean") else ():
            larger = site.cite(rules.larger_proxy, proxy, make("has_proxy", function, bound), most=200)
            yield site.cite(rules.sub_gaussian_tail, larger, level)
        yield site.cite(rules.sub_gaussian_tail, proxy, level)
    if (found := scaled_law(site, gap)) is not None and found.law.op != "normal":
        is_lower = site.context.evident(found.slope < 0)
        for rule in (rules.bernstein_tail, rules.chernoff_tail, rules.laurent_massart)[: 3 - is_lower]:
            try:
                distance = (-found.shift / found.slope - notation.mean_of(notation.general(found.law))) * (
                    1 - 2 * is_lower
                )
            except NotApplicable:
                break
            for lemma in split(site.cite(rule, found.lemma, site.context.canonical(distance)))[is_lower:][:1]:
                yield unguarded(site.context, lemma, "le") if lemma.formula.op == "or" else lemma
    parts = site.parts(gap)[0]
    if len(parts) == 1 and (total := parts[0][1]).op == "sum":
        yield from _bernstein(site, total, gap, -ONE if site.context.evident(parts[0][0] < 0) else ONE)


def _bernstein(site: Site, total: Term, gap: Term, sign: Term) -> Iterator[Lemma | None]:
    inside, place, _ = site.at_each(total.args[0].args[0], *total.args[1:])
    term = sign * at(total.args[0], place)
    is_centred = site.search.prove(inside.context, make("eq", inside.mean(term), 0), 0.2, 100) is not None
    term = term if is_centred else term - inside.mean(term)
    centred = make("sum", make("lambda", place, term), *total.args[1:])
    for y, low, high in limits(inside, term):
        if (line := site.affine(gap, centred)) and (own := inside.affine(term, y)):
            sizes = [make("abs", own[0] * end + own[1]) for end in (low, high)]
            for size in (make("max", *sizes), make("abs", own[0]) * (high - low)):
                if place not in (size := inside.context.canonical(size)).free and not size.has("mean"):
                    for moment in (*_second_moments(inside, term), inside.mean(term**2)):
                        variance = make("sum", make("lambda", place, moment), *total.args[1:])
                        args = site.mean(centred), variance, size, -line[1] / line[0]
                        yield site.cite(rules.bernstein_inequality, *args)
                    return


def _second_moments(site: Site, x: Term) -> Iterator[Term]:
    """The bounds that the facts may put on the variance of the variables of x."""
    for relation in site.inequalities(x):
        small, large = relation.args[:: 1 if relation.op in ("le", "lt") else -1]
        if small.has("mean") and small.has("pow", "mul") and not (large.has("mean") or site.moves(relation)):
            yield large


def mean_bounds(site: Site, mean: Term) -> Iterator[Lemma | None]:
    body = site.body(mean)
    base, power = body.args if body.op == "pow" and not site.moves(body.args[1]) else (body, ONE)
    if body.op == "indicator":
        for event in (body.args[0], negate(body.args[0])):
            yield from tail_bounds(site, event)
    elif body.op == "sup":
        yield from mean_of_maximum(site, mean)
    elif body.op == "exp":
        yield site.cite(rules.proxy_bound, proxy_of(site, body.args[0]), ONE)
        for scale, piece in site.parts(body.args[0])[0][:1]:
            if piece.op == "pow" and literal(piece.args[1]) == 2:
                yield site.cite(rules.proxy_of_square, proxy_of(site, piece.args[0]), scale)
    elif base.op == "abs" or (literal(power) or 1) % 2 == 0:
        proxy = proxy_of(site, base.args[0] if base.op == "abs" else base)
        yield from split(site.cite(rules.proxy_moments, proxy))[1:2]
        yield site.cite(rules.proxy_higher_moment, proxy, power)
    yield from by_majorant(site, body)


def exponential_bounds(goal: ProofGoal) -> Proof | None:
    """Where the bound that is asked for has the form of one that concentration gives."""
    is_exponential = goal.is_numeric and any(each.has("exp", "log") for each in (goal.formula, *goal.comparisons))
    return concentrate(goal) if is_exponential else None


def concentrate(goal: ProofGoal) -> Proof | None:
    """Try the first bound on each mean, then the second, and so on."""
    search = goal.search
    if not goal.is_numeric or search.is_running(concentrate) or not is_comparison(goal.formula):
        return None
    terms = [term for term in dict.fromkeys([*totals.written(goal), *totals.present(goal)]) if term.has("mean")]
    if not terms:
        return None
    site, found = Site(search, goal.context), dict[Term, Iterator[Lemma]]()

    def next_bound(site: Site, mean: Term) -> Lemma | None:
        if mean not in found:
            found[mean] = filter(None, mean_bounds(site, mean))
        return next(found[mean], None)

    with search.running(concentrate):
        for _ in range(_MOST_BOUNDS):
            with search.allowing(0.6):
                lemmas = list(under_sums(site, terms, next_bound))
            if not lemmas:
                return None
            if (proof := goal.having(*lemmas, share=0.5)) is not None:
                return proof
    return None
