"""Each kind of evidence finds its slip and corrects it, and says nothing once the correction is made."""

import json
import subprocess
from pathlib import Path

import pytest
from checking import lemma, report, verdicts

from derive.cli import main
from derive.paper.check.steps import FLAGS
from derive.paper.slips.records import REASONS, Evidence
from derive.paper.slips.reservations import DOUBTS

HEAD = "\\documentclass{article}\n"
CASES = r"\begin{cases} c & \text{if } 0 \le c \\ 0 & \text{otherwise} \end{cases}"
SQUARE = r"\[ (a + b)^2 = a^2 + 2ab + b \]"


def flags(text):
    return [step.flag for step in report(text).steps if step.outcome.verdict in FLAGS]


def held(text):
    return [step.outcome.suspicion.held for step in report(text).steps if step.outcome.suspicion]


def corrected(text, flag):
    """The text with the replacement at the spot."""
    lines, spot = (HEAD + text).splitlines(keepends=True), flag.spot
    start, end = (len("".join(lines[: line - 1])) + column - 1 for line, column in (spot[1:3], spot[3:]))
    whole = "".join(lines)
    assert whole[start:end] == flag.typed
    return (whole[:start] + flag.replacement + whole[end:]).removeprefix(HEAD)


def case(evidence, marked):
    """`<wrong|right>` marks the slip."""
    before, _, rest = marked.partition("<")
    wrong, right, after = rest.replace(">", "|", 1).split("|", 2)
    return pytest.param(evidence, before + wrong + after, before + right + after, id=marked[-60:])


