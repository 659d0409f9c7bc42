"""Try a rule on small arrays, in the kernel's total reading, which has witnesses and singular inverses."""

from functools import reduce

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.kernel.logic import RESERVED
from derive.readers.text import read_text
from derive.terms import declare

SLACK = 1e-6


def symmetrised(a):
    return (a + a.T) / 2


def is_psd(a):
    return np.allclose(a, a.T, atol=SLACK) and np.linalg.eigvalsh(symmetrised(a))[0] > -SLACK


def is_invertible(a):
    return np.linalg.svd(a, compute_uv=False)[-1] > SLACK


def root(a):
    values, vectors = np.linalg.eigh(a)
    return vectors * np.sqrt(np.where(values > 1e-12, values, 0)) @ vectors.T if is_psd(a) else 0 * a


def extremal(name, a, companion):
    """A unit vector that attains the extreme and is an eigenvector of the companion."""
    form = a.T @ a if name == "opnorm" else symmetrised(a) * (-1 if name == "lambda_min" else 1)
    values, vectors = np.linalg.eigh(form)
    top = vectors[:, values > values[-1] - 1e-9]
    return top @ np.linalg.eigh(symmetrised(top.T @ companion @ top))[1][:, 0]


def dual(name, u):
    signs = np.where(u < 0, -1.0, 1.0)
    if name == "norm1":
        return signs
    peak = np.eye(len(u))[np.abs(u).argmax()] * signs
    return u / np.linalg.norm(u) if name == "norm" and u.any() else peak


def reserved(name, *args):
    if name == "invertible":
        return is_invertible(*args)
    if name.startswith("dual_"):
        return dual(name.removeprefix("dual_"), *args)
    extreme, _, part = name.rpartition("_")
    v = extremal(extreme, *args)
    return v if part == "vector" else v @ args[1] @ v


OPERATORS = {
    "add": lambda *xs: sum(xs), "mul": lambda *xs: reduce(np.multiply, xs), "neg": np.negative, "pow": np.power,
    "div": lambda a, b: a / b if b else 0 * a, "abs": abs, "sqrt": lambda x: abs(x) ** 0.5, "matmul": np.matmul,
    "transpose": np.transpose, "trace": np.trace, "outer": np.outer, "inner": lambda u, v: np.sum(u * v),
    "norm": np.linalg.norm, "fronorm": np.linalg.norm, "norm1": lambda u: np.abs(u).sum(), "msqrt": root,
    "norminf": lambda u: np.abs(u).max(), "opnorm": lambda a: np.linalg.norm(a, 2),
    "inv": lambda a: np.linalg.inv(a) if is_invertible(a) else 0 * a,
    "lambda_min": lambda a: np.linalg.eigvalsh(symmetrised(a))[0],
    "lambda_max": lambda a: np.linalg.eigvalsh(symmetrised(a))[-1],
    "eq": lambda a, b: np.allclose(a, b, atol=SLACK), "ne": lambda a, b: not np.allclose(a, b, atol=SLACK),
    "le": lambda a, b: a <= b + SLACK, "ge": lambda a, b: a >= b - SLACK,
    "lt": lambda a, b: a < b - SLACK, "gt": lambda a, b: a > b + SLACK, "loewner": lambda a, b: is_psd(b - a),
    "and": lambda *xs: all(xs), "or": lambda *xs: any(xs), "true": lambda: True,
    "call": lambda f, x: f.value(x), "grad": lambda f, x: f.slope(x),
    "smooth": lambda f, c: max(-f.least, f.most) <= c, "strongly_convex": lambda f, c: c <= f.least,
    "lipschitz": lambda f, c: f.steepest <= c,
}  # fmt: skip
NEARBY = (-2, -1, -1e-2, 1e-2, 0.5, 1, 2)


