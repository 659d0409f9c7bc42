"""What the normal form does with conditioning and independence.

The mean of X given F, at the outcome o, is the plain mean over p of X at `redraw(o, p, F)`. So all that is known of
means holds for conditional ones. Three things are added here. What F knows has the same value at the new outcome as at
o. What is independent of F has the same law there as at p. And the members of an i.i.d. family have the law of the
first.

A field is given by its generators: fields, functions of the outcome, and whole families.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from derive.kernel.logic import both, eq, instance, integer, is_reserved, ne, predicate, range_of, total_of
from derive.kernel.normal.binders import opened
from derive.terms import ONE, TRUE, ZERO, Term, at, features, fresh, make, rebuild, substitute
from derive.terms.kinds import OUTCOME, kind_of
from derive.terms.randomness import outcomes_in

if TYPE_CHECKING:
    from derive.kernel.normal.context import Context

REDRAWN = features("redraw")


def taken_out(context: Context, term: Term) -> Term:
    """The term at the outcome that was redrawn, if the field knows it. Otherwise the term itself."""
    if term.op == "redraw":
        start, source, field = term.args
        is_known = start.op == "redraw" and _knows(context, start.args[2], field)
        return make("redraw", start.args[0], source, field) if is_known else term
    for draw in _draws(term)[:1]:
        if _knows(context, draw.args[2], _function(context, term, draw)):
            return substitute(term, {draw: draw.args[0]})
    return term


def simpler_mean(context: Context, mean: Term) -> Term:
    """An equal term: a sum of means, a mean with no field, or one of the first member. Or else the mean itself."""
    if mean.op != "mean":
        return mean
    point, body = opened(mean.args[0], *context.variables)
    if body.op == "sum" and not any(point in end.free for end in body.args[1:]):
        place, term = opened(body.args[0], mean)
        return total_of(place, total_of(point, term), *body.args[1:])
    for draw in [draw for draw in _draws(body) if draw.args[1] is point][:1]:
        entries = [term for term in body.walk() if term.op == "index" and term.args[-1] is draw]
        known = {entry: taken_out(context, entry) for entry in entries if set(entry.free) <= set(body.free)}
        function = _function(context, body := substitute(body, known), draw)
        if point not in body.free:
            return body
        if point not in function.free and _are_independent(context, function, draw.args[2]):
            return total_of(point, substitute(body, {draw: point}))
    for entry in [term for term in body.walk() if term.op == "index" and term.args[2:] == (point,)][:1]:
        family, place, _ = entry.args
        is_alike = predicate("identically_distributed", family) in context.facts and set(place.free) <= set(mean.free)
        if is_alike and place is not ONE and point not in substitute(body, {entry: make("index", family, ONE)}).free:
            return total_of(point, substitute(body, {entry: make("index", family, ONE, point)}))
    return mean


def _draws(term: Term) -> list[Term]:
    """The redrawn outcomes at which a term is read, but for those that it binds."""
    return [part for part in term.walk() if part.op == "redraw" and set(part.free) <= set(term.free)]


def _function(context: Context, term: Term, draw: Term) -> Term:
    point = fresh("ω", OUTCOME, [*context.variables, *term.free])
    return make("lambda", point, substitute(term, {draw: point}))


def is_evident(context: Context, formula: Term) -> bool:
    """Whether a statement about fields follows at once."""
    test = _is_measurable if is_reserved(formula, "measurable") else _are_independent
    return len(formula.args) == 2 and not outcomes_in(formula) and test(context, *formula.args)


def _are_independent(context: Context, first: Term, second: Term) -> bool:
    """Functions of independent variables are independent. So is a member of an independent family, of the others."""
    if any(side.op == "lambda" and side.args[0] not in side.args[1].free for side in (first, second)):
        return True  # It is a constant.
    # To read a fact about a conditional mean would be to ask this question again.
    pairs = [fact.args for fact in _instances(context, "independent", first, second) if not fact.has("redraw")]
    for side in (first, second):
        for entry in (term for term in side.walk() if term.op == "index" and len(term.args) == 3):
            family, place, point = *entry.args[:2], fresh("ω", OUTCOME, entry.free)
            is_fixed = set(place.free) <= set(side.free) and not outcomes_in(place)
            if is_fixed and predicate("mutually_independent", family) in context.facts:
                member, rest = make("lambda", point, make("index", family, place, point)), make("others", family, place)
                pairs += [(member, field) for field in (rest, *with_the_rest(context, rest))]
    return any(
        _is_measurable(context, second, other) and _is_measurable(context, first, own)
        for pair in dict.fromkeys(pairs)
        for own, other in (pair, pair[::-1])
    )


def with_the_rest(context: Context, others: Term) -> Iterator[Term]:
    """If the whole family is independent of G, a member is independent of the other members and G together."""
    for fact in list(context.facts):
        if is_reserved(fact, "independent") and not outcomes_in(fact) and fact.args[0] is not fact.args[1]:
            for family, field in (fact.args, fact.args[::-1]):
                if family is others.args[0]:
                    yield make("generated", others, field)


def _is_measurable(context: Context, part: Term, field: Term) -> bool:
    """A variable is, if it keeps its value when the outcome is redrawn."""
    if part.op == "generated":
        return all(_is_measurable(context, each, field) for each in part.args)
    if part.op != "lambda" or outcomes_in(field):
        return _knows(context, field, part)
    start, body = opened(part, *context.variables)
    source = fresh("ω", OUTCOME, [start, *part.free, *context.variables])
    return context.evident(eq(at(part, make("redraw", start, source, field)), body))


def _instances(context: Context, name: str, *near: Term) -> Iterator[Term]:
    """The facts with this predicate. One about all places is taken where it speaks of a member that is near."""
    for fact in list(context.facts):
        if is_reserved(fact, name) and not outcomes_in(fact):
            yield fact
        elif fact.op == "forall" and is_reserved(body := fact.args[0].args[1], name) and not outcomes_in(fact):
            bound = fact.args[0].args[0]
            patterns = [term for term in body.walk() if term.op == "index" and bound in term.args[1].free]
            entries = [term for whole in near for term in whole.walk() if term.op == "index"]
            places = [
                context.canonical(entry.args[1] - substitute(pattern.args[1], {bound: ZERO}))
                for pattern in patterns
                for entry in entries
                if entry.args[0] is pattern.args[0] and not outcomes_in(entry.args[1])
            ]
            for place in dict.fromkeys(places) if bound.kind.name in ("integer", "natural") else ():
                least = place >= 0 if bound.kind.name == "natural" else TRUE
                if context.evident(both(integer(place), least, range_of(fact, place))):
                    yield instance(fact, place)


def _knows(context: Context, field: Term, part: Term) -> bool:
    """Whether each generator of the part is measurable with respect to the field."""
    known, facts = field.flattened("generated"), list(_instances(context, "measurable", part, field))

    def has(part: Term) -> bool:
        return all(any(_is_within(context, each, own) for own in known) for each in part.flattened("generated"))

    while not outcomes_in(part):
        if has(part):
            return True
        if not (usable := [fact for fact in facts if has(fact.args[1])]):
            break
        known += [each for fact in usable for each in fact.args[0].flattened("generated")]
        facts = [fact for fact in facts if fact not in usable]
    return False


def _is_within(context: Context, small: Term, large: Term) -> bool:
    """Of two generators. A filtration grows."""
    if small.op == large.op == "lambda":
        point, body = opened(small, large, *context.variables)
        if large.has("redraw"):  # To evaluate a conditional mean would be to ask what its field knows again.
            return body is at(large, point)
        families = [{free for free in side.free if free.sort == "sequence"} for side in (small, large)]
        is_alike = families[0] == families[1] and body.dims == large.args[1].dims
        return is_alike and body.sort != "truth" and context.evident(eq(body, at(large, point)))
    if kind_of(small) == kind_of(large) == "field" and small.op == large.op == "index":
        return small.args[0] is large.args[0] and context.evident(small.args[1] <= large.args[1])
    if small.op == "lambda" and (entry := small.args[1]).op == "index" and entry.args[2:] == small.args[:1]:
        if large.op != "others" or small.args[0] in entry.args[1].free:
            return large is entry.args[0] and small.args[0] not in entry.args[1].free
        gap = entry.args[1] - large.args[1]
        return large.args[0] is entry.args[0] and context.evident(both(integer(gap), ne(gap, 0)))
    if small.op == large.op == "others":
        return small.args[0] is large.args[0] and context.evident(eq(small.args[1], large.args[1]))
    return small is large


def canonical_draw(context: Context, draw: Term) -> Term:
    """Of the field only a place is rewritten, since the facts about outcomes may themselves speak of it."""
    start, source, field = draw.args
    if field.op in ("index", "others"):
        field = rebuild(field, [field.args[0], context.canonical(field.args[1])])
    return make("redraw", context.canonical(start), context.canonical(source), field)
