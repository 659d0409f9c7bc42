"""The blocks of a paper: running text, statements, proofs, assumptions and algorithms, and their names."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from derive.paper.model.language.phrases import CONTINUING
from derive.paper.model.language.sentences import RESULTS, Heading, Sentence, Word, targets, words_of
from derive.paper.model.parts import Document, Region


class BlockKind(Enum):
    TEXT = auto()
    STATEMENT = auto()
    PROOF = auto()
    ASSUMPTION = auto()
    DEFINITION = auto()
    ALGORITHM = auto()
    ASIDE = auto()
    """An example, a remark or a figure. What it sets holds only within it."""


_KINDS = {
    **dict.fromkeys((*RESULTS, "statement"), BlockKind.STATEMENT),
    "proof": BlockKind.PROOF,
    "assumption": BlockKind.ASSUMPTION,
    "definition": BlockKind.DEFINITION,
    "algorithm": BlockKind.ALGORITHM,
}
_PROOF_OF = (["proof", "of"], ["proof", "to"], ["proof", "for"])
_FLOATS = re.compile(r"figure|table")
_UPDATE = re.compile(r"[_^]\{\(?[a-z] ?\+ ?1\)?\}\s*&?\s*(=|\\gets|\\leftarrow)")
_FURTHER = (*CONTINUING, "furthermore", "further", "also", "where", "if", "for", "let", "suppose", "assume")


@dataclass(eq=False)
class PaperBlock:
    kind: BlockKind
    name: str = ""
    """Such as `lemma`."""
    file: str = ""
    line: int = 0
    parent: PaperBlock | None = None
    """The block or the section that it stands in."""
    number: str = ""
    labels: list[str] = field(default_factory=list)
    title: list[Word] = field(default_factory=list)
    sentences: list[int] = field(default_factory=list)
    statement: PaperBlock | None = None
    """What a proof proves, or a statement repeats."""
    proofs: list[PaperBlock] = field(default_factory=list)

    @property
    def section(self) -> PaperBlock:
        return self.parent.section if self.parent else self

    @property
    def enclosing(self) -> list[PaperBlock]:
        """The blocks whose suppositions hold in it, itself first: a proof's statement, and whatever holds either."""
        found: list[PaperBlock] = []
        waiting: list[PaperBlock | None] = [self]
        while waiting:
            if (block := waiting.pop()) and block not in found:  # A statement may stand inside its own proof.
                found.append(block)
                waiting += [block.parent, block.statement if block.kind is BlockKind.PROOF else None]
        return found

    @property
    def caption(self) -> str:
        return " ".join(filter(None, [self.name.capitalize(), self.number or next(iter(self.labels), "")]))


