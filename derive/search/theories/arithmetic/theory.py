"""What arithmetic adds to the search. The methods that other theories also call are in `general`."""

from derive.kernel.rules import rules
from derive.search.backends import lp, z3
from derive.search.general import algebra, cases, facts, screen, structure
from derive.search.phases import ALWAYS, Method, Phase, Theory
from derive.search.theories.arithmetic import squares, substitution
from derive.search.theories.elementary import bounds

ARITHMETIC = Theory(
    "arithmetic",
    trigger=ALWAYS,
    methods={
        Phase.SIGNS: [Method(structure.settle, 1)],
        Phase.SCREENING: [Method(algebra.unbounded, 1), Method(screen.screen, 1)],
        Phase.ALGEBRA: [Method(algebra.from_facts, 0.4), Method(structure.settle_branches, 1)],
        Phase.SIMPLIFICATION: [
            Method(substitution.fractional_part, 0.7, least=60),
            Method(cases.bounded_floors, 0.7, least=30),
            Method(cases.branches_of_equation, 0.7),
            Method(structure.equation, 0.6),
            Method(structure.inequation, 0.7),
            Method(cases.vanishing_bases, 0.8, least=20),
            Method(structure.unsigned_factor, 0.7, least=15),
        ],
        Phase.LEMMAS: [Method(algebra.from_lemmas, 0.2, least=15)],
        Phase.SUBDIVISION: [
            Method(substitution.rationalise, 0.4, least=30),
            Method(cases.doubted_signs, 0.8, least=20),
            Method(substitution.residues, 0.5, least=60),
        ],
        Phase.LINEAR: [Method(lp.multiples, 0.5, least=50)],
        Phase.NONLINEAR: [Method(lp.products, 0.3, least=200), Method(squares.sums_of_squares, 0.6, least=200)],
        Phase.CASES: [
            Method(cases.factors, 0.4, least=30),
            Method(cases.integers, 0.4, least=60),
            Method(structure.contradiction, 0.5, least=30),
            Method(cases.orderings, 0.7, least=300),
        ],
        Phase.SOLVER: [Method(z3.ask_z3, 1, least=500)],
    },
    sources=[facts.defining_bounds, bounds.constants],
    algorithms=[rules.remainders],
)