@pytest.mark.parametrize(
    ("evidence", "wrong", "right"),
    [
        case("repair", r"\[ \|a - b\|^2 + f(a) = \|a\|^2 <+|-> 2 \langle a, b \rangle + \|b\|^2 + f(a) \]"),
        case("repair", r"For $c \gt 0$, \[ \|a + b\|^2 \le (1 + c) \|a\|^2 + (1 <-|+> c^{-1}) \|b\|^2 \]"),
        case("repair", r"Let $s(u) = 1/(1 + e^{-u})$. Then \[ s'(u) = s(u) (1 <+|-> s(u)) \]"),
        case("repair", r"\[ (a + 1)(a + 2) = a^2 + 3a <-|+> 2 \]"),
        case("repair", r"\[ (a + b)^2 = a^2 + 2ab + <b|b^2> \]"),
        case("repair", r"\[ (a + b)^2 = a^2 + <4|2>ab + b^2 \]"),
        case("repair", r"\[ a^2 + 2ab + b^2 - a^2 + 2ab - b^2 = <2|4>ab \]"),
        case("repair", r"\[ \sum_{t=1}^T (d_t - d_{t+1}) = d_1 - d_<T|{T+1}> \]"),
        case("repair", r"\[ \|u + v\| <\ge|\le> \|u\| + \|v\| \]"),
        case("repair", r"\[ (p + q)(r + s) = pr + ps + qr + q<q|s> \]"),
        case("repair", r"\[ (v v' - w')^2 = (v v')^2 + (<w|w'>)^2 - 2 v v' w' \]"),
        case("repair", r"We get \[ 3x + 2 = 7x - y . \] Hence \[ 3x - 7x = -y <+|-> 2 . \]"),
        case("repair", "\\newcommand{\\w}{w^*}\n" r"\[ (\w - c)(\w + c) + c = \w \w - c^2 + <2c|c> \]"),
        case("brackets", r"Put \[ y = \left( a + b <(c - d|(c - d)> \right) . \]"),
        case("repair", r"\[ \left[ \frac{t^3}{3} + t \right]_{t=0}^{b} = \frac{b^3}{<2|3>} + b \]"),
        case(
            "repair",
            r"Define \[ h(u, v) = c u v + 2 v + u . \] So \[ \frac{\partial h(u, v)}{\partial v} = 2 + c <v|u> \]",
        ),
        case(
            "repair",
            r"\[ c \lVert u - v \rVert + c \lVert v - w \rVert \le"
            r" <c|2 c> \lVert u - v \rVert + c \lVert u - w \rVert \]",
        ),
        case(
            "repair",
            r"Let $\lVert g \rVert_\infty \le G$. Then \[ \frac{1}{n} \langle g, h \rangle \le \frac{1}{n} \lVert g"
            r" \rVert_\infty \lVert h \rVert_<2|1> \le \frac{G}{n} \lVert h \rVert_1 \]",
        ),
        case(
            "repair",
            r"Let $h \in \mathbb{R}^p$, $X \in \mathbb{R}^{n \times p}$, $w \in \mathbb{R}^n$. For the columns $X_j$,"
            r" \[ w^\top X h = \sum_{j=1}^<n|p> (X_j^\top w) h_j \]",
        ),
        case("binding", r"Put \[ y_i = \sum_j a_{ij} x_j \] and \[ z_i = c + \sum_j b_{ij} x_<i|j> . \]"),
        case("binding", r"Put \[ F_k = \sum_{i=1}^k \hat p_<k|i> . \]"),
        case(
            "twin",
            r"Let $v$ be a field, and $v_j(x + h) - v_j(x) + c$ small. Put \[ r = v_j(x + h) - <v|v_j>(x) + c . \]",
        ),
        case("brackets", r"Put \[ y = g(h(x))<)|> . \]"),
        case("binding", r"Put \[ s = \sum_{j=1}^m w_<k|j> . \]"),
        case("binding", r"Put \[ r = \lim_{<n|k> \to \infty} \frac{c_{k+1}}{c_k} . \]"),
        case("binding", r"Put \[ G(x) = \int_0^x g(u) \, d<x|u> . \]"),
        case("binding", r"Put \[ m = \sum_{x \in A} p(x) <dx|> . \]"),
        case("binding", r"Put \[ c = \sum_{t=0}^\infty \rho^<j|t> y_t . \]"),
        case("binding", r"Put \[ l = \sum_{i=1}^n y_i z_i - \sum_{i=1}^n \log <y|y_i> . \]"),
        case("binding", r"Given $u(t)$, put \[ u(x) = 2 \sin(\pi <t|x>) . \]"),
        case("binding", r"Put \[ q(x \mid z) = \mathcal{N}(<z|x>; m(z), 1) . \]"),
        case("pattern", r"Put \[ s = a_1 x_1 + a_2 x_2 + \dots + a_n <X|x>_n . \]"),
        case("pattern", r"Put \[ s = a_1 x_1 + \dots + a_n <x|x_n> . \]"),
        case("pattern", r"Put \[ v = (b_1, b_<1|2>, \dots, b_n) . \]"),
        case("pattern", r"Then \begin{align*} F &\le G + H \\ &<\ge|\le> K + H \\ &\le M \end{align*}"),
        case("twin", r"Put \[ h = g(\mathbf{w}) + k(\mathbf{w}) + l(<w|\mathbf{w}>) . \]"),
        case("twin", r"Put \[ h = g(a_T + <M|N>_T) + k(N_T + a_T) + N_H . \]"),
        case("twin", r"Put \[ h = p(x) u + p(x) v + p(<z|x>) w . \]"),
        case("twin", r"Put \[ h = g(u; \Sigma) + k(u; \Sigma) + l(u; <\sigma|\Sigma>) . \]"),
        case("twin", r"Put \[ h = g(a + u - <y|y_t>) - c g(a + u - y_t) + k(u - y_t) . \]"),
        case("malformed", r"Take $\eta > 0$. Put \[ h = u - <eta|\eta> v . \]"),
        case("malformed", r"Put \[ h = c <e|e^>{-c u} . \]"),
        case("malformed", r"Put \[ H = <A^-1|A^{-1}> B . \]"),
        case("malformed", r"Given $a_{ij}$, put \[ h = 2 <a_ij|a_{ij}> . \]"),
        case("malformed", r"Put \[ h = u <+ +|+> v . \]"),
        case("binding", r"Put \[ m = \int_0^1 w(u) g(u)<|\,du> . \]"),
        case("binding", r"Put \[ c_{ij} = a_<k|i> b_j . \]"),
        case("binding", r"Put \[ s_t = \sum_{j=1}^t w_<t|j> . \]"),
        case("pattern", r"Put \[ v = \begin{bmatrix} y_1^k \\ \vdots \\ <u|y>_n^k \end{bmatrix} . \]"),
        case("brackets", r"Put \[ y = g[h(x) + 1<)|]> . \]"),
        case("malformed", r"Put \[ s = <\sum|\sum_>{j=1}^m w_j . \]"),
        case("malformed", r"Put \[ s = \sum_{j=<o|0>}^m w_j . \]"),
        case("malformed", r"Put \[ s = \int_<-\infty|{-\infty}>^0 g(u) du . \]"),
        case("malformed", r"Put \[ s = F <= =|=> G . \]"),
        case("binding", r"Put \[ s = \sum_{i=1}^n u_i + \sum_{<p|i>=1}^n v_i w_i . \]"),
        case("binding", r"Put \[ y_n = \sum_{<n|k>=0}^N c_k z^{nk} . \]"),
        case("binding", r"Put \[ y_j = 2 u_j + v_j, \quad <i|j> = 1, \dots, m . \]"),
        case("binding", r"Put \[ G(z) = \int_0^<u|z> g(u) \, du . \]"),
        case("binding", r"So \[ P = \int_c^\infty g(u) \, du = 1 - G(<u|c>) . \]"),
        case("binding", r"Put \[ k(x; \alpha) = <\eta|\alpha>^2 g(x) + 1 . \]"),
        case("binding", r"Put \[ q(x \mid z) = \mathcal{N}(x; m(z), s(<x|z>)) . \]"),
        case("malformed", r"Put \[ h = 2 x_1 + 3 <x2|x_2> . \]"),
        case("binding", r"Put \[ s = \sum_{j=<j|1>}^m w_j . \]"),
        case("binding", r"Given $u(x, t)$, put \[ u(x, 0) = 2 \sin(\pi <t|x>) . \]"),
        case("pattern", r"Put \[ y = b_0 + b_<2|1> u + b_2 v + b_3 u v . \]"),
        case("twin", r"Put \[ h = \omega + \omega^2 g(<w|\omega>) . \]"),
        case("twin", r"Put \[ h = g(y_s) + k(y_s)(y_s - <s|y>^*) + g(y^*) + 2 k(y_s)(y_s - y^*) . \]"),
        case(
            "restatement",
            r"So \[ F = \lim_n g(u_n) = g(\lim_n u_n) = g(u_0) + u_1 \] and"
            r" \[ G = \lim_n g(v_n) = g(\lim_n <u|v>_n) = g(v_0) + v_1 . \]",
        ),
        case("sizes", r"If $A$ is in $\mathbb{R}^{m \times k}$, $b \in \mathbb{R}^m$, put \[ z = <A|A^\top> b . \]"),
        case(
            "sizes",
            r"Let $H \in \mathbb{R}^{k \times d}$. Put \[ S := H P H^\top + R \] and \[ K := P <H|H^\top> S^{-1} . \]",
        ),
        case("sizes", r"Let $A \in \mathbb{R}^{m \times k}$, $b \in \mathbb{R}^m$. Put \[ z = <A|A^\top> b . \]"),
        case("counterexample", r"This makes $3 \times 4 = <13|12>$ cases."),
        case(
            "restatement",
            r"Then \[ F + \frac{2 \eta L^2}{n + 1} \le G + \frac{<3|2> \eta L^2}{n + 1}"
            r" \le H + \frac{2 \eta L^2}{n + 1} \]",
        ),
        case(
            "restatement",
            lemma(r"\[ R_T \le \frac{8 K \log T}{g} \]", r"Thus \[ R_T \le W \le \frac{<6|8> K \log T}{g} . \]"),
        ),
        case(
            "restatement",
            lemma(r"\[ R_T \le \frac{K \log T}{<4|2> g} \]", r"Thus \[ R_T \approx W \le \frac{K \log T}{2 g} . \]"),
        ),
        case(
            "scaling",
            lemma(
                r"Let $f$ be $L$-smooth. Then \[ f(y) \le f(x) + \langle \nabla f(x), y - x \rangle"
                r" + \frac{L}{2} <\lVert y - x \rVert|\lVert y - x \rVert^2> + r . \]",
                "",
            ),
        ),
    ],
)
def test_a_slip_is_found_and_corrected(evidence, wrong, right):
    [flag] = flags(wrong)
    assert flag.evidence == evidence
    assert corrected(wrong, flag).replace(" ", "") == right.replace(" ", "")
    assert flags(right) == []


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        (r"Put \[ s = \sum_{i=1}^n \sum_{j=1}^n a_{ij} - \sum_{i=1}^n a_{ij} . \]", "j"),
        (r"Then \[ F \le c \cdot (g(u) - g(u)) . \]", "g(u)"),
        (r"Put \[ D = \sum_x p(x) \log \frac{p(x)}{p(x)} . \]", "p(x)"),
        (r"Put \[ h = \frac{1}{|u - v} . \]", "|"),
        (r"Put \[ h = \langle u, v + 2 . \]", r"\langle"),
        (r"Put \[ h = \frac{d g}{\partial u} . \]", r"\frac{d g}{\partial u}"),
        (r"Then \[ F \le G + \|u - u\| . \]", "u"),
        (rf"Put \[ h(u) = {CASES} \]", CASES),
        (r"Put \[ s = F + G = H = \] and go on.", "="),
        (r"Put \[ h = \frac{\partial^2 g}{\partial u} . \]", r"\frac{\partial^2 g}{\partial u}"),
        (r"Put \[ h = \frac{(u - a + b)(u - a + b)}{v} . \]", "(u - a + b)"),
    ],
)
def test_a_slip_with_no_one_correction_is_marked(text, typed):
    assert [(flag.typed, flag.replacement) for flag in flags(text)] == [(typed, None)]


