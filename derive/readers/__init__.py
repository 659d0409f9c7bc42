"""Text, LaTeX and SymPy, each read into the same terms."""
