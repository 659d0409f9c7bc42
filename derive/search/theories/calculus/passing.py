"""Limits that have no closed form are compared before the limit is taken, and gradients direction by direction."""

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import exists, is_reserved
from derive.kernel.normal.sums import linear_parts
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.search.theories.calculus.steps import Evaluations
from derive.terms import OO, ZERO, Term, join, make, zero
from derive.terms.blocks import basis


def to_the_limit(goal: ProofGoal) -> Proof | None:
    formula, context = goal.formula, goal.context
    if formula.op not in ("eq", "le", "ge") or formula.args[0].dims or not formula.has("limit"):
        return None
    limits = {term for term in goal.written("limit") if term.args[1] is OO and exists(term) in context.facts}
    if goal.is_repeat(to_the_limit) or not any(context.atoms[atom].op == "limit" for atom in goal.gap.atoms):
        return None

    def lemma(small: Term, large: Term) -> Lemma | None:
        pieces = linear_parts(large - small, lambda term: not limits.isdisjoint(term.walk()))
        parts = [term for scale, piece in pieces if piece in limits for term in (scale, piece)]
        rest = join("add", [scale * piece for scale, piece in pieces if piece not in limits] or [ZERO])
        return goal.apply(rules.monotone_limit, rest, *parts, share=0.9) if parts else None

    ways = {"le": (1,), "ge": (-1,), "eq": (1, -1)}[formula.op]
    under_way = goal.search.state(Evaluations).under_way
    under_way.append(formula)  # So the subgoals do not try to evaluate the limits of the facts.
    try:
        lemmas = [lemma(*formula.args[::way]) for way in ways]
    finally:
        under_way.pop()
    return goal.rewriting(to_the_limit, lemmas)


def along_directions(goal: ProofGoal) -> Proof | None:
    """An equation between vectors is tested against the difference of its sides, and any other goal against the vectors
    in sight."""
    formula = goal.formula
    if is_reserved(formula, "exists") and (gradient := formula.args[0]).op == "gradient":
        return goal.by_rule(rules.directional_derivative, gradient, zero(gradient.dims))
    if formula.op in ("forall", "and", "or") or not formula.has("gradient") or goal.is_repeat(along_directions):
        return None
    gradients = [term for term in goal.written("gradient") if term in formula.walk()]
    if formula.op == "eq" and formula.args[0].dims:
        # A direction that is itself a total would put one total under another.
        by_entries = goal.by_rule(rules.equal_entries, formula, share=0.5) if formula.has("mean", "sum") else None
        return by_entries or goal.by_rule(rules.no_distance, *formula.args)
    entries = [term for term in goal.written("entry") if term.args[0].op == "gradient"]
    units = [[*map(basis, term.args[0].dims, term.args[1:])] for term in entries]
    directions = [make("outer", *unit) if unit[1:] else unit[0] for unit in units]
    # Two vectors are equal if their difference has no length, so each direction in that is wanted.
    directions += [term.args[0] for term in goal.written("inner") if term.has("gradient") and not entries]
    directions += [*gradients, *goal.written("matmul", "var", "index", "grad"), *goal.context.letters.terms]
    known = {*goal.context.variables, *formula.free}
    lemmas = [
        lemma
        for gradient in gradients[:3]
        for u in [u for u in dict.fromkeys(directions) if _fits(u, gradient, known)][:8]
        for lemma in goal.instances(rules.directional_derivative, gradient, u)
    ]
    return goal.rewriting(along_directions, lemmas)


def _fits(direction: Term, gradient: Term, known: set[Term]) -> bool:
    return (direction.sort, direction.dims) == (gradient.sort, gradient.dims) and known.issuperset(direction.free)
