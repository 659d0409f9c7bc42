"""Try the instances of one theory by themselves, before those of all the others can get in the way."""

from collections.abc import Callable, Iterable
from itertools import islice

from derive.kernel.certificate import Lemma, Proof
from derive.search import algebra, facts, linear
from derive.search.goal import Goal

Source = Callable[[Goal], Iterable[Lemma]]
_MOST_LEMMAS = 60


def from_only(goal: Goal, lemmas: list[Lemma]) -> Proof | None:
    """Combine the lemmas with the facts of the context, by exact moves or by a linear programme."""
    pool = facts.connected(goal, facts.distinct(facts.with_bounds(goal) + facts.of_lemmas(goal.context, lemmas)))
    goal.search.spend(len(lemmas))
    with goal.search.allowing(0.7):
        proof = algebra.close(goal, pool)
    if proof is None and goal.search.left > 40:
        return linear.refute(goal, pool, 40 + 2 * len(pool), with_products=False)
    return proof


def on(*sources: Source) -> Callable[[Goal], Proof | None]:
    def focused(goal: Goal) -> Proof | None:
        if not goal.is_numeric:
            return None
        lemmas = [lemma for source in sources for lemma in islice(source(goal), _MOST_LEMMAS)]
        return from_only(goal, lemmas) if lemmas else None

    return focused
