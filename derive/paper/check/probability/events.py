r"""An event that the text names, as in E = \{X \le c\}, and what it shows "on E"."""

from collections.abc import Iterator, Sequence

from derive.paper.check.facts import Fact
from derive.paper.check.probability.chance import has_averages
from derive.terms import Term, make
from derive.terms.kinds import kind_of
from derive.terms.randomness import as_events


def of_named_events(statement: Term, facts: Sequence[Fact]) -> Iterator[Fact]:
    """Each holds outcome by outcome. A mean that was taken as if the event were sure says nothing on it."""
    events = {free.name: free for free in statement.free if kind_of(free) == "event"}
    for fact in (fact for fact in facts if fact.defines and not fact.needs and fact.term.args[0].op == "var"):
        name, listed = events.get(fact.term.args[0].name), fact.term.args[1]
        is_listed = listed.op == "opaque" and listed.name == r"\{ #1 \}" and listed.args[0].sort == "truth"
        if is_listed and name is not None:
            yield fact._replace(term=as_events(make("iff", name, listed.args[0])), defines=False, general=())
            on_it = {*listed.args[0].flattened("and")}
            for claim in (
                each for each in facts if each.needs and on_it >= {*each.needs} and not has_averages(each.term)
            ):
                if {*claim.term.free} <= {*statement.free}:
                    bound = as_events(make("implies", name, claim.term))
                    yield claim._replace(term=bound, needs=(), general=(), support=(fact,))
