"""A display and its context as terms, all read under one set of kinds."""

from functools import lru_cache
from typing import NamedTuple

from derive.paper.check.context import Source
from derive.paper.check.facts import Fact, Unread, read_facts
from derive.paper.check.roles import is_side_condition
from derive.paper.check.steps import OWN, Display
from derive.paper.check.trees import Parsed, defined_name, heads, parse_sources, subjects
from derive.paper.check.worded import worded_facts, worded_kinds
from derive.paper.model.parts import read_let
from derive.paper.source.macros import macros_of
from derive.readers.latex import Link, Node, Scope, readings, split
from derive.readers.latex.syntax.nodes import key
from derive.terms import InputError

_NODES = 20
_COUNTS = ("n", "N")


class ReadContext(NamedTuple):
    links: list[Link]
    scope: Scope
    declared: Scope
    """What the comments alone declare."""
    worded: dict[str, str]
    """The kinds that were taken from the prose."""
    facts: list[Fact]
    own: list[tuple[Link, Fact]]
    """What each link of the display says."""
    unread: list[Unread]
    earlier: frozenset[str]
    """The names that the context has already used."""
    warnings: tuple[tuple[int, str], ...]


@lru_cache(maxsize=8)
def read_context(display: Display) -> ReadContext:
    links, sources = split(display.latex, macros_of(display.definitions)), display.sources
    declared, stale, warnings = _declarations(display)
    parsed = parse_sources(sources, display.definitions)
    parsed = {place: each for place, each in parsed.items() if not each.names & stale.get(place, set())}
    own = [link.node for link in links if link.node]
    chosen = _related(own, parsed, sources)
    worded = worded_kinds(chosen, sources, declared)
    own += [node for place, each in chosen.items() if sources[place].origin == "assume" for node in each.statements]
    around = [node for each in chosen.values() for node in (*each.statements[:3], *each.others[:3])]
    scope = _inferred(declared.declare(worded), own, around)

    facts: list[Fact] = []
    unread: list[Unread] = []
    for place, each in chosen.items():
        source = sources[place]
        if source.asserted:
            facts += [fact for node in each.statements for fact in read_facts(node, place, source, scope, unread)]
            facts += worded_facts(each, place, source, scope, display, unread)
        if source.asserted and source.restricted and not source.display:
            unread.append(
                Unread(frozenset[str]().union(*map(subjects, heads(each))) or each.names, place, source.binding)
            )
        if (each.failure and source.asserted) or (
            each.statements and not source.asserted and source.origin == "nearby"
        ):
            unread.append(Unread(each.names, place, source.binding))
        if source.origin == "assume" and (cause := each.failure or _why_unread(each, scope)):
            unread.append(Unread(each.names, place, True))
            warnings.append((place, f"this comment is not used: {cause}"))
    said = []
    for link in links:
        aside = is_side_condition(link, links)
        if link.node and link.intro != "or":
            source = Source("", "statement" if aside else "nearby", assumed=aside, recent=True)
            said += [(link, fact) for fact in read_facts(link.node, OWN, source, scope, unread if aside else [])]
    earlier = frozenset[str]().union(*(each.names for each in parsed.values()))
    return ReadContext(links, scope, declared, worded, facts, said, unread, earlier, tuple(warnings))


def _inferred(declared: Scope, own: list[Node], context: list[Node]) -> Scope:
    scope = declared.infer(own, context)
    assert scope.guesses
    for letter in _COUNTS:
        scope.guesses.kinds.setdefault(letter, "natural")
    return scope


def _why_unread(parsed: Parsed, scope: Scope) -> str:
    try:
        for node in parsed.statements:
            readings(node, scope)
    except InputError as error:
        return error.cause
    return "" if parsed.statements else "it states no relation"


def _declarations(display: Display) -> tuple[Scope, dict[int, set[str]], list[tuple[int, str]]]:
    """The kinds that the comments give; for each `assume`, the names that have since changed kind; and any faults."""
    macros, scope = macros_of(display.definitions), Scope()
    stale: dict[int, set[str]] = {}
    warnings = []
    for place, source in enumerate(display.sources):
        if source.origin == "assume":
            stale[place] = set()
        elif source.origin == "let":
            try:
                wider = scope.declare(read_let(source.latex), macros)
            except InputError as error:
                warnings.append((place, f"this comment is not used: {error.cause}"))
                continue
            changed = {name for name in scope.names if (old := scope.term(name)) and old.sort != _sort(wider, name)}
            stale = {earlier: names | changed for earlier, names in stale.items()}
            scope = wider
    return scope, stale, warnings


def _sort(scope: Scope, name: str) -> str:
    return term.sort if (term := scope.term(name)) else ""


def _related(own: list[Node], parsed: dict[int, Parsed], sources: tuple[Source, ...]) -> dict[int, Parsed]:
    """The comments, and the formulas that share a name with the display or with what is defined for it."""
    names = frozenset[str]().union(*map(subjects, own))
    chosen = {place for place in parsed if sources[place].origin == "assume"}
    for _ in range(2):
        wider = names
        for place, each in parsed.items():
            source = sources[place]
            if each.names & names and (place in chosen or len(chosen) < _NODES or source.binding):
                if source.origin == "section" and source.asserted and not _carries_over(each, source):
                    continue
                chosen.add(place)
                if source.origin == "assume" or any(_defines(node, names) for node in each.statements):
                    wider |= each.names
        names = wider
    return {place: each for place, each in parsed.items() if place in chosen}


def _defines(node: Node, names: frozenset[str]) -> bool:
    return node.text in ("=", ":=") and (head := defined_name(node.args[0])) is not None and key(head) in names


def _carries_over(parsed: Parsed, source: Source) -> bool:
    """Only definitions, assumptions and kinds pass from the running text into a proof."""
    return source.assumed or all(
        node.text == r"\in" or (node.text in ("=", ":=") and defined_name(node.args[0])) for node in parsed.statements
    )
