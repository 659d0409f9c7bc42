"""Give up early on a subgoal that is false at a random point."""

from __future__ import annotations

from typing import TYPE_CHECKING

from derive.kernel.certificate import Signed
from derive.kernel.logic import is_comparison
from derive.search.general import facts, universals
from derive.search.general.facts import Fact
from derive.search.goal import Goal
from derive.terms import TRUE

if TYPE_CHECKING:
    from derive.search.general.samples import Samples

WORTH_SAMPLING = 250
_PLAIN = ("var", "norm", "index", "sum", "mean")


def samples(goal: Goal, pool: list[Fact] | None = None) -> Samples:
    """Points that satisfy the pool, by default the facts of the context."""
    from derive.search.general.samples import Samples

    pool = facts.known(goal) if pool is None else pool
    key = ("samples", goal.context, *(fact.value.key for fact in pool))
    if key not in goal.search.memory:
        goal.search.spend(8 + 4 * len(pool))
        goal.search.memory[key] = Samples(goal.context, pool)
    found: Samples = goal.search.memory[key]
    return found


def is_false(goal: Goal) -> bool:
    """Whether a sampled point satisfies all the facts and not the goal."""
    context = goal.context
    if not (goal.is_numeric or is_comparison(goal.formula)) or goal.formula.op == "ne" or context.rewrites:
        return False
    if not all(is_comparison(f) or f is TRUE or f.op == "eq" or universals.is_spent(goal, f) for f in context.facts):
        return False
    constants = goal.search.memory.get("totals around", ())
    written = [context.value(total) for total in goal.written("sum", "mean") if total in constants and not total.dims]
    signed = [fact for value in written for fact in facts.of_value(context, value, context.sign(value), Signed(value))]
    points = samples(goal, facts.known(goal) + signed)
    signs = points.signs(goal.gap)
    if not points.exhaustive(goal.atoms, constants) or any(atom.op not in _PLAIN for atom in context.definitions):
        return False
    if any(atom.op in ("sum", "mean") and atom not in constants for atom in context.definitions):
        return False
    if goal.is_numeric and goal.strict and goal.gap.is_zero:
        return bool(points.feasible.sum() > 3)
    return bool(signs.any() if goal.formula.op == "eq" else signs.min() < 0)


def screen(goal: Goal) -> None:
    worth = goal.search.left >= WORTH_SAMPLING or ("screened", goal.context) in goal.search.memory
    if worth and not goal.is_statement:
        goal.search.memory["screened", goal.context] = True
        goal.closed = is_false(goal)
