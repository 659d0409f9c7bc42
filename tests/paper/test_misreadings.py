"""What a paper shows of a symbol elsewhere, and the readings and premises that no verdict may rest on."""

import pytest
from checking import lemma, outcomes, verdicts

from derive.paper.check.steps import CHECKED, FLAGS
from derive.paper.model import assertions
from derive.printing.latex import to_latex


def last(text):
    return outcomes(text)[-1]


def kind(text, name):
    return dict(last(text).inferred)[name]


SWAP = r"Then \[ x - y = -(y - x) \]"


@pytest.mark.parametrize(
    "text",
    [
        rf"We will bound $\|x - y\|$. {SWAP}",
        rf"{SWAP} It remains to bound $\|x - y\|$.",
        rf"\section{{One}} We will bound $\langle x, z \rangle$. \section{{Two}} {SWAP}",
        lemma(r"Let $x \in \mathbb R^d$. Then $\|x\| \ge 0$.", "Clear.") + SWAP,
    ],
)
def test_a_vector_is_known_from_its_use_elsewhere(text):
    assert (last(text).verdict, kind(text, "x")) == ("proved", "vector")


@pytest.mark.parametrize(
    "text",
    [
        rf"{SWAP} Now let $x \in \mathbb R^d$, with norm $\|x\|$.",
        rf"\section{{One}} Take $\|x\|$. \section{{Two}} Take $1/x > x^2$. \section{{Three}} {SWAP}",
        r"We will bound $\|x\|$. " + lemma(r"Let $x > 0$. Then $x \ge 0$.", SWAP),
    ],
)
def test_a_letter_with_another_meaning_here_is_not_taken_for_a_vector(text):
    assert (last(text).verdict, kind(text, "x")) == ("proved", "real")


def test_matrices_that_are_declared_in_another_lemma_do_not_commute():
    declared = lemma(r"Let $A, B \in \mathbb R^{n \times n}$. Then $\|AB\|_F \ge 0$.", "Clear.")
    assert last(declared + r"Then \[ (A + B)^2 = A^2 + 2 A B + B^2 \]").verdict not in CHECKED
    assert last(declared + r"Then \[ (A + B)^2 = A^2 + A B + B A + B^2 \]").verdict == "proved"


@pytest.mark.parametrize(
    "evidence", [r"Start from $\beta^0$.", r"Let $\beta^t := u_t + 1$. \section{Next}", r"We bound $(\beta^t)^2$."]
)
def test_a_superscript_that_counts_iterates_is_no_power(evidence):
    assert last(evidence + r" Then \[ \beta^{t+1} = \beta \beta^t \]").verdict not in CHECKED


def test_a_paper_that_counts_iterates_above_one_letter_does_so_above_others():
    step = r"Then \[ {0}^{{k+1}} = {0} \cdot {0}^k \]"
    assert last(step.format("b")).verdict in CHECKED
    assert last("Start from $w^0$. " + step.format("b")).verdict not in CHECKED
    assert last("Start from $w^0$. " + step.format(r"\rho")).verdict in CHECKED


def test_the_superscripts_of_a_letter_that_is_squared_are_powers():
    assert (
        last(r"We have $\gamma^0 = 1$ and $\gamma^2 > 0$. Then \[ \gamma^{t+1} = \gamma \gamma^t \]").verdict in CHECKED
    )


def test_a_name_that_always_has_a_bracket_is_a_function():
    text = r"We count by $\lambda_+(A + B)$. Then \[ \lambda_+(a + b) = \lambda_+(a - c) + \lambda_+(b + c) \]"
    assert last(text).verdict not in CHECKED


