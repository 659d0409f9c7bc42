"""Every step of the four main derivations has a near miss that is refuted, under the same hypotheses and premises."""

import math
from pathlib import Path

import pytest

from derive.derivation import Checker, load
from derive.numeric import Explorer
from derive.terms import Claim, make, number, rebuild
from derive.verdicts.verdict import Options, Verdict

FILES = [Path(__file__).parents[2] / "proofs" / f"{name}.py" for name in ("ols", "path", "flat", "balancing")]
STEPS = [step for file in load(FILES).files for step in file.steps if step.role in ("step", "link")]
REVERSED = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le"}


def slips(term):
    """The term with one minus sign dropped, one square cubed or one root lost. Definitions are left as they are."""
    if term.op in ("neg", "sqrt"):
        yield term.args[0]
    if term.op == "pow" and term.args[1] is number(2):
        yield term.args[0] ** 3
    for place, arg in enumerate(term.args if term.op != "named" else ()):
        for slip in slips(arg):
            yield rebuild(term, (*term.args[:place], slip, *term.args[place + 1 :]))


def twins(statement):
    """An order loses its fixed variables or its exponent. Anything else has a slip, and failing that is reversed."""
    if statement.op in ("lesssim", "asymp"):
        left, right, *fixed = statement.args
        yield make(statement.op, left, right if fixed else right**2)
    yield from slips(statement)
    if statement.op in REVERSED:
        yield make(REVERSED[statement.op], *statement.args)
    elif statement.op == "eq":
        left, right = statement.args
        yield make("eq", left, 2 * right if right.dims else right + 1)
    elif statement.op in ("and", "iff"):
        yield from (rebuild(statement, (*statement.args[:-1], twin)) for twin in twins(statement.args[-1]))


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.id)
def test_a_false_twin_is_refuted(step):
    """The numeric side alone picks the twin, so that the prover spends no time on slips that happen to be true."""

    def check(statement, **arguments):
        return Checker(Options(timeout=60, instances=0), edits={step: statement}, trust=True, **arguments).check(step)

    hypotheses = check(step.statement, decide=lambda claim, options: Verdict("proved")).claim.hypotheses
    explorers = {twin: Explorer(Claim(twin, hypotheses).prepared(), 0) for twin in twins(step.statement)}
    false = (twin for effort in range(3) for twin in explorers if explorers[twin].counterexample(effort, math.inf))
    assert check(next(false)).status == "refuted"
