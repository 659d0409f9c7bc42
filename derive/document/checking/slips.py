"""Whether a step that is false as it stands is a slip, or only lacks a hypothesis.

Most such steps are right, so the evidence asked for is strong: one small change must make the step provable, the
changed step must be one that somebody would write, and no sign or range of its symbols may explain the step as it is.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.document.checking.attempt import Attempts, Goal, Proof
from derive.document.checking.cancel import cancelled, summands
from derive.document.checking.facts import Fact
from derive.document.checking.premises import for_every_index, is_range, select, symbols
from derive.document.checking.repairs import Repair, repairs, says_nothing
from derive.document.checking.trials import is_opaque
from derive.terms import INTEGER_KINDS, Term, fresh, join, literal, make, number

_SIZE = 400
_PROOFS = 2
_LINEAR = ("eq", "add", "neg", "mul", "div", "inner", "matmul", "expect", "trace", "sum", "lambda")
Range = tuple[Fraction | None, Fraction | None]
NONNEGATIVE: Range = (Fraction(0), None)
UNIT: Range = (Fraction(0), Fraction(1))
_UNIFORM: tuple[Range, ...] = (
    NONNEGATIVE,
    UNIT,
    (Fraction(1), None),
    (Fraction(0), Fraction(1, 16)),
    (Fraction(16), None),
)
_SINGLE: tuple[Range, ...] = ((None, Fraction(0)), (Fraction(0), Fraction(1, 1000)), (Fraction(1000), None))


def scalars(statement: Term) -> list[Term]:
    """What a sign or a range may be put on: numbers, sequences, values of functions and opaque terms."""
    found = [
        part
        for part in statement.walk()
        if part.sort == "number" and (part.op in ("var", "call") or is_opaque(part))
        if set(part.free) <= set(statement.free) and (part.op != "var" or "(" not in part.name)
    ]
    return found + [free for free in statement.free if free.sort == "sequence" and not free.dims]


def within(symbol: Term, bounds: Range) -> list[Term]:
    low, high = bounds
    if symbol.sort == "sequence":
        index = fresh("i", "integer", ())
        return [make("forall", make("lambda", index, part)) for part in within(make("index", symbol, index), bounds)]
    if symbol.op == "var" and symbol.kind.name in INTEGER_KINDS and high is not None:
        return [symbol >= 1]
    return [
        *([symbol > number(low)] if low is not None else []),
        *([symbol < number(high)] if high is not None else []),
    ]


def is_explained(attempts: Attempts, statement: Term, facts: Sequence[Fact]) -> bool:
    """Whether the step seems to hold once its symbols are kept to some range."""
    numbers = scalars(statement)
    if statement.op != "eq":
        numbers += [part for part in statement.walk() if part.op in ("norm", "inner") and part.depth < 2]
    given = [fact.term for fact in facts]

    def boxes() -> Iterator[dict[Term, Range]]:
        # An equation that holds on a small range holds on a larger one, and floats would only blur it.
        count = 3 if statement.op == "eq" else len(_UNIFORM)
        for uniform in _UNIFORM[:count]:
            yield dict.fromkeys(numbers, uniform)
        for symbol in numbers:
            for single in (*_SINGLE[: count - 2], *_UNIFORM[:3]):
                yield {symbol: single}
                yield dict.fromkeys(numbers, NONNEGATIVE) | {symbol: single}
                yield dict.fromkeys(numbers, UNIT) | {symbol: single}

    for box in boxes() if numbers else ():
        bounds = [bound for symbol, ends in box.items() for bound in within(symbol, ends)]
        if attempts.expired:
            return True
        if not attempts.trials.one([*given, *bounds], statement, 3).failed:
            trial = attempts.trials.one([*given, *bounds], statement, 24)
            if trial.held > 3 and not trial.failed:
                return True
    return False


def find_repair(
    attempts: Attempts, statement: Term, facts: Sequence[Fact], chained: bool
) -> tuple[Repair, Proof] | None:
    """`chained` says that the step is a link in a longer chain, and so a calculation and not a new statement."""
    if statement.op not in ("eq", "le", "lt", "ge", "gt") or sum(1 for _ in statement.walk()) > _SIZE:
        return None
    if any(free.name == "i" and free.kind.name == "real" for free in statement.free):
        return None  # It may be the imaginary unit.
    facts = [fact for fact in facts if _may_support(fact, statement, chained)]
    ranges = select(statement, [fact for fact in facts if is_range(fact.term)])
    chosen = select(statement, facts)
    changes: list[Repair] = []
    for given in (ranges, chosen) if len(chosen) > len(ranges) else (ranges,):
        lonely = has_loner(statement, given)
        if lonely and (statement.op == "eq" or not chained):
            continue
        changes = changes or list(repairs(statement))
        given = attempts.consistent(statement, [for_every_index(statement, fact) for fact in given])
        hypotheses = [fact.term for fact in given]
        found = changes[:1] if lonely else changes
        for points in (2, 16):
            trials = attempts.trials.run(hypotheses, [repair.statement for repair in found], points)
            found = [repair for repair, trial in zip(found, trials, strict=True) if trial.looks_true]
        if any(says_nothing(repair.statement) for repair in found):
            return None
        found = [repair for repair in found if _is_telling(attempts, repair, statement, hypotheses, chained)]
        for repair in sorted(found, key=lambda repair: _size(repair.new) - _size(repair.old))[:_PROOFS]:
            goal = Goal(repair.statement, given, [])
            attempts.failures = 0
            proof = attempts.prove(goal, 0) or attempts.prove(goal, 1)
            if proof and not any(_restates(repair.statement, fact) for fact in proof.used):
                return repair, proof
    return None


def _size(term: Term) -> int:
    return 1 + sum(map(_size, term.args))


def _may_support(fact: Fact, statement: Term, chained: bool) -> bool:
    """What the text said earlier may be of other things by the same names, so a repair leans on little of it."""
    if fact.origin in ("assume", "statement") or is_range(fact.term):
        return True
    return chained and fact.term.op == "eq" and fact.term.args[0].op in ("var", "index", "call", "opaque")


def has_loner(statement: Term, facts: Sequence[Fact]) -> bool:
    """Whether a symbol occurs once and nothing is known of it, so that no change elsewhere can account for it."""
    counts: Counter[object] = Counter()
    stack = [statement]
    while stack:
        term = stack.pop()
        counts[term.name if term.op == "opaque" else term] += 1
        stack += term.args
    known = frozenset[object]().union(*(symbols(fact.term) for fact in facts if not is_range(fact.term)))
    return any(counts[symbol] == 1 for symbol in symbols(statement) - known)


def _is_telling(attempts: Attempts, repair: Repair, statement: Term, hypotheses: list[Term], chained: bool) -> bool:
    """Many changes loosen an inequality until it is true, and say nothing of what its author meant."""
    if any(part.op in ("call", "opaque", "grad") and repair.old in part.args for part in statement.walk()):
        return False  # The function may be even, periodic or homogeneous.
    rest = cancelled(statement)
    if any(literal(side) is not None or side.op == "zero" for side in statement.args) and statement.op != "eq":
        return False
    if statement.op == "eq":
        return bool(rest.free)
    if repair.change == "direction":
        return True
    if attempts.trials.one(hypotheses, make("eq", *repair.statement.args)).looks_true:
        return True
    return chained and repair.change in ("sign", "exponent") and _is_tight(attempts, repair, statement, hypotheses)


def _is_tight(attempts: Attempts, repair: Repair, statement: Term, hypotheses: list[Term]) -> bool:
    """Whether the repaired inequality needs the changed summand at about its present size."""
    old = {part for side in statement.args for part in summands(side)}
    sides = [summands(side) for side in repair.statement.args]
    scaled = [
        make(statement.op, *(join("add", [part if part in old else part * scale for part in side]) for side in sides))
        for scale in (Fraction(2, 3), Fraction(3, 2))
    ]
    return any(trial.failed for trial in attempts.trials.run(hypotheses, scaled, 24))


def _restates(repaired: Term, fact: Fact) -> bool:
    """A formula that differs a little from an earlier one is more often a variant of it than a miscopy."""
    return (
        fact.origin != "assume"
        and len(fact.term.args) == 2
        and fact.term.op in ("eq", "le", "lt", "ge", "gt")
        and any(
            all(
                a.sort == b.sort and a.dims == b.dims and says_nothing(make("eq", a, b))
                for a, b in zip(repaired.args, sides, strict=True)
            )
            for sides in (fact.term.args, fact.term.args[::-1])
        )
    )


def discrepancy(old: Term, new: Term) -> list[Term]:
    """The factors of what a repair changes: the part that differs, and whatever multiplies it."""
    differing = [(a, b) for a, b in zip(old.args, new.args, strict=False) if a is not b]
    if old.op != new.op or len(old.args) != len(new.args) or len(differing) != 1 or old.op not in _LINEAR:
        return _factors(old)
    [(before, after)] = differing
    if old.op == "div" and before is old.args[1]:
        return _factors(old)
    beside = [arg for arg in old.args if arg is not before] if old.op not in ("eq", "add", "lambda") else []
    return [*(factor for arg in beside for factor in _factors(arg)), *discrepancy(before, after)]


def _factors(term: Term) -> list[Term]:
    if term.op in ("mul", "div", "neg", "inner", "matmul", "outer", "pow", "norm", "transpose", "abs", "sqrt", "trace"):
        return [factor for arg in term.args for factor in _factors(arg)]
    return _factors(term.args[0].args[1]) if term.op == "sum" else [term]


def escaped_index(statement: Term) -> str:
    """An index that a sum binds on the left, and that stands free as a factor or a summand on the right."""
    left, right = statement.args[:2]
    bound = {part.args[0].args[0].name for part in left.walk() if part.op == "sum"}
    averaged = any(part.op in ("expect", "variance", "cov", "prob") or is_opaque(part) for part in statement.walk())
    if (
        averaged
        or statement.op != "eq"
        or not all(any(p.op == "sum" for p in part.walk()) for part in summands(left)[:1])
    ):
        return ""
    free = {each.name for each in left.free}
    return next((each.name for each in right.free if each.name in bound - free), "")
