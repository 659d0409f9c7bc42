"""Functions that are convex, concave, increasing, Lipschitz or smooth, of a number or of a vector.

A function need not be differentiable, so `grad(f, x)` is read as the shortest Fréchet subgradient of f at x; where
there is none, as the shortest supergradient; failing that, as 0. That is the gradient wherever there is one, a
subgradient of a convex function, a supergradient of a concave one, and 0 at every minimiser and maximiser.
A claim takes a function in one space only. It extends to every other space with the same bounds on its curvature and
its slope, so the rules need not check which space that is.

A *reason* bounds the curvature of a function: it is the function itself if its kind is convex or concave, or a
statement `Smooth(f, L)` or `StronglyConvex(f, mu)`. Curvature at least m means that f - m/2 |x|^2 is convex.
"""

from typing import NamedTuple

from derive.kernel.logic import both, either, eq, for_all, implies
from derive.kernel.rules.rule import Theorem, given, new_variable, require, rule
from derive.terms import TRUE, ZERO, Kind, Term, join, make, zero


class Curvature(NamedTuple):
    function: Term
    premise: Term
    least: Term | None
    most: Term | None


def curvature(reason: Term) -> Curvature:
    match reason:
        case Term("smooth", (f, constant)):
            return Curvature(f, reason, -constant, constant)
        case Term("strongly_convex", (f, constant)):
            return Curvature(f, reason, constant, None)
    require(reason.op == "var" and reason.kind.name in ("convex", "concave"), "it does not bound a curvature")
    return Curvature(reason, TRUE, *((ZERO, None) if reason.kind.name == "convex" else (None, ZERO)))


def dot(u: Term, v: Term) -> Term:
    return make("inner", u, v) if u.dims else u * v


def size(u: Term) -> Term:
    return make("norm" if u.dims else "abs", u)


def _square(u: Term) -> Term:
    return (size(u) if u.dims else u) ** 2


def _curved(bounds: Curvature, value: Term, flat: Term, spread: Term) -> Term:
    """The value exceeds what it would be for an affine function by half the curvature times the spread."""
    ends = (("ge", bounds.least), ("le", bounds.most))
    return both(*(make(op, value, flat if c is ZERO else flat + c / 2 * spread) for op, c in ends if c is not None))


def _tangent(f: Term, x: Term, y: Term) -> Term:
    return make("call", f, x) + dot(make("grad", f, x), y - x)


@rule
def first_order(reason: Term, x: Term, y: Term) -> Theorem:
    """A bound on the curvature bounds the distance of a function from its tangent."""
    bounds = curvature(reason)
    f = bounds.function
    require(x.dims == y.dims, "the points differ in shape")
    return given(bounds.premise, _curved(bounds, make("call", f, y), _tangent(f, x, y), _square(y - x)))


@rule
def jensen(reason: Term, centre: Term, *weighted: Term) -> Theorem:
    """Jensen's inequality.

    `weighted` lists each weight, then its point. The weights need not add up to 1.
    """
    bounds, pairs = curvature(reason), list(zip(weighted[::2], weighted[1::2], strict=False))
    require(bool(pairs) and all(not w.dims and x.dims == centre.dims for w, x in pairs), "the points differ in shape")
    values = join("add", [w * make("call", bounds.function, x) for w, x in pairs])
    flat = join("add", [w for w, _ in pairs]) * make("call", bounds.function, centre)
    spread = join("add", [w * _square(x - centre) for w, x in pairs])
    balanced = eq(join("add", [w * (x - centre) for w, x in pairs]), zero(centre.dims))
    return given(bounds.premise, *(w >= 0 for w, _ in pairs), balanced, _curved(bounds, values, flat, spread))


@rule
def monotone_gradient(reason: Term, x: Term, y: Term) -> Theorem:
    """A bound on the curvature bounds the change of the gradient along a step."""
    bounds = curvature(reason)
    require(x.dims == y.dims, "the points differ in shape")
    change = make("grad", bounds.function, y) - make("grad", bounds.function, x)
    return given(bounds.premise, _curved(bounds, dot(change, y - x) / 2, ZERO, _square(y - x)))


