"""Warnings about mathematics that may have been missed: text that looks like a formula, and macros with no meaning."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from derive.paper.model.parts import Formula, Problem
from derive.paper.source.macros import macros_of
from derive.readers.latex import split
from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.latex import new_expander
from derive.readers.latex.tex.macros import Macros
from derive.readers.latex.tex.tokens import Fault, UnknownCommand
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


def missed_in_displays(formulas: Sequence[Formula]) -> list[Problem]:
    """One warning for each command that nothing defines, at its first use, and one for each display that is lost."""
    first: dict[str, Problem] = {}
    costs: Counter[str] = Counter()
    lost: list[Problem] = []
    for formula, macros in _doubtful(formulas):
        try:
            faults = [token for token in typeset(formula.latex, macros) if isinstance(token, Fault)]
        except (InputError, RecursionError):
            continue  # It is listed as one step, which is unread.
        links = split(formula.latex, macros) if faults else []
        unknown = [fault for fault in faults if isinstance(fault, UnknownCommand) and fault.command not in known.FIXED]
        for name in dict.fromkeys(fault.command for fault in unknown):
            places = [fault.start for fault in unknown if fault.command == name]
            first.setdefault(name, Problem(formula.file, formula.line_at(places[0]), ""))
            costs[name] += sum(any(link.span[0] <= at < link.span[1] for at in places) for link in links if link.error)
        if faults and not (links or unknown):
            message = f"this display is not read, and may hold a relation: {faults[0].text}"
            lost.append(Problem(formula.file, formula.line_at(faults[0].start), message))
    return lost + [
        problem._replace(message=f"{name} is not defined, {_cost(costs[name])}; {_advice(name)}")
        for name, problem in first.items()
    ]


def _doubtful(formulas: Sequence[Formula]) -> Iterator[tuple[Formula, Macros]]:
    """The displays that show no relation, or that may use a command which is not defined. It spares reading all."""
    displays = (formula for formula in formulas if formula.display and not formula.fault)
    for definitions, group in groupby(displays, key=lambda formula: formula.definitions):
        macros = macros_of(definitions)
        may_be_undefined = _doubts(macros)
        for formula in group:
            if any(comment.verb == "skip" for comment in formula.comments):
                continue
            if not _RELATION.search(formula.latex) or any(map(may_be_undefined, _COMMAND.findall(formula.latex))):
                yield formula, macros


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
