"""What one version of a document says of the symbols of a formula: their kinds, whether they commute, their ranges.

The words are read as `check` reads them, but anywhere in the document, and for each symbol the nearest count. Words
that are not understood leave it open whether the symbol is a number.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from derive.paper.check.prose import Mention, mentions
from derive.paper.check.trees import Parsed, heads
from derive.paper.check.worded import worded_kind
from derive.paper.diff.fingerprints import stem_of
from derive.paper.diff.written import Written
from derive.paper.model.parts import read_let
from derive.paper.source.macros import macros_of
from derive.readers.latex import Node, Scope, names, parse
from derive.readers.latex.syntax.nodes import is_plain, items, key, span
from derive.terms import KINDS, InputError

NUMBER, COMPLEX, FUNCTION, UNKNOWN, NONCOMMUTING = "number", "complex", "function", "unknown", "noncommuting"

_SURROUNDINGS = 24
_REACH = 300
_NUMBERS = (
    r"numbers?|reals?|scalars?|constants?|integers?|parameters?|coefficients?|variables?|rates?|sizes?|counts?|"
    r"probabilit(?:y|ies)|variances?|radi(?:us|i)|diameters?|dimensions?|lengths?|norms?|traces?|determinants?|ranks?|"
    r"(?:eigen)?values?|weights?|bounds?|errors?|horizons?|times?|indices|index|entry|entries|angles?|mass(?:es)?|"
    r"levels?|correlations?|factors?|ratios?|thresholds?|tolerances?|widths?|distances?|deviations?|means?|costs?|"
    r"(?:non-?)?(?:positive|negative)|functions?|sequences?|vectors?"
)
_NONCOMMUTING = (
    r"matri(?:x|ces)|operators?|quaternions?|octonions?|permutations?|tensors?|\w*morphisms?|transformations?|maps?|"
    r"rotations?|reflections?|project(?:ion|or)s?|observables?|gates?|generators?|words?|strings?|forms?|groups?|"
    r"rings?|algebras?|monoids?|hessians?|jacobians?|invertible|unitary|hermitian|adjoint|diagonal|orthogonal|"
    r"(?:semi-?)?definite|psd|(?:non-?|anti-?)commut\w+"
)
_NOUN = re.compile(rf"\b(?:(?P<{NUMBER}>{_NUMBERS})|(?P<{NONCOMMUTING}>{_NONCOMMUTING}))\b", re.IGNORECASE)
_HEAD_ENDS = re.compile(r"\b(?:of|in|on|to|at|by|from|over|with|that|which|whose|such|for|where|if|and)\b")
_ARTICLE = r"\b(?:an?|the|any|every|each|all|some|two|three)"
_SIGNED = re.compile(r"\b(?:reals?|negative|non-?positive|non-?zero|integers?|sign|gaussian|normal)\b", re.IGNORECASE)
_NO_NUMBERS = re.compile(r"non-?commut|non-?abelian|quaternion", re.IGNORECASE)
_BARE_NORMS = ((r"\|", r"\cdot", r"\|"), (r"\lVert", r"\cdot", r"\rVert"))
_LASTING = re.compile(r"def|ass|asm|hyp|cond|setting|notation|algo", re.IGNORECASE)
"""The statements whose words hold after their end."""
_USUAL_NORM = re.compile(r"euclid|spectral|operator|usual|standard|\ufffc", re.IGNORECASE)
_ORDERS = ("<", ">", r"\le", r"\ge", r"\ne")
_NUMBER_SETS = re.compile(r"\\mathbb\{[RNZQ]\}")


class Said(NamedTuple):
    """What is said of the symbols of one formula. All but `kinds` go by a name's stem, which has no scripts."""

    declared: Scope
    kinds: dict[str, str]
    """Those given in words."""
    natures: dict[str, set[str]]
    bounds: dict[str, list[Node]]
    """The statements that bound each symbol whose range is given. With none, it may be any real number."""
    assumed: list[Node]
    """Those of them that are plainly in force."""
    any_norm: bool = False
    """Whether a norm with no subscript may be any norm."""

    @property
    def summary(self) -> tuple[object, ...]:
        """Equal for two versions if they say the same."""
        trees = [[(part.kind, part.text) for part in node.walk()] for node in (*self.assumed, *self.statements)]
        return self.declared.names, self.kinds, self.natures, set(self.bounds), trees, self.any_norm

    @property
    def statements(self) -> list[Node]:
        return [node for nodes in self.bounds.values() for node in nodes]


