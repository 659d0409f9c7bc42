"""What named laws and concentration add to the search."""

from derive.kernel.rules import rules
from derive.search.phases import Method, Phase, Theory
from derive.search.theories.laws import bounds, closure, differences, existence, means, proxies
from derive.terms import features, having

LAWS = Theory(
    "laws",
    trigger=features(*having("about_law")),
    methods={
        Phase.EVALUATION: [
            Method(means.first_facts, 1),
            Method(existence.integrable, 0.9),
            Method(closure.has_law, 1),
            Method(means.evaluate, 0.9),
        ],
    },
    algorithms=[rules.moments_exist],
)
CONCENTRATION = Theory(
    "concentration",
    trigger=features(*having("about_law"), "independent", "iid", "expect_given", "random sequence"),
    methods={
        Phase.EVALUATION: [
            Method(differences.as_stated, 0.9),
            Method(proxies.has_proxy, 1),
            Method(bounds.exponential_bounds, 0.7, least=20),
            Method(differences.bounded_differences, 0.9, least=200),
        ],
        Phase.BINDERS: [Method(bounds.concentrate, 0.4, least=40)],
    },
)
