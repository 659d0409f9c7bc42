"""A claim: for all values of its variables that satisfy its hypotheses, its statement holds."""

from __future__ import annotations

from typing import NamedTuple

from derive.terms import limits
from derive.terms.binding import unfold
from derive.terms.errors import InputError, LimitError, ShapeError
from derive.terms.operators import describe
from derive.terms.tree import Term


class Claim(NamedTuple):
    statement: Term
    hypotheses: tuple[Term, ...] = ()

    @property
    def formulas(self) -> tuple[Term, ...]:
        return (*self.hypotheses, self.statement)

    @property
    def variables(self) -> tuple[Term, ...]:
        """The free variables, dimensions first, the rest in order of appearance."""
        sizes = [size for formula in self.formulas for term in formula.walk() for size in term.dims if size.op == "var"]
        return tuple(dict.fromkeys([*sizes, *(free for formula in self.formulas for free in formula.free)]))

    def prepared(self) -> Claim:
        """The claim as the prover and the numeric side take it: unfolded, and checked for what no one term shows."""
        for formula in self.formulas:
            if formula.sort != "truth":
                raise InputError(f"{formula} is {describe(formula)}, not a statement; compare it with something")
            if formula.depth > 2 * limits.NESTING:
                raise LimitError(f"the formula is nested more than {limits.NESTING} deep")
        points: dict[Term, Term] = {}
        folded = False
        for term in (term for formula in self.formulas for term in formula.walk()):
            folded |= term.op == "named"
            if term.op in ("call", "grad"):
                function, point = term.args
                first = points.setdefault(function, point)
                if first.dims != point.dims:
                    raise ShapeError(
                        f"{function} is applied to {first}, {describe(first)}, and to {point}, {describe(point)}"
                    )
        return Claim(unfold(self.statement), tuple(map(unfold, self.hypotheses))) if folded else self
