"""The reasons to hold back a repair, each with its name. docs/benchmarks.md says what each buys.

Most steps that are false as they stand are right, and use a fact that was not found. Among hundreds of small changes,
one may then make the step true by chance.
"""

import re
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from derive.paper.check.differences import COMPARISONS, size, without_shared
from derive.paper.check.premises import unrelated_symbols
from derive.paper.model.premises.context import Origin
from derive.paper.model.roles import Role
from derive.paper.slips.cases import WIDE, Case, Strength, differing_parts
from derive.paper.slips.conditions import is_explained
from derive.paper.slips.repairs import OF_SYMBOLS, Change
from derive.paper.slips.triviality import says_nothing
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import TRANSPOSES, bracket_in
from derive.terms import Term, having, literal, make, zero

_FEW_WORLDS = 8
_RIVALS = 8
_WITNESSES = 2
_NAME = 4
"""A side smaller than this is a name, such as E[X] or f(x)."""


def is_unfit(node: Node, statement: Term) -> bool:
    """Whether the step may not mean what it was read as, so that no repair of it is looked for."""
    pairs = (pair for run in node.walk() if run.kind == "run" for pair in pairwise(run.args))
    operates = any(
        name.kind == "name" and name.text in ("d", "D", r"\mathrm{d}") and _holds_one(item) for name, item in pairs
    )
    is_complex = any(free.name == "i" and free.kind.name == "real" for free in statement.free)
    is_algebra = any(part.dims for part in statement.walk()) or any(part.text in TRANSPOSES for part in node.walk())
    is_identity = is_algebra and any(re.fullmatch(r"I(_.*)?", free.name) for free in statement.free)
    is_table = any(part.op == "opaque" and part.name.startswith(r"\begin") for part in statement.walk())
    derived = (part.args[0] for part in statement.walk() if part.op == "diff" and part.args[0].op == "lambda")
    varies = any(function.args[0] not in function.args[1].free for function in derived)  # As y does in dy/dx.
    applied = {part.name.partition("(")[0] for part in statement.walk() if part.op == "opaque"}
    is_split = any(free.dims and free.name in applied for free in statement.free)  # As Q is in |Q(s, a)| <= ||Q||.
    return operates or is_complex or is_identity or is_table or varies or is_split


def _holds_one(item: Node) -> bool:
    return bool((bracket := bracket_in(item)) and bracket.args[0].kind != "list")


def _trivial(case: Case) -> bool:
    """A change makes the two sides the same, or all the terms of a sum. The step may then be the very substitution
    that the change undoes."""
    if _constant_sums(case.new) > _constant_sums(case.old):
        return True
    return says_nothing(case.new) or (any(says_nothing(each.statement) for each in case.rivals) and not case.mends_next)


def _constant_sums(term: Term) -> int:
    """Each time that one is written counts."""
    is_constant = term.op == "sum" and term.args[0].args[0] not in term.args[0].args[1].free
    return is_constant + sum(_constant_sums(arg) for arg in term.args if arg.has("sum"))


def _loosened(case: Case) -> bool:
    """Many changes loosen an inequality until it is true, and say nothing of what its author meant."""
    if case.is_exact or case.change is Change.DIRECTION or case.mends_next:
        return False
    if case.change is Change.BOUND:
        return not _touches(case)
    # With no fact behind it, a new factor or symbol only makes some other inequality that is true.
    return not (case.is_tight and (case.is_slight or case.needed or case.keeps_next))


def _touches(case: Case) -> bool:
    """Whether the sides meet where a symbol is 0, as they do once a term has been dropped."""
    attempts, goal = case.search.attempts, case.mended.goal
    numbers = [free for free in goal.statement.free if free.sort == "number"]
    given = [fact.term for fact in goal.facts]
    return any(attempts.trials.one([*given, make("eq", free, 0)], case.mended.before).looks_true for free in numbers)


def _condition(case: Case) -> bool:
    """With a mere number on one side, or with no symbol left, it sets a condition and is no calculation."""
    closed = not case.old.free and case.old.has("integral", "sum", "limit")
    return not closed and not (all(side.free for side in case.old.args) and without_shared(case.old).free)


def _small(case: Case) -> bool:
    """In a short relation, or in an inequality, another symbol makes another statement."""
    return case.change in (*OF_SYMBOLS, Change.INDEX) and not case.search.is_roomy


def _cancelled(case: Case) -> bool:
    """The change makes a symbol cancel that only one side has. A fact about that symbol was more likely used."""
    left, right = (set(side.free) for side in case.mended.goal.statement.args[:2])
    known = {free for fact in case.needed for free in fact.term.free}
    known |= {free for free in case.new.free if free.name in case.search.sizes}
    _, changed = case.changed
    is_slight = case.change in (Change.SIGN, Change.NUMBER, Change.DIRECTION, Change.BOUND)
    return case.is_exact and not is_slight and bool((left ^ right) & set(changed.free) - known)


