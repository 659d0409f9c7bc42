"""What a proof took for granted that the text does not say. Each such thing makes its step conditional."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from derive.paper.check.facts import Fact, name_of
from derive.paper.check.notation.natures import complex_symbols, imaginary_units
from derive.paper.model.language.descriptions import NOTHING_SAID, Description
from derive.paper.model.language.phrases import Nature, Quality, Usual
from derive.paper.model.premises.context import Origin, Source, StepContext
from derive.paper.model.trees import applied_name
from derive.readers.latex import Scope
from derive.readers.latex.syntax.nodes import NOTHING, key
from derive.terms import INTEGER_KINDS, RANDOM_KINDS, Term, having
from derive.terms.operators.probability import GIVEN
from derive.verdicts.wording import Line, listed

_CAPITAL = re.compile(r"(\\\w+\{)*\\?[A-Z]")
_SIZES = ("n", "d", "T", "t")
_TIMED = re.compile(r"[a-zA-Z](?<!eta)(?<!alpha)(?<!gamma)_\{[tk]([-+]1)?\}")
_OFTEN_DRAWN = re.compile(r"^\\hat|_\{[aij]_|^[XYZ]|^([wxyz]|\\theta)_\{[tk]([-+]1)?\}")
"""An estimate, what has an index that is chosen in each round, the usual random variables, and an iterate."""
_DENSITIES = ("p", "q", "P")


def not_granted(used: Sequence[Fact]) -> Iterator[Line]:
    """The premises that the text does not plainly give here."""
    yield from (("the usual meaning of the notation: ", fact.term) for fact in used if fact.origin is Origin.CUSTOM)
    if usual := [fact.term for fact in used if fact.origin is Origin.USUAL]:
        yield ("the usual ranges, which the text does not state: ", *listed(dict.fromkeys(usual)))
    if elsewhere := [fact.term for fact in used if fact.origin is Origin.ELSEWHERE]:
        yield ("what is assumed elsewhere, and not said to hold here: ", *listed(elsewhere))
    for fact in (fact for fact in used if fact.unread_needs):
        yield ("the hypotheses, not all read, under which the text has ", fact.term)


def taken_to_be(statement: Term, used: Sequence[Fact], context: StepContext, scope: Scope) -> Iterator[Line]:
    """What a proof took its symbols to be, where the text may mean something else."""
    guesses, terms = scope.guesses, [statement, *(fact.term for fact in used)]
    assert guesses
    declared = dict(context.notation.declared)
    said = {name: words for name, words in context.notation.symbols if name not in declared}
    sources = [context.sources[fact.source] for fact in used if fact.source >= 0]
    densities = (call for source in sources for call in _as_one_density(statement, source))
    doubts = {
        "that this is not random: ": _taken_as_fixed(statement, terms[1:], said, guesses.expectation),
        "that this is a vector with finitely many entries: ": _as_short_vectors(terms, said, guesses.called),
        "that the letter stands for one function, whatever its argument: ": list(dict.fromkeys(densities)),
        "that this is a whole number: ": _taken_as_whole(terms, said, context.notation.customs.continuous),
    }
    for words, found in doubts.items():
        if guessed := [each for each in found if each.op != "var" or name_of(each) not in declared]:
            yield (words, *listed(guessed))
    yield from _as_numbers(terms, said, {*declared, *guesses.sorts})


def _as_numbers(terms: Sequence[Term], said: Mapping[str, Description], shaped: Collection[str]) -> Iterator[Line]:
    """The statement is the first of the terms. `shaped` are the names whose use shows whether they are numbers."""
    statement, symbols = terms[0], [free for term in terms for free in term.free]
    residues = (free for free in symbols if Quality.RESIDUE in said.get(name_of(free), NOTHING_SAID).qualities)
    if found := dict.fromkeys([*complex_symbols(terms, said), *imaginary_units(statement, statement), *residues]):
        yield ("reading ", *listed(found), " as real")
    # Before a symbol, a script letter is an operator as often as a factor. So is a D^m that words have named.
    factors = [arg for term in terms for part in term.walk() if part.op == "mul" for arg in part.args[:-1]]
    raised = tuple(f"{name}^" for name, words in said.items() if words.vague and words.nature is Nature.UNKNOWN)
    scripted = (each for each in factors if each.op == "var" and each.name.startswith(r"\mathcal"))
    if operators := [*scripted, *(each for each in factors if str(each).startswith(raised))]:
        yield ("reading ", *listed(dict.fromkeys(operators)), " as a factor, and not as an operator")
    natures = {free: said.get(name_of(free), NOTHING_SAID).nature for free in symbols if free.kind.name == "real"}
    if multiplied := _commuted(statement, natures, shaped):
        yield ("reading ", *listed(multiplied), " as numbers, which commute")
    elif strange := _not_called_numbers(terms, natures, shaped):
        yield ("reading ", *listed(strange), " as real, which the text does not say")


def _commuted(statement: Term, natures: Mapping[Term, Nature | None], shaped: Collection[str]) -> list[Term]:
    """The symbols of an equation that are multiplied together and may be matrices."""
    unknown = {
        free
        for free, nature in natures.items()
        if nature is Nature.UNKNOWN or (nature is None and _CAPITAL.match(free.name) and name_of(free) not in shaped)
    }
    found: dict[Term, None] = {}
    for product in (part for part in statement.walk() if part.op in ("mul", "pow") and statement.op == "eq"):
        factors = [free for free in product.free if free in unknown]
        found |= dict.fromkeys(factors if len(factors) > 1 and not product.has("opaque", "call") else ())
    return list(found)


def _not_called_numbers(
    terms: Sequence[Term], natures: Mapping[Term, Nature | None], shaped: Collection[str]
) -> list[Term]:
    """The symbols that the text calls something else, such as ordinals or sets, and that a step computes with.

    In an equation any arithmetic counts. An inequality shows that its terms are numbers, but for capitals between bars.
    """
    statement, defined = terms[0], {term.args[0] for term in terms[1:] if term.op == "eq"}
    parts = list(statement.walk())
    operands = (arg for part in parts if part.op in ("add", "mul", "integral") for arg in part.args)
    computed = {arg.args[-1] if arg.op in ("neg", "lambda") else arg for arg in operands if statement.op == "eq"}
    unshown = {free for free in statement.free if free in computed - defined and name_of(free) not in shaped}
    measured = {free for part in parts if part.op == "abs" for free in part.free if _CAPITAL.match(free.name)}
    return [
        x for x in statement.free if x in unshown | measured and natures.get(x) in (Nature.UNKNOWN, Nature.FUNCTION)
    ]


def _as_short_vectors(terms: Sequence[Term], said: Mapping[str, Description], called: Collection[str]) -> list[Term]:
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


def _taken_as_whole(terms: Sequence[Term], said: Mapping[str, Description], continuous: Collection[str]) -> list[Term]:
    """The subscripts that a step also computes with, and that may be real: a time with a differential, or a constant.

    The statement is the first of the terms. A symbol that is stepped, as in x_{t+1}, or that ends a sum is a counter.
    """
    parts = [part for term in terms for part in term.walk()]
    places = [part.args[1] for part in parts if part.op == "index"]
    counters = {arg for place in places if place.op == "add" for arg in place.args}
    ends = (arg for part in parts if part.op in ("sum", "product") for arg in part.args if arg.op != "lambda")
    counters |= {free for end in ends for free in end.free}
    operands = {arg for part in terms[0].walk() if part.op != "index" and part not in places for arg in part.args}

    def may_be_real(name: str) -> bool:
        words = said.get(name, NOTHING_SAID)
        is_whole = words.kind in INTEGER_KINDS or words.usual is Usual.COUNT
        return not is_whole and (name in continuous or words.nature is Nature.NUMBER)

    subscripts = {free for place in places for free in place.free if free.kind.name in INTEGER_KINDS} - counters
    return [free for free in terms[0].free if free in subscripts & operands and may_be_real(name_of(free))]


def _as_one_density(statement: Term, source: Source) -> list[Term]:
    r"""The p(y) for which a formula for p(\theta) was used. Many authors write every density with one letter."""
    head = source.tree.node.args[0] if source.defines else NOTHING
    if (name := applied_name(head)) is None or key(name) not in _DENSITIES:
        return []
    letters = {part.text for part in head.args[1].walk() if part.kind == "name"}
    calls = (part for part in statement.walk() if part.op == "call" and name_of(part.args[0]) == key(name))
    points = ((call, free.name) for call in calls for free in call.args[1].free)
    return [call for call, point in points if not any(letter in point for letter in letters)]


def _taken_as_fixed(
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