def test_a_step_that_is_true_in_spite_of_its_slip_is_flagged():
    [flag] = flags(r"Then \[ |a - b| + |b - c| + |u - v| \ge |a - c| + |v - v| . \]")
    assert (flag.evidence, flag.typed) == ("malformed", "v")


def test_a_name_with_two_values_is_marked():
    [flag] = flags(r"Put \begin{align*} m_1 &= a + u, \\ m_1 &= a + v . \end{align*}")
    assert (flag.evidence, flag.typed, flag.replacement, flag.spot.column) == ("restatement", "m_1", None, 37)


@pytest.mark.parametrize(
    "text",
    [
        r"Put \[ I = [0, 1) \cup (2, 3] . \]",
        r"Put \[ I = (0, 1] \cup [2, 3) . \]",
        r"Put \[ h = \frac{\partial g}{\partial \sigma^2} + \frac{\partial^2 g}{\partial u \partial v} . \]",
        r"Put \[ m = \int_0^\infty \int_x^\infty d\hat F(t) \, dx . \]",
        r"Put \[ \ddot{\mathbf r} = -\frac{\mathbf r}{r^3} . \]",
        r"Put \[ s = \sum_{i=1}^n \sigma^2 . \]",
        r"Put \[ s_j = \sum_{i=1}^n w_j . \]",
        r"Put \[ m = \int f(x) \, d\mu . \]",
        r"Write $g(k)$ if it is free of $a$. Now put \[ g(a, z) = 2 h(z - k) . \]",
        r"Put \[ p = \Pr(X_1 = x_1, \dots, X_n = x_n) . \]",
        r"Put \[ r = V^*(s) - Q^*(s, a) + V^*(t) . \]",
        r"Let $A \in \mathbb{R}^{m \times k}$, $b \in \mathbb{R}^m$. Put \[ z = b A . \]",
        r"Put \[ u = \Big|\det\Big(\frac{d}{dz} g(z) \bigg{|}_{z = a}\Big)\Big| . \]",
        r"Put \[ r = y_j / \sum_{j'=1}^m y_{j'} . \]",
        r"Put \[ r = \sum_{y \in Y} y_j \frac{P(y)}{\sum_{j'=1}^m y_{j'}} . \]",
        r"Put \[ y_i = \sum_j a_{ij} x_j \] and \[ z_i = \sum_j a_{ij} (x_j - x_i) . \]",
        r"Put \[ v = \frac{9}{n^2} \] and \[ s = \frac{B}{n^2} + \frac{t}{p n - 1} \] so \[ p t \le \frac{d}{n} \]",
        r"Put \[ s = \sum_{t=1}^n \bar x_n . \]",
        r"Then \[ s = \sum_{t=1}^n \eta_n = n \eta_n . \]",
        r"Let $A \in \mathbb{R}^{m \times k}$, $b \in \mathbb{R}^m$, and $m = k$. Put \[ z = A b . \]",
        r"Put \[ y = f(\underbrace{g(x}_{= z})) . \]",
        r"Two coordinates $x_i, x_j$ keep their sum. Put \[ x_i = c - x_j . \]",
    ],
)
def test_what_only_looks_odd_is_left_alone(text):
    assert held(text) == []


