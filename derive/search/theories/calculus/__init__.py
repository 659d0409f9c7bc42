"""Limits, derivatives and integrals: each is evaluated, and its value then stands for it."""
