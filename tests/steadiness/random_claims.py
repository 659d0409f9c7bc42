"""Random claims that lie near the truth, where a wrong proof would be. No proof may meet a counterexample."""

import json
import time
from contextlib import suppress
from fractions import Fraction
from functools import cache
from pathlib import Path

from derive.kernel.logic import SIGN_OF_GAP, Unsupported
from derive.kernel.meaning import Meaning
from derive.kernel.normal.context import Context
from derive.numeric import Explorer
from derive.readers.text import read_claim, read_text
from derive.search.prover import Prover
from derive.terms import Claim, InputError, LimitError, declare, make, number, rebuild, substitute, variable
from derive.verdicts.explanation import readable

SETS = Path(__file__).parents[2] / "benchmarks" / "claims"
NUMBER_KINDS = ["real", "real", "positive", "nonnegative", "integer", "natural"]
FORMS = {
    "x": """{x}+{x} {x}-{x} {x}*{x} {x}/{x} {x}+{x} {x}*{x} {x}**2 {x}**3 {x}**(1/2) {x}**(-1/2) {x}**(2/3) {x}**{x}
        {x}**{k} sqrt({x}) Abs({x}) Max({x},{x}) Min({x},{x}) exp({x}) log({x}) floor({x}) ceiling({x}) -{x}""",
    "t": "sin({x}) cos({x}) tan({x}) atan({x}) tanh({x}) cosh({x}) sin(pi*{x}) factorial({k}) binomial({k},{k})"
    " sign({x}) erf({x}) GammaFunction({x})",
    "g": """inner({u},{u}) norm({u}) norm({u})**2 norm({u},1) norm({u},oo) f({u})""",
    "m": "trace({A}) opnorm({A}) fronorm({A}) inner({u},{A}@{u}) lambda_min({A}) lambda_max({A})",
    "s": "Sum({i},(i,{k},{k})) Sum({i},(i,1,n)) Product({i},(i,{k},{k})) a[{k}]",
    "p": "Expect({r}) Var({r}) Cov({r},{r}) Prob({r}>={x}) Prob({r}<{r})",
    "c": "diff({x},x) limit({l},t,oo) limit({l},t,0) Integral({l},(t,{x},{x}))",
    "e": """det({A}) rank({A}) {u}[1] {A}[1,2] trace({A}) inner({u},{u}) Entropy(p) KL(p,q) KL(q,p) inner(p,{u})
        inner({u},diag({u})@{u})""",
    "o": "Sup({l},t,t>={x}) Inf({l},t,t<{x}) Sup({i},(i,1,n)) Inf({i},(i,{k},{k})) Sum({i},(i,S)) Card(S)",
    "n": "N({u}) N({u})**2 dual(N,{u}) inner({u},{u}) norm(Proj(K,{u})-{u}) inner(Proj(K,{u}),{u})",
    "h": """Expect({r}) Expect(Expect({r},F)*{r}) Expect(Var({r},F)) Prob(G) Prob(Not(G)) Prob({r}>{x},G) Expect({r},G)
        Prob(And(G,{r}<{x})) Prob(Or(G,{r}>={r})) Expect(Indicator(G)*{r})""",
    "v": """Sup(inner({u},w),w,norm(w)<={x}) Sup(inner({u},w),w,N(w)<=1) Inf(norm(w-{u})**2,(w,K)) Sup(f(w),(w,V))
        Inf(f(w),(w,V)) Sup(f(w),(w,Intersection(V,K))) norm({u},3) norm({u},{x}) norm({u},{A}) Bregman(f,{u},{u})""",
    "z": "Card({S}) Sum({i},(i,{S})) Sup({i},(i,{S})) Inf({i},(i,{S})) Indicator(In({k},{S}))",
    "b": """det(Matrix([[{A},{A}],[{A},{A}]])) det(Matrix([[{x},{x}],[{x},{x}]])) trace({A}**{k}) rank({A}@{A})
        norm(hadamard({u},{u})) norm({A}@{u},oo) TV(p,q) Entropy(x*p+(1-x)*q) inv({A})[1,1] norm(Vector([{x},{x}]))""",
    "d": """inner(diff(norm({u})**2+f({u}),u),{u}) trace(diff(trace({A}@{A}),A)) diff(f({u}),x) Sum({i},(i,1,oo))
        Sum({x}**i,(i,0,oo)) Integral({l}*exp(-t),(t,0,oo))""",
    "f": "Expect({R}) Var({R}) Cov({R},{R}) Prob({R}>{x}) Expect(Sup(Z[i]*a[i],(i,1,n))) Expect(Abs({R}))",
    "w": "Expect({r}) Var({r}) Prob({r}>={x}) Prob(Abs({r})>{x}) Expect(exp({x}*{r})) Expect({r}/{r}) Expect({r},X>0)",
    "S": "Union({S},{S}) Intersection({S},{S}) Difference({S},{S})",
    "R": "{R}+{R} {R}*{R} {R}-{R} {R}**2 {x}*{R} Expect({R},H[{k}]) Expect({R},F) Var({R},F) Sum(Z[i],(i,1,n))",
    "u": "{u}+{u} {u}-{u} {x}*{u} {u}/{x}",
    "A": "{A}+{A} {A}-{A} {A}@{A} {A}.T {x}*{A} inv({A}) msqrt({A}) outer({u},{u})",
    "i": "{i}+{i} {i}*{i} {i}-{i} {i}/{i} {i}**2 Abs({i}) {x}*{i} {x}**i",
    "r": "{r}+{r} {r}*{r} {r}-{r} {r}**2 Abs({r}) {x}*{r} exp({r})",
    "l": "{l}+{l} {l}*{l} {l}/{l} {l}-{l} exp({l}) log({l}) sqrt({l}) {l}**{x} Abs({l}) sin({l})",
    "k": "{k}+{k} {k}-{k} {k}*{k}",
}
LEAVES = {
    "x": "x y z x y 0 1 2 (1/2)", "k": "n m 0 1 2", "u": "u v w", "A": "A B Id", "i": "i a[i] b[i] a[i+1] x 1",
    "r": "X Y x 1", "l": "t t x 1 2", "S": "S T", "R": "X Z[1] Z[2] Z[n] Indicator(G)",
    "L": """Normal(x,y) Normal(0,1) Bernoulli(x) Binomial(n,x) Rademacher() Uniform(x,y) Exponential(x) Poisson(x)
        ChiSquared(n) Gamma(x,y) Beta(x,y)""",
}  # fmt: skip
KINDS = {
    "a": "sequence", "b": "nonnegative sequence", "p": "distribution", "q": "distribution", "S": "finite set",
    "K": "convex set", "N": "norm", "F": "field", "G": "event", "t": "real", "T": "finite set", "V": "vector set",
    "Z": "random sequence", "H": "field sequence",
}  # fmt: skip
# By theory, the hypotheses that are no comparisons.
STATEMENTS = {
    "v": "In({u},V) In({u},K) Subset(V,K) Minimises(u,f(w),(w,K)) Subgradient({u},f,{u}) Lipschitz(f,{x},N)",
    "z": "Subset({S},{S}) In({k},{S}) ForAll({i}>=0,(i,{S})) ForAll(1<=i<=n,(i,S))",
    "h": "Measurable({r},F) Independent({r},F) Independent({r},{r}) Implies(G,{r}<={x}) Expect({r},F)=={r}",
    "f": """IID(Z) Independent(Z) Measurable({R},H[{k}]) Independent({R},F) Subset(F,H[1]) Expect({R},H[{k}])<={R}
        ForAll(And(Measurable(Z[i],H[i]),Expect(Z[i],H[i-1])==0),(i,1,n)) ForAll(SubGaussian(Z[i],1),(i,1,n))""",
    "w": "Distributed(X,{L}) Distributed(X,{L}) Distributed(Y,{L}) SubGaussian(X,{x}) Independent(X,Y)",
}


