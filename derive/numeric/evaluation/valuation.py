"""The values of variables during one evaluation.

A scope also remembers the values of the larger subterms. Only variables are inherited from the enclosing scope, so
what is remembered never outlives a binding.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from derive.terms import Term

OUTCOME = Term("outcome", (), None, "number", ())
"""The place of the present outcome in the list of a random variable's values."""
WEIGHTS = Term("weights", (), None, "number", ())
"""The probabilities of the outcomes, all positive."""


class Valuation(dict[Term, Any]):
    __slots__ = ("parent",)
    parent: Valuation

    def __missing__(self, variable: Term) -> Any:
        value = self[variable] = self.parent[variable]
        return value

    def bind(self, variable: Term, value: Any) -> Valuation:
        inner = Valuation()
        inner.parent, inner[variable] = self, value
        return inner

    def converted(self, convert: Callable[[Any], Any]) -> Valuation:
        """The same values, as numbers of another arithmetic."""
        other = _Converted()
        other.parent, other.convert = self, convert
        return other


class _Converted(Valuation):
    __slots__ = ("convert",)
    convert: Callable[[Any], Any]

    def __missing__(self, variable: Term) -> Any:
        value = self.parent[variable]
        value = self[variable] = value if variable is OUTCOME else entrywise(self.convert, value)
        return value


def entrywise(convert: Callable[[Any], Any], value: Any) -> Any:
    """A number, vector, matrix, function or sequence, with each of its numbers converted."""
    if type(value) is list:
        return [entrywise(convert, entry) for entry in value]
    return value.converted(convert) if hasattr(value, "converted") else convert(value)


def entries(value: Any) -> list[Any]:
    """The numbers in a number, a vector or a matrix."""
    if type(value) is not list:
        return [value]
    return [number for entry in value for number in entries(entry)] if type(value[0]) is list else value
