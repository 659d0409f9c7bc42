"""Claims whose meaning is easy to get wrong: each has the verdicts that would be right."""

import pytest

from derive.printing.latex import to_latex
from derive.readers.latex import Scope, parse, readings
from derive.terms import DIMENSION, Claim, InputError, identity, make
from derive.verdicts.verdict import Options
from derive.verdicts.written import WrittenClaim, judge, looks_like_latex

NOT_PROVED = ("unknown", "refuted", "conditional")
NOT_REFUTED = ("unknown", "proved")


def verdict(kinds, text, effort=2):
    """Kinds are written `x,y:vector a:real`, and the claim `hypothesis; hypothesis |- statement`."""
    scope = {name: group.split(":")[1] for group in kinds.split() for name in group.split(":")[0].split(",")}
    hypotheses, _, statement = text.rpartition("|-")
    written = WrittenClaim(statement, scope, tuple(filter(str.strip, hypotheses.split(";"))), looks_like_latex(text))
    return judge(written, Options(timeout=60, instances=3, effort=effort))


def check(kinds, text, right):
    """Where `unknown` is right, a short search is enough: the wrong verdicts all came at once."""
    assert verdict(kinds, text, 0 if "unknown" in right else 2).verdict in right


@pytest.mark.parametrize(
    ("kinds", "text", "right"),
    [
        ("A:matrix[d,d]", "trace(A + Id) == trace(A) + trace(Id)", ["proved"]),
        ("A:matrix[d,d]", "trace(A + Id) == trace(A) + 2*trace(Id)", ["refuted"]),
        ("Q:orthogonal[3]", "fronorm(Q) == fronorm(Id)", ["proved"]),
        ("u:vector[d] n:natural", "trace(Sum(Id, (i, 1, n))) == n*d + 0*norm(u)", ["proved"]),
        ("u:vector[d]", "norm(u) == 1 |- inner(Id, 2*Id) == 2*d", ["proved"]),
        ("X:matrix[n,d]", "trace(X.T@X + Id) == fronorm(X)**2 + trace(Id)", ["error"]),
        ("X:matrix[n,d]", "trace(X.T@X + Id) == fronorm(X)**2 + trace(Identity(d))", ["proved"]),
        ("X:matrix[n,d]", "opnorm(X + Id@X) <= (1 + opnorm(Id))*opnorm(X)", ["proved"]),
        ("X:matrix[n,d]", r"\operatorname{Tr}(X^\top X + I_d) = \|X\|_F^2 + \operatorname{Tr}(I_d)", ["proved"]),
        ("X:matrix[n,d]", r"\operatorname{Tr}(I_n) = \operatorname{Tr}(I_d)", ["refuted"]),
        ("A:matrix[d]", "trace(Id) == d", ["proved"]),
        ("A:matrix[d]", r"\operatorname{Tr}(I) = d", ["proved"]),
        ("A:matrix[d]", r"\operatorname{Tr}(I_{2d}) = \operatorname{Tr}(I_d)", ["error"]),
        ("A:psd[d] n:natural", r"\operatorname{Tr}(I_n) = n", ["proved"]),
        (
            "A:psd[d] n:natural",
            r"\operatorname{Tr}(A + I) = \operatorname{Tr}(A) + \operatorname{Tr}(I_n)",
            ["refuted"],
        ),
        ("A:matrix", r"\operatorname{Tr}(A + I_3) = \operatorname{Tr}(A) + 3", ["proved"]),
        ("A:matrix", r"\operatorname{Tr}(I_p) = \operatorname{Tr}(I_q)", ["refuted"]),
        ("d:natural", r"\operatorname{Tr}(I_d) = d", ["proved"]),
        ("", r"\operatorname{Tr}(I_3) = 3", ["proved"]),
        ("A:matrix d:natural", r"\operatorname{Tr}(A + I_d) = \operatorname{Tr}(A) + d", ["proved"]),
    ],
)
def test_the_size_of_a_lone_identity(kinds, text, right):
    check(kinds, text, right)


