"""Why a step that is false as it stands may still be right: an unread condition, or a range for its symbols."""

import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product

from derive.paper.check.attempt import Attempts
from derive.paper.check.differences import without_shared
from derive.paper.check.facts import AVERAGES, Fact, is_range
from derive.paper.check.trials import is_opaque
from derive.paper.model.premises.context import Origin, UnreadCondition
from derive.terms import INTEGER_KINDS, Term, literal, number, substitute, variable
from derive.terms.randomness import is_random

Range = tuple[Fraction | None, Fraction | None]
POSITIVE: Range = (Fraction(0), None)
UNIT: Range = (Fraction(0), Fraction(1))
_UNIFORM: tuple[Range, ...] = (
    POSITIVE,
    UNIT,
    (Fraction(1), None),
    (Fraction(0), Fraction(1, 16)),
    (Fraction(16), None),
)
_SINGLE: tuple[Range, ...] = ((None, Fraction(0)), (Fraction(0), Fraction(1, 1000)), (Fraction(1000), None))
_SMALL = re.compile(r"\\(alpha|beta|gamma|delta|(var)?epsilon|eta|theta|rho|tau|mu)(?![a-z])|[hpq](?![a-z])")
_LINEAR = ("eq", "add", "neg", "mul", "div", "inner", "matmul", "expect", "trace", "sum", "lambda")


class UnreadConditions:
    """What the text says of a step's symbols, and that is not among its hypotheses."""

    def __init__(self, unread: Sequence[UnreadCondition], facts: Sequence[Fact]) -> None:
        comments = [fact.term for fact in facts if fact.origin is Origin.COMMENT and not is_range(fact.term)]
        defined = _letters(fact.term.args[0] for fact in facts if _is_definition(fact.term))
        # A comment on a symbol is taken to put the words about it in formulas, the more surely if it constrains it.
        mentioned = defined | _letters(comments)
        constrained = defined | _letters(term for term in comments if not _is_definition(term))
        self.unread: list[tuple[UnreadCondition, set[str]]] = []
        self.doubtful: set[str] = set()
        for each in unread:
            letters = set(map(_letter, each.names))
            self.unread.append((each, letters - mentioned if each.worded else letters))
            self.doubtful |= letters - (constrained if each.binding else mentioned) if each.worded else letters
        binding = self.doubtful & set[str]().union(*(map(_letter, each.names) for each in unread if each.binding))
        definitions = [fact.term for fact in facts if _is_definition(fact.term)]
        self.doubtful |= _letters(term.args[0] for term in definitions if _letters([term]) & binding)

    @property
    def has_unread_comment(self) -> bool:
        return not all(each.worded for each, _ in self.unread)

    def on(self, statement: Term) -> set[str]:
        return self.doubtful & _letters([statement])

    def binding_on(self, statement: Term) -> set[str]:
        averaged = statement.has(*AVERAGES, "opaque")
        binding = [letters for each, letters in self.unread if each.binding and (averaged or not each.distribution)]
        return set[str]().union(*binding) & _letters([statement])

    def may_account_for(self, statement: Term, repaired: Term, is_algebra: bool = False) -> bool:
        """Whether one of them could make a step right without its repair.

        In an equation it would have to make a factor of the difference vanish. A condition on x^* alone cannot do so
        to x_t - x^*, though it can to f'(x^*). In plain algebra, words on a number or on inverted matrices are
        taken to give only a range: an equation would have been written as one.
        """
        conditioned = self.binding_on(without_shared(statement)) | self.binding_on(without_shared(repaired))
        if statement.op != "eq":
            return bool(conditioned)
        factors = _discrepancy(statement, repaired)
        ranged = ("number", "sequence", *["matrix"] * any(factor.op == "inv" for factor in factors))
        for factor in factors:
            values = [free for free in factor.free if free.sort != "function" and free.kind.name not in INTEGER_KINDS]
            if is_algebra and all(free.sort in ranged and not is_random(free) for free in factor.free):
                continue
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


def scalars(statement: Term) -> list[Term]:
    """What a sign or a range may be put on: numbers, values of functions and opaque terms."""
    return [
        part
        for part in statement.walk()
        if part.sort == "number" and (part.op in ("var", "call") or is_opaque(part))
        if set(part.free) <= set(statement.free) and (part.op != "var" or "(" not in part.name)
    ]


def within(symbol: Term, bounds: Range) -> list[Term]:
    low, high = bounds
    if symbol.op == "var" and symbol.kind.name in INTEGER_KINDS and high is not None:
        return [symbol >= 1]
    return [
        *([symbol > number(low)] if low is not None else []),
        *([symbol < number(high)] if high is not None else []),
    ]


def _customary(symbol: Term) -> Range:
    """Rates, tolerances and probabilities are often taken to be small without a word, and other constants large."""
    if symbol.op != "var":
        return POSITIVE
    return UNIT if _SMALL.match(symbol.name) else (Fraction(1), None)


def _is_analytic(term: Term) -> bool:
    """In its numbers. The values of a function and of its gradient are as free as a variable."""
    if term.op == "pow":
        power, base = literal(term.args[1]), term.args[0]
        is_square = base.op == "norm" and power is not None and power % 2 == 0
        return power is not None and power.denominator == 1 and _is_analytic(base.args[0] if is_square else base)
    plain = ("var", "num", "index", "transpose", "inv", "det", "exp", "sin", "cos", "call", "grad")
    return term.op in (*_LINEAR, *plain) and all(map(_is_analytic, term.args))


def is_explained(attempts: Attempts, statement: Term, facts: Sequence[Fact], usual_only: bool = False) -> bool:
    """Whether the step seems to hold once its symbols are kept to some range."""
    if statement.op == "eq" and _is_analytic(statement):
        return False  # It would then hold everywhere.
    numbers = scalars(statement)
    if statement.op != "eq":
        numbers += [part for part in statement.walk() if part.op in ("norm", "inner") and part.depth < 2]
    sequences = [free for free in statement.free if free.kind.name == "sequence"]
    signed = {free: variable(free.name, "nonnegative sequence") for free in sequences}
    given = [fact.term for fact in facts]
    forms = [(statement, given)] + [
        (substitute(statement, signed), [substitute(term, signed) for term in given])
    ] * bool(signed)

    def boxes() -> Iterator[dict[Term, Range]]:
        if usual_only:
            yield dict.fromkeys(numbers, POSITIVE)
            yield {each: _customary(each) for each in numbers}
            return
        # An equation that holds on a small range holds on a larger one, and floats would only blur it.
        count = 3 if statement.op == "eq" else len(_UNIFORM)
        for uniform in _UNIFORM[:count]:
            yield dict.fromkeys(numbers, uniform)
        for symbol in numbers:
            for single in (*_SINGLE[: count - 2], *_UNIFORM[:3]):
                yield {symbol: single}
                yield dict.fromkeys(numbers, POSITIVE) | {symbol: single}
                yield dict.fromkeys(numbers, UNIT) | {symbol: single}

    for box, (form, hypotheses) in product(boxes() if numbers else [{}], forms):
        bounds = [bound for symbol, ends in box.items() for bound in within(symbol, ends)]
        if attempts.expired:
            return True
        trial = attempts.trials.contested([*hypotheses, *bounds], form)
        if trial.held > 3 and not trial.failed:
            return True
    return False
