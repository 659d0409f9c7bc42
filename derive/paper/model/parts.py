"""What a document is made of, once its mathematics has been found."""

import re
from typing import NamedTuple

from derive.terms import InputError, read_kind

FORMULA_MARK = "\ufffc"
"""Stands for a formula in the text of a passage."""


class Problem(NamedTuple):
    """Something that could not be read. The rest of the document still was."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


class Comment(NamedTuple):
    """A `derive:` comment. Its verb is let, assume, use, cite, skip or ok."""

    verb: str
    text: str
    file: str
    line: int


def read_let(text: str) -> dict[str, str]:
    """The kind of each name in a `let` comment, such as `x, y : real; A : psd`."""
    kinds: dict[str, str] = {}
    for part in filter(str.strip, re.split(r"(?<!\\);", text.replace("$", ""))):
        names, colon, kind = map(str.strip, part.rpartition(":"))
        if not (names and colon and kind):
            raise InputError("write names, a colon and a kind, as in `let x, y : real`")
        read_kind(kind := kind.rstrip("."))
        kinds |= dict.fromkeys(filter(None, map(str.strip, re.split(r"(?<!\\),(?![^{]*\})", names))), kind)
    return kinds


class Region(NamedTuple):
    """One environment, or one section, whose name is then `section`."""

    name: str
    file: str
    line: int
    serial: int
    kind: str = ""
    """Whatever the author named it: theorem, lemma, proposition, corollary, claim, conjecture, assumption, definition,
    proof, algorithm, example, exercise, solution or remark. Any other theorem-like environment is a `statement`.
    Empty for a section, a list, a figure and the like."""
    title: str = ""
    """The LaTeX of its optional argument, such as `Proof of \\cref{main}`, or of a section's heading."""
    labels: tuple[str, ...] = ()
    """Those in its own text, and not in a formula or in a scope inside it."""
    restates: int = 0
    """The serial of the statement that it prints again. It then holds no formulas."""
    lead: str = ""
    """The paragraph that introduces it, if it is a list."""


class Formula(NamedTuple):
    latex: str
    """What stands between the delimiters. Comments and what a conditional hides are blanked, so that offsets hold.
    Where a macro sets the formula, it is what the macro gives, with each argument on its own line."""
    file: str
    line: int
    start: int
    """The offset of `latex` in the text of its file."""
    display: bool
    environment: str
    """The opening delimiter, or the name of the environment: `$`, `$$`, `\\[`, `align*`."""
    scopes: tuple[Region, ...] = ()
    """Outermost first."""
    labels: tuple[str, ...] = ()
    comments: tuple[Comment, ...] = ()
    """The `derive:` comments in force, those inside the formula included."""
    definitions: tuple[str, ...] = ()
    """A definition of each macro in force, for `macros_of`."""
    fault: str = ""
    """Why it cannot be a whole formula, such as a delimiter that is never closed."""
    before: str = ""
    """The prose back to the previous formula, or to the edge of the scope, with the author's macros expanded."""
    after: str = ""
    column: int = 0
    """That of `start`, from 1. It is 0 where the file does not hold `latex` as it is, or is a notebook."""

    @property
    def end(self) -> int:
        return self.start + len(self.latex)

    def line_at(self, offset: int) -> int:
        """The line of the file that holds this offset into `latex`."""
        return self.line + self.latex.count("\n", 0, offset)


class Passage(NamedTuple):
    """A paragraph, without its comments and with FORMULA_MARK in place of each formula."""

    file: str
    line: int
    text: str
    formulas: tuple[Formula, ...]
    scopes: tuple[Region, ...] = ()


class Document(NamedTuple):
    formulas: tuple[Formula, ...]
    passages: tuple[Passage, ...]
    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    """Choices made for the user, such as the preamble of a lone chapter."""
    files: tuple[str, ...]
    """Every file that was read, or looked for."""
    included: tuple[str, ...] = ()
    """The files whose text is part of the document, short of the root file."""
    scopes: tuple[Region, ...] = ()
    """Every scope in the order of its opening, those with no formula too."""
