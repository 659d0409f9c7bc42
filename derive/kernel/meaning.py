"""What a claim says, as formulas of the kernel. Definedness is worked out first, before anything cancels.

A random variable becomes a sequence indexed by outcomes, and a relation between such holds at every outcome.
An order becomes an inequality: with an arbitrary constant where it is assumed, and a proposed one where it is claimed.
"""

from collections.abc import Iterable
from functools import cached_property, partial

from derive.kernel.definedness import defined, holds, is_finite, looks_integer
from derive.kernel.integrability import marked, unmarked
from derive.kernel.logic import (
    RESERVED,
    Unsupported,
    both,
    for_all,
    is_comparison,
    negate,
    negation_normal,
    of_each_member,
    outcome,
    predicate,
)
from derive.kernel.normal.binders import abstract
from derive.kernel.shorthand import SHORTHAND, written_out
from derive.kernel.tails import as_facts, tails_of
from derive.kernel.theories import notation
from derive.terms import (
    ONE,
    OO,
    RANDOM_KINDS,
    Claim,
    Kind,
    Term,
    features,
    fresh,
    having,
    literal,
    make,
    rebuild,
    substitute,
    variable,
)
from derive.terms.functions import CALLS, SMOOTH, differentiated
from derive.terms.kinds import OUTCOME, SEQUENCE_OF, family_of, kind_of
from derive.terms.randomness import is_random
from derive.terms.ranges import finite_range

_CLAIMED_CONSTANT = variable(RESERVED + "C", "positive")
"""It stays arbitrary in `defined`: an order that guards what follows it must do so whatever its constant is."""
_RANDOM, _CHANCES = features(*RANDOM_KINDS), features("chance")
_STATEMENTS = (*having("connective"), "forall", "lambda")
_LOWERED = _RANDOM | features(*having("average"), "oo", "opaque", "finite") | SHORTHAND
_CALCULUS = features(*having("calculus", "local"))
_OPTIMALITY = features("subgradient", *having("optimal"))
_LAWS = features(*having("about_law"))
_SOME_OUTCOME = variable(RESERVED + "ω", OUTCOME)


def differentiable_functions(formulas: Iterable[Term]) -> tuple[Term, ...]:
    """The hypotheses that go without saying: a function that is differentiated is differentiable, with its family."""
    functions = dict.fromkeys(f for formula in formulas for f in differentiated(formula) if f in formula.free)
    return tuple(of_each_member(f, partial(make, "differentiable")) for f in functions)


def _require_bounded(claim: Claim) -> None:
    """A statement with no theory, such as X ~ N(0, 1), may give a random variable a law that is not bounded."""
    if any(formula.has(*having("moment")) for formula in claim.formulas):
        for part in (part for formula in claim.formulas for part in formula.flattened(*_STATEMENTS)):
            if part.op == "opaque" and part.features & _RANDOM:
                raise Unsupported(f"expectations are known of bounded variables only, and {part} may rule that out")


def _by_outcome(random: Term) -> Term:
    """The sequence of the values of a random variable. That of a random family takes the outcome as a second place."""
    return variable(random.name, Kind(SEQUENCE_OF[("real", "vector", "matrix")[len(random.dims)]], random.dims))