@pytest.mark.parametrize(
    "step",
    [
        r"\int f(x) \Delta g(x) \, dx = \int g(x) \Delta f(x) \, dx",
        r"G^0(t) = F^0(t + c)",
        r"u^0 = v^0",
        r"\frac{d\pi}{d\mu}(a + b) = \frac{d\pi}{d\mu}(a) + \frac{d\pi}{d\mu}(b)",
        r"\sum_{\mathbf y \in Y} P(\mathbf y) y_1 = y_1 \sum_{\mathbf y \in Y} P(\mathbf y)",
        r"(T2) = 2 (T1)",
        r"\mathrm{LSE}_{a \in A} \sum_{t=1}^T s_t(a) = \sum_{t=1}^T \mathrm{LSE}_{a \in A} s_t(a)",
        r"\operatorname{med}_{i=1}^n 2 a_i b = 2 b \operatorname{med}_{i=1}^n a_i",
        r"\mathbb E[Y(0) \mid T, z] = \mathbb E[Y(0) \mid z]",
        r"\mathbb E[T Y(1)] = \mathbb E[T] \mathbb E[Y(1)]",
        r"\operatorname{Cov}(T S, z) = (1 - \alpha) \operatorname{Cov}(S, z)",
        r"f(w, b)(x) + f(w, b)(y) = f(w, b)(x + y)",
        r"\operatorname{div}(p u)(x) = x \operatorname{div}(p u)",
        r"RNN(x) = R N N(x) + 0 \cdot N",
        r"\max_{a \in [0, 1]} a \ln a > 5",
        r"(5 \times 3) \cdot (3 \times 2) = (5 \times 2)",
    ],
)
def test_a_step_that_is_true_or_false_only_as_misread_has_no_verdict(step):
    assert last(rf"Then \[ {step} \]").verdict not in (*CHECKED, *FLAGS)


def test_a_step_that_cannot_be_read_with_the_stated_kinds_is_open():
    outcome = last(r"Let $x \in \mathbb R^d$. Then \[ (x + 1)^2 \ge 2 x \]")
    assert outcome.verdict == "open"
    assert "only with a number for x" in outcome.message


@pytest.mark.parametrize(
    "text",
    [
        lemma(r"Let $\mu \ge 0$ (with $\mu = 0$ in the convex case). Then $a \ge 0$.", r"\[ a + \mu b = a \]"),
        lemma(r"Let $h = n - k$ (if $A$ is invertible then $h = 0$). Then $a \ge 0$.", r"\[ a + h b = a \]"),
        r"Define $W(x) = x e^x$\footnote{For $x < 0$ it is negative.}. Much later \[ |x| = -x \]",
        r"Let us bound the probability of the event $S = R$, \[ \Pr(S = R) \ge 1 \]",
        lemma(
            r"$a \ge 0$.",
            r"We have $g = x - b$. It vanishes at $x = b$. It is concave. So we have \[ x^2 + 1 \ge b x \]",
        ),
        lemma(r"$a \ge 0$.", r"For $g = 1$ we have \[ u = v \] We can take any $g \in [-1, 1]$, so \[ g u = u \]"),
        r"\begin{algorithm} Exit if $g = 0$. \end{algorithm} Then \[ a + g b = a \]",
        r"It is a product, with $\operatorname{rank}(G) = k$. Then \[ \operatorname{rank}(Z) \le k \]",
    ],
)
def test_a_special_case_is_no_premise(text):
    assert last(text).verdict not in CHECKED


def test_a_false_step_does_not_follow_from_one_that_is_never_true():
    text = (
        r"Let $c > 0$. Then \[ -\sum_{l=1}^n e^{-l c} \ge \sum_{l=1}^n e^{-2 l c} \ge 2 \sum_{l=1}^n e^{-2 l c} + 1 \]"
    )
    assert last(text).verdict not in CHECKED


def test_one_over_e_is_a_number():
    assert last(r"Then \[ 1/e < 1/2 \]").verdict == "proved"


def test_what_is_random_is_not_listed_where_no_mean_is_taken():
    assert kind(r"We know $\mathbb E[d] \le 1$. Then \[ \mathbb E[d u] \le 2 d - d = d \]", "d") == "real"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\begin{align} a - (b + c) &= a - b - \\ &- c \end{align}", ["proved"]),
        (r"\begin{align} (a + b)^2 = \\ = a^2 + 2 a b + b^2 \end{align}", ["proved"]),
        (r"\[ 2 (a + b) = 2 a + 2 b = \] \[ = b + 2 a + b \]", ["proved", "proved"]),
        (r"\[ (a + b)^2 = \] \[ = a^2 + 2 a b + b^2 = \] \[ = b^2 + a^2 + 2 a b \]", ["proved", "proved"]),
    ],
)
def test_a_sign_that_is_repeated_at_a_line_break_is_one_sign(text, expected):
    assert [outcome.verdict for outcome in outcomes("Hence " + text)] == expected


