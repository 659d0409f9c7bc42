"""What suprema and integrals against a measure add to the search."""

from derive.kernel.rules import rules
from derive.search.phases import Method, Phase, Theory
from derive.search.theories.ranges import bounds, existence, existentials, measures, suprema
from derive.terms import features, having

RANGES = Theory(
    "ranges",
    trigger=features("for_some", "norminf", *having("restricted")),
    methods={
        Phase.EVALUATION: [
            Method(existence.assumed, 0.9),
            Method(bounds.existence, 1),
            Method(bounds.of_finitely_many, 0.9),
            Method(measures.existence, 0.9),
            Method(measures.as_sums, 0.9),
        ],
        Phase.REDUCTION: [
            Method(existentials.name_point, 0.8),
            Method(existentials.by_a_witness, 0.6),
            Method(existentials.find_point, 0.9),
            Method(existentials.near_attaining, 0.6, least=100),
            Method(existentials.on_average, 0.5),
            Method(suprema.max_norms, 0.3),
            Method(suprema.where_attained, 0.6),
            Method(suprema.point_by_point, 0.7),
            Method(suprema.at_every_point, 0.9),
            Method(suprema.against_a_fact, 0.6),
            Method(suprema.at_chosen_points, 0.6),
        ],
        Phase.BINDERS: [Method(suprema.at_the_largest, 0.5, least=30)],
    },
    sources=[suprema.at_one_term],
    algorithms=[rules.finite_support],
)
