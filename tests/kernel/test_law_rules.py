"""The rules about laws, which no list of outcomes can meet. Each instance is read back as a claim, and the numeric side
tries it on variables that have the laws."""

import pytest

from derive.kernel.logic import conjuncts, is_reserved, outcome
from derive.kernel.meaning import Meaning
from derive.kernel.rules import RULES
from derive.kernel.schemas.matching import apply
from derive.kernel.schemas.syntax import Clause
from derive.kernel.theories import CLAUSES
from derive.numeric import Explorer
from derive.readers.text import read_text
from derive.search.theories.laws.theory import CONCENTRATION, LAWS
from derive.terms import Claim, at, declare, make, rebuild
from derive.verdicts.explanation import readable

NAMES = declare({
    **dict.fromkeys("abcmqtz", "real"), **dict.fromkeys("prvw", "positive"), **dict.fromkeys("kn", "natural"),
    **dict.fromkeys("XY", "random"), **dict.fromkeys("ZV", "random vector"), **dict.fromkeys("uy", "vector"),
    **dict.fromkeys("AB", "matrix"), **dict.fromkeys("ST", "pd"), "j": "integer", "W": "random sequence",
    "H": "finite set", "F": "field sequence",
})  # fmt: skip
NORMAL, GAMMA, BETA, BINOMIAL, POISSON = "Normal(m, v)", "Gamma(v, r)", "Beta(v, r)", "Binomial(n, p)", "Poisson(r)"
UNIFORM, SIGN, COIN, WAIT, CHI = "Uniform(m, m + v)", "Rademacher()", "Bernoulli(p)", "Exponential(r)", "ChiSquared(v)"
EVERY = (NORMAL, GAMMA, BETA, BINOMIAL, POISSON, UNIFORM, SIGN, COIN, WAIT, CHI)
GAUSSIAN, LIGHT = "Distributed(Z, Normal(u, S))", "SubGaussian(X, v)"
OF_FIELDS = ("independent", "mutually_independent", "measurable", "identically_distributed", "differences_within")
COINS = "Independent(W); ForAll(Distributed(W[j], Bernoulli(p)), (j, 1, 2))"
TERMS = "ForAll(SubGaussian(W[j], v*j), (j, 1, n))"


def under(laws, *others):
    return [f"Distributed(X, {law}); {other}".strip("; ") for law in laws for other in others or [""]]


