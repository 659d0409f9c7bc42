"""Runs the paper: the worlds in which its definitions and update rules are executed under all that it assumes.

What the text says for every index becomes a hypothesis over a stretch of indices, from the first member that it names
to just past those of the step. The numeric side computes a recursion member by member, and moves the free inputs until
the assumptions hold. The earlier steps are then evaluated there, as witnesses that this is the run that was meant.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.paper.check.attempt import StepGoal, fits
from derive.paper.check.facts import Fact, is_choice, is_range
from derive.paper.check.goals import Goals
from derive.paper.check.instances import at_values, shifted, split_shift, usable_variables, written_out
from derive.paper.check.premises import connected, symbols
from derive.paper.check.steps import USUAL
from derive.paper.model.premises.context import Origin
from derive.terms import INTEGER_KINDS, TRUE, InputError, Term, fresh, join, literal, make, number

_GRANTED, _CLAIMED = 14, 8
"""How many facts of each sort a run takes."""


class Execution(NamedTuple):
    goal: StepGoal
    """The step with its definitions written out, under all the facts that the worlds satisfy."""
    witnesses: int
    """How many earlier steps hold in these worlds without being made to, and do not hold in others."""
    is_faithful: bool
    """Whether the worlds meet all that was assumed, and every earlier step came out true in them."""

    def determines(self, statement: Term) -> bool:
        """Whether a recursion computes a symbol of the step from a known start, and from just the step's others."""
        own, terms = symbols(statement), [statement, *(fact.term for fact in self.goal.facts)]
        started = {family for family, base, _ in _members(terms) if literal(base) is not None}
        rules = [fact.term for fact in self.goal.facts if fact.defines and fact.term.op == "forall"]
        computed = {family for rule in rules for family, _, shift in _members([rule]) if shift} & own
        inputs = frozenset[object]().union(*(symbols(rule) for rule in rules if symbols(rule) & computed))
        return bool(computed) and computed <= started and inputs == own


def run_of(ways: Goals, statement: Term) -> Execution:
    trial, (longer, unfolded) = ways.attempts.trial, ways.in_full(statement)
    stretch = _Indices(longer, ways.facts)
    waiting = sorted(_related(ways, statement, stretch), key=lambda forms: _rank(forms[0]))
    granted = [forms for forms in waiting if forms[0].origin is not Origin.CLAIM][:_GRANTED]
    claimed = [forms for forms in waiting if forms[0].origin is Origin.CLAIM][:_CLAIMED]
    ranges = [*stretch.bounds, *ways.signs([longer, *(forms[0].term for forms in granted)])]
    kept, witnesses, is_faithful = list(ranges), 0, True

    def impose(forms: list[Fact]) -> bool:
        met = next((fact for fact in forms if not ways.attempts.expired and trial(TRUE, [*kept, fact], 2).held), None)
        kept.extend(filter(None, [met]))
        return met is not None

    if trial(TRUE, [*kept, *(forms[0] for forms in granted)], 2).held:
        kept += [forms[0] for forms in granted]
    else:
        is_faithful = sum(map(impose, granted)) == len(granted)
    for forms in claimed:
        if trial(forms[-1].term, kept).looks_true:
            witnesses += trial(forms[-1].term, ranges, 2).failed > 0
        else:  # It may rest on something that was not read, and so stands in for that.
            is_faithful = False
            impose(forms)
    facts = list({fact.term: fact for fact in kept}.values())
    return Execution(StepGoal(longer, facts, tuple(unfolded)), witnesses, is_faithful)


def _related(ways: Goals, statement: Term, stretch: "_Indices") -> list[list[Fact]]:
    """The facts that bear on the step, each in the forms in which a world may meet it."""
    laws = [fact for fact in ways.facts if _counter(fact) is not None]
    sources = {fact.source for fact in laws}
    others = [fact for fact in (*ways.premises(statement, False), *ways.facts) if fact.source not in sources]
    # A function is known by its definition being written out, and a minimiser by the fact that says what it is.
    functions = [fact for fact in ways.facts if fact.defines and fact.term.args[0].op in ("call", "opaque")]
    found: dict[Fact, list[Fact]] = {}
    for fact in (*laws, *(fact for fact in others if not fact.needs)):
        is_function = any(each.source == fact.source for each in functions)
        if not is_function and not any(map(is_choice, fact.term.args)):
            forms = list(stretch.forms(fact._replace(term=written_out(fact.term, functions, True)[0])))
            found |= {forms[0]: forms} if forms and fits(stretch.statement, forms[0]) else {}
    return [found[fact] for fact in connected(stretch.statement, list(found))]


def _rank(fact: Fact) -> tuple[bool, ...]:
    """A value comes before the rule that would compute it, and a rule before the bounds that it has to keep."""
    is_value = fact.term.op == "eq" and fact.term.args[0].op in ("var", "index")
    return not is_range(fact.term), not is_value, not fact.defines, fact.origin is Origin.ELSEWHERE


def _members(terms: Sequence[Term]) -> Iterator[tuple[Term, Term, int]]:
    """Each as its family, and as the base and the shift of its index."""
    for part in (part for term in terms for part in term.walk() if part.op == "index"):
        yield part.args[0], *split_shift(part.args[1])


def _named(terms: Sequence[Term]) -> list[tuple[Term, int]]:
    """The members whose index is a numeral."""
    return [(family, int(value)) for family, base, _ in _members(terms) if (value := literal(base)) is not None]


def _counter(fact: Fact) -> Term | None:
    """The index for all values of which it is stated."""
    bases = {base for _, base, _ in _members([fact.term])}
    return next((each for each in usable_variables(fact) if each in bases), None)


class _Indices:
    """The indices over which a run goes."""

    def __init__(self, statement: Term, facts: Sequence[Fact]) -> None:
        self.statement, self.named = statement, _named([statement, *(fact.term for fact in facts)])
        counters = [free for free in statement.free if free.kind.name in INTEGER_KINDS]
        places = (shifted(base, shift) for _, base, shift in _members([statement]) if {*base.free} <= {*counters})
        self.last = join("max", list(dict.fromkeys([*counters, *places, number(2)]))) + 1
        self.bounds = [Fact(counter >= 2, USUAL, Origin.USUAL) for counter in counters if statement.has("index")]
        """At the first index, a sum has too few terms to tell a slip from its repair."""

    def forms(self, fact: Fact) -> Iterator[Fact]:
        """The fact at all the indices, and then without the first, at which it may have no value."""
        if (counter := _counter(fact)) is None:
            yield fact
            return
        members = [(family, shift) for family, base, shift in _members([fact.term]) if base is counter]
        moved, shifts = {family for family, shift in members if shift}, [shift for _, shift in members]
        starts = [start for family, start in self.named if family in moved] or [start for _, start in self.named]
        index = fresh("k", "integer", [*fact.term.free, *self.last.free])
        try:
            law = at_values(fact, {counter: index})
        except InputError:
            return
        least = {need: literal(need.args[1]) for need in law.needs if need.op == "ge" and need.args[0] is index}
        low = max([min(starts, default=1) - min(shifts), *(int(end) for end in least.values() if end is not None)])
        needs = [need for need in law.needs if least.get(need) is None]
        body = make("lambda", index, make("implies", join("and", needs), law.term) if needs else law.term)
        for first in (low, low + 1):
            yield law._replace(term=make("forall", body, first, shifted(self.last, -max(shifts))), needs=())
