r"""LaTeX as authors type it. Every token is used, or the formula is refused with the place and the cause.

Tokens are expanded (`macros`) and reduced to what the page shows (`typesetting`). `displays` and `grammar` give a
tree, which needs no kinds. Under a `Scope`, `phrasing` settles what governs what, and `meaning` gives a term. Where
usual readings differ, all of them are returned.

>>> [str(term) for term in read_latex(r"1/2n", Scope().declare({"n": "positive"}))]
['1/2*n', '1/(2*n)']
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from derive.readers.latex.kinds.abbreviation import Abbreviation
from derive.readers.latex.kinds.scope import Scope, canonical
from derive.readers.latex.meaning.phrasing import AGAINST_SPACING, Chooser, Phraser, each_reading
from derive.readers.latex.meaning.reader import Reader
from derive.readers.latex.meaning.statements import as_choice
from derive.readers.latex.meaning.symbols import identity_size, is_plain_size
from derive.readers.latex.meaning.widening import widened
from derive.readers.latex.syntax import displays
from derive.readers.latex.syntax.displays import Link
from derive.readers.latex.syntax.nodes import Node, key, names
from derive.readers.latex.tex.latex import read_macros
from derive.readers.latex.tex.macros import Macros
from derive.readers.latex.tex.typesetting import typeset
from derive.readers.latex.vocabulary import BARE_NORM
from derive.terms import DIMENSION, Claim, InputError, LimitError, ShapeError, Term, limits
from derive.terms.identities import sized_identities
from derive.terms.randomness import as_events
from derive.terms.remainders import as_orders

__all__ = [
    "Abbreviation", "Link", "Macros", "Node", "Reading", "Scope", "canonical", "joint_readings", "names", "parse",
    "read_claims", "read_latex", "read_macros", "readings", "split", "usual_first", "usual_reading",
]  # fmt: skip

Result = TypeVar("Result")


class Reading(NamedTuple):
    term: Term
    choices: tuple[str, ...]
    """How it settles each ambiguity, in words."""
    inferred: dict[str, str]
    """The kinds that were guessed for the undeclared names in it."""


Together = tuple[Reading, ...]
"""One reading of each of several trees."""


def _bounded(read: Callable[[], Result]) -> Result:
    try:
        return read()
    except RecursionError:
        raise LimitError("the formula is nested too deeply", 0) from None


def parse(text: str, macros: Macros | None = None) -> Node:
    """The syntax tree of a whole formula."""
    return _bounded(lambda: displays.whole(typeset(text, macros or {})))


def split(text: str, macros: Macros | None = None) -> list[Link]:
    """The links of a display, one for each relation sign. A side that cannot be read spoils only its own links."""
    try:
        return _bounded(lambda: displays.links(typeset(text, macros or {})))
    except InputError as error:
        return [Link(0, "", None, error)]


def joint_readings(
    nodes: Sequence[Node], scope: Scope, widen: bool = True, is_enough: Callable[[Together], bool] = lambda _: False
) -> list[Together]:
    """The readings of several trees together: what is typed alike in them is read alike.

    With `widen`, guessed kinds that do not fit are given up for others. The list ends at a reading that `is_enough`.
    """

    def read(chooser: Chooser) -> list[tuple[Term, dict[str, str]]]:
        found = []
        for node in nodes:
            reader = Reader(scope, chooser, node)
            try:
                term = reader.term(Phraser(scope, chooser).phrase(node))
            except ShapeError as error:
                if not reader.inferred:
                    raise
                guessed = ", ".join(f"{name} is {kind}" for name, kind in reader.inferred.items() if kind != "real")
                raise InputError(error.cause + f" (guessing that {guessed})" * bool(guessed), error.offset) from None
            if term.depth > 2 * limits.NESTING:
                raise LimitError(f"the formula is nested more than {limits.NESTING} deep", node.start)
            found.append((term, reader.inferred))
        return found

    distinct: dict[tuple[Term, ...], Together] = {}
    errors, results = [], each_reading(read)
    while found := _bounded(lambda: next(results, None)):
        result, choices = found
        if isinstance(result, InputError):
            errors.append(result)
            continue
        together = tuple(Reading(term, choices, inferred) for term, inferred in result)
        if is_enough(distinct.setdefault(tuple(term for term, _ in result), together)):
            break
    if not distinct:
        if widen and scope.guesses and (wider := widened(nodes, scope)):
            return joint_readings(nodes, wider, is_enough=is_enough)
        raise errors[0]
    return list(distinct.values())


def _is_usual(together: Together) -> bool:
    return not any(choice.endswith(AGAINST_SPACING) for choice in together[0].choices)


def usual_first(nodes: Sequence[Node], scope: Scope, widen: bool = True) -> list[Together]:
    """The joint readings. The first is the usual one, in which letters that are typed with no space belong together."""
    return sorted(joint_readings(nodes, scope, widen), key=_is_usual, reverse=True)


def usual_reading(node: Node, scope: Scope, widen: bool = True) -> Reading:
    """The first of `usual_first`, without the work of reading the rest."""
    return max(joint_readings([node], scope, widen, _is_usual), key=_is_usual)[0]


def readings(node: Node, scope: Scope) -> list[Reading]:
    """Every reading of a tree, the likeliest first. A ShapeError is raised only where no kind was guessed."""
    return [reading for (reading,) in joint_readings([node], scope)]


def read_latex(text: str, scope: Scope, macros: Macros | None = None) -> list[Term]:
    """Every reading of a formula."""
    return [reading.term for reading in readings(parse(text, macros), scope)]


def read_claims(
    statement: str, kinds: Mapping[str, str], hypotheses: Iterable[str] = (), preamble: str = ""
) -> list[Claim]:
    """One claim for each reading of a statement and its hypotheses. All their names must be declared."""
    macros = read_macros(preamble)
    scope = Scope().declare(kinds, macros)
    nodes = []
    for count, text in enumerate(hypotheses, 1):
        try:
            nodes.append(as_choice(parse(text, macros)))
            readings(nodes[-1], scope)
        except InputError as error:
            raise type(error)(f"hypothesis {count}, {error}") from None
    nodes.insert(0, parse(statement, macros))
    scope = _sized_by_identities(scope, nodes)
    if not scope.declares(BARE_NORM) and any(_has_dual(node, scope) for node in nodes):
        scope = scope.declare({BARE_NORM: "norm"})
    together = [[_as_meant(reading.term) for reading in each] for each in joint_readings(nodes, scope)]
    return [Claim(first, tuple(rest)) for first, *rest in (sized_identities(each, scope.terms) for each in together)]


def _has_dual(node: Node, scope: Scope) -> bool:
    """Whether it takes a starred norm of a vector. Bars with no subscript are then the norm that this is dual to."""
    found = readings(node, scope) if any(part.text == "*" for part in node.walk()) else ()
    parts = (part for reading in found for part in reading.term.walk())
    return any(part.op == "opaque" and part.name == r"\|#1\|_{*}" and part.args[0].sort == "vector" for part in parts)


def _as_meant(formula: Term) -> Term:
    """Where O(...) has no meaning as an order, it stays an operator with no theory."""
    try:
        return as_events(as_orders(formula))
    except InputError:
        return formula


def _sized_by_identities(scope: Scope, nodes: Sequence[Node]) -> Scope:
    """The subscript of I_d is a size. If there is only one such, it names the size that was declared without a name."""
    parts = [part for node in nodes for part in node.walk() if part.kind == "name"]
    labels = [identity_size(part) for part in parts if not (scope.declares(key(part)) or scope.declares(part.text))]
    sizes = {size for term in scope.terms for size in term.dims}
    typed = {label.text if label.kind == "number" else key(label) for label in labels if label and is_plain_size(label)}
    new = sorted(name for name in typed if scope.term(name) not in sizes)
    unnamed = [term for term in scope.terms if DIMENSION in term.dims and len(new) == 1]
    kinds = {name: "dimension" for name in new if not name.isdigit()}
    return scope.declare(kinds | {term.name: f"{term.kind.name}[{new[0]}]" for term in unnamed})
