"""What `derive diff` calls the same. In each text, «old¦new» marks the edit."""

import re

import pytest

from derive.paper.diff.edits import Judge
from derive.paper.source.finding import read_document
from derive.report.edits import as_text
from derive.verdicts.verdict import Options


def edits(text, name="paper.tex"):
    def version(side):
        body = re.sub("«(.*?)¦(.*?)»", lambda found: found[side], text, flags=re.DOTALL)
        return read_document(name, load=lambda _: "\\documentclass{article}\n" * name.endswith("tex") + body)

    return list(Judge(version(1), version(2), Options()).edits())


def verdicts(text, name="paper.tex"):
    return [edit.verdict for edit in edits(text, name)]


def cases(block):
    """One text on each line. One with no delimiter of its own is a display."""
    lines = block.strip().splitlines()
    return [line if re.search(r"^[A-Z%][ a-z]+ |\\begin\{align", line) else rf"\[ {line} \]" for line in lines]


CHANGED = r"""
y = «\max¦\sup»_{x \in K} f(x)
a_n = b_n «+ O(1) - O(1)¦»
a = «O(n)/O(n)¦1»
Let $L$ be the empirical risk. Then $a \le «L(w-v)¦-L(v-w)»$.
Let $n \in \mathbb{N}$. Consider $«\frac{n^2-n}{n-1}¦n»$.
Let $x > 0$. Then $y = \inf_{x \in [-1,1]} «|x|¦x»$.
x \le 1 «\land¦\lor» y \le 1
x \le 1 \text{ «or¦and» } y \le 1
«(x < 1 \land y < 1) \lor z < 1¦x < 1 \land (y < 1 \lor z < 1)»
x \le 1 «\implies¦\iff» y \le 1
x \le 1 «\implies¦\impliedby» y \le 1
«\forall¦\exists» x: x^2 > y
«\forall x \exists y¦\exists y \forall x»: x < y
\forall x \in \mathbb R^«n¦m»: \|x\| \le c
«a < 1 \implies b < 1¦1 > b \implies 1 > a», \mystery
«x := y¦y := x»
t = t + «1¦2»
«e^x¦e^y» > 0
X \le 1 \quad \text{(with probability $1-«¦2»\delta$)}
X \le 1 \quad \text{(with probability 0.«9¦99»)}
X \le 1 \quad (\text{with probability at «least¦most» } 1-\delta)
X \le 1 \quad \text{(since $x > «0¦1»$)}
X \le 1 \quad \text{(since n > «2¦3»)}
X \le 1 \quad \text{by \ensuremath{a+«b¦c»}}
X \le 1 \quad \text{(by the choice of «\alpha¦\beta»)}
X = Y «\quad \text{a.s.}¦»
X \to Y \quad \text{(«almost surely¦in probability»)}
a_n = 0 \quad (n \text{ «even¦odd»})
a_n = 0 \quad \text{(for «all¦some» $n$)}
y = x \quad (n«+¦-»1)
x^2 \le x \tag*{$x \le «1¦2»$}
x^2 \le x \tag{for «all¦some» $x$}
x^2 \le x \footnote{If $x \le «1¦2»$.}
\underbrace{x + \dots + x}_{«n¦2n» \text{ times}} = y
\overbrace{x + \dots + x}^{\text{«n¦m» times}} = y
\underbrace{a + b}_{«\ge¦\le» 0} + c = y
«\underbrace{a + b}_{\ge 0} + c¦a + \underbrace{b + c}_{\ge 0}» = y
a \overset{x > «0¦1»}{\le} b
a «\overset{\text{a.s.}}{=}¦=» b
a «\overset{(d)}{=}¦=» b
a «\overset{?}{=}¦=» b
X \overset{\text{«iid¦ind»}}{\sim} P
f_n \xrightarrow{L^«1¦2»} f
f_n \xrightarrow[n \to «\infty¦0»]{} f
f_n \xrightarrow{\text{«weakly¦strongly»}} f
y = \overset{«a¦b»}{x}
y = «\bm{\mathcal{X}}¦\mathcal{X}»
\begin{align} a &= b \\ \shortintertext{where $\eta \le «1¦2»$, and} c &= d \end{align}
\begin{align} a &= b «&& \text{if } x > 0¦» \\ c &= d «¦&& \text{if } x > 0» \end{align}
\begin{align} a &= b «&& \text{(since $x > 0$)}¦» \\ &= d «¦&& \text{(since $x > 0$)}» \end{align}
V = \mathbb E«[X]^2¦[X^2]»
V = \mathbb E«(X)^2¦[X^2]»
V = «\mathbb E[XY]¦X \mathbb E[Y]»
V = «\mathbb E[\xi_t g_t]¦g_t \mathbb E[\xi_t]»
R \le \log«(T)^2¦(T^2)»
R \le «\sin(x)^2¦\sin(x^2)»
R \le «\log(T)/n¦\log(T/n)»
R \le «\log T/n¦\log(T/n)»
R \le «\log nT¦T \log n»
R \le «1/2n¦n/2»
R \le «\sum_{i=1}^n a_i + c¦\sum_{i=1}^n (a_i + c)»
y = \lim_{x \to 0«¦^+»} \frac{|x|}{x}
y = \sum_{i=1}^k x_{«(i)¦i»}
y = f^{«(2n)¦2n»}
x \in [0, \infty«]¦)»
y = «[x]¦x»
S = «\{x + 1\}¦x + 1»
X^\top X + I_«d¦n» \succeq 0
y = «\frac{\partial L}{\partial t}¦\frac{dL}{dt}»
Let $X$ be a random variable. \[ \|X\|_«1¦2» \le 1 \]
A = «P D P^{-1}¦P^{-1} D P»
C = «AB¦BA»
C = «(AB)^{-1}¦A^{-1}B^{-1}»
C = «(A+B)^2¦A^2 + 2AB + B^2»
C = «e^{A+B}¦e^A e^B»
C = \sum_{i=1}^n «A_i B_i¦B_i A_i»
y = «Ax¦xA»
M = «P^\top L P¦L P^\top P»
w = «u \times v¦v \times u»
w = u «\times¦\cdot» v
h = «f * g¦f g»
«n \times d¦d \times n»
Let $v, B \in \mathbb{R}^3$. \[ F = q v «\times¦\cdot» B \]
Let $a$ and $b$ be $n \times n$ matrices. \[ c = «ab¦ba» \]
For square matrices $a$ and $b$, \[ \|«ab¦ba»\| \le 1 \]
Let $p$ be an invertible matrix, and $d$ a diagonal one. \[ a = «p d p^{-1}¦d» \]
Let $a_1, \dots, a_n$ be matrices. \[ c = «a_1 a_2¦a_2 a_1» \]
Let $S$, $T$ be bounded operators. \[ «ST¦TS» \le 1 \]
Let $p, q$ be quaternions. \[ r = «pq¦qp» \]
Let $g, h$ be elements of a group. \[ «gh¦hg» = 1 \]
Let $g, h \in G$. \[ k = «g h g^{-1}¦h» \]
Let $a$ and $b$ be widgets. \[ c = «ab¦ba» \]
Let $\alpha, \beta$ be one-forms. \[ \omega = «\alpha \wedge \beta¦\beta \wedge \alpha» \]
Let $A, B$ be matrices. \section{Later} \begin{lemma} \[ \|«AB¦BA»\| \le 1 \] \end{lemma}
Let $a, b$ be «numbers¦matrices». \[ c = «ab¦ba» \]
We have \[ c = «ab¦ba», \] where $a$ and $b$ are matrices.
Let $A$ be a non-symmetric matrix. \[ B = A«^\top¦» \]
Let $A$ be a skew-symmetric matrix. \[ B = A«^\top¦» \]
Let $z$ be a complex number. \[ r = «|z|^2¦z^2» \]
Let $u, v \in \mathbb C^n$. \[ r = \langle «u, v¦v, u» \rangle \]
\sqrt{2\log(«32/\delta¦\delta/32»)}
y = \sqrt{«a-b¦b-a»} + c
y = («1-t¦t-1»)^{1/2}
y = \log(«1-t¦t-1») \le z
y = «\log((a-b)^2)¦2\log(a-b)»
y = «(\sqrt{x-1})^2¦x-1»
y = «e^{\log(x-1)}¦x-1»
y = «\sqrt{(a-1)(b-1)}¦\sqrt{a-1}\sqrt{b-1}»
y = \sum_{i=1}^n \log(«1-p_i¦p_i-1»)
y = \sum_{i=1}^n \sqrt{«i-k¦k-i»}
y = \sup_x \sqrt{«x-a¦a-x»}
y = \int_{-1}^1 «\log(x^2)¦2\log x» \, dx
y = \mathbb E[\sqrt{«X-1¦1-X»}]
y = f(\sqrt{«a-b¦b-a»})
y = «\max(x-1, 0)/\max(x-1, 0)¦1»
y = \int_0^\infty e^{«-¦»ru} \, du
y = «\int_0^\infty e^{(1-r)u} \, du¦1/(r-1)»
y = «|x|¦x»
y = «\sqrt{x^2}¦x»
Let $x \in [-1, 1]$. \[ y = «\log(x^2)¦2\log x» \]
Let $x \in \mathbb R$. \[ y = «\log(x^2)¦2\log x» \]
Let $a, b$ be real numbers. \[ y = «\sqrt{ab}¦\sqrt a \sqrt b» \]
Let $a, b < 0$. \[ y = «\log(ab)¦\log a + \log b» \]
Suppose that $|x| \le r$. \[ y = «\log(x^2)¦2\log x» \]
Suppose that $-1 < x < 1$. \[ y = «\log(x^2)¦2\log x» \]
We have \[ y = «\log(x^2)¦2\log x» \] for $x \ne 0$.
y = «\log(x^2)¦2\log x» \quad \text{for } x \ne 0
y = «\log(x^2)¦2\log x», \quad x \in [-1, 1]
If $x > 0$, all is well. In general \[ y = «|x|¦x» \]
Let $x > 0$ and $y > 0$. Then $«x¦y» > 0$.
Let $x > 0$. Now for all $x$, \[ y = «|x|¦x» \]
Let $x_0 > 0$ and $x \in \mathbb R$. \[ y = «\log(x^2)¦2\log x» + x_0 \]
Let $f : \mathbb R \to \mathbb R$. \[ y = «\log(f(x)^2)¦2\log f(x)» \]
Let $X \sim N(0,1)$. \[ y = «\log(X^2)¦2\log X» \]
Let $x$ lie between $-1$ and $1$. \[ y = «\log(x^2)¦2\log x» \]
Let $a, b$ be matrices. Suppose $a > 0$ and $b > 0$. \[ c = «ab¦ba» \]
Let $a, b$ be matrix-valued functions. \[ c = «a(t) b(t)¦b(t) a(t)» \]
In a noncommutative ring, \[ c = «ab¦ba» \]
If $A$ is a symmetric matrix, stop. Otherwise \[ C = A«^\top¦» \]
We have \begin{lemma} Let $A$ be a symmetric matrix. \end{lemma} \begin{lemma} \[ C = A«^\top¦» \] \end{lemma}
We have \begin{lemma} Let $A, B$ be numbers. \end{lemma} \begin{lemma} \[ C = «AB¦BA» \] \end{lemma}
Let $\|\cdot\|$ be any norm. \[ c = «\|x\|^2¦\langle x, x\rangle» \]
Let $L$ be the loss function. \[ y = «L(w - v)¦-L(v - w)» \]
y = «g(x+h)¦gx + gh»
y = «dx \wedge dy¦dy \wedge dx»
y = «|e^{it}|¦e^{it}»
y = x \quad \text{(«Lipschitz¦Gaussian» case)}
y = x \tag{up to «constants¦logarithms»}
"""

