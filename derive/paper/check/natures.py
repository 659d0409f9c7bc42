"""Whether a proof about real numbers and square matrices is a proof about what the text speaks of."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from derive.paper.check.facts import name_of
from derive.paper.model.language.descriptions import NOTHING_SAID, Description
from derive.paper.model.language.phrases import Nature, Quality, Usual
from derive.paper.model.premises.context import Source
from derive.paper.model.trees import applied_name
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import NOTHING, is_plain, key, occurs
from derive.terms import OO, RANDOM_KINDS, Term, having
from derive.terms.operators.probability import GIVEN
from derive.verdicts.wording import Line, listed

_CAPITAL = re.compile(r"(\\\w+\{)*\\?[A-Z]")
_SIZES = ("n", "d", "T", "t")
_TIMED = re.compile(r"[a-zA-Z](?<!eta)(?<!alpha)(?<!gamma)_\{[tk]([-+]1)?\}")
_OFTEN_DRAWN = re.compile(r"^\\hat|_\{[aij]_|^[XYZ]|^([wxyz]|\\theta)_\{[tk]([-+]1)?\}")
"""An estimate, what has an index that is chosen in each round, the usual random variables, and an iterate."""
_MOVING = ("diff", "gradient", "limit")
_UNBOUNDED = ("sum", "integral", "limit", *having("extremum"))
"""The prover itself asks whether these exist."""
_DENSITIES = ("p", "q", "P")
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
    return list(dict.fromkeys([*named, *(unit for pair in powers for unit in _imaginary_units(*pair))]))


def _imaginary_units(term: Term, part: Term) -> Iterator[Term]:
    """Each i that is free and no integer, and that multiplies a symbol somewhere in this part of the term."""
    for product in (each for each in part.walk() if each.op == "mul" and (each.free[1:] or each.has("pi"))):
        for unit in (arg.args[0] if arg.op == "neg" else arg for arg in product.args):
            if unit.op == "var" and unit.name in _UNITS and unit.kind.name == "real" and unit in term.free:
                yield unit


def needs_reals(statement: Term, said: Mapping[str, Description]) -> list[Term]:
    """The complex symbols of a statement that says more than what holds in any field."""
    found = complex_symbols([statement], said)
    beyond = any(part.op not in _FIELD and set(part.free) & set(found) for part in statement.walk())
    return found if beyond else []


def provisos(terms: Sequence[Term], said: Mapping[str, Description], shaped: Collection[str]) -> Iterator[Line]:
    """What a proof took a symbol to be, where the text may mean something else. `shaped` are the names whose use
    shows whether they are numbers."""
    named = (free for term in terms for free in term.free if name_of(free) in said)
    residues = (free for free in named if Quality.RESIDUE in said[name_of(free)].qualities)
    if found := dict.fromkeys([*complex_symbols(terms, said), *_imaginary_units(terms[0], terms[0]), *residues]):
        yield ("reading ", *listed(found), " as real")
    natures = {
        free: said[name].nature if (name := name_of(free)) in said else None
        for term in terms
        for free in term.free
        if free.kind.name == "real"
    }
    unknown = {
        free
        for free, nature in natures.items()
        if nature is Nature.UNKNOWN or (nature is None and _CAPITAL.match(free.name) and name_of(free) not in shaped)
    }
    # A script letter before a symbol is an operator as often as a factor.
    factors = [arg for term in terms for part in term.walk() if part.op == "mul" for arg in part.args[:-1]]
    if operators := [each for each in factors if each.op == "var" and each.name.startswith(r"\mathcal")]:
        yield ("reading ", *listed(dict.fromkeys(operators)), " as a factor, and not as an operator")
    multiplied: dict[Term, None] = {}
    for product in (part for part in terms[0].walk() if part.op in ("mul", "pow")) if terms[0].op == "eq" else ():
        factors = [free for free in product.free if free in unknown]
        multiplied |= dict.fromkeys(factors if len(factors) > 1 and not product.has("opaque", "call") else ())
    if multiplied:
        yield ("reading ", *listed(multiplied), " as numbers, which commute")
        return
    defined = {term.args[0] for term in terms[1:] if term.op == "eq"}
    operands = {arg for part in terms[0].walk() if part.op in ("add", "mul", "integral") for arg in _operands(part)}
    strange = [x for x in terms[0].free if x in operands - defined and _is_strange(x, natures.get(x), shaped)]
    measured = {free for part in terms[0].walk() if part.op == "abs" for free in part.free if _CAPITAL.match(free.name)}
    strange = strange * (terms[0].op == "eq") or [
        x for x in terms[0].free if x in measured and natures.get(x) is Nature.UNKNOWN
    ]
    if strange:
        yield ("reading ", *listed(strange), " as real, which the text does not say")


def _operands(term: Term) -> list[Term]:
    return [arg.args[-1] if arg.op in ("neg", "lambda") else arg for arg in term.args]


def _is_strange(symbol: Term, nature: Nature | None, shaped: Collection[str]) -> bool:
    """Whether the text calls it something that need not be a number, and no formula shows that it is one."""
    return nature in (Nature.UNKNOWN, Nature.FUNCTION) and name_of(symbol) not in shaped


def as_short_vectors(terms: Sequence[Term], said: Mapping[str, Description], called: Collection[str]) -> list[Term]:
    """The symbols under two different norms that may be functions, random variables or matrices. For those the norms
    compare otherwise than for vectors."""
    norms: dict[Term, set[object]] = defaultdict(set)
    for norm in (part for term in terms for part in term.walk() if part.op in (*having("vector_norm"), "p_norm")):
        for free in (free for free in norm.args[-1].free if free.sort == "vector"):
            norms[free].add((norm.op, *norm.args[:-1]))

    def is_doubtful(name: str) -> bool:
        words = said.get(name, NOTHING_SAID)
        is_other = words.nature in (Nature.FUNCTION, Nature.NUMBER, Nature.UNKNOWN) or name in called
        return words.kind != "vector" and (is_other or bool(_CAPITAL.match(name)))

    return [free for free, kinds in norms.items() if len(kinds) > 1 and is_doubtful(name_of(free))]


def as_one_density(statement: Term, source: Source) -> list[Term]:
    r"""The p(y) for which a formula for p(\theta) was used. Many authors write every density with one letter."""
    head = source.tree.node.args[0] if source.defines else NOTHING
    if (name := applied_name(head)) is None or key(name) not in _DENSITIES:
        return []
    letters = {part.text for part in head.args[1].walk() if part.kind == "name"}
    calls = (part for part in statement.walk() if part.op == "call" and name_of(part.args[0]) == key(name))
    points = ((call, free.name) for call in calls for free in call.args[1].free)
    return [call for call, point in points if not any(letter in point for letter in letters)]


def taken_as_fixed(
    statement: Term, used: Sequence[Term], said: Mapping[str, Description], subscript: str
) -> list[Term]:
    """The symbols that a step takes out of a mean, and that were read as not random for that reason alone.

    Those count of which the text says something that was not understood, the `subscript` of the mean unless it is a
    time, and iterates beside a conditional mean.
    """
    unsure = [name for name, words in said.items() if name not in _SIZES and _may_be_drawn(words)]
    unsure += [subscript] * (subscript not in ("", "k", *_SIZES))

    def is_doubtful(name: str) -> bool:
        is_often_drawn = bool(_OFTEN_DRAWN.search(name)) and not said.get(name, NOTHING_SAID).fixed
        return is_often_drawn or any(name == other or f"_{{{other}}}" in name for other in unsure)

    inside = {free for part in statement.walk() if part.op in GIVEN for free in part.free}
    inside = inside if all(side.has(*GIVEN) for side in statement.args) else set()
    found = [free for free in _outside_means(statement) if free in inside and is_doubtful(name_of(free))]
    if not statement.has(*having("conditional")) and statement.has(*GIVEN):
        given = {free for term in used if term.has(*having("conditional")) for free in _outside_means(term)}
        found += [free for free in _outside_means(statement) if free in given and _TIMED.search(free.name)]
    return [free for free in dict.fromkeys(found) if free in statement.free and free.kind.name not in RANDOM_KINDS]


def _may_be_drawn(said: Description) -> bool:
    is_obscure = said.restricted or said.dependent or said.nature is Nature.UNKNOWN or said.usual is Usual.COUNT
    is_doubtful = (is_obscure or Quality.RANDOM in said.qualities) and said.nature is not Nature.FUNCTION
    return (is_doubtful or said.vague) and not said.fixed


def _outside_means(term: Term) -> Iterator[Term]:
    if term.op == "var":
        yield term
    elif term.op not in having("average"):
        yield from (free for arg in term.args for free in _outside_means(arg))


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
