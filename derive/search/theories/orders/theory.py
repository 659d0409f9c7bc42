"""What orders add to the search."""

from derive.kernel.rules import rules
from derive.search.phases import Method, Phase, Theory
from derive.search.theories.orders.method import order
from derive.terms import features, having

ORDERS = Theory(
    "orders",
    trigger=features(*having("order")),
    methods={Phase.REDUCTION: [Method(order, 1)]},
    algorithms=[rules.dominant_terms, rules.taylor_remainder],
)
