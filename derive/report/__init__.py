"""Results as people read them: in the terminal, as LaTeX and as HTML."""
