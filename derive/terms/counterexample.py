"""A point at which a claim fails, as the layers pass it around."""

from typing import Any, NamedTuple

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
    parameter: str = ""
    """For a family, the name of what tends to oo in its values: T, unless the claim has a T of its own."""
    coordinates: tuple[tuple[Any, Any], ...] = ()
    """The point in the numeric side's own form, from which it can plot the sides."""
