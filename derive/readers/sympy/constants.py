"""SymPy's constants in ball arithmetic, which bounds its own error."""

import math
from collections.abc import Callable
from functools import reduce
from typing import Any

import sympy
from flint import arb, ctx, fmpq

from derive.terms import OPERATORS, having

_BITS = (64, 512, 4096)
_OPERATIONS: dict[Any, Callable[..., arb]] = {
    # A function that Arb lacks gives NaN, so SymPy's estimate of it is never confirmed.
    **{getattr(sympy, OPERATORS[op].sympy): getattr(arb, op, lambda _: arb.nan()) for op in having("elementary")},
    type(sympy.pi): arb.pi,
    type(sympy.E): arb.const_e,
    sympy.Add: lambda *parts: sum(parts, arb(0)),
    sympy.Mul: lambda *parts: math.prod(parts, start=arb(1)),
    sympy.Pow: pow,
    sympy.Abs: abs,
    sympy.floor: arb.floor,
    sympy.ceiling: arb.ceil,
    sympy.Max: lambda *parts: reduce(arb.max, parts),
    sympy.Min: lambda *parts: reduce(arb.min, parts),
}


def holds_in_balls(constant: Any, test: Callable[[arb], bool]) -> bool | None:
    """Whether a ball around the constant passes the test. None if it has a part that is unknown here, or not real."""
    parts = list(sympy.preorder_traversal(constant))
    if not all(part.is_Rational or type(part) in _OPERATIONS for part in parts):
        return None
    for bits in _BITS:
        with ctx.workprec(bits):
            if test(ball := _ball(constant)):
                return True
    roots = [part.base for part in parts if part.is_Pow and not part.exp.is_Integer]
    logarithms = [part.args[0] for part in parts if isinstance(part, sympy.log)]
    return None if not ball.is_finite() and any(_ball(part) < 0 for part in (*roots, *logarithms)) else False


def _ball(constant: Any) -> arb:
    if constant.is_Rational:
        return arb(fmpq(constant.p, constant.q))
    return _OPERATIONS[type(constant)](*map(_ball, constant.args))
