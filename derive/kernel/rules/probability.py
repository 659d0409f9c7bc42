"""What means have that sums lack: independence, Hoeffding's lemma, and a condition for a mean to exist."""

from derive.kernel.logic import both, eq, exists, for_all, is_reserved
from derive.kernel.meaning import poles
from derive.kernel.rules.rule import Theorem, given, new_variable, require, rule
from derive.kernel.rules.sums import terms_of, total_of
from derive.terms import Term, at, make, substitute


@rule
def independence(fact: Term, mean: Term) -> Theorem:
    """Independent variables may be averaged over one after the other."""
    require(is_reserved(fact, "independent"), "it is no independence")
    bound = terms_of(mean, ops=("mean",))[0]
    point = new_variable(bound.name, bound.kind, fact, mean)
    first = new_variable(bound.name, bound.kind, fact, mean, point)
    second = new_variable(bound.name, bound.kind, fact, mean, point, first)
    left, right = fact.args
    body = substitute(at(mean.args[0], point), {at(left, point): at(left, first), at(right, point): at(right, second)})
    require(point not in body.free, "it is no function of the two variables alone")
    return given(fact, eq(mean, total_of(first, total_of(second, body))))


@rule
def hoeffding(mean: Term, rate: Term, low: Term, high: Term) -> Theorem:
    """Hoeffding's lemma."""
    bound = terms_of(mean, ops=("mean",))[0]
    point = new_variable(bound.name, bound.kind, mean, rate, low, high)
    x = at(mean.args[0], point)
    limit = make("exp", rate * mean + rate**2 * (high - low) ** 2 / 8)
    return given(for_all(point, both(low <= x, x <= high)), total_of(point, make("exp", rate * x)) <= limit)


@rule
def bounded_mean(mean: Term, *margins: Term) -> Theorem:
    """A variable that keeps away from its poles is bounded, so it has a mean."""
    bound = terms_of(mean, ops=("mean",))[0]
    point = new_variable(bound.name, bound.kind, mean, *margins)
    body = at(mean.args[0], point)
    found = poles(make("lambda", point, body))
    require(len(found) == len(margins), "each pole needs a margin")
    bound_inside = {term.args[0] for term in body.walk() if term.op == "lambda" and point in term.free}
    require(all(bound_inside.isdisjoint(pole.free) for pole in found), "a pole moves with an index")
    away = [
        both(margin > 0, for_all(point, make("abs", pole) >= margin))
        for pole, margin in zip(found, margins, strict=True)
    ]
    return given(*away, exists(mean))
