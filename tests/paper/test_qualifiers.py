"""Words that take back a part of what a formula says. Each step is false as its author means the text."""

import pytest
from checking import outcomes, report

from derive.paper.check.steps import CHECKED, FLAGS


def verdict(text, step):
    return outcomes(rf"{text} Then \[ {step} \]")[-1].verdict


@pytest.mark.parametrize(
    ("words", "inside", "outside"),
    [
        (r"for all $t \ge 1$", r"\sum_{t=1}^T a_t \le T", r"\sum_{t=0}^T a_t \le T + 1"),
        (r"for all $t \ge 1$", r"a_{t-1} \le 1", r"a_0 \le 1"),
        (r"for $t = 1, \dots, T$", r"a_T \le 1", r"a_{T+1} \le 1"),
        (r"for all $t \in [T]$", r"\sum_{t=1}^T a_t \le T", r"\sum_{t=1}^{2T} a_t \le 2T"),
    ],
)
def test_a_supposition_is_used_only_within_the_range_of_its_index(words, inside, outside):
    assert verdict(rf"Suppose that $a_t \le 1$ {words}.", inside) in CHECKED
    assert verdict(rf"Suppose that $a_t \le 1$ {words}.", outside) not in CHECKED


@pytest.mark.parametrize(
    "words",
    [
        "for all even $t$",
        "for all sufficiently large $t$",
        "for all $t$ large enough",
        "for at least one $t$",
        "for each active arm $t$",
        "eventually",
        "in the first model",
    ],
)
def test_what_holds_only_somewhere_makes_a_step_conditional(words):
    assert verdict(rf"Suppose that $a_t \le 1$ {words}.", r"a_1 \le 2") == "conditional"


@pytest.mark.parametrize("words", ["for all $t$", "for each round $t$", "for simplicity", "in what follows"])
def test_words_that_take_nothing_back(words):
    assert verdict(rf"Suppose that $a_t \le 1$ {words}.", r"a_1 \le 2") == "proved"


@pytest.mark.parametrize(
    "text",
    [
        "Let $f(x) = x^2$ near the origin.",
        "Let $f(x) = x^2$ on $[0, 1]$.",
        "Let $f$ be a loss, say $f(x) = x^2$.",
        "Let $f(x) = x^2$ if $x$ is chosen.",
        "Define $x$ by $f(x) = x^2$.",
    ],
)
def test_a_definition_for_some_arguments_proves_nothing_outright(text):
    assert verdict(text, "f(3) = 9") not in ("proved", "follows")


@pytest.mark.parametrize(
    "text",
    [
        "Let $a = b$ in distribution.",
        "Let $a = b$ modulo $2 \\pi$.",
        "Up to a constant, $a = b$.",
        "Earlier work assumes $a = b$.",
        "One could take $a = b$.",
        "The case $a = b$ is classical.",
        "We conjecture that $a = b$.",
        "Our analysis avoids assuming $a = b$.",
        r"Assume for now that $a - b = 0$. We now drop this assumption.",
        "Let $S$ be the set of $a$ with $a = b$.",
    ],
)
def test_what_is_not_asserted_is_no_premise(text):
    assert verdict(text, "a - b = 0") not in CHECKED


def test_an_index_that_is_fixed_is_one_index():
    assert verdict(r"Fix $t$ and suppose $a_t \le 1$.", r"a_{t+1} \le 1") not in CHECKED
    assert verdict(r"Fix $t$ and suppose $a_t \le 1$.", r"a_t \le 2") == "proved"


@pytest.mark.parametrize(
    ("text", "step"),
    [
        (r"Let $\pi$ denote the proportion of treated units.", r"\pi (1 - \pi) \le 0"),
        (r"Let $\pi = 1/2$.", r"\pi \ge 3"),
        ("Let $e$ be the number of edges.", r"2^e + e^n \le 8 + 3^n"),
        ("Let $I$ be the Fisher information matrix.", r"v^\top I v = \|v\|^2"),
        ("Let $[x]$ denote the integer part of $x$.", "[x + y] = [x] + [y]"),
        ("Let $g$ be the negative gradient.", "|g| = -g"),
        ("Let $a$ and $b$ be positive and negative, respectively.", "a + b > 0"),
        (r"\begin{lemma} In the noiseless case, $a = 0$. \end{lemma}", "a + b = b"),
        ("We have $a = 0$, provided the sample is large.", "a + b = b"),
        (r"\begin{definition} They are apart if: \item $(u, v) = 0$ for all $u, v$. \end{definition}", "(a, b) = 0"),
        ("Let $p, q$ be quaternions.", "p q = q p"),
        (r"Let $\tau$ be a stopping time.", r"\mathbb E \sum_{t=1}^\tau X_t = \sum_{t=1}^\tau \mathbb E X_t"),
    ],
)
def test_notation_means_what_the_text_says(text, step):
    assert verdict(text, step) not in ("proved", "follows")


