"""Going under a binder: to a fresh point of its range, where the facts that hold for all such points are known."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from derive.kernel.logic import both, instance, is_reserved, range_of
from derive.terms import TRUE, Term, at, features, fresh, having, make, substitute
from derive.terms.kinds import OUTCOME, kind_of
from derive.terms.randomness import outcomes_in

if TYPE_CHECKING:
    from derive.kernel.normal.context import Context

_BINDS = features("lambda")
_AS_SUMS = features("inner", "matmul", "trace", *having("norm", "information"))
"""What may become a sum in coordinates."""
_NAMES = {"integer": "i", "outcome": "ω"}


def opened(function: Term, *around: Term) -> tuple[Term, Term]:
    """A variable that is free in none of the terms, and the function's body at it."""
    bound = function.args[0]
    point = fresh(bound.name, bound.kind, [free for term in (function, *around) for free in term.free])
    return point, at(function, point)


@lru_cache(maxsize=1024)
def abstract(bound: Term, body: Term) -> Term:
    """The lambda, with a name for its variable that depends on the body alone."""
    point = fresh(_NAMES.get(bound.kind.name, "t"), bound.kind, [free for free in body.free if free is not bound])
    return make("lambda", point, substitute(body, {bound: point}))


def enter(context: Context, binder: Term) -> tuple[Context, Term, Term]:
    """The context at a fresh point of the range of a sum, product, mean or bare lambda; that point; the body there."""
    function = binder if binder.op == "lambda" else binder.args[0]
    kind = function.args[0].kind
    point = fresh(f"{_NAMES.get(kind.name, 't')}·", kind, [*context.variables, *binder.free])
    ends = () if binder.op == "lambda" else binder.args[1:]
    body = at(function, point)
    outcomes = _outcomes_read(body, point)
    key = (point, *ends, *outcomes, *[TRUE] * body.has("redraw"))
    if key in context.interiors:
        return context.interiors[key], point, body
    inner = context.interiors[key] = context.branch()
    inner.outer, inner.doubts, inner.too_coarse = (context, point), {}, False
    inner.introduce([point])
    inner.add(range_of(binder, point))
    if ends and ends[0].free:
        inner.add(both(*(point >= least for least in (0, 1) if context.evident(ends[0] >= least))))
    # Reading a fact that has binders of its own enters them, so those come last, and only one level deep.
    has_sums = _AS_SUMS if any(is_reserved(fact, "in_coordinates") for fact in context.facts) else 0
    is_nested = {
        fact: _is_nested(fact) or bool(fact.features & has_sums) for fact in context.facts if fact.op == "forall"
    }
    # A fact about conditional means is read where the body takes one, under at most one other outcome.
    is_shallow = body.has("redraw") and sum(variable.kind == OUTCOME for variable in context.variables) < 2
    starts = [part.args[0] for part in body.walk() if part.op == "redraw"] if is_shallow else []
    for fact in sorted(is_nested, key=is_nested.__getitem__):
        if kind == OUTCOME:
            is_read = not fact.has("redraw") and not (context.outer and is_nested[fact])
            _add_at(inner, fact, [x for x in outcomes if is_read or (fact.has("redraw") and x in starts)])
        elif context.outer and is_nested[fact]:
            inner.add(range_of(fact, point) if fact.has(OUTCOME.name) and _covers(context, fact, ends) else TRUE)
        elif _covers(context, fact, ends):
            inner.add(found := instance(fact, point))
            _add_at(inner, found, () if is_nested[fact] else outcomes)
    return inner, point, body


def _outcomes_read(body: Term, point: Term) -> tuple[Term, ...]:
    """The outcomes at which the body reads something that moves with the point."""
    if not body.has("redraw") and (point.kind == OUTCOME or not body.has(OUTCOME.name)):
        return (point,) if point.kind == OUTCOME else ()
    entries = [term for term in body.walk() if term.op in ("index", "redraw") and point in term.free]
    places = [term.args[-1 if term.op == "index" else 0] for term in entries]
    return tuple({x: None for x in places if kind_of(x) == OUTCOME.name and set(x.free) <= set(body.free)})


def _add_at(context: Context, fact: Term, outcomes: Sequence[Term]) -> None:
    """What holds almost surely holds at each outcome that is drawn independently of those which it names."""
    if fact.op == "forall" and fact.args[0].args[0].kind == OUTCOME:
        for outcome in outcomes:
            if outcomes_in(outcome).isdisjoint(fact.free):
                context.add(instance(fact, outcome))


@lru_cache(maxsize=1024)
def _is_nested(fact: Term) -> bool:
    return any(
        term.op in ("sum", "product", "mean") or (term.op == "opaque" and term.features & _BINDS)
        for term in fact.walk()
    )


def _covers(context: Context, fact: Term, ends: tuple[Term, ...]) -> bool:
    kind = fact.args[0].args[0].kind.name
    if not ends or kind not in ("integer", "natural"):
        return False
    inside = [fact.args[1] <= ends[0], ends[1] <= fact.args[2]] if len(fact.args) == 3 else []
    return context.evident(both(*inside, *([ends[0] >= 0] if kind == "natural" else [])))