# The arguments of each rule. `z: e` is e as a function of z, and `o: e` as one of the outcome. After `|` come
# hypotheses, which give the premises about fields and help the numeric side to meet the others.
INSTANCES = {
    "dominated": ["Expect(X); o: 1 + X**2 | Distributed(X, Exponential(r))"],
    "integrable_size": ["o: X - 1 | Distributed(X, Exponential(r))"],
    "integrable_combination": ["o: X; o: exp(X); c | Distributed(X, Exponential(r))"],
    "mean_exists": ["Expect(exp(X)) | Distributed(X, Exponential(r))"],
    "support": under(law for law in EVERY if law != POISSON),  # The numeric side cannot list its values.
    "moment": under(EVERY, "0", "3"),
    "real_moment": under((GAMMA, BETA), "-1", "1/2"),
    "inverse_moment": under((GAMMA, "Beta(4, 2)"), "2"),
    "absolute_moment": under((NORMAL,), "1", "3"),
    "reciprocal_count": under((BINOMIAL, POISSON)),
    "generating_function": under((NORMAL, GAMMA, BINOMIAL, POISSON, UNIFORM, SIGN), "t"),
    "tilted_moment": under((NORMAL, GAMMA, BINOMIAL, POISSON), "1; t"),
    "exponential_of_quadratic": under((NORMAL,), "a; t"),
    "two_values": under((COIN, SIGN), "z: exp(a*z) + z"),
    "density": under(("Normal(1, 4)", UNIFORM, "Gamma(3, r)", "Beta(2, 3)"), "z: z**2"),
    "distribution_function": under((NORMAL, UNIFORM, WAIT, POISSON, BINOMIAL), "w; b", "2; -4"),
    "symmetric_tails": under((NORMAL, UNIFORM, SIGN), "t"),
    "same_law": [
        "Distributed(X, ChiSquared(2)); Distributed(X, Exponential(1/2))",
        "Distributed(X, Beta(1, 1)); Distributed(X, Uniform(0, 1))",
        "Distributed(X, Bernoulli(p)); Distributed(X, Binomial(1, p))",
    ],
    "affine_image": [
        *under((NORMAL, UNIFORM), "a; b"), *under((GAMMA,), "w; 0"),
        *under((BETA,), "-1; 1"), *under((BINOMIAL,), "-1; n")
    ],
    "bernoulli_variable": ["o: Indicator(X > 0)"],
    "fair_sign": ["o: X*Y | Distributed(X, Rademacher()); Distributed(Y, Rademacher())"],
    "normal_square": under(("Normal(0, v)",)),
    "uniform_logarithm": under(("Uniform(0, 1)",)),
    "first_arrival": under((WAIT,), "Distributed(Y, Exponential(w)) | Independent(X, Y)"),
    "independent_sum": [
        f"Distributed(X, {one}); Distributed(Y, {other}) | Independent(X, Y)"
        for one, other in ((NORMAL, "Normal(a, w)"), (BINOMIAL, COIN), (POISSON, "Poisson(w)"), (GAMMA, WAIT))
    ] + [f"{GAUSSIAN}; Distributed(V, Normal(y, T)) | Independent(Z, V)"],
    "independent_total": [
        f"ForAll(Distributed(W[j], {law}), (j, 1, 2)) | Independent(W)"
        for law in ("Normal(j, v*j)", "Poisson(r*j)", "Gamma(j, r)", "Binomial(j, p)")
    ],
    "gaussian_moments": [GAUSSIAN],
    "isserlis": [f"{GAUSSIAN}; A; y; B; S @ y"],
    "weighted_gaussian": [f"{GAUSSIAN}; A; y"],
    "gaussian_image": [f"{GAUSSIAN}; A; y", f"{GAUSSIAN}; y; c"],
    "cochran": [f"{GAUSSIAN}; r*inv(S); r"],
    "proxy_by_definition": ["SubGaussian(X - Expect(X), v)"],
    "proxy_bound": [f"{LIGHT}; t"],
    "proxy_moments": [LIGHT],
    "proxy_higher_moment": [f"{LIGHT}; 1", f"{LIGHT}; 4"],
    "proxy_of_square": [f"{LIGHT}; r"],
    "larger_proxy": [f"{LIGHT}; SubGaussian(X, w)"],
    "scaled_proxy": [f"{LIGHT}; a"],
    "proxy_of_law": under((NORMAL, UNIFORM, "Beta(2, 3)", BINOMIAL, COIN, SIGN)),
    "hoeffding_lemma": ["o: X; a; b"],
    "independent_proxies": [f"{LIGHT}; SubGaussian(Y, w) | Independent(X, Y)"],
    "dependent_proxies": [f"{LIGHT}; SubGaussian(Y, w)"],
    "hoeffding_inequality": [f"{TERMS} | Independent(W); n <= 3"],
    "dependent_terms": [f"{TERMS} | n <= 3"],
    "narrower_event": ["o: X > w; Prob(X >= 0) <= b"],
    "either_tail": ["o: Abs(X) >= w; Prob(X >= w) <= a; Prob(X < 0) <= b"],
    "tail_of_maximum": ["Prob(Sup(W[j], (j, 1, 2)) >= t); b"],
    "soft_maximum": ["Expect(Sup(W[j], (j, 0, 2))); r; b", "Expect(Sup(W[j], (j, H))); r; b"],
    "sub_gaussian_tail": [f"{LIGHT}; t"],
    "bernstein_inequality": [
        "Expect(Sum(W[j] - p, (j, 1, 3))); v; 1; t | Independent(W); ForAll(Distributed(W[j], Bernoulli(p)), (j, 1, 3))"
    ],
    "mcdiarmid": [f"o: Abs(W[1] - W[2]); W; j: 1; 1; 2 | {COINS}"],
    "mcdiarmid_as_stated": [f"o: Abs(W[1] - W[2]); W; j: 1; 1; 2 | {COINS}"],
    "mcdiarmid_for_norms": [f"o: Abs(W[1] + W[2] - 1); W; j: 1; 1; 2; j: o: W[j]; -1 | {COINS}"],
    "mcdiarmid_for_suprema": [
        f"o: Sup(Sum(W[j]*k/2, (j, 1, 2)), (k, 1, 2)); W; j: 1; 1; 2; j: k: o: W[j]*k/2; k: 0 | {COINS}"
    ],
    "bernstein_tail": under((BINOMIAL, POISSON, "Gamma(3, r)"), "t"),
    "chernoff_tail": under((BINOMIAL, POISSON, "Gamma(3, r)"), "t"),
    "laurent_massart": under((WAIT, "ChiSquared(4)"), "t"),
    "maximal_inequality": [
        f"Expect(Sup({x}, (j, 1, 2))); j: m; v; b | ForAll(SubGaussian(W[j] - m, v), (j, 1, 2))"
        for x in ("W[j]", "Abs(W[j])")
    ],
    "alike_in_law": ["Distributed(W[1], Poisson(r)) | IID(W)", "SubGaussian(W[1], v) | IID(W)"],
    "azuma": [
        "Expect(Sum(W[j], (j, 1, 2))); F; -1; j: a; j: b"
        " | ForAll(And(Measurable(W[j], F[j]), Expect(W[j], F[j - 1]) == 0), (j, 1, 2))"
    ],
}  # fmt: skip
CASES = [pytest.param(name, text, id=f"{name}-{k}") for name, each in INSTANCES.items() for k, text in enumerate(each)]


