"""The minimal linear dependencies among vectors, over the field of rational functions of the atoms.

Jensen's inequality and the triangle inequality have an instance for each. Elimination gives a basis of the
dependencies, and cancelling a member between two of them gives more.
"""

from collections.abc import Hashable, Mapping, Sequence
from itertools import combinations
from typing import TypeVar

from derive.kernel.normal import words
from derive.kernel.normal.value import NOUGHT, UNIT, Value
from derive.search.goal import ProofGoal

Key = TypeVar("Key", bound=Hashable)
Dependency = dict[int, Value]
"""The coefficient of each member, by its place."""

_MOST = 16


def _cancel(first: Mapping[Key, Value], second: Mapping[Key, Value], ratio: Value) -> dict[Key, Value]:
    values = {key: first.get(key, NOUGHT) - ratio * second.get(key, NOUGHT) for key in {**first, **second}}
    return {key: value for key, value in values.items() if not value.is_zero}


def dependencies(goal: ProofGoal, vectors: Sequence[Mapping[Key, Value]]) -> list[Dependency]:
    """The smallest first, with coprime polynomial coefficients."""
    basis: list[tuple[Key, Mapping[Key, Value], Dependency]] = []
    found: list[Dependency] = []
    for place, vector in enumerate(vectors):
        origin = {place: UNIT}
        for pivot, row, row_origin in basis:
            if pivot in vector:
                if not goal.search.spend(len(row) / 8):
                    return []
                ratio = vector[pivot] / row[pivot]
                vector, origin = _cancel(vector, row, ratio), _cancel(origin, row_origin, ratio)
        if vector:
            basis.append((min(vector, key=lambda key: len(vector[key].atoms)), vector, origin))
        else:
            found.append(origin)
    for _ in range(2):
        for first, second in combinations(found[:_MOST], 2):
            for shared in [place for place in first if place in second]:
                if len(found) < 3 * _MOST and goal.search.spend(0.3):
                    new = _cancel(first, second, first[shared] / second[shared])
                    found += [new] if new and not any(old.keys() <= new.keys() for old in found) else []
    found = [new for new in found if not any(old.keys() < new.keys() for old in found)]
    return [_primitive(goal, dependency) for dependency in sorted(found, key=len)[:_MOST]]


def _primitive(goal: ProofGoal, dependency: Dependency) -> Dependency:
    linear = words.primitive(goal.context, {(place,): value for place, value in dependency.items()})[1]
    return {word[0]: linear[word] for word in sorted(linear)}
