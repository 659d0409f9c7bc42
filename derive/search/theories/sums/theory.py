"""What sums, products, means and induction add to the search."""

from derive.search.general import focus
from derive.search.phases import Method, Phase, Theory
from derive.search.theories.sums import (
    closed_forms,
    hoelder,
    induction,
    lifting,
    ranges,
    signs,
    telescoping,
    termwise,
    totals,
    unrolling,
)
from derive.terms import INTEGER_KINDS, RANDOM_KINDS, features, having

SUMS = Theory(
    "sums",
    trigger=features(
        "sum",
        "product",
        "finite set",
        *having("indexed", "information"),
        "ones",
        "diag",
        "hadamard",
        "factorial",
        "binomial",
        *having("average", "measure", "quantifier", "optimal"),
        *RANDOM_KINDS,
        *INTEGER_KINDS,
    ),
    methods={
        Phase.EVALUATION: [Method(signs.of_terms, 1), Method(signs.of_entries, 1)],
        Phase.REDUCTION: [Method(termwise.alike_totals, 0.7, least=20)],
        Phase.DEDUCTION: [Method(signs.vanishing, 0.8)],
        Phase.REWRITING: [Method(unrolling.geometric, 0.4, least=60)],
        Phase.ONE_THEORY: [Method(focus.on(hoelder.triangles_across), 0.3, least=30)],
        Phase.BINDERS: [
            Method(ranges.align, 1),
            Method(ranges.squares, 0.5, least=20),
            Method(closed_forms.rewrite, 0.6, least=20),
            Method(telescoping.recursions, 0.7, least=20),
            Method(termwise.under_logarithm, 0.6, least=20),
            Method(termwise.compare, 0.65, least=20),
            Method(ranges.exchanges, 0.5, least=20),
            Method(lifting.by_lemmas, 0.35, least=30),
            Method(induction.attempt, 0.5, least=40),
        ],
        Phase.SIMPLIFICATION: [Method(ranges.degenerate, 0.4, least=40)],
    },
    sources=[
        hoelder.triangles,
        hoelder.triangles_across,
        totals.enter_ranges,
        hoelder.instances,
        lifting.lemmas,
        lifting.single_terms,
        closed_forms.bounds,
        closed_forms.coefficients,
        closed_forms.factorials,
    ],
)
