"""Named laws, and the statements that a variable has one or is sub-Gaussian.

A law has the sizes of the variables that it describes. `has_law` and `has_proxy` are the kernel's forms of the two
statements, which bind an outcome. `if_integrable` is its mark on a mean that may not exist.
`bounded_differences(Y, X, c, m, n)` is a paper's words: Y is a function of X[m] to X[n], which X[j] changes by
at most c(j).
"""

from derive.terms.errors import ShapeError
from derive.terms.operators.row import Operator, upright
from derive.terms.operators.shapes import Shaped, body_of, describe, like_its_argument, require_square, sized
from derive.terms.tree import UNSIZED, ZERO, Term, zero


def _normal(op: str, args: tuple[Term, ...]) -> Shaped:
    sorts = [arg.sort for arg in args]
    is_centred = sorts == ["number", "matrix"] and args[0] is ZERO
    if sorts not in (["number", "number"], ["vector", "matrix"]) and not is_centred:
        raise ShapeError("Normal takes a mean and a variance, or a vector and a covariance matrix")
    mean, spread = args
    if not spread.dims:
        return args, "law", ()
    spread = sized(spread, (*mean.dims, UNSIZED)[0])
    require_square("Normal", spread)
    if mean is ZERO and UNSIZED not in spread.dims:
        mean = zero(spread.dims[:1])
    if mean is not ZERO and mean.dims != spread.dims[:1]:
        raise ShapeError(f"the mean {mean} is {describe(mean)}, but the covariance {spread} is {describe(spread)}")
    return (mean, spread), "law", spread.dims[:1]


def _distributed(op: str, args: tuple[Term, ...]) -> Shaped:
    if len(args) != 2 or args[0].sort not in ("number", "vector") or args[1].sort != "law":
        raise ShapeError("Distributed takes a random number or vector and a law, as in Distributed(X, Normal(0, 1))")
    value, law = args
    if UNSIZED in law.dims and value.dims:
        parameters, sort, dims = _normal(law.op, (law.args[0], sized(law.args[1], value.dims[0])))
        law = Term(law.op, parameters, None, sort, dims)
    if law.dims != value.dims:
        raise ShapeError(f"{value} is {describe(value)}, so it cannot have the law {law}")
    return (value, law), "truth", ()


def _of_outcomes(op: str, args: tuple[Term, ...]) -> Shaped | None:
    body = body_of(args[0], "outcome") if len(args) == 2 else None
    sorts = ("law",) if op == "has_law" else ("number",)
    return (args, "truth", ()) if body is not None and args[1].sort in sorts and body.dims == args[1].dims else None


def _law(name: str, text: str, parameters: int, spellings: str, traits: str = "") -> Operator:
    def shape(op: str, args: tuple[Term, ...]) -> Shaped:
        if len(args) != parameters or any(arg.sort != "number" for arg in args):
            raise ShapeError(f"{text} takes {('no arguments', 'one number', 'two numbers')[parameters]}")
        return args, "law", ()

    return Operator(name, shape, f"named_law {traits}", text=text, latex=spellings)


ROWS = (
    Operator("normal", _normal, "named_law light", text="Normal", latex=r"\mathcal{N} " + upright("N Normal")),
    _law("bernoulli", "Bernoulli", 1, upright("Bernoulli Ber Bern"), "finite_law"),
    _law("binomial_law", "Binomial", 2, upright("Bin Binom Binomial"), "finite_law"),
    _law("rademacher", "Rademacher", 0, upright("Rademacher Rad"), "finite_law"),
    _law("uniform", "Uniform", 2, upright("Unif Uniform U") + r" \mathcal{U}", "compact"),
    _law("exponential", "Exponential", 1, upright("Exp Expo Exponential")),
    _law("poisson", "Poisson", 1, upright("Poisson Poi Pois Po"), "light"),
    _law("chi_squared", "ChiSquared", 1, r"\chi^2"),
    _law("gamma_law", "Gamma", 2, upright("Gamma Ga")),
    _law("beta_law", "Beta", 2, upright("Beta Be"), "compact"),
    Operator("distributed", _distributed, "average about_law", text="Distributed", latex=r"\sim"),
    Operator(
        "sub_gaussian",
        "number, number -> truth",
        "average about_law",
        text="SubGaussian",
        latex=upright("subG SG"),
    ),
    Operator("has_law", _of_outcomes, "binder internal of_outcomes", text="HasLaw"),
    Operator("has_proxy", _of_outcomes, "binder internal of_outcomes", text="HasProxy"),
    Operator(
        "bounded_differences",
        "number, sequence, lambda, number, number -> truth",
        "internal",
        latex=upright("BoundedDifferences"),
    ),
    Operator("if_integrable", like_its_argument, "internal"),
)
