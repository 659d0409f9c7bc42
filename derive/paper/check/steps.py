"""A step as a worker is given it, and what comes back."""

from typing import NamedTuple

from derive.paper.check.context import Source
from derive.paper.model.parts import Formula
from derive.readers.latex import Node
from derive.terms import Term
from derive.verdicts.verdict import Verdict

FLAGS = ("refuted", "vacuous", "suspect")
FAILURES = (*FLAGS, "error")
"""The verdicts that always make the exit status 1."""
OWN, CUSTOM = -1, -2
"""In place of a source: what the display itself says, and what its notation usually means."""
DOUBTS = ("conditional", "unknown", "open", "unread")


class InternalError(Exception):
    """The prover failed in a way that only a bug explains, so no verdict on the step can be trusted."""


class Display(NamedTuple):
    """All that the verdicts of a display depend on."""

    latex: str
    definitions: tuple[str, ...]
    sources: tuple[Source, ...]
    role: str
    named: bool
    in_statement: bool


class Task(NamedTuple):
    display: Display
    link: int
    alone: bool = False
    """Whether the earlier steps of its display are left out, since one of them is flagged."""


class Outcome(NamedTuple):
    verdict: str
    message: str = ""
    statement: Term | None = None
    result: Verdict | None = None
    """What the prover or the numeric side said, where that decided the verdict."""
    reading: tuple[str, ...] = ()
    """The choices made among the readings of the formula."""
    inferred: tuple[tuple[str, str], ...] = ()
    """The names whose kinds were inferred, with those kinds."""
    premises: tuple[tuple[int, Term], ...] = ()
    """The hypotheses that were used, each with the place of its source among those of the display."""
    repair: tuple[Term, Term] | None = None
    """A part of the step, and what it must be for the step to be proved."""
    advice: tuple[str, ...] = ()
    """The comments that would close an open step."""
    consulted: frozenset[int] = frozenset()
    """The sources that may have affected the verdict."""
    warnings: tuple[tuple[int, str], ...] = ()


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class PaperStep(NamedTuple):
    place: Place
    latex: str
    outcome: Outcome
    origins: tuple[tuple[Place, Formula | None], ...] = ()
    """Where each source of the task stands. A comment has no formula."""
    formula: Formula | None = None
    node: Node | None = None
    fresh: bool = True
    """False if the outcome is one that was remembered from an earlier run."""

    def origin(self, source: int) -> tuple[Place, Formula | None]:
        return self.origins[source] if source >= 0 else (self.place, self.formula)
