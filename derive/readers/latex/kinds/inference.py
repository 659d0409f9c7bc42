"""Kinds for undeclared names, from their use.

A name that a sum indexes is a family, and its indices and the limits of sums are whole numbers. `sorts` finds the
vectors and matrices, and `randomness` what is random. All are guesses, and each reading lists those that it used.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from derive.readers.latex.kinds.entries import bars_are_determinants, compared_counters, find_ranges, under_logarithm
from derive.readers.latex.kinds.guesses import (
    Guesses,
    Hints,
    guess_key,
    is_capital,
    is_evident_call,
    is_member,
    updated_by,
)
from derive.readers.latex.kinds.randomness import find_random
from derive.readers.latex.kinds.sorts import HABITS, NUMBERS, PRODUCTS, SHAPES, Sorts
from derive.readers.latex.meaning.phrasing import Chooser, Phraser
from derive.readers.latex.syntax.nodes import (
    Node,
    Range,
    bound_by,
    bracket_in,
    family,
    indices,
    is_dots,
    is_plain,
    items,
    key,
    occurs,
    read_range,
)
from derive.readers.latex.vocabulary import EXTREMA
from derive.terms import InputError

if TYPE_CHECKING:
    from derive.readers.latex.kinds.scope import Scope

_MATRIX = re.compile(r"I_\{[a-zN]\}|(\\\w+\{)*\\(Sigma|Lambda)\b.*")
"""Between bars under a logarithm, these are no numbers."""


def infer(layers: list[list[Node]], scope: Scope, hints: Hints) -> None:
    """Fill in the scope's guesses. The first layer is what will be read, and the others only lend it evidence."""
    guesses = scope.guesses
    assert guesses is not None
    for depth, nodes in enumerate(layers):
        seen = guesses if not depth else Guesses()
        for node in nodes:
            _survey(node, seen)
        if not depth:
            guesses.called |= set(hints.customs.called) - guesses.bare
        if depth and seen.labels & _subscripts(layers[0]):
            guesses.labels |= seen.labels
            guesses.families |= _labelled(layers, seen.labels)
        guesses.called |= hints.called - guesses.bare
        guesses.euler |= seen.euler and "e" not in guesses.bare
        settled = guesses.called | guesses.bare
        guesses.called |= seen.called - settled
        guesses.bare |= seen.bare - settled
        guesses.unary |= seen.unary
        guesses.iterated |= seen.iterated
    guesses.iterated |= set(hints.customs.iterated)
    guesses.marks, guesses.renamed = hints.customs.marks, hints.renamed
    guesses.bare -= {"T"} & set(guesses.marks)
    random, fixed = _take_hints(hints, [node for nodes in layers for node in nodes], guesses)
    sorts = Sorts(scope, guesses)
    phrased = [list(_phrased(nodes, scope)) for nodes in layers]
    trees: list[Node] = []
    for layer in phrased:
        trees += layer
        for inside in (inside for tree in layer for inside in under_logarithm(tree)):
            sorts.all(
                [name for name in inside.walk() if name.kind == "name" and _MATRIX.fullmatch(key(name))], "matrix"
            )
        sorts.spread(trees, (SHAPES,))
        sorts.adopt(layer, dict(hints.customs.near))
        sorts.spread(trees, (SHAPES, NUMBERS))
    sorts.spread(trees, (PRODUCTS,) * sorts.shaped)
    sorts.adopt(trees, dict(hints.customs.far))
    if sorts.shaped:
        sorts.spread(trees, (PRODUCTS, HABITS))
        sorts.adopt(trees, {name: "matrix" for name, _ in hints.customs.near})
        sorts.spread(trees, (HABITS,))
    for tree in phrased[0]:
        _count(tree, scope, guesses)
    for tree in trees[len(phrased[0]) :] if hints.families or guesses.labels else ():
        _count_indices(tree, scope, guesses)
    guesses.determinants = sorts.shaped and bars_are_determinants(trees, lambda node: sorts.visit(node, None))
    find_ranges(phrased[0], trees[len(phrased[0]) :], guesses)
    find_random(phrased[0], trees[len(phrased[0]) :], scope, guesses, random, fixed)


def _subscripts(nodes: list[Node]) -> set[str]:
    names = (part for node in nodes for part in node.walk() if part.kind == "name")
    return {place.text for name in names for place in indices(name.args[0])}


def _labelled(layers: list[list[Node]], labels: set[str]) -> set[str]:
    names = (part for nodes in layers for node in nodes for part in node.walk() if part.kind == "name")
    return {family(name)[0] for name in names if any(place.text in labels for place in indices(name.args[0]))}


def _take_hints(hints: Hints, nodes: list[Node], guesses: Guesses) -> tuple[set[str], set[str]]:
    """What is said of x_t is said of its family. Returns the keys of the names said to be random, and not to be."""
    guesses.families |= hints.families
    guesses.kinds |= hints.kinds
    guesses.shows_sizes = hints.shows_sizes
    names = {key(part): part for node in nodes for part in node.walk() if part.kind == "name"}
    described = (*hints.sorts, *hints.random, *hints.fixed)
    patterns = {re.sub(r"_\{[^{}]*\}", "_", name): name for name in described}
    random, fixed = set(), set()
    for spelling, name in names.items():
        counted = re.search(r"_\{[i-nstNT\d+-]+\}", spelling)
        is_own = spelling in described or not counted
        said = spelling if is_own else patterns.get(re.sub(r"_\{[^{}]*\}", "_", spelling), "")
        if said in hints.sorts:
            guesses.sorts.setdefault(guess_key(name, guesses), hints.sorts[said])
        if said in hints.random:
            random.add(guess_key(name, guesses))
        elif said in hints.fixed:
            fixed.add(guess_key(name, guesses))
    return random, fixed


