"""The value of a formula of the kernel in floats, in the total reading that `kernel/logic.py` describes.

It shares no code with the normal form. Limits, derivatives and integrals come from the numeric side. A statement about
all reals or all integers is tried on a grid, which is finer and wider than the values that variables take.
"""

import math
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, product

import numpy as np
from arrays import DIAGONALS, OF_ARRAYS
from duality import CHOICES, OF_NORMS, OF_SETS

from derive.kernel.definedness import is_defined
from derive.kernel.logic import RESERVED
from derive.kernel.theories import WRITTEN_OUT, notation
from derive.numeric.arithmetics.base import UNSURE, Exhausted, Inconclusive, Meter, Undefined
from derive.numeric.arithmetics.elementary import ELEMENTARY
from derive.numeric.arithmetics.exact import ExactReals
from derive.numeric.arithmetics.floats import Floats
from derive.numeric.arithmetics.reals import ball_of
from derive.numeric.evaluation.calculus import extended
from derive.numeric.evaluation.compiler import infinity
from derive.numeric.evaluation.valuation import Valuation
from derive.search.theories.calculus.series import partial_sum
from derive.terms import ZERO, at, having, make, number, substitute, variable, zero

SLACK = 1e-7
UNSPECIFIED = 5.0
"""Stands for a value of which the kernel knows nothing, such as that of a limit that does not exist."""
WEIGHTS = (1 / 12, 2 / 12, 3 / 12, 6 / 12)
"""Of the outcomes 0 to 3. Their two binary digits are independent."""
_REALS = [*(k / 2 + step for step in (0, 0.25, 1e-3, -1e-3) for k in range(-7, 8)), 5, -5, 12, -12, 40, -40]
_GRIDS = {
    "real": _REALS, "positive": [x for x in _REALS if x > 0], "nonnegative": [x for x in _REALS if x >= 0],
    "integer": [*map(float, range(-4, 9)), 60.0], "natural": [*range(9), 60],
    "outcome": range(len(WEIGHTS)),
}  # fmt: skip
_FLOATS = Floats(Meter())
_FLOATS.tolerance = 0.0


def equal(a, b):
    if isinstance(a, np.ndarray):
        return np.abs(a - b).max() <= SLACK * (1 + np.abs(a).max())
    return abs(a - b) <= SLACK * (1 + abs(a))


def integers(low, high):
    if high - low > 200:
        raise Inconclusive
    return [float(k) for k in range(math.ceil(low - SLACK), math.floor(high + SLACK) + 1)]


def symmetrised(a):
    return (a + a.T) / 2


def is_psd(a):
    return equal(a, a.T) and np.linalg.eigvalsh(symmetrised(a))[0] > -SLACK


def is_invertible(a):
    return np.linalg.svd(a, compute_uv=False)[-1] > SLACK


def root(a):
    values, vectors = np.linalg.eigh(a)
    return vectors * np.sqrt(np.where(values > 1e-12, values, 0)) @ vectors.T if is_psd(a) else 0 * a


def power(x, y):
    if x == 0:
        return float(y == 0)
    return x ** round(y) if equal(y, round(y)) else abs(x) ** y


def binomial(x, k):
    return math.prod((x - i) / (i + 1) for i in range(int(k))) * (k >= 0) if k == int(k) else UNSPECIFIED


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


def independent(first, second):
    rows = [(first(k), second(k), weight) for k, weight in enumerate(WEIGHTS)]
    return all(
        equal(
            sum(w for a, b, w in rows if equal(a, x) and equal(b, y)),
            sum(w for a, _, w in rows if equal(a, x)) * sum(w for _, b, w in rows if equal(b, y)),
        )
        for (x, _, _), (_, y, _) in product(rows, rows)
    )


def measurable(part, field):
    pairs = product(_GRIDS["outcome"], repeat=2)
    return all(equal(np.array(part(a)), np.array(part(b))) for a, b in pairs if is_same_atom(field, a, b))


def is_same_atom(field, a, b):
    return bool(np.all(np.array(field(a)) == np.array(field(b))))


