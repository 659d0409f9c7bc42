"""The paper's own lemmas, equations and definitions at the arguments where a step wants them.

Matching only proposes values. The instance is taken by the kernel's rule, which adds what the values must satisfy.
"""

import operator
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from derive.kernel.definedness import looks_integer
from derive.kernel.instantiation import instance, instantiate
from derive.paper.check.differences import COMPARISONS, changed_pieces, pieces, size
from derive.paper.check.facts import Fact, is_hidden, name_of
from derive.terms import (
    OO,
    TRUE,
    ZERO,
    Claim,
    InputError,
    Term,
    at,
    having,
    join,
    literal,
    make,
    number,
    rebuild,
    substitute,
)
from derive.terms.binding import match
from derive.terms.kinds import family_of
from derive.terms.randomness import is_random

Values = dict[Term, Term]
_INSTANCES = 3
_DEPTH = 4
_TOTAL = ("var", "num", "index", "add", "neg", "mul", "call", "proj")
_APPLIED = re.compile(r"(?:[a-z]|\\(?:pi|ell|phi|psi|sigma))(?:_\{[^#]*\})?\(#1\)")
_SELECTS = re.compile(r".*argm|\\\{|\(#1,|\|#1\||\\mathcal\{N\}\(#1, #2\)")
"""A minimiser, a set, a tuple or a law. Nothing is gained by writing one out."""


class Occurrence(NamedTuple):
    part: Term
    binders: tuple[Term, ...]
    """The sums, integrals and suprema that it stands in, outermost first."""


def occurrences(term: Term, binders: tuple[Term, ...] = ()) -> Iterator[Occurrence]:
    yield Occurrence(term, binders)
    for arg in term.args[: 1 if term.op == "named" else None]:
        if arg.op == "lambda":
            yield from occurrences(arg.args[1], (*binders, term) if arg is term.args[0] else binders)
        else:
            yield from occurrences(arg, binders)


def match_shifted(pattern: Term, target: Term, general: Sequence[Term], values: Values) -> Values | None:
    """The values, extended so that the pattern becomes the target. An index t + 1 matches T, with T - 1 for t."""
    return match(pattern, target, general, values, _unshifted)


def _unshifted(pattern: Term, target: Term) -> tuple[Term, Term] | None:
    index, step = split_shift(pattern)
    if not step or index.op != "var" or index.kind.name not in ("integer", "natural") or target.sort != "number":
        return None
    base, offset = split_shift(target)
    return index, shifted(base, offset - step)


def split_shift(index: Term) -> tuple[Term, int]:
    step = literal(index.args[1]) if index.op == "add" and len(index.args) == 2 else None
    return (index.args[0], int(step)) if step is not None and step.denominator == 1 else (index, 0)


def shifted(base: Term, step: int) -> Term:
    if (value := literal(base)) is not None:
        return number(value + step)
    return base + step if step > 0 else base - -step if step else base


@lru_cache(maxsize=1024)
def usable_variables(fact: Fact) -> list[Term]:
    """A letter that is both a function and a bare symbol is two variables, which would part ways."""
    names = [each.name for each in fact.general]
    alone = (each for each in fact.general if names.count(each.name) == 1)
    return [each for each in alone if not is_hidden(each, (fact.term, *fact.needs))]


def at_values(fact: Fact, values: Values) -> Fact:
    claim = instantiate(Claim(fact.term, fact.needs), instance(values))
    needs = tuple(need for need in claim.hypotheses if not need.has("differentiable") and not _is_evident(need))
    limits = tuple(substitute(limit, values) for limit in fact.limits)
    return fact._replace(term=_with_plain_indices(claim.statement), needs=needs, general=(), limits=limits)


def _with_plain_indices(term: Term) -> Term:
    """With x[t] for x[t - 1 + 1], as the author would write it."""
    if not term.args or not term.has("add"):
        return term
    args = [*map(_with_plain_indices, term.args)]
    if term.op == "index" and args[1].op == "add":
        parts = args[1].flattened("add")
        steps = [value for part in parts if (value := literal(part)) is not None and value.denominator == 1]
        others = [part for part in parts if literal(part) is None]
        if len(steps) > 1 and len(steps) + len(others) == len(parts):
            args[1] = shifted(join("add", others or [ZERO]), int(sum(steps)))
    return rebuild(term, args)


