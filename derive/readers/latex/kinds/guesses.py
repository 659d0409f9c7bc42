"""What has been guessed about undeclared names, and the habits of notation that the guesses go by."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.nodes import (
    TRANSPOSES,
    Node,
    bracket_in,
    family,
    is_dots,
    is_plain,
    key,
)

_FREE_SHAPED = (known.WORDS - {*known.OF_MATRICES, *known.AVERAGES[2:]}) | {r"\partial"}
_SCALAR_LETTERS = re.compile(r"\\(eta|alpha|gamma|lambda|rho|tau|kappa|sigma)|[CLNTnmkt]")
RATES = re.compile(r"[acdeqr]|\\(beta|delta|(var)?epsilon)")
"""With the usual letters for a factor, those that are often raised to the power t."""
ARRAY = "array"
"""The sort of what is known only to be a vector or a matrix."""


class Customs(NamedTuple):
    """What the other formulas of a document show of some names. A function's key ends in ()."""

    near: tuple[tuple[str, str], ...] = ()
    """The vectors and matrices of this section, with their sorts. They count unless a formula plainly shows another."""
    far: tuple[tuple[str, str], ...] = ()
    """Those of other sections. They count where nothing else does."""
    certain: tuple[str, ...] = ()
    """The names that are never numbers in this statement or proof, or that this section last called no number."""
    called: tuple[str, ...] = ()
    iterated: tuple[str, ...] = ()
    """The letters whose superscript counts their updates."""
    marks: tuple[str, ...] = ()
    """Which of T, E and the two deltas never stand for a quantity, and so mark a transpose, a mean or an increment."""
    roundings: tuple[str, ...] = ()
    """The brackets that are said to give the integer part of a number, or its fractional part."""
    continuous: tuple[str, ...] = ()
    """The names that have a differential somewhere, and so may be fractions even in a subscript."""


@dataclass
class Hints:
    """What the words of a document say of its names. They count before any guess from use."""

    sorts: dict[str, str] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    random: set[str] = field(default_factory=set)
    fixed: set[str] = field(default_factory=set)
    """Those that are said not to be random."""
    families: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)
    renamed: set[str] = field(default_factory=set)
    """Which of \\pi, e and I are said to be something else than usual."""
    shows_sizes: bool = False
    """Whether I_n keeps its name in a term, so that it can be given that size."""
    customs: Customs = Customs()


class Guesses:
    """What use shows of undeclared names. A function's key ends in (), and a family's has slots for its indices."""

    def __init__(self) -> None:
        self.sorts: dict[str, str] = {}
        self.kinds: dict[str, str] = {}
        """integer, natural or psd, where the sort does not say enough."""
        self.random: set[str] = set()
        self.families: set[str] = set()
        self.shows_sizes = False
        self.sized_tables = True
        """Whether a table has the size that it shows. Otherwise its cells are blocks, and it has no theory."""
        self.determinants = False
        """Whether bars round a matrix mean its determinant."""
        self.measures: dict[str, Node] = {}
        """The variables of the integrals."""
        self.limits: dict[str, tuple[Node, Node] | None] = {}
        """The ends of the sums over each counter, if they all have the same."""
        self.regions: dict[str, Node] = {}
        """The range, such as `s \\in S`, that a letter has nearby, where the trees themselves give it none."""
        self.listed: set[str] = set()
        """The sets that sums run over."""
        self.free_counters: set[str] = set()
        self.counters: set[str] = set()
        self.labels: set[str] = set()
        """The letters that stand as subscripts for the members of a set, such as arms."""
        self.called: set[str] = set()
        self.unary: set[str] = set()
        """The names that stand before a bracket with one argument."""
        self.iterated: set[str] = set()
        """The letters whose superscript counts their updates."""
        self.bare: set[str] = set()
        self.marks: tuple[str, ...] = ()
        self.renamed: set[str] = set()
        self.expectation = ""
        """The subscript of the expectation, if all have the same one and so it tells nothing."""
        self.euler = False


def is_member(name: Node, guesses: Guesses, whole: bool = False) -> bool:
    """Whether a name is one of a family, with indices that look like counters."""
    pattern, places = family(name, whole)
    return pattern in guesses.families and all(
        part.text in (*guesses.counters, *guesses.labels)
        or re.fullmatch(r"[di-npstJ-NT]|\\ell|\\sigma|\\pi", part.text)
        for place in places
        for part in place.walk()
        if part.kind == "name"
    )


