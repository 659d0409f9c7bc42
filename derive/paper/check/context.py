"""Which of the formulas around a display may bear on it.

A proof sees the hypotheses of its statement and never the conclusion, or a slip would prove itself. It also sees
what it has said so far, the displays that it cites, and the definitions in the running text of its section.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.paper.check.prose import Mention, Property, mentions, references
from derive.paper.model.parts import Document, Formula

REACH = 60
"""How many formulas back a display looks, in its own block and again in the running text."""
_CASE, _TOPIC = 5, 15
"""For how many sentences an `if` holds in a proof, and a remark in running text."""

_STATEMENTS = re.compile(r"theo|thm|lem|prop|cor|claim|fact|conj|observ|restat", re.IGNORECASE)
_ASSUMPTIONS = re.compile(r"ass|asm|cond|hyp", re.IGNORECASE)
_PROOFS = re.compile(r"proof|pf|solution", re.IGNORECASE)
_TRANSPARENT = re.compile(
    r"section|document|appendi|item|enum|descr|list|center|sub|frame|quot|minipage|small|footnotesize|wide|col|"
    r"def|ass(?!ert)|asm|hyp|algo|cond|setting|notation",
    re.IGNORECASE,
)
_TITLE = re.compile(
    r"(?:\*\*|__|\\(?:textbf|textit|emph|paragraph)\{|\{\\(?:bf|it)\s*|^\s*[*_]?)"
    r"(Theorem|Lemma|Proposition|Corollary|Claim|Proof|Example|Remark|Definition)\b(?:[^\n]{0,40}?[*_}]|[ \d.]*[.:\n])"
)
_CONCLUDES = re.compile(r"\b(?:then|gives|yields|implies|ensures|guarantees)\b", re.IGNORECASE)
_LABEL = re.compile(r"\\\w*label\{([^{}]*)\}")


class Source(NamedTuple):
    """A formula as context. It holds no place, so that a step which has only moved is not checked again."""

    latex: str
    origin: str
    """let or assume (a comment), statement, nearby (the same proof or text), cited, or section (outside the proof)."""
    display: bool = False
    asserted: bool = True
    """False if it only shows how its symbols are used."""
    assumed: bool = False
    universal: bool = False
    properties: tuple[Property, ...] = ()
    restricted: bool = False
    recent: bool = False
    """Whether it is in the display's own sentence or the two before."""

    @property
    def binding(self) -> bool:
        """Whether it is a condition that the step is plainly under."""
        return self.origin in ("assume", "statement") or (self.recent and (self.assumed or self.restricted))


@dataclass(eq=False)
class _Stretch:
    """A statement, a proof, an example or a stretch of running text."""

    sort: str
    section: "_Stretch | None" = None
    statement: "_Stretch | None" = None
    members: list[Mention] = field(default_factory=list)
    concluded: dict[int, int] = field(default_factory=dict)
    """For each sentence that draws a conclusion, where the first formula of that stands."""


class Setting(NamedTuple):
    mention: Mention
    in_statement: bool
    sources: tuple[tuple[Source, Formula], ...]
    """Those that matter most come first."""


def settings(document: Document) -> Iterator[Setting]:
    """The context of each display."""
    found = mentions(document.formulas)
    blocks, homes = _blocks(found)
    labelled: dict[str, tuple[Mention, _Stretch]] = {}
    seen: dict[_Stretch | None, list[Mention]] = {}
    for place, (mention, block) in enumerate(zip(found, blocks, strict=True)):
        if mention.formula.display:
            following = [each for each in found[place + 1 : place + 12] if each.sentence == mention.sentence]
            cited = [labelled.get(label) for label in (*references(mention.formula.latex), *mention.references)]
            sources = _sources(mention, block, following, [each for each in cited if each], seen, homes)
            yield Setting(mention, block.sort == "statement", tuple(sources))
        seen.setdefault(block, []).append(mention)
        labelled |= dict.fromkeys(mention.formula.labels, (mention, block))


