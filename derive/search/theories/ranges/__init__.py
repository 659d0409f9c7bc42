"""Suprema, and integrals against a measure."""
