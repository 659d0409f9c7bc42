"""The model of a paper, and the one question that it answers: what is in force at this place."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import BlockKind, BlockStructure, PaperBlock
from derive.paper.model.comments import annotated
from derive.paper.model.context import Origin, Source, StepContext, StepNotation, UnreadCondition
from derive.paper.model.descriptions import NOTHING_SAID, Description, is_bare_norm, names_usual_norm, of_membership
from derive.paper.model.force import Held, InForce
from derive.paper.model.generality import Generality
from derive.paper.model.parts import Comment, Document, Problem
from derive.paper.model.phrases import ADJECTIVES, Nature, Quality, Tone
from derive.paper.model.prose import Mood
from derive.paper.model.references import Justification, References
from derive.paper.model.roles import CLAIMS, END, GRANTED, Assertion, Role
from derive.paper.model.sentences import read_sentences, targets
from derive.paper.model.trees import ORDERS, SyntaxTree, heads
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import key

_CLAIMS = 14
"""How many earlier claims a step is offered, besides those that it cites."""
_USAGE = 24
_OF_NATURE = (Quality.RANDOM, Quality.COMPLEX)

Provenance = Comment | tuple[Assertion, ...]
"""Where a source comes from. The two ends of a chain come from all its links."""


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
        self.force = InForce(self.reader, self.references)
        self.generality = Generality(self.reader)
        self._sources: dict[Assertion, list[Assertion]] = {}
        self._norms = [
            (word.formula, self.structure.homes[count], usual)
            for count, sentence in enumerate(self.sentences)
            for place, word in enumerate(sentence.words)
            if word.formula >= 0 and (whole := self.reader.parsed[word.formula].whole) and is_bare_norm(whole)
            if (usual := names_usual_norm(sentence.words, place)) is not None
        ]

    def relations(self, place: int) -> list[Assertion]:
        """The relations of the formula at this place among those of the document."""
        return [each for each in self.reader.by_formula[place] if each.link]

    def standpoint(self, place: int) -> Assertion:
        """The formula at this place as a whole, to ask what is in force there."""
        mention, count = self.reader.mentions[place]
        formula, block = self.formulas[place], self.structure.homes[count]
        return Assertion(formula, mention, count, block, Role.POSED, None, frozenset(), order=(place, 0))

    @property
    def results(self) -> list[PaperBlock]:
        statements = (block for block in self.structure.blocks if block.kind is BlockKind.STATEMENT)
        return [block for block in statements if block.sentences or not block.statement]

    def conclusions(self, result: PaperBlock) -> list[Assertion]:
        return [each for each in self.reader.members[result] if each.role is Role.CONCLUSION and each.link]

    def allows_any_norm(self, step: Assertion) -> bool:
        """Whether the last words on the bare norm leave open which one it is."""
        enclosing = step.block.enclosing
        said = [
            usual
            for place, home, usual in self._norms
            if place < step.place
            and (home in enclosing or not home.parent or home.kind in (BlockKind.ASSUMPTION, BlockKind.DEFINITION))
        ]
        return bool(said) and not said[-1]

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
        cited = self._cited(step, justification)
        siblings = [each for each in self.relations(step.place) if each.tree]
        names = frozenset[str]().union(
            *(each.names | each.tree.indices for each in (*siblings, *cited) if each.tree),
            *(tree.names for tree, _ in comments.assumed),
        )
        held = self.force.at(step, names)
        held |= {each: Origin.CLAIM for each in self._cited_earlier(step) if each.names & names and each not in held}
        offered: list[tuple[Source, Provenance]] = [
            (Source(tree, Origin.COMMENT), comment) for tree, comment in comments.assumed
        ]
        offered += self._offered(step, cited, held)
        unread = [UnreadCondition(comments.unread, True, False)] * bool(comments.unread) + list(
            self._unread(step, held)
        )
        own = (*(each.tree for each in siblings if each.tree), *(tree for tree, _ in comments.assumed))
        related = [source for source, _ in offered if source.tree not in own and not source.attribute]
        notation = StepNotation(
            comments.declared,
            self.symbols(held),
            own,
            tuple(dict.fromkeys([*(source.tree for source in related[:_USAGE]), *self._usage(step, names)])),
            tuple(source.tree for source in related if source.tree.indices & set(source.general)),
            self.allows_any_norm(step),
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

    def symbols(self, held: Iterable[Assertion]) -> tuple[tuple[str, Description], ...]:
        """What is said of each symbol. Its qualities are sources, since a step may rest on them."""
        found: dict[str, Description] = {}
        for each in held:
            if each.link is None and each.tree:
                natures = tuple(one for one in each.description.attributes if one.quality in _OF_NATURE)
                name = key(each.tree.node)
                said = each.description._replace(attributes=natures, unknown=())
                found[name] = found.get(name, NOTHING_SAID).joined(said)
            elif each.defines.endswith("()") and each.role is Role.DEFINITION:
                found.setdefault(each.defines.removesuffix("()"), Description(Nature.FUNCTION))
        return tuple((name, said) for name, said in found.items() if said != NOTHING_SAID)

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

    def _cited(self, step: Assertion, justification: Justification) -> Held:
        found = [
            each for label in (*justification.own, *justification.shared) for each in self.references.assertions(label)
        ]
        if step.role is Role.CONCLUSION:
            results = [block for proof in step.block.proofs for block in self.references.cited_by(proof)]
            found = [each for block in results for each in self.conclusions(block)]
        cited = {each: origin for each in found if (origin := self._origin_of_cited(each, step))}
        return cited | dict.fromkeys(self._induction_hypotheses(step, justification), Origin.HYPOTHESIS)

    def _cited_earlier(self, step: Assertion) -> Iterator[Assertion]:
        """A result that a proof has cited once stays at hand."""
        counts = (
            [count for count in step.block.sentences if count < step.sentence]
            if step.block.kind is BlockKind.PROOF
            else []
        )
        for target in dict.fromkeys(target for count in counts for target in targets(self.sentences[count].words)):
            found = (each for each in self.references.assertions(target) if each.role is Role.CONCLUSION)
            yield from (each for each in found if self._origin_of_cited(each, step))

    def _origin_of_cited(self, each: Assertion, step: Assertion) -> Origin | None:
        if each.tree is None or each.place == step.place or each.role is Role.SIDE_CONDITION:
            return None
        enclosing = step.block.enclosing
        if each.role in CLAIMS and each.link:
            result = each.block.statement if each.block.kind is BlockKind.PROOF else each.block
            if each.block in enclosing or result is None or result.kind is not BlockKind.STATEMENT:
                start = min(
                    members[0].order if block.kind is BlockKind.STATEMENT and block is not each.block else step.order
                    for block in enclosing
                    if (members := self.reader.members[block])
                )
                return (
                    Origin.CLAIM
                    if each.role is Role.CLAIM
                    and each.order < (step.order if each.block in enclosing and each.block.parent else start)
                    else None
                )
            if result in enclosing:
                return Origin.CLAIM if each.role is Role.CLAIM and each.order < step.order else None
            own = (block for block in enclosing if block.kind is BlockKind.STATEMENT)
            return None if any(self.references.rests_on(result, block) for block in own) else Origin.CLAIM
        if each.role is Role.DEFINITION:
            return Origin.DEFINITION
        if each.block.kind in (BlockKind.ASSUMPTION, BlockKind.ALGORITHM) and each.role in GRANTED:
            stated = any(block.kind is BlockKind.STATEMENT for block in enclosing)
            granted = not stated or each.block in self.force.assumptions_of(step.block)
            return None if each.last < END else Origin.HYPOTHESIS if granted else Origin.ELSEWHERE
        # A display that the text supposed somewhere, or that explains a term, is only taken to hold here.
        return Origin.ELSEWHERE if each.formula.display and each.role in (*GRANTED, Role.TERM) else None

    def _induction_hypotheses(self, step: Assertion, justification: Justification) -> list[Assertion]:
        """What a proof by induction has set out to show, once it supposes it at the same index."""
        block = step.block
        sentences = [self.sentences[count] for count in block.sentences if count <= step.sentence]
        if block.kind is not BlockKind.PROOF or not any(Tone.INDUCTION in sentence.tones for sentence in sentences):
            return []
        opening = next(count for count in block.sentences if Tone.INDUCTION in self.sentences[count].tones)
        goals = [
            each
            for each in self.reader.members[block]
            if each.sentence == opening and each.role is Role.ANNOUNCED and each.link
        ]
        goals = goals or [
            each
            for word in self.sentences[opening].words
            if word.target
            for each in self.references.assertions(word.target)
            if each.role is Role.CONCLUSION and each.block is block.statement
        ]
        for sentence in reversed(sentences[-3:]):
            texts = sentence.texts
            if not re.search(
                r"\b(if|suppos\w+|assum\w+) (that )?(it|this|@|the (claim|result|statement|bound|inequality))\b",
                " ".join(texts),
            ):
                continue
            at = [whole for place in sentence.formulas[:1] if (whole := self.reader.parsed[place].whole)]
            index = {key(head) for whole in at if whole.text != "=" for head in heads(whole)}
            return [
                goal
                for goal in goals
                if goal.tree and step.tree and goal.tree.indices & index and goal.tree.spelling != step.tree.spelling
            ]
        return []

    def _offered(self, step: Assertion, cited: Held, held: Held) -> Iterator[tuple[Source, Provenance]]:
        """The sources of a step: its own display, what it cites, and what is in force."""
        siblings = self.relations(step.place)
        own: Held = dict.fromkeys(step.conditions, Origin.HYPOTHESIS)
        for each in reversed(siblings):
            implies = each.role is Role.POSED and step.link is not None and step.link.intro == "implies"
            if each.role in (Role.DEFINITION, Role.CHOICE, Role.SUPPOSITION) and each is not step:
                own[each] = Origin.DEFINITION if each.defines else Origin.HYPOTHESIS
            elif (
                (each.role in CLAIMS or implies)
                and each.order < step.order
                and (step.role is Role.CLAIM or each in step.chain)
            ):
                own[each] = Origin.CLAIM
        redefined = {each.defines for each in held if each.defines and each not in cited}
        cited = {
            each: held.get(each, origin)
            for each, origin in cited.items()
            if each in held or each.defines not in redefined
        }
        everything = {**dict.fromkeys((*own, *cited, *held), Origin.CLAIM), **held, **cited, **own}
        room, chains = _CLAIMS, set()
        for each, origin in everything.items():
            if each.tree is None or any(comment.verb == "skip" for comment in each.formula.comments):
                continue
            if each.link is None:
                qualities = (one for one in each.description.attributes if one.quality not in _OF_NATURE)
                yield from (
                    (Source(each.tree, origin, one, general=self.generality.of(each)), (each,)) for one in qualities
                )
                continue
            if _is_kind(each) or (
                origin is Origin.CLAIM and each not in cited and each not in own and (room := room - 1) < 0
            ):
                continue
            if (
                not each.formula.display
                and each not in cited
                and step.tree
                and each.tree.spelling == step.tree.spelling
                and origin is Origin.CLAIM
                and step.role is not Role.CONCLUSION
            ):
                continue  # To say a thing twice is no reason for it.
            if (source := self._source(each, origin, step, everything, each in cited)) is None:
                continue
            links = [link for link in each.chain if link in everything]
            if each.chain[0] not in chains and (ends := _ends(links)) is not None and origin is Origin.CLAIM:
                chains.add(each.chain[0])
                yield source._replace(tree=SyntaxTree(ends), defines=False), tuple(links)
            yield source, (each,)
            if each.role is Role.CONCLUSION and each.block not in step.block.enclosing:
                for other in self.reader.members[each.block]:
                    if (
                        other.role is Role.DEFINITION
                        and other.tree
                        and other.defines not in redefined
                        and other.defines not in source.general
                    ):
                        yield (
                            Source(other.tree, Origin.DEFINITION, defines=True, general=self.generality.of(other)),
                            (other,),
                        )

    def _source(self, each: Assertion, origin: Origin, step: Assertion, held: Held, cited: bool) -> Source | None:
        """None if it was made in a case that is over and was not read, or of symbols that now mean other things."""
        assert each.tree
        foreign = each.block not in step.block.enclosing and each.block.statement is not step.block
        general = self.generality.of(each, foreign and each.role is Role.CONCLUSION)
        if each not in self._sources:
            self._sources[each] = self.force.suppositions_of(each)
        if each.role in (Role.CONCLUSION, Role.ANNOUNCED) and origin is Origin.HYPOTHESIS:
            return Source(each.tree, origin, cited=True)
        conditions, unread = [], False
        for supposed in self._sources[each]:
            about = supposed.names | (supposed.tree.indices if supposed.tree else frozenset())
            in_force = (held.get(supposed) or self.force.local(step).get(supposed)) not in (None, Origin.ELSEWHERE)
            if in_force and (not about & set(general) or set(general) & about <= set(self.generality.of(supposed))):
                continue
            if step.role is Role.CONCLUSION and self._is_harmless(supposed, step):
                continue
            if (
                each.role is Role.DEFINITION
                and supposed.mention.mood is Mood.RANGE
                and not supposed.subjects & set(general)
            ):
                continue
            if each.role is Role.DEFINITION and supposed.tree and supposed.link is None:
                continue  # Whatever its symbols are said to be, it is what the name means.
            if supposed.tree is None or supposed.description.restricted:
                if supposed.tree is None and not foreign:
                    return None
                unread = True
            if supposed.tree and supposed.link and not _is_kind(supposed):
                conditions.append(Source(supposed.tree, Origin.HYPOTHESIS, general=self.generality.of(supposed)))
            elif supposed.tree:
                qualities = (one for one in supposed.description.attributes if one.quality not in _OF_NATURE)
                conditions += [Source(supposed.tree, Origin.HYPOTHESIS, one) for one in qualities]
        if foreign and each.role in CLAIMS:
            theirs = {
                other.defines: other
                for other in self.reader.members[each.block]
                if other.role is Role.DEFINITION and other.tree
            }
            ours = {other.defines: other for other in held if other.defines and other.tree}
            for name, other in theirs.items():
                if name in each.names and other.tree and (name in general or ours.get(name, other) is not other):
                    conditions.append(Source(other.tree, Origin.HYPOTHESIS))
        kinds = tuple(pair for pair in self.symbols(self._sources[each]) if pair[0] in general) if foreign else ()
        return Source(
            each.tree,
            origin,
            None,
            bool(each.defines),
            cited,
            general,
            kinds,
            tuple(conditions),
            unread,
            foreign and each.role is Role.CONCLUSION,
        )

    def _is_harmless(self, supposed: Assertion, conclusion: Assertion) -> bool:
        """A proof may bring in a symbol of its own, as in "fix $u > 0$", and still reach its statement."""
        stated = frozenset[str]().union(
            *(each.names | each.tree.indices for each in self.reader.members[conclusion.block] if each.tree)
        )
        own = supposed.block in conclusion.block.proofs and supposed.mention.mood is not Mood.CASE
        return own and bool(supposed.subjects) and not supposed.subjects & stated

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
        if step.role is Role.CLAIM and _states_a_property(texts):
            yield UnreadCondition(step.names, True)


def _states_a_property(texts: Sequence[str]) -> bool:
    """As "the kernel is even:" does, of something that it names in words alone."""
    said = ADJECTIVES.found_in(texts[-6:]) - {Quality.PLAIN}
    return bool(said) and "$" not in texts[-6:] and bool({"is", "are"} & set(texts[-6:]))


def _is_kind(each: Assertion) -> bool:
    r"""Whether it is a membership such as `x \in \mathbb R^d`, all of which its description says."""
    return (
        each.tree is not None
        and each.tree.node.text == r"\in"
        and each.tree.node.args[1].kind == "name"
        and of_membership(each.tree.node).nature not in (None, Nature.UNKNOWN)
    )


def _ends(links: Sequence[Assertion]) -> Node | None:
    """What a chain says of its first side and its last."""
    nodes = [link.tree.node for link in links if link.tree and link.role in (*CLAIMS, *GRANTED)]
    signs = {node.text for node in nodes} - {"=", ":=", "=:"}
    joined = all(one.args[1] == other.args[0] for one, other in zip(nodes, nodes[1:], strict=False))
    if len(nodes) < max(2, len(links)) or not joined or not (signs <= {r"\le", "<"} or signs <= {r"\ge", ">"}):
        return None
    sign = next((sign for sign in ORDERS if sign in signs), "=")
    return Node("relation", sign, (nodes[0].args[0], nodes[-1].args[1]), nodes[0].start, nodes[-1].end)