class _Introduction(NamedTuple):
    """A formula that may say what a name is."""

    place: int
    name: Node
    mention: Mention
    about: list[Node]
    """Its statements about the name."""
    holds: bool
    """False if it is in another theorem, or after the `if` of another sentence."""


class Version:
    def __init__(self, formulas: Sequence[Written]) -> None:
        self.formulas = formulas
        self.places = {one: place for place, one in enumerate(formulas)}

    def __iter__(self) -> Iterator[Written]:
        return iter(self.formulas)

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions([one.formula for one in self.formulas])

    @cached_property
    def subjects(self) -> dict[str, list[tuple[int, Node]]]:
        """For each stem, the places of the short formulas that may introduce it, each with the name as it is there."""
        found = defaultdict(list)
        for place, one in enumerate(self.formulas):
            for node in _statements(one.nodes) if len(one.shown) < 60 else ():
                for name in _subjects(node):
                    found[stem_of(key(name))].append((place, name))
        return found

    def surroundings(self, one: Written, symbols: set[str]) -> tuple[list[Node], list[Node]]:
        """The nearest formulas with these symbols: those of the paragraph, and the others."""
        here = self.places[one]
        near = sorted(range(max(0, here - _REACH), min(len(self.formulas), here + _REACH)), key=lambda p: abs(p - here))
        others = (self.formulas[place] for place in near[1:])
        found = list(islice((o for o in others if len(o.shown) > 2 and symbols & set(o.shown)), 2 * _SURROUNDINGS))
        paragraph = [node for other in found if other.passage is one.passage for node in other.nodes]
        rest = [node for other in found if other.passage is not one.passage for node in other.nodes]
        return paragraph, rest[:_SURROUNDINGS]

    def said(self, one: Written, trees: Sequence[Node]) -> Said:
        here = self.places[one]
        said = from_comments(one)._replace(any_norm=self._speaks_of_any_norm(here))
        used = set().union(*map(names, trees))
        for name, node in _side_conditions(trees[0]):
            said.bounds.setdefault(stem_of(key(name)), []).extend(_stated_range(name, [node]) or ())
        for stem in sorted(set(map(stem_of, used))):
            introductions = list(self._introductions(stem, here, used))
            _add_nature(said, stem, introductions)
            self._add_range(said, stem, introductions, here)
            if stem not in said.natures and _NO_NUMBERS.search(one.passage.text if one.passage else ""):
                said.natures[stem] = {UNKNOWN}
        return said

    def _introductions(self, stem: str, here: int, used: set[str]) -> Iterator[_Introduction]:
        """The nearest comes first, and those in later sentences last."""

        def distance(subject: tuple[int, Node]) -> tuple[bool, int]:
            later = subject[0] > here and self.mentions[subject[0]].sentence != self.mentions[here].sentence
            return later, abs(subject[0] - here)

        indexed = any(stem_of(name) == stem != name for name in used)
        for place, name in sorted(self.subjects.get(stem, ()), key=distance):
            # Words about x_0 say nothing of x.
            if key(name) in used or indexed:
                about = [node for node in _statements(self.formulas[place].nodes) if name in _subjects(node)]
                yield _Introduction(
                    place, name, self.mentions[place], about if place != here else [], self._holds(place, here)
                )

    def _holds(self, place: int, here: int) -> bool:
        mention, source, target = self.mentions[place], self.formulas[place].statement, self.formulas[here].statement
        if mention.passing and mention.sentence != self.mentions[here].sentence:
            return False
        if source is None or source is target or _LASTING.match(source.name):
            return True
        between = {one.statement for one in self.formulas[place:here]}
        return target is not None and target.name == "proof" and place < here and between <= {source, target, None}

    def _add_range(self, said: Said, stem: str, introductions: Sequence[_Introduction], here: int) -> None:
        """Each name keeps its own range. One that was introduced anew since then is no longer surely in it."""
        settled, renewed = set(), set()
        for place, name, mention, about, holds in introductions if stem not in said.bounds else ():
            if key(name) not in settled and holds and (bounds := _bounds(name, mention, about)) is not None:
                settled.add(key(name))
                said.bounds.setdefault(stem, []).extend(bounds)
                said.assumed.extend(bounds if key(name) not in renewed and self._is_in_force(place, here) else ())
            if place != here and (mention.universal or mention.role == "defined"):
                renewed.add(key(name))

    def _speaks_of_any_norm(self, here: int) -> bool:
        """Whether the last words on the bare norm leave open which one it is."""
        for one, mention in zip(self.formulas[here::-1], self.mentions[here::-1], strict=True):
            if one.shown in _BARE_NORMS:
                return not _USUAL_NORM.search(" ".join(mention.words))
        return False

    def _is_in_force(self, place: int, here: int) -> bool:
        mention, source, target = self.mentions[place], self.formulas[place], self.formulas[here]
        if mention.role not in ("assumed", "defined") or place == here:
            return False
        together = source.passage is target.passage or (source.statement and source.statement is target.statement)
        sentences = self.mentions[here].sentence - mention.sentence
        return bool(together) and (sentences == 0 and place < here or (sentences > 0 and not mention.passing))