def expression(rng, sort, depth, theory):
    if depth == 0 or sort not in FORMS or rng.random() < 0.15:
        return rng.choice(LEAVES[sort].split())
    forms = FORMS[theory if sort == "x" and rng.random() < 0.4 else sort].split()
    forms += ["{A}@{u}"] * (sort == "u" and theory in "mb")
    text = filled(rng, rng.choice(forms), depth - 1, theory)
    return text if sort == "S" else f"({text})"


def filled(rng, form, depth, theory):
    head, *pieces = form.split("{")
    return head + "".join(expression(rng, piece[0], depth, theory) + piece[2:] for piece in pieces)


def random_claim(rng):
    """A term compared with its own normal form, with 0 or with a near copy, under a few hypotheses."""
    theory = rng.choice("xxxxttggmmsspceonhvzbdfw")
    kinds = {name: rng.choice(NUMBER_KINDS) for name in "xyz"} | {name: rng.choice(NUMBER_KINDS[-2:]) for name in "nm"}
    kinds |= dict.fromkeys("uvw", "vector") | dict.fromkeys("XY", "random") | {"f": rng.choice(["convex", "concave"])}
    kinds |= {name: rng.choice(["matrix", "symmetric", "psd", "pd", "projection", "orthogonal"]) for name in "AB"}
    scope = declare(kinds | KINDS)

    def term(depth, sort="x"):
        return read_text(expression(rng, sort, depth, theory), scope)

    relations = [*SIGN_OF_GAP, "le", "ge"]
    hypotheses = [make(rng.choice(relations), term(1), term(rng.choice([0, 1, 2]))) for _ in range(rng.randrange(3))]
    if theory in "gm" and rng.random() < 0.4:
        sort = rng.choice("uA" if theory == "m" else "u")
        hypotheses.append(make("eq", term(1, sort), term(1, sort)))
    for _ in range(rng.randrange(1, 3) if theory in STATEMENTS else 0):
        hypotheses.append(read_text(filled(rng, rng.choice(STATEMENTS[theory].split()), 1, theory), scope))
    left, style = term(rng.choice([2, 3])), rng.random()
    if theory in STATEMENTS or theory in "bd":  # one that surely has the theory's operators
        left = read_text(filled(rng, rng.choice(FORMS[theory].split()), 2, theory), scope)
    if style < 0.4:
        claim = Claim(make("eq", left, left), tuple(hypotheses)).prepared()
        meaning = Meaning(claim)
        context = Context().assume(*meaning.hypotheses, meaning.defined, points=claim.variables)
        lowered = [part for part in meaning.statement().walk() if part.op == "eq" and part.args[0] is part.args[1]]
        right = readable(context.canonical(lowered[-1].args[0])) if lowered else left
        return Claim(make("eq", left, right), tuple(hypotheses))
    right = number(0) if style < 0.7 else mutant(rng, left)
    if theory in "xts" and style > 0.9:
        return Claim(make("lesssim", left, right), (make("lesssim", term(1), term(1)), *hypotheses))
    return Claim(make(rng.choice(relations), left, right), tuple(hypotheses))


