"""The kernel's formulas: classical first-order logic, in negation normal form.

In the kernel every term has a value. Where the user's term is undefined it is some harmless number: 1/0 is 0,
a root or a logarithm is that of the absolute value, a singular matrix has the inverse 0, and one that is not psd
the root 0. `meaning` adds the conditions that keep a claim away from those points.
"""

from collections.abc import Callable

from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, Sign
from derive.terms import FALSE, OO, TRUE, Operand, Term, at, fresh, identity, join, make, opaque, zero
from derive.terms.kinds import OUTCOME

SIGN_OF_GAP: dict[str, Sign] = {
    "eq": NULL, "ne": NONZERO, "lt": NEGATIVE, "le": NONPOSITIVE, "gt": POSITIVE, "ge": NONNEGATIVE,
}  # fmt: skip
"""The sign of left minus right."""
COMPARISON_OF_SIGN = {sign: op for op, sign in SIGN_OF_GAP.items()}
_OPPOSITE = {"eq": "ne", "ne": "eq", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt", "and": "or", "or": "and"}
RESERVED = "·"
PSD_KINDS = ("psd", "pd", "projection")
INFINITIES = (OO, -OO)
ABOUT_FIELDS = ("measurable", "independent", "mutually_independent", "identically_distributed")
"""The predicates of conditioning. The last two are of a family."""


class Unsupported(Exception):
    """The claim uses a form that the kernel gives no meaning to."""


def eq(a: Operand, b: Operand) -> Term:
    return make("eq", a, b)


def ne(a: Operand, b: Operand) -> Term:
    return make("ne", a, b)


def is_comparison(formula: Term) -> bool:
    """Whether the formula compares two numbers."""
    return formula.op in SIGN_OF_GAP and formula.args[0].sort == "number"


def _connect(op: str, parts: tuple[Term, ...]) -> Term:
    neutral, absorbing = (TRUE, FALSE) if op == "and" else (FALSE, TRUE)
    parts = tuple([part for part in parts if part is not neutral])
    if len(parts) < 2:
        return parts[0] if parts else neutral
    flat = [piece for part in parts for piece in (part.args if part.op == op else (part,))]
    return absorbing if absorbing in flat else join(op, list(dict.fromkeys(flat)))


def both(*parts: Term) -> Term:
    return _connect("and", parts)


def either(*parts: Term) -> Term:
    return _connect("or", parts)


def conjuncts(formula: Term) -> tuple[Term, ...]:
    return formula.args if formula.op == "and" else () if formula is TRUE else (formula,)


def negate(formula: Term) -> Term:
    op = formula.op
    if op in ("and", "or"):
        return _connect(_OPPOSITE[op], tuple(map(negate, formula.args)))
    if op in _OPPOSITE:
        return make(_OPPOSITE[op], *formula.args)
    return (
        formula.args[0] if op == "not" else FALSE if op == "true" else TRUE if op == "false" else make("not", formula)
    )


def implies(premise: Term, conclusion: Term) -> Term:
    return either(negate(premise), conclusion)


def negation_normal(formula: Term) -> Term:
    """The same statement with its negations moved inwards, and without `Implies`."""
    match formula:
        case Term("and" | "or", parts):
            return _connect(formula.op, tuple(map(negation_normal, parts)))
        case Term("not", (part,)):
            return negate(negation_normal(part))
        case Term("implies", parts):
            return implies(*map(negation_normal, parts))
        case Term("forall", (Term("lambda", (bound, body)), *ends)):
            return make("forall", make("lambda", bound, negation_normal(body)), *ends)
    return formula


def for_all(bound: Term, body: Term, *ends: Term) -> Term:
    """For all values of the kind of `bound`; with `ends`, for all integers between them."""
    return TRUE if body is TRUE else make("forall", make("lambda", bound, body), *ends)


def total_of(point: Term, body: Term, *ends: Term) -> Term:
    """The sum over a range, or without one the mean."""
    return make("sum" if ends else "mean", make("lambda", point, body), *ends)


def integer(term: Term) -> Term:
    return eq(make("floor", term), term)


def range_of(binder: Term, point: Term) -> Term:
    """That `point` lies between the ends of a `forall`, a `sum` or a `product`, if it has any."""
    return both(binder.args[1] <= point, point <= binder.args[2]) if len(binder.args) == 3 else TRUE


def instance(universal: Term, point: Term) -> Term:
    return at(universal.args[0], point)


def predicate(name: str, *args: Term) -> Term:
    """A statement that only rules give a meaning to."""
    return opaque(RESERVED + name, args, "truth")


def witness(name: str, args: tuple[Term, ...], dims: tuple[Term, ...] = ()) -> Term:
    """A choice, made once for these arguments, of something that a rule says exists."""
    return opaque(RESERVED + name, args, ("number", "vector", "matrix")[len(dims)], dims)


def is_reserved(term: Term, name: str) -> bool:
    """Whether the term is the predicate or the witness of this name."""
    return term.op == "opaque" and term.name == RESERVED + name


def is_about_fields(formula: Term) -> bool:
    return formula.op == "opaque" and any(is_reserved(formula, name) for name in ABOUT_FIELDS)


def invertible(matrix: Term) -> Term:
    return predicate("invertible", matrix)


def in_coordinates(size: Term) -> Term:
    """It is always true. As a fact, it has the normal form write the vectors of this size entry by entry."""
    return predicate("in_coordinates", zero((size,)))


def psd(matrix: Term) -> Term:
    return make("loewner", zero(matrix.dims), matrix)


def symmetric(matrix: Term) -> Term:
    return eq(make("transpose", matrix), matrix)


def exists(term: Term) -> Term:
    """The limit, derivative, integral or mean exists, and is finite."""
    return predicate("exists", term)


def diverges(limit: Term, infinity: Term) -> Term:
    """The limit is `OO` or `-OO`."""
    return predicate("diverges", limit, infinity)


def outcome(*terms: Term) -> Term:
    """An outcome variable that is not free in the terms."""
    return fresh("ω", OUTCOME, [free for term in terms for free in term.free])


def consequences(fact: Term) -> tuple[Term, ...]:
    """The equations that come with a fact, and that the normal form can use."""
    if is_reserved(fact, "invertible"):
        matrix = fact.args[0]
        inverse, unit = make("inv", matrix), identity(matrix.dims[0])
        return eq(matrix @ inverse, unit), eq(inverse @ matrix, unit)
    if fact.op == "loewner":
        return (symmetric(fact.args[1] - fact.args[0]),)
    return ()


def of_each_member(subject: Term, statement: Callable[[Term], Term]) -> Term:
    """The statement about a variable or, if that is a family, about each of its members."""
    if subject.sort != "sequence":
        return statement(subject)
    place = fresh("k", "integer", [subject, *subject.dims])
    return both(*(for_all(place, part) for part in conjuncts(statement(make("index", subject, place)))))
