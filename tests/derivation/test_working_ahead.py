"""Steps whose claims are decided ahead and side by side get the results that they get one by one."""

import pytest
import sympy as sp

from derive import Derivation
from derive.derivation import Checker
from derive.derivation.wording import located
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options

x, y = sp.symbols("x y", real=True)
OPTIONS = Options(instances=3, timeout=60)


class Recording(Service):
    def __init__(self, jobs):
        super().__init__(jobs)
        self.statements = []

    def submit(self, judge, task, options, rank=0):
        self.statements.append(task.statement)
        return super().submit(judge, task, options, rank)


@pytest.fixture(scope="module")
def steps():
    lemma = Derivation("", assume=y > 1).step("lemma", y**2 > y)
    proof = Derivation("")
    false = proof.step("false", x**2 > x)
    proof.step("twice blocked", x**2 + 2 > x, by=proof.step("blocked", x**2 + 1 > x, by=false))
    proof.step("shares a claim with a blocked step", x**2 + 1 > x, by=proof.cite("cited", x**2 > x))
    proof.step("instance", (x**2 + 2) ** 2 > x**2 + 2, by=lemma.at({y: x**2 + 2}))
    proof.step("out of range", x**2 > x, by=lemma.at({y: x}))
    proof.step("rests on an error", x**2 >= 0, by=proof.step("unread", "x +"))
    proof.calc("chain", 2 * x).le(x**2 + 1).lt(x**2 + 2)
    return proof.steps


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("order", [1, -1])
def test_the_results_are_the_same(steps, jobs, order):
    alone = [Checker(OPTIONS).check(step) for step in steps[::order]]
    assert {result.status for result in alone} == {"proved", "refuted", "blocked", "cited", "conditional", "error"}
    with Service(jobs) as service:
        checker = Checker(OPTIONS, service=service)
        checker.expect(steps[::order])
        assert [located(checker.check(step)) for step in steps[::order]] == list(map(located, alone))


def test_only_the_expected_steps_are_started_and_only_a_bounded_way_ahead():
    proof = Derivation("")
    steps = [proof.step(f"step {k}", f"{k} < {k + 1}") for k in range(200)]
    with Recording(1) as service:
        checker = Checker(OPTIONS, service=service)
        checker.expect(steps[::2])
        assert checker.check(steps[0]).ok
        assert 1 < len(service.statements) < 100
        assert all(checker.check(step).ok for step in steps[::2])
    assert service.statements == [step.statement for step in steps[::2]]


def test_a_long_line_of_blocked_steps_is_not_decided():
    proof = Derivation("")
    last = proof.step("false", "1 < 0")
    for k in range(100):
        last = proof.step(f"step {k}", f"{k} < {k + 1}", by=last)
    with Recording(1) as service:
        checker = Checker(OPTIONS, service=service)
        checker.expect(proof.steps)
        assert checker.check(last).status == "blocked"
    assert len(service.statements) < 30
