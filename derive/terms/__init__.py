"""The language that all layers share: terms, kinds and claims."""

from derive.terms.tree import Kind, Operand, Term, features, number  # isort: skip  (first: it loads the operators)
from derive.terms.binding import at, fresh, limit_from, substitute, unfold
from derive.terms.claim import Claim
from derive.terms.errors import InputError, LimitError, ShapeError
from derive.terms.kinds import INTEGER_KINDS, KINDS, RANDOM_KINDS, declare, read_kind, suggest, variable
from derive.terms.operators import (
    DIMENSION,
    FALSE,
    FUNCTIONS,
    ONE,
    OO,
    PI,
    RELATIONS,
    TRUE,
    ZERO,
    E,
    describe,
    identity,
    join,
    literal,
    make,
    named,
    opaque,
    rebuild,
    zero,
)
from derive.terms.show import show

__all__ = [
    "DIMENSION", "E", "FALSE", "FUNCTIONS", "INTEGER_KINDS", "KINDS", "ONE", "OO", "PI", "RANDOM_KINDS", "RELATIONS",
    "TRUE", "ZERO", "Claim", "InputError", "Kind", "LimitError", "Operand", "ShapeError", "Term", "at", "declare",
    "describe", "features", "fresh", "identity", "join", "limit_from", "literal", "make", "named", "number", "opaque",
    "read_kind", "rebuild", "show", "substitute", "suggest", "unfold", "variable", "zero",
]  # fmt: skip
