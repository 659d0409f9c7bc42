"""Whether two terms are defined at the same points, but for a null set.

Each root, logarithm, power, limit and integral of one term must be defined wherever the other term and its own
arguments are. By induction the whole is then defined there. The zeros of a divisor or of an argument are a null set,
unless it has flat stretches, as max(x, 0) has, or is a sum of integers, as n - 1 is. A number to which the text gives
no range is positive.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.paper.diff.fingerprints import UNCOMPUTED, stem
from derive.terms import INTEGER_KINDS, ZERO, Claim, Term, fresh, having, literal, make, rebuild

_UNKNOWNS = ("index", "call", *UNCOMPUTED, "variance", "prob")
_TOTALS = ("expect", "sum", "product", "integral", "limit", "diff", "cov", "grad")
_FLAT = ("abs", "min", "max", "floor", "ceiling")


class Ranges(NamedTuple):
    facts: tuple[Term, ...] = ()
    given: frozenset[str] | None = None
    """The stems of the names that are not taken to be positive. None stands for all."""


def undefined_part(term: Term, other: Term, ranges: Ranges, proves: Callable[[Claim], bool]) -> Term | None:
    """A part of `term` that was not shown to be defined wherever `other` is."""
    theirs = dict(_parts(other, ()))
    for part, limits in _parts(term, ()):
        if part in theirs or not (_is_partial(part) or may_diverge(part)):
            continue
        plain = _Letters(ranges, [*term.free, *other.free], [*part.free, *(v for each in theirs for v in each.free)])
        if may_diverge(part):
            signs = [free > 0 for free in part.free if free.sort == "number" and plain.is_positive(free)]
            known = [
                make("eq", each, each) for each in theirs if may_diverge(each) and set(each.free) <= set(other.free)
            ]
            if not proves(Claim(make("eq", part, part), (*ranges.facts, *limits, *signs, *known))):
                return part
            continue
        goal = plain(part)
        risky = goal.args[part.op == "div"]
        known = [make("eq", each, each) for each in map(plain, theirs) if _is_partial(each)]
        known += [make("eq", arg, arg) for arg in goal.args if arg.args]
        known += [make("ne", risky, ZERO)] if risky.sort == "number" and risky.free and not _is_flat(risky) else []
        symbols = {free for each in (goal, *known) for free in each.free}
        facts = [fact for fact in map(plain, (*ranges.facts, *limits)) if symbols & set(fact.free)]
        if not proves(Claim(make("eq", goal, goal), (*facts, *known))):
            return part
    return None


def _parts(term: Term, limits: tuple[Term, ...]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each subterm, with the limits of the sums and integrals around it."""
    yield term, limits
    for arg in term.args:
        inner: tuple[Term, ...] = ()
        if arg.op == "lambda" and term.op in ("sum", "product", "integral"):
            bound, (low, high) = arg.args[0], term.args[1:]
            inner = tuple(fact for fact in (low <= bound, bound <= high) if not fact.has("oo"))
        yield from _parts(arg, limits + inner)


def may_diverge(term: Term) -> bool:
    series = term.op in ("sum", "product") and any(end.has("oo") for end in term.args[1:])
    return series or term.op in ("integral", "limit", "two_sided", *having("restricted", "local"))


def _is_partial(term: Term) -> bool:
    """Whether its operator may be undefined on more than a null set."""
    if term.op == "pow":
        return (power := literal(term.args[1])) is None or power.denominator != 1
    if term.op == "div":
        return _is_flat(term.args[1])
    return term.op in ("sqrt", "log") or (term.op == "msqrt" and term.args[0].op != "var")


def _is_flat(term: Term) -> bool:
    if term.op in ("mul", "div", "pow", "sqrt", "abs", "neg"):
        return any(map(_is_flat, term.args))
    is_discrete = term.op == "add" and bool(term.free) and all(free.kind.name in INTEGER_KINDS for free in term.free)
    return is_discrete or term.has(*_FLAT)


class _Letters:
    """Replaces each number of which only the sign can be known by a variable of that sign."""

    def __init__(self, ranges: Ranges, free: Sequence[Term], taken: Sequence[Term]) -> None:
        self.given, self.free, self.taken = ranges.given, free, list(taken)
        self.letters: dict[Term, Term] = {}

    def __call__(self, term: Term) -> Term:
        if term.sort != "number" or term.op not in ("var", *_UNKNOWNS, *_TOTALS):
            return rebuild(term, [self(arg) for arg in term.args])
        if term not in self.letters:
            own = term.kind.name if term.op == "var" else "real"
            if own in ("positive", "nonnegative", "dimension", *INTEGER_KINDS) and not (
                own == "integer" and self.is_positive(term)
            ):
                return term
            kind = "natural" if own == "integer" else "positive" if self.is_positive(term) else "real"
            self.letters[term] = fresh(f"({len(self.letters)})", kind, self.taken)
        return self.letters[term]

    def is_positive(self, term: Term) -> bool:
        if self.given is None or term.op in ("limit", "diff", "cov", "grad"):
            return False
        if term.op in ("var", *_UNKNOWNS):
            return stem(term) not in self.given and (term.op != "var" or term in self.free)
        if term.op in ("sum", "product", "integral"):
            return self.is_positive(term.args[0].args[1])
        if term.op in ("expect", "add", "mul", "div"):
            return all(map(self.is_positive, term.args))
        square = term.op == "pow" and (literal(term.args[1]) == 2 or self.is_positive(term.args[0]))
        return square or term.op in ("num", "sqrt", "exp", "abs", "norm")
