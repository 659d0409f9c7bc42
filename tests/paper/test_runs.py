"""Running a paper's recursions shows slips that no proof would, and says nothing of steps that hold."""

import pytest
from checking import lemma, outcomes, paper_of, report

from derive.numeric import screen
from derive.paper.check.run import PaperChecker, listed_steps
from derive.readers.text import read_claim
from derive.terms import make, variable
from derive.verdicts.verdict import Options

AVERAGE = (
    r"Let $\beta \in (0, 1)$, let $g_t$ be real numbers, and define $v_0 = 0$ and"
    r" \[ v_t = \beta v_{t-1} + (1 - \beta) g_t . \]"
    r" Then \[ v_t - v_{t-1} = (1 - \beta) (g_t - v_{t-1}) . \] Unrolling the recursion,"
)
FIBONACCI = r"Define $F_0 = 0$, $F_1 = 1$ and \[ F_{n+1} = F_n + F_{n-1} . \] It follows that"


def test_a_step_that_holds_in_every_run_is_unknown_with_the_count():
    last = outcomes(FIBONACCI + r"\[ F_{n+1}^2 + F_n^2 = F_{2n+1} . \]")[-1]
    assert (last.verdict, last.message) == ("unknown", "held in 24 runs of the definitions")


def test_a_repair_that_holds_in_every_run_needs_no_proof():
    step = report(FIBONACCI + r"\[ F_{n+1}^2 - F_n^2 = F_{2n+1} . \]").steps[-1]
    assert (step.flag.evidence, step.flag.replacement) == ("worlds", "+ F_n^2")


def test_a_step_that_fails_where_its_neighbour_holds_is_flagged_with_no_repair():
    step = report(AVERAGE + r"\[ v_t = \sum_{i=1}^t \beta^i g_i . \]").steps[-1]
    assert (step.flag.evidence, step.flag.replacement) == ("worlds", None)
    assert step.outcome.suspicion.message.endswith("runs of the definitions, in all of which an earlier step holds")


@pytest.mark.parametrize(
    "text",
    [
        AVERAGE + r"\[ v_t = (1 - \beta) \sum_{i=1}^t \beta^{t-i} g_i . \]",
        AVERAGE + r" with all the inputs at one, \[ v_t = 1 - \beta^t . \]",
        AVERAGE.replace("$v_0 = 0$ and", "from a start at nought")
        + r"\[ v_t = (1 - \beta) \sum_{i=1}^t \beta^{t-i} g_i \]",
    ],
    ids=["right", "special inputs", "start in words"],
)
def test_a_run_that_the_text_does_not_determine_flags_nothing(text):
    assert not any(step.flag for step in report(text).steps)


def test_a_conclusion_is_corrected_to_what_its_proof_reaches():
    statement = r"Let $a, b > 0$ and $u \le a^2$. Then \[ u + 2 a b \le (a + b)^2 - 2 b^2 . \]"
    proof = r"\[ u + 2 a b \le a^2 + 2 a b = (a + b)^2 - b^2 . \]"
    [flag] = [step.flag for step in report(lemma(statement, proof)).steps if step.flag]
    assert flag.corrected.endswith("(a + b)^2 - b^2")


def test_a_step_that_is_checked_alone_is_flagged_as_in_a_whole_run():
    paper = paper_of(
        r"Let $r > 0$. \[ \int_0^\infty e^{-r u} du = \left[ \frac{e^{-r u}}{r} \right]_{u=0}^{\infty} = \frac{1}{r} \]"
    )
    checker, last = PaperChecker(Options(instances=0), jobs=0), listed_steps(paper)[-1]
    assert checker.check(paper).steps[-1].outcome.verdict == "suspect"
    assert checker.check(paper, [last]).steps[-1].outcome.verdict == "suspect"


def test_adverse_points_break_a_bound_that_random_ones_meet():
    claim = read_claim("x**2 + y**2 <= 10**4*c", dict.fromkeys("xyc", "positive"), ["c >= 1", "x <= 100*c"])
    assert screen(claim.hypotheses, [claim.statement]) == [(8, 0)]
    assert screen(claim.hypotheses, [claim.statement], points=2, adverse=True) == [(0, 2)]


def test_a_function_has_no_value_at_another_number_of_arguments():
    f, x = variable("f", "function"), variable("x")
    two, three = (make("call_several", f, *[x] * count) for count in (2, 3))
    assert screen([], [two <= two + 1, three <= three + 1]) == [(8, 0), (0, 0)]
