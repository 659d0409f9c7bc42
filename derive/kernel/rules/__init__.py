"""The theorems that certificates may cite, one file a theory."""

from derive.kernel.rules import analysis, arithmetic, elementary, functions, matrices, norms, quantifiers, vectors
from derive.kernel.rules import probability, sums
from derive.kernel.rules import calculus, orders
from derive.kernel.rules.rule import RULES

__all__ = ["RULES", "analysis", "calculus", "orders", "arithmetic", "elementary", "functions", "matrices", "norms", "quantifiers", "vectors", "probability", "sums"]