def _unfelt(case: Case) -> bool:
    """A function may be even, periodic or homogeneous, and a limit or a minimiser may not feel the change. A term
    that is left out under an integral or a mean may add up to nothing."""
    *around, changed = [case.old, *(old for old, _ in differing_parts(case.old, case.new))]
    if any("field" in free.kind.name for free in changed.free):
        return True  # What is measurable is said in words.
    around = around[:-1] if changed.sort == "function" else around
    blind = ("limit", "prob", "chance", "opaque", *("call", "grad") * (case.change is not Change.INDEX))
    ranges = (each.args[0].args[0] for each in around if each.op in having("restricted"))
    is_mirrored = case.change is Change.SIGN and any(bound in changed.free for bound in ranges)
    is_dropped = case.mended.repair.side == 0 and changed.op == "add" and case.changed[1] in changed.args
    blind += ("integral", "expect", *having("restricted")) * is_dropped
    return is_mirrored or any(each.op in blind for each in around)


def _variant(case: Case) -> bool:
    """A formula that differs a little from an earlier one is more often a variant of it than a miscopy."""
    new = case.new
    return any(
        all(
            a.sort == b.sort and a.dims == b.dims and says_nothing(make("eq", a, b))
            for a, b in zip(new.args, sides, strict=True)
        )
        for fact in (*case.needed, *case.mended.goal.unfolded)
        if fact.origin is not Origin.COMMENT and fact.term.op in COMPARISONS and not fact.cited
        for sides in (fact.term.args, fact.term.args[::-1])
    )


def _reused(case: Case) -> bool:
    """It gives a name a value that differs from an earlier one. Examples use a name again for something else."""
    changed = case.mended.repair.side
    if changed is not None and case.change is Change.LETTER and size(case.old.args[changed]) < _NAME:
        return True
    names = [side for side in case.old.args[:2] if side.op in ("var", "call", "index")]
    earlier = [
        fact for fact in case.needed if fact.origin not in (Origin.COMMENT, Origin.HYPOTHESIS) and not fact.cited
    ]
    earlier += case.mended.goal.unfolded if case.old.args[0] in names and not case.search.task.chained else ()
    is_given = any(name in fact.term.args for fact in earlier for name in names)
    return is_given and case.search.task.role is not Role.CONCLUSION


def _special_value(case: Case) -> bool:
    """Where a symbol is 0 or 1, or where the facts make both sides vanish, many changes do no harm."""
    goal = case.mended.goal
    facts, left = (*case.needed, *goal.unfolded), goal.statement.args[0]
    if (
        facts
        and all(side.free for side in case.new.args)
        and case.looks_true(make("eq", left, zero(left.dims)), goal.facts)
    ):
        return True
    return any(
        fact.origin is not Origin.COMMENT
        and fact.term.op == "eq"
        and fact.term.args[0].op == "var"
        and not fact.term.args[1].free
        for fact in facts
    )


def _cited(case: Case) -> bool:
    """An inequality that cites something which was not applied may rest on that, however it looks without."""
    task = case.search.task
    applied = any(fact.cited for fact in case.needed) and not task.context.cites_unread
    return (
        case.old.op != "eq"
        and not task.chained
        and not applied
        and any(not name.isalpha() for name in task.context.cites)
    )


def _is_in_a_coefficient(case: Case) -> bool:
    """Of a long equation. To save that, a condition would have to make the term vanish, and who would then write it?"""
    return case.change in (Change.SIGN, Change.NUMBER) and case.old.op == "eq" and case.length >= WIDE


def _is_a_bare_constant(case: Case) -> bool:
    """Another numeral makes a long inequality tight, and proved with no fact at all. That is what was derived."""
    is_in_a_bound = case.old.op != "eq" and case.change is Change.NUMBER and case.length >= WIDE
    return is_in_a_bound and not case.needed and case.reaches(Strength.SHARP)


def _unread_condition(case: Case) -> bool:
    if _is_in_a_coefficient(case) or _is_a_bare_constant(case):
        return False
    is_algebra = case.is_exact and case.search.is_roomy and case.change not in OF_SYMBOLS
    is_algebra |= case.change is Change.BOUND
    return case.conditions.may_account_for(case.old, case.new, is_algebra) or _is_left_alone(case)


def _is_left_alone(case: Case) -> bool:
    """A factor comes or goes before a symbol that has an unread condition, such as being its fixed point. Or its
    square does, and it may be binary."""
    if case.change is Change.EXPONENT:
        return any(part.op == "var" and case.conditions.binding_on(part) for part in case.changed)
    return case.change is Change.FACTOR and any(part.op == "var" and case.conditions.on(part) for part in case.changed)


