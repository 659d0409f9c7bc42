"""What one formula shows of its symbols, before their kinds are known."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from derive.paper.model.habits import ends_in_a_differential
from derive.readers.latex import Node, vocabulary
from derive.readers.latex.kinds.guesses import ARRAY, RATES, is_capital, is_evident_call, is_iteration, is_scalar_letter
from derive.readers.latex.syntax.nodes import as_increment, bracket_in, family, is_plain, items, key
from derive.readers.latex.vocabulary import INEQUALITIES

_COUNTED = re.compile(r"_\{[i-nstNT\d+-]+\}")
"""The subscripts that tell the members of a family apart."""
_OF_MATRICES = ("F", "op", "Fro", "HS")
_POWER = re.compile(r"2|-1|-?(1/2|\\frac\{1\}\{2\})")
_ROUND = re.compile(r"[kt]([-+]1)?")


class Uses(NamedTuple):
    sorts: tuple[tuple[str, str], ...]
    """Names, each with the sort that its place shows. A function's name ends in ()."""
    bracketed: tuple[str, ...]
    """The names that stand before a round bracket."""
    applied: frozenset[str]
    """Those of them that are plainly applied to it, as f is in f(x)."""
    operands: frozenset[str]
    """The names that stand for a quantity."""
    iterated: frozenset[str]
    """The letters whose superscript is plainly no power."""
    raised: frozenset[str]
    """The letters that are squared or inverted, and whose other superscripts are then powers too."""
    counted: frozenset[str]
    """The letters with k or t above them that are not by custom rates or matrices."""
    continuous: frozenset[str]
    """The names that have a differential, as t has in dt."""


@lru_cache(maxsize=8192)
def uses_in(root: Node) -> Uses:
    parts = list(root.walk())
    applied: set[str] = set()
    bracketed, operators = [], {part.start for node in parts for part in _marks(node)}
    for name, item in (pair for node in parts if node.kind == "run" for pair in pairwise(node.args)):
        if name.kind == "name" and (bracket := bracket_in(item)) and bracket.text == "( )":
            bracketed.append(key(name))
            applied |= {key(name)} if is_evident_call(name, item) else set()
            operators |= {
                name.start,
                *(part.start for part in items(bracket.args[0]) if is_plain(part) and is_capital(part)),
            }
        elif as_increment(name, item):
            operators.add(name.start)
    operands = (key(node) for node in parts if node.kind == "name" and node.start not in operators and node is not root)
    return Uses(
        tuple(sorted({pair for node in parts for pair in _sorts_shown(node)})),
        tuple(bracketed),
        frozenset(applied),
        frozenset(operands),
        frozenset(letter for node in parts for letter in _iterates_shown(node)),
        frozenset(node.text for node in parts if node.kind == "name" and _POWER.fullmatch(node.args[2].text)),
        frozenset(node.text for node in parts if _may_be_an_iterate(node)),
        frozenset(key(node.args[-1]) for node in parts if ends_in_a_differential(node)),
    )


def between_bars(root: Node) -> Iterator[tuple[str, str]]:
    """The capitals that are matrices if single bars are determinants."""
    insides = (part.args[0] for part in root.walk() if (part.kind, part.text) == ("bracket", "| |"))
    terms = (term for inside in insides for term in (inside.args if inside.kind == "sum" else [inside]))
    for last in (term.args[-1] if term.kind == "run" else term for term in terms):
        if last.kind == "name" and is_capital(last) and not last.text.startswith(r"\mathcal"):
            yield from with_family(last, "matrix")


def _may_be_an_iterate(node: Node) -> bool:
    is_counted = node.kind == "name" and bool(_ROUND.fullmatch(node.args[2].text))
    return is_counted and not (is_capital(node) or is_scalar_letter(node) or RATES.fullmatch(node.text))


def _marks(node: Node) -> tuple[Node, ...]:
    """The T of x^T, which is no quantity unless it is one elsewhere."""
    return node.args[2].args if node.kind in ("name", "script") and node.args[2].text == "T" else ()


