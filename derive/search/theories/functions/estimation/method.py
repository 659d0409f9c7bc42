"""The method. It loads the solver only for a goal that is about inner products."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from derive.kernel.certificate import Cases, Lemma, Proof
from derive.kernel.logic import negate
from derive.search.general.cases import whether
from derive.search.goal import ProofGoal
from derive.search.theories.functions.estimation import forms
from derive.terms import having

_CHECKING = 300
"""The work that must be left for a further attempt, which may have signs to prove."""


@dataclass
class _Estimations:
    attempts: dict[ProofGoal, Iterator[Proof | None]] = field(default_factory=dict)


def estimate(goal: ProofGoal) -> Proof | None:
    if not goal.is_inequality or not forms.is_quadratic(goal):
        return None
    under_way = goal.search.state(_Estimations).attempts
    if goal not in under_way:
        under_way[goal] = _attempts(goal)
    for proof in under_way[goal]:
        if proof is not None or goal.search.left < _CHECKING:
            goal.closed = goal.is_statement  # it is true at the samples, so the next turn is better spent here too
            return proof
    return None


def _attempts(goal: ProofGoal) -> Iterator[Proof | None]:
    if (problem := forms.read(goal)) is None:
        return
    parameters = map(goal.context.atoms.__getitem__, problem.parameters)
    for term in [term for term in parameters if term.op in having("kinked")][:1]:
        side = term.args[0] >= (0 if term.op == "abs" else term.args[1])
        if side not in goal.context.facts and negate(side) not in goal.context.facts:
            yield from _in_cases(goal, whether(side))
        return
    from derive.search.theories.functions.estimation.programme import Estimation

    yield from Estimation(goal, problem).attempts()


def _in_cases(goal: ProofGoal, split: Lemma) -> Iterator[Proof | None]:
    """A rate with a maximum or an absolute value in it has other multipliers on each side."""
    proofs = []
    for context in map(goal.context.assume, split.formula.args):
        proof = None
        for proof in _attempts(ProofGoal(goal.search, context, goal.formula)):
            if proof is not None:
                break
            yield None
        if (proof := proof or goal.search.prove(context, goal.formula, 0.5)) is None:
            return
        proofs.append(proof)
    yield Cases(split, tuple(proofs))
