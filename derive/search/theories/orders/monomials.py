"""Orders as linear programmes in the logarithms.

Each side is a monomial, whose bases may be sums. A bound between monomials is linear in the logarithms of the bases,
and constants drop out. Either the bounds combine to the goal, or there is a ray along which it fails and they hold.
If a sum on that ray outgrows all its terms, split on the largest one. If none does, look for a bound that cuts it off.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from derive.kernel.algorithms.monomials import Exponents, alternatives, exponents, monomial, weighted_sum
from derive.kernel.certificate import Apply, Combine, Have, Lemma, Product, Proof, Signed, Sum
from derive.kernel.logic import is_comparison
from derive.kernel.normal.value import Value
from derive.kernel.rules import rules
from derive.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, POSITIVE, Sign, sign_of, times, within
from derive.search.general import facts, operators
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.search.theories.orders import simplex
from derive.search.theories.orders.constants import Allowed, Bound, as_term, largest, rounded_up, surplus
from derive.terms import ONE, ZERO, Term, having, join, make, number, opaque

_LONGEST_SUM = 24
_FACTORS = (1, 16)


class Ray(NamedTuple):
    """How fast the logarithm of each base grows. Bases that are not `alive` may be 0."""

    slopes: Exponents
    alive: dict[Term, Term | None]
    is_positive: Callable[[Term], bool]

    def reaches(self, side: Term) -> bool:
        return all(base in self.alive or self.is_positive(base) for base in exponents(side))

    def slope(self, side: Term) -> fmpq:
        return sum((self.slopes.get(base, 0) * e for base, e in exponents(side).items()), fmpq(0))

    def breaks(self, small: Term, large: Term) -> bool:
        return self.reaches(small) and (not self.reaches(large) or self.slope(small) > self.slope(large))


class _Argument(NamedTuple):
    term: Term
    """As `dominant_terms` takes it."""
    used: frozenset[Term]
    rests: list[Exponents]
    """The constants that are left over in each case."""


class Monomials:
    """The bounds between monomials that are known, or likely to be easy, and proved only if they are used."""

    def __init__(self, goal: ProofGoal, allowed: Allowed) -> None:
        self.goal, self.context, self.allowed = goal, goal.context, allowed
        self.bases: dict[Term, bool] = {}
        """Each base, and whether it is a constant."""
        self.bounds: dict[Term, Lemma | None] = {}
        """A lemma is the bound itself, or gives it at once."""
        self.splits: dict[Term, Lemma | None] = {}
        self._dropped: set[Term] = set()
        self._columns: dict[Term, Exponents] = {}
        self._positive: dict[Term, bool] = {}

    def size(self, value: Value, nonnegative: bool = False) -> Term:
        """The absolute value, which is not 0, as a monomial. A caller may know more of its sign than is evident."""
        context, scale, factors = self.context, value.factors[0], self._factors(value)
        parts: Exponents = {} if abs(scale) == 1 else {context.term(Value.constant(abs(scale))): fmpq(1)}
        unsigned = [(f, count) for f, count in factors if within(NONZERO, context.sign(f))]
        for factor, count in factors:
            sign = context.sign(factor)
            if nonnegative and unsigned == [(factor, 1)] and context.sign(value / factor) in (NEGATIVE, POSITIVE):
                sign = context.sign(value / factor)
            term = context.term(-factor if within(sign, NONPOSITIVE) else factor)
            term = make("abs", term) if within(NONZERO, sign) else term
            parts[term] = parts.get(term, 0) + fmpq(count)
        return monomial(exponents(monomial(parts)))

    def _factors(self, value: Value) -> list[tuple[Value, int]]:
        """The factors. Those of a sum such as 1 + x**3 stay multiplied, so that its sign stays evident."""
        groups: dict[tuple[tuple[int, ...], int, bool], list[Value]] = {}
        for factor, count in value.factors[1]:
            groups.setdefault((factor.atoms, count, len(factor) > 1), []).append(factor)
        found = []
        for (_, count, _), group in groups.items():
            whole = reduce(Value.__mul__, group)
            is_plain = len(group) > 1 and self.context.termwise_sign(whole) != ANY
            found += [(factor, count) for factor in ([whole] if is_plain else group)]
        return found

    def is_positive(self, base: Term) -> bool:
        if base not in self._positive:
            self._positive[base] = self.context.sign(self.context.value(base)) == POSITIVE
        return self._positive[base]

    def add(self, small: Term, *terms: Term, reason: Lemma | None = None) -> None:
        """Note that a monomial is at most a sum of monomials."""
        terms = tuple(term for term in terms if ZERO not in exponents(term))
        bound = small <= join("add", terms)
        known = self.bounds if len(terms) == 1 else self.splits
        if terms and ZERO not in exponents(small) and bound not in known and bound not in self._dropped:
            known[bound] = reason
            self.meet(small, *terms)

    def meet(self, *monomials: Term) -> None:
        for base in (base for term in monomials for base in exponents(term)):
            if base not in self.bases:
                self.bases[base] = base.op == "num" or self.allowed.is_constant(base)
                if not self.bases[base] and self.goal.search.spend(1):
                    self._take_apart(base)
                    if base.op != "var":
                        self._constant_bounds(base)

    def _take_apart(self, base: Term) -> None:
        context, inner = self.context, base.args[0] if base.op in ("abs", "neg") else base
        if self.allowed.covers(base):
            if self.allowed.is_constant(above := make("max", base, ONE)):
                self.add(base, above)
        elif base.op in having("extreme"):
            values = [value for value in map(context.value, base.args) if not value.is_zero]
            kept = [value for value in values if context.sign(value) & POSITIVE]
            for value in values:
                if within(context.sign(value), NONNEGATIVE):
                    self.add(*((base, self.size(value)) if base.op == "min" else (self.size(value), base)))
            if base.op == "max":
                self.add(base, *map(self.size, kept))
            elif len(values) == len(base.args):
                self.splits[make("min", *map(self.size, values)) <= base] = None
        elif inner.op == "floor":
            self.assume(self.goal.instances(rules.floor_bounds, inner))
        elif inner.op in having("bounded"):
            self.add(base, number(2))
            self.add(base, *[self.size(context.value(inner.args[0]))] * operators.vanishes_at_centre(inner.op))
        elif inner.op == "inner" and inner.args[0].sort == "vector":
            self.add(base, self.size(context.value(make("norm", inner.args[0]) * make("norm", inner.args[1]))))
        elif inner.op == "add":
            own = ANY if base.op == "abs" else NONPOSITIVE
            self._balance([*self._terms(context.value(inner if base.op == "abs" else base)), (base, own)], True)

    def _constant_bounds(self, base: Term) -> None:
        """Those that the context shows at once."""
        value = self.context.value(base)
        for k in (k for k in _FACTORS if within(self.context.sign(value * k - 1), NONNEGATIVE)):
            self.add(ONE, k * base)
            break
        for k in (k for k in _FACTORS if within(self.context.sign(value - k), NONPOSITIVE)):
            self.add(base, number(k))
            break

    def _terms(self, polynomial: Value) -> list[tuple[Term, Sign]]:
        return [
            (
                self.size(Value.monomial(powers) * scale),
                times(sign_of(scale), self.context.sign(Value.monomial(powers))),
            )
            for powers, scale in polynomial.terms
        ]

    def _balance(self, terms: Sequence[tuple[Term, Sign]], equal: bool, reason: Lemma | None = None) -> None:
        """Terms of these sizes and signs add up to 0, or to at least 0. So each is offset by some of the others."""
        for place, (size, sign) in enumerate(terms if len(terms) <= _LONGEST_SUM else ()):
            if equal or within(sign, NONPOSITIVE):
                useless = next((side for side in (NONPOSITIVE, NONNEGATIVE) if within(sign, side)), 0)
                others = [other for k, (other, s) in enumerate(terms) if k != place and not within(s, useless)]
                self.add(size, *others, reason=reason)

    def assume(self, lemmas: Iterable[Lemma]) -> None:
        """Take in comparisons: side against side, and term by term."""
        context = self.context
        for lemma in lemmas:
            formula = lemma.formula
            if not is_comparison(formula) or formula.op == "ne" or (gap := context.gap(formula)).rational is not None:
                continue
            small, large = map(context.value, formula.args[:: -1 if formula.op in ("gt", "ge") else 1])
            if not (small.is_zero or large.is_zero) and within(context.sign(small), NONNEGATIVE):
                self.add(self.size(small), self.size(large), reason=lemma)
                if formula.op == "eq":
                    self.add(self.size(large), self.size(small), reason=lemma)
                elif len(small) == len(large) == 1 and len(small.denominator) == len(large.denominator) == 1:
                    continue
            for fact in facts.of_lemmas(context, [lemma]) if not gap.is_zero else ():
                self._balance(self._terms(fact.value), formula.op == "eq", lemma)

    def _column(self, bound: Term) -> Exponents:
        if bound not in self._columns:
            below, above = map(exponents, bound.args)
            self.meet(*bound.args)
            both = weighted_sum((above, 1), (below, -1))
            self._columns[bound] = {base: e for base, e in both.items() if e != 0 and not self.bases[base]}
        return self._columns[bound]

    def _argue(self, goal: Term, cases: tuple[Term, ...]) -> _Argument | Ray | None:
        ray = Ray({}, dict.fromkeys(exponents(goal.args[0])), self.is_positive)
        usable: list[Term] = []
        waiting = [*cases, *self.bounds]
        while ready := [bound for bound in waiting if ray.reaches(bound.args[0])]:
            usable, waiting = usable + ready, [bound for bound in waiting if bound not in ready]
            for bound in ready:
                ray.alive.update({base: bound for base in exponents(bound.args[1]) if base not in ray.alive})
        if not self.goal.search.spend(2 + len(usable) / 4):
            return None
        weights, slopes = simplex.solve([self._column(bound) for bound in usable], self._column(goal))
        if weights is not None:
            return self._product(goal, usable, weights, ray) if ray.reaches(goal.args[1]) else None
        ray.slopes.update(slopes)
        broken = [split for split in self.splits if all(ray.breaks(*case.args) for case in alternatives(split))]
        if not broken:
            return ray
        split, branches = min(broken, key=lambda split: len(alternatives(split))), []
        for case in alternatives(split):
            branch = self._argue(goal, (*cases, case))
            if not isinstance(branch, _Argument) or case not in branch.used:
                return branch
            branches.append(branch)
        return _Argument(
            opaque("cases", [split, *(branch.term for branch in branches)]),
            frozenset().union(*(branch.used for branch in branches)),
            [rest for branch in branches for rest in branch.rests],
        )

    def _product(self, goal: Term, usable: list[Term], weights: dict[int, fmpq], ray: Ray) -> _Argument:
        chosen = {usable[place]: weight for place, weight in weights.items()}
        # A bound of weight 0 is there to show that a base is not 0.
        sides = [goal.args[1], *(bound.args[0] for bound in chosen)]
        for side in sides:
            for base in exponents(side):
                if not self.is_positive(base) and (source := ray.alive[base]) is not None and source not in chosen:
                    chosen[source] = fmpq(0)
                    sides.append(source.args[0])
        ordered = [(chosen[bound], bound) for bound in dict.fromkeys(usable) if bound in chosen]
        rest = exponents(goal.args[0])
        for weight, bound in ordered:
            rest = weighted_sum((rest, 1), (exponents(bound.args[0]), -weight), (exponents(bound.args[1]), weight))
        rest = weighted_sum((rest, 1), (exponents(goal.args[1]), -1))
        term = opaque(
            "product", [part for w, bound in ordered for part in (number(Fraction(int(w.p), int(w.q))), bound)]
        )
        return _Argument(term, frozenset(chosen), [{base: e for base, e in rest.items() if e != 0}])

    def bound(self, small: Term, large: Term, cut: Callable[[Ray], bool]) -> Bound | None:
        """One monomial by a multiple of another. `cut` adds bounds against a ray, and says whether it had any."""
        self.meet(small, large)
        while (argument := self._argue(small <= large, ())) is not None:
            if isinstance(argument, Ray):
                if not cut(argument):
                    return None
            elif not isinstance(found := self._certify(small, large, argument), Term):
                return found
            elif found in self.bounds or found in self.splits:
                self._dropped.add(found)
                self.bounds.pop(found, None), self.splits.pop(found, None)
            else:
                return None
        return None

    def _certify(self, small: Term, large: Term, argument: _Argument) -> Bound | Term:
        """The bound, or the premise that was not proved."""
        own = {monomial(rest): rounded_up(rest) for rest in argument.rests}
        constant = largest(own.values())
        args, proofs = (small, as_term(constant), large, argument.term), []
        for premise in rules.dominant_terms(*args).premises:
            proof: Proof | None
            rest = own.get(premise.args[0]) if premise.op == "le" and premise.args[1] is args[1] else None
            if rest is not None and rest != constant:
                rounded = self.goal.lemma(premise.args[0] <= as_term(rest))
                proof = None if rounded is None else Combine(Sum((rounded, surplus(constant, rest, -1))))
            elif premise is (args[1] >= 0) and len(constant) > 1:
                proof = Combine(surplus(constant, {}))
            else:
                proof = self.follows(premise, self.bounds.get(premise) or self.splits.get(premise))
            if proof is EVIDENT and (premise in self.bounds or premise in self.splits):
                proof = Have((), proof)  # an explanation leaves out evident premises, and these are the argument
            if proof is None:
                return premise
            proofs.append(proof)
        return Bound(small, constant, large, Apply(rules.dominant_terms, args, tuple(proofs)))

    def follows(self, formula: Term, *reasons: Lemma | None) -> Proof | None:
        """A proof, at best as the sum of some comparisons that face the same way."""
        context, lemmas = self.context, [reason for reason in reasons if reason is not None]
        if len(lemmas) == 1 and lemmas[0].formula is formula:
            return lemmas[0].proof
        if context.evident(formula):
            return EVIDENT
        if lemmas and formula.op == "le":
            sides = [Value.constant(-1 if lemma.formula.op in ("gt", "ge") else 1) for lemma in lemmas]
            rest = context.gap(formula)
            for side, lemma in zip(sides, lemmas, strict=True):
                rest -= side * context.gap(lemma.formula)
            if within(context.sign(context.reduce(rest)), NONPOSITIVE):
                return Combine(Sum(tuple(Product((Signed(s), lemma)) for s, lemma in zip(sides, lemmas, strict=True))))
        return self.goal.prove(formula, 0.4)
