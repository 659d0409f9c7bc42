"""What holds from each index to the next, as a hypothesis over a range, so that the prover can unroll it by induction.

The range starts at the first member that the text names, and stops at the last one that the step does.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.paper.check.differences import pieces
from derive.paper.check.facts import Fact
from derive.paper.check.instances import at_values, shifted, split_shift, usable_variables
from derive.paper.check.premises import symbols
from derive.paper.check.steps import USUAL
from derive.paper.model.premises.context import Origin
from derive.terms import INTEGER_KINDS, Term, at, fresh, join, literal, make, number

_NEW_SYMBOLS = 1
"""How many symbols a recurrence may have that the step and the first members lack."""


class Recurrence(NamedTuple):
    fact: Fact
    counter: Term
    family: Term
    shifts: list[int]
    """The members that it relates, by their distance from the counter."""


def _members(terms: Sequence[Term]) -> Iterator[tuple[Term, Term, int]]:
    for part in (part for term in terms for part in term.walk() if part.op == "index"):
        yield part.args[0], *split_shift(part.args[1])


def _recurrence(fact: Fact, families: Sequence[Term]) -> Recurrence | None:
    members = list(_members([fact.term, *fact.needs]))
    for counter in (each for each in usable_variables(fact) if each.kind.name in INTEGER_KINDS):
        for family in families:
            shifts = sorted({shift for other, base, shift in members if other is family and base is counter})
            if len(shifts) > 1:
                return Recurrence(fact, counter, family, shifts)
    return None


def _at_start(fact: Fact) -> Fact:
    """What is claimed in a case such as t = 1, at that value."""
    cases = [need.args for need in fact.needs if need.op == "eq" and literal(need.args[1]) is not None]
    values = {name: value for name, value in cases if name in usable_variables(fact)}
    return at_values(fact, values) if values else fact


def _starts(term: Term, family: Term) -> list[int]:
    values = (literal(base) for other, base, _ in _members([term]) if other is family)
    return [int(value) for value in values if value is not None]


def increments(statement: Term, facts: Sequence[Fact]) -> Iterator[Fact]:
    """S[t] = S[t - 1] + X[t], where S is defined as a sum and the step has both. The prover is yet to confirm it."""
    members = dict.fromkeys(part for part in statement.walk() if part.op == "index")
    for fact in (fact for fact in facts if fact.defines and not fact.needs and fact.term.args[1].op == "sum"):
        head = fact.term.args[0]
        is_running = head.op == "index" and head.args[1] in fact.general and head.args[1] is fact.term.args[1].args[2]
        for member in (each for each in members if is_running and each.args[0] is head.args[0]):
            base, shift = split_shift(member.args[1])
            if (earlier := make("index", head.args[0], shifted(base, shift - 1))) in members:
                both = [at_values(fact, {head.args[1]: each.args[1]}) for each in (member, earlier)]
                function, low, high = both[0].term.args[1].args
                support = (*both, Fact(high >= low, USUAL, Origin.USUAL))
                yield fact._replace(term=make("eq", member, earlier + at(function, high)), general=(), support=support)


def _defined_start(family: Term, facts: Sequence[Fact]) -> list[Fact]:
    """The first member of a family that is defined from others, with what is said of theirs."""
    for fact in (fact for fact in facts if fact.defines and not fact.needs and fact.term.args[0].op == "index"):
        (own, counter), sources = fact.term.args[0].args, {each for each, *_ in _members(fact.term.args[1:])}
        said = [each for each in facts if not each.needs and any(_starts(each.term, one) for one in sources)]
        if own is family and counter in fact.general and said:
            start = min(place for each in said for one in sources for place in _starts(each.term, one))
            return [at_values(fact, {counter: number(start)}), *said]
    return []


def unrollings(statement: Term, facts: Sequence[Fact]) -> Iterator[list[Fact]]:
    """For each recurrence that may carry a step from a first member to a later one, the hypotheses that say so."""
    ends = {
        family: (base, shift)
        for family, base, shift in sorted(_members([statement]), key=lambda member: member[2])
        if base in statement.free and base.kind.name in INTEGER_KINDS
    }
    # The fewer parts a recurrence has that the step lacks, the likelier it is the one.
    operators = {part.op for part in statement.walk()}
    general = sorted(
        (fact for fact in facts if fact.general and ends),
        key=lambda fact: len({part.op for part in pieces(fact.term)} - operators),
    )
    found = (_recurrence(fact, list(ends)) for fact in general)
    for fact, counter, family, shifts in filter(None, found):
        first = [each for each in map(_at_start, facts) if not each.needs and _starts(each.term, family)]
        first = first or _defined_start(family, facts)
        first = [each for each in first if all(free.kind.name not in INTEGER_KINDS for free in each.term.free)][:3]
        terms = [statement, *(each.term for each in first)]
        starts = [start for term in terms for start in _starts(term, family)]
        known = frozenset[object]().union(*map(symbols, terms))
        if not starts or len(symbols(fact.term) - known) > _NEW_SYMBOLS:
            continue
        index = fresh("k", "integer", [free for term in (fact.term, *fact.needs, *terms) for free in term.free])
        law = at_values(fact, {counter: index})
        body = make("implies", join("and", law.needs), law.term) if law.needs else law.term
        last, shift = ends[family]
        low, high = min(starts) - shifts[0], shifted(last, shift - shifts[-1])
        yield [
            law._replace(term=make("forall", make("lambda", index, body), low, high), needs=(), defines=False),
            *first,
            Fact(last >= min(starts) - min(0, shift), USUAL, Origin.USUAL),
        ]
