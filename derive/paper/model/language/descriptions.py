"""What words, and memberships such as `x \\in \\mathbb R^d`, say of a symbol.

A noun phrase is read against the tables of nouns and adjectives. A word that is in neither is kept as unknown. It may
undo the others, as in "weakly convex", so a phrase that holds one gives no quality at all.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.paper.model.language import phrases
from derive.paper.model.language.phrases import (
    ADJECTIVES,
    CUES,
    NOUNS,
    OF_FUNCTIONS,
    Cue,
    Nature,
    Noun,
    Quality,
    Usual,
    word_set,
)
from derive.paper.model.language.sentences import FORMULA, LITERATURE, REFERENCE, Sentence, Word
from derive.paper.model.parts import Formula
from derive.paper.model.trees import SyntaxTree, applied_name, heads, raised_name
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import is_dots, items, key, span

_COPULAS = ("is", "are", "be", "denote", "denotes", "represents", "being")
_NAMING = ("be", "denote", "denotes", "represents")
_DETERMINERS = ("a", "an", "the", "any", "every", "each", "all", "some", "two", "three", "its", "their", "our")
_PREPOSITIONS = word_set(
    "of in on to at by from over with near around along within for under than as that which whose when if where "
    "wrt w.r.t except outside inside up"
)
_BOUNDARIES = frozenset(
    (",", ";", ":", "(", ")", "then", "so", "such", "let", "we", "hence", "thus", "but", "satisfying")
)
_CONDITIONS = word_set(
    "has have having lies lie sum sums solves solve commutes commute minimises minimizes minimise minimize maximises "
    "maximizes maximise maximize vanishes attains achieves converges"
)
_VARYING = word_set("grows grow varies vary scales increases")
_UNSIGNED = word_set("gradient sample point observation input target feature update state action")
_OF_A_DOMAIN = word_set("a an the its some closed compact bounded open nonempty convex set domain")
_TO_A_NORM = word_set("with respect to in wrt w.r.t the a norm")
_FIXED = word_set("fixed deterministic non-random nonrandom constant constants")
_DENSITIES = word_set("density densities distribution distributions pdf pmf pmfs posterior prior")
_UNNORMALISED = word_set("not unnormalized unnormalised un-normalized improper cumulative")
_HARMLESS = re.compile(r"iterat|updat|output|generat|produc|denot|defin|given|chosen|arbitrary")
_WHOLE_SPACE = re.compile(r"\\mathbb\{R\}")
_TWO = re.compile(r"\D*2\W*")
"""The 2 of a norm's name, in whatever letters."""
_LOOK_BACK = 7


class Attribute(NamedTuple):
    quality: Quality
    constant: SyntaxTree | None = None
    """The L of L-smooth."""
    on_a_set: bool = False
    """Whether it is only said to hold on some named set."""


class Gloss(NamedTuple):
    """What some words come to as a formula."""

    tree: SyntaxTree
    general: tuple[str, ...] = ()
    """The names that it is said of all values of."""


class Description(NamedTuple):
    nature: Nature | None = None
    kind: str = ""
    attributes: tuple[Attribute, ...] = ()
    usual: Usual | None = None
    sizes: tuple[str, ...] = ()
    unknown: tuple[str, ...] = ()
    """The words that were not understood."""
    restricted: bool = False
    """Whether the words put a condition on the symbol that nothing here expresses."""
    dependent: bool = False
    """Whether it is said to depend on something, which may be random or may vary."""
    fixed: bool = False
    """Whether it is said not to be random."""
    density: bool = False
    """Whether it is said to be a density, or to give probabilities."""
    statements: tuple[Gloss, ...] = ()
    vague: bool = False
    """Whether it is told what it stands for in words that were not read, as in "the length of the episode"."""
    takes_arguments: bool = False
    """Whether it is a function if a bracket follows it, as "the risk" is."""

    def joined(self, other: "Description") -> "Description":
        """All that both say. Where they differ this one counts, unless it was not understood."""
        natures = [nature for nature in (self.nature, other.nature) if nature and nature is not Nature.UNKNOWN]
        return Description(
            natures[0] if natures else self.nature or other.nature,
            self.kind or (other.kind if len(set(natures)) < 2 else ""),
            tuple(dict.fromkeys(self.attributes + other.attributes)),
            self.usual or other.usual,
            self.sizes or other.sizes,
            self.unknown + other.unknown,
            self.restricted or other.restricted,
            self.dependent or other.dependent,
            self.fixed or other.fixed,
            self.density or other.density,
            self.statements + other.statements,
            self.vague or other.vague,
            self.takes_arguments or other.takes_arguments,
        )

    @property
    def restricts(self) -> bool:
        """Whether the words put a condition on the symbol, expressed or not."""
        return self.restricted or bool(self.statements)

    @property
    def qualities(self) -> list[Quality]:
        return [attribute.quality for attribute in self.attributes]


