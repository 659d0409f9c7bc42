import pytest
from arrays import SCOPE, holds_on_arrays

from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules
from derive.terms import make

VECTOR_NORMS = ["norm(u)", "norm(u, 1)", "norm(u, oo)"]
MATRIX_NORMS = ["opnorm(A)", "fronorm(A)"]
INSTANCES = [
    *((rules.triangle, model, "u", "a*v", "w") for model in [*VECTOR_NORMS, "H"]),
    *((rules.triangle, model, "A", "a*B") for model in MATRIX_NORMS),
    *((rules.no_norm, norm) for norm in VECTOR_NORMS + MATRIX_NORMS),
    *((rules.dual_vector, norm) for norm in VECTOR_NORMS),
    (rules.positive_norm, "norm(u - v, 1)", "u", "v"),
    (rules.minkowski, "a + b", "p + c"),
    (rules.hoelder, "u", "v"),
    (rules.vector_norms, "u"),
    (rules.matrix_norms, "A"),
    (rules.operator_bound, "norm(u)", "A", "B", "u"),
    (rules.operator_bound, "fronorm(B)", "A", "B", "H", "B"),
    (rules.operator_bound, "opnorm(B)", "A", "B"),
]


@pytest.mark.parametrize("instance", INSTANCES, ids=str)
def test_rule_on_arrays(instance):
    holds_on_arrays(*instance)


def test_the_operator_norm_does_not_bound_the_stretch_of_other_norms():
    with pytest.raises(NotApplicable):
        rules.operator_bound(make("norm1", SCOPE["u"]), SCOPE["A"], SCOPE["u"])
