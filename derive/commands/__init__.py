"""The commands of `derive`, one module each, with `add_arguments` and `run`. Its docstring is its help."""