@rule
def expanding_gradient(statement: Term, x: Term, y: Term) -> Theorem:
    """The gradient of a strongly convex function moves points apart."""
    require(statement.op == "strongly_convex" and x.dims == y.dims, "it is no statement of strong convexity")
    f, constant = statement.args
    return given(statement, size(make("grad", f, y) - make("grad", f, x)) >= constant * size(y - x))


def _between(below: Term, above: Term) -> tuple[Term, Term, Term, Term]:
    """The function, the premises, and the least and the greatest curvature."""
    low, high = curvature(below), curvature(above)
    require(low.function is high.function and None not in (low.least, high.most), "they do not enclose a curvature")
    assert low.least is not None and high.most is not None
    return low.function, both(low.premise, high.premise), low.least, high.most


@rule
def curvature_order(below: Term, above: Term) -> Theorem:
    """The lower bound on a curvature is at most the upper one."""
    _, premise, least, most = _between(below, above)
    return given(premise, least <= most)


@rule
def interpolation(below: Term, above: Term, x: Term, y: Term) -> Theorem:
    """Between two bounds on the curvature, a change of the gradient keeps a function away from its tangent."""
    f, premise, least, most = _between(below, above)
    require(x.dims == y.dims, "the points differ in shape")
    excess, change = make("call", f, y) - _tangent(f, x, y), make("grad", f, y) - make("grad", f, x)
    if least is ZERO:
        return given(premise, 2 * most * excess >= _square(change))
    return given(premise, (most - least) * (2 * excess - least * _square(y - x)) >= _square(change - least * (y - x)))


@rule
def cocoercivity(below: Term, above: Term, x: Term, y: Term) -> Theorem:
    """The change of the gradient lies between those that the two bounds on the curvature would give."""
    f, premise, least, most = _between(below, above)
    require(x.dims == y.dims, "the points differ in shape")
    change = make("grad", f, y) - make("grad", f, x)
    return given(premise, dot(change if least is ZERO else change - least * (y - x), most * (y - x) - change) >= 0)


@rule
def lipschitz_bound(statement: Term, x: Term, y: Term) -> Theorem:
    """The definition of a Lipschitz function, or of a Lipschitz gradient."""
    require(statement.op in ("lipschitz", "smooth") and x.dims == y.dims, "it is no Lipschitz condition")
    f, constant = statement.args
    op = "call" if statement.op == "lipschitz" else "grad"
    change, bound = make(op, f, x) - make(op, f, y), constant * size(x - y)
    sides = () if change.dims else (change <= bound, -change <= bound)
    return given(statement, both(*sides, size(change) <= bound, _square(change) <= constant**2 * _square(x - y)))


@rule
def lipschitz_slope(statement: Term, x: Term) -> Theorem:
    """A Lipschitz constant bounds the gradient."""
    require(statement.op == "lipschitz", "it is no Lipschitz condition")
    return given(statement, size(make("grad", statement.args[0], x)) <= statement.args[1])


@rule
def lipschitz_constant(statement: Term) -> Theorem:
    """A Lipschitz constant is nonnegative."""
    require(statement.op in ("lipschitz", "smooth"), "it is no Lipschitz condition")
    return given(statement, statement.args[1] >= 0)


@rule
def increasing(f: Term, x: Term, y: Term) -> Theorem:
    """The function is increasing."""
    require(f.op == "var" and f.kind.name == "increasing", "it is not declared increasing")
    return given(x <= y, make("call", f, x) <= make("call", f, y))


@rule
def increasing_slope(f: Term, x: Term) -> Theorem:
    """An increasing function has no negative slope."""
    require(f.op == "var" and f.kind.name == "increasing", "it is not declared increasing")
    return given(make("grad", f, x) >= 0)


@rule
def stationary(f: Term, x: Term) -> Theorem:
    """The gradient vanishes at a minimiser and at a maximiser."""
    z = new_variable("z", Kind("vector" if x.dims else "real", x.dims), x)
    here, there = make("call", f, x), make("call", f, z)
    extreme = either(for_all(z, here <= there), for_all(z, here >= there))
    return given(extreme, eq(make("grad", f, x), zero(x.dims)))


@rule
def small_step(a: Term, b: Term) -> Theorem:
    """Let the step tend to 0."""
    t = new_variable("t", "positive", a, b)
    return given(for_all(t, implies(t < 1, a + t * b >= 0)), a >= 0)