def from_comments(one: Written) -> Said:
    macros, declared = macros_of(one.formula.definitions), Scope()
    assumed: list[Node] = []
    for comment in one.formula.comments:
        with suppress(InputError):
            if comment.verb == "let":
                declared = declared.declare(read_let(comment.text), macros)
            elif comment.verb == "assume":
                assumed += _statements([parse(comment.text, macros)])
    natures = {stem_of(name): {NUMBER} for name in declared.names}
    bounds: dict[str, list[Node]] = {stem: [] for stem in natures}
    for node in assumed:
        for name in _subjects(node) if _is_bound(node) else ():
            if (stated := _stated_range(name, [node])) is not None:
                bounds.setdefault(stem_of(key(name)), []).extend(stated)
            natures.setdefault(stem_of(key(name)), {NUMBER})
    return Said(declared, {}, natures, bounds, [])


def _statements(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.kind == "and" or (node.kind == "list" and all(arg.kind in ("relation", "and") for arg in node.args)):
            yield from _statements(node.args)
        else:
            yield from _statements(node.args[:1]) if node.kind == "forall" else [node]


def _side_conditions(tree: Node) -> Iterator[tuple[Node, Node]]:
    """The ranges that a formula gives beside its statement, each with its symbol."""
    if tree.kind in ("implies", "forall", "exists"):
        yield from _side_conditions(tree.args[1])
    beside = (
        tree.args[:1] if tree.kind in ("implies", "forall", "exists") else tree.args * (tree.kind in ("list", "and"))
    )
    for node in _statements(beside):
        yield from ((name, node) for name in _subjects(node) if _is_bound(node) and _may_be_negative(node))


def _subjects(node: Node) -> list[Node]:
    """The names that a formula is about. In `0 < x` and `|x| < 1` that is x."""
    if node.kind == "relation" and node.text in _ORDERS:
        sides = [side.args[0] if side.text == "| |" else side for side in node.args[:2]]
        return [item for side in sides for item in items(side) if is_plain(item)]
    return heads(Parsed((node,), (), frozenset()))


def _add_nature(said: Said, stem: str, introductions: Sequence[_Introduction]) -> None:
    """The nearest words count. Where those are not understood, the symbol may still be a matrix, or be bounded."""
    described = [(each, natures) for each in introductions if (natures := _natures(each.mention, each.about))]
    described = [(each, natures) for each, natures in described if each.holds or natures != {NUMBER}]
    understood = [(each, natures) for each, natures in described if natures != {UNKNOWN}]
    if stem in said.natures:
        return
    if understood and (understood[0] == described[0] or understood[0][1] != {NUMBER}):
        (_, name, mention, _, holds), said.natures[stem] = understood[0]
        if (kind := worded_kind(name, mention.properties)) and (holds or KINDS[kind][0] in ("vector", "matrix")):
            said.kinds[key(name)] = kind if holds else KINDS[kind][0]
    elif any(node.text in _ORDERS[:4] for each in introductions if each.holds for node in each.about):
        said.natures[stem] = {NUMBER}
    elif described:
        said.natures[stem] = {UNKNOWN}


def _natures(mention: Mention, about: Sequence[Node]) -> set[str]:
    """The last noun of a phrase decides: a matrix norm is a number, and a real matrix is not."""
    before, after = mention.words
    before = _HEAD_ENDS.split(before)[-1]
    found = set()
    for node in (node for node in about if node.kind == "relation"):
        space = node.args[1]
        if node.text == r"\in" and space.kind == "name" and space.text == r"\mathbb{C}":
            found |= {COMPLEX, NONCOMMUTING if r"\times" in space.args[2].text else NUMBER}
        elif node.text == r"\in" and _NUMBER_SETS.fullmatch(space.text):
            found.add(NONCOMMUTING if r"\times" in space.args[2].text else NUMBER)
        elif node.text == r"\in":
            found.add(NUMBER if space.kind == "bracket" else UNKNOWN)
    head = _HEAD_ENDS.split(after)[0]
    nouns = [*_NOUN.finditer(head)][-1:] or [noun for noun in _NOUN.finditer(before) if noun.end() == len(before)]
    nouns = nouns or [noun for noun in _NOUN.finditer(after) if noun.lastgroup == NONCOMMUTING]
    found |= {noun.lastgroup or "" for noun in nouns[:1]}
    if re.search(r"\b(?:matrix|operator)[- ]valued", f"{before} {after}"):
        found = {NONCOMMUTING}
    if re.search(r"\b(?:function|map|mapping|loss|objective)s?\s*$", head or before):
        found.add(FUNCTION)
    if re.search(r"\bcomplex\b", f"{before} {after}"):
        found.add(COMPLEX)
    named = re.match(rf"{_ARTICLE} |.*[^s]s\b", head) or re.search(rf"(?:{_ARTICLE}|^) \w+$", before)
    return found or ({UNKNOWN} if named else set())


def _is_bound(node: Node) -> bool:
    return node.kind == "relation" and node.text in (*_ORDERS, r"\in")


def _may_be_negative(node: Node) -> bool:
    """Whether a bound replaces the default that its symbol is positive. `k < n` does not, and `x < 1` does."""
    parts = list(node.walk())
    alone = any(all(part.kind != "name" for part in side.walk()) for side in node.args[:2])
    return alone or node.text == r"\in" or any(part.kind == "minus" or part.text == "| |" for part in parts)


def _signed(name: Node, sign: str) -> list[Node]:
    return [Node("relation", sign, (name, Node("number", "0", (), 0, 0)), 0, 0)]


def _stated_range(name: Node, stated: list[Node]) -> list[Node] | None:
    """The bounds that these statements put on a name, or None if they leave it the default."""
    spaces = [node.args[1] for node in stated if node.text == r"\in"]
    if any(span(space) or re.search(r"\{(\+\+|>0)\}", _spelled(space)) for space in spaces):
        return _signed(name, ">")
    if any(re.search(r"\{(N|\+|\\ge0)\}", _spelled(space)) for space in spaces):
        return _signed(name, r"\ge")
    return stated if any(map(_may_be_negative, stated)) else None


def _bounds(name: Node, mention: Mention, about: Sequence[Node]) -> list[Node] | None:
    """The statements that give a name its range, or None if this mention gives none."""
    words = {word for word, _ in mention.properties}
    stated = _stated_range(
        name, [node for node in about if _is_bound(node) and mention.role not in ("posed", "doubted")]
    )
    if words & {"positive", "nonnegative", "natural"}:
        return _signed(name, ">" if "positive" in words else r"\ge") + (stated or [])
    if stated is not None:
        return stated
    said = " ".join(mention.words)
    if re.search(r"(?<![\w-])(?<!non )(?<!not )(?:positive|non-?negative)\b(?! semi|.definite| or)", said):
        return _signed(name, r"\ge")
    values = [node.args[-1] for node in about if node.args and node.kind != "name" and not _is_bound(node)]
    signed = mention.role in ("defined", "assumed") and any(map(_has_negative_values, values))
    located = re.match(
        r"\s*(?:(?:lies?|ranges?|var(?:y|ies)|takes? values|is|are|be) )+(?:in|between|over)\b", mention.formula.after
    )
    return [] if signed or located or any(node.text == r"\sim" for node in about) or _SIGNED.search(said) else None


def _has_negative_values(value: Node) -> bool:
    r"""As in `x = a - b` and `f : X \to \mathbb{R}`."""
    if value.text == r"\to":
        return _spelled(value.args[1]) in (r"\mathbb{R}", r"\mathbb{Z}") or any(p.kind == "minus" for p in value.walk())
    return any(term.kind == "minus" for term in (value.args if value.kind == "sum" else (value,)))


def _spelled(space: Node) -> str:
    return key(space) if space.kind == "name" else ""
