"""Arguments that span several steps: induction, cases, recurrences and events. Each has a twin that must not pass."""

import pytest
from checking import lemma, outcomes, report

CHECKED = ("proved", "follows", "conditional")


def status(text):
    return report(text).results[-1].status


def last(text):
    return outcomes(text)[-1].verdict


_HALVING = r"Let $a_1 = %s$ and $a_{t+1} = a_t / 2 + 1$. Then $a_t \le 2$ for all $t \ge 1$."


@pytest.mark.parametrize(
    "step",
    [
        r"If the claim holds for $t$, then \[ a_{t+1} = a_t / 2 + 1 \le 2 . \]",
        r"Suppose it holds for $t - 1$. Then \[ a_t = a_{t-1} / 2 + 1 \le 2 . \]",
        r"By the induction hypothesis, \[ a_{t+1} = a_t / 2 + 1 \le 2 . \]",
    ],
)
def test_an_induction_reaches_its_statement_only_from_a_true_base(step):
    proof = r"We use induction on $t$. " + step
    assert status(lemma(_HALVING % 1, proof)) in CHECKED
    assert status(lemma(_HALVING % 3, proof)) == "open"


def test_an_announced_goal_is_a_premise_once_its_induction_is_over():
    proof = (
        r"We show by induction that $a_t \le 2$ for $t \ge 1$. %s If it holds for $t$, then "
        r"\[ a_{t+1} = a_t / 2 + 1 \le 2 . \] %s"
    )
    statement, use = r"Let $a_1 = 1$, $a_{t+1} = a_t / 2 + 1$ and $T \ge 1$. Then $p \le q$.", r"So \[ 3 a_T \le 6 . \]"
    assert last(lemma(statement, proof % ("", use))) == "proved"
    assert outcomes(lemma(statement, proof % (use, "")))[0].verdict != "follows"


def test_cases_reach_their_statement_only_if_they_cover_it():
    statement = r"We have $f(x) \le g(x)$."
    proof = r"If $x \ge 0$, then \[ f(x) \le g(x) . \] %s \[ f(x) \le g(x) . \]"
    assert status(lemma(statement, proof % r"If $x < 0$, then")) == "follows"
    assert status(lemma(statement, proof % "Otherwise")) == "follows"
    assert status(lemma(statement, proof % r"If $x < -1$, then")) == "open"


def test_a_recurrence_is_unrolled():
    text = r"Let $c > 0$. For all $t$, \[ a_{t+1} \le c a_t . \] Hence \[ a_{n} \le c^{%s} a_0 . \]"
    assert last(text % "n") in CHECKED
    assert last(text % "n+1") not in CHECKED


def test_a_claim_for_a_range_is_used_only_in_that_range():
    text = r"For all $u > 0$ we have \[ f(u) \le 1 . \]" + "\n\n" + r"Next, \[ f(%s) + 1 \le 2 . \]"
    assert last(text % "3") == "follows"
    assert last(text % "-3") not in CHECKED


def test_a_named_event_gives_its_relations():
    text = r"Let $E := \{ |z| \le 1 \}$. " + lemma("%s $p \\le q$.", r"\[ z^2 \le 1 \]")
    assert last(text % "On $E$,") == "proved"
    assert last(text % "Always") not in CHECKED


def test_what_holds_by_chance_stays_so_in_later_steps():
    first = r"\begin{lemma}\label{a} %s $Z \le 1$. \end{lemma}"
    second = lemma(r"We have $\mathbb E[2 Z] \le 2$.", r"By \ref{a}, \[ 2 Z \le 2 . \]")
    assert status(first % "We have" + second) == "follows"
    assert status(first % r"With probability $1/2$," + second) == "conditional"


