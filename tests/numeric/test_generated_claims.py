"""Random claims: what is printed as a counterexample is one for NumPy too, and nothing in the language crashes."""

import pickle
import re
from random import Random

import numpy as np
import pytest
from formulas import EVERYTHING, PLAIN, claim, random_line, values

from derive.numeric import Explorer, screen
from derive.numeric.witnesses.slices import along


def msqrt(matrix):
    eigenvalues, vectors = np.linalg.eigh(matrix)
    return vectors @ np.diag(np.sqrt(np.maximum(eigenvalues, 0))) @ vectors.T


NUMPY = vars(np) | {
    "Abs": abs, "Max": max, "Min": min, "atan": np.arctan, "ceiling": np.ceil, "oo": np.inf, "E": np.e,
    "norm": np.linalg.norm, "fronorm": np.linalg.norm, "opnorm": lambda a: np.linalg.norm(a, 2), "inv": np.linalg.inv,
    "lambda_min": lambda a: np.linalg.eigvalsh(a)[0], "lambda_max": lambda a: np.linalg.eigvalsh(a)[-1], "msqrt": msqrt,
}  # fmt: skip


def gap(relation, point):
    """The right side less the left, and the error allowed to floats."""
    left, right = (eval(str(side), NUMPY, point) for side in relation.args)
    return right - left, 1e-6 * (1 + abs(left) + abs(right))


def could_be(truth, relation, point):
    difference, error = gap(relation, point)
    return not abs(difference) > error or truth == {
        "le": difference > 0,
        "lt": difference > 0,
        "ge": difference < 0,
    }.get(relation.op, relation.op == "ne")


def check_against_numpy(seed, count):
    rng, checked = Random(seed), 0
    for _ in range(count):
        stated = claim(line := random_line(rng, PLAIN))
        found = Explorer(stated).counterexample(0)
        if found is None or re.search(r"\.\.\.|\d{5}|\*\*", " ".join(values(found).values())):
            continue
        point = {name: np.array(eval(text, NUMPY), float)[()] for name, text in values(found).items()}
        with np.errstate(all="ignore"):
            assert could_be(False, stated.statement, point), (line, found.values)
            assert all(could_be(True, hypothesis, point) for hypothesis in stated.hypotheses), (line, found.values)
        assert point.get("p", 1) > 0 and point.get("q", 0) >= 0 and point.get("n", 0) >= 0
        if "S" in point:
            assert np.allclose(point["S"], point["S"].T) and np.linalg.eigvalsh(point["S"])[0] > -1e-9
        if "P" in point:
            assert np.allclose(point["P"].T @ point["P"], point["P"])
        if "Q" in point:
            assert np.allclose(point["Q"].T @ point["Q"], np.eye(len(point["Q"])))
        checked += 1
    return checked


def exercise(line, effort=0):
    stated = claim(line)
    explorer = Explorer(stated)
    found, undefined = explorer.counterexample(effort), explorer.undefined_point(effort)
    if found or undefined:
        assert explorer.satisfiable(0), line
    if found:
        along(stated, pickle.loads(pickle.dumps(found)))
    assert len(screen(stated.hypotheses, [stated.statement], points=2)) == 1
    assert explorer.evidence()
    return found is not None


def test_counterexamples_hold_up_in_numpy():
    assert check_against_numpy(0, 250) > 100


def test_the_whole_language_is_explored():
    rng = Random(0)
    assert sum(exercise(random_line(rng, EVERYTHING)) for _ in range(120)) > 20


@pytest.mark.slow
def test_the_whole_language_is_explored_with_more_effort():
    rng = Random(1)
    assert sum(exercise(random_line(rng, EVERYTHING), 1) for _ in range(300)) > 60
