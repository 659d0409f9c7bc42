"""What a claim says, as formulas of the kernel. Definedness is worked out here, before anything cancels.

`holds(P, value)` is a formula that follows from "P is defined and has this truth value". So the hypotheses give
`holds(H, True)`, and the statement is true wherever it is defined if `holds(S, False)` is impossible.
A random variable becomes a sequence indexed by outcomes, and a relation between such holds at every outcome.
An order becomes an inequality: with an arbitrary constant where it is assumed, and a proposed one where it is claimed.
"""

from collections.abc import Iterable
from functools import cached_property, lru_cache

from derive.kernel.logic import (
    RESERVED,
    SIGN_OF_GAP,
    both,
    conjuncts,
    diverges,
    either,
    eq,
    exists,
    for_all,
    implies,
    integer,
    invertible,
    is_reserved,
    ne,
    negate,
    outcome,
    predicate,
    psd,
    symmetric,
)
from derive.terms import (
    FALSE,
    INTEGER_KINDS,
    ONE,
    OO,
    RANDOM_KINDS,
    TRUE,
    Claim,
    Kind,
    Term,
    at,
    features,
    fresh,
    literal,
    make,
    rebuild,
    substitute,
    variable,
)
from derive.terms.kinds import OUTCOME


class Unsupported(Exception):
    """The claim uses a form that the kernel gives no meaning to."""


INFINITIES = (OO, -OO)
_CLAIMED_CONSTANT = variable(RESERVED + "C", "positive")
"""It stays arbitrary in `defined`: an order that guards what follows it must do so whatever its constant is."""
_STATEMENTS = ("and", "or", "not", "implies", "iff", "forall")
_RANDOM, _LIMITS, _GRADIENTS = features(*RANDOM_KINDS), features("limit"), features("grad")
_LOWERED = _RANDOM | features("expect", "variance", "cov", "prob", "independent", "oo", "opaque")
_MAY_NOT_EXIST = features("limit", "mean", "indicator")
_PARTIAL = features(
    "div", "sqrt", "log", "tan", "pow", "factorial", "binomial", "index", "sum", "product", "inv", "msqrt",
    "lambda_min", "lambda_max", "diff", "integral", "two_sided",
)  # fmt: skip
"""The operators that `own_conditions` speaks of."""


def looks_integer(term: Term) -> bool:
    """Whether the form of a term makes it an integer."""
    match term:
        case Term("num"):
            return bool(term.data[1] == 1)
        case Term("var"):
            return term.kind.name in INTEGER_KINDS
        case Term("floor" | "ceiling" | "factorial" | "indicator"):
            return True
        case Term("add" | "mul" | "neg" | "abs" | "min" | "max" | "binomial", args):
            return all(map(looks_integer, args))
        case Term("pow", (base, exponent)):
            return looks_integer(base) and _looks_natural(exponent)
        case Term("sum" | "product", (function, _, _)):
            return looks_integer(function.args[1])
    return False


def _looks_natural(term: Term) -> bool:
    if term.op in ("add", "mul", "pow"):
        return all(map(_looks_natural, term.args))
    return (
        term.kind.name in ("natural", "dimension")
        if term.op == "var"
        else term.op == "num" and term.data[0] >= 0 and term.data[1] == 1
    )


def _whole(term: Term) -> Term:
    return TRUE if looks_integer(term) else integer(term)


def _looks_positive(term: Term, kinds: tuple[str, ...] = ("positive", "dimension")) -> bool:
    """Wherever it is defined. With more kinds, whether it looks nonnegative."""
    if term.op in ("add", "mul", "div", "sqrt"):
        return all(_looks_positive(arg, kinds) for arg in term.args)
    return term.kind.name in kinds if term.op == "var" else term.op == "num" and term.data[0] > 0


def _nonnegative(term: Term) -> Term:
    return TRUE if _looks_positive(term, ("positive", "dimension", "nonnegative", "natural")) else term >= 0


