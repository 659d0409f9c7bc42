"""Rates of first-order methods, each beside one that is a little too strong."""

from functools import partial

import pytest
from flint import fmpq
from twins import Unrefuted, check_twins, read

from derive.search.backends.multipliers import FormLayout, FormsAt, find
from derive.verdicts.decide import decide
from derive.verdicts.verdict import Options

KINDS = "f,h:convex p:function x0,x1,x2,x3,t0,t1,t2,xs,z:vector L,mu,gamma,R,G:positive"
SMOOTH = "Smooth(f,L); grad(f,xs) == 0"
STRONG = f"{SMOOTH}; StronglyConvex(f,mu); mu < L"


def steps(*sizes, f="f"):
    return "; ".join(f"x{k + 1} == x{k} - {size}*grad({f},x{k})" for k, size in enumerate(sizes))


def proximal(start, end):
    return f"ForAll(h({end}) + norm({end} - {start})**2/(2*gamma) <= h(z) + norm(z - {start})**2/(2*gamma), z)"


RATES = {
    "three gradient steps": f"{SMOOTH}; {steps('1/L', '1/L', '1/L')} |- f(x3) - f(xs) <= L/14*norm(x0 - xs)**2",
    "a radius": f"{SMOOTH}; {steps('1/L')}; norm(x0 - xs) <= R |- f(x1) - f(xs) <= L*R**2/6",
    "any short step": f"{SMOOTH}; gamma <= 1/L; {steps('gamma', 'gamma')} "
    "|- f(x2) - f(xs) <= L/(8*L*gamma + 2)*norm(x0 - xs)**2",
    "an irrational step": f"{SMOOTH}; {steps('sqrt(2)/L')} |- f(x1) - f(xs) <= L/(2 + 4*sqrt(2))*norm(x0 - xs)**2",
    "strong convexity": f"{STRONG}; {steps('1/L')} |- f(x1) - f(xs) <= (1 - mu/L)**2*(f(x0) - f(xs))",
    "curvatures that may be equal": f"{SMOOTH}; StronglyConvex(f,mu); {steps('1/L')} "
    "|- f(x1) - f(xs) <= (1 - mu/L)**2*(f(x0) - f(xs))",
    "no convexity": f"Smooth(p,L); {steps('1/L', '1/L', f='p')} "
    "|- Min(norm(grad(p,x0))**2, norm(grad(p,x1))**2, norm(grad(p,x2))**2) <= 2*L/3*(p(x0) - p(x2))",
    "proximal steps": f"ForAll(h(xs) <= h(z), z); {proximal('x0', 'x1')}; {proximal('x1', 'x2')} "
    "|- h(x2) - h(xs) <= norm(x0 - xs)**2/(8*gamma)",
    "Halpern's iteration": "x1 == (x0 + t0)/2; x2 == (x0 + 2*t1)/3; norm(t2 - xs) <= norm(x2 - xs); "
    "norm(t1 - t0) <= norm(x1 - x0); norm(t2 - t1) <= norm(x2 - x1) |- norm(x2 - t2) <= 2/3*norm(x0 - xs)",
    "line search": f"{STRONG}; inner(grad(f,x1), x1 - x0) == 0; inner(grad(f,x1), grad(f,x0)) == 0 "
    "|- f(x1) - f(xs) <= ((L - mu)/(L + mu))**2*(f(x0) - f(xs))",
}


def too_strong(text, factor="99/100"):
    before, after = text.rsplit("<= ", 1)
    return f"{before}<= {factor}*{after}"


@pytest.mark.parametrize("name", RATES)
def test_the_tight_rate_is_proved_and_a_stronger_one_is_not(name):
    twin = Unrefuted(too_strong(RATES[name]), "false at the worst case of the tight rate")
    check_twins(partial(read, KINDS), RATES[name], twin)


@pytest.mark.parametrize("name", ["three gradient steps", "no convexity", "proximal steps", "Halpern's iteration"])
def test_the_worst_case_refutes_a_stronger_rate(name):
    assert decide(read(KINDS, too_strong(RATES[name])), Options(timeout=60, effort=1)).verdict == "refuted"


@pytest.mark.parametrize(("constant", "is_found"), [(fmpq(2), True), (fmpq(199, 100), False)])
def test_a_multiplier_with_no_margin_is_found_exactly(constant, is_found):
    # From 3xy - u >= 0 and u - c x**2/4 - 9y**2/2 > 0. These conflict only if c >= 2.
    forms = [[0, fmpq(3, 2), fmpq(3, 2), 0, -1], [-constant / 4, 0, 0, fmpq(-9, 2), 1]]
    sample = FormsAt(FormLayout(2, [0, 1], [1], fmpq(0)), [], [[(fmpq(x), fmpq(0)) for x in form] for form in forms])
    found = find([sample], [0, 1], 0, lambda work: None)
    assert (found is not None) == is_found
    assert found is None or next(found.roundings()) == [[1], [1]]