def test_logarithms_may_be_said_to_be_binary():
    assert verdict("All logarithms are base 2.", r"\log 8 = 3") == "proved"
    assert verdict(r"Here $\log$ is to the base two.", r"\ln 8 = 3 \ln 2 \log 2") == "proved"
    assert verdict("All logarithms are natural.", r"\log 8 = 3") in FLAGS


@pytest.mark.parametrize(
    ("text", "step"),
    [
        (r"Let $g = \nabla f(x_t)$.", r"\sum_{t=1}^T \|g\|^2 = T \|g\|^2"),
        ("Let $r = x - y$.", r"\int_0^1 r \, dx = r"),
        ("Let $u = g(x)$.", r"\sup_x (u - x^2) = u"),
        ("Let $k = n/2$.", r"\lim_{n \to \infty} \frac{k}{n} = 0"),
        ("Let $p = p(n)$.", r"\lim_{n \to \infty} \frac{p}{n} = 0"),
        ("Let $d$ grow with $n$.", r"\lim_{n \to \infty} \frac{d}{n} = 0"),
    ],
)
def test_a_symbol_that_depends_on_a_bound_variable_is_no_constant(text, step):
    assert verdict(text, step) not in CHECKED


def test_its_definition_is_written_in_under_a_limit_or_an_integral():
    assert verdict("Let $k = x/2$.", r"\lim_{x \to \infty} \frac{k}{x} = \frac12") in CHECKED
    assert verdict("Let $r = x - y$.", r"\int_0^1 r \, dx = \frac12 - y") in CHECKED


@pytest.mark.parametrize(
    "text",
    [
        r"In bits, \[ -\log \frac12 = 1 \]",
        r"By convention, \[ 0 \log 0 = 0 \]",
        r"Equating the two costs, \[ (a + b)^2 = a^2 + 3 a b + b^2 \]",
        r"Each iteration sets \[ v = \beta v + (1 - \beta) g \]",
        r"This would give \[ 1 \le 0 \]",
    ],
)
def test_a_display_that_is_meant_in_another_sense_is_not_flagged(text):
    assert outcomes(text)[-1].verdict not in FLAGS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $B \succeq 0$.", "proved"),
        (r"We will show that $B \succeq 0$.", "open"),
        (r"Note that $B \succeq 0$ will occur if $u, v$ are parallel.", "open"),
    ],
)
def test_a_matrix_is_semidefinite_only_where_that_is_granted(text, expected):
    assert verdict(text, r"z^\top B z \ge 0") == expected


def test_a_theorem_does_not_rest_on_its_preview():
    formula = r"\[ D = \frac{\log(1 - p)}{\log(1 - q)} \]"
    text = rf"They tie after {formula} rounds. \begin{{theorem}} The time of the tie is {formula} \end{{theorem}}"
    assert outcomes(text)[-1].verdict not in CHECKED


@pytest.mark.parametrize(
    ("first", "second"),
    [("Under $H_0$", "Under $H_1$"), ("For gradient descent", "For SGD"), ("On the training set", "On a test point")],
)
def test_what_holds_in_one_setting_is_no_premise_in_another(first, second):
    text = r"{}, $a = b + 1$. {}, \[ a - b = 1 \]"
    assert outcomes(text.format(first, second))[-1].verdict not in CHECKED
    assert outcomes(text.format(first, first))[-1].verdict in CHECKED


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("Let $m$ be the dropout mask.", r"\mathbb E[m h] = m \mathbb E[h]"),
        ("Let $i$ be drawn uniformly.", r"\mathbb E[L_i a] = L_i \mathbb E[a]"),
        ("", r"\mathbb E[\hat\lambda Z] = \hat\lambda \mathbb E[Z]"),
        (r"Assume $\mathbb E[V_{t+1} \mid \mathcal F_t] \le \rho V_t$.", r"\mathbb E[V_{t+1}] \le \rho V_t"),
        (r"On the good event, $R \le B$.", r"\mathbb E[R] \le B"),
    ],
)
def test_a_mean_is_taken_only_on_a_proviso_where_chance_may_matter(text, step):
    assert verdict(text, step) == "conditional"


