"""`to_latex`, under the name that the manual gives it."""

from derive.printing.latex import to_latex

__all__ = ["to_latex"]