def _nonzero(term: Term) -> Term:
    """Factor by factor, since the normal form of a product of roots need not show its factors."""
    if term.op == "mul":
        return both(*map(_nonzero, term.args))
    if term.op == "pow" and literal(term.args[1]):
        return _nonzero(term.args[0])
    return TRUE if literal(term) or _looks_positive(term) else ne(term, 0)


def own_conditions(term: Term) -> Term:
    """Exactly when the outermost operator is defined, given that its arguments are."""
    match term:
        case Term("div", (_, bottom)):
            return _nonzero(bottom)
        case Term("sqrt", (arg,)):
            return _nonnegative(arg)
        case Term("log", (arg,)):
            return TRUE if _looks_positive(arg) else arg > 0
        case Term("tan", (arg,)):
            return ne(make("cos", arg), 0)
        case Term("pow", (base, exponent)):
            power = literal(exponent)
            if _looks_positive(base):
                return TRUE
            if power is not None and power.denominator == 1:
                return TRUE if power >= 0 else _nonzero(base)
            if power is not None:
                return _nonnegative(base) if power > 0 else base > 0
            if looks_integer(exponent):
                return TRUE if _looks_natural(exponent) else either(ne(base, 0), exponent >= 0)
            return both(either(base >= 0, integer(exponent)), either(ne(base, 0), exponent >= 0))
        case Term("factorial", (arg,)):
            return both(_whole(arg), arg >= 0)
        case Term("binomial", (_, arg)) | Term("index", (_, arg)):
            return TRUE if arg.op == "var" and arg.kind == OUTCOME else _whole(arg)
        case Term("sum" | "product", (_, low, high)):
            return both(_whole(low), _whole(high))
        case Term("inv", (matrix,)):
            return invertible(matrix)
        case Term("msqrt", (matrix,)):
            return psd(matrix)
        case Term("lambda_min" | "lambda_max", (matrix,)):
            return symmetric(matrix)
        case Term("diff" | "integral"):
            return exists(term)
        case Term("two_sided", (right, left)):
            return eq(right, left)
    return TRUE


@lru_cache(maxsize=512)
def conditions(term: Term) -> Term:
    """What holds wherever the term is defined, innermost first. But for `existence`, it is also enough."""
    if is_reserved(term, "independent"):
        return both(*(for_all(side.args[0], conditions(side.args[1])) for side in term.args))
    if not term.features & _PARTIAL or term.op in ("lambda", "opaque"):
        return TRUE
    if term.op == "indicator":
        return TRUE if term.args[0].op in _STATEMENTS else conditions(term.args[0])
    parts = [*map(conditions, term.args), own_conditions(term)]
    if term.op in ("sum", "product", "mean"):
        bound, body = term.args[0].args
        parts.append(for_all(bound, conditions(body), *term.args[1:]))
    elif term.op in ("diff", "limit"):
        inside = [at(*term.args)] if term.op == "diff" else constants(*term.args[0].args)
        parts[-1:-1] = map(conditions, inside)
    return both(*parts)


def constants(x: Term, term: Term) -> list[Term]:
    """The largest subterms that are free of x, outside binders and connectives."""
    if x not in term.free:
        return [term]
    args = () if term.op in ("lambda", "opaque", "indicator") else term.args
    return [constant for arg in args for constant in constants(x, arg)]


def existence(term: Term) -> Term:
    """The rest of what makes a term defined: its limits are finite, and its means are of bounded variables."""
    if not term.features & _MAY_NOT_EXIST or term.op in ("lambda", "opaque"):
        return TRUE
    if term.op == "indicator":
        return defined(term.args[0])
    parts = [*map(existence, term.args)]
    if term.op in ("sum", "product", "mean"):
        bound, body = term.args[0].args
        parts.append(for_all(bound, existence(body), *term.args[1:]))
    if term.op == "limit" or (term.op == "mean" and poles(term.args[0])):
        parts.append(exists(term))
    return both(*parts)


