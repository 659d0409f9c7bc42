"""From exact multipliers to a proof: complete the squares of what is left, and prove the sign of each weight."""

from derive.kernel.certificate import Cases, Cone, Lemma, Product, Proof, Quotient, Refute, Signed, Square, Sum
from derive.kernel.logic import eq, ne
from derive.kernel.normal.value import NOUGHT, UNIT, Value
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NULL, POSITIVE, times, within
from derive.search.general import gram
from derive.search.general.cases import whether
from derive.search.goal import ProofGoal
from derive.search.theories.functions.estimation.forms import GramEntry, GramProblem
from derive.search.theories.functions.estimation.parameters import Parameters, Point
from derive.terms import join

Matrix = dict[int, dict[int, Value]]


class _Unsigned(Exception):
    """The sign of a weight was not proved."""


class _MayVanish(Exception):
    """This factor must not be 0, and may be."""

    def __init__(self, factor: Value) -> None:
        self.factor = factor


class Refutation:
    def __init__(self, goal: ProofGoal, problem: GramProblem, parameters: Parameters, point: Point) -> None:
        """Each factor is expected to keep the sign that it has at the point."""
        self.goal, self.problem, self.parameters, self.point = goal, problem, parameters, point

    def by(self, weights: list[Value]) -> Proof | None:
        used = [(w, fact) for w, fact in zip(weights, self.problem.facts, strict=True) if not w.is_zero]
        strict = [w for w, fact in used if fact.sign == POSITIVE]
        if not strict:
            return None
        parts = [(w, fact.cone, fact.sign != NULL) for w, fact in used if not fact.value.is_zero]
        parts += [(w, square, True) for w, square in self._squares(weights)]
        if not all(self._seems_nonnegative(w) for w, _, signed in parts if signed):
            return None
        return self._proof(self.goal, parts, strict[0])

    def _seems_nonnegative(self, weight: Value) -> bool:
        if within(self.goal.context.sign(weight), NONNEGATIVE):
            return True
        sign, trials = self.parameters.sign, self.parameters.trials
        self.goal.search.spend(len(trials) * len(weight) / 30)
        return all(times(sign(weight, point), sign(weight.denominator, point)) != NEGATIVE for point in trials)

    def _proof(self, goal: ProofGoal, parts: list[tuple[Value, Cone, bool]], strict: Value) -> Proof | None:
        """The points where a factor vanishes that must not are set apart, as a problem with one parameter fewer."""
        try:
            cones = [Product((self._weight(goal, w, signed, w is strict), cone)) for w, cone, signed in parts]
        except _Unsigned:
            return None
        except _MayVanish as doubt:
            term = goal.context.term(doubt.factor)
            if ne(term, 0) in goal.context.facts:
                return None
            apart = ProofGoal(goal.search, goal.context.assume(ne(term, 0)), goal.formula)
            usual = self._proof(apart, parts, strict)
            special = usual and goal.search.prove(goal.context.assume(eq(term, 0)), goal.formula)
            return Cases(whether(eq(term, 0)), (special, usual)) if usual and special else None
        return Refute(Sum(tuple(cones)))

    def _weight(self, goal: ProofGoal, weight: Value, signed: bool, strict: bool) -> Cone:
        context = goal.context
        sign = context.sign(weight)
        if not context.sign(weight.denominator) & NULL and (
            not signed or within(sign, POSITIVE if strict else NONNEGATIVE)
        ):
            return Signed(weight)
        number, factors = weight.factors
        above: list[Cone] = []
        below: list[Cone] = []
        for factor, count in factors:
            if self.parameters.sign(factor, self.point) == NEGATIVE:
                factor, number = -factor, number * (-1) ** (count % 2)
            side, nonzero = above if count > 0 else below, strict or count < 0
            if nonzero and (context.sign(factor) & NULL or (count % 2 and context.sign(factor) != POSITIVE)):
                if (lemma := goal.lemma(context.term(factor) > 0, 0.3, 2000)) is None:
                    raise _MayVanish(factor)
                side += [lemma] * abs(count)
            else:
                side += [Square(factor)] * (abs(count) // 2)
                side += [self._nonnegative(goal, factor) if signed else Signed(factor) for _ in range(count % 2)]
        if signed and number < 0:
            raise _Unsigned
        return Quotient(Product((Signed(UNIT * number), *above)), Product(tuple(below)))

    def _nonnegative(self, goal: ProofGoal, factor: Value) -> Cone:
        context = goal.context
        if within(context.sign(factor), NONNEGATIVE):
            return Signed(factor)
        if (lemma := goal.lemma(context.term(factor) >= 0, 0.5, 4000)) is None:
            raise _Unsigned
        return lemma

    def _inverse(self, value: Value) -> Value:
        """With no square root of a number in the denominator."""
        context, surd = self.goal.context, self.parameters.surd
        if surd not in value.numerator.atoms:
            return UNIT / value
        low, high = value.coefficients(surd)
        conjugate = low - high * Value.atom(surd)
        return conjugate / context.reduce(value * conjugate)

    def _squares(self, weights: list[Value]) -> list[tuple[Value, Lemma]]:
        """Weights and squares of vectors that cancel the inner products in the combination of the facts."""
        context, places = self.goal.context, range(len(self.problem.vectors))
        matrix: Matrix = {i: dict.fromkeys(places, NOUGHT) for i in places}
        for weight, form in zip(weights, self.problem.forms, strict=True):
            for unknown, value in form.items() if not weight.is_zero else ():
                if isinstance(unknown, GramEntry):
                    i, j = unknown
                    matrix[i][j] = matrix[j][i] = context.reduce(matrix[i][j] - weight * value / (1 + (i != j)))
        found = []
        while pivots := [i for i, row in matrix.items() if not row[i].is_zero]:
            lines = {i: self._line(matrix[i], i) for i in pivots}
            k = min(pivots, key=lambda i: (len(lines[i][1]), len(matrix[i][i])))
            (line, scale), row = lines[k], matrix.pop(k)
            self.goal.search.spend(len(matrix) * sum(map(len, row.values())) / 4)
            vector = [context.term(x * scale) * self.problem.vectors[j] for j, x in line.items() if not x.is_zero]
            found.append((row[k] / scale**2, gram.square_of(context.canonical(join("add", vector)))))
            matrix = {i: {j: context.reduce(matrix[i][j] - row[i] * line[j]) for j in matrix} for i in matrix}
        return found

    def _line(self, row: dict[int, Value], pivot: int) -> tuple[dict[int, Value], Value]:
        """The row divided by its pivot, and the least common denominator of that."""
        inverse, common = self._inverse(row[pivot]), UNIT
        line = {j: self.goal.context.reduce(x * inverse) for j, x in row.items()}
        for x in line.values():
            common = common * x.denominator / common.gcd(x.denominator)
        return line, common
