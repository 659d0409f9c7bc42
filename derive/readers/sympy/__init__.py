"""SymPy expressions as terms and back, and the words that SymPy lacks."""