def _at_outcome(term: Term, point: Term) -> Term:
    """The term with its random variables read at `point`, and its expectations as means."""
    match term:
        case Term("var" | "index") if kind_of(term) in RANDOM_KINDS and term.sort != "sequence":
            places = [_at_outcome(place, point) for place in term.args[1:]]
            value = make("index", _by_outcome(family_of(term)), *places, point)
            if term.sort == "field":
                raise Unsupported(f"the field {term} has no value")
            return value > 0 if term.sort == "truth" else value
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
        case Term("indicator" | "chance", (event,)):
            event = _at_outcome(event, point if term.op == "indicator" else _SOME_OUTCOME)
            return make(term.op, negation_normal(event) if event.has("forall") else event)
        case _ if (other := written_out(term)) is not term:
            return _at_outcome(other, point)
        case Term("finite", (arg,)):
            return is_finite(_at_outcome(arg, point))
        case Term("variance" | "cov", args):
            first, second = (arg - make("expect", arg) for arg in (args[0], args[-1]))
            return _at_outcome(make("expect", first * second), point)
        case Term("prob_given", (event, given)):
            return _at_outcome(make("expect", make("indicator", event), given), point)
        case Term("variance_given" | "cov_given", (*args, given)):
            first, second = (arg - make("expect", arg, given) for arg in (args[0], args[-1]))
            return _at_outcome(make("expect", first * second, given), point)
        case Term("expect_given", (arg, given)) if given.sort == "truth":
            return _at_outcome(make("expect", make("indicator", given) * arg) / make("prob", given), point)
        case Term("expect_given", (arg, given)):
            function = make("lambda", point, _at_outcome(arg, point))
            return notation.given_field(function, _field(given, point), point)
        case Term("distributed" | "sub_gaussian", (subject, law)):
            if is_random(law):
                raise Unsupported(f"no theory has a law with a random parameter, as in {term}")
            function = make("lambda", point, _at_outcome(subject, point))
            return make("has_law" if term.op == "distributed" else "has_proxy", function, _at_outcome(law, point))
        case Term("bounded_differences", (subject, family, *rest)):
            if any(map(is_random, rest)):
                raise Unsupported(f"no theory has random bounds on differences, as in {term}")
            function = make("lambda", point, _at_outcome(subject, point))
            return predicate(
                "differences_within", function, _by_outcome(family), *(_at_outcome(x, point) for x in rest)
            )
        case Term("independent" | "iid", (family,)):
            laws = ("mutually_independent", "identically_distributed")[: 1 + (term.op == "iid")]
            return both(*(predicate(law, _by_outcome(family)) for law in laws))
        case Term("independent" | "measurable", args):
            return predicate(term.op, *(_field(arg, point) for arg in args))
        case Term("sum", (function, low, high)) if high is OO and term.dims:
            if is_random(term):
                raise Unsupported(f"no theory has a series of random vectors or matrices, such as {term}")
            return make("series", _at_outcome(function, point), _at_outcome(low, point))
        case Term("sum" | "product", (function, low, high)) if high is OO:
            end = fresh("N", "real", term.free)
            return _at_outcome(
                make("limit", make("lambda", end, make(term.op, function, low, make("floor", end))), OO), point
            )
        case Term("limit", (Term("lambda", (bound, body)), end)) if end is OO and _counts(bound, body):
            stepped = substitute(body, {bound: make("floor", bound)})
            return make("limit", make("lambda", bound, _at_outcome(stepped, point)), OO)
    return rebuild(term, [_at_outcome(arg, point) for arg in term.args])


def _field(term: Term, point: Term) -> Term:
    """The field of a term, by its generators. That of a random variable is the variable as a function."""
    if term.op == "generated":
        return make("generated", *(_field(arg, point) for arg in term.args))
    if term.sort == "sequence":
        return _by_outcome(term) if kind_of(term) in RANDOM_KINDS and not kind_of(term).startswith("field") else term
    if term.sort != "field":
        return abstract(point, _at_outcome(make("indicator", term) if term.sort == "truth" else term, point))
    if term.op == "opaque" or any(map(is_random, term.args[1:])):
        raise Unsupported(f"no theory has the field {term}")
    return rebuild(term, [*term.args[:1], *(_at_outcome(place, point) for place in term.args[1:])])


def _counts(n: Term, term: Term) -> bool:
    """Whether the term is defined at integers n only, as n!, a[n + 1] and (-1)**n are. Its limit is then along them."""
    places = term.args[1:] if term.op in ("sum", "product", "index", "binomial", *having("quantifier")) else ()
    if term.op in having("extremum"):
        places = finite_range(term) or ()
    elif term.op == "factorial" or (term.op == "pow" and (literal(term.args[0]) or 0) < 0):
        places = term.args[-1:]
    for place in places:
        parts = place.args if place.op == "add" else (place,)
        if [part for part in parts if not looks_integer(part)] == [n]:
            return True
    return term.op not in ("lambda", "indicator") and any(_counts(n, arg) for arg in term.args)


