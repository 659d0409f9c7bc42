"""What the HTML report shows, whether it comes from proof files, a document or a diff."""

from typing import NamedTuple

from derive.terms import Term
from derive.verdicts.verdict import Verdict
from derive.verdicts.wording import Line


class Samples(NamedTuple):
    """The draws of a simulation, and the cited law that they are held against."""

    values: tuple[float, ...]
    caption: str
    bound: float | None = None
    """The value that the law puts on the draws: a mean, a quantile or a bound."""
    curve: tuple[tuple[float, float], ...] = ()
    """The law's distribution function, as points on its graph."""


class Entry(NamedTuple):
    """A step, a citation or an edited formula."""

    id: str
    """Unique in the report."""
    verdict: str
    title: str = ""
    place: str = ""
    statement: Term | None = None
    source: str = ""
    """The LaTeX as its author typed it."""
    before: Term | str | None = None
    """In a diff, the old formula, as read or as typed."""
    hypotheses: tuple[Term, ...] = ()
    result: Verdict | None = None
    """A refuted one gets a plot if it has its `claim`."""
    notes: tuple[Line, ...] = ()
    uses: tuple[str, ...] = ()
    """The ids of the entries that it rests on."""
    samples: tuple[Samples, ...] = ()


class Section(NamedTuple):
    """A derivation or a file."""

    title: str
    entries: tuple[Entry, ...]
    text: str = ""
    hypotheses: tuple[Term, ...] = ()
    definitions: tuple[Term, ...] = ()
