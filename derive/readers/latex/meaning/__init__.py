"""From a tree to a term, under the kinds of a scope."""
