"""Warnings about mathematics that may have been missed: text that looks like a formula, and macros with no meaning."""

import re
from collections.abc import Callable, Iterator, Sequence

from derive.paper.model.parts import Formula, Problem
from derive.paper.source.macros import macros_of
from derive.readers.latex import split
from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.latex import new_expander
from derive.readers.latex.tex.macros import Macros
from derive.readers.latex.tex.tokens import UnknownCommand
from derive.readers.latex.tex.typesetting import typeset
from derive.terms import InputError

_COMMAND = re.compile(r"\\(?:[A-Za-z@]+|.)")
_RELATION = re.compile(r"[=<>≤≥]|\\(?:[lg]eq?|neq?|approx|equiv|lesssim|gtrsim|preceq|succeq)(?![A-Za-z])")
_KEYS = re.compile(r"\\(?:\w*ref|\w*label|\w*cite\w*|texttt|\w*code\w*)\*?(?:\[[^\]]*\])*\{[^{}]*\}|\\[\^=>]|\\\\")
_ONLY_IN_FORMULAS = re.compile(
    r"\^|& ?=|\\(?:frac|sqrt|sum|prod|int|left|right|cdot|nabla|partial|math[bcr]\w+|[lg]eq?|approx)(?![A-Za-z])"
)
_SYMBOLS_ALONE = re.compile(r"(?:\\[A-Za-z]+\b|\b[A-Za-z]{1,2}\b|[-+*/=<>()\[\]{}_,.\d\s]|(?<=\d)[A-Za-z]{1,2}\b)*+")
_OPERATION = re.compile(r"[\w)] ?[-+] ?[\w(]|\w\(")


class LooseMathematics:
    r"""Finds a relation that stands in running text, as after a \be that nothing defines."""

    def __init__(self) -> None:
        self._pieces: list[tuple[str, int]] = []

    def add(self, text: str, offset: int) -> None:
        self._pieces.append((text, offset))

    def warnings(self) -> Iterator[tuple[int, str]]:
        """At most one, with its offset, for the text since the last call."""
        pieces, self._pieces = self._pieces, []
        text, start = "".join(piece for piece, _ in pieces), 0
        for line in text.split("\n") if _RELATION.search(text) else ():
            bare = _KEYS.sub("", line)
            if (relation := _RELATION.search(line)) and _RELATION.search(bare) and _is_a_formula(bare):
                place = start + relation.start()
                unknown = [name for name in _COMMAND.findall(text, 0, place) if name not in known.COMMANDS]
                advice = f"; if {unknown[-1]} opens one, {_advice(unknown[-1])}" if unknown else ""
                yield _offset(pieces, place), f"this looks like mathematics, but it is in no formula{advice}"
                return
            start += len(line) + 1


def _is_a_formula(line: str) -> bool:
    return bool(_ONLY_IN_FORMULAS.search(line) or (_SYMBOLS_ALONE.fullmatch(line) and _OPERATION.search(line)))


def _offset(pieces: list[tuple[str, int]], place: int) -> int:
    for text, offset in pieces:
        if place < len(text):
            return offset + place
        place -= len(text)
    raise AssertionError


def undefined_macros(formulas: Sequence[Formula]) -> list[Problem]:
    """One warning for each command that a display uses and nothing defines, at its first use."""
    first: dict[str, Problem] = {}
    costs: dict[str, int] = {}
    definitions: tuple[str, ...] = ()
    macros = macros_of(definitions)
    may_be_undefined = _doubts(macros)
    for formula in formulas:
        if not formula.display or formula.fault or any(comment.verb == "skip" for comment in formula.comments):
            continue
        if formula.definitions is not definitions:
            definitions, macros = formula.definitions, macros_of(formula.definitions)
            may_be_undefined = _doubts(macros)
        if not any(map(may_be_undefined, set(_COMMAND.findall(formula.latex)))):
            continue
        try:
            faults = [token for token in typeset(formula.latex, macros) if isinstance(token, UnknownCommand)]
        except (InputError, RecursionError):
            continue
        spoilt = [link.span for link in split(formula.latex, macros) if link.error] if faults else []
        for name in dict.fromkeys(fault.command for fault in faults):
            places = [fault.start for fault in faults if fault.command == name]
            first.setdefault(name, Problem(formula.file, formula.line_at(places[0]), ""))
            costs[name] = costs.get(name, 0) + sum(any(a <= at < b for at in places) for a, b in spoilt)
    return [
        problem._replace(message=f"{name} is not defined, {_cost(costs[name])}; {_advice(name)}")
        for name, problem in first.items()
    ]


def _advice(name: str) -> str:
    entry = name.removeprefix(r"\gls") if name.startswith(r"\gls{") else ""
    definition = rf"\newglossaryentry{entry}{{name=...}}" if entry else rf"\providecommand{{{name}}}{{...}}"
    return f"define it with {definition}, in the document or in a --preamble file"


def _cost(steps: int) -> str:
    return f"which leaves {steps} step{'s' * (steps > 1)} unread" if steps else "and it may hide a relation"


def _doubts(macros: Macros) -> Callable[[str], bool]:
    """A quick test of whether a command may lead to one that is not defined."""
    tex, seen = new_expander(macros), dict[str, bool]()

    def may_be_undefined(name: str, depth: int = 0) -> bool:
        if name not in seen:
            seen[name] = False
            if macro := tex.meaning(name):
                words = [word for word in macro.body if word[0] == "\\"]
                seen[name] = depth > 20 or any(
                    word == r"\csname" or may_be_undefined(word, depth + 1) for word in words
                )
            else:
                seen[name] = not tex.is_built_in(name)
        return seen[name]

    return may_be_undefined