@pytest.mark.parametrize(
    ("words", "twin", "step"),
    [
        ("$u$ be a unit vector", "$u$ be a vector", r"\langle u, u \rangle = 1"),
        (r"$X$ have mean $\mu$", r"$X$ have mean $\mu$ given $Y$", r"\mathbb E[2 X] = 2 \mu"),
        ("$a$ be at most $b$", "$a$ be at most $b$ or $c$", r"a - 1 \le b"),
    ],
)
def test_words_say_what_a_formula_would(words, twin, step):
    assert last(rf"Let {words}. Then \[ {step} . \]") in CHECKED
    assert last(rf"Let {twin}. Then \[ {step} . \]") not in CHECKED


def test_a_reason_inside_a_display_is_a_premise():
    text = r"\begin{align} a + c &\le b + c \tag{%s $a \le b$} \end{align}"
    assert last(text % "since") == "follows"
    assert last(text % "unless") not in CHECKED


def test_capitals_commute_only_on_a_proviso_and_not_if_the_paper_transposes_them():
    step = r"Then \[ (A + B)^2 = A^2 + 2 A B + B^2 . \]"
    assert last(step.lower().replace("then", "Then")) == "proved"
    assert last(step) == "conditional"
    assert last(r"We have $C = A^\top B$. \section{Later} " + step) not in CHECKED


def test_a_term_that_the_paper_defines_means_its_definition():
    text = (
        r"We say that $f$ is $\rho$-tame if $|f(x)| \le \rho$ for all $x$. \section{Use} "
        r"Let $g$ be %s. Then \[ g(u) + g(v) \le 6 . \]"
    )
    assert last(text % "$3$-tame") == "proved"
    assert last(text % "$4$-tame") not in CHECKED
    assert last(text % "$3$-tame near $0$") not in CHECKED


def test_a_vector_on_a_set_is_its_projection():
    text = r"Let $S \subset [p]$. Then \[ \|h_S\|^2 %s \|h_{S^c}\|^2 = \|h\|^2 . \]"
    assert last(text % "+") == "proved"
    assert last(text % "-") not in CHECKED


@pytest.mark.parametrize(
    ("true", "false"),
    [
        (r"p(a \mid x) = \frac{p(x \mid a) p(a)}{p(x)}", r"p(a \mid x) = \frac{p(x \mid a) p(x)}{p(a)}"),
        (r"p(y) = \int p(y \mid z) p(z) dz", r"p(y) = \int p(z \mid y) p(z) dz"),
        (r"\sum_a \pi(a \mid s) c = c", r"\sum_{i=1}^N \pi(a_i \mid s) c = c"),
    ],
)
def test_densities_have_their_usual_meaning(true, false):
    assert last(rf"Then \[ {true} \]") == "conditional"
    assert last(rf"Then \[ {false} \]") not in CHECKED


def test_a_second_conclusion_keeps_the_condition_of_the_first():
    first = r"\begin{lemma}\label{a} If $x > 1$, then $f(x) \le 0$. In particular $g(x) \le 0$. \end{lemma}"
    text = first + r"Let $y %s 2$. By \ref{a}, \[ g(y) \le 1 . \]"
    assert last(text % ">") == "follows"
    assert last(text % "<") not in CHECKED


def test_a_quantifier_over_a_whole_statement_does_not_make_its_hypothesis_universal():
    assert last(lemma(r"Suppose that $f(x) \le 1$ for all $x$. Then $p \le q$.", r"\[ f(y) \le 2 \]")) == "proved"
    assert last(lemma(r"For all $x$, if $f(x) \le 1$ then $p \le q$.", r"\[ f(y) \le 2 \]")) not in CHECKED


@pytest.mark.parametrize("letter", "ij")
def test_a_hypothesis_for_every_index_is_not_met_at_one(letter):
    total = rf"\sum_{{{letter}=1}}^n a_{letter}^3"
    first = rf"\begin{{lemma}}\label{{a}} Suppose that $a_i > 0$ for all $i$. Then ${total} \ge c$. \end{{lemma}}"
    text = first + lemma("It is so.", rf"Suppose that $a_i > 0$ for %s $i$. By \ref{{a}}, \[ 1 + {total} > c . \]")
    assert last(text % "all") == "follows"
    assert last(text % "some") not in CHECKED
