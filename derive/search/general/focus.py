"""Try the instances of one theory by themselves, before those of all the others can get in the way."""

from collections.abc import Collection, Iterator
from itertools import combinations, islice

from derive.kernel.certificate import Lemma, Product, Proof, Signed, Sum
from derive.kernel.normal.value import UNIT
from derive.kernel.signs import NULL, plus
from derive.search.backends import lp
from derive.search.general import algebra, facts
from derive.search.general.facts import Constraint
from derive.search.goal import ProofGoal
from derive.search.phases import Attempt, Source

_MOST_LEMMAS, _MOST_SUMS = 60, 6
_QUICK = 50
"""The work that the moves get before the linear programme is tried."""


def _shortening_sums(goal: ProofGoal, pool: list[Constraint]) -> Iterator[Constraint]:
    """The sums of two facts in which terms that the goal lacks cancel, and that are shorter than both."""
    own = set(goal.gap.atoms)
    long = [(fact, dict(fact.value.terms)) for fact in pool if 3 < len(fact.value) < 30 and fact.sign != NULL]
    for (a, first), (b, second) in combinations(long[:16], 2):
        foreign = [m for m in first if m in second and first[m] * second[m] < 0 and any(x not in own for x, _ in m)]
        if len(foreign) > 1:
            ratio = -first[foreign[0]] / second[foreign[0]]
            value, cone = a.value + b.value * ratio, Sum((a.cone, Product((Signed(UNIT * ratio), b.cone))))
            if len(value) < min(len(first), len(second)):
                yield from facts.of_value(goal.context, value, plus(a.sign, b.sign), cone)


def from_only(goal: ProofGoal, lemmas: list[Lemma], avoided: Collection[int] = ()) -> Proof | None:
    """Combine the lemmas with the facts, but for those with an avoided atom, by exact moves or a linear programme."""
    pool = facts.distinct(facts.known(goal) + facts.of_lemmas(goal.context, [*facts.defining_bounds(goal), *lemmas]))
    pool = facts.connected(goal, [fact for fact in pool if not any(atom in avoided for atom in fact.value.atoms)])
    pool = facts.distinct(pool + list(islice(_shortening_sums(goal, pool), _MOST_SUMS)))
    goal.search.spend(len(lemmas))
    with goal.search.allowing(0.7, most=_QUICK):
        proof = algebra.close(goal, pool)
    if proof is None and goal.search.left > _QUICK:
        with goal.search.allowing(0.5):
            proof = lp.refute(goal, pool, 40 + 2 * len(pool), with_products=False)
        return proof or algebra.close(goal, pool)
    return proof


def on(*sources: Source) -> Attempt:
    """A method that uses the instances from these sources and no others."""

    def focused(goal: ProofGoal) -> Proof | None:
        if not goal.is_numeric:
            return None
        lemmas = [lemma for source in sources for lemma in islice(source(goal), _MOST_LEMMAS)]
        return from_only(goal, lemmas) if lemmas else None

    return focused
