from functools import partial

import pytest
from twins import check_twins, read

from derive.readers.text import read_claim
from derive.search.prover import Prover

TWINS = [
    ("S,T:psd", "|- trace(S@T) <= opnorm(S)*trace(T)", "|- trace(S@T) <= opnorm(S)*opnorm(T)"),
    ("S:psd", "|- opnorm(S) <= trace(S)", "|- opnorm(S) >= trace(S)"),
    (
        "H,K:symmetric",
        "|- lambda_max(H+K) <= lambda_max(H) + lambda_max(K)",
        "|- lambda_max(H+K) >= lambda_max(H) + lambda_max(K)",
    ),
    ("V:pd", "|- opnorm(inv(V)) == 1/lambda_min(V)", "|- opnorm(inv(V)) == 1/lambda_max(V)"),
    (
        "H,K:symmetric",
        "Loewner(H,K) |- lambda_max(H) <= lambda_max(K)",
        "Loewner(H,K) |- lambda_max(H) <= lambda_min(K)",
    ),
    ("V,W:pd", "Loewner(V,W) |- Loewner(inv(W), inv(V))", "Loewner(W,V) |- Loewner(inv(W), inv(V))"),
    ("S,T:psd", "Loewner(S,T) |- Loewner(msqrt(S), msqrt(T))", "Loewner(S,T) |- Loewner(S@S, T@T)"),
    (
        "V:pd x,y:vector",
        "|- inner(x,y) <= sqrt(inner(x,V@x))*sqrt(inner(y,inv(V)@y))",
        "|- inner(x,y) <= sqrt(inner(x,V@x))*sqrt(inner(y,V@y))",
    ),
    (
        "S:psd x,y:vector",
        "|- inner(x+y,S@(x+y)) <= 2*inner(x,S@x) + 2*inner(y,S@y)",
        "|- inner(x+y,S@(x+y)) <=inner(x,S@x) + 2*inner(y,S@y)",
    ),
    ("S:psd x:vector", "|- norm(S@x)**2 <= opnorm(S)*inner(x,S@x)", "|- norm(S@x)**2 <= lambda_min(S)*inner(x,S@x)"),
    ("S:psd x:vector lam:positive", "|- norm(inv(S+lam*Id)@S@x) <= norm(x)", "|- norm(inv(S+lam*Id)@S@x) <= norm(x)/2"),
    (
        "S:psd lam:positive",
        "|- opnorm(msqrt(S)@inv(S+lam*Id)) <= 1/(2*sqrt(lam))",
        "|- opnorm(msqrt(S)@inv(S+lam*Id)) <= 1/(3*sqrt(lam))",
    ),
    (
        "A:matrix T:psd lam:positive",
        "|- inv(A.T@A+lam*Id)@A.T == A.T@inv(A@A.T+lam*Id)",
        "|- inv(A.T@A+lam*Id)@A.T == A.T@inv(A.T@A+lam*Id)",
    ),
    (
        "A:matrix T:psd V,W:pd",
        "|- inv(V + A@W@A.T) == inv(V) - inv(V)@A@inv(inv(W) + A.T@inv(V)@A)@A.T@inv(V)",
        "|- inv(V + A@W@A.T) == inv(V) - inv(V)@A@inv(W + A.T@inv(V)@A)@A.T@inv(V)",
    ),
    ("V:pd x:vector", "|- inner(x,inv(V+outer(x,x))@x) < 1", "|- inner(x,inv(V+outer(x,x))@x) < 1/2"),
    ("V:pd x:vector S:psd", "x != 0 |- inner(x,V@x) > 0", "x != 0 |- inner(x,S@x) > 0"),
    ("S:psd x:vector", "inner(x,S@x) == 0 |- S@x == 0", "inner(x,S@x) == 0 |- x == 0"),
    (
        "H:symmetric mu,L:positive",
        "Loewner(mu*Id,H); Loewner(H,L*Id) |- opnorm(Id - 2/(mu+L)*H) <= (L-mu)/(L+mu)",
        "Loewner(mu*Id,H); Loewner(H,L*Id) |- opnorm(Id - 3/(mu+L)*H) <= (L-mu)/(L+mu)",
    ),
    ("P:projection", "|- Loewner(P,Id)", "|- Loewner(Id,P)"),
    ("V:pd", "|- inv(msqrt(V))@V@inv(msqrt(V)) == Id", "|- inv(msqrt(V))@V@V@inv(msqrt(V)) == Id"),
    ("S:psd", "|- msqrt(4*S) == 2*msqrt(S)", "|- msqrt(4*S) == 4*msqrt(S)"),
    (
        "V:pd H:symmetric",
        "opnorm(inv(msqrt(V))@H@inv(msqrt(V)) - Id) <= 1/2 |- Loewner(V/2, H)",
        "opnorm(inv(msqrt(V))@H@inv(msqrt(V)) - Id) <= 1/2 |- Loewner(V, H)",
    ),
    (
        "A:matrix",
        "opnorm(A) < 1 |- opnorm(inv(Id-A)) <= 1/(1-opnorm(A))",
        "opnorm(A) < 1 |- opnorm(inv(Id-A)) <= 1/(1+opnorm(A))",
    ),
    (
        "H:symmetric z:vector mu:positive",
        "ForAll(inner(z,H@z) >= mu*norm(z)**2, z) |- lambda_min(H) >= mu",
        "ForAll(inner(z,H@z) >= mu*norm(z)**2, z) |- lambda_min(H) > mu",
    ),
    (
        "X:matrix[n,d] y:vector[n] b,w:vector[d]",
        "lambda_min(X.T@X) > 0; b == inv(X.T@X)@X.T@y |- norm(y-X@b) <= norm(y-X@w)",
        "lambda_min(X.T@X) > 0; b == inv(X.T@X)@X.T@y |- norm(y-X@b) < norm(y-X@w)",
    ),
    (
        "X:matrix[n,d] lam:positive",
        "|- Loewner(X@inv(X.T@X+lam*Id)@X.T, Id)",
        "|- Loewner(X@inv(X.T@X+lam*Id)@X.T, Id/2)",
    ),
    (
        "X:matrix[n,d] y:vector[n] lam:positive",
        "|- norm(inv(X.T@X+lam*Id)@X.T@y) <= norm(y)/(2*sqrt(lam))",
        "|- norm(inv(X.T@X+lam*Id)@X.T@y) <= norm(y)/(3*sqrt(lam))",
    ),
    ("S:psd[d]", "|- trace(S) <= d*opnorm(S)", "|- trace(S) <= opnorm(S)"),
    ("A:matrix T:psd x:vector", "A.T == -A |- inner(x,A@x) == 0", "A.T == A |- inner(x,A@x) == 0"),
]


@pytest.mark.parametrize(("kinds", "true", "false"), TWINS, ids=[twin[1] for twin in TWINS])
def test_the_claim_is_proved_and_its_false_twin_is_refuted(kinds, true, false):
    check_twins(partial(read, kinds), true, false)


def test_a_trace_in_a_denominator_is_no_term_of_a_form():
    claim = read_claim("1/(0**n + trace(A)) < 0", {"n": "natural", "A": "matrix"}, ["trace(A) != 1/2"])
    assert Prover(claim).truth(250, float("inf")) is None
