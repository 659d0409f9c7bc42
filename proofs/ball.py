"""For an interpolator the noise cancels, and for a norm ball only its radius and a dual norm remain."""

from notation import H, Sigma2, beta, n, norm_in, sigma, w, w_star
from split import L, Lhat, S, W, bound, h, head_size, inflation, rad, small_head, t
from sympy import Abs, And, Eq, Rational, oo, sqrt, symbols

from derive import Derivation, define, inner, msqrt, norm, opnorm

phi, risk, fit = symbols("phi L y", real=True)
B, W1, rad1 = symbols("B W_1 rad_1", positive=True)
signal = inner(msqrt(Sigma2) @ w_star, H)

interp = Derivation("The noise cancels")
constraint = [n * (sigma**2 + phi) <= (1 + beta) * (fit - signal) ** 2, Abs(fit) <= S]
triangle = interp.step("phi triangle", (fit - signal) ** 2 <= (S + Abs(signal)) ** 2, assume=Abs(fit) <= S)
value = interp.step(
    "phi",
    phi <= (1 + beta) / n * (S + Abs(signal)) ** 2 - sigma**2,
    assume=constraint,
    by=triangle,
    note="S is the supremum over K of the tail term y.",
)
interp.step("cancel", sigma**2 + phi <= (1 + beta) / n * (S + Abs(signal)) ** 2, assume=constraint, by=value)
interp.calc("double", sigma**2 + W**2 / n, assume=Eq(W, sigma * sqrt(n))).eq(2 * sigma**2)

ball = Derivation("The width and the radius of a ball")
g = msqrt(Sigma2) @ H
width = ball.step("width", Abs(inner(msqrt(Sigma2) @ w, H)) <= B * norm(g), assume=norm(w) <= B)
best = B * g / norm(g)
ball.step("width attained", And(Eq(norm(best), B), Eq(inner(msqrt(Sigma2) @ best, H), B * norm(g))), assume=norm(g) > 0)
ball.step("width in l1", Abs(inner(w, g)) <= B * norm(g, oo), assume=norm(w, 1) <= B)
radius = ball.step("radius", norm_in(Sigma2, w) <= B * sqrt(opnorm(Sigma2)), assume=norm(w) <= B)
ball.calc(
    "radius attained",
    norm_in(Sigma2, w),
    assume=[Eq(Sigma2 @ w, opnorm(Sigma2) * w), Eq(norm(w), B)],
    note="At a top eigenvector.",
).eq(B * sqrt(opnorm(Sigma2)))
r = define("r", (W1 / rad1) ** 2)
ball.calc("relative", B * rad1 / (B * W1)).eq(r ** Rational(-1, 2))

# W_1 and rad_1 are the width and the radius of the unit ball.
inside = [norm(w) <= B, norm(w_star) <= B, sqrt(opnorm(Sigma2)) <= rad1]
errors = inflation.subs(h, head_size) * (1 + 2 * t / sqrt(r)) ** 2
interpolator = Derivation("The risk of an interpolator in a ball", assume=[*inside, small_head])
at_most = (
    interpolator.calc("risk", L)
    .le(
        inflation.subs(h, head_size) * (B * W1 + B * rad1 * t + norm_in(Sigma2, w_star) * t) ** 2 / n,
        by=[width, bound.at({Lhat: 0, S: B * norm(g), W: B * W1, rad: B * rad1})],
    )
    .le(errors * (B * W1) ** 2 / n, by=radius.at({w: w_star}))
)
