"""Matrices of any size: inverses, roots, the Loewner order, traces and eigenvalues."""
