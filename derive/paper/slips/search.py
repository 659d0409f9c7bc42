"""Whether a step that is false as it stands is a slip, or only lacks a hypothesis.

Most such steps are right, so the evidence asked for is strong: one small change must make the step provable, the
changed step must be one that somebody would write, and `reservations` must find nothing to explain the step as it is.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from derive.paper.check.attempt import Attempts, StepGoal, StepProof
from derive.paper.check.differences import size, summands, without_shared
from derive.paper.check.facts import Fact, is_range
from derive.paper.check.premises import connected, fitting, ranges_of, unrelated_symbols
from derive.paper.check.trials import is_opaque
from derive.paper.model.premises.context import Origin
from derive.paper.slips.repairs import Repair, repairs, says_nothing
from derive.terms import Term, having, join, make

_SIZE = 400
_PROOFS = 2
_ROOMY = 14
"""In a smaller equation than this, a symbol more or less is no small change."""


def find_repair(
    attempts: Attempts, statement: Term, facts: Sequence[Fact], chained: bool
) -> tuple[Repair, StepProof] | None:
    """`chained` says that the step is a link in a longer chain, and so a calculation and not a new statement."""
    if statement.op not in ("eq", "le", "lt", "ge", "gt") or sum(1 for _ in statement.walk()) > _SIZE:
        return None
    if any(free.name == "i" and free.kind.name == "real" for free in statement.free):
        return None  # It may be the imaginary unit.
    if any(part.op == "opaque" and part.name.startswith(r"\begin") for part in statement.walk()):
        return None  # A table may be any notation, such as a binomial coefficient.
    facts = [fact for fact in facts if _may_support(fact, statement, chained)]
    ranges = ranges_of([statement], facts)
    chosen = connected(statement, [fact for fact in facts if fact.origin is Origin.COMMENT]) + fitting(statement, facts)
    chosen = list(dict.fromkeys([*chosen, *ranges_of([statement, *(fact.term for fact in chosen)], facts)]))
    changes: list[Repair] = []
    for given in (ranges, chosen) if len(chosen) > len(ranges) else (ranges,):
        unrelated = unrelated_symbols(statement, given)
        if unrelated and (statement.op == "eq" or not chained):
            continue
        changes = changes or list(repairs(statement))
        given = attempts.consistent(statement, given)
        hypotheses = [fact.term for fact in given]
        found = changes[:1] if unrelated else changes
        for points in (2, 16):
            trials = attempts.trials.run(hypotheses, [repair.statement for repair in found], points)
            found = [repair for repair, trial in zip(found, trials, strict=True) if trial.looks_true]
        if any(says_nothing(repair.statement) for repair in found):
            return None
        found = [repair for repair in found if _is_telling(attempts, repair, statement, hypotheses, chained)]
        for repair in sorted(found, key=lambda repair: size(repair.new) - size(repair.old))[:_PROOFS]:
            goal = StepGoal(repair.statement, given)
            attempts.failures = 0
            proof = attempts.prove(goal, 0) or attempts.prove(goal, 1)
            if proof and not any(_restates(repair.statement, fact) for fact in proof.used):
                return repair, proof
    return None


def _may_support(fact: Fact, statement: Term, chained: bool) -> bool:
    """What the text said earlier may be of other things by the same names, so a repair leans on little of it."""
    if fact.origin is Origin.COMMENT or is_range(fact.term):
        return True
    if fact.term.op == "eq" and not fact.term.args[1].free:
        return False  # Where a symbol is 0 or 1, many changes do no harm.
    defines = fact.term.op == "eq" and fact.term.args[0].op in ("var", "index", "call", "opaque")
    return fact.origin is Origin.HYPOTHESIS or (chained and defines)


def _is_telling(attempts: Attempts, repair: Repair, statement: Term, hypotheses: list[Term], chained: bool) -> bool:
    """Many changes loosen an inequality until it is true, and say nothing of what its author meant."""
    if any(part.op in ("call", "opaque", "grad") and repair.old in part.args for part in statement.walk()):
        return False  # The function may be even, periodic or homogeneous.
    for operator in _around(statement, repair.statement):
        if operator.op in ("limit", "prob", "chance", "opaque") or (
            operator.op in having("restricted") and repair.change == "sign"
        ):
            return False  # An argmin or a limit may not feel the change, nor an average over signs.
    rest = without_shared(statement)
    if not all(side.free for side in statement.args):
        return False  # It is a condition or a bound, and no calculation.
    if statement.op == "eq":
        return bool(rest.free) and (repair.change != "symbol" or size(rest) >= _ROOMY)
    if repair.change == "direction":
        return True
    if attempts.trials.one(hypotheses, make("eq", *repair.statement.args)).looks_true:
        return True
    return chained and repair.change in ("sign", "exponent") and _is_tight(attempts, repair, statement, hypotheses)


def _around(old: Term, new: Term) -> Iterator[Term]:
    """The operators that enclose a change."""
    while (old.op, old.data, len(old.args)) == (new.op, new.data, len(new.args)):
        differing = [(a, b) for a, b in zip(old.args, new.args, strict=True) if a is not b]
        if len(differing) != 1:
            return
        yield old
        [(old, new)] = differing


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
        fact.origin is not Origin.COMMENT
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


def escaped_index(statement: Term) -> str:
    """An index that a sum binds on the left, and that stands free as a factor or a summand on the right."""
    left, right = statement.args[:2]
    bound = {part.args[0].args[0].name for part in left.walk() if part.op == "sum"}
    averaged = any(part.op in ("expect", "variance", "cov", "prob") or is_opaque(part) for part in statement.walk())
    if averaged or statement.op != "eq" or not all(part.has("sum") for part in summands(left)[:1]):
        return ""
    free = {each.name for each in left.free}
    return next((each.name for each in right.free if each.name in bound - free), "")
