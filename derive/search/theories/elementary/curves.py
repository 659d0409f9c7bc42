"""A goal with elementary functions in it, seen as a function of one of its arguments."""

from collections.abc import Iterator

from derive.kernel.analysis.derivative import derivative
from derive.kernel.logic import negate
from derive.kernel.normal.value import Value
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import notation
from derive.kernel.signs import NULL, POSITIVE
from derive.search.general import facts, operators
from derive.search.goal import ProofGoal
from derive.search.theories.elementary import ranges
from derive.terms import ONE, PI, ZERO, Term, at, features, fresh, having, make, substitute

TRANSCENDENTAL = having("elementary")
_ELEMENTARY = (*TRANSCENDENTAL, "sqrt", "pow", *having("kinked"), "div", "add", "mul", "neg")
_CURVED = features(*TRANSCENDENTAL)


def curved(goal: ProofGoal) -> list[Term]:
    terms = map(goal.context.atoms.__getitem__, goal.own_atoms)
    return [term for term in terms if term.op in TRANSCENDENTAL and term.free]


def arguments(terms: list[Term]) -> list[Term]:
    """The variables, and the atoms of other theories, that elementary terms are functions of."""
    found: dict[Term, None] = {}
    stack = terms[::-1]
    while stack:
        term = stack.pop()
        if term.op in _ELEMENTARY:
            stack += term.args[::-1]
        elif term.free:
            found[term] = None
    return list(found)


def function_of(goal: ProofGoal, term: Term, x: Term) -> Term:
    t = fresh("t", "real", [*goal.context.variables, *term.free])
    return make("lambda", t, substitute(term, {x: t}))


def slope(goal: ProofGoal, function: Term, x: Term, order: int = 1) -> Value | None:
    bound, body = function.args
    try:
        for _ in range(order):
            body = derivative(body, bound)
    except NotApplicable:
        return None
    return goal.context.value(substitute(body, {bound: x}))


def singular(goal: ProofGoal, function: Term, point: Term) -> bool:
    """Whether the function evidently has no value at the point."""
    context, partial = goal.context, operators.partial_functions()
    return any(
        context.value(term.args[1]).is_zero if term.op == "div" else context.evident(negate(notation.domain(term)))
        for term in at(function, point).walk()
        if term.op == "div" or term.op in partial
    )


def _isolating(goal: ProofGoal, p: Value, atom: int) -> Iterator[Value]:
    """The polynomial divided by something positive, so that differentiating removes the atom or the rest."""
    context, parts = goal.context, p.coefficients(atom)
    divisors = [parts[-1]]
    if not operators.has_algebraic_slope(context.atoms[atom].op):
        divisors = [parts[-1] * Value.atom(atom) ** (len(parts) - 1), parts[0], parts[-1]]
    for divisor in divisors:
        signed = (side for side in (divisor, -divisor) if context.sign(side) & POSITIVE)
        if (
            positive := next((side for side in signed if goal.prove(context.term(side) > 0, 0.1, 30)), None)
        ) is not None:
            yield p / positive


def forms(goal: ProofGoal, x: Term) -> list[Term]:
    """Positive multiples of the gap as functions of x, first those that lose a logarithm when differentiated."""
    context, p = goal.context, facts.core(goal)
    atoms = [atom for atom in p.atoms if context.atoms[atom].features & _CURVED and x in context.atoms[atom].walk()]
    logs = [atom for atom in atoms if operators.has_algebraic_slope(context.atoms[atom].op)]
    found = [form for atom in logs for form in _isolating(goal, p, atom)] + [goal.gap, p]
    found += [form for atom in atoms if atom not in logs for form in _isolating(goal, p, atom)]
    distinct = {(form / abs(form.leading)).key: form for form in found}
    return [function_of(goal, context.term(form), x) for form in list(distinct.values())[:5]]


def _critical(goal: ProofGoal, x: Term, zero: Value) -> Iterator[Term]:
    """The x at which a factor of the derivative vanishes, if it is linear in x, in an exponential or in a logarithm."""
    context, equations = goal.context, [zero]
    for term in curved(goal):
        inverse = ranges.solved(goal, zero, term) if term.op in ("exp", "log") else None
        if inverse is not None and (term.op == "log" or context.sign(context.value(inverse[0])) & POSITIVE):
            argument = make("log" if term.op == "exp" else "exp", inverse[0])
            equations.append(context.value(term.args[0] - argument).numerator)
    return (root[0] for equation in equations if (root := ranges.solved(goal, equation, x)) is not None)


def anchors(goal: ProofGoal, x: Term, derived: Value) -> list[Term]:
    """The zeros of the derivative, the centres of the functions, the ends of the range, and the other variables."""
    context, terms = goal.context, curved(goal)
    zeros = [factor for factor, count in derived.factors[1] if count > 0 and context.sign(factor) & NULL]
    zeros += [context.value(term.args[0] - operators.centre(term.op)).numerator for term in terms]
    lows, highs = ranges.bounds(goal, x)
    found = [root for zero in zeros for root in _critical(goal, x, zero)]
    found += [ZERO, *lows, *highs, *filter(None, ranges.constant_range(goal, x)), ONE, *arguments(terms)]
    found += [PI / 2, PI, PI / 4] if any(term.op in having("sinusoid") for term in terms) else []
    return [anchor for anchor in dict.fromkeys(map(context.canonical, found)) if anchor is not x][:9]
