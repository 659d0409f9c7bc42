"""What a macro would do to the formulas around it, told from its body and from the bodies of those that it calls."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import Flag, auto

from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.conditionals import BRANCH_ENDS
from derive.readers.latex.tex.definers import DEFINERS
from derive.readers.latex.tex.expander import Expander
from derive.readers.latex.tex.latex import LOADERS
from derive.readers.latex.tex.macros import Macro

DEFINING = frozenset((*DEFINERS, r"\DeclareMathOperator"))
_ACTING = DEFINING.union(BRANCH_ENDS, LOADERS, (r"\begin", r"\end", r"\)", r"\csname"))
_DEPTH = 40
_INTERNAL = re.compile(r"\\(?:.*@|(?:Class|Package|Generic)(?:Warning|Error))")
_ASSIGNING = (r"\def", r"\gdef", r"\edef", r"\xdef", r"\let", r"\futurelet", r"\newif", r"\@for", r"\@tfor", r"\ifx")


class Effect(Flag):
    NONE = 0
    MATHEMATICS = auto()
    """It sets some, or inputs a file."""
    DISPLAY = auto()
    """It opens one."""
    ENDS = auto()
    """Inside a formula, it would end it or give it a label."""


def is_display(environment: str) -> bool:
    return environment.rstrip("*") in known.DISPLAYS


def display_edge(command: str) -> str:
    r"""Whether a command such as \[, \align or \endalign is the `begin` or the `end` of a display."""
    if command in (r"\[", r"\]"):
        return "begin" if command == r"\[" else "end"
    return "begin" if is_display(command[1:]) else "end" if command[:4] == r"\end" and is_display(command[4:]) else ""


def _items(body: Sequence[str]) -> Iterator[tuple[str, int]]:
    r"""The commands and dollars of a body, each with its depth in braces. \begin{a} is \a, and \end{a} is \enda."""
    depth, words = 0, iter(body)
    for word in words:
        if word in (r"\begin", r"\end", r"\csname"):
            name = "".join(iter(lambda: next(words, "}").replace(r"\endcsname", "}"), "}")).lstrip(" {")
            yield "\\" + "end" * (word == r"\end") + name, depth
        elif word[0] in "\\$":
            yield word, depth
        depth += (word == "{") - (word == "}")


class Effects:
    def __init__(self, tex: Expander) -> None:
        self._tex = tex
        self._known: dict[str, Effect] = {}
        self._inert: dict[str, bool] = {}
        self._version = tex.version

    def is_inert(self, name: str) -> bool:
        """Whether a command in a formula has no bearing on where the formula ends, or on what is defined after it."""
        if self._version != self._tex.version or name not in self._inert:
            acts = Effect.ENDS in self.of(name) or name in _ACTING or name.startswith(r"\if") or display_edge(name)
            self._inert[name] = not acts
        return self._inert[name]

    def of(self, name: str, depth: int = 0) -> Effect:
        if self._version != self._tex.version:
            self._known, self._inert, self._version = {}, {}, self._tex.version
        if name not in self._known:
            self._known[name] = Effect.NONE
            if (macro := self._tex.meaning(name)) and depth < _DEPTH:
                self._known[name] = self._of_body(macro, depth)
        return self._known[name]

    def _of_body(self, macro: Macro, depth: int) -> Effect:
        effect = Effect.NONE
        for word, braces in _items(macro.body):
            edge, own = display_edge(word), Effect.NONE if macro.primitive else self.of(word, depth + 1)
            if edge == "begin":
                own |= Effect.MATHEMATICS | Effect.DISPLAY
            elif word in ("$", r"\(", r"\ensuremath", r"\input", r"\include"):
                own |= Effect.MATHEMATICS
            if edge == "end" or word in (r"\)", r"\label") or (word == "$" and r"\ifmmode" not in macro.body):
                own |= Effect.ENDS
            effect |= own & ~Effect.ENDS if braces else own
        doubled = any(pair == ("$", "$") for pair in zip(macro.body, macro.body[1:], strict=False))
        return effect | Effect.DISPLAY if doubled else effect


def resting_on_internals(tex: Expander, names: Iterable[str]) -> set[str]:
    r"""Those of the macros that call one of LaTeX's own, such as \@startsection, which derive does not have."""
    users: dict[str, list[str]] = {}
    assigned = {r"\@undefined", r"\@nil", r"\@nnil", r"\@"}
    for name in names:
        body, parameters, *_ = tex.own.get(name) or Macro(())
        assigned.update(word for before, word in zip(body, body[1:], strict=False) if before in _ASSIGNING)
        assigned.update(word for parameter in parameters for word in parameter.closing)
        for word in body:
            users.setdefault(word, []).append(name)
    waiting = [word for word in users if _INTERNAL.match(word) and word not in assigned]
    waiting = [word for word in waiting if not (tex.meaning(word) or tex.is_built_in(word))]
    found: set[str] = set()
    while waiting:
        new = set(users.pop(waiting.pop(), ())) - found
        found |= new
        waiting += [name for name in new if not tex.is_built_in(name)]
    return found