SAME = r"""
«x \le 1 \land y \le 1¦y \le 1 \text{ and } 1 \ge x»
«x \le 1 \lor y \le 1¦y \le 1 \lor 1 \ge x»
«a + b¦b + a» < 1 \implies b < 1, \mystery
«x := y + 1¦1 + y =: x»
x «:=¦=» y + 1
X \le «1/2¦\frac12» \quad \text{(with probability $1-\delta$)}
X \le 1 \quad \text{(with probability $«1-\delta¦-\delta+1»$)}
X \le 1 \quad «\text{(with probability $1-\delta$)}¦(\text{w.p. } 1-\delta)»
X \le 1 \quad \text{(by «Jensen¦Jensen's inequality»)}
X \le 1 \quad \text{(«convexity¦triangle inequality»)}
X \le 1 \quad \text{(by Lemma «2¦3.1»)}
X \le 1 \quad \text{by \eqref{«eq:a¦eq:2»}}
X \le 1 «¦\quad \text{(by Lemma~\ref{lem2})}»
X \le 1 «\tag{1}¦\tag{$\star$}»
X \le 1 «\label{a}¦\tag{A2}\label{b}»
X \le 1 «\tag{primal}¦\tag{P}»
X \le 1 \tag{$«x \le 1¦1 \ge x»$}
a «\le¦\overset{(a)}{\le}» b «=¦\stackrel{\text{(ii)}}{=}» c
a \overset{\text{«Jensen¦convexity»}}{\le} b
a «\le¦\overset{\eqref{eq:1}}{\le}» b
«a¦\underbrace{a}_{\text{bias}}» + b = y
\underbrace{«a + b¦b + a»}_{\ge 0} + c = y
«\underbrace{a}_{A} + \underbrace{b}_{B}¦\underbrace{b}_{B} + \underbrace{a}_{A}» = y
\underbrace{x + \dots + x}_{n \text{ «times¦terms»}} = y
\begin{align} a &= b \\ \intertext{«where¦with» $\eta \le 1$, «and¦so that»} c &= d \end{align}
\begin{align} a &= b \\ \intertext{where $«\eta \le 1¦1 \geq \eta»$} c &= d \end{align}
\begin{align} a &= «b + 1¦1 + b» && \text{if } x > 0 \\ c &= d && \text{if } «x < 0¦0 > x» \end{align}
y = «{\color{red} x} + \boxed{z}¦z + x»
V = «\mathbb E[X]^2¦(\mathbb E X)^2»
V = «\mathbb E(X-\mu)^2¦\mathbb E[(X-\mu)^2]»
V = «\mathbb E[aX]¦a \mathbb E[X]»
V = \mathbb E[«XY¦YX»]
R \le «\log(T)^2¦\log^2 T»
R \le «\log nT¦\log(Tn)»
R \le «1/2n¦\frac{1}{2n}»
R \le «1/2 \, x^2¦x^2/2»
R \le «GD¦DG» \sqrt T
y = «2 \times 10^{-3}¦0.002»
y = «(a+b) \times (c+d)¦(c+d)(a+b)»
y = «[a + b] c¦c \{a + b\}»
y = «e^{(a+b)}¦e^{a+b}»
y = «ab¦ba»
y = «\eta L¦L \eta»
y = «F(x) G(x)¦G(x) F(x)»
C = «A(B + D)¦AB + AD»
C = «2AB + A^2¦AA + A \cdot 2B»
c = \sum_{j=1}^n «A_{ij} B_{jk}¦B_{jk} A_{ij}»
«X^\top X + I_d¦I_d + X^\top X» \succeq 0
Let $A, B$ be real numbers. \[ C = «AB¦BA» \]
Let $A, B > 0$. \[ C = «A \times B¦BA» \]
Let $L$ be the smoothness constant and $D$ the diameter. \[ C = «LD¦DL» \]
Let $A, B$ be matrices and $c$ a scalar. \[ M = «cAB¦A(cB)» \]
Let $A, B$ be matrices. \[ M = «(AB)^\top¦B^\top A^\top» \]
Let $A, B$ be matrices. \[ t = \operatorname{tr}(«AB¦BA») \]
Let $A$ be a symmetric matrix. \[ B = A«^\top¦» \]
Let $z, w$ be complex numbers. \[ r = «zw¦wz» \]
Let $a, b$ be matrices. Later, let $a, b$ be integers. \[ c = «ab¦ba» \]
r = «\sqrt{k/n}¦\sqrt k/\sqrt n»
y = «\log(x^2)¦2\log x»
y = \int_0^\infty «f(u) g(u)¦g(u) f(u)» \, du
y = «\int_0^\infty e^{-ru} \, du¦1/r»
y = «\log(1/\delta)¦-\log \delta»
y = «\sqrt{\log(1/\delta)/n}¦\sqrt{\log(1/\delta)}/\sqrt n»
y = «\sqrt{4(a-b)}¦2\sqrt{a-b}»
y = «\frac{x^2-1}{x-1}¦x+1»
y = \sum_{i=1}^n «\log(p_i q_i)¦(\log p_i + \log q_i)»
y = \sum_{t=1}^T «\sqrt{t/n}¦\sqrt t/\sqrt n»
y = «\sqrt{f(x)/n}¦\sqrt{f(x)}/\sqrt n»
y = x «¦\quad (\text{by } (3))»
y = x «¦\quad \text{(rearranging)}»
We have \begin{lemma} Let $A$ be a symmetric matrix. \end{lemma} \begin{proof} \[ C = A«^\top¦» \] \end{proof}
Let $\|\cdot\|$ be the Euclidean norm. \[ c = «\|x\|^2¦\langle x, x\rangle» \]
Let $L > 0$. \[ «\eta L \le 1¦\eta \le 1/L» \]
Let $x \in (0, 1)$. \[ y = «\log(x^2)¦2\log x» \]
Let $x > 0$. \[ y = «|x|¦x» \]
Let $k \le n$ be positive integers. \[ r = «\sqrt{k/n}¦\sqrt k/\sqrt n» \]
Let $n \in \mathbb N$ and $k \le n$. \[ r = «\sqrt{k/n}¦\sqrt k/\sqrt n» \]
Let $a, b > 1$. \[ y = «\sqrt{(a-1)(b-1)}¦\sqrt{a-1}\sqrt{b-1}» \]
"""