def _almost_surely(lowered: Term, hypothesis: Term) -> Term:
    """A hypothesis may be used inside a `chance`. What a proof supposes on the way may hold at some outcomes only."""
    is_plain = is_comparison(hypothesis) and not hypothesis.features & (_LOWERED - features("opaque") | _CHANCES)
    return both(lowered, predicate("sure", hypothesis)) if is_plain else lowered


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
        hypotheses = [self._lower(formula, True) for formula in claim.hypotheses]
        statement = self._lower(claim.statement, False)
        tails = tails_of(hypotheses, statement) if claim.features & _LAWS else {}
        self.hypotheses = tuple(unmarked(holds(marked(formula, tails), True)) for formula in hypotheses)
        if claim.features & _CHANCES:
            self.hypotheses = tuple(map(_almost_surely, self.hypotheses, claim.hypotheses))
        self._statement = marked(statement, tails)
        self.defined = unmarked(defined(self._statement))
        asked = any(formula.has("differentiable") for formula in (*self.hypotheses, self._statement))
        asked |= bool(claim.features & _CALCULUS) and bool(claim.features & features(*CALLS, "grad"))
        asked |= bool(claim.features & _OPTIMALITY)
        smooth = [make("differentiable", h.args[0]) for h in claim.hypotheses if asked and h.op in SMOOTH]
        self.implicit = (*differentiable_functions(claim.formulas), *smooth) if asked else ()
        """The hypotheses that go without saying, where a proof could need them."""
        self.implicit += as_facts(tails)

    @cached_property
    def _taken(self) -> list[Term]:
        return [term for formula in self.claim.formulas for term in formula.walk() if term.op == "var"]

    @property
    def usable_constants(self) -> tuple[Term, ...]:
        """The constants of assumed orders that depend on no more than the claimed one may."""
        return tuple(constant for constant, needs in self.constants.items() if set(needs) <= set(self.fixed or ()))

    def statement(self, constant: Term = ONE) -> Term:
        """That the statement is true wherever it is defined, with this constant in the orders that it claims."""
        if (used := Claim(constant).variables) and not set(used) <= {*self.usable_constants, *(self.fixed or ())}:
            raise Unsupported(f"the constant {constant} depends on what it may not")
        # The constant goes in last: where it is undefined, that excuses nothing.
        goal = unmarked(negate(holds(self._statement, False)))
        return goal if self.fixed is None else both(constant > 0, substitute(goal, {_CLAIMED_CONSTANT: constant}))

    def _lower(self, formula: Term, assumed: bool | None) -> Term:
        """`assumed` is None where an order would not be about one constant for all points."""
        match formula:
            case Term("and", parts):
                return make("and", *(self._lower(part, assumed) for part in parts))
            case Term("implies", (premise, conclusion)):
                before = self._lower(premise, True if assumed is False else None)
                return make("implies", before, self._lower(conclusion, assumed))
            case Term("for_some"):
                return self._lower(written_out(formula), assumed)
            case Term("or" | "not" | "iff", parts):
                return make(formula.op, *(self._lower(part, None) for part in parts))
            case Term("forall", (Term("lambda", (bound, body)), *ends)):
                if any(free.kind.name in RANDOM_KINDS for term in (bound, *ends) for free in term.free):
                    raise Unsupported("no theory has a ForAll over something random")
                if any(term.op in ("lesssim", "asymp") and bound in term.args[2:] for term in body.walk()):
                    raise Unsupported(f"the constant of an order cannot depend on the bound variable {bound}")
                for implicit in differentiable_functions([body]):
                    body = make("implies", implicit, body) if bound in implicit.free else body
                return make("forall", make("lambda", bound, self._lower(body, assumed)), *ends)
            case Term("lesssim" | "asymp", (left, right, *fixed)):
                factor = self._constant(formula, assumed, tuple(fixed))
                bounds = [left <= factor * right, right <= factor * left][: 1 + (formula.op == "asymp")]
                return self._lower(both(*bounds), None)
            case Term("eq", (Term("indicator", (event,)), value)) if value is ONE and is_random(event):
                formula = event
        if not formula.features & _LOWERED:
            return formula
        point = outcome(formula)
        lowered = _at_outcome(formula, point)
        return for_all(point, lowered) if point in lowered.free else lowered

    def _constant(self, order: Term, assumed: bool | None, fixed: tuple[Term, ...]) -> Term:
        if assumed is None:
            raise Unsupported(f"{order} has no single meaning under Or, Not or Equivalent")
        if _CLAIMED_CONSTANT in self._taken:
            raise Unsupported(f"the name {_CLAIMED_CONSTANT} is reserved")
        if not assumed:
            self.fixed = fixed if self.fixed is None else tuple(free for free in self.fixed if free in fixed)
            return _CLAIMED_CONSTANT
        constant = fresh(f"C{len(self.constants) + 1}", "positive", self._taken)
        self.constants[constant] = fixed
        return constant