def is_iteration(power: Node) -> bool:
    """Whether a superscript on a vector can count its iterates, as in x^{k+1}."""
    return bool(re.fullmatch(r"([a-zA-Z]|\\(ell|tau|theta))([-+]\d)?|[01]", power.text))


def updated_by(relation: Node) -> set[str]:
    """The x of x^{t+1} = x^t + ..., which no power of a number is written as."""
    if relation.kind != "relation" or relation.args[0].kind != "name" or relation.args[1].kind != "sum":
        return set()
    new, old = relation.args[0], relation.args[1].args[0]
    steps = [name.args[2].text for name in (new, old) if name.kind == "name" and key(name) == key(new)]
    is_next = steps[1:] and (steps[0] == f"{steps[1]}+1" or steps[1] == f"{steps[0]}-1")
    return {new.text} if is_next and relation.text in ("=", ":=", r"\gets") else set()


def is_marked_gradient(node: Node) -> bool:
    r"""As \hat\nabla f(x) is, which has no theory and is a vector."""
    return node.kind == "apply" and "{nabla}" in node.args[0].text


def is_shapeless(node: Node) -> bool:
    """Whether a node is opaque and takes its sort from its place, as a tuple or a table does."""
    if node.kind == "bracket":
        return node.args[0].kind == "list" and not node.text.startswith(r"\langle")
    if node.kind in ("apply", "big"):
        return "argm" in node.args[0].text or is_marked_gradient(node) or node.args[0].text in _FREE_SHAPED
    if node.kind == "call":
        return bool(known.ORDERS_OF_GROWTH.fullmatch(key(node.args[0])))
    return (
        node.kind in ("opaque", "derivative")
        or is_dots(node)
        or (node.kind == "script" and bool(node.args[1].text) and "|" not in node.args[0].text)
    )


def table_sort(template: str) -> str | None:
    """A table with rows and columns is a matrix, and any other a vector. A list of cases is no table."""
    if not template.startswith(r"\begin") or "cases" in template:
        return None
    return "matrix" if "&" in template and "\\\\" in template else "vector"


def guess_key(name: Node, guesses: Guesses) -> str:
    return family(name)[0] if is_member(name, guesses) else key(name)


def letter_of(node: Node) -> str:
    """The letter that a name or a call is built on, without fonts and accents."""
    while node.kind in ("call", "script"):
        node = node.args[0]
    return re.sub(r"\\\w+\{|\}", "", node.text) if node.kind == "name" else ""


def is_scalar_letter(node: Node) -> bool:
    """Whether it is one of the usual letters for a factor."""
    return bool(_SCALAR_LETTERS.fullmatch(letter_of(node)))


def is_row_before(factor: Node, after: Node) -> bool:
    """As the x_k^T of x_k^T w is, though the paper has a horizon T. A rate would be raised to that power."""
    is_raised = factor.kind == after.kind == "name" and factor.args[2].text == "T" != after.args[2].text
    return is_raised and not (is_capital(factor) or is_scalar_letter(factor) or RATES.fullmatch(key(factor)))


def is_capital(node: Node) -> bool:
    if node.kind in ("sum", "minus", "bracket", "script"):
        return any(map(is_capital, node.args[: 1 if node.kind == "script" else None]))
    return is_capital(node.args[-1]) if node.kind == "product" else letter_of(node).lstrip("\\")[:1].isupper()


def is_evident_call(name: Node, item: Node) -> bool:
    """No one brackets a list, a set or a lone symbol in order to multiply by it, unless to put a script on it."""
    inside = (bracket_in(item) or item).args[0]
    for_a_script = item.kind != "bracket" and inside.kind == "name" and bool(inside.args[1].text)
    lone = (is_plain(inside) and not for_a_script) or inside.kind in ("number", "constant")
    lone |= item.kind == "bracket" and inside.kind == "name" and is_iteration(inside.args[2])
    nested = inside.kind == "run" and [part.kind for part in inside.args] == ["name", "bracket"]
    lone |= nested and is_evident_call(*inside.args) and item.kind == "bracket"
    return name.args[2].text not in TRANSPOSES and (inside.kind == "list" or lone or _is_measured(inside))


def _is_measured(inside: Node) -> bool:
    r"""As A \cap B, A \times B and \mathrm dx are, in the brackets of a measure."""
    if inside.kind == "run":
        is_union = inside.args[0].text in (r"\bigcup", r"\bigcap")
        return is_union or (inside.args[0].text in ("d", r"\mathrm{d}") and len(inside.args) == 2)
    return inside.kind == "opaque" and re.search(r"\\(cap|cup|setminus|times)\b", inside.text) is not None
