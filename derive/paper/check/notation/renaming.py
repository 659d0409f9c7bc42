r"""Instances of a source that no substitution in its term could give, since the variable is a part of a name.

What holds for every i gives \pi_y from \pi_i, what holds for every policy gives V^{\hat\pi} from V^\pi, and the
definition of D(p \| q) by p(x) and q(x) gives D(p \| g). The source is read again, with the step's letters in it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from derive.paper.model.premises.context import Source
from derive.paper.model.trees import SyntaxTree
from derive.readers.latex import Node, Scope
from derive.readers.latex.kinds.guesses import is_member
from derive.readers.latex.syntax.nodes import NOTHING, bracket_in, is_plain, key
from derive.terms import InputError

Letters = dict[str, Node]
_MOST = 3


def renamed(source: Source, step: Sequence[Node], scope: Scope) -> list[Source]:
    if not source.general or source.attribute or source.values:
        return []
    found: dict[str, Source] = {}
    for letters in (*_in_scripts(source, step, scope), *_as_operands(source, step)):
        letters = {old: new for old, new in letters.items() if key(new) != old}
        # A letter that the source has for something else would be captured.
        taken = (source.tree.bound | {key(part) for part in _names(source.tree.node)} - {*source.general}) - {*letters}
        if letters and source.tree.bound.isdisjoint(letters) and taken.isdisjoint(map(key, letters.values())):
            with suppress(InputError):
                instance = _with_letters(source, letters)
                found.setdefault(instance.tree.spelling, instance)
    return list(found.values())[:_MOST]


def _names(*trees: Node) -> Iterator[Node]:
    return (part for tree in trees for part in tree.walk() if part.kind == "name")


def _letter_in(script: Node) -> Node | None:
    inside = script.args[0] if script.kind == "label" and script.args else script
    return inside if is_plain(inside) and not inside.args[0].text else None


@lru_cache(maxsize=4)
def _letters_of(step: tuple[Node, ...], scope: Scope) -> tuple[list[Node], set[str]]:
    """The names that are no members of a family, and the letters that are bound. Every source asks for them."""
    ours = [name for name in _names(*step) if not (scope.guesses and is_member(name, scope.guesses))]
    return ours, {name for tree in step for name in SyntaxTree(tree).bound}


def _in_scripts(source: Source, step: Sequence[Node], scope: Scope) -> Iterator[Letters]:
    """The members of a family at a counter are left to substitution."""
    ours, bound = _letters_of(tuple(step), scope)
    for name in _names(source.tree.node):
        for place in (0, 1):
            if (letter := _letter_in(name.args[place])) is None or key(letter) not in source.general:
                continue
            stem = key(name.having(place, NOTHING))
            values = (_letter_in(other.args[place]) for other in ours if key(other.having(place, NOTHING)) == stem)
            yield from ({key(letter): value} for value in values if value is not None and key(value) not in bound)


def _as_operands(source: Source, step: Sequence[Node]) -> Iterator[Letters]:
    """For the variables that the source applies to an argument, and that stand bare on its left side."""
    node = source.tree.node
    runs = (part.args for part in node.walk() if part.kind == "run")
    applied = {key(name) for run in runs for name, item in pairwise(run) if name.kind == "name" and bracket_in(item)}
    if node.kind != "relation" or not (functions := applied & {*source.general}):
        return
    head = node.args[0]
    for part in (part for tree in step for part in tree.walk() if part.kind == head.kind):
        spare = len(part.args) - len(head.args) if head.kind == "run" else 0
        for start in range(spare + 1):
            letters: Letters = {}
            target = part._replace(args=part.args[start : start + len(head.args)]) if spare else part
            if _unify(head, target, functions, source.general, letters):
                yield letters


def _unify(pattern: Node, target: Node, functions: set[str], general: Sequence[str], letters: Letters) -> bool:
    if is_plain(pattern) and key(pattern) in functions:
        return is_plain(target) and key(letters.setdefault(key(pattern), target)) == key(target)
    if pattern.kind == "name":
        return key(pattern) in general or (target.kind == "name" and key(pattern, True) == key(target, True))
    is_alike = (pattern.kind, pattern.text, len(pattern.args)) == (target.kind, target.text, len(target.args))
    pairs = zip(pattern.args, target.args, strict=False)
    return is_alike and all(_unify(*pair, functions, general, letters) for pair in pairs)


def _with_letters(source: Source, letters: Letters) -> Source:
    def in_script(script: Node) -> Node:
        if (letter := _letter_in(script)) is not None and key(letter) in letters:
            return script._replace(text=key(letters[key(letter)]), args=(letters[key(letter)],))
        if any(key(name) in letters for name in _names(script)):
            raise InputError("the letter is only a part of a script")
        return script

    def written(node: Node) -> Node:
        if node.kind == "name" and key(node) in letters:
            return letters[key(node)].having(2, written(node.args[2]))
        if node.kind == "name":
            return node.with_args((*map(in_script, node.args[:2]), written(node.args[2])))
        return node.with_args(tuple(map(written, node.args))) if node.args else node

    return source._replace(
        tree=SyntaxTree(written(source.tree.node)),
        general=tuple(name for name in source.general if name not in letters),
        conditions=tuple(_with_letters(condition, letters) for condition in source.conditions),
    )
