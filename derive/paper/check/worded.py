"""Kinds and hypotheses that are given in words, as in "let $f$ be $L$-smooth", or by custom."""

import re
from collections.abc import Iterator
from contextlib import suppress

from derive.paper.check.context import Source
from derive.paper.check.facts import Fact, Unread, read_facts
from derive.paper.check.prose import Property
from derive.paper.check.steps import CUSTOM, Display
from derive.paper.check.trees import Parsed, heads, subjects
from derive.paper.source.macros import macros_of
from derive.readers.latex import Node, Scope, canonical, parse, readings
from derive.readers.latex.syntax.nodes import family, key
from derive.terms import KINDS, InputError, Term, make

_CONSTANTS = ("smooth", "strongly_convex", "lipschitz")
_SIGNS = {"positive": "gt", "nonnegative": "ge"}
_GENERIC = ("real", "function", "matrix")


def worded_kinds(chosen: dict[int, Parsed], sources: tuple[Source, ...], declared: Scope) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for place, each in chosen.items():
        for head in heads(each):
            if (kind := worded_kind(head, sources[place].properties)) and not declared.declares(key(head)):
                with suppress(InputError):
                    kinds.setdefault(canonical(key(head)), kind)
    return kinds


def worded_kind(head: Node, properties: tuple[Property, ...]) -> str:
    """The kind that these words give a name, if any."""
    words = [word for word, _ in properties]
    found = [word for word in words if word in KINDS and word not in _SIGNS]
    found = sorted(found, key=lambda word: word in ("vector", "matrix")) or ["function"] * any(
        word in _CONSTANTS for word in words
    )
    # A kind for x_i would have to hold for the whole family, and inference does that better.
    return found[0] if found and (not family(head)[1] or KINDS[found[0]][0] == "function") else ""


def worded_facts(
    parsed: Parsed, place: int, source: Source, scope: Scope, display: Display, unread: list[Unread]
) -> Iterator[Fact]:
    for word, constant in source.properties:
        for head in heads(parsed):
            try:
                subject = readings(head, scope)[0].term
                if word in _SIGNS:
                    yield Fact(make(_SIGNS[word], subject, 0), place, source.origin, True)
                elif word in _CONSTANTS:
                    size = readings(parse(constant, macros_of(display.definitions)), scope)[0].term
                    yield Fact(make(word, subject, size), place, source.origin, True)
                    yield Fact(size > 0, place, source.origin, True)
                elif not _has_kind(subject, word):
                    unread.append(Unread(subjects(head), place, source.binding))
            except InputError:
                unread.append(Unread(subjects(head), place, source.binding))


def _has_kind(subject: Term, word: str) -> bool:
    if word in ("vector", "matrix"):
        return True
    kind = subject.kind.name if subject.op == "var" else ""
    return kind == word or (subject.sort == KINDS[word][0] and kind not in ("", *_GENERIC))


def usual_means(node: Node, facts: list[Fact], scope: Scope, display: Display) -> list[Fact]:
    """A barred letter that nothing defines is the mean of that letter's sequence, over the range of the sums."""
    limits = set(re.findall(r"\\sum_\{(\w) ?= ?1\}\^\{?(\w)\b", display.latex))
    defined = {fact.term.args[0].name for fact in facts if fact.term.op == "eq" and fact.term.args[0].op == "var"}
    found: list[Fact] = []
    for name in sorted(subjects(node) - defined) if len(limits) == 1 else ():
        [(index, count)] = limits
        letter = re.fullmatch(r"\\bar\{(.*)\}", name)
        if (
            letter
            and not scope.declares(name)
            and re.search(rf"(?<!\\hat\{{){re.escape(letter[1])}\}}?_\{{?{index}", display.latex)
        ):
            latex = rf"{name} = \frac{{1}}{{{count}}} \sum_{{{index}=1}}^{{{count}}} {letter[1]}_{index}"
            found += read_facts(parse(latex), CUSTOM, Source("", "nearby"), scope, [])
    return found
