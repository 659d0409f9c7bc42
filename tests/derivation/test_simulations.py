"""Each kind of evidence accepts a true fact at its stated rate, and rejects a false one."""

import pytest
import sympy as sp

from derive import Derivation, norm, variables
from derive.derivation import Checker
from derive.numeric import simulations as sim


def normal(rng, draws):
    return rng.standard_normal(draws)


def shifted(rng, draws):
    return 1 + rng.standard_normal(draws) / 10


def pairs_at(rate):
    """Facts that only just hold, each with a false neighbour."""
    return [
        (sim.follows(normal, sim.normal_cdf(), 500, rate), sim.follows(normal, sim.normal_cdf(2), 500, rate)),
        (
            sim.follows(lambda rng, k: rng.chisquare(5, k), sim.chi_squared_cdf(5), 500, rate),
            sim.follows(lambda rng, k: rng.chisquare(7, k), sim.chi_squared_cdf(5), 500, rate),
        ),
        (sim.rarely_exceeds(normal, 0, 1 / 2, 500, rate), sim.rarely_exceeds(normal, 0, 1 / 4, 500, rate)),
        (sim.has_mean(normal, 0, 500, rate), sim.has_mean(normal, 1 / 2, 500, rate)),
        (sim.is_near(shifted, 1 / 1.1, 0.1, 40, rate), sim.is_near(shifted, 2, 0.1, 40, rate)),
        (
            sim.lower_tail_within(normal, 1, lambda rng, k: normal(rng, k), 500, rate),
            sim.lower_tail_within(normal, 2, shifted, 500, rate),
        ),
        (sim.at_most(abs, lambda t: t**2, [0, 1, 2]), sim.at_most(abs, lambda t: t**2, [0, 1 / 2, 2])),
    ]


@pytest.mark.parametrize(("true", "false"), pairs_at(0.05))
def test_false_alarms_are_rare_and_the_wrong_variant_is_rejected(true, false):
    runs = [sim.weigh([true], {"wrong": false}, seed) for seed in range(60)]
    assert sum(not right.accepted for right, _ in runs) <= 8
    assert not any(wrong.accepted for _, wrong in runs)


def test_a_run_repeats_and_keeps_its_samples():
    evidence = [sim.follows(normal, sim.normal_cdf(), 100)]
    [first], [again], [other] = (sim.weigh(evidence, {}, seed) for seed in (0, 0, 1))
    assert first == again != other
    assert len(first.samples) == 100


RIGHT, WRONG = sim.has_mean(normal, 0), sim.has_mean(normal, 1)


@pytest.mark.parametrize(
    ("evidence", "variant", "status"),
    [
        (RIGHT, WRONG, "cited"),
        (WRONG, WRONG, "contradicted"),
        (RIGHT, RIGHT, "contradicted"),
        (sim.has_mean(lambda rng, k: [1.0], 1), WRONG, "error"),
        (sim.has_mean(lambda rng, k: 1 / 0, 1), WRONG, "error"),
        (sim.at_most(lambda t: float("nan"), abs, [1]), WRONG, "error"),
        (normal, WRONG, "error"),
    ],
)
def test_a_citation_is_never_more_than_cited(evidence, variant, status):
    citation = Derivation("").cite("a law", evidence=evidence, rejects={"a variant": variant})
    assert Checker().check(citation).status == status


n, t = sp.Symbol("n", integer=True, positive=True), sp.Symbol("t", positive=True)
G = variables("G", "vector", n)


@pytest.mark.parametrize(
    ("statement", "hypotheses", "status"),
    [
        (norm(G) >= sp.sqrt(n) - t, [], "cited"),
        (norm(G) >= sp.sqrt(n) + t, [], "contradicted"),
        (sp.log(t - n) <= norm(G), [], "contradicted"),
        (norm(G) >= sp.sqrt(n) - t, [t < 1], "error"),
        (norm(G) >= sp.Symbol("undrawn"), [], "error"),
        (None, [], "error"),
    ],
)
def test_the_cited_formula_itself_is_simulated(statement, hypotheses, status):
    evidence = sim.usually(lambda rng: {"G": rng.standard_normal(30), "t": 3})
    assert Checker().check(Derivation("").cite("a norm", statement, hypotheses, evidence=evidence)).status == status