def poles(function: Term) -> list[Term]:
    """The terms that the body of a mean needs bounded away from 0, to be bounded where the random variables are."""
    bound, body = function.args
    found, stack = [], [body]
    while stack:
        term = stack.pop()
        if bound not in term.free or term.op == "indicator":
            continue
        stack.extend(term.args)
        if term.op in ("div", "log") or (
            term.op == "pow" and not _looks_natural(term.args[1]) and (literal(term.args[1]) or -1) < 0
        ):
            found.append(term.args[term.op == "div"])
        elif term.op == "tan":
            found.append(make("cos", term.args[0]))
        elif term.op in ("inv", "limit", "diff", "integral"):
            raise Unsupported(f"no theory bounds {term} under an expectation")
    return [term for term in found if bound in term.free]


def _infinite_comparison(relation: Term) -> tuple[Term, Term, Term] | None:
    """For a relation with the side oo or -oo: what it needs to be defined, what more is enough, and its value then."""
    if relation.op not in SIGN_OF_GAP or not any(side in INFINITIES for side in relation.args):
        return None
    place = int(relation.args[1] in INFINITIES)
    infinity, other = relation.args[place], relation.args[1 - place]
    if other.op in ("limit", "two_sided") and relation.op == "eq":
        limits = other.flattened("two_sided")
        given = both(*map(conditions, limits), existence(limits[0].args[1]))
        return given, both(*(diverges(limit, infinity) for limit in limits)), TRUE
    gap = SIGN_OF_GAP["gt" if (infinity is OO) == (place == 0) else "lt"]
    finite = both(conditions(other), existence(other), predicate("finite", other) if may_be_infinite(other) else TRUE)
    return TRUE, finite, TRUE if gap & SIGN_OF_GAP[relation.op] else FALSE


def may_be_infinite(term: Term) -> bool:
    """Even where it is taken to be defined. An operator with no theory may be a supremum, and an arbitrary function
    may be unbounded on the values of a random variable."""
    if term.op == "mean":
        applied = (part for part in term.walk() if part.op in ("call", "grad") and term.args[0].args[0] in part.free)
        if any(part.args[0].kind.name == "function" for part in applied):
            return True
    parts = term.args[:1] if term.op in ("limit", "integral") else term.args
    return term.op in ("oo", "opaque") or any(map(may_be_infinite, parts))


def holds(formula: Term, value: bool) -> Term:
    match formula:
        case Term("and" | "or", parts):
            return (both if (formula.op == "and") == value else either)(*(holds(part, value) for part in parts))
        case Term("not", (part,)):
            return holds(part, not value)
        case Term("implies", (premise, conclusion)):
            return (either if value else both)(holds(premise, not value), holds(conclusion, value))
        case Term("iff", (left, right)):
            return either(*(both(holds(left, side), holds(right, side == value)) for side in (True, False)))
        case Term("forall", (Term("lambda", (bound, body)), *ends)):
            if value:
                each = (for_all(bound, part, *ends) for part in conjuncts(holds(body, True)))
                return both(*map(conditions, ends), *each)
            return both(*map(conditions, ends), negate(for_all(bound, negate(holds(body, False)), *ends)))
    if (infinite := _infinite_comparison(formula)) is not None:
        needed, enough, truth = infinite
        return both(needed, implies(enough, truth if value else negate(truth)))
    # A limit may be defined and infinite. The kernel's number for it then says nothing.
    infinite_parts = [negate(part) for part in conjuncts(existence(formula)) if part.features & _LIMITS]
    return both(conditions(formula), either(*infinite_parts, formula if value else negate(formula)))


def defined(formula: Term) -> Term:
    """A formula under which the statement is defined."""
    match formula:
        case Term("and" | "or", (first, *rest)):
            later = defined(make(formula.op, *rest)) if len(rest) > 1 else defined(rest[0]) if rest else TRUE
            return both(defined(first), *_guarded(holds(first, formula.op == "and"), later))
        case Term("implies", (premise, conclusion)):
            return both(defined(premise), *_guarded(holds(premise, True), defined(conclusion)))
        case Term("not" | "iff", parts):
            return both(*map(defined, parts))
        case Term("forall", (Term("lambda", (bound, body)), *ends)):
            limits = [part for end in ends for part in (conditions(end), existence(end), _whole(end))]
            return both(*limits, for_all(bound, defined(body), *ends))
    if (infinite := _infinite_comparison(formula)) is not None:
        return both(*infinite[:2])
    return both(conditions(formula), existence(formula))