def member(family, place, outcome=None):
    return family(round(place, 6) if outcome is None else len(WEIGHTS) * place + outcome)


def identically_distributed(family):
    """The weights are all different, and only one of them is a sum of others, so such members are mostly equal."""
    return all(equal(member(family, k, o), member(family, 1, o)) for k in _GRIDS["integer"] for o in _GRIDS["outcome"])


OF_FIELDS = {
    "redraw": lambda start, source, field: source,  # The mean that binds the source gives it its weights.
    "generated": lambda *fields: lambda outcome: [field(outcome) for field in fields],
    "others": lambda family, place: lambda outcome: [member(family, k, outcome) for k in (1, 2) if k != place],
}
RESERVED_NAMES = {"measurable": measurable, "identically_distributed": identically_distributed}
RESERVED_NAMES |= {"invertible": is_invertible, "independent": independent, **CHOICES, **DIAGONALS}
for _op in having("vector_norm"):
    RESERVED_NAMES[f"dual_{_op}"] = lambda u, op=_op: dual(op, u)
for _op in having("spectral"):
    RESERVED_NAMES[f"{_op}_vector"] = lambda a, c, op=_op: extremal(op, a, c)
    RESERVED_NAMES[f"{_op}_eigenvalue"] = lambda a, c, op=_op: (v := extremal(op, a, c)) @ c @ v

OPERATORS = {
    "pi": lambda: math.pi, "e": lambda: math.e, "oo": lambda: math.inf, "true": lambda: True, "false": lambda: False,
    "add": lambda *xs: sum(xs), "mul": lambda *xs: math.prod(xs), "neg": lambda x: -x, "pow": power,
    "div": lambda a, b: a / b if abs(b) > 1e-12 else 0 * a, "abs": abs,
    "sqrt": lambda x: abs(x) ** 0.5 if abs(x) > 1e-13 else 0.0, "log": lambda x: math.log(abs(x)) if x else 0.0,
    "min": lambda *xs: min(xs), "max": lambda *xs: max(xs), "sign": lambda x: float(np.sign(x)),
    "floor": lambda x: float(math.floor(x + 1e-12)), "ceiling": lambda x: float(math.ceil(x - 1e-12)),
    "factorial": lambda n: math.gamma(n + 1) if n == int(n) >= 0 else UNSPECIFIED, "binomial": binomial,
    "matmul": np.matmul, "transpose": np.transpose, "trace": np.trace, "outer": np.outer,
    "inner": lambda u, v: (u * v).sum(), "norm": np.linalg.norm, "fronorm": np.linalg.norm,
    "norm1": lambda u: np.abs(u).sum(), "norminf": lambda u: np.abs(u).max(), "opnorm": lambda a: np.linalg.norm(a, 2),
    "msqrt": root, "inv": lambda a: np.linalg.inv(a) if is_invertible(a) else 0 * a,
    "lambda_min": lambda a: np.linalg.eigvalsh(symmetrised(a))[0],
    "lambda_max": lambda a: np.linalg.eigvalsh(symmetrised(a))[-1],
    "eq": equal, "ne": lambda a, b: not equal(a, b), "not": lambda p: not p, "indicator": float,
    "le": lambda a, b: a <= b or equal(a, b), "ge": lambda a, b: a >= b or equal(a, b),
    "lt": lambda a, b: a < b and not equal(a, b), "gt": lambda a, b: a > b and not equal(a, b),
    "loewner": lambda a, b: is_psd(b - a), "two_sided": lambda right, left: left,
    "call": lambda f, x: f.value(x), "grad": lambda f, x: f.slope(x), "index": member, **OF_FIELDS,
    "smooth": lambda f, c: max(-f.least, f.most) <= c, "strongly_convex": lambda f, c: c <= f.least,
    "lipschitz": lambda f, c: f.steepest <= c, "differentiable": lambda f: not f.kink, **OF_NORMS, **OF_SETS,
    **OF_ARRAYS,
}  # fmt: skip


