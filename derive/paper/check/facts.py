"""What a formula of the context gives: hypotheses, and notes of the conditions that could not be made such."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from derive.paper.check.context import Source
from derive.paper.check.trees import SPACES, defined_name, subjects
from derive.readers.latex import Node, Scope, readings
from derive.readers.latex.vocabulary import ORDERS_OF_GROWTH
from derive.terms import RANDOM_KINDS, InputError, Term

_INEXACT = re.compile(rf"(?:{ORDERS_OF_GROWTH.pattern})\(|.*\\(pm|mp)\b")
"""Two occurrences of O(n), or of a plus-or-minus, need not be equal."""
AVERAGES = ("expect", "variance", "cov", "prob")


class Fact(NamedTuple):
    term: Term
    source: int
    origin: str
    assumed: bool
    general: bool = False
    """Whether it holds for every value of its indices and arguments, as a definition does."""
    inferred: tuple[tuple[str, str], ...] = ()


class Unread(NamedTuple):
    """A condition that could not be made a hypothesis."""

    names: frozenset[str]
    source: int
    binding: bool
    """Whether the enclosing statement or a comment makes it, or the text has just assumed it."""
    distribution: bool = False
    """Whether it only says how something is distributed."""


def read_facts(node: Node, place: int, source: Source, scope: Scope, unread: list[Unread]) -> Iterator[Fact]:
    """The hypotheses in a tree, in its likeliest reading. What is left out is added to `unread`."""
    if node.kind == "and":
        yield from (fact for part in node.args for fact in read_facts(part, place, source, scope, unread))
        return
    if node.kind == "relation" and node.text == r"\in" and node.args[1].text in SPACES:
        if node.args[1].args[0].text or node.args[1].args[1].text:
            unread.append(Unread(subjects(node.args[0]), place, source.binding))
        return
    try:
        reading, *others = readings(node, scope)
    except InputError:
        head = defined_name(node.args[0]) if node.text in ("=", ":=") else None
        unread.append(Unread(subjects(head or node), place, source.binding))
        return
    if others:
        unread.append(Unread(subjects(node), place, False))
    general = source.universal or node.text == ":="
    for term in reading.term.args if reading.term.op == "and" else (reading.term,):
        if any(part.op == "opaque" and _INEXACT.match(part.name) for part in term.walk()):
            unread.append(Unread(subjects(node), place, False))
        elif term.op == "opaque" or term.sort != "truth":
            about = node.args[0] if node.kind == "relation" else node
            if node.text != r"\to":
                unread.append(Unread(subjects(about), place, source.binding, r"\sim" in node.text))
        elif source.origin != "assume" and _averages_a_constant(term):
            unread.append(Unread(subjects(node), place, source.binding, True))
        elif _pins(term) and source.origin in ("nearby", "section") and not source.recent:
            unread.append(Unread(subjects(node), place, source.origin == "nearby"))  # It may be a case that is over.
        else:
            yield Fact(term, place, source.origin, source.assumed, general, tuple(reading.inferred.items()))


def _averages_a_constant(term: Term) -> bool:
    """Then the kinds were guessed wrongly for this formula, and Var(x) = s would say that s is 0."""
    return any(
        part.op in AVERAGES and not any(free.kind.name in RANDOM_KINDS for free in part.free) for part in term.walk()
    )


def _pins(term: Term) -> bool:
    return term.op == "eq" and term.args[0].op == "var" and not term.args[1].free
