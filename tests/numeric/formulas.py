"""Claims written on one line, and random ones over the whole language."""

import re

from derive.numeric import Explorer
from derive.readers.text import read_claim


def claim(line):
    """`x,y:real n:natural | hypothesis; hypothesis | statement`, with _ for a space in a kind."""
    declared, hypotheses, statement = line.split("|")
    pairs = [word.split(":") for word in declared.split()]
    kinds = {name: kind.replace("_", " ") for names, kind in pairs for name in names.split(",")}
    return read_claim(statement, kinds, [text for text in hypotheses.split(";") if text.strip()]).prepared()


def refute(line, effort=2):
    explorer = Explorer(claim(line))
    return next(filter(None, map(explorer.counterexample, [0, *range(effort + 1)])), None)


def values(found):
    return {variable.name: text for variable, text in found.values}


KINDS = (
    "x,y:real p:positive q:nonnegative n:natural k:integer u,v,z:vector A:matrix S:psd P:projection Q:orthogonal "
    "f:convex g:function h:increasing a:sequence w:vector_sequence X,Y:random V:random_vector"
)
PLAIN = {
    "N": "x|y|p|q|n|k|0|1|2|(1/2)|pi|(N + N)|(N - N)|(N*N)|(N/N)|(N)**2|(N)**N|sqrt(N)|Abs(N)|exp(N)|log(N)"
    "|sin(N)|cos(N)|tan(N)|atan(N)|tanh(N)|sinh(N)|floor(N)|ceiling(N)|Max(N, N)|Min(N, N)|inner(U, U)|norm(U)"
    "|norm(U, 1)|norm(U, oo)|trace(M)|opnorm(M)|fronorm(M)|lambda_min(S)|lambda_max(S + P)",
    "U": "u|v|(U + U)|(U - U)|(N*U)|(M @ U)",
    "M": "A|S|P|Q|(M + M)|(M @ M)|(N*M)|(M).T|inv(M)|msqrt(S)|msqrt(S + P)|outer(U, U)",
    "R": "N <= N|N < N|N >= N|N == N|N != N",
}
EVERYTHING = {
    "N": PLAIN["N"] + "|X|Y|f(U)|g(N)|h(N)|a[n]|a[N]|Sum(a[i]*N, (i, 1, n))|Product(N + i, (i, k, N))|Expect(N)|Var(N)"
    "|Cov(X, N)|Prob(R)|diff(x*N, x)|limit(N + N/t, t, oo)|limit(sin(t*N)/t, t, 0)|Integral(t*N + g(t), (t, 0, N))"
    "|factorial(N)|binomial(N, N)|Sum(N/i**2, (i, 1, oo))|Integral(N*exp(-t), (t, 0, oo))|oo|1e-400|10**400",
    "U": PLAIN["U"] + "|V|w[n]|grad(f, U)|Expect(U)|Sum(w[i], (i, 1, n))",
    "M": PLAIN["M"] + "|(M + Id)|Expect(M)",
    "R": PLAIN["R"]
    + "|x == N|u == U|S == M|X == N|n == N|norm(u) == N|U == U|M != M|Loewner(M, M)|And(R, R)|Or(R, R)|Not(R)"
    "|Implies(R, R)|Equivalent(R, R)|ForAll(a[i + 1] == a[i]*N, (i, 0, n))|ForAll(a[i + 1] <= a[i]*N, (i, 0, n))"
    "|ForAll(R, x)|ForAll(R, n)|ForAll(R, X)|ForAll(f(u) <= f(z), z)|ForAll(inner(z, U) <= N, z)|Smooth(f, N)"
    "|Lipschitz(g, N)|StronglyConvex(f, N)|Independent(X, N)|Independent(V, Y)|lesssim(N, N)|asymp(N, N)|S @ P == S",
}


def formula(rng, grammar, symbol, depth):
    options = grammar[symbol].split("|")
    if depth <= 0:
        options = [
            option for option in options if not any(letter in grammar for letter in _letters(option))
        ] or options[:4]
    return "".join(
        formula(rng, grammar, part, depth - 1 - (rng.random() < 0.4)) if part in grammar else part
        for part in _letters(rng.choice(options))
    )


def _letters(option):
    return re.split(r"\b([NUMR])\b", option)


def random_line(rng, grammar):
    hypotheses = [formula(rng, grammar, "R", 2) for _ in range(rng.randrange(3))]
    return f"{KINDS} | {'; '.join(hypotheses)} | {formula(rng, grammar, 'R', 3)}"
