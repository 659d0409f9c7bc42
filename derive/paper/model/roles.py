"""What each relation of a paper is for: a definition, a supposition, a claim. Only a claim can be a slip."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.language.descriptions import NOTHING_SAID, Description
from derive.paper.model.language.phrases import NOUNS, PLAIN_NOUNS, TONES, Cue, Tone
from derive.paper.model.language.prose import Mention, Mood
from derive.paper.model.language.sentences import Sentence
from derive.paper.model.parts import Formula
from derive.paper.model.trees import DEFINING, SyntaxTree, definiendum, is_small, subjects
from derive.readers.latex import Link, vocabulary
from derive.readers.latex.syntax.nodes import NOTHING, is_dots, is_plain, span
from derive.readers.latex.vocabulary import INEQUALITIES

_CONDITIONS = ("if", "where", "for all")
_LOGIC = ("implies", "iff", "or")
_QUALIFIED = re.compile(r"\b(if|for|when|where|on|unless|otherwise|mod)\b")
_QUESTIONED = re.compile(r"\{\s*\?+\s*\}\s*\{?\s*$|\?\s*$")
_SHIFT = re.compile(r"(?<=[a-z])[-+]\d(?=\})")
END = 10**9


class Role(Enum):
    DEFINITION = auto()
    CHOICE = auto()
    """It gives a value to a symbol that is in use."""
    SUPPOSITION = auto()
    SIDE_CONDITION = auto()
    CLAIM = auto()
    CONCLUSION = auto()
    ANNOUNCED = auto()
    POSED = auto()
    DOUBTED = auto()
    TERM = auto()
    """It explains a term or sets out a model, and is neither claimed nor granted."""


GRANTED = (Role.DEFINITION, Role.CHOICE, Role.SUPPOSITION, Role.SIDE_CONDITION)
CLAIMS = (Role.CLAIM, Role.CONCLUSION)


@dataclass(eq=False)
class Assertion:
    """One relation of a paper, or what words say of one symbol, with the stretch of formulas over which it holds."""

    formula: Formula
    mention: Mention
    sentence: int
    block: PaperBlock
    role: Role
    tree: SyntaxTree | None
    """The relation, or the symbol that is described. None if it was not read."""
    names: frozenset[str]
    link: Link | None = None
    description: Description = NOTHING_SAID
    defines: str = ""
    order: tuple[float, int] = (0, 0)
    """A claim may rest only on those of a lower order. A reason that follows a display has a lower one than it."""
    first: int = 0
    last: int = END
    is_aside: bool = False
    """Whether it is supposed in brackets or in a footnote, for one case alone."""
    chain: tuple[Assertion, ...] = ()
    conditions: tuple[Assertion, ...] = ()
    """The side conditions of its display that govern it."""
    counter: str = ""
    """The variable of the induction that it is the goal, the hypothesis or a claim of."""
    values: tuple[tuple[str, SyntaxTree], ...] = ()
    """What is put for some of its names, as t - 1 is for t in "suppose that the claim holds for t - 1"."""

    def __post_init__(self) -> None:
        self.place = self.mention.formula

    @property
    def line(self) -> int:
        return self.formula.line_at(self.link.offset) if self.link else self.formula.line

    @property
    def subjects(self) -> frozenset[str]:
        """The symbols that it sets, bounds or describes."""
        if self.tree is None:
            return frozenset()
        return self.tree.bounded if self.link else self.tree.as_definiendum

    @property
    def pins(self) -> bool:
        """Whether it sets a letter to a number or to another letter, as x = 0 and x = b do."""
        if not (self.link and self.tree and self.link.sign == "="):
            return False
        name, value = self.tree.node.args[:2]
        is_letter = is_plain(name) and not name.args[0].text and not name.args[1].text
        return is_letter and (not subjects(value) or (is_plain(value) and self.role is not Role.DEFINITION))

    def covers(self, other: Assertion) -> bool:
        return self.first <= other.place <= self.last

    @property
    def is_outright(self) -> bool:
        """Whether the author says that it is so, exactly. An equation with a decimal in it may be rounded."""
        if self.role not in (*CLAIMS, Role.ANNOUNCED) or not self.link or not self.link.node:
            return False
        numbers = (part.text for part in self.link.node.walk() if part.kind == "number")
        rounded = self.link.sign == "=" and any(re.search(r"\.\d*[0-46-9]", text) for text in numbers)
        hedged = self.mention.mood is Mood.PROMISED and self is self.chain[0]
        return not (rounded or hedged or any(map(_QUALIFIED.search, self.link.remarks)))


def is_side_condition(link: Link, links: Sequence[Link]) -> bool:
    """One that follows `if`, `where` or `for all`, or a mere range after a formula, as in `, \\quad 0 < x < 1`."""
    if link.intro in _CONDITIONS:
        return True

    def is_range(chain: int) -> bool:
        return all(_is_range(other) for other in links if other.chain == chain)

    return (
        link.chain != links[0].chain
        and link.intro not in _LOGIC
        and is_range(link.chain)
        and not is_range(links[0].chain)
    )


def _is_range(link: Link) -> bool:
    if link.node is None:
        return False
    if link.sign in ("=", r"\in"):
        return is_small(link.node.args[0]) and (link.sign != "=" or any(map(is_dots, link.node.walk())))
    return link.sign in (*INEQUALITIES, r"\ne") and all(map(is_small, link.node.args[:2]))


def conditions_of(link: Link, links: Sequence[Link], asides: Sequence[Link]) -> list[Link]:
    """The side conditions that govern a link: those of its own row, or else those that open or close the display."""
    mains = [other for other in links if other not in asides]
    end = min(
        (other.offset for other in mains if other.chain != link.chain and other.offset > link.offset), default=END
    )
    start = next(other.offset for other in links if other.chain == link.chain)
    own = [aside for aside in asides if start < aside.offset < end]
    leading = [aside for aside in asides if not mains or aside.offset < mains[0].offset]
    return leading + (own or [aside for aside in asides if mains and aside.offset > mains[-1].offset])


def _selects(link: Link) -> bool:
    r"""Whether it takes one of the minimisers or subgradients, as `g \in \partial f(x)` does."""
    values = link.node.args[1] if link.node and link.sign == r"\in" else NOTHING
    values = values.args[0] if values.kind == "sum" else values
    first = values.args[0] if values.kind == "run" else NOTHING
    return first.kind == "operator" and ("argm" in first.text or first.text == r"\partial")


def defined_by(link: Link) -> str:
    is_setting = link.sign in ("=", r"\equiv", *DEFINING) or _selects(link)
    if link.node is None or link.node.kind != "relation" or not is_setting:
        return ""
    return "" if span(link.node.args[1]) else definiendum(link.node.args[link.sign == "=:"])


@dataclass
class Casting:
    """Gives the relations of one formula their roles."""

    formula: Formula
    links: Sequence[Link]
    mention: Mention
    sentence: Sentence
    block: PaperBlock
    before_conclusion: bool
    """Whether it is in a statement, before the `Then` that opens the conclusion."""
    used: set[str]
    """What has stood in a relation already, in this block or around it."""
    own: set[str]
    """What has stood in one of this proof or its statement."""
    defined: set[str]
    families: Collection[str]
    """All that has been defined, in any block."""

    def role(self, link: Link) -> Role:
        chain = [other for other in self.links if other.chain == link.chain]
        if link.sign in DEFINING:
            is_conditional = self.mention.mood is Mood.CASE and defined_by(link) in self.used
            is_conditional = is_conditional and (link.sign == r"\gets" or not self.follows("if"))
            return Role.TERM if is_conditional or self.mention.mood is Mood.DOUBTED else Role.DEFINITION
        if self.formula.display and is_side_condition(link, self.links):
            return Role.DEFINITION if link.intro == "where" and defined_by(link) else Role.SIDE_CONDITION
        if _QUESTIONED.search(self.formula.latex[max(0, link.offset - 12) : link.offset]) or re.match(
            r"\\(stackrel|overset)\s*\{\s*\?", self.formula.latex[link.offset :]
        ):
            return Role.DOUBTED
        role = self.of_first(chain[0])
        if link is chain[0] or role is Role.DOUBTED:
            return role
        ordered = all(other.sign != "=" for other in chain) or (len(chain) == 2 and link.sign != "=")
        if role in (Role.SUPPOSITION, Role.TERM) and (ordered or not self.formula.display):
            return role
        if not self.formula.display and role in (Role.POSED, Role.ANNOUNCED):
            return role
        if role in (Role.DEFINITION, Role.CHOICE) and (link.sign == r"\in" or self.is_hypothesis()):
            return Role.SUPPOSITION
        return self.claim()

    def claim(self) -> Role:
        return Role.CONCLUSION if self.block.kind is BlockKind.STATEMENT else Role.CLAIM

    def is_hypothesis(self) -> bool:
        cue = self.mention.cue
        if self.block.kind in (BlockKind.ASSUMPTION, BlockKind.ALGORITHM):
            return cue is not Cue.CONCLUDE or "that" in self.sentence.texts[: self.mention.place][-3:]
        return self.before_conclusion

    def of_first(self, link: Link) -> Role:
        mood, head, kind = self.mention.mood, defined_by(link), self.block.kind
        if link.sign in DEFINING or link.sign == r"\mapsto" or (link.sign == r"\to" and self.declares_map()):
            return Role.DEFINITION
        if mood is Mood.DOUBTED:
            return Role.DOUBTED
        if link.intro in _LOGIC or any(other.intro in ("iff", "or") for other in self.links):
            return Role.POSED if link.intro != "implies" or mood is Mood.POSED else self.claim()
        if mood is Mood.TERM or (kind is BlockKind.DEFINITION and (mood is Mood.CASE or not head)):
            return Role.TERM
        if mood in (Mood.POSED, Mood.ANNOUNCED):
            return Role.POSED if mood is Mood.POSED else Role.ANNOUNCED
        new = (
            bool(head) and head.removesuffix("()").removeprefix("\\log ") not in self.used and head not in self.defined
        )
        new &= head.replace("'", "") not in self.defined or not head.endswith("'()")  # It is a derivative.
        new &= mood is not Mood.CLAIMED or not self.has_a_meaning(link, head)
        if new and mood is Mood.RANGE and self.names_a_point(link):
            return Role.DEFINITION
        if mood in (Mood.CASE, Mood.RANGE) or (mood is Mood.SUPPOSED and self.is_supposed()):
            # In "let $x$ solve $f(x) = x$", it is x that is new.
            is_named = new and mood is Mood.SUPPOSED and not (self.mention.cue is Cue.SATISFY and head.endswith("()"))
            return Role.DEFINITION if is_named and self.has_value(link) else Role.SUPPOSITION
        if head and kind in (BlockKind.DEFINITION, BlockKind.ALGORITHM):
            is_property = kind is BlockKind.DEFINITION and self.is_of_itself(link)
            return Role.TERM if is_property else Role.DEFINITION
        if mood in (Mood.DEFINED, Mood.CHOSEN, Mood.NAMED) and (role := self.of_defining(link, head, new)):
            return role
        is_nameable = (new or head.endswith("()")) and not self.formula.display
        if is_nameable and self.is_in_apposition() and self.has_value(link):
            return Role.DEFINITION  # As in "the function $f(x) = x^2$ is convex".
        if self.is_hypothesis():
            return Role.DEFINITION if new and self.has_value(link) else Role.SUPPOSITION
        if kind is BlockKind.STATEMENT:
            return Role.CONCLUSION
        lead = TONES.found_in(self.sentence.texts[: self.mention.place])
        derived = Tone.DERIVATION in lead or mood is Mood.REASON or self.mention.cue is Cue.CONCLUDE
        if not derived and (link.sign in ("=", r"\equiv", r"\sim") or _selects(link)):
            if new and self.has_value(link):
                return Role.DEFINITION
            draws = any(other.sign == r"\sim" for other in self.links)
            is_calculation = not head and sum(other.chain == link.chain for other in self.links) > 1
            if kind is not BlockKind.PROOF and (Tone.MODEL in lead or draws) and not is_calculation:
                return Role.DEFINITION if head else Role.SUPPOSITION if link.sign == r"\sim" else Role.TERM
        if not self.formula.display and not derived and _is_range(link) and self.is_in_apposition():
            return Role.SUPPOSITION  # As in "a step size $\eta > 0$".
        # What a display opens with, and goes on to draw conclusions from, may be only supposed.
        return Role.POSED if any(other.intro == "implies" for other in self.links) else Role.CLAIM

    def of_defining(self, link: Link, head: str, new: bool) -> Role | None:
        mention = self.mention
        if new and (self.has_value(link) or mention.mood is Mood.DEFINED or self.is_start()):
            return Role.DEFINITION
        if head and mention.cue is Cue.DEFINE and self.block.kind is BlockKind.PROOF and head not in self.own:
            return Role.DEFINITION if self.has_value(link) else Role.CHOICE  # It may take up any letter of the text.
        if mention.mood is Mood.NAMED and head.endswith("()") and self.follows("consider") and self.has_value(link):
            return Role.DEFINITION  # Another example takes up the letter.
        if mention.mood is Mood.NAMED:
            return Role.SUPPOSITION if not self.formula.display and _is_range(link) else None
        lets = mention.cue is Cue.DEFINE and "let" in self.sentence.texts[: mention.place]
        if not mention.direct and (self.formula.display or not (head or lets or _is_range(link))):
            return None
        if head:
            plain = mention.mood is Mood.DEFINED and self.has_value(link) and self.block.kind is BlockKind.TEXT
            return Role.DEFINITION if plain else Role.CHOICE
        if link.node is None or not link.node.args:
            return None
        if not any(part.kind == "name" for part in link.node.walk()):
            return Role.TERM if any(map(self.follows, ("take", "set", "put", "define"))) else None  # A convention.
        if mention.cue is Cue.WHERE and self.block.kind is not BlockKind.STATEMENT:
            sets = (
                link.sign == "="
                and self.sentence.texts[mention.place - 1] == "with"
                and is_small(
                    link.node.args[0].having(2, NOTHING) if link.node.args[0].kind == "name" else link.node.args[0]
                )
            )
            return Role.SUPPOSITION if link.sign in (r"\in", r"\sim") or _is_range(link) or sets else None
        return Role.SUPPOSITION if mention.mood is Mood.DEFINED or not self.formula.display else None

    def follows(self, word: str) -> bool:
        return self.sentence.texts[: self.mention.place][-1:] == [word]

    def is_of_itself(self, link: Link) -> bool:
        """As f(x) = f(-x), d(x, x) = 0 and (u, v) = 0 are, which say what a property is and define no function."""
        assert link.node
        name = defined_by(link)
        value = subjects(link.node.args[1])
        if name.startswith("(") or name.endswith("()"):
            return not value or name.removesuffix("()") in value - {"e"}
        return False

    def has_a_meaning(self, link: Link, head: str) -> bool:
        """As Var(X) has, and as e_{k+1} has once e_k is defined."""
        if head.removesuffix("()") in vocabulary.AVERAGES:
            return True
        return bool(head) and bool(_SHIFT.search(head)) and _SHIFT.sub("", head) in self.families

    def names_a_point(self, link: Link) -> bool:
        r"""As in "it vanishes at $\hat x = b / a$"."""
        return self.sentence.texts[self.mention.place - 1] == "at" and self.has_value(link) and link.sign == "="

    def is_start(self) -> bool:
        """As in "it starts at $x_0 = 0$"."""
        lead = self.sentence.texts[: self.mention.place][-3:]
        return self.mention.mood is Mood.NAMED and any(text.startswith("start") for text in lead)

    def is_in_apposition(self) -> bool:
        before = self.sentence.texts[max(0, self.mention.place - 2) : self.mention.place]
        is_noun = bool(NOUNS.found_in(before[-1:]) or NOUNS.at(before, 0)[1] == 2 or PLAIN_NOUNS & set(before[-1:]))
        return self.mention.cue is None and is_noun

    def has_value(self, link: Link) -> bool:
        """Whether the right side has symbols, and not the name again. A mere number is a case or a result."""
        assert link.node
        names = [part for part in link.node.args[1].walk() if part.kind == "name"]
        return bool(names) and all(definiendum(name) != defined_by(link) for name in names)

    def is_supposed(self) -> bool:
        """`Suppose x > 0, [display]` has moved on from what it supposes, and `Fix t: [display]` too."""
        before = self.sentence.texts[: self.mention.place]
        fixes = self.mention.cue is Cue.SUPPOSE and "fix" in before and self.formula.display
        return not fixes and not any(other.intro == "implies" for other in self.links)

    def declares_map(self) -> bool:
        return any(other.sign == r"\mapsto" for other in self.links) or bool(
            re.search(r":|\\colon", self.formula.latex)
        )

    def of_description(self, predicated: bool) -> Role:
        """`predicated` says that it is put as "f is convex", and not as "a convex f"."""
        mood = self.mention.mood
        if mood in (Mood.DOUBTED, Mood.TERM) or (predicated and mood in (Mood.POSED, Mood.ANNOUNCED)):
            return Role.POSED
        if self.block.kind is BlockKind.DEFINITION and (predicated or mood is Mood.CASE):
            return Role.POSED
        if not predicated or mood not in (Mood.CLAIMED, Mood.REASON, Mood.PROMISED) or self.is_hypothesis():
            return Role.SUPPOSITION
        setting = self.block.kind in (BlockKind.TEXT, BlockKind.ASIDE) and self.mention.cue is None
        return Role.SUPPOSITION if setting else self.claim()
