"""The parameters of a problem: those that a change of units sets to 1, and sample values for the others.

Gradient descent with the step 1/L is the same problem for each L, so its multipliers are numbers times powers of L.
With mu as well, they are polynomials in mu/L, up to a common factor.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, product
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive.kernel.analysis.enclosure import enclose
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import UNIT, Monomial, Value
from derive.kernel.signs import NONNEGATIVE, NULL, POSITIVE, Sign, sign_of, within
from derive.search.backends.multipliers import kernel
from derive.search.general import facts
from derive.search.goal import ProofGoal
from derive.search.theories.functions.estimation.forms import Form, GramEntry, GramProblem
from derive.terms import Term

Point = dict[int, fmpq]

# Small heights keep the worst case at each point recognisable from floats.
_GRID = sorted({fmpq(p, q) for p in range(21) for q in range(1, 21)}, key=lambda x: (x in (0, 1), x.p + x.q, x))
_COARSE = [x for x in _GRID if x.p + x.q < 12]
_EXTREMES = [fmpq(1, 1000), fmpq(1, 30), fmpq(29, 30), fmpq(999, 1000), fmpq(1001, 1000), fmpq(1000)]
_POINTS = (1, 12, 40, 60)
"""For each number of parameters that scaling leaves."""
_MOST_DRAWS = 4000


class Scaling(NamedTuple):
    ratios: dict[int, Value]
    """For each parameter that is left, its product with powers of the others that no change of units alters."""
    units: list[Value]
    """For each fact, the powers of the others in its multiplier."""


class Parameters:
    def __init__(self, goal: ProofGoal, problem: GramProblem) -> None:
        context = goal.context
        self.surd, self.radicand = _surd(context, problem.parameters)
        """The atom of a square root of a number, or -1; and that number, or 0. It is kept exact in the samples."""
        own = [atom for atom in problem.parameters if atom != self.surd]
        known = facts.known(goal)
        closed = {atom for fact in known for atom in fact.value.atoms if not context.atoms[atom].free}
        self.constants = {a: _roughly(context.atoms[a]) for a in closed - {*problem.parameters} if a in context.roots}
        """The roots of numbers that only bound the parameters."""
        usable = {*problem.parameters, *self.constants}
        self.conditions = [(fact.value, fact.sign) for fact in known if usable.issuperset(fact.value.atoms)]
        self.conditions += [(Value.atom(atom), context.sign(Value.atom(atom))) for atom in own]
        for atom in own:
            if atom in context.reductions and set(context.reductions[atom][0].atoms) <= set(own):
                base, degree = context.reductions[atom]
                self.conditions.append(((Value.atom(atom) ** degree - base).numerator, NULL))
        signed = [atom for atom in own if within(context.sign(Value.atom(atom)), NONNEGATIVE)]
        bounds: list[Form] = [{((-1, k),): value} for k, (value, _) in enumerate(self.conditions)]
        gradings = _gradings(problem.forms + bounds, own)
        choices = [
            _scaling(gradings, own, signed[k:] + signed[:k], len(problem.forms)) for k in range(len(signed) or 1)
        ]
        self.ratios, self.units = min(choices, key=lambda choice: self._cost(problem, choice))

    def _cost(self, problem: GramProblem, scaling: Scaling) -> tuple[int, int, int]:
        """Prefer few ratios, then bounded ones, whose edges can be sampled, then low degrees."""
        far = [dict.fromkeys(scaling.ratios, fmpq(1, 2)) | {atom: fmpq(1000)} for atom in scaling.ratios]
        unbounded = sum(all(self.sign(value, point) & sign for value, sign in self.conditions) for point in far)
        monomials = (monomial for form in problem.forms for weight in form.values() for monomial, _ in weight.terms)
        return len(far), unbounded, sum(power for monomial in monomials for a, power in monomial if a in scaling.ratios)

    def at(self, value: Value, point: Point) -> tuple[fmpq, fmpq]:
        """a and b, where a polynomial is a + b*surd at the point. The parameters that the point lacks are 1."""
        parts = [fmpq(0), fmpq(0)]
        for monomial, number in value.terms:
            roots = 0
            for atom, power in monomial:
                if atom in point:
                    number = number * point[atom] ** power
                elif atom in self.constants:
                    number = number * self.constants[atom] ** power
                elif atom == self.surd:
                    number, roots = number * self.radicand ** (power // 2), power % 2
            parts[roots] += number
        return parts[0], parts[1]

    def sign(self, value: Value, point: Point) -> Sign:
        a, b = self.at(value, point)
        return sign_of(a if a * a >= b * b * self.radicand else b)

    @property
    def wanted(self) -> int:
        """How many samples it takes; 0 if there are too many parameters."""
        return _POINTS[len(self.ratios)] if len(self.ratios) < len(_POINTS) else 0

    def points(self) -> tuple[list[Point], list[Point]]:
        """Simple points inside the region that the facts allow, and some on its edge. There are some to spare."""
        inside: list[Point] = []
        edge: list[Point] = []
        for point, is_edge in self._allowed(_GRID if len(self.ratios) == 1 else _COARSE) if self.wanted else ():
            (edge if is_edge and self.ratios else inside).append(point)
            if len(inside) == 2 * self.wanted and len(self.ratios) > 1:
                break
        return inside[: 2 * self.wanted], edge[: self.wanted // 2]

    @cached_property
    def trials(self) -> list[Point]:
        """Points at which to try a sign before proving it, among them some far out and some near the edges."""
        return [
            point
            for point, is_edge in islice(self._allowed([*_EXTREMES, *_COARSE[:: len(self.ratios) or 1]]), 300)
            if not is_edge
        ]

    def _allowed(self, grid: list[fmpq]) -> Iterator[tuple[Point, bool]]:
        """The points of a grid in the region, the simple ones mostly first, and whether each is on its edge."""
        negative = {value.as_atom for value, sign in self.conditions if not within(sign, NONNEGATIVE)}
        axes = [[x * side for x in grid for side in (1, -1)[: 1 + (a in negative and x != 0)]] for a in self.ratios]
        rng = Random(0)
        rows = list(product(*axes)) if len(axes) < 3 else [tuple(map(rng.choice, axes)) for _ in range(_MOST_DRAWS)]
        if len(axes) > 1:
            rows.sort(key=lambda row: sum(x.height_bits() for x in row) + 6 * rng.random())
        for row in dict.fromkeys(rows):
            point, is_edge = dict(zip(self.ratios, row, strict=True)), False
            for value, allowed in self.conditions:
                if not (sign := self.sign(value, point)) & (allowed | NULL):
                    break
                is_edge |= sign == NULL and allowed in (POSITIVE, NONNEGATIVE)
            else:
                yield point, is_edge


def _roughly(constant: Term) -> fmpq:
    return fmpq(*float(enclose(constant, {})).as_integer_ratio())


def _surd(context: Context, parameters: list[int]) -> tuple[int, fmpq]:
    for atom in parameters:
        base, degree = context.reductions.get(atom, (UNIT, 0))
        if degree == 2 and atom in context.roots and base.rational is not None:
            return atom, base.rational
    return -1, fmpq(0)


def _gradings(forms: list[Form], parameters: list[int]) -> list[list[fmpq]]:
    """A basis of the ways to give degrees to the parameters, then the forms, then the unknowns, that make each form
    homogeneous. The first form has degree 0."""
    places: dict[object, int] = {
        key: k for k, key in enumerate([*parameters, *(f"form {k}" for k in range(len(forms)))])
    }
    rows: list[Monomial] = [((len(parameters), 1),)]
    for place, form in enumerate(forms, len(parameters)):
        for unknown, weight in form.items():
            names = [f"vector {k}" for k in unknown] if isinstance(unknown, GramEntry) else [repr(unknown)]
            own = [(places.setdefault(name, len(places)), 1) for name in names]
            for monomial, _ in weight.terms:
                rows.append(((place, -1), *own, *((places[a], power) for a, power in monomial if a in places)))
    # A matrix and its Gram matrix have one kernel, and that is much the smaller.
    gram = [[0] * len(places) for _ in places]
    for row in rows:
        for (i, a), (j, b) in product(row, row):
            gram[i][j] += a * b
    return list(kernel(fmpq_mat(gram)).transpose().tolist())


def _scaling(gradings: list[list[fmpq]], parameters: list[int], preferred: list[int], count: int) -> Scaling:
    """Set as many parameters to 1 as can be, in this order of preference."""
    order = [*preferred, *(atom for atom in parameters if atom not in preferred)]
    columns = [*map(parameters.index, order), *range(len(order), len(order) + count)]
    echelon = fmpq_mat([[row[k] for k in columns] for row in gradings]).rref()[0].tolist() if gradings else []
    ratios, units = {atom: Value.atom(atom) for atom in order}, [UNIT] * count
    for row in echelon:
        pivot = next((k for k, x in enumerate(row[: len(preferred)]) if x), None)
        if pivot is not None and all(x.q == 1 for x in row):
            unit = ratios.pop(order[pivot])
            ratios = {atom: ratio / unit ** int(row[order.index(atom)].p) for atom, ratio in ratios.items()}
            units = [old / unit ** int(degree.p) for old, degree in zip(units, row[len(order) :], strict=True)]
    return Scaling(ratios, units)
