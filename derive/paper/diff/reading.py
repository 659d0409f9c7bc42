"""Two versions of a formula as terms, in their usual reading, under what one version of the text says."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from derive.paper.diff.caution import Caution, defined_sides, ignored_scripts, scripts, sort_of
from derive.paper.diff.domains import Ranges
from derive.paper.diff.fingerprints import UNCOMPUTED, stem_of
from derive.paper.diff.sameness import conjuncts, tidy
from derive.paper.diff.symbols import Said
from derive.readers.latex import Node, Reading, Scope, readings, usual_first
from derive.readers.latex.syntax.nodes import key
from derive.terms import InputError, Term

Terms = tuple[Term, Term]


class Read(NamedTuple):
    usual: tuple[Reading, ...]
    """The old and the new formula, with each symbol of unknown nature as a real number."""
    cautious: Terms
    """The same with nothing taken for granted. It is these that must be the same."""
    doubtful: list[str]
    """The symbols that were not taken for real numbers there."""
    others: list[tuple[Reading, ...]]
    """The less usual readings."""
    scope: Scope
    ranges: Ranges
    assumed: list[Term]
    """The ranges that are in force."""
    unrecorded: str
    """How the formulas differ in something that their terms do not record."""

    @property
    def plain(self) -> Terms:
        return tidy(self.usual[0].term), tidy(self.usual[1].term)


def read(trees: tuple[Node, Node], said: Said, surroundings: Sequence[list[Node]]) -> Read:
    """Kinds come from comments and words, then from use in the formulas, their paragraph and the nearest others.

    Where the formulas do not fit these, the words and the surroundings are left out, and what they made a vector or a
    matrix is a symbol of unknown nature. The InputError says which formula fits nothing.
    """
    worded = said.declared
    for name, kind in said.kinds.items():
        with suppress(InputError):
            worded = worded.declare({name: kind})
    widest = worded.infer(trees, *surroundings)
    used = [name for tree in trees for name in tree.walk() if name.kind == "name"]
    shaped = {stem_of(key(name)) for name in used if sort_of(name, widest) in ("vector", "matrix")}
    caution = Caution(trees, [node for layer in surroundings for node in layer], said, shaped)
    errors = []
    for declared, layers in ((worded, surroundings), (worded, ()), (said.declared, ())):
        scope = widest if layers else declared.infer(trees)
        matrices = caution.matrices(trees, scope)
        for attempt in (declared.infer([*matrices, *trees], *layers), scope) if matrices else (scope,):
            try:
                return _read(trees, said, caution, attempt)
            except InputError as error:
                errors.append(error)
    raise errors[0]


def _read(trees: tuple[Node, Node], said: Said, caution: Caution, scope: Scope) -> Read:
    caution.keep_uses(trees, scope)
    guarded = [caution.tree(tree, scope) for tree in trees]
    careful = usual_first(guarded, scope)
    try:
        usual, *others = careful if guarded == list(trees) else usual_first(trees, scope)
    except InputError:
        usual, *others = careful
    cautious = tidy(caution.term(careful[0][0].term)), tidy(caution.term(careful[0][1].term))
    symbols = {stem_of(key(name)) for name in caution.names if sort_of(name, scope) == "number"}
    ranges = Ranges(tuple(_facts(said.statements, scope)), frozenset(said.bounds))
    unrecorded = _unrecorded(guarded, scope)
    if caution.matrices(trees, scope) and caution.orders(trees[0]) != caution.orders(trees[1]):
        unrecorded = "factors that may not commute stand in another order"
    multiplied = {stem_of(name) for tree in trees for pair in caution.orders(tree) for name in pair}
    doubtful = sorted(symbols & (multiplied or caution.ordered | caution.operands | caution.complex))
    return Read(usual, cautious, doubtful, others, scope, ranges, list(_facts(said.assumed, scope)), unrecorded)


def _facts(nodes: Sequence[Node], scope: Scope) -> Iterator[Term]:
    for node in nodes:
        with suppress(InputError):
            facts = conjuncts(readings(node, scope)[0].term)
            yield from (
                fact for fact in facts if fact.op in ("lt", "le", "gt", "ge", "ne") and not fact.has(*UNCOMPUTED)
            )


def _unrecorded(trees: Sequence[Node], scope: Scope) -> str:
    old, new = map(defined_sides, trees)
    if old and new and old != new:
        return "it defines something else"
    old, new = ({node.text for node in tree.walk()} & {r"\partial"} for tree in trees)
    if old != new:
        return "only one of them has a partial derivative"
    if scripts(trees[0]) != scripts(trees[1]):
        before, after = (ignored_scripts(tree, scope) for tree in trees)
        if before != after:
            return f"a script differs: {', '.join(before) or 'none'}  became  {', '.join(after) or 'none'}"
    return ""
