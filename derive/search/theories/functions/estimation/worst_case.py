"""Where no multipliers exist, the vectors and the functions on which the bound fails by the most.

They are only proposed to the numeric side, which must certify them. A function is proposed in one dimension, where
its slope can be joined up between the points by straight pieces.
"""

from itertools import pairwise
from math import prod, sqrt
from typing import Any

import numpy as np

from derive.kernel.normal.letters import word_term
from derive.kernel.normal.value import Value
from derive.kernel.rules import notation
from derive.search.backends.multipliers import FormsAt, triangle, unpacked
from derive.search.backends.sdp import minimise
from derive.search.goal import ProofGoal
from derive.search.theories.functions.estimation.forms import GramProblem
from derive.search.theories.functions.estimation.parameters import Parameters, Point
from derive.search.theories.functions.points import Function, functions
from derive.terms import Term, make

_LARGEST_VALUE, _STEEP = 1000, 4000


def _solve(sample: FormsAt, metric: Any, constant: Any) -> tuple[Any, Any] | None:
    """The inner products and the other unknowns with the largest strict facts, among those of size 1 in the metric."""
    size, signed, strict, _ = sample.layout
    rows, columns, factors = triangle(size)
    forms = np.hstack([sample.forms[:, rows * size + columns] * factors, sample.forms[:, size**2 :]])
    forms /= np.abs(forms).max(axis=1, keepdims=True) + 1e-300
    forms = np.column_stack([forms, [-float(k in strict) for k in range(len(forms))]])
    unit = np.eye(forms.shape[1])
    equations = forms[[k for k in range(len(forms)) if k not in signed]]
    bounds = [np.concatenate([metric[rows, columns] * factors, constant, [0]])]
    bounds += [side * row / _LARGEST_VALUE for row in unit[len(rows) :] for side in (1, -1)]
    matrix = np.vstack([equations, bounds, -forms[signed], -unit[: len(rows)]])
    offsets = np.concatenate([np.zeros(len(equations)), np.ones(len(bounds)), np.zeros(len(signed) + len(rows))])
    found = minimise(-unit[-1], matrix, offsets, len(equations), len(bounds) + len(signed), [size])
    if found is None or not found.x[-1] > 1e-8 or not np.isfinite(found.x).all():
        return None
    x = np.array(found.x)
    x /= x[len(rows) : -1] @ constant or 1
    return unpacked(x[: len(rows)], size), x[len(rows) : -1]


def _of_low_rank(sample: FormsAt, constant: Any) -> tuple[Any, Any] | None:
    """Coordinates for the vectors, and the other unknowns. Each round makes all but the longest axis dearer."""
    metric, best = np.eye(sample.layout.size), None
    for price in (10, 100, 1000, 0):
        if (found := _solve(sample, metric, constant)) is None:
            break
        sizes, axes = np.linalg.eigh(found[0])
        kept = sizes > 1e-5 * sizes[-1]
        if best is None or kept.sum() < best[0].shape[1]:
            best = (axes[:, kept] * np.sqrt(sizes[kept]))[:, ::-1], found[1]
        if kept.sum() <= 1:
            break
        metric = np.eye(len(sizes)) * (1 + price) - price * np.outer(axes[:, -1], axes[:, -1])
    return best


def _joined(data: list[tuple[float, float, float]], low: float, high: float) -> list[tuple[float, float]]:
    """Points of a graph of the slope, for a function with these points, slopes and values, and bounds on the curvature.

    Between two points, the slope is an average of the two paths that take the extreme curvatures in either order.
    """
    corners = [data[0][:2]]
    for (a, g, u), (b, h, v) in pairwise(data):
        if (width := b - a) < 1e-6 * (data[-1][0] - data[0][0]) or width == 0:
            continue
        steep = min(width, max(0.0, (h - g - low * width) / (high - low)))
        area = (high - low) * steep * (width - steep)
        share = min(1.0, max(0.0, 0.5 + (v - u - (g + h) / 2 * width) / area)) if area > 0 else 0.0
        share = round(share) if abs(share - round(share)) < 1e-2 else share
        for t in sorted([steep, width - steep, width]):
            rise = share * min(t, steep) + (1 - share) * max(0.0, t - width + steep)
            corners.append((a + t, g + low * t + (high - low) * rise))
    return corners


class WorstCase:
    def __init__(self, goal: ProofGoal, problem: GramProblem, parameters: Parameters, point: Point) -> None:
        self.goal, self.problem = goal, problem
        self.numbers = dict.fromkeys(problem.parameters, 1.0) | {atom: float(x) for atom, x in point.items()}
        self.numbers[parameters.surd] = sqrt(parameters.radicand)
        self.vectors: dict[Term, Any] = {}

    def proposal(self, sample: FormsAt) -> dict[Term, Any] | None:
        """A float for each number and a list of them for each vector. For a function: its value at the first corner of
        the graph of its slope, those corners, and the curvatures that it may have."""
        others, known = self.problem.others, [f for f in functions(self.goal) if f.points]
        self.goal.search.spend(100 + sample.count * sample.width / 10)
        if (found := _of_low_rank(sample, np.array([float(m == ()) for m in others]))) is None:
            return None
        coordinates, values = found
        if not coordinates.size or (known and coordinates.shape[1] > 1) or not all(f.points[0].dims for f in known):
            return None
        scale = 1 if () in others else 1 / np.abs(coordinates).max()
        self.vectors = dict(zip(self.problem.vectors, coordinates * scale, strict=True))
        self.numbers |= {m[0][0]: x * scale**2 for m, x in zip(others, values, strict=True) if len(m) == 1}
        variables = self.goal.context.variables
        proposal: dict[Term, Any] = {v: self._number(v) for v in variables if v.sort == "number"}
        proposal |= {v: self._vector(v).tolist() for v in variables if v.sort == "vector"}
        return proposal | {f.name: self._function(f) for f in known}

    def _value(self, value: Value) -> float:
        above, below = (
            sum(float(c) * prod(self.numbers.get(atom, 1.0) ** power for atom, power in m) for m, c in part.terms)
            for part in (value, value.denominator)
        )
        return above / (below or 1)

    def _number(self, term: Term) -> float:
        return self._value(self.goal.context.value(term))

    def _vector(self, term: Term) -> Any:
        context, zero = self.goal.context, 0 * next(iter(self.vectors.values()))
        parts = context.linear(term).items()
        return sum((self._value(x) * self.vectors.get(word_term(context, word), zero) for word, x in parts), zero)

    def _function(self, f: Function) -> tuple[float, list[tuple[float, float]], tuple[float, float]]:
        data = sorted(
            (self._vector(x)[0], self._vector(make("grad", f.name, x))[0], self._number(make("call", f.name, x)))
            for x in f.points
        )
        steep = _STEEP * (max(abs(g) for _, g, _ in data) or 1) / (data[-1][0] - data[0][0] or 1)
        low = -steep if f.below is None else self._number(notation.least_curvature(f.below))
        high = steep if f.above is None else self._number(notation.most_curvature(f.above))
        return data[0][2], _joined(data, low, max(high, low + 1e-9)), (low, high)
