"""What authors type, beside a plain spelling of the same."""

import pickle

import pytest

from derive.readers.latex import Scope, parse, read_macros, readings, split
from derive.terms import InputError


def read(display, preamble=""):
    links = split(display, read_macros(preamble))
    assert links and [link.error for link in links] == [None] * len(links)
    scope = Scope().infer(link.node for link in links)
    return [readings(link.node, scope)[0].term for link in links]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        (r"\begin{array}{rcl} a &=& b \\ &\le& c \end{array}", r"a = b \le c"),
        (r"\left\{\begin{aligned} a &= b \\ c &= d \end{aligned}\right.", r"a = b, c = d"),
        (r"(P) \quad \begin{cases} a = b \\ c = d \end{cases}", r"a = b, c = d"),
        (r"\left.\begin{array}{l} a = b \\ c = d \end{array}\right\} \implies a = d", r"a = b, c = d, a = d"),
        (r"y = \left\{\begin{array}{ll} 1 & x > 0 \end{array}\right.", r"y = \begin{cases} 1 & x > 0 \end{cases}"),
        (r"y = \min_x \quad f(x)", r"y = \min_x f(x)"),
        (r"y = \mathop{\sum_{i=1}^n}_{i \ne j} a_i", r"y = \sum_{i=1, i \ne j}^n a_i"),
        (r"A = B \setminus \cup_{i=1}^n C_i", r"A = B \setminus \bigcup_{i=1}^n C_i"),
        (r"y = \mathbb{E}\left[\left. X \right| Y\right]", r"y = \mathbb{E}[X \mid Y]"),
        (r"y = \mathbb{E}[X \lvert Y]", r"y = \mathbb{E}[X \mid Y]"),
        (r"y = \Big| a \Bigg| \le \Big| b \Big|", r"y = |a| \le |b|"),
        (r"y = \mid a \mid + D(P \mid\mid Q)", r"y = |a| + D(P \| Q)"),
        (r"y = f(t) \big|_{t=0}", r"y = \left. f(t) \right|_{t=0}"),
        (r"2<u, v> = <v, u> + c", r"2 \langle u, v \rangle = \langle v, u \rangle + c"),
        (r"x \in ]0, 1[", r"x \in (0, 1)"),
        (r"x \in [0, 1[.", r"x \in [0, 1)"),
        (r"y = √(a+1) + √10", r"y = \sqrt{a+1} + \sqrt{10}"),
        (r"y = x^\top H^{-1/2\top} x", r"y = x^\top (H^{-1/2})^\top x"),
        (r"y = \mathbf{Pr}[A] + \mathbb{V}\mathrm{ar}(X) + det(B)", r"y = \Pr[A] + \operatorname{Var}(X) + \det(B)"),
        (r"\mbox{\boldmath$x$} = \text{\bf y}", r"\mathbf{x} = \mathbf{y}"),
        (r"y = \text{\ensuremath{\alpha}} + \text{\beta}", r"y = \alpha + \beta"),
        (r"y = \cancel{a} + b \rule{0pt}{2ex} \eqno (3)", r"y = a + b"),
        (r"y = a \rlap{\text{(by Jensen)}}", r"y = a"),
        (r"y &= a \\ & (\text{by the choice } z = 1) \\ &= b", r"y = a = b"),
        (r"y = a \ (\text{by Jensen})", r"y = a"),
        (r"y = \int f(x) \mu(dx) + c", r"y = \left(\int f(x) \mu(dx)\right) + c"),
        (r"y = \left\| \left. f \right|_{t} \right\|_2", r"y = \| (\left. f \right|_{t}) \|_2"),
        (r"S = \{ f : f(x) \le f(y) \ \forall x, y \in K \}", r"S = \{ f : \forall x, y \in K : f(x) \le f(y) \}"),
        (r"y = c \left. a + t \right|_{t=0}", r"y = c ((a + t) \big|_{t=0})"),
        (r"y = a. \quad \square", r"y = a"),
    ],
)
def test_a_habit_reads_as_its_plain_spelling(typed, plain):
    assert read(typed) == read(plain)


