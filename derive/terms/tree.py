"""The immutable tree that every reader produces. It never simplifies itself.

Terms are interned: two terms are the same formula exactly when they are the same object, so `==` and hashing cost
nothing. A hash is an address, so never let the order of a set of terms choose anything.
`operators` lists the operators; build terms with `make` or with Python's arithmetic and `<`, `<=`, `>`, `>=`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import chain, count
from typing import Any, ClassVar, NamedTuple
from weakref import ref


class _WeakEntry(ref["Term"]):
    """The table of terms holds these, since a WeakValueDictionary would double the cost of making a term."""

    __slots__ = ("key",)
    key: tuple[Any, ...]


_interned: dict[tuple[Any, ...], _WeakEntry] = {}


def _drop(entry: _WeakEntry, table: dict[tuple[Any, ...], _WeakEntry] = _interned) -> None:
    """It holds the table itself, since terms also die while Python clears this module."""
    if table.get(entry.key) is entry:
        del table[entry.key]


_bits: dict[str, int] = {}
_next_bit = count()


@cache
def features(*names: str) -> int:
    """The bits of these operators or kinds."""
    return sum({_bits.get(name) or _bits.setdefault(name, 1 << next(_next_bit)) for name in names})


class Kind(NamedTuple):
    """What a variable ranges over. Each of `dims` is a variable of kind `dimension`, or a number."""

    name: str
    dims: tuple[Term, ...] = ()


class Term:
    """An operator applied to arguments.

    `sort` is number, vector, matrix, truth, function, sequence or lambda, and `dims` the sizes that go with it.
    A size is `UNSIZED` in an identity matrix whose place has not sized it yet.
    """

    __slots__ = ("__weakref__", "_below", "_free", "args", "data", "depth", "dims", "features", "op", "sort")
    __match_args__ = ("op", "args")

    op: str
    args: tuple[Term, ...]
    data: Any
    sort: str
    dims: tuple[Term, ...]
    depth: int
    features: int
    """Which operators and kinds of variable occur in it, as bits to test against `features(...)`."""
    _free: tuple[Term, ...] | None
    _below: tuple[Term, ...] | None
    make: ClassVar[Callable[..., Term]]
    show: ClassVar[Callable[[Term], str]]
    """Building and printing are defined over Term, so the package supplies them once both are loaded."""

    def __new__(cls, op: str, args: tuple[Term, ...], data: Any, sort: str, dims: tuple[Term, ...]) -> Term:
        key = (op, args, data, sort, dims)
        entry = _interned.get(key)
        if entry is None or (term := entry()) is None:
            term = object.__new__(cls)
            term.op, term.args, term.data, term.sort, term.dims = op, args, data, sort, dims
            term._free = term._below = None
            depth, found = -1, features(op, data[1].name) if op == "var" else _bits.get(op) or features(op)
            for arg in args:
                found |= arg.features
                if arg.depth > depth:
                    depth = arg.depth
            term.depth, term.features = depth + 1, found
            entry = _WeakEntry(term, _drop)
            entry.key = key
            if (first := _interned.setdefault(key, entry)()) is not None:  # Another thread may have made it meanwhile.
                return first
            _interned[key] = entry
        return term

    def __reduce__(self) -> tuple[Any, ...]:
        return Term, (self.op, self.args, self.data, self.sort, self.dims)

    @property
    def name(self) -> str:
        """The name of a variable, a definition or an opaque operator, as its author wrote it."""
        return str(self.data[0])

    @property
    def kind(self) -> Kind:
        """The kind of a variable."""
        kind: Kind = self.data[1]
        return kind

    @property
    def value(self) -> Fraction:
        """The value of a literal."""
        return Fraction(*self.data)

    @property
    def T(self) -> Term:
        return Term.make("transpose", self)

    @property
    def free(self) -> tuple[Term, ...]:
        """The free variables, in order of appearance. Dimensions that only size something are not among them."""
        if self._free is None:
            if self.op == "var":
                return (self,)  # It is not kept, since a term that held itself would be freed late.
            found: tuple[Term, ...] = ()
            for arg in self.args:
                own = arg._free or arg.free
                found = tuple(dict.fromkeys(found + own)) if found and own and found != own else found or own
            self._free = found[1:] if self.op == "lambda" else found  # A lambda's first is its bound variable.
        return self._free

    def walk(self) -> Iterator[Term]:
        """Each distinct subterm once, parents first, those under a binder too."""
        if (below := self._below) is None:
            seen: dict[Term, None] = {}
            stack = [*self.args[::-1]]
            while stack:
                term = stack.pop()
                if term not in seen:
                    seen[term] = None
                    stack += term.args[::-1]
            below = tuple(seen)
            # Statements are walked again and again. To keep this for all terms would take quadratic memory.
            self._below = below if self.sort == "truth" else None
        return chain((self,), below)

    def has(self, *ops: str) -> bool:
        """Whether any of these operators occurs in it, under a binder too."""
        return bool(self.features & features(*ops))

    def flattened(self, *ops: str) -> list[Term]:
        """Its operands through any nesting of these operators, in order. Under another operator, the term itself."""
        return [part for arg in self.args for part in arg.flattened(*ops)] if self.op in ops else [self]

    def outermost(self, *ops: str) -> list[Term]:
        """Its subterms with these operators that are neither inside another such nor under a binder."""
        if self.op in ops:
            return [self]
        return [] if self.op == "lambda" else [part for arg in self.args for part in arg.outermost(*ops)]

    def __repr__(self) -> str:
        return Term.show(self)

    def __bool__(self) -> bool:
        if self.sort == "truth":
            raise TypeError(f"{self} is a statement, not True or False")
        return True

    def __add__(self, other: Operand) -> Term:
        return Term.make("add", self, other)

    def __radd__(self, other: Operand) -> Term:
        return Term.make("add", other, self)

    def __sub__(self, other: Operand) -> Term:
        return Term.make("add", self, Term.make("neg", other))

    def __rsub__(self, other: Operand) -> Term:
        return Term.make("add", other, Term.make("neg", self))

    def __neg__(self) -> Term:
        return Term.make("neg", self)

    def __mul__(self, other: Operand) -> Term:
        return Term.make("mul", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return Term.make("mul", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return Term.make("div", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return Term.make("div", other, self)

    def __pow__(self, other: Operand) -> Term:
        return Term.make("pow", self, other)

    def __matmul__(self, other: Term) -> Term:
        return Term.make("matmul", self, other)

    def __lt__(self, other: Operand) -> Term:
        return Term.make("lt", self, other)

    def __le__(self, other: Operand) -> Term:
        return Term.make("le", self, other)

    def __gt__(self, other: Operand) -> Term:
        return Term.make("gt", self, other)

    def __ge__(self, other: Operand) -> Term:
        return Term.make("ge", self, other)


Operand = Term | int | Fraction


def number(value: int | Fraction) -> Term:
    return Term("num", (), (value.numerator, value.denominator), "number", ())


def zero(dims: tuple[Term, ...]) -> Term:
    return Term("zero", (), None, VALUES[len(dims)], dims) if dims else ZERO


VALUES = ("number", "vector", "matrix")
"""The sorts that can be added, by their number of dimensions."""
ZERO = number(0)
UNSIZED = Term("unsized", (), None, "number", ())
DIMENSION = Term("var", (), ("(dimension)", Kind("dimension")), "number", ())
"""The size that all vectors and matrices share when their kind names none."""
