"""The operators of the language, and the shapes that each accepts.

| operator | arguments |
|---|---|
| num, var, pi, e, oo, true, false, identity, zero | none |
| add, mul | two or more; `a - b` is `add(a, neg(b))`; at most one factor of a product is a vector or a matrix |
| neg, div, pow, the FUNCTIONS, min, max | as in mathematics |
| inner | two vectors, or two matrices (the trace of A.T @ B) |
| norm, norm1, norminf, outer | vectors. There are no row vectors: u.T @ v is `inner`, u @ v.T is `outer` |
| matmul, transpose, inv, msqrt, trace, opnorm, fronorm, lambda_min, lambda_max | matrices; `matmul` also A @ u |
| call, grad | a function variable and a point |
| index | a sequence variable and an integer |
| lambda | a variable and the body in which it is bound. It is the only binder |
| sum, product, integral | a lambda, a lower and an upper limit |
| diff, limit | a lambda and a point. A limit at a finite point is from the right |
| two_sided | the limits from the right and from the left. It has a value where they agree |
| expect, variance, cov, prob | random terms; `prob` takes a statement |
| eq, ne, lt, le, gt, ge, loewner | two sides |
| lesssim, asymp | two sides, then the variables that the constant may depend on |
| and, or, not, implies, iff | statements, read left to right |
| forall | a lambda, then the limits of its range of integers if it has one |
| lipschitz, smooth, strongly_convex | a function variable and a constant |
| differentiable | a function variable |
| independent | two random terms |
| mean, indicator | the kernel's forms of `expect` and `prob`: a lambda over outcomes; a statement |
| named | a body, then the arguments shown beside its name: a definition, printed folded |
| opaque | anything: an operator with no theory. Equal arguments give equal values, and no more is known |
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from derive.terms import limits
from derive.terms.errors import LimitError, ShapeError
from derive.terms.tree import Kind, Operand, Term, number

FUNCTIONS = (
    "sqrt", "abs", "floor", "ceiling", "exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "atan", "factorial",
)  # fmt: skip
RELATIONS = ("eq", "ne", "lt", "le", "gt", "ge", "loewner", "lesssim", "asymp")

PI, E, OO = (Term(name, (), None, "number", ()) for name in ("pi", "e", "oo"))
TRUE, FALSE = (Term(name, (), None, "truth", ()) for name in ("true", "false"))
ZERO, ONE = number(0), number(1)
UNSIZED = Term("unsized", (), None, "number", ())
DIMENSION = Term("var", (), ("(dimension)", Kind("dimension")), "number", ())
"""The size that all vectors and matrices share when their kind names none."""

# Sorts of the arguments and of the result. A final "..." repeats the sort before it any number of times.
_SIGNATURES: dict[str, tuple[tuple[str, ...], str]] = {
    **dict.fromkeys(FUNCTIONS, (("number",), "number")),
    **dict.fromkeys(("pow", "binomial", "cov", "two_sided"), (("number", "number"), "number")),
    **dict.fromkeys(("min", "max"), (("number", "..."), "number")),
    **dict.fromkeys(("norm", "norm1", "norminf"), (("vector",), "number")),
    **dict.fromkeys(("trace", "opnorm", "fronorm", "lambda_min", "lambda_max"), (("matrix",), "number")),
    **dict.fromkeys(("transpose", "inv", "msqrt"), (("matrix",), "matrix")),
    **dict.fromkeys(("lt", "le", "gt", "ge"), (("number", "number"), "truth")),
    **dict.fromkeys(("lesssim", "asymp"), (("number", "number", "..."), "truth")),
    **dict.fromkeys(("and", "or"), (("truth", "..."), "truth")),
    **dict.fromkeys(("implies", "iff"), (("truth", "truth"), "truth")),
    **dict.fromkeys(("lipschitz", "smooth", "strongly_convex"), (("function", "number"), "truth")),
    **dict.fromkeys(("diff", "limit"), (("lambda", "number"), "number")),
    **dict.fromkeys(("product", "integral"), (("lambda", "number", "number"), "number")),
    "not": (("truth",), "truth"),
    "differentiable": (("function",), "truth"),
    "variance": (("number",), "number"),
    **dict.fromkeys(("prob", "indicator"), (("truth",), "number")),
    "outer": (("vector", "vector"), "matrix"),
}
# The commonest cases, which need no more checking than that all arguments are numbers.
_OF_NUMBERS = {
    **{(op, 1): "number" for op in ("neg", *FUNCTIONS)},
    **{(op, 2): "number" for op in ("add", "mul", "div", "pow")},
    **{(op, 2): "truth" for op in ("eq", "ne", "lt", "le", "gt", "ge")},
}
_SQUARE = frozenset(("trace", "lambda_min", "lambda_max", "inv", "msqrt", "loewner"))
_VALUES = ("number", "vector", "matrix")
_WORDS = {"truth": "statement", "lambda": "bound expression"}


def identity(size: Term = UNSIZED) -> Term:
    return Term("identity", (), None, "matrix", (size, size))


def zero(dims: tuple[Term, ...]) -> Term:
    return Term("zero", (), None, _VALUES[len(dims)], dims) if dims else ZERO


def named(name: str, body: Term, arguments: Sequence[Term] = ()) -> Term:
    """`body` under the LaTeX `name`, as in \\hat L(w). The arguments are already in the body, and are only shown."""
    return Term("named", (body, *arguments), (name,), body.sort, body.dims)


def opaque(name: str, args: Sequence[Term], sort: str = "number", dims: tuple[Term, ...] = ()) -> Term:
    return Term("opaque", tuple(args), (name,), sort, dims)


def describe(term: Term) -> str:
    """The shape of a term in words, such as `a matrix[n,d]`."""
    sizes = ",".join("?" if size is UNSIZED else repr(size) for size in term.dims)
    plain = all(size is DIMENSION for size in term.dims)
    return f"a {_WORDS.get(term.sort, term.sort)}" + ("" if plain else f"[{sizes}]")


def make(op: str, *operands: Operand) -> Term:
    """Apply an operator, or raise ShapeError. Identity matrices and the literal 0 take their size from their place."""
    args = tuple([arg if type(arg) is Term else number(arg) for arg in operands])  # type: ignore[arg-type]
    if (plain := _OF_NUMBERS.get((op, len(args)))) is not None:
        for arg in args:
            if arg.sort != "number":
                break
        else:
            return Term(op, args, None, plain, ())
    if op == "pow" and args and args[0].sort == "matrix":
        return _matrix_power(*args)
    if op in _SIGNATURES:
        return _with_signature(op, args)
    args, sort, dims = _shape(op, args)
    if op in _SQUARE:
        _require_square(op, args[0])
    return Term(op, args, None, sort, dims)


def _with_signature(op: str, args: tuple[Term, ...]) -> Term:
    sorts, sort = _SIGNATURES[op]
    if sorts[-1] == "...":
        sorts = sorts[:-1] + sorts[-2:-1] * (len(args) - len(sorts) + 1)
    if len(args) != len(sorts):
        raise ShapeError(f"{op} takes {len(sorts)} argument{'s' * (len(sorts) > 1)}, not {len(args)}")
    for arg, wanted in zip(args, sorts, strict=True):
        if arg.sort != wanted:
            raise ShapeError(f"{op} needs a {_WORDS.get(wanted, wanted)}, but {arg} is {describe(arg)}")
        if wanted == "lambda" and arg.args[1].sort != "number":
            raise ShapeError(f"{op} needs a number, but {arg.args[1]} is {describe(arg.args[1])}")
    if op in _SQUARE:
        _require_square(op, args[0])
    if sort != "matrix":
        return Term(op, tuple([_sized(arg, DIMENSION) for arg in args]), None, sort, ())
    dims = args[0].dims + args[1].dims if op == "outer" else args[0].dims[::-1]
    return Term(op, args, None, sort, dims)


def _shape(op: str, args: tuple[Term, ...]) -> tuple[tuple[Term, ...], str, tuple[Term, ...]]:
    match op, args:
        case "add", (_, _, *_):
            args = _alike("add", args)
            return args, args[0].sort, args[0].dims
        case (("eq" | "ne" | "loewner" | "inner"), (_, _)):
            args = tuple([_sized(arg, DIMENSION) for arg in _alike("compare" if op != "inner" else "pair", args)])
            if op == "inner" and args[0].sort == "number":
                raise ShapeError(f"inner needs vectors, but {args[0]} is a number")
            return args, "number" if op == "inner" else "truth", ()
        case "mul", (_, _, *_) if all(arg.sort in _VALUES for arg in args):
            first, *others = [arg for arg in args if arg.sort != "number"] or args[:1]
            if others:
                raise ShapeError(
                    f"cannot multiply {first}, {describe(first)}, by {others[0]}, {describe(others[0])}, with *; "
                    "use @, inner or outer"
                )
            return args, first.sort, first.dims
        case (("neg" | "expect"), (arg,)) if arg.sort in _VALUES:
            return args, arg.sort, arg.dims
        case "div", (top, bottom) if top.sort in _VALUES and bottom.sort == "number":
            return args, top.sort, top.dims
        case "matmul", (left, right) if left.sort == "matrix" and right.sort in ("vector", "matrix"):
            left, right = _sized(left, right.dims[0]), _sized(right, left.dims[1])
            if left.dims[1] is right.dims[0]:
                return (left, right), right.sort, left.dims[:1] + right.dims[1:]
        case (("call" | "grad"), (function, point)) if function.sort == "function":
            if point.sort == "number" or (point.sort == "vector" and function.kind.name != "increasing"):
                return (args, "number", ()) if op == "call" else (args, point.sort, point.dims)
        case "index", (sequence, place) if sequence.sort == "sequence" and place.sort == "number":
            return args, _VALUES[len(sequence.dims)], sequence.dims
        case "lambda", (Term("var") as variable, body) if variable.kind.name != "dimension":
            return (variable, _sized(body, DIMENSION)), "lambda", ()
        case "sum", (Term("lambda", (_, body)), low, high) if body.sort in _VALUES:
            if low.sort == high.sort == "number":
                return args, body.sort, body.dims
        case "mean", (Term("lambda", (_, body)),) if body.sort in _VALUES:
            return args, body.sort, body.dims
        case "forall", (Term("lambda", (_, body)), *ends) if body.sort == "truth" and len(ends) in (0, 2):
            if all(end.sort == "number" for end in ends):
                return args, "truth", ()
        case "independent", (left, right) if left.sort in _VALUES and right.sort in _VALUES:
            return args, "truth", ()
    shown = [arg.args[1] if arg.op == "lambda" else arg for arg in args]
    raise ShapeError(f"{op} cannot take " + (" and ".join(f"{arg} ({describe(arg)})" for arg in shown) or "nothing"))


def _require_square(op: str, arg: Term) -> None:
    if arg.sort != "matrix" or arg.dims[0] is not arg.dims[1]:
        raise ShapeError(f"{op} needs a square matrix, but {arg} is {describe(arg)}")


def _alike(verb: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    """The arguments in one shape: that of the first which has a definite one."""
    model = min(args, key=lambda arg: (_is_zero(arg), UNSIZED in arg.dims))
    if model.sort not in _VALUES:
        raise ShapeError(f"cannot {verb} {model}, {describe(model)}")
    if not model.dims and all(arg.sort == "number" for arg in args):
        return args
    args = tuple([zero(model.dims) if _is_zero(arg) else _sized(arg, (*model.dims, UNSIZED)[0]) for arg in args])
    for arg in args:
        if arg.sort != model.sort or arg.dims != model.dims:
            raise ShapeError(f"cannot {verb} {model}, {describe(model)}, and {arg}, {describe(arg)}")
    return args


def _is_zero(term: Term) -> bool:
    return term is ZERO or (term.op == "neg" and term.args[0] is ZERO)


def _sized(term: Term, size: Term) -> Term:
    if UNSIZED not in term.dims or size is UNSIZED:
        return term
    return Term(term.op, tuple([_sized(arg, size) for arg in term.args]), term.data, term.sort, (size, size))


def literal(term: Term) -> Fraction | None:
    """The value of a signed literal or a quotient of such, like the exponent in x**(-1/2)."""
    match term:
        case Term("num"):
            return term.value
        case Term("neg", (arg,)) if (value := literal(arg)) is not None:
            return -value
        case Term("div", (a, b)) if (top := literal(a)) is not None and (bottom := literal(b)):
            return top / bottom
    return None


def _matrix_power(matrix: Term, exponent: Term) -> Term:
    _require_square("a power", matrix)
    power = literal(exponent)
    if power is None or power.denominator > 2:
        raise ShapeError(f"the power of the matrix {matrix} must be a literal multiple of 1/2, not {exponent}")
    if abs(power) > limits.MATRIX_POWER:
        raise LimitError(f"the power of a matrix is limited to {limits.MATRIX_POWER}")
    if power == 0:
        return identity(matrix.dims[0]) + 0 * matrix
    factor = make("msqrt", matrix) if power.denominator == 2 else matrix
    result = factor = make("inv", factor) if power < 0 else factor
    for _ in range(abs(power.numerator) - 1):
        result = result @ factor
    return result


def rebuild(term: Term, args: Sequence[Term]) -> Term:
    """The same operator on other arguments."""
    args = tuple(args)
    if args == term.args:
        return term
    if term.op == "named":
        return named(term.name, args[0], args[1:])
    if term.op == "opaque":
        return opaque(term.name, args, term.sort, term.dims)
    return make(term.op, *args)


def join(op: str, parts: Sequence[Term]) -> Term:
    """`add`, `mul`, `and` or `or` of any number of parts."""
    if len(parts) > 1:
        return make(op, *parts)
    return parts[0] if parts else {"add": ZERO, "mul": ONE, "and": TRUE, "or": FALSE}[op]
