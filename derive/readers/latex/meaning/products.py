r"""Products and sums of numbers, vectors, rows and matrices. Terms have no rows: u^\top v is an inner product."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from derive.terms import ZERO, ShapeError, Term, describe, join, make, opaque


class Row(NamedTuple):
    column: Term


Value = Term | Row


def as_term(value: Value) -> Term:
    return opaque(r"#1^\top", [value.column]) if isinstance(value, Row) else value


def transposed(value: Value) -> Value:
    if isinstance(value, Row):
        return value.column
    return Row(value) if value.sort == "vector" else value if value.sort == "number" else make("transpose", value)


def _standing(value: Value) -> Value:
    r"""Beside a column, (a, b)^\top is one too: the tuple was written as a row."""
    if isinstance(value, Row) and value.column.op == "opaque" and value.column.name.startswith(("( #1,", "[ #1,")):
        return opaque(r"#1^\top", [value.column], "vector", value.column.dims)
    return value


def columns(values: Sequence[Value]) -> list[Term]:
    """The terms of values that are all rows, or of which none is."""
    if any(isinstance(value, Term) and value.sort == "vector" for value in values):
        values = [_standing(value) for value in values]
    rows = [value for value in values if isinstance(value, Row)]
    for value in values:
        if rows and not isinstance(value, Row) and value is not ZERO:
            raise ShapeError(f"{rows[0].column} is transposed, and so does not match {value}, {describe(value)}")
    return [value.column if isinstance(value, Row) else value for value in values]


def linear(op: str, values: Sequence[Value], *rest: Term) -> Value:
    """An operator that commutes with transposing."""
    term = make(op, *columns(values), *rest)
    is_row = any(isinstance(value, Row) for value in values)
    return Row(term) if is_row and all(isinstance(value, Row) or value is ZERO for value in values) else term


def multiply(values: Sequence[Value], dotted: Sequence[bool]) -> Value:
    """The product of values side by side. Those that are `dotted` have a dot before them."""
    numbers: list[Term] = []
    stack: list[Value] = []
    for value, dot in zip(values, dotted, strict=True):
        if not isinstance(value, Row) and value.sort == "vector":
            while stack and not isinstance(top := stack[-1], Row) and top.sort == "matrix":
                value = make("matmul", top, value)
                stack.pop()
            if stack and (isinstance(stack[-1], Row) or dot):
                value = make("inner", *columns([stack.pop()]), value)
        if not isinstance(value, Row) and value.sort == "number":
            numbers.append(value)
        else:
            stack.append(value)
    if not stack:
        return join("mul", numbers)
    shaped = reduce(_times, stack)
    scaled = join("mul", [*numbers, *columns([shaped])])
    return Row(scaled) if isinstance(shaped, Row) else scaled


def _times(left: Value, right: Value) -> Value:
    match left, right:
        case Row(column), Term() if right.sort == "matrix":
            return Row(make("matmul", make("transpose", right), column))
        case Term(), Row(column) if left.sort == "vector":
            return make("outer", left, column)
        case Term(), Term() if left.sort == "matrix":
            return make("matmul", left, right)
    first, second = (
        f"{value.column}, transposed," if isinstance(value, Row) else f"{value}, {describe(value)},"
        for value in (left, right)
    )
    raise ShapeError(f"cannot multiply {first} by {second.rstrip(',')}")
