"""The language that all layers share: terms, kinds and claims."""

from derive.terms.binding import at, fresh, limit_from, substitute, unfold
from derive.terms.building import FALSE, ONE, OO, PI, TRUE, E, identity, join, literal, make, named, opaque, rebuild
from derive.terms.claim import Claim
from derive.terms.errors import InputError, LimitError, ShapeError
from derive.terms.kinds import INTEGER_KINDS, KINDS, RANDOM_KINDS, declare, read_kind, suggest, variable
from derive.terms.operators import OPERATORS, having
from derive.terms.operators.shapes import describe
from derive.terms.show import show
from derive.terms.tree import DIMENSION, ZERO, Kind, Operand, Term, features, number, zero

Term.make, Term.show = make, show
RELATIONS = having("relation")
REVERSED = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
"""Each inequality, with the one that points the other way."""
FUNCTIONS = tuple(op for op, row in OPERATORS.items() if row.signature == "number -> number" and op != "variance")

__all__ = [
    "DIMENSION", "E", "FALSE", "FUNCTIONS", "INTEGER_KINDS", "KINDS", "ONE", "OO", "OPERATORS", "PI", "RANDOM_KINDS",
    "RELATIONS", "REVERSED", "TRUE", "ZERO", "Claim", "InputError", "Kind", "LimitError", "Operand", "ShapeError",
    "Term", "at", "declare", "describe", "features", "fresh", "having", "identity", "join", "limit_from", "literal",
    "make", "named", "number", "opaque", "read_kind", "rebuild", "show", "substitute", "suggest", "unfold", "variable",
    "zero",
]  # fmt: skip
