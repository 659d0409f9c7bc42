r"""Which undeclared names are random.

A name that occurs under \mathbb E or \Pr and not beside it is random, and equations pass that on. To take a constant
for random only loses proofs, while the converse would let it out of a mean, so doubt is settled for random. The
exceptions are the parameters of a law, a name for a mean, a starred optimum,
and the customary letters for a rate or a threshold.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from derive.readers.latex import vocabulary as known
from derive.readers.latex.kinds.guesses import Guesses, guess_key, is_capital
from derive.readers.latex.syntax.nodes import NOTHING, STATEMENTS, Node, bound_by, is_plain, key

if TYPE_CHECKING:
    from derive.readers.latex.kinds.scope import Scope

_CONSTANTS = {"e", r"\pi"}
_RATES = re.compile(r"\\(lambda|eta|gamma|alpha|delta)")
_THRESHOLDS = re.compile(r"[a-dkr-z]|\\(lambda|eta|gamma|alpha|beta|delta|(var)?epsilon|mu|sigma|tau|rho)")
_TIMES = re.compile(r"[kt]([-+]\d)?")
_NORMAL = re.compile(r"\\mathcal\{N\}")


def find_random(
    own: list[Node], around: list[Node], scope: Scope, guesses: Guesses, said: set[str], fixed: set[str]
) -> None:
    """`said` and `fixed` are the names that words call random, and not random."""
    names = _Names(scope, guesses)
    equations = [sides for tree in (*own, *around) for sides in _equations(tree)]
    has_law = any(tree.kind == "relation" and tree.text == r"\sim" for tree in own)
    if not (has_law or any(map(_averages, (*own, *_definitions(own, equations))))):
        return
    guesses.random |= said - set(scope.names)
    fixed = names.determined(fixed, equations)
    settled = fixed | names.beside_averages(own) | names.parameters([*own, *around]) | _counts([*own, *around])
    settled |= names.behind(names.beside_averages(own), equations) - said
    subscripts = {average.args[0].args[0].text for tree in own for average in _averages(tree)}
    for law in subscripts:
        names.mark(name for point in _drawn_from(law, own) for name in names.of(point))
    names.mark(names.under_averages(own) - settled)
    settled |= names.beside_averages(around)
    names.mark(names.under_averages(around) - settled)
    names.pass_on(equations, fixed)
    guesses.random |= names.drawn_values(own)
    for part in (part for tree in own for average in _averages(tree) for part in _averaged(average)):
        if not names.is_random(part) and not _averages(part):
            guesses.random |= names.likeliest(part)
    for _ in range(2):
        names.pass_on(equations, fixed)
        # What a random name is equal to has something random in it.
        for one, other in (pair for sides in equations for pair in (sides, sides[::-1])):
            if names.is_random(one) and not names.is_random(other):
                names.mark(names.of(other).keys() - settled)
    # Beside a random iterate, \mathbb E_t is plainly a mean given the past.
    is_conditional = subscripts <= {"t", "k"} and names.beside_averages(own) & guesses.random
    # So it is beside \mathbb E_{t+1}.
    times = {average.args[0].args[0].text for tree in (*own, *around) for average in _averages(tree)}
    is_timed = all(map(_TIMES.fullmatch, subscripts)) and sum(map(bool, map(_TIMES.fullmatch, times))) > 1
    if len(subscripts) == 1 and not (names.declared or is_conditional or is_timed):
        guesses.expectation = subscripts.pop()


def _equations(tree: Node) -> Iterator[tuple[Node, ...]]:
    """Those that it states, and not those of its events and ranges."""
    if tree.kind == "relation" and "=" in tree.text:
        yield tree.args[:2]
    elif tree.kind in (*STATEMENTS, "list") and tree.kind != "relation":
        yield from (sides for part in tree.args for sides in _equations(part))


def _counts(trees: list[Node]) -> set[str]:
    """The upper limits of the sums."""
    parts = (node for tree in trees for node in tree.walk() if (node.kind, node.text) == ("operator", r"\sum"))
    return {key(end) for node in parts for end in node.args[1].args if is_plain(end)}


def _drawn_from(law: str, trees: list[Node]) -> Iterator[Node]:
    r"""The z of q(z), where the means are written \mathbb E_q."""
    calls = (node for tree in trees for node in tree.walk() if node.kind == "call" and key(node.args[0]) == law)
    return (call.args[1].args[0] for call in calls if is_plain(call.args[1].args[0]))


def _averages(tree: Node) -> list[Node]:
    return [node for node in tree.walk() if _is_average(node)]


def _is_average(node: Node) -> bool:
    """A probability is one if it is that of a statement."""
    if node.kind != "apply":
        return False
    is_chance = node.args[0].text == r"\Pr" and any(part.kind in STATEMENTS for part in node.args[1].walk())
    return is_chance or node.args[0].text in known.AVERAGES


def _averaged(average: Node) -> tuple[Node, ...]:
    """Each has something random in it: both arguments of a covariance, and what stands before a bar."""
    inside = average.args[1].args[0] if average.args[1].kind == "bracket" else average.args[1]
    if inside.kind != "list" or average.args[0].text == r"\Pr":
        return (inside,)
    return inside.args[: 1 + (average.args[0].text == known.AVERAGES[2])]


def _is_conditional(average: Node) -> bool:
    return any(part.kind == "list" and r"\mid" in part.text for part in average.args[1].walk())


def _definitions(trees: list[Node], equations: list[tuple[Node, ...]]) -> list[Node]:
    """What the names of these trees are said to equal, at whatever index."""
    stems = {_stem(part) for tree in trees for part in tree.walk() if part.kind == "name"}
    heads = ((head.args[0] if head.kind == "call" else head, value) for head, value in equations)
    return [value for head, value in heads if is_plain(head) and _stem(head) in stems]


def _stem(name: Node) -> str:
    return key(name.having(0, NOTHING))


class _Names:
    def __init__(self, scope: Scope, guesses: Guesses) -> None:
        self.scope, self.guesses = scope, guesses
        terms = {name: term for name in scope.names if (term := scope.term(name))}
        self.declared = {name for name, term in terms.items() if any("random" in v.kind.name for v in term.free)}

    def of(self, node: Node) -> dict[str, Node]:
        """The names in a tree that may be random, short of those under an average."""
        if node.kind == "name":
            name = guess_key(node, self.guesses)
            counts = self.guesses.kinds.get(name) in ("integer", "natural") or name in self.guesses.counters
            return {} if counts else {name: node} | self.of(node.args[2])
        if _is_average(node):
            return {}
        if node.kind == "big":
            bound = {key(name) for name in bound_by(node.args[0]).variables}
            return {name: part for name, part in self.of(node.args[1]).items() if name not in bound}
        if node.kind == "integral" and is_plain(node.args[3]):
            return {name: part for name, part in self.of(node.args[2]).items() if name != key(node.args[3])}
        return {name: part for arg in node.args[node.kind == "call" :] for name, part in self.of(arg).items()}

    def is_random(self, node: Node) -> bool:
        return not (self.of(node).keys() | self.functions(node)).isdisjoint(self.guesses.random | self.declared)

    def functions(self, node: Node) -> set[str]:
        return {guess_key(call.args[0], self.guesses) + "()" for call in node.walk() if call.kind == "call"}

    def drawn_values(self, trees: list[Node]) -> set[str]:
        """The capitals that are called only under averages and at nothing random, as in E[T Y(1)]."""
        under = {id(part) for tree in trees for average in _averages(tree) for part in average.walk()}
        calls = [part for tree in trees for part in tree.walk() if part.kind == "call"]
        plain = (call for call in calls if id(call) not in under or self.is_random(call.args[1]))
        drawn = (call for call in calls if is_capital(call) and not self.scope.declares(key(call.args[0])))
        return {name for call in drawn for name in self.functions(call.having(1, NOTHING))} - {
            name for call in plain for name in self.functions(call.having(1, NOTHING))
        }

    def mark(self, names: Iterable[str]) -> None:
        found = set(names) - set(self.scope.names) - _CONSTANTS
        self.guesses.random |= {name for name in found if not _RATES.fullmatch(name)}

    def beside_averages(self, trees: list[Node]) -> set[str]:
        return {name for tree in trees if _averages(tree) for name in self.of(tree)}

    def under_averages(self, trees: list[Node]) -> set[str]:
        return {name for tree in trees for average in _averages(tree) for name in self.of(average.args[1])}

    def parameters(self, trees: list[Node]) -> set[str]:
        """The names that are constants by their place, though they may stand only under averages."""
        return {name for tree in trees for node in tree.walk() for name in self._parameters(node)}

    def _parameters(self, node: Node) -> Iterator[str]:
        if node.kind == "call" and _NORMAL.fullmatch(node.args[0].text):
            inside = node.args[1].args[0]
            is_density = inside.kind == "list" and (inside.args[2:] or "," not in inside.text[:1])
            yield from (name for part in inside.args[bool(is_density) :] for name in self.of(part))
        elif node.kind == "relation" and "=" in node.text:
            for name, value in (node.args[:2], node.args[1::-1]):
                is_mean = _is_average(value) and not value.args[0].args[0].text and not _is_conditional(value)
                yield from self.of(name) if is_mean and is_plain(name) else ()
        elif _is_average(node):
            names = self.of(node.args[1])
            optima = [name for name in names if name.endswith("^{*}") and "_" not in name]
            yield from optima if len(optima) < len(names) else ()
            usual = {*filter((_THRESHOLDS if node.args[0].text == r"\Pr" else _RATES).fullmatch, names)}
            others = [part for name, part in names.items() if name not in usual | _CONSTANTS]
            is_clear = any(is_capital(part) or part.args[0].text or r"\hat" in part.text for part in others)
            yield from usual if is_clear or self.is_random(node.args[1]) else ()

    def determined(self, fixed: set[str], equations: list[tuple[Node, ...]]) -> set[str]:
        """These names, and those that are defined from them alone."""
        for head, value in equations * 2 if fixed else ():
            inside = self.of(value).keys()
            if is_plain(head) and inside and inside <= fixed:
                fixed = fixed | {guess_key(head, self.guesses)}
        return fixed

    def behind(self, constants: set[str], equations: list[tuple[Node, ...]]) -> set[str]:
        """What a matrix that stands beside the means is defined from, as a hat matrix is from the design."""
        defined = (sides for sides in equations if is_plain(sides[0]) and key(sides[0]) in constants)
        values = [value for head, value in defined if self.guesses.sorts.get(key(head)) == "matrix"]
        return {name for value in values if not self.is_random(value) for name in self.of(value)}

    def pass_on(self, equations: list[tuple[Node, ...]], fixed: set[str]) -> None:
        for one, other in (pair for sides in equations * 2 for pair in (sides, sides[::-1])):
            if is_plain(one) and self.of(one) and self.is_random(other):
                self.guesses.random |= {guess_key(one, self.guesses)} - fixed

    def likeliest(self, averaged: Node) -> set[str]:
        """What varies in an averaged term whose names all stand beside the average too."""
        free = {name: node for name, node in self.of(averaged).items() if name not in self.scope.names}
        marked = {name for name, node in free.items() if is_capital(node) or r"\hat" in name}
        return marked or self.functions(averaged) or set(free)
