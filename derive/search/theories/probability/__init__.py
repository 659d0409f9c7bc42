"""Events, tails and independence. What means share with sums is in `sums`."""
