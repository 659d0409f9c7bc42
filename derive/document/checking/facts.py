"""A display and its context as terms, all read under one set of kinds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from derive.document.checking.context import Source
from derive.document.checking.steps import CUSTOM, OWN, Display
from derive.document.macros import macros_of
from derive.document.parts import read_let
from derive.readers.latex import Link, Node, Scope, canonical, parse, readings, split
from derive.readers.latex.syntax import NOTHING, bracket_in, family, is_plain, items, key
from derive.terms import KINDS, RANDOM_KINDS, InputError, Term, make

AVERAGES = ("expect", "variance", "cov", "prob")
_NODES = 20
_COUNTS = ("n", "N")
_CONSTANTS = ("smooth", "strongly_convex", "lipschitz")
_SIGNS = {"positive": "gt", "nonnegative": "ge"}
_SPACES = (r"\mathbb{R}", r"\mathbb{N}", r"\mathbb{Z}", r"\mathbb{Q}")
_CONDITIONS = ("if", "where", "for all")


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


class Context(NamedTuple):
    links: list[Link]
    scope: Scope
    declared: Scope
    """What the comments alone declare."""
    worded: dict[str, str]
    """The kinds that were taken from the prose."""
    facts: list[Fact]
    own: list[tuple[Link, Fact]]
    """What each link of the display gives to those after it."""
    unread: list[Unread]
    earlier: frozenset[str]
    """The names that the context has already used."""
    warnings: tuple[tuple[int, str], ...]


class _Parsed(NamedTuple):
    statements: tuple[Node, ...]
    others: tuple[Node, ...]
    """What shows how symbols are used, and asserts nothing."""
    names: frozenset[str]
    failure: str = ""


def subjects(node: Node) -> frozenset[str]:
    """The names that a tree is about: those in it but not in an index, with and without their subscripts."""
    found: set[str] = set()
    stack = [node]
    while stack:
        node = stack.pop()
        if node.kind == "name" and node.text not in _SPACES:
            found |= {key(node), key(node.having(0, NOTHING))}
        stack += node.args[2:] if node.kind == "name" else node.args
    return frozenset(found)


@lru_cache(maxsize=4096)
def _parsed(latex: str, display: bool, definitions: "_Definitions") -> _Parsed:
    macros = macros_of(definitions.sources)
    try:
        nodes = [parse(latex, macros)] if not display else []
    except InputError as error:
        letters = frozenset(re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", latex))
        return _Parsed((), (), letters, error.cause if re.search(r"[=<>]|\\(le|ge|in\b|prec|succ)", latex) else "")
    others, failure = [], ""
    if display:
        links = [link for link in split(latex, macros)]
        failure = next((link.error.cause for link in links if link.error), "")
        logical = any(link.intro in ("or", "iff", "implies", "if") for link in links)
        others = [link.node for link in links if link.node and logical]
        nodes = [] if logical else list(_conclusions(links))
    names = frozenset[str]().union(*map(subjects, (*nodes, *others)))
    asserts = ("relation", "and", "or", "not", "implies", "iff", "forall")
    others += [node for node in nodes if node.kind not in asserts]
    return _Parsed(tuple(node for node in nodes if node.kind in asserts), tuple(others), names, failure)


def _conclusions(links: list[Link]) -> Iterator[Node]:
    """What each chain shows of its first side and its last, and those of its links that stand for themselves."""
    for chain in dict.fromkeys(link.chain for link in links):
        members = [link for link in links if link.chain == chain]
        signs = {link.sign for link in members} - {"=", ":="}
        first, last = members[0].node, members[-1].node
        if len(members) > 1 and first and last and (signs <= {r"\le", "<"} or signs <= {r"\ge", ">"}):
            sign = next((sign for sign in ("<", ">", r"\le", r"\ge") if sign in signs), "=")
            yield Node("relation", sign, (first.args[0], last.args[1]), first.start, last.end)
            members = members if len(members) == 2 else members[:1] * bool(defined_name(first.args[0]))
        yield from (link.node for link in members if link.node)


class _Definitions:
    """Macro definitions as a key that is quick to hash."""

    def __init__(self, sources: tuple[str, ...]) -> None:
        self.sources = sources


_interned = lru_cache(maxsize=64)(_Definitions)


@lru_cache(maxsize=8)
def read_context(display: Display) -> Context:
    macros, definitions = macros_of(display.definitions), _interned(display.definitions)
    links = split(display.latex, macros)
    declared, stale, warnings = _declarations(display)
    parsed = {
        place: _parsed(source.latex, source.display, definitions)
        for place, source in enumerate(display.sources)
        if source.latex and source.origin != "let"
    }
    parsed = {place: each for place, each in parsed.items() if not each.names & stale.get(place, set())}
    own = [link.node for link in links if link.node]
    chosen = _related(own, parsed, display.sources)
    worded = _worded_kinds(chosen, display.sources, declared)
    nodes = [node for each in chosen.values() for node in (*each.statements[:3], *each.others[:3])]
    own += [
        node for place, each in chosen.items() if display.sources[place].origin == "assume" for node in each.statements
    ]
    scope = _inferred(declared.declare(worded), own, nodes)

    facts: list[Fact] = []
    unread: list[Unread] = []
    for node in links[0].conditions if links else ():
        facts += _read(node, OWN, Source("", "statement", assumed=True), scope, unread)
    for place, each in chosen.items():
        source = display.sources[place]
        count = len(unread)
        if source.asserted:
            facts += [fact for node in each.statements for fact in _read(node, place, source, scope, unread)]
            facts += _worded_facts(each, place, source, scope, display, unread)
            if each.failure:
                unread.append(Unread(each.names, place, _is_binding(source)))
            if source.restricted and not source.display:
                unread.append(
                    Unread(
                        frozenset[str]().union(*map(subjects, _heads(each))) or each.names, place, _is_binding(source)
                    )
                )
        if source.origin == "assume" and (len(unread) > count or not each.statements):
            if cause := each.failure or _why_unread(each, scope):
                unread.append(Unread(each.names, place, True))
                warnings.append((place, f"this comment is not used: {cause}"))
    earlier = frozenset[str]().union(*(each.names for each in parsed.values()))
    given = Source("", "nearby", recent=True)
    said = [(link, fact) for link in links if link.node for fact in _read(link.node, OWN, given, scope, [])]
    said = [(link, fact) for link, fact in said if link.intro not in (*_CONDITIONS, "or")]
    return Context(links, scope, declared, worded, facts, said, unread, earlier, tuple(warnings))


def _inferred(declared: Scope, own: list[Node], context: list[Node]) -> Scope:
    scope = declared.infer(own, context)
    assert scope.guesses
    for letter in _COUNTS:
        scope.guesses.kinds.setdefault(letter, "natural")
    return scope


def _why_unread(parsed: _Parsed, scope: Scope) -> str:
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


def _related(own: list[Node], parsed: dict[int, _Parsed], sources: tuple[Source, ...]) -> dict[int, _Parsed]:
    """The comments, and the formulas that share a name with the display or with what is defined for it."""
    names = frozenset[str]().union(*map(subjects, own))
    chosen = {place for place in parsed if sources[place].origin == "assume"}
    for _ in range(2):
        wider = names
        for place, each in parsed.items():
            source = sources[place]
            if each.names & names and (place in chosen or len(chosen) < _NODES or _is_binding(source)):
                if source.origin == "section" and source.asserted and not _carries_over(each, source):
                    continue
                chosen.add(place)
                if source.origin == "assume" or any(_defines(node, names) for node in each.statements):
                    wider |= each.names
        names = wider
    return {place: each for place, each in parsed.items() if place in chosen}


def _defines(node: Node, names: frozenset[str]) -> bool:
    return node.text in ("=", ":=") and (head := defined_name(node.args[0])) is not None and key(head) in names


def defined_name(side: Node) -> Node | None:
    """The name in a side that could be the left of a definition, such as x_{t+1} or f(x, y)."""
    if side.kind == "run" and len(side.args) == 2 and side.args[1] is bracket_in(side.args[1]):
        return side.args[0] if is_plain(side.args[0]) and all(map(is_plain, items(side.args[1].args[0]))) else None
    return side if is_plain(side) else None


def _carries_over(parsed: _Parsed, source: Source) -> bool:
    """Only definitions, assumptions and kinds pass from the running text into a proof."""
    return source.assumed or all(
        node.text == r"\in" or (node.text in ("=", ":=") and defined_name(node.args[0])) for node in parsed.statements
    )


def _is_binding(source: Source) -> bool:
    return source.origin in ("assume", "statement") or (source.recent and (source.assumed or source.restricted))


def _heads(parsed: _Parsed) -> list[Node]:
    """The symbols that a sentence speaks of in `$x, y$`, `$A \\in S$`, `$f : X \\to Y$` or `$\\eta > 0$`."""
    heads = []
    for node in (*parsed.statements, *parsed.others)[:1]:
        while node.kind == "relation" or (node.kind == "list" and node.text.startswith(":")):
            node = node.args[0]
        heads += [item for item in items(node) if is_plain(item)]
    return heads


def _worded_kinds(chosen: dict[int, _Parsed], sources: tuple[Source, ...], declared: Scope) -> dict[str, str]:
    kinds: dict[str, str] = {}
    for place, each in chosen.items():
        words = [word for word, _ in sources[place].properties]
        found = [word for word in words if word in KINDS and word not in _SIGNS]
        found = sorted(found, key=lambda word: word in ("vector", "matrix")) or ["function"] * any(
            word in _CONSTANTS for word in words
        )
        for head in _heads(each) if found else ():
            # A kind for x_i would have to hold for the whole family, and inference does that better.
            if not declared.declares(key(head)) and (not family(head)[1] or KINDS[found[0]][0] == "function"):
                with suppress(InputError):
                    kinds.setdefault(canonical(key(head)), found[0])
    return kinds


def _worded_facts(
    parsed: _Parsed, place: int, source: Source, scope: Scope, display: Display, unread: list[Unread]
) -> Iterator[Fact]:
    for word, constant in source.properties:
        for head in _heads(parsed):
            try:
                subject = readings(head, scope)[0].term
                if word in _SIGNS:
                    yield Fact(make(_SIGNS[word], subject, 0), place, source.origin, True)
                elif word in _CONSTANTS:
                    size = readings(parse(constant, macros_of(display.definitions)), scope)[0].term
                    yield Fact(make(word, subject, size), place, source.origin, True)
                    yield Fact(size > 0, place, source.origin, True)
                elif word not in ("vector", "matrix") and (subject.op != "var" or subject.kind.name != word):
                    if subject.sort != KINDS[word][0] or subject.op != "var" or subject.kind.name in _GENERIC:
                        raise InputError("the kind was not taken")
            except InputError:
                unread.append(Unread(subjects(head), place, _is_binding(source)))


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
            found += _read(parse(latex), CUSTOM, Source("", "nearby"), scope, [])
    return found


_GENERIC = ("real", "function", "matrix")


def _averages_a_constant(term: Term) -> bool:
    """Then the kinds were guessed wrongly for this formula, and Var(x) = s would say that s is 0."""
    return any(
        part.op in AVERAGES and not any(free.kind.name in RANDOM_KINDS for free in part.free) for part in term.walk()
    )


def _pins(term: Term) -> bool:
    return term.op == "eq" and term.args[0].op == "var" and not term.args[1].free


def _read(node: Node, place: int, source: Source, scope: Scope, unread: list[Unread]) -> Iterator[Fact]:
    if node.kind == "and":
        yield from (fact for part in node.args for fact in _read(part, place, source, scope, unread))
        return
    if node.kind == "relation" and node.text == r"\in" and node.args[1].text in _SPACES:
        if node.args[1].args[0].text or node.args[1].args[1].text:
            unread.append(Unread(subjects(node.args[0]), place, _is_binding(source)))
        return
    try:
        reading = readings(node, scope)[0]
    except InputError:
        head = defined_name(node.args[0]) if node.text in ("=", ":=") else None
        unread.append(Unread(subjects(head or node), place, _is_binding(source)))
        return
    general = source.universal or node.text == ":="
    for term in reading.term.args if reading.term.op == "and" else (reading.term,):
        if term.op == "opaque" or term.sort != "truth":
            about = node.args[0] if node.kind == "relation" else node
            if node.text != r"\to":
                unread.append(Unread(subjects(about), place, _is_binding(source), r"\sim" in node.text))
        elif source.origin != "assume" and _averages_a_constant(term):
            unread.append(Unread(subjects(node), place, _is_binding(source), True))
        elif _pins(term) and source.origin in ("nearby", "section") and not source.recent:
            unread.append(Unread(subjects(node), place, source.origin == "nearby"))  # It may be a case that is over.
        else:
            yield Fact(term, place, source.origin, source.assumed, general, tuple(reading.inferred.items()))
