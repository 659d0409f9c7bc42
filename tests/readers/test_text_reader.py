from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.readers.text import read_claim, read_text
from derive.terms import InputError, LimitError, ShapeError, declare, show, substitute

SCOPE = declare(
    {"x": "real", "lambda": "positive", "u": "vector[n]", "X": "matrix[n,d]", "f": "convex", "a": "sequence"}
)


@pytest.mark.parametrize(
    ("text", "bracketed"),
    [
        ("-x**2", "-(x**2)"),
        ("2**x**2", "2**(x**2)"),
        ("2**-x", "2**(-x)"),
        ("x/2*lambda", "(x/2)*lambda"),
        ("0 < x <= 1", "And(0 < x, x <= 1)"),
        ("X.T @ u/2", "((X.T) @ u)/2"),
    ],
)
def test_precedence_is_pythons(text, bracketed):
    assert read_text(text, SCOPE) is read_text(bracketed, SCOPE)


def test_literals_are_exact():
    assert [read_text(text, {}).value for text in ("0.1", "1e-400")] == [Fraction(1, 10), Fraction(1, 10**400)]


def test_a_declared_name_wins():
    assert read_text("exp(E)", declare({"exp": "function", "E": "real"})).op == "call"


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("x^2 >= 0", 2, "write **"),
        ("x = 1", 3, "write =="),
        ("2 x > 0", 3, "write *"),
        ("lamda > 0", 1, "did you mean lambda"),
        ("Derivative(x**2, x) > 0", 1, "SymPy's Derivative is written diff"),
        ("(x + 1 > 0", 11, "expected ')'"),
        ("X @ u == 0", 3, "a matrix[n,d]) and u (a vector[n]"),
        ("u + x == 0", 3, "a vector[n], and x, a number"),
        ("Sum(a[i], i) > 0", 1, "(i, low, high)"),
        ("__import__('os') > 0", 1, "not declared"),
    ],
)
def test_an_error_has_a_place_and_a_cause(text, column, words):
    with pytest.raises(InputError) as caught:
        read_text(text, SCOPE)
    assert caught.value.offset + 1 == column
    assert words in caught.value.cause


@pytest.mark.parametrize(
    "text", ["1e999999999 > 0", "(" * 5000 + "x" + ")" * 5000, "x" + "/x" * 5000, "-" * 5000 + "x"]
)
def test_sizes_are_limited(text):
    with pytest.raises(LimitError):
        read_text(text, SCOPE)


def test_a_function_takes_one_shape_of_argument():
    with pytest.raises(ShapeError):
        read_claim("f(x) <= f(u)", {"f": "convex", "x": "real", "u": "vector"}).prepared()


def test_substitution_does_not_capture():
    scope = declare({"a": "sequence", "i": "integer", "k": "integer"})
    total = substitute(read_text("Sum(a[i + k], (i, 1, 3))", scope), {scope["k"]: scope["i"]})
    assert total.free == (scope["a"], scope["i"])


TOKENS = """x u X f a i n lambda 0 1 .5 ( ) ( ) [ ] , , + - * / ** @ .T == <= < = Id oo Sum ForAll limit diff
    norm inner inv Max And Not lesssim fixed Expect Prob Loewner grad trace outer Integral Independent"""


@settings(max_examples=500)
@given(st.lists(st.sampled_from(TOKENS.split()), max_size=12).map(" ".join) | st.text(max_size=8))
def test_any_text_gives_a_term_that_reads_back_or_an_error(text):
    try:
        term = read_text(text, SCOPE)
    except InputError as error:
        assert 0 <= error.offset <= len(text)
    else:
        assert show(read_text(show(term), SCOPE)) == show(term)
