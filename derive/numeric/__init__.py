"""The numeric side: it evaluates a claim as stated, on real vectors and matrices, and shares no code with the prover.

Floats screen points, mpmath cross-checks proved claims, and exact or ball arithmetic certifies every counterexample.
"""

from derive.numeric.crosscheck import CrossCheck
from derive.numeric.evaluation.ranges import lacks_value
from derive.numeric.explorer import Explorer
from derive.numeric.screening import screen

__all__ = ["CrossCheck", "Explorer", "lacks_value", "screen"]
