"""Checking the sorts and sizes of arguments. Identity matrices and the literal 0 take their size from their place."""

from collections.abc import Callable

from derive.terms.errors import ShapeError
from derive.terms.tree import DIMENSION, UNSIZED, VALUES, ZERO, Term, zero

Shaped = tuple[tuple[Term, ...], str, tuple[Term, ...]]
"""The arguments, each with its size, then the sort and the sizes of the result."""
_WORDS = {"truth": "statement", "lambda": "bound expression"}


def describe(term: Term) -> str:
    """The shape of a term in words, such as `a matrix[n,d]`."""
    sizes = ",".join("?" if size is UNSIZED else repr(size) for size in term.dims)
    plain = all(size is DIMENSION for size in term.dims)
    return f"a {_WORDS.get(term.sort, term.sort)}" + ("" if plain else f"[{sizes}]")


def signature(text: str) -> Callable[[str, tuple[Term, ...]], Shaped]:
    """A final `...` repeats the sort before it. A `square` is a square matrix, and a `lambda` gives a number.
    A result that is a `square` has the size of the argument."""
    before, result = text.split(" -> ")
    fixed = before.removesuffix(", ...").split(", ")

    def shape(op: str, args: tuple[Term, ...]) -> Shaped:
        sorts = fixed + fixed[-1:] * (len(args) - len(fixed)) if before.endswith("...") else fixed
        if len(args) != len(sorts):
            raise ShapeError(f"{op} takes {len(sorts)} argument{'s' * (len(sorts) > 1)}, not {len(args)}")
        for arg, wanted in zip(args, sorts, strict=True):
            if arg.sort != wanted.replace("square", "matrix"):
                word = _WORDS.get(wanted, wanted.replace("square", "matrix"))
                raise ShapeError(f"{op} needs a {word}, but {arg} is {describe(arg)}")
            if wanted == "square":
                require_square(op, arg)
            if wanted == "lambda" and arg.args[1].sort != "number":
                raise ShapeError(f"{op} needs a number, but {arg.args[1]} is {describe(arg.args[1])}")
        if result == "square":
            return args, "matrix", args[0].dims
        return tuple([sized(arg, DIMENSION) for arg in args]), result, ()

    return shape


def require_square(op: str, arg: Term) -> None:
    if arg.sort != "matrix" or arg.dims[0] is not arg.dims[1]:
        raise ShapeError(f"{op} needs a square matrix, but {arg} is {describe(arg)}")


def alike(verb: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    """The arguments in one shape: that of the first which has a definite one."""
    model = min(args, key=lambda arg: (_is_zero(arg), UNSIZED in arg.dims))
    if model.sort not in VALUES:
        raise ShapeError(f"cannot {verb} {model}, {describe(model)}")
    if not model.dims and all(arg.sort == "number" for arg in args):
        return args
    args = tuple([zero(model.dims) if _is_zero(arg) else sized(arg, (*model.dims, UNSIZED)[0]) for arg in args])
    for arg in args:
        if arg.sort != model.sort or arg.dims != model.dims:
            raise ShapeError(f"cannot {verb} {model}, {describe(model)}, and {arg}, {describe(arg)}")
    return args


def two_alike(verb: str, args: tuple[Term, ...]) -> tuple[Term, ...]:
    return tuple([sized(arg, DIMENSION) for arg in alike(verb, args)])


def like_its_argument(op: str, args: tuple[Term, ...]) -> Shaped | None:
    return (args, args[0].sort, args[0].dims) if len(args) == 1 and args[0].sort in VALUES else None


def body_of(function: Term, kind: str) -> Term | None:
    """The body of a lambda whose variable is of this kind."""
    return function.args[1] if function.op == "lambda" and function.args[0].kind.name == kind else None


def are_numbers(args: list[Term], count: int) -> bool:
    return len(args) == count and all(arg.sort == "number" for arg in args)


def sized(term: Term, size: Term) -> Term:
    if UNSIZED not in term.dims or size is UNSIZED:
        return term
    return Term(term.op, tuple([sized(arg, size) for arg in term.args]), term.data, term.sort, (size, size))


def _is_zero(term: Term) -> bool:
    return term is ZERO or (term.op == "neg" and term.args[0] is ZERO)
