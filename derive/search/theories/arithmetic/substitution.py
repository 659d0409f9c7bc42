"""Changes of variable that make a problem simpler without changing it."""

from math import lcm

from derive.kernel.certificate import Have, Proof
from derive.kernel.definedness import looks_integer
from derive.kernel.logic import both, either, for_all, is_comparison, ne
from derive.kernel.normal.value import Value
from derive.kernel.rules import rules
from derive.kernel.signs import NULL, POSITIVE
from derive.search.goal import ProofGoal
from derive.terms import Term, fresh, make, number


def _solvable(goal: ProofGoal, polynomial: Value) -> Term | None:
    """A variable in which the polynomial is linear, so that the kernel will eliminate it."""
    context, found = goal.context, []
    for atom in polynomial.atoms:
        base, degree = context.roots.get(atom, (Value.atom(atom), 1))
        term, parts = context.term(base), polynomial.coefficients(atom, degree)
        if term.op == "var" and not looks_integer(term) and len(parts) == 2 and atom not in context.reductions:
            plain = atom not in (*parts[0].atoms, *parts[1].atoms) and not context.sign(parts[1]) & NULL
            found += [(degree, len(parts[1].atoms), -atom, term)] if plain else []
    return min(found)[-1] if found else None


def _through(goal: ProofGoal, name: str, value: Value, expression: Term, power: int) -> Proof | None:
    """Prove the goal for every t >= 0 whose power is the expression; then take for t the value."""
    context = goal.context
    kind = "positive" if context.sign(value) == POSITIVE else "nonnegative"
    t = fresh(name, kind, [*context.variables, *goal.formula.free])
    general = for_all(t, either(ne(expression, t**power if power > 1 else t), goal.formula))
    if goal.lemma(general) is None or (lemma := goal.apply(rules.specialise, general, context.term(value))) is None:
        return None
    return goal.by_cases(lemma)


def rationalise(goal: ProofGoal) -> Proof | None:
    """Take a root such as sqrt(1 + b) for a variable in place of b. Squares then factor as they were written."""
    context = goal.context
    if not (goal.is_numeric or goal.formula.op == "eq") or not context.reductions:
        return None
    roots = [atom for atom in goal.atoms if atom in context.roots and atom in context.reductions]
    for atom in roots if len(roots) <= 3 else ():
        base, degree = context.roots[atom]
        if len(base) > 1 and (x := _solvable(goal, base)) is not None and x not in context.grain:
            return _through(goal, "r", Value.atom(atom), context.term(base), degree)
    return None


def residues(goal: ProofGoal) -> Proof | None:
    """Write an integer under a floor as q*k + r, for each r, where q is the denominator there."""
    context = goal.context
    if not (goal.is_numeric or is_comparison(goal.formula)) or goal.is_repeat(residues):
        return None
    for floor in goal.atom_terms("floor"):
        inside = context.value(floor.args[0])
        q = lcm(*[int(scale.q) for _, scale in inside.terms])
        n = next((free for free in floor.free if looks_integer(free) and context.value(free).as_atom is not None), None)
        if n is None or inside.bottom is not None or not 1 < q <= 6 or not context.is_integer(inside * q):
            continue
        k = fresh("k", "integer", [*context.variables, *goal.formula.free])
        general = for_all(k, either(both(*(ne(n, q * k + r) for r in range(q))), goal.formula))
        goal.marks.add(residues)
        if goal.lemma(general, 0.7) is not None and (
            lemma := goal.apply(rules.specialise, general, make("floor", n / q))
        ):
            return goal.having(lemma, goal.apply(rules.remainders, n, number(q)))
    return None


def fractional_part(goal: ProofGoal) -> Proof | None:
    """Write a number under several floors as k + f, with 0 <= f < 1. The floors that remain have few values."""
    context = goal.context
    floors = [context.value(term.args[0]) for term in goal.atom_terms("floor")] if is_comparison(goal.formula) else []
    for atom in floors[0].atoms if len(floors) > 1 else ():
        x, slopes = context.atoms[atom], [value.coefficients(atom)[1:] for value in floors if atom in value.atoms]
        whole = all(len(slope) == 1 and context.is_integer(slope[0]) for slope in slopes)
        if x.op != "var" or looks_integer(x) or len(slopes) < 2 or not whole or context.evident(x < 1):
            continue
        taken = [*context.variables, *goal.formula.free]
        k, f, integer_part = fresh("k", "integer", taken), fresh("f", "nonnegative", taken), make("floor", x)
        general = for_all(k, for_all(f, either(f >= 1, ne(x, k + f), goal.formula)))
        below = goal.lemma(x - integer_part < 1, 0.1)
        if below and goal.lemma(general, 0.9) and (outer := goal.apply(rules.specialise, general, integer_part)):
            inside = ProofGoal(goal.search, context.assume(below.formula, outer.formula), goal.formula)
            rest = inside.by_cases(inside.apply(rules.specialise, outer.formula, x - integer_part))
            return rest and Have((below, outer), rest)
    return None
