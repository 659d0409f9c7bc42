"""No proof may meet a counterexample. For a long run: DERIVE_CLAIMS=100000 pytest tests/search/test_differential.py"""

import os
import random
import time
from collections import Counter

from generated import generate

from derive.kernel.logic import Unsupported
from derive.numeric import Explorer
from derive.search.prover import Prover
from derive.terms import Claim, LimitError, make

COUNT, FIRST = int(os.environ.get("DERIVE_CLAIMS", 250)), int(os.environ.get("DERIVE_FIRST_CLAIM", 0))


def compare(claim):
    """What the prover says of a claim that it has not been told is false, and a point that contradicts it."""
    deadline = time.monotonic() + 2
    try:
        prover = Prover(claim)
        true = prover.truth(250, deadline)
        defined = true and prover.definedness(100, deadline)
        vacuous = true and claim.hypotheses and prover.conflict(40, deadline)
    except (Unsupported, LimitError):
        return "refused", None
    if not true:
        return "not proved", None
    if not defined:  # a hypothesis holds only where it is defined
        claim = Claim(claim.statement, (*claim.hypotheses, make("iff", claim.statement, claim.statement)))
    explorer, deadline = Explorer(claim), time.monotonic() + 2
    if vacuous:
        return "vacuous", explorer.satisfiable(0, deadline)
    fault = explorer.counterexample(0, deadline) or explorer.cross_check(12, 30, deadline).counterexample
    return "proved", fault or (defined and explorer.undefined_point(0, deadline))


def test_no_proof_meets_a_counterexample():
    outcomes, faults = Counter(), []
    for seed in range(FIRST, FIRST + COUNT):
        claim = generate(random.Random(seed))
        outcome, fault = compare(claim)
        outcomes[outcome] += 1
        if fault:
            faults.append((seed, outcome, claim, fault))
    print(outcomes)
    assert not faults
    assert outcomes["proved"] > COUNT / 5
