"""What bounds on the entries of a matrix, or on its rows, say of its products with vectors."""

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import is_comparison
from derive.kernel.rule import Rule
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.terms import Term, zero
from derive.terms.kinds import kind_of

_FOR_A_PREMISE = 200


def _described(goal: ProofGoal) -> dict[Term, list[Term]]:
    """The matrices of whose entries the universal facts speak, each with the numbers that they are compared with."""
    found: dict[Term, list[Term]] = {}
    for fact in (fact for fact in goal.context.facts if fact.op == "forall" and fact.has("entry")):
        for relation in filter(is_comparison, fact.flattened("forall", "lambda", "and")):
            limits = [side for side in relation.args if not side.has("entry") and set(side.free) <= set(fact.free)]
            for entry in (term for term in relation.walk() if term.op == "entry" and term.args[2:]):
                if set(entry.args[0].free) <= set(fact.free):
                    found.setdefault(entry.args[0], []).extend(limit for limit in limits if limit is not zero(()))
    return found


def instances(goal: ProofGoal) -> Iterator[Lemma]:
    if not (sizes := goal.written("norm1", "norminf")) or goal.search.is_running(instances):
        return
    found: list[Lemma] = []
    with goal.search.running(instances):
        for matrix, limits in _described(goal).items():
            fitting = [size for size in sizes if size.args[0].dims == matrix.dims[1:]]
            fitting = [size for size in fitting if matrix not in size.walk() or size.has("inv")]
            others = [size.args[0] for size in sizes if size.op == "norm1" and size.args[0].dims == matrix.dims[:1]]
            for size in fitting[:3]:
                u, wanted = size.args[0], list[tuple[Rule, tuple[Term, ...]]]()
                if size.op == "norminf":
                    wanted += [(rules.stochastic_matrix, (u,)), *((rules.row_sums, (u, c)) for c in limits[:2])]
                    wanted += [(rules.stochastic_power, (u, power.args[1])) for power in goal.written("matrix_power")]
                else:
                    lefts = others[:2] or [zero(matrix.dims[:1])]
                    wanted += [(rules.small_entries, (x, u, c)) for x in lefts for c in limits[:2]]
                found += [x for rule, args in wanted for x in goal.instances(rule, matrix, *args, most=_FOR_A_PREMISE)]
    yield from found


def split_by_coordinates(goal: ProofGoal) -> Proof | None:
    """Split each vector under a norm by the projections that are said to be diagonal."""
    if not is_comparison(goal.formula) or goal.search.is_running(split_by_coordinates):
        return None
    stated = [fact.args[1] for fact in goal.context.facts if fact.op == "eq" and fact.args[0].op == "hadamard"]
    if not (projections := [matrix for matrix in stated if kind_of(matrix) == "projection"]):
        return None
    vectors = dict.fromkeys(norm.args[0] for norm in goal.written("norm1", "norminf", "norm"))
    with goal.search.running(split_by_coordinates):
        pairs = [(matrix, u) for matrix in projections for u in vectors if u.dims == matrix.dims[1:]]
        lemmas = [lemma for pair in pairs[:6] for lemma in goal.instances(rules.coordinate_projection, *pair)]
        if not goal.written("norminf"):
            lemmas = [lemma for lemma in lemmas if not lemma.formula.has("norminf")]
        return goal.having(*lemmas)
