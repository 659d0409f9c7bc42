"""The rules of calculus against mpmath, which shares no code with them."""

from contextlib import suppress

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trials import argument

from derive.kernel.logic import conjuncts, is_reserved
from derive.kernel.normal.context import Context
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation, rules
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
    if term.op == "integral":
        (bound, body), low, high = term.args[0].args, *(value(end, point) for end in term.args[1:])
        return mpmath.quad(lambda t: value(body, point | {bound: t}), [low, high])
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
def test_an_expansion_gives_the_limit(text, end):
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


def test_a_derivative_that_exists_is_both_limits():
    premises, both_sides = rules.derivative_is_limit(make("diff", argument("x -> Abs(x)", {}), ZERO))
    limits = [part.args[0] for part in both_sides.args if part.op == "eq"]
    slopes = [value(conclusion(rules.asymptotic_expansion, limit).args[1].args[1]) for limit in limits]
    assert (len(premises), slopes) == (1, [1, -1])


@settings(max_examples=40, deadline=None)
@given(st.sampled_from([("1/t**2", "-1/t"), ("1/sqrt(t)", "2*sqrt(t)"), ("Abs(t)", "t**2/2")]), EDGES, EDGES)
def test_an_antiderivative_gives_the_integral(pair, low, high):
    integral, primitive = argument(f"Integral({pair[0]}, (t, {low}, {high}))", {}), argument(f"t -> {pair[1]}", {})
    found = [conclusion(rules.fundamental_theorem, integral, primitive)]
    limits = notation.first_limit(primitive, integral.args[1]), notation.last_limit(primitive, integral.args[2])
    ends = [conclusion(rules.asymptotic_expansion, limit) for limit in limits]
    if all(end is not None and end.args[1].op == "eq" for end in ends):
        found.append(conclusion(rules.improper_integral, integral, primitive, *(e.args[1].args[1] for e in ends)))
    for formula in found:
        if formula is not None and low != high:
            assert_value(formula, value(integral))


@settings(max_examples=20, deadline=None)
@given(EDGES, EDGES)
def test_a_continuous_integrand_is_defined_on_the_range(low, high):
    found = conclusion(rules.continuous_integrand, f"Integral(sqrt(t)/(t - 2), (t, {low}, {high}))")
    assert (found is not None) == ({low, high} <= {"0", "1", "1/2"})


@settings(max_examples=15, deadline=None)
@given(EDGES, EDGES)
def test_the_named_integrals(rate, other):
    halves = [("-oo", "oo"), (other, "oo"), ("-oo", other)]
    found = [conclusion(rules.gaussian_integral, rate, other, *ends) for ends in halves]
    assert all(formula is None for formula in found) == (value(argument(rate, {})) <= 0)
    for formula in [*found, conclusion(rules.gamma_integral, rate, other)]:
        if formula is not None:
            assert_value(formula, value(formula.args[1].args[0]))


@settings(max_examples=15, deadline=None)
@given(EDGES, EDGES, EDGES)
def test_integrals_combine(low, middle, high):
    def integral(body, a=low, b=high):
        return argument(f"Integral({body}, (t, {a}, {b}))", {})

    whole, line, square = integral("t**2 + 2*t"), integral("t"), integral("t**2")
    parts = [integral("t**2 + 2*t", *ends) for ends in ((low, middle), (middle, high), (high, low))]
    one, two = argument("1", {}), argument("2", {})
    for theorem in (
        rules.split_integral(whole, argument(middle, {}), *parts[:2]),
        rules.reverse_integral(whole, parts[2]),
        rules.linear_integral(whole, one, square, square, two, line, line),
    ):
        assert_value(theorem.conclusion, value(whole))
    assert (conclusion(rules.monotone_integral, low, high, "1", square, square) is not None) == (
        value(argument(f"{high} - ({low})", {})) >= 0
    )


@settings(max_examples=20, deadline=None)
@given(EDGES, EDGES)
def test_a_divergent_part_lies_in_the_range(start, end):
    ends = [argument(text, {}) for text in (start, end)]
    *inside, _ = rules.divergent_part(argument("Integral(1/t, (t, 0, 1))", {}), *ends).premises
    assert all(map(Context().evident, inside)) == (0 <= value(ends[0]) <= value(ends[1]) <= 1)


def test_ranges_must_agree():
    first, second = (argument(f"Integral(t, (t, 0, {end}))", {}) for end in (1, 2))
    with pytest.raises(NotApplicable):
        rules.linear_integral(first, argument("1", {}), second, second)


@pytest.mark.parametrize(("body", "holds"), [("sin(x)/x", True), ("sin(x)", False), ("sqrt(-x)*0", False)])
def test_a_squeeze_needs_its_bounds_and_a_defined_body(body, holds):
    found = conclusion(rules.squeeze, f"limit({body}, x, oo)", "x -> -1/x", "x -> 1/x", "0", "0")
    assert (found is not None) == holds


@pytest.mark.parametrize(("term", "bound", "holds"), [("0", "0", True), ("1", "5", False), ("-1", "0", False)])
def test_a_series_needs_nonnegative_terms_and_bounded_sums(term, bound, holds):
    found = conclusion(rules.bounded_series, f"limit(Sum({term}, (i, 1, floor(x))), x, oo)", bound)
    assert (found is not None) == holds
