"""Where the search stands inside sums, means and inductions. The theory of sums sets it, and any method may read it."""

from collections.abc import Collection
from dataclasses import dataclass

from derive.terms import Term


@dataclass
class Nesting:
    at_one_term: bool = False
    """Whether the goal is about a single term of a sum or a mean."""
    totals: Collection[Term] = ()
    """The sums and means around that term. They count as constants there."""
    in_induction: bool = False