def argument(text):
    *names, text = text.split(": ")
    if (term := read_text(text, NAMES)).sort == "sequence":
        return term
    formula = term if term.sort == "truth" else make("eq", term, term)
    lowered = Meaning(Claim(formula))._lower(formula, True)
    point = outcome()
    is_random = lowered.op == "forall" and lowered.args[0].args[0].kind == point.kind
    lowered = at(lowered.args[0], point) if is_random else lowered
    lowered = lowered if term.sort == "truth" else lowered.args[0]
    for name in reversed(names):
        lowered = make("lambda", NAMES.get(name.strip(), point), lowered)
    return lowered


def arguments(text):
    return [argument(part.strip()) for part in text.partition(" | ")[0].split(";")]


def as_written(term):
    if is_reserved(term, "exists"):
        return make("finite", readable(term.args[0]))
    return rebuild(term, [*map(as_written, term.args)]) if term.op in ("and", "or") else readable(term)


def is_about_fields(formula):
    """Or about two outcomes at once. No claim can say either, so the hypotheses of an instance must give it."""
    outcomes = {part for part in formula.walk() if part.op == "var" and part.name == "anew"}
    return (
        formula.has("redraw")
        or bool(outcomes)
        or any(is_reserved(part, name) for part in formula.walk() for name in OF_FIELDS)
    )


def explored(formulas, text):
    *premises, conclusion = formulas
    given = [read_text(part.strip(), NAMES) for part in text.partition(" | ")[2].split(";") if part]
    kept = [as_written(part) for premise in premises for part in conjuncts(premise) if not is_about_fields(part)]
    return Explorer(Claim(as_written(conclusion), tuple(dict.fromkeys([*given, *kept]))).prepared())


@pytest.mark.parametrize(("name", "text"), CASES)
def test_the_conclusion_holds_where_the_premises_do(name, text):
    premises, conclusion = RULES[name](*arguments(text))
    agreement = explored([*premises, conclusion], text).cross_check(4, 15, float("inf"))
    assert agreement.count and not agreement.disagreements and not agreement.counterexample


@pytest.mark.parametrize(
    "name", [rule.name for rule in LAWS.rules + CONCENTRATION.rules if rule not in LAWS.algorithms]
)
def test_every_clause_has_an_instance(name):
    for clause in CLAUSES["rule", name]:
        assert any(apply(clause, arguments(text)) for text in INSTANCES[name]), clause.text


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("sub_gaussian_tail", "(2*v)", "v"),
        ("isserlis", "(A + A.T) @ S @ B", "2*A @ S @ B"),
        ("dependent_proxies", "(sqrt(v) + sqrt(w))**2", "v + w"),
        ("hoeffding_lemma", "**2/4", "**2/8"),
        ("mcdiarmid", "concentrated(X, most,", "concentrated(X, lambda j: most(j)/2,"),
        ("exponential_of_quadratic", "/sqrt(c)", "/c"),
    ],
)
def test_a_slightly_false_rule_is_caught(name, old, new):
    clause, text = CLAUSES["rule", name][0], INSTANCES[name][0]
    mutant = Clause(clause.text.replace(old, new), clause.declared)
    explorer = explored(apply(mutant, arguments(text)), text)
    assert any(map(explorer.counterexample, range(3)))
