"""One pass over a text, which finds its formulas, environments, definitions and comments.

pylatexenc supplies the tokens. Its tree is not used: it takes several times as long, knows nothing of an author's
`\\be ... \\ee`, and lets one missing `$` swallow the rest of the file.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from derive.document.definitions import DEFINERS, Definition, group_end, read_definition
from derive.document.outline import Outline
from derive.document.parts import Formula
from derive.terms.limits import FORMULA_LENGTH

_DISPLAYS = r"(?:equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|dmath|IEEEeqnarray|empheq)\*?"
_DISPLAY = re.compile(_DISPLAYS)
_OPENS = re.compile(rf"\s*(?:\\begin\s*\{{{_DISPLAYS}\}}|\\\[|\$\$|\\(?:equation|align|gather)\b)")
_CLOSES = re.compile(rf"(?:\\end\s*\{{{_DISPLAYS}\}}|\\\]|\\end(?:equation|align|gather))\s*(?:\\[a-z]+\s*)?$")
_COLUMNS = re.compile(r"\s*(?:\[[^\]\n]*\])?\s*\{[^{}\n]*\}")
_VERBATIM = re.compile(r"(?:[Vv]erbatim|lstlisting|minted|comment|filecontents|tikzpicture|tikzcd|thebibliography)\*?")
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection")
_INCLUDES = ("input", "include", "subfile", "import", "subimport", "usepackage", "RequirePackage", "documentclass")
_INCLUDED = re.compile(r"\*?\s*(?:\[[^\]]*\]\s*)?(?:\{([^{}]*)\}|([^\s{}\\%]+))")
_BRACED = re.compile(r"\s*\{([^{}\n]*)\}")
_SPECIAL = re.compile(r"[\\$%{}\x01-\x03]|\n[ \t]*\n")
_DOLLARS = re.compile(r"\\.|\$|\n[ \t]*\n")
_CONDITIONALS = re.compile(r"%.*|\\(if(?!f\b|thenelse)[a-zA-Z@]*|else\b|fi\b)|\\.")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_EQLABEL = re.compile(r"\s*:eqlabel:`?([\w:.-]+)")
_SLACK = 1000
"""How far past a `$` inside braces to look for the one that closes the formula."""
_PARTNERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]", "\x01": "\x02"}

FENCE_OPEN, FENCE_CLOSE, HEADING = "\x01\x02\x03"
"""What stands for the edges of a math fence and for the `#` of a heading, once Markdown has been masked."""


class Token(NamedTuple):
    text: str
    """A command, a delimiter, a brace, `%` or a blank line; `\\begin{name}` and `\\end{name}` without spaces."""
    start: int
    end: int


@dataclass
class Shorthands:
    """The author's own commands and environments, as far as they decide where formulas are."""

    openers: set[str] = field(default_factory=set)
    closers: set[str] = field(default_factory=set)
    wrappers: set[str] = field(default_factory=set)
    """Commands whose argument is a display."""
    erasers: set[str] = field(default_factory=set)
    """Commands that drop their argument."""

    def learn(self, definition: Definition) -> None:
        name, body = definition.name, definition.bodies[-1]
        for known in (self.openers, self.closers, self.wrappers, self.erasers):
            known.discard(name)
        if not name.startswith("\\"):
            if _OPENS.match(definition.bodies[-2]):
                self.openers.add(f"\\begin{{{name}}}")
        elif not name[1:].isalpha():
            return
        elif definition.has_parameters and not body.strip():
            self.erasers.add(name)
        elif _OPENS.match(body) and "#1" in body and "#2" not in body:
            self.wrappers.add(name)
        elif _OPENS.match(body) and not _CLOSES.search(body):
            self.openers.add(name)
        elif _CLOSES.search(body) and not _OPENS.match(body):
            self.closers.add(name)


