"""What is in force at each point of a document, kept up as a scanner walks through its files."""

import re

from derive.paper.model.parts import FORMULA_MARK, Comment, Document, Formula, Passage, Problem, Region
from derive.paper.source.macros import macros_of
from derive.readers.latex import Macros
from derive.terms import suggest

_VERBS = ["let", "assume", "cite", "skip"]
_DIRECTIVE = re.compile(r"[\s%]*derive\s*:\s*(\w*)(.*)", re.DOTALL | re.IGNORECASE)


class Outline:
    def __init__(self) -> None:
        self.recording = True
        """False in a preamble or a style file, which give macros and comments but no formulas."""
        self.problems: list[Problem] = []
        self.notes: list[str] = []
        self.files: list[str] = []
        self.included: list[str] = []
        self._formulas: list[Formula] = []
        self._passages: list[tuple[str, int, str, int, int]] = []
        self._paragraph: list[str] = []
        self._paragraph_start = ("", 0, 0)
        self._prose: list[str] = []
        self._last: int | None = None
        self._scopes: tuple[Region, ...] = ()
        self._opened: list[Region] = []
        self._outer: list[tuple[tuple[Comment, ...], int]] = []
        self._comments: tuple[Comment, ...] = ()
        self._pending: tuple[Comment, ...] = ()
        self._definitions: list[str] = []
        self._frozen: tuple[str, ...] | None = ()
        self._macros: tuple[tuple[str, ...], Macros] = ((), {})

    def problem(self, file: str, line: int, message: str) -> None:
        if self.recording:
            self.problems.append(Problem(file, line, message))

    def prose(self, text: str, file: str, line: int) -> None:
        if self.recording:
            self._prose.append(text)
            self._extend_paragraph(text, file, line)

    def _extend_paragraph(self, text: str, file: str, line: int) -> None:
        if not self._paragraph:
            if not text.strip():
                return
            self._paragraph_start = (file, line + text[: -len(text.lstrip())].count("\n"), len(self._formulas))
        self._paragraph.append(text)

    def end_paragraph(self) -> None:
        if self._paragraph:
            file, line, first = self._paragraph_start
            self._passages.append((file, line, "".join(self._paragraph).strip(), first, len(self._formulas)))
            self._paragraph = []
            self._prose.append("\n\n")

    def _end_prose(self) -> str:
        prose, self._prose = "".join(self._prose), []
        if self._last is not None:
            self._formulas[self._last] = self._formulas[self._last]._replace(after=prose)
        self._last = None
        return prose

    def _edge(self) -> None:
        self.end_paragraph()
        self._end_prose()

    def _scope(self, name: str, file: str, line: int, kind: str = "") -> Region:
        self._opened.append(Region(name, file, line, len(self._opened) + 1, kind))
        return self._opened[-1]

    def section(self, file: str, line: int) -> None:
        self._edge()
        outer = tuple(scope for scope in self._scopes if scope.name != "section")
        self._scopes = (*outer, self._scope("section", file, line))

    def begin(self, name: str, file: str, line: int, kind: str) -> None:
        self._edge()
        self._scopes = (*self._scopes, self._scope(name, file, line, kind))
        self._outer.append((self._comments, len(self._definitions)))

    def end(self, name: str) -> None:
        """Close the innermost environment of this name, and whatever was left open in it."""
        self._edge()
        while any(scope.name == name for scope in self._scopes):
            closed, self._scopes = self._scopes[-1], self._scopes[:-1]
            if closed.name != "section":
                self._comments, count = self._outer.pop()
                if local := self._definitions[count:]:
                    self._definitions[count:] = [source for source in local if source.startswith(("\\gdef", "\\xdef"))]
                    self._frozen = None
            if closed.name == name:
                return

    def define(self, source: str) -> None:
        self._definitions.append(source)
        self._frozen = None

    def _in_force(self) -> tuple[str, ...]:
        if self._frozen is None:
            self._frozen = tuple(self._definitions)
        return self._frozen

    def macros(self) -> Macros:
        if self._macros[0] is not self._in_force():
            self._macros = (self._in_force(), macros_of(self._in_force()))
        return self._macros[1]

    def _directive(self, text: str, file: str, line: int) -> Comment | None:
        if not (found := _DIRECTIVE.match(text)):
            return None
        if found[1].lower() in _VERBS:
            return Comment(found[1].lower(), found[2].strip(), file, line)
        advice = suggest(found[1], _VERBS) or f"; it starts with one of {', '.join(_VERBS)}"
        self.problem(file, line, f"this derive: comment is ignored, since {found[1]!r} is no instruction{advice}")
        return None

    def comment(self, text: str, file: str, line: int) -> None:
        if comment := self._directive(text, file, line):
            if comment.verb in ("let", "assume"):
                self._comments += (comment,)
            else:
                self._pending += (comment,)

    def formula(self, formula: Formula, comments: list[tuple[str, int]]) -> None:
        """Record a formula, given the text and the line of each comment inside it."""
        in_force = self._comments
        if formula.display:
            in_force, self._pending = in_force + self._pending, ()
        if not self.recording:
            return
        in_force += tuple(found for text, line in comments if (found := self._directive(text, formula.file, line)))
        if formula.fault:
            self.problem(formula.file, formula.line, formula.fault)
        self._extend_paragraph(FORMULA_MARK, formula.file, formula.line)
        before = self._end_prose()
        self._last = len(self._formulas)
        self._formulas.append(
            formula._replace(scopes=self._scopes, comments=in_force, definitions=self._in_force(), before=before)
        )

    def document(self) -> Document:
        self._edge()
        formulas = tuple(self._formulas)
        passages = tuple(Passage(file, line, text, formulas[a:b]) for file, line, text, a, b in self._passages)
        files, included = tuple(dict.fromkeys(self.files)), tuple(dict.fromkeys(self.included))
        return Document(
            formulas, passages, tuple(self.problems), tuple(self.notes), files, included, tuple(self._opened)
        )