@pytest.mark.parametrize(
    ("package", "typed", "plain"),
    [
        ("physics", r"\dv{x} x^2 + \dv[2]{f}{x}", r"\frac{d}{dx} x^2 + \frac{d^2 f}{dx^2}"),
        ("physics", r"\pdv{f}{x}{y}", r"\frac{\partial^2 f}{\partial x \partial y}"),
        ("physics", r"2\qty(a + b) + \abs*{c} + \sin[2](x) + \exp{a+b}", r"2(a+b) + |c| + \sin^2(x) + \exp(a+b)"),
        ("physics", r"\ip{u}{v} + \int_0^1 x \dd{x}", r"\langle u, v \rangle + \int_0^1 x \, dx"),
        ("commath", r"2\del{a + b} + \od{f}{x} + \abs[2]{c}", r"2(a + b) + \frac{df}{dx} + |c|"),
        ("braket", r"\braket{u|v}", r"\langle u, v \rangle"),
        ("mathtools", r"\frac{\splitfrac{a}{+b}}{\cramped{c}}", r"\frac{a+b}{c}"),
        ("changes", r"a \added{+b} \deleted{+c} + \replaced{d}{e}", "a + b + d"),
    ],
)
def test_the_macros_of_a_package(package, typed, plain):
    assert read(f"z = {typed}", rf"\usepackage{{{package}}}") == read(f"z = {plain}")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\overset{*}{\eta}", r"\eta"),
        (r"\overset{*}{\eta}", r"\overset{\circ}{\eta}"),
        (r"\boldsymbol{\mathcal{X}}", r"\mathcal{X}"),
        (r"\widehat{\mathrm{Var}}(X)", r"\mathrm{Var}(X)"),
        (r"\sum_{i=1}^n i X_{(i)}", r"\sum_{i=1}^n i X_i"),
        (r"\sum_{i=1}^n i X_{(i)}", r"\sum_{i=1}^n i X_{[i]}"),
        (r"A \sharp_t B", r"A \sharp_s B"),
        (r"\text{(I)}", r"\texttt{a\_b}_t"),
        (r"|||x|||", r"\| |x| \|"),
        (r"A \times_1 B", r"A \times_2 B"),
        (r"\mathbf{prox}(x)", r"\mathbf{porx}(x)"),
    ],
)
def test_what_is_printed_apart_is_read_apart(one, other):
    [relation] = read(f"{one} = {other}")
    assert relation.args[0] is not relation.args[1]


def test_an_estimate_of_a_variance_is_no_factor():
    [relation] = read(r"\widehat{\mathrm{Var}}(X + Y) = 0")
    assert relation.args[0].op in ("call", "opaque")


def test_a_statement_in_square_brackets_counts():
    [relation] = read(r"y = \sum_{i=1}^n [x_i > 0]")
    assert "indicator" in [part.op for part in relation.walk()]


def test_a_transposed_tuple_is_a_column():
    [relation] = read(r"\mathbf{x} = (a, b)^\top")
    assert [side.sort for side in relation.args] == ["vector", "vector"]


@pytest.mark.parametrize("typed", [r"0 < a, b > 0", r"a = \begin{cases} b = c \end{cases}", r"|x|_2 = ||y||_{p=2}"])
def test_what_only_looks_like_a_habit_is_left(typed):
    assert len(read(typed)) == 1 + typed.startswith("0")


@pytest.mark.parametrize("typed", [r"a \text{\foo} b", r"\overset{i}{x}", r"a \rule{1cm}{1pt} b"])
def test_what_prints_something_unknown_is_refused(typed):
    with pytest.raises(InputError):
        parse(typed)


def test_guesses_that_clash_are_widened():
    node = parse(r"x^\top A x + B^\top x = \operatorname{Tr}(A x x^\top) + B^\top x")
    assert readings(node, Scope().infer([node]))[0].inferred == {"x": "vector", "A": "matrix", "B": "vector"}


def test_guesses_that_other_formulas_share_are_kept():
    node, other = parse(r"x^\top A x + B^\top x = \operatorname{Tr}(A x x^\top) + B^\top x"), parse(r"\|h\|")
    with pytest.raises(InputError, match="guessing that"):
        readings(node, Scope().infer([node], [other]))


def test_the_sorted_terms_of_a_declared_sequence_are_not_its_terms():
    scope = Scope().declare({"z": "sequence", "k": "natural"})
    assert readings(parse("z_{(k)}"), scope)[0].term is not readings(parse("z_k"), scope)[0].term


def test_a_bold_name_with_an_index_may_be_an_entry():
    node = parse(r"\|\mathbf{w}\| \ge \mathbf{w}_n - 1")
    assert readings(node, Scope().infer([node]))[0].inferred == {r"\mathbf{w}": "vector", r"\mathbf{w}_{n}": "real"}


@pytest.mark.parametrize("typed", [r"\mathbb{E}[X]^2", r"\log(x)^2"])
def test_in_a_document_a_power_after_a_lone_argument_is_on_the_result(typed):
    node = parse(typed)
    assert [reading.term.op for reading in readings(node, Scope().infer([node]))] == ["pow"]


def test_a_tree_reads_the_same_in_a_worker():
    node = parse(r"y = \int_E q(a, \mathrm{d}b) x^*")
    scope = Scope().infer([node])
    assert readings(pickle.loads(pickle.dumps(node)), scope) == readings(node, scope)
