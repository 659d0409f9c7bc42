"""What the evaluators share."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.kernel.certificate import Apply, Lemma
from derive.kernel.logic import is_reserved
from derive.kernel.normal.context import Context
from derive.kernel.rule import NotApplicable, Rule
from derive.kernel.rules import notation
from derive.search.goal import ProofGoal
from derive.terms import OO, TRUE, Term, fresh


@dataclass
class Evaluations:
    """What is known of the limits, derivatives and integrals met so far."""

    within: dict[Term, tuple[Term, ...]] = field(default_factory=dict)
    """Those inside each term."""
    in_facts: dict[Context, tuple[Term, ...]] = field(default_factory=dict)
    results: dict[tuple[Context, Term], tuple[Lemma | None, float]] = field(default_factory=dict)
    """The outcome of evaluating one in a context, and the work that was allowed."""
    conclusions: dict[Term, list[Term]] = field(default_factory=dict)
    """What was proved of each, in any context."""
    under_way: list[Term] = field(default_factory=list)


class Split(Exception):
    """The value differs between the parts of this disjunction."""

    def __init__(self, disjunction: Lemma | None) -> None:
        self.disjunction = disjunction


def value_in(lemma: Lemma) -> Term:
    """The value that a lemma of the form `has_value` gives; for an integral that diverges, OO."""
    if lemma.formula.op == "not":
        return OO
    first, second = lemma.formula.args
    return first.args[1] if is_reserved(first, "diverges") else second.args[1]


def conclude(goal: ProofGoal, rule: Rule, *args: Term, known: Sequence[Lemma] = ()) -> Lemma | None:
    """The conclusion of a rule, some of whose premises are proved already."""
    try:
        premises, conclusion = rule(*args)
    except NotApplicable:
        return None
    ready, proofs = {lemma.formula: lemma.proof for lemma in known}, []
    for premise in premises:
        if (proof := ready.get(premise) or goal.prove(premise)) is None:
            return None
        proofs.append(proof)
    return Lemma(conclusion, Apply(rule, args, tuple(proofs)))


def within_range(goal: ProofGoal, binder: Term, low: Term, high: Term) -> tuple[ProofGoal, Term]:
    """A goal in which to reason about a fresh point strictly between the ends, and that point."""
    t = fresh(binder.args[0].args[0].name, "real", [*goal.context.variables, *binder.free])
    goal.search.spend(4 + len(goal.context.facts))
    return ProofGoal(goal.search, goal.context.assume(notation.between(low, t, high), points=(t,)), TRUE), t
