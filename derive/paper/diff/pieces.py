"""The pieces of two formulas that must be compared by meaning. All the rest must agree token by token."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from derive.paper.diff.alignment import Pair
from derive.paper.diff.asides import Note
from derive.paper.diff.written import Written
from derive.readers.latex import Node
from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.grammar import formula
from derive.readers.latex.syntax.nodes import shape
from derive.readers.latex.tex.tokens import Token
from derive.terms import InputError

_EXTREMA = ((r"\max", r"\min"), (r"\sup", r"\inf"))
_LOGICAL = re.compile(r"\b(?:or|not|if|iff|unless|when|whenever|then|implies|provided)\b", re.IGNORECASE)


class Difference(NamedTuple):
    """One that needs no prover."""

    verdict: str
    cause: str


def differing_trees(old: Written, new: Written) -> Iterator[tuple[Node, Node] | Difference]:
    """The statements of two formulas, and then the mathematics of their notes, where they are not typed alike."""
    edited = old.shown != new.shown or old.formula.fault != new.formula.fault
    for found in (*(_statements(old, new) if edited else ()), *_notes(old, new)):
        if isinstance(found, Difference) or shape(found[0]) != shape(found[1]):
            yield found


def _count(tree: Node, names: tuple[str, ...]) -> int:
    return sum(part.kind == "operator" and part.text in names for part in tree.walk())


def _statements(old: Written, new: Written) -> Iterator[tuple[Node, Node] | Difference]:
    """The whole formulas or, where a part of them is not read, each link with the one in its place."""
    if isinstance(old.tree, Node) and isinstance(new.tree, Node):
        if all(_count(old.tree, names) != _count(new.tree, names) for names in _EXTREMA):
            yield Difference("changed", "a maximum or a minimum is attained, and a supremum or an infimum need not be")
        yield old.tree, new.tree
        return
    version, one = ("new", new) if isinstance(new.tree, InputError) else ("old", old)
    assert isinstance(one.tree, InputError)
    line = one.formula.line_at(one.tree.offset or 0)
    unread = Difference("unread", f"line {line} of the {version} version: {one.tree.cause}")
    if _frame(old) != _frame(new) or len(old.links) != len(new.links) or not old.links:
        yield unread
        return
    edited = [
        pair
        for pair in zip(old.links, new.links, strict=True)
        if old.between(*pair[0].span) != new.between(*pair[1].span)
    ]
    yield from ((before.node, after.node) if before.node and after.node else unread for before, after in edited)


def _frame(one: Written) -> list[tuple[str, int]]:
    """The tokens outside the links, each with the number of links before it."""
    return [
        (token.text, sum(link.offset < token.start for link in one.links))
        for token in one.tokens
        if token.text not in ("&", "\\\\", r"\quad")
        and not any(link.span[0] <= token.start < link.span[1] for link in one.links)
    ]


def unmatched_notes(old: Written, new: Written) -> tuple[list[Note], list[Note]]:
    before, after = [], list(new.notes)
    for note in old.notes:
        if twin := next((other for other in after if other.shown == note.shown), None):
            after.remove(twin)
        else:
            before.append(note)
    return before, after


def _notes(old: Written, new: Written) -> Iterator[tuple[Node, Node] | Difference]:
    olds, news = unmatched_notes(old, new)
    before, after = (
        " | ".join(" ".join(one.formula.latex[slice(*note.span)].split()) for note in notes) or "nothing"
        for one, notes in ((old, olds), (new, news))
    )
    changed = Difference("changed", f"beside the statement, {before}  became  {after}")
    if before == after:
        changed = changed._replace(cause=f"{before} now stands by another part of the formula, or expands otherwise")
    outlines = [[(note.after, note.words, len(note.formulas)) for note in notes] for notes in (olds, news)]
    if outlines[0] != outlines[1]:
        yield changed
        return
    for one, other in zip(
        *([piece for note in notes for piece in note.formulas] for notes in (olds, news)), strict=True
    ):
        if [token.text for token in one] != [token.text for token in other]:
            try:
                yield _fragment(one), _fragment(other)
            except InputError:
                yield changed


def _fragment(tokens: Sequence[Token]) -> Node:
    r"""A caption such as `\ge 0` lacks its left side."""
    side = [tokens[0]._replace(text=r"\aleph")] if tokens and tokens[0].text in known.RELATIONS else []
    return formula([*side, *tokens])


def regrouped(pairs: Sequence[Pair]) -> set[Written | None]:
    """The formulas of each run of edits whose statements are all still there, only divided otherwise among them."""
    found: set[Written | None] = set()
    for untouched, group in groupby(pairs, key=lambda p: bool(p.old and p.new and p.old.printed == p.new.printed)):
        run = list(group)
        sides = [pair.old for pair in run if pair.old], [pair.new for pair in run if pair.new]
        if untouched or len(sides[0]) == len(sides[1]) or any(pair.moved for pair in run):
            continue
        if all(map(_is_one_list, sides)):
            before, after = (sorted(shape(part) for one in side for part in _parts(one.nodes[0])) for side in sides)
            homes = {side[0].statement and side[0].statement.name for side in sides}
            found |= {*sides[0], *sides[1]} if before == after and len(homes) == 1 else set()
    return found


def _is_one_list(formulas: Sequence[Written]) -> bool:
    """Whether the formulas are wholly read, and stand side by side in one statement."""
    return (
        len({one.statement for one in formulas}) == 1
        and all(isinstance(one.tree, Node) and not one.notes for one in formulas)
        and not any(_LOGICAL.search(one.formula.before) for one in formulas[1:])
    )


def _parts(node: Node) -> Iterator[Node]:
    listed = node.kind == "list" and set(node.text.split()) <= {",", ";"}
    if (listed or node.kind == "and") and all(arg.kind in ("and", "relation") for arg in node.args):
        for arg in node.args:
            yield from _parts(arg)
    else:
        yield node