def test_a_space_in_a_macro_is_not_the_whole_superscript():
    text = r"\newcommand\tr{\mkern-1.5mu\mathsf{T}} Hence \[ x^\tr y = \langle y, x \rangle \]"
    assert last(text).verdict == "proved"


def test_a_capital_in_a_norm_that_multiplies_a_vector_is_a_matrix():
    assert (
        kind(r"Hence \[ \|M v\|_\infty \le \|M\|_\infty \|v\|_\infty = \|v\|_\infty \|M\|_\infty \]", "M") == "matrix"
    )


def test_two_full_stops_between_commas_are_dots():
    assert last(r"Let $a_t \le 1$. So \[ a_t \le 2, \quad t = 1,..,T \] Then \[ a_1 \le 3 \]").verdict in CHECKED


def test_the_lower_limit_of_an_integral_may_name_its_variable():
    assert last(r"Hence \[ \int_{t=0}^1 2 t \, dt = 1 \]").verdict == "proved"


def test_an_index_keeps_its_name_in_a_bold_subscript():
    assert last(r"Hence \[ \sum_{i=1}^n \mathbf{x_i} = \sum_{j=1}^n \mathbf{x}_j \]").verdict in CHECKED
    assert last(r"Hence \[ \sum_{i=1}^n h(\mathbf{x_i}) = n h(\mathbf{x_i}) \]").verdict in FLAGS


@pytest.mark.parametrize("heading", [r"\section{Proof to Lemma~\ref{c}}", r"\section{Appendix}"])
def test_a_distant_proof_does_not_use_its_own_result(heading):
    bound = r"\[ R \le \frac{a}{T} \]"
    text = rf"\begin{{lemma}}\label{{c}} We have {bound} \end{{lemma}} {heading}"
    assert last(text + rf"\begin{{proof}} Tuning gives {bound} \end{{proof}}").verdict not in CHECKED


@pytest.mark.parametrize("side", [r"\skew{3}{\bar}{x}", r"\underset{\theta}{argmax} \, f(\theta)"])
def test_a_form_is_read(side):
    assert last(rf"Let \[ y = {side} \]").verdict == "definition"


def test_an_estimated_gradient_is_a_vector():
    step = last(r"Then \[ \|\hat\nabla h(x)\|^2 \le 2 \|\hat\nabla h(x)\|^2 \]")
    assert str(step.statement).startswith("norm(")
    assert "*h(x)" not in str(last(r"Then \[ \|\hat\nabla h(x)\|^2 = (\hat\nabla h(x))^2 \]").statement)


def test_a_conditional_mean_of_what_was_guessed_to_be_fixed_is_no_premise():
    premise = r"Let $\mathbb E[X \mid S] = \mathbb E[Y \mid T]$."
    assert last(premise + r" Then \[ \mathbb E[Y \mid T] = X \]").verdict not in CHECKED


@pytest.mark.parametrize(
    "text",
    [
        r"The mean is linear: \[ E(X + Y) = E(X) + E\{Y\} \]",
        r"Its variance is \[ Var(X) = EX^2 - (EX)^2 \]",
        r"\[ log x + log y = log\left( x y \right) \]",
        r"\[ Tr\left( A B \right) = Tr\left( B A \right) \]",
        r"\[ \|u^\theta(x)\|^2 = u^\theta(x)^T u^\theta(x) \]",
        r"\[ (x^*)^2 = x^{*^2} \]",
        r"\[ \exp{\lambda (a + b)} = \exp \lambda a \cdot e^{\lambda b} \]",
        r"\[ \int_0^1 dx \int_0^1 dy \, (x + y) = 1， \]",
        r"For $t \le T$, \[ (x_k^T w)^2 = (w^T x_k)^2 \]",
        r"\[ a + a =^{(i)} 2 a \]",
        r"Let $c > 0$. \[ c + (X_1 - X_2)^\top b = c + X_1^\top b - X_2^\top b \]",
    ],
)
def test_a_common_way_to_type_is_read_as_meant(text):
    assert last(text).verdict in CHECKED


