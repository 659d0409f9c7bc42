"""The rules that are not schemas: each runs an algorithm on its arguments, so a reviewer must read its code."""
