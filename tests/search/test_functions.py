from functools import partial

import pytest
from twins import check_twins, read

TWINS = [
    (
        "f:convex x,y:vector t:real",
        "0 <= t <= 1 |- f(t*x + (1-t)*y) <= Max(f(x), f(y))",
        "0 <= t <= 1 |- f(t*x + (1-t)*y) <= Min(f(x), f(y))",
    ),
    ("f:convex x,y,z:vector", "|- f((x+y+z)/3) <= (f(x)+f(y)+f(z))/3", "|- f((x+y+z)/3) <= (f(x)+f(y)+f(z))/4"),
    (
        "f:convex x,y:vector t:real",
        "t >= 1 |- f(x + t*(y-x)) >= f(x) + t*(f(y) - f(x))",
        "t >= 0 |- f(x + t*(y-x)) >= f(x) + t*(f(y) - f(x))",
    ),
    (
        "f:convex x,y:vector",
        "|- inner(grad(f,x) - grad(f,y), x - y) >= 0",
        "|- inner(grad(f,x) - grad(f,y), x - y) > 0",
    ),
    (
        "f:convex x,y:real",
        "f(0) == 0; x >= 0; y >= 0 |- f(x) + f(y) <= f(x+y)",
        "f(0) == 0; x >= 0; y <= 0 |- f(x) + f(y) <= f(x+y)",
    ),
    ("f:convex x,y,z:real", "x <= z <= y |- f(z) <= Max(f(x), f(y))", "x <= z |- f(z) <= Max(f(x), f(y))"),
    (
        "f:convex x,y,z:real",
        "x < y < z |- (f(y)-f(x))/(y-x) <= (f(z)-f(x))/(z-x)",
        "x < z < y |- (f(y)-f(x))/(y-x) <= (f(z)-f(x))/(z-x)",
    ),
    ("g:increasing x,y:real", "|- g(Max(x,y)) == Max(g(x), g(y))", "|- g(Max(x,y)) == Min(g(x), g(y))"),
    ("g:increasing x,y:real", "|- x*g(x) + y*g(y) >= x*g(y) + y*g(x)", "|- x*g(x) + y*g(y) <= x*g(y) + y*g(x)"),
    ("f:convex x,y:real", "x <= y |- grad(f,x) <= grad(f,y)", "y <= x |- grad(f,x) <= grad(f,y)"),
    (
        "f:convex x,y:vector L:positive",
        "Smooth(f,L) |- inner(grad(f,x)-grad(f,y), x-y) >= norm(grad(f,x)-grad(f,y))**2/L",
        "Smooth(f,L) |- inner(grad(f,x)-grad(f,y), x-y) >= norm(grad(f,x)-grad(f,y))**2*2/L",
    ),
    (
        "f:convex x,y:vector L,eta:positive",
        "Smooth(f,L); eta <= 2/L |- norm(x - eta*grad(f,x) - (y - eta*grad(f,y))) <= norm(x-y)",
        "Smooth(f,L); eta <= 3/L |- norm(x - eta*grad(f,x) - (y - eta*grad(f,y))) <= norm(x-y)",
    ),
    (
        "f:convex x,y:vector L:positive",
        "Smooth(f,L) |- norm(grad(f,x)-grad(f,y))**2 <= 2*L*(f(y)-f(x)-inner(grad(f,x),y-x))",
        "Smooth(f,L) |- norm(grad(f,x)-grad(f,y))**2 <= L*(f(y)-f(x)-inner(grad(f,x),y-x))",
    ),
    (
        "h:convex x,z,u,p:vector eta:positive",
        "ForAll(h(p) + norm(p-x)**2/(2*eta) <= h(z) + norm(z-x)**2/(2*eta), z)"
        " |- h(p) + norm(p-x)**2/(2*eta) + norm(u-p)**2/(2*eta) <= h(u) + norm(u-x)**2/(2*eta)",
        "ForAll(h(p) + norm(p-x)**2/(2*eta) <= h(z) + norm(z-x)**2/(2*eta), z)"
        " |- h(p) + norm(p-x)**2/(2*eta) + norm(u-p)**2/eta <= h(u) + norm(u-x)**2/(2*eta)",
    ),
    (
        "f:convex x,u:vector G,R:positive",
        "Lipschitz(f,G); norm(x-u) <= R |- inner(grad(f,x), x-u) <= G*R",
        "Lipschitz(f,G); norm(x-u) <= R |- inner(grad(f,x), x-u) <= G*R/2",
    ),
    (
        "f:convex z,xs,u:vector L,R:positive",
        "ForAll(Implies(norm(z) <= R, f(xs) <= f(z)), z); Smooth(f,L); norm(xs) <= R; norm(u) <= R"
        " |- inner(grad(f,xs), u-xs) >= 0",
        "ForAll(Implies(norm(z) <= R, f(xs) <= f(z)), z); Smooth(f,L); norm(xs) <= R; norm(u) <= R"
        " |- inner(grad(f,xs), u-xs) == 0",
    ),
    (
        "f:function x,z,xs:vector mu:positive",
        "StronglyConvex(f,mu); ForAll(f(xs) <= f(z), z) |- f(x) - f(xs) <= norm(grad(f,x))**2/(2*mu)",
        "StronglyConvex(f,mu); ForAll(f(xs) <= f(z), z) |- f(x) - f(xs) <= norm(grad(f,x))**2/(4*mu)",
    ),
    (
        "f:function x,y:vector mu:positive",
        "StronglyConvex(f,mu) |- inner(grad(f,x)-grad(f,y), x-y) >= mu*norm(x-y)**2",
        "StronglyConvex(f,mu) |- inner(grad(f,x)-grad(f,y), x-y) >= 2*mu*norm(x-y)**2",
    ),
    (
        "f:function x,y:vector mu:positive",
        "StronglyConvex(f,mu) |- norm(grad(f,x)-grad(f,y)) >= mu*norm(x-y)",
        "StronglyConvex(f,mu) |- norm(grad(f,x)-grad(f,y)) >= 2*mu*norm(x-y)",
    ),
    (
        "f:function x,y:vector mu:positive t:real",
        "StronglyConvex(f,mu); 0 <= t <= 1 |- f(t*x+(1-t)*y) <= t*f(x)+(1-t)*f(y) - mu/2*t*(1-t)*norm(x-y)**2",
        "StronglyConvex(f,mu); 0 <= t <= 1 |- f(t*x+(1-t)*y) <= t*f(x)+(1-t)*f(y) - mu*t*(1-t)*norm(x-y)**2",
    ),
    (
        "f:function L,mu:positive",
        "StronglyConvex(f,mu); Smooth(f,L) |- mu <= L",
        "StronglyConvex(f,mu); Smooth(f,L) |- mu < L",
    ),
    (
        "f:function x,y:vector L:positive",
        "Smooth(f,L) |- Abs(f(y)-f(x)-inner(grad(f,x),y-x)) <= L/2*norm(y-x)**2",
        "Smooth(f,L) |- Abs(f(y)-f(x)-inner(grad(f,x),y-x)) <= L/3*norm(y-x)**2",
    ),
    (
        "f:function x,z:vector L:positive",
        "Smooth(f,L); ForAll(f(z) >= 0, z) |- norm(grad(f,x))**2 <= 2*L*f(x)",
        "Smooth(f,L); ForAll(f(z) >= 0, z) |- norm(grad(f,x))**2 <= L*f(x)",
    ),
    (
        "f:function x,z:vector L,mu:positive fs:real",
        "Smooth(f,L); ForAll(norm(grad(f,z))**2 >= 2*mu*(f(z)-fs), z) |- f(x-grad(f,x)/L) - fs <= (1-mu/L)*(f(x)-fs)",
        "Smooth(f,L); ForAll(norm(grad(f,z))**2 >= 2*mu*(f(z)-fs), z) |- f(x-grad(f,x)/L) - fs <= (1-2*mu/L)*(f(x)-fs)",
    ),
    (
        "f:function x,y:vector G:positive",
        "Lipschitz(f,G) |- (f(x)-f(y))**2 <= G**2*norm(x-y)**2",
        "Lipschitz(f,G) |- (f(x)-f(y))**2 <= G**2/2*norm(x-y)**2",
    ),
    (
        "u,w:vector a:nonnegative f:convex",
        "a <= 1; f((1-a)*u + a*w) > f(u) |- f(w) >= f((1-a)*u + a*w)",
        "a <= 1; f((1-a)*u + a*w) < f(u) |- f(w) >= f((1-a)*u + a*w)",
    ),
]


@pytest.mark.parametrize(("kinds", "true", "false"), TWINS, ids=[twin[1] for twin in TWINS])
def test_the_claim_is_proved_and_its_false_twin_is_refuted(kinds, true, false):
    check_twins(partial(read, kinds), true, false)
