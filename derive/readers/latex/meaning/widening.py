r"""Other guesses for a formula whose guessed kinds do not fit together, as in `x^\top A x` with A taken for a vector.

A name may become a vector or a matrix, but only an entry of a vector may become a number, which commutes. The value of
an opaque operator may take any sort, since nothing is assumed of it. A formula that needs more, such as `\|x\| + x`,
may hold a slip, and stays unread.
"""

import heapq
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy

from derive.readers.latex.kinds.guesses import Guesses, guess_key, is_capital, is_shapeless, letter_of, table_sort
from derive.readers.latex.kinds.scope import Scope
from derive.readers.latex.meaning.phrasing import Chooser, Phraser
from derive.readers.latex.meaning.reader import Reader
from derive.readers.latex.syntax.nodes import NOTHING, Node, key, shape
from derive.terms import InputError, ShapeError

_TRIES, _CHANGES, _LARGEST = 40, 5, 1000
_BOLD = re.compile(r"\\(mathbf|boldsymbol|vec)")
_SORTS = ("number", "vector", "matrix")

Changes = dict[str, str]


def widened(nodes: Sequence[Node], scope: Scope) -> Scope | None:
    """A scope in which the trees may be read."""
    wider = _with_other_sorts(nodes, scope)
    has_table = any(part.kind == "opaque" and table_sort(part.text) for node in nodes for part in node.walk())
    if wider is None and has_table and scope.guesses and scope.guesses.sized_tables:
        wider = copy(scope)
        wider.guesses = guesses = copy(scope.guesses)
        guesses.sized_tables = False
    return wider


def _with_other_sorts(nodes: Sequence[Node], scope: Scope) -> Scope | None:
    """None too if other formulas have a say in the guesses, and share them."""
    guesses, alone = scope.guesses, scope.infer(nodes).guesses
    if not (guesses and alone and guesses.sorts == alone.sorts):
        return None
    try:
        trees = [Phraser(scope, Chooser()).phrase(node) for node in nodes]
    except (InputError, RecursionError):
        return None
    parts = [part for tree in trees for part in tree.walk()]
    names = {guess_key(part, guesses) for part in parts if part.kind == "name"}
    plain = {key(part) for part in parts if part.kind == "name"} & names
    shaped = [name for name in names if guesses.sorts.get(name, "number") != "number"]
    # The fewest changes come first, and among them those after which the reader got furthest.
    waiting: list[tuple[int, int, int, Changes]] = [(0, 0, 0, {})]
    seen: set[frozenset[tuple[str, str]]] = set()
    for _ in range(_TRIES if len(parts) < _LARGEST else 0):
        if not waiting:
            break
        changes = heapq.heappop(waiting)[-1]
        trial, chooser = copy(scope), Chooser()
        trial.guesses = new = _guesses_with(changes, plain, nodes, scope)
        narrowed = [name for name in shaped if new.sorts.get(name, "number") == "number" and name not in changes]
        new.sorts |= {name: guesses.sorts[name] for name in narrowed}
        if (place := _clash(trees, trial, chooser)) is None:
            return trial if changes else None
        if len(changes) < _CHANGES:
            for name, sort in _alternatives([part for part in parts if part.start == place], new, scope):
                if name not in changes and (both := frozenset((changes | {name: sort}).items())) not in seen:
                    seen.add(both)
                    heapq.heappush(waiting, (len(changes), chooser.work, len(seen), changes | {name: sort}))
    return None


def _guesses_with(changes: Changes, plain: set[str], nodes: Sequence[Node], scope: Scope) -> Guesses:
    """The guesses that follow from the changes, which spread as declarations would."""
    sized = not scope.guesses or scope.guesses.sized_tables
    with suppress(InputError):
        scope = scope.declare({name: sort for name, sort in changes.items() if name in plain})
    guesses = scope.infer(nodes).guesses
    assert guesses
    guesses.sorts |= changes
    guesses.sized_tables = sized
    return guesses


def _clash(trees: list[Node], scope: Scope, chooser: Chooser) -> int | None:
    """Where reading fails, if it does. It is -1 if other kinds would not help."""
    try:
        for tree in trees:
            Reader(scope, chooser, tree).term(tree)
    except (InputError, RecursionError) as error:
        return error.offset or 0 if isinstance(error, ShapeError) else -1
    return None


def _alternatives(parts: list[Node], guesses: Guesses, scope: Scope) -> Iterator[tuple[str, str]]:
    """The changes to the guesses for these trees, those for the smallest first."""
    for node in (node for part in reversed(parts) for node in _operands(part)):
        if node.kind in ("call", "apply", "derivative") or is_shapeless(node):
            is_function = node.kind == "call" and not is_shapeless(node)
            name = guess_key(node.args[0], guesses) + "()" if is_function else shape(node)
            yield from ((name, sort) for sort in _SORTS if sort != guesses.sorts.get(name))
        elif node.kind == "name" and not scope.declares(key(node)):
            name = guess_key(node, guesses)
            sort = guesses.sorts.get(name, "number")
            if (is_capital(node) or _BOLD.search(node.text)) and sort != "matrix":
                yield name, "matrix"
            if sort == "vector" and _is_coordinate(node, guesses):
                yield name, "number"
            counts = name in guesses.counters or re.fullmatch(r"\\(eta|pi)|[nt]", letter_of(node))
            if sort != "vector" and not counts:
                yield name, "vector"


def _is_coordinate(name: Node, guesses: Guesses) -> bool:
    """Whether a bold name with a subscript also stands without one, and so may be an entry of that vector."""
    return bool(name.args[0].text and _BOLD.search(name.text)) and key(name.having(0, NOTHING)) in guesses.bare


def _operands(node: Node) -> Iterator[Node]:
    """The parts that give a tree its sort."""
    yield node
    if node.kind not in ("name", "call", "operator"):
        for arg in node.args:
            yield from _operands(arg)