@pytest.mark.parametrize(
    ("kinds", "text", "right"),
    [
        ("X,Y:random", "lesssim(X, Y); Expect(Y) == 0 |- Expect(X) <= 0", ["proved"]),
        ("X,Y:random", "lesssim(X, Y) |- lesssim(Expect(X**3), Expect(Y**3))", NOT_REFUTED),
        ("X,Y:random", "Implies(lesssim(X, Y), lesssim(Expect(X), Expect(Y)))", ["proved"]),
        ("X,Y:random", "lesssim(X, Y) |- Expect(X) <= Expect(Y)", ["refuted"]),
        ("a,b:sequence", "ForAll(lesssim(a[i], b[i]), (i, 1, 2)); b[1] + b[2] == 0 |- a[1] + a[2] <= 0", ["proved"]),
        (
            "a,b:sequence",
            "ForAll(lesssim(a[i], b[i]), (i, 1, 1)); ForAll(lesssim(a[i], b[i]), (i, 2, 2)); b[1] + b[2] == 0"
            "|- a[1] + a[2] <= 0",
            ["refuted"],
        ),
        ("a,b:real", "Implies(b > 0, lesssim(a, b)); Implies(b <= 0, lesssim(a, b)) |- lesssim(a, b)", NOT_PROVED),
        ("x,z:positive", "ForAll(lesssim(z*x, x, fixed=[z]), z)", NOT_REFUTED),
    ],
)
def test_an_order_has_one_constant_for_all_indices_and_outcomes(kinds, text, right):
    check(kinds, text, right)


def test_a_fixed_random_variable_keeps_its_law():
    claim = "lesssim(Expect(X**4), Expect(X**2)**2{})"
    assert verdict("X:random", claim.format(""), 1).verdict == "refuted"
    assert verdict("X:random", claim.format(", fixed=[X]"), 1).verdict in NOT_REFUTED


@pytest.mark.parametrize(
    ("kinds", "text", "right"),
    [
        ("", r"\lim_{x \to 0} \frac{\sin x}{x} = 1", ["proved"]),
        ("", r"\lim_{x \to 0} \frac{\sin x}{x} = 0", ["refuted"]),
        ("", r"\lim_{x \to 0} \frac{|x|}{x} \le 1", ["conditional"]),
        ("a:real", r"\lim_{x \to a} \lfloor x \rfloor \le a", ["conditional"]),
        ("", r"\lim_{x \to 0} \arctan(1/x) < \infty", NOT_PROVED),
        ("", r"\lim_{x \to 0} 1/x^2 = \infty", ["proved"]),
        ("", r"\lim_{x \to 0} 1/x = \infty", NOT_PROVED),
        ("", r"\lim_{x \to 0} x \log x = 0", ["proved"]),
        ("", r"\lim_{x \to 0^-} \frac{|x|}{x} = -1", ["proved"]),
        ("", "limit(Abs(x)/x, x, 0, '-') == -1", ["proved"]),
        ("", "limit(Abs(x)/x, x, 0, '+-')**2 == 1", ["conditional"]),
        ("y:real", "limit(1/x, x, 0/y) == oo", ["conditional"]),
        ("y:real", "limit(x + 0*log(y), x, oo) == oo", ["conditional"]),
    ],
)
def test_a_limit_must_exist(kinds, text, right):
    check(kinds, text, right)


@pytest.mark.parametrize(
    ("kinds", "text"),
    [
        ("", r"\sum_{i=1}^2 (-1)^i O(1) = 0"),
        ("X:random", r"\mathbb{E}[X] = 0 |- \mathbb{E}[O(1) X] = 0"),
        ("u,v:vector", r"u = v |- \nabla_u \|u\|^2 = \nabla_v \|u\|^2"),
        ("x,y:real", r"x = y |- \partial_x^2 (x y^2) = \partial_y^2 (x y^2)"),
        ("x:real f,g:function", r"f(x) = g(x) |- \mathbb{E}_{x \sim P}[f(x)] = \mathbb{E}_{x \sim P}[g(x)]"),
        ("x:real", r"x = 0 |- \operatorname{Var}_x(x^2) = \operatorname{Var}_x(x^3)"),
        ("x:random", r"x = 0 |- \Pr_{x \sim Q}[x > 1] = \Pr_{x \sim Q}[x > 2]"),
    ],
)
def test_an_operator_with_no_theory_sees_what_is_bound(kinds, text):
    check(kinds, text, ["unknown"])


def test_a_remainder_has_a_value_at_each_index():
    check("a:sequence", r"\forall i \in \{1, \dots, 2\}: a_i = O(1) |- a_1 = a_2", ["refuted"])


def test_a_partial_derivative_is_in_its_own_variable():
    check("x,y:real", r"x = y |- \partial_x (x y^2) = \partial_y (x y^2)", ["refuted"])


