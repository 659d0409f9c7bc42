"""What to try when the bounds between monomials leave a ray open, cheapest first.

| cut | bounds |
|---|---|
| growth | for u = log(q) >= 0: 1 <= q, u <= n*q**(1/n), and (q - 1)/q <= u <= q - 1 |
| conjugates | a difference of roots, times their sum |
| instances | what the other theories say of the atoms |
| transfer | from an order between the q to one between the u, and from a bounded u to a bounded q |
| guesses | a term against the sum that it is in, or a Taylor remainder against a power, if sampling suggests it |
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import combinations, permutations

from derive.kernel.certificate import Lemma
from derive.kernel.rules.arithmetic import falling_factorial
from derive.kernel.rules.elementary import exponentiate, log_below_tangent, take_logs
from derive.kernel.rules.orders import (
    alternatives,
    exponents,
    log_below_power,
    monomial,
    power_below_factorial,
    raise_bound,
    square_outgrows,
    weighted_sum,
)
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, within
from derive.search import facts
from derive.search.calculus.steps import conclude
from derive.search.goal import Goal
from derive.search.orders import remainders
from derive.search.orders.constants import Bound, as_term
from derive.search.orders.guesses import multiples
from derive.search.orders.monomials import Monomials, Ray
from derive.search.orders.termwise import termwise_bound
from derive.search.sums import totals
from derive.terms import ONE, Term, at, join, literal, make, number

_DEGREES = (1, 2, 10, 100, 1000, 10**5)
_MOST_RAISED = 12


class Cuts:
    def __init__(self, known: Monomials, plain: Goal, sides: tuple[Term, Term]) -> None:
        """`plain` is the order as an inequality with no constant, and `sides` are its sides as monomials."""
        self.sides = sides
        self.known, self.plain, self.goal, self.context = known, plain, known.goal, known.context
        self.tried: set[object] = set()
        self.nested = False
        self.wanted: list[Term] = []
        """Comparisons that would help, whether they hold or fail."""

    def bound(self) -> Bound | None:
        return self.known.bound(*self.sides, self._cut)

    def _cut(self, ray: Ray) -> bool:
        known = self.known
        cheap = self._factorials, self._growth, self._conjugates, self._tangents, self._powers
        dear = self._totals, self._remainders, self._transfer, self._squares, self._instances, self._guesses
        for cut in cheap if self.nested else (*cheap, *dear):
            before = len(known.bounds) + len(known.splits)
            for _ in cut(ray):
                if len(known.bounds) + len(known.splits) > before:
                    return True
                if self.goal.search.left <= 0:
                    return False
        return False

    def _is_new(self, *key: object) -> bool:
        new = key not in self.tried
        self.tried.add(key)
        return new

    @cached_property
    def _logarithms(self) -> list[tuple[Term, Term]]:
        """Monomials u and q, with u = log(q) >= 0."""
        context, size, found = self.context, self.known.size, {}
        bases = [base for base, constant in self.known.bases.items() if not constant]
        powers = [t for t in self.plain.written("exp", "pow") if t.op == "exp" or literal(t.args[1]) is None]
        candidates = [make("log", t) for t in (*powers, *bases) if t in powers or t.op == "exp"]
        exponentials = [make("log", base) for base in bases if base.op == "exp"][:3]
        candidates += [a - b for a, b in combinations(exponentials, 2) if set(a.free) == set(b.free)]
        for term in (*bases, *self.plain.written("log")):
            value = context.value(term.args[0] if term.op == "abs" else term)
            if value.bottom is None and value.top.total_degree() == 1:
                candidates += [context.term(value)] * all(context.atoms[atom].op == "log" for atom in value.atoms)
        for u in map(context.value, candidates):
            if self.known.allowed.covers(term := context.term(u)):
                continue
            sign = context.sign(u)
            if within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE):
                u = u if within(sign, NONNEGATIVE) else -u
                found[size(u)] = size(context.value(make("exp", context.term(u))))
            else:
                self.wanted.append(term >= 0)
        return list(found.items())[:8]

    def _factorials(self, ray: Ray) -> Iterator[None]:
        """n! lies above every exponential and (n/e)**n, and below n**n."""
        goal = self.goal
        for n in (term.args[0] for term in self.plain.written("factorial") if self._is_new("factorial", term)):
            rates = [term.args[0] for term in self.plain.written("pow") if term.args[1] is n and not term.args[0].free]
            lemmas = [*goal.instances(falling_factorial, n, n)[:1], *goal.instances(power_below_factorial, n, n)]
            lemmas += goal.instances(power_below_factorial, 3 * join("mul", rates), n)
            self.known.assume(lemmas)
            if self.plain.written("log"):
                self.known.assume(filter(None, (conclude(goal, take_logs, x.formula, known=[x]) for x in lemmas)))
        yield

    def _growth(self, ray: Ray) -> Iterator[None]:
        for _, q in self._logarithms:
            self.known.add(ONE, q)
        yield
        for n in _DEGREES:
            for u, q in self._logarithms:
                if ray.slope(u) * n > ray.slope(q) and self._is_new(u, n):
                    if (lemma := self.goal.apply(log_below_power, u, q, number(n), share=0.3)) is not None:
                        self.known.add(*lemma.formula.args, reason=lemma)
            yield

    def _tangents(self, ray: Ray) -> Iterator[None]:
        for u, q in self._logarithms:
            if self._is_new("tangents", u):
                excess = self.known.size(self.context.value(q - 1), nonnegative=True)
                self.known.add(u, excess, reason=self.goal.apply(log_below_tangent, q, share=0.2))
                self.known.add(excess / q, u, reason=self.goal.apply(log_below_tangent, 1 / q, share=0.2))
        yield

    def _conjugates(self, ray: Ray) -> Iterator[None]:
        context, known = self.context, self.known
        for base in list(known.bases):
            inner = base.args[0] if base.op == "abs" else base
            if inner.op == "add" and not known.bases[base] and self._is_new("conjugate", base):
                value = context.value(inner)
                gains, losses = facts.sides(context, value)
                if not losses.is_zero and any(
                    context.roots.get(a, (0, 0))[1] == 2 for a in value.atoms if a in context.reductions
                ):
                    product = context.reduce(gains**2 - losses**2)
                    if not product.is_zero and len(product) <= 2 * len(value):
                        both, size = base * known.size(gains + losses), known.size(product)
                        known.add(both, size)
                        known.add(size, both)
        yield

    def _instances(self, ray: Ray) -> Iterator[None]:
        if self._is_new("instances"):
            with self.goal.search.allowing(0.3):
                lemmas = facts.lemmas(self.plain)
            self.known.assume(
                lemma for lemma in lemmas if not any(t.op in ("exp", "log") for t in lemma.formula.walk())
            )
        yield

    def _inner_bound(self, small: Term, large: Term) -> Bound | None:
        self.nested = True
        try:
            with self.goal.search.allowing(0.3):
                return self.known.bound(small, large, self._cut)
        finally:
            self.nested = False

    def _transfer(self, ray: Ray) -> Iterator[None]:
        goal, known, pairs = self.goal, self.known, self._logarithms
        for u, q in pairs:
            if ray.slope(u) <= 0 < ray.slope(q) and self._is_new("bounded", u):
                if (found := self._inner_bound(u, ONE)) is not None:
                    lemma = conclude(goal, exponentiate, found.lemma.formula, known=[found.lemma])
                    known.add(q, make("exp", as_term(found.constant)), reason=lemma)
                    yield
        for u, q in pairs:
            slower = [(v, r) for v, r in pairs if ray.breaks(u, v)]
            for power in (1, 6) if slower and self._is_new("logarithms", u, *slower) else ():
                if (found := self._inner_bound(q, join("mul", [r for _, r in slower]) ** power)) is not None:
                    constant = as_term(found.constant)
                    logs = conclude(goal, take_logs, found.lemma.formula, known=[found.lemma])
                    terms = [1 * constant, *(power * v for v, _ in slower)]
                    formula = u <= join("add", terms)
                    if proof := known.follows(formula, logs, goal.apply(log_below_tangent, constant)):
                        known.add(u, *terms, reason=Lemma(formula, proof))
                        yield
                    break

    def _squares(self, ray: Ray) -> Iterator[None]:
        for (u, q), (v, r) in permutations(self._logarithms, 2):
            if ray.slope(q) > 0 and not ray.breaks(u**2, v):
                n = next((n for n in _DEGREES if ray.slope(q) * n > ray.slope(r)), 0)
                if n and self._is_new("squares", u, v, n) and (found := self._inner_bound(u**2, v)) is not None:
                    args = u, q, v, r, as_term(found.constant), number(n)
                    if lemma := conclude(self.goal, square_outgrows, *args, known=[found.lemma]):
                        self.known.add(*lemma.formula.args, reason=lemma)
                        yield

    def _powers(self, ray: Ray) -> Iterator[None]:
        """Raise the bounds on a base to the exponent that it has, where the constant may depend on that."""
        goal, known, value = self.goal, self.known, self.context.value
        for term in self.plain.written("pow"):
            base, power = term.args
            if literal(power) is None and known.allowed.covers(power) and self._is_new("powers", term):
                power = -power if self.context.evident(power < 0) else power
                known.meet(size := known.size(value(base)))
                inside = {part for part in exponents(size) if not known.bases[part]}
                for bound, reason in [*known.bounds.items(), *known.splits.items()][:_MOST_RAISED]:
                    if any(not inside.isdisjoint(exponents(side)) for side in bound.args) and bound.args[0].op != "min":
                        proof = known.follows(bound, reason)
                        lemma = proof and conclude(goal, raise_bound, bound, power, known=[Lemma(bound, proof)])
                        if lemma is not None:
                            small, large = lemma.formula.args
                            parts = large.args if large.op == "add" else (large,)
                            known.add(*(known.size(value(side)) for side in (small, *parts)), reason=lemma)
        yield

    def _remainders(self, ray: Ray) -> Iterator[None]:
        for term in self.plain.written("add", "log", "sin", "atan", "tan", "tanh", "sinh"):
            if self._is_new("remainder", term) and (zero := remainders.zero_of(self.context, term)) is not None:
                lemmas = remainders.bounds(self.goal, zero, self.wanted)
                for lemma in lemmas:
                    small, large = (self.known.size(self.context.value(side)) for side in lemma.formula.args)
                    self.known.add(small, large, reason=lemma)
                yield

    def _totals(self, ray: Ray) -> Iterator[None]:
        """A sum or a mean against what the goal needs of it, term by term."""
        context, known, (small, large) = self.context, self.known, self.sides
        for total in totals.written(self.plain):
            if total.dims or context.value(total).is_zero or not self._is_new("total", total):
                continue
            known.meet(size := known.size(context.value(total)))
            own, targets = exponents(size), [large]
            for base in [base for base in own if not known.bases[base] and own[base] > 0][-1:]:
                if (power := exponents(small).get(base, 0) / own[base]) > 0:
                    needed = weighted_sum((own, 1), (exponents(large), 1 / power), (exponents(small), -1 / power))
                    targets = [monomial(needed)]
            targets += [other for other in totals.written(self.plain) if other is not total and not other.dims]
            for target in (context.value(target) for target in targets):
                if not target.is_zero and (found := termwise_bound(self.goal, total, context.term(target))) is not None:
                    known.add(size, found[0] * known.size(target), reason=found[1])
                    yield

    def _candidates(self) -> Iterator[tuple[Term, Term]]:
        known = self.known
        bases = [base for base, constant in known.bases.items() if not constant]
        for base in bases:
            yield from permutations((base, ONE))
        for split in list(known.splits):
            small, large = split.args
            if large.op == "add" and len(alternatives(split)) <= 4:
                yield from ((small, part) for part in large.args)
        for base in bases:
            if base.op == "sum":
                yield from self._sums(base)

    def _sums(self, total: Term) -> Iterator[tuple[Term, Term]]:
        """A sum against its length times its last term, and against the logarithm of its length."""
        function, _, high = total.args
        for term in (high * at(function, high), 1 + make("log", high)):
            if not (value := self.context.value(term)).is_zero:
                yield from permutations((total, self.known.size(value)))

    def _guesses(self, ray: Ray) -> Iterator[None]:
        for small, large in self._candidates():
            if ray.breaks(small, large) and self._is_new("guess", small, large):
                for k in multiples(self.goal, small, large)[:1]:
                    if (lemma := self.goal.lemma(small <= k * large, 0.3)) is not None:
                        self.known.add(*lemma.formula.args, reason=lemma)
                yield
