"""Why a step that is false as it stands may still be right: an unread condition, or a range for its symbols."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product

from derive.paper.check.attempt import Attempts, Goal
from derive.paper.check.context import Source
from derive.paper.check.facts import AVERAGES, Fact, Unread
from derive.paper.check.premises import has_loner, is_range
from derive.paper.check.sides import cancelled
from derive.paper.check.steps import OWN
from derive.paper.check.trials import is_opaque
from derive.terms import INTEGER_KINDS, Term, number, substitute, variable

Range = tuple[Fraction | None, Fraction | None]
_POSITIVE: Range = (Fraction(0), None)
_UNIT: Range = (Fraction(0), Fraction(1))
_UNIFORM: tuple[Range, ...] = (
    _POSITIVE,
    _UNIT,
    (Fraction(1), None),
    (Fraction(0), Fraction(1, 16)),
    (Fraction(16), None),
)
_SINGLE: tuple[Range, ...] = ((None, Fraction(0)), (Fraction(0), Fraction(1, 1000)), (Fraction(1000), None))
_LINEAR = ("eq", "add", "neg", "mul", "div", "inner", "matmul", "expect", "trace", "sum", "lambda")


class Conditions:
    """What the text says of a step's symbols, and that is not among its hypotheses."""

    def __init__(self, unread: Sequence[Unread], facts: Sequence[Fact], sources: Sequence[Source]) -> None:
        comments = [fact.term for fact in facts if fact.origin == "assume" and not is_range(fact.term)]
        defined = _letters(fact.term.args[0] for fact in facts if _is_definition(fact.term))
        # A comment on a symbol is taken to put the words about it in formulas, the more surely if it constrains it.
        mentioned = defined | _letters(comments)
        constrained = defined | _letters(term for term in comments if not _is_definition(term))
        self.unread: list[tuple[Unread, set[str]]] = []
        self.doubtful: set[str] = set()
        for each in unread:
            source = sources[each.source] if each.source >= 0 else None
            letters = set(map(_letter, each.names))
            worded = source is not None and source.origin != "assume" and (source.restricted or not each.binding)
            self.unread.append((each, letters - mentioned if worded else letters))
            self.doubtful |= letters - (constrained if each.binding else mentioned) if worded else letters
        binding = self.doubtful & set[str]().union(*(map(_letter, each.names) for each in unread if each.binding))
        definitions = [fact.term for fact in facts if _is_definition(fact.term)]
        self.doubtful |= _letters(term.args[0] for term in definitions if _letters([term]) & binding)

    def any_on(self, statement: Term) -> bool:
        return bool(self.doubtful & _letters([statement]))

    def binding_on(self, statement: Term) -> set[str]:
        averaged = statement.has(*AVERAGES, "opaque")
        binding = [letters for each, letters in self.unread if each.binding and (averaged or not each.distribution)]
        return set[str]().union(*binding) & _letters([statement])

    def may_excuse(self, statement: Term, repaired: Term) -> bool:
        """Whether one of them could make a step right without its repair.

        In an equation it would have to make a factor of the difference vanish. A condition on x^* alone cannot do so
        to x_t - x^*, though it can to f'(x^*).
        """
        conditioned = self.binding_on(cancelled(statement)) | self.binding_on(cancelled(repaired))
        if statement.op != "eq":
            return bool(conditioned)
        for factor in _discrepancy(statement, repaired):
            values = [free for free in factor.free if free.sort != "function" and free.kind.name not in INTEGER_KINDS]
            if _letters([factor]) & conditioned and (factor.op != "add" or _letters(values) <= conditioned):
                return True
        return False


def _is_definition(term: Term) -> bool:
    return term.op == "eq" and term.args[0].op == "var"


def _letter(name: str) -> str:
    """A name without its indices and arguments: a condition on x_i is on x_j too, and is not on x^*."""
    return re.sub(r"_(\{([^{}]|\{[^{}]*\})*\}|\\?\w+)|(?<!\^\{)\(.*|[{} ]", "", name)


def _letters(terms: Iterable[Term]) -> set[str]:
    return {_letter(part.name) for term in terms for part in term.walk() if part.op in ("var", "opaque")}