@pytest.mark.parametrize(
    "text",
    [
        r"The energy is $E(w) = w^2$. \[ E(a + b) = E(a) + E(b) \]",
        r"\[ w^{new} w^{new} = (w^2)^{new} \]",
        r"\[ \theta^{ML} \phi^{ML} = (\theta \phi)^{ML} \]",
        r"\[ X dY + Y dX = 2 X dY \]",
        r"\[ \mathbb E[X^2] < \infty \]",
        r"\[ f^* > -\infty \]",
        r"\[ \exp{\lambda (a + b)} = (a + b) e^\lambda \]",
        r"\[ \log{n + 1} = 1 + \log n \]",
        r"\[ z^1 z^2 = z^1 z z \]",
        r"\[ 1^T x = x \]",
        r"\[ \mathrm{div}(f p) = p \, \mathrm{div} f \]",
        r"Write $\delta U = U_1 - U_0$. \[ s \, \delta U = U \, \delta s \]",
        r"\[ (a + b) . c \le c \]",
        r"\[ 10 T.4 = 4 T \]",
        r"For $\mu \in M$ we have $\mu(0) \le \mu(1)$. \[ \mu(a - b) = -\mu(b - a) \]",
        r"\[ \log d_t^{\pi_n}(s) = \pi_n \log d_t(s) \]",
        r"\[ \sum_{i=1}^n {a_i + 1} = 1 + \sum_{i=1}^n a_i \]",
        r"\[ \int_A f(x) \, dx \, dy = y \cdot d \cdot \int_A f(x) \, dx \]",
        r"\[ \int p(z) f(z) dz = 2 \mathbb E_{p(z)}[f(z)] \]",
        r"Let $Q = \sup_x f(x)$. Then \[ 2 Q + 1 < \infty \]",
        r"We have $U(a) \ge B(U)(a)$. So \[ 2 U(ab) = U(2ab) \]",
        r"\[ Q(s)[j] + Q(s)[k] = Q(s) \cdot (j + k) \]",
        r"This sets many $l_i = 1$. Then \[ l_i^2 = l_i \]",
        r"\[ \frac{d f}{d w(t)} = \frac{d^2 f}{d w \, d t} \]",
        r"\[ \| \mathbf x \cdot \mathbf x \|_2 = \| \mathbf x \|_2^2 \]",
    ],
)
def test_a_step_that_holds_only_as_misread_is_not_checked(text):
    assert last(text).verdict not in (*CHECKED, "error")


def test_the_conditions_of_starred_cases_are_text():
    text = r"\[ 2 f = \begin{%s} 1 & %s \\ 0 & %s \end{%s} \]"
    plain = last(text % ("cases", r"\text{if } x > 0", r"\text{otherwise}", "cases"))
    assert last(text % ("cases*", "if $x > 0$", "otherwise", "cases*")).statement is plain.statement is not None


def test_a_fault_in_one_sentence_costs_only_its_formulas(monkeypatch):
    def mentions(sentence, *rest):
        return 1 / 0 if "first" in sentence.texts else real(sentence, *rest)

    real = assertions.mentions
    monkeypatch.setattr(assertions, "mentions", mentions)
    assert sorted(verdicts(r"First, \[ a + a = 2 a. \] Then \[ b + b = 2 b \]").split()) == ["error", "proved"]


def test_a_definition_may_be_a_heading_alone():
    assert verdicts(r"$x$ \textbf{Definition 1.} \begin{center} \[ a + a = 2 a \] \end{center}") != "error"


@pytest.mark.parametrize(
    "step",
    [
        r"u = \int_\alpha s(x) dl",
        r"E = \int_\Omega W(u) dX",
        r"U = \min_{w \in K} F_i(w)",
        r"R \le \sum_{i \in A: m_i > k} T \max_{j \in A: m_j \ge k} D_j",
    ],
)
def test_a_formula_that_leaves_a_dependence_unwritten_is_no_slip(step):
    assert last(rf"\[ {step} \]").verdict not in FLAGS


def test_over_takes_one_cell_of_a_table():
    text = r"\[ 2 f = \begin{cases} 1 \over d & x > 0 \\ 0 & x \le 0 \end{cases} \]"
    assert r"\frac{1}{d} & x > 0" in to_latex(last(text).statement)


def test_the_constant_of_an_order_has_any_unit():
    text = r"Let $\Delta x = (b - a)/N$ and $x_n = a + n \Delta x$. The area is $f(x_n) \Delta x + O(\Delta x^2)$. "
    step = r"Then \[ f(x_n) \Delta x + N \cdot O(\Delta x^2) = f(x_n) \Delta x + O(\Delta x) \]"
    assert last(text + step).verdict not in FLAGS
