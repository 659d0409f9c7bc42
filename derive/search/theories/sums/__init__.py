"""Sums, products, means and induction. A `total` is a sum or a mean: the two share every method but those of ranges."""