def _phrased(nodes: list[Node], scope: Scope) -> Iterator[Node]:
    for node in nodes:
        with suppress(InputError):
            yield Phraser(scope, Chooser()).phrase(node)


def _counts(node: Node) -> bool:
    return node.kind == "forall" or (node.kind == "operator" and node.text in (r"\sum", r"\prod"))


def _range(node: Node) -> Range:
    return read_range(node.args[0]) if node.kind in ("forall", "exists") else bound_by(node)


def _survey(root: Node, guesses: Guesses) -> None:
    """Which names are called, which stand alone, and which are indexed by a bound variable."""
    parts = list(root.walk())
    before_bracket, bound = set(), set()
    # A capital that is handed to something, and a Greek letter that only labels a name, may still be functions.
    passed = {x.start for node in parts if node.kind == "name" for x in node.args[0].args if x.text[:1] == "\\"}
    for node in parts:
        if node.kind in ("run", "sum") and any(map(is_dots, node.args)):
            guesses.families |= _listed(node)
        if node.kind == "run":
            guesses.euler |= [key(x, True) if x.kind == "name" else x.text for x in node.args] == ["1", "/", "e"]
            for name, item, earlier in zip(node.args, node.args[1:], (node, *node.args), strict=False):
                if name.kind == "name" and (bracket := bracket_in(item)):
                    before_bracket.add(name.start)
                    passed |= {part.start for part in items(bracket.args[0]) if is_plain(part) and is_capital(part)}
                    guesses.unary |= {key(name)} if bracket.args[0].kind != "list" else set()
                    if is_evident_call(name, item) or earlier.text == r"\nabla":
                        guesses.called |= {key(name), family(name)[0]}
        elif node.kind == "name" and node.text == "e" and not node.args[0].text and not node.args[1].text:
            guesses.euler |= not re.fullmatch(r"\d*", node.args[2].text)
        elif _is_one_over_e(node):
            guesses.euler = True
        elif _counts(node):
            values = _range(node)
            bound |= {key(name) for name in (compared_counters(node) or ())[::2]}
            bound |= {key(name) for name in values.variables}
            if values.low or node.kind == "operator":
                guesses.counters |= {key(name) for name in values.variables if values.low or not values.condition}
    guesses.iterated.update(*map(updated_by, parts))
    labels = _labels(parts)
    guesses.labels |= labels
    bound |= labels
    transposes = {node.start for node in parts if node.kind in ("label", "word") and node.text == "T"}
    limits = {node.args[1].start for node in parts if node.text in (r"\sum", r"\prod") and node.kind == "operator"}
    for node in parts:
        if node.kind == "name":
            is_operand = node.start not in before_bracket and node.start not in passed
            if is_operand and (node.text != "T" or node.start not in transposes - limits):
                guesses.bare.add(key(node))
            pattern, places = family(node)
            if any(occurs(name, place) for name in bound for place in places):
                guesses.families.add(pattern)


def _is_one_over_e(node: Node) -> bool:
    return node.kind == "frac" and [part.text for part in node.args] == ["1", "e"] and key(node.args[1], True) == "e"


def _labels(parts: list[Node]) -> set[str]:
    r"""The letters that an extremum runs through as subscripts, as in \max_a \mu_a, and those that name a best one."""
    places = {key(place) for part in parts if part.kind == "name" for place in indices(part.args[0]) if is_plain(place)}
    found = set()
    for node in parts:
        if node.kind == "operator" and ("argm" in node.text or node.text in EXTREMA):
            found |= {key(name) for name in bound_by(node).variables} & places
    for node in (node for node in parts if node.kind == "relation" and node.args[0].kind == "name"):
        best = (part for part in node.args[1].walk() if part.kind == "operator" and "argm" in part.text)
        if any(key(name) in found for operator in best for name in bound_by(operator).variables):
            found.add(node.args[0].text)
    return found


def _listed(row: Node) -> set[str]:
    """The families that have members on both sides of the dots."""
    gap = next(place for place, part in enumerate(row.args) if is_dots(part))
    before, after = (
        {(family(name)[0], key(name)) for part in side for name in part.walk() if name.kind == "name"}
        for side in (row.args[:gap], row.args[gap:])
    )
    return {pattern for pattern, _ in before - after} & {pattern for pattern, _ in after - before if "_" in pattern}


def _count(tree: Node, scope: Scope, guesses: Guesses) -> None:
    """Indices and the limits of sums are whole numbers."""
    for node in tree.walk():
        if _counts(node):
            values = _range(node)
            for end, kind in ((values.high or node.args[1], "natural"), (values.low, "integer")):
                if end and values.low:
                    _mark(end, kind, guesses)
        elif node.kind in ("binom", "factorial"):
            for part in node.args:
                _mark(part, "natural", guesses)
    _count_indices(tree, scope, guesses)


def _mark(place: Node, kind: str, guesses: Guesses) -> None:
    if place.kind in ("sum", "minus", "product", "label"):
        for part in place.args:
            _mark(part, kind if len(place.args) == 1 or part is place.args[0] else "integer", guesses)
    elif is_plain(place):
        guesses.kinds.setdefault(guess_key(place, guesses), kind)


def _count_indices(tree: Node, scope: Scope, guesses: Guesses) -> None:
    for node in tree.walk():
        if node.kind == "name":
            stem = scope.term(node.text)
            if is_member(node, guesses) or (stem and stem.sort == "sequence"):
                for place in family(node)[1]:
                    _mark(place, "integer", guesses)
