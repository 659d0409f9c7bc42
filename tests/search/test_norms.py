from functools import partial

import pytest
from twins import Unrefuted, check_twins, read

TWINS = [
    ("u:vector[d]", "|- norm(u) <= norm(u,1)", "|- norm(u) >= norm(u,1)"),
    ("u:vector[d]", "|- norm(u) <= sqrt(d)*norm(u,oo)", "|- norm(u) <= norm(u,oo)"),
    ("u:vector[d]", "|- norm(u)**2 <= norm(u,1)*norm(u,oo)", "|- norm(u)**2 >= norm(u,1)*norm(u,oo)"),
    ("u:vector[d]", "|- norm(u,1)**2 <= d*norm(u)**2", "|- norm(u,1)**2 <= norm(u)**2"),
    ("u,v:vector[d]", "|- Abs(norm(u,1) - norm(v,1)) <= norm(u-v,1)", "|- Abs(norm(u,1) - norm(v,1)) <= norm(u-v)"),
    (
        "u,v:vector[d] t:real",
        "|- norm(u+t*v,oo) <= norm(u,oo) + Abs(t)*norm(v,oo)",
        "|- norm(u+t*v,oo) <= norm(u,oo) + t*norm(v,oo)",
    ),
    (
        "u,v,w:vector[d] a,R:positive",
        "norm(u,1) <= R; norm(v,1) <= R; norm(w,oo) <= a |- inner(w,u-v) <= 2*a*R",
        "norm(u,1) <= R; norm(v,1) <= R; norm(w,oo) <= a |- inner(w,u-v) <= a*R",
    ),
    ("u:vector[d]", "norm(u,1) == 0 |- u == 0", "norm(u,1) == 1 |- u == 0"),
    (
        "u:vector[d] X:matrix[n,d]",
        "|- norm(X@u)**2 <= norm(X.T@X@u,oo)*norm(u,1)",
        "|- norm(X@u)**2 <= norm(X.T@X@u,oo)*norm(u,oo)",
    ),
    (
        "u,z:vector[d] lam:positive",
        "ForAll(inner(u,z) <= lam*norm(z), z) |- norm(u) <= lam",
        "ForAll(inner(u,z) <= lam*norm(z), z) |- norm(u) <= lam/2",
    ),
    (
        "u,z:vector[d] lam:positive",
        "ForAll(inner(u,z) <= lam*norm(z,oo), z) |- norm(u,1) <= lam",
        "ForAll(inner(u,z) <= lam*norm(z,1), z) |- norm(u,1) <= lam",
    ),
    (
        "u,z:vector[d] a,R:positive",
        "ForAll(Implies(norm(z,1) <= R, inner(u,z) <= a), z) |- R*norm(u,oo) <= a",
        Unrefuted(
            "ForAll(Implies(norm(z,1) <= R, inner(u,z) <= a), z) |- R*norm(u,1) <= a",
            "false for u = (1, 1) and R = a = 1",
        ),
    ),
    (
        "u,z:vector[d] a:positive",
        "ForAll(inner(u,z) - norm(z)**2/2 <= a, z) |- norm(u)**2 <= 2*a",
        "ForAll(inner(u,z) - norm(z)**2/2 <= a, z) |- norm(u)**2 <= a",
    ),
    ("A,B:matrix", "|- opnorm(A@B) <= opnorm(A)*opnorm(B)", "|- opnorm(A@B) >= opnorm(A)*opnorm(B)"),
    ("A,B:matrix", "|- opnorm(A+B) <= opnorm(A)+opnorm(B)", "|- opnorm(A+B) >= opnorm(A)+opnorm(B)"),
    (
        "A,B,C:matrix",
        "|- fronorm(A@B@C) <= opnorm(A)*fronorm(B)*opnorm(C)",
        "|- fronorm(A@B@C) <= opnorm(A)*opnorm(B)*opnorm(C)",
    ),
    (
        "A,B:matrix T:psd",
        "|- Abs(trace(A.T@B)) <= fronorm(A)*fronorm(B)",
        "|- Abs(trace(A.T@B)) <= opnorm(A)*fronorm(B)",
    ),
    (
        "A,B,C:matrix x:vector",
        "|- norm(A@B@C@x) <= opnorm(A)*opnorm(B)*opnorm(C)*norm(x)",
        "|- norm(A@B@C@x) <= opnorm(A)*opnorm(B)*norm(x)",
    ),
    (
        "A,B,C,D:matrix S,T:psd H:symmetric",
        "|- opnorm(A@B@C@D@A.T@B@C.T@D@S@H) <= opnorm(A)**2*opnorm(B)**2*opnorm(C)**2*opnorm(D)**2*opnorm(S)*opnorm(H)",
        "|- opnorm(A@B@C@D@A.T@B@C.T@D@S@H) <= opnorm(A)**2*opnorm(B)**2*opnorm(C)**2*opnorm(D)**2*opnorm(S)",
    ),
    (
        "A,B:matrix x:vector",
        "|- Abs(inner(x,A@x) - inner(x,B@x)) <= opnorm(A-B)*norm(x)**2",
        "|- Abs(inner(x,A@x) - inner(x,B@x)) <= opnorm(A-B)*norm(x)",
    ),
    (
        "S:psd u,w,ws:vector a,s,t:nonnegative",
        "a <= 1; sqrt(inner(u-ws,S@(u-ws))) <= s; sqrt(inner(w-ws,S@(w-ws))) <= t"
        " |- sqrt(inner((1-a)*u + a*w - ws, S@((1-a)*u + a*w - ws))) <= (1-a)*s + a*t",
        "a <= 1; sqrt(inner(u-ws,S@(u-ws))) <= s; sqrt(inner(w-ws,S@(w-ws))) <= t"
        " |- sqrt(inner((1-a)*u + a*w - ws, S@((1-a)*u + a*w - ws))) <= (1-a)*s",
    ),
]


@pytest.mark.parametrize(("kinds", "true", "false"), TWINS, ids=[twin[1] for twin in TWINS])
def test_the_claim_is_proved_and_its_false_twin_is_refuted(kinds, true, false):
    check_twins(partial(read, kinds), true, false)
