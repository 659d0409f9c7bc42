"""The model of a paper, and the one question that it answers: what is in force at this place."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import BlockKind, BlockStructure, PaperBlock
from derive.paper.model.concordance import Concordance
from derive.paper.model.induction import add_inductions
from derive.paper.model.language.descriptions import is_bare_norm, names_usual_norm
from derive.paper.model.language.phrases import ADJECTIVES, Quality, Tone, word_set
from derive.paper.model.language.prose import follows_event
from derive.paper.model.language.qualifiers import holds_in_part
from derive.paper.model.language.sentences import read_sentences
from derive.paper.model.language.spaces import Geometry, space_named
from derive.paper.model.parts import Comment, Document, Problem
from derive.paper.model.premises.citations import Citations
from derive.paper.model.premises.comments import annotated
from derive.paper.model.premises.context import Origin, Source, StepContext, StepNotation, UnreadCondition
from derive.paper.model.premises.force import Held, InForce
from derive.paper.model.premises.sources import Provenance, Sources, symbols_of
from derive.paper.model.references import References
from derive.paper.model.roles import CLAIMS, GRANTED, Assertion, Role
from derive.paper.model.trees import SyntaxTree

_VERBS = word_set("is are minimises minimizes maximises maximizes converges attains achieves")


class Situation(NamedTuple):
    context: StepContext
    provenances: tuple[Provenance, ...]
    """One for each source."""
    problems: tuple[Problem, ...]


class Paper:
    def __init__(self, document: Document) -> None:
        self.formulas = document.formulas
        self.structure = BlockStructure(document, read_sentences(document.formulas))
        self.sentences = self.structure.sentences
        self.reader = AssertionReader(document.formulas, self.structure)
        self.references = References(self.reader)
        add_inductions(self.reader, self.references)
        self.force = InForce(self.reader, self.references)
        self.citations = Citations(self.reader, self.references, self.force)
        self.sources = Sources(self.reader, self.force)
        self.concordance = Concordance(self.reader)
        self.conclusions = self.reader.conclusions
        self._norms = [
            (word.formula, self.structure.homes[count], usual)
            for count, sentence in enumerate(self.sentences)
            for place, word in enumerate(sentence.words)
            if word.formula >= 0 and (whole := self.reader.parsed[word.formula].whole) and is_bare_norm(whole)
            if (usual := names_usual_norm(sentence.words, place, self.formulas)) is not None
        ]
        self._spaces = [
            (sentence.formulas[0], self.structure.homes[count], space)
            for count, sentence in enumerate(self.sentences)
            if sentence.formulas and (space := space_named(sentence, self.formulas))
        ]
        self._norms += [(place, home, space is not Geometry.NORMED) for place, home, space in self._spaces]
        self._norms.sort(key=lambda each: each[0])

    def relations(self, place: int) -> list[Assertion]:
        """The relations of the formula at this place among those of the document."""
        return self.reader.relations(place)

    def standpoint(self, place: int) -> Assertion:
        """The formula at this place as a whole, to ask what is in force there."""
        mention, count = self.reader.mentions[place]
        formula, block = self.formulas[place], self.structure.homes[count]
        return Assertion(formula, mention, count, block, Role.POSED, None, frozenset(), order=(place, 0))

    @property
    def results(self) -> list[PaperBlock]:
        statements = (block for block in self.structure.blocks if block.kind is BlockKind.STATEMENT)
        return [block for block in statements if block.sentences or not block.statement]

    def is_said_to_be_certain(self, step: Assertion) -> bool:
        """As it is by "always", and in a statement that says nothing of a probability or an event."""
        if step.role is not Role.CONCLUSION:
            return Tone.CERTAINTY in self.sentences[step.sentence].tones
        sentences = (self.sentences[count] for count in step.block.sentences)
        return not any(Tone.CHANCE in each.tones or "event" in each.texts for each in sentences) and not any(
            follows_event(each.mention, self.sentences[each.sentence]) for each in self.reader.members[step.block]
        )

    def claims_in_words(self, result: PaperBlock) -> bool:
        """Whether a statement concludes something that no formula says, so that its formulas do not settle it."""
        members = [each for each in self.reader.members[result] if each.role is Role.CONCLUSION]
        if any(each.link is None and each.description.attributes for each in members):
            return True
        first = next((each for each in members if each.link), None)
        if first is None or first.formula.display or first.mention.cue is not None:
            return False
        # In "the design is optimal among all weights $w \le 1$", the formula only qualifies a noun.
        lead = self.sentences[first.sentence].texts[: first.mention.place]
        return lead[-1:] != [","] and lead[-1:] != [":"] and not _VERBS.isdisjoint(lead[:-2]) and "if" not in lead

    def allows_any_norm(self, step: Assertion, nearby: bool = False) -> bool:
        """Whether the last words on the bare norm leave open which one it is. `nearby` asks of its own section."""
        enclosing = step.block.enclosing
        said = [
            usual
            for place, home, usual in self._norms
            if place < step.place
            and (
                home in enclosing
                or not (home.parent or nearby)
                or home.kind in (BlockKind.ASSUMPTION, BlockKind.DEFINITION)
            )
        ]
        return bool(said) and not said[-1]

    def in_complex_space(self, step: Assertion) -> bool:
        """Whether the last space that its statement or its section has named is complex."""
        enclosing = step.block.enclosing
        said = [space for place, home, space in self._spaces if place < step.place and home in enclosing]
        return said[-1:] == [Geometry.COMPLEX]

    def context_at(self, step: Assertion, uses: Sequence[Comment] = ()) -> Situation:
        """All that a step may rest on. `uses` are its `derive: use` comments."""
        comments = annotated(step.formula, step.line)
        justification = self.references.justification(step)
        wanted = [(label, comment) for comment in uses for label in re.split(r"[,\s]+", comment.text) if label]
        problems = [
            Problem(comment.file, comment.line, f"this comment is not used: nothing has the label {label}")
            for label, comment in wanted
            if not self.references.assertions(label)
        ]
        justification.own[:0] = [label for label, _ in wanted]
        cited = self.citations.cited(step, justification)
        siblings = [each for each in self.relations(step.place) if each.tree]
        names = frozenset[str]().union(
            *(each.names | each.tree.indices for each in (*siblings, *cited) if each.tree),
            *(tree.names for tree, _ in comments.assumed),
        )
        held = self.force.at(step, names)
        held |= {
            each: Origin.CLAIM
            for each in self.citations.earlier(step)
            if 2 * len(each.names & names) > len(each.names) and each not in held
        }
        offered: list[tuple[Source, Provenance]] = [
            (Source(tree, Origin.COMMENT), comment) for tree, comment in comments.assumed
        ]
        offered += self.sources.offered(step, cited, held) if step.role not in GRANTED else ()
        unread = [UnreadCondition(comments.unread, True, False)] * bool(comments.unread) + list(
            self._unread(step, held)
        )
        own = (*(each.tree for each in siblings if each.tree), *(tree for tree, _ in comments.assumed))
        related = [source for source, _ in offered if source.tree not in own and not source.attribute]
        owed = [each for source in related if not source.foreign for each in source.conditions if not each.attribute]
        around = tuple(dict.fromkeys([*(source.tree for source in (*related, *owed)), *self._usage(step, names)]))
        notation = StepNotation(
            comments.declared,
            symbols_of(held),
            own,
            around,
            tuple(source.tree for source in related if source.tree.indices & {*source.general, *dict(source.values)}),
            self.allows_any_norm(step, nearby=True),
            self.allows_any_norm(step),
            self.in_complex_space(step),
            self.concordance.at(step, (*own, *around)),
        )
        labels = [*justification.own, *justification.shared]
        context = StepContext(
            notation,
            tuple(source for source, _ in offered),
            tuple(unread),
            (*map(self.references.caption, justification.own or justification.shared), *justification.named),
            justification.literature or any(self._is_unread(label) for label in labels),
        )
        return Situation(context, tuple(origin for _, origin in offered), (*comments.problems, *problems))

    def _is_unread(self, target: str) -> bool:
        found = [each for each in self.references.assertions(target) if each.link]
        return not found or not all(each.tree for each in found)

    def _usage(self, step: Assertion, names: frozenset[str]) -> Iterator[SyntaxTree]:
        """Formulas that assert nothing here, and show how the symbols are used."""
        statements = [block for block in step.block.enclosing if block.kind is BlockKind.STATEMENT]
        stated = [each for block in statements for each in self.conclusions(block)]
        earlier = [
            each for place in range(step.place - 1, max(-1, step.place - 12), -1) for each in self.relations(place)
        ]
        trees = [
            each.tree
            for each in (*stated, *earlier)
            if each.tree and each.names & names and each.block.section is step.block.section
        ]
        yield from trees[:8]

    def _unread(self, step: Assertion, held: Held) -> Iterator[UnreadCondition]:
        for each, origin in held.items():
            binding = origin is Origin.HYPOTHESIS
            if each.tree is None and each.role in GRANTED:
                yield UnreadCondition(each.names, binding)
            elif each.description.restricted or (each.description.unknown and each.block.kind is BlockKind.STATEMENT):
                yield UnreadCondition(
                    each.names, binding or (origin is not Origin.ELSEWHERE and 0 <= step.sentence - each.sentence <= 2)
                )
        # A case that was taken to be over may not be, and a formula that was only posed may have been meant.
        for place in range(max(0, step.place - 12), step.place):
            for each in self.reader.by_formula[place]:
                if each.block is step.block and each not in held and each.link and each.role not in CLAIMS:
                    yield UnreadCondition(each.names, step.sentence - each.sentence <= 2 and each.role in GRANTED)
        texts = self.sentences[step.sentence].texts[: step.mention.place]
        is_partial = holds_in_part(self.sentences[step.sentence].texts, step.mention.place, True)
        if is_partial or (step.role is Role.CLAIM and _states_a_property(texts)):
            yield UnreadCondition(step.names, True)


def _states_a_property(texts: Sequence[str]) -> bool:
    """As "the kernel is even:" does, of something that it names in words alone."""
    said = ADJECTIVES.found_in(texts[-6:]) - {Quality.PLAIN}
    return bool(said) and "$" not in texts[-6:] and bool({"is", "are"} & set(texts[-6:]))
