"""Series under orders, and high powers of sums."""

from functools import partial

import pytest
from twins import Unrefuted, check_twins, read

KINDS = "a,c,h,x,y:positive n:natural u,v,w,z:real"
LARGE = "false for large a"

TWINS = [
    ("|- Sum(2**d, (d, -oo, -1)) == 1", "|- Sum(2**d, (d, -oo, 0)) <= 3/2"),
    (
        "a > 1 |- lesssim(Sum(exp(-d**2/a**2), (d, -oo, oo)), a)",
        Unrefuted("a > 1 |- lesssim(Sum(exp(-d**2/a**2), (d, -oo, oo)), 1)", LARGE),
    ),
    (
        "|- lesssim(Sum(1/d**2, (d, 1, oo)), 1)",
        Unrefuted("|- lesssim(Sum(1/d, (d, 1, oo)), 1)", "undefined: it diverges"),
    ),
    (
        "n >= 1 |- lesssim(Sum(1/d**2, (d, n, oo)), 1/n)",
        Unrefuted("n >= 1 |- lesssim(Sum(1/d**2, (d, n, oo)), 1/n**2)", "false for large n"),
    ),
    (
        "a > 1 |- lesssim(Sum(1/(d**2 + a**2), (d, 0, n)), 1/a)",
        Unrefuted("a > 1 |- lesssim(Sum(1/(d**2 + a**2), (d, 0, n)), 1/a**2)", LARGE),
    ),
    (
        "a > 1 |- lesssim(Sum(exp(-d**2/a**2), (d, 0, oo)), a)",
        Unrefuted("|- lesssim(Sum(exp(-d**2/a**2), (d, 0, oo)), a)", "false for small a"),
    ),
    (
        "a > 1 |- lesssim(Sum(a/(d*(d + a)), (d, 1, oo)), 1 + log(a))",
        Unrefuted("a > 1 |- lesssim(Sum(a/(d*(d + a)), (d, 1, oo)), 1)", LARGE),
    ),
    (
        "a > 2 |- lesssim(Sum(Min(1, a/2**d), (d, 0, oo)), log(a))",
        Unrefuted("a > 2 |- lesssim(Sum(Min(1, a/2**d), (d, 0, oo)), 1)", LARGE),
    ),
    (
        "|- lesssim(Sum(1/(2**d + a/2**d), (d, 0, oo)), 1/sqrt(a))",
        Unrefuted("|- lesssim(Sum(1/(2**d + a/2**d), (d, 0, oo)), 1/a)", LARGE),
    ),
    (
        "0 < u < v; 0 < z; z + 1 < w |- (u + v + z)**13 < (u + v + w + 1)**25",
        "0 < u < v; 0 < z; z + 1 < w |- (u + v + z)**25 < (u + v + w + 1)**13",
    ),
    ("u < v |- (u + w)**15 < (v + w)**15", "u < v |- (u + w)**14 < (v + w)**14"),
    (
        "x < y |- c*(x + y + 1)**20 + x < 2*c*(2*y + 1)**21 + y",
        "x < y |- c*(x + y + 1)**20 + y < 2*c*(2*y + 1)**21 + x",
    ),
]


@pytest.mark.parametrize(("true", "false"), TWINS, ids=[twin[0] for twin in TWINS])
def test_the_claim_is_proved_and_its_false_twin_is_not(true, false):
    check_twins(partial(read, KINDS), true, false)