def _guarded(guard: Term, needed: Term) -> list[Term]:
    return [implies(guard, part) for part in conjuncts(needed) if part not in conjuncts(guard)]


def differentiable_functions(formulas: Iterable[Term]) -> tuple[Term, ...]:
    """The hypotheses that go without saying: a function whose gradient is written is differentiable."""
    graded = [formula for formula in formulas if formula.features & _GRADIENTS]
    pairs = ((formula, part.args[0]) for formula in graded for part in formula.walk() if part.op == "grad")
    return tuple(dict.fromkeys(make("differentiable", f) for formula, f in pairs if f in formula.free))


def _require_bounded(claim: Claim) -> None:
    """A statement with no theory, such as X ~ N(0, 1), may give a random variable a law that is not bounded."""
    if any(formula.has("expect", "variance", "cov") for formula in claim.formulas):
        for part in (part for formula in claim.formulas for part in formula.walk()):
            if part.op == "opaque" and part.sort == "truth" and part.features & _RANDOM:
                raise Unsupported(f"expectations are known of bounded variables only, and {part} may rule that out")


def _at_outcome(term: Term, point: Term) -> Term:
    """The term with its random variables read at `point`, and its expectations as means."""
    match term:
        case Term("var") if term.kind.name in RANDOM_KINDS:
            name = "vector sequence" if term.dims else "sequence"
            return make("index", variable(term.name, Kind(name, term.dims)), point)
        case Term("lambda", (bound, _)) if bound.kind.name in RANDOM_KINDS:
            raise Unsupported(f"no theory binds the random variable {bound}")
        case Term("opaque") if term.name.startswith(RESERVED):
            raise Unsupported(f"the name {term.name} is reserved")
        case Term("opaque", args) if term.features & _RANDOM:
            # A median or a conditional mean depends on all of its argument, not on the value at one outcome.
            args = tuple(_at_outcome(arg, point) for arg in args)
            whole = [make("lambda", point, arg) if point in arg.free else arg for arg in args]
            return rebuild(term, [*whole, point] if any(point in arg.free for arg in args) else args)
        case Term("expect", (arg,)):
            return make("mean", make("lambda", point, _at_outcome(arg, point)))
        case Term("prob", (event,)):
            return _at_outcome(make("expect", make("indicator", event)), point)
        case Term("variance" | "cov", args):
            first, second = (arg - make("expect", arg) for arg in (args[0], args[-1]))
            return _at_outcome(make("expect", first * second), point)
        case Term("independent", args):
            return predicate("independent", *(make("lambda", point, _at_outcome(arg, point)) for arg in args))
        case Term("sum" | "product", (function, low, high)) if high is OO:
            end = fresh("N", "real", term.free)
            return _at_outcome(
                make("limit", make("lambda", end, make(term.op, function, low, make("floor", end))), OO), point
            )
        case Term("limit", (Term("lambda", (bound, body)), end)) if end is OO and _counts(bound, body):
            stepped = substitute(body, {bound: make("floor", bound)})
            return make("limit", make("lambda", bound, _at_outcome(stepped, point)), OO)
    return rebuild(term, [_at_outcome(arg, point) for arg in term.args])


def _counts(n: Term, term: Term) -> bool:
    """Whether the term is defined at integers n only, as n!, a[n + 1] and (-1)**n are. Its limit is then along them."""
    places = term.args[1:] if term.op in ("sum", "product", "index", "binomial") else ()
    if term.op == "factorial" or (term.op == "pow" and (literal(term.args[0]) or 0) < 0):
        places = term.args[-1:]
    for place in places:
        parts = place.args if place.op == "add" else (place,)
        if [part for part in parts if not looks_integer(part)] == [n]:
            return True
    return term.op not in ("lambda", "indicator") and any(_counts(n, arg) for arg in term.args)


