"""Sets, minimisers and norms, as authors type them."""

import pytest

from derive.readers.latex import Scope, parse, read_claims, read_latex

KINDS = {
    "x": "vector", "y": "vector", "g": "vector", "K": "convex set", "V": "vector set", "S": "finite set",
    "T": "finite set", "a": "sequence", "n": "natural", "j": "integer", "p": "positive", "f": "convex", "A": "pd",
    "N": "norm", "c": "real",
}  # fmt: skip


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"\sup_{z \in K} \langle g, z \rangle", "Sup(inner(g, z), (z, K))"),
        (r"\max_{i \in S} a_i", "Sup(a[i], (i, S))"),
        (r"\sum_{i \in S \cup T} a_i", "Sum(a[i], (i, Union(S, T)))"),
        (r"\sum_{i \in [n] \setminus S} a_i", "Sum(a[i], (i, Difference(Integers(1, n), S)))"),
        (r"|S| + \#T", "Card(S) + Card(T)"),
        (r"|S \cap T|", "Card(Intersection(S, T))"),
        (r"S \subseteq \{1, \dots, n\}", "Subset(S, Integers(1, n))"),
        (r"K \supset V", "Subset(V, K)"),
        (r"x \notin V", "Not(In(x, V))"),
        (r"\forall z \in K: f(z) \ge 0", "ForAll(f(z) >= 0, (z, K))"),
        (r"\exists i \in S: a_i > 0", "Exists(a[i] > 0, (i, S))"),
        (r"\Pi_K(x - g)", "Proj(K, x - g)"),
        (r"\operatorname{proj}_K(x)", "Proj(K, x)"),
        (r"\mathcal{P}_K[x]", "Proj(K, x)"),
        (r"x \in \arg\min_{z \in K} f(z) + \|z\|^2", "Minimises(x, f(z) + norm(z)**2, (z, K))"),
        (r"j \in \operatorname{argmax}_{1 \le i \le n} a_i", "Maximises(j, a[i], (i, 1, n))"),
        (r"\partial f/\partial x_j", "grad(f, x)[j]"),
        (r"\frac{\partial}{\partial x_j} \|x\|", "diff(norm(x), x)[j]"),
        (r"\sum_{i=1}^n a_i + \sum_{i < k} a_k", "Sum(a[i], (i, 1, n)) + Sum(Sum(a[k], (k, i + 1, n)), (i, 1, n))"),
        (r"g \in \partial f(x)", "Subgradient(g, f, x)"),
        (r"D_f(x, y) + B_f(y \| x)", "Bregman(f, x, y) + Bregman(f, y, x)"),
        (r"\|x\|_p + \|x\|_{\ell_3} + \|x\|_{A^{-1}}", "norm(x, p) + norm(x, 3) + norm(x, inv(A))"),
        (r"N(x) + \|y\|_N + \|g\|_{N,*} + \|x\|", "N(x) + N(y) + dual(N, g) + norm(x)"),
    ],
)
def test_it_is_read(latex, text):
    assert [str(term) for term in read_latex(latex, Scope().declare(KINDS))] == [text]


@pytest.mark.parametrize(
    "latex", [r"\|x\|_0", r"\|x\|_{1/2}", r"c \in \{a_1, \dots, a_n\}", r"\Pi_V(x, y)", r"x = \arg\min_{z \in K} f(z)"]
)
def test_what_only_looks_like_it_is_not(latex):
    scope = Scope().declare(KINDS)
    (term,) = read_latex(latex, scope.infer([parse(latex)]) if "Pi" in latex else scope)
    assert term.has("opaque")


def test_a_hypothesis_that_names_the_minimiser_gives_one():
    (claim,) = read_claims(r"f(x) \le f(y)", KINDS, [r"x = \arg\min_{z \in K} f(z)"])
    assert str(claim.hypotheses[0]) == "Minimises(x, f(z), (z, K))"


def test_a_star_makes_the_bare_norm_any_norm():
    (claim,) = read_claims(r"\langle g, x \rangle \le \|g\|_* \|x\|", KINDS, [r"\|x\|_2 \le \|y\|"])
    assert [part.op for part in claim.statement.args[1].args] == ["dual", "any_norm"]
    assert [part.op for part in claim.hypotheses[0].args] == ["norm", "any_norm"]
