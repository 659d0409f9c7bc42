"""The author's macros: their definitions, and their expansion as text, within a budget.

A token that comes from a macro's body has the place of the call, and one from an argument keeps its own. A macro that
cannot be expanded leaves a fault in its place, so that the other links of a display can still be read.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from derive.readers.latex.tex.tokens import Token, tokenize
from derive.terms import InputError, LimitError, limits

EXPANSION = 2 * limits.FORMULA_LENGTH
"""How many tokens the macros of one formula may produce."""


class Macro(NamedTuple):
    body: tuple[str, ...]
    parameters: tuple[str, ...] = ()
    """One of `m` (required), `[default` (optional), `*` (a star may follow) or `u` and the token that ends it."""
    primitive: bool = False
    r"""Its body is a built-in command that \let has saved, and is not expanded again."""


Macros = Mapping[str, Macro]


class Fault(Token):
    """A token that no rule accepts. Its text is the cause."""

    __slots__ = ()


class Stream:
    """Tokens still to be read."""

    def __init__(self, tokens: list[Token]) -> None:
        self.rest = tokens[::-1]
        self.closed = 0
        """Where the last group ended."""

    def peek(self) -> str:
        while self.rest and self.rest[-1].text == " ":
            self.rest.pop()
        return self.rest[-1].text if self.rest else ""

    def take(self, text: str) -> bool:
        return self.peek() == text and bool(self.rest.pop())

    def until(self, closing: str, opening: Token) -> list[Token]:
        found: list[Token] = []
        depth = 0
        while self.rest:
            token = self.rest.pop()
            if token.text == closing and not depth:
                self.closed = token.end
                return found
            depth += (token.text == "{") - (token.text == "}")
            found.append(token)
        self.rest = found[::-1]
        raise InputError(f"{opening.text} is never closed by {closing}", opening.start)

    def argument(self, command: Token) -> list[Token]:
        if self.peek() in ("", "}"):
            raise InputError(f"{command.text} lacks an argument", command.start)
        token = self.rest.pop()
        return self.until("}", token) if token.text == "{" else [token]

    def optional(self) -> list[Token] | None:
        return self.until("]", self.rest.pop()) if self.peek() == "[" else None


def _words(tokens: list[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in tokens)


def _macro(body: str, *parameters: str) -> Macro:
    return Macro(_words(tokenize(body)), parameters)


def read_macros(text: str, known: Macros | None = None) -> dict[str, Macro]:
    """The known macros and those that `text` defines. All else in it, malformed definitions too, is passed over."""
    macros = dict(known or {})
    if not _DEFINERS.search(text):
        return macros
    stream = Stream(tokenize(text))
    while stream.rest:
        command = stream.rest.pop()
        if _DEFINERS.fullmatch(command.text):
            try:
                _define(command, stream, macros)
            except InputError:
                continue
    return macros


_DEFINERS = re.compile(
    r"\\(?:(?:re)?newcommand|providecommand|[gex]?def|let|Declare(?:MathOperator|RobustCommand|PairedDelimiter(?:X|XPP)?)"
    r"|(?:New|Renew|Provide|Declare)DocumentCommand)"
)


def _define(command: Token, stream: Stream, macros: dict[str, Macro]) -> None:
    def argument() -> tuple[str, ...]:
        return _words(stream.argument(command))

    stream.take("*")
    name, how = "".join(argument()).strip(), command.text[1:]
    if not re.fullmatch(r"\\([A-Za-z]+|.)", name) or stream.peek() == "@" or name == r"\csname":
        return
    if how == "let":
        stream.take("=")
        target = argument()
        macro = macros.get("".join(target), Macro(target, primitive=True))
        if target == (r"\relax",) or target == (r"\undefined",):
            macros.pop(name, None)
            return
    elif how.endswith("def"):
        pattern = ""
        while stream.peek() not in ("{", ""):
            pattern += stream.rest.pop().text
        ends = re.split(r"#\d", pattern)
        macro = Macro(argument(), tuple("u" + end if end else "m" for end in ends[1:]))
        if ends[0]:
            return
    elif how == "DeclareMathOperator":
        macro = Macro((r"\operatorname", "{", *argument(), "}"))
    elif how.startswith("DeclarePaired"):
        count = _count(stream) if how.endswith(("X", "XPP")) else 1
        before = argument() if how.endswith("XPP") else ()
        left, right = argument() or (".",), argument() or (".",)
        after = argument() if how.endswith("XPP") else ()
        inside = argument() if how.endswith(("X", "XPP")) else ("#", "1")
        macro = Macro((*before, r"\left", *left, *inside, r"\right", *right, *after), ("*", *"m" * count))
    elif how.endswith("DocumentCommand"):
        specification = "".join(argument()).replace(" ", "")
        if not re.fullmatch(r"(m|O\{[^{}]*\})*", specification):
            return
        parameters = [word if word == "m" else "[" + word[2:-1] for word in re.findall(r"m|O\{.*?\}", specification)]
        macro = Macro(argument(), tuple(parameters))
    else:
        parameters = ["m"] * _count(stream)
        if (default := stream.optional()) is not None and parameters:
            parameters[0] = "[" + " ".join(_words(default))
        macro = Macro(argument(), tuple(parameters))
    if name not in macros or not how.lower().startswith("provide"):
        macros[name] = macro


def _count(stream: Stream) -> int:
    digits = "".join(_words(stream.optional() or [])).strip()
    return int(digits) if re.fullmatch("[0-9]", digits) else 0


# What widely used packages and Markdown renderers define. An author's own definition wins.
_USUAL = {
    r"\norm": _macro(r"\left\|#1\right\|", "*", "m"),
    r"\abs": _macro(r"\left|#1\right|", "*", "m"),
    r"\argmin": _macro(r"\operatorname{argmin}"),
    r"\argmax": _macro(r"\operatorname{argmax}"),
    r"\Tr": _macro(r"\operatorname{Tr}"),
    r"\tr": _macro(r"\operatorname{Tr}"),
    r"\dd": _macro(r"\mathrm{d}"),
    **{"\\" + letter: _macro(rf"\mathbb{{{letter}}}") for letter in "ERNZ"},
}


def expand(tokens: list[Token], macros: Macros) -> list[Token]:
    stream, done, budget = Stream(tokens), [], EXPANSION
    while stream.rest:
        token = stream.rest.pop()
        macro = macros.get(token.text) or _USUAL.get(token.text) if token.text[0] == "\\" else None
        if macro is None:
            done.append(token)
            continue
        try:
            body = _called(macro, token, stream, budget)
        except LimitError:
            # Drop what this call has produced so far. Its tokens are those that have its place.
            done = [kept for kept in done if kept.start != token.start]
            stream.rest = [kept for kept in stream.rest if kept.start != token.start]
            done.append(Fault(f"the macro {token.text} never stops expanding", token.start, token.end))
            macros, budget = (
                {**macros, token.text: Macro((token.text,), primitive=True)},
                budget // 2 + EXPANSION // 100,
            )
            continue
        except InputError as error:
            done.append(Fault(error.cause, token.start, token.end))
            continue
        if macro.primitive:
            done += body
        else:
            budget -= len(body) + 10
            stream.rest += body[::-1]
    return done


def _called(macro: Macro, call: Token, stream: Stream, budget: int) -> list[Token]:
    arguments = []
    for parameter in macro.parameters:
        if parameter == "*":
            stream.take("*")
            stream.optional()
        elif parameter[0] == "[":
            given = stream.optional()
            default = [call._replace(text=token.text) for token in tokenize(parameter[1:])]
            arguments.append(default if given is None else given)
        else:
            arguments.append(stream.argument(call) if parameter == "m" else stream.until(parameter[1:], call))
    end = max(call.end, stream.closed, *(argument[-1].end for argument in arguments if argument))
    body: list[Token] = []
    words = iter(macro.body)
    for word in words:
        slot = next(words, "") if word == "#" else ""
        if slot and slot in "123456789"[: len(arguments)]:
            body += arguments[int(slot) - 1]
        else:
            body.append(Token(word, call.start, end))
        if len(body) > budget and not macro.primitive:
            break
    if len(body) >= budget and not macro.primitive:
        raise LimitError("expansion")
    return body
