"""A point at which a claim fails, as the layers pass it around."""

from typing import NamedTuple

from derive.terms.tree import Term


class Counterexample(NamedTuple):
    values: tuple[tuple[Term, str], ...]
    """Each variable with its exact value as text: `3/2`, `[1, 0]`, `x -> Abs(x)`; for an order, a family in T -> oo."""
    relation: Term | None = None
    """The relation that fails there, where one can be named."""
    sides: tuple[str, str] | None = None
    """The values of its two sides."""
    exact: tuple[tuple[Term, Term], ...] = ()
    """The variables that are numbers, with their values as terms."""
