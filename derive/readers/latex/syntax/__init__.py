"""From tokens to a tree, which needs no kinds."""
