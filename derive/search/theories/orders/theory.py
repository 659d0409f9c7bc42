"""What orders, and comparisons of growth, add to the search."""

from derive.kernel.rules import rules
from derive.search.phases import Method, Phase, Theory
from derive.search.theories.orders.method import order
from derive.search.theories.orders.peaks import convergence
from derive.search.theories.orders.powers import high_powers
from derive.terms import features, having

ORDERS = Theory(
    "orders",
    trigger=features(*having("order"), "oo", "pow"),
    methods={Phase.REDUCTION: [Method(order, 1), Method(convergence, 0.8, least=100), Method(high_powers, 0.8)]},
    algorithms=[rules.dominant_terms, rules.taylor_remainder],
)
