"""Increasing functions keep the order of their points. Where that order is not known, both are tried."""

from itertools import combinations

from derive.kernel.certificate import Proof
from derive.kernel.rules.functions import increasing
from derive.search.cases import whether
from derive.search.functions.points import functions
from derive.search.goal import Goal
from derive.terms import Term, make


def _open_pairs(goal: Goal) -> list[tuple[Term, Term, Term]]:
    """The pairs of points at which the order of the values is not known yet, those of the innermost terms first."""
    pairs = [
        (f.name, x, y)
        for f in functions(goal)
        if f.name.kind.name == "increasing" and goal.is_numeric
        for x, y in combinations(f.values, 2)
        if not any(
            goal.context.evident(make(op, make("call", f.name, x), make("call", f.name, y))) for op in ("le", "ge")
        )
    ]
    return sorted(pairs, key=lambda pair: pair[1].depth + pair[2].depth)


def known_orders(goal: Goal) -> Proof | None:
    pairs = _open_pairs(goal)
    if not pairs or goal.search.memory.get("ordering"):
        return None
    goal.search.memory["ordering"] = True
    try:
        share = 0.2 / len(pairs)
        lemmas = [goal.apply(increasing, f, *points, share=share) for f, x, y in pairs for points in ((x, y), (y, x))]
    finally:
        goal.search.memory["ordering"] = False
    found = [lemma for lemma in lemmas if lemma is not None]
    goal.closed = bool(found)
    return goal.having(*found)


def either_order(goal: Goal) -> Proof | None:
    for _, x, y in [] if goal.search.memory.get("ordering") else _open_pairs(goal)[:1]:
        return goal.by_cases(whether(x <= y))
    return None
