"""A macro: its parameters, how a call's arguments are read, and its definition as text.

A token that comes from a macro's body has the place of the call, and one from an argument keeps its own.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from derive.readers.latex.tex.stream import Stream, unbraced
from derive.readers.latex.tex.tokens import Token, spell, texts
from derive.terms import InputError

NO_VALUE = r"\NoValue@"
_COMMAND = re.compile(r"\\(?:[A-Za-z@]+|.)?", re.DOTALL)


class Parameter(NamedTuple):
    kind: str
    """A letter of xparse: m (mandatory), u (up to a delimiter), r (in brackets), d (the same, optional), t (a flag),
    e (a script), l (up to a brace) or b (an environment's body). Also `[`, which is LaTeX's optional argument, and
    `=`, for tokens that must follow and give no argument."""
    opening: str = ""
    closing: tuple[str, ...] = ()
    default: tuple[str, ...] = (NO_VALUE,)


class Macro(NamedTuple):
    body: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    definer: str = r"\def"
    signature: str = ""
    """What stands between its name and its body, where `definer` defines it."""

    @property
    def primitive(self) -> bool:
        r"""Whether its body is one built-in command or character that \let has saved, and is not expanded again."""
        return self.definer == r"\let"


Macros = Mapping[str, Macro]


def source_of(name: str, macro: Macro) -> str:
    """A definition that gives the name this meaning, whatever else is defined."""
    head = _portable([name])
    head = rf"\expandafter{macro.definer}{head}" if head != name else macro.definer + name
    body = _portable(macro.body)
    if macro.primitive:
        return f"{head}={body}"
    return f"{head}{' ' * (macro.signature[:1].isalpha() and name[-1].isalpha())}{macro.signature}{{{body}}}"


def _portable(words: Sequence[str]) -> str:
    return spell([w if w[0] != "\\" or _COMMAND.fullmatch(w) else rf"\csname {w[1:]}\endcsname" for w in words])


def pattern_parameters(pattern: Sequence[str]) -> tuple[Parameter, ...]:
    r"""The parameters that the text between the name and the body of a \def gives."""
    parts: list[list[str]] = [[]]
    words = iter(pattern)
    to_brace = False
    for word in words:
        if word != "#":
            parts[-1].append(word)
        elif next(words, ""):
            parts.append([])
        else:
            to_brace = True
    found = [Parameter("u", "", tuple(end)) if end else Parameter("m") for end in parts[1:]]
    if to_brace and found:
        found[-1] = Parameter("l")
    return (*[Parameter("=", "", tuple(parts[0]))] * bool(parts[0]), *found)


def xparse_parameters(specification: list[Token], command: Token) -> Iterator[Parameter]:
    stream = Stream(specification)

    def words() -> tuple[str, ...]:
        return texts(stream.argument(command))

    while stream.peek():
        letter = stream.rest.pop().text
        kind = letter.lower()
        if letter in ("+", "!") or (letter == ">" and words() == (r"\TrimSpaces",)):
            continue
        if kind in ("m", "v", "l", "b"):
            yield Parameter(kind.replace("v", "m"))
        elif kind in ("s", "t"):
            yield Parameter("t", "*" if kind == "s" else "".join(words()))
        elif kind == "u" and (closing := words()):
            yield Parameter("u", "", closing)
        elif kind == "e":
            marks, defaults = words(), Stream(stream.argument(command) if letter == "E" else [])
            for mark in filter(str.strip, marks):
                yield Parameter("e", mark, (), texts(defaults.argument(command)) if defaults.peek() else (NO_VALUE,))
        elif kind in ("o", "g", "d", "r"):
            opening, end = {"o": ("[", "]"), "g": ("{", "}")}.get(kind) or ("".join(words()), "".join(words()))
            yield Parameter("r" if kind == "r" else "d", opening, (end,), words() if letter != kind else (NO_VALUE,))
        else:
            raise InputError(f"an argument of the type {letter} is not read", command.start)


def read_arguments(macro: Macro, call: Token, stream: Stream) -> list[list[Token]]:
    arguments: list[list[Token]] = []
    scripts: dict[str, list[Token]] = {}

    def made(words: Sequence[str]) -> list[Token]:
        return [Token(word, call.start, call.end) for word in words]

    for kind, opening, closing, default in macro.parameters:
        if kind == "m":
            arguments.append(stream.argument(call))
        elif kind == "u":
            arguments.append(unbraced(stream.until(closing, call)))
        elif kind == "t":
            arguments.append(made([r"\BooleanTrue" if stream.take(opening) else r"\BooleanFalse"]))
        elif kind == "e":
            marks = [each.opening for each in macro.parameters if each.kind == "e"]
            while mark := next((mark for mark in marks if mark not in scripts and stream.take(mark)), ""):
                scripts[mark] = stream.argument(call)
            arguments.append(scripts.get(opening, made(default)))
        elif kind == "b":
            arguments.append(stream.until((r"\end",), call, r"\begin"))
            stream.push([Token(r"\end", max(call.start, stream.closed - 4), stream.closed)])
        elif kind == "l":
            arguments.append(stream.until(("{",), call))
            stream.push([Token("{", stream.closed - 1, stream.closed)])
        elif kind == "=":
            if not all(stream.take(word) for word in closing if word != " "):
                raise InputError(f"{call.text} must be followed by {spell(closing)}", call.start)
        elif stream.follows(opening):
            inside = stream.until(closing, stream.rest.pop(), opening * (kind != "["))
            arguments.append(inside if opening == "{" else unbraced(inside))
        elif kind == "r":
            raise InputError(f"{call.text} must be followed by {opening}", call.start)
        else:
            arguments.append(made(default))
    return arguments


def filled(body: Sequence[str], arguments: list[list[Token]], place: Token, limit: int) -> list[Token]:
    """The body with the arguments in it. It stops soon after `limit` tokens."""
    _, start, end = place
    tokens: list[Token] = []
    words = iter(body)
    for word in words:
        if word == "#" and (word := next(words, "#")) != "#":
            if word in "123456789"[: len(arguments)]:
                tokens += arguments[int(word) - 1]
                if len(tokens) > limit:
                    break
                continue
            tokens.append(Token("#", start, end))
        tokens.append(Token(word, start, end))
    return tokens
