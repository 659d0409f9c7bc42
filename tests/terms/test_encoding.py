import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.readers.text import read_text
from derive.terms import FUNCTIONS, RELATIONS, InputError, declare, identity, named, opaque
from derive.terms.encoding import TermTable, read_terms

SCOPE = declare({"x": "real", "n": "dimension", "u": "vector[n]", "A": "matrix[n,3]", "S": "psd", "f": "convex"})
X = ["var", "x", "real", []]
U = [["num", 2, 1], ["var", "u", "vector", [0]]]


def test_terms_come_back_as_the_same_objects():
    texts = ["f(x) <= -pi/3 + 0.25", "norm(A.T @ u) < oo", "Sum(x**k, (k, 1, n)) > 0", "S @ S == 0", "inv(S) == S**0"]
    terms = [read_text(text, SCOPE) for text in texts]
    terms += [2 * identity(), named("L", SCOPE["x"] ** 2, [SCOPE["x"]]), opaque("g", [], "vector", SCOPE["u"].dims)]
    table = TermTable()
    places = list(map(table.add, terms))
    found = read_terms(json.loads(json.dumps(table.rows)))
    assert [found[place] for place in places] == terms


def test_a_shared_subterm_is_written_once():
    term, table = SCOPE["x"], TermTable()
    for _ in range(60):
        term = term * term
    assert table.add(term) == 60 and read_terms(table.rows)[-1] is term


@pytest.mark.parametrize(
    "rows",
    [
        {},
        [["neg", [0]]],
        [X, ["neg", [-1]]],
        [X, ["neg", [False]]],
        [X, ["no such operator", [0]]],
        [X, ["sqrt", [0, 0]]],
        [["num", 1, 0]],
        [["num", 0.5, 1]],
        [["var", "x", "complex", []]],
        [["var", "u", "vector", []]],
        [X, ["var", "u", "vector", [0]]],
        [*U, ["num", 3, 1], ["var", "S", "psd", [0, 2]]],
        [*U, ["add", [0, 1]]],
        [*U, ["opaque", "g", [], "vector", []]],
        [["unsized", []], ["neg", [0]]],
        [X, *(["neg", [place]] for place in range(5000))],
    ],
)
def test_an_ill_formed_table_is_refused(rows):
    with pytest.raises(InputError):
        read_terms(rows)


OPS = st.sampled_from(
    [*FUNCTIONS[:2], *RELATIONS, "pow", "mul", "lambda", "sum", "call", "min", "var", "zero", "named"]
)
FIELDS = st.recursive(st.integers(-1, 4) | st.sampled_from(["real", "matrix", None]), st.lists, max_leaves=4)


@settings(max_examples=300)
@given(OPS, st.lists(FIELDS, max_size=3) | st.lists(st.integers(0, 4), max_size=3).map(lambda args: [args]))
def test_any_row_gives_an_input_error_or_a_term_that_can_be_written_again(op, fields):
    with suppress(InputError):
        term = read_terms([*U, X, ["var", "S", "psd", [0, 0]], ["var", "f", "convex", []], [op, *fields]])[-1]
        table = TermTable()
        place = table.add(term)
        assert read_terms(table.rows)[place] is term
