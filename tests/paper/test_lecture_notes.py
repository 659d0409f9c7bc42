"""What lecture notes say in words and leave to custom. The last step has a near miss: <<right|wrong>>."""

import re

import pytest
from checking import outcomes

from derive.paper.check.steps import CHECKED

TWINS = r"""
Let $(\mathcal{F}_t)$ be a filtration and $D_t$ be a martingale difference sequence. Then \[ \mathbb{E}[D_t + 1 \mid \mathcal{F}_{<<t-1|t>>}] = 1 \]
Let $Y$ be a random variable with $\mathbb{E}[Y^2] \le v$. \begin{lemma} Then \[ \mathbb{E}[<<Y^2|Y^4>>] \le v + 1 \] \end{lemma}
Let $v$ be a unit vector with $A v = \lambda v$. Then \[ v^\top A v = <<\lambda|\lambda^2>> \]
Let $x_1, \dots, x_n <<>|\ne>> 1$. Then \[ \sum_{i=1}^n x_i \ge n \]
Let $\varepsilon \sim N(0, \sigma^2 I_n)$. Then \[ \operatorname{Cov}(A \varepsilon) = \sigma^<<2|4>> A A^\top \]
Let $q = \mathcal{N}(m, s^2)$. Then \[ \mathbb{E}_q[x^2] = m^2 <<+|->> s^2 \]
Let $q = \mathcal{N}(m, s^2)$ with $s > 0$. Then \[ \log q(x) - \log q(m) = -\frac{(x - m)^2}{<<2|>> s^2} \]
Let $\mu$ and $\nu$ be probability distributions. Then \[ \mathrm{KL}(<<\mu \| \nu|\nu \| \mu>>) = \sum_x \mu(x) \log \frac{\mu(x)}{\nu(x)} \]
Let $X \sim q$, where $p$ and $q$ are densities. Then \[ \mathbb{E}[g(X)] = \int g(x) <<q|p>>(x) \, dx \]
Let $B_1, \dots, B_n$ be independent Bernoulli$(\theta)$ variables. Then \[ \sum_{i=1}^n \mathbb{E}[B_i^2] = n \theta<<|^2>> \]
Let $S \subseteq \{1, \dots, p\}$ be a set of cardinality $k$. Then \[ \sum_{j \in S} 2 = <<2|>> k \]
Then \[ \sum_{a \in A} 3 = <<3|2>> |A| \]
Then \[ \operatorname{tr}(\Sigma^{-1} \Sigma) = <<|2>> d \]
If each $f_i$ is $L$-smooth, then \[ \sum_{i=1}^m \|\nabla f_i(x) - \nabla f_i(y)\| \le <<m|>> L \|x - y\| \]
Let $c_k \in \{-1, <<1|2>>\}$. Then \[ \|c_k a\|^2 = \|a\|^2 \]
We have \[ \ell'(\lambda) = \frac{n}{\lambda} - s \] Setting this to zero gives \[ \hat\lambda = <<n / s|s / n>> \]
The error $e_k = |z_k - y_k|$ is small. We have \[ e_{k+1} = |z_{k+1} - y_{<<k+1|k>>}| \]
Let $F = f <<+|->> g$. Let $x$ be a minimiser of $F$. Then \[ F(x) - g(x) = f(x) \]
Let $X$ be a random variable with mean $\mu > 0$. Then \[ \mathbb{E}[2 X] = <<2|>> \mu \]
Suppose that $L(h) \le c$ for all $h \in \mathcal{H}$. Then \[ \sum_{h \in \mathcal{H}} L(h) \le <<c|c^2>> |\mathcal{H}| \]
Then \[ \max_{h \in \mathcal{H}} L(h)^2 \le <<|\frac12>> \sum_{h \in \mathcal{H}} L(h)^2 \]
Suppose that $f(z) \le c$ for all $z > 0$. Then \[ f(<<|->>1) \le c + 1 \]
Suppose that $a_t \le c$ for all $t \ge 5$. Then \[ a_<<6|2>> \le c + 1 \]
Suppose that $\mathbb{E}[A \mid \mathcal{F}] \le X - Y$. Then \[ \mathbb{E}[Y] \le \mathbb{E}[X] <<-|+ 1 - 2>> \mathbb{E}[A] \]
Let $S \subseteq \{1, \dots, p\}$ and $h \in \mathbb{R}^p$. Then \[ \|h\|_<<1|2>> = \|h_S\|_<<1|2>> + \|h_{S^c}\|_<<1|2>> \]
Let $b, h \in \mathbb{R}^p$. Suppose that $b$ has support $<<S|T>>$. Then \[ \|b + h\|_1 = \|b + h_S\|_1 + \|h_{S^c}\|_1 \]
Let $S = \{ j : b_j \ne 0 \}$, $s = |S|$ and $h \in \mathbb{R}^p$. Then \[ \|h_S\|_1 \le <<\sqrt{s}|>> \|h_S\|_2 \]
For all $V$ we have $\|V\|_\infty \ge 0$. Then \[ U(s) - V(<<s|a>>) \le \|U - V\|_\infty \]
Define $(\mathcal{T} Q)(s, a) = r(s, a) + \gamma Q(s, a)$. Then \[ (\mathcal{T} U)(s, a) - r(s, a) = \gamma <<U|Q>>(s, a) \]
Define $D(p \| q) = \sum_x p(x) / q(x)$. Then \[ 2 D(p \| g) = \sum_x 2 p(x) / <<g|q>>(x) \]
Let $\pi_i = e^{\theta_i} / Z$ with $Z > 0$. Then \[ \log \pi_y = \theta_<<y|z>> - \log Z \]
Let $M$ be a <<|column >>stochastic matrix and $v \in \mathbb{R}^n$. Then \[ \|M v\|_\infty + 1 \le \|v\|_\infty + 2 \]
Let $v$ solve $v = c + <<2|3>> u$. Then \[ v - 2 u = c \]
Let $X$ be a random variable with values in $[0, 1]$ and mean $m$. Then \[ \mathbb{E}[X^2] \le m<<|^2>> \]
Let $p$ and $q$ be probability mass functions. Then \[ \sum_x (p(x) <<-|+>> q(x)) = 0 \]
Let $0 < \mu \le L$ and $0 < \eta \le <<1|3>>/L$. Suppose that $r_{k+1} \le (1 - \eta \mu) r_k + c$ for all $k$. Then \[ r_n \le (1 - \eta \mu)^n r_0 + c \sum_{j=0}^{n-1} (1 - \eta \mu)^j \]
Let $A \in \mathbb{R}^{n \times d}$ have rows $a_1, \dots, a_n$. Then \[ \|A u\|^2 = \sum_{i=1}^n \langle a_i, u \rangle^<<2|4>> \]
Let $\mathcal{E} = \{ |X| \le r \}$. Then \[ \mathbb{P}(\mathcal{E}^c) \le \mathbb{P}(X > r) + \mathbb{P}(<<-|>>X > r) \]
Let $X \in \mathbb{R}^{n \times p}$ have columns $X_j$, and $h \in \mathbb{R}^p$. Then \[ \sum_{j=1}^p (X_j^\top w) h_j \le \|X^\top w\|_\infty \|h\|_<<1|2>> \]
Let $F = \frac1n \sum_{i=1}^n F_i$. Then \[ n F(x) = \sum_{j=1}^n F_j(<<x|y>>) \]
Let $f$ be convex with minimiser $x^*$, and $y = 2 x$. Then \[ f(<<x^*|y>>) \le f(z) + 1 \]
""".strip().splitlines()  # noqa: E501


def last_verdict(text, side):
    return outcomes(re.sub(r"<<(.*?)(?<!\\)\|(.*?)>>", rf"\{side}", text))[-1].verdict


@pytest.mark.parametrize("text", TWINS)
def test_a_step_is_checked_and_its_near_miss_is_not(text):
    assert last_verdict(text, 1) in CHECKED
    assert last_verdict(text, 2) not in CHECKED


def test_a_range_that_is_over_is_only_a_condition():
    text = r"For $u > 0$, \[ f(u) \le g(u) \] Adding one yields \[ f(u) + 1 \le g(u) + 1 \]"
    [proviso] = outcomes(text)[-1].provisos
    assert "assumed elsewhere" in proviso[0]
