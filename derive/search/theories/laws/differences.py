"""McDiarmid's inequality: a function of independent variables concentrates if no one of them can change it by much.

How much is read off the bound that the goal asks for, and the prover then compares the function at two outcomes.
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import is_reserved, predicate
from derive.kernel.normal.binders import opened
from derive.kernel.rule import Rule
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.search.theories.laws.site import Site
from derive.terms import Term, at, fresh, having, literal, make, number


def _ranges(site: Site, x: Term) -> Iterator[tuple[Term, Term, Term]]:
    """The one family that x reads, if it is independent, with the first and the last place at which it may."""
    entries = site.entries(x)
    families = {entry.args[0] for entry in entries}
    if len(families) != 1 or predicate("mutually_independent", family := families.pop()) not in site.context.facts:
        return
    places = [place for entry in entries if (place := literal(entry.args[1])) is not None]
    if len(places) == len(entries):
        yield family, number(min(places)), number(max(places))
    for total in x.walk():
        if total.op == "sum" and any(entry.args[1] is total.args[0].args[0] for entry in entries):
            yield family, total.args[1], total.args[2]
            return


def _changes(site: Site, level: Term, bound: Term, low: Term, high: Term) -> Term | None:
    """The c for which the tail exp(-2*level**2/Sum(c[j]**2)) is this bound. They are alike unless it has such a sum."""
    context = site.context
    total = context.canonical(-2 * level**2 / make("log", bound))
    place = fresh("j", "integer", [*context.variables, *total.free])
    sums = [part for part in total.walk() if part.op == "sum" and part.args[1:] == (low, high)]
    share = at(sums[0].args[0], place) / sums[0] if sums else 1 / (high - low + 1)
    change = context.canonical(make("sqrt", context.canonical(total * share)))
    return None if change.has("log") else make("lambda", place, change)


def _case(site: Site, x: Term) -> tuple[Rule, list[Term]]:
    """The form of the inequality that suits x. For a norm or a supremum of a sum, also its term and what is added."""
    points, inside = [], x.args[0] if x.op in ("abs", *having("vector_norm")) else x
    if x.op == "sup":
        point, body = opened(x.args[0], *site.context.variables)
        points, inside = [point], body.args[0] if body.op == "abs" else body
    parts, rest = site.parts(inside)
    if len(parts) != 1 or parts[0][1].op != "sum":
        return rules.mcdiarmid, []
    place, term = opened(parts[0][1].args[0], inside)
    term = site.function(parts[0][0] * term)
    if not points:
        return rules.mcdiarmid_for_norms, [make("lambda", place, term), rest]
    terms, offset = make("lambda", place, make("lambda", point, term)), make("lambda", point, rest)
    return rules.mcdiarmid_for_suprema, [terms, offset]


def _proxies(site: Site, event: Term, bound: Term) -> Iterator[Lemma | None]:
    small, large = event.args[::-1] if event.op in ("ge", "gt") else event.args
    parts, rest = site.parts(large - small)
    sides = 1
    if len(parts) == 1 and parts[0][1].op == "abs" and not rest.has("mean"):
        (scale, piece), sides = parts[0], 2
        parts, rest = site.parts(scale * piece.args[0] + rest)
    if len(parts) != 1 or parts[0][1].op == "sum":
        return
    scale, x = parts[0]
    for family, low, high in _ranges(site, x):
        if changes := _changes(site, rest / scale + site.mean(x), bound / sides, low, high):
            rule, more = _case(site, x)
            yield site.cite(rule, site.function(x), family, changes, low, high, *more, most=inf)


def as_stated(goal: ProofGoal) -> Proof | None:
    """Where a hypothesis says how much each variable can change it."""
    stated = [fact for fact in goal.context.facts if is_reserved(fact, "differences_within")]
    if not stated or not goal.is_inequality or goal.search.is_running(as_stated):
        return None
    with goal.search.running(as_stated):
        return goal.having(*filter(None, (goal.apply(rules.mcdiarmid_as_stated, *fact.args) for fact in stated)))


def bounded_differences(goal: ProofGoal) -> Proof | None:
    if goal.formula.op not in ("le", "ge") or goal.search.is_running(bounded_differences):
        return None
    chance, bound = goal.formula.args[:: 1 if goal.formula.op == "le" else -1]
    if chance.op != "mean" or chance.args[0].args[1].op != "indicator":
        return None
    site = Site(goal.search, goal.context)
    if (event := site.body(chance).args[0]).op not in ("lt", "le", "gt", "ge"):
        return None
    with goal.search.running(bounded_differences):
        return goal.having(next(_proxies(site, event, bound), None))
