"""What one version of a document says of the symbols of a formula: their kinds, whether they commute, their ranges.

It is what `check` finds in force there. Words elsewhere in the document that make a symbol no number count too, and
words that are not understood leave it open whether the symbol is a number.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from derive.paper.diff.fingerprints import stem_of
from derive.paper.diff.written import Written, written
from derive.paper.model.language.descriptions import Description
from derive.paper.model.language.phrases import KIND_QUALITIES, Nature, Quality
from derive.paper.model.paper import Paper
from derive.paper.model.parts import Document
from derive.paper.model.premises.comments import annotated
from derive.paper.model.premises.context import Origin
from derive.paper.model.premises.force import Held
from derive.paper.model.roles import GRANTED, Assertion
from derive.paper.model.trees import heads, statements
from derive.readers.latex import Node, Scope, names
from derive.readers.latex.syntax.nodes import is_plain, items, key, span
from derive.readers.latex.vocabulary import INEQUALITIES

_SURROUNDINGS = 24
_REACH = 300
_ORDERS = (*INEQUALITIES, r"\ne")
_SIGNS = {Quality.POSITIVE: ">", Quality.NONNEGATIVE: r"\ge", Quality.NEGATIVE: "<", Quality.NONPOSITIVE: r"\le"}


class Said(NamedTuple):
    """What is said of the symbols of one formula. All but `kinds` go by a name's stem, which has no scripts."""

    declared: Scope
    kinds: dict[str, str]
    """Those given in words."""
    natures: dict[str, set[Nature]]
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


class Version:
    def __init__(self, document: Document) -> None:
        self.document, self.formulas = document, written(document)
        self.places = {one: place for place, one in enumerate(self.formulas)}

    def __iter__(self) -> Iterator[Written]:
        return iter(self.formulas)

    @cached_property
    def paper(self) -> Paper:
        return Paper(self.document)

    @cached_property
    def described(self) -> dict[str, list[Assertion]]:
        """For each stem, all that words say of it anywhere."""
        found = defaultdict(list)
        for each in (each for members in self.paper.reader.members.values() for each in members):
            if each.link is None and each.tree:
                found[stem_of(key(each.tree.node))].append(each)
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
        here = self.paper.standpoint(self.places[one])
        said = from_comments(one)._replace(any_norm=self.paper.allows_any_norm(here))
        used = set[str]().union(*map(names, trees))
        for name, node in _side_conditions(trees[0]):
            said.bounds.setdefault(stem_of(key(name)), []).extend(_stated_range(name, [node]) or ())
        held = self.paper.force.at(here, frozenset(used))
        for stem in sorted(set(map(stem_of, used))):
            indexed = any(stem_of(name) == stem != name for name in used)
            # Words about x_0 say nothing of x.
            about = [
                each
                for each in self.described.get(stem, ())
                if indexed or each.names & used - {stem} or each.subjects & used
            ]
            about.sort(key=lambda each: (each not in held, each.sentence > here.sentence, abs(each.place - here.place)))
            bounds = [
                (each, name)
                for each in held
                for name in _restricted(each)
                if stem_of(key(name)) == stem and (indexed or key(name) in used)
            ]
            _add_nature(
                said, stem, about, held, any(each.link and each.link.sign in INEQUALITIES for each, _ in bounds)
            )
            _add_range(said, stem, bounds, held, here)
            texts = (
                text
                for sentence in self.paper.sentences[max(0, here.sentence - 3) : here.sentence + 1]
                for text in sentence.texts
            )
            if stem not in said.natures and any(
                re.match("non-?commut|non-?abelian|quaternion", text) for text in texts
            ):
                said.natures[stem] = {Nature.UNKNOWN}
        return said


def from_comments(one: Written) -> Said:
    comments, declared = annotated(one.formula, one.formula.line_at(len(one.formula.latex))), Scope()
    declared.names |= dict(comments.declared)
    natures = {stem_of(name): {Nature.NUMBER} for name in declared.names}
    bounds: dict[str, list[Node]] = {stem: [] for stem in natures}
    for node in _statements([tree.node for tree, _ in comments.assumed]):
        for name in _subjects(node) if _is_bound(node) else ():
            if (stated := _stated_range(name, [node])) is not None:
                bounds.setdefault(stem_of(key(name)), []).extend(stated)
            natures.setdefault(stem_of(key(name)), {Nature.NUMBER})
    return Said(declared, {}, natures, bounds, [])


