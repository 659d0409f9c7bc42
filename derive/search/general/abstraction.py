"""Prove the goal for all numbers in place of some of its terms, which it only uses as wholes.

The normal form expands the square of a norm into inner products, and a product into its factors. That hides a bound
which treats the norm as a number, or an inequality in one variable that is applied to the product.
"""

from __future__ import annotations

from fractions import Fraction

from derive.kernel.certificate import Apply, Lemma, Proof
from derive.kernel.logic import both, for_all, implies
from derive.kernel.normal.value import UNIT, Value
from derive.kernel.rules import rules
from derive.kernel.signs import NONPOSITIVE, within
from derive.search.general import screen
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.terms import ONE, Term, fresh, having, make, number, substitute

_ROUND_NUMBERS = [Fraction(size) for size in (0, "1/4", "1/3", "1/2", 1, "3/2", 2, 3)]


def _instance(goal: ProofGoal, general: Term, values: dict[Term, Term]) -> Lemma | None:
    """The statement at the values of its variables, from a proof for all. The values are evidently of their kinds."""
    for name in reversed(values):
        general = for_all(name, general)
    lemma = goal.lemma(general)
    for value in values.values():
        if lemma is not None:
            premises, conclusion = rules.specialise(lemma.formula, value)
            proofs = (lemma.proof, *[EVIDENT] * (len(premises) - 1))
            lemma = Lemma(conclusion, Apply(rules.specialise, (lemma.formula, value), proofs))
    return lemma


def _norms(term: Term) -> list[Term] | None:
    """The outermost norms in a term, or None if it has a vector or a binder outside them."""
    if term.op in having("norm"):
        return [term]
    if term.dims or term.op == "lambda":
        return None
    parts = [_norms(arg) for arg in term.args]
    return None if None in parts else [norm for part in parts for norm in part or ()]


def whole_norms(goal: ProofGoal) -> Proof | None:
    context = goal.context
    if not goal.is_inequality or not context.letters.terms or not (own := _norms(goal.formula)):
        return None
    usable = {fact: norms for fact in goal.comparisons if (norms := _norms(fact))}
    by_value, names = dict[str, Term](), dict[Term, Term]()
    for norm in [*own, *(norm for norms in usable.values() for norm in norms)]:
        new = fresh("r", "nonnegative", [*context.variables, *by_value.values()])
        names[norm] = by_value.setdefault(context.value(norm).key, new)
    expanded = {name for norm, name in names.items() if len(context.value(norm**2)) > 1}
    if not usable or len(expanded) < 2 or len(by_value) > 6:
        return None
    statement = implies(both(*usable), goal.formula)
    squares = {norm**2: name for norm, name in names.items()}
    names = names if _norms(substitute(statement, squares)) else squares
    return goal.by_cases(_instance(goal, substitute(statement, names), {name: term for term, name in names.items()}))


def _bounds(goal: ProofGoal, value: Value) -> list[Lemma]:
    """Round bounds on a value, as samples suggest them."""
    points, term, found = screen.samples(goal), goal.context.term(value), []
    for op, side in (("le", 1), ("ge", -1)):
        limits = (number(size * side) for size in _ROUND_NUMBERS)
        limit = next((c for c in limits if not points.refute((goal.context.value(c) - value) * side)), None)
        if limit is not None and (lemma := goal.lemma(make(op, term, limit), 0.3)) is not None:
            found.append(lemma)
    return found


def whole_arguments(goal: ProofGoal) -> Proof | None:
    context = goal.context
    if not goal.is_inequality or len(goal.own_atoms) < 3:
        return None
    functions = [t for t in map(context.atoms.__getitem__, goal.own_atoms) if t.op in having("elementary")]
    products = [monomial for t in functions for monomial, _ in context.value(t.args[0]).terms if len(monomial) > 1]
    if not products or goal.gap.is_zero:
        return None
    z, product = fresh("z", "real", [*context.variables]), Value.monomial(products[0])
    names = {context.atoms[atom]: ONE for atom, _ in products[0]}
    names |= {context.atoms[atom]: z for atom, exponent in products[0][:1] if exponent == 1}
    sums = [factor for factor, count in goal.gap.factors[1] if count > 0 and len(factor) > 1]
    for factor in [part / below for part in sums for below in (goal.gap.denominator, UNIT)]:
        general = substitute(context.term(factor), names)
        if general.free == (z,) and context.value(substitute(general, {z: context.term(product)})).key == factor.key:
            side = "le" if within(context.sign(goal.gap / factor), NONPOSITIVE) else "ge"
            bounds = _bounds(goal, product)
            premises = [make(bound.formula.op, z, bound.formula.args[1]) for bound in bounds]
            statement = implies(both(*premises), make(side, general, 0))
            return goal.having(*bounds, _instance(goal, statement, {z: context.term(product)}))
    return None
