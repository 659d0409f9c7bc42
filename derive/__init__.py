"""derive: a symbolic-numeric derivation checker."""
