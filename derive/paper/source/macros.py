"""The macros that a formula is read with."""

from functools import lru_cache

from derive.readers.latex import Macros
from derive.readers.latex.tex.latex import read_definition


@lru_cache(maxsize=256)
def macros_of(definitions: tuple[str, ...]) -> Macros:
    """The macros that a formula's `definitions` make."""
    return {name: macro for source in definitions for name, macro in read_definition(source).items()}