NOTHING_SAID = Description()


_RESIDUE = Description(Nature.NUMBER, attributes=(Attribute(Quality.RESIDUE),), restricted=True)


def _has_residues(space: Node) -> bool:
    r"""As F_q, GF(q), Z_n and Z/nZ have."""
    if space.kind == "run":
        texts = [part.text for part in space.args[:2]]
        return texts in ([r"\mathbb{Z}", "/"], ["G", "F"])
    is_quotient = space.text == r"\mathbb{Z}" and space.kind == "name" and space.args[0].text.isalnum()
    return is_quotient or space.text in (r"\mathbb{F}", r"\mathrm{GF}", r"\operatorname{GF}")


def of_membership(node: Node) -> Description:
    r"""What `x \in \mathbb R^d`, `t = 1, \dots, T`, `f : X \to Y` or `X \sim P` says of its subject."""
    if node.kind == "list" and node.text.startswith(":") and node.args[-1].text == r"\to":
        return Description(Nature.FUNCTION)
    if node.kind != "relation":
        return NOTHING_SAID
    space = node.args[1]
    if node.text in (r"\in", "=") and span(space):
        return Description(Nature.NUMBER, "integer")
    if node.text == r"\sim" and space.kind == "run":
        return Description(attributes=(Attribute(Quality.RANDOM),))
    if node.text in (r"\succ", r"\succeq") and space.text == "0":
        return Description(
            Nature.NONCOMMUTING, "matrix", (Attribute(Quality.PD if node.text == r"\succ" else Quality.PSD),)
        )
    if node.text == r"\in" and space.text in ("[ ]", "[ )", "( ]") and len(items(space.args[0])) == 2:
        return Description(Nature.NUMBER)
    if node.text == r"\in" and any(map(_has_residues, space.walk())):
        return _RESIDUE
    if node.text != r"\in" or (space.args[0] if space.kind == "run" else space).kind not in ("name", "operator"):
        return NOTHING_SAID
    if space.kind != "name" or not (found := re.fullmatch(r"\\mathbb\{(.)\}", space.text)):
        return Description(Nature.UNKNOWN)
    below, mark, power = (label.text for label in space.args)
    sizes = tuple(size.strip() for size in power.split(r"\times") if size)
    sign = {"+": Quality.NONNEGATIVE, r"\ge0": Quality.NONNEGATIVE, "++": Quality.POSITIVE, ">0": Quality.POSITIVE}
    signed = (Attribute(sign[below or mark]),) if below + mark in sign else ()
    match found[1], len(sizes):
        case "C", _:
            return Description(
                Nature.COMPLEX if len(sizes) < 2 else Nature.NONCOMMUTING, "", (Attribute(Quality.COMPLEX),)
            )
        case (("R" | "N" | "Z" | "Q"), 0):
            kind = {"N": "natural", "Z": "integer"}.get(found[1], "real")
            return Description(Nature.NUMBER, kind, signed, restricted=bool(below + mark) and not signed)
        case "R", 1:
            return Description(Nature.VECTOR, "vector", sizes=sizes, restricted=bool(below + mark))
        case "R", 2:
            return Description(Nature.NONCOMMUTING, "matrix", sizes=sizes, restricted=bool(below + mark))
        case "S", 1 if below in ("+", "++"):
            quality = Quality.PD if below == "++" else Quality.PSD
            return Description(Nature.NONCOMMUTING, "matrix", (Attribute(quality),), sizes=sizes * 2)
    return Description(Nature.UNKNOWN)


