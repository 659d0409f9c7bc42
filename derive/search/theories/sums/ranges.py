"""Bring sums and products to common ranges: shift or reverse them until their terms match, then split the ranges."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import is_comparison, negate, total_of
from derive.kernel.normal import sums
from derive.kernel.normal.binders import enter
from derive.kernel.normal.context import Context
from derive.kernel.rule import Rule
from derive.kernel.rules import rules
from derive.kernel.signs import NONNEGATIVE
from derive.search.general.cases import whether
from derive.search.general.nesting import Nesting
from derive.search.goal import ProofGoal, Step
from derive.search.loop import EVIDENT
from derive.search.theories.sums import totals
from derive.terms import ZERO, Term, at, fresh, join, substitute

_SMALL_SUM = 30
"""The number of subterms up to which a guess at a change of index is cheap."""


@dataclass
class _Alignment:
    """The sums and products that the goals above have shifted, reversed or split."""

    rewritten: set[Term] = field(default_factory=set)


def _places(binder: Term) -> list[tuple[Term, Term]]:
    """Each sequence in the body, with its index where the bound variable is 0."""
    bound, body = binder.args[0].args
    entries = [t for t in body.walk() if t.op == "index" and bound in t.free and set(t.free) <= {bound, *binder.free}]
    return [(entry.args[0], substitute(entry.args[1], {bound: ZERO})) for entry in entries]


def _functions(binder: Term) -> set[object]:
    """The functions in the body that no theory knows, and that a change of index therefore keeps."""
    bound, body = binder.args[0].args
    varying = (part for part in body.walk() if part.op in ("call", "opaque") and bound in part.free)
    return {part.args[0] if part.op == "call" else part.name for part in varying}


def _has_term(context: Context, binder: Term, term: Term, other: Term) -> bool:
    """Whether the body of `other` is one of the monomials of `term`, at the point where `other` is entered."""
    inner, point, body = enter(context, other)
    inner = inner.branch()  # so that signs which a wrong guess leaves open are not recorded
    if body.dims or binder.dims:
        return body.dims == binder.dims and inner.linear(body).keys() == inner.linear(term).keys()
    value, wanted = inner.value(term), inner.value(body)
    if binder.op == "product":
        return value.key == wanted.key
    return any(part.key == wanted.key for _, part in sums.separate(inner, value, point))


def _match(goal: ProofGoal, binder: Term, other: Term) -> tuple[Rule, Term] | None:
    """The change of index that gives `binder` the terms of `other`."""
    context, (low, high), (start, end) = goal.context, binder.args[1:], other.args[1:]
    point = enter(context, other)[1]
    pairs = [(mine, theirs) for a, mine in _places(binder) for b, theirs in _places(other) if a is b]
    if not pairs and (_places(binder) or _places(other) or not _functions(other) <= _functions(binder)):
        return None
    # Each guess puts the whole body in normal form, which for a large one costs more than the search may have.
    extra = max(0, sum(1 for _ in binder.walk()) - _SMALL_SUM)
    steps = [theirs - mine for mine, theirs in pairs] or [low - start, high - end, ZERO + 1, ZERO - 1]
    pivots = [side * (mine - theirs) for mine, theirs in pairs for side in (1, -1)] + [low + end]
    for rule, options in ((rules.shift_index, steps), (rules.reverse_index, pivots)):
        for option in dict.fromkeys(map(context.canonical, options)):
            if not goal.search.spend(2 + extra) and extra:
                return None
            place = point + option if rule is rules.shift_index else option - point
            if place is not point + ZERO and _has_term(context, binder, at(binder.args[0], place), other):
                return rule, option
    # In double sums the inner ranges hide a match, so an entry that runs backwards over the same range is enough.
    pivot = context.canonical(low + high)
    if binder.args[1:] == other.args[1:] and pivot is not ZERO and totals.are_nested(goal):
        mirrored = (context.canonical(mine + theirs) is pivot for mine, theirs in pairs)
        return (rules.reverse_index, pivot) if any(mirrored) else None
    return None


def _reindexed(goal: ProofGoal, binders: list[Term]) -> Iterator[Lemma]:
    context, models = goal.context, list[Term]()
    for binder in binders:
        alike = [other for other in models if other.op == binder.op]
        if not any(other.args[0] is binder.args[0] for other in alike):
            if (match := next(filter(None, (_match(goal, binder, other) for other in alike)), None)) is not None:
                yield from goal.instances(match[0], binder, match[1])
                continue
            alone = sum(other.args[0] is binder.args[0] for other in binders) == 1
            low, high = binder.args[1:]
            for other in alike[:1] if alone else ():
                step = context.canonical(low - other.args[1])
                if step is not ZERO and step is context.canonical(high - other.args[2]):
                    yield from goal.instances(rules.shift_index, binder, step)
        models.append(binder)


def _split(goal: ProofGoal, binders: list[Term]) -> Proof | None:
    context, lemmas, doubts = goal.context, [], []
    spelling = {context.canonical(total): total for total in totals.written(goal) if total.op == "sum"}
    for binder in binders:
        low, high = binder.args[1:]
        others = sorted(binders, key=lambda other: other.args[0] is not binder.args[0])
        for cut in dict.fromkeys(context.canonical(end) for b in others for end in (b.args[2], b.args[1] - 1)):
            sides = [low - 1 <= cut, cut <= high]
            if any(context.gap(side).is_zero or context.evident(negate(side)) for side in sides):
                continue
            if found := goal.instances(rules.split_range, spelling.get(binder, binder), cut, most=25):
                lemmas += found
                break
            if any(context.gap(side).rational is not None for side in sides):
                doubts += [side for side in sides if not context.evident(side)]
    if lemmas:
        return _rewriting(goal, _split, [*lemmas, *_last_norms(goal)])
    with goal.search.allowing(0.6):
        return goal.by_cases(whether(doubts[0])) if doubts else None


def _last_norms(goal: ProofGoal) -> Iterator[Lemma]:
    """The norms in the last terms, as written: the normal form has expanded them."""
    for binder in totals.written(goal):
        last = at(binder.args[0], binder.args[2]) if binder.op == "sum" else ZERO
        for term in last.walk():
            if term.op == "norm" and term.args[0].op == "add" and set(term.free) <= set(binder.free):
                yield Lemma(term >= 0, EVIDENT)


def align(goal: ProofGoal) -> Proof | None:
    if goal.formula.op == "forall" or not (binders := [b for b in totals.present(goal) if b.op != "mean"]):
        return None
    # A sum whose value is given is no longer present, and the others must still be brought to its range.
    given = [t for t in totals.with_values(goal) if t.op != "mean" and t not in binders and t not in _rewritten(goal)]
    binders = [binder for binder in given + binders if binder.args[2].op != "card"]  # sets are cut into cells instead
    if len(binders) < 2:
        return None
    if not goal.is_repeat(_reindexed) and (lemmas := list(_reindexed(goal, binders[:12]))):
        return _rewriting(goal, _reindexed, lemmas)
    return _split(goal, binders)


def _rewritten(goal: ProofGoal) -> set[Term]:
    return goal.search.state(_Alignment).rewritten


def _rewriting(goal: ProofGoal, step: Step, lemmas: list[Lemma]) -> Proof | None:
    new = {goal.context.canonical(lemma.formula.args[0]) for lemma in lemmas} - _rewritten(goal)
    _rewritten(goal).update(new)
    # Once the last terms are peeled off, the step of an induction is about those alone, unless totals are nested.
    goal.closed = is_inductive_step = (
        step is _split and goal.search.state(Nesting).in_induction and not totals.are_nested(goal)
    )
    try:
        with totals.opening(goal) if is_inductive_step else goal.search.allowing(0.6):
            return goal.rewriting(step, lemmas)
    finally:
        _rewritten(goal).difference_update(new)


def degenerate(goal: ProofGoal) -> Proof | None:
    """Set apart the case of an empty range, or of a variance of 0 under an expectation."""
    for binder in totals.present(goal) if is_comparison(goal.formula) else ():
        if binder.op != "mean" and not goal.context.evident(nonempty := binder.args[1] <= binder.args[2]):
            return goal.by_cases(whether(nonempty))
    for total in totals.nested(goal) if is_comparison(goal.formula) and totals.present(goal) else ():
        if not total.dims and goal.context.sign(goal.context.value(total)) == NONNEGATIVE:
            return goal.by_cases(whether(total > 0))
    return None


def squares(goal: ProofGoal) -> Proof | None:
    """An equation with a sum over the pairs k < l, from the sum over all pairs."""
    if goal.formula.op != "eq" or goal.is_repeat(squares):
        return None
    for total in goal.written("sum"):
        (bound, inner), (low, high) = total.args[0].args, total.args[1:]
        if inner.op == "sum" and inner.args[1:] in ((bound + 1, high), (low, bound - 1)):
            square = total_of(bound, total_of(*inner.args[0].args, low, high), low, high)
            return goal.rewriting(squares, goal.instances(rules.two_triangles, square), 0.7)
    return None


def exchanges(goal: ProofGoal) -> Proof | None:
    """Put nested totals in the other order, over a triangle, or to reach the range of another total."""
    found = [total for total in totals.present(goal) if total.op in totals.TOTALS]
    if goal.formula.op == "forall" or not found or goal.is_repeat(exchanges):
        return None
    for total in found:
        bound, body = total.args[0].args
        factors = list(body.args) if body.op == "mul" else [body]
        for inner in [factor for factor in factors if factor.op in totals.TOTALS][:1]:
            point = fresh(inner.args[0].args[0].name, inner.args[0].args[0].kind, [bound, *body.free])
            product = join("mul", [at(f.args[0], point) if f is inner else f for f in factors])
            nested = total_of(bound, total_of(point, product, *inner.args[1:]), *total.args[1:])
            if total.op == inner.op == "sum" and bound in inner.args[2].free:
                lag = goal.context.canonical(-substitute(inner.args[2], {bound: ZERO}))
                lemma = goal.apply(rules.exchange_in_triangle, nested, lag, most=50)
            elif any(other is not total and other.args[1:] == inner.args[1:] for other in found):
                lemma = goal.apply(rules.exchange, nested)
            else:
                continue
            if (proof := goal.rewriting(exchanges, [lemma], 0.7)) is not None:
                return proof
    return None
