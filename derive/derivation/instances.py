"""Putting values for the variables of a proved statement.

The statement holds for all values of each variable's kind, so an instance follows once every value is shown to be
defined and of that kind. Those conditions are returned for the prover; a kind that no condition can express (a convex
function, a random variable) takes only a variable of the same kind.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from derive.terms import (
    RANDOM_KINDS,
    ZERO,
    InputError,
    Kind,
    ShapeError,
    Term,
    describe,
    identity,
    make,
    substitute,
)

_WITHIN = {
    "positive": ("dimension",),
    "nonnegative": ("positive", "natural", "dimension"),
    "natural": ("dimension",),
    "integer": ("natural", "dimension"),
    "symmetric": ("psd", "pd", "projection"),
    "psd": ("pd", "projection"),
    "function": ("convex", "concave", "increasing"),
    "sequence": ("nonnegative sequence",),
}
_TOTAL = ("var", "num", "add", "neg", "mul", "named", "matmul", "transpose", "inner", "norm", "abs", "zero", "identity")


class Instance(NamedTuple):
    values: tuple[tuple[Term, Term], ...]
    sizes: tuple[tuple[Term, Term], ...]
    """The dimensions that change, because a vector or a matrix was given a value of another size."""

    def of(self, term: Term) -> Term:
        sizes = dict(self.sizes)
        values = {_resized(old, sizes): new for old, new in self.values if old not in sizes}
        result = substitute(_resized(term, sizes), values)
        for part in result.walk():
            if part.op in ("lesssim", "asymp") and any(fixed.op != "var" for fixed in part.args[2:]):
                raise InputError(f"a fixed variable of {term} can only be replaced by a variable")
        return result

    @property
    def conditions(self) -> tuple[Term, ...]:
        return tuple(condition for old, new in self.values for condition in _membership(new, old.kind.name))


def instance(values: Mapping[Term, Term], variables: tuple[Term, ...]) -> Instance:
    """Check that the values can stand for these variables, as far as shapes show it."""
    used_as_size = {size for variable in variables for size in variable.dims}
    sizes = {old: new for old, new in values.items() if old in used_as_size}
    for old, new in values.items():
        if old not in variables:
            raise InputError(f"{old} is not a variable of that step; it has {', '.join(map(str, variables))}")
        if old.sort != new.sort or len(old.dims) != len(new.dims):
            raise ShapeError(f"{old} is {describe(old)}, but {new} is {describe(new)}")
        for before, after in zip(old.dims, new.dims, strict=True):
            if (sizes.setdefault(before, after) if before.op == "var" else before) is not after:
                raise ShapeError(f"{new} is {describe(new)}, which does not fit {old} beside the other values")
        is_random = any(free.kind.name in RANDOM_KINDS for free in new.free)
        if (is_random or old.sort in ("function", "sequence")) and not _is_variable_of(new, old.kind.name):
            raise InputError(f"{old} is of kind {old.kind.name}, so {new} cannot stand for it")
    for old, new in sizes.items():
        if not (_is_variable_of(new, "dimension") or (new.op == "num" and new.data[0] > 0 and new.data[1] == 1)):
            raise ShapeError(f"{old} is a dimension, so {new} cannot stand for it")
    return Instance(tuple(values.items()), tuple((old, new) for old, new in sizes.items() if old is not new))


def _is_variable_of(value: Term, kind: str) -> bool:
    return value.op == "var" and value.kind.name in (kind, *_WITHIN.get(kind, ()))


def _membership(value: Term, kind: str) -> Iterator[Term]:
    """Statements that make the value a defined member of the kind."""
    if _is_variable_of(value, kind):
        return
    if kind in ("integer", "natural", "dimension"):
        yield make("eq", make("floor", value), value)
    if kind in ("positive", "dimension"):
        yield value > ZERO
    elif kind in ("nonnegative", "natural"):
        yield value >= ZERO
    elif kind in ("psd", "pd"):
        yield make("loewner", ZERO, value)
    elif kind in ("symmetric", "projection"):
        yield make("eq", make("transpose", value), value)
    elif any(part.op not in _TOTAL for part in value.walk()):
        yield make("eq", value, value)
    if kind == "pd":
        yield make("eq", make("inv", value) @ value, identity())
    elif kind == "projection":
        yield make("eq", value @ value, value)
    elif kind == "orthogonal":
        yield make("eq", make("transpose", value) @ value, identity())


def _resized(term: Term, sizes: Mapping[Term, Term]) -> Term:
    if not sizes or term in sizes:
        return sizes.get(term, term)
    dims = tuple(sizes.get(size, size) for size in term.dims)
    data = (term.name, Kind(term.kind.name, dims)) if term.op == "var" else term.data
    return Term(term.op, tuple(_resized(arg, sizes) for arg in term.args), data, term.sort, dims)
