"""That an updated matrix is invertible, and derivatives through matrices."""

from functools import partial

import pytest
from twins import Undefined, Unrefuted, check_twins, read

KINDS = "A,P,Q:matrix[n,n] B:matrix[m,m] U:matrix[n,m] V:matrix[m,n] S:psd[n] x:vector[n] t:real s:positive"


def invertible(*matrices):
    return "; ".join(f"({matrix})@inv({matrix}) == Id" for matrix in matrices)


WOODBURY = "inv(A + U@B@V) == inv(A) - inv(A)@U@inv(inv(B) + V@inv(A)@U)@V@inv(A)"
NEUMANN = "Sum(A**k, (k, 0, oo))"
TWINS = [
    (
        f"{invertible('P + t*Q')} |- diff(inv(P + t*Q), t) == -inv(P + t*Q)@Q@inv(P + t*Q)",
        f"{invertible('P + t*Q')} |- diff(inv(P + t*Q), t) == -inv(P + t*Q)@inv(P + t*Q)@Q",
    ),
    (
        "|- diff((P + t*Q)@(P + t*Q)@x, t) == (Q@P + P@Q + 2*t*Q@Q)@x",
        "|- diff((P + t*Q)@(P + t*Q)@x, t) == 2*(P + t*Q)@Q@x",
    ),
    (
        f"{invertible('A', 'B', 'inv(B) + V@inv(A)@U')} |- {WOODBURY}",
        Undefined(f"{invertible('A', 'B')} |- {WOODBURY}"),
    ),
    (
        f"det(A) != 0; det(B) != 0; det(inv(B) + V@inv(A)@U) != 0 |- {WOODBURY}",
        Undefined(f"det(A) != 0; det(B) != 0; det(inv(B) - V@inv(A)@U) != 0 |- {WOODBURY}"),
    ),
    (
        "s*opnorm(A) < 1 |- Sum(s**k*A**k@x, (k, 1, oo)) == s*A@inv(Id - s*A)@x",
        Unrefuted("s*opnorm(A) <= 1 |- Sum(s**k*A**k@x, (k, 1, oo)) == s*A@inv(Id - s*A)@x", "undefined at s*A = Id"),
    ),
    (
        f"Finite({NEUMANN}) |- (Id - A)@{NEUMANN} == Id",
        Unrefuted(f"Finite({NEUMANN}) |- (Id - A)@{NEUMANN} == A", "false at A = 0"),
    ),
    (
        f"{invertible('Id + V@U')} |- inv(Id + U@V)@U == U@inv(Id + V@U)",
        Undefined(f"{invertible('Id + V@U')} |- inv(Id - U@V)@U == U@inv(Id - V@U)"),
    ),
    (
        f"{invertible('A', 'P', 'A + P')} |- inv(inv(A) + inv(P)) == A@inv(A + P)@P",
        f"{invertible('A', 'P', 'A + P')} |- inv(inv(A) + inv(P)) == A@P@inv(A + P)",
    ),
    (
        f"{invertible('P + t*Q')} |- diff(trace(inv(P + t*Q)), t) == -trace(inv(P + t*Q)@Q@inv(P + t*Q))",
        f"{invertible('P + t*Q')} |- diff(trace(inv(P + t*Q)), t) == -trace(inv(P + t*Q)@Q)",
    ),
    (
        "|- diff(fronorm(P + t*Q)**2, t) == 2*trace((P + t*Q).T@Q)",
        "|- diff(fronorm(P + t*Q)**2, t) == 2*trace((P + t*Q)@Q)",
    ),
    (
        "|- diff(inner(x, inv(S + s*Id)@x), s) == -norm(inv(S + s*Id)@x)**2",
        Undefined("|- diff(inner(x, inv(S + t*Id)@x), t) == -norm(inv(S + t*Id)@x)**2"),
    ),
]


@pytest.mark.parametrize(("true", "false"), TWINS, ids=[twin[0] for twin in TWINS])
def test_the_identity_is_proved_and_its_twin_is_not(true, false):
    check_twins(partial(read, KINDS), true, false)
