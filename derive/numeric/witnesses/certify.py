"""From an approximate point to an exact one at which a claim is certain to fail, or to be undefined.

`Certifier.status` is the only judge: it evaluates the hypotheses and the statement in `ExactReals`. All else
here proposes exact points to it: by rounding, and by solving the relations that are tight for some of the coordinates.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import isfinite

from derive.numeric.arithmetics.arb_floats import ArbFloats
from derive.numeric.arithmetics.base import NO_VALUE, UNSURE, Inconclusive, Meter, Number, NumberSystem
from derive.numeric.arithmetics.exact import Between, ExactReals
from derive.numeric.arithmetics.reals import NeedsPrecision, ball_of
from derive.numeric.evaluation.logic import at_tie
from derive.numeric.sampling.instances import Atom, ClaimInstance, Point, Status
from derive.numeric.sampling.kinds import CONTINUOUS, Key
from derive.numeric.sampling.plan import Plan
from derive.numeric.sampling.rationals import rounded
from derive.numeric.sampling.steering.newton import all_atoms, gaps, polish
from derive.numeric.witnesses.identify import identify
from derive.terms import Term

_BITS = (128, 512, 2048, 16384)
_POLISHED_BITS = 640
_ROOT = ("root",)
"""The key under which a point names the relation whose sides meet somewhere in its `Between` coordinate."""


class _Nearly(ExactReals):
    """For hypotheses with ties between transcendental numbers. It never certifies a counterexample."""

    def sign(self, x: Number) -> int:
        ball = ball_of(x)
        return 0 if ball.contains(0) and ball.rad() < 1e-100 else super().sign(x)


class Certifier:
    def __init__(self, plan: Plan, meter: Meter) -> None:
        self.plan, self.meter = plan, meter
        self.arithmetics: dict[int, ExactReals] = {}
        self.refusals = 0
        """How often it has met something that no precision would decide."""

    def _arithmetic(self, bits: int) -> ExactReals:
        if bits not in self.arithmetics:
            self.arithmetics[bits] = ExactReals(self.meter, bits)
        return self.arithmetics[bits]

    def status(self, point: Point, most_bits: int = 2048) -> tuple[Status | None, ClaimInstance | None]:
        """What is certain at an exact point, and the instance that shows it."""
        for bits in _BITS:
            if bits <= most_bits:
                with (ar := self._arithmetic(bits)).active():
                    try:
                        return (instance := self._instance(ar, point)).status()[0], instance
                    except NeedsPrecision:
                        continue
                    except UNSURE:
                        self.refusals += 1
                        break
        return None, None

    def is_inside(self, point: Point) -> bool:
        """Whether the hypotheses hold at an exact point.

        No ball shows a transcendental equation, so its sides count as equal if they share 100 decimals. Those of
        another hypothesis must not: tanh(1000) >= 1 is false.
        """

        def holds(ar: ExactReals, conditions: Sequence[Term] | None = None) -> bool:
            with ar.active():
                return self._instance(ar, point).is_inside(conditions)

        with suppress(NeedsPrecision, *UNSURE):
            try:
                return holds(self._arithmetic(_BITS[0]))
            except NeedsPrecision:
                others = [part for part in self.plan.conditions if not part.has("eq")]
                has_equation = any(part.has("eq") for part in self.plan.hypotheses)
                return has_equation and holds(self._nearly) and holds(self._arithmetic(_BITS[1]), others)
        return False

    @cached_property
    def _nearly(self) -> ExactReals:
        return _Nearly(self.meter, _BITS[1])

    def _instance(self, ar: ExactReals, point: Point) -> ClaimInstance:
        """Where a coordinate is an interval, the instance is at a root inside it, by the intermediate value theorem.

        The difference of the sides is continuous there: its evaluation over the whole interval has decided each sign
        that it asked for, so it is one composition of continuous functions.
        """
        instance = ClaimInstance(ar, self.plan, point)
        if _ROOT in point:
            key, relation = point[_ROOT]
            atom = Atom(relation)
            try:
                ends = [ClaimInstance(ar, self.plan, point.moved({key: end})) for end in point[key]]
                first, last = (ar.sign(atom.gaps(ar, end)[0]) for end in ends)
                atom.gaps(ar, instance)
            except NO_VALUE as error:
                raise NeedsPrecision from error
            if first * last >= 0 or self.plan.has_proposals:
                raise Inconclusive
            instance[relation] = at_tie(relation.op)
        return instance

    def proposals(self, ar: NumberSystem, point: Point, goals: Sequence[Term], thorough: bool) -> Iterator[Point]:
        """Exact points near one that seems, in `ar`, to meet the conditions and the goals. The simplest come first."""
        last = None
        aimed = any(goal.op == "eq" for goal in goals)
        for digits in (2, 5, 9, 13, 17) if thorough and not aimed else (2, 13):
            if (exact := exactly(point, digits)) != last:
                yield (last := exact)
        if any(type(x) is Term for x in point.values()):
            return
        if thorough and goals and goals[-1].op in ("le", "ge"):
            yield from self._named(point)
        if thorough or aimed or self.plan.loose:
            for equations in self._tight(ar, point, goals):
                for digits in (1, 3, 13) if thorough else (2,):
                    yield from self._solutions(point, equations, digits)

    def _named(self, point: Point) -> Iterator[Point]:
        """The point in guessed closed forms. Where two sides only touch, Newton's method cannot refine it."""
        for bits in (36, 21):
            named = {}
            for key, x in point.items():
                if key[0] in CONTINUOUS and (value := identify(x, bits, self.meter)) is not None:
                    named[key] = value
                elif key[0] in CONTINUOUS and key[1] not in self.plan.inputs:
                    break
            else:
                yield exactly(point, 5).moved(named)

    def _tight(self, ar: NumberSystem, point: Point, goals: Sequence[Term]) -> Iterator[list[Atom]]:
        """Sets of relations to be solved exactly: the equations alone, then with the inequalities on their edge."""
        instance = ClaimInstance(ar, self.plan, point)
        try:
            with ar.active():
                equations = all_atoms(instance, self.plan.loose)
                edges = [_edges(instance, conditions) for conditions in (self.plan.conditions, goals)]
        except NO_VALUE:
            return
        hypotheses = [atom for atom in edges[0] if atom.term.op != "eq"]
        options = [equations, equations + edges[1], equations + hypotheses, equations + hypotheses + edges[1]]
        yield from (option for place, option in enumerate(options) if option and option not in options[:place])

    def _solutions(self, point: Point, equations: list[Atom], digits: int) -> Iterator[Point]:
        arb_floats, exact = ArbFloats(self.meter, _POLISHED_BITS), exactly(point, digits)
        with arb_floats.active():
            try:
                gaps(probe := ClaimInstance(arb_floats, self.plan, point), equations)
            except NO_VALUE:
                return
            # Coordinates that are already simple, such as a 0 on the edge of its domain, are the last to be moved.
            keys = [key for key in probe.seen if key[0] in CONTINUOUS]
            keys.sort(key=lambda key: (exact[key] == point[key], -abs(point[key]) * (key[1].sort != "number")))
            found = polish(arb_floats, self.plan, point, equations, keys, 1)
            if not found:
                return
            start = exact.moved({key: point[key] for key in found})
            found = polish(arb_floats, self.plan, start, equations, list(found), 200 if len(found) == 1 else 12)
            try:
                values = {key: arb_floats.fraction(x) for key, x in (found or {}).items()}
            except UNSURE:
                return
        named = {key: identify(x, 180, self.meter) for key, x in values.items()}
        if values:
            yield exact.moved({key: values[key] if x is None else x for key, x in named.items()})
        if len(values) == len(equations) == 1 and not equations[0].bindings and not equations[0].term.args[0].dims:
            ((key, x),) = values.items()
            width = abs(x) / 2**200 or Fraction(1, 2**200)
            for relation in self._stated(equations[0].term):
                yield exact.moved({key: Between(x - width, x + width), _ROOT: (key, relation)})

    def _stated(self, relation: Term) -> list[Term]:
        """The relations of the claim that have the sides of one of its goals."""
        return [term for term in self.plan.terms if term.sort == "truth" and term.args == relation.args][:1] or [
            relation
        ]


def _edges(instance: ClaimInstance, conditions: Sequence[Term]) -> list[Atom]:
    """The equations, and the weak inequalities that are nearly tight."""
    found = []
    for atom in all_atoms(instance, conditions):
        if atom.term.op == "eq" and atom.has_gaps():
            found.append(atom)
        elif atom.term.op in ("le", "ge") and atom.has_gaps():
            left, right = map(float, atom.sides(instance.ar, instance))
            if abs(left - right) <= 1e-7 * (abs(left) + abs(right)) + 1e-12:
                found.append(atom)
    return found


def exactly(point: Point, digits: int) -> Point:
    """The point with its floats rounded to rationals. When few digits are asked for, tiny ones round to zero."""

    def exact(key: Key) -> object:
        value = point[key]
        if type(value) is not float and (type(value) is not Fraction or digits > 13):
            return value
        if type(value) is float and not isfinite(value):
            return 1
        return 0 if 2 < digits < 13 and abs(value) * 10**digits < 1 and key[0] != "positive" else rounded(value, digits)

    return Point(exact, {key: exact(key) for key in point})