def _is_evident(need: Term) -> bool:
    """As that t + 1 is an integer, and that 2 = 2."""
    if need.op == "eq" and need.args[0].op == "floor" and need.args[0].args[0] is need.args[1]:
        return looks_integer(need.args[1])
    if need.op == "eq" and need.args[0] is need.args[1] and all(part.op in _TOTAL for part in need.args[0].walk()):
        return True
    if need.op == "opaque" and need.name == r"#1 \in #2" and need.args[0].op == "opaque":
        return need.args[0].name == "#1_{(#2)}" and need.args[0].args[0] is need.args[1]  # A member, as a sum lists it.
    values = [literal(side) for side in need.args] if need.op in COMPARISONS else [None]
    return None not in values and getattr(operator, need.op)(*values)


class Application(NamedTuple):
    """An instance, which may speak of the variable of a binder of the step."""

    fact: Fact
    binders: tuple[Term, ...]
    others: tuple[tuple[Term, ...], ...] = ()
    """The binders at its other occurrences, if they have other ranges, as the two parts of a split sum do."""

    @property
    def at_each_range(self) -> list["Application"]:
        return [Application(self.fact, binders) for binders in (self.binders, *self.others)]

    @property
    def ranges(self) -> list[Term]:
        return [limit for binder in self.binders for limit in _limits(binder)]

    @property
    def limits_at_ends(self) -> list[Term]:
        """What the limits of the fact come to at the first and the last term of each sum."""
        found = list(self.fact.limits)
        for binder in (binder for binder in reversed(self.binders) if binder.op in ("sum", "product")):
            ends = [end for end in binder.args[1:] if OO not in end.walk()]
            found = [substitute(limit, {binder.args[0].args[0]: end}) for limit in found for end in ends]
        return [limit for limit in dict.fromkeys(found) if not _is_evident(limit)]

    def closed(self, fact: Fact) -> Fact:
        """It holds at any point of the range, and so for all."""
        term = fact.term
        for binder in reversed(self.binders):
            bound, limits = binder.args[0].args[0], _limits(binder)
            if binder.op in ("sum", "product") and len(limits) == 2:
                term = make("forall", make("lambda", bound, term), *binder.args[1:])
            else:
                guarded = make("implies", limits[0], term) if limits and fact.support else term
                term = make("forall", make("lambda", bound, guarded))
        return fact._replace(term=term, defines=fact.defines and not self.binders)


def _limits(binder: Term) -> list[Term]:
    if binder.op in having("restricted") and binder.op not in having("law"):
        return [condition for condition in [at(binder.args[1], binder.args[0].args[0])] if condition is not TRUE]
    if binder.op not in ("sum", "product") and not (binder.op == "integral" and binder.args[2] is OO):
        return []
    bound, (low, high), before = binder.args[0].args[0], binder.args[1:], "lt" if binder.op == "integral" else "le"
    return [make(before, *pair) for pair in ((low, bound), (bound, high)) if not any(end.has("oo") for end in pair)]


def applications(statement: Term, fact: Fact) -> list[Application]:
    """The instances of a general fact that have parts in common with the statement, those with most first."""
    general = usable_variables(fact)
    is_definition = fact.defines and _is_head(fact.term.args[0])
    parts = {*fact.term.args, *(() if is_definition else pieces(fact.term))}
    patterns = [part for part in fact.term.walk() if part in parts and part.op not in ("var", "lambda")]
    patterns = [part for part in patterns if set(part.free) & set(general) and set(part.free) <= set(fact.term.free)]
    patterns = sorted(patterns, key=size, reverse=True)[:6]
    targets = list(dict.fromkeys(occurrences(statement)))
    namesakes = {name_of(free): free for free in statement.free}
    found: dict[Term, Application] = {}
    for pattern in patterns:
        for part, binders in (target for target in targets if target.part.op == pattern.op):
            if (values := match_shifted(pattern, part, general, {})) is None:
                continue
            for other in patterns:
                extended = (
                    match_shifted(other, each.part, general, values)
                    for each in targets
                    if each.part.op == other.op and each.binders in ((), binders)
                )
                values = next((more for more in extended if more is not None), values)
            values = _completed(values, fact, general, namesakes)
            free = {variable for value in values.values() for variable in value.free}
            bound = tuple(binder for binder in binders if binder.args[0].args[0] in free)
            # A bound variable of the step must not capture one that is fixed in the fact.
            if any(binder.args[0].args[0] in {*fact.term.free} - {*general} for binder in bound):
                continue
            with suppress(InputError):
                instance = at_values(fact, values)
                first = found.setdefault(instance.term, own := Application(instance, bound))
                if bound and first.binders and all(each.ranges != own.ranges for each in first.at_each_range):
                    found[instance.term] = first._replace(others=(*first.others, bound))
    shared = pieces(statement)
    return sorted(found.values(), key=lambda each: (not each.binders, -len(pieces(each.fact.term) & shared)))[
        :_INSTANCES
    ]


