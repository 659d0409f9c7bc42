"""Derivatives, ball enclosures and asymptotic series, for the rules that use them."""
