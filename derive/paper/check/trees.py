"""The formulas of a context as syntax trees, and what can be told from these without kinds."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.paper.check.context import Source
from derive.paper.source.macros import macros_of
from derive.readers.latex import Link, Node, parse, split
from derive.readers.latex.syntax.nodes import NOTHING, bracket_in, is_plain, items, key
from derive.terms import InputError

SPACES = (r"\mathbb{R}", r"\mathbb{N}", r"\mathbb{Z}", r"\mathbb{Q}")


class Parsed(NamedTuple):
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
        if node.kind == "name" and node.text not in SPACES:
            found |= {key(node), key(node.having(0, NOTHING))}
        stack += node.args[2:] if node.kind == "name" else node.args
    return frozenset(found)


def defined_name(side: Node) -> Node | None:
    """The name in a side that could be the left of a definition, such as x_{t+1} or f(x, y)."""
    if side.kind == "run" and len(side.args) == 2 and side.args[1] is bracket_in(side.args[1]):
        return side.args[0] if is_plain(side.args[0]) and all(map(is_plain, items(side.args[1].args[0]))) else None
    return side if is_plain(side) else None


def heads(parsed: Parsed) -> list[Node]:
    """The symbols that a sentence speaks of in `$x, y$`, `$A \\in S$`, `$f : X \\to Y$` or `$\\eta > 0$`."""
    found = []
    for node in (*parsed.statements, *parsed.others)[:1]:
        while node.kind == "relation" or (node.kind == "list" and node.text.startswith(":")):
            node = node.args[0]
        found += [item for item in items(node) if is_plain(item)]
    return found


def parse_sources(sources: tuple[Source, ...], definitions: tuple[str, ...]) -> dict[int, Parsed]:
    """Each source that holds a formula, by its place."""
    shared = _interned(definitions)
    return {
        place: _parsed(source.latex, source.display, shared)
        for place, source in enumerate(sources)
        if source.latex and source.origin != "let"
    }


class _Definitions:
    """Macro definitions as a key that is quick to hash."""

    def __init__(self, sources: tuple[str, ...]) -> None:
        self.sources = sources


_interned = lru_cache(maxsize=64)(_Definitions)


@lru_cache(maxsize=4096)
def _parsed(latex: str, display: bool, definitions: _Definitions) -> Parsed:
    macros = macros_of(definitions.sources)
    try:
        nodes = [parse(latex, macros)] if not display else []
    except InputError as error:
        letters = frozenset(re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", latex))
        return Parsed((), (), letters, error.cause if re.search(r"[=<>]|\\(le|ge|in\b|prec|succ)", latex) else "")
    others, failure = [], ""
    if display:
        links = split(latex, macros)
        failure = next((link.error.cause for link in links if link.error), "")
        logical = any(link.intro in ("or", "iff", "implies", "if") for link in links)
        others = [link.node for link in links if link.node and logical]
        nodes = [] if logical else list(_conclusions(links))
    names = frozenset[str]().union(*map(subjects, (*nodes, *others)))
    asserts = ("relation", "and", "or", "not", "implies", "iff", "forall")
    others += [node for node in nodes if node.kind not in asserts]
    return Parsed(tuple(node for node in nodes if node.kind in asserts), tuple(others), names, failure)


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
