"""HiGHS, Clarabel and z3 only propose. Bad scaling does not lose a proof, and a failing solver costs only its turn."""

import sys
from unittest.mock import Mock

import pytest

from derive.verdicts.verdict import Options
from derive.verdicts.written import WrittenClaim, judge

AM_GM = "x**4 + y**4 + z**4 + 1 - 4*x*y*z"
SQUARES = "(x**2 - y*z)**2 + (y**2 - x*z + 1)**2 + (z**2 - x - y)**2 >= 0"
TRIANGLE = ("x + y > z", "y + z > x", "z + x > y")
FOR_Z3 = "x**2*y*(x - y) + y**2*z*(y - z) + z**2*x*(z - x) >= 0"


def verdict(claim, *hypotheses, effort=1):
    options = Options(timeout=60, instances=0, effort=effort)
    return judge(WrittenClaim(claim, dict.fromkeys("wxyz", "real"), hypotheses), options)


@pytest.fixture
def without_z3(monkeypatch):
    monkeypatch.setitem(sys.modules, "z3", None)


@pytest.mark.parametrize("scale", ["10**15", "10**40"])
def test_a_linear_programme_keeps_its_tiny_entries(without_z3, scale):
    facts = (f"x + y/{scale} <= z + w", f"z + 2*w <= x + y/{scale}/10 + 1", "w + x >= z", "z - x + w >= -2")
    assert verdict(f"7*y <= 5*{scale}", *facts).verdict == "proved"
    assert verdict(f"10*y <= 7*{scale}", *facts).verdict != "proved"


@pytest.mark.parametrize(
    "gap",
    [
        "10**30*(x**2 - y*z)**2 + (y**2 - x*z + 1)**2 + (z**2 - x - y)**2",
        f"{AM_GM} + 10**30*(w**4 - w**3 - w + 1)",
        f"{AM_GM} + 10**30*(13*x - 12*y)**2",
        f"{AM_GM} + (x - y)**2/10**30",
        "10**40*x**4 + y**4 + z**4 + 1 - 4*10**10*x*y*z",
    ],
)
def test_a_sum_of_squares_may_have_parts_of_any_size(without_z3, gap):
    assert verdict(f"{gap} >= 0", effort=2).verdict == "proved"


def test_a_strict_inequality_may_have_a_huge_part(without_z3):
    assert verdict(f"-1 < {AM_GM} + 10**30*(x - y)**2").verdict == "proved"


def test_a_huge_part_does_not_hide_a_small_failure(without_z3):
    assert verdict(f"{AM_GM} + 10**30*(x - y)**2 >= 1/10**12").verdict in ("refuted", "unknown")


def test_a_panic_in_clarabel_costs_only_that_attempt(monkeypatch):
    clarabel = pytest.importorskip("clarabel")
    pytest.importorskip("z3")
    solver = Mock(side_effect=type("PanicException", (BaseException,), {}))
    monkeypatch.setattr(clarabel, "DefaultSolver", solver)
    assert verdict(FOR_Z3, *TRIANGLE).rests_on == ("z3",)
    assert solver.called
    solver.side_effect = SystemExit
    with pytest.raises(SystemExit):
        verdict(SQUARES)


def test_derive_runs_without_clarabel_and_z3(monkeypatch, without_z3):
    monkeypatch.setitem(sys.modules, "clarabel", None)
    assert verdict(FOR_Z3, *TRIANGLE).verdict == "unknown"
    assert verdict("x**2 + y**2 >= 2*x*y").verdict == "proved"


def test_z3_stops_at_a_count_of_work(monkeypatch):
    z3 = pytest.importorskip("z3")
    check, reasons = z3.Solver.check, []

    def watched(solver):
        answer = check(solver)
        reasons.append(solver.reason_unknown())
        return answer

    monkeypatch.setattr(z3.Solver, "check", watched)
    monkeypatch.setattr("derive.search.backends.z3._STEPS_A_UNIT", 1)
    assert verdict(FOR_Z3, *TRIANGLE).verdict == "unknown"
    assert any("resource" in reason for reason in reasons)
