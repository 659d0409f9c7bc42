"""What is in force at a step: each rule with a step that may rest on it, and a twin that may not."""

import pytest
from checking import lemma, outcomes, paper_of, report, verdicts

CHECKED = ("proved", "follows", "conditional")


def last(text):
    return outcomes(text)[-1].verdict


def proof(text):
    return rf"\begin{{proof}} {text} \end{{proof}}"


@pytest.mark.parametrize(
    ("template", "granted", "withheld"),
    [
        (r"Let $f$ be %s. Then \[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle . \]", "convex", "weakly convex"),
        (r"Let $f$ be convex%s. Then \[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle . \]", "", " near $z$"),
        (r"Let $A$ be a %s matrix. Then \[ x^\top A y = y^\top A x . \]", "symmetric", "non-symmetric"),
        (r"Let $A$ be a %s matrix. Then \[ x^\top A y = y^\top A x . \]", "symmetric", "square"),
        (r"Let $a$ be %s. Then \[ |a| = a . \]", "positive", "positive or negative"),
        (r"Let $a, b$ be %s. Then \[ (a + b)^2 = a^2 + 2ab + b^2 . \]", "numbers", "$n$ by $n$ matrices"),
        (r"Let $z \in \mathbb{%s}$. Then \[ |z|^2 = z^2 . \]", "R", "C"),
        (r"Let $\|\cdot\|$ be %s norm. Then \[ \langle g, x \rangle \le \|g\| \|x\| . \]", "the Euclidean", "any"),
        (r"Let $\|\cdot\|$ be the $\ell_%s$ norm. Then \[ \langle g, x \rangle \le \|g\| \|x\| . \]", "2", "1"),
        (r"%s $a_t \le 1$. Hence \[ \sum_{t=1}^T a_t \le T . \]", "For each $t$ we have", "There is $t$ with"),
        (r"The size $a$ %s. \[ \mathbb E[a g] = a \mathbb E[g] . \]", "is fixed", "depends on $g$"),
        (proof(r"If $x \ge 0$, then \[ |x| = x . \] %s \[ |x| + 1 = x + 1 . \]"), "Hence", "Otherwise,"),
        (proof(r"Suppose $x \ge 2$. So \[ x \ge 1 . \] %s \[ x^3 \ge x . \]"), "Also", "Conversely,"),
        (
            proof(r"Suppose $f$ is convex. So \[ p \le q . \] %s \[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) . \]"),
            "Also",
            "\n\nOn the other hand, we have",
        ),
        (r"Let $a = 1/b$. So \[ ab = 1 . \] %s Then \[ a^2 b^2 = 1 . \]", "", "Now set $a = 2/b$."),
        (r"At $t = 1$%s \[ t^2 \le t . \]", ",", " it is clear. For the induction step,"),
        (lemma(r"Suppose that %s$a \le b$. Then $p \le q$.", r"So \[ a + 1 \le b + 1 . \]"), "", "if $z > 3$ then "),
        (
            lemma(r"Let $f$ be %s", r"\[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle \]"),
            "convex.",
            "given. Then $f$ is convex.",
        ),
        (
            r"Let $X \in \mathbb R^{%s \times d}$. Then \[ X X^{-1} y = y . \]",
            "d",
            "n",
        ),
    ],
)
def test_a_step_rests_only_on_what_the_text_grants(template, granted, withheld):
    assert last(template % granted) in CHECKED
    assert last(template % withheld) not in CHECKED


@pytest.mark.parametrize(
    "text",
    [
        proof(r"Assume $x \ge 1$. Then \[ x^2 \ge x . \] Now let $x$ be arbitrary. \[ x^3 \ge x . \]"),
        r"We will show that the minimiser is given by $m = 2c$. Indeed, \[ m + 1 = 2c + 1 . \]",
        r"\[ \int_0^1 (D g)^2(x) \, dx = \frac{1}{2} (D g)^2 \]",
        lemma(r"There exists $m$ that solves \[ F(m) = 0 \] with $m = 2c$.", r"We get \[ m + 1 = 2c + 1 . \]"),
        proof(r"Hence \[ c > 0 . \]"),
        proof(r"We claim $a \le b$. Indeed, \[ a + 1 \le b + 1 . \]"),
        proof(r"Suppose that $x > 2$. Then $x^2 > 4$, a contradiction. Hence \[ x > 1 . \]"),
        r"We do not assume that $f$ is convex. Then \[ f(y) \ge f(x) + \langle \nabla f(x), y - x \rangle . \]",
        r"We say that $x$ is large when $x \ge 1$. Then \[ x^2 \ge x . \]",
        r"\begin{example} Let $x = 2$. \end{example} Then \[ x^2 = 2x . \]",
        r"\begin{lemma} If $f$ is convex then $h(x) \le 1$. \end{lemma} By Lemma 1, \[ h(x) \le 2 . \]",
        r"Let $j$ be the best index. Then \[ a_j \ge m . \] Summing, \[ \sum_{j=1}^n a_j \ge n m . \]",
        r"Suppose $a_t \le 1$ for some $t$. Then \[ \sum_{t=1}^T a_t \le T . \]",
        r"The midpoint is $m(t)$, where $t = 1/2$." + lemma("Then $p \\le q$.", r"So \[ t^2 = t/2 . \]"),
        r"Let $y = x/2$ if $x > 4$. Then \[ 2y = x . \]",
    ],
)
def test_what_is_said_of_something_else_is_no_premise(text):
    assert last(text) == "open"