@lru_cache(maxsize=20_000)
def compiled(term):
    """The term as a function of a dictionary that gives each variable its value. It may raise what is in UNSURE."""
    op, args = term.op, term.args
    if op == "var":
        return lambda values: values[term]
    if op == "num":
        value = float(term.value)
        return lambda values: value
    if op in ("zero", "identity"):
        sizes, build = [*map(compiled, term.dims)], np.zeros if op == "zero" else lambda shape: np.eye(shape[0])
        return lambda values: build([int(size(values)) for size in sizes])
    if op in having("calculus"):
        return lambda values: found if math.isfinite(found := _calculus(term, values)) else UNSPECIFIED
    if op in having("restricted", "local"):
        return lambda values: UNSPECIFIED if (found := _on_grid(term, values)) is None else found
    if op == "opaque" and term.name == RESERVED + "exists" and args[0].op in having("restricted", "local"):
        return lambda values: _on_grid(args[0], values) is not None
    if op == "opaque" and term.name == RESERVED + "exists":
        return lambda values: math.isfinite(_calculus(args[0], values))
    if op == "opaque" and term.name == RESERVED + "diverges":
        return lambda values: _calculus(args[0], values) == infinity(args[1]) * math.inf
    if op == "lambda":
        bound, body = args[0], compiled(args[1])
        return lambda values: lambda x: body({**values, bound: x})
    parts = [*map(compiled, args)]
    if op in ("and", "or"):
        joined = all if op == "and" else any
        return lambda values: joined(part(values) for part in parts)
    if op in having("binder"):
        return _binder(term, *parts)
    function = RESERVED_NAMES[term.name.removeprefix(RESERVED)] if op == "opaque" else _operator(op)
    if len(parts) == 2:
        first, second = parts
        return lambda values: function(first(values), second(values))
    return lambda values: function(*[part(values) for part in parts])


def _operator(op):
    """An elementary function needs no row above: outside its domain it is its `meaning`, if it has one."""
    if op in OPERATORS or op not in ELEMENTARY:
        return OPERATORS[op]
    x = variable("x")

    def value(point):
        try:
            return _FLOATS.apply(op, point)
        except Undefined:
            return compiled(notation.meaning(make(op, x)))({x: point}) if op in WRITTEN_OUT else UNSPECIFIED

    return value


def _binder(term, function, *ends):
    bound = term.args[0].args[0]
    start = compiled(zero(term.dims)) if term.op == "sum" else None

    def value(values):
        points = integers(*(end(values) for end in ends)) if ends else _trial_points(bound, values)
        found = map(function(values), points)
        if term.op == "mean":
            return sum(weight * x for weight, x in zip(_weights(term, values), found, strict=True))
        return sum(found, start(values)) if start else {"forall": all, "product": math.prod}[term.op](found)

    return value


def _weights(mean, values):
    """Those of all the outcomes, or for a conditional mean those within the atom that it starts from."""
    draws = [part for part in mean.walk() if part.op == "redraw" and part.args[1] is mean.args[0].args[0]]
    if not (draws := [draw for draw in draws if set(draw.args[0].free) <= set(mean.free)]):
        return WEIGHTS
    start, _, field = (compiled(arg)({**values, draws[0].args[1]: 0}) for arg in draws[0].args)
    kept = [weight * is_same_atom(field, start, outcome) for outcome, weight in enumerate(WEIGHTS)]
    return [weight / sum(kept) for weight in kept]


def _on_grid(term, values):
    """The value as if the trial points were all that there are, or None if it does not exist."""
    if term.op == "gradient":
        return _gradient(term.args[0], compiled(term.args[1])(values), values)
    if term.op == "series":
        return _array_series(*(compiled(arg)(values) for arg in term.args))
    (bound, body), (function, condition) = term.args[0].args, (compiled(arg)(values) for arg in term.args)
    points = [x for x in _trial_points(bound, values) if term.op == "expect_under" or condition(x)]
    found = [*map(function, points)]
    if term.op in having("extremum"):
        if not found or max(found if term.op == "sup" else [-x for x in found]) > 500:
            return None
        return max(found) if term.op == "sup" else min(found)
    if not all(compiled(is_defined(body))({**values, bound: x}) for x in points):
        return None
    return sum(found, compiled(zero(term.dims))(values)) / (len(found) if term.op == "expect_under" else 1)


