"""Where vectors occur only inside a few norms, forget them: prove the goal for all nonnegative numbers in their place.

The normal form expands the square of a norm into inner products, which hides a bound that treats it as a whole.
"""

from __future__ import annotations

from derive.kernel.certificate import Apply, Lemma, Proof
from derive.kernel.logic import both, for_all, implies
from derive.kernel.rules.quantifiers import specialise
from derive.search.goal import Goal
from derive.search.loop import EVIDENT
from derive.terms import Term, fresh, substitute


def _norms(term: Term) -> list[Term] | None:
    """The outermost norms in a term, or None if it has a vector or a binder outside them."""
    if term.op == "norm":
        return [term]
    parts = [] if term.dims or term.op == "lambda" else [_norms(arg) for arg in term.args]
    if term.dims or term.op == "lambda" or None in parts:
        return None
    return [norm for part in parts for norm in part or ()]


def whole_norms(goal: Goal) -> Proof | None:
    context = goal.context
    if not goal.is_inequality or not context.letters.terms or not (own := _norms(goal.formula)):
        return None
    usable = {fact: norms for fact in goal.comparisons if (norms := _norms(fact))}
    taken, names, values = [*context.variables], dict[str, Term](), dict[Term, Term]()
    for norm in [*own, *(norm for norms in usable.values() for norm in norms)]:
        if (key := context.value(norm).key) not in names:
            names[key] = fresh("r", "nonnegative", [*taken, *names.values()])
        values[norm] = names[key]
    expanded = {name for norm, name in values.items() if len(context.value(norm**2)) > 1}
    if not usable or len(expanded) < 2 or len(names) > 6:
        return None
    statement = implies(both(*usable), goal.formula)
    squares = {norm**2: name for norm, name in values.items()}
    values = values if _norms(substitute(statement, squares)) else squares
    general = substitute(statement, values)
    for name in reversed(names.values()):
        general = for_all(name, general)
    lemma = goal.lemma(general)
    for name in names.values():
        if lemma is None:
            return None
        norm = next(norm for norm, other in values.items() if other is name)
        premises, conclusion = specialise(lemma.formula, norm)
        lemma = Lemma(
            conclusion, Apply(specialise, (lemma.formula, norm), (lemma.proof, *[EVIDENT] * len(premises[1:])))
        )
    return goal.by_cases(lemma)
