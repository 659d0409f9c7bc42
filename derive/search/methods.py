"""The methods in the order in which the loop tries them, and the sources of rule instances."""

from derive.search import algebra, bounds, cases, gram, linear, screen, structure, universals
from derive.search.loop import Method

METHODS = (
    Method(structure.connectives, 1),
    Method(structure.settle, 1),
    Method(screen.screen, 1),
    Method(structure.arbitrary_point, 0.9),
    Method(gram.vanishing, 0.8),
    Method(algebra.from_facts, 0.3),
    Method(cases.disjunctions, 0.7),
    Method(universals.assume_instances, 0.6),
    Method(structure.equation, 0.6),
    Method(structure.inequation, 0.7),
    Method(algebra.from_lemmas, 0.3, least=15),
    Method(cases.doubted_signs, 0.6, least=20),
    Method(linear.products, 0.5, least=60),
    Method(structure.absurd_fact, 0.6),
    Method(cases.factors, 0.4, least=30),
    Method(cases.integers, 0.4, least=60),
    Method(structure.contradiction, 0.5, least=30),
    Method(cases.orderings, 0.7, least=300),
)

# Later sources see the atoms that earlier ones bring in, so the theories that bring in most come first.
SOURCES = (
    universals.comparisons,
    gram.cauchy_schwarz_instances,
    bounds.factorials,
    bounds.tangents,
    bounds.circular,
    bounds.piecewise,
    bounds.constants,
)