@pytest.mark.parametrize(
    ("reason", "text"),
    [
        ("one-sided", r"Put \[ f = \left\{ x + 1 \right. \]"),
        ("continued", r"Put \[ y = (a + b \] \[ z = c + d) \]"),
        ("unread-part", r"Put \[ y = (a + b \closing \]"),
        ("averaged", r"Put \[ m = \sum_{i=1}^n y_i - \sum_{i=1}^n z_i = n \mathbb{E}[y_i] . \]"),
        ("rewritten", r"So \begin{align*} r &= e (l - c) \\ r &= \frac{l}{1 + c} \end{align*}"),
        ("loosened", r"Then \[ \frac{a^2}{b^2 + 1} \le \frac{1}{b^2 + 1} + a^2 - b^2 . \]"),
        ("unfelt", r"Then \[ (a + b) f(-x) = a f(x) + b f(x) . \]"),
        (
            "unread-condition",
            lemma(r"Let $u \perp v$.", r"So \[ \|u - v\|^2 = \|u\|^2 - \langle u, v\rangle + \|v\|^2 \]"),
        ),
        (
            "unmet",
            r"Let $Q \in \mathbb{R}^{m \times r}$, $b \in \mathbb{R}^m$, with $Q^\top Q = I$."
            r" Then \[ Q (Q^\top Q)^{-1} Q^\top b = Q Q^\top b \]",
        ),
        (
            "trivial",
            r"So \[ f(\mathbf{x}) = \frac{1}{n} \sum_{i=1}^n f_i(\mathbf{x}) . \] The gradient is"
            r" \[ \nabla f(\mathbf{x}) = \frac{1}{n} \sum_{i=1}^n \nabla f_i(\mathbf{x}) . \]",
        ),
        ("condition", r"Setting the derivative to zero, \[ (a + b) c - a c + b c = 0 \]"),
        ("variant", r"We have \[ u + v = 2 a + b \] and, similarly, \[ u - v = 2 a + b \]"),
        ("range", r"For a small step, \[ \|u + \eta v\|^2 \le 2 \|u\|^2 + 2 \eta \|v\|^2 \]"),
        ("cancelled", r"Then \[ (a + b)^2 + c^2 - c d = a^2 + 2 a b + b^2 \]"),
        ("reused", r"Put $y = (a + b)^2$. In the second example, \[ y = a^2 - 2 a b + b^2 \]"),
        ("ambiguous", r"With $Q^\top Q = I$, suppose that \[ Q (Q^\top Q)^{-1} Q^\top b = Q Q^\top b . \]"),
        ("not-claimed", r"It is not true that \[ s = \sum_{j=1}^m w_k . \]"),
        ("ok", "% derive: ok\n" + SQUARE),
    ],
)
def test_each_reason_to_hold_back_is_named(reason, text):
    assert flags(text) == [] and set(held(text)) == {reason}


