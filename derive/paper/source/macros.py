"""The macros that a formula is read with."""

from functools import lru_cache

from derive.readers.latex import Macros, read_macros


@lru_cache(maxsize=256)
def macros_of(definitions: tuple[str, ...]) -> Macros:
    """The macros that a formula's `definitions` make."""
    count = len(definitions)
    known = count & (count - 1)  # A prefix that nearby counts share, so each new definition costs little.
    return read_macros("\n".join(definitions[known:]), macros_of(definitions[:known]) if known else {})
