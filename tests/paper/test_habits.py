"""How authors write: words as names, captions of braces, letters with several meanings. Each has a false twin."""

import pytest
from checking import lemma, outcomes, report, verdicts

CHECKED = ("proved", "follows", "conditional")


def last(text):
    return outcomes(text)[-1].verdict


def test_a_word_in_italics_is_one_name():
    text = r"Let $Loss_t = a + b$. Then \[ 2 Loss_t = 2a + %s \]"
    assert last(text % "2b") == "proved"
    assert last(text % "b") not in CHECKED
    assert verdicts(r"We have \[ Loss = Lsso \] and \[ abcd = dcba \]").split()[0] not in CHECKED
    assert last(r"Clearly \[ abcd = d c b a \]") == "proved"


def test_the_logarithm_of_a_reciprocal_is_not_zero():
    assert last(r"For $x > 0$, \[ \log 1/x = -\log x \]") == "proved"
    assert last(r"For $x > 0$, \[ \log 1/x = 0 \]") not in CHECKED


def test_a_sum_over_pairs_binds_both_names():
    assert last(r"So \[ \sum_{(i,j) \in E} (a_i + b_j) = \sum_{(i,j) \in E} a_i + \sum_{(i,j) \in E} b_j \]") in CHECKED
    assert last(r"So \[ \sum_{(i,j) \in E} a_i b_j = b_j \sum_{(i,j) \in E} a_i \]") not in CHECKED


@pytest.mark.parametrize(
    ("caption", "name"), [("(A)", "(A)"), ("=: T_1", "T_1"), (r"\text{(I)}", r"\text{(I)}"), ("(II)", "(II)")]
)
def test_the_caption_of_a_brace_names_what_it_spans(caption, name):
    text = rf"We have \[ 2u \le \underbrace{{u^2 + 1}}_{{{caption}}} . \] Moreover \[ {name} \ge %s . \]"
    assert last(text % 1) == "proved"
    assert last(text % 2) not in CHECKED


def test_a_formula_that_is_claimed_for_a_function_holds_at_any_argument():
    text = r"Since $h(0) = 1$, we get \[ h(x) = x^2 + 1 . \] %s Hence \[ h(2y) = 4y^2 + 1 . \]"
    assert last(text % "") == "follows"
    assert last(r"Let $x$ be the root of $g$. " + text % "") not in CHECKED


def test_a_bound_at_any_point_bounds_the_supremum():
    proof = r"%s We have \[ f(x) \le M . \] Therefore \[ \sup_{x \in K} f(x) \le M . \]"
    assert last(lemma("Then $p = q$.", proof % r"Fix $x \in K$.")) in CHECKED
    assert last(lemma("Then $p = q$.", proof % r"Fix $x \in U$.")) not in CHECKED
    assert last(lemma("Then $p = q$.", proof % r"Let $x$ be the minimiser of $f$.")) not in CHECKED
    assert last(lemma("Then $p = q$.", proof % r"There exists $x \in K$ with $g(x) = 0$.")) not in CHECKED


def test_premises_are_kept_where_a_letter_has_changed_its_kind():
    text = r"Let $x \in \mathbb R^d$. \section{Numbers} Let $s = x + 1$. Then \[ s - 1 \le x + %s \]"
    assert last(text % 1) in CHECKED
    assert last(text % "(-1)") not in CHECKED


def test_a_definition_that_is_said_again_is_one():
    assert last(r"Define $u = a + b$. Later on we recall that \[ u = a + b . \]") == "definition"