@pytest.mark.parametrize("text", cases(CHANGED))
def test_another_meaning_is_never_the_same(text):
    found = set(verdicts(text))
    assert found
    assert found <= {"changed", "broken", "unread"}


@pytest.mark.parametrize("text", cases(SAME))
def test_a_harmless_edit_is_the_same(text):
    assert set(verdicts(text)) == {"same"}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        (r"$C = «AB¦BA»$", "only if these are real numbers: A, B"),
        (r"$y = «\log((a-b)^2)¦2\log(a-b)»$", "may be undefined"),
        (r"$R \le \log«(2T)^2¦((2T)^2)»$", "less usual reading"),
        (r"\[ x^2 \le x \tag{for «all¦some» $x$} \]", "for all $x  became  for some $x"),
    ],
)
def test_the_report_says_why(text, note):
    [edit] = edits(text)
    assert note in as_text(edit)


def test_a_macro_in_a_tag_is_compared():
    assert verdicts(r"\newcommand{\ub}{«1¦2»} \[ x^2 \le x \tag{$x \le \ub$} \]") == ["changed"]


def test_a_comment_gives_a_range():
    assert verdicts("% derive: let x : real\n$y = «\\log(x^2)¦2\\log x»$") == ["changed"]
    assert verdicts("% derive: let x : real\n% derive: assume x > 1\n$y = «\\log(x^2)¦2\\log x»$") == ["same"]


