"""Sizes for vectors and matrices that were read with one size for all, from those that are said of some of them.

The letter that names a size becomes that dimension wherever it stands. So does the unwritten end of a sum over entries.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import count

from derive.terms import (
    DIMENSION,
    ONE,
    TRUE,
    Kind,
    ShapeError,
    Term,
    having,
    identity,
    make,
    number,
    opaque,
    rebuild,
    substitute,
    variable,
    zero,
)
from derive.terms.operators.entries import rows_of
from derive.terms.ranges import between
from derive.terms.sizes import total_size

Slot = object
"""A size that was said is a string, that of stacked blocks a list of slots, and any other a key of its own."""
Sized = tuple[list[Slot], Callable[[], Term]]
"""The slots of a term, and how to build it once all are joined."""

_SQUARE = ("inv", "msqrt", "trace", "det", "lambda_min", "lambda_max", "matrix_power", "loewner", "weighted_norm")
_OF_ANY_SIZES = ("call_several", "partial", "independent", "measurable", "generated", *having("conditional"))
_UNWRITTEN_END = re.compile(r"N_\{.*\}")


def with_sizes(formulas: Sequence[Term], said: Mapping[str, tuple[str, ...]]) -> list[Term]:
    """`said` goes by the names of variables, and may leave a size empty. Raises ShapeError if they do not fit."""
    sizes = _Sizes(said)
    built = [build() for _, build in [sizes.visit(formula) for formula in formulas]]
    letters = {free: size for formula in built for free in formula.free if (size := sizes.named_by(free))}
    return [substitute(formula, letters) for formula in built]


def size_label(term: Term) -> str:
    """The n of I_n or 1_n."""
    is_labelled = term.op == "named" and term.args[0].op in ("identity", "ones") and "_{" in term.name
    return term.name.partition("_{")[2][:-1] if is_labelled else ""


def with_one_size(term: Term, originals: Sequence[Term]) -> Term:
    """What `with_sizes` made, in the variables of the formulas that it was given."""
    by_name = {free.name: free for formula in originals for free in formula.free}
    (plain,) = with_sizes([term], {})
    return substitute(plain, {free: by_name.get(free.name, free) for free in plain.free if not free.dims})


class _Sizes:
    """A union-find over the dimensions of every part. What was said, or is a sum, is the root of its class."""

    def __init__(self, said: Mapping[str, tuple[str, ...]]) -> None:
        self.said = said
        self.parents: dict[Slot, Slot] = {}
        self.fresh = count()
        self.written: set[str] = set()

    def root(self, slot: Slot) -> Slot:
        while not isinstance(slot, list) and slot in self.parents:
            slot = self.parents[slot]
        return slot

    def join(self, one: Slot, other: Slot) -> None:
        one, other = sorted((self.root(one), self.root(other)), key=lambda slot: isinstance(slot, str | list))
        if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
            self.join_all(one, other)
        elif isinstance(one, str) and isinstance(other, str) and one != other:
            raise ShapeError(f"the sizes {one} and {other} would have to be equal")
        elif one != other and not isinstance(one, str | list) and one not in self.leaves(other):
            self.parents[one] = other

    def join_all(self, ones: Sequence[Slot], others: Sequence[Slot]) -> None:
        for pair in zip(ones, others, strict=False):
            self.join(*pair)

    def leaves(self, slot: Slot) -> list[Slot]:
        root = self.root(slot)
        return [leaf for part in root for leaf in self.leaves(part)] if isinstance(root, list) else [root]

    def size(self, slot: Slot) -> Term:
        def leaf(root: Slot) -> Term:
            if not isinstance(root, str):
                return DIMENSION
            return number(int(root)) if re.fullmatch(r"[1-9][0-9]{0,8}", root) else variable(root, "dimension")

        return total_size(*map(leaf, self.leaves(slot)))

    def named_by(self, free: Term) -> Term | None:
        """The size that a number stands for."""
        if free.sort != "number" or free.kind.name not in ("real", "positive", "integer", "natural"):
            return None
        return self.size(free.name) if free.name in self.written else self.size(free) if free in self.parents else None

    def visit(self, term: Term) -> Sized:
        inner = [self.visit(arg) for arg in term.args]
        slots = self.slots(term, [each for each, _ in inner])

        def build() -> Term:
            args, dims = [part() for _, part in inner], tuple(map(self.size, slots))
            if term.op in ("identity", "zero"):
                return identity(dims[0]) if term.op == "identity" else zero(dims)
            if term.op == "forall" and not args[1:] and (over := _entries_at(args[0])):
                return make("forall", args[0], ONE, over[0][0].dims[over[0][1]])
            if term.op == "var":
                return variable(term.name, Kind(term.kind.name, dims))
            if term.op in having("extremum") and args[1].args[1] is TRUE and (over := _entries_at(args[0])):
                return between(term.op, args[0], ONE, over[0][0].dims[over[0][1]])
            return opaque(term.name, args, term.sort, dims) if term.op == "opaque" else rebuild(term, args)

        return slots, build

    def own(self, term: Term) -> list[Slot]:
        """The slots of a variable or of an operator with no theory."""
        is_square = term.op == "var" and "matrix" not in term.kind.name
        owner = (term.name, len(term.dims)) if term.op == "var" else term
        slots: list[Slot] = [(owner, 0 if is_square else axis) for axis in range(len(term.dims))]
        if term.op == "var" and len(said := self.said.get(term.name, ())) == len(slots):
            self.written.update(said)
            self.join_all(slots, [size or slot for size, slot in zip(said, slots, strict=True)])
        self.join_all(
            slots, [str(size) if size.op == "num" else slot for size, slot in zip(term.dims, slots, strict=True)]
        )
        return slots

    def table(self, rows: Sequence[Sequence[list[Slot]]]) -> list[Slot]:
        extents = [[[*block, "1", "1"][:2] for block in row] for row in rows]
        for row in extents:
            for block, top in zip(row, extents[0], strict=True):
                self.join_all(block, [row[0][0], top[1]])
        return [[row[0][0] for row in extents], [block[1] for block in extents[0]]]

    def slots(self, term: Term, inner: list[list[Slot]]) -> list[Slot]:
        shaped = [each for each in inner if each]
        match term.op:
            case "var" | "opaque":
                return self.own(term)
            case "identity" | "zero":
                first: Slot = next(self.fresh)
                return [first, first if term.op == "identity" else next(self.fresh)][: len(term.dims)]
            case "named" if label := size_label(term):
                self.written.add(label)
                self.join(inner[0][0], label)
            case "matmul":
                self.join(inner[0][1], inner[1][0])
                return [inner[0][0], *inner[1][1:]]
            case "outer" | "diag" | "as_row":
                return ["1" if term.op == "as_row" else inner[0][0], inner[-1][0]]
            case "transpose":
                return inner[0][::-1]
            case "stacked":
                return self.table([[each] for each in inner])[:1]
            case "blocks":
                width = len(rows_of(term.args)[0])
                return self.table([inner[start : start + width] for start in range(1, len(inner), width)])
            case "lambda":
                return inner[1]
            case "gradient":
                self.join_all(self.own(term.args[0].args[0]), inner[1])
            case "call" | "grad" if inner[1:] and inner[-1]:
                self.join((term.args[0], 0), inner[-1][0])
            case "sum" | "product" | "forall" if term.args[2:] and term.args[2].op == "var":
                for whole, axis in _entries_at(term.args[0]) if _UNWRITTEN_END.fullmatch(term.args[2].name) else ():
                    self.join(term.args[2], self.visit(whole)[0][axis])
        for other in shaped[1:] if term.op not in _OF_ANY_SIZES else ():
            self.join_all(shaped[0], other)
        if term.op in _SQUARE and shaped:
            self.join(shaped[0][0], shaped[0][-1])
        return shaped[0] if term.dims and shaped else []


def _entries_at(function: Term) -> list[tuple[Term, int]]:
    """The vectors and matrices that the variable of a lambda indexes, each with the axis."""
    bound, body = function.args
    entries = [part for part in body.walk() if part.op == "entry"]
    return [(entry.args[0], axis) for entry in entries for axis, place in enumerate(entry.args[1:]) if place is bound]
