"""From a claim to its verdict: the prover and the numeric side, run in turn under one time limit."""
