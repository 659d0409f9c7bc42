"""The part that a `proved` trusts. It rechecks certificates in exact arithmetic, and searches for nothing.

Read it in this order: `logic` and `meaning` turn a claim into formulas, `context` holds what is assumed, `normal`
rewrites a term to a rational function of atoms, `checker` replays a `certificate`, and `rules` lists the theorems.
"""
