"""Terms as LaTeX and as MathML. As text they print themselves."""
