"""One order between monomials, and what the cuts that work on it share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, within
from derive.search.goal import ProofGoal
from derive.search.theories.orders.constants import Bound
from derive.search.theories.orders.monomials import Monomials, Ray
from derive.terms import Term, literal, make

Cut = Callable[["Order", Ray], Iterator[None]]
"""It adds bounds that may cut the ray off, and yields whenever it is worth solving again."""


class Order:
    def __init__(self, known: Monomials, plain: ProofGoal, sides: tuple[Term, Term], cheap: Sequence[Cut]) -> None:
        """`plain` is the order as an inequality with no constant, and `sides` are its sides as monomials."""
        self.known, self.plain, self.sides, self._cheap = known, plain, sides, cheap
        self.goal, self.context = known.goal, known.context
        self.wanted: list[Term] = []
        """Comparisons that would help, whether they hold or fail."""
        self._tried: set[object] = set()

    def bound(self, expensive: Sequence[Cut]) -> Bound | None:
        return self.known.bound(*self.sides, lambda ray: self._cut(ray, (*self._cheap, *expensive)))

    def inner_bound(self, small: Term, large: Term) -> Bound | None:
        """Another order that a cut needs, by the cheap cuts alone."""
        with self.goal.search.allowing(0.3):
            return self.known.bound(small, large, lambda ray: self._cut(ray, self._cheap))

    def _cut(self, ray: Ray, cuts: Sequence[Cut]) -> bool:
        known = self.known
        before = len(known.bounds) + len(known.splits)
        for _ in (step for cut in cuts for step in cut(self, ray)):
            if len(known.bounds) + len(known.splits) > before or self.goal.search.left <= 0:
                break
        return len(known.bounds) + len(known.splits) > before

    def is_new(self, *key: object) -> bool:
        new = key not in self._tried
        self._tried.add(key)
        return new

    @cached_property
    def logarithms(self) -> list[tuple[Term, Term]]:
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
