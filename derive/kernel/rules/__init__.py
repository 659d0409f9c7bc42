"""The theorems that certificates may cite, one file a theory."""

from derive.kernel.rules import (
    analysis,
    arithmetic,
    calculus,
    elementary,
    functions,
    matrices,
    norms,
    orders,
    probability,
    quantifiers,
    sums,
    vectors,
)
from derive.kernel.rules.rule import RULES

__all__ = [
    "RULES", "analysis", "arithmetic", "calculus", "elementary", "functions", "matrices", "norms", "orders",
    "probability", "quantifiers", "sums", "vectors",
]  # fmt: skip