def test_the_manual_explains_each_reason_and_each_kind_of_evidence():
    manual = (Path(__file__).parents[2] / "docs/slips.md").read_text("utf-8")
    assert {*DOUBTS} <= {*REASONS}
    assert [name for name in (*REASONS, *Evidence) if f"| `{name}` |" not in manual] == []


def test_a_slip_in_the_middle_of_a_chain_gives_one_flag():
    [flag] = flags(r"\[ (a + b)^2 + c = a^2 + 3ab + b^2 + c = (a - b)^2 + 4ab + c \]")
    assert (flag.typed, flag.replacement) == ("3", "2")
    assert flag.corrected == "(a + b)^2 + c = a^2 + 2ab + b^2 + c"


def test_a_sum_in_another_arithmetic_is_no_slip():
    assert flags(r"Working modulo 5, $3 \times 4 = 2$ here.") == []


@pytest.mark.parametrize(
    ("sum_", "is_slip"),
    [
        ("3600 = 278", False),
        ("3600 = 280", False),
        ("3600 = 277", True),
        ("3600 = 300", True),
        ("6400 = 157", True),
        ("8000 = 130", True),
    ],
)
def test_a_number_that_is_rightly_rounded_is_no_slip(sum_, is_slip):
    formula = rf"1000 \cdot 1000 / {sum_}"
    assert len(flags(rf"This makes ${formula}$ cases, and \[ {formula} . \]")) == 2 * is_slip


