"""Moving a point until it satisfies given conditions, in floats.

Take the first relation that fails, pick something that it depends on, and move that along the secant to the edge or
past it. This settles the triangular systems that most hypotheses form in a few evaluations. `newton` has the rest.
"""

from collections.abc import Callable, Sequence
from math import inf
from random import Random

from derive.numeric.arithmetic import NO_VALUE, Arithmetic
from derive.numeric.evaluate import cost_of, infinity, margin_of
from derive.numeric.instances import Atom, Instance, Point, atoms
from derive.numeric.kinds import CONTINUOUS, LEAST, Key
from derive.numeric.plan import Plan
from derive.terms import Term

_LARGEST_COUNT = {"dimension": 400, "outcomes": 6, "knots": 4, "bit": 1}


def has_gaps(term: Term) -> bool:
    """Whether a relation is met by making the difference of its sides zero or positive."""
    return term.op in ("le", "lt", "ge", "gt", "eq") and not any(map(infinity, term.args))


def slack(instance: Instance, atom: Atom) -> float:
    """Positive where a relation holds strictly. For an equation between numbers, the signed difference."""
    ar = instance.ar
    ar.meter.spend(cost_of(ar, atom.term) + 10)
    if has_gaps(atom.term) and not atom.term.args[0].dims:
        return float(atom.gaps(ar, instance)[0])
    return atom.margin(ar, instance)


def first_broken(instance: Instance, goals: Sequence[Term]) -> Atom | None:
    """The first relation of the plan's conditions, then of the goals, that is not seen to hold."""
    ar = instance.ar
    for conditions, lenient in ((instance.plan.conditions, False), (goals, True)):
        for condition in conditions:
            ar.meter.spend(cost_of(ar, condition))
            try:
                if margin_of(ar, condition, lenient)(instance) > 0:
                    continue
                parts = atoms(ar, Atom(condition), instance)
                return next((atom for atom in parts if atom.margin(ar, instance, lenient) < 0), Atom(condition))
            except NO_VALUE:
                return Atom(condition)
    return None


def repair(
    ar: Arithmetic, plan: Plan, point: Point, rng: Random, goals: Sequence[Term], moves: int, tightness: float
) -> Instance | None:
    """Changes the point. `tightness` is the chance that a move stops on the edge."""
    while True:
        instance = Instance(ar, plan, point)
        atom = first_broken(instance, goals)
        if atom is None:
            return instance
        if (moves := moves - 1) < 0 or not _mend(ar, plan, point, rng, atom, tightness):
            return None


def _mend(ar: Arithmetic, plan: Plan, point: Point, rng: Random, atom: Atom, tightness: float) -> bool:
    probe = Instance(ar, plan, point)
    try:
        start = slack(probe, atom)
    except NO_VALUE:
        start = 0.0
    if not probe.seen:
        return False
    keys = _choose(point, probe.seen, rng)
    base, domain = [point[key] for key in keys], keys[0][0] if len(keys) == 1 else "real"

    def place(x: float) -> None:
        point.update({keys[0]: x} if len(keys) == 1 else {key: abs(x) * c for key, c in zip(keys, base, strict=True)})

    def measure(x: float) -> float:
        place(x)
        return slack(Instance(ar, plan, point), atom)

    tight = atom.term.op == "eq" or (atom.term.op not in ("lt", "gt") and rng.random() < tightness)
    found = None
    if 1e-299 < abs(start) < inf:
        found = secant(measure, base[0] if len(keys) == 1 else 1.0, start, domain, tight, rng)
    if found is not None and (len(keys) == 1 or found or all(key[0] != "positive" for key in keys)):
        place(found)
    else:
        point.update(zip(keys, base, strict=True))
        key = rng.choice(keys)
        point[key] = point.draw(key)
        if point[key] == base[keys.index(key)] and domain in CONTINUOUS:
            point[key] = rng.uniform(0.1, 2)
    return True


def _choose(point: Point, seen: dict[Key, None], rng: Random) -> list[Key]:
    """One coordinate, or all those of one variable, to be scaled together."""
    keys = [key for key in point if key in seen and key[0] not in _LARGEST_COUNT]
    if not keys or rng.random() < 0.05:
        return [rng.choice(list(seen))]
    # No earlier condition depends on what was drawn last.
    if rng.random() < 0.35:
        return keys[-1:]
    variable = rng.choice(list({key[1]: None for key in keys}))
    keys = [key for key in keys if key[1] is variable]
    return keys if len(keys) > 1 and rng.random() < 0.5 else [rng.choice(keys)]


def inside(domain: str, x: float, last: float) -> float:
    """The value of a domain that is nearest to x, coming from `last`."""
    if domain in CONTINUOUS:
        return x if x > 0 or domain == "real" else 0.0 if domain == "nonnegative" else last / 5
    whole = round(x) if round(x) != last or x == last else last + (1 if x > last else -1)
    return min(max(whole, LEAST.get(domain, whole)), _LARGEST_COUNT.get(domain, whole))


def secant(
    measure: Callable[[float], float], x: float, value: float, domain: str, tight: bool, rng: Random
) -> float | None:
    """A zero of `measure` if `tight`, else a place where it is positive, starting from its `value` at x."""
    size = abs(value)
    target = 0.0 if tight else size * rng.random() ** 3
    trial = x + (abs(x) or 1) * rng.choice((-0.3, 0.4))
    for _ in range(14 if tight else 7):
        if not abs(trial) < 1e300 or (trial := inside(domain, trial, x)) == x:
            break
        try:
            new = measure(trial)
        except NO_VALUE:
            trial = (x + trial) / 2
            continue
        if abs(new) <= 1e-15 * size if tight else new > 0:
            return trial
        if new == value or not abs(new) < inf:
            return None
        x, value, trial = trial, new, trial - (new - target) * (trial - x) / (new - value)
    return x if abs(value) <= 1e-12 * size else None