def _sources(
    mention: Mention,
    block: _Stretch,
    following: list[Mention],
    cited: list[tuple[Mention, _Stretch]],
    seen: dict[_Stretch | None, list[Mention]],
    homes: dict[str, _Stretch],
) -> Iterator[tuple[Source, Formula]]:
    def source(other: Mention, origin: str, asserted: bool) -> tuple[Source, Formula]:
        formula = other.formula
        skipped = any(comment.verb == "skip" for comment in formula.comments)
        asserted = asserted and other.role not in ("announced", "posed", "doubted") and not (formula.fault or skipped)
        restricted = other.restricted or (other.described and origin == "statement")
        assumed = other.role in ("defined", "assumed")
        said = (other.universal, other.properties, restricted) if asserted else ()
        recent = mention.sentence - other.sentence <= 2
        return Source(formula.latex, origin, formula.display, asserted, assumed, *said)._replace(recent=recent), formula

    for other in following:
        if other.role in ("defined", "assumed") or not other.formula.display:
            said = other.role != "asserted" or bool(
                re.search(r"\b(?:since|because|as|using|by)\b", other.formula.before)
            )
            yield source(other, "nearby", said)
    for other, home in cited:
        if other.role in ("defined", "assumed") or home not in (block, block.statement) or home.sort != "statement":
            yield source(other._replace(role="asserted") if home is not block else other, "cited", True)
    earlier = seen.get(block, [])[-REACH:]
    for age, other in enumerate(reversed(earlier)):
        if block.sort == "statement":
            yield source(other, "statement", _is_hypothesis(other, block))
        else:
            distance = mention.sentence - other.sentence
            lasting = distance <= (_CASE if block.sort == "proof" else 0) if other.passing else distance <= _TOPIC
            lasting |= not other.passing and (block.sort == "proof" or other.role == "defined")
            yield source(other, "nearby", lasting or (other.formula.display and age == 0))
    if block.statement:
        yield from (
            source(other, "statement", _is_hypothesis(other, block.statement)) for other in block.statement.members
        )
    # "Under Assumption 2", "in the setting of Theorem 1".
    own = block if block.sort == "statement" else block.statement
    for label in dict.fromkeys(label for other in (own.members if own else ()) for label in other.references):
        if (named := homes.get(label)) and named is not own:
            yield from (source(other, "statement", _is_hypothesis(other, named)) for other in named.members)
    for other in reversed(seen.get(block.section, [])[-REACH:]):
        yield source(other, "section", not other.passing)


def _is_hypothesis(mention: Mention, statement: _Stretch) -> bool:
    """In `the step size $a$ gives $b$`, nothing marks the hypothesis but a later conclusion."""
    if mention.promised and statement.sort != "assumption":
        return False
    if mention.role != "asserted" or statement.sort == "assumption" or (mention.named and not mention.formula.display):
        return True
    concluded = statement.concluded.get(mention.sentence)
    return concluded is not None and mention.formula.start < concluded


def _blocks(found: list[Mention]) -> tuple[list[_Stretch], dict[str, _Stretch]]:
    """The block of each formula, and the statement or the assumption that each label names."""
    blocks: list[_Stretch] = []
    by_scope: dict[object, _Stretch] = {}
    by_label: dict[str, _Stretch] = {}
    unproved: _Stretch | None = None
    titled: _Stretch | None = None
    for mention in found:
        formula = mention.formula
        heading = next((scope for scope in reversed(formula.scopes) if scope.name == "section"), None)
        section = by_scope.setdefault(heading, _Stretch("text"))
        scope = next((scope for scope in reversed(formula.scopes) if not _TRANSPARENT.match(scope.name)), None)
        titles = _TITLE.findall(formula.before)
        if scope in by_scope and scope:
            block = by_scope[scope]
        elif scope or titles:
            name = scope.name if scope else titles[-1]
            sort = "proof" if _PROOFS.search(name) else "statement" if _STATEMENTS.search(name) else "aside"
            block = _Stretch(sort, section)
            if sort == "proof":
                title = re.match(r"\s*\[[^\]]*\]", formula.before)
                named = references(title[0]) if title else ()
                block.statement, unproved = by_label.get(named[0]) if named else unproved, None
            elif sort == "statement":
                unproved = block
            if scope:
                by_scope[scope] = block
            titled = None if scope or name == "Definition" else block
            block = section if name == "Definition" else block
        else:
            block = titled if titled and titled.section is section else section
        if block.sort == "statement":
            by_label |= dict.fromkeys(_LABEL.findall(formula.before + formula.after), block)
        elif setup := next((each for each in formula.scopes if _ASSUMPTIONS.match(each.name)), None):
            assumption = by_scope.setdefault(setup, _Stretch("assumption"))
            assumption.members.append(mention)
            by_label |= dict.fromkeys(_LABEL.findall(formula.before + formula.after), assumption)
        if _CONCLUDES.search(formula.before):
            block.concluded.setdefault(mention.sentence, formula.start)
        block.members += [mention] * (len(block.members) < REACH)
        blocks.append(block)
    return blocks, by_label
