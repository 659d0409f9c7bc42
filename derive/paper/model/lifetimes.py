"""For how long a case, a range or a supposition holds."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.language.phrases import CONTINUING, CUES, OF_FUNCTIONS, OF_MATRICES, Cue, Tone, word_set
from derive.paper.model.language.prose import Mood
from derive.paper.model.language.sentences import FORMULA, Sentence
from derive.paper.model.roles import CLAIMS, END, GRANTED, Assertion, Role
from derive.paper.model.trees import SyntaxTree, subjects
from derive.readers.latex import Link
from derive.readers.latex.vocabulary import INEQUALITIES

_OPPOSITES = {"<": r"\ge", ">": r"\le", r"\le": ">", r"\ge": "<", "=": r"\ne", r"\ne": "="}
_DISMISSED = re.compile(r"[^$]{0,50}\b(nothing to (prove|show)|trivial|obvious|are done|is clear|is immediate)")
_SET_ASIDE = re.compile(r"(is|was|follows|has|can|will)\b[^$]*$")
_DRAWS_ON = re.compile(r"(in particular|hence|thus|therefore|consequently|as a (result|consequence)|equivalently)\b")
_NEXT = word_set("next second secondly finally")
_ANY = word_set("all every")
_OF_A_CASE = word_set("footnote if when whenever case otherwise unless e.g example instance say resp respectively or")
_NEAR = 4
"""How many sentences may stand between an `if` and its `otherwise`."""


def _frees(later: Assertion, pin: Assertion) -> bool:
    """As "any $g \\in [-1, 1]$" does after "for $g = 1$"."""
    return bool(later.link and later.link.sign in (*INEQUALITIES, r"\in") and later.subjects & pin.subjects)


def _leaves(heading: Sentence, later: Sentence) -> bool:
    """Whether a sentence opens another case, or stands after the list that the case is an item of."""
    is_outside = later.scopes[: len(heading.scopes)] != heading.scopes
    return is_outside or later.texts[:1] == ["case"] or Tone.NEW_PART in later.tones


class Lifetimes:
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
                aside = self.end_of_aside(member)
                member.last, member.is_aside = min(member.last, self.last_of(member), aside), aside < END
        for count in self.block.sentences:
            self.add_worded_case(count)
            self.add_headed_case(count)
        self.members.sort(key=lambda member: member.place)

    def drop_branches(self) -> None:
        """An update is no definition if the algorithm sets the name twice, or only on a condition."""
        counts = Counter(member.defines for member in self.members)
        branched = False
        for count in self.block.sentences:
            branched |= self.sentences[count].texts[:1] in (["if"], ["else"])
            for member in self.by_sentence[count]:
                is_test = branched or member.mention.mood is Mood.CASE
                if member.link and (is_test or (member.defines and counts[member.defines] > 1)):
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

    def end_of_aside(self, member: Assertion) -> int:
        r"""The last formula in the brackets of "(with $\mu = 0$ in the convex case)", which speak of one case alone."""
        words, depth = self.sentences[member.sentence].words, 0
        texts = [word.text for word in words]
        for start in range(member.mention.place, -1, -1):
            depth += (texts[start] == ")") - (texts[start] == "(")
            if depth < 0:
                end = next((at for at in range(member.mention.place, len(texts)) if texts[at] == ")"), len(texts))
                is_apart = not start or _OF_A_CASE.intersection(texts[start:end])
                return max(word.formula for word in words[start:end]) if is_apart and member.link else END
        return END

    def last_of(self, member: Assertion) -> int:
        sentence, mood = self.sentences[member.sentence], member.mention.mood
        mood = Mood.DEFINED if mood is Mood.CASE and member.role is Role.DEFINITION else mood  # "If $p := a$, then"
        after = " ".join(sentence.texts[member.mention.place + 1 :])
        is_subject = sentence.texts[max(0, member.mention.place - 2) : member.mention.place] == ["the", "case"]
        if mood is Mood.CASE and (_DISMISSED.match(after) or (is_subject and _SET_ASIDE.match(after))):
            return member.place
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
        trails = member.first < member.place
        if trails and (mood is Mood.CASE or (mood is Mood.RANGE and not self.defines_in(member.sentence))):
            return self.reached[member.sentence]
        pinned = member.role is Role.CHOICE and Tone.EXAMPLE not in sentence.tones
        pinned = pinned and not (member.tree and subjects(member.tree.node.args[1]))
        described = member.description.nature or any(other.description.nature for other in self.beside(member))
        if member.description.statements and _ANY.intersection(sentence.texts[: member.mention.place][-2:]):
            passing = True  # "Over all matrices $Z$ of rank $k$" says nothing of a later Z.
        elif passing and described and mood is not Mood.CASE and self.block.kind is BlockKind.TEXT:
            # "For a step size $\eta > 0$" brings the symbol in. "For a convex $f$ this is easy" is one case.
            passing = bool({*OF_FUNCTIONS, *OF_MATRICES} & {*member.description.qualities})
            passing = passing and not any(other.link for other in self.by_sentence[member.sentence])
        # What sort of thing a symbol is lasts. That it is convex may be supposed for one direction of a proof.
        supposed = self.block.kind is BlockKind.PROOF and mood is Mood.SUPPOSED and bool(member.description.attributes)
        lasting = member.role is Role.DEFINITION or (
            member.link is None and member.tree is not None and not (passing or supposed)
        )
        # "Where $t = 1/2$" sets a variable for one argument, and names no constant.
        sets_variable = len(member.defines) == 1 and member.defines.islower() and member.names == {member.defines}
        if sets_variable and self.block.kind is BlockKind.TEXT and Tone.STANDING not in sentence.tones:
            return self.until(member, True, True)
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
            and member.tree.node.text not in (r"\sim", r"\in")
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
        if not conditional or member.sentence not in concluding:
            return END
        count = member.sentence
        # "In particular" draws on what went before, and so is under the same conditions.
        while count + 1 in concluding and _DRAWS_ON.match(" ".join(self.sentences[count + 1].texts)):
            if any(other.role in GRANTED and other.subjects & member.subjects for other in self.by_sentence[count + 1]):
                break
            count += 1
        return self.reached[count]

    def until(self, member: Assertion, passing: bool, in_paragraph: bool) -> int:
        count, concluded = member.sentence, False
        # "If $h = 0$ there is nothing to prove" is over at once. "Case $h = 0$. Then" is not.
        used = any(other.place > member.place and other.link for other in self.by_sentence[count])
        if passing and not used and len(self.sentences[count].words) - member.mention.place > 4:
            return self.reached[count]
        is_first_case = member.mention.mood is Mood.SUPPOSED and "first" in self.sentences[count].texts[:3]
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
            ends = ends or (is_first_case and not _NEXT.isdisjoint(sentence.texts[:2]))
            ends = ends or (member.pins and any(_frees(other, member) for other in self.by_sentence[later]))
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
        """Whether a proof may take up another direction here, as in an equivalence or with a fresh supposition."""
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

    def opposite_case(self, count: int) -> Link | None:
        """What `otherwise` stands for, if the block has had one case so far, which is one comparison."""
        cases = [each for each in self.members if each.mention.mood is Mood.CASE and each.sentence < count]
        link = cases[0].link if len(cases) == 1 else None
        if link is None or link.node is None or link.sign not in _OPPOSITES or count - cases[0].sentence > _NEAR:
            return None
        said = self.sentences[cases[0].sentence]
        if said.texts[:2] != ["if", FORMULA] or said.texts[2:3] not in ([","], ["then"]) or "and" in said.texts[3:5]:
            return None
        return link._replace(sign=_OPPOSITES[link.sign], node=link.node._replace(text=_OPPOSITES[link.sign]))

    def add_headed_case(self, count: int) -> None:
        """A heading such as "Case 2: the queue is empty" governs all that is claimed up to the next case."""
        sentence = self.sentences[count]
        if sentence.texts[:1] != ["case"] or self.block.kind is not BlockKind.PROOF:
            return
        later = self.block.sentences[self.block.sentences.index(count) + 1 :]
        inside = [count, *takewhile(lambda each: not _leaves(sentence, self.sentences[each]), later)]
        members = [member for each in inside for member in self.by_sentence[each]]
        claims = [member for member in members if member.link and member.role in CLAIMS]
        is_stated = any(member.link and member.role in GRANTED for member in members if member.sentence <= count + 1)
        if claims and not is_stated:
            case = self.unread_case(count, claims)
            case.last = self.reached[inside[-1]]
            self.members.append(case)

    def unread_case(self, count: int, claims: Sequence[Assertion]) -> Assertion:
        """It takes the place of the first of the claims that it governs."""
        model, names = claims[0], frozenset[str]().union(*(claim.names for claim in claims))
        mention = model.mention._replace(mood=Mood.CASE)
        case = Assertion(model.formula, mention, count, self.block, Role.SUPPOSITION, None, names)
        case.first, case.order = model.place, (model.place, -1)
        return case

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
        case = self.unread_case(count, claims)
        if sentence.texts[:1] in (["otherwise"], ["else"]) and (opposite := self.opposite_case(count)):
            case.link, case.tree = opposite, opposite.node and SyntaxTree(opposite.node)
            case.names = case.tree.names if case.tree else case.names
        case.last = self.reached[count] if self.block.kind is BlockKind.STATEMENT else self.until(case, True, True)
        case.last = max(case.last, self.reached[count])
        self.members.append(case)
