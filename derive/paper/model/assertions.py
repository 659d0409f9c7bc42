"""All that a paper asserts, in order, each with its role and with the stretch of text over which it holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from derive.paper.model.blocks import BlockKind, BlockStructure, PaperBlock
from derive.paper.model.descriptions import NOTHING_SAID, Describer, of_membership
from derive.paper.model.parts import Formula
from derive.paper.model.phrases import CONTINUING, CUES, Cue, Tone
from derive.paper.model.prose import Looks, Mention, Mood, mentions
from derive.paper.model.roles import CLAIMS, END, GRANTED, Assertion, Casting, Role, conditions_of, defined_by
from derive.paper.model.sentences import FORMULA, Sentence
from derive.paper.model.trees import (
    ParsedFormula,
    SyntaxTree,
    bounded_names,
    heads,
    letters_in,
    parse_formula,
    subjects,
)
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import shape

_EXPLAINS = re.compile(r"here|where|in|the|this|step|steps|inequality|equality|line|\(\w+\)")
_EXPLAINED = re.compile(r"(in)?equalit(y|ies)|steps?|lines?|\(\w+\)")


def explains_display(sentence: Sentence) -> bool:
    """As "The first inequality uses", "In (a)" and "Here we used" do."""
    texts = sentence.texts
    opens = bool(texts) and bool(_EXPLAINS.fullmatch(texts[0]))
    return opens and (texts[0] in ("here", "where") or any(map(_EXPLAINED.fullmatch, texts[:5])))


class AssertionReader:
    def __init__(self, formulas: Sequence[Formula], structure: BlockStructure) -> None:
        self.formulas, self.structure, self.sentences = formulas, structure, structure.sentences
        self.parsed: dict[int, ParsedFormula] = {}
        self.faults: dict[int, Exception] = {}
        """The formulas on which derive itself failed."""
        self.members: dict[PaperBlock, list[Assertion]] = defaultdict(list)
        self.by_formula: dict[int, list[Assertion]] = defaultdict(list)
        self.mentions: dict[int, tuple[Mention, int]] = {}
        """Each formula in its sentence."""
        self._last_side: dict[PaperBlock, Node | None] = {}
        self._used: dict[PaperBlock, set[str]] = defaultdict(set)
        self.defined: set[str] = set()
        self._then = {block: self._conclusion_start(block) for block in structure.blocks}
        for count in range(len(self.sentences)):
            self._read_sentence(count)
        for block in structure.blocks:
            self._find_derived_definitions(block)
        for block, members in self.members.items():
            _Lifetimes(block, members, self.sentences).settle()

    def _find_derived_definitions(self, block: PaperBlock) -> None:
        """In "the law is N(m, V) with m = ...", the formula for m is a conclusion if the proof arrives at it."""
        derived = {
            (shape(first.tree.node.args[0]), shape(each.tree.node.args[1]))
            for proof in block.proofs
            for each in self.members[proof]
            if each.link and each.link.sign == "=" and each.formula.display and len(each.chain) > 1
            if each.tree and (first := each.chain[0]).tree
        }
        for each in self.members[block] if derived else ():
            if (
                each.role is Role.DEFINITION
                and each.tree
                and each.tree.node.text == "="
                and tuple(map(shape, each.tree.node.args)) in derived
            ):
                each.role, each.defines = Role.CONCLUSION, ""

    def _conclusion_start(self, block: PaperBlock) -> int:
        opens = (count for count in block.sentences if self.sentences[count].texts[:1] == ["then"])
        return next(opens, -1) if block.kind is BlockKind.STATEMENT else -1

    def _parse(self, place: int, block: PaperBlock) -> None:
        formula = self.formulas[place]
        try:
            self.parsed[place] = parsed = parse_formula(formula, self._last_side.get(block))
        except Exception as error:  # It is shown as this formula's verdict, and the others are still checked.
            self.parsed[place], self.faults[place] = ParsedFormula(), error
            return
        if formula.display:
            last = parsed.links[-1].node if len({link.chain for link in parsed.links}) == 1 else None
            self._last_side[block] = last.args[1] if last else None

    def _looks(self, place: int) -> Looks:
        parsed = self.parsed[place]
        nodes = [link.node for link in parsed.links if link.node]
        simple = not nodes or bool(bounded_names(nodes[0]) or bounded_names(nodes[-1]) or defined_by(parsed.links[0]))
        return Looks(self.formulas[place].display, bool(parsed.links or parsed.failure), simple)

    def _read_sentence(self, count: int) -> None:
        sentence, block = self.sentences[count], self.structure.homes[count]
        for place in sentence.formulas:
            self._parse(place, block)
        following = self.sentences[count + 1] if count + 1 < len(self.sentences) else None
        describer = Describer(sentence, lambda place: self.parsed[place].whole)
        found = mentions(sentence, self._looks, following)
        explained = self._explained_display(count)
        for mention in found:
            place = mention.formula
            self.mentions[place] = (mention, count)
            made = list(self._read_formula(mention, count, describer))
            later_display = any(self.formulas[other].display for other in sentence.formulas if other > place)
            reason = mention.mood is Mood.REASON or mention.cue is Cue.WHERE or explains_display(sentence)
            if self.formulas[place].display and any(each.role not in GRANTED for each in made):
                explained = place
            for position, assertion in enumerate(made):
                assertion.order, assertion.first = (place, position), place
                if explained is not None and explained != place and reason and not later_display:
                    assertion.order, assertion.first = (explained - 1 / (2 + place - explained), position), explained
            self.members[block] += made
            self.by_formula[place] = made

    def _explained_display(self, count: int) -> int | None:
        if not count or not explains_display(self.sentences[count]):
            return None
        if self.structure.homes[count - 1] is not self.structure.homes[count]:
            return None
        return next(
            (place for place in reversed(self.sentences[count - 1].formulas) if self.formulas[place].display), None
        )

    def _read_formula(self, mention: Mention, count: int, describer: Describer) -> Iterator[Assertion]:
        formula, parsed, block = (
            self.formulas[mention.formula],
            self.parsed[mention.formula],
            self.structure.homes[count],
        )
        used = set[str]().union(*(self._used[outer] for outer in block.enclosing))
        defined = self.defined if block.kind is not BlockKind.ASIDE else set()
        sentence = self.sentences[count]
        later = [word.text for word in sentence.words[mention.place :]]
        # In "the step size $a$ gives $b$", nothing marks the hypothesis but the conclusion that follows.
        leads = block.kind is BlockKind.STATEMENT and not formula.display and mention.cue is None
        leads = leads and any(text in ("gives", "yields", "implies", "ensures", "guarantees") for text in later[:2])
        casting = Casting(
            formula, parsed.links, mention, sentence, block, count < self._then.get(block, -1) or leads, used, defined
        )

        def assertion(role: Role, node: Node | None) -> Assertion:
            tree = SyntaxTree(node) if node and not formula.fault else None
            return Assertion(
                formula, mention, count, block, role, tree, tree.names if tree else letters_in(formula.latex)
            )

        if parsed.whole:
            first = parsed.links[0].node if parsed.links and parsed.whole.kind != "list" else parsed.whole
            said = of_membership(first or parsed.whole).joined(describer.of(mention.place))
            following = describer.text(describer.end_of_list(mention.place, 1) + 1)
            anew = not parsed.links and describer.text(mention.place - 1) in ("all", "every", "any")
            role = casting.of_description(following in ("is", "are"))
            for head in (
                heads(parsed.whole) if said != NOTHING_SAID or mention.cue in (Cue.DEFINE, Cue.SUPPOSE) or anew else ()
            ):
                described = assertion(role, head)
                described.description = said
                yield described
        if parsed.failure:
            supposed = mention.mood in (Mood.SUPPOSED, Mood.CASE, Mood.RANGE, Mood.DEFINED, Mood.CHOSEN)
            yield assertion(Role.SUPPOSITION if supposed or casting.is_hypothesis() else Role.POSED, None)
        made = [assertion(casting.role(link), link.node) for link in parsed.links]
        asides = [link for link, each in zip(parsed.links, made, strict=True) if each.role is Role.SIDE_CONDITION]
        for link, each in zip(parsed.links, made, strict=True):
            each.link, each.defines = link, defined_by(link) if each.role in (Role.DEFINITION, Role.CHOICE) else ""
        for each in made:
            assert each.link
            each.chain = tuple(other for other in made if other.link and other.link.chain == each.link.chain)
            governing = conditions_of(each.link, parsed.links, asides) if asides and each.link not in asides else []
            each.conditions = tuple(other for other in made if other.link in governing)
            if each.role not in (Role.ANNOUNCED, Role.TERM) and each.tree and each.link.sign not in (r"\in", r"\to"):
                self._used[block] |= each.names
                self._used[block.section] |= each.names if block.kind is BlockKind.STATEMENT else set()
            if each.role is Role.DEFINITION and block.kind not in (
                BlockKind.PROOF,
                BlockKind.STATEMENT,
                BlockKind.ASIDE,
            ):
                self.defined.add(each.defines)
            if formula.display and each.tree and (said := of_membership(each.tree.node)) != NOTHING_SAID:
                for head in heads(each.tree.node) if each.role in GRANTED else ():
                    described = assertion(Role.SUPPOSITION, head)
                    described.description = said
                    yield described
        yield from made


class _Lifetimes:
    """Ends each supposition of a block where the text leaves it. To end one too early only loses a proof."""

    def __init__(self, block: PaperBlock, members: list[Assertion], sentences: Sequence[Sentence]) -> None:
        self.block, self.members, self.sentences = block, members, sentences
        self.by_sentence: dict[int, list[Assertion]] = defaultdict(list)
        for member in members:
            self.by_sentence[member.sentence].append(member)
        self.reached: dict[int, int] = {}
        """The last formula up to the end of each sentence."""
        last = -1
        for count in block.sentences:
            self.reached[count] = last = max([last, *sentences[count].formulas])

    def settle(self) -> None:
        if self.block.kind is BlockKind.ALGORITHM:
            self.drop_branches()
            return
        for member in list(self.members):
            if member.role in GRANTED and member.role is not Role.SIDE_CONDITION:
                self.within_sentence(member)
                member.last = min(member.last, self.last_of(member))
        for count in self.block.sentences:
            self.add_worded_case(count)
        self.members.sort(key=lambda member: member.place)

    def drop_branches(self) -> None:
        """An update is no definition if the algorithm sets the name twice, or only on a condition."""
        counts = Counter(member.defines for member in self.members)
        branched = False
        for count in self.block.sentences:
            branched |= self.sentences[count].texts[:1] in (["if"], ["else"])
            for member in self.by_sentence[count]:
                if member.link and (branched or (member.defines and counts[member.defines] > 1)):
                    member.role = Role.TERM

    def within_sentence(self, member: Assertion) -> None:
        """A condition that follows a claim governs it too, and a later one on the same symbol is the next case."""
        others = self.by_sentence[member.sentence]
        texts = self.sentences[member.sentence].texts
        claims = [other for other in others if other.link and other.role in (*CLAIMS, Role.DEFINITION, Role.ANNOUNCED)]
        rivals = [
            other
            for other in others
            if other.role in GRANTED and other.link and other.subjects & member.subjects
            if any(min(other.place, member.place) < claim.place < max(other.place, member.place) for claim in claims)
        ]
        clause = max((place for place in range(member.mention.place) if texts[place] == ";"), default=0)
        start = max([-1, *(rival.place for rival in rivals if rival.place < member.place)])
        earlier = [claim for claim in claims if start < claim.place < member.place and claim.mention.place >= clause]
        leads = any(claim.place > member.place for claim in claims)
        opening = next((place for place in range(member.mention.place, -1, -1) if CUES.at(texts, place)[0]), 0)
        coordinated = leads and (clause or texts[opening - 1] in ("and", "but", "while", "whereas", "then"))
        conditional = member.mention.mood in (Mood.CASE, Mood.RANGE, Mood.SUPPOSED) or member.mention.cue is Cue.WHERE
        trailing = bool(earlier) and conditional and not coordinated
        if trailing:
            member.first = min(member.first, earlier[0].place)
        if later := [rival.place for rival in rivals if rival.place > member.place]:
            member.last = member.place if trailing else later[0] - 1

    def last_of(self, member: Assertion) -> int:
        sentence, mood = self.sentences[member.sentence], member.mention.mood
        # In "suppose that f(x) > 0 for all x in K", it is not supposed that x is in K.
        supposes = [
            other.mention.mood is Mood.SUPPOSED or other.role is Role.DEFINITION
            for other in self.by_sentence[member.sentence]
            if other.link
        ]
        claims = any(other.role in CLAIMS and other.link for other in self.by_sentence[member.sentence])
        if (
            mood in (Mood.RANGE, Mood.CASE)
            and any(supposes)
            and not claims
            and member.link
            and not (mood is Mood.RANGE and self.is_parameter(member))
        ):
            return self.reached[member.sentence]
        if self.block.kind in (BlockKind.ASSUMPTION, BlockKind.DEFINITION):
            return self.reached[member.sentence] if mood in (Mood.RANGE, Mood.CASE) else END
        if self.block.kind is BlockKind.STATEMENT:
            return self.last_in_statement(member)
        passing = mood in (Mood.CASE, Mood.RANGE) or member.mention.cue is Cue.GIVEN
        if mood is Mood.RANGE and member.first < member.place and not self.defines_in(member.sentence):
            return self.reached[member.sentence]
        pinned = member.role is Role.CHOICE and not (member.tree and subjects(member.tree.node.args[1]))
        described = member.description.nature or any(other.description.nature for other in self.beside(member))
        if passing and described and mood is not Mood.CASE and self.block.kind is BlockKind.TEXT:
            passing = False  # "For a step size $\eta > 0$" brings the symbol in.
        # What sort of thing a symbol is lasts. That it is convex may be supposed for one direction of a proof.
        supposed = self.block.kind is BlockKind.PROOF and mood is Mood.SUPPOSED and bool(member.description.attributes)
        lasting = member.role is Role.DEFINITION or (
            member.link is None and member.tree is not None and not (passing or supposed)
        )
        if lasting and Tone.EXAMPLE not in sentence.tones and not self.is_in_case(member):
            return END
        # In running text, a bound that is at once put to use belongs to that one argument.
        used = [
            other
            for count in (member.sentence, member.sentence + 1)
            for other in self.by_sentence[count]
            if other.role is Role.CLAIM
        ]
        bounds = (
            member.tree is not None
            and all(map(subjects, member.tree.node.args[:2]))
            and member.mention.cue is not Cue.SUPPOSE
        )
        local = bounds and any(other.formula.display and other.place > member.place for other in used)
        return self.until(
            member, passing or pinned, Tone.EXAMPLE in sentence.tones or member.role is Role.CHOICE or local
        )

    def is_parameter(self, member: Assertion) -> bool:
        """As in "for $\\lambda > 0$, let" and "for a step size $\\eta > 0$", which bring a symbol in."""
        return self.defines_in(member.sentence) and Tone.UNIVERSAL not in self.sentences[member.sentence].tones

    def beside(self, member: Assertion) -> list[Assertion]:
        return [other for other in self.by_sentence[member.sentence] if other.place == member.place]

    def defines_in(self, count: int) -> bool:
        return any(member.role is Role.DEFINITION for member in self.by_sentence[count])

    def is_in_case(self, member: Assertion) -> bool:
        return any(
            other.mention.mood is Mood.CASE and other.place < member.place
            for other in self.by_sentence[member.sentence]
        )

    def last_in_statement(self, member: Assertion) -> int:
        """Of several conclusions, each has only the `if` of its own sentence."""
        concluding = sorted({other.sentence for other in self.members if other.role is Role.CONCLUSION and other.link})
        conditional = member.mention.mood in (Mood.CASE, Mood.RANGE)
        return self.reached[member.sentence] if conditional and member.sentence in concluding else END

    def until(self, member: Assertion, passing: bool, in_paragraph: bool) -> int:
        count, concluded = member.sentence, False
        # "If $h = 0$ there is nothing to prove" is over at once. "Case $h = 0$. Then" is not.
        used = any(other.place > member.place and other.link for other in self.by_sentence[count])
        if passing and not used and len(self.sentences[count].words) - member.mention.place > 4:
            return self.reached[count]
        for later in self.block.sentences[self.block.sentences.index(count) + 1 :]:
            sentence = self.sentences[later]
            concluded |= any(other.role in CLAIMS and other.place > member.place for other in self.by_sentence[count])
            again = any(other.role in GRANTED and other.subjects & member.subjects for other in self.by_sentence[later])
            supposes = (
                CUES.at(sentence.texts, 0)[0] in (Cue.SUPPOSE, Cue.CASE, Cue.CHOOSE, Cue.RANGE)
                if sentence.words
                else False
            )
            absurd = Tone.DOUBT in self.sentences[count].tones and count != member.sentence
            ends = sentence.tones & {Tone.NEW_PART, Tone.OTHERWISE} or (again and supposes and concluded) or absurd
            ends = ends or (sentence.texts[:1] == ["case"] and concluded)
            ends = ends or (concluded and self.turns(sentence) and member.mention.mood is Mood.SUPPOSED)
            if passing:
                carries_on = sentence.texts[:1] == [FORMULA] or (sentence.texts and sentence.texts[0] in CONTINUING)
                ends = ends or not carries_on or "if" in sentence.texts
            in_text = self.block.kind is BlockKind.TEXT
            if ends or (
                sentence.opens_paragraph and (passing or (in_paragraph and in_text)) and sentence.texts[:1] != [FORMULA]
            ):
                return self.reached[count]
            if in_paragraph and in_text and later > count + 1:
                return self.reached[count]
            count = later
        return self.reached[count] if passing else END

    def turns(self, sentence: Sentence) -> bool:
        """Whether a proof may take up another direction here: it supposes afresh, or its statement is an equivalence."""
        if self.block.kind is not BlockKind.PROOF:
            return False
        stated = [self.sentences[count] for count in self.block.statement.sentences] if self.block.statement else []
        two_ways = any(re.search(r"\b(iff|only if|equivalent)\b", " ".join(each.texts)) for each in stated)
        supposes = bool({"suppose", "assume"} & set(sentence.texts[:6])) or sentence.texts[:4] == [
            "on",
            "the",
            "other",
            "hand",
        ]
        return (sentence.opens_paragraph and (supposes or two_ways)) or (supposes and two_ways)

    def add_worded_case(self, count: int) -> None:
        """`Otherwise` and `if the set is empty` open a case that no formula states. It is kept as unread."""
        sentence, own = self.sentences[count], self.by_sentence[count]
        claims = [member for member in own if member.link and member.role in (*CLAIMS, Role.DEFINITION)]
        if not claims or any(member.mention.mood is Mood.CASE for member in own):
            return
        lead = sentence.texts[: claims[0].mention.place]
        if (
            Tone.OTHERWISE not in sentence.tones
            and Cue.CASE not in CUES.found_in(lead)
            and Tone.CHANCE not in sentence.tones
        ):
            return
        model = claims[0]
        names = frozenset[str]().union(*(claim.names for claim in claims))
        case = Assertion(
            model.formula, model.mention._replace(mood=Mood.CASE), count, self.block, Role.SUPPOSITION, None, names
        )
        case.first, case.order = model.place, (model.place, -1)
        case.last = self.reached[count] if self.block.kind is BlockKind.STATEMENT else self.until(case, True, True)
        case.last = max(case.last, self.reached[count])
        self.members.append(case)
