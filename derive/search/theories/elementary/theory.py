"""What the elementary functions add to the search. Any claim may need it, since a power is an exponential."""

from derive.kernel.rules import rules
from derive.search.general import (
    abstraction,
)
from derive.search.phases import ALWAYS, Method, Phase, Theory
from derive.search.theories.elementary import bounds, logarithms, monotone, pieces

ELEMENTARY = Theory(
    "elementary",
    trigger=ALWAYS,
    methods={
        Phase.SIMPLIFICATION: [Method(abstraction.whole_arguments, 0.7, least=60)],
        Phase.LEMMAS: [Method(logarithms.of_goal, 0.4, least=15)],
        Phase.SUBDIVISION: [Method(pieces.by_boxes, 0.7, least=40)],
        Phase.ANALYSIS: [
            Method(monotone.by_derivative, 0.8, least=60),
            Method(monotone.by_concavity, 0.6, least=100),
            Method(pieces.by_pieces, 0.8, least=150),
        ],
    },
    sources=[
        bounds.at_each_value,
        bounds.factorials,
        logarithms.of_facts,
        bounds.monotonicity,
        bounds.tangents,
        bounds.circular,
    ],
    algorithms=[rules.positive_on_box],
)
