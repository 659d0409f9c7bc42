"""Polynomial inequalities by exact moves, each of which removes an atom or lowers its degree.

| move | writes p as | and then needs |
|---|---|---|
| factors | a product | the sign of each factor |
| division by a fact f | q*f + r | q >= 0 and r >= 0 |
| two bounds on an atom | a sum of c*(x - low)**i*(high - x)**j | each c >= 0 |
| completing a square, in a number or a vector | c*s**2 + r | c >= 0 and r >= 0 |
| squaring away a root | x - y | x >= 0 and x**2 - y**2 >= 0 |

The multipliers come out as rational functions of the other atoms, which a linear programme could not find.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from itertools import combinations
from math import comb, gcd
from typing import NamedTuple

from derive.kernel.certificate import Combine, Cone, Dominates, Product, Proof, Quotient, Refute, Signed, Square, Sum
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, Sign, opposite, times, within
from derive.kernel.value import NOUGHT, UNIT, Value, total
from derive.search import facts, gram, screen
from derive.search.facts import Fact
from derive.search.goal import Goal
from derive.terms import FALSE

_LARGEST = 600
_MINUS = Signed(-UNIT)


class Move(NamedTuple):
    needs: tuple[tuple[Value, bool], ...]
    """Values that must be nonnegative, and whether strictly."""
    build: Callable[..., Cone]
    """From a cone for each need, the cone for the polynomial."""


class Algebra:
    def __init__(self, goal: Goal, pool: Sequence[Fact], sampled: list[Fact] | None = None) -> None:
        self.goal, self.context, self.search, self.pool = goal, goal.context, goal.search, pool
        worth = goal.search.left >= screen.WORTH_SAMPLING / 2
        self.samples = screen.samples(goal, sampled) if worth and sampled is not None else None
        self._found: dict[tuple[str, bool], Cone] = {}
        self._failed: dict[tuple[str, bool], int] = {}
        self._cut_short = False

    def show(self, value: Value, strict: bool) -> Cone | None:
        """A cone that equals the value, and is positive or, if not `strict`, nonnegative."""
        for depth in (1, 3, 7, 12, 20):
            self._cut_short = False
            cone = self._show(value, strict, depth)
            if cone is not None or self.search.left <= 0 or not self._cut_short:
                return cone
        return None

    def contrary(self, value: Value, strict: bool) -> Cone | None:
        """As `show`, for a value whose evident sign is the opposite one."""
        for depth in (1, 4, 9, 16):
            if self.search.left <= 0 or (self.samples is not None and self.samples.refute(value)):
                break
            if (cone := self._by_moves(value, strict, depth)) is not None:
                return cone
        return None

    def _hopeless(self, value: Value, strict: bool) -> bool:
        sign = self.context.sign(value)
        if within(sign, POSITIVE if strict else NONNEGATIVE):
            return False
        if not sign & POSITIVE or self._failed.get((value.key, strict), 0) > 99:
            return True
        if self.samples is not None and self.samples.refute(value):
            self._failed[value.key, strict] = 100
            return True
        return False

    def _show(self, value: Value, strict: bool, depth: int) -> Cone | None:
        if within(self.context.sign(value), POSITIVE if strict else NONNEGATIVE):
            return Signed(value)
        key = (value.key, strict)
        if key in self._found:
            return self._found[key]
        if len(value) > _LARGEST or self._hopeless(value, strict):
            return None
        if self._failed.get(key, 0) >= depth or not self.search.spend(1 + len(value) / 8):
            self._cut_short = True
            return None
        self._failed[key] = depth
        many = value.bottom is None and sum(len(factor) > 1 for factor, _ in value.factors[1]) > 3
        cone = (self._by_moves(value, strict, 1) if many else None) or self._by_factors(value, strict, depth)
        if cone is None and self._failed[key] == depth and value.bottom is None and self._worth_moving(value):
            cone = self._by_moves(value, strict, depth)
        if cone is not None:
            self._found[key] = cone
        return cone

    def _worth_moving(self, value: Value) -> bool:
        """Strictly signed factors are better taken out, and `_by_factors` has done so."""
        return all(self.context.sign(factor) not in (NEGATIVE, POSITIVE) for factor, _ in value.factors[1])

    def _by_factors(self, value: Value, strict: bool, depth: int) -> Cone | None:
        context, (_, factors) = self.context, value.factors
        if len(factors) == 1 and factors[0][1] == 1:
            return None
        open_factors: list[tuple[Value, int]] = []
        for factor, count in factors:
            sign = context.sign(factor)
            one_sided = within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE) or count % 2 == 0
            if not one_sided or (strict and count > 0 and sign & NULL):
                open_factors.append((factor, 2 - count % 2))
        rest = reduce(lambda product, part: product * part[0] ** part[1], open_factors, UNIT)
        known = value / rest
        sign = context.sign(known)
        if not (within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE)):
            return None
        if (separate := self._each_factor(open_factors, sign, strict, depth)) is not None:
            return Product((Signed(known), *separate))
        if known.atoms and len(open_factors) > 1:
            flip = -UNIT if within(sign, NONPOSITIVE) else UNIT
            if (cone := self._show(rest * flip, strict, depth)) is not None:
                return Product((Signed(known * flip), cone))
        # A factor that may vanish can be what makes the rest nonnegative.
        weak = reduce(Value.__mul__, [f**n for f, n in factors if n > 0 and context.sign(f) & NULL], UNIT)
        if sign & NULL and (scale := value / weak).atoms and context.sign(scale) in (NEGATIVE, POSITIVE):
            flip = UNIT if context.sign(scale) == POSITIVE else -UNIT
            if (cone := self._show(weak * flip, strict, depth)) is not None:
                return Product((Signed(scale * flip), cone))
        return None

    def _each_factor(self, factors: list[tuple[Value, int]], sign: Sign, strict: bool, depth: int) -> list[Cone] | None:
        cones: list[Cone] = []
        for place, (factor, count) in enumerate(sorted(factors, key=lambda part: (part[1] == 1, len(part[0]))), 1):
            last = place == len(factors) and count == 1
            for side in ([1] if within(sign, NONNEGATIVE) else [-1]) if last else [1, -1]:
                if (cone := self._show(factor * side, strict, depth)) is not None:
                    cones += [cone if side == 1 else Product((_MINUS, cone))] * count
                    sign = opposite(sign) if side == -1 and count == 1 else sign
                    break
            else:
                return None
        return cones if within(sign, NONNEGATIVE) else None

    def _by_moves(self, polynomial: Value, strict: bool, depth: int) -> Cone | None:
        moves = []
        for move in self._moves(polynomial, strict):
            if not self.search.spend(0.6 + len(polynomial) / 20):
                return None
            pending = [
                need
                for need in move.needs
                if not within(self.context.sign(need[0]), POSITIVE if need[1] else NONNEGATIVE)
            ]
            if not pending:
                return move.build(*(Signed(value) for value, _ in move.needs))
            if depth == 1:
                self._cut_short = True
            elif not any(self._hopeless(*need) for need in pending):
                moves.append(
                    (
                        max(len(value.atoms) for value, _ in pending) * 8
                        + sum(len(value) + value.top.total_degree() for value, _ in pending),
                        len(moves),
                        move,
                    )
                )
        # The likeliest move costs little depth, so that one long chain is tried before many short ones.
        for rank, (*_, move) in enumerate(sorted(moves)):
            cones: dict[int, Cone] = {}
            for place in sorted(range(len(move.needs)), key=lambda k: len(move.needs[k][0])):
                if (cone := self._show(*move.needs[place], depth - min(1 + 2 * rank, 5))) is None:
                    break
                cones[place] = cone
            else:
                return move.build(*(cones[place] for place in range(len(cones))))
        return None

    def _moves(self, p: Value, strict: bool) -> Iterator[Move]:
        context = self.context
        bounds: dict[int, list[tuple[Fact, Value, int]]] = {}
        for fact in self._usable(p):
            for atom in fact.value.atoms:
                if 0 < (degree := fact.value.degree(atom)) <= p.degree(atom):
                    parts = fact.value.coefficients(atom)
                    yield from self._divisions(p, strict, fact, atom, parts)
                    if fact.sign != NULL and not any(len(part) for part in parts[1:-1]):
                        bounds.setdefault(atom, []).append((fact, parts[-1], degree))
        for scale, cone, square in gram.completed_squares(self.goal, p):
            yield from self._square_moves(p, strict, scale, cone, square)
        for atom in p.atoms:
            if atom in context.reductions:
                yield from self._squarings(p, strict, atom)
            elif (found := self._completed_square(p, atom)) is not None:
                yield from self._square_moves(p, strict, found[0], Square(found[1]), found[1] ** 2)
            for first, second in combinations(bounds.get(atom, ()), 2):
                if times(context.sign(first[1]), context.sign(second[1])) == NEGATIVE:
                    yield from self._between(p, strict, atom, first, second)

    def _usable(self, p: Value) -> Iterator[Fact]:
        atoms = set(p.atoms)
        yield from (fact for fact in self.pool if atoms.intersection(fact.value.atoms))
        for atom in map(Value.atom, p.atoms):
            sign = self.context.sign(atom)
            if within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE):
                value = atom if within(sign, NONNEGATIVE) else -atom
                yield Fact(value, self.context.sign(value), Signed(value))

    def _divisions(self, p: Value, strict: bool, fact: Fact, atom: int, divisor: list[Value]) -> Iterator[Move]:
        context, parts, x = self.context, p.coefficients(atom), Value.atom(atom)
        quotient = NOUGHT
        while len(parts) >= len(divisor):
            scale = parts.pop() / divisor[-1]
            shift = len(parts) - len(divisor) + 1
            if not scale.is_zero:
                quotient += scale * x**shift if shift else scale
                for k, part in enumerate(divisor[:-1]):
                    parts[shift + k] -= scale * part
        if context.sign(quotient.denominator) & NULL:
            return
        if fact.sign != NULL and not context.sign(quotient) & POSITIVE:
            return
        rest = context.reduce(p - quotient * fact.value)
        if fact.sign == NULL:
            yield Move(((rest, strict),), lambda r: Sum((Product((Signed(quotient), fact.cone)), r)))
            return

        def build(q: Cone, r: Cone) -> Cone:
            return Sum((Product((q, fact.cone)), r))

        if strict and fact.sign == POSITIVE:
            yield Move(((quotient, True), (rest, False)), build)
        yield Move(((quotient, False), (rest, strict)), build)

    def _between(self, p: Value, strict: bool, atom: int, *ends: tuple[Fact, Value, int]) -> Iterator[Move]:
        """With u + v = w free of the atom, p*w**n is a form in u and v: its Bernstein expansion."""
        step = reduce(
            gcd, [e for monomial, _ in p.terms for a, e in monomial if a == atom], gcd(ends[0][2], ends[1][2])
        )
        bounds = []
        for fact, slope, degree in ends:
            if degree != step and len(fact.value) > 1:
                return
            fact = (
                fact
                if degree == step
                else Fact(fact.value ** (step // degree), fact.sign, Product((fact.cone,) * (step // degree)))
            )
            slope = slope if degree == step else slope ** (step // degree)
            size = slope if self.context.sign(slope) == POSITIVE else -slope
            bounds.append((fact.value / size, Quotient(fact.cone, Signed(size)), fact.sign, size is slope))
        if bounds[0][3] == bounds[1][3] or any(step % end[2] for end in ends):
            return
        (u, u_cone, u_sign, _), (v, v_cone, v_sign, _) = sorted(bounds, key=lambda bound: not bound[3])
        x, parts = Value.atom(atom) ** step, p.coefficients(atom, step)
        low, high, n = x - u, x + v, len(parts) - 1
        if (u + v).is_zero or n > 12 or atom in (u + v).atoms:
            return
        # x = (low*v + high*u)/(u + v), and 1 = (u + v)/(u + v)
        weights = [
            self.context.reduce(total(
                part * high**j * low ** (k - j) * (comb(k, j) * comb(n - k, i - j))
                for k, part in enumerate(parts)
                for j in range(max(0, i - n + k), min(k, i) + 1)
                if len(part)
            ))
            for i in range(n + 1)
        ]  # fmt: skip

        def build(width: Cone, *cones: Cone) -> Cone:
            form = Sum(tuple(Product((cone, *[u_cone] * i, *[v_cone] * (n - i))) for i, cone in enumerate(cones)))
            return Quotient(form, Product((width,) * n))

        def positive_mixture(width: Cone, a: Cone, b: Cone) -> Cone:
            """(a*v + b*u)*(a + b) = a*b*(u + v) + a*a*v + b*b*u."""
            spread = Sum((Product((a, b, width)), Product((a, a, v_cone)), Product((b, b, u_cone))))
            return Quotient(spread, Product((width, Sum((a, b)))))

        # The kernel sees a sum as positive only through a term that is.
        open_ends = [i for i in range(n + 1) if (i == 0 or u_sign == POSITIVE) and (i == n or v_sign == POSITIVE)]
        if strict and n == 1 and not open_ends:
            yield Move(((u + v, True), (weights[0], True), (weights[1], True)), positive_mixture)
        for chosen in [i for i in open_ends if not weights[i].is_zero][:2] if strict else [None]:
            yield Move(((u + v, True), *((weight, i == chosen) for i, weight in enumerate(weights))), build)

    def _completed_square(self, p: Value, atom: int) -> tuple[Value, Value] | None:
        """c and s such that c*s**2 has the upper half of the coefficients of p."""
        step = reduce(gcd, [e for monomial, _ in p.terms for a, e in monomial if a == atom])
        step = step if p.degree(atom) // step % 2 == 0 else step // 2 if step % 2 == 0 else 0
        if not step:
            return None
        parts = p.coefficients(atom, step)[::-1]
        root = [UNIT]
        for k in range(1, len(parts) // 2 + 1):
            root.append((parts[k] / parts[0] - total(root[j] * root[k - j] for j in range(1, k))) / 2)
        x = Value.atom(atom) ** step
        square = reduce(lambda value, part: value * x + part, root)
        return (parts[0], square) if len(square) > 1 and not self.context.sign(square.denominator) & NULL else None

    def _square_moves(self, p: Value, strict: bool, scale: Value, cone: Cone, square: Value) -> Iterator[Move]:
        if self.context.sign(scale) & POSITIVE:
            rest = self.context.reduce(p - scale * square)
            yield Move(((scale, False), (rest, strict)), lambda c, r: Sum((Product((c, cone)), r)))

    def _squarings(self, p: Value, strict: bool, atom: int) -> Iterator[Move]:
        context = self.context
        degree, free = context.reductions[atom][1], p.coefficients(atom)[0]
        if degree > 6 or len(p) > 60 or context.atoms[atom].op == "indicator":
            return
        options = [(free, free - p), (p - free, -free)]
        if atom == max(a for a in p.atoms if a in context.reductions):
            options.append(facts.sides(context, p))
        for x, y in {x.key: (x, y) for x, y in options if not x.is_zero and not y.is_zero}.values():
            powers = context.reduce(x**degree - y**degree)
            if sum(a in context.reductions for a in powers.atoms) <= sum(a in context.reductions for a in p.atoms):
                yield Move(((x, False), (powers, strict)), lambda a, b, y=y: Dominates(a, y, degree, b))


def _close(goal: Goal, pool: list[Fact]) -> Proof | None:
    # The moves succeed early or not at all, so a large budget is better spent elsewhere.
    with goal.search.allowing(most=12 * goal.search.left**0.5):
        if goal.formula is FALSE:
            return _contradict(goal, pool)
        cone = Algebra(goal, pool, pool).show(goal.gap, goal.strict)
    return None if cone is None else Combine(Product((_MINUS, cone)) if goal.formula.op in ("lt", "le") else cone)


def _contradict(goal: Goal, pool: list[Fact]) -> Proof | None:
    """Show that one fact fails, from the others. Those that came from the context and are largest go first."""
    own = [fact for fact in facts.known(goal) if any(fact is other for other in pool)]
    targets = sorted(own, key=lambda fact: -len(fact.value) * fact.value.top.total_degree())[:6]
    for place, fact in enumerate(targets):
        others = [other for other in pool if other is not fact]
        for side in (1, -1) if fact.sign == NULL else (1,):
            with goal.search.allowing(min(1.0, 1.5 / (len(targets) - place))):
                algebra = Algebra(goal, others, others)
                cone = algebra.contrary(fact.value * -side, fact.sign != POSITIVE)
            if cone is not None:
                return Refute(Sum((Product((Signed(UNIT * side), fact.cone)), cone)))
    return None


def from_facts(goal: Goal) -> Proof | None:
    """The moves, on the facts of the context alone."""
    return _close(goal, facts.connected(goal, facts.known(goal))) if goal.is_numeric else None


def from_lemmas(goal: Goal) -> Proof | None:
    """The moves, with the rule instances too."""
    return _close(goal, facts.with_lemmas(goal)) if goal.is_numeric and facts.lemmas(goal) else None
