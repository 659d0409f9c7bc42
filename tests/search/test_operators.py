"""What the searches learn of an operator from its row and its rules, with no code of their own."""

import math

import numpy as np
import pytest
from twins import read

from derive.kernel.rules import RULES
from derive.kernel.theories import CLAUSES, load
from derive.search.general import operators
from derive.search.general.samples import _elementary
from derive.search.goal import ProofGoal
from derive.search.prover import Prover
from derive.terms import having

NEW_RULES = """
let x: real
let F: any bounded

rule jordan(sin(x))
    "Jordan's inequality."
    given x >= 0, x <= pi/2
    then sin(x) >= 2*x/pi

rule shafer(atan(x))
    "Shafer's inequality."
    given x >= 0
    then atan(x) >= 3*x/(1 + 2*sqrt(1 + x**2))

rule below_two(F(x))
    "It is bounded."
    then F(x) <= 2
"""


@pytest.fixture
def new_rules():
    before = set(RULES)
    load(NEW_RULES)
    operators.offered_rules.cache_clear()
    yield
    for name in RULES.keys() - before:
        del RULES[name], CLAUSES["rule", name]
    operators.offered_rules.cache_clear()


def offered(text):
    prover = Prover(read("x,y:real", text))
    prover.search.limit = 1000
    goal = ProofGoal(prover.search, prover.context, prover.statement)
    return {(lemma.proof.rule.name, str(*lemma.proof.args)) for lemma in operators.instances_at_values(goal, True)}


@pytest.mark.parametrize(
    ("text", "instances"),
    [
        ("0 <= x; x <= 1 |- sin(x) >= y", {("jordan", "sin(x)"), ("below_two", "sin(x)")}),
        ("|- sin(x) >= y", {("below_two", "sin(x)")}),
        ("|- tanh(x) >= y", {("below_two", "tanh(x)")}),
        ("|- exp(x) >= y", set()),
    ],
    ids=["premises hold", "premises fail", "a function with a meaning", "no rule"],
)
def test_a_rule_about_one_function_is_offered_at_its_values(new_rules, text, instances):
    assert offered(text) == instances


def test_an_offered_rule_is_used(new_rules):
    claim = read("x:positive", "|- atan(x) + 1 > 3*x/(1 + 2*sqrt(1 + x**2))")
    assert "shafer" in repr(Prover(claim).truth(700, math.inf).proof)


def test_rules_about_vectors_and_binders_are_left_to_their_theories():
    assert operators.offered_rules().keys().isdisjoint(having("norm", "binder", "relation"))


def test_a_function_that_numpy_lacks_is_sampled_by_arb():
    assert _elementary("erf")(np.array([0.0, 1.0])) == pytest.approx([0, math.erf(1)])