class Describer:
    """Reads the noun phrases of one sentence. `whole` gives the tree of an inline formula by its place."""

    def __init__(self, sentence: Sentence, whole: Callable[[int], Node | None]) -> None:
        self.words, self.texts, self.whole = sentence.words, sentence.texts, whole

    def text(self, place: int) -> str:
        return self.texts[place] if 0 <= place < len(self.texts) else ""

    def node(self, place: int) -> Node | None:
        return self.whole(self.words[place].formula) if self.text(place) == FORMULA else None

    def is_subject(self, place: int) -> bool:
        return (node := self.node(place)) is not None and bool(heads(node)) and self.text(place + 1) != "-"

    def of(self, place: int) -> Description:
        """What the sentence says of the symbols of the formula at this place."""
        is_named = self.text(place + 1) in _NAMING and self.text(place + 2) == "the"
        if is_named and applied_name(self.node(place)):
            return Description(Nature.FUNCTION, vague=True)
        if is_named and raised_name(self.node(place)):
            return Description(Nature.UNKNOWN, vague=True)
        if not self.is_subject(place) or self.is_range_of_an_index(place):
            return NOTHING_SAID
        first, last = self.end_of_list(place, -1), self.end_of_list(place, 1)
        said = NOTHING_SAID
        for description in (*self.predicates(place, first, last), *self.attributes(place, first)):
            said = said.joined(description)
        if (subject := self.node(place)) is not None and subject.text in (r"\subset", r"\subseteq"):
            as_sets = [Attribute(Quality.CONVEX_SET) if x.quality is Quality.CONVEX else x for x in said.attributes]
            said = said._replace(nature=Nature.UNKNOWN, attributes=tuple(as_sets)) if as_sets else said
        # In "v is orthogonal to u", the condition is on u as well.
        start = max((each for each in range(first) if self.text(each) in (*_BOUNDARIES, "and")), default=0)
        governed = [each for each in range(start, first) if self.is_subject(each)]
        if governed and self.text(first - 1) in _PREPOSITIONS and self.of(governed[-1]).restricted:
            said = said._replace(restricted=True)
        return said

    def is_range_of_an_index(self, place: int) -> bool:
        r"""As in "$X_n$, $n = 1, 2, \dots$ are symmetric", which says nothing of n."""
        node = self.node(place)
        return node is not None and node.text == "=" and any(map(is_dots, items(node.args[1])))

    def end_of_list(self, place: int, step: int) -> int:
        while True:
            gap = 1
            while self.text(place + gap * step) in (",", "and") and gap < 3:
                gap += 1
            if gap == 1 or not self.is_subject(place + gap * step):
                return place
            place += gap * step

    def is_governed(self, first: int) -> bool:
        return self.text(first - 1) in _PREPOSITIONS - {"if", "when", "where", "that", "as", "for", "with", "by"}

    def predicates(self, place: int, first: int, last: int) -> Iterator[Description]:
        verb = last + 1
        if self.text(verb) in ("that", "which") or (self.text(verb), self.text(verb + 1)) == (",", "which"):
            verb += 1 + (self.text(verb) == ",")
        # "The norm of x is positive" says nothing of x, and "if a, b is positive" nothing of a.
        if (self.is_governed(first) and verb == last + 1) or (
            place != last and self.text(verb) in ("is", "denotes", "has")
        ):
            return
        if self.text(verb) in _COPULAS and self.text(verb + 1) == "in" and (said := self.member_of(verb + 2)).sizes:
            yield said
        elif self.text(verb) in _COPULAS:
            yield from self.complement(verb + 1)
        elif self.text(verb) in ("depends", "depend") or (
            self.text(verb) in _VARYING and self.text(verb + 1) == "with"
        ):
            yield Description(dependent=True)
        elif self.text(verb) in _CONDITIONS or (self.text(verb) == "with" and self.text(verb + 1) != FORMULA):
            end = self.phrase_end(verb + 1)
            said = self.phrase(verb + 1, end)
            yield said if said.qualities == [Quality.SMOOTH] else Description(restricted=True)
        elif place == last and self.text(verb) == "another" and self.phrase_end(verb) == verb + 1:
            yield Description(Nature.UNKNOWN, unknown=("another",))
        elif place == last and self.text(verb) in ("a", "an", "the"):
            yield from self.complement(verb)
        elif place == last and self.text(verb) == "," and self.text(verb + 1) in ("a", "an"):
            yield from self.complement(verb + 1)

    def member_of(self, place: int) -> Description:
        r"""As in "$X$ is in $\mathbb R^{n \times d}$"."""
        if (space := self.node(place)) is None:
            return NOTHING_SAID
        return of_membership(space._replace(kind="relation", text=r"\in", args=(space, space)))

    def phrase_end(self, start: int) -> int:
        place = start
        while place < len(self.texts):
            text, (quality, length) = self.texts[place], ADJECTIVES.at(self.texts, place)
            if text in (",", "and"):
                following = place + 1 + (self.text(place + 1) == "and")
                if ADJECTIVES.at(self.texts, following)[0] is None or self.text(following) in _DETERMINERS:
                    return place
                if self.text(following) == "bounded" and self.text(following + 1) in ("above", "below", "from", "by"):
                    return place
            elif (
                quality is None
                and (text in _PREPOSITIONS or text in _BOUNDARIES or text in (REFERENCE, LITERATURE))
                or quality is None
                and text == FORMULA
                and not self.sizes_at(place)
                and self.text(place + 1) != "-"
            ):
                return place
            place += length
        return place

    def sizes_at(self, place: int) -> tuple[str, ...]:
        node = self.node(place)
        if node is None or node.kind != "run" or [part.text for part in node.args[1::2]] != [r"\times"]:
            return ()
        return tuple(key(part) if part.kind == "name" else part.text for part in node.args[::2])

    def complement(self, start: int) -> Iterator[Description]:
        end = self.phrase_end(start)
        said, end = self.phrase(start, end), self.past_the_norm(end)
        following = self.text(end)
        if following in ("of", "in") and re.match(r"an? (finite field|(\w+ )?ring)\b", " ".join(self.texts[end + 1 :])):
            said = _RESIDUE
        elif following == "of" and said.nature is Nature.FUNCTION:
            said = Description(dependent=True)
        elif following == "of" and self.text(end - 1) == "number":
            said = said._replace(usual=Usual.COUNT)
        elif following in _PREPOSITIONS and not self.is_harmless(end):
            # Convex in x, Lipschitz near 0 and positive if a > 0 are all weaker than the bare word.
            kept = [each for each in said.attributes if each.quality in (Quality.RANDOM, Quality.COMPLEX)]
            if following in ("of", "with", "whose", "that", "which") and self.text(end + 1) != "respect":
                kept = [
                    each for each in said.attributes if each.quality not in phrases.WITH_CONSTANT or following != "of"
                ]
            lost = len(kept) < len(said.attributes) or following in ("with", "whose", "that", "which", "in", "to")
            if following in ("on", "over") and self.is_named_set(end + 1):
                kept += [each._replace(on_a_set=True) for each in said.attributes if each.quality in OF_FUNCTIONS]
            harmless = any(map(_HARMLESS.match, self.texts[start : end + 3]))
            said = said._replace(attributes=tuple(kept), restricted=(said.restricted or lost) and not harmless)
        is_vague = following in _PREPOSITIONS and not self.is_harmless(end) and self.text(end + 1) != FORMULA
        yield said._replace(vague=is_vague)

    def past_the_norm(self, start: int) -> int:
        r"""The place after "with respect to $\|\cdot\|$", which is understood wherever a constant is given."""
        place = start
        while self.text(place) in _TO_A_NORM:
            place += 1
        return place + 1 if place > start and (node := self.node(place)) is not None and is_bare_norm(node) else start

    def is_named_set(self, place: int) -> bool:
        """As in "on $K$" and "over a closed convex domain $K$", where a paper keeps all its points."""
        while self.text(place) in _OF_A_DOMAIN:
            place += 1
        space = self.node(place)
        named = heads(space) if space and space.kind in ("name", "relation") else []
        return len(named) == 1 and not named[0].text.startswith(r"\mathbb")

    def is_harmless(self, preposition: int) -> bool:
        """As in "convex on $\\mathbb R^d$" and "positive for all $t$"."""
        if self.text(preposition) == "for":
            return self.text(preposition + 1) in ("all", "every", "each", "any")
        space = self.node(preposition + 1)
        return (
            space is not None
            and space.kind == "name"
            and bool(_WHOLE_SPACE.fullmatch(space.text))
            and not space.args[0].text
        )

    def attributes(self, place: int, first: int) -> Iterator[Description]:
        """The noun phrase that a symbol stands in apposition to, as in "a positive constant $c$"."""
        start = first
        while start > max(0, first - _LOOK_BACK) and self.text(start) not in _DETERMINERS:
            text = self.text(start - 1)
            if text == FORMULA and not (self.text(start) == "-" or self.sizes_at(start - 1)):
                break
            joins = text == "and" and start < first and ADJECTIVES.at(self.texts, start)[0] is not None
            if text in (*_PREPOSITIONS, *_BOUNDARIES, *_COPULAS, REFERENCE, LITERATURE, "or") or (
                text == "and" and not joins
            ):
                break
            if CUES.at(self.texts, start - 1)[0] not in (None, Cue.IDLE) and text not in (
                *_DETERMINERS,
                "given",
                "set",
            ):
                break
            start -= 1
        if start == first or (place != first and not self.text(first - 1).endswith("s")):
            return
        said = self.phrase(start, first)
        known = self.text(first - 1) in phrases.PLAIN_NOUNS or said.nature not in (None, Nature.UNKNOWN)
        if known or said.attributes or (self.text(start) in _DETERMINERS and start < first - 1):
            # A name for a thing, such as "the regret", puts no condition on it. A known adjective may.
            listed = Quality.RESTRICTING in ADJECTIVES.found_in(self.texts[start:first])
            yield said._replace(
                restricted=said.restricted and (listed or _has_restricting_noun(self.texts[start:first]))
            )

    def phrase(self, start: int, end: int) -> Description:
        texts = self.texts[:end]
        noun: Noun | None = None
        attributes: list[Attribute] = []
        unknown: list[str] = []
        sizes: tuple[str, ...] = ()
        restricted = plain = False
        place = start
        while place < end:
            (quality, length), (sense, extent) = ADJECTIVES.at(texts, place), NOUNS.at(texts, place)
            if sense and (quality is None or extent > length or place + extent == end):
                # The last noun decides: a matrix norm is a number.
                noun, length = sense, extent
            elif quality is Quality.RESTRICTING:
                restricted = True
            elif quality and quality is not Quality.PLAIN:
                constant = self.node(place)
                if quality in phrases.WITH_CONSTANT and constant is None:
                    unknown.append(texts[place])
                attributes.append(Attribute(quality, constant and SyntaxTree(constant)))
            elif texts[place] in phrases.PLAIN_NOUNS:
                plain = True
            elif found := self.sizes_at(place):
                sizes = found
            elif quality is None and texts[place] != ",":
                unknown.append(texts[place])
                # An unknown word after the noun is the real noun, and one before it may be a noun too.
                noun = None
            place += length
        modifies = (
            bool(noun or plain) and unknown and all(map(_may_be_a_noun, unknown)) and _follow(texts, start, unknown)
        )
        # A negative gradient has no sign, and "positive and negative, respectively" is said of neither.
        is_unsigned = (end and texts[end - 1].removesuffix("s") in _UNSIGNED) or "respectively" in self.texts[end:][:2]
        attributes = [each for each in attributes if not (is_unsigned and each.quality in phrases.SIGNS[:4])]
        said = _described(noun, attributes if modifies or not unknown else [], unknown, self.text(start))
        natures = [each for each in attributes if each.quality in (Quality.RANDOM, Quality.COMPLEX)]
        if {"not", "no", "or"} & set(unknown):
            said, natures = Description(Nature.UNKNOWN if noun else None, unknown=tuple(unknown)), []
        if phrases.NONCOMMUTING_WORDS & set(texts[start:]) and said.nature in (None, Nature.UNKNOWN, Nature.FUNCTION):
            said = said._replace(nature=Nature.NONCOMMUTING)
        if plain and said.nature is Nature.UNKNOWN and texts[end - 1] in phrases.PLAIN_NOUNS:
            said = said._replace(nature=None)
        harmless, words = all(map(_HARMLESS.match, unknown)), set(texts[start:])
        restricted |= said.restricted or not harmless
        return said._replace(
            attributes=tuple(dict.fromkeys([*said.attributes, *natures])),
            sizes=sizes,
            restricted=restricted,
            takes_arguments=bool(noun and noun.takes_arguments),
            density=bool(_DENSITIES & words or {"probability", "mass"} <= words) and not _UNNORMALISED & words,
            fixed=bool(_FIXED & words) and not {"not", "no", "or", "point"} & words,
        )


