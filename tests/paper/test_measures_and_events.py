"""Quantified events, measures, operators that are applied and lists with dots, as papers write them."""

import pytest
from checking import verdicts

from derive.paper.check.steps import CHECKED
from derive.printing.latex import to_latex
from derive.readers.latex import Scope, parse, read_latex, readings

UNDER = r"x \text{ under } \mu(\cdot)"


def read(latex):
    node = parse(latex)
    return readings(node, Scope().infer([node]))[0].term


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\Pr(\exists t \in \mathbb N^* : X_t > c)", "Prob(Exists(And(t >= 1, X[t] > c), t))"),
        (r"\Pr(\bigcup_{t=1}^\infty \{X_t > c\})", "Prob(Exists(X[t] > c, (t, 1, oo)))"),
        (r"\Pr(\bigcup_{t=1}^n |X_t| > c)", "Prob(Exists(Abs(X[t]) > c, (t, 1, n)))"),
        (r"\Pr(\exists t \le T : X_t > c) - \sum_{t=0}^T \Pr(X_t > c)", "Prob(Exists(X[t] > c, (t, 0, T)))"),
        (r"\Pr(\exists t \le T : X_t > c) - \sum_{t=0}^n \Pr(X_t > c)", "Prob(Exists(And(t <= T, X[t] > c), t))"),
        (r"\Pr(\exists h \in H : Z(h) > c) - \sum_{h \in H} \Pr(Z(h) > c)", "Exists(Z(H_{(h)}) > c, (h, 1, |H|))"),
        (r"\mathbb 1\{\exists 1 \le h \le H : a_h > 0\}", "Indicator(Exists(a[h] > 0, (h, 1, H)))"),
        (r"\int f(x) \, d\mu(x)", f"IntegralOver(f(x), x, {UNDER})"),
        (r"\int_A \mu(dx) f(x)", rf"IntegralOver(f(x), x, And({UNDER}, x \in A))"),
        (r"\int_{\mathbb R} 1_A(x) f(x) \mu(dx)", rf"IntegralOver(f(x), x, And({UNDER}, x \in A))"),
        (r"\int f(y) K(x, dy)", r"IntegralOver(f(y), y, y \text{ under } K(x, \cdot))"),
        (r"\int f(t) W(dt)", r"\int f(t)*W("),
        (r"\mu(dx)", r"\mu(\mathrm{d}x)"),
        (r"\sum_{d=1}^n p(d x)", "p(d*x)"),
        (r"(\nu|B)(A + C)", r"(\nu \mid B)(A + C)"),
        (r"(f \circ g)(2 x)", r"(f \circ g)(2*x)"),
        (r"\mathcal S \mathcal R f", r"(\mathcal{S})((\mathcal{R})(f))"),
        (r"\mathcal L + \mathcal L A", r"\mathcal{L} + \mathcal{L}*A"),
        (r"2 \mathcal L \gamma", r"2*\mathcal{L}*\gamma"),
    ],
)
def test_it_is_read(latex, text):
    assert text in str(read(latex))


def test_a_measure_is_printed_with_its_differential():
    assert to_latex(read(r"\int_A f(x) \, d\mu(x)")) == r"\int_{x \in A} f(x) \,\mu(\mathrm{d}x)"


def test_a_bellman_operator_is_not_taken_to_be_linear():
    text = r"Let $V, U \in \mathbb R^n$ and let $\mathcal T$ be an operator. "
    assert verdicts(text + r"\[ \mathcal T V - \mathcal T U = \mathcal T (V - U) \]") == "open"


@pytest.mark.parametrize("independent", ["independent", ""])
def test_bounded_differences_concentrate_with_independence(independent):
    text = rf"Let $X_1, \dots, X_n$ be {independent} random variables, and let $t > 0$. Suppose that $f$ has bounded "
    text += r"differences with constant $c$. Let $Z = f(X_1, \dots, X_n)$. "
    text += r"Then \[ \Pr(Z - \mathbb E[Z] \ge t) \le \exp(-2 t^2/(n c^2)) \]"
    assert (verdicts(text) in CHECKED) == bool(independent)


@pytest.mark.parametrize(
    ("below", "conditions"),
    [("x, y < n", [2]), ("i, j, k < n", [3]), ("x, y, z > 0", [3]), ("x, y, z < n", [3, 1]), ("w, b, z > 0", [1, 3])],
)
def test_a_condition_after_several_names_may_be_on_the_last_alone(below, conditions):
    found = read_latex(rf"\sup_{{{below}}} 1", Scope().declare(dict.fromkeys("ijknwbxyz", "integer")))
    assert [str(term).count("<") + str(term).count(">") for term in found] == conditions


SPLIT = r"Let $1 \le m \le n$. For $1 \le t \le m$ we have $u_t \le 1$. For $m + 1 \le t \le n$ we have $u_t \le c$. "


@pytest.mark.parametrize(
    ("text", "true", "false"),
    [
        (r"\[ \mu(f^{-1}(A \setminus B)) = \mu(f^{-1}(A) PART f^{-1}(B)) \]", r"\setminus", r"\cap"),
        (SPLIT + r"Then \[ \sum_{t=1}^m u_t + \sum_{t=m+1}^n u_t \le PART + (n - m) c \]", "m", "m c"),
    ],
    ids=["preimages", "split sum"],
)
def test_a_step_is_checked_and_its_near_miss_is_not(text, true, false):
    assert verdicts(text.replace("PART", true)) in CHECKED
    assert verdicts(text.replace("PART", false)) not in CHECKED