def evaluate(term, values, size):
    match term.op:
        case "var":
            return float(size) if term.kind.name == "dimension" else values[term]
        case "num":
            return float(term.value)
        case "identity" | "zero":
            return np.eye(size) if term.op == "identity" else np.zeros([size] * len(term.dims))
        case "forall":
            bound, body = term.args[0].args
            steps = [1e-5, 0.5, 0.99] if bound.kind.name == "positive" else NEARBY
            shifts = [step * axis for step in steps for axis in (np.eye(size) if bound.dims else [1])]
            centres = (
                [0]
                if bound.kind.name == "positive"
                else [v for t, v in values.items() if t.dims == bound.dims and t.sort == bound.sort]
            )
            return all(evaluate(body, values | {bound: c + shift}, size) for c in centres for shift in shifts)
    args = [evaluate(arg, values, size) for arg in term.args]
    return reserved(term.name.removeprefix(RESERVED), *args) if term.op == "opaque" else OPERATORS[term.op](*args)


class Function:
    """Half a diagonal quadratic form, plus a multiple of the length, which has a kink at 0."""

    def __init__(self, bends, kink):
        self.bends, self.kink = bends, kink
        self.least, self.most = (-np.inf if kink < 0 else bends.min()), (np.inf if kink > 0 else bends.max())
        self.steepest = np.inf if bends.any() else abs(kink)

    def _bends(self, x):
        return self.bends if np.ndim(x) else self.bends[0]

    def value(self, x):
        return np.sum(self._bends(x) * x * x) / 2 + self.kink * np.linalg.norm(x)

    def slope(self, x):
        return self._bends(x) * x + self.kink * x / (np.linalg.norm(x) or 1)


class Ramp:
    def __init__(self, corner):
        self.value, self.slope = lambda x: max(x, corner), lambda x: float(x > corner)


def of_kind(kind, a):
    """A value of this kind from a matrix of small integers."""
    q, rank = np.linalg.svd(a)[0], np.linalg.matrix_rank(a)
    return {
        "real": lambda: a[0, 0], "nonnegative": lambda: abs(a[0, 0]), "vector": lambda: a[0], "matrix": lambda: a,
        "symmetric": lambda: a + a.T, "psd": lambda: a @ a.T, "pd": lambda: a @ a.T + np.eye(len(a)),
        "projection": lambda: q[:, :rank] @ q[:, :rank].T, "increasing": lambda: Ramp(a[0, 0]),
        "function": lambda: Function(a[0] * (a[-1, -1] != 1), a[-1, 0] * (a[-1, -1] > 0)),
        "convex": lambda: Function(abs(a[0]) * (a[-1, -1] != 1), abs(a[-1, 0]) * (a[-1, -1] > 0)),
        "concave": lambda: Function(-abs(a[0]) * (a[-1, -1] != 1), -abs(a[-1, 0]) * (a[-1, -1] > 0)),
    }[kind]()  # fmt: skip


KINDS = {
    "A": "matrix", "B": "matrix", "H": "symmetric", "S": "psd", "T": "psd", "V": "pd", "P": "projection",
    "u": "vector", "v": "vector", "w": "vector", "a": "real", "b": "real", "c": "real", "p": "nonnegative",
    "q": "nonnegative", "f": "function", "g": "convex", "h": "concave", "r": "increasing",
}  # fmt: skip
SCOPE = declare(KINDS)


def holds_on_arrays(rule, *args):
    """Wherever the premises hold the conclusion does, in dimensions 1 to 3; and the premises can hold."""
    premises, conclusion = rule(*(SCOPE.get(arg) or read_text(arg, SCOPE) for arg in args))
    names = list(dict.fromkeys(free for formula in (*premises, conclusion) for free in formula.free))
    met = []

    @settings(max_examples=16)
    @given(st.integers(1, 3), st.integers(0, 2**16))
    def attempt(size, seed):
        rng = np.random.default_rng(seed)
        for zeros in (0, 0.3, 0.7, 1):
            drawn = rng.integers(-2, 3, (len(names), size, size)) * (rng.random((len(names), size, size)) >= zeros)
            values = {t: of_kind(t.kind.name, a * 1.0) for t, a in zip(names, drawn, strict=True) if t.name in KINDS}
            if all(evaluate(premise, values, size) for premise in premises):
                met.append(values)
                assert evaluate(conclusion, values, size), f"{conclusion} fails at {values}"

    attempt()
    assert met, f"the premises of {rule} were never met"
