"""Euclidean lengths and inner products. Any claim may need them, since the root of a sum of squares is a length."""

from collections.abc import Iterator
from itertools import combinations

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.rules import rules
from derive.kernel.signs import NULL
from derive.search.general import gram
from derive.search.general.dependencies import dependencies
from derive.search.goal import ProofGoal
from derive.search.phases import ALWAYS, Method, Phase, Theory
from derive.terms import Term, having, literal, make, zero

_MOST_PAIRS = 28


def cauchy_schwarz_instances(goal: ProofGoal) -> Iterator[Lemma]:
    """For the pairs whose inner product is written, and the pairs of vectors whose lengths occur."""
    context, present = goal.context, set(goal.atoms)
    normed = gram.directions(goal, [term.args[0] for term in gram.lengths(goal, *having("euclidean"))])
    products = [
        t for t in goal.written("inner") + goal.atom_terms("inner") if present.intersection(context.value(t).atoms)
    ]
    pairs = [tuple(gram.directions(goal, list(term.args))) for term in products]
    pairs = [pair for pair in pairs if len(pair) == 2 and (set(pair) & set(normed) or len(products) < 4)]
    pairs += [(u, v) for u, v in combinations(normed, 2) if u.dims == v.dims]
    for u, v in list({frozenset(pair): pair for pair in pairs}.values())[:_MOST_PAIRS]:
        yield from goal.instances(rules.cauchy_schwarz, u, v)


def vanishing(goal: ProofGoal) -> Proof | None:
    """A vector whose length is known to be 0 is 0."""
    context = goal.context
    if not goal.is_numeric and goal.formula.op != "eq":
        return None
    for term in goal.written(*having("euclidean")):
        if context.linear(term.args[0]) and context.sign(context.value(term)) == NULL:
            return goal.having(goal.apply(rules.no_distance, term.args[0], zero(term.args[0].dims), most=100))
    return None


def _coordinates(root: Term) -> list[Term]:
    """The numbers whose squares add up under a root, or none if no square is written there."""
    parts = root.args[0].args if root.args[0].op == "add" else ()
    squares = [part.op == "pow" and literal(part.args[1]) == 2 for part in parts]
    roots = [part.args[0] if square else make("sqrt", part) for part, square in zip(parts, squares, strict=True)]
    return roots if any(squares) and not any(part.op == "neg" for part in parts) else []


def minkowski_instances(goal: ProofGoal) -> Iterator[Lemma]:
    """The triangle inequality for the roots of sums of squares of numbers."""
    context = goal.context
    rows = [row for root in gram.present(goal, "sqrt") if (row := _coordinates(root))] if context.reductions else []
    if len(rows) < 3 or len({len(row) for row in rows}) > 1:
        return
    values = [{k: context.value(x) for k, x in enumerate(row) if not context.value(x).is_zero} for row in rows]
    for dependency in dependencies(goal, values):
        if all(len(weight) < 3 and weight.top.total_degree() < 2 for weight in dependency.values()):
            parts = [make("add", *(context.term(w) * x for x in rows[place])) for place, w in dependency.items()]
            for place in range(len(parts)):
                yield from goal.instances(rules.minkowski, *parts[:place], *parts[place + 1 :])


VECTORS = Theory(
    "vectors",
    trigger=ALWAYS,
    methods={Phase.DEDUCTION: [Method(vanishing, 0.8)]},
    sources=[minkowski_instances, cauchy_schwarz_instances],
    algorithms=[rules.minkowski],
)