SQUARES = r"\begin{lemma}\label{l} Let $p \ge 1$. Then $h(p) \le p^2$. \end{lemma}"


def test_a_lemma_is_applied_at_other_arguments_once_its_hypotheses_are_proved():
    use = r"Let $x \ge %s$. By Lemma~\ref{l}, \[ h(x + 1) \le (x + 1)^2 . \]"
    assert last(SQUARES + use % "0") == "follows"
    [outcome] = outcomes(SQUARES + use % "-1")
    assert outcome.verdict == "open" and list(map(str, outcome.missing)) == ["x + 1 >= 1"]
    assert outcome.cites == ("Lemma l",)


def test_a_use_comment_cites_a_label():
    step = "Let $x \\ge 1$.\n%s\nThen \\[ h(x) \\le x^2 . \\]"
    others = lemma("Then $u \\le v$.", "") * 5
    assert last(SQUARES + others + step % "") == "open"
    assert last(SQUARES + others + step % "% derive: use l") == "follows"
    assert "nothing has the label m" in report(SQUARES + step % "% derive: use m").problems[0].message


def test_an_inequality_is_summed_over_its_index_only_where_it_holds():
    text = r"For $t \ge %s$, \[ r_t \le d_t - d_{t+1} . \] Summing, \[ \sum_{t=1}^T r_t \le d_1 - d_{T+1} . \]"
    assert last(proof(text % "1")) in CHECKED
    assert last(proof(text % "3")) not in CHECKED


def test_an_algorithm_defines_its_update_at_every_index():
    box = r"\begin{algorithm} \For{$t = 1, \dots, T$} \State $w_{t+1} \gets w_t - a g_t$ \EndFor \end{algorithm}"
    assert last(box + r"Hence \[ \|w_{s+1} - w_s\|^2 = a^2 \|g_s\|^2 . \]") == "proved"


def test_an_inline_claim_that_is_used_is_listed_and_checked():
    steps = report(r"Here \[ ab + c \le a^2/2 + b^2/2 + c + h(a) \] because $h(a) \ge 0$.").steps
    assert [(step.formula.display, step.outcome.verdict) for step in steps] == [(True, "follows"), (False, "open")]


def test_a_mark_on_a_sign_is_explained_below():
    text = r"So \[ p \le q \label{e} \] \section{B} Now \[ p + 1 \overset{(a)}{\le} q + 1 \] where (a) is %s."
    assert last(text % r"by \eqref{e}") == "follows"
    assert last(text % "clear") == "open"


def test_a_display_that_opens_with_a_sign_goes_on_from_the_last():
    assert verdicts(r"So \[ (a + 1)^2 = (a + 1)(a + 1) \] and expanding, \[ = a^2 + 2a + 1 . \]") == "proved proved"


def test_the_last_side_of_a_display_may_be_given_a_name():
    text = r"So \[ p \le a/2 . \] We denote %s by $b$. Then \[ 2b + 1 = a + 1 . \]"
    assert last(text % "the last quantity") == "proved"
    assert last(text % "the diameter") == "open"


def test_a_usual_range_makes_a_step_conditional_and_is_named():
    [outcome] = outcomes(r"Then \[ \eta x^2 + y \ge y . \]")
    assert outcome.verdict == "conditional" and str(outcome.provisos[0][-1]) == r"\eta > 0"
    assert last("% derive: let \\eta, x, y : real\n" + r"Then \[ \eta x^2 + y \ge y . \]") == "refuted"


def test_a_false_step_under_comments_is_at_least_suspect():
    comments = "% derive: let u, v : vector\n% derive: assume v = 2u\n"
    [outcome] = outcomes(comments + lemma("Let $u$ be a normalised eigenvector.", r"\[ \|v\| = 2 \]"))
    assert outcome.verdict == "suspect" and "not read" in outcome.message


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (lemma(r"Let $a > 0$. Then $a + 1/a \ge 2$.", "Clear."), "proved"),
        (lemma(r"Then $p \le r$.", r"So \[ p \le q . \] Also \[ q \le r . \]"), "follows"),
        (lemma(r"Then $p \le r$.", r"So \[ p \le q . \]"), "open"),
        (lemma(r"Then $p \le r$.", r"If $p \le 0$, then \[ p \le r . \]"), "open"),
        (lemma(r"Then $p \le r$.", r"So \[ (a + b)^2 = a^2 + ab + b^2 . \]"), "flagged"),
        (r"\begin{lemma} Then $p \le r$. \end{lemma}", "unproved"),
    ],
)
def test_each_result_has_a_status(text, status):
    assert [result.status for result in report(text).results] == [status]


