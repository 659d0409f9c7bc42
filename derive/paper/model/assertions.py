"""All that a paper asserts, in order, each with its role and with the stretch of text over which it holds."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile

from derive.paper.model.blocks import BlockKind, BlockStructure, PaperBlock
from derive.paper.model.language.descriptions import NOTHING_SAID, Describer, Description, of_membership
from derive.paper.model.language.glosses import Glossary, predicated, typical_member
from derive.paper.model.language.phrases import ADJECTIVES, CUES, Cue, Nature, Quality
from derive.paper.model.language.prose import Looks, Mention, Mood, follows_event, mentions
from derive.paper.model.language.sentences import Sentence
from derive.paper.model.language.terminology import Terminology
from derive.paper.model.lifetimes import Lifetimes
from derive.paper.model.parts import Formula
from derive.paper.model.roles import GRANTED, Assertion, Casting, Role, conditions_of, defined_by
from derive.paper.model.trees import (
    ParsedFormula,
    SyntaxTree,
    applied_name,
    bounded_names,
    definiendum,
    heads,
    letters_in,
    parse_formula,
    raised_name,
    statements,
)
from derive.readers.latex import Link, Node
from derive.readers.latex.syntax.nodes import STATEMENTS, shape

_EXPLAINS = re.compile(r"here|where|in|the|this|step|steps|inequality|equality|line|\(\w+\)")
_NAMES_LAST_SIDE = re.compile(
    r"\b(denote|call) (the (last|latter) (quantity|expression)|the right(-hand| hand)? side)( by)?$"
)
_PROMISES = frozenset(
    ("gives", "yields", "implies", "ensures", "guarantees", "satisfies", "satisfy", "achieves", "attains", "obeys")
)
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
        self._values: dict[str, Node] = {}
        """What each name was last defined to be."""
        self._terminology = Terminology(
            self._tree, lambda place: [each.node for each in self.parsed[place].links if each.node]
        )
        self._then = {block: self._conclusion_start(block) for block in structure.blocks}
        for count in (count for count, sentence in enumerate(self.sentences) if sentence.formulas):
            try:
                self._read_sentence(count)
            except Exception as error:  # As for a formula: it is shown, and the rest is still checked.
                self._give_up(count, error)
        for block in structure.blocks:
            self._find_unmarked_conclusion(block)
            self._find_derived_definitions(block)
        for block, members in self.members.items():
            Lifetimes(block, members, self.sentences).settle()

    def relations(self, place: int) -> list[Assertion]:
        return [each for each in self.by_formula[place] if each.link]

    def conclusions(self, result: PaperBlock) -> list[Assertion]:
        return [each for each in self.members[result] if each.role is Role.CONCLUSION and each.link]

    def _find_unmarked_conclusion(self, block: PaperBlock) -> None:
        """In "if f is convex the error satisfies [formula]", no comma ends the `if`. A result concludes something."""
        relations = [each for each in self.members[block] if each.link and each.role is not Role.DEFINITION]
        if block.kind is not BlockKind.STATEMENT or not relations or self.conclusions(block):
            return
        last = relations[-1]
        later = [text for count in block.sentences if count > last.sentence for text in self.sentences[count].texts]
        rest = self.sentences[last.sentence].texts[last.mention.place + 1 :] + later
        if last.role is Role.SUPPOSITION and not last.mention.direct and rest[:1] in ([], ["where"], ["for"]):
            for each in last.chain:
                each.role = Role.CONCLUSION

    def _find_derived_definitions(self, block: PaperBlock) -> None:
        """In "the law is N(m, V) with m = ...", the formula for m is a conclusion if the proof arrives at it."""
        derived = {
            (shape(first.tree.node.args[0]), shape(each.tree.node.args[1]))
            for proof in block.proofs
            for each in self.members[proof]
            if each.link and each.link.sign == "=" and each.formula.display and each is not each.chain[0]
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
        following = "".join(each.latex for each in self.formulas[place + 1 : place + 2] if each.display)
        try:
            self.parsed[place] = parsed = parse_formula(formula, self._last_side.get(block), following)
        except Exception as error:  # It is shown as this formula's verdict, and the others are still checked.
            self.parsed[place], self.faults[place] = ParsedFormula(), error
            return
        if formula.display:
            self._last_side[block] = parsed.last_side

    def _give_up(self, count: int, error: Exception) -> None:
        """Leave the formulas of a sentence asserting nothing, each with the fault."""
        block = self.structure.homes[count]
        self.members[block] = [each for each in self.members[block] if each.sentence != count]
        for at, word in enumerate(self.sentences[count].words):
            if (place := word.formula) >= 0:
                self.parsed[place], self.faults[place], self.by_formula[place] = ParsedFormula(), error, []
                self.mentions[place] = (Mention(place, at, Mood.POSED, None, False), count)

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
        if block.kind is BlockKind.DEFINITION or Cue.TERM in CUES.found_in(sentence.texts):
            self._terminology.learn(sentence)
        explained = self._explained_display(count)
        known, introduced = set[str]().union(*(self._used[outer] for outer in block.enclosing)), set[str]()
        for mention in found:
            place = mention.formula
            self.mentions[place] = (mention, count)
            made = list(self._read_formula(mention, count, describer))
            if mention.cue is Cue.WHERE and block.kind is BlockKind.TEXT and not self.formulas[place].display:
                # "Where" sets out what a definition has brought in: "x' = x - g, where E g = 0".
                for each in made:
                    if each.role is Role.CLAIM and each.tree and SyntaxTree(each.tree.node.args[0]).names & introduced:
                        each.role = Role.SUPPOSITION
            introduced |= {name for each in made if each.role is Role.DEFINITION for name in each.names} - known
            introduced -= {each.defines for each in made}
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

    def _naming(self, name: Node, mention: Mention, count: int) -> Node | None:
        """The definition in "we denote the last quantity by $V$", just after a display."""
        side, place = self._last_side.get(self.structure.homes[count]), mention.formula
        lead = " ".join(self.sentences[count].texts[: mention.place])
        if side and place and self.formulas[place - 1].display and definiendum(name) and _NAMES_LAST_SIDE.search(lead):
            return Node("relation", ":=", (name, side), name.start, name.end)
        return None

    def _glossed(
        self, said: Description, head: Node, mention: Mention, count: int, describer: Describer
    ) -> Description:
        """With the formulas that its words come to. It stays restricted if other words put a condition too."""
        sentence = self.sentences[count]
        first, last = describer.end_of_list(mention.place, -1), describer.end_of_list(mention.place, 1)
        if describer.is_governed(first) or (mention.place != last and describer.text(last + 1).endswith("s")):
            return said
        if {"respectively", "resp"} & set(sentence.texts[last:]) and first != last:
            return said  # Which value goes with which symbol is not read.
        glosses, words = Glossary(sentence, self._tree).of(first, last, head, self.formulas[mention.formula].latex)
        if not glosses:
            glosses, words = self._terminology.of(sentence, last, head)
        others = [text for text in sentence.texts if text not in words]
        is_restricted = Quality.RESTRICTING in ADJECTIVES.found_in(others) or bool(set(said.unknown) - words)
        is_restricted = is_restricted or any(text in ("with", "whose", "satisfying") for text in others)
        unknown = tuple(word for word in said.unknown if word not in words)
        return said._replace(statements=glosses, restricted=is_restricted, unknown=unknown) if glosses else said

    def _in_words(self, whole: Node, mention: Mention, count: int, describer: Describer) -> Node | None:
        """The relation that words make of a formula which states none."""
        if whole.kind in (*STATEMENTS, "list") or heads(whole) or describer.is_governed(mention.place):
            return self._naming(whole, mention, count)
        return predicated(self.sentences[count], mention.place, whole) or self._naming(whole, mention, count)

    def _tree(self, place: int) -> Node | None:
        parsed = self.parsed[place]
        return parsed.whole or (parsed.links[0].node if len(parsed.links) == 1 else None)

    def _event(self, whole: Node) -> list[tuple[int, Node]]:
        r"""The relations of "on the event $\{X > 0\}$", and of "on $E$" where E was defined as such a set."""
        event = self._values.get(definiendum(whole), whole)
        is_listed = event.kind == "bracket" and event.text == r"\{ \}"
        return list(enumerate(statements(event.args[0]))) if is_listed else []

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
        own = {name for outer in block.enclosing if outer.kind is not BlockKind.TEXT for name in self._used[outer]}
        own |= {f"{name}()" for name in own}
        defined = self.defined if block.kind is not BlockKind.ASIDE else set()
        sentence = self.sentences[count]
        later = [word.text for word in sentence.words[mention.place :]]
        # In "the method $a$ with $b$ satisfies $c$", nothing marks the hypotheses but the verb that follows.
        leads = block.kind is BlockKind.STATEMENT and not formula.display and mention.cue is None
        leads = leads and not _PROMISES.isdisjoint(takewhile(lambda text: text not in ("and", ",", ";"), later))
        is_before = count < self._then.get(block, -1) or leads
        casting = Casting(formula, parsed.links, mention, sentence, block, is_before, used, own, defined, self._values)

        def assertion(role: Role, node: Node | None) -> Assertion:
            tree = SyntaxTree(node) if node and not formula.fault else None
            return Assertion(
                formula, mention, count, block, role, tree, tree.names if tree else letters_in(formula.latex)
            )

        if parsed.whole:
            first = parsed.links[0].node if parsed.links and parsed.whole.kind != "list" else parsed.whole
            said = of_membership(first or parsed.whole)
            if parsed.links and (role := casting.role(parsed.links[0])) not in GRANTED:
                # "We will see that $B \succeq 0$" grants only that B is a matrix.
                is_doubted = role in (Role.ANNOUNCED, Role.DOUBTED) and said.kind in ("natural", "integer")
                said = said._replace(attributes=(), kind="" if is_doubted else said.kind)
            said = said.joined(describer.of(mention.place))
            following = describer.text(describer.end_of_list(mention.place, 1) + 1)
            anew = not parsed.links and describer.text(mention.place - 1) in ("all", "every", "any")
            role = casting.of_description(following in ("is", "are"))
            function = applied_name(parsed.whole) if said.nature is Nature.FUNCTION else None
            function = function or (raised_name(parsed.whole) if said != NOTHING_SAID else None)
            for head in (*heads(parsed.whole), *filter(None, [typical_member(parsed.whole), function])):
                glossed = self._glossed(said, head, mention, count, describer)
                glosses = glossed.statements
                if glosses or said != NOTHING_SAID or mention.cue in (Cue.DEFINE, Cue.SUPPOSE) or anew:
                    # "X has mean 0" is as much a claim as "X is centred".
                    is_predicate = glosses and following not in (",", "with", "of", "")
                    described = assertion(casting.of_description(True) if is_predicate else role, head)
                    described.description = glossed
                    yield described
        if parsed.whole and follows_event(mention, sentence) and (event := self._event(parsed.whole)):
            links = (Link(0, node.text, node, None, chain, span=(0, len(formula.latex))) for chain, node in event)
            casting.links = (parsed := parsed._replace(links=tuple(links))).links
        elif parsed.whole and (named := self._in_words(parsed.whole, mention, count, describer)):
            parsed = parsed._replace(links=(Link(0, named.text, named, None, span=(0, len(formula.latex))),))
            casting.links = parsed.links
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
            if each.defines and each.tree and each.role is Role.DEFINITION:
                self._values[each.defines] = each.tree.node.args[each.link.sign != "=:"]
            if formula.display and each.tree and (said := of_membership(each.tree.node)) != NOTHING_SAID:
                for head in heads(each.tree.node) if each.role in GRANTED else ():
                    described = assertion(Role.SUPPOSITION, head)
                    described.description = said
                    yield described
        yield from made
