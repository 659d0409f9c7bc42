"""What is said of a slip: the kind of evidence, the exact spot, and the text that belongs there."""

import re
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

from derive.paper.model.parts import Formula

_LAYOUT = re.compile(
    r"(?P<kept>\\begin\{(\w*(?:matrix|cases|array)\*?)\}.*?\\end\{\2\}|\\substack\{[^{}]*\}|\\&)"
    r"|&|\\\\(?:\[-?[\d.]+ ?[a-z]{2}\])?|\\label\{[^{}]*\}|\\(?:nonumber|notag)\b",
    re.DOTALL,
)


class Evidence(StrEnum):
    """The kinds of evidence, the surest first. docs/slips.md describes each."""

    BRACKETS = "brackets"
    COUNTEREXAMPLE = "counterexample"
    REPAIR = "repair"
    MALFORMED = "malformed"
    BINDING = "binding"
    SIZES = "sizes"
    PATTERN = "pattern"
    RESTATEMENT = "restatement"
    TWIN = "twin"
    SCALING = "scaling"
    WORLDS = "worlds"


REASONS = {
    "trivial": "the change makes the two sides, or all the terms of a sum, the same",
    "loosened": "the change only loosens an inequality until it holds",
    "condition": "with a mere number on one side, it may set a condition",
    "small": "in so short a relation, another symbol makes another statement",
    "cancelled": "the change cancels a symbol of which a fact may have been used",
    "unfelt": "the change is inside a function, a limit or a condition that may not feel it",
    "breaks-next": "the change breaks the link beside it",
    "variant": "the change repeats an earlier formula, of which this may be a variant",
    "reused": "the name may now stand for something else",
    "special-value": "the change holds only at a special value",
    "cited": "it cites a result that was not applied",
    "unread-condition": "the text puts a condition on its symbols that was not read",
    "unmet": "no counterexample meets a constraint that the text sets",
    "other-reading": "it holds in another reading, or under other facts",
    "untried": "it was not seen to fail under all the facts",
    "range": "it holds once its symbols are kept to some range",
    "unproved": "the corrected step is not proved, and the worlds are too weak a test",
    "one-sided": "the bracket may be a case brace, a label or the end of an interval",
    "continued": "the bracket may be closed in a formula nearby, or in the text",
    "unread-part": "an unknown macro or a piece of text may hold the other bracket",
    "averaged": "a mean may be the same at every index",
    "rewritten": "the second value may be the first, rewritten",
    "ambiguous": "more than one factor could have lost its power",
    "not-claimed": "the text doubts or denies it",
    "same-slip": "this slip has a flag already",
    "ok": "a comment says that it is no slip",
    "failed": "the search for slips failed",
}
"""Why evidence may give no flag, by name."""


class Typed(NamedTuple):
    """A formula as a worker needs it in order to correct one of its relations."""

    latex: str
    definitions: tuple[str, ...]
    sign: int
    """The offset of that relation's sign."""


class Correction(NamedTuple):
    """A stretch of a formula's LaTeX, and what belongs in its place. None if that is not known."""

    start: int
    end: int
    text: str | None = None

    def applied(self, latex: str, origin: int = 0) -> str:
        """`latex` is the part of the formula that starts at the offset `origin`."""
        return latex if self.text is None else latex[: self.start - origin] + self.text + latex[self.end - origin :]


class Suspicion(NamedTuple):
    evidence: Evidence
    message: str
    correction: Correction
    held: str = ""
    """The name of the reason for which it is no flag, if there is one."""
    elsewhere: int | None = None
    """The place of the formula that the correction is for, if that is not the one which was looked at."""


class Spot(NamedTuple):
    """A range of a file. Lines and columns count from 1, columns in characters, and the end is not in it."""

    file: str
    line: int
    column: int
    end_line: int
    end_column: int


class Flag(NamedTuple):
    """A suspicion as it is shown."""

    evidence: Evidence
    spot: Spot | None
    """None where the file does not hold the formula as it was read: in a notebook, or where a macro sets it."""
    typed: str
    """What stands at the spot. It is empty where something is missing."""
    replacement: str | None
    corrected: str | None
    """The whole step with the replacement."""


def spot_of(formula: Formula, start: int, end: int) -> Spot | None:
    def position(offset: int) -> tuple[int, int]:
        newline = formula.latex.rfind("\n", 0, offset)
        return formula.line_at(offset), offset - newline if newline >= 0 else formula.column + offset

    return Spot(formula.file, *position(start), *position(end)) if formula.column else None


def on_one_line(latex: str) -> str:
    """Without the layout and the labels of its display. A matrix keeps its cells, and a cut group is made whole."""
    text = " ".join(_LAYOUT.sub(lambda found: found["kept"] or " ", latex).split())
    braces = re.sub(r"\\.", "", text)
    depths = list(accumulate(((sign == "{") - (sign == "}") for sign in braces), initial=0))
    return "{" * -min(depths) + text + "}" * (depths[-1] - min(depths))


def flag_of(suspicion: Suspicion, formula: Formula, span: tuple[int, int]) -> Flag:
    """`span` is that of the step in its formula. A spot outside it is shown in its own row."""
    start, end, text = correction = suspicion.correction
    if end < span[0] or start > span[1]:
        breaks = [found.end() for found in _LAYOUT.finditer(formula.latex) if found[0].startswith("\\\\")]
        before, after = (at for at in breaks if at <= start), (at for at in breaks if at > end)
        span = max(before, default=0), min(after, default=len(formula.latex))
    first, last = min(start, span[0]), max(end, span[1])
    corrected = None if text is None else on_one_line(correction.applied(formula.latex[first:last], first))
    return Flag(suspicion.evidence, spot_of(formula, start, end), formula.latex[start:end], text, corrected)