@pytest.mark.parametrize(
    ("template", "right", "wrong"),
    [
        (r"So \[ (X'X)^{-1} X'X \mathbf b = %s \mathbf b \]", "", "X"),
        (r"So \[ \mathcal P\Big(\bigcup_i \{X_i > t\}\Big) \le %s \sum_{i=1}^n \mathcal P(X_i > t) \]", "", r"\frac12"),
        (r"Let $F_t(x) := x^t$. So \[ F_{t+1}(2) = %s F_t(2) \]", "2", "3"),
        (r"If $p \overset{.}{=} a + 1$, then $q \le p$. We go on. Now \[ p - %s = a \]", "1", "2"),
        (
            r"So \[ e^{-\sum_{j=1}^d (a_j - \theta_j)^2} \propto e^{\sum_{j=1}^d (%s a_j - \theta_j) \theta_j} \]",
            "2",
            "3",
        ),
        (r"So \[ \sum_{i=1}^n (x_{ij} - \bar x_j) = %s \]", "0", r"\bar x_j"),
        (
            r"So \[ \sum_{k=0}^{K-1}(\mathbb E\|w_k\|^2 - \mathbb E\|w_{k+1}\|^2) = \|w_%s\|^2 - \mathbb E\|w_K\|^2 \]",
            "0",
            "1",
        ),
        (
            r"""Let $f$ be convex, and $w_{k+1} = w_k - \eta \nabla f(w_k, z_k)$. So $f(w_k) \ge 0$ and
            \[ \mathbb E \|w_{k+1} - w_k\|^2 = \eta^%s \mathbb E \|\nabla f(w_k, z_k)\|^2 \]""",
            "2",
            "3",
        ),
    ],
)
def test_a_habit_is_read(template, right, wrong):
    assert last(template % right) in CHECKED
    assert last(template % wrong) not in CHECKED


def test_a_table_that_meets_arrays_of_no_known_size_is_read():
    assert last(r"So \[ \|M + \begin{bmatrix} 0 \\ \tau \end{bmatrix}\| \ge 0 \]") in CHECKED


def test_one_display_after_another_goes_on_defining():
    assert verdicts(r"So $u = v$ and $w = v$, where \[ u = a + 1, \] \[ w = b + 1. \]") == "definition definition"


def test_a_large_sign_between_two_sets_joins_them():
    assert last(r"So \[ \Pr(\{X > 0\} \bigcap \{Y > 0\}) \le \Pr(X > 0) \]") in CHECKED
    assert last(r"So \[ \Pr(\{X > 0\} \bigcup \{Y > 0\}) \le \Pr(X > 0) \]") not in CHECKED


def test_a_size_in_words_makes_a_matrix():
    assert last(r"Here $A$ and $B$ are n by n matrices. So \[ (A + B)^2 = A^2 + 2AB + B^2 \]") not in CHECKED


def test_otherwise_opens_the_other_case_for_a_display():
    text = r"If $x \ge 0$ then \[ |x| = x. \] Otherwise \[ |x| = %s. \]"
    assert last(lemma("Then $p = q$.", text % "-x")) == "proved"
    assert last(lemma("Then $p = q$.", text % "x")) not in CHECKED


def test_a_step_is_quoted_with_whole_groups():
    assert [step.latex for step in report(r"\[ {L}_n \le {U}_n \]").steps] == [r"{L}_n \le {U}_n"]


STEP = r"""Let $f$ be $L$-smooth and convex with minimiser $x^*$. We run $x_{t+1} = x_t - \eta g_t$, where
$\mathbb{E}_t[g_t] = \nabla f(x_t)$."""


def test_a_where_clause_sets_out_what_its_definition_brought_in():
    mean = r"\[ \mathbb{E}_t \langle g_t, x_t \rangle = \langle \nabla f(x_t), x_t \rangle \]"
    assert verdicts(STEP + lemma("It is so.", mean)) == "proved"
    assert verdicts(r"Take $\|g_t\| \le 1$. " + STEP + lemma("It is so.", mean)) != "proved"


def test_a_function_may_be_described_before_its_minimiser():
    assert verdicts(STEP + r" Then \[ f(x_t) - f(x^*) \ge 0 \]") == "proved"
    other = STEP.replace("convex with", "convex, and let the risk have")
    assert verdicts(other + r" Then \[ f(x_t) - f(x^*) \ge 0 \]") == "open"


def test_a_measure_is_no_factor():
    assert last(r"So \[ \nu(A \times B) = \nu(B \times A) \]") not in CHECKED


def test_a_marked_point_is_taken_to_be_in_the_range_of_a_supremum():
    text = r"So \[ |R(%s) - Q(%s)| \le \sup_{\theta \in \Theta_0} |R(\theta) - Q(\theta)| \]"
    assert last(text % ((r"\hat\theta",) * 2)) == "conditional"
    assert last(text % ((r"\hat\beta",) * 2)) not in CHECKED


def test_a_proportion_writes_out_only_what_varies():
    text = r"Let $a = 1/s$ and $r = \theta - y$. So \[ e^{-a r^2} \propto e^{-a \theta^2 + 2 a y \theta} \]"
    [step] = report(text).steps
    assert [premise.term.args[0].name for premise in step.premises] == ["r"]


