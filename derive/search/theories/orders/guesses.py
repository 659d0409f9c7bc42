"""Constants suggested by sampling. They only say what to try to prove."""

from math import ceil, log2

from derive.search.general import screen
from derive.search.goal import ProofGoal, atoms_within
from derive.terms import Term

_SURELY_UNBOUNDED = 200


def multiples(goal: ProofGoal, small: Term, large: Term, most: float = _SURELY_UNBOUNDED) -> list[int]:
    """Values of k for which small <= k*large may hold. There are none if the ratio was seen above `most`."""
    import numpy as np

    context = goal.context
    values = [context.value(small), context.value(large)]
    points = screen.samples(goal)
    goal.search.spend(2)
    if not points.exhaustive(atoms_within(context, values)):
        return [4, 1, 32]
    with np.errstate(all="ignore"):
        above, below = map(points.values, values)
        clear = (points.signs(values[0]) > 0) & (points.signs(values[1]) != 0)
        ratios = (above / below)[clear & np.isfinite(above) & np.isfinite(below)]
    worst = float(ratios.max(initial=0))
    if not worst <= most:
        return []
    k = 2 ** ceil(log2(max(1.5 * worst, 1)))
    return [k, *([k // 2] if worst * 1.000001 >= 1 and worst <= k // 2 else []), 16 * k]