class Meaning:
    """A claim as `hypotheses`, the formula `defined` that makes its statement defined, and `statement(constant)`."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.constants: dict[Term, tuple[Term, ...]] = {}
        """The constant of each assumed order, with the variables that it may depend on."""
        self.fixed: tuple[Term, ...] | None = None
        """What the constant of the claimed orders may depend on; None if no order is claimed."""
        indexed = (
            {t for t in self._taken if t.sort == "sequence" or t.features & _RANDOM} if claim.features & _RANDOM else ()
        )
        if len({term.name for term in indexed}) < len(indexed):
            raise Unsupported("two sequences or random variables share a name")
        if claim.features & _RANDOM and any(formula.has("opaque") for formula in claim.formulas):
            _require_bounded(claim)
        self.hypotheses = tuple(holds(self._lower(formula, True), True) for formula in claim.hypotheses)
        self._statement = self._lower(claim.statement, False)
        self.defined = defined(self._statement)
        asked = any(formula.has("differentiable") for formula in (*self.hypotheses, self._statement))
        smooth = [make("differentiable", h.args[0]) for h in claim.hypotheses if asked and h.op == "smooth"]
        self.implicit = (*differentiable_functions(claim.formulas), *smooth) if asked else ()
        """The hypotheses that go without saying, where a proof could need them."""

    @cached_property
    def _taken(self) -> list[Term]:
        return [term for formula in self.claim.formulas for term in formula.walk() if term.op == "var"]

    @property
    def usable_constants(self) -> tuple[Term, ...]:
        """The constants of assumed orders that depend on no more than the claimed one may."""
        return tuple(constant for constant, needs in self.constants.items() if set(needs) <= set(self.fixed or ()))

    def statement(self, constant: Term = ONE) -> Term:
        """That the statement is true wherever it is defined, with this constant in the orders that it claims."""
        if not set(constant.free) <= {*self.usable_constants, *(self.fixed or ())}:
            raise Unsupported(f"the constant {constant} depends on what it may not")
        # The constant goes in last: where it is undefined, that excuses nothing.
        goal = negate(holds(self._statement, False))
        return goal if self.fixed is None else both(constant > 0, substitute(goal, {_CLAIMED_CONSTANT: constant}))

    def _lower(self, formula: Term, assumed: bool | None) -> Term:
        """`assumed` is None where an order would not be about one constant for all points."""
        match formula:
            case Term("and", parts):
                return make("and", *(self._lower(part, assumed) for part in parts))
            case Term("implies", (premise, conclusion)):
                before = self._lower(premise, True if assumed is False else None)
                return make("implies", before, self._lower(conclusion, assumed))
            case Term("or" | "not" | "iff", parts):
                return make(formula.op, *(self._lower(part, None) for part in parts))
            case Term("forall", (Term("lambda", (bound, body)), *ends)):
                if any(free.kind.name in RANDOM_KINDS for term in (bound, *ends) for free in term.free):
                    raise Unsupported("no theory has a ForAll over something random")
                if any(term.op in ("lesssim", "asymp") and bound in term.args[2:] for term in body.walk()):
                    raise Unsupported(f"the constant of an order cannot depend on the bound variable {bound}")
                for implicit in differentiable_functions([body]):
                    body = make("implies", implicit, body) if implicit.args[0] is bound else body
                return make("forall", make("lambda", bound, self._lower(body, assumed)), *ends)
            case Term("lesssim" | "asymp", (left, right, *fixed)):
                factor = self._constant(formula, assumed, tuple(fixed))
                bounds = [left <= factor * right, right <= factor * left][: 1 + (formula.op == "asymp")]
                return self._lower(both(*bounds), None)
        if not formula.features & _LOWERED:
            return formula
        point = outcome(formula)
        lowered = _at_outcome(formula, point)
        return for_all(point, lowered) if point in lowered.free else lowered

    def _constant(self, order: Term, assumed: bool | None, fixed: tuple[Term, ...]) -> Term:
        if assumed is None:
            raise Unsupported(f"{order} has no single meaning under Or, Not or Equivalent")
        if not assumed:
            self.fixed = fixed if self.fixed is None else tuple(free for free in self.fixed if free in fixed)
            return _CLAIMED_CONSTANT
        constant = fresh(f"C{len(self.constants) + 1}", "positive", self._taken)
        self.constants[constant] = fixed
        return constant
