"""What a source gives as terms: hypotheses, and notes of the conditions that could not be made such."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from derive.paper.model.language import phrases
from derive.paper.model.language.phrases import KIND_QUALITIES, Quality
from derive.paper.model.premises.context import Origin, Source, UnreadCondition
from derive.paper.model.trees import statements, subjects
from derive.readers.latex import Node, Scope, canonical, readings
from derive.readers.latex.meaning.statements import as_choice
from derive.readers.latex.syntax.nodes import key
from derive.readers.latex.vocabulary import BARE_NORM, ORDERS_OF_GROWTH
from derive.terms import RANDOM_KINDS, InputError, Term, literal, make, opaque, substitute, variable
from derive.terms.kinds import family_of, kind_of
from derive.terms.operators.probability import GIVEN
from derive.terms.randomness import is_random
from derive.terms.remainders import as_orders

_INEXACT = re.compile(rf"(?:{ORDERS_OF_GROWTH.pattern})\(|.*\\(pm|mp)\b|.*\\[lc]?dots|.*\\text\{{[cC]onst")
"""Two occurrences of O(n), of a plus-or-minus, or of `const`, need not be equal."""
AVERAGES = {op + given: count for op, count in GIVEN.items() for given in ("", "_given")}
"""Plain and conditional, each with the number of arguments that it averages."""
PROPERTIES = tuple(op + norm for op in ("smooth", "strongly_convex", "lipschitz") for norm in ("", "_wrt"))
_WITHIN = {"symmetric": ("psd", "pd", "projection"), "psd": ("pd", "projection")}


class Fact(NamedTuple):
    term: Term
    source: int
    origin: Origin
    defines: bool = False
    cited: bool = False
    general: tuple[Term, ...] = ()
    """The variables for which anything of their kind may be put."""
    needs: tuple[Term, ...] = ()
    """Its hypotheses, which are yet to be proved."""
    support: tuple["Fact", ...] = ()
    """What they were proved from."""
    inferred: tuple[tuple[str, str], ...] = ()
    unread_needs: bool = False
    limits: tuple[Term, ...] = ()
    """The ends of its indices. They are not proved, but an instance that is surely beyond them is not used."""


def is_range(term: Term) -> bool:
    """Whether it compares one symbol with a number, as x > 0 and n >= 2 do."""
    if term.op == "forall":
        return is_range(term.args[0].args[1])
    if term.op not in ("lt", "le", "gt", "ge", "ne"):
        return False
    return any(
        literal(other) is not None and side.op in ("var", "index", "call", "opaque")
        for side, other in (term.args, term.args[::-1])
    )


def is_choice(term: Term) -> bool:
    """Whether it is an argmin or an argmax. All that is known of one is said by the fact `Minimises` beside it."""
    return term.op == "opaque" and "argm" in term.name


def is_inexact(term: Term) -> bool:
    return any(part.op == "opaque" and _INEXACT.match(part.name) for part in term.walk())


def averages_a_constant(term: Term) -> bool:
    """Then the kinds were guessed wrongly for this formula, and Var(x) = s would say that s is 0."""
    averaged = (each for part in term.walk() if part.op in AVERAGES for each in part.args[: AVERAGES[part.op]])
    return any(
        (each.free or each.has("opaque")) and not any(free.kind.name in RANDOM_KINDS for free in each.free)
        for each in averaged
    )


def name_of(variable: Term) -> str:
    try:
        return canonical(variable.name)
    except InputError:  # The reader made the name up.
        return variable.name


def is_hidden(index: Term, terms: Iterable[Term]) -> bool:
    """Whether it is also part of a plain name, as in w_t, which would not vary with it."""
    script = re.compile(rf"[_^].*(?<![a-zA-Z\\]){re.escape(index.name)}(?![a-zA-Z])")
    names = (part.name for term in terms for part in term.walk() if part.op in ("var", "opaque"))
    return any(script.search(name) or name.startswith(f"{index.name}(") for name in names)


def _fixes_a_random_symbol(term: Term) -> bool:
    """As X = a + b does, if a and b were wrongly guessed not to be random. Every tail bound on X would follow."""
    if term.op != "eq" or term.args[0].op != "var" or not is_random(term.args[0]):
        return False
    value = term.args[1]
    is_fixed = bool(value.free) and not any(free.kind.name in RANDOM_KINDS for free in value.free)
    return is_fixed and not is_choice(value)  # Then it is the optimum that was wrongly taken to be random.


def _at_any_point(hypothesis: Fact) -> Term:
    """One that is made for all i is owed at an index of which nothing is known, and not at the i of the step."""
    usable = (each for each in hypothesis.general if not is_hidden(each, [hypothesis.term]))
    return substitute(hypothesis.term, {each: variable(f"{each.name}''", each.kind) for each in usable})


class SourceReader:
    """Reads sources under one scope, in their likeliest reading."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.unread: list[UnreadCondition] = []

    def facts(self, source: Source, place: int) -> Iterator[Fact]:
        needs, unread_needs = [], source.unread_conditions
        for condition in source.conditions:
            inner = SourceReader(self.scope)
            needs += [_at_any_point(fact) for fact in inner.facts(condition, place) if not is_kind_fact(fact.term)]
            needs += inner.lacking_kinds(condition)
            unread_needs |= any(each.binding for each in inner.unread)
        ends = (SourceReader(self.scope).terms(Source(tree, Origin.TEXT)) for tree in source.limits)
        limits = tuple(part for terms in ends for term, _ in terms for part in term.flattened("and"))
        for term, inferred in self.terms(source):
            for part in self.at_values(term, source):
                variables = dict.fromkeys(free for each in (part, *needs) for free in each.free)
                general = tuple(free for free in variables if name_of(free) in source.general)
                defines = source.defines and part.op == "eq"
                if defines and source.tree.node.text == "=:":
                    part = make("eq", *part.args[::-1])
                if not (defines and part.args[0] in part.args[1].walk()):  # x = x + 1 is an assignment.
                    yield Fact(
                        part,
                        place,
                        source.origin,
                        defines,
                        source.cited,
                        general,
                        tuple(needs),
                        (),
                        inferred,
                        unread_needs,
                        limits,
                    )

    def at_values(self, term: Term, source: Source) -> list[Term]:
        """Its conjuncts, with the values that the source puts for some names."""
        values = {}
        for name, tree in source.values:
            symbol, value = next((free for free in term.free if name_of(free) == name), None), self.subject(tree.node)
            if symbol is None or value is None or value.sort != symbol.sort or is_hidden(symbol, [term]):
                self.unread.append(UnreadCondition(source.tree.names, True))
                return []
            values[symbol] = value
        return substitute(term, values).flattened("and")

    def terms(self, source: Source) -> Iterator[tuple[Term, tuple[tuple[str, str], ...]]]:
        binding = source.origin in (Origin.COMMENT, Origin.HYPOTHESIS)
        worded = source.origin is not Origin.COMMENT
        if source.attribute:
            found = self.worded(source)
            self.unread += [UnreadCondition(source.tree.names, binding)] * (not found)
            yield from ((term, ()) for term in found)
            return
        nodes = [*statements(source.tree.node)]
        for node in [*nodes, *(choice for node in nodes if (choice := as_choice(node)) != node)]:
            node = node._replace(text="=") if node.text in (r"\gets", r"\equiv") and source.defines else node
            try:
                reading, *others = readings(node, self.scope)
            except InputError:
                self.unread.append(UnreadCondition(subjects(node.args[0] if source.defines else node), binding, worded))
                continue
            term = reading.term
            if worded and term.op == "in":  # The words may say much more of the set.
                self.unread.append(UnreadCondition(subjects(node.args[0]), binding, worded))
            if others or is_inexact(term):
                self.unread.append(UnreadCondition(subjects(node), False))
                with suppress(InputError):
                    term = as_orders(term)
            if term.op == "opaque" or term.sort != "truth":
                about = node.args[0] if node.kind == "relation" else node
                if node.text != r"\to":
                    self.unread.append(UnreadCondition(subjects(about), binding, worded, r"\sim" in node.text))
            elif worded and (averages_a_constant(term) or _fixes_a_random_symbol(term)):
                self.unread.append(UnreadCondition(subjects(node), binding, worded, True))
            elif not is_inexact(term):
                yield term, tuple(reading.inferred.items())

    def subject(self, node: Node) -> Term | None:
        try:
            return readings(node, self.scope)[0].term
        except InputError:
            return None

    def worded(self, source: Source) -> list[Term]:
        assert source.attribute
        (quality, constant, _), subject = source.attribute, self.subject(source.tree.node)
        try:
            if subject is None:
                return []
            if quality in phrases.SIGNS:
                return [make(quality.value, subject, 0)]
            if constant and (bound := self.subject(constant.node)) is not None:
                return [make(quality.value, subject, bound, *filter(None, [self.scope.term(BARE_NORM)])), bound > 0]
        except InputError:
            return []
        return [kind_fact(subject, quality)] if _has_kind(subject, quality) else []

    def lacking_kinds(self, source: Source) -> Iterator[Term]:
        """A hypothesis such as `A is symmetric` that the symbol's kind does not meet. Nothing proves it."""
        if source.attribute and source.attribute.quality in KIND_QUALITIES and not self.worded(source):
            yield opaque(rf"{key(source.tree.node)} \text{{ is {source.attribute.quality.value}}}", [], "truth")


def _has_kind(subject: Term, quality: Quality) -> bool:
    return kind_of(subject) in (quality.value, *_WITHIN.get(quality.value, ()))


def kind_fact(subject: Term, quality: Quality) -> Term:
    """It shows where a variable got its kind. The prover is never given it."""
    return opaque(rf"#1 \text{{ is {quality.value}}}", [family_of(subject)], "truth")


def is_kind_fact(term: Term) -> bool:
    return term.op == "opaque" and term.name.startswith(r"#1 \text{ is ")