@pytest.mark.parametrize(
    "lead",
    [
        "Under Assumption 1, every policy satisfies",
        "Under these conditions the error satisfies",
        "If the problem is well posed the error satisfies",
        "Given enough samples, the error is bounded by",
        "Assume that the data are clean. The error satisfies",
        "Let $n \\ge 1$, we have",
        "For all $n \\ge 1$ and $a > 0$,",
        "When $n$ is large,",
        "With high probability,",
    ],
)
@pytest.mark.parametrize("conclusion", [r"$p + r \le q$.", r"\[ p + r \le q . \]"])
def test_a_conclusion_is_never_taken_for_a_hypothesis(lead, conclusion):
    assert last(lemma(f"{lead} {conclusion}", r"So \[ 2p + 2r \le 2q . \]")) == "open"


def test_an_induction_hypothesis_serves_its_step_and_never_proves_the_theorem():
    statement = r"For every $k \ge 0$, \[ e_k \le 2^k . \label{e} \]"
    step = r"We prove \eqref{e} by induction. Assuming it for $k$, we have \[ 2 e_k \le 2^{k+1} . \]"
    assert verdicts(lemma(statement, step)) == "open proved"


def test_two_lemmas_do_not_prove_each_other():
    one = lemma(r"\label{a} Then $p \le q$.", r"By Lemma~\ref{b}, \[ 2p \le 2q . \]")
    other = lemma(r"\label{b} Then $p + 1 \le q + 1$.", r"By Lemma~\ref{a}, \[ 3p \le 3q . \]")
    assert verdicts(one + other) == "open open"


def test_markdown_headings_open_statements_and_proofs():
    text = "**Lemma 1.** Let $x \\ge 2$. Then $x^3 \\ge x$.\n\n"
    text += "**Proof.** So\n\n$$x^2 \\ge 2x.$$\n\n∎\n\nNow\n\n$$x^2 \\ge 2x.$$\n"
    found = report(text, "notes.md")
    assert [step.outcome.verdict for step in found.steps] == ["proved", "proved", "open"]
    assert [(result.caption, result.status) for result in found.results] == [("Lemma 1", "proved")]


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"Let $\bar x$ be the median. Then \[ \sum_{i=1}^n (x_i - \bar x) = 0 . \]", "conditional"),
        (r"With probability $1/2$, \[ a \le b . \] Hence \[ \mathbb E[a] \le \mathbb E[b] . \]", "conditional"),
        (r"Always, \[ a \le b . \] Hence \[ \mathbb E[a] \le \mathbb E[b] . \]", "follows"),
        (r"With probability $1/2$, \[ a - \mathbb E[a] \le b . \] Hence \[ a \le b + \mathbb E[a] . \]", "follows"),
    ],
)
def test_what_the_text_does_not_say_is_named(text, verdict):
    assert last(text) == verdict


def test_a_function_stays_one_where_the_other_rows_do_not_fit():
    text = r"""Let \[ \sigma(z) = \frac{1}{1 + e^{-z}} . \] Then \begin{align*}
        \sigma(-y_i x_i^\top w) \cdot (-y_i x_i) &= y_i x_i \, \sigma(y_i x_i^\top w) \\
        g &= X^\top (y \odot \sigma(-y \odot (X w))) \end{align*}"""
    assert outcomes(text)[1].verdict not in CHECKED


def test_a_second_name_does_not_make_a_random_variable_constant():
    # With so many nearer formulas, the one on c lends no evidence to the kinds.
    nearer = " ".join(rf"Define \[ p_{{{k}}} := u^{{{k}}} . \]" for k in range(2, 20))
    step = r"Then \[ \operatorname{Var}(u + v) = \operatorname{Var}(v) . \]"
    assert last(f"Let $u$ and $v$ be random variables. Take $c = u$. {nearer} {step}") not in CHECKED
    assert last(f"Let $u$ and $v$ be random variables. Suppose $u = 2$. {nearer} {step}") in CHECKED


def test_a_lemma_may_be_stated_inside_the_section_that_proves_it():
    stated = r"\section{Proof of Lemma~\ref{a}} \begin{lemma}\label{a} Let $x > 1$. Then $x^2 > x$. \end{lemma}"
    assert last(stated + r" Indeed \[ x^2 - x > 0. \]") in CHECKED


@pytest.mark.parametrize(
    ("words", "count"),
    [
        ("It follows from\nLemma 2. Then", 0),
        ("It is known.\nTheorem 2.2 in a book gives", 0),
        ("It is known.\nLemma 2\nshows that", 0),
        ("It is known.\nLemma 2. Then", 1),
        ("Bounds\nLemma 2\nThen", 1),
    ],
)
def test_a_line_break_makes_no_heading_of_a_reference(words, count):
    assert len(paper_of(words + " $x = y$.").results) == count