def statement(name, body):
    return rf"\begin{{{name}}} {body} \end{{{name}}}"


FIRST, SECOND = r"\[ a \le 1/T \]", r"\[ b = c^2 \]"


@pytest.mark.parametrize(
    "text",
    [
        statement("theorem", f"«{FIRST}¦{SECOND}»") + statement("lemma", f"«{SECOND}¦{FIRST}»"),
        statement("lemma", f"We have «{FIRST}¦{SECOND}»") + statement("lemma", f"We have «{SECOND}¦{FIRST}»"),
        statement("lemma", f"«Here {FIRST}¦Now {SECOND}»") + statement("lemma", f"«There {SECOND}¦So {FIRST}»"),
        statement("assumption", f"Let $x$ be so. «{FIRST}¦»") + statement("theorem", f"Then $y$ is. «¦{FIRST}»"),
        statement("theorem", f"Let $x$ be so. «{FIRST}¦»") + f"«¦Perhaps {FIRST}»",
        statement("proof", f"By induction $x$ «{FIRST}¦»") + statement("proof", f"Clearly $y$ «¦{FIRST}»"),
    ],
)
def test_a_formula_in_another_statement_has_changed(text):
    assert set(verdicts(text)) == {"changed"}


def test_statements_in_markdown_are_told_by_their_titles():
    text = "**Theorem 1.** Then\n\n$$«a < 1¦b < 2»$$\n\n**Lemma 2.** Also\n\n$$«b < 2¦a < 1»$$\n"
    assert verdicts(text, "paper.md") == ["changed", "changed"]