class Scanner:
    """`include` is given the command, the name of the file and the line. Without it the text is not LaTeX."""

    def __init__(
        self,
        text: str,
        file: str,
        outline: Outline,
        shorthands: Shorthands,
        include: Callable[[str, str, int], None] | None = None,
        comments: tuple[tuple[int, str], ...] = (),
    ) -> None:
        self.text, self.file, self.outline, self.shorthands, self.include = text, file, outline, shorthands, include
        self.tex = include is not None
        self.comments = list(reversed(comments))
        self.walker = LatexWalker(text, latex_context=LatexContextDb())
        self.state = self.walker.make_parsing_state()
        self.line_starts = [found.end() for found in re.finditer("\n", text)]
        self.inline_doubles = False
        """Whether `$$` within a line is inline, as it is in kramdown."""

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) + 1

    def tokens(self, place: int) -> Iterator[Token]:
        while found := _SPECIAL.search(self.text, place):
            start, place = found.span()
            text = "\n\n" if found[0][0] == "\n" else found[0]
            if text == "%" and not self.tex:
                continue
            if text in "\\$%":
                try:
                    token = self.walker.get_token(start, environments=False, parsing_state=self.state)
                except LatexWalkerEndOfStream:
                    return
                place = start + len(token.arg) + (token.tok in ("macro", "comment"))
                text = "%" if token.tok == "comment" else self.text[start:place]
            if text in ("\\begin", "\\end") and (name := _BRACED.match(self.text, place)):
                text, place = f"{text}{{{name[1].strip()}}}", name.end()
            yield Token(text, start, place)

    def scan(self) -> None:
        place = 0
        while True:
            token = next(self.tokens(place), None)
            self._prose(place, token.start if token else len(self.text))
            if token is None:
                break
            place = self._step(token)
        self.outline.end_paragraph()

    def _prose(self, start: int, end: int) -> None:
        while self.comments and self.comments[-1][0] <= end:
            offset, text = self.comments.pop()
            self.outline.comment(text, self.file, self.line(offset))
        if end > start:
            self.outline.prose(self.text[start:end], self.file, self.line(start))

    def _step(self, token: Token) -> int:
        """Deal with a token outside any formula, and return the offset to go on from."""
        text, line = token.text, self.line(token.start)
        if text == "\n\n":
            self.outline.end_paragraph()
        elif text == "%":
            self.outline.comment(self.text[token.start + 1 : token.end], self.file, line)
        elif text == HEADING:
            self.outline.section(self.file, line)
        elif text in _PARTNERS or text in self.shorthands.openers or _DISPLAY.fullmatch(text[7:-1]):
            return self._formula(token)
        elif text[1:] in DEFINERS:
            return self._define(token)
        elif self.tex and (end := self._structure(token, line)) is not None:
            return end
        else:
            self._prose(token.start, token.end)
        return token.end

    def _structure(self, token: Token, line: int) -> int | None:
        """Where to go on after a command that only LaTeX has; None if it is mere prose."""
        text, name = token.text, token.text.partition("{")[2][:-1]
        if text == "\\begin{math}":
            return self._formula(token)
        if text in ("\\end{document}", "\\endinput"):
            return len(self.text) if name or self.text[token.start - 1] == "\n" else token.end
        if text.startswith("\\begin{") and _VERBATIM.fullmatch(name):
            return self._past(f"\\end{{{name}}}", token)
        if text.startswith("\\begin{"):
            self.outline.begin(name, self.file, line)
        elif text.startswith("\\end{"):
            self.outline.end(name)
        elif text[1:] in _SECTIONS:
            self.outline.section(self.file, line)
            return None
        elif text[1:] in _INCLUDES:
            return self._include(token, line)
        elif text == "\\iffalse":
            return self._past_conditional(token)
        elif text in ("\\verb", "\\lstinline", "\\url", "\\href"):
            found = re.compile(r"\*?(?:\{[^{}\n]*\}|(\S).*?\1)").match(self.text, token.end)
            return found.end() if found else None
        elif text in self.shorthands.erasers or text in self.shorthands.wrappers:
            if not self.text.startswith("{", token.end) or not (end := group_end(self.text, token.end)):
                return None
            if text in self.shorthands.wrappers:
                self._record(token._replace(end=token.end + 1), end - 1)
            return end
        else:
            return None
        return token.end

    def _past(self, closer: str, token: Token) -> int:
        if (end := self.text.find(closer, token.end)) >= 0:
            return end + len(closer)
        self.outline.problem(self.file, self.line(token.start), f"{token.text} has no {closer}")
        return token.end

    def _past_conditional(self, token: Token) -> int:
        depth = 1
        for found in _CONDITIONALS.finditer(self.text, token.end):
            word = found[1] or ""
            depth += word.startswith("if") - (word == "fi")
            if depth == 0 or (depth == 1 and word == "else"):
                return found.end()
        return token.end

    def _include(self, token: Token, line: int) -> int | None:
        assert self.include
        if not (found := _INCLUDED.match(self.text, token.end)):
            return None
        name, end = (found[1] or found[2] or "").strip(), found.end()
        if token.text.endswith("import") and (second := _BRACED.match(self.text, end)):
            name, end = f"{name.rstrip('/') or '.'}/{second[1].strip()}", second.end()
        self.outline.end_paragraph()
        self.include(token.text[1:], name, line)
        return end

    def _define(self, token: Token) -> int:
        definition = read_definition(token.text[1:], self.text, token.end)
        if definition is None:
            if self.tex:
                self.outline.problem(self.file, self.line(token.start), f"this {token.text} is never completed")
            return token.end
        if "@" not in definition.name and definition.name.startswith("\\") != ("nvironment" in token.text):
            self.shorthands.learn(definition)
            if definition.name.startswith("\\"):
                self.outline.define(self.text[token.start : definition.end])
        return definition.end

    def _formula(self, opener: Token) -> int:
        closer, balanced = self._closer(opener)
        if opener.text == "$" and self._is_stray(opener, closer):
            if not self.tex and self.text[opener.end : opener.end + 1].isdigit():
                self._prose(opener.start, opener.end)  # A price.
                return opener.end
            end = next((t.start for t in self.tokens(opener.end) if self._ends_inline(t.text)), len(self.text))
            self._record(opener, end, "this $ has no partner; write \\$ for a dollar sign")
            return end
        if closer.text:
            self._record(opener, closer.start, "" if balanced else "the braces in this formula do not balance", closer)
        elif self.tex or opener.text not in ("\\[", "\\("):  # Elsewhere these may be escaped brackets.
            self._record(opener, closer.start, f"this {opener.text} is never closed")
        else:
            return opener.end
        return closer.end

    def _ends_inline(self, text: str) -> bool:
        return text in ("$", "$$", "\n\n", "\\[") or text.startswith(("\\begin{", "\\end{"))

    def _closer(self, opener: Token) -> tuple[Token, bool]:
        """The closing delimiter, and whether the braces balance. If there is none, an empty token at the limit."""
        wanted = _PARTNERS.get(opener.text) or opener.text.replace("\\begin{", "\\end{")
        inline = opener.text in ("$", "\\(")
        depth = nested = 0
        first = paragraph = None
        limit = len(self.text)
        for token in self.tokens(opener.end):
            text = token.text
            if token.start > (first.start + _SLACK if first else opener.start + FORMULA_LENGTH):
                limit = token.start
                break
            if wanted == "$" and text == "$$":
                if self.text[token.start - 1].isspace():
                    limit = token.start
                    break
                token, text = Token("$", token.start, token.start + 1), "$"
            shorthand = text in self.shorthands.closers or (
                opener.text in self.shorthands.openers and _CLOSES.match(text)
            )
            if text == wanted or (shorthand and not inline and not nested):
                if depth <= 0 or not wanted.startswith("$"):
                    return token, depth == 0
                first = first or token
            elif text == "\n\n":
                paragraph = paragraph or token.start
                if inline or (wanted == "$$" and (self.tex or self._prose_follows(token.end))):
                    break
            elif text in "{}":
                depth += 1 if text == "{" else -1
            elif text.startswith("\\begin{") or text == "\\[":
                if text == opener.text == "\\[" or self.tex and (text == "\\[" or _DISPLAY.fullmatch(text[7:-1])):
                    limit = token.start
                    break
                nested += 1
            elif text.startswith("\\end{") and (nested := nested - 1) < 0:
                limit = token.start
                break
        limit = paragraph or limit
        return (first, False) if first else (Token("", limit, limit), False)

    def _prose_follows(self, place: int) -> bool:
        return bool(re.compile(r"[\s\x03*]*[A-Za-z]+,? [A-Za-z]{2,}").match(self.text, place))

    def _is_stray(self, opener: Token, closer: Token) -> bool:
        """Whether a `$` opens nothing. Where one is missing, the spaces beside the others show which is alone."""
        if not closer.text:
            return True
        inside, following = self.text[opener.end : closer.start], self.text[closer.end : closer.end + 1]
        if not self.tex and inside[:1].isdigit() and (following.isdigit() or inside[-1].isspace()):
            return True
        if not (inside[-1:].isspace() or inside[-1:] in "(-") or following.isspace() or following in ".,;:)":
            return False
        count = 0
        for found in _DOLLARS.finditer(self.text, opener.start):
            if found[0][0] == "\n":
                break
            count += found[0] == "$"
        return count % 2 == 1

    def _record(self, opener: Token, end: int, fault: str = "", closer: Token | None = None) -> None:
        start, name = opener.end, opener.text.removeprefix("\\begin{").removesuffix("}")
        if name.startswith(("alignat", "IEEE", "empheq")) and (columns := _COLUMNS.match(self.text, start, end)):
            start = columns.end()
        latex, comments, resume = self.text[start:end], [], start
        for token in self.tokens(start) if re.search(r"%|def|command|Declare|\\let", latex) else ():
            if token.start >= end:
                break
            if token.start >= resume and (token.text == "%" or token.text[1:] in DEFINERS):
                resume = min(end, token.end if token.text == "%" else self._define(token))
                if token.text == "%":
                    comments.append((self.text[token.start + 1 : resume], self.line(token.start)))
                latex = latex[: token.start - start] + blank(self.text[token.start : resume]) + latex[resume - start :]
        while self.comments and self.comments[-1][0] < end:
            offset, text = self.comments.pop()
            comments.append((text, self.line(offset)))
        if not latex.strip() and not fault:
            return
        labels = _LABEL.findall(latex)
        if closer and (label := _EQLABEL.match(self.text, closer.end)):
            labels.append(label[1])
        display = name not in ("$", "\\(", "math") and not (self.inline_doubles and self._within_line(opener, end))
        environment = "math" if name == FENCE_OPEN else name
        formula = Formula(latex, self.file, self.line(start), start, display, environment, fault=fault)
        self.outline.formula(formula._replace(labels=tuple(labels)), comments)

    def _within_line(self, opener: Token, end: int) -> bool:
        ahead = self.text[self.text.rfind("\n", 0, opener.start) + 1 : opener.start]
        behind = self.text[end : end + 200].partition("\n")[0]
        return (
            opener.text == "$$" and "\n" not in self.text[opener.end : end] and bool(re.search(r"\w", ahead + behind))
        )


def blank(text: str) -> str:
    """Spaces of the same length and on the same lines."""
    return re.sub(r"[^\n]", " ", text)