def test_a_constant_leaves_a_mean():
    assert verdict(r"Let $\eta$ be the step size.", r"\mathbb E[\eta g] = \eta \mathbb E[g]") == "proved"


def test_a_constant_for_each_index_is_not_one_for_all():
    step = r"\sum_{i=1}^n a_i \le n C"
    assert verdict(r"For each $i$ there is a constant $C$ such that $a_i \le C$.", step) not in CHECKED
    assert verdict(r"There is a constant $C$ such that $a_i \le C$ for each $i$.", step) in CHECKED


def test_a_claim_for_large_numbers_is_not_flagged_at_small_ones():
    assert outcomes(r"For $n$ sufficiently large, \[ 1000 \sqrt n \le n \]")[-1].verdict not in FLAGS


@pytest.mark.parametrize(
    ("text", "kept", "lost"),
    [
        (r"The loop %s $r > \epsilon$. So \[ 2 r \ge \epsilon \]", "ends, and we have", "runs while"),
        (r"On the event $A$ we have $X \le a$. So on $%s$, \[ X - 1 \le a \]", r"A \cap B", r"A \cup B"),
        (r"On the event $A$ we have $X \le a$. So on $%s$, \[ X - 1 \le a \]", "A", "A^c"),
        (
            r"Here $C$ is a constant %s. We have $a \le C n$ and $b \ge C n$. Then \[ a \le b \]",
            "",
            "that may change from line to line",
        ),
        (
            "\\begin{proof} \\emph{Small steps.} Here $\\eta \\le 1$.\n\n%s We have \\[ \\eta \\le 2 \\] \\end{proof}",
            r"\emph{The rest.}",
            r"\emph{Large steps.}",
        ),
    ],
)
def test_a_fact_is_not_carried_to_where_the_words_leave_it(text, kept, lost):
    assert outcomes(text % kept)[-1].verdict in CHECKED
    assert outcomes(text % lost)[-1].verdict not in CHECKED


@pytest.mark.parametrize(
    "text",
    [
        "In the noiseless setting $y = X b$.\n\nWe now turn to noise. Then \\[ y - X b = 0 \\]",
        r"\paragraph{Balanced classes} We have $p = q$. \paragraph{Imbalanced classes} We have \[ p - q = 0 \]",
        r"Initially $w = 0$. After training, \[ w + a = a \]",
        r"In odd rounds $r \le 2$, while in even rounds $r \le 1$. Hence in every round \[ r \le 1 \]",
        "Condition on the event $E$. Then $Z \\le 1$.\n\nRemoving the conditioning, \\[ \\mathbb E[Z] \\le 1 \\]",
        r"With high probability $0 \le W \le 2$. Hence always \[ W^2 \le 4 \]",
        r"There is a $C$ with $a \le C n$. There is also a constant $C$ with $b \ge C n$. Hence \[ a \le b \]",
        r"We relax the assumption that $x \ge 0$. Then \[ |x| = x \]",
        r"First suppose $x \ge 0$. The claim is clear. Next, for negative values, \[ |x| = x \]",
        r"For a convex $f$ this is easy. Our $f$ is arbitrary. Then \[ 2 f((x+y)/2) \le f(x) + f(y) \]",
        r"Let $x$ solve $f(x) = x$. Then \[ f(y) = y \]",
        r"Let $\alpha$ and $\beta$ be ordinals. Then \[ \alpha + \beta = \beta + \alpha \]",
        r"Let $V$ be the value function. We have \[ V(s + 1) - V(s - 1) = 2 V \]",
        r"Let $N(t)$ denote the number of pulls. Then \[ \mathbb E[N(t) R] = N(t) \mathbb E[R] \]",
        r"Let $H$ be the length of the episode. Then \[ \mathbb E[H R] = H \mathbb E[R] \]",
        r"Let $X \sim N(0, 4)$, with standard deviation 4. Then \[ \mathbb E[X^2] = 4 \]",
        r"Let $|A|$ denote the determinant. Then \[ |A| \ge 0 \]",
        r"Let $0 \preceq S$. \begin{proof} We introduce notation: \[ S = I - B \] So \[ S \succeq 0 \] \end{proof}",
        r"The gap may vanish. In this case, $p = L$. \section{General} We have \[ p \le L \]",
        r"Therefore for at least half of $x$, we have $f(x) \le 1$. Hence \[ f(x) \le 2 \]",
        r"Taking $r = 2 k$ one obtains a protocol. \section{Lower bound} We have \[ 2 r = 4 k \]",
        r"It is known that \[ F(x) \le 1. \] This bound applies to $x \ge 0$. For $x < 0$, \[ F(x) \le 2 \]",
        r"Suppose $a > n$ for some $n \in \mathbb Z$. Hence \[ a > 0 \]",
        r"\[ |e^{2 \pi j t} + 1| > 1 \]",
        r"\begin{lemma} \[ b \ge C \] \end{lemma} There is a $C$ with $a \le C$. So \[ a \le b \]",
        r"Let $X$ and $Y$ be random variables with mean $a$ and $b$ respectively. Then \[ \mathbb E[Y] = a \]",
        r"Let $D^m$ denote the $m$th difference. Then \[ w(n) D^m z(n) = z(n) D^m w(n) \]",
        r"Let $A$ and $B$ be sets. Then \[ |A + B| \le |A| + |B| \]",
        r"We have $\mathbb E_t[X] = 1$. Then \[ \mathbb E_{t+1}[X] = 1 \]",
        r"\[ \mathbb E_i[L_i g] = L_i \mathbb E_i[g] \]",
        r"Let $f$ be a function on $[0, 1]$. Then \[ \|f\|_2 \le \|f\|_1 \]",
        r"Define the prior $p(\theta) = e^{-\theta}$. The evidence is \[ 2 p(y) = 2 e^{-y} \]",
        r"Define $R(h) = \mathbb E[\ell]$. Then \[ R(h) - R(g) = 0 \]",
    ],
)
def test_a_step_that_the_words_make_false_is_at_most_conditional(text):
    assert outcomes(text)[-1].verdict not in ("proved", "follows", "error")


