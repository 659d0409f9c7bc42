"""Rules about any number of integrals at once, or about an operator of any form."""

from functools import reduce

from derive.kernel.definedness import is_defined
from derive.kernel.logic import both, eq, exists, for_all, implies, is_reserved, total_of
from derive.kernel.normal.binders import opened
from derive.kernel.rule import Theorem, given, new_variable, require, rule
from derive.kernel.schemas.matching import FUNCTIONS
from derive.terms import ONE, Kind, Term, at, having, make


@rule
def finite_support(goal: Term, *integrals: Term) -> Theorem:
    """Finitely many integrals against one measure are sums over finitely many points, with the same weights.

    This is Richter's theorem. The points may be taken from any set of full measure, so each body is defined at them.
    """
    require(goal.sort == "truth" and bool(integrals) and integrals[0].op in having("measure"), "it is no integral")
    first, k = integrals[0], new_variable("k", "integer", goal, *integrals)
    bound = first.args[0].args[0]
    require(bound.sort in ("number", "vector"), "no sequence holds such points")
    x, weights, count = (
        new_variable(name, kind, goal, *integrals)
        for name, kind in (
            ("x", Kind("vector sequence" if bound.dims else "sequence", bound.dims)),
            ("w", "nonnegative sequence"),
            ("N", "natural"),
        )
    )
    point, weight = make("index", x, k), make("index", weights, k)
    require(all(each.op == first.op and each.args[0].args[0].kind == bound.kind for each in integrals), "kinds differ")
    require(len({at(each.args[1], point) for each in integrals}) == 1, "their measures differ")
    bodies = [at(each.args[0], point) for each in integrals]
    known = [FUNCTIONS["takes"](first.args[0], point), *map(is_defined, bodies)]
    sums = [eq(each, total_of(k, weight * body, ONE, count)) for each, body in zip(integrals, bodies, strict=True)]
    if first.op in having("law"):
        sums.append(eq(total_of(k, weight, ONE, count), ONE))
    else:
        known.append(at(first.args[1], point))
    each_point = [for_all(k, part, ONE, count) for part in both(*known).flattened("and")]
    premise = for_all(x, for_all(weights, for_all(count, implies(both(*each_point, *sums), goal))))
    return given(*map(exists, integrals), premise, goal)


def _always(formula: Term) -> Term:
    """For all values of its variables, so that nothing which a proof has supposed of them can help."""
    variables = [free for free in formula.free if free.kind.name != "dimension"]
    return reduce(lambda body, free: for_all(free, body), variables, formula)


@rule
def likelier(smaller: Term, larger: Term, *sure: Term) -> Theorem:
    """An event that implies another is no likelier."""
    require(smaller.op == larger.op == "chance", "they are no probabilities")
    require(all(is_reserved(fact, "sure") for fact in sure), "a premise may fail at some outcomes")
    known = both(*(fact.args[0] for fact in sure), smaller.args[0])
    return given(*sure, _always(implies(known, larger.args[0])), both(smaller <= larger, larger <= 1))


@rule
def congruence(left: Term, right: Term) -> Theorem:
    """Equal arguments give equal values."""
    require((left.op, left.data, len(left.args)) == (right.op, right.data, len(right.args)), "they differ in form")
    require(
        left.op not in (*having("calculus", "local"), "lambda"), "its value may depend on where its body is defined"
    )
    ends = left.args[1:] if left.op in ("sum", "product") else ()
    return given(
        *(_agree(a, b, ends) for a, b in zip(left.args, right.args, strict=True) if a is not b), eq(left, right)
    )


def _agree(left: Term, right: Term, ends: tuple[Term, ...] = ()) -> Term:
    require(left.sort == right.sort, "the arguments differ in sort")
    if left.op == "lambda":
        require(left.args[0].kind == right.args[0].kind, "the bound variables differ in kind")
        point, body = opened(left, right, *ends)
        return for_all(point, _agree(body, at(right, point)), *ends)
    if left.sort == "truth":  # It may be an event, which is more than its truth at one outcome.
        return _always(both(implies(left, right), implies(right, left)))
    return eq(left, right)
