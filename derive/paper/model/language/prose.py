"""The mood in which a sentence puts each of its formulas: defined, supposed, claimed, questioned.

A sentence has a main clause and subordinate ones. A cue from the table of phrases opens either, and a comma or the next
main verb closes a subordinate one. Where the words leave it open, a formula is claimed, since a claim is then checked
and a supposition never is.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from derive.paper.model.language.phrases import ADJECTIVES, CUES, TONES, Cue, Quality, Tone
from derive.paper.model.language.qualifiers import is_not_asserted
from derive.paper.model.language.sentences import FORMULA, Sentence


class Mood(Enum):
    DEFINED = auto()
    CHOSEN = auto()
    """It gives a value to a symbol, which may be in use already."""
    NAMED = auto()
    """It is a definition if its name is new."""
    SUPPOSED = auto()
    CASE = auto()
    RANGE = auto()
    REASON = auto()
    CLAIMED = auto()
    PROMISED = auto()
    """It is about something that is said to exist."""
    ANNOUNCED = auto()
    POSED = auto()
    DOUBTED = auto()
    TERM = auto()
    """It explains a term, as in "we say that f is smooth if"."""


class Mention(NamedTuple):
    """A formula in its sentence."""

    formula: int
    place: int
    """Among the words of the sentence."""
    mood: Mood
    cue: Cue | None
    direct: bool
    """Whether no more than a short noun phrase, or a list of formulas, stands between the cue and the formula."""


class Looks(NamedTuple):
    """What the grammar must know of a formula."""

    display: bool
    relation: bool
    simple: bool
    """Whether it only names, bounds or defines a symbol."""


_MAIN = {
    Cue.DEFINE: Mood.DEFINED, Cue.CHOOSE: Mood.CHOSEN, Cue.NAME: Mood.NAMED, Cue.SUPPOSE: Mood.SUPPOSED,
    Cue.CONCLUDE: Mood.CLAIMED, Cue.ANNOUNCE: Mood.ANNOUNCED, Cue.POSE: Mood.POSED, Cue.TERM: Mood.TERM,
}  # fmt: skip
_SUBORDINATE = {
    Cue.WHERE: Mood.DEFINED, Cue.GIVEN: Mood.SUPPOSED, Cue.SETTING: Mood.CHOSEN, Cue.SUCH_THAT: Mood.SUPPOSED,
    Cue.CASE: Mood.CASE, Cue.RANGE: Mood.RANGE, Cue.REASON: Mood.REASON,
}  # fmt: skip
_UNASSERTED = (Mood.ANNOUNCED, Mood.POSED, Mood.TERM)
_GLUE = (FORMULA, ",", "and", "that", ":", "-", "all", "any", "every", "each", "some", "instead", "now")
_NAMING_ENDS = ("as", "by", "be", "follows", "is", "are")
_IF_SO = re.compile(r"((will )?(holds?|occurs?|happens?) |is true )?(only )?(if|when|whenever)\b")
_SHORT = 3


def mentions(sentence: Sentence, looks: Callable[[int], Looks], following: Sentence | None) -> list[Mention]:
    """`following` is the next sentence, which may call this one false."""
    found = list(_Clauses(sentence, looks).mentions())
    texts = sentence.texts
    refuted = following and following.texts[:1] in (["this"], ["that"], ["which"], ["but"], ["however"], ["of"])
    refuted = refuted and following and Tone.DOUBT in TONES.found_in(following.texts[:8])
    listed = _cue_of_items(sentence.lead) if sentence.opens_paragraph else None
    for count, mention in enumerate(found):
        if listed is Cue.SUPPOSE and mention.mood is Mood.CLAIMED and mention.cue is not Cue.CONCLUDE:
            mention = found[count] = mention._replace(mood=Mood.SUPPOSED, cue=listed)
        before, after = texts[max(0, mention.place - 30) : mention.place], texts[mention.place + 1 :]
        said = TONES.found_in(before)
        is_display = looks(mention.formula).display
        if mention.mood in (Mood.CASE, Mood.RANGE, Mood.DEFINED) or mention.cue is Cue.SUPPOSE:
            doubted = False
        else:
            doubted = Tone.DOUBT in said or Tone.DOUBT in TONES.found_in(after[:10]) or bool(refuted)
        alternative = before[-1:] == ["or"] or "or" in after[:1] or after[:2] == [",", "or"]
        equivalent = CUES.at(after, 0)[0] is Cue.POSE and after[0] in ("iff", "if", "only")
        clause = before[max((place for place, text in enumerate(before) if text in (",", ";", "then")), default=0) :]
        negated = not is_display and Tone.NEGATION in TONES.found_in(clause)
        is_qualified = looks(mention.formula).relation and is_not_asserted(texts, mention.place, is_display)
        cases = [other for other in found[count + 1 :] if other.mood is Mood.CASE]
        if not is_display and mention.mood is Mood.CLAIMED and _IF_SO.match(" ".join(after[:5])):
            is_qualified |= (
                not any(looks(other.formula).relation for other in cases) and looks(mention.formula).relation
            )
        is_qualified |= listed is Cue.POSE and mention.mood is Mood.CLAIMED and mention.cue is not Cue.CONCLUDE
        if doubted:
            found[count] = mention._replace(mood=Mood.DOUBTED)
        elif alternative or equivalent or negated or is_qualified:
            found[count] = mention._replace(mood=Mood.POSED)
    return found


def _cue_of_items(lead: Sequence[str]) -> Cue | None:
    """SUPPOSE for a list of suppositions, and POSE for one of alternatives or of the conditions of some claim."""
    cue = None
    for place in range(len(lead)):
        found = CUES.at(lead, place)[0]
        if found in (Cue.POSE, Cue.TERM) or (found is Cue.CASE and place and cue is not Cue.SUPPOSE):
            cue = Cue.POSE
        elif found is Cue.CONCLUDE or (found is Cue.SUPPOSE and cue is not Cue.POSE):
            cue = found
        elif lead[place] == "," and cue is Cue.SUPPOSE:
            cue = None
    return cue


def follows_event(mention: Mention, sentence: Sentence) -> bool:
    """Whether the formula stands after "on" or "on the event"."""
    return mention.cue is Cue.CASE and sentence.texts[mention.place - 1 : mention.place] in (["on"], ["event"])


class _Clauses:
    def __init__(self, sentence: Sentence, looks: Callable[[int], Looks]) -> None:
        self.words, self.texts, self.looks = sentence.words, sentence.texts, looks
        self.main: tuple[Mood, Cue | None, int] = (Mood.CLAIMED, None, 0)
        self.clause: tuple[Mood, Cue | None, int] | None = None
        self.complete = False
        """Whether the main clause has had a formula."""
        self.promises = False
        """Whether the sentence has said that something exists. What it is said to come `with` is then claimed."""

    def mentions(self) -> Iterator[Mention]:
        place = 0
        while place < len(self.words):
            cue, length = CUES.at(self.texts, place)
            length -= self.texts[place + length - 1] == FORMULA and length > 1
            if cue is not None:
                self.take(cue, place, place + length)
            elif self.texts[place] == FORMULA:
                yield self.mention(place)
            elif self.texts[place] == ";":
                self.clause, self.main = None, self.main if self.goes_on(place) else (Mood.CLAIMED, None, place)
            elif self.texts[place] in (",", ":") and self.clause and not self.goes_on(place):
                self.clause = None
            for inner in range(place + 1, place + length):
                if self.texts[inner] == FORMULA:
                    yield self.mention(inner)
            place += length

    def take(self, cue: Cue, start: int, end: int) -> None:
        mood, after_comma = self.main[0], self.texts[start - 1 : start] == [","]
        word, after_article = self.texts[start], self.texts[start - 1 : start] == ["the"]
        is_noun = (word == "input" and start) or (after_article and cue in (Cue.CONCLUDE, Cue.STATE))
        if is_noun or (word == "by" and mood is Mood.DEFINED and not self.complete):
            return  # In "define f by" no reason follows.
        if (
            mood is Mood.TERM
            or (mood in _UNASSERTED and cue in (Cue.STATE, Cue.SATISFY, Cue.EXIST, Cue.SUCH_THAT))
            or (mood in _UNASSERTED and cue is Cue.NAME and not self.complete)
            or cue is Cue.CONCLUDE
            and mood in _UNASSERTED
            and self.texts[start] in ("then", "implies")
        ):
            self.clause = None
        elif self.texts[start] == "then" and mood is Mood.SUPPOSED and not self.complete and self.is_in(Mood.CASE):
            self.clause = None  # In "assume that if a then b", all of it is assumed.
        elif (
            cue in (Cue.WHERE, Cue.SUCH_THAT, Cue.GIVEN) and self.is_in(Mood.RANGE) and self.texts[start - 1] == FORMULA
        ):
            self.clause = (Mood.RANGE, cue, end)  # In "every v with a", a is part of the range.
        elif cue is Cue.POSE and word.startswith("sol") and self.main[1] is Cue.DEFINE and not self.clause:
            self.main = (Mood.SUPPOSED, Cue.SATISFY, end)  # As in "let v solve a".
        elif cue in _MAIN:
            self.main, self.clause, self.complete = (_MAIN[cue], cue, end), None, False
        elif cue is Cue.EXIST and word == "for" and mood is Mood.DEFINED:
            self.clause = (Mood.SUPPOSED, cue, end)  # In "let a < c for some c > 0", all of it is granted.
        elif cue is Cue.EXIST and mood is not Mood.SUPPOSED and not (self.clause and self.clause[0] is Mood.CASE):
            promised = (Mood.PROMISED, cue, end)
            self.promises |= self.texts[start] != "for"
            self.main, self.clause = (self.main, promised) if self.texts[start] == "for" else (promised, None)
        elif cue is Cue.SUCH_THAT and (mood is Mood.PROMISED or (after_comma and mood is Mood.CLAIMED)):
            self.clause = None
        elif cue in _SUBORDINATE:
            self.clause = (_SUBORDINATE[cue], cue, end)
        elif cue is Cue.SATISFY and mood in (Mood.DEFINED, Mood.CHOSEN) and self.texts[start] == "satisfy":
            self.main, self.clause = (Mood.SUPPOSED, cue, end), None
        elif cue in (Cue.STATE, Cue.SATISFY):
            self.verb(start, end)

    def is_in(self, mood: Mood) -> bool:
        return self.clause is not None and self.clause[0] is mood

    def verb(self, start: int, end: int) -> None:
        """`We have` belongs to a supposition or a case that has no formula yet, and else opens a claim."""
        own = self.texts[start - 1 : start] in (["we"], ["one"], ["it"]) or self.texts[start] == "satisfies"
        if self.clause and self.clause[0] in (Mood.CASE, Mood.SUPPOSED, Mood.REASON):
            if not own or FORMULA not in self.texts[self.clause[2] : start - 1]:
                return
        elif not own and self.texts[start] in ("has", "have", "holds", "hold"):
            return
        self.clause = None
        moves_on = self.complete and self.texts[start] != "satisfies"
        if self.main[0] is not Mood.PROMISED and (self.main[0] is not Mood.SUPPOSED or moves_on):
            self.main = (Mood.CLAIMED, Cue.STATE, end)

    def goes_on(self, comma: int) -> bool:
        """Whether a comma only divides the items of a list, as in "if a, b and c, then"."""
        rest = self.texts[comma + 1 :]
        skipped = rest[:1] == ["and"]
        if rest[skipped : skipped + 1] != [FORMULA]:
            said = self.texts[self.clause[2] : comma] if self.clause else [FORMULA]
            adjectives = ADJECTIVES.at(rest, int(skipped))[0] not in (None, Quality.PLAIN) if rest[skipped:] else False
            return not said or (FORMULA not in said and adjectives)
        following = self.looks(self.words[comma + 1 + skipped].formula)
        clause = self.clause or self.main
        if (clause[0] is Mood.CASE and "then" in rest) or (following.display and self.defines_in_displays(comma - 1)):
            return True
        claimed = any(self.looks(word.formula).relation for word in self.words[:comma] if word.formula >= 0)
        trailing = claimed and clause[1] is Cue.WHERE and self.texts[0] != "with"
        more = any(text in (FORMULA, "we", "then") for text in rest[skipped + 1 :])
        return (
            not following.display
            and following.simple
            and (more or trailing or self.main[0] in (Mood.SUPPOSED, Mood.DEFINED, Mood.CHOSEN))
        )

    def defines_in_displays(self, place: int) -> bool:
        """Whether this word is a display after "where". One that follows it at once goes on defining."""
        formula = self.words[place].formula
        return self.clause is not None and self.clause[1] is Cue.WHERE and formula >= 0 and self.looks(formula).display

    def mention(self, place: int) -> Mention:
        looks = self.looks(self.words[place].formula)
        if self.clause and looks.display and not self.reaches_display(place):
            self.clause = None
        mood, cue, start = self.clause or self.main
        between = [text for text in self.texts[start:place] if text not in _GLUE]
        direct = len(between) <= (0 if looks.display else _SHORT) or between[-1] in (*_NAMING_ENDS, "let")
        if not self.clause:
            if (
                looks.display
                and self.complete
                and mood in (Mood.DEFINED, Mood.CHOSEN)
                and "and" not in self.texts[start:]
            ):
                direct = bool(between) and between[-1] in _NAMING_ENDS
            is_described = between[:1] not in ([], ["in"], ["at"]) or self.texts[place + 1 : place + 2] == ["is"]
            self.complete |= looks.relation or (mood is Mood.SUPPOSED and is_described)
        elif self.main[0] in _UNASSERTED and mood is not Mood.DEFINED:
            mood = self.main[0] if mood is not Mood.RANGE else mood
        elif self.promises and mood in (Mood.DEFINED, Mood.SUPPOSED) and cue is not Cue.GIVEN:
            mood = Mood.PROMISED if self.texts[start - 1] == "with" else mood
        elif cue is Cue.WHERE and not looks.simple and self.qualifies(start - 1):
            mood = Mood.SUPPOSED
        if mood is Mood.CLAIMED and not looks.relation and self.texts[max(0, place - 2) : place - 1] == ["every"]:
            return Mention(self.words[place].formula, place, Mood.RANGE, Cue.RANGE, True)  # "Every policy $p$ has".
        if cue is Cue.RANGE and not looks.simple:
            self.clause = None
            return self.mention(place)
        if cue is Cue.RANGE and self.is_a_time(start, place):
            self.clause = None
        return Mention(self.words[place].formula, place, mood, cue, direct)

    def qualifies(self, opening: int) -> bool:
        """As the `with` of "let $X$ be a random variable with ..." does, where no comma sets it apart."""
        is_granting = self.main[0] in (Mood.DEFINED, Mood.SUPPOSED) and self.main[1] is not Cue.NAME
        return is_granting and self.texts[opening] == "with" and self.texts[opening - 1] not in (",", FORMULA)

    def is_a_time(self, start: int, place: int) -> bool:
        """As in "at round $t$", which says when, and puts no range on what follows."""
        is_bare = place == start and not self.looks(self.words[place].formula).relation
        return is_bare and self.texts[max(0, place - 2)] == "at" and self.texts[place - 1] not in _GLUE

    def reaches_display(self, place: int) -> bool:
        """`For all $n$ [display]` and `Taking logarithms [display]` claim their displays."""
        assert self.clause
        mood, cue, start = self.clause
        between = self.texts[start:place]
        if cue is Cue.SUCH_THAT or not [text for text in between if text not in ("that", ":")]:
            return mood is not Mood.RANGE
        if self.defines_in_displays(place - 1 - (self.texts[place - 1] == ",")):
            return True
        stated = any(self.looks(word.formula).relation for word in self.words[start:place] if word.formula >= 0)
        named = cue is Cue.WHERE and ((between[-1] in _NAMING_ENDS and not stated) or FORMULA not in between)
        return named or (between[-1] == "and" and mood is not Mood.RANGE)
