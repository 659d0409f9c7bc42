"""A true claim beside a near miss. Both are written `hypothesis; hypothesis |- statement`."""

from math import inf

from derive.readers.text import read_claim
from derive.search.prover import Prover


def prover(kinds, text):
    """The kinds are written `x,y:vector a:real`."""
    groups = (group.split(":") for group in kinds.split())
    scope = {name: kind for names, kind in groups for name in names.split(",")}
    hypotheses, statement = text.split("|-")
    return Prover(read_claim(statement.strip(), scope, [h.strip() for h in hypotheses.split(";") if h]).prepared())


def check_twins(kinds, true, false):
    found = prover(kinds, true)
    proof = found.truth(12_000, inf)
    assert proof is not None
    assert not proof.rests_on
    assert found.definedness(3_000, inf)
    assert prover(kinds, false).truth(300, inf) is None