def _other_reading(case: Case) -> bool:
    """The step holds in all the worlds of some reading, or of some of the facts. If it fails once the repair's facts
    are added to those, the worlds were too few."""
    search = case.search
    sure = (goal for goals in (*search.readings, [search.run.goal]) for goal in goals if search.worlds.is_sure(goal))
    return any(not search.worlds.fails(goal._replace(facts=[*goal.facts, *case.needed])) for goal in sure)


def _untried(case: Case) -> bool:
    """Under all the facts that were found, it was not seen to fail."""
    return not all(map(case.search.worlds.fails, case.readings))


def _unmet(case: Case) -> bool:
    """The text constrains the symbols of the step, as with Q^T Q = I, and no counterexample meets that."""
    met = {fact.term for fact in case.search.premises}
    equations = (fact.term for fact in case.search.ways.facts if fact.term.op == "eq" and fact.term not in met)
    constraints = [term for term in equations if term.args[0].free and not term.args[1].free]
    if not (constraints := [term for term in constraints if {*term.free} <= {*case.old.free}]):
        return False
    given = [*(fact.term for fact in case.needed), *constraints]
    return case.search.attempts.decide(case.mended.before, given).verdict != "refuted"


def _range(case: Case) -> bool:
    """The step holds once its symbols are kept to some range. Points that meet all the facts may be too rare, so the
    usual ranges are also tried with only those that the repair needs."""
    if case.change is Change.DIRECTION and sum(map(_hides_a_sign, case.old.args)) == 1:
        return True  # The sides are equal where that sign is the right one.
    attempts, usual_only = case.search.attempts, _is_in_a_coefficient(case) or case.reaches(Strength.SHARP)
    bare = is_explained(attempts, case.mended.before, case.needed, usual_only=True)
    failing = (goal for goal in case.readings if case.search.worlds.fails(goal))
    return bare or any(is_explained(attempts, goal.statement, goal.facts, usual_only) for goal in failing)


def _hides_a_sign(side: Term) -> bool:
    """Whether it has an absolute value, or the root of a product with a square in it."""
    under_roots = (each for part in side.walk() if part.op == "sqrt" for each in part.args[0].flattened("mul", "div"))
    return side.has("abs") or any(each.op == "pow" and literal(each.args[1]) == 2 for each in under_roots)


def _unproved(case: Case) -> bool:
    """An equation that holds in many worlds is seldom false, but an inequality may be. That is left unproved only if
    its worlds were computed from definitions, and so are typical, and if more speaks for it than that it holds."""
    is_witnessed = case.mended.in_run and case.search.run.witnesses >= _WITNESSES and case.change not in OF_SYMBOLS
    is_telling = case.is_exact or (
        (is_witnessed or case.mends_next or case.change is Change.DIRECTION)
        and all(fact.defines or fact.term.op == "eq" for fact in case.needed)
        and not unrelated_symbols(case.mended.before, case.needed)
    )
    is_sure = case.mended.worlds >= _FEW_WORLDS and len(case.rivals) <= _RIVALS and is_telling
    # In the few outcomes of a trial, a mean given one thing is often that given another.
    return (not is_sure or case.new.has(*having("conditional"))) and not case.proof


class Reservation(NamedTuple):
    applies: Callable[[Case], bool]
    yields_to: Strength | None
    """The least strength of a repair that outweighs it."""

    def holds(self, case: Case) -> bool:
        return self.applies(case) and not (self.yields_to and case.reaches(self.yields_to))


_WEAKNESSES = {"trivial": _trivial, "loosened": _loosened}
DOUBTS = {
    "condition": Reservation(_condition, Strength.CORROBORATED),
    "cancelled": Reservation(_cancelled, Strength.CORROBORATED),
    "unfelt": Reservation(_unfelt, Strength.CORROBORATED),
    "breaks-next": Reservation(lambda case: case.breaks_next and not case.is_exact, None),
    "variant": Reservation(_variant, Strength.CORROBORATED),
    "reused": Reservation(_reused, Strength.CORROBORATED),
    "special-value": Reservation(_special_value, Strength.CORROBORATED),
    "cited": Reservation(_cited, Strength.TELLING),
    "unread-condition": Reservation(_unread_condition, Strength.TELLING),
    "unmet": Reservation(_unmet, Strength.CORROBORATED),
    "other-reading": Reservation(_other_reading, Strength.TELLING),
    "small": Reservation(_small, Strength.SHARP),
    "untried": Reservation(_untried, Strength.SHARP),
    "unproved": Reservation(_unproved, None),
    "range": Reservation(_range, Strength.CORROBORATED),
}
"""Those that cost least to test come first."""


def weakness(case: Case) -> str:
    """Why the repair is none that the author can have meant, even if the step is false."""
    return next((name for name, applies in _WEAKNESSES.items() if applies(case)), "")


def reason_to_hold(case: Case) -> str:
    """Why the step may be right as it stands."""
    return next((name for name, doubt in DOUBTS.items() if doubt.holds(case)), "")
