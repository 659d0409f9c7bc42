"""Which facts a proof needs, and multipliers of the least degree for them."""

from collections.abc import Generator, Iterator
from copy import copy
from itertools import islice, product
from math import prod
from operator import itemgetter

from flint import fmpq

from derive.kernel.certificate import Proof
from derive.kernel.normal.value import NOUGHT, UNIT, Value, total
from derive.kernel.signs import NULL, POSITIVE
from derive.search.backends.multipliers import FormLayout, FormsAt, Multipliers, find
from derive.search.goal import ProofGoal
from derive.search.theories.functions.estimation.certificate import Refutation
from derive.search.theories.functions.estimation.forms import GramEntry, GramProblem
from derive.search.theories.functions.estimation.parameters import Parameters, Point
from derive.search.theories.functions.estimation.worst_case import WorstCase

_DEGREES = (0, 8, 7, 3)
"""The highest that is tried, for each number of parameters that scaling leaves."""
_PROBES = 5
_FEW_FACTS = 14
"""Below this many it is worth shortening a proof that has no parameters."""


class Estimation:
    def __init__(self, goal: ProofGoal, problem: GramProblem) -> None:
        self.goal, self.problem, self.spend = goal, problem, goal.search.spend
        self.parameters = Parameters(goal, problem)
        signs = [fact.sign for fact in problem.facts]
        self.everything = list(range(len(signs)))
        signed, strict = ([k for k, sign in enumerate(signs) if test(sign)] for test in (NULL.__ne__, POSITIVE.__eq__))
        self.layout = FormLayout(len(problem.vectors), signed, strict, self.parameters.radicand)

    def attempts(self) -> Iterator[Proof | None]:
        """None after each piece of work, so that it can be put aside and taken up again; and at last a proof."""
        inside, edge = self.parameters.points()
        samples, first = (yield from self._solved(inside)) if inside and self.layout.strict else ([], None)
        if first is None or 2 * len(samples) <= self.parameters.wanted:
            return
        few = self.everything
        if inside[0] or len(first.sizes()) < _FEW_FACTS:
            few = yield from self._needed([[sample] for sample in samples[:_PROBES]], first, 0)
        edges = [*map(self._sample, edge)]
        narrowed = [sample for sample in map(copy, samples) if find([sample], few, 0, self.spend)]
        supports = [(few, narrowed)] * (len(narrowed) >= 0.9 * len(samples))
        supports += [(self.everything, samples)] * (not supports or few != self.everything)
        for degree, (support, solved) in product(range(_DEGREES[len(inside[0])] + 1), supports):
            known = [*map(copy, solved + edges)]
            found = find(known, support, degree, self.spend)
            yield from self._proofs(found, inside[0])
            # Multipliers with much freedom may go negative between the samples. Fewer facts leave them less.
            if found is not None and support is self.everything and degree:
                needed = yield from self._needed([known], found, degree)
                yield from self._proofs(find(known, needed, degree, self.spend), inside[0])

    def _solved(self, points: list[Point]) -> Generator[None, None, tuple[list[FormsAt], Multipliers | None]]:
        """The samples at which there are multipliers, and those at the first. Nothing, if there is a worst case."""
        wanted, failures, first = self.parameters.wanted, 0, None
        samples: list[FormsAt] = []
        # The extremes come early, since a bound is the most likely to fail there, or to need another fact.
        extremes = [pick(points[:wanted], key=itemgetter(atom)) for atom in points[0] for pick in (min, max)]
        for place in dict.fromkeys(map(points.index, [points[0], *extremes, *points])):
            sample = self._sample(points[place])
            if (found := find([sample], self.everything, 0, self.spend)) is not None:
                samples.append(sample)
                first = first or found
            elif failures < 2 and self._refutes(points[place], sample):
                return [], None
            else:
                failures += 1
            if len(samples) == wanted or failures > 2 + len(samples):
                break
            yield None
        return samples, first

    def _needed(self, groups: list[list[FormsAt]], found: Multipliers, degree: int) -> Generator[None, None, list[int]]:
        """Facts that serve each group of samples, and of which none can be left out. The least used go first."""
        support, used = self.everything, found.sizes()
        for k in sorted(self.layout.signed, key=lambda k: used.get(k, 0)):
            fewer = [other for other in support if other != k]
            using = (group for group in groups if not all(sample.is_left_out(k) for sample in group))
            if all(find([*map(copy, group)], fewer, degree, self.spend) for group in using):
                support = fewer
            yield None
        return support

    def _proofs(self, found: Multipliers | None, point: Point) -> Iterator[Proof | None]:
        yield None
        for weights in self._weights(found) if found is not None else ():
            yield Refutation(self.goal, self.problem, self.parameters, point).by(weights)

    def _refutes(self, point: Point, sample: FormsAt) -> bool:
        """Whether the facts have a solution there, which is then proposed as a counterexample."""
        proposal = WorstCase(self.goal, self.problem, self.parameters, point).proposal(sample)
        self.goal.search.proposals += [proposal] if proposal else []
        return proposal is not None

    def _sample(self, point: Point) -> FormsAt:
        size, others, rows = self.layout.size, self.problem.others, []
        for form in self.problem.forms:
            row = [(fmpq(0), fmpq(0))] * (size**2 + len(others))
            for unknown, weight in form.items():
                a, b = self.parameters.at(weight, point)
                if isinstance(unknown, GramEntry):
                    i, j = unknown
                    row[i * size + j] = row[j * size + i] = (a, b) if i == j else (a / 2, b / 2)
                else:
                    row[size**2 + others.index(unknown)] = a, b
            rows.append(row)
        self.spend(len(rows) * len(rows[0]) / 30)
        return FormsAt(self.layout, list(point.values()), rows)

    def _weights(self, found: Multipliers) -> Iterator[list[Value]]:
        parameters, count = self.parameters, len(self.everything)
        monomials = [prod(map(pow, parameters.ratios.values(), powers), start=UNIT) for powers in found.powers]
        root = Value.atom(parameters.surd) if parameters.radicand else NOUGHT
        for rows in islice(found.roundings(), 2):
            parts = [total(monomial * x for monomial, x in zip(monomials, row, strict=True) if x) for row in rows]
            yield [(parts[k] + root * total(parts[count + k :][:1])) * u for k, u in enumerate(parameters.units)]