def _statements(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in (part for whole in nodes for part in list(statements(whole)) or [whole]):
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
    return heads(node)


def _restricted(each: Assertion) -> list[Node]:
    return _subjects(each.tree.node) if each.tree and each.role in GRANTED else []


def _natures(said: Description) -> set[Nature]:
    found: set[Nature | None] = {
        Nature.NUMBER if said.nature in (Nature.VECTOR, Nature.FUNCTION, Nature.COMPLEX) else said.nature
    }
    found |= {
        Nature.FUNCTION if said.nature is Nature.FUNCTION or said.takes_arguments else None,
        Nature.COMPLEX if Quality.COMPLEX in said.qualities else None,
    }
    return {nature for nature in found if nature}


def _add_nature(said: Said, stem: str, about: Sequence[Assertion], held: Held, is_ordered: bool) -> None:
    """The nearest words count. Where those are not understood, the symbol may still be a matrix, or be bounded."""
    described = [(each, natures) for each in about if (natures := _natures(each.description))]
    described = [(each, natures) for each, natures in described if each in held or natures != {Nature.NUMBER}]
    understood = [(each, natures) for each, natures in described if natures != {Nature.UNKNOWN}]
    if stem in said.natures:
        return
    if understood and (understood[0] == described[0] or understood[0][1] != {Nature.NUMBER}):
        each, said.natures[stem] = understood[0]
        assert each.tree
        name, qualities = each.tree.node, each.description.qualities if each in held else []
        kind = next((kind.value for kind in KIND_QUALITIES if kind in qualities), each.description.kind)
        # A kind for x_i would have to hold for the whole family, and inference does that better.
        if (
            kind not in ("", "real")
            and (each in held or kind in ("vector", "matrix"))
            and (not each.tree.indices or kind in ("convex", "concave"))
        ):
            said.kinds[key(name)] = kind
    elif is_ordered:
        said.natures[stem] = {Nature.NUMBER}
    elif described:
        said.natures[stem] = {Nature.UNKNOWN}


def _add_range(said: Said, stem: str, bounds: Sequence[tuple[Assertion, Node]], held: Held, here: Assertion) -> None:
    """Each name has the range that the nearest formula gives it."""
    nearest: dict[str, int] = {}
    for each, name in bounds if stem not in said.bounds else ():
        if (found := _bounds(each, name)) is not None and nearest.setdefault(key(name), each.place) == each.place:
            said.bounds.setdefault(stem, []).extend(found)
            near = held[each] is Origin.HYPOTHESIS or (
                each.block is here.block and 0 <= here.sentence - each.sentence <= 2
            )
            said.assumed.extend(found if near and each.place != here.place else ())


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


def _bounds(each: Assertion, name: Node) -> list[Node] | None:
    """The statements that give a name its range, or None if this assertion gives none."""
    assert each.tree
    node, said = each.tree.node, each.description
    if each.link is None:
        signs = [_SIGNS[quality] for quality in said.qualities if quality in _SIGNS] + [r"\ge"] * (
            said.kind == "natural"
        )
        signed = said.kind in ("real", "integer", "random") or bool(
            {Quality.RANDOM, Quality.NONZERO} & set(said.qualities)
        )
        signed = signed or (said.nature is Nature.FUNCTION and each.formula.latex.rstrip(" }").endswith(("R", "Z")))
        located = said.restricted and said.nature in (None, Nature.NUMBER) and not said.usual
        return _signed(name, signs[0]) if signs else [] if signed or located else None
    if _is_bound(node):
        return _stated_range(name, [node])
    return [] if node.text == r"\sim" or (node.args and _has_negative_values(node.args[-1])) else None


def _has_negative_values(value: Node) -> bool:
    r"""As in `x = a - b` and `f : X \to \mathbb{R}`."""
    if value.text == r"\to":
        return _spelled(value.args[1]) in (r"\mathbb{R}", r"\mathbb{Z}") or any(p.kind == "minus" for p in value.walk())
    return any(term.kind == "minus" for term in (value.args if value.kind == "sum" else (value,)))


def _spelled(space: Node) -> str:
    return key(space) if space.kind == "name" else ""
