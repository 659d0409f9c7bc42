"""A step and its context as terms, all read under one set of kinds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from derive.paper.check.convex.notation import (
    customary_definitions,
    defined_sets,
    has_dual_norm,
    inferred_sets,
    projected_on,
)
from derive.paper.check.facts import Fact, SourceReader, kind_fact, name_of
from derive.paper.check.notation.pointwise import pointwise
from derive.paper.check.notation.renaming import renamed
from derive.paper.check.notation.subvectors import of_coordinates, subvectors, supports
from derive.paper.check.steps import CUSTOM, USUAL
from derive.paper.model.language import phrases
from derive.paper.model.language.descriptions import Description
from derive.paper.model.language.phrases import KIND_QUALITIES, Nature, Quality
from derive.paper.model.premises.context import Origin, Source, StepContext, StepNotation, UnreadCondition
from derive.paper.model.trees import SyntaxTree, definiendum, statements
from derive.readers.latex import Node, Scope, parse, readings, vocabulary
from derive.readers.latex.kinds.guesses import Customs, Hints
from derive.readers.latex.syntax.grammar import OF_FAMILIES
from derive.readers.latex.syntax.nodes import NOTHING, SLOT, bound_by, family, is_plain, key
from derive.readers.latex.vocabulary import BARE_NORM
from derive.terms import INTEGER_KINDS, KINDS, InputError, variable
from derive.terms.kinds import SEQUENCE_OF, family_of, kind_of

_COUNTS = ("n", "N")
_AVERAGES = (*vocabulary.AVERAGES, r"\Pr")
_NEAREST = 14
"""How many premises have a say in the kinds before the others do."""


class ReadContext(NamedTuple):
    scope: Scope
    declared: Scope
    """What the comments alone declare."""
    worded: dict[str, str]
    """The kinds that adjectives gave."""
    facts: list[Fact]
    unread: list[UnreadCondition]
    warnings: tuple[tuple[int, str], ...]


def read_context(context: StepContext, adjectives: bool = True) -> ReadContext:
    notation = context.notation
    worded = _worded_kinds(context.sources, dict(notation.declared)) if adjectives else {}
    nodes = [tree.node for tree in (*notation.own, *notation.around)]
    projections = projected_on(nodes, context.sources)
    defined = {name for source in context.sources if source.defines for name in _defined_names(source.tree.node)}
    customs = tuple(customary_definitions(nodes, defined))
    kinds = {name: "convex set" for name in projections if name not in dict(notation.declared)} | worded
    around = (*notation.around, *(source.tree for source in customs))
    builders = tuple(each.tree for each in context.sources if each.defines and not each.conditions and _is_set(each))
    scope, declared = _scopes(notation._replace(around=around), tuple(kinds.items()), builders)
    instances = [renamed(source, [tree.node for tree in notation.own], scope) for source in context.sources]
    applied = [each for source in context.sources if (each := pointwise(source, scope)) is not source]
    if trees := tuple(each.tree for each in chain(applied, *instances)):  # They show the kinds of their new names.
        scope, declared = _scopes(notation._replace(around=(*trees, *around)), tuple(kinds.items()), builders)
    facts: list[Fact] = []
    unread, warnings = list(context.unread), []
    for place, source in enumerate(context.sources):
        found, left = _read_source(source, scope)
        others = (fact for each in instances[place] for fact in _read_source(each, scope)[0])
        facts += [fact._replace(source=place) for fact in (*found, *others, *supports(source, scope))]
        unread += left
        if source.origin is Origin.COMMENT and (cause := _why_unread(source.tree.node, scope)):
            warnings.append((place, f"this comment is not used: {cause}"))
    facts += [fact._replace(source=CUSTOM) for source in customs for fact in _read_source(source, scope)[0]]
    facts += [*_usual_sets(scope, {*worded, *declared.names}), *of_coordinates(nodes, scope)]
    return ReadContext(
        scope, declared, worded, [*_usual_means(notation, facts, scope), *facts], unread, tuple(warnings)
    )


def _defined_names(definition: Node) -> list[str]:
    return [key(part) for part in definition.args[0].walk() if part.kind == "name"][:1] if definition.args else []


def _is_set(definition: Source) -> bool:
    return any(side.text == r"\{ \}" for side in definition.tree.node.args[1:])


def _usual_sets(scope: Scope, stated: set[str]) -> Iterator[Fact]:
    for name, region in scope.names.items():
        if name not in stated and scope.term(name) is region and kind_of(region) in ("convex set", "finite set"):
            yield Fact(kind_fact(region, Quality(kind_of(region))), USUAL, Origin.USUAL)


def _worded_kinds(sources: tuple[Source, ...], declared: dict[str, object]) -> dict[str, str]:
    """For each symbol, the strongest kind that adjectives give it."""
    found: dict[str, list[Quality]] = {}
    for source in sources:
        if source.attribute and source.attribute.quality in (*KIND_QUALITIES, *phrases.WITH_CONSTANT):
            found.setdefault(_described_name(source, declared), []).append(source.attribute.quality)
    kinds = {name: next((x.value for x in KIND_QUALITIES if x in said), "function") for name, said in found.items()}
    return {name: SEQUENCE_OF[kind] if SLOT in name else kind for name, kind in kinds.items() if name not in declared}


def _described_name(source: Source, declared: dict[str, object]) -> str:
    """What is said of the function f_t for every t is said of its family."""
    assert source.attribute
    pattern, places = family(name := source.tree.node)
    is_general = len(places) == 1 and is_plain(places[0]) and key(places[0]) in source.general
    is_function = source.attribute.quality in phrases.OF_FUNCTIONS
    return pattern if is_general and is_function and {key(name), name.text}.isdisjoint(declared) else key(name)


def hints_of(symbols: tuple[tuple[str, Description], ...], customs: Customs = Customs()) -> Hints:  # noqa: B008
    numbers = {name for name, said in symbols if said.nature is Nature.NUMBER and said.kind != "random"}
    near, far = (tuple(pair for pair in pairs if pair[0] not in numbers) for pairs in (customs.near, customs.far))
    hints = Hints(shows_sizes=True, customs=customs._replace(near=near, far=far))
    for name, said in symbols:
        # "The projection $y$" is as often a point as a map.
        noncommuting = said.nature is Nature.NONCOMMUTING and (name, "vector") not in (*near, *far)
        if noncommuting or said.kind == "vector" or (said.nature is Nature.NUMBER and said.kind not in ("", "random")):
            hints.sorts[name] = "matrix" if noncommuting else KINDS[said.kind][0]
        if said.kind in (*INTEGER_KINDS, "psd") or (said.kind == "real" and name in _COUNTS):
            hints.kinds[name] = said.kind
        if said.kind == "random" or Quality.RANDOM in said.qualities or said.dependent:
            hints.random.add(name)
        if _is_renamed(name, said):
            hints.renamed.add(name)
        if said.fixed:
            hints.fixed.add(name)
        if said.nature is Nature.FUNCTION:
            hints.called.add(name)
    return hints


def _is_renamed(name: str, said: Description) -> bool:
    """A vector e leaves e^x its meaning, and so does a function \\pi(a | s) to 2 \\pi."""
    if name == "I":
        return bool(said.unknown) and not any(word.startswith(("identit", "unit")) for word in said.unknown)
    is_usual = any(word.startswith(("euler", "natural", "base", "logarithm")) for word in said.unknown)
    return (name == "e" and said.nature is Nature.NUMBER and not is_usual) or (
        name == r"\pi" and said.nature is not Nature.FUNCTION
    )


@lru_cache(maxsize=8)
def _scopes(
    notation: StepNotation, worded: tuple[tuple[str, str], ...], builders: tuple[SyntaxTree, ...]
) -> tuple[Scope, Scope]:
    declared = scope = Scope()
    declared.names |= dict(notation.declared)
    own, around = ([tree.node for tree in trees] for trees in (notation.own, notation.around))
    if notation.any_norm or has_dual_norm([*own, *around]):
        declared.names.setdefault(BARE_NORM, variable(BARE_NORM, "norm"))
    for name, kind in worded:
        with suppress(InputError):
            scope = scope.declare({name: kind})
    hints = hints_of(notation.symbols, notation.customs)
    if any(map(_has_two_pi, own)):
        hints.renamed.discard(r"\pi")
        hints.sorts.pop(r"\pi", None)
    hints.families |= _shifted_families(notation) | {name for name, _ in worded if SLOT in name}
    scope = scope.infer(own, around[:_NEAREST], around[_NEAREST:], hints=hints)
    scope.names |= subvectors([*own, *around], scope)
    scope.names |= {name: variable(name, kind) for name, kind in inferred_sets([*own, *around], scope).items()}
    scope.names |= defined_sets((tree.node for tree in builders), scope)
    assert scope.guesses
    for letter in _COUNTS:
        scope.guesses.kinds.setdefault(letter, "natural")
    return scope, declared


def _has_two_pi(node: Node) -> bool:
    r"""As \sqrt{2 \pi} and (2 \pi)^d have. There it is the number, whatever else the letter is used for."""
    insides = (part.args[0] for part in node.walk() if part.kind == "sqrt" or part.text == "( )")
    return any(inside.kind == "run" and [part.text for part in inside.args] == ["2", r"\pi"] for inside in insides)


def _members(tree: SyntaxTree) -> Iterator[tuple[str, str]]:
    for part in tree.node.walk():
        if part.kind == "name" and family(part)[1]:
            yield family(part)[0], key(part)


def _shifted_families(notation: StepNotation) -> set[str]:
    """x_t is a plain name, unless something that holds for every t is wanted at another index."""
    own = {member for tree in notation.own for member in _members(tree)}
    bound = {key(name) for tree in notation.own for part in tree.node.walk() for name in bound_by(part).variables}
    declared = {name for name, _ in notation.declared}
    raised = (part.args[2] for tree in notation.own for part in tree.node.walk() if part.kind in ("name", "script"))
    powers = {key(name) for power in raised for name in power.walk() if name.kind == "name"}
    found: set[str] = set()
    for tree in notation.indexed:
        members = set(_members(tree))
        patterns = {pattern for pattern, _ in members}
        ours = {member for member in own if member[0] in patterns}
        shifted = ours - members and (not members <= own or _defines(tree, ours))
        # A closed form for what a recurrence defines has the index in a power, and rests on all the earlier members.
        is_closed_form = ours and powers & tree.indices and _defines(tree, members)
        if ((shifted or is_closed_form) and not {name for _, name in ours} & declared) or (
            ours and bound & tree.indices
        ):
            found |= patterns
    # The members of a family with a law are told apart, wherever a mean is taken.
    is_averaged = any(part.text in _AVERAGES for tree in notation.own for part in tree.node.walk())
    for tree in notation.indexed if is_averaged else ():
        if tree.node.text in (r"\sim", *OF_FAMILIES.values()):
            found |= {pattern for pattern, name in _members(SyntaxTree(tree.node.args[0])) if name not in declared}
    # A statement about one family is of no use at another index unless all its names move with it.
    for tree in notation.indexed * 2:
        patterns = {pattern for pattern, name in _members(tree) if name not in declared}
        found |= patterns if patterns & found else set()
    return found


def _defines(tree: SyntaxTree, members: set[tuple[str, str]]) -> bool:
    """Whether it gives the value of a name that occurs among these at two indices."""
    head = tree.node.args[0]
    head = head.args[0] if head.kind == "run" and definiendum(head) else head
    is_equation = tree.node.text in ("=", ":=") and head.kind == "name"
    return is_equation and sum(pattern == family(head)[0] for pattern, _ in members) > 1


@lru_cache(maxsize=512)
def _read_source(source: Source, scope: Scope) -> tuple[list[Fact], list[UnreadCondition]]:
    reader = SourceReader(_own_scope(source, scope) if source.foreign else scope)
    return list(reader.facts(pointwise(source, scope), 0)), reader.unread


def _own_scope(source: Source, scope: Scope) -> Scope:
    with suppress(InputError):
        return scope.declare(_own_kinds(source))
    return scope


@lru_cache(maxsize=512)
def _own_kinds(source: Source) -> dict[str, str]:
    """A lemma's variables have the kinds that the lemma gives them, whatever their names mean where it is used."""
    nodes = [each.tree.node for each in (source, *source.conditions) if not each.attribute]
    kinds: dict[str, str] = {}
    with suppress(InputError):
        alone = readings(nodes[0], Scope().infer(nodes, hints=hints_of(source.kinds)))[0].term
        kinds = {name_of(free): free.kind.name for free in alone.free if name_of(free) in source.general}
    # Where the lemma shows no more than that a variable is a number, the paper's use of the name may show more.
    stated = hints_of(source.kinds).sorts
    kinds = {name: kind for name, kind in kinds.items() if kind != "real" or name in stated}
    # A hypothesis on each member of a list counts them by i, whichever letter the conclusion has.
    counters = (name for each in source.conditions for name in each.general if name in each.tree.indices)
    kinds = dict.fromkeys(counters, "integer") | kinds
    return kinds | {name: kind for name, kind in _worded_kinds(source.conditions, {}).items() if name in source.general}


