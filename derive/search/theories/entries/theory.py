"""What entries, determinants and information add to the search."""

from derive.search.general import focus
from derive.search.phases import Method, Phase, Theory
from derive.search.theories.entries import blocks, coordinates, determinants, information, powers, ranks, rows
from derive.terms import features, having
from derive.terms.kinds import with_families

DETERMINANTS = Theory(
    "determinants",
    trigger=features("det", "blocks"),
    methods={
        Phase.SIGNS: [Method(determinants.write_out, 1), Method(determinants.describe, 1)],
        Phase.REDUCTION: [Method(determinants.regularity, 0.5), Method(determinants.by_minors, 0.7)],
        Phase.REWRITING: [Method(determinants.updates, 0.7)],
        Phase.ONE_THEORY: [Method(focus.on(determinants.instances), 0.4, least=30)],
    },
    sources=[determinants.instances],
)
INFORMATION = Theory(
    "information",
    trigger=features(*having("information"), *with_families("distribution"), "entry"),
    methods={
        Phase.SIGNS: [Method(information.masses, 1), Method(information.signs, 1)],
        Phase.DEDUCTION: [Method(information.distances, 1)],
        Phase.BINDERS: [Method(information.below_tangent, 0.4, least=30)],
        Phase.ONE_THEORY: [Method(focus.on(information.instances, information.log_sums), 0.3, least=30)],
    },
    sources=[information.instances, information.log_sums],
)
ENTRIES = Theory(
    "entries",
    trigger=features(*coordinates.OPERATORS, "matrix_power", "rank", "det", "indicator"),
    methods={
        Phase.EVALUATION: [
            Method(rows.split_by_coordinates, 0.9),
            Method(powers.neumann, 0.9),
            Method(blocks.partitions, 1),
            Method(coordinates.when_small, 1),
            Method(coordinates.sift, 1),
            Method(coordinates.functions_of_diagonals, 1),
        ],
        Phase.DEDUCTION: [
            Method(blocks.complements, 1),
            Method(blocks.spectra, 1),
            Method(powers.describe, 1),
            Method(coordinates.diagonals, 1),
        ],
        Phase.REWRITING: [Method(blocks.by_complement, 0.5), Method(coordinates.entry_by_entry, 0.6)],
        Phase.ONE_THEORY: [Method(focus.on(ranks.instances, coordinates.moved_factors, rows.instances), 0.4, least=30)],
        Phase.REDUCTION: [Method(coordinates.by_forms, 0.8)],
        Phase.SUBDIVISION: [Method(coordinates.as_sums_after_all, 0.6, least=30)],
        Phase.HYPOTHESES: [Method(coordinates.as_sums, 0.6, least=30)],
    },
    sources=[
        coordinates.entry_bounds,
        coordinates.moved_factors,
        coordinates.weighted_norms,
        ranks.instances,
        rows.instances,
    ],
)
