"""The formulas of a paper as syntax trees, each parsed once, and what can be told from them without kinds."""

from __future__ import annotations

import json
import pickle
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from derive.paper.model.habits import as_in_a_paper
from derive.paper.model.parts import Formula
from derive.paper.source.macros import macros_of
from derive.readers.latex import Link, Node, parse, split
from derive.readers.latex.kinds.guesses import is_capital
from derive.readers.latex.syntax.nodes import (
    NOTHING,
    OF_A_FORMULA,
    STATEMENTS,
    bound_by,
    bracket_in,
    family,
    is_dots,
    is_plain,
    items,
    key,
    shape,
)
from derive.readers.latex.vocabulary import INEQUALITIES
from derive.terms import InputError

SPACES = (r"\mathbb{R}", r"\mathbb{N}", r"\mathbb{Z}", r"\mathbb{Q}", r"\mathbb{C}")
DEFINING = (":=", "=:", r"\gets")
_OF_A_SYMBOL = re.compile(r"(\\Pi|\\mathrm\{[Pp]ro[jx]\})_|[DB]_\{\\(psi|Psi|phi|varphi|Phi|omega)\}")
"""The names whose subscript is a set or a function, and no index."""
_RELATION = re.compile(r"[=<>]|\\(le|ge|in\b|prec|succ|sim\b)")


class SyntaxTree:
    """A node with its names. It is compared by content, and a worker unpacks it once however many steps share it."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self._hash = hash(node)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, SyntaxTree) and self._hash == other._hash and self.node == other.node
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpacked, (self._packed,)

    @property
    def content(self) -> bytes:
        """For the store's keys. Equal trees may be pickled differently, by which of their parts are one object."""
        return json.dumps(self.node).encode()

    @cached_property
    def _packed(self) -> bytes:
        return pickle.dumps(self.node)

    @cached_property
    def names(self) -> frozenset[str]:
        return subjects(self.node)

    @cached_property
    def indices(self) -> frozenset[str]:
        """The names that stand in the indices of other names."""
        places = [place for part in self.node.walk() if part.kind == "name" for place in family(part)[1]]
        return frozenset(key(part) for place in places for part in place.walk() if part.kind == "name")

    @cached_property
    def bound(self) -> frozenset[str]:
        """The names that its sums, extrema and integrals run over."""
        parts = list(self.node.walk())
        integrated = [part.args[3] for part in parts if part.kind == "integral" and is_plain(part.args[3])]
        return frozenset(map(key, (*integrated, *(name for part in parts for name in bound_by(part).variables))))

    @cached_property
    def spelling(self) -> str:
        return shape(self.node)

    @cached_property
    def bounded(self) -> frozenset[str]:
        return bounded_names(self.node)

    @cached_property
    def as_definiendum(self) -> frozenset[str]:
        return frozenset([definiendum(self.node)])


@lru_cache(maxsize=4096)
def _unpacked(packed: bytes) -> SyntaxTree:
    return SyntaxTree(pickle.loads(packed))


class ParsedFormula(NamedTuple):
    links: tuple[Link, ...] = ()
    """One for each relation sign of a display, and for each statement of an inline formula."""
    whole: Node | None = None
    """An inline formula as one tree."""
    failure: str = ""
    """Why an inline formula that seems to state something was not read."""
    last_side: Node | None = None
    """Of a display with one chain."""

    @property
    def nodes(self) -> list[Node]:
        """An inline formula as a whole, or else each link that was read."""
        return [self.whole] if self.whole else [link.node for link in self.links if link.node]


def parse_formula(formula: Formula, previous_side: Node | None, following: str = "") -> ParsedFormula:
    """A display that opens with a relation sign goes on from `previous_side`. A sign that ends it is left to the
    `following` display, if that opens with the same one."""
    if not formula.display:
        return parse_inline(formula.latex, formula.definitions)
    definitions = _interned(formula.definitions)
    links = list(_split_display(formula.latex, definitions))
    sign = formula.latex[links[-1].offset :].strip() if links and links[-1].error else ""
    is_carried = bool(sign) and sign == links[-1].sign and following.lstrip().startswith(sign)
    links = list(_split_display(formula.latex + " 0", definitions)) if is_carried else links
    if links and links[0].error and links[0].sign and links[0].span[0] == links[0].offset and previous_side:
        padded = "0" + " " * (not formula.latex[:1].isspace()) + formula.latex + " 0" * is_carried
        if first := _split_display(padded, definitions)[0].node:
            links[0] = links[0]._replace(node=first.having(0, previous_side), error=None)
    last = links[-1].node if len({link.chain for link in links}) == 1 else None
    return ParsedFormula(tuple(links[: len(links) - is_carried]), last_side=last.args[not is_carried] if last else None)