@pytest.mark.parametrize(
    "operator",
    [
        r"\inf_{x \in [-1, 1]} #",
        r"\min_{x \in \mathbb{R}} #",
        r"\sum_{x \in \{-1, 1\}} #",
        r"\int_{[-1, 1]} # \, dx",
        r"\liminf_{x \to -1} #",
        r"\mathbb{E}_{x \sim \operatorname{Normal}(0, 1)}[#]",
        r"\operatorname{argmin}_{x \in [-1, 1]} #",
    ],
)
def test_a_range_that_is_written_out_counts_and_not_the_declared_kind(operator):
    check("x:positive", f"{operator.replace('#', '|x|')} = {operator.replace('#', 'x')}", ["unknown", "refuted"])


def test_the_declared_kind_counts_where_the_range_is_only_a_bound():
    check("x:positive", r"\forall x \le 1: |x| = x", ["proved"])
    check("x:positive", r"\forall x \in [-1, 1]: |x| = x", ["refuted"])
    check("n:natural", r"\forall n \in [0, 1]: \lfloor n \rfloor = n", ["error"])


def test_equal_functions_still_give_equal_values():
    check("x:real", r"\mathbb{E}_{x \sim P}[(x + 1)^2] = \mathbb{E}_{x \sim P}[x^2 + 2x + 1]", ["proved"])


@pytest.mark.parametrize(
    ("kinds", "text", "right"),
    [
        ("X:random", r"X \sim \operatorname{Normal}(0, 1) |- \mathbb{E}[e^{X^2}] < \infty", ["unknown"]),
        ("X,Y:random", r"X \sim \operatorname{Cauchy}(0, 1); Y = X |- \operatorname{Var}(Y) \ge 0", ["unknown"]),
        ("X:random f:function", "Expect(f(X)) < oo", ["unknown"]),
        ("X:random f:convex", "Expect(f(X)) < oo", ["proved"]),
    ],
)
def test_what_may_be_unbounded_is_not_taken_as_bounded(kinds, text, right):
    check(kinds, text, right)


def test_a_null_set_may_move_with_the_point():
    """A uniform X avoids each z almost surely, and yet always has some value."""
    claim = "ForAll(X != z, z) |- Integral(1/(X - t)**2, (t, 0, 1)) < oo"
    assert verdict("X:random z:real", claim, 1).verdict == "unknown"


def test_a_bound_function_is_differentiable_where_a_free_one_need_not_be():
    gradient = "ForAll(Implies(ForAll(f(z) >= f(x) + {0}*(z - x), z), {0} == grad(f, x)), f)"
    supports = "ForAll(h(z) >= h(x) + {0}*(z - x), z)"
    given = "; ".join(form.format(slope) for form in (gradient, supports) for slope in "gk")
    kinds = "f,h:convex g,k,x,z:real"
    assert verdict(kinds, f"{given} |- g == k", 1).verdict in NOT_PROVED
    assert verdict(kinds, f"{given}; Differentiable(h) |- g == k").verdict == "proved"


def test_a_script_beside_a_name_that_the_reader_made_up():
    node = parse(r"\mathbb{E} \|\Sigma^{1/2} H\|_* \le \sum_{i \in S} \operatorname{Var}_i(a_i)")
    assert readings(node, Scope().infer([node]))[0].term.op == "le"


def test_a_lone_identity_is_printed_with_its_size():
    statement = verdict("X:matrix[n,d]", "trace(X.T@X + Id) >= trace(2*Identity(d))/2").claim.statement
    assert str(statement) == "trace(X.T @ X + Id) >= trace(2*Identity(d))/2"
    assert r"\operatorname{Tr}(2 I_{d})" in to_latex(statement)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("log(0)**2 >= 0", "defined nowhere: it would need 0 > 0"),
        ("Sum(1/k, (k, 0, n)) == 5", "defined nowhere: it would need ForAll(k != 0, (k, 0, n))"),
        ("x < 0 |- log(x)**2 + 1/y**2 >= 0", "defined nowhere: it would need x > 0"),
        ("log(x)**2 >= 0", "add the hypothesis x > 0"),
    ],
)
def test_a_hypothesis_that_cannot_hold_is_not_advised(text, words):
    assert words in repr(verdict("x,y:real n:natural", text))


def test_a_function_under_a_bound_index_is_neither_one_function_nor_its_gradient():
    scope = Scope().declare({"f_t": "function", "x": "real", "T": "natural"})
    [reading] = readings(parse(r"\sum_{t=1}^T f_t(x)"), scope)
    assert not reading.term.has("grad", "call")
    with pytest.raises(InputError, match="has a bound index"):
        readings(parse(r"\sum_{t=1}^T f_t'(x)"), scope)


def test_a_lone_identity_has_the_size_that_has_no_name():
    claim = Claim(make("eq", make("trace", identity(DIMENSION)), DIMENSION))
    assert claim.prepared() == claim