SWAPS = {
    "le": "lt ge eq", "ge": "gt le eq", "lt": "le gt", "gt": "ge lt", "eq": "le ge", "ne": "gt",
    "add": "mul", "min": "max",
    "max": "min", "sin": "cos", "floor": "ceiling", "norm": "norm1 norminf", "norm1": "norm", "norminf": "norm norm1",
    "opnorm": "fronorm trace lambda_max", "fronorm": "opnorm", "lambda_min": "lambda_max", "lambda_max": "lambda_min",
    "lesssim": "asymp le", "mul": "add div", "div": "mul", "and": "or", "or": "and", "sum": "product", "sqrt": "abs",
    "sup": "inf", "inf": "sup", "implies": "iff", "expect": "variance", "variance": "expect", "det": "trace",
    "union": "intersection difference", "intersection": "union", "minimises": "maximises", "iid": "independent",
    "measurable": "independent", "forall": "for_some", "kl": "tv", "expect_given": "variance_given",
    "any_norm": "dual", "dual": "any_norm", "poisson": "exponential", "gamma_law": "beta_law",
}  # fmt: skip


def mutant(rng, term):
    """One subterm changed a little."""
    target = rng.choice([part for part in term.walk() if part.op != "lambda"])
    if target.op == "num":
        nudge = rng.choice([1, -1, Fraction(1, 10**6), Fraction(-1, 10**12), Fraction(1, 2)])
        changed = number(target.value + nudge)
    elif target.op in SWAPS and rng.random() < 0.7:
        changed = make(rng.choice(SWAPS[target.op].split()), *target.args)
    elif len(target.args) == 1 and target.args[0].sort == target.sort:
        changed = target.args[0]
    elif len(target.args) == 2:
        changed = rebuild(target, target.args[::-1])
    else:
        changed = -target
    return substitute(term, {target: changed})