def _array_series(terms, first):
    found = [terms(first + k) for k in range(60)]
    if not np.abs(found[-1]).max() < SLACK / 100:
        raise Inconclusive
    return sum(found)


def _gradient(function, point, values):
    """By differences, where those from the two sides agree."""
    f, steps = compiled(function)(values), np.eye(point.size).reshape(-1, *point.shape) * 1e-5
    right, left = (np.array([(f(point + side * step) - f(point)) * side for step in steps]) / 1e-5 for side in (1, -1))
    if np.abs(right).max() > 30:
        raise Inconclusive
    return (right + left).reshape(point.shape) / 2 if np.abs(right - left).max() < 0.1 else None


def _trial_points(bound, values):
    if bound.kind.name == "outcome":
        return _GRIDS["outcome"]
    alike = [x for name, x in values.items() if (name.sort, name.dims) == (bound.sort, bound.dims)]
    if not bound.dims:
        nearby = [x + step for x in alike for step in (0, 1e-3, -1e-3) if bound.kind.name == "real"]
        return [*nearby, *_GRIDS[bound.kind.name]]
    axes = np.eye(int(values[bound.dims[0]]))
    alike = alike or [0 * axes[0]]
    return [x + step * axis for x in alike for step in (0, 1e-2, -1e-2, 1, -1, 9, -9) for axis in axes]


def _calculus(term, values):
    """A float, which is infinite for a limit that diverges, and nan for what does not exist."""
    if any(free.sort != "number" for free in term.free):
        raise Inconclusive
    found = _closed_calculus(substitute(term, {free: number(Fraction(values[free])) for free in term.free}))
    if found is None:
        raise Inconclusive
    return found


@lru_cache(maxsize=20_000)
def _closed_calculus(term):
    if term.op == "integral":
        return _integral(*term.args)
    if (found := _enclosed(term)) is None and (partial := partial_sum(term)) is not None:
        return _series(*partial.args[:2])
    return found


def _series(function, first):
    """An estimate: Richardson's extrapolation of the partial sums, where that of half as many terms agrees."""
    terms, start = compiled(function)({}), int(compiled(first)({}))
    sums = list(accumulate(terms(float(k)) for k in range(start, start + 64)))
    if abs(sums[-1] - sums[31]) < SLACK / 100:
        return sums[-1]
    counts = np.arange(8, 65, 4)
    fits = [np.polyfit(1 / counts, [sums[n - 1] for n in counts], degree)[-1] for degree in (7, 8)]
    return fits[1] if abs(fits[0] - fits[1]) < SLACK / 10 else None


def _enclosed(term):
    ar = ExactReals(Meter(), 64)
    ar.meter.allow(15_000, math.inf)
    try:
        with ar.active():
            sign, value = extended(ar, term, Valuation())
            ball = ball_of(value)
            return sign * math.inf if sign else float(ball) if ball.rad() < SLACK / 10 else None
    except Undefined:
        return math.nan
    except (Exhausted, *UNSURE):
        return None


def _integral(function, low, high):
    """The numeric side needs the ends in order, and bears a singularity only at an end that is 0."""
    a, b = compiled(low)({}), compiled(high)({})
    if a >= b:
        found = (None if math.isinf(a) else 0.0) if a == b else _closed_calculus(make("integral", function, high, low))
        return found and -found
    if a < 0 < b:
        parts = [_closed_calculus(make("integral", function, *ends)) for ends in ((low, ZERO), (ZERO, high))]
        return math.nan if math.nan in parts else None if None in parts else sum(parts)
    inside = Fraction(max(a, min(b, 0) - 2) * 0.618 + min(b, max(a, 0) + 2) * 0.382)
    if _enclosed(at(function, number(inside))) is math.nan:
        return math.nan
    return _enclosed(make("integral", function, low, high))
