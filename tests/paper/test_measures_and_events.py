"""Quantified events, measures, operators that are applied and lists with dots, as papers write them."""

import pytest
from checking import outcomes, verdicts

from derive.paper.check.steps import CHECKED
from derive.printing.latex import to_latex
from derive.readers.latex import Scope, read_latex

DIFFERENCES = r"Let $X_1, \dots, X_n$ be independent random variables, let $t > 0$, and suppose that $f$ {}. Then "
TAIL = r"\[ \Pr(f(X_1, \dots, X_n) - \mathbb E[f(X_1, \dots, X_n)] \ge t) \le \exp(-2 t^2/(n c^2)) \]"
# Each step, with a part of it and what makes it false.
TWINS = [
    (r"\[ \Pr(\exists t \in \mathbb N^* : X_t > c) \le \sum_{t=1}^\infty \Pr(X_t > c) \]", "t=1", "t=2"),
    (r"\[ \Pr(\bigcup_{i=1}^\infty A_i) \le \sum_{i=1}^\infty \Pr(A_i) \]", "sum_{i=1}", "sum_{i=2}"),
    (r"\[ \Pr(\exists t \le T : X_t > c) \le \sum_{t=1}^T \Pr(X_t > c) \]", r"t \le T", r"t \le T + 1"),
    (r"\[ \Pr(\exists h \in H : Z(h) > c) \le \sum_{h \in H} \Pr(Z(h) > c) \]", r"exists h \in H", r"exists h \in G"),
    (r"\[ \mathbb 1\{\exists 1 \le h \le H : a_h > 0\} \le \sum_{h=1}^H \mathbb 1\{a_h > 0\} \]", "h=1", "h=2"),
    (r"\[ \int_A (f(x) + g(x)) \, d\mu(x) = \int_A \mu(dx) f(x) + \int_A g(x) \mu(dx) \]", r"g(x) \mu", r"g(x) \nu"),
    (r"\[ \int_A f(y) K(x, dy) = \int 1_A(y) f(y) K(x, dy) \]", "1_A", "1_B"),
    (r"\[ \int f(x) \mu(dx) \le \int |f(x)| \mu(dx) \]", r"\mu", "W"),
    (r"Let $Z = g(x_1, \dots, x_n)$. Then \[ 2 Z = Z + g(x_1, \dots, x_n) \]", "+ g(x_1", "+ g(x_2"),
    (DIFFERENCES.format("has bounded differences with constant $c$") + TAIL, "independent ", ""),
]


@pytest.mark.parametrize(("text", "part", "wrong"), TWINS, ids=range(len(TWINS)))
def test_a_step_is_checked_and_its_near_miss_is_not(text, part, wrong):
    assert verdicts(text) in CHECKED
    assert verdicts(text.replace(part, wrong)) not in CHECKED


@pytest.mark.parametrize(
    "text",
    [
        r"Let $V, U \in \mathbb R^n$ and let $\mathcal T$ be an operator. \[ \mathcal T V - \mathcal T U = \mathcal T (V - U) \]",
        r"\[ \mathcal S \mathcal R f = \mathcal R \mathcal S f \]",
        r"\[ (\nu|B)(A + C) = (\nu|B)(C + A) + (\nu|B)(C - C) \]",
        r"\[ (f \circ g)(x + y) + (f \circ g)(x - y) = (f \circ g)(2 x) \]",
    ],
)
def test_what_is_applied_does_not_multiply(text):
    assert verdicts(text) == "open"


def test_a_measure_is_printed_with_its_differential():
    [outcome] = outcomes(r"\[ \int_A f(x) \, d\mu(x) = c \]")
    assert to_latex(outcome.statement) == r"\int_{x \in A} f(x) \,\mu(\mathrm{d}x) = c"


@pytest.mark.parametrize(
    ("below", "conditions"),
    [("x, y < n", [2]), ("i, j, k < n", [3]), ("x, y, z > 0", [3]), ("x, y, z < n", [3, 1]), ("w, b, z > 0", [1, 3])],
)
def test_a_condition_after_several_names_may_be_on_the_last_alone(below, conditions):
    found = read_latex(rf"\sup_{{{below}}} 1", Scope().declare(dict.fromkeys("ijknwbxyz", "integer")))
    assert [str(term).count("<") + str(term).count(">") for term in found] == conditions