@lru_cache(maxsize=4096)
def _split_display(latex: str, definitions: _Definitions) -> tuple[Link, ...]:
    links = split(latex, macros_of(definitions.sources))
    return tuple(link._replace(node=link.node and as_in_a_paper(link.node)) for link in links)


@lru_cache(maxsize=8192)
def _parse_inline(latex: str, definitions: _Definitions) -> ParsedFormula:
    try:
        whole = as_in_a_paper(parse(latex, macros_of(definitions.sources)))
    except InputError as error:
        return ParsedFormula(failure=error.cause if _RELATION.search(latex) else "")
    links: list[Link] = []
    for node in statements(whole):
        before = links[-1].node if links else None
        chained = before and before.kind == node.kind == "relation" and before.args[1] == node.args[0]
        chain = links[-1].chain + (not chained) if links else 0
        offset = node.args[0].end if node.kind == "relation" else node.start
        links.append(Link(offset, node.text, node, None, chain, span=(node.start, node.end)))
    return ParsedFormula(tuple(links), whole)


def parse_inline(latex: str, definitions: tuple[str, ...]) -> ParsedFormula:
    return _parse_inline(latex, _interned(definitions))


class _Definitions:
    """Macro definitions as a key that is quick to hash."""

    def __init__(self, sources: tuple[str, ...]) -> None:
        self.sources = sources


_interned = lru_cache(maxsize=256)(_Definitions)


def statements(node: Node) -> Iterator[Node]:
    """The statements that a tree lists or joins with `and`."""
    if node.kind == "and" or (node.kind == "list" and all(arg.kind in STATEMENTS for arg in node.args)):
        yield from (part for arg in node.args for part in statements(arg))
    elif node.kind in STATEMENTS:
        yield node


@lru_cache(maxsize=4096)
def subjects(node: Node) -> frozenset[str]:
    """The names that a tree is about: those in it but not in an index, with and without their subscripts."""
    found: set[str] = set()
    stack = [node]
    while stack:
        node = stack.pop()
        if node.kind == "name" and node.text not in SPACES:
            found |= {key(node), key(node.having(0, NOTHING))}
        elif node.kind == "run":  # f'(x) is about f.
            pairs = zip(node.args, node.args[1:], strict=False)
            called = [key(name) for name, item in pairs if name.kind == "name" and bracket_in(item)]
            found |= {name.rstrip("'") for name in called if name.endswith("'")}
        has_index = node.kind == "name" and not _OF_A_SYMBOL.match(key(node))
        stack += node.args[2:] if has_index else node.args
    return frozenset(found)


def letters_in(latex: str) -> frozenset[str]:
    """The names that a formula may hold, where it was not read."""
    return frozenset(re.findall(r"\\[a-zA-Z]+|[a-zA-Z]", latex))


def _is_name(node: Node) -> bool:
    """A power such as `k+1` or `\\pi` may be part of a name, and 2 or -1 is not."""
    return node.kind == "name" and not re.fullmatch(r"-.*|[1-9/]+|\\top|T", node.args[2].text)


def operator_in(side: Node) -> Node | None:
    """The T of (TV)(s)."""
    names = side.args[0].args if side.kind == "opaque" and side.text.startswith(f"{OF_A_FORMULA}(") else ()
    return names[0] if len(names) == 2 and side.args[0].kind == "run" and all(map(is_plain, names)) else None