class BlockStructure:
    def __init__(self, document: Document, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.blocks: list[PaperBlock] = []
        """In the order in which they open."""
        self.homes: list[PaperBlock] = []
        """The block of each sentence."""
        self._formulas = document.formulas
        self._scopes = {scope.serial: scope for scope in document.scopes}
        self._by_serial: dict[int, PaperBlock] = {0: PaperBlock(BlockKind.TEXT)}
        self._opened = 0
        self._place_sentences()
        self._open_up_to(max(self._scopes, default=0))
        self.named = {label: block for block in self.blocks for label in block.labels} | self._numbered()
        self._pair_proofs()

    def _open_up_to(self, serial: int) -> None:
        """A statement with no formula is a block too, or its proof would pass for that of the one before."""
        while self._opened < serial:
            self._opened += 1
            scope = self._scopes.get(self._opened)
            if scope and (scope.kind or scope.name == "section" or _FLOATS.match(scope.name)):
                kind = BlockKind.TEXT if scope.name == "section" else _KINDS.get(scope.kind, BlockKind.ASIDE)
                kind = BlockKind.ALGORITHM if kind is BlockKind.ASIDE and self._shows_an_update(scope) else kind
                block = PaperBlock(kind, scope.kind, scope.file, scope.line, labels=list(scope.labels))
                block.title, block.statement = words_of(scope.title), self._by_serial.get(scope.restates or -1)
                sections = [each for each in self.blocks if each.kind is BlockKind.TEXT][-1:] or [self._by_serial[0]]
                block.parent = None if kind is BlockKind.TEXT else sections[0]
                self._by_serial[scope.serial] = block
                self.blocks.append(block)

    def _shows_an_update(self, scope: Region) -> bool:
        """Whether a figure sets out an algorithm."""
        inside = (each for each in self._formulas if any(outer.serial == scope.serial for outer in each.scopes))
        return scope.name.startswith("figure") and any(each.display and _UPDATE.search(each.latex) for each in inside)

    def _home(self, scopes: Sequence[Region]) -> PaperBlock:
        self._open_up_to(max((scope.serial for scope in scopes), default=0))
        nested = [block for scope in scopes if (block := self._by_serial.get(scope.serial))]
        home = next((block for block in reversed(nested) if block.kind is BlockKind.TEXT), self._by_serial[0])
        for block in nested:
            if block.kind is not BlockKind.TEXT and not (block.kind is home.kind is BlockKind.ALGORITHM):
                block.parent, home = home if home.kind is not BlockKind.TEXT else block.parent, block
        return home

    def _place_sentences(self) -> None:
        headed: PaperBlock | None = None
        for count, sentence in enumerate(self.sentences):
            home = self._home(sentence.scopes)
            if sentence.heading and home.kind is BlockKind.TEXT:
                headed = self._headed(sentence.heading, home, count)
            elif headed and (headed.parent is not home or self._ends(headed, sentence)):
                headed = None
            block = headed or home
            block.sentences.append(count)
            block.labels += [label for label in sentence.labels if label not in block.labels]
            self.homes.append(block)
            headed = None if sentence.closes_proof else headed

    def _headed(self, heading: Heading, home: PaperBlock, count: int) -> PaperBlock:
        later = (place for sentence in self.sentences[count:] for place in sentence.formulas)
        formula = self._formulas[next(later, -1)]
        block = PaperBlock(_KINDS.get(heading.kind, BlockKind.ASIDE), heading.kind, formula.file, formula.line, home)
        block.number, block.title = heading.number, words_of(re.sub(r"^\W*(?:\w*\{)?\w+", "", heading.title))
        self.blocks.append(block)
        return block

    def _ends(self, block: PaperBlock, sentence: Sentence) -> bool:
        """With no mark of its end, a statement lasts until a paragraph that does not carry it on."""
        if block.kind is BlockKind.PROOF or not sentence.opens_paragraph or not sentence.texts:
            return False
        said = any(self.sentences[count].formulas for count in block.sentences)
        return said and sentence.texts[0] not in (*_FURTHER, "$")

    def _numbered(self) -> dict[str, PaperBlock]:
        """What `Lemma 2` names. TeX's counters are not known, so a count is trusted only where the usual ones agree."""
        found = {f"{block.name} {block.number}": block for block in self.blocks if block.number}
        own: Counter[str] = Counter()
        results = [block for block in self.blocks if block.name and not block.number and not block.statement]
        totals = Counter(block.name for block in results)
        shared = 0
        for block in results:
            own[block.name] += 1
            shared += block.kind is BlockKind.STATEMENT
            if block.kind is not BlockKind.STATEMENT or shared == own[block.name] or totals[block.name] == 1:
                found.setdefault(f"{block.name} {own[block.name]}", block)
        return found

    def _pair_proofs(self) -> None:
        last: dict[PaperBlock | None, PaperBlock] = {}
        for block in self.blocks:
            opening = self.sentences[block.sentences[0]].words[:6] if block.sentences else []
            title = block.title or (opening if [word.text for word in opening[:2]] in _PROOF_OF else [])
            texts = [word.text for word in title]
            named = [self.named.get(target) for target in targets(title)]
            named = [each for each in named if each is None or each.kind is BlockKind.STATEMENT][:1]
            if block.kind is BlockKind.TEXT and texts[:2] in _PROOF_OF and any(named):
                block.kind = BlockKind.PROOF
            if block.kind is BlockKind.PROOF:
                before = last.get(block.parent)
                if named or "of" in texts:
                    block.statement = named[0] if named else None
                elif before and before.kind is BlockKind.STATEMENT:
                    block.statement = before if before.sentences else before.statement or before
                elif block.parent and block.parent.kind is BlockKind.STATEMENT:
                    block.statement = block.parent
                elif block.parent and block.parent.kind is BlockKind.PROOF:
                    block.statement = block.parent.statement
                if block.statement and block in block.statement.enclosing:
                    block.statement.parent = None  # It is stated again inside the section that proves it.
                if block.statement:
                    block.statement.proofs.append(block)
            elif block.kind is BlockKind.STATEMENT and named and not block.statement:
                block.statement = named[0]
            if block.kind in (BlockKind.STATEMENT, BlockKind.PROOF):
                last[block.parent] = block
