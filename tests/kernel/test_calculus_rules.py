"""The kernel's limits and derivatives of random expressions against mpmath, which shares no code with them."""

from contextlib import suppress

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from texts import argument

from derive.kernel.logic import conjuncts, is_reserved
from derive.kernel.normal.context import Context
from derive.kernel.rules import rules
from derive.search.phases import ALWAYS
from derive.search.schedule import search_for
from derive.terms import OO, ZERO, at, make, variable

X = variable("x")
OPERATORS = {
    "add": lambda *xs: sum(xs), "mul": lambda *xs: mpmath.fprod(xs), "neg": lambda x: -x, "div": lambda x, y: x / y,
    "pow": mpmath.power, "abs": abs, "min": lambda *xs: min(xs), "max": lambda *xs: max(xs),
    "pi": lambda: +mpmath.pi, "e": lambda: +mpmath.e, "oo": lambda: mpmath.inf,
}  # fmt: skip
EDGES = st.sampled_from(["0", "1", "-1", "1/2", "2", "-3/2"])


def value(term, point=None):
    """Raises ArithmeticError where the term is undefined."""
    point = point or {}
    if term.op in ("num", "var"):
        return point[term] if term.op == "var" else mpmath.mpf(term.data[0]) / term.data[1]
    result = (OPERATORS.get(term.op) or getattr(mpmath, term.op))(*(value(arg, point) for arg in term.args))
    if isinstance(result, mpmath.mpc) or (term.args and term.args[0] is not OO and not mpmath.isfinite(result)):
        raise ArithmeticError
    return result


def conclusion(rule, *args):
    """The conclusion, if the rule applies and its premises can be proved."""
    search = search_for(ALWAYS)()
    search.limit = 600
    lemma = search.apply(Context(), rule, *(argument(arg, {}) for arg in args))
    return None if lemma is None else lemma.formula


def assert_value(formula, expected):
    assert abs(value(conjuncts(formula)[1].args[1]) - expected) < 1e-6


def expressions():
    """Of at most exponential growth, so that a limit shows at a point that can be written down."""
    leaves = st.sampled_from(["x", "x", "1/x", "0", "1", "2", "-1", "exp(x)", "exp(-x)", "exp(1/x)", "sqrt(x + 1)"])
    unary = st.sampled_from(["sqrt({})", "log({})", "Abs({})", "atan({})", "({})**2", "({})**(-1/3)", "log(1 + {})"])
    binary = st.sampled_from(["({} + {})", "({} - {})", "({})*({})", "({})/({})", "Max({}, {})", "Min({}, {})"])
    return st.recursive(
        leaves | st.sampled_from(["sin(x)", "cos(1/x)", "floor(x)", "tanh(x)", "(1 + 1/x)**x"]),
        lambda inner: st.builds(str.format, unary, inner) | st.builds(str.format, binary, inner, inner),
        max_leaves=5,
    )


@settings(max_examples=150, deadline=None)
@given(expressions(), st.sampled_from(["oo", "-oo", "0", "1"]))
def test_asymptotic_expansion_gives_the_limit(text, end):
    limit = argument(f"limit({text}, x, {end})", {})
    if (found := conclusion(rules.asymptotic_expansion, limit)) is None:
        return
    first, second = found.args
    with mpmath.workdps(400):
        steps = [mpmath.mpf(10) ** -k * mpmath.sqrt(2) for k in (1, 2, 60)]
        points = [1 / h if end == "oo" else -1 / h if end == "-oo" else int(end) + h for h in steps]
        values = []
        for point in points:
            with suppress(ArithmeticError):  # too soon, or lost to rounding
                values.append(value(at(limit.args[0], X), {X: point}))
        assert values, "it is undefined near the point"
        if is_reserved(first, "diverges"):
            side = 1 if first.args[1] is OO else -1
            assert any(side * v > 1 for v in values) or side * values[-1] > side * values[0]
        else:
            errors = [abs(v - value(second.args[1])) for v in values]
            assert min(errors) < 0.02 or errors[-1] < errors[0] * 0.9


@pytest.mark.parametrize("body", ["sin(x)", "x - floor(x)", "x*sin(x)", "sqrt(1 - x)", "1/(x - x)", "1/sin(x)"])
def test_no_limit_is_given_where_there_is_none(body):
    assert conclusion(rules.asymptotic_expansion, f"limit({body}, x, oo)") is None


@settings(max_examples=80, deadline=None)
@given(expressions(), EDGES)
def test_a_derivative_is_the_slope_on_both_sides(text, point):
    function = argument(f"x -> {text}", {})
    diff = make("diff", function, argument(point, {}))
    if (found := conclusion(rules.differentiate, diff)) is None:
        found = conclusion(rules.derivative_as_limit, diff, ZERO)
    with mpmath.workdps(60):
        for step in (1e-30, -1e-30) if found is not None else ():
            here, there = (value(at(function, X), {X: value(diff.args[1]) + h}) for h in (0, step))
            assert_value(found, (there - here) / step)
