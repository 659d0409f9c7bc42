r"""A function that the text says has bounded differences, at the members `X_1, \dots, X_n` of one random family."""

from collections.abc import Iterator, Sequence

from derive.paper.check.facts import Fact
from derive.paper.model.language.glosses import DIFFERENCES
from derive.terms import Term, literal, make, variable
from derive.terms.kinds import family_of, kind_of
from derive.terms.operators.ranges import MEMBERS

_PLACE = variable("i", "integer")


def _ends(value: Term, letter: str) -> tuple[Term, Term] | None:
    """The first and the last member at which the function with this letter is taken."""
    if value.op != "opaque" or value.name != f"{letter}(#1, #2, #3)" or len(value.args) != 3:
        return None
    first, dots, last = value.args
    is_listed = dots.op == "opaque" and dots.name == MEMBERS
    return (first, last) if is_listed and kind_of(first).startswith("random") and literal(first.args[1]) == 1 else None


def _bounds(constant: Term) -> Term | None:
    """As a function of the place. None where a name has an index that it does not show as one."""
    if any(free.sort == "number" and "_" in free.name for free in constant.free):
        return None
    places = {part.args[1] for part in constant.walk() if part.op == "index"}
    if len(places) > 1 or any(place.op != "var" or place.name not in ("i", "j", "k") for place in places):
        return None
    return make("lambda", places.pop() if places else _PLACE, constant)


def with_bounded_differences(statement: Term, facts: Sequence[Fact]) -> Iterator[Fact]:
    for fact in (fact for fact in facts if fact.term.op == "le" and not fact.needs):
        said, constant = fact.term.args
        if said.op != "call" or said.args[0] is not variable(DIFFERENCES, "function") or said.args[1].op != "var":
            continue
        bounds = _bounds(constant)
        for value in dict.fromkeys(statement.walk()):
            if bounds and (ends := _ends(value, said.args[1].name)) and set(value.free) <= set(statement.free):
                term = make("bounded_differences", value, family_of(ends[0]), bounds, *(end.args[1] for end in ends))
                yield fact._replace(term=term, general=())
