"""How far a fact reaches when words alone say where it holds: "under the null hypothesis", "on the event $E$".

No formula states such a setting, so nothing can be proved about it. A fact is used freely while the text stays in its
setting, is withheld from a step that names another, and makes a step conditional once the text may have moved on.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from functools import cache
from itertools import takewhile
from typing import NamedTuple

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.language.phrases import Cue, Tone, word_set
from derive.paper.model.language.prose import follows_event
from derive.paper.model.language.qualifiers import CONNECTIVES
from derive.paper.model.language.sentences import FORMULA, Sentence, Word
from derive.paper.model.roles import Assertion, Role
from derive.paper.model.trees import DEFINING

_PLACING = word_set("in under on at for with during before after between outside")
_PHASES = word_set("initially elsewhere afterwards")
_CLAUSE_STARTS = word_set("; while whereas")
_NO_SETTING = word_set(
    "@ particular fact words that which turn addition hand order example instance simplicity convenience "
    "some term terms part inequality bound sum side factor probability such these both summary total"
)
"""The words of idioms, and those for a piece of a formula."""
_EVERY = word_set("all any each every general")
_NAMES_A_SETTING = re.compile(r"\b(setting|case|regime|phase|choice|scenario|figure|experiment|initially)s?\b")
_MOVES_ON = re.compile(r"\b((turn|move( on)?|switch|pass) to|instead|(in|by) contrast)\b")
_PIECES = word_set("term terms bound bounds inequality part step claim sum")
_ON_AN_EVENT = re.compile(r"(\w+ (, )?)?(on|under) (the (\w+ )?event )?(?=\$)")
_WIDER = re.compile(r"\^\{?(\\\w+ ?\{?)?[cC]\b|\\(complement|bar|overline|neg|cup)(?![a-z])")
_ENTERS_AN_EVENT = re.compile(r"\b(condition|conditioning|work|working|assume|suppose) (\w+ ){0,4}event\b")


class Reach(Enum):
    INSIDE = auto()
    DOUBTFUL = auto()
    OUTSIDE = auto()


class _Before(NamedTuple):
    """What a block has said up to one of its sentences. Each number is that of the last such sentence, or -1."""

    paragraph: int = -1
    heading: int = -1
    """A few words that open a paragraph, as "Small steps." does."""
    setting: int = -1
    turn: int = -1
    """One that moves on to something else."""
    in_an_event: bool = False


class Settings:
    def __init__(self, reader: AssertionReader) -> None:
        self.sentences, self.formulas = reader.sentences, reader.formulas
        self._setting = cache(self._setting_of)
        self._before: list[_Before] = []
        latest: dict[PaperBlock, _Before] = defaultdict(_Before)
        for count in range(len(self.sentences)):
            block = reader.structure.homes[count]
            latest[block] = self._after(latest[block], count, block.kind)
            self._before.append(latest[block])

    def _after(self, said: _Before, count: int, kind: BlockKind) -> _Before:
        sentence = self.sentences[count]
        text, is_short = " ".join(sentence.texts), len(sentence.words) < 4 and not sentence.formulas
        in_an_event = said.in_an_event and not (sentence.opens_paragraph and kind is BlockKind.TEXT)
        return _Before(
            count if sentence.opens_paragraph else said.paragraph,
            count if sentence.opens_paragraph and is_short else said.heading,
            count if self._phrase(sentence.words) else said.setting,
            count if _MOVES_ON.search(text) else said.turn,
            in_an_event or bool(_ENTERS_AN_EVENT.search(text)),
        )

    def reach(self, fact: Assertion, step: Assertion) -> Reach:
        if fact.block is not step.block:
            return Reach.DOUBTFUL if self._is_from_afar(fact, step) else Reach.INSIDE
        theirs, ours = self._setting(fact), self._setting(step)
        then, now = self._before[fact.sentence], self._before[step.sentence]
        if _EVERY.intersection(theirs) or theirs == ours != () or ("this" in ours and ours[0] != "outside"):
            return Reach.INSIDE
        if theirs and ours:
            return Reach.OUTSIDE
        if then.heading >= 0 and _are_rivals(self.sentences[then.heading], self.sentences[now.heading]):
            return Reach.DOUBTFUL if fact.role is Role.DEFINITION else Reach.OUTSIDE
        if (theirs or ours) and now.turn > fact.sentence:
            return Reach.DOUBTFUL
        has_left = now.paragraph > fact.sentence or now.setting > fact.sentence
        return Reach.DOUBTFUL if has_left and _NAMES_A_SETTING.search(" ".join(theirs)) else Reach.INSIDE

    def _is_from_afar(self, fact: Assertion, step: Assertion) -> bool:
        """Whether the running text of another section has it, and not as a plain definition.

        Any of the words round it may have tied it to a special case, so it is not enough that none was seen to.
        """
        if fact.block.kind is not BlockKind.TEXT or fact.block in step.block.enclosing or not fact.link:
            return False
        if Tone.STANDING in self.sentences[fact.sentence].tones:
            return False
        is_explicit = fact.link.sign in DEFINING or fact.mention.cue is Cue.DEFINE or fact.formula.display
        is_plain = is_explicit and not _NAMES_A_SETTING.search(" ".join(self._setting(fact)))
        return fact.role is Role.CLAIM or (bool(fact.defines) and not is_plain)

    def _setting_of(self, each: Assertion) -> tuple[str, ...]:
        """That of its own clause, or else that of its sentence."""
        words = self.sentences[each.sentence].words
        start = max((at + 1 for at in range(each.mention.place) if words[at].text in _CLAUSE_STARTS), default=0)
        return self._phrase(words[start:]) or self._phrase(words)

    def _phrase(self, words: Sequence[Word]) -> tuple[str, ...]:
        """The words with which a clause says what it is about, as in "under $H_0$" and "for SGD"."""
        while words and words[0].text in CONNECTIVES:
            words = words[1:]
        texts = list(takewhile(lambda text: text not in (",", "we"), (word.text for word in words[:6])))
        if texts[:1] and texts[0] in _PHASES:
            return (texts[0],)
        symbols = [
            word for word in words[: len(texts)] if word.formula >= 0 and not self.formulas[word.formula].display
        ]
        is_a_range = (texts[1:2] == [FORMULA] and texts[0] != "under") or (symbols and _EVERY.intersection(texts))
        texts = texts[: texts.index(FORMULA, 2)] if FORMULA in texts[2:] else texts
        if not texts[1:] or texts[0] not in _PLACING or is_a_range or _NO_SETTING.intersection(texts):
            return ()
        return tuple(self._typed(word) for word in words[: len(texts)])

    def _typed(self, word: Word) -> str:
        return "".join(self.formulas[word.formula].latex.split()) if word.formula >= 0 else word.text

    def is_off_its_event(self, fact: Assertion, step: Assertion) -> bool:
        """Whether the step is on the complement of the fact's event, or on its union with something."""
        theirs, ours = self._event(fact), self._event(step)
        return bool(theirs) and theirs in ours and bool(_WIDER.search(ours.replace(theirs, "")))

    def _event(self, each: Assertion) -> str:
        """The $E$ of a sentence that opens with "on the event $E$"."""
        sentence = self.sentences[each.sentence]
        found = _ON_AN_EVENT.match(" ".join(sentence.texts[:8]))
        return self._typed(sentence.words[found[0].count(" ")]) if found else ""

    def is_by_chance(self, fact: Assertion) -> bool:
        """Whether it is said to hold only with some probability, or on an event."""
        sentence = self.sentences[fact.sentence]
        on_an_event = "event" in sentence.texts[:5] and sentence.texts[0] in ("on", "except", "under", "conditioned")
        on_an_event |= sentence.texts[:2] == ["on", FORMULA]
        # Equations are mostly algebra, which needs no event.
        on_an_event |= self._before[fact.sentence].in_an_event and bool(fact.link and fact.link.sign != "=")
        is_likely = on_an_event or Tone.CHANCE in sentence.tones or follows_event(fact.mention, sentence)
        return is_likely and not fact.defines


def _are_rivals(first: Sentence, second: Sentence) -> bool:
    """As "Small steps." and "Large steps." are. "First term." and "Second term." are parts of one argument."""
    one, other = first.texts, second.texts
    return 1 < len(one) == len(other) and one != other and one[-1] == other[-1] and one[-1] not in _PIECES
