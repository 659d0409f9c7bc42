"""The certifying arithmetic knows exact ties, and never guesses a sign."""

from contextlib import suppress
from fractions import Fraction
from math import inf
from random import Random

import mpmath
import pytest
from flint import arb
from formulas import formula
from hypothesis import given
from hypothesis import strategies as st

from derive.numeric.arithmetics.base import NO_VALUE, UNSURE, Inconclusive, Meter, Undefined
from derive.numeric.arithmetics.exact import ExactReals
from derive.numeric.arithmetics.reals import ball_of
from derive.numeric.arithmetics.tails import Tails
from derive.numeric.evaluation.compiler import margin_of, value_of
from derive.numeric.evaluation.valuation import Valuation
from derive.readers.text import read_text
from derive.terms import variable


def holds(text, bits=1024):
    with (ar := ExactReals(Meter(), bits)).active():
        return margin_of(ar, read_text(text, {}))(Valuation()) > 0


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(2) + sqrt(3) == sqrt(5 + 2*sqrt(6))",
        "(2**(1/3))**3 == 2",
        "1/(sqrt(2) - 1) == sqrt(2) + 1",
        "floor(sqrt(3 + 2*sqrt(2)) - sqrt(2)) == 1",
        "log(12) == 2*log(2) + log(3)",
        "exp(log(7)/2) == sqrt(7)",
        "E*exp(-3) == 1/exp(2)",
        "cos(5*pi/3) == 1/2",
        "sin(7*pi/6) == -1/2",
        "0**0 == 1",
        "(-2)**3 == -8",
        "binomial(-2, 3) == -4",
        "limit(x*(sqrt(x**2 + 1) - x), x, oo) == 1/2",
        "limit((1 - cos(x))/x**2, x, 0) == 1/2",
        "limit(atan(1/x), x, 0) == pi/2",
        "limit(floor(1 - x), x, 0) == 0",
    ],
)
def test_an_exact_tie_and_its_near_miss(text):
    assert holds(text)
    assert not holds(f"{text} + 1e-60")


@pytest.mark.parametrize("text", ["1/(sqrt(2)**2 - 2)", "tan(pi/2)", "log(0)", "(-8)**(1/3)", "0**-1", "factorial(-1)"])
def test_undefined(text):
    with pytest.raises(Undefined):
        holds(f"{text} > 0")


@pytest.mark.parametrize("text", ["sin(1)**2 + cos(1)**2 == 1", "1/(sin(1)**2 + cos(1)**2 - 1) > 0", "9**9**9**9 > 0"])
def test_what_it_cannot_tell_stays_undecided(text):
    with pytest.raises(Inconclusive):
        holds(text)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Integral(exp(-t**2/2), (t, -oo, oo))", "sqrt(2*pi)"),
        ("Integral(1/(1 + t**2), (t, -oo, 0))", "pi/2"),
        ("Integral(t**(-3/2), (t, 1, oo))", "2"),
        ("Integral(sin(t)*exp(-t), (t, 0, oo))", "1/2"),
        ("Integral(exp(-t)/sqrt(t), (t, 0, oo))", "sqrt(pi)"),
        ("Integral(1/sqrt(t), (t, 4, 0))", "-4"),
        ("Integral(1/sqrt(-t), (t, -4, 0))", "4"),
        ("Integral(1/sqrt(-t), (t, 0, -4))", "-4"),
        ("Integral(t*log(t), (t, 0, 1))", "-1/4"),
        ("Sum(1/k**2, (k, 1, oo))", "pi**2/6"),
        ("Sum((-1)**k/k**2, (k, 1, oo))", "-pi**2/12"),
        ("Sum(k*(99/100)**k, (k, 0, oo))", "9900"),
        ("Sum((-17)**k/factorial(k), (k, 0, oo))", "exp(-17)"),
        ("Sum((-3)**k/factorial(k), (k, 0, oo))", "exp(-3)"),
    ],
)
def test_a_tail_is_enclosed(text, value):
    assert holds(f"Abs({text} - ({value})) < 1/1000", 128)
    for bits in (128, 2048):
        with pytest.raises(Inconclusive):
            holds(f"{text} == {value}", bits)


@pytest.mark.parametrize("text", ["Sum(1/k, (k, 1, oo))", "Integral(1/t, (t, 0, 1))", "Sum(2**k, (k, 0, oo))"])
def test_what_diverges_is_undefined(text):
    with pytest.raises(Undefined):
        holds(f"{text} > 0", 128)


@given(st.fractions(0, 100, max_denominator=50), st.fractions(-5, 5, max_denominator=6))
def test_balls_enclose_what_mpmath_computes(x, y):
    text = f"(({x}) + sqrt(2))**({y})*exp({y}) - log(1 + ({x}))/(1 + sqrt({x})) + sin(({y})*pi)"
    with mpmath.workdps(60), (ar := ExactReals(Meter(), 128)).active():
        ball = ball_of(value_of(ar, read_text(text, {}))(Valuation()))
        a, b = (mpmath.mpf(value.numerator) / value.denominator for value in (x, y))
        expected = (
            (a + mpmath.sqrt(2)) ** b * mpmath.exp(b) - mpmath.log(1 + a) / (1 + mpmath.sqrt(a)) + mpmath.sinpi(b)
        )
        error = abs(ball - ball_of(ar.lift(Fraction(str(expected)))))
    assert error < 1e-20


GROWTH = {
    "N": "t|t|(1/t)|1|17|(1/3)|pi|(N + N)|(N - N)|(N*N)|(N/N)|(N)**2|(N)**(-3/2)|17**t|(-2)**t|(1/3)**t|factorial(t)"
    "|sqrt(N)|Abs(N)|exp(-t*N)|exp(N/t)|log(N)|sin(N)|atan(N)|cosh(t)|Max(N, N)"
}


def check_envelopes(seed, count):
    rng, t, checked = Random(seed), variable("t"), 0
    for _ in range(count):
        term = read_text(formula(rng, GROWTH, "N", 4), {"t": t})
        tails = Tails(Meter(), rng.choice((8, 40, 4000)), rng.random() < 0.5)
        with (ar := ExactReals(Meter(), 256)).active(), suppress(*NO_VALUE):
            envelope = value_of(tails, term)(Valuation().bind(t, tails.parameter(whole=True)))
            rate, power = (ball_of(ar.lift(x)) for x in envelope.scale)
            for k in (tails.start, tails.start + 1, 4 * tails.start):
                with suppress(*UNSURE):
                    try:
                        value = ball_of(value_of(ar, term)(Valuation().bind(t, ar.lift(k))))
                    except Undefined:
                        pytest.fail(f"{term} is bounded, but undefined at {k}")
                    ratio = value / (rate * k + power * arb(k).log()).exp()
                    assert envelope.low == -inf or not ratio < ball_of(ar.lift(envelope.low)), (term, k)
                    assert envelope.high == inf or not ratio > ball_of(ar.lift(envelope.high)), (term, k)
                    checked += 1
    return checked


def test_an_envelope_holds_from_its_start_on():
    assert check_envelopes(0, 300) > 300
