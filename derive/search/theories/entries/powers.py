"""Powers of a matrix whose exponent is not a literal."""

from collections.abc import Iterator
from functools import reduce
from itertools import combinations_with_replacement
from operator import matmul

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import psd
from derive.kernel.rules import notation, rules
from derive.search.goal import ProofGoal
from derive.search.theories.entries.known import describing
from derive.terms import ONE, Term, having, join, make


def _powers(goal: ProofGoal) -> list[Term]:
    """As the normal form has them."""
    written = goal.written("matrix_power")
    found = [part for power in written for part in goal.context.canonical(power).walk() if part.op == "matrix_power"]
    return list(dict.fromkeys(found))[:6]


def _similar(goal: ProofGoal, base: Term, count: Term) -> Iterator[Lemma]:
    factors = base.flattened("matmul")
    if len(factors) > 2 and factors[0].dims == factors[-1].dims == base.dims and factors[-1].op == "inv":
        outer = factors[-1].args[0]
        if (middle := goal.context.canonical(factors[-1] @ base @ outer)).depth < base.depth:
            yield from goal.instances(rules.power_of_similar, outer, middle, count)


def _eigenvectors(goal: ProofGoal, base: Term, count: Term) -> Iterator[Lemma]:
    context = goal.context
    for u in [u for u in goal.written("var", "index", "ones") if u.sort == "vector" and u.dims == base.dims[:1]]:
        if len(own := context.linear(u)) == 1 and (image := context.linear(base @ u)).keys() == own.keys():
            (word,) = own
            yield from goal.instances(rules.power_at_eigenvector, base, u, context.term(image[word] / own[word]), count)


def _sums(goal: ProofGoal, base: Term, count: Term) -> Iterator[Lemma]:
    counts = [other.args[1] for other in _powers(goal) if other.args[0] is base]
    for first, second in combinations_with_replacement(counts, 2):
        if (excess := goal.context.value(first + second - count).rational) is not None and abs(excess) <= 2:
            yield from goal.instances(rules.power_of_sum, base, first, second)


@describing(_powers)
def describe(goal: ProofGoal, power: Term) -> Iterator[Lemma]:
    """The equations that let the normal form move and join powers, and bounds on their size."""
    base, count = power.args
    if similar := list(_similar(goal, base, count)):
        yield from similar
        return
    yield from goal.instances(rules.power_step, base, count)
    yield from goal.instances(rules.psd_power, base, count) if goal.context.evident(psd(base)) else ()
    yield from _eigenvectors(goal, base, count)
    yield from _sums(goal, base, count)
    if goal.written(*having("norm")):
        rates = [term.args[0] for term in goal.written("pow") if set(term.args[1].free) & set(count.free)]
        for rate in [*dict.fromkeys(rates)][:3] or [make("opnorm", base)]:
            yield from goal.instances(rules.norm_of_power, base, count, rate, most=1500)


def _geometric_parts(series: Term) -> tuple[Term, Term, Term, Term] | None:
    """c, M, L and R, if its terms are written as c**k*(L @ M**k @ R) in any order of the numbers."""
    k, body = series.args[0].args
    factors = body.flattened("mul", "matmul")
    arrays, numbers = [x for x in factors if x.dims], [x for x in factors if not x.dims]
    moving = [place for place, x in enumerate(arrays) if k in x.free]
    rates = [x for x in numbers if k in x.free]
    powers = [*rates, *(arrays[place] for place in moving)]
    if len(moving) != 1 or any(x.op not in ("pow", "matrix_power") or x.args[1] is not k for x in powers):
        return None
    base, before, after = powers[-1].args[0], arrays[: moving[0]], arrays[moving[0] + 1 :]
    scale = join("mul", [ONE, *(x for x in numbers if x not in rates)])
    front, back = (reduce(matmul, side or [notation.unit(base)]) for side in (before, after))
    return join("mul", [x.args[0] for x in rates] or [ONE]), base, front, scale * back


def neumann(goal: ProofGoal) -> Proof | None:
    """Add up the geometric series of matrices."""
    if not goal.formula.has("series") or goal.formula.op in ("and", "or", "forall") or goal.is_repeat(neumann):
        return None
    forms = [(series, parts) for series in goal.written("series") if (parts := _geometric_parts(series))]
    lemmas = (
        goal.apply(rules.neumann_series, series, rate, base, front, back, share=0.4)
        or goal.apply(rules.shifted_series, series, rate, base, back, share=0.4)
        for series, (rate, base, front, back) in forms
    )
    return goal.rewriting(neumann, filter(None, lemmas))