def test_a_fixed_point_needs_no_factor():
    step = r"We set $Q_{k+1} = T Q_k$%s. Then \[ \|Q_{k+1} - Q^*\| = \|T Q_k - T Q^*\|. \]"
    assert verdicts(step % ", and $Q^*$ is its fixed point") == "open"
    assert verdicts(r"Let $f$ be a function, and $x$ be a fixed point of $f$. Then \[ f(f(x)) = x. \]") == "proved"


def test_the_minimiser_of_a_sum_is_a_definition():
    assert verdicts(r"The estimate is \[ b \in \arg\min_{x} (x - y)^2 + \lambda |x|. \]") == "definition"


def test_a_sum_under_a_condition_keeps_the_range_of_its_index():
    split = r"Then \[ \sum_{i=1}^n a_i = \sum_{i : a_i \le c} a_i + \sum_{i : a_i %s c} a_i. \]"
    assert (verdicts(split % ">"), verdicts(split % r"\ge")) == ("conditional", "open")


def test_an_index_in_an_exponent_is_usually_not_negative():
    assert verdicts(r"Let $0 < q < 1$. Then \[ q^k |x_k| \le |x_k|. \]") == "conditional"


def test_the_norm_of_a_function_is_not_held_against_its_values():
    assert verdicts(r"Then \[ |Q(s, a)| \le c \le \sum_{b} P(b) |Q(s, b)| \le \|Q\|_\infty. \]").count("suspect") == 0


def test_what_a_statement_names_before_its_verb_is_a_hypothesis():
    proof = r"\[ x_{k+1} - x_k = -\gamma g_k \]"
    assert (
        verdicts(lemma(r"The method $x_{k+1} = x_k - \gamma g_k$ with $\gamma < 1$ satisfies $c < 1$.", proof))
        == "proved"
    )
    assert verdicts(lemma(r"Always $x_{k+1} = x_k - \gamma g_k$, and $c$ satisfies $c < 1$.", proof)) == "open"


@pytest.mark.parametrize(
    "text",
    [
        r"We know $\mathbb E[G(0)] = H$ and $\|H\|_F \le 1$. So \[ \|G(0)\|_F \le 1 \]",
        r"So \[ \kappa_n = o(n) \]",
        r"So \[ R = o(T) \]",
        r"Let $\tau = C/\eta$. So \[ C > 0 \]",
        r"So \[ y = \frac{2}{t + 2} + 1 = \frac{2}{(t + 2)^2} + 1 . \] Hence \[ \frac{2}{t + 2} + 3 = 5 . \]",
    ],
)
def test_what_holds_only_in_a_degenerate_reading_is_not_checked(text):
    assert last(text) not in CHECKED


def test_what_is_said_of_a_map_is_not_said_of_its_variable():
    [outcome] = outcomes(r"The map $w \mapsto g(w)$ is $L$-Lipschitz. So \[ \|w + w\| = 2 \|w\| \]")
    assert dict(outcome.inferred)["w"] == "vector"


def test_what_is_said_of_a_family_is_not_said_of_its_index():
    [outcome] = outcomes(r"Here $X_n$, $n = 1, 2, \dots$ are symmetric. So \[ n + n = 2 n \]")
    assert dict(outcome.inferred)["n"] == "natural"


def test_a_point_that_is_projected_is_not_taken_to_be_in_the_set():
    [step] = report(r"So \[ \|\Pi_K(y) - x\|^2 \le \|y - x\|^2 - \|y - \Pi_K(y)\|^2 \]").steps
    assert [premise.term.args[0].name for premise in step.premises if premise.term.op == "in"] == ["x"]


def test_the_constraint_of_a_problem_is_no_step():
    assert verdicts(r"It is \[ \min_x f(x) : a x \le c \]") == "definition"


def test_a_sign_that_only_throws_a_term_away_is_no_repair():
    known = r"Let $c > 0$, and suppose that $f(x) - f(y) \ge c \|x - y\|^2$. By a Taylor expansion,"
    assert verdicts(known + r"\[ f(x) - f(y) \ge c (\|x - y\|^2 + \|u - v\|^2) \]") != "suspect"
