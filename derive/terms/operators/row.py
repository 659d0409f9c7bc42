"""What the table says of an operator."""

import re
from collections.abc import Callable

from derive.terms.operators.shapes import Shaped, signature
from derive.terms.tree import Term


class Operator:
    """`shape` is a signature such as `number, number -> truth`, or a function that works out the shape.

    `text` is its name in claims, if not its own; with `syntax`, it is written by a sign or a bracket instead.
    `sympy` is its name in SymPy, if it has one there.

    `latex` lists its commands or signs, of which all are read and the first is printed. A relation, a connective or an
    `infix` stands between its arguments, a `postfix` after its argument, and any other operator before its `fences`.
    These are the brackets around the arguments, as in `\\| \\|_1`. With `{ }`, each argument gets its own braces.
    """

    def __init__(
        self,
        name: str,
        shape: str | Callable[..., Shaped | None],
        traits: str = "",
        text: str = "",
        latex: str = "",
        sympy: str = "",
        fences: str = "( )",
    ) -> None:
        self.name, self.traits = name, frozenset(traits.split())
        self.text, self.sympy, self.fences = text or name, sympy, tuple(fences.split())
        self.latex: tuple[str, ...] = tuple(re.findall(r"(?:\{[^{}]*\}|\S)+", latex))
        self.signature = shape if isinstance(shape, str) else ""
        self.shape: Callable[[str, tuple[Term, ...]], Shaped | None] = (
            signature(shape) if isinstance(shape, str) else shape
        )

    def __repr__(self) -> str:
        return self.name


def upright(words: str) -> str:
    """The `latex` of an operator that is written as any of these words."""
    return " ".join(rf"\operatorname{{{word}}}" for word in words.split())