def test_a_spot_outside_its_step_is_shown_in_its_own_row():
    [flag] = flags(r"\begin{align} \min_x & \sum_{i=i}^n x_i^2 \\ \text{s.t.} & \quad l \le x \end{align}")
    assert flag.corrected == r"\min_x \sum_{i=1}^n x_i^2"


def test_one_comment_silences_one_flag():
    assert verdicts("% derive: ok\n" + SQUARE + "\n" + SQUARE.replace("a", "c")) == "open suspect"
    assert flags("% derive: ok\n" r"This makes $3 \times 4 = 13$ cases.") == []


def test_json_has_the_line_of_the_sign_and_the_spot(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.md").write_text("$$\n(a + b)^2 =\n  a^2 + 2ab + b\n$$\n")
    assert main(["check", "a.md", "--json"]) == 1
    row = json.loads(capsys.readouterr().out)
    assert (row["line"], row["evidence"], row["corrected"]) == (2, "repair", "(a + b)^2 = a^2 + 2ab + b^2")
    place = {"file": "a.md", "line": 3, "column": 15, "end_line": 3, "end_column": 16}
    assert row["spot"] == place | {"text": "b", "replacement": "b^2"}


def test_the_patch_applies_and_changes_nothing_else(tmp_path, monkeypatch, capfdbinary):
    monkeypatch.chdir(tmp_path)
    text = b"\xef\xbb\xbfCaf\xc3\xa9 \xff $$s = \\sum_{j=1}^m w_k$$\r\n\r\n$$ (a + b)^2 = a^2 + 2ab + b $$"
    (tmp_path / "a.md").write_bytes(text)
    assert main(["check", "a.md", "--patch"]) == 1
    assert (tmp_path / "a.md").read_bytes() == text
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=capfdbinary.readouterr().out, check=True)
    assert (tmp_path / "a.md").read_bytes() == text.replace(b"w_k", b"w_j").replace(b"+ b $", b"+ b^2 $")


@pytest.mark.parametrize(
    "text",
    [
        r"In state 1 (we keep $a$ and set $W \gets W \cup \{k\})$ and go on.",
        r"As $b$ grows, \[ \sum_j \sqrt{c (b_j - b_{j-1})^2} \le \sqrt{c} \sum_j (b_j - b_{j-1}) \]",
        r"As $q$ is a density, \[ \int (g(z) + 1) (q(z) - p(z)) \, dz = \int g(z) q(z) - g(z) p(z) \, dz \]",
        r"For a binary label $y$, \[ (y - p)^2 = y - 2 y p + p^2 \]",
    ],
)
def test_what_the_words_account_for_is_not_flagged(text):
    assert not flags(text)


def test_no_repair_makes_a_second_sum_ignore_its_index():
    left = r"\sum_{i=1}^n b_i^2 - \left(\sum_{i=1}^n \frac{b_i}{n}\right)^2"
    text = rf"Then \[ {left} = \sum_{{i=1}}^n \left(b_i - \sum_{{k=1}}^n \frac{{b_i}}{{n}}\right)^2 \]"
    assert all(r"b_i^2 - \left(\sum_{k" not in corrected(text, flag) for flag in flags(text) if flag.replacement)
