"""What is in force at one step. It holds no place, so that a step which has only moved is not checked again."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from derive.paper.model.language.descriptions import Attribute, Description
from derive.paper.model.trees import SyntaxTree
from derive.readers.latex.kinds.guesses import Customs
from derive.terms import Term


class Origin(Enum):
    COMMENT = auto()
    HYPOTHESIS = auto()
    """Of the enclosing statement, of an assumption that it cites, or of the case that the step is in."""
    DEFINITION = auto()
    TEXT = auto()
    """Supposed earlier in the block or in the running text."""
    ELSEWHERE = auto()
    """Assumed in another part of the paper, and not said to hold here. It makes a step conditional."""
    CLAIM = auto()
    """A step or a result with a verdict of its own."""
    CUSTOM = auto()
    """What a notation usually means."""
    USUAL = auto()
    """The usual range of a symbol that has none."""


class Source(NamedTuple):
    """Something that a step may rest on."""

    tree: SyntaxTree
    origin: Origin
    attribute: Attribute | None = None
    """What words say of the symbol, if the tree is only a symbol."""
    defines: bool = False
    cited: bool = False
    general: tuple[str, ...] = ()
    """The names for which anything of their kind may be put."""
    kinds: tuple[tuple[str, Description], ...] = ()
    """What its own block says of those."""
    conditions: tuple[Source, ...] = ()
    """Its own hypotheses, to be proved before it is used."""
    unread_conditions: bool = False
    foreign: bool = False
    """Whether it is a result from another block, whose general names have nothing to do with the step's."""
    by_chance: bool = False
    """Whether it is said to hold only with some probability, or on an event."""
    values: tuple[tuple[str, SyntaxTree], ...] = ()
    """What is to be put for some of its names."""
    limits: tuple[SyntaxTree, ...] = ()
    """The ends of its indices, as in "for t = 1, ..., T". A step at any t is taken to be within them."""


class UnreadCondition(NamedTuple):
    """Something that the text says of these symbols, and that could not be made a hypothesis."""

    names: frozenset[str]
    binding: bool
    """Whether the step is plainly under it."""
    worded: bool = True
    """Whether a comment on these symbols may be taken to say it in formulas."""
    distribution: bool = False
    """Whether it only says how something is distributed."""


class StepNotation(NamedTuple):
    """All that the kinds of a display's symbols depend on."""

    declared: tuple[tuple[str, Term], ...]
    symbols: tuple[tuple[str, Description], ...]
    own: tuple[SyntaxTree, ...]
    """The relations of the display, and the `assume` comments."""
    around: tuple[SyntaxTree, ...]
    indexed: tuple[SyntaxTree, ...]
    """Statements for every index, whose names are therefore members of families."""
    any_norm: bool
    """Whether a norm with no subscript may be any norm."""
    any_norm_elsewhere: bool
    """Whether another section has said so."""
    complex_space: bool = False
    """Whether the text is about a space whose inner product is complex."""
    customs: Customs = Customs()


class StepContext(NamedTuple):
    notation: StepNotation
    sources: tuple[Source, ...]
    """Those that matter most come first."""
    unread: tuple[UnreadCondition, ...] = ()
    cites: tuple[str, ...] = ()
    """What the text cites for the step, in words."""
    cites_unread: bool = False
    """Whether it cites a result that was not found."""
