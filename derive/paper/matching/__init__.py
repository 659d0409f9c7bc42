"""The formulas of a paper that stand for steps of a proof file."""
