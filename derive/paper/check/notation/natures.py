"""What keeps a step from the prover: it speaks of something other than finite real numbers that stay as they are."""

import re
from collections.abc import Iterator, Mapping, Sequence

from derive.paper.check.facts import name_of
from derive.paper.model.language.descriptions import Description
from derive.paper.model.language.phrases import Quality
from derive.paper.model.premises.context import Source
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import is_plain, key, occurs
from derive.terms import OO, Term, having

_MOVING = ("diff", "gradient", "limit")
_UNBOUNDED = ("sum", "integral", "limit", *having("extremum"))
"""The prover itself asks whether these exist."""
_UNITS = ("i", r"\mathrm{i}", r"\imath")
_FIELD = (
    "var",
    "num",
    "add",
    "neg",
    "mul",
    "div",
    "pow",
    "eq",
    "ne",
    "sum",
    "product",
    "lambda",
    "index",
    "matmul",
    "exp",
)


def complex_symbols(terms: Sequence[Term], said: Mapping[str, Description]) -> list[Term]:
    found = (free for term in terms for free in term.free if name_of(free) in said)
    named = [free for free in found if Quality.COMPLEX in said[name_of(free)].qualities]
    powers = [(term, part) for term in terms for part in term.walk() if part.op == "exp"]
    return list(dict.fromkeys([*named, *(unit for pair in powers for unit in imaginary_units(*pair))]))


def imaginary_units(term: Term, part: Term) -> Iterator[Term]:
    """Each i that is free and no integer, and that multiplies a symbol somewhere in this part of the term.

    Engineers write j, beside a frequency.
    """
    for product in (each for each in part.walk() if each.op == "mul" and (each.free[1:] or each.has("pi"))):
        for unit in (arg.args[0] if arg.op == "neg" else arg for arg in product.args):
            is_j = str(unit) == "j" and (part.has("pi") or any(free.name.startswith(r"\omega") for free in part.free))
            if unit.op == "var" and (unit.name in _UNITS or is_j) and unit.kind.name == "real" and unit in term.free:
                yield unit


def needs_reals(statement: Term, said: Mapping[str, Description]) -> list[Term]:
    """The complex symbols of a statement that says more than what holds in any field."""
    found = complex_symbols([statement], said)
    beyond = any(part.op not in _FIELD and set(part.free) & set(found) for part in statement.walk())
    return found if beyond else []


def asks_finiteness(statement: Term, definitions: Sequence[Term]) -> bool:
    r"""Whether it says that a named quantity or a mean is finite, as Q^2 < \infty does. All are read as finite."""
    values = [side for side in statement.args if side not in (OO, -OO)]
    if statement.op not in ("lt", "gt", "ne") or len(values) != 1:
        return False
    (value,) = values
    endless = {each.args[0] for each in definitions if each.has(*_UNBOUNDED, *having("average"))}
    is_named = value.op not in ("add", "mul", "div") and bool(value.free) and not value.has(*_UNBOUNDED)
    return is_named or value.has(*having("average")) or not endless.isdisjoint(value.walk())


def cross_product(node: Node, said: Mapping[str, Description]) -> bool:
    r"""Whether a \times stands between two symbols that are said to be vectors."""
    for run in (part for part in node.walk() if part.kind == "run"):
        for left, sign, right in zip(run.args, run.args[1:], run.args[2:], strict=False):
            names = [key(side) for side in (left, right) if is_plain(side)]
            if sign.text == r"\times" and [said[name].kind for name in names if name in said] == ["vector"] * 2:
                return True
    return False


def hidden_dependence(
    statement: Term, said: Mapping[str, Description], sources: Sequence[Source], definitions: Sequence[Term]
) -> dict[Term, Term | None]:
    """The symbols under a binder that vary with its variable, each with the definition to write in for it, if any.

    A sum or a supremum may only have taken up a letter again, so there nothing is written in.
    """
    values = {name: each.tree.node.args[1] for each in sources[::-1] if each.defines and (name := _head(each))}
    found: dict[Term, Term | None] = {}
    for binder in (part for part in statement.walk() if part.args and part.args[0].op == "lambda"):
        bound, moves = binder.args[0].args[0], binder.op in _MOVING
        for free in binder.args[0].free:
            name = name_of(free)
            is_said = moves and name in said and said[name].dependent
            known = [each.args[1] for each in definitions if each.args[0] is free and bound in each.args[1].free]
            is_entry = re.sub(r"\\(mathbf|boldsymbol)\{(.*)\}", r"\2_", name_of(bound)) == name.partition("_")[0] + "_"
            if (
                known
                or is_said
                or (is_entry and "_" in name)
                or (name in values and occurs(name_of(bound), values[name]))
            ):
                found[free] = known[0] if known and (moves or binder.op == "integral") else None
    return found


def _head(definition: Source) -> str:
    node = definition.tree.node
    is_bare = node.text in ("=", ":=") and is_plain(node.args[0]) and not node.args[0].args[0].text
    return key(node.args[0]) if is_bare else ""
