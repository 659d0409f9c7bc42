"""The macros that a formula is read with."""

from functools import lru_cache

from derive.readers.latex import Macros, read_macros


@lru_cache(maxsize=64)
def macros_of(definitions: tuple[str, ...]) -> Macros:
    """The macros that a formula's `definitions` make."""
    return read_macros("\n".join(definitions))