@pytest.mark.parametrize(
    ("lead", "is_granted"),
    [
        ("Suppose the following:", True),
        ("Suppose that one of the following holds:", False),
        ("The following are equivalent.", False),
        ("The method converges if these hold:", False),
    ],
)
@pytest.mark.parametrize(
    "items", [r"\begin{itemize} \item $a > 0$, \item $b > 0$. \end{itemize}", "\n\n- $a > 0$\n- $b > 0$\n\n"]
)
def test_the_items_of_a_list_are_put_as_its_first_words_say(lead, is_granted, items):
    assert (verdict(f"{lead} {items}", "a + b > 0") in CHECKED) == is_granted


def test_a_normal_law_may_be_given_by_its_standard_deviation():
    assert verdict(r"Let $y \sim N(\mu, \sigma)$.", r"\mathrm{Var}(y) = \sigma^2") not in FLAGS


def test_a_superscript_that_the_text_names_is_no_power():
    step = r"H^{p+1} H^{p+3} = (H^{p+2})^2"
    assert verdict(r"Let $H > 0$.", step) in CHECKED
    assert verdict(r"Let $H^s$ be the harmonic number of order $s$.", step) not in CHECKED


def test_a_measure_may_be_defined_on_products_of_sets():
    assert verdict(r"Let $m(A \times B) = f(A) g(B)$.", r"m(B \times A) - f(B) g(A) = 0") in CHECKED


def test_a_convention_is_no_slip():
    assert outcomes(r"We set \[ 0/0 = 0 \]")[-1].verdict == "definition"


def test_a_lemma_does_not_rest_on_its_announcement():
    text = r"A consequence is that $s(G) = G + 7$. \begin{lemma} We have $s(G) = G + 7$. \end{lemma}"
    assert report(text).results[0].status == "unproved"


@pytest.mark.parametrize(
    ("words", "status"), [("For all numbers,", "proved"), ("The design is optimal among all weights", "unproved")]
)
def test_a_formula_that_only_qualifies_a_noun_does_not_settle_its_theorem(words, status):
    assert report(rf"\begin{{lemma}} {words} $2 a b \le a^2 + b^2$. \end{{lemma}}").results[0].status == status


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Let $X_t$ solve $dX_t = f(X_t) dt$.", "conditional"),
        (r"The flow is $\frac{\partial}{\partial t} X_t = -X_t$.", "conditional"),
        (r"Consider $\int_0^1 X_t \, \mathrm{d}t$.", "conditional"),
        (r"The constant $t$ gives the estimate $X_t$.", "conditional"),
        (r"The integer $t$ gives the estimate $X_t$.", "proved"),
    ],
)
def test_a_subscript_that_may_be_real_is_not_silently_whole(text, expected):
    step = r"t^2 (X_t - X_0)^2 \ge t (X_t - X_0)^2"
    assert verdict(text + r" We have \[ X_{1-t} \ge X_t. \]", step) == expected