def _why_unread(node: Node, scope: Scope) -> str:
    try:
        for statement in statements(node):
            readings(statement, scope)
    except InputError as error:
        return error.cause
    return ""


def _usual_means(notation: StepNotation, facts: list[Fact], scope: Scope) -> Iterator[Fact]:
    r"""A barred letter that nothing defines is a mean over the index that it lacks: \bar x_j is that of the x_{ij}."""
    parts = [part for tree in notation.own for part in tree.node.walk()]
    sums = [
        (found[1], found[2], member.having(2, NOTHING))
        for run in (part for part in parts if part.kind == "run")
        for place, total in enumerate(run.args)
        if total.text == r"\sum" and (found := re.fullmatch(r"(\w)=1 (\w)", " ".join(end.text for end in total.args)))
        for member in (part for factor in run.args[place + 1 :] for part in factor.walk() if part.kind == "name")
    ]
    heads = [fact.term.args[0] for fact in facts if fact.term.op == "eq"]
    defined = {family_of(head).name for head in heads if family_of(head).op == "var"}
    names = {key(part): part.having(2, NOTHING) for part in parts if part.kind == "name"}
    for name, bar in sorted(names.items()):
        if not bar.text.startswith(r"\bar{") or {name, bar.text, family(bar)[0]} & defined or scope.declares(name):
            continue
        kept = [place.text for place in family(bar)[1]]
        means = {
            rf"{name} = \frac{{1}}{{{count}}} \sum_{{{counter}=1}}^{{{count}}} {key(member)}": count
            for counter, count, member in sums
            if member.text == bar.text[5:-1] and not member.args[1].text and counter not in kept
            if sorted(place.text for place in family(member)[1]) == sorted([*kept, counter])
        }
        for latex in list(means)[: len({*means.values()}) == 1]:
            general = tuple(place for place in kept if any(place in tree.bound for tree in notation.own))
            mean = Source(SyntaxTree(parse(latex)), Origin.CUSTOM, defines=True, general=general)
            yield from SourceReader(scope).facts(mean, CUSTOM)
