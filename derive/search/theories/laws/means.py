"""The values of means and probabilities under a named law.

The normal form has taken a mean apart into those of monomials. Each that is a function of one variable with a law gets
its value from a rule, or else becomes an integral against the density.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import chain, combinations

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import eq, is_comparison
from derive.kernel.rules import notation, rules
from derive.kernel.tails import LAWS
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.search.theories.laws import quadratics
from derive.search.theories.laws.closure import gaussians, law_of, scaled_law
from derive.search.theories.laws.site import Site, split, unguarded
from derive.search.theories.sums import totals
from derive.terms import ONE, ZERO, Term, at, fresh, join, literal, make, number, substitute

_HIGHEST_MOMENT = 12


@dataclass
class _Consequences:
    """What was drawn from each fact."""

    drawn: dict[Term, list[Term]] = field(default_factory=dict)


def _first_facts(site: Site, lemma: Lemma) -> Iterator[Lemma]:
    """The support and the first two moments."""
    formula = lemma.formula
    if formula.op == "forall":
        inside, place, generalised = site.at_each(formula.args[0].args[0], *formula.args[1:])
        if (instance := inside.cite(rules.specialise, lemma, place)) is not None:
            yield from map(generalised, _first_facts(inside, instance))
    elif formula.op == "has_proxy":
        if moments := split(site.cite(rules.proxy_moments, lemma)):
            yield from filter(None, [_for_its_variable(site, moments[0], site.body(formula)), *moments[1:]])
    elif formula.op == "has_law" and (x := site.body(formula)).dims:
        yield from split(site.cite(rules.gaussian_moments, lemma))
    elif formula.op == "has_law":
        found = [site.cite(rules.support, lemma)] if formula.args[1].op != "normal" else []
        found += [_for_its_variable(site, site.cite(rules.moment, lemma, number(k)), x, k + 1) for k in (0, 1)]
        yield from filter(None, found)


def _for_its_variable(site: Site, lemma: Lemma | None, x: Term, power: int = 1) -> Lemma | None:
    entries = [entry for entry in site.entries(x) if not entry.dims]
    return site.solved(lemma, site.mean(entries[-1] ** power)) if entries else lemma


def first_facts(goal: ProofGoal) -> Proof | None:
    search, facts = goal.search, goal.context.facts
    drawn = search.state(_Consequences).drawn
    stated = [fact for fact in facts if fact.op in (*LAWS, "forall") and fact.has(*LAWS)]
    stated = [fact for fact in stated if fact not in drawn or not all(map(facts.__contains__, drawn[fact]))]
    if not stated or search.is_running(first_facts):
        return None
    site, lemmas = Site(search, goal.context), []
    with search.running(first_facts):
        for fact in stated:
            lemmas += (found := list(_first_facts(site, Lemma(fact, EVIDENT))))
            drawn[fact] = [lemma.formula for lemma in found]
    goal.closed = any(lemma.formula not in facts for lemma in lemmas)
    return goal.having(*lemmas) if lemmas else None


def _factors(body: Term) -> list[Term]:
    """Of a monomial, each as often as it divides. A squared norm counts as one factor."""
    found = []
    for factor in [*body.args[0].flattened("mul"), 1 / body.args[1]] if body.op == "div" else body.flattened("mul"):
        base, power = (factor.args[0], literal(factor.args[1]) or 0) if factor.op == "pow" else (factor, 1)
        base, power = (base**2, Fraction(power, 2)) if base.op == "norm" else (base, power)
        found += [base] * int(power) if power in range(1, _HIGHEST_MOMENT + 1) else [factor]
    return [factor for factor in found if factor is not ONE]


def _of_gaussian_vector(site: Site, body: Term) -> Iterator[Lemma | None]:
    factors = _factors(body)
    numbers = [factor for factor in factors if not factor.dims]
    for z, lemma in gaussians(site, body) if 0 < len(numbers) <= 4 else ():
        if body.dims:
            if (form := quadratics.quadratic(join("mul", numbers), z)) and not any(map(site.moves, form)):
                yield site.cite(rules.weighted_gaussian, lemma, *form[:2])
            continue
        for places in (each for size in (1, 2) for each in combinations(range(len(numbers)), size)):
            halves = ([x for k, x in enumerate(numbers) if (k in places) == side] for side in (True, False))
            p, q = (quadratics.quadratic(join("mul", half), z) if half else None for half in halves)
            if p and q and not any(map(site.moves, (*p, *q))):
                yield site.cite(rules.isserlis, lemma, *p[:2], *q[:2])


def _of_power(site: Site, body: Term) -> Iterator[Lemma | None]:
    """Of x**k*exp(y), where y is affine or quadratic in x."""
    rate = exponent(site, body)
    powers = [factor for factor in _factors(body) if not _is_exponential(site, factor)]
    if len(set(powers)) == 1 and (found := law_of(site, powers[0])):
        if rate is ZERO:
            yield site.cite(rules.moment, found, number(len(powers) - 1))
        elif line := site.affine(rate, powers[0]):
            yield site.cite(rules.tilted_moment, found, number(len(powers) - 1), line[0])
    if powers:
        return
    if len(entries := site.entries(rate)) == 1 and not (x := entries[0]).dims:
        right, left = (substitute(rate, {x: end}) for end in (ONE, -ONE))
        square, linear = (right + left) / 2, (right - left) / 2
        if site.fixed(square) is not ZERO and site.fixed(rate - square * x**2 - linear * x) is ZERO:
            yield site.cite(rules.exponential_of_quadratic, law_of(site, x), site.fixed(square), site.fixed(linear))
    if scaled := scaled_law(site, rate):
        yield site.cite(rules.generating_function, scaled.lemma, scaled.slope)


def _is_exponential(site: Site, factor: Term) -> bool:
    if factor.op == "div":
        return all(_is_exponential(site, part) for part in factor.args[1].flattened("mul")) and factor.args[0] is ONE
    if factor.op in ("pow", "sqrt"):
        return _is_exponential(site, factor.args[0]) or not site.moves(factor.args[0])
    return factor.op == "exp"


def exponent(site: Site, body: Term) -> Term:
    """The logarithm of the exponentials in a monomial."""
    logarithms = [make("log", factor) for factor in _factors(body) if _is_exponential(site, factor)]
    return site.inner.canonical(join("add", [ZERO, *logarithms]))


def _is_spread(site: Site, law: Term) -> bool:
    """A normal law may have the variance 0, and then has no density."""
    return site.search.prove(site.context, notation.is_spread(law), 0.1, 100) is not None


def _of_event(site: Site, event: Term) -> Iterator[Lemma | None]:
    parts, rest = site.parts(event.args[0] - event.args[1])
    if len(parts) == 1 and parts[0][1].op == "abs" and (found := law_of(site, parts[0][1].args[0])):
        for lemma in split(site.cite(rules.symmetric_tails, found, site.context.canonical(-rest / parts[0][0]))):
            yield unguarded(site.context, lemma, "eq") if lemma.formula.op == "or" else lemma
    if (scaled := scaled_law(site, event.args[0] - event.args[1])) and _is_spread(site, scaled.law):
        sign = -1 if site.context.evident(scaled.slope < 0) else 1
        yield from split(site.cite(rules.distribution_function, scaled.lemma, sign * scaled.slope, sign * scaled.shift))


def _of_function(site: Site, body: Term) -> Iterator[Lemma | None]:
    """Of any function of one variable."""
    base, power = body.args if body.op == "pow" else (body, ONE)
    if base.op == "abs":
        found = law_of(site, base.args[0])
        if found is not None and site.context.evident(make("eq", (*found.formula.args[1].args, ONE)[0], 0)):
            yield site.cite(rules.absolute_moment, found, power)
    entries = site.entries(body)
    if len(entries) != 1 or entries[0].dims or (found := law_of(site, x := entries[0])) is None:
        return
    z = fresh("z", "real", [*body.free, *site.context.variables])
    function = make("lambda", z, substitute(body, {x: z}))
    if site.moves(function):
        return
    yield site.cite(rules.two_values, found, function)
    if (degree := _degree(site, body, x)) is not None:
        yield site.cite(rules.inverse_moment, found, site.context.canonical(-degree)) if not degree.free else None
        yield site.cite(rules.real_moment, found, degree)
    if site.fixed(body * (x + 1)) is not None:
        yield site.cite(rules.reciprocal_count, found)
    law = notation.general(found.formula.args[1])
    # The incomplete gamma and beta functions are not in the language.
    is_incomplete = body.has("indicator") and law.op in ("gamma_law", "beta_law") and law.args[0].free
    is_circular = law.has("mean") and degree is not None  # The law is given by its own moments.
    if not (is_incomplete or is_circular) and (not body.has("indicator") or _is_spread(site, law)):
        yield site.cite(rules.density, found, function)


def _degree(site: Site, body: Term, x: Term) -> Term | None:
    """The power of x that the body is."""
    match body:
        case _ if body is x:
            return ONE
        case Term("pow", (base, power)) if base is x and not site.moves(power):
            return power
        case Term("exp", (power,)):
            return site.fixed(power / make("log", x))
        case Term("sqrt", (base,)) if base is x:
            return ONE / 2
        case Term("div", (top, bottom)) if top is ONE:
            return -ONE if bottom is x else (found := _degree(site, bottom, x)) and -found
    return None


def value_of(site: Site, mean: Term) -> Lemma | None:
    """An equation for the mean of a monomial."""
    body = site.body(mean)
    if body.has("redraw") or not any(site.stated("has_law", body)):
        return None
    if body.dims:
        return next(filter(None, _of_gaussian_vector(site, body)), None)
    if body.op == "indicator" and is_comparison(body.args[0]):
        candidates = _of_event(site, body.args[0])
    elif all(factor.op == "indicator" for factor in _factors(body)):
        nested = (site.averaged(eq(body, factor)) for factor in _factors(body))
        return next(filter(None, nested), None) if len(site.entries(body)) == 1 else None
    else:
        candidates = chain(_of_power(site, body), _of_gaussian_vector(site, body))
    atom = site.context.value(mean).as_atom
    for lemma in filter(None, chain(candidates, _of_function(site, body))):
        if atom is None or atom in site.context.gap(split(lemma)[-1].formula).atoms:
            return site.solved(lemma, mean)
    return None


def under_sums(site: Site, terms: Iterable[Term], find: Callable[[Site, Term], Lemma | None]) -> Iterator[Lemma]:
    """What is found for each of these means, and for those in the terms of these sums."""
    for term in terms:
        if term.op == "mean":
            yield from filter(None, [find(site, term)])
        elif term.op in ("sum", "product") and term.has("mean"):
            inside, place, generalised = site.at_each(term.args[0].args[0], *term.args[1:])
            body = at(term.args[0], place)
            inner = [part for part in body.walk() if place in part.free and set(part.free) <= set(body.free)]
            yield from map(generalised, under_sums(inside, dict.fromkeys(inner), find))


def evaluate(goal: ProofGoal) -> Proof | None:
    if not any(fact.has("has_law") for fact in goal.context.facts) or goal.formula.op in ("and", "or", "forall"):
        return None
    if not (present := [term for term in totals.present(goal) if term.has("mean")]):
        return None
    lemmas = list(under_sums(Site(goal.search, goal.context), present, value_of))
    lemmas = [lemma for lemma in lemmas if not all(map(goal.context.evident, lemma.formula.flattened("and")))]
    return goal.having(*lemmas) if lemmas else None