def _sorts_shown(node: Node) -> Iterator[tuple[str, str]]:
    match node.kind, node.args:
        case "script", (Node("bracket", r"\| \|", (inside,)), below, _) if below.text in _OF_MATRICES:
            yield from _as_arrays(inside, "matrix")
        case "bracket", (inside,) if node.text == r"\| \|":
            yield from _as_arrays(inside)
        case "bracket", (inside,) if node.text == r"\langle \rangle" and len(items(inside)) == 2:
            yield from (pair for side in inside.args for pair in _as_arrays(side))
        case "name", (_, _, power) if power.text in (r"\top", r"\mathsf{T}"):
            yield from with_family(node, ARRAY if is_capital(node) else "vector")
        case "name", (_, _, power) if power.text == "2" and not is_capital(node):
            yield from with_family(node, "number")
        case "run", factors:
            for factor, after in pairwise(factors):
                if factor.kind == "operator" and factor.text in vocabulary.OF_MATRICES:
                    yield from _as_arrays(after, "matrix")
                elif factor.kind == "operator" and factor.text in (r"\sin", r"\cos") and is_plain(after):
                    yield from with_family(after, "number")
                elif (
                    factor.kind == after.kind == "name" and factor.args[2].text == "T" and not is_scalar_letter(factor)
                ):
                    yield from with_family(factor, ARRAY if is_capital(factor) else "vector")
        case "relation", (left, right, *_) if node.text in (r"\preceq", r"\succeq", r"\prec", r"\succ"):
            yield from (pair for side in (left, right) if is_capital(side) for pair in _as_arrays(side, "matrix"))
        case "relation", (left, right, *_) if node.text in INEQUALITIES[:2] or (
            node.text in INEQUALITIES and right.text != "0"
        ):
            yield from (pair for side in (left, right) if is_plain(side) for pair in with_family(side, "number"))
        case "frac", (_, bottom) if is_plain(bottom):
            yield from with_family(bottom, "number")


def _keeps_sort(factor: Node) -> bool:
    """Whether it is plainly a number or a matrix, so that the product is a vector just if its last factor is."""
    is_matrix = factor.kind == "name" and is_capital(factor)
    return factor.kind in ("number", "frac") or is_scalar_letter(factor) or is_matrix


def _as_arrays(node: Node, sort: str = "") -> Iterator[tuple[str, str]]:
    """The names that give their sort to a vector or a matrix: the last factor of each term."""
    if node.kind in ("sum", "minus") or (node.kind == "bracket" and node.text in ("( )", "{ }")):
        yield from (pair for term in node.args for pair in _as_arrays(term, sort))
        return
    *before, last = node.args if node.kind == "run" else (node,)
    called = bool(before) and before[-1].kind == "name" and last.text == "( )" and is_evident_call(before[-1], last)
    last = before.pop() if called else last
    if not all(map(_keeps_sort, before)):
        return
    is_whole = last.kind == "name" and (not last.args[2].text or is_iteration(last.args[2]))
    if is_whole and not (before and is_scalar_letter(last)) and (not sort or is_capital(last) or not before):
        yield from with_family(last, sort or (ARRAY if is_capital(last) else "vector"), called)


def _iterates_shown(node: Node) -> Iterator[str]:
    """Nobody writes the power 0, or brackets a power in order to square it."""
    if node.kind == "name" and node.args[2].text == "0" and node.text != "e":
        yield node.text
    elif node.kind == "script" and node.args[2].text.isdigit() and node.args[0].text == "( )":
        inside = node.args[0].args[0]
        if inside.kind == "name" and inside.text != "e" and _ROUND.fullmatch(inside.args[2].text):
            yield inside.text


def family_name(name: Node) -> str:
    return family(name)[0] if _COUNTED.search(key(name)) else key(name)


def with_family(name: Node, sort: str, called: bool = False) -> Iterator[tuple[str, str]]:
    """What is seen of x_t is seen of its family."""
    return ((each + "()" * called, sort) for each in {key(name), family_name(name)})
