"""What events add to the search."""

from derive.search.phases import Method, Phase, Theory
from derive.search.theories.events import counting, quantified, unions
from derive.terms import features, having

EVENTS = Theory(
    "events",
    trigger=features("prob", "indicator", *having("conditional")),
    methods={
        Phase.EVALUATION: [Method(unions.countable_union, 0.7), Method(quantified.by_implication, 0.7)],
        Phase.REWRITING: [Method(unions.clear_conditions, 0.8)],
        Phase.BINDERS: [
            Method(unions.union_bound, 0.6, least=30),
            Method(counting.at_each_outcome, 0.6, least=30),
            Method(counting.few_places, 0.5, least=20),
            Method(counting.by_counter, 0.8, least=30),
        ],
    },
)
