"""The steps that lose nothing: taking a formula apart, and telling the normal form the signs that it asks for."""

from derive.kernel.certificate import Both, Contradiction, Fix, Have, Lemma, Otherwise, Proof
from derive.kernel.checker import at_point, suppose_others
from derive.kernel.context import Doubt
from derive.kernel.logic import SIGN_OF_GAP, eq, for_all, instance, is_comparison, negate
from derive.kernel.rules.arithmetic import antisymmetry
from derive.kernel.rules.vectors import no_distance
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, within
from derive.search.goal import Goal, atoms_within
from derive.search.loop import EVIDENT
from derive.terms import FALSE, ZERO, Term, fresh, make

_COMPARISON = {sign: op for op, sign in SIGN_OF_GAP.items()}


def connectives(goal: Goal) -> Proof | None:
    formula, context, search = goal.formula, goal.context, goal.search
    goal.closed = formula.op in ("and", "or")
    if formula.op == "and":
        return _conjunction(goal)
    if formula.op == "or":
        # Each part has the failure of the others as a fact, so the order only matters for what suits the methods.
        places = sorted(range(len(formula.args)), key=lambda k: (formula.args[k].op in ("ne", "not"), -k))
        for rank, place in enumerate(places[:3]):
            search.spend(4 + len(context.facts))
            proof = search.prove(
                suppose_others(context, formula, place), formula.args[place], 0.8 if rank == 0 else 0.6
            )
            if proof is not None:
                return Otherwise(place, proof)
    return None


def _conjunction(goal: Goal) -> Proof | None:
    """Later parts may rest on earlier ones, as the conditions of a term do on those of its arguments."""
    parts = goal.formula.args
    for place, part in enumerate(parts):
        if (lemma := goal.lemma(part)) is None:
            return None
        if lemma.proof is not EVIDENT and place + 1 < len(parts) and is_comparison(part) and part.op != "eq":
            if any(
                doubt
                for later in parts[place + 1 :]
                if not goal.context.evident(later)
                for doubt in goal.context.doubts
            ):
                return goal.having(lemma)
    return Both(tuple(proof for part in parts if (proof := goal.prove(part)) is not None))


def arbitrary_point(goal: Goal) -> Proof | None:
    if goal.formula.op != "forall":
        return None
    bound = goal.formula.args[0].args[0]
    point = fresh(bound.name, bound.kind, [*goal.context.variables, *goal.formula.free])
    goal.search.spend(4 + len(goal.context.facts))
    proof = goal.search.prove(at_point(goal.context, goal.formula, point), instance(goal.formula, point))
    return None if proof is None else Fix(point, proof)


def relevant_doubts(goal: Goal) -> list[Doubt]:
    """The doubts about values that the goal or the facts still contain, innermost first."""
    context = goal.context
    free = {variable for atom in goal.atoms for variable in context.atoms[atom].free} | set(goal.formula.free)
    free |= {variable for fact in context.facts for variable in fact.free}
    return [
        doubt
        for doubt in list(context.doubts.values())
        if (doubt.binders or not any(within(context.sign(doubt.value), sign) for sign in doubt.enough))
        and (
            doubt.binders
            or all(free.issuperset(context.atoms[atom].free) for atom in atoms_within(context, [doubt.value]))
        )
    ]


def _answers(goal: Goal, doubt: Doubt) -> list[Term]:
    """The formulas that would settle a doubt, of those that its evident sign leaves possible."""
    inner = doubt.binders[-1][1] if doubt.binders else goal.context
    known, term = inner.sign(doubt.value), inner.term(doubt.value)
    signs = [part for sign in doubt.enough for part in ((POSITIVE, NEGATIVE, NONZERO) if sign == NONZERO else (sign,))]
    signs = [sign for sign in signs if sign != NULL and sign & known & NONZERO]
    if NONZERO in signs and (within(known, NONNEGATIVE) or within(known, NONPOSITIVE)):
        signs.remove(NONZERO)
    formulas = [make(_COMPARISON[sign], term, 0) for sign in signs]
    for binder, _, point in reversed(doubt.binders):
        formulas = [for_all(point, formula, *binder.args[1:]) for formula in formulas]
    return formulas


def settle(goal: Goal) -> Proof | None:
    """Refine the grain, and prove the signs that the normal form lacked, as far as they come cheaply."""
    context, search = goal.context, goal.search
    if goal.formula.op == "forall" or not (context.too_coarse or context.doubts):
        return None
    lemmas = []
    if context.too_coarse and is_comparison(goal.formula):
        both_sides = goal.formula.args[0] - goal.formula.args[1]
        lemmas.append(Lemma(eq(both_sides, both_sides), EVIDENT))
    elif not search.memory.get("settling"):
        search.memory["settling"] = True
        try:
            for doubt in relevant_doubts(goal)[:12]:
                answers = (
                    goal.lemma(f, 0.25, max(25, search.left / 25))
                    for f in _answers(goal, doubt)
                    if f is not goal.formula
                )
                if (lemma := next(filter(None, answers), None)) is not None:
                    lemmas.append(lemma)
        finally:
            search.memory["settling"] = False
    lemmas = [lemma for lemma in lemmas if lemma.formula not in context.facts]
    goal.closed = bool(lemmas)
    return goal.having(*lemmas)


def equation(goal: Goal) -> Proof | None:
    """Two inequalities; for vectors and matrices, a distance of 0."""
    if goal.formula.op != "eq":
        return None
    if not is_comparison(goal.formula):
        return goal.by_rule(no_distance, *goal.formula.args)
    factors = [factor for factor, count in goal.gap.factors[1] if count > 0 and goal.context.sign(factor) & NULL]
    if len(factors) > 1 or (factors and len(factors[0]) < len(goal.gap)):
        for factor in factors:
            if (proof := goal.having(goal.apply(antisymmetry, goal.context.term(factor), ZERO, share=0.4))) is not None:
                return proof
    return goal.by_rule(antisymmetry, *goal.formula.args)


def inequation(goal: Goal) -> Proof | None:
    """That two numbers differ: one is the larger, or their equality is absurd."""
    if goal.formula.op != "ne":
        return None
    for op in ("gt", "lt") if is_comparison(goal.formula) else ():
        if (lemma := goal.lemma(make(op, *goal.formula.args), 0.3)) is not None:
            return Have((lemma,), EVIDENT)
    return contradiction(goal)


def contradiction(goal: Goal) -> Proof | None:
    """Suppose that the goal fails. Then each fact may be the one that cannot hold."""
    if (
        goal.formula is FALSE
        or goal.formula.op == "forall"
        or (goal.formula.op == "eq" and is_comparison(goal.formula))
    ):
        return None
    goal.search.spend(4 + len(goal.context.facts))
    proof = goal.search.prove(goal.context.assume(negate(goal.formula)), FALSE)
    return None if proof is None else Contradiction(proof)


def absurd_fact(goal: Goal) -> Proof | None:
    """Prove the opposite of a fact that the other methods make no use of."""
    if goal.formula is FALSE:
        for fact in goal.context.facts:
            if fact.op == "not" or (fact.op == "ne" and not is_comparison(fact)):
                if (proof := goal.having(goal.lemma(negate(fact), 0.6))) is not None:
                    return proof
    return None
