"""What the table says of an operator."""

from collections.abc import Callable

from derive.terms.operators.shapes import Shaped, signature
from derive.terms.tree import Term


class Operator:
    """`shape` is a signature such as `number, number -> truth`, or a function that works out the shape.

    `text` is its name in claims, if not its own; with `syntax`, it is written by a sign or a bracket instead.
    `latex` lists the commands that apply it, and the first is the one that is printed. `sympy` is its class there.
    """

    def __init__(
        self,
        name: str,
        shape: str | Callable[..., Shaped | None],
        traits: str = "",
        text: str = "",
        latex: str = "",
        sympy: str = "",
    ) -> None:
        self.name, self.traits = name, frozenset(traits.split())
        self.text, self.latex, self.sympy = text or name, tuple(latex.split()), sympy
        self.signature = shape if isinstance(shape, str) else ""
        self.shape: Callable[[str, tuple[Term, ...]], Shaped | None] = (
            signature(shape) if isinstance(shape, str) else shape
        )

    def __repr__(self) -> str:
        return self.name
