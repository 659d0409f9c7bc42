"""What is in force at each point of a document, kept up as a scanner walks through its files."""

import re
from collections import Counter
from functools import cache

from derive.paper.model.parts import FORMULA_MARK, Comment, Document, Formula, Passage, Problem, Region
from derive.terms import limits, suggest

_LIST = re.compile(r"item|enum|list|description")
_VERBS = ["let", "assume", "cite", "skip", "use", "ok"]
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
        self._passages: list[tuple[str, int, str, slice, tuple[Region, ...]]] = []
        self._paragraph: list[str] = []
        self._paragraph_start = ("", 0, 0)
        self._prose: list[str] = []
        self._last: int | None = None
        self._scopes: tuple[Region, ...] = ()
        self._opened: list[Region] = []
        self._labels: dict[int, list[str]] = {}
        self._outer: list[tuple[str, tuple[Region, ...], tuple[Comment, ...]]] = []
        """Each open environment, with what was in force before it."""
        self._open: Counter[str] = Counter()
        self._comments: tuple[Comment, ...] = ()
        self._pending: tuple[Comment, ...] = ()

    def problem(self, file: str, line: int, message: str) -> None:
        if self.recording:
            self.problems.append(Problem(file, line, message))

    @property
    def in_paragraph(self) -> bool:
        return bool(self._paragraph)

    @property
    def environment(self) -> str:
        """The name of the innermost one that is open."""
        return self._outer[-1][0] if self._outer else ""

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
            text = "".join(self._paragraph).strip()
            self._passages.append((file, line, text, slice(first, len(self._formulas)), self._scopes))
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

    def _numbered(self, scope: Region) -> tuple[Region, ...]:
        """The scope with its serial, or nothing where no text is recorded."""
        if not self.recording:
            return ()
        self._edge()
        lead = self._passages[-1][2] if self._passages and _LIST.search(scope.name) else ""
        self._opened.append(scope._replace(serial=len(self._opened) + 1, lead=lead))
        return (self._opened[-1],)

    def section(self, file: str, line: int, title: str) -> None:
        outer = tuple(scope for scope in self._scopes if scope.name != "section")
        self._scopes = outer + self._numbered(Region("section", file, line, 0, title=title))

    def begin(self, name: str, scope: Region | None) -> int:
        """Open an environment, and give the serial of its scope. One that only changes the layout has none."""
        self._outer.append((name, self._scopes, self._comments))
        self._open[name] += 1
        self._scopes += self._numbered(scope) if scope and len(self._scopes) < limits.NESTING else ()
        return len(self._opened) * self.recording

    def end(self, name: str) -> None:
        """Close the innermost environment of this name, and whatever was left open in it."""
        while self._open[name]:
            closed, scopes, self._comments = self._outer.pop()
            self._open[closed] -= 1
            if any(scope.name != "section" for scope in self._scopes if scope not in scopes):
                self._edge()
                self._scopes = scopes
            if closed == name:
                return

    def label(self, label: str) -> None:
        if self.recording and self._scopes:
            self._labels.setdefault(self._scopes[-1].serial, []).append(label)

    def restate(self, serial: int, file: str, line: int) -> None:
        if serial:
            self._numbered(self._opened[serial - 1]._replace(file=file, line=line, restates=serial))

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
        else:
            in_force += tuple(comment for comment in self._pending if comment.verb == "ok")
        if not self.recording:
            return
        in_force += tuple(found for text, line in comments if (found := self._directive(text, formula.file, line)))
        if formula.fault:
            self.problem(formula.file, formula.line, formula.fault)
        self._extend_paragraph(FORMULA_MARK, formula.file, formula.line)
        before = self._end_prose()
        self._last = len(self._formulas)
        self._formulas.append(formula._replace(scopes=self._scopes, comments=in_force, before=before))

    def document(self) -> Document:
        self._edge()
        scopes = tuple(scope._replace(labels=tuple(self._labels.get(scope.serial, ()))) for scope in self._opened)
        labelled = cache(lambda around: tuple(scopes[scope.serial - 1] for scope in around))
        formulas = tuple(formula._replace(scopes=labelled(formula.scopes)) for formula in self._formulas)
        passages = tuple(
            Passage(file, line, text, formulas[own], labelled(around))
            for file, line, text, own, around in self._passages
        )
        files, included = tuple(dict.fromkeys(self.files)), tuple(dict.fromkeys(self.included))
        return Document(
            formulas, passages, tuple(self.problems), tuple(self.notes), files, included, tuple(self._opened)
        )
