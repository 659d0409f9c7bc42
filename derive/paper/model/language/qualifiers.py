"""The words beside a relation that take something back: "for most $i$", "near the origin", "in distribution"."""

import re
from collections.abc import Sequence
from itertools import takewhile

from derive.paper.model.language.phrases import ADJECTIVES, CUES, SIGNS, Cue, Quality, word_set
from derive.paper.model.language.sentences import FORMULA, LITERATURE

_ANOTHER_SENSE = (
    r"(modulo|mod|up to (an?|the|some|([\w-]+ ){1,2}(terms|factors)|constants?|normali[sz]ation|signs?)"
    r"|on average|ignoring|neglecting|rounding|approximately|asymptotically|roughly|informally|heuristically"
    r"|stochastically|to (first|second|leading) order|(by|with the) convention|(this|that|it) would"
    r"|in (distribution|law|expectation|probability|absolute value|the limit|bits|percent|degrees|binary|base)"
    r"|in (the )?[\w-]+ (order|ordering|sense|arithmetic|semiring))\b"
)
"""The phrases after which a relation sign no longer means what it does alone."""
_HOLDS = r"((holds|only|is true|is valid) )*"
_TRAILING_SENSE = re.compile(rf"(, )?(\( )?{_HOLDS}{_ANOTHER_SENSE}")
_LEADING_SENSE = re.compile(rf"((then|so|thus|hence|but|and|that is) (, )?)?{_ANOTHER_SENSE}")
_BOUND = re.compile(
    r"\b((probability|chance) (of|that)( the event( that)?)?|(the|an) event( that| where)?"
    r"|(set|number|fraction|proportion|collection|class|family) of (all )?(\w+ )?\$ "
    r"(with|such that|for which|satisfying)|(first|last) (time|round|step) (that|when|at which)"
    r"|(?<!for )(?<!at )(many|most|few|several)|(runs?|loops?|continues?|repeats?|iterates?) while"
    r"|(drop|remov|relax|lift|weaken)\w* (\w+ ){1,2}(assumption|requirement|condition|restriction)( that| of)?)$"
)
"""What leads into a relation that only picks out an event, a set, a time or some members, or that is given up."""
_UNSURE = word_set("could might typically usually ideally")
_OTHERS = word_set(f"{LITERATURE} work works authors they al")
_ASSUMING = word_set(
    "assume assumes assumed require requires required consider considers considered sets takes uses used"
)

_IN_THE_TEXT = (
    r"@|\[cite\]|this|that|what|which|order|each|every|all|terms"
    r"|(the )?(following|above|last|previous|next|proof|definition|sequel|rest|event|equation|lemma|theorem|section)"
)
"""After "in" or "on", these name no region."""
_SOMEWHERE = re.compile(
    rf"{_HOLDS}(near|outside|inside|within|around|along|away|except|locally|eventually|until|infinitely often"
    rf"|almost everywhere|a\.e|\( resp|(on|in) (?!{_IN_THE_TEXT})|(, )?(provided|(as|so) long as|assuming) [^$]*$)"
)
_SOME = word_set("most many several almost least but except even odd large small other remaining sufficiently")
_UNRESTRICTED = (Quality.PLAIN, Quality.REAL, *SIGNS)
CONNECTIVES = word_set("hence thus then so next now finally however therefore but and ,")
_RESTRICTS = re.compile(
    r"(this|that|it|the above)( \w+)? (only )?(holds|applies|is (only )?(valid|true)) (only )?"
    r"(for|to|if|when|whenever|in|on|under|provided) (?!all|every|any|each|general)"
)
_ENDS = word_set(", ; : ( ) and then we that")