def _discrepancy(old: Term, new: Term) -> list[Term]:
    """The factors of what a repair changes: the part that differs, and whatever multiplies it."""
    differing = [(a, b) for a, b in zip(old.args, new.args, strict=False) if a is not b]
    if old.op != new.op or len(old.args) != len(new.args) or len(differing) != 1 or old.op not in _LINEAR:
        return _factors(old)
    [(before, after)] = differing
    if old.op == "div" and before is old.args[1]:
        return _factors(old)
    beside = [arg for arg in old.args if arg is not before] if old.op not in ("eq", "add", "lambda") else []
    return [*(factor for arg in beside for factor in _factors(arg)), *_discrepancy(before, after)]


def _factors(term: Term) -> list[Term]:
    if term.op in ("mul", "div", "neg", "inner", "matmul", "outer", "pow", "norm", "transpose", "abs", "sqrt", "trace"):
        return [factor for arg in term.args for factor in _factors(arg)]
    return _factors(term.args[0].args[1]) if term.op == "sum" else [term]


def _scalars(statement: Term) -> list[Term]:
    """What a sign or a range may be put on: numbers, values of functions and opaque terms."""
    return [
        part
        for part in statement.walk()
        if part.sort == "number" and (part.op in ("var", "call") or is_opaque(part))
        if set(part.free) <= set(statement.free) and (part.op != "var" or "(" not in part.name)
    ]


def _within(symbol: Term, bounds: Range) -> list[Term]:
    low, high = bounds
    if symbol.op == "var" and symbol.kind.name in INTEGER_KINDS and high is not None:
        return [symbol >= 1]
    return [
        *([symbol > number(low)] if low is not None else []),
        *([symbol < number(high)] if high is not None else []),
    ]


def is_explained(attempts: Attempts, statement: Term, facts: Sequence[Fact], usual_only: bool = False) -> bool:
    """Whether the step seems to hold once its symbols are kept to some range."""
    numbers = _scalars(statement)
    if statement.op != "eq":
        numbers += [part for part in statement.walk() if part.op in ("norm", "inner") and part.depth < 2]
    sequences = [free for free in statement.free if free.kind.name == "sequence"]
    signed = {free: variable(free.name, "nonnegative sequence") for free in sequences}
    given = [fact.term for fact in facts]
    forms = [(statement, given)] + [
        (substitute(statement, signed), [substitute(term, signed) for term in given])
    ] * bool(signed)

    def boxes() -> Iterator[dict[Term, Range]]:
        # An equation that holds on a small range holds on a larger one, and floats would only blur it.
        count = 3 if statement.op == "eq" or usual_only else len(_UNIFORM)
        for uniform in _UNIFORM[:count]:
            yield dict.fromkeys(numbers, uniform)
        for symbol in numbers if not usual_only else ():
            for single in (*_SINGLE[: count - 2], *_UNIFORM[:3]):
                yield {symbol: single}
                yield dict.fromkeys(numbers, _POSITIVE) | {symbol: single}
                yield dict.fromkeys(numbers, _UNIT) | {symbol: single}

    for box, (form, hypotheses) in product(boxes() if numbers else [{}], forms):
        bounds = [bound for symbol, ends in box.items() for bound in _within(symbol, ends)]
        if attempts.expired:
            return True
        trial = attempts.trials.one([*hypotheses, *bounds], form, 24)
        if trial.held > 3 and not trial.failed:
            return True
    return False


def closing_hypotheses(attempts: Attempts, goal: Goal) -> list[Term]:
    """What would close an open step: signs or ranges if they are enough, or else what is left after cancelling."""
    statement, given = goal.statement, [fact.term for fact in goal.facts]
    numbers = _scalars(statement)
    slow = any(part.op in ("integral", "limit") or is_opaque(part) and part.op != "opaque" for part in statement.walk())
    for bounds in (_POSITIVE, _UNIT) if numbers and not slow and not has_loner(statement, goal.facts) else ():
        ranges = [bound for symbol in numbers for bound in _within(symbol, bounds)]
        if not attempts.trials.one([*given, *ranges], statement, 5).looks_true:
            continue
        for bound in list(ranges):
            fewer = [other for other in ranges if other is not bound]
            ranges = fewer if attempts.trials.one([*given, *fewer], statement, 12).looks_true else ranges
        added = [Fact(bound, OWN, "assume", True) for bound in ranges]
        if added and attempts.prove(goal._replace(facts=[*goal.facts, *added]), 0):
            return ranges
        break
    rest = cancelled(statement)
    return [rest] if rest is not statement else []
