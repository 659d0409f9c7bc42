"""TeX's expansion, for running text and for formulas: meanings, groups, and a budget.

Nothing is typeset here. A command that has no meaning is handed on as it is, and one that cannot be expanded leaves
a Fault in its place, so that the rest can still be read.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.macros import Macro, Macros, filled, read_arguments, source_of
from derive.readers.latex.tex.stream import Stream
from derive.readers.latex.tex.tokens import Directive, Fault, Token
from derive.terms import InputError, LimitError

CALL_TOKENS, CALL_TOKENS_PER_CHARACTER = 50_000, 4
"""What one call may produce, with all that it calls: this many tokens, and more for each character of the input."""
CALLS = 10
"""All calls together may produce as much as this many of the largest."""
TWOFOLD = r"\@twofold"
"""Begins a macro that each branch of an undecided conditional defines in its own way."""
_CALL_COST = 10
_NESTED = 10_000
"""How many further calls one call may make."""
_DEPTH = 60
_UNKNOWN_CONDITIONAL = re.compile(r"\\if(?!f$)[A-Za-z@]+")

Primitive = Callable[["Expander", Token], Token | None]
"""It reads its arguments from the stream, and may push tokens on it. A token that it returns is handed on."""


class Runaway(Fault):
    """Stands for a call that used up its budget. What the call has already produced is worthless."""

    __slots__ = ()


class Primitives(NamedTuple):
    conditionals: Mapping[str, Primitive]
    r"""Those that end with \fi. An unknown one is run as the entry for the empty name."""
    expandable: Mapping[str, Primitive]
    commands: Mapping[str, Primitive]
    r"""Those that act only where they are met in the text, and not inside \edef."""
    names: frozenset[str]


class Expander:
    def __init__(self, primitives: Primitives, given: Macros, kernel: Macros, usual: Callable[[], Macros]) -> None:
        """The `given` macros hide those of the `kernel`. The `usual` ones serve a name that nothing defines."""
        self.primitives, self._given, self._kernel, self._usual = primitives, given, kernel, usual
        self._names = primitives.names
        self.stream = Stream()
        self.own: dict[str, Macro | None] = {}
        """What has been assigned. None hides a given macro."""
        self.version = 0
        """Changes whenever a meaning does."""
        self.math = False
        self.is_global = False
        self.branches: list[Token | None] = []
        """The open conditionals: None for one that was decided, and else its command."""
        self.options: Sequence[str] = ()
        """Those of the package that is being loaded."""
        self.loaded: set[str] = set()
        r"""The packages and classes, each as the command by which LaTeX remembers it, such as \ver@bm.sty."""
        self.dropped: list[Token] = []
        """The commands that a conditional has left out, and that would have read a file."""
        self._groups: list[tuple[str, int]] = []
        self._open: Counter[str] = Counter()
        self._saved: list[tuple[str, Macro | None, int]] = []
        self._made_global: dict[str, int] = {}
        self._in_doubt: dict[str, Token] = {}
        """The conditional, which could not be decided, under which each name was defined."""
        self._sources: dict[str, str] = {}
        self._changed: dict[str, None] = {}
        self._definitions: tuple[str, ...] = ()
        self._runaways: set[str] = set()
        self._limit = CALL_TOKENS
        self._spent = self._depth = 0

    def meaning(self, name: str, usual: bool = True) -> Macro | None:
        macro = self.own[name] if name in self.own else self._given.get(name)
        if macro := macro or self._kernel.get(name):
            return macro
        return self._usual().get(name) if usual and name[0] == "\\" and not self.is_built_in(name) else None

    def is_built_in(self, name: str) -> bool:
        return name in known.COMMANDS or name in self._names

    def is_defined(self, name: str) -> bool:
        return self.meaning(name, usual=False) is not None or self.is_built_in(name) or name in self.loaded

    def resolved(self, name: str) -> str:
        r"""The built-in command that \let has given this name, or else the name."""
        macro = self.meaning(name)
        return macro.body[0] if macro and macro.primitive else name

    def is_conditional(self, name: str) -> bool:
        macro = self.meaning(name)
        if macro and not macro.primitive:
            return False
        name = macro.body[0] if macro else name
        if name in self.primitives.conditionals:
            return True
        # One that takes its branches as arguments, as those of etoolbox do, has no \fi.
        return bool(_UNKNOWN_CONDITIONAL.fullmatch(name)) and not self.is_built_in(name) and self.stream.top() != "{"

    def define(self, name: str, macro: Macro | None, globally: bool = False) -> None:
        globally, self.is_global = globally or self.is_global, False
        if name in known.FIXED:
            return
        if self.branches and (doubt := self.branches[-1]):
            earlier = self.own.get(name) if self._in_doubt.get(name) is doubt else None
            if earlier and macro and not macro.primitive and earlier.body != macro.body:
                macro = macro._replace(body=(TWOFOLD, *macro.body))
            self._in_doubt[name] = doubt
        self.version += 1
        if globally:
            self._made_global[name] = self.version
        elif self._groups:
            self._saved.append((name, self.own.get(name, self._given.get(name)), self.version))
        self.own[name], self._changed[name] = macro, None
        self._runaways.discard(name)

    def begin_group(self, name: str) -> None:
        self._groups.append((name, len(self._saved)))
        self._open[name] += 1

    def end_group(self, name: str) -> None:
        """Close the innermost group of this name, and those left open in it. A brace closes only a brace."""
        while self._open[name] and (name != "{" or self._groups[-1][0] == "{"):
            closed, count = self._groups.pop()
            self._open[closed] -= 1
            while len(self._saved) > count:
                command, macro, version = self._saved.pop()
                if version > self._made_global.get(command, 0):
                    self.own[command], self._changed[command] = macro, None
                    self.version += 1
            if closed == name:
                return

    def definitions(self) -> tuple[str, ...]:
        """The source of each macro that has been defined and is in force."""
        if self._changed:
            for name in self._changed:
                if macro := self.own[name]:
                    self._sources[name] = source_of(name, macro)
                else:
                    self._sources.pop(name, None)
            self._changed = {}
            if (sources := tuple(self._sources.values())) != self._definitions:
                self._definitions = sources
        return self._definitions

    @contextmanager
    def reading(self, stream: Stream) -> Iterator[None]:
        """Take the input from another stream for a while. No argument or conditional runs past its end."""
        outer = self.stream, self.branches
        self.stream, self.branches = stream, []
        self._limit += CALL_TOKENS_PER_CHARACTER * len(stream.text)
        try:
            yield
        finally:
            self.stream, self.branches = outer

    def __iter__(self) -> Iterator[Token]:
        """The tokens that are left when all has been expanded and carried out."""
        while token := self.stream.pop():
            if token.text[0] not in "\\{}":
                self.is_global = False
                yield token
            elif result := self.step(token):
                yield result

    def step(self, token: Token, commands: bool = True) -> Token | None:
        """Expand the token once, or carry it out. What is returned is final."""
        name = token.text
        if name[0] == "\\" and not isinstance(token, Fault):
            macro = self.meaning(name)
            try:
                if macro and not macro.primitive:
                    self._call(macro, token)
                    return None
                final = token._replace(text=macro.body[0]) if macro else token
                may_act = final.text in self._names or final.text.startswith(r"\if")
                if may_act and (primitive := self._primitive(name, final.text, commands)):
                    return self._run(primitive, final)
            except LimitError:
                return self._abandon(token)
            except InputError as error:
                return Fault(error.cause, token.start, token.end)
            token = final if commands else token
        if commands:
            self.is_global = False
            if token.text == "{":
                self.begin_group("{")
            elif token.text == "}":
                self.end_group("{")
        return token

    def _primitive(self, typed: str, name: str, commands: bool) -> Primitive | None:
        conditionals, expandable, others, _ = self.primitives
        if name.startswith(r"\if") and self.is_conditional(typed):
            return conditionals.get(name, conditionals[""])
        return expandable.get(name) or (others.get(name) if commands else None)

    def _run(self, primitive: Primitive, token: Token) -> Token | None:
        if self._depth > _DEPTH:
            raise LimitError("expansion")
        self._depth += 1
        try:
            return primitive(self, token)
        finally:
            self._depth -= 1

    def _call(self, macro: Macro, call: Token) -> None:
        if call.text in self._runaways or self._is_exhausted:
            raise LimitError("expansion")
        stream = self.stream
        stream.closed = 0
        arguments = read_arguments(macro, call, stream) if macro.parameters else []
        end = max(call.end, stream.closed, *(argument[-1].end for argument in arguments if argument))
        self.produce(call, filled(macro.body, arguments, call._replace(end=end), self._limit), sum(map(len, arguments)))

    @property
    def _is_exhausted(self) -> bool:
        return self._spent > CALLS * self._limit

    def produce(self, call: Token, tokens: Sequence[Token], read: int = 0) -> None:
        """Put the result of a call before the input, and charge the call for it and for the tokens that it read."""
        cost = max(len(tokens), read) + _CALL_COST
        self._spent += cost
        spent = self.stream.spent[call.start] = self.stream.spent.get(call.start, 0) + cost + self._limit // _NESTED
        if spent > self._limit or self._is_exhausted:
            raise LimitError("expansion")
        self.stream.push(tokens)

    def _abandon(self, call: Token) -> Runaway:
        """Drop what a call has produced, and every further copy of its arguments."""
        stream, kept, seen = self.stream, [], set()
        if call.text not in self._runaways and call.start in stream.spent:
            for token in stream.rest:
                if token.start != call.start and token not in seen:
                    kept.append(token)
                    seen |= {token} if stream.is_typed(token) else set()
            self._spent += len(stream.rest)
            stream.rest[:] = kept
        typed = re.compile(r"\\[A-Za-z@]+").match(stream.text, call.start)
        name = typed[0] if typed and self.meaning(typed[0]) else call.text
        if self._is_exhausted:
            return Runaway(f"the macros expand too far, and {name} is past their limit", call.start, call.end)
        self._runaways.add(name)
        return Runaway(f"the macro {name} never stops expanding", call.start, call.end)

    def next_expanded(self) -> Token | None:
        """The next token that cannot be expanded. Nothing is carried out."""
        while token := self.stream.pop():
            result = self.step(token, commands=False)
            if isinstance(result, Fault):
                raise (LimitError if isinstance(result, Runaway) else InputError)(result.text, result.start)
            if result and not isinstance(result, Directive):
                return result
        return None

    def expanded(self, tokens: Sequence[Token]) -> list[Token]:
        r"""The tokens as \edef leaves them. A macro that looks for an optional argument is robust, and stays."""
        found: list[Token] = []
        stream = Stream(tokens)
        stream.spent = self.stream.spent
        with self.reading(stream):
            while token := stream.pop():
                macro = self.meaning(token.text)
                if token.text == r"\unexpanded":
                    found += stream.argument(token)
                elif token.text == r"\protect" and stream.top():
                    found.append(stream.rest.pop())
                elif macro and macro.definer not in (r"\def", r"\let"):
                    found.append(token)
                elif isinstance(result := self.step(token, commands=False), Runaway):
                    raise LimitError("expansion")
                elif isinstance(result, Fault):
                    raise InputError(result.text, result.start)
                elif result:
                    found.append(result)
        return found
