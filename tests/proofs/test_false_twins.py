"""Every step of the four main derivations has a near miss that is refuted, under the same hypotheses and premises."""

from pathlib import Path

import pytest

from derive.derivation import Checker, load
from derive.terms import RELATIONS, make, number, rebuild
from derive.verdicts.verdict import Options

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
    """Slips first. A statement that has none, or only true ones, is reversed, or has one side doubled."""
    yield from slips(statement)
    if statement.op in REVERSED:
        yield make(REVERSED[statement.op], *statement.args)
    elif statement.op in RELATIONS:
        left, right, *fixed = statement.args
        yield make(statement.op, left, 2 * right if right.dims else right**2 + 1, *fixed)
    else:
        yield from (rebuild(statement, (*statement.args[:-1], twin)) for twin in twins(statement.args[-1]))


@pytest.mark.parametrize("step", STEPS, ids=lambda step: step.id)
def test_a_false_twin_is_refuted(step):
    options = Options(instances=0, effort=1)
    results = (Checker(options, edits={step: twin}, trust=True).check(step) for twin in twins(step.statement))
    assert any(result.status == "refuted" for result in results)
