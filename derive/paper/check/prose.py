"""What the sentence around a formula says about it.

English is only skimmed, for the words with which authors assume, conclude and announce. A misreading can add a
hypothesis, which is then listed, or hold back a flag. It never raises one.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from derive.paper.model.parts import FORMULA_MARK, Formula


def _words(text: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(word.replace('_', ' ') for word in text.split())})\b", re.IGNORECASE)


_DEFINING = r"let letting defin\w+ denot\w+ set setting put write where with"
_ASSUMING = (
    r"suppos\w+ assum\w+ if given(?!_by) fix take choos\w+ pick consider such_that s\.t for whenever when provided "
    r"satisfying subject_to as_long_as requir\w+"
)
_CONCLUDING = (
    r"then have has holds? gets? obtains? thus hence therefore so impl(?:y|ies) gives? yields? follows note see "
    r"find conclude becomes? since because"
)
_CUES = _words(f"(?P<defined>{'|'.join(_DEFINING.split())}) (?P<assumed>{'|'.join(_ASSUMING.split())}) {_CONCLUDING}")
_NAMING = _words(r"defined defines? denotes? definition called say update\w* iterat\w+ recursion recurrence")
_APPLYING = _words(
    r"by_(?:the|our|its|definition) using from unroll\w* apply\w* plugg?\w* substitut\w+ iterating expand\w*"
)
_ANNOUNCING = _words(r"show prove verify check establish claims? goal")
_POSING = _words(
    r"either unless would whether iff only_if equivalent\w* solv\w+ hope wants? wish suffices enough needs?"
)
_DOUBTING = _words(
    r"false fails? wrong\w* incorrect\w* mistake\w* tempt\w+ absurd impossible contradict\w+ equality_holds "
    r"(?:not|never|cannot|no)_(?:\w+_){0,3}(?:true|hold|have|case|conclude|follow|imply|expect|mean|such|necessarily)"
)
_NEGATING = _words(r"not never cannot no otherwise instead")
_EXEMPLIFYING = _words(r"for_example for_instance e\.g such_as")
_UNIVERSAL = _words(r"all every any each arbitrary")
_RESTRICTING = _words(
    r"unit normali[sz]ed orthogonal orthonormal perpendicular independent uncorrelated i\.?i\.?d optim(?:al|um|izer) "
    r"m(?:in|ax)imi[sz]\w+ m(?:in|ax)imum solutions? solves? roots? eigen\w+ stationary critical fixed_point even odd "
    r"prime large small cent(?:e?red|ered) mean idempotent projection commut\w+ diagonal binary indicator conjugate "
    r"probabilit\w+ distribut\w+ weights interval between bounded at_most at_least less greater negative complex "
    r"equal\w* sums?_to symmetric definite monoton\w+ (?:de|in)creasing linear periodic unbiased simplex ball sphere"
)
_PROPERTIES = {
    "strongly_convex": rf"{FORMULA_MARK}\W*strongly[ -]convex",
    "smooth": rf"{FORMULA_MARK}\W*smooth",
    "lipschitz": rf"{FORMULA_MARK}\W*lipschitz(?: continuous)?(?! gradient)",
    "psd": r"positive semi-?definite|psd|covariance matri(?:x|ces)",
    "pd": r"positive[ -]definite",
    "symmetric": r"symmetric(?= matri|\W*$| and)",
    "orthogonal": r"orthogonal(?= matri)",
    "convex": r"(?<!non-)(?:strictly |strongly )?convex(?! set| comb| hull| subset| in\b)",
    "concave": r"(?<!log-)concave(?! in\b)",
    "nonnegative": r"non-?negative",
    "positive": r"positive",
    "natural": r"natural numbers?",
    "integer": r"integers?",
    "random": r"random variables?",
    "random vector": r"random vectors?",
    "vector": r"vectors?",
    "matrix": r"matrix|matrices",
}
# A prefix or an adverb may undo a property, as in "skew-symmetric" and "weakly convex".
_UNQUALIFIED = r"(?<!\w)(?<!\w-)(?<!non )(?<!skew )(?<!anti )(?<!weakly )(?<!nearly )(?<!almost )(?<!necessarily )"
_PROPERTY = re.compile("|".join(rf"{_UNQUALIFIED}({pattern})\b" for pattern in _PROPERTIES.values()), re.IGNORECASE)
_PLAIN = _words(
    "a an the and any some two three arbitrary given fixed real reals valued numbers? constants? scalars? points? "
    "functions? sequences? across all parameters? differentiable continuous continuously twice of in also"
)
_PROMISING = re.compile(r"^(?:(?!\b(?:suppose|assume|if|let)\b).)*\bthere (?:exists?|is|are)\b", re.IGNORECASE)
_HARMLESS = _words(
    r"iterat\w+ updat\w+ output\w* generated produced step_?sizes? learning_rates? number denot\w+ defined"
)
_LINKING = _words(r"by of in to on at from with is are be and that than as")
_CLAUSE = re.compile(
    rf" ?(?:that |which )?(?:with|has|have|having|lies?|sums?|solves?|commutes?|m(?:in|ax)imi[sz]es) "
    rf"[^{FORMULA_MARK},.;:]*"
)
_PREDICATE = re.compile(
    rf" ?(?:is|(?:(?:,|and|, and) {FORMULA_MARK} ?)*(?:be|are)) ((?:{FORMULA_MARK}(?= ?-)|[^{FORMULA_MARK},.;:])*)"
)
_ATTRIBUTE = re.compile(rf"\b(?:an?|any|the|every|each|all|some|two|for) ((?:(?:{FORMULA_MARK}-)?[\w-]+ ){{1,4}})$")
_LISTED = rf"(?:(?:,|and|, and|, ?\.+ ?,) ?{FORMULA_MARK} ?)*"
_NOUN_PHRASE = rf"((?:(?!\b(?:and|then|so) {FORMULA_MARK})[^,.;:])*)"
_SAID_AFTER = re.compile(
    rf" ?{_LISTED}(?:is|are|be|denotes?|represents?|stands? for|for(?= the )|,?(?= ?an? )) ?\b{_NOUN_PHRASE}"
)
_SAID_IN_SHORT = re.compile(rf" ?(?=the |two )\b{_NOUN_PHRASE}")
_SAID_BEFORE = re.compile(rf"((?:[\w-]+ ){{0,3}}[\w-]+),? (?:{FORMULA_MARK}(?:,| and|, and) )*$")
_MARKUP = re.compile(r"\\(?:\w*(?:label|ref|cite\w?)|index|footnote)\*?\{[^{}]*\}|\]\([^()]*\)|\\[a-zA-Z]+|[{}*_\[\]]")
_STOP = re.compile(r"(?<!\b[a-z])(?<!\bEq)(?<!\bcf)(?<!\bresp)[.?!](?:\s+|$)|。|\\item\b")
_ENDS_SENTENCE = re.compile(r"(?<!\\right)\.\s*(?:\\(?:end|label|tag)\{[^{}]*\}|\\[a-zA-Z]+|[\\\s}])*$")
_REFERENCE = re.compile(r"\\\w*ref\*?\{([^{}]*)\}|:eqref:`([^`]*)`|\{eq\}`([^`]*)`", re.IGNORECASE)


class Property(NamedTuple):
    """What is said in words of the symbols of a formula: a kind, or `smooth` and the like with their constant."""

    word: str
    constant: str = ""


class Mention(NamedTuple):
    """A formula in its sentence."""

    formula: Formula
    sentence: int
    """How many sentences come before its own."""
    role: str
    """defined, assumed, asserted, announced (yet to be shown), posed (as a question) or doubted (perhaps false)."""
    promised: bool
    """Whether it describes something whose existence the sentence concludes."""
    named: bool
    """Whether the sentence speaks of a definition or an update rule."""
    passing: bool
    """Whether it holds only within its sentence, as in an example or after `if`."""
    universal: bool
    properties: tuple[Property, ...]
    restricted: bool
    """Whether words that were not understood put a condition on it, such as `a unit vector`."""
    described: bool
    """Whether it is said to be something that was not understood, and is more than an iterate or a step size."""
    references: tuple[str, ...]
    """The labels that its sentence cites."""
    words: tuple[str, str]
    """The words just before it, and those that say what it is: `the matrix` and `invertible`."""


def mentions(formulas: Sequence[Formula]) -> list[Mention]:
    found: list[Mention] = []
    serial = 0
    for members, texts in _sentences(formulas):
        serial += max(1, len(_STOP.findall(members[0].before)))
        for place in range(len(members)):
            mention = _mention(members, place, texts, serial)
            # In "v is orthogonal to u", the condition is on u as well.
            if place and not re.search(r"[,;:]|\b(?:and|then)\b", texts[place]):
                last = found[-1]
                mention = mention._replace(
                    restricted=mention.restricted or last.restricted, described=mention.described or last.described
                )
            found.append(mention)
    return found


def references(text: str) -> tuple[str, ...]:
    return tuple(label.strip() for found in _REFERENCE.findall(text) for label in "".join(found).split(","))


def _sentences(formulas: Sequence[Formula]) -> Iterator[tuple[list[Formula], list[str]]]:
    """The formulas of each sentence, and the prose before, between and after them."""
    members: list[Formula] = []
    texts: list[str] = []
    for previous, formula in pairwise([None, *formulas, None]):
        if previous is not None:
            ends = previous.display and (_ENDS_SENTENCE.search(previous.latex) or re.match(r"\s*[A-Z]", previous.after))
            parts = _STOP.split(previous.after, maxsplit=1)
            texts.append("" if ends else parts[0])
            if formula and formula.scopes == previous.scopes and not ends and len(parts) == 1:
                members.append(formula)
                continue
            yield members, texts
        if formula is not None:
            members, texts = [formula], [_STOP.split(formula.before)[-1]]


def _mention(members: list[Formula], place: int, texts: list[str], serial: int) -> Mention:
    near = range(max(0, place - 12), min(len(texts), place + 12))
    plain = [re.sub(r"[\s~]+", " ", _MARKUP.sub("", texts[each])) for each in near]
    lead = FORMULA_MARK.join(plain[: place + 1 - near.start])
    tail = FORMULA_MARK.join(plain[place + 1 - near.start :])
    formula = members[place]
    cues = list(_CUES.finditer(lead))
    role = (cues[-1].lastgroup or "asserted") if cues else "asserted"
    if formula.display and role != "asserted" and _has_moved_on(lead[cues[-1].start() :]):
        role = "asserted"
    supposed = role == "assumed" and re.search("contradiction", lead)
    if (_DOUBTING.search(lead[-160:]) and not supposed) or _DOUBTING.search(tail[:60] if formula.display else ""):
        role = "doubted"
    elif (
        _POSING.search(lead[-160:])
        or re.search(r"\bor $", lead)
        or re.match(r",? (?:or|iff|if and only if)\b", tail)
        or not formula.display
        and _NEGATING.search(lead)
    ):
        role = "posed"
    elif _ANNOUNCING.search(lead):
        role = "announced"

    properties, rest = [], ""
    phrases = []
    if predicate := _PREDICATE.match(tail):
        phrases.append((predicate[1], place + 1 + tail.count(FORMULA_MARK, 0, predicate.start(1))))
    if (attribute := _ATTRIBUTE.search(lead[-80:])) and not _LINKING.search(attribute[1]):
        phrases.append((attribute[1], place - attribute[1].count(FORMULA_MARK)))
    for phrase, first in phrases if not tail.lstrip().startswith("-") else ():
        phrase = re.split(r"\b(?:such|with|that|then|on|for|where|if|not|or)\b", phrase)[0]
        for found in _PROPERTY.finditer(phrase):
            constant = (
                members[first + phrase.count(FORMULA_MARK, 0, found.start())] if FORMULA_MARK in found[0] else None
            )
            properties.append(
                Property(list(_PROPERTIES)[(found.lastindex or 1) - 1], constant.latex if constant else "")
            )
        rest += _PLAIN.sub("", _PROPERTY.sub("", phrase))
    if clause := _CLAUSE.match(tail):
        rest += " " + _PROPERTY.sub("", clause[0])
    named = bool(_NAMING.search(lead)) and not _APPLYING.search(lead)
    return Mention(
        formula,
        serial,
        role,
        promised=bool(_PROMISING.search(re.split(r"\bthen\b", lead, flags=re.IGNORECASE)[-1])),
        named=named,
        passing=bool(_EXEMPLIFYING.search(lead) or re.search(r"\b(?:if|when|whenever)\b", lead, re.IGNORECASE)),
        universal=bool(_UNIVERSAL.search(f"{lead} {tail}")),
        properties=tuple(properties),
        restricted=bool(_RESTRICTING.search(rest)),
        described=bool((predicate or clause) and re.search(r"\w", rest) and not _HARMLESS.search(rest)),
        references=references(" ".join(texts[near.start : near.stop])),
        words=_words_about(lead, tail),
    )


def _words_about(lead: str, tail: str) -> tuple[str, str]:
    """The verb may be left out of a second clause, as in "let $P$ be a basis, and $D$ the diagonal"."""
    before, after = _SAID_BEFORE.search(lead[-100:]), _SAID_AFTER.match(tail)
    if not after and re.search(r"(?:,|\band) $", lead):
        after = _SAID_IN_SHORT.match(tail)
    return before[1] if before else "", after[1] if after else ""


def _has_moved_on(clause: str) -> bool:
    """`For all $n$, [display]` and `Take expectations: [display]` assert their displays."""
    lasting = re.match(
        r"suppos|assum|defin|denot|such|where.*\b(?:by|as|is|are)\W*$|let\b.*\b(?:be|by|as)\W*$", clause, re.IGNORECASE
    )
    complete = len(clause.split()) > 3 or clause.rstrip(" :").endswith(FORMULA_MARK)
    return bool(re.search(r",\W*$|,.*\bwe\b", clause)) or (complete and not lasting)
