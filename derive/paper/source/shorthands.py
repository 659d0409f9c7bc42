"""The author's own commands and environments, as far as they decide where formulas are."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.paper.source.definitions import MacroDefinition, group_end
from derive.readers.latex.tex.macros import Macro, Macros
from derive.readers.latex.tex.tokens import spell

DISPLAYS = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|empheq)\*?"
_OPEN = rf"\\begin\s*\{{{DISPLAYS}\}}|(?<!\\)\\\[|\\(?:equation|align|gather)\b"
CLOSE = re.compile(rf"\\end\s*\{{{DISPLAYS}\}}|\\\]|\\end(?:equation|align|gather)")
_OPENS = re.compile(rf"\s*(?:{_OPEN}|\$\$)")
_CLOSES = re.compile(rf"(?:{CLOSE.pattern})\s*(?:\\[a-z]+\s*)?$")
_MATHEMATICS = re.compile(rf"{_OPEN}|(?<!\\)\$|\\\(|\\begin\s*\{{math\}}|\\(?:ensuremath|input|include)\b")
_ENVIRONMENT = re.compile(r"\\begin\s*(\{[^{}]*\})")
_GAP = re.compile(r"[ \t]*(?:%.*\n[ \t]*)*(?:\n[ \t]*(?:%.*\n[ \t]*)*)?")
_TOKEN = re.compile(r"%.*|\\[A-Za-z]+|\\.|.")
_COMMENT = re.compile(r"(\\.)|%.*\n")
_COMMAND_LAST = re.compile(r"\\[A-Za-z]+\Z")

Argument = tuple[str, int]
"""Its text, and how many lines below the command it starts."""


@dataclass
class Shorthands:
    openers: set[str] = field(default_factory=set)
    closers: set[str] = field(default_factory=set)
    erasers: set[str] = field(default_factory=set)
    """Commands that drop their argument."""
    budget: int = 5_000_000
    """How many more characters the macros in the document's running text may produce."""

    def learn(self, definition: MacroDefinition) -> None:
        name, body = definition.name, definition.bodies[-1]
        for known in (self.openers, self.closers, self.erasers):
            known.discard(name)
        if not name.startswith("\\"):
            if _leaves_open(definition.bodies[-2]):
                self.openers.add(f"\\begin{{{name}}}")
        elif not name[1:].isalpha():
            return
        elif definition.has_parameters and not body.strip():
            self.erasers.add(name)
        elif _leaves_open(body) and "#" not in re.sub(r"\\label\s*\{[^{}]*\}", "", body):
            self.openers.add(name)
        elif _CLOSES.search(body) and not re.search(_OPEN, body):
            self.closers.add(name)

    def sets_mathematics(self, name: str, macros: Macros) -> bool:
        """Whether the macro, or one that it calls, opens a formula or inputs a file."""
        seen, waiting = {name}, [name]
        while waiting:
            macro = macros.get(waiting.pop())
            if macro is None or macro.primitive:
                continue
            body = spell(list(macro.body))
            environments = (f"\\begin{found}" for found in _ENVIRONMENT.findall(body))
            if _MATHEMATICS.search(body) or not self.openers.isdisjoint([*macro.body, *environments]):
                return True
            waiting += set(macro.body) - seen
            seen.update(macro.body)
        return False


def _leaves_open(body: str) -> bool:
    return bool(_OPENS.match(body)) and not CLOSE.search(body) and body.count("$$") < 2


def read_arguments(macro: Macro, text: str, start: int) -> tuple[list[Argument], int] | None:
    """The arguments of a call whose command ends at `start`, and where the call ends. None if one is missing."""
    arguments, place = [], start
    for parameter in macro.parameters:
        gap = _GAP.match(text, place)
        assert gap
        first = gap.end()
        if parameter == "*":
            continue
        if parameter[0] == "[" and not text.startswith("[", first):
            arguments.append((parameter[1:], 0))
            continue
        if parameter != "m":
            first += parameter[0] == "["
            closing = "]" if parameter[0] == "[" else parameter[1:]
            last = next((at for at in _outside_groups(text, first) if text.startswith(closing, at)), None)
            if last is None:
                return None
            place = last + len(closing)
        elif text.startswith("{", first) and (end := group_end(text, first)):
            first, last, place = first + 1, end - 1, end
        elif (token := _TOKEN.match(text, first)) and token[0] not in "{}":
            last = place = token.end()
        else:
            return None
        arguments.append((text[first:last], text.count("\n", start, first)))
    return arguments, place


def _outside_groups(text: str, start: int) -> Iterator[int]:
    """The offset of each token that is in no braces, up to the end of the paragraph."""
    depth, end = 0, text.find("\n\n", start)
    for token in _TOKEN.finditer(text, start, len(text) if end < 0 else end):
        if not depth:
            yield token.start()
        depth += (token[0] == "{") - (token[0] == "}")


def filled(macro: Macro, arguments: list[Argument], limit: int) -> str:
    """The body with the arguments in it, each on its own line of the source where their order allows.

    It stops soon after `limit` characters.
    """
    pieces: list[str] = []
    lines = size = 0
    words = iter(macro.body)
    for word in words:
        if word == "#" and (word := next(words, "")) and word in "123456789"[: len(arguments)]:
            word, line = arguments[int(word) - 1]
            # Comments push it down to its line. One that is used again, or out of order, is put on a single line.
            word = "%\n" * (line - lines) + word if line >= lines else _COMMENT.sub(r"\1", word).replace("\n", " ")
        if word:
            pieces.append(" " * bool(pieces and word[0].isalpha() and _COMMAND_LAST.search(pieces[-1])) + word)
        lines, size = lines + word.count("\n"), size + len(word)
        if size > limit:
            break
    return "".join(pieces)
