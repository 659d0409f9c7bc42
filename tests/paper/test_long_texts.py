"""A long text gives its letters many meanings. What one section sets must not check a step of another."""

import pytest
from checking import lemma, outcomes, report

from derive.paper.check.steps import CHECKED

DESCENT = r"\section{Later} Hence \[ \eta^2 L^2 = \eta L . \]"


def last(text):
    return outcomes(text)[-1].verdict


def test_a_name_that_a_section_coins_holds_in_the_next():
    assert last(r"\section{Setting} Let $\eta := 1/L$ with $L > 0$." + DESCENT) in CHECKED


@pytest.mark.parametrize(
    "earlier",
    [
        r"\section{A} We have $\eta L \le p$. \section{B} Let $\eta = 1/L$.",
        r"\section{A} Let $\eta := 2/L$. \section{B} Let $\eta := 1/L$.",
    ],
)
def test_a_value_for_a_letter_in_use_stays_in_its_section(earlier):
    assert last(earlier + DESCENT) not in CHECKED


def test_one_of_several_updates_is_only_taken_to_hold():
    first = r"\section{A} Let $x_{t+1} = x_t - a_t$. "
    step = r"\section{C} Hence \[ x_{t+1} + a_t = x_t . \]"
    assert last(first + step) == "proved"
    assert last(r"\section{Z} Let $x_{t+1} = x_t - b_t$. " + first + step) == "conditional"


def test_an_update_from_elsewhere_is_not_written_into_a_step_that_holds_without_it():
    text = r"""\section{A} Let $x_{t+1} = x_t - b_t$. \section{B} Let $x_{t+1} = x_t - a_t$.
    \section{C} Let $c = 2 d$. We know \[ x_{t+1} \le c . \] Hence \[ x_{t+1} \le 2 d . \]"""
    assert last(text) == "follows"


def test_what_stands_between_a_statement_and_its_proof_is_not_in_force():
    text = r"""\section{A} \begin{lemma}\label{l} If $a \le b$ then $p \le q$. \end{lemma}
    \section{B} Let $%s := b + 1$. \section{C} \begin{proof}[Proof of \ref{l}] \[ %s - 1 = b \] \end{proof}"""
    assert last(text % ("a", "a")) not in CHECKED
    assert last(text % ("u", "u")) == "proved"


def test_a_letter_that_every_section_describes_anew_brings_nothing_along():
    section = r"\section{A} Let $f$ be convex. "
    step = r"\section{B} So \[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle . \]"
    assert last(section + step) == "conditional"
    assert last(section * 4 + step) not in CHECKED


def test_a_property_defines_no_function():
    text = (
        r"\begin{definition} We have interpolation: $f(u) = f(u, z)$. \end{definition} So \[ f(v) + 1 = f(v, z) + 1 \]"
    )
    assert last(text) not in CHECKED


def test_a_formula_at_a_starred_point_is_not_one_for_all_points():
    text = r"Define $g(%s) = 2 %s$. So \[ g(v) - v = v \]"
    assert last(text % ("u", "u")) == "proved"
    assert last(text % ("u^*", "u^*")) not in CHECKED


def test_another_example_defines_its_function_anew():
    assert last(r"Let $f(x) = x^2$. So \[ f(1) = 1 . \] Consider \[ f(x) = x^3 . \]") == "definition"


def test_a_step_that_is_only_not_shown_to_be_defined_lists_its_premises():
    text = r"We know \[ u \le \Phi_{a:b} . \] Hence \[ \sqrt{\Psi_{a:b}}\, u \le \sqrt{\Psi_{a:b}}\, \Phi_{a:b} . \]"
    step = report(text).steps[-1]
    assert step.outcome.verdict == "conditional"
    assert [premise.verdict for premise in step.premises] == ["open"]


def test_the_ends_of_a_chain_hold_at_every_index():
    text = r"%s \[ a_i \le b \le c . \] Hence \[ \sum_{i=1}^n a_i \le n c . \]"
    assert last(lemma("Then $p = q$.", text % "We have")) in CHECKED
    assert last(lemma("Then $p = q$.", text % "Let $i$ be the best index. We have")) not in CHECKED


@pytest.mark.parametrize(
    "earlier",
    [
        r"\section{A} We know $n_1 \le T$. \begin{algorithm} Input: $n_k = 0$. \end{algorithm}",
        r"\section{A} We know $n_1 \le T$. In the experiments $n_k = 0$.",
    ],
)
def test_a_number_that_a_symbol_is_given_for_the_time_being_does_not_last(earlier):
    assert last(earlier + r"\section{B} So \[ n_1 n_2 x = n_1 \]") not in CHECKED


def test_a_function_is_taken_to_be_used_where_it_was_defined():
    text = r"For $m \ge 3$, define $g(m) := m - 3$. \section{B} So \[ g(%s) + 3 = %s \]"
    assert last(text % ("k", "k")) == "conditional"
    assert last(text % (1, 1)) not in CHECKED


def test_two_sections_updates_are_not_combined():
    text = r"\section{A} Let $x_{t+1} = x_t - a$. \section{B} Let $x_{s+1} = x_s - b$. So \[ x_s - a = x_{s+1} \]"
    assert last(text) not in CHECKED


def test_a_random_variable_in_a_norm_is_a_vector():
    text = r"Let $x$ be a random variable. \section{B} So \[ \|x\|_2^2 \|z\|_2^2 = \langle x, z \rangle^2 \]"
    assert last(text) not in CHECKED


def test_what_is_claimed_in_a_case_in_words_stays_there():
    text = r"""Case 1: the queue is empty. It waits. This gives \[ 3 u = 3 v . \] %s Hence \[ u + 1 = v + 1 . \]"""
    assert last(lemma("Then $p = q$.", text % "")) == "follows"
    assert last(lemma("Then $p = q$.", text % "Case 2: the queue is full.")) not in CHECKED


def test_one_member_of_a_family_shows_that_the_others_are_called():
    text = r"Let $p_i(k) := w_i(k)^2$. So \[ p_i(k+1) + p_j(k+1) = w_i(k+1)^2 + w_j(k+1)^2 \]"
    assert last(text) == "proved"


def test_the_superscript_of_an_update_is_no_power():
    text = r"Let $b^{t+1} = b^t - g$. So \[ b^{t+1} %s \]"
    assert last(text % "+ g = b^t") in CHECKED
    assert last(text % r"= b^t \cdot b") not in CHECKED


def test_a_transform_is_applied_to_its_argument():
    assert last(r"So \[ \mathcal F[f](u) + \mathcal F[f](u) = 2 \mathcal F[f](u) \]") in CHECKED
    assert last(r"So \[ v \mathcal F[f](u) = u \mathcal F[f](v) \]") not in CHECKED
