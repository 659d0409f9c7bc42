"""The small changes that undo a slip, as changes to the text that was typed.

Each is read anew, so that what is tried on numbers and proved is just what the corrected file would say.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from functools import lru_cache
from itertools import combinations, pairwise, product
from typing import NamedTuple

from derive.paper.model.habits import as_in_a_paper
from derive.paper.slips.records import Correction, Typed
from derive.paper.source.macros import macros_of
from derive.readers.latex import Node, parse, split
from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.nodes import NOTHING, TRANSPOSES, bracket_in, key, shape
from derive.terms import InputError

_REVERSED = {r"\le": r"\ge", r"\ge": r"\le", "<": ">", ">": "<", r"\preceq": r"\succeq", r"\succeq": r"\preceq"}
_COUNTERPARTS = [("min", "max"), ("inf", "sup"), ("sin", "cos"), ("sinh", "cosh"), ("sum", "prod")]
_OPPOSITES = {f"\\{a}": f"\\{b}" for pair in _COUNTERPARTS for a, b in (pair, pair[::-1])}
_SIGN = re.compile(r"\\[lg]eq?(?:slant)?(?![a-z])|\\(?:prec|succ)eq|[<>=≤≥]")
_COMMAND = re.compile(r"\\[a-zA-Z]+")
_ENDS_IN_COMMAND = re.compile(r"\\[a-zA-Z]+\Z")
_LETTER = re.compile(r" ?[a-zA-Z(]| ?\\(?!right|end|label|[lg]e|quad|no)[a-z]")
_COUNTS = (*"kmntKMNT",)
_STEPS = ("+1", "-1")
_POOL = 9
_WHOLE_DISPLAY = 600


class Change(StrEnum):
    """The kinds of change, those that say most for their size first."""

    DIRECTION = "direction"
    SIGN = "sign"
    EXPONENT = "exponent"
    NUMBER = "number"
    INDEX = "index"
    OPERATOR = "operator"
    BRACKET = "bracket"
    LETTER = "letter"
    FACTOR = "factor"
    BOUND = "bound"
    """An inequality for an equation."""


OF_SYMBOLS = (Change.LETTER, Change.FACTOR)


class Repair(NamedTuple):
    correction: Correction
    change: Change
    names: tuple[str, ...] = ()
    """The symbols that it takes out or puts in."""
    side: int | None = None
    """None for a change of the relation sign."""


@lru_cache(maxsize=1024)
def _parsed(side: str, definitions: tuple[str, ...]) -> Node:
    """A side of a chain is in two steps, and has the same repairs in both."""
    return as_in_a_paper(parse(side, macros_of(definitions)))


class Repairer:
    """The repairs of one relation. `others` are more symbols that may be meant, each as its name and its LaTeX, and
    `sizes` more letters at which a sum may end."""

    def __init__(self, typed: Typed, relation: Node, others: Sequence[tuple[str, str]], sizes: Sequence[str]) -> None:
        self.typed, self.latex, self.relation, self.macros = typed, typed.latex, relation, macros_of(typed.definitions)
        self.windows = [self._window(side) for side in (0, 1)]
        sides = [relation.args[side] for side in (1, 0) if self.windows[side]]
        names = [(part, low) for side in sides for part, low in _parts(side) if part.kind == "name"]
        own = [(key(name), self._name(name)) for name, low in names if not low]
        self.symbols = dict([*dict([*own, *(each for each in others if each[0] not in dict(own))]).items()][:_POOL])
        self.stems = {name.text: self._stem(name) for name, low in names if not low}
        self.letters = {name.text: self._stem(name) for name, low in names if low}
        self.letters |= {size: size for size in sizes if size.isalpha() and self.letters.keys() & {*sizes}}
        self.subscripts = list(dict.fromkeys(self._script(name.args[0]) for name, _ in names if name.args[0].text))[:4]
        self.matrices = dict([(self._text(name), key(name)) for name, low in names if _may_be_matrix(name)][:_POOL])
        """As they are typed, with their inverses and transposes."""
        self.numbers = list(dict.fromkeys(p.text for side in sides for p in side.walk() if p.kind == "number"))
        self.commands = [each for each in dict.fromkeys(_COMMAND.findall(self.latex)) if each in self.macros]

    def repairs(self) -> list[Repair]:
        found = list(self._of_relation())
        for side in (side for side in (1, 0) if self.windows[side]):
            node = self.relation.args[side]
            changes = [*self._of_expression(node), *self._of_commands(node), *self._exchanges(node)]
            changes += [each for part, low in _parts(node) for each in self._of_part(part, low)]
            copied = {shape(term) for term in _summands(self.relation.args[1 - side])}
            terms = _summands(node)
            # A term that was carried along is right, unless it has gained a twin. One that stands alone is the result.
            kept = [(term.start, term.end) for term in terms if shape(term) in copied and len(terms) > 1]
            found += [
                each._replace(side=side)
                for each in changes
                if not any(start <= each.correction.start and each.correction.end <= end for start, end in kept)
                or (side == 1 and each.correction[:2] in kept and (each.correction.text or "").startswith("2 "))
            ]
        distinct = {each.correction.applied(self.latex): each for each in reversed(found)}
        distinct.pop(self.latex, None)
        return sorted(distinct.values(), key=_rank)

    def applied(self, repair: Repair) -> Node | None:
        """The relation as it then reads."""
        if repair.side is None:
            return self.relation._replace(text=known.SYNONYMS.get(sign := (repair.correction.text or "").strip(), sign))
        window = self.windows[repair.side]
        if not window or not window[0] <= repair.correction.start <= repair.correction.end <= window[1]:
            return None
        side = self._side(repair.correction.applied(self.latex[slice(*window)], window[0]), repair.side, window)
        return side and self.relation.having(repair.side, side)

    def _window(self, side: int) -> tuple[int, int] | None:
        """The least stretch of the formula that reads as this side. A side that an earlier display gave has none."""
        node = self.relation.args[side]
        start, end = node.start, node.end
        while self.latex.count("}", start, end) > self.latex.count("{", start, end) and "{" in self.latex[:start]:
            start = self.latex.rindex("{", 0, start)
        while self.latex.count("}", start, end) < self.latex.count("{", start, end) and "}" in self.latex[end:]:
            end = self.latex.index("}", end) + 1
        for window in [(start, end)] + [(0, len(self.latex))] * (len(self.latex) < _WHOLE_DISPLAY):
            found = self._side(self.latex[slice(*window)], side, window)
            if found and shape(found) == shape(node):
                return window
        return None

    def _side(self, text: str, side: int, window: tuple[int, int]) -> Node | None:
        with suppress(InputError):
            if window != (0, len(self.latex)):
                return _parsed(text, self.typed.definitions)
            moved = self.typed.sign + (len(text) - len(self.latex)) * (side == 0)
            links = [link.node for link in split(text, self.macros) if link.offset == moved and link.node]
            return as_in_a_paper(links[0]).args[side] if links else None
        return None

    def _text(self, node: Node) -> str:
        return self.latex[node.start : node.end]

    def _to(self, node: Node, text: str, change: Change, *names: str) -> Repair:
        return self._between(node.start, node.end, text, change, *names)

    def _between(self, start: int, end: int, text: str, change: Change, *names: str) -> Repair:
        """With the braces and the spaces that the text needs there."""
        before, after = self.latex[max(0, start - 30) : start], self.latex[end : end + 1]
        is_argument = before.rstrip().endswith(("_", "^")) or re.search(r"\\[dt]?frac ?\d?$|\\sqrt ?$", before)
        if is_argument and len(text) != 1 and not _COMMAND.fullmatch(text):
            text = f"{{{text}}}"
        if _ENDS_IN_COMMAND.search(before) and (text or after)[:1].isalpha():
            text = f" {text}"
        text += " " * bool(_ENDS_IN_COMMAND.search(text) and after.isalpha())
        return Repair(Correction(start, end, text), change, names)

    def _mark(self, script: Node) -> int:
        """Where the sign of a script stands. -1 if a macro sets it."""
        found = re.search(r"[_^]\s*\{?\s*\Z", self.latex[max(0, script.start - 8) : script.start])
        return script.start - len(found[0]) if found and script.text else -1

    def _extent(self, script: Node) -> tuple[int, int] | None:
        """A script with its sign and its braces."""
        if (start := self._mark(script)) < 0:
            return None
        is_open = self.latex.count("{", start, script.end) > self.latex.count("}", start, script.end)
        return start, self.latex.find("}", script.end) + 1 if is_open else script.end

    def _script(self, script: Node) -> str:
        return self.latex[slice(*extent)] if (extent := self._extent(script)) else f"_{{{script.text}}}"

    def _without(self, node: Node, script: Node) -> str:
        if not (extent := self._extent(script)) or extent[0] < node.start:
            return self._text(node)
        return self.latex[node.start : extent[0]] + self.latex[extent[1] : node.end]

    def _name(self, name: Node) -> str:
        """As typed, without its power."""
        text = self._without(name, name.args[2])
        return text if self._reads_as(text, key(name)) else key(name)

    def _stem(self, name: Node) -> str:
        text = re.split(r"[_^']", self._text(name))[0].strip()
        return text if self._reads_as(text, name.text) else name.text

    def _reads_as(self, text: str, name: str) -> bool:
        with suppress(InputError):
            return text == name or ((node := parse(text, self.macros)).kind == "name" and key(node, True) == name)
        return False

    def _of_relation(self) -> Iterator[Repair]:
        sign, stop = self.relation.text, max(self.typed.sign + 1, self.relation.args[1].start)
        if found := [*_SIGN.finditer(self.latex, self.typed.sign, stop)][-1:]:
            for other in (r"\le", r"\ge") if sign == "=" else filter(None, [_REVERSED.get(sign)]):
                other += "q" * (found[0][0] in (r"\leq", r"\geq"))
                yield self._between(*found[0].span(), other, Change.BOUND if sign == "=" else Change.DIRECTION)

    def _of_commands(self, side: Node) -> Iterator[Repair]:
        """One of the author's macros for another, such as one norm for another."""
        for found in _COMMAND.finditer(self.latex, side.start, side.end):
            if found[0] in _OPPOSITES:
                yield self._between(*found.span(), _OPPOSITES[found[0]], Change.OPERATOR)
            elif found[0] in self.commands and self.latex.startswith("{", found.end()):
                others = (each for each in self.commands if f"{each}{{" in self.latex)
                yield from (self._between(*found.span(), other, Change.OPERATOR) for other in others)

    def _exchanges(self, side: Node) -> Iterator[Repair]:
        """Two factors, two terms of a difference or two arguments, in each other's place."""
        for part in side.walk():
            pairs = list(combinations(part.args, 2)) if part.kind == "run" and len(part.args) < 5 else []
            pairs = [pair for pair in pairs if all(map(_may_be_matrix, pair))]
            if part.kind == "frac" or (part.kind == "list" and len(part.args) == 2):
                pairs = [(part.args[0], part.args[1])]
            if part.kind == "sum" and [arg.kind == "minus" for arg in part.args] == [False, True]:
                pairs = [(part.args[0], part.args[1].args[0])]
            for one, other in (pair for pair in pairs if pair[0].end <= pair[1].start):
                between = self.latex[one.end : other.start] or " "
                change = Change.SIGN if part.kind == "sum" else Change.FACTOR
                yield self._between(one.start, other.end, self._text(other) + between + self._text(one), change)

    def _of_expression(self, node: Node) -> Iterator[Repair]:
        """Of a side, or of all that stands in a bracket, a numerator or a power."""
        terms = _summands(node)
        for run in (term.args[0] if term.kind == "minus" else term for term in terms[:-1]):
            if run.kind == "run" and run.args[1:]:
                start = run.args[-2 if run.args[2:] and run.args[-2].kind == "operator" else -1].start
                yield self._between(start, node.end, f"({self.latex[start : node.end]})", Change.BRACKET)
        for count, term in enumerate(terms):
            body = term.args[0] if term.kind == "minus" else term
            if body.kind in ("list", "relation", "and"):
                continue
            text = self._text(body)
            if term.kind == "minus":
                yield self._to(term, ("+" + self._text(term)[1:]) if count else text, Change.SIGN)
            elif not count and (self.relation.text == "=" or len(terms) > 1):
                yield self._to(term, f"-{text}", Change.SIGN)
            elif count and (plus := self.latex.rfind("+", terms[count - 1].end, term.start)) >= 0:
                yield self._between(plus, term.end, "-" + self.latex[plus + 1 : term.end], Change.SIGN)
            if (body.args[0] if body.kind == "run" else body).kind != "number":
                yield self._to(body, f"2 {text}", Change.NUMBER)
                yield self._to(body, rf"\frac{{1}}{{2}} {text}", Change.NUMBER)
            for name, symbol in self.symbols.items():
                rest = text.lstrip("0123456789.")
                longer = symbol if text == "1" else f"{text.removesuffix(rest)} {symbol} {rest.lstrip()}".strip()
                yield self._to(body, longer, Change.FACTOR, name)
                if node is self.relation.args[0] or node is self.relation.args[1]:
                    yield self._to(body, rf"\frac{{{text}}}{{{symbol}}}", Change.FACTOR, name)

    def _of_part(self, node: Node, low: bool) -> Iterator[Repair]:
        """`low` says that it stands in an index or in the limit of an operator."""
        text = self._text(node)
        if node.kind == "number" and node.text.isdigit() and text == node.text:
            value = int(node.text[:12])
            others = [value + 1, value - 1] + [2 * value, value // 2, 4 * value, value // 4, *self.numbers] * (not low)
            is_factor = self.latex[node.start - 1] not in "^_" and _LETTER.match(self.latex, node.end)
            is_shift = self.latex[: node.start].rstrip().endswith(("+", "-"))
            unwritten = ["-1"] if low and not is_shift else ["-1", "0", "1"] if is_factor else ["-1", "0"]
            for other in (each for each in dict.fromkeys(map(str, others)) if each not in unwritten):
                yield self._to(node, other, Change.INDEX if low else Change.NUMBER)
        elif node.kind == "name" and low:
            yield from (self._to(node, new, Change.INDEX, node.text, name) for name, new in self.letters.items())
            yield from (self._to(node, text + step, Change.INDEX) for step in _STEPS)
        elif node.kind == "sum" and low and node.args[-1].kind in ("number", "minus"):
            yield self._to(node, self.latex[node.start : node.args[-2].end], Change.INDEX)
        elif node.kind == "name":
            yield from self._of_name(node)
        if low:
            return
        if node.kind in ("name", "script", "bracket"):
            yield from self._of_power(node)
        if node.kind == "sqrt":
            yield self._to(node, self._text(node.args[0]), Change.EXPONENT)
        if node.kind == "sum" and self._text(node.args[-1]).lstrip("+- ") == "1":
            yield self._to(node, self.latex[node.start : node.args[-2].end], Change.NUMBER)
        if node.kind == "frac":
            counts = (part for part in node.args if part.kind == "name" and part.text in _COUNTS)
            yield from (self._to(part, self._text(part) + step, Change.NUMBER) for part in counts for step in _STEPS)
            names = _names(node.args[1])
            yield self._to(node, self._text(node.args[0]), Change.FACTOR if names else Change.NUMBER, *names)
        if node.kind == "run":
            yield from self._of_run(node)
        if node.kind in ("bracket", "frac", "sqrt") or node.text.startswith(r"\begin"):
            yield from (each for arg in node.args for each in self._of_expression(arg) if _is_apt(each, node))
        if node.kind in ("name", "script") and node.args[2].args and not node.args[2].text.isdigit():
            yield from (each for each in self._of_expression(node.args[2].args[0]) if each.change is not Change.FACTOR)

    def _of_name(self, node: Node) -> Iterator[Repair]:
        text, own, name, stem = self._text(node), key(node), self._name(node), self._stem(node)
        if text.startswith(name):
            rest = text[len(name) :]
            for other, new in self.symbols.items():
                new = f"({new})" if "^" in new and "^" in rest else new
                yield self._between(node.start, node.start + len(name), new, Change.LETTER, own, other)
            if not node.args[0].text and not rest and name == stem:
                yield self._to(node, "2", Change.LETTER, own)
        if text.startswith(stem):
            rest = text[len(stem) :]
            if node.args[0].text or node.args[1].text:
                yield from (self._to(node, new + rest, Change.LETTER, own, one) for one, new in self.stems.items())
            bare = self._without(node, node.args[0])[len(stem) :]
            for subscript in [*self.subscripts, ""]:
                yield self._to(node, stem + subscript + bare, Change.INDEX, own, node.text)
        if "'" in self.latex:
            primed = text.replace("'", "", 1) if "'" in text else f"{name}'{text[len(name) :]}"
            yield self._to(node, primed, Change.INDEX, own, node.text)

    def _of_power(self, node: Node) -> Iterator[Repair]:
        power = NOTHING if node.kind == "bracket" else node.args[2]
        base = self._without(node, power)
        if (power.text and base == self._text(node)) or self.latex[: node.start].rstrip().endswith(r"\exp"):
            return
        is_matrix = _may_be_matrix(node) and re.search(r"\^\s*\{?\s*(-1|T\b|\\(top|T\b|math))", self.latex)
        transpose = re.search(r"\^(\\top|T|\\T\b|\{(\\top|T|\\mathrm\{T\})\})", self.latex)
        powers = ["", "^2", *(["^{-1}", transpose[0] if transpose else r"^\top"] if is_matrix else [])]
        if power.text and not power.text.isdigit() and power.text not in (*TRANSPOSES, "-1"):
            inner = self._text(power)
            powers = [f"^{{{_stepped(inner, sign)}}}" for sign in "+-"]
        if node.kind == "name" and "^" in base:
            base = f"({base})"
        yield from (self._to(node, base + each, Change.EXPONENT) for each in powers)
        if node.kind == "name" and not power.text and (self.relation.text == "=" or r"\sqrt" in self.latex):
            yield self._to(node, rf"\sqrt{{{base}}}", Change.EXPONENT)

    def _of_run(self, node: Node) -> Iterator[Repair]:
        for count, factor in enumerate(node.args if node.args[1:] else ()):
            neighbours = node.args[count : count + 2] if count + 1 < len(node.args) else node.args[count - 1 :]
            start, end = neighbours[0].start, neighbours[1].end
            kept = self._text(neighbours[neighbours[0] is factor])
            is_applied = factor.kind == "name" and factor is neighbours[0] and bracket_in(neighbours[1])
            if factor.kind in ("name", "number", "frac") and not (is_applied and not _holds_a_sum(neighbours[1])):
                is_number = not _names(factor)
                yield self._between(start, end, kept, Change.NUMBER if is_number else Change.FACTOR, *_names(factor))
            elif factor.kind == "operator" and [each.text for each in neighbours] == [factor.text] * 2:
                yield self._between(start, end, kept, Change.OPERATOR)
        if sum(map(_may_be_matrix, node.args)) > 1:
            gaps = (factor for factor in node.args if _may_be_matrix(factor))
            yield from (
                self._between(factor.end, factor.end, f" {text}", Change.FACTOR, name)
                for factor, (text, name) in product(gaps, self.matrices.items())
            )
        for factor, bracket in pairwise(node.args):
            if bracket.kind == "bracket" and bracket.text in ("( )", "[ ]") and bracket.args[0].kind == "sum":
                inside = bracket.args[0]
                opener, closer = self.latex[bracket.start : inside.start], self.latex[inside.end : bracket.end]
                if factor.kind != "operator":
                    yield self._to(bracket, self._text(inside), Change.BRACKET)
                if (first := node.args[0]).kind == "number" and first is not factor:
                    moved = f"{self.latex[node.args[1].start : bracket.start]}{opener}{first.text} {self._text(inside)}"
                    yield self._between(node.start, bracket.end, moved + closer, Change.BRACKET)
        for bracket, factor in pairwise(node.args):
            if bracket.kind == "bracket" and bracket.args[0].kind == "sum" and factor.kind == "name":
                end = bracket.args[0].end
                moved = f" {self._text(factor)}{self.latex[end : bracket.end]}"
                yield self._between(bracket.start, factor.end, self.latex[bracket.start : end] + moved, Change.BRACKET)


def _stepped(text: str, sign: str) -> str:
    """One more or one less, as an author would write it."""
    undone = re.sub(rf"\s*{'-' if sign == '+' else '[+]'}\s*1\s*\Z", "", text)
    return undone if undone and undone != text else f"{text}{sign}1"


def _rank(repair: Repair) -> tuple[int, ...]:
    """Of one kind, a change to the right side comes first, then one that adds less, then a later one."""
    start, end, text = repair.correction
    return list(Change).index(repair.change), repair.side == 0, max(0, len(text or "") - end + start), -start


def _parts(node: Node, low: bool = False) -> Iterator[tuple[Node, bool]]:
    """Each part, and whether it stands in an index or in the limit of an operator."""
    yield node, low
    for place, arg in enumerate(node.args):
        is_script = place < 2 and node.kind in ("name", "operator", "integral") or (node.kind, place) == ("script", 1)
        if arg is not NOTHING and not (node.kind == "name" and arg.kind == "word" and place < 2):
            yield from _parts(arg, low or is_script)


def _summands(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "sum" else (node,)


def _holds_a_sum(item: Node) -> bool:
    return bool((bracket := bracket_in(item)) and bracket.args[0].kind == "sum")


def _names(node: Node) -> list[str]:
    return [key(part) for part, low in _parts(node) if part.kind == "name" and not low]


def _may_be_matrix(node: Node) -> bool:
    return any(part.kind == "name" and re.sub(r"\\\w+\{|[\\}]", "", part.text)[:1].isupper() for part in node.walk())


def _is_apt(repair: Repair, holder: Node) -> bool:
    """A symbol is seldom lost from a bracket that holds one term, which is most often an argument."""
    return holder.kind != "bracket" or holder.args[0].kind == "sum" or repair.change is Change.SIGN
