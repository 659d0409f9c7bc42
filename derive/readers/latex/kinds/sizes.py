"""Sizes for vectors and matrices that were read with one size for all, from those that are said of some of them."""

from collections.abc import Mapping, Sequence
from itertools import count

from derive.terms import DIMENSION, ZERO, Kind, ShapeError, Term, identity, make, number, opaque, rebuild, variable

Slot = object
_SQUARE = ("inv", "msqrt", "trace", "det", "lambda_min", "lambda_max", "pow", "loewner")
_ALIKE = ("add", "eq", "ne", "inner", "loewner")


def with_sizes(formulas: Sequence[Term], said: Mapping[Term, tuple[str, ...]]) -> list[Term]:
    """Raises ShapeError if the sizes that are said do not fit the formulas."""
    sizes = _Sizes()
    for formula in formulas:
        sizes.slots(formula)
    for symbol, names in said.items():
        for slot, name in zip(sizes.slots(symbol), names if len(names) == len(symbol.dims) else (), strict=False):
            sizes.join(slot, name)
    return [sizes.resized(formula) for formula in formulas]


class _Sizes:
    """A union-find over the dimensions of every part. A size that was said is a string, and the root of its class."""

    def __init__(self) -> None:
        self.parents: dict[Slot, Slot] = {}
        self.fresh = count()

    def root(self, slot: Slot) -> Slot:
        while slot in self.parents:
            slot = self.parents[slot]
        return slot

    def join(self, one: Slot, other: Slot) -> None:
        one, other = sorted((self.root(one), self.root(other)), key=lambda slot: isinstance(slot, str))
        if one != other and isinstance(one, str):
            raise ShapeError(f"the sizes {one} and {other} would have to be equal")
        if one != other:
            self.parents[one] = other

    def slots(self, term: Term) -> list[Slot]:
        inner = [self.slots(arg) for arg in term.args]
        shaped = [each for each in inner if each]
        if term.op in ("var", "opaque"):
            square = term.op == "var" and term.kind.name != "matrix"
            return [(term, 0 if square else axis) for axis in range(len(term.dims))]
        if term.op in ("identity", "zero"):
            first: Slot = next(self.fresh)
            return [first, first if term.op == "identity" else next(self.fresh)][: len(term.dims)]
        if term.op in ("call", "grad") and shaped:
            self.join((term.args[0], 0), shaped[-1][0])
        for other in shaped[1:] if term.op in _ALIKE else ():
            for pair in zip(shaped[0], other, strict=True):
                self.join(*pair)
        if term.op in _SQUARE and shaped:
            self.join(shaped[0][0], shaped[0][-1])
        if term.op == "matmul":
            self.join(inner[0][1], inner[1][0])
            return [inner[0][0], *inner[1][1:]]
        if term.op in ("outer", "transpose"):
            return [*inner[0], *inner[1]] if term.op == "outer" else inner[0][::-1]
        return inner[1] if term.op == "lambda" else shaped[0] if term.dims and shaped else []

    def size(self, slot: Slot) -> Term:
        root = self.root(slot)
        if not isinstance(root, str):
            return DIMENSION
        return number(int(root)) if root.isdigit() else variable(f"({root})", "dimension")

    def resized(self, term: Term) -> Term:
        if term.op in ("identity", "zero"):
            return identity() if term.op == "identity" else ZERO
        args = [self.resized(arg) for arg in term.args]
        if term.op not in ("var", "opaque"):
            return make("lambda", *args) if term.op == "lambda" else rebuild(term, args)
        dims = tuple(map(self.size, self.slots(term)))
        return (
            variable(term.name, Kind(term.kind.name, dims))
            if term.op == "var"
            else opaque(term.name, args, term.sort, dims)
        )