ONE, TWO = statement("lemma", f"If it is convex, {FIRST}"), statement("lemma", f"If it is smooth, {SECOND}")


@pytest.mark.parametrize(
    "text",
    [
        f"«{ONE}{TWO}¦{TWO}{ONE}»",
        f"«{ONE}¦{ONE.replace('lemma', 'theorem')}» {TWO}",
        f"«{ONE}¦{ONE.replace('If it is convex', 'By convexity')}» {TWO}",
        f"«{ONE}¦{statement('lemma', 'Words alone.')}{ONE}» {TWO}",
        f"«Some {FIRST} and $x$.¦Now $x$. \\section{{More}} Recall {FIRST}»",
        statement("lemma", f"«{FIRST}¦{statement('enumerate', FIRST)}»"),
    ],
)
def test_a_statement_may_move_and_be_reworded(text):
    assert verdicts(text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Start $x$. «The area is $\pi r^2$.¦Entropy obeys $H \ge 0$ here.» End $y$.", ["removed", "added"]),
        (r"«First $a+b=c$.¦» Middle $x$ stays. «¦Last $\int f = 0$.»", ["removed", "added"]),
        (r"«Old¦New» start. The bound is $«\pi r^2¦H \ge 0»$ in all cases.", ["changed"]),
        (r"«Old¦New $z$» start $x$. So $«p¦q+1»$ and $«\pi r^2¦H»$ hold.", ["added", "changed", "changed"]),
        (r"«Old¦New» start. Take the head $«h¦t»$ before the tail $«t¦h»$ of it.", ["changed", "changed"]),
        (r"We get «$a+b$ at once¦in the end $b+a$».", ["same"]),
        ("«$$x = 1$$¦$$\\int f$$»", ["changed"]),
        (r"So «$a < 1 \land b < 1$¦$a < 1$ or $b < 1$».", ["changed", "added"]),
    ],
)
def test_formulas_pair_by_their_place_or_their_symbols(text, expected):
    assert verdicts(text) == expected


def test_a_binary_logarithm_is_not_the_natural_one():
    assert verdicts(r"Logarithms are natural. \[ y = «\log¦\ln» x \]") == ["same"]
    assert verdicts(r"Logarithms are to base 2. \[ y = «\log¦\ln» x \]") == ["changed"]
