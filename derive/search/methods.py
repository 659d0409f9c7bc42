"""The methods in the order in which the loop tries them, and the sources of rule instances."""

from collections.abc import Callable
from functools import lru_cache, partial

from derive.search import linear, solver
from derive.search.general import (
    abstraction,
    algebra,
    cases,
    facts,
    focus,
    gram,
    screen,
    squares,
    structure,
    substitution,
    universals,
)
from derive.search.loop import Method, Search
from derive.search.theories.calculus import comparison, evaluation, integrals
from derive.search.theories.elementary import bounds, logarithms, monotone, pieces
from derive.search.theories.functions import convexity, increasing, minimisers, slopes
from derive.search.theories.functions import instances as unranged
from derive.search.theories.matrices import forms, functional, inverses, roots, spectra
from derive.search.theories.norms import instances as norms
from derive.search.theories.norms import squaring
from derive.search.theories.orders.method import order
from derive.search.theories.probability import events, existence, independence, tails
from derive.search.theories.sums import closed_forms, hoelder, induction, lifting, ranges, signs, telescoping, termwise
from derive.terms import INTEGER_KINDS, KINDS, RANDOM_KINDS, features

METHODS = (
    Method(structure.connectives, 1),
    Method(evaluation.evaluate, 1),
    Method(integrals.quarter_turns, 1),
    Method(signs.of_terms, 1),
    Method(signs.of_entries, 1),
    Method(events.either_way, 1),
    Method(structure.settle, 1),
    Method(order, 1),
    Method(comparison.pointwise, 0.7),
    Method(algebra.unbounded, 1),
    Method(screen.screen, 1),
    Method(signs.vanishing, 0.8),
    Method(structure.arbitrary_point, 0.9),
    Method(gram.vanishing, 0.8),
    Method(norms.vanishing, 0.8),
    Method(norms.nonvanishing, 1),
    Method(inverses.invertibility, 0.9),
    Method(roots.roots, 1),
    Method(spectra.signs, 1),
    Method(spectra.loewner, 0.9),
    Method(inverses.cancellation, 0.6),
    Method(inverses.rank_one_updates, 0.6),
    Method(slopes.constants, 1),
    Method(minimisers.optimality, 0.9),
    Method(increasing.known_orders, 1),
    Method(existence.of_mean, 1),
    Method(independence.factorise, 0.9),
    Method(norms.whole_lengths, 0.25, least=30),
    Method(functional.by_matrices, 0.5, least=30),
    Method(squaring.squared, 0.45, least=30),
    Method(focus.on(unranged.gradient_steps, convexity.jensen_instances, slopes.slope_instances), 0.3, least=30),
    Method(focus.on(norms.norm_instances), 0.3, least=30),
    Method(focus.on(forms.equation_instances, forms.form_instances), 0.3, least=30),
    Method(focus.on(hoelder.triangles_across), 0.3, least=30),
    Method(abstraction.whole_norms, 0.5, least=60),
    Method(algebra.from_facts, 0.4),
    Method(structure.settle_branches, 1),
    Method(cases.disjunctions, 0.7),
    Method(unranged.steepest_points, 0.5),
    Method(ranges.align, 1),
    Method(closed_forms.rewrite, 0.6, least=20),
    Method(telescoping.recursions, 0.7, least=20),
    Method(termwise.under_logarithm, 0.6, least=20),
    Method(termwise.compare, 0.65, least=20),
    Method(ranges.exchanges, 0.5, least=20),
    Method(lifting.by_lemmas, 0.35, least=30),
    Method(induction.attempt, 0.5, least=40),
    Method(universals.assume_instances, 0.7),
    Method(independence.condition, 0.7, least=100),
    Method(ranges.degenerate, 0.4, least=40),
    Method(abstraction.whole_arguments, 0.7, least=60),
    Method(substitution.fractional_part, 0.7, least=60),
    Method(cases.bounded_floors, 0.7, least=30),
    Method(cases.branches_of_equation, 0.7),
    Method(structure.equation, 0.6),
    Method(structure.inequation, 0.7),
    Method(cases.vanishing_bases, 0.8, least=20),
    Method(structure.unsigned_factor, 0.7, least=15),
    Method(logarithms.of_goal, 0.4, least=15),
    Method(algebra.from_lemmas, 0.2, least=15),
    Method(pieces.by_boxes, 0.7, least=40),
    Method(spectra.extremes, 0.7, least=30),
    Method(substitution.rationalise, 0.4, least=30),
    Method(cases.doubted_signs, 0.8, least=20),
    Method(substitution.residues, 0.5, least=60),
    Method(linear.multiples, 0.5, least=50),
    Method(increasing.either_order, 0.7, least=30),
    Method(convexity.coinciding_points, 0.6, least=60),
    Method(slopes.equal_curvatures, 0.5, least=100),
    Method(monotone.by_derivative, 0.8, least=60),
    Method(monotone.by_concavity, 0.6, least=100),
    Method(pieces.by_pieces, 0.8, least=150),
    Method(linear.products, 0.3, least=200),
    Method(squares.sums_of_squares, 0.6, least=200),
    Method(structure.absurd_fact, 0.6),
    Method(cases.factors, 0.4, least=30),
    Method(cases.integers, 0.4, least=60),
    Method(structure.contradiction, 0.5, least=30),
    Method(cases.orderings, 0.7, least=300),
    Method(solver.ask_z3, 1, least=500),
)

# Later sources see the atoms that earlier ones bring in, so the theories that bring in most come first.
SOURCES = (
    hoelder.triangles,
    hoelder.triangles_across,
    tails.by_moments,
    hoelder.instances,
    tails.chernoff,
    events.clauses,
    tails.moment_generating,
    lifting.lemmas,
    lifting.single_terms,
    closed_forms.bounds,
    closed_forms.coefficients,
    closed_forms.factorials,
    universals.comparisons,
    unranged.measured_points,
    unranged.gradient_steps,
    convexity.jensen_instances,
    slopes.slope_instances,
    spectra.eigenvalue_instances,
    forms.equation_instances,
    forms.form_instances,
    norms.norm_instances,
    norms.minkowski_instances,
    gram.cauchy_schwarz_instances,
    bounds.factorials,
    logarithms.of_facts,
    bounds.monotonicity,
    bounds.tangents,
    bounds.circular,
    facts.defining_bounds,
    bounds.constants,
)


_MATRICES = features("identity", "outer", "opaque", *(kind for kind, (sort, _) in KINDS.items() if sort == "matrix"))
_RANDOM = features("expect", "variance", "cov", "prob", *RANDOM_KINDS)
# What a claim must contain for the methods of a package to have anything to do. Easy claims do not pay for the rest.
_CONCERNS = {
    "calculus": features("limit", "diff", "integral", "oo"),
    "functions": features("forall", "function", "convex", "concave", "increasing"),
    "matrices": _MATRICES,
    "norms": _MATRICES | features("vector", "random vector", "vector sequence"),
    "orders": features("lesssim", "asymp"),
    "sums": _RANDOM | features("sum", "product", "forall", "index", "factorial", "binomial", *INTEGER_KINDS),
}


def _concerned(function: Callable[..., object], present: int) -> bool:
    package = function.__module__.split(".")[2]
    return bool(_CONCERNS.get(package, -1) & present) or function is norms.minkowski_instances


@lru_cache(maxsize=256)
def search_for(present: int) -> Callable[[], Search]:
    """How to start a search for a claim with these features."""
    methods = [method for method in METHODS if _concerned(method.attempt, present)]
    return partial(Search, methods, [source for source in SOURCES if _concerned(source, present)])