def _completed(values: Values, fact: Fact, general: Sequence[Term], namesakes: Mapping[str, Term]) -> Values:
    """A variable that was not matched stands for its namesake, unless a hypothesis of the fact defines it."""
    found = {each: namesakes.get(name_of(each), each) for each in general} | values
    for need in fact.needs:
        if need.op == "eq" and need.args[0] in general and need.args[0] not in values:
            with suppress(InputError):
                found[need.args[0]] = substitute(need.args[1], found)
    return found


def written_out(statement: Term, facts: Sequence[Fact], everything: bool) -> tuple[Term, list[Fact]]:
    """The statement with defined names standing for their definitions, and those definitions.

    Unless `everything` is wanted, a name that both sides have is left as it is.
    """
    used: list[Fact] = []
    definitions = [fact for fact in facts if fact.defines and _can_be_written_out(fact)]
    for _ in range(_DEPTH):
        wanted, before = None if everything else changed_pieces(statement), statement
        for fact in definitions:
            if _signature(fact.term.args[0]) not in _signatures(statement):
                continue
            recursive = _is_recursive(fact)
            if not (recursive and any(each.source == fact.source for each in used)):
                with suppress(InputError):
                    places = changed_pieces(statement) if recursive else wanted
                    statement = _Unfolding(fact, used, places, recursive).of(statement)
        if statement is before:
            break
    return statement, list(dict.fromkeys(used))


@lru_cache(maxsize=1024)
def _can_be_written_out(definition: Fact) -> bool:
    head, body = definition.term.args
    return not definition.needs and _is_head(head) and not (body.op == "opaque" and _SELECTS.match(body.name))


@lru_cache(maxsize=1024)
def _is_recursive(definition: Fact) -> bool:
    """Whether it is an update, which may come back to its own name through another."""
    head, body = definition.term.args
    if head.op == "index" and split_shift(head.args[1])[1] > 0:
        return True
    return any(match_shifted(head, part, usable_variables(definition), {}) is not None for part in pieces(body))


def is_whole_definition(definition: Fact, facts: Sequence[Fact]) -> bool:
    """Whether it defines a function by one formula, with no other case and no recursion."""
    head = definition.term.args[0] if definition.defines else None
    if head is None or head.op not in ("call", "opaque") or _signature(head) in _signatures(definition.term.args[1]):
        return False
    others = (fact for fact in facts if fact.defines and fact.source != definition.source)
    return all(_signature(fact.term.args[0]) != _signature(head) for fact in others)


def _signature(head: Term) -> object:
    """What a name is, whatever its arguments."""
    return head.name if head.op == "opaque" else family_of(head.args[0]) if head.args else head


@lru_cache(maxsize=1024)
def _signatures(term: Term) -> frozenset[object]:
    return frozenset(_signature(part) for part in term.walk() if _is_head(part))


def _is_head(term: Term) -> bool:
    return term.op in ("var", "index", "call", "opaque")


def _is_pointwise(definition: Term) -> bool:
    """Whether it is made of functions with no theory, and of nothing that could average over its argument."""
    names = [part.name for part in definition.walk() if part.op == "opaque"]
    return (
        bool(names)
        and all(map(_APPLIED.fullmatch, names))
        and not is_random(definition)
        and not definition.has("lambda")
    )


class _Unfolding:
    def __init__(self, definition: Fact, used: list[Fact], wanted: frozenset[Term] | None, recursive: bool) -> None:
        self.definition, self.used, self.wanted = definition, used, wanted
        self.general = usable_variables(definition)
        self.latest_only = recursive

    def of(self, term: Term, bound: tuple[Term, ...] = ()) -> Term:
        if term.op == "lambda":
            return make("lambda", term.args[0], self.of(term.args[1], (*bound, term.args[0])))
        head = self.definition.term.args[0]
        values = (
            match_shifted(head, term, self.general, {})
            if term.op == head.op and (self.wanted is None or term in self.wanted)
            else None
        )
        # A recursion is written out at a later index, as it is stated: x_{t+1}, and not x_t or x_1.
        if (
            values is not None
            and self.latest_only
            and any(split_shift(value)[1] < 0 or not value.free for value in values.values())
        ):
            values = None
        if values is None or set(bound) & (set(self.definition.term.free) - set(values)):
            return rebuild(term, [self.of(arg, bound) for arg in term.args]) if term.args else term
        if _is_pointwise(self.definition.term) and any(map(is_random, values.values())):
            instance = self.definition._replace(term=substitute(self.definition.term, values))
        else:
            instance = at_values(self.definition, values)
        if any(need.op != "eq" for need in instance.needs):
            return term
        self.used.append(self.definition._replace(general=()))
        return instance.term.args[1]
