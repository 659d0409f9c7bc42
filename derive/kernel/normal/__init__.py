"""The normal form: what `context` assumes, and the rational functions of atoms to which it rewrites terms."""
