"""The usual range of a symbol that the text gives none. It goes by name and by noun, and never by what would help."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

from derive.paper.check.facts import Fact, is_range, name_of
from derive.paper.check.steps import USUAL
from derive.paper.model.language.descriptions import NOTHING_SAID, Description
from derive.paper.model.language.phrases import Nature, Usual
from derive.paper.model.premises.context import Origin
from derive.terms import OO, Kind, Term, literal, make, variable
from derive.terms.kinds import SEQUENCE_OF, with_families

_BY_LETTER = {
    Usual.POSITIVE: r"\\(alpha|beta|gamma|epsilon|varepsilon|eta|kappa|lambda|mu|nu|rho|sigma|tau)|[BCDGLMRc]",
    Usual.COUNT: r"[KNTdmn]",
    Usual.PROBABILITY: r"\\delta",
}


def usual_range(name: str, said: Description) -> Usual:
    if said.usual or said.restricted or said.nature is Nature.COMPLEX or said.kind == "real":
        return said.usual or Usual.NONE
    letter = re.sub(r"\\(?:hat|bar|tilde)\{(.*?)\}", r"\1", re.sub(r"[_^'].*", "", name))
    found = next((usual for usual, letters in _BY_LETTER.items() if re.fullmatch(letters, letter)), Usual.NONE)
    return (
        Usual.POSITIVE
        if found is Usual.COUNT and letter != name and letter in "NT"
        else Usual.NONE
        if found is Usual.COUNT and letter != name and letter != "n"
        else found
    )


def usual_facts(
    terms: Sequence[Term], facts: Sequence[Fact], said: Mapping[str, Description], declared: Mapping[str, Term]
) -> Iterator[Fact]:
    """For the symbols of these terms that no comment declares, and that no fact bounds below or gives a value."""
    settled: set[Term] = set()
    valued: set[Term] = set()
    for fact in (fact for fact in facts if not fact.needs):
        if is_range(fact.term) and fact.term.op not in ("forall", "ne"):
            low, high = fact.term.args if fact.term.op in ("lt", "le") else fact.term.args[::-1]
            settled |= {high} if literal(low) is not None else {low} if (literal(high) or 0) <= 0 else set()
        elif fact.defines and fact.term.args[1].has("neg", "log", "inner"):
            valued.add(fact.term.args[0])
        elif fact.term.op == "eq" and fact.term.args[0].op == "expect":
            valued.add(fact.term.args[1])  # A mean m is no count.
    yield from _ordered_constants(terms, facts)
    yield from _positive_bases(terms, {*settled, *valued, *declared.values()})
    limits = {end for term in terms for part in term.walk() if part.op in ("sum", "product") for end in part.args[2:]}
    limits |= {free for end in limits if end.has("neg") and len(end.free) == 1 for free in end.free}  # the n of n - 1
    settled |= valued - limits
    exponents = {free for term in terms for part in term.walk() if part.op == "pow" for free in part.args[1].free}
    for symbol in dict.fromkeys(free for term in terms for free in term.free):
        name = name_of(symbol)
        if symbol in settled or name in declared or symbol.kind.name not in ("real", "integer", "natural", "sequence"):
            continue
        usual = Usual.COUNT if symbol in limits else usual_range(name, said.get(name, NOTHING_SAID))
        members = [part for term in terms for part in term.walk() if part.op == "index" and part.args[0] is symbol]
        if usual is Usual.NONE and name in ("k", "t") and symbol in exponents:
            yield Fact(symbol >= 0, USUAL, Origin.USUAL)
        if symbol.sort == "number":
            yield from (Fact(bound, USUAL, Origin.USUAL) for bound in _bounds(symbol, usual))
        elif usual is Usual.POSITIVE and members and not settled & set(members):
            yield from _positive_members(terms, members)


def _positive_bases(terms: Sequence[Term], settled: set[Term]) -> Iterator[Fact]:
    """What is raised to a real power is positive, as x and 1 - x are in x^a (1 - x)^b. So is what Gamma is taken of."""
    free = {each for term in terms for each in term.free if each.sort == "number"} - settled
    for part in dict.fromkeys(part for term in terms if term.has("pow", "gamma") for part in term.walk()):
        if part.op == "gamma" or (part.op == "pow" and any(each.kind.name == "real" for each in part.args[1].free)):
            base = part.args[0]
            for symbol in (symbol for symbol in base.free if symbol in free):
                if base is symbol or (part.op == "gamma" and not base.has("neg")):
                    yield Fact(symbol > 0, USUAL, Origin.USUAL)
                elif base is 1 - symbol:
                    yield Fact(symbol < 1, USUAL, Origin.USUAL)


def _ordered_constants(terms: Sequence[Term], facts: Sequence[Fact]) -> Iterator[Fact]:
    """A function is no more strongly convex than it is smooth."""
    free = {each for term in terms for each in term.free}
    said = [fact.term for fact in facts if fact.term.op in ("strongly_convex", "smooth") and not fact.needs]
    for low, high in permutations((term for term in said if term.args[1] in free), 2):
        is_stated = any({*fact.term.args} == {low.args[1], high.args[1]} for fact in facts)
        if (low.op, high.op) == ("strongly_convex", "smooth") and low.args[0] is high.args[0] and not is_stated:
            yield Fact(low.args[1] <= high.args[1], USUAL, Origin.USUAL)


def _bounds(symbol: Term, usual: Usual) -> list[Term]:
    return {Usual.POSITIVE: [symbol > 0], Usual.COUNT: [symbol >= 1], Usual.PROBABILITY: [symbol > 0, symbol < 1]}.get(
        usual, []
    )


def _positive_members(terms: Sequence[Term], members: Sequence[Term]) -> Iterator[Fact]:
    free = {each for term in terms for each in term.free}
    sums = [part for term in terms for part in term.walk() if part.op == "sum" and OO not in part.args]
    for member in dict.fromkeys(members):
        if set(member.free) <= free:
            yield Fact(member > 0, USUAL, Origin.USUAL)
        for total in sums:
            bound = total.args[0].args[0]
            if (
                bound in member.free
                and member in total.walk()
                and set(member.free) - {bound} <= free >= set(total.free)
            ):
                yield Fact(make("forall", make("lambda", bound, member > 0), *total.args[1:]), USUAL, Origin.USUAL)


def usually_symmetric(
    statement: Term, facts: Sequence[Fact], said: Mapping[str, Description], declared: Mapping[str, Term]
) -> list[Term]:
    """The matrices of a step of which the text says no more than that they are square, and that nobody transposes."""
    transposed = {
        free
        for term in (statement, *(fact.term for fact in facts))
        for part in term.walk()
        if part.op == "transpose" and part.args[0].op in ("var", "index")
        for free in part.free
    }
    matrices = [free for free in statement.free if free.kind.name in with_families("matrix")]
    matrices = [each for each in matrices if name_of(each) not in declared]
    return [each for each in matrices if each not in transposed and _is_only_square(said.get(name_of(each)))]


def of_kind(matrix: Term, kind: str) -> Term:
    """The matrix, or the family of them, with a narrower kind."""
    return variable(matrix.name, Kind(SEQUENCE_OF[kind] if matrix.sort == "sequence" else kind, matrix.dims))


def _is_only_square(said: Description | None) -> bool:
    is_square = said is not None and len(said.sizes) == 2 and len(set(said.sizes)) == 1
    return said is None or ((is_square or said.nature is None) and not said.restricted)
