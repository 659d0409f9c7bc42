"""The names that an assertion holds for all values of: its parameters, its indices, and what it says `for all` of."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.language.phrases import CUES, TONES, Cue, Tone
from derive.paper.model.language.prose import Mention, Mood
from derive.paper.model.language.sentences import Sentence, Word
from derive.paper.model.roles import CLAIMS, GRANTED, Assertion, Role, defined_by
from derive.paper.model.trees import SyntaxTree, bounded_names, heads, is_recurrence, operator_in, subjects
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import bracket_in, is_plain, key, occurs

_INDEX = re.compile(r"[ijklmst]|\\ell")
_MARKED = re.compile(r"\*")
"""A starred argument, as in f(x^*) = 0, is one point."""
_NEAR = 15
"""For how many sentences of running text a name stays that of the one thing which it was said to be."""
_NOUN_PHRASE = 8
"""Within how many words "there is" names what there is."""
_DEFINITE = re.compile(r"\s*(be|is|denotes?)\s+the\b")
_DEFINES = re.compile(r"\bdefine$")
"""In "define $r$ by $g(r) = r$", g is not defined."""
_FIXES = re.compile(r"\b(fix( an?)?( \w+)?|(in|at) (round|time|step|iteration))$")
_FOR_ALL = re.compile(r"(?:\\forall|for\s+(?:all|every|each|any)\s*\}?)[\s\\,;$]*(?:quad\s*)?([a-z])\b")


class Generality:
    def __init__(self, reader: AssertionReader) -> None:
        self.reader = reader
        self._known: dict[tuple[Assertion, bool], tuple[str, ...]] = {}
        self._singlings: dict[PaperBlock, list[Assertion]] = {}

    def of(self, each: Assertion, as_result: bool = False) -> tuple[str, ...]:
        """`as_result` says that it is a conclusion which is used outside its statement."""
        if (each, as_result) not in self._known:
            quantified = {*self._quantified(each, as_result), *self._fresh_ranges(each)}
            found = {*quantified, *self._indices(each)} - self._particular(each, as_result, quantified)
            found |= self._variables(each, found) if as_result else _parameters(each) - self._named(each, _DEFINES)
            if each.role is Role.CLAIM:
                found |= self._arbitrary(each, _arguments(each).union(*map(_parameters, each.chain[:1])))
            if (
                each.link
                and each.role not in CLAIMS
                and (each.mention.mood is Mood.RANGE or each.role is Role.SIDE_CONDITION)
            ):
                found -= set(self._quantified(each, True))  # "For all x with |x| < 1" does not say it of every x.
            found -= {*self._before_a_witness(each), each.defines.removesuffix("()")}
            if each.counter:
                found = found | {each.counter} if each.role in CLAIMS else found - {each.counter}
            self._known[each, as_result] = tuple(sorted(found))
        return self._known[each, as_result]

    def under_binders(self, each: Assertion, step: Assertion) -> set[str]:
        """What was shown or assumed of x, where a step then takes a supremum or an integral over x, holds for any x."""
        is_general = each.role is Role.CLAIM or (each.block.kind is BlockKind.ASSUMPTION and not each.defines)
        if not (is_general and each.tree and step.tree) or each.mention.mood is Mood.RANGE or each in step.chain:
            return set()
        return self._arbitrary(each, {name for name in step.tree.bound if occurs(name, each.tree.node)})

    def _arbitrary(self, each: Assertion, names: set[str]) -> set[str]:
        """Those of the names that nothing around has defined, promised or called "the" one of its kind."""
        for block in each.block.enclosing if names else ():
            for other in self.reader.members[block]:
                is_chosen = other.defines or other.mention.mood is Mood.PROMISED or other.description.restricts
                if other.first <= each.place <= other.last and (is_chosen or _DEFINITE.match(other.formula.after)):
                    is_near = block.kind is not BlockKind.TEXT or each.sentence - other.sentence <= _NEAR
                    names = names - other.subjects if is_near else names
        for count in range(max(0, each.sentence - _NEAR), each.sentence + 1) if names else ():
            if _is_existential(sentence := self.reader.sentences[count]):
                names = names - set(map(key, self._heads(sentence.words)))
        return names

    def _quantified(self, each: Assertion, as_result: bool) -> Iterator[str]:
        reader, sentence = self.reader, self.reader.sentences[each.sentence]
        yield from (name for other in each.conditions if other.tree for name in bounded_names(other.tree.node))
        yield from _FOR_ALL.findall(each.formula.latex)
        for place in sentence.formulas if as_result or Tone.UNIVERSAL in sentence.tones else ():
            mention, whole = reader.mentions[place][0], reader.parsed[place].whole
            if mention.mood is Mood.RANGE and whole and (as_result or self._governs(mention, each)):
                yield from map(key, heads(whole))

    def _fresh_ranges(self, claim: Assertion) -> Iterator[str]:
        """What is claimed "for $z > 0$" is claimed for all of them, if nothing else speaks of z."""
        if claim.role is not Role.CLAIM or claim.formula.display:
            return
        members = (each for block in claim.block.enclosing for each in self.reader.members[block])
        granted = [each for each in members if each.role in GRANTED and each.covers(claim)]
        for each in granted:
            if each.sentence == claim.sentence and each.mention.mood is Mood.RANGE and each.link:
                others = (other.names for other in granted if other.place != each.place)
                yield from each.subjects.difference(*others)

    def _governs(self, quantifier: Mention, each: Assertion) -> bool:
        """In "for all x, if P then Q", it is not said that P holds for all x."""
        sentence = self.reader.sentences[each.sentence]
        lead = sentence.texts[: quantifier.place]
        opening = max((place for place, text in enumerate(lead) if text in ("for", "at")), default=0)
        if Tone.UNIVERSAL not in TONES.found_in(lead[opening:]):
            return False
        made = (other for place in sentence.formulas for other in self.reader.by_formula[place])
        claims = [other.place for other in made if other.role in CLAIMS and other.link]
        if each.role not in (Role.SUPPOSITION, Role.CHOICE) or not claims:
            return True
        if quantifier.formula > each.place:
            return not any(each.place < place < quantifier.formula for place in claims)
        return bool({Cue.SUPPOSE, Cue.CASE, Cue.SUCH_THAT} & CUES.found_in(lead))

    def _indices(self, each: Assertion) -> list[str]:
        if each.tree is None or (self._may_pick_an_index(each) and not each.defines):
            return []
        general = each.role in (Role.DEFINITION, *CLAIMS) or each.block.kind in (
            BlockKind.ASSUMPTION,
            BlockKind.ALGORITHM,
        )
        if each.role in (Role.SUPPOSITION, Role.CHOICE) and each.block.kind in (BlockKind.STATEMENT, BlockKind.TEXT):
            # A hypothesis on x_t is for one t if the conclusion is about that one.
            conclusions = [
                other.tree for other in self.reader.members[each.block] if other.role is Role.CONCLUSION and other.tree
            ]
            general = each.mention.mood is not Mood.CASE or each.block.kind is BlockKind.STATEMENT
            general &= not any(occurs(name, tree.node) for tree in conclusions for name in each.tree.indices)
            general |= each.mention.mood is not Mood.CASE and is_recurrence(each.tree.node)
            if not is_recurrence(each.tree.node) and self._named(each, _FIXES) & each.tree.indices:
                general = False
        lead = self.reader.sentences[each.sentence].texts[: each.mention.place]
        general |= each.link is None and bool({"each", "every", "all"} & set(lead[-2:]))  # "If each f_i is convex".
        return [name for name in each.tree.indices if general and (_INDEX.fullmatch(name) or _is_own_index(name, each))]

    def _before_a_witness(self, each: Assertion) -> set[str]:
        """The x of "for each $x$ there is a $C$ such that", on which C depends without showing it."""
        sentence = self.reader.sentences[each.sentence]
        start = next((at for at in range(each.mention.place) if CUES.at(sentence.texts, at)[0] is Cue.EXIST), 0)
        ranged = {key(name) for name in self._heads(sentence.words[:start])}
        named = self._heads(sentence.words[start : each.mention.place])[:1]
        return {name for name in ranged for one in named if key(one) in each.names and not occurs(name, one)}

    def witnesses(self, count: int) -> set[str]:
        """What a sentence says to exist: the first symbols after each "there is" and "for some"."""
        sentence = self.reader.sentences[count]
        starts = (at for at in range(len(sentence.words)) if CUES.at(sentence.texts, at)[0] is Cue.EXIST)
        following = (
            [word for word in sentence.words[start : start + _NOUN_PHRASE] if word.formula >= 0] for start in starts
        )
        return {key(name) for words in following for name in self._heads(words[:1])}

    def _heads(self, words: Sequence[Word]) -> list[Node]:
        wholes = (self.reader.parsed[word.formula].whole for word in words if word.formula >= 0)
        return [head for whole in wholes if whole for head in heads(whole)]

    def _named(self, each: Assertion, leads: re.Pattern[str]) -> set[str]:
        """The lone symbols that stand after such words in its sentence."""
        sentence = self.reader.sentences[each.sentence]
        led = (
            word.formula
            for place, word in enumerate(sentence.words[: each.mention.place])
            if word.formula >= 0 and leads.search(" ".join(sentence.texts[:place]))
        )
        return {key(whole) for place in led if (whole := self.reader.parsed[place].whole) and is_plain(whole)}

    def _may_pick_an_index(self, each: Assertion) -> bool:
        """As "for some $t$" does, and "for some $c > 0$" does not."""
        sentence, indices = self.reader.sentences[each.sentence], each.tree.indices if each.tree else ()
        if sentence.texts.count("some") != 1 or Cue.EXIST in CUES.found_in([*filter("some".__ne__, sentence.texts)]):
            return _is_existential(sentence)
        following = sentence.words[sentence.texts.index("some") + 1 :][:2]
        named = [key(head) for head in self._heads(following)]
        return not named or any(name in indices for name in named)

    def _singling(self, block: PaperBlock) -> list[Assertion]:
        """The assertions of a block that can make a name stand for one thing, without those that repeat another."""
        if block not in self._singlings:
            first: dict[object, Assertion] = {}
            for each in self.reader.members[block]:
                if each.defines or _DEFINITE.match(each.formula.after):
                    first[each] = each
                elif each.description.restricts:
                    first.setdefault((frozenset(each.subjects), each.last, each.mention.mood), each)
            self._singlings[block] = list(first.values())
        return self._singlings[block]

    def _particular(self, each: Assertion, as_result: bool, quantified: set[str]) -> set[str]:
        """The names that stand for one thing, such as a maximiser, and the indices that a plain name hides."""
        found: set[str] = set()
        for other in self._singling(each.block):
            if other.place > each.place and not as_result and other.sentence != each.sentence:
                break
            if (
                other.last >= each.place
                and (other.defines or other.description.restricts)
                and other.mention.mood is not Mood.RANGE
            ):
                found |= (
                    other.subjects if other.defines or other.sentence == each.sentence else other.subjects - quantified
                )
            if other.link is None and other.last >= each.place and _DEFINITE.match(other.formula.after):
                found |= set(filter(_INDEX.fullmatch, other.subjects))
            if other is not each and other.defines in each.names and other.tree:
                found |= {
                    name
                    for name in other.tree.indices
                    if occurs(name, other.tree.node.args[1]) and not occurs(name, other.tree.node.args[0])
                }
        return found

    def _variables(self, conclusion: Assertion, general: set[str]) -> set[str]:
        """What a result brings in with `let`, and what it defines from that.

        A parameter that it only bounds stays as it is if the result speaks of other things, which may depend on it.
        """
        members = self.reader.members[conclusion.block]
        supposed = [
            each for each in members if each.role is Role.SUPPOSITION and each.mention.mood is not Mood.PROMISED
        ]
        bounded = {name for each in supposed for name in each.subjects}
        defined = {each.defines.removesuffix("()") for each in members if each.role is Role.DEFINITION}
        assert conclusion.tree
        own = {
            key(part)
            for part in conclusion.tree.node.walk()
            if part.kind == "name" and occurs(key(part), conclusion.tree.node)
        }
        described = {
            name for each in supposed if each.link is None and each.description.nature for name in each.subjects
        }
        closed = own - {"e", r"\pi", "I"} <= bounded | defined | general
        found = (
            bounded
            if closed
            else described - {name for each in supposed if each.description.usual for name in each.subjects}
        )
        if not closed:
            found |= bounded & _arguments_of_all(conclusion.tree.node, own - bounded - defined - general)
        # A symbol that only words speak of, as in "if f is convex", is one of the paper's.
        found &= {name for each in members if each.link for name in each.names}
        for each in members:
            if each.role is Role.DEFINITION and each.names & (found | general) - {each.defines}:
                found = found | {each.defines}
        return found


def _is_own_index(name: str, each: Assertion) -> bool:
    r"""As a is in the definition `\Delta_a = \mu^* - \mu_a`, where a small letter is an index on both sides."""
    if not (each.defines and each.tree and re.fullmatch("[a-z]", name)):
        return False
    return name == "n" or all(name in SyntaxTree(side).indices for side in each.tree.node.args[:2])


def _is_existential(sentence: Sentence) -> bool:
    return bool({"some", "exists"} & set(sentence.texts)) or Cue.EXIST in CUES.found_in(sentence.texts)


def _arguments_of_all(node: Node, functions: set[str]) -> set[str]:
    """The names that every one of these is applied to, and so shows its dependence on."""
    arguments: dict[str, set[str]] = {name: set() for name in functions}
    for run in (part for part in node.walk() if part.kind == "run"):
        for name, bracket in pairwise(run.args):
            if name.kind == "name" and key(name) in functions and bracket_in(bracket):
                arguments[key(name)] |= subjects(bracket)
    return set.intersection(*arguments.values()) if arguments else set()


def _arguments(claim: Assertion) -> set[str]:
    """Those of f in a claim `f(x, y) = ...` that gives a formula for it: bare letters, all on its right side too."""
    if not (claim.tree and claim.link and defined_by(claim.link).endswith("()")):
        return set()
    head, value = claim.tree.node.args[:2]
    names = {key(part) for part in head.args[-1].walk() if part.kind == "name"}
    return names if all(re.fullmatch(r"\\?[a-zA-Z]+", name) and occurs(name, value) for name in names) else set()


def _parameters(each: Assertion) -> set[str]:
    if not (each.tree and each.defines.endswith("()") and each.role is Role.DEFINITION):
        return set()
    side, value = each.tree.node.args[:2][:: -1 if each.tree.node.text == "=:" else 1]
    inside = [side.args[0].args[1], *side.args[1:]] if operator_in(side) else side.args[-1:]
    parts = (part for argument in inside for part in argument.walk() if part.kind == "name")
    names = {key(part) for part in parts if not _MARKED.search(key(part))}
    # "With rank(A) = k" says something of A, and the value of R(h) := E[loss] depends on h without showing it.
    shown = {name for name in names if occurs(name, value)}
    is_meant = bool(shown) or each.tree.node.text != "=" or "define" in each.formula.before[-20:].lower()
    return names if is_meant and subjects(value) <= names else shown
