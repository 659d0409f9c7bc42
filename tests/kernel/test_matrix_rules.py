import pytest
from arrays import SCOPE, holds_on_arrays

from derive.kernel.logic import psd, symmetric
from derive.kernel.normal.context import Context
from derive.kernel.rules import notation, rules
from derive.readers.text import read_text
from derive.terms import having

INSTANCES = [
    (rules.pair_with, "A @ u == v", "w"),
    (rules.cyclic_trace, "A", "B"),
    (rules.has_inverse, "A", "inv(A)"),
    (rules.above_definite, "H", "H + S"),
    (rules.injective, "A", "B"),
    (rules.injective, "A", "Id"),
    (rules.cancel_left, "A", "u", "v"),
    (rules.cancel_right, "A", "B", "B @ P"),
    (rules.root_squared, "H"),
    (rules.unique_root, "H @ H", "H"),
    (rules.roots_intertwine, "A @ A.T", "A", "A.T @ A"),
    (rules.roots_intertwine, "S", "u", "a"),
    *((rules.quadratic_form, "Loewner(H, S)", z) for z in ("u", "A")),
    *((rules.null_form, "H", z) for z in ("u", "A")),
    *((rules.weighted_cauchy_schwarz, "Loewner(H, S)", *pair) for pair in ("uv", "AB")),
    (rules.trace_of_product, "Loewner(H, S)", "Loewner(0, T)"),
    (rules.nonnegative_spectrum, "Loewner(A, S)"),
    (rules.root_order, "Loewner(H, S + H)"),
    (rules.inverse_order, "Loewner(H, V)"),
    *((rules.projection_bound, matrix) for matrix in "AP"),
    *((rule, "A") for rule in (rules.stretch, rules.gram_eigenvalue)),
    *((rule, matrix) for rule in (rules.rayleigh, rules.largest_size, rules.semidefinite) for matrix in "AH"),
    *((rule, "H") for rule in (rules.below_trace, rules.definite)),
    *((rules.attained, f"{op}(H @ H - H)", "H") for op in having("spectral")),
]


@pytest.mark.parametrize("instance", INSTANCES, ids=str)
def test_rule_on_arrays(instance):
    holds_on_arrays(*instance)


@pytest.mark.parametrize("op", having("spectral"))
def test_any_square_matrix_attains_its_extremes(op):
    holds_on_arrays(lambda extreme: rules.attained(extreme, notation.unit(SCOPE["A"])), f"{op}(A)")


@pytest.mark.parametrize(
    ("matrix", "is_symmetric", "is_psd"),
    [
        ("A.T @ S @ A + p*Id + outer(u, u)", True, True),
        ("inv(S + T)", True, True),
        ("msqrt(H)", True, True),
        ("H @ H", True, True),
        ("S - T", True, False),
        ("a*S", True, False),
        ("inv(H)", True, False),
        ("S @ H @ S", True, False),
        ("S @ T", False, False),
        ("inv(A)", False, False),
        ("A @ A", False, False),
        ("outer(u, v)", False, False),
    ],
)
def test_what_the_form_of_a_matrix_shows(matrix, is_symmetric, is_psd):
    term = read_text(matrix, SCOPE)
    context = Context().assume(points=term.free)
    assert (context.evident(symmetric(term)), context.evident(psd(term))) == (is_symmetric, is_psd)


@pytest.mark.parametrize(
    ("number", "nonnegative"),
    [
        ("trace(S @ T)", True),
        ("trace(A @ S @ A.T @ T)", True),
        ("inner(u - v, S @ (u - v))", True),
        ("trace(S @ T @ V)", False),
        ("trace(S @ H)", False),
        ("trace(A @ A)", False),
        ("inner(u, S @ T @ u)", False),
        ("inner(u, S @ v)", False),
    ],
)
def test_what_the_form_of_a_number_shows(number, nonnegative):
    term = read_text(number, SCOPE)
    assert Context().assume(points=term.free).evident(term >= 0) == nonnegative