def _has_restricting_noun(texts: Sequence[str]) -> bool:
    extreme = any(re.match(r"m(in|ax)imi[sz]er|m(in|ax)imum|optim|solution|mean$", text) for text in texts)
    return extreme or any(noun.restricts for noun in NOUNS.found_in(texts))


def _may_be_a_noun(word: str) -> bool:
    return word.isalpha() and not word.endswith("ly") and word not in ("not", "non", "no", "or", "almost")


def _follow(texts: Sequence[str], start: int, unknown: Sequence[str]) -> bool:
    """Whether the unknown words come after every adjective, as in "a positive damping constant"."""
    first = texts.index(unknown[0], start)
    return not ADJECTIVES.found_in(texts[first:]) - {Quality.PLAIN}


def _described(noun: Noun | None, attributes: list[Attribute], unknown: list[str], opening: str) -> Description:
    """An adjective counts only with a noun that it fits: a positive matrix has no sign."""
    nature = noun.nature if noun else None
    fitting = []
    for attribute in attributes:
        quality = attribute.quality
        if quality in OF_FUNCTIONS:
            fits, implied = nature in (None, Nature.FUNCTION), Nature.FUNCTION
        elif quality in phrases.OF_MATRICES:
            of_matrix = noun is not None and noun.kind in ("matrix", "psd")
            fits, implied = of_matrix or (noun is None and quality is not Quality.ORTHOGONAL), Nature.NONCOMMUTING
        elif quality is Quality.CONVEX_SET:
            fits, implied = nature is None, Nature.UNKNOWN
        elif quality is Quality.NONZERO or quality is Quality.RANDOM:
            fitting.append(attribute)
            continue
        elif quality is Quality.COMPLEX:
            fits, implied = True, Nature.COMPLEX
        else:
            fits, implied = nature in (None, Nature.NUMBER) or quality is Quality.REAL, Nature.NUMBER
        if fits:
            fitting.append(attribute)
            nature = (
                Nature.COMPLEX if implied is Nature.COMPLEX and nature is not Nature.NONCOMMUTING else nature or implied
            )
    kind = noun.kind if noun else ""
    if not kind and nature is Nature.NUMBER and Attribute(Quality.REAL) in fitting:
        kind = "real"
    if nature is None and unknown and (opening in _DETERMINERS or unknown[-1].endswith("s")):
        nature = Nature.UNKNOWN
    restricted = len(fitting) < len(attributes) or bool(noun and noun.restricts)
    fitting = [each for each in fitting if each.quality is not Quality.REAL]
    return Description(nature, kind, tuple(fitting), noun.usual if noun else None, (), tuple(unknown), restricted)


def is_bare_norm(node: Node) -> bool:
    return node.kind == "bracket" and node.text == r"\| \|" and node.args[0].text == r"\cdot"


def names_usual_norm(words: Sequence[Word], place: int, formulas: Sequence[Formula]) -> bool | None:
    r"""Whether the words at a `\|\cdot\|` make it the usual norm, or None if they do not say what it is."""
    texts = [
        "euclidean" if word.formula >= 0 and _TWO.fullmatch(formulas[word.formula].latex) else word.text
        for word in words
    ]
    after = texts[place + 1 : place + 9]
    after = after[: min((after.index(sign) for sign in (",", ";", "and") if sign in after), default=len(after))]
    near = after[: after.index("norm") + 1] if "norm" in after else texts[max(0, place - 3) : place]
    if "norm" not in near:
        return None
    return bool(phrases.USUAL_NORMS & set(near))
