"""The input of TeX: tokens that are waiting, then a text that is cut into tokens as they are asked for.

`@` is always a letter, and no character changes its category. Spaces after a command's name are dropped.
"""

import re
import sys
from collections.abc import Sequence

from derive.readers.latex.tex.tokens import PARAGRAPH, Directive, Token
from derive.terms import InputError

_LINE_END = r"(?:\n(?![ \t]*\n)[ \t]*)?"
_TOKENS = rf"(?P<word>\\[A-Za-z@]+)[ \t]*{_LINE_END}|(?P<space>\s+)|\\.|.[\u0300-\u036f\u20d7]*"
_PLAIN = re.compile(_TOKENS, re.DOTALL)
_WITH_COMMENTS = re.compile(rf"%(?P<comment>[^\n]*){_LINE_END}|{_TOKENS}", re.DOTALL)
_DIRECTIVE = re.compile(r"[\s%]*derive\s*:", re.IGNORECASE)
_PATIENCE = 100_000
_NEAR = 200


class Stream:
    def __init__(self, tokens: Sequence[Token] = (), text: str = "", comments: bool = True) -> None:
        self.rest = list(reversed(tokens))
        """The tokens that wait, the next one last."""
        self.text = text
        self.place = 0
        self.closed = 0
        """Where the last argument ended."""
        self.spent: dict[int, int] = {}
        """How many tokens the macro that is called at each place has produced."""
        self._pattern = _WITH_COMMENTS if comments else _PLAIN
        self._wasted = 0

    def pop(self) -> Token | None:
        if self.rest:
            return self.rest.pop()
        while found := self._pattern.match(self.text, self.place):
            start, self.place, sort = self.place, found.end(), found.lastgroup
            if sort is None:
                return Token("\\ " if found[0][0] == "\\" and found[0][1:].isspace() else found[0], start, self.place)
            if sort == "word":
                return Token(found[sort], start, found.end(sort))
            if sort == "space":
                return Token(PARAGRAPH if found[0].count("\n") > 1 else " ", start, self.place)
            if _DIRECTIVE.match(found[sort]):
                return Directive(found[sort], start, found.end(sort))
        return None

    def push(self, tokens: Sequence[Token]) -> None:
        self.rest += reversed(tokens)

    def top(self) -> str:
        """The text of the next token, a space too. Empty at the end."""
        if not self.rest and (token := self.pop()):
            self.rest.append(token)
        return self.rest[-1].text if self.rest else ""

    def spaces(self) -> list[Token]:
        skipped = []
        while (text := self.top()) == " " or (text and isinstance(self.rest[-1], Directive)):
            skipped.append(self.rest.pop())
        return skipped

    def peek(self) -> str:
        """Drop any spaces, and give the text of the next token."""
        if self.rest and type(top := self.rest[-1]) is Token and top.text != " ":
            return top.text
        self.spaces()
        return self.rest[-1].text if self.rest else ""

    def follows(self, text: str) -> bool:
        """Whether this comes next. Spaces before it are dropped only if it does."""
        skipped = self.spaces()
        if self.top() == text:
            return True
        self.push(skipped)
        return False

    def take(self, text: str) -> bool:
        if found := self.follows(text):
            self.closed = self.rest.pop().end
        return found

    def run(self, pattern: re.Pattern[str], limit: int) -> str:
        """Take at once what the pattern matches, if no token waits. It spares cutting up plain text."""
        if self.rest or not (found := pattern.match(self.text, self.place, limit)):
            return ""
        self.place = found.end()
        return found[0]

    def is_typed(self, token: Token) -> bool:
        """Whether the token stands in the text at its place, and does not come from a macro that is called there."""
        if token.text in (" ", PARAGRAPH):
            return self.text[token.start : token.start + 1].isspace()
        return token.end - token.start == len(token.text) and (
            self.text.startswith(token.text, token.start) or token.text == "\\ "
        )

    @property
    def position(self) -> tuple[int, int]:
        return len(self.rest), self.place

    @property
    def reach(self) -> int:
        """How many tokens a search may take. Once those that failed have cost as much as the text, they stay short."""
        return sys.maxsize if self._wasted < _PATIENCE + len(self.text) else _NEAR

    def rewind(self, position: tuple[int, int], taken: list[Token]) -> None:
        """Go back to where a search began, given the tokens that it took."""
        waiting, self.place = position
        del self.rest[max(0, waiting - len(taken)) :]
        self.push(taken[:waiting])
        self._wasted += len(taken)

    def until(self, closing: Sequence[str], opening: Token, nests: str = "") -> list[Token]:
        """The tokens up to the first `closing` outside braces, which is dropped. Each `nests` needs one more.

        If there is none, nothing is taken.
        """
        found: list[Token] = []
        start, reach, size, last = self.position, self.reach, len(closing), closing[-1]
        depth = nested = 0
        while depth >= 0 and len(found) < reach and (token := self.pop()):
            found.append(token)
            text = token.text
            if text == last and not depth and [each.text for each in found[-size:]] == list(closing):
                if not nested:
                    self.closed = token.end
                    return found[:-size]
                nested -= 1
            elif text == "{" or text == "}":
                depth += 1 if text == "{" else -1
            elif text == nests and not depth:
                nested += 1
        self.rewind(start, found)
        raise InputError(f"{opening.text} is never closed by {''.join(closing)}", opening.start)

    def argument(self, command: Token) -> list[Token]:
        """One token, or what one pair of braces holds."""
        if self.peek() in ("", "}"):
            raise InputError(f"{command.text} lacks an argument", command.start)
        token = self.rest.pop()
        return self.until(("}",), token) if token.text == "{" else [token]

    def optional(self) -> list[Token] | None:
        return self.until(("]",), self.rest.pop()) if self.follows("[") else None

    def ahead(self, opening: str, closing: str) -> list[Token] | None:
        """What the next pair of these brackets holds, if one comes next. It is left to be read."""
        if not self.follows(opening):
            return None
        first = self.rest.pop()
        try:
            inside = self.until((closing,), first)
        except InputError:
            self.rest.append(first)
            return None
        typed = self.text[self.closed - 1 : self.closed] == closing and self.is_typed(first)
        self.push([first, *inside, Token(closing, self.closed - 1 if typed else first.start, self.closed)])
        return inside


def tokenize(text: str) -> list[Token]:
    return list(iter(Stream(text=text).pop, None))


def divided(tokens: Sequence[Token], sign: str) -> list[list[Token]]:
    """The parts between the signs that stand outside braces."""
    parts: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        depth += (token.text == "{") - (token.text == "}")
        if token.text == sign and not depth:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def trimmed(tokens: Sequence[Token]) -> list[Token]:
    kept = [place for place, token in enumerate(tokens) if not token.text.isspace()]
    return list(tokens[kept[0] : kept[-1] + 1]) if kept else []


def unbraced(tokens: list[Token]) -> list[Token]:
    """Without the pair of braces that holds them all, if there is one."""
    depth = 0
    for count, token in enumerate(tokens, 1):
        depth += (token.text == "{") - (token.text == "}")
        if depth <= 0:
            return tokens[1:-1] if count == len(tokens) > 1 else tokens
    return tokens


def key_values(tokens: Sequence[Token]) -> dict[str, list[Token]]:
    """The values in `name=Lemma, label={a,b}`. A key with no value is left out."""
    pairs = [(divided(item, "=")[0], item) for item in divided(tokens, ",")]
    return {
        "".join(token.text for token in key).strip(): unbraced(trimmed(item[len(key) + 1 :]))
        for key, item in pairs
        if len(key) < len(item)
    }