@cache
def true_rows():
    files = (SETS / f"{name}.jsonl" for name in ("scalar", "structured", "papers", "traps", "theories"))
    rows = [json.loads(line) for path in files for line in path.read_text("utf-8").splitlines()]
    return [row for row in rows if row["truth"] == "true" and "claim" in row]


WEAKER = {
    "positive": "nonnegative", "nonnegative": "real", "natural": "integer", "integer": "real", "pd": "psd",
    "psd": "symmetric", "symmetric": "matrix", "projection": "psd", "orthogonal": "matrix", "convex": "function",
    "increasing": "function", "concave": "convex", "nonnegative sequence": "sequence",
    "distribution": "vector", "convex set": "set", "positive sequence": "nonnegative sequence", "invertible": "matrix",
}  # fmt: skip


def near_miss(rng):
    """A true claim with a changed subterm, a dropped hypothesis or a weaker kind."""
    row, style = rng.choice(true_rows()), rng.random()
    formulas = list(read_claim(row["claim"], row["vars"], row["assume"]).formulas)
    special = [free for formula in formulas for free in formula.free if free.kind.name in WEAKER]
    if style < 0.15 and len(formulas) > 1:
        del formulas[rng.randrange(len(formulas) - 1)]
    elif style < 0.35 and special:
        old = rng.choice(special)
        new = variable(old.name, old.kind._replace(name=WEAKER[old.kind.name]))
        formulas = [substitute(formula, {old: new}) for formula in formulas]
    else:
        place = -1 if style < 0.75 else rng.randrange(len(formulas))
        formulas[place] = mutant(rng, formulas[place])
    return Claim(formulas[-1], tuple(formulas[:-1]))


def generate(rng):
    while True:
        with suppress(InputError, Unsupported):
            return (near_miss if rng.random() < 0.4 else random_claim)(rng).prepared()


def prover_alone(claim):
    """What the prover says of a claim that it has not been told is false."""
    deadline = time.monotonic() + 2
    try:
        prover = Prover(claim)
        if not prover.truth(120, deadline):
            return "unknown"
        if claim.hypotheses and prover.conflict(40, deadline):
            return "vacuous"
        return "proved" if prover.definedness(100, deadline) else "conditional"
    except (Unsupported, LimitError):
        return "refused"


def point_against(claim, verdict):
    """What the numeric side finds that this verdict rules out."""
    if verdict == "conditional":  # a hypothesis holds only where it is defined
        claim = Claim(claim.statement, (*claim.hypotheses, make("iff", claim.statement, claim.statement)))
    explorer, deadline = Explorer(claim), time.monotonic() + 2
    if verdict == "vacuous":
        return explorer.satisfiable(0, deadline)
    # Many random hypotheses hold nowhere, and looking for their points would take half of the time.
    soon = time.monotonic() + 0.03
    fault = explorer.counterexample(0, deadline) or explorer.cross_check(4, 30, soon).counterexample
    return fault or (verdict == "proved" and explorer.undefined_point(0, deadline))


def attempt(claim):
    verdict = prover_alone(claim)
    fault = verdict not in ("unknown", "refused") and point_against(claim, verdict)
    assert not fault, f"{verdict}, against {fault}"
    return [verdict]