@lru_cache(maxsize=4096)
def definiendum(side: Node) -> str:
    r"""What a side would define, such as x_{t+1}, f() for f(x, y), or \log p() for \log p(x | y). Else nothing."""
    if _is_name(side):
        return key(side, whole=True)
    if side.kind == "bracket" and side.text == "( )" and side.args[0].kind == "list":
        return shape(side) if all(map(_is_name, items(side.args[0]))) else ""
    if (operator := operator_in(side)) is not None:
        return f"{key(operator)}()"
    if side.kind != "run" or side.args[-1] is not bracket_in(side.args[-1]):
        return ""
    *function, bracket = side.args
    inside = (part for part in bracket.args[0].walk() if part.text != r"#1 \times #2")  # A measure on pairs has these.
    if not all(part.kind in ("name", "list", "label", "word", "number") for part in inside):
        return ""
    if len(function) == 2 and function[0].kind == "operator" and _is_name(function[1]):
        return rf"\log {key(function[1])}()" if function[0].text in (r"\log", r"\ln") else ""
    if len(function) == 1 and function[0].kind == "operator":
        return f"{function[0].text}()" if function[0].text.startswith(r"\operatorname") else ""
    return f"{key(function[0], whole=True)}()" if len(function) == 1 and _is_name(function[0]) else ""


def heads(node: Node) -> list[Node]:
    r"""The symbols that a sentence speaks of in `x, y`, `A \in S`, `f : X \to Y`, `\eta > 0` or `0 < \eta < 1`."""
    if node.kind == "and" and node.args[0].kind == "relation" and node.args[0].args[0].kind == "number":
        node = node.args[0].args[1]
    is_defined = node.kind == "relation" and node.text in ("=", ":=")
    if node.text == r"\mapsto":
        return []  # The words are about the map, and not about its variable.
    while node.kind in ("relation", "and") or (node.kind == "list" and node.text.startswith(":")):
        node = node.args[0]
    if node.kind == "script" and node.args[1].args and node.args[1].args[0].kind == "relation":
        node = node.args[0]  # The range of (x_t)_{t > 0}.
    if node.kind == "run" and len(node.args) == 2 and is_plain(node.args[0]) and _is_dummy(node.args[1]):
        node = node.args[0] if is_defined else node
    if node.kind == "bracket" and node.text in (r"\{ \}", "( )") and is_plain(node.args[0]):
        node = node.args[0]
    listed = [item for item in items(node) if not is_dots(item)]
    return listed if all(map(is_plain, listed)) else []


def applied_name(node: Node | None) -> Node | None:
    """The f of f(x, y), where each argument is a lone symbol."""
    if node is None or node.kind != "run" or len(node.args) != 2 or node.args[1].text != "( )":
        return None
    name, bracket = node.args
    return name if all(map(is_plain, (name, *items(bracket.args[0])))) else None


def raised_name(node: Node | None) -> Node | None:
    """The H_n of H_n^s, where the superscript is one letter and the name a capital."""
    if node is None or node.kind != "name" or not re.fullmatch("[a-z]", node.args[2].text):
        return None
    return node.having(2, NOTHING) if is_capital(node) else None


def _is_dummy(argument: Node) -> bool:
    """As the (x) is in "let $f(x) = x^2$ be convex"."""
    return argument.kind == "bracket" and argument.text == "( )" and is_plain(argument.args[0])


def is_recurrence(node: Node) -> bool:
    """Whether an equation gives a member of a family in terms of another, and of something more."""
    if node.kind != "relation" or node.text not in ("=", ":=", r"\gets") or not is_plain(node.args[0]):
        return False
    head, value = node.args[:2]
    pattern, places = family(head)
    others = (part for part in value.walk() if part.kind == "name" and part is not value and key(part) != key(head))
    return bool(places) and any(family(part)[0] == pattern for part in others)


def is_small(side: Node) -> bool:
    leaves = [part for part in side.walk() if part.kind in ("name", "number")]
    return side.kind == "list" or (len(leaves) <= 2 and not any(leaf.args and leaf.args[2].text for leaf in leaves))


@lru_cache(maxsize=4096)
def bounded_names(node: Node) -> frozenset[str]:
    r"""The symbols that a statement such as `x \ge 2y`, `0 < x` or `x \in K` restricts or sets."""
    if node.kind != "relation":
        return frozenset()
    sides = node.args[:2] if node.text in INEQUALITIES and node.args[0].kind == "number" else node.args[:1]
    return frozenset(key(item) for side in sides for item in items(side) if is_plain(item))
