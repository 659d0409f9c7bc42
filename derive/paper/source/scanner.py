"""One pass over a text, which finds its formulas, environments, definitions and comments.

It builds no tree, so it can follow an author's `\\be ... \\ee`, and one missing `$` does not swallow the whole file.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from typing import NamedTuple

from derive.paper.model.outline import Outline
from derive.paper.model.parts import Formula
from derive.paper.source.definitions import DEFINERS, group_end, read_definition
from derive.paper.source.environments import kind_of
from derive.paper.source.shorthands import CLOSE, DISPLAYS, Shorthands, filled, read_arguments
from derive.readers.latex.tex.macros import Macro
from derive.terms import LimitError
from derive.terms.limits import FORMULA_LENGTH

_DISPLAY = re.compile(DISPLAYS)
_COLUMNS = re.compile(r"\s*(?:\[[^\]\n]*\])?\s*\{[^{}\n]*\}")
_VERBATIM = re.compile(r"(?:[Vv]erbatim|lstlisting|minted|comment|filecontents|tikzpicture|tikzcd|thebibliography)\*?")
_SECTIONS = ("part", "chapter", "section", "subsection", "subsubsection")
_INCLUDES = ("input", "include", "subfile", "import", "subimport", "usepackage", "RequirePackage", "documentclass")
_INCLUDED = re.compile(r"\*?\s*(?:\[[^\]]*\]\s*)?(?:\{([^{}]*)\}|([^\s{}\\%]+))")
_BRACED = re.compile(r"\s*\{([^{}\n]*)\}")
_TOKEN = re.compile(r"\\(?:[A-Za-z]+|(?s:.))|\$\$?|[%{}\x01-\x03]|\n[ \t]*\n")
_BAD_BYTE = re.compile("[\udc80-\udcff]")
_DOLLARS = re.compile(r"\\.|\$|\n[ \t]*\n")
_CONDITIONALS = re.compile(r"%.*|\\(if(?!f\b|thenelse)[a-zA-Z@]*|else\b|fi\b)|\\.")
_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_EQLABEL = re.compile(r"\s*:eqlabel:`?([\w:.-]+)")
_ENSUREMATH = Macro((), ("m",))
_MACRO_DEPTH = 30
_SLACK = 1000
"""How far past a `$` inside braces to look for the one that closes the formula."""
_PARTNERS = {"$": "$", "$$": "$$", "\\(": "\\)", "\\[": "\\]", "\x01": "\x02"}

FENCE_OPEN, FENCE_CLOSE, HEADING = "\x01\x02\x03"
"""What stands for the edges of a math fence and for the `#` of a heading, once Markdown has been masked."""


class Marker(NamedTuple):
    text: str
    """A command, a delimiter, a brace, `%` or a blank line; `\\begin{name}` and `\\end{name}` without spaces."""
    start: int
    end: int


class Scanner:
    """`include` is given the command, the name of the file and the line. Without it the text is not LaTeX."""

    depth = 0
    """How many macros were expanded, one inside another, to give the text."""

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
        self.line_starts = [found.end() for found in re.finditer("\n", text)]
        self.inline_doubles = False
        """Whether `$$` within a line is inline, as it is in kramdown."""

    def line(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) + 1

    def offset(self, offset: int) -> int:
        """Where this place of the text is in its file."""
        return offset

    def tokens(self, place: int) -> Iterator[Marker]:
        while found := _TOKEN.search(self.text, place):
            start, place = found.span()
            text = "\n\n" if found[0][0] == "\n" else found[0]
            if text == "%":
                if not self.tex:
                    continue
                place = end if (end := self.text.find("\n", start)) >= 0 else len(self.text)
            if text in ("\\begin", "\\end") and (name := _BRACED.match(self.text, place)):
                text, place = f"{text}{{{name[1].strip()}}}", name.end()
            yield Marker(text, start, place)

    def scan(self) -> None:
        self._walk()
        self.outline.end_paragraph()

    def _walk(self) -> None:
        place = 0
        while True:
            token = next(self.tokens(place), None)
            self._prose(place, token.start if token else len(self.text))
            if token is None:
                break
            place = self._step(token)

    def _prose(self, start: int, end: int) -> None:
        while self.comments and self.comments[-1][0] <= end:
            offset, text = self.comments.pop()
            self.outline.comment(text, self.file, self.line(offset))
        if end > start:
            self.outline.prose(self.text[start:end], self.file, self.line(start))

    def _step(self, token: Marker) -> int:
        """Deal with a token outside any formula, and return the offset to go on from."""
        text, line = token.text, self.line(token.start)
        if text == "\n\n":
            self.outline.end_paragraph()
        elif text == "%":
            self.outline.comment(self.text[token.start + 1 : token.end], self.file, line)
        elif text == HEADING:
            self.outline.section(self.file, line)
        elif text in _PARTNERS or text in self.shorthands.openers or _DISPLAY.fullmatch(text[7:-1]):
            return self._formula(self._with_arguments(token))
        elif text[1:] in DEFINERS:
            return self._define(token)
        elif self.tex and (end := self._structure(token, line)) is not None:
            return end
        else:
            self._prose(token.start, token.end)
        return token.end

    def _structure(self, token: Marker, line: int) -> int | None:
        """Where to go on after a command that only LaTeX has; None if it is mere prose."""
        text, name = token.text, token.text.partition("{")[2][:-1]
        if text == "\\begin{math}":
            return self._formula(token)
        if text in ("\\end{document}", "\\endinput"):
            return len(self.text) if name or self.text[token.start - 1] == "\n" else token.end
        if text.startswith("\\begin{") and _VERBATIM.fullmatch(name):
            return self._past(f"\\end{{{name}}}", token)
        if text.startswith("\\begin{"):
            self.outline.begin(name, self.file, line, kind_of(name))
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
        elif text in self.shorthands.erasers:
            return group_end(self.text, token.end) if self.text.startswith("{", token.end) else None
        elif text == "\\ensuremath" and (call := read_arguments(_ENSUREMATH, self.text, token.end)):
            [(argument, _)], end = call
            last = end - (self.text[end - 1] == "}")
            self._record(Marker("$", token.start, last - len(argument)), last)
            return end
        else:
            return self._call(token, line)
        return token.end

    def _call(self, token: Marker, line: int) -> int | None:
        """Scan what a macro in the running text stands for, if that has mathematics in it."""
        if not self.outline.recording or self.text.startswith("@", token.end):
            return None
        macros, shorthands = self.outline.macros(), self.shorthands
        if not shorthands.sets_mathematics(token.text, macros):
            return None
        left_out = f"the mathematics that {token.text} sets is left out"
        if not (call := read_arguments(macros[token.text], self.text, token.end)):
            self.outline.problem(self.file, line, f"{left_out}: its arguments were not found")
            return None
        try:
            text = filled(macros[token.text], call[0], shorthands.budget)
            shorthands.budget -= len(text) + 50
            if shorthands.budget < 0 or self.depth >= _MACRO_DEPTH:
                raise LimitError("it expands too far" if self.depth else "the document's macros expand too far")
            _MacroScanner(text, self, token.start)._walk()
        except LimitError as error:
            if self.depth:
                raise
            self.outline.problem(self.file, line, f"{left_out}: {error}")
        return call[1]

    def _with_arguments(self, opener: Marker) -> Marker:
        """The author's own opener may take a label, which is no part of the formula."""
        macro = self.outline.macros().get(opener.text) if opener.text in self.shorthands.openers else None
        call = macro and read_arguments(macro, self.text, opener.end)
        return opener._replace(end=call[1]) if call else opener

    def _past(self, closer: str, token: Marker) -> int:
        if (end := self.text.find(closer, token.end)) >= 0:
            return end + len(closer)
        self.outline.problem(self.file, self.line(token.start), f"{token.text} has no {closer}")
        return token.end

    def _past_conditional(self, token: Marker) -> int:
        depth = 1
        for found in _CONDITIONALS.finditer(self.text, token.end):
            word = found[1] or ""
            depth += word.startswith("if") - (word == "fi")
            if depth == 0 or (depth == 1 and word == "else"):
                return found.end()
        return token.end

    def _include(self, token: Marker, line: int) -> int | None:
        assert self.include
        if not (found := _INCLUDED.match(self.text, token.end)):
            return None
        name, end = (found[1] or found[2] or "").strip(), found.end()
        if token.text.endswith("import") and (second := _BRACED.match(self.text, end)):
            name, end = f"{name.rstrip('/') or '.'}/{second[1].strip()}", second.end()
        self.outline.end_paragraph()
        self.include(token.text[1:], name, line)
        return end

    def _define(self, token: Marker) -> int:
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

    def _formula(self, opener: Marker) -> int:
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

    def _closer(self, opener: Marker) -> tuple[Marker, bool]:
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
                token, text = Marker("$", token.start, token.start + 1), "$"
            shorthand = text in self.shorthands.closers or (
                opener.text in self.shorthands.openers and CLOSE.match(text)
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
        return (first, False) if first else (Marker("", limit, limit), False)

    def _prose_follows(self, place: int) -> bool:
        return bool(re.compile(r"[\s\x03*]*[A-Za-z]+,? [A-Za-z]{2,}").match(self.text, place))

    def _is_stray(self, opener: Marker, closer: Marker) -> bool:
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

    def _record(self, opener: Marker, end: int, fault: str = "", closer: Marker | None = None) -> None:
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
        if _BAD_BYTE.search(latex):
            fault = fault or "this formula has a byte that is not UTF-8; save the file as UTF-8"
        labels = [label.strip() for label in _LABEL.findall(latex)]
        if closer and (label := _EQLABEL.match(self.text, closer.end)):
            labels.append(label[1])
        display = name not in ("$", "\\(", "math") and not (self.inline_doubles and self._within_line(opener, end))
        environment = "math" if name == FENCE_OPEN else name
        formula = Formula(latex, self.file, self.line(start), self.offset(start), display, environment, fault=fault)
        self.outline.formula(formula._replace(labels=tuple(labels)), comments)

    def _within_line(self, opener: Marker, end: int) -> bool:
        ahead = self.text[self.text.rfind("\n", 0, opener.start) + 1 : opener.start]
        behind = self.text[end : end + 200].partition("\n")[0]
        return (
            opener.text == "$$" and "\n" not in self.text[opener.end : end] and bool(re.search(r"\w", ahead + behind))
        )


class _MacroScanner(Scanner):
    """The text that a macro stands for. Its formulas are placed where the macro is used."""

    def __init__(self, text: str, caller: Scanner, call: int) -> None:
        super().__init__(text, caller.file, caller.outline, caller.shorthands, caller.include)
        self.depth, self.first_line, self.call = caller.depth + 1, caller.line(call), caller.offset(call)

    def line(self, offset: int) -> int:
        return self.first_line + super().line(offset) - 1

    def offset(self, offset: int) -> int:
        return self.call


def blank(text: str) -> str:
    """Spaces of the same length and on the same lines."""
    return re.sub(r"[^\n]", " ", text)
