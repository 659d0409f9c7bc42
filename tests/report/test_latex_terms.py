"""Terms as LaTeX: they look as an author would type them, and they read back."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.printing.latex import escape, to_latex
from derive.readers.latex import Scope, parse, read_latex, readings
from derive.readers.text import read_text
from derive.terms import OO, PI, E, declare, identity, literal, make, named, number, variable
from derive.terms.spelling import latex_name

NAMES = declare({
    **dict.fromkeys(("a", "d", "e", "gamma", "Lhat", "w_star", "x_1", r"\tilde{y}'", "gap"), "real"),
    "T": "integer", "u": "vector", "w_hat": "vector", "A": "matrix", "Sigma": "psd", "f": "function", "s": "sequence",
    "X": "random",
})  # fmt: skip


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("sqrt(gamma*Lhat)/(1 - gamma)", r"\frac{\sqrt{\gamma \hat{L}}}{1 - \gamma}"),
        ("-2*a + (a/2)**(1/4)*3", r"-2 a + \left(\frac{a}{2}\right)^{1/4} \cdot 3"),
        ("w_star**2 + x_1**2", r"(w^*)^2 + x_{1}^2"),
        ("0 < norm(A @ u, 1) <= inner(u, w_hat)", r"0 < \|A u\|_1 \le \langle u, \hat{w}\rangle"),
        ("Sum(s[i]**2, (i, 1, T)) + a", r"\left(\sum_{i=1}^T s_i^2\right) + a"),
        ("Expect(X)**2", r"(\mathbb{E}[X])^2"),
        ("Smooth(f, gamma)", r"f \text{ is } \gamma\text{-smooth}"),
    ],
)
def test_appearance(text, latex):
    assert to_latex(read_text(text, NAMES)) == latex


def test_a_definition_is_folded():
    assert to_latex(named("Lhat", make("norm", NAMES["u"]), [NAMES["u"]]) ** 2) == r"\hat{L}(u)^2"


@pytest.mark.parametrize("name", [r"\input{secret}", "a}b", "50%", "$x$", "a__b", "^^5cinput"])
def test_a_name_cannot_inject_latex(name):
    assert latex_name(name) == rf"\text{{{escape(name)}}}"
    assert not {"$", "%"} & set(escape(name).replace(r"\$", "").replace(r"\%", ""))
    assert r"\input" not in latex_name(name)


@pytest.mark.parametrize(
    "latex",
    [
        r"\sup_{x \in K} |\langle x, u\rangle| + a",
        r"\Pr(X > t \mid Y) \approx O(n^{-1/2})",
        r"\sum_{i=1}^n \sum_{j=1}^n a_{ij} f_i(x, y)",
        r"\min\{\|w\|_* : w \in \mathbb{R}^d\}",
    ],
)
def test_opaque_operators_read_back(latex):
    def read(text):
        node = parse(text)
        return readings(node, Scope().infer([node]))[0].term

    assert read(to_latex(read(latex))) is read(latex)


def normal(term):
    """Equal for terms that differ only in association, in the place of signs and scalars, or in how they spell
    fractions, exp and a doubled absolute value."""
    if term.sort == "number" and (value := literal(term)) is not None:
        return ("factors", value < 0, (abs(value),), ())
    if term.op == "pow" and term.args[0] is E:
        return normal(make("exp", term.args[1]))
    if term.op == "abs" and term.args[0].op == "abs":
        return normal(term.args[0])
    if term.op in ("add", "and", "or"):
        parts = [normal(arg) for arg in term.args]
        return (term.op, *(inner for part in parts for inner in (part[1:] if part[0] == term.op else [part])))
    if term.op in ("neg", "mul", "matmul"):
        negative, scalars, shaped = term.op == "neg", [], []
        for arg in term.args:
            part = normal(arg)
            single = (False, (part,), ()) if arg.sort == "number" else (False, (), (part,))
            sign, numbers, others = part[1:] if part[0] == "factors" else single
            negative, scalars, shaped = negative ^ sign, [*scalars, *numbers], [*shaped, *others]
        if not negative and len(scalars + shaped) == 1 and isinstance((scalars + shaped)[0], tuple):
            return (scalars + shaped)[0]
        return ("factors", negative, tuple(sorted(scalars, key=repr)), tuple(shaped))
    return (term.op, term.data, *map(normal, term.args))


def of(op, *parts):
    return st.builds(lambda *args: make(op, *args), *parts)


INDEX, POINT = variable("i", "integer"), variable("z")


def constant(value):
    return lambda: value


def terms(depth):
    """Strategies for numbers, vectors, matrices and statements."""
    fractions = st.builds(Fraction, st.integers(1, 120), st.sampled_from([1, 1, -1, 2, 7])).map(number)
    numbers, vectors, matrices = (
        st.sampled_from([term for term in NAMES.values() if term.sort == sort])
        for sort in ("number", "vector", "matrix")
    )
    numbers = numbers | fractions | st.sampled_from([PI, E, make("index", NAMES["s"], NAMES["T"] + 1)])
    if not depth:
        return numbers, vectors, matrices, of("le", numbers, numbers)
    x, u, a, p = (st.deferred(constant(each)) for each in terms(depth - 1))

    def choice(ops, *parts):
        return st.sampled_from(ops.split()).flatmap(lambda op: of(op, *parts))

    def binding(bound, leaf, body):
        return of("lambda", st.just(bound), choice("mul add", st.just(leaf), body) | choice("mul", body, st.just(leaf)))

    summand, function = binding(INDEX, make("index", NAMES["s"], INDEX), x), binding(POINT, POINT, x)
    every = of("lambda", st.just(INDEX), of("le", st.just(make("index", NAMES["s"], INDEX)), x))
    return (
        st.one_of(
            numbers,
            choice("add mul div pow min binomial cov", x, x),
            choice("add mul", x, x, x),
            choice("neg sqrt abs floor ceiling exp log sin atan factorial expect variance", x),
            choice("norm norm1 norminf", u) | of("inner", u, u) | of("call", st.just(NAMES["f"]), x),
            choice("trace opnorm fronorm lambda_max", a),
            choice("sum product", summand, x, x) | of("integral", function, x, x),
            of("limit", function, x | st.just(OO)) | of("diff", function, x),
        ),
        vectors | of("add", u, u) | of("neg", u) | of("mul", x, u) | of("div", u, x) | of("matmul", a, u),
        st.one_of(
            matrices,
            choice("add matmul", a, a) | choice("transpose inv msqrt neg", a) | of("mul", x, a) | of("outer", u, u),
            of("add", a, st.just(identity())),
        ),
        st.one_of(
            choice("eq ne lt ge lesssim asymp independent", x, x) | of("eq", u, u) | of("loewner", a, a),
            choice("and or implies iff", p, p) | of("not", p) | of("forall", every, x, x),
            choice("lipschitz smooth strongly_convex", st.just(NAMES["f"]), x),
        ),
    )


@settings(max_examples=400)
@given(st.one_of(*terms(3)))
def test_what_is_written_reads_back(term):
    assert [normal(reading) for reading in read_latex(to_latex(term), Scope(NAMES))] == [normal(term)], to_latex(term)
