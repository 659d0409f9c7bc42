"""Instances of the facts that hold for all values, at the points that occur."""

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import is_comparison
from derive.kernel.rules.quantifiers import specialise
from derive.search.goal import Goal
from derive.terms import Term, zero
from derive.terms.kinds import OUTCOME

_MOST_POINTS = 8


def points(goal: Goal, universal: Term) -> list[Term]:
    """Where the body would speak of an entry or a function value that occurs; failing that, the variables in sight."""
    context = goal.context
    bound, body = universal.args[0].args
    variables = list(dict.fromkeys([*goal.formula.free, *context.variables]))
    if bound.kind == OUTCOME:
        return [variable for variable in variables if variable.kind == OUTCOME]
    found = []
    for pattern in body.walk():
        if (
            pattern.op in ("index", "call", "grad")
            and bound in pattern.args[1].free
            and pattern.args[1].dims == bound.dims
        ):
            for term in goal.written("index", "call", "grad"):
                if term.args[0] is pattern.args[0]:
                    point = context.canonical(term.args[1] - pattern.args[1] + bound)
                    found += [point] if bound not in point.free or pattern.args[1] is bound else []
    if not found or bound.kind.name != "integer":
        found += [v for v in variables if (v.sort, v.dims) == (bound.sort, bound.dims) and (not found or v.dims)]
        found += [*universal.args[1:]] or ([zero(bound.dims)] if bound.sort in ("number", "vector") else [])
    return list(dict.fromkeys(found))[:_MOST_POINTS]


def _instances(goal: Goal) -> Iterator[Lemma]:
    for fact in goal.context.facts:
        if fact.op == "forall":
            for point in points(goal, fact):
                yield from goal.instances(specialise, fact, point)


def comparisons(goal: Goal) -> Iterator[Lemma]:
    return (lemma for lemma in _instances(goal) if is_comparison(lemma.formula))


def assume_instances(goal: Goal) -> Proof | None:
    """Make the instances facts, so that equations rewrite and signs are known. It is done once for each goal."""
    if goal.formula.op == "forall" or any(
        above.formula is goal.formula and ("instantiated", above) in goal.search.memory
        for above in goal.search.stack[:-1]
    ):
        return None
    lemmas = [lemma for lemma in _instances(goal) if not goal.context.evident(lemma.formula)]
    if not lemmas:
        return None
    goal.search.memory["instantiated", goal] = True
    return goal.having(*lemmas)
