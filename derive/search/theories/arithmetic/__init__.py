"""Polynomial inequalities, absolute values, extremes and integers. Every other theory reduces its goals to these."""
