r"""Factors that are applied to what follows them, and do not multiply it: `(\nu|B)(A)`, `\mathcal T V`.

Each becomes an opaque function of both parts, so nothing is taken to be linear or to commute.
"""

import re
from collections.abc import Sequence

from derive.readers.latex.kinds.guesses import guess_key, is_capital, letter_of
from derive.readers.latex.meaning.symbols import Symbols
from derive.readers.latex.syntax.nodes import OF_A_FORMULA, TRANSPOSES, Node, is_round, items, key, value_at

APPLIED = f"{OF_A_FORMULA}("
"""How the template of such an application starts."""
_OF_MAPS = re.compile(r"\\(mid|circ|otimes)\b")
_SCRIPT_LETTER = re.compile(r"\\math(cal|scr)\{[A-Z]\}")
_CONSTANTS = ("C", "D", "K", "L", "M", "N", "T")
"""The capitals that are mostly numbers."""
_NONLINEAR = ("T", "B")
"""The usual letters for a Bellman operator. Another script letter before a vector is taken for a matrix."""


def grouped(reader: Symbols, parts: Sequence[Node]) -> list[Node]:
    """The factors and signs of a product, with each application as one factor."""
    found: list[Node] = []
    for part in reversed(parts):
        if found and (arguments := _arguments(reader, part, found[-1])):
            head = part.args[0] if is_round(part) else part
            part = value_at(head, arguments, part.start, found.pop().end)
        found.append(part)
    return found[::-1]


def _arguments(reader: Symbols, head: Node, operand: Node) -> tuple[Node, ...]:
    inside = items(operand.args[0]) if is_round(operand) else ()
    if is_round(head) and head.args[0].kind in ("list", "opaque") and _OF_MAPS.search(head.args[0].text):
        return inside if inside and reader.term(head).sort == "number" else ()
    return (inside or (operand,)) if _is_operator(reader, head, operand) else ()


def _is_a_summand(name: Node, formula: Node) -> bool:
    """An author who adds it to something takes it for a quantity."""
    terms = (term for part in formula.walk() if part.kind in ("sum", "minus") for term in part.args)
    return any(term.kind == "name" and key(term) == key(name) for term in terms)


def _is_operator(reader: Symbols, head: Node, operand: Node) -> bool:
    """Whether it is an undeclared script capital before a function, a vector or another capital."""
    if not reader.guesses or head.kind != "name" or not _SCRIPT_LETTER.fullmatch(head.text):
        return False
    if key(head) in reader.bound or reader.scope.declares(key(head)) or head.args[2].text in (*TRANSPOSES, "-1"):
        return False
    if _is_a_summand(head, reader.formula):
        return False
    first = operand
    while (first.kind in ("bracket", "sum", "minus") and "|" not in first.text) or first.text.startswith(APPLIED):
        first = first.args[0]
    if first.kind != "name":
        return False
    if reader.guesses.sorts.get(guess_key(head, reader.guesses), "number") != "number":
        return letter_of(head) in _NONLINEAR and reader.term(operand).sort == "vector"
    return letter_of(first) in ("f", "g", "h", "u", "v") or (is_capital(first) and first.text not in _CONSTANTS)
