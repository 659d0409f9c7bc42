"""Whether two formulas mean the same.

Expressions are the same if they are equal wherever both are defined, and are defined at the same points. Two relations
are the same if left minus right agrees up to a factor that is provably positive (not zero, for an equation) and that is
made of their own factors. Where that difference is constant or never 0 the sides are compared, since any two true
identities would agree. Opaque operators are the same if their arguments are, and suprema and integrals also by their
rules. Each yes is a proof; no may mean only that none was found.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Protocol

from derive.paper.diff.domains import Ranges, may_diverge, undefined_part
from derive.paper.diff.fingerprints import UNCOMPUTED, atoms, close, differ, stem, value
from derive.terms import (
    ZERO,
    Claim,
    Kind,
    Term,
    at,
    fresh,
    having,
    join,
    literal,
    make,
    number,
    rebuild,
    substitute,
)
from derive.terms.inexact import is_order_of_growth
from derive.verdicts.verdict import Verdict


class Decide(Protocol):
    def __call__(self, claim: Claim, effort: int) -> Verdict: ...


_CONVERSE = {"gt": "lt", "ge": "le"}
_SYMMETRIC = re.compile(
    r"#1 (\\approx|\\equiv|\\simeq|\\cong|\\overset\{d\}\{=\}|\\cup|\\cap|\\odot|\\perp) #2|.*span.*#2\)"
)
_EXTREMA = having("extremum")


def conjuncts(term: Term) -> list[Term]:
    return term.flattened("and")


def oriented(term: Term) -> Term:
    """A relation with its smaller side first."""
    return make(_CONVERSE[term.op], *term.args[::-1]) if term.op in _CONVERSE else term


def summands(term: Term) -> list[Term]:
    """The terms of a sum, each with its sign."""
    if term.op == "add":
        return [part for arg in term.args for part in summands(arg)]
    if term.op == "neg":
        return [part.args[0] if part.op == "neg" else -part for part in summands(term.args[0])]
    return [] if term is ZERO or term.op == "zero" else [term]


def tidy(term: Term) -> Term:
    """Take out of each supremum the terms that are free of its variable, since authors put them on either side."""
    term = rebuild(term, [tidy(arg) for arg in term.args])
    if term.op not in _EXTREMA:
        return term
    bound, body = term.args[0].args
    inside, outside = ([part for part in summands(body) if (bound in part.free) == kept] for kept in (True, False))
    if not inside or not outside:
        return term
    return join("add", [make(term.op, make("lambda", bound, join("add", inside)), term.args[1]), *outside])


def objective(term: Term) -> Term:
    """The term with each supremum or infimum replaced by what it optimises."""
    if term.op in _EXTREMA:
        return objective(term.args[0].args[1])
    return rebuild(term, [objective(arg) for arg in term.args]) if term.op in ("add", "neg") else term


def _growth_terms(term: Term) -> int:
    """How many times O(...) or its like is written."""
    return is_order_of_growth(term) + sum(map(_growth_terms, term.args)) if term.has("opaque") else 0


class Comparer:
    """Without `ranges` it is not asked where two terms are defined, which is enough for finding one in a derivation."""

    def __init__(self, decide: Decide, hypotheses: Sequence[Term] = (), ranges: Ranges | None = None) -> None:
        self.decide = decide
        self.ranges = ranges
        self.undefined: list[Term] = []
        """The parts that kept two equal terms apart, since the other term may be defined where they are not."""
        self.hypotheses = tuple(hypotheses)
        self.answers: dict[tuple[Term, Term], bool] = {}
        self.letters: dict[Term, Term] = {}
        """A variable for each opaque term met so far. Those that are the same share one."""

    def verdict(self, statement: Term, *given: Term, effort: int = 1) -> Verdict:
        """With opaque terms as letters. So a counterexample tells the formulas apart, but may refute neither."""
        claim = Claim(self.lettered(statement), tuple(map(self.lettered, given)))
        relevant = [fact for fact in self.hypotheses if set(fact.free) & set(claim.variables)]
        return self.decide(claim._replace(hypotheses=(*relevant, *claim.hypotheses)), effort)

    def lettered(self, term: Term, bound: tuple[Term, ...] = ()) -> Term:
        if not _is_letter(term) or set(bound) & set(term.free):
            inner = (*bound, term.args[0]) if term.op == "lambda" else bound
            return rebuild(term, [self.lettered(arg, inner) for arg in term.args])
        if term not in self.letters:
            # Only terms that nest equally deep are tried, so that comparing their arguments comes to an end.
            peers = [other for other in self.letters if _nesting(other) == _nesting(term)]
            twin = next((other for other in peers if self.congruent(other, term)), None)
            self.letters[term] = self.letters[twin] if twin is not None else self.new_letter(term)
        return self.letters[term]

    def new_letter(self, term: Term) -> Term:
        random = any("random" in free.kind.name for free in term.free)
        if term.sort == "truth" or (random and term.sort == "matrix"):
            return term
        kinds = {"number": ("real", "random"), "vector": ("vector", "random vector"), "matrix": ("matrix", "matrix")}
        name = term.name if term.op == "opaque" else ""
        size = term.op == "chance" or (term.sort == "number" and name.startswith((r"\|", "|", r"\operatorname{rank}")))
        kind = "nonnegative" if size and not random else kinds[term.sort][random]
        letter = fresh(str(term), Kind(kind, term.dims), list(self.letters.values()))
        if self.ranges and self.ranges.given and stem(term) in self.ranges.given:
            self.may_be_negative([letter])
        self.hypotheses += (letter <= 1,) if term.op == "chance" else ()
        return letter

    def may_be_negative(self, variables: Sequence[Term]) -> None:
        if self.ranges and self.ranges.given is not None:
            self.ranges = self.ranges._replace(given=self.ranges.given | set(map(stem, variables)))

    def congruent(self, old: Term, new: Term) -> bool:
        """The same operator on the same arguments."""
        if (old.op, old.data, old.sort, len(old.args)) != (new.op, new.data, new.sort, len(new.args)):
            return False
        symmetric = old.op in ("asymp", "iff", "independent") or (old.op == "opaque" and _SYMMETRIC.fullmatch(old.name))
        orders = [new.args, (new.args[1], new.args[0], *new.args[2:])] if symmetric else [new.args]
        return any(all(map(self.same, old.args, order)) for order in orders)

    def same(self, old: Term, new: Term) -> bool:
        if (old, new) not in self.answers:
            self.answers[old, new] = old is new or self.alike(old, new)
        return self.answers[old, new]

    def alike(self, old: Term, new: Term) -> bool:
        if (old.sort, old.dims) != (new.sort, new.dims) or old.sort in ("function", "sequence"):
            return False
        if old.op == "lambda":
            if old.args[0].kind != new.args[0].kind:
                return False
            bodies = opened(old, new)
            self.may_be_negative([free for body in bodies for free in body.free if free not in (*old.free, *new.free)])
            return self.same(*bodies)
        if old.sort != "truth":
            return self.equal(old, new)
        if old.op == new.op and old.op in ("and", "or"):
            return not any(self.unmatched(old.flattened(old.op), new.flattened(new.op)))
        old, new = oriented(old), oriented(new)
        if old.op == new.op and old.op in ("eq", "ne", "lt", "le", "loewner") and old.args[0].dims == new.args[0].dims:
            either_way = old.op in ("eq", "ne") and self.congruent(old, make(new.op, *new.args[::-1]))
            kept = _growth_terms(old) == _growth_terms(new)
            return either_way or self.congruent(old, new) or (kept and self.proportional(old, new))
        if old.op == new.op and old.op in ("lesssim", "asymp") and old.args[2:] == new.args[2:]:
            return self.congruent(old, new) or self.rescaled(self.lettered(old), self.lettered(new))
        return self.congruent(old, new)

    def unmatched(self, olds: Sequence[Term], news: Sequence[Term]) -> tuple[list[Term], list[Term]]:
        """The statements of each list that the other lacks."""
        left, right = [old for old in olds if old not in news], [new for new in news if new not in olds]
        for old in list(left):
            if (twin := next((new for new in right if self.same(old, new)), None)) is not None:
                left.remove(old)
                right.remove(twin)
        return left, right

    def equal(self, old: Term, new: Term) -> bool:
        return self.equal_in_letters(old, new) or self.equal_as_written(old, new)

    def equal_as_written(self, old: Term, new: Term) -> bool:
        """By the rules for suprema and integrals. Wherever either is defined, the other is, and has the same value."""
        if not any(side.has(*having("restricted")) for side in (old, new)) or set(old.free) != set(new.free):
            return False
        relevant = [fact for fact in self.hypotheses if set(fact.free) & {*old.free, *new.free}]
        claims = (Claim(make("eq", old, new), (*relevant, make("finite", side))) for side in (old, new))
        return all(self.decide(claim, 0).verdict == "proved" for claim in claims)

    def equal_in_letters(self, old: Term, new: Term) -> bool:
        if _growth_terms(old) != _growth_terms(new):  # O(n) - O(n) is not 0, so none may cancel or merge.
            return False
        old, new = self.lettered(old), self.lettered(new)
        new = self.respelled(new, old)
        if old is new or differ(old, new):
            return old is new
        # No search gets far with an opaque term under a binder, and no counterexample would cut it short.
        verdict = self.verdict(make("eq", old, new), effort=int(not (_nesting(old) or _nesting(new)))).verdict
        return verdict == "proved" or (verdict == "conditional" and self.defined_alike(old, new))

    def respelled(self, new: Term, old: Term) -> Term:
        """`new` with each integral, series or limit as `old` has it, so that none need be shown to exist."""
        olds, news = ([part for part in term.walk() if may_diverge(part)] for term in (old, new))
        for part in (part for part in news if part not in olds and set(part.free) <= set(new.free)):
            if twin := next((other for other in olds if other not in news and self.congruent(other, part)), None):
                new = substitute(new, {part: twin})
        return new

    def defined_alike(self, old: Term, new: Term) -> bool:
        if self.ranges is None:
            return True
        ranges = self.ranges._replace(facts=(*self.ranges.facts, *self.hypotheses))
        for term, other in ((new, old), (old, new)):
            part = undefined_part(term, other, ranges, lambda claim: self.decide(claim, 1).verdict == "proved")
            if part is not None:
                self.undefined.append(part)
                return False
        return True

    def proportional(self, old: Term, new: Term) -> bool:
        old, new = self.lettered(old), self.lettered(new)
        before, after = (relation.args[1] - relation.args[0] for relation in (old, new))
        if _is_constant(before) or _is_constant(after):
            return False
        defined = [make("eq", gap, gap) for gap in (before, after)]
        factors = list(islice(dict.fromkeys(_ratios(before, after)), 400))
        likely = [factor for factor in factors if close(value(factor * before), value(after))]
        # Fingerprints see neither an expanded norm nor a root that is not real, so the plainest factors are tried too.
        plainest = [factor for factor in factors if old.op in ("eq", "ne") or value(factor).real > 0]
        for factor in dict.fromkeys([*likely[:2], *plainest[: 2 if set(before.free) != set(after.free) else 4]]):
            if self.equal_in_letters(factor * before, after):
                sign = make("ne" if old.op in ("eq", "ne") else "gt", factor, ZERO)
                if self.verdict(sign, *defined * bool(factor.free)).verdict == "proved":
                    if factor.free and self.verdict(make("ne", *old.args), *defined, effort=0).verdict == "proved":
                        return False
                    # Only a counterexample shows that the difference is not always 0.
                    return self.verdict(make("eq", *old.args)).verdict == "refuted"
        return False

    def rescaled(self, old: Term, new: Term) -> bool:
        """An order of magnitude with one positive factor on both sides. Terms may not cross its sign."""
        for factor in islice(dict.fromkeys(_ratios(old.args[0], new.args[0])), 2, 8):
            if all(self.equal(factor * one, other) for one, other in zip(old.args[:2], new.args[:2], strict=True)):
                return self.verdict(factor > 0).verdict == "proved"
        return False


def _is_constant(term: Term) -> bool:
    return close(value(term), value(term, {name: f"another {name}" for name in atoms(term)}))


def _is_letter(term: Term) -> bool:
    """Whether it stands for an unknown number. A supremum that can be computed stands for itself."""
    if term.op == "opaque" or term.op not in UNCOMPUTED:
        return term.op == "opaque"
    from derive.numeric import lacks_value

    return any(map(lacks_value, term.walk()))


@cache
def _nesting(term: Term) -> int:
    return _is_letter(term) + max(map(_nesting, term.args), default=0)


def opened(old: Term, new: Term) -> tuple[Term, Term]:
    """The bodies of two lambdas at one variable."""
    point = old.args[0]
    if point in new.free:
        point = fresh(point.name, point.kind, [*old.free, *new.free])
    return at(old, point), at(new, point)


def _powers(term: Term) -> Counter[Term]:
    """A product as its factors with their exponents."""
    exponent = literal(term.args[1]) if term.op == "pow" else None
    if term.op == "mul":
        parts = [(arg, Fraction(1)) for arg in term.args]
    elif term.op == "div":
        parts = [(term.args[0], Fraction(1)), (term.args[1], Fraction(-1))]
    elif term.op == "neg":
        parts = [(number(-1), Fraction(1)), (term.args[0], Fraction(1))]
    elif term.op == "sqrt" or exponent is not None:
        parts = [(term.args[0], Fraction(1, 2) if exponent is None else exponent)]
    else:
        return Counter([term])
    total: Counter[Term] = Counter()
    for part, weight in parts:
        for base, power in (_powers(part) if weight.denominator == 1 else Counter([part])).items():
            total[base] += power * weight  # type: ignore[assignment]
    return total


def _ratios(before: Term, after: Term) -> Iterator[Term]:
    """Candidates for after / before: a term of one over a term of the other, or a factor or a divisor of either."""
    yield from (number(1), number(-1))
    olds, news = [_powers(part) for part in summands(before)], [_powers(part) for part in summands(after)]
    quotients = [
        {base: new[base] - old[base] for base in new | old | Counter(dict.fromkeys([*new, *old], 1))}
        for old in olds
        for new in news
    ]
    singles = [{base: sign * power} for powers in (*olds, *news) for base, power in powers.items() for sign in (1, -1)]
    candidates = [{base: power for base, power in powers.items() if power} for powers in (*quotients, *singles)]
    for powers in sorted(candidates, key=len):
        if powers and all(base.sort == "number" and abs(power) < 20 for base, power in powers.items()):
            factor = join("mul", [base if power == 1 else base**power for base, power in powers.items()])
            yield from (factor, -factor)
