"""The theorems that certificates may cite, one file a theory."""

from derive.kernel.rules import analysis, arithmetic, elementary, quantifiers, vectors
from derive.kernel.rules.rule import RULES

__all__ = ["RULES", "analysis", "arithmetic", "elementary", "quantifiers", "vectors"]
