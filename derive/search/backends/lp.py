"""A linear programme over products of facts.

Suppose that the goal fails. A nonnegative combination of that, of the facts times monomials, of their products and of
squares of binomials, which cancels to nothing although one term is positive, refutes it. Columns are generated from
need: each is there to cancel a monomial of an earlier one. HiGHS picks the columns, in units that suit floats, and the
weights are then solved for in rationals, since it accepts errors of 1e-9.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from derive.kernel.certificate import Cone, Product, Proof, Refute, Signed, Square, Sum
from derive.kernel.normal.value import UNIT, Monomial, Value
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Sign, opposite, sign_of, times, within
from derive.search.backends import scaling
from derive.search.general import facts, screen
from derive.search.general.facts import Constraint
from derive.search.goal import ProofGoal

Row = dict[Monomial, fmpq]


class Column(NamedTuple):
    """`side` times a monomial times a fact. The monomial may have negative exponents."""

    row: Row
    sign: Sign
    fact: Constraint
    multiplier: Monomial = ()
    side: int | fmpq = 1

    def cone(self, weight: fmpq) -> Cone:
        return Product((Signed(Value.monomial(self.multiplier) * (weight * self.side)), self.fact.cone))


def product(a: Monomial, b: Monomial, power: int = 1) -> Monomial:
    """a * b**power."""
    if not b:
        return a
    exponents = dict(a)
    for atom, exponent in b:
        exponents[atom] = exponents.get(atom, 0) + power * exponent
    return tuple(sorted([pair for pair in exponents.items() if pair[1]]))


class Columns:
    """The terms from which a refutation may be put together."""

    def __init__(self, goal: ProofGoal, pool: list[Constraint], most: int, with_products: bool, far: bool) -> None:
        self.context, self.most = goal.context, most
        self.far = far
        """Whether to multiply the failure of the goal too, and to go on to the less likely columns."""
        self.columns: list[Column] = []
        self.monomials: dict[Monomial, Sign] = {}
        self._signs: dict[Monomial, Sign] = {}
        self._seen: set[tuple[int, Monomial, int]] = set()
        self._asked: dict[tuple[Monomial, bool], None] = {}
        self._needs: deque[tuple[Monomial, bool]] = deque()
        denial = facts.denied(goal)[:1]
        self._denied = bool(denial)
        self.facts = [*denial, *pool]
        for place in range(len(denial) or len(pool)):
            self._add(place, (), 1)
        if with_products:
            self.facts += self._products(self.facts[:] if far else pool)
        self._by_monomial: dict[Monomial, list[tuple[int, bool]]] = {}
        for place, fact in enumerate(self.facts):
            for monomial, number in fact.value.terms:
                self._by_monomial.setdefault(monomial, []).append((place, number > 0))
        self._grow()

    def _products(self, pool: list[Constraint]) -> Iterator[Constraint]:
        small = sorted([fact for fact in pool if fact.sign != NULL], key=lambda fact: len(fact.value))
        pairs = sorted(
            combinations_with_replacement(small[:14], 2), key=lambda pair: len(pair[0].value) * len(pair[1].value)
        )
        for a, b in pairs[: self.most // 6]:
            value = self.context.reduce(a.value * b.value)
            if 0 < len(value) <= 60:
                yield Constraint(value, times(a.sign, b.sign), Product((a.cone, b.cone)))

    def sign(self, monomial: Monomial) -> Sign:
        """The sign of a monomial, or 0 if it may be undefined."""
        if monomial not in self._signs:
            context = self.context
            undefined = any(
                e < 0 and (a in context.reductions or context.sign(Value.atom(a)) & NULL) for a, e in monomial
            )
            self._signs[monomial] = 0 if undefined else context.term_sign(monomial, 1)
        return self._signs[monomial]

    def _add(self, place: int, multiplier: Monomial, side: int) -> None:
        fact = self.facts[place]
        side = 1 if fact.sign == NULL else side
        if (place, multiplier, side) in self._seen:
            return
        self._seen.add((place, multiplier, side))
        value, shift = fact.value, multiplier
        if any(atom in self.context.reductions for atom, _ in multiplier):
            roots = tuple([pair for pair in multiplier if pair[0] in self.context.reductions])
            value, shift = self.context.reduce(value * Value.monomial(roots)), product(multiplier, roots, -1)
        row = {product(monomial, shift): number * side for monomial, number in value.terms}
        sign = times(fact.sign, times(sign_of(side), self.sign(multiplier)))
        self.include(Column(row, sign, fact, multiplier, side))

    def raise_degree(self) -> None:
        """Let the goal be multiplied by a positive form, as Polya and Reznick do."""
        for atom in self.facts[0].value.atoms if self._denied else ():
            self._add(0, ((atom, 1 if within(self.sign(((atom, 1),)), NONNEGATIVE) else 2),), 1)
        self._grow()

    def include(self, column: Column) -> None:
        self.columns.append(column)
        for monomial, number in column.row.items():
            sign = self.monomials[monomial] = self.sign(monomial)
            for positive in (True, False) if column.sign == NULL else (number > 0,):
                # A term that is evidently at most 0 is cancelled by its own sign.
                if (
                    not within(sign, NONPOSITIVE if positive else NONNEGATIVE)
                    and (monomial, positive) not in self._asked
                ):
                    self._asked[monomial, positive] = None
                    self._needs.append((monomial, positive))

    def _grow(self) -> None:
        later: deque[tuple[int, Monomial, int]] = deque()
        while len(self.columns) < self.most and (self._needs or (later and self.far)):
            if not self._needs:
                self._add(*later.popleft())
                continue
            monomial, positive = self._needs.popleft()
            present = dict(monomial)
            for other, places in self._by_monomial.items():
                multiplier = product(monomial, other, -1)
                if not (sign := self.sign(multiplier)):
                    continue
                side = 1 if within(sign, NONNEGATIVE) else -1 if within(sign, NONPOSITIVE) else 0
                # A multiplier that divides by an atom which the monomial lacks seldom helps, so it is tried later.
                direct = all(e > 0 or a in present for a, e in multiplier) and (
                    bool(other) or not monomial or len(self.facts) < 8
                )
                for place, has_positive in places:
                    if self.facts[place].sign == NULL or (side and (has_positive == (side > 0)) != positive):
                        self._add(place, multiplier, side) if direct and (place or not self._denied) else later.append(
                            (place, multiplier, side)
                        )

    def add_squares(self) -> None:
        """g*(u - k*v)**2, for the monomials g*u**2, g*u*v and g*v**2 that occur, those of the goal first."""
        first = self.columns[0].row if self.columns else {}
        squares = dict.fromkeys([m for m, sign in self.monomials.items() if sign and within(sign, NONNEGATIVE)][:80])
        found = []
        for middle, positive in list(self._asked)[:80]:
            doubled = product(middle, middle)
            found += [(a, middle, b, positive) for a in squares if a < (b := product(doubled, a, -1)) and b in squares]
        found.sort(key=lambda triple: sum(monomial not in first for monomial in triple[:3]))
        for a, middle, b, positive in found[: self.most]:
            ratio = product(a, middle, -1)
            u, v = tuple([p for p in ratio if p[1] > 0]), tuple([(atom, -e) for atom, e in ratio if e < 0])
            common = product(a, u, -2)
            if not self.sign(common) or not within(self.sign(common), NONNEGATIVE):
                continue
            guesses = {
                abs(first[middle] / first[m] / 2) ** s for m, s in ((a, 1), (b, -1)) if {m, middle} <= first.keys()
            }
            for k in sorted({fmpq(1), *guesses}):
                root = Value.monomial(u) - Value.monomial(v) * (k if positive else -k)
                self.facts.append(Constraint(self.context.reduce(root**2), NONNEGATIVE, Square(root)))
                self._add(len(self.facts) - 1, common, 1)

    def add_slack(self) -> None:
        self.monomials.setdefault((), POSITIVE)
        for monomial, sign in list(self.monomials.items()):
            if sign and (within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE)):
                side = 1 if within(sign, NONNEGATIVE) else -1
                unit = Constraint(UNIT, POSITIVE, Signed(UNIT))
                self.columns.append(
                    Column({monomial: fmpq(side)}, sign if side > 0 else opposite(sign), unit, monomial, side)
                )


def solve(columns: list[Column]) -> list[tuple[Column, fmpq]] | None:
    """Weights under which the columns cancel, those of the positive ones adding up to 1."""
    if any(number.height_bits() > 900 for column in columns for number in column.row.values()):
        return None
    units = scaling.units(column.row for column in columns)
    return _solve_in(columns, units) or (_solve_in(columns, {}) if units else None)


def _solve_in(columns: list[Column], units: dict[int, int]) -> list[tuple[Column, fmpq]] | None:
    import highspy

    rows: dict[Monomial | None, int] = {None: 0}
    starts, places, numbers = [0], [], []
    for column in columns:
        row = scaling.in_units(column.row, units)
        largest = max(map(abs, row.values()), default=1)
        for monomial, number in row.items():
            places.append(rows.setdefault(monomial, len(rows)))
            numbers.append(float(number / largest))
        if column.sign == POSITIVE:
            places.append(0)
            numbers.append(1.0)
        starts.append(len(places))
    programme = highspy.HighsLp()
    programme.num_col_, programme.num_row_ = len(columns), len(rows)
    programme.col_cost_ = [
        0.0 if column.sign == NULL else 1.0 + place / len(columns) for place, column in enumerate(columns)
    ]
    programme.col_lower_ = [-highspy.kHighsInf if column.sign == NULL else 0.0 for column in columns]
    programme.col_upper_ = [highspy.kHighsInf] * len(columns)
    programme.row_lower_ = programme.row_upper_ = [1.0] + [0.0] * (len(rows) - 1)
    programme.a_matrix_.start_, programme.a_matrix_.index_, programme.a_matrix_.value_ = starts, places, numbers
    solver = highspy.Highs()  # type: ignore[no-untyped-call]
    for option, setting in (
        ("output_flag", False),
        ("threads", 1),
        ("small_matrix_value", 1e-12),
        ("simplex_iteration_limit", 4000),
        ("presolve", "off" if len(columns) < 150 else "on"),
    ):
        solver.setOptionValue(option, setting)
    solver.passModel(programme)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    weights = solver.getSolution().col_value
    return exact_weights([column for column, weight in zip(columns, weights, strict=True) if abs(weight) > 1e-11])


def exact_weights(columns: list[Column]) -> list[tuple[Column, fmpq]] | None:
    monomials = list(dict.fromkeys(monomial for column in columns for monomial in column.row))
    table = [[column.row.get(monomial, 0) for column in columns] + [0] for monomial in monomials]
    reduced, rank = fmpq_mat([*table, [int(column.sign == POSITIVE) for column in columns] + [1]]).rref()
    found = []
    for row in reduced.tolist()[:rank]:
        pivot = next(place for place, number in enumerate(row) if number != 0)
        if pivot == len(columns) or (row[-1] < 0 and columns[pivot].sign != NULL):
            return None
        if row[-1] != 0:
            found.append((columns[pivot], row[-1]))
    return found


def refute(goal: ProofGoal, pool: list[Constraint], most: int, with_products: bool) -> Proof | None:
    columns = Columns(goal, pool, most, with_products, far=most > 100 or not with_products)
    if with_products:
        columns.add_squares()
    columns.add_slack()
    goal.search.spend(20 + sum(len(column.row) for column in columns.columns) / 3)
    weights = solve(columns.columns)
    if weights is None:
        return None
    scale = abs(weights[0][1])
    return Refute(Sum(tuple(column.cone(weight / scale) for column, weight in weights)))


@dataclass
class _LinearAttempts:
    """Each goal that was tried, with the number of facts and the size of the programme."""

    made: set[tuple[ProofGoal, int, int]] = field(default_factory=set)


def _attempt(goal: ProofGoal, sizes: tuple[int, ...]) -> Proof | None:
    if not goal.is_numeric or facts.is_huge(goal.gap):
        return None
    pool, search = facts.with_lemmas(goal), goal.search
    if goal.is_inequality and search.left > screen.WORTH_SAMPLING and screen.samples(goal, pool).refute(goal.gap):
        return None
    width = (len(goal.gap) + sum(len(fact.value) for fact in pool)) / (1 + len(pool))
    for size in sizes:
        if size * (2 + width) / 5 > search.left:
            break
        if (key := (goal, len(pool), size)) not in search.state(_LinearAttempts).made:
            search.state(_LinearAttempts).made.add(key)
            if (proof := refute(goal, pool, size or 40 + 2 * len(pool), with_products=size > 0)) is not None:
                return proof
    return None


def multiples(goal: ProofGoal) -> Proof | None:
    """Facts times monomials only."""
    return _attempt(goal, (0,)) if goal.is_numeric and facts.with_lemmas(goal) else None


def products(goal: ProofGoal) -> Proof | None:
    return scaling.largest_part(goal) or _attempt(goal, (60, 250, 1000, 3000))