_AS_AN_EXAMPLE = re.compile(
    r"(, (say|like)|such as|\be\.g( ,)?|(examples|choices) (are|include)|^with (high )?probability[^$]*)( \$ and)?$"
)
_IN_A_CASE = re.compile(r"with probability|(, )?followed by|(if|when|whenever) (?!\$( [,;)]| and|$))")
_IN_A_SETTING = re.compile(r"in the ([\w-]+ ){1,3}(setting|case|regime|model) ,")
_CHANGES = re.compile(
    r"\b(chang|var[yi]|differ)\w* (\w+ ){0,2}(from (one )?(line|place|occurrence|appearance|instance)"
    r"|(between|across|at each|at different) (line|place|occurrence|appearance))"
)


def is_not_asserted(texts: Sequence[str], place: int, display: bool) -> bool:
    """Whether the relation at this place is meant in another sense, or only names an event, a set or another's view."""
    if _TRAILING_SENSE.match(" ".join(texts[place + 1 : place + 9])) or _LEADING_SENSE.match(" ".join(texts[:9])):
        return True
    lead = texts[max(0, place - 12) : place]
    is_cited = bool(_OTHERS.intersection(lead)) or "whereas" in texts[place:]
    is_theirs = is_cited and "we" not in lead and bool(_ASSUMING.intersection(lead))
    is_bound = bool(_BOUND.search(" ".join(lead))) and lead[-3:-2] not in (["on"], ["under"])
    return not display and (is_theirs or is_bound or bool(_UNSURE.intersection(lead)))


def holds_in_part(texts: Sequence[str], place: int, whole_space: bool) -> bool:
    """Whether words that no formula expresses say where it holds. `whole_space` is said of the next formula."""
    if texts[0] == "eventually":
        return True
    if _SOMEWHERE.match(" ".join(texts[place + 1 :])):
        return not (whole_space and texts[place + 2 : place + 3] == [FORMULA])
    first = len(list(takewhile(CONNECTIVES.__contains__, texts)))
    opening = max((at + 1 for at in range(place) if texts[at] == "that"), default=first)
    following = place + 1 + (texts[place + 1 : place + 2] in (["holds"], [","]))
    return any(_is_partial(texts, start, start == place + 1) for start in (opening, following))


def restricts_the_last(texts: Sequence[str]) -> bool:
    """As the sentence "This bound holds for $x > 0$" does."""
    return bool(_RESTRICTS.match(" ".join(texts[:9])))


def is_for_one_setting(texts: Sequence[str]) -> bool:
    """As a result is that opens with "in the noiseless case"."""
    return bool(_IN_A_SETTING.match(" ".join(texts[:7])))


def says_constants_change(texts: Sequence[str]) -> bool:
    """As "$C$ may change from line to line" does."""
    return bool(_CHANGES.search(" ".join(texts)))


def is_one_of_several(texts: Sequence[str], place: int) -> bool:
    """Whether a definition is only an example, or holds by chance or in a case that words alone describe."""
    lead, rest = " ".join(texts[:place]), " ".join(texts[place + 1 :])
    return bool(_AS_AN_EXAMPLE.search(lead) or _IN_A_CASE.match(rest))


def _is_partial(texts: Sequence[str], start: int, adjoins: bool) -> bool:
    """As "for all even $t$", "for each active arm $i$" and "for spam" are. The word before a symbol may be any noun."""
    if texts[start : start + 1] != ["for"] or texts[start + 1 : start + 2] == ["some"]:
        return False
    words = list(takewhile(lambda text: text != FORMULA and text not in _ENDS, texts[start + 1 :]))
    symbol, *after = texts[start + 1 + len(words) :][:2] or [""]
    if symbol != FORMULA:
        is_idle = CUES.at(texts, start)[0] is Cue.IDLE or bool({"all", "every", "each", "any"} & set(words))
        return adjoins and (bool(_SOME.intersection(words)) or not is_idle)
    is_qualified = bool(_SOME.intersection([*words, *after]))
    return is_qualified or any(ADJECTIVES.at(words, at)[0] not in _UNRESTRICTED for at in range(len(words) - 1))
