"""Give up early on a subgoal that is false at a random point."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from derive.kernel.certificate import Signed
from derive.kernel.logic import is_comparison
from derive.kernel.normal.context import Context
from derive.search.general import facts, universals
from derive.search.general.facts import Constraint
from derive.search.general.nesting import Nesting
from derive.search.goal import ProofGoal
from derive.terms import TRUE, having

if TYPE_CHECKING:
    from derive.search.general.samples import SamplePoints

WORTH_SAMPLING = 250
_PLAIN = ("var", "norm", "index", *having("total"))


@dataclass
class _Screening:
    """The points drawn so far, and the contexts in which a goal has been screened, where the next costs little."""

    samples: dict[tuple[Context, tuple[str, ...]], SamplePoints] = field(default_factory=dict)
    contexts: set[Context] = field(default_factory=set)


def samples(goal: ProofGoal, pool: list[Constraint] | None = None) -> SamplePoints:
    """Points that satisfy the pool, by default the facts of the context."""
    from derive.search.general.samples import SamplePoints

    pool = facts.known(goal) if pool is None else pool
    key, cache = (goal.context, tuple([fact.value.key for fact in pool])), goal.search.state(_Screening).samples
    if key not in cache:
        goal.search.spend(8 + 4 * len(pool))
        cache[key] = SamplePoints(goal.context, pool)
    return cache[key]


def is_false(goal: ProofGoal) -> bool:
    """Whether a sampled point satisfies all the facts and not the goal."""
    context = goal.context
    if not (goal.is_numeric or is_comparison(goal.formula)) or goal.formula.op == "ne" or context.rewrites:
        return False
    if not all(is_comparison(f) or f is TRUE or f.op == "eq" or universals.is_spent(goal, f) for f in context.facts):
        return False
    constants = goal.search.state(Nesting).totals
    written = [
        context.value(total) for total in goal.written(*having("total")) if total in constants and not total.dims
    ]
    signed = [fact for value in written for fact in facts.of_value(context, value, context.sign(value), Signed(value))]
    points = samples(goal, facts.known(goal) + signed)
    signs = points.signs(goal.gap)
    if not points.exhaustive(goal.atoms, constants) or any(atom.op not in _PLAIN for atom in context.definitions):
        return False
    if any(atom.op in having("total") and atom not in constants for atom in context.definitions):
        return False
    if goal.is_numeric and goal.strict and goal.gap.is_zero:
        return bool(points.feasible.sum() > 3)
    return bool(signs.any() if goal.formula.op == "eq" else signs.min() < 0)


def screen(goal: ProofGoal) -> None:
    screened = goal.search.state(_Screening).contexts
    worth = goal.search.left >= WORTH_SAMPLING or goal.context in screened
    if worth and not goal.is_statement:
        screened.add(goal.context)
        goal.closed = is_false(goal)
