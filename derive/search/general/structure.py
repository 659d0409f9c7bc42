"""Taking a formula apart, and proving the signs that the normal form needs, which it records as `Doubt`s."""

from itertools import combinations

from derive.kernel.certificate import Both, Contradiction, Fix, Have, Lemma, Otherwise, Proof
from derive.kernel.checker import at_point, suppose_others
from derive.kernel.logic import COMPARISON_OF_SIGN, eq, instance, is_comparison, negate
from derive.kernel.normal.context import Context, Doubt
from derive.kernel.normal.value import Value
from derive.kernel.rules import rules
from derive.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONPOSITIVE, NONZERO, NULL, POSITIVE, within
from derive.search.general import operators
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.terms import FALSE, ZERO, Term, fresh, having, make


def connectives(goal: ProofGoal) -> Proof | None:
    formula, context, search = goal.formula, goal.context, goal.search
    goal.closed = formula.op in ("and", "or")
    if formula.op == "and":
        return _conjunction(goal)
    if formula.op == "or":
        # Proving any part from the negations of the others is equivalent, so start with the easiest form.
        parts = formula.args
        places = sorted(range(len(parts)), key=lambda k: (parts[k].op in ("ne", "not"), -k))
        places = [k for k in places if not is_comparison(parts[k]) or not context.evident(negate(parts[k]))] or places
        others = [k for k in places[1:] if parts[k].op == parts[places[0]].op == "eq" or parts[k].op == "forall"]
        for place in [places[0], *others[:2]]:
            inner = suppose_others(context, formula, place)
            search.spend(0 if inner is context else 4 + len(context.facts))
            if (proof := search.prove(inner, parts[place], 0.7 if others else 1)) is not None:
                return Otherwise(place, proof)
    return None


def _conjunction(goal: ProofGoal) -> Proof | None:
    """Later parts may rest on earlier ones, as the conditions of a term do on those of its arguments."""
    parts = goal.formula.args
    for place, part in enumerate(parts):
        if (lemma := goal.lemma(part)) is None:
            return None
        informative = lemma.proof is not EVIDENT and is_comparison(part) and part.op != "eq"
        if (
            informative
            and not all(map(goal.context.evident, parts[place + 1 :]))
            and _needs_signs(goal, parts[place + 1 :])
        ):
            return goal.having(lemma)
    return Both(tuple(proof for part in parts if (proof := goal.prove(part)) is not None))


def _needs_signs(goal: ProofGoal, formulas: tuple[Term, ...]) -> bool:
    partial = ("div", "sqrt", "pow", "inv", *operators.partial_functions())
    return bool(goal.context.doubts) and any(
        term.op in partial and term.args[-1].free for f in formulas for term in f.walk()
    )


def arbitrary_point(goal: ProofGoal) -> Proof | None:
    if goal.formula.op != "forall":
        return None
    bound = goal.formula.args[0].args[0]
    point = fresh(bound.name, bound.kind, [*goal.context.variables, *goal.formula.free])
    goal.search.spend(4 + len(goal.context.facts))
    proof = goal.search.prove(at_point(goal.context, goal.formula, point), instance(goal.formula, point))
    return None if proof is None else Fix(point, proof)


def _deciding(context: Context, atoms: list[Term]) -> set[str]:
    """The keys of the values whose signs could make these atoms go away."""
    values = []
    for term in atoms:
        parts = term.args[0].args if term.op == "indicator" else term.args
        args = [context.value(arg) for arg in parts if arg.sort == "number"]
        values += [*args, *(context.reduce(a - b) for a, b in combinations(args, 2))]
    return {side.key for value in values for side in (value, -value)}


def relevant_doubts(goal: ProofGoal) -> list[Doubt]:
    """The open signs that would remove an atom from the goal or from the facts, innermost first."""
    context = goal.context
    doubts = [
        doubt
        for doubt in list(context.doubts.values())
        if not doubt.binders and not any(within(context.sign(doubt.value), sign) for sign in doubt.enough)
    ]
    if not doubts or not (goal.is_numeric or is_comparison(goal.formula)):
        return doubts
    linked = set(goal.formula.free)
    while more := [v for fact in context.facts if linked.intersection(fact.free) for v in fact.free if v not in linked]:
        linked.update(more)
    if linked and not context.letters.terms:
        doubts = [
            doubt
            for doubt in doubts
            if any(linked.intersection(context.atoms[a].free) for a in doubt.value.atoms)
            or not context.term(doubt.value).free
        ]
    keys = _deciding(context, goal.atom_terms(*having("kinked"), "div", "log", "pow", "binomial", "indicator"))
    free = {*context.variables, *goal.formula.free}

    def about_vectors(doubt: Doubt) -> bool:
        plain = all(free.issuperset(context.atoms[atom].free) for atom in doubt.value.atoms)
        return plain and doubt.enough == (NONZERO,) and bool(context.letters.terms)

    return [doubt for doubt in doubts if doubt.value.key in keys or about_vectors(doubt)]


def answers(context: Context, doubt: Doubt) -> list[Term]:
    """The formulas that would settle a doubt, of those that its evident sign leaves possible."""
    known, term = context.sign(doubt.value), context.term(doubt.value)
    signs = [part for sign in doubt.enough for part in ((POSITIVE, NEGATIVE, NONZERO) if sign == NONZERO else (sign,))]
    signs = [sign for sign in signs if sign != NULL and sign & known & NONZERO]
    if NONZERO in signs and (within(known, NONNEGATIVE) or within(known, NONPOSITIVE)):
        signs.remove(NONZERO)
    return [make(COMPARISON_OF_SIGN[sign], term, 0) for sign in signs]


def _signs_of_interest(goal: ProofGoal) -> list[Doubt]:
    """The factors of denominators, and the sines and cosines: the searches go further once their signs are known."""
    context = goal.context
    if not is_comparison(goal.formula) and goal.formula is not FALSE:
        return []
    gaps = [goal.gap, *map(context.gap, goal.comparisons)] if goal.is_numeric else []
    values = [factor for gap in gaps if gap.bottom is not None for factor, _ in gap.denominator.factors[1]]
    values += [Value.atom(atom) for atom in goal.gap.atoms if context.atoms[atom].op in having("sinusoid")]
    if len(goal.gap) <= 1 and goal.gap.bottom is None and len(goal.gap.atoms) == 1:
        return []
    one_sided = (NONNEGATIVE, NONPOSITIVE)
    return [Doubt(v, (POSITIVE, NEGATIVE, *one_sided)) for v in values if context.sign(v) in (ANY, NONZERO)]


def _outermost(goal: ProofGoal) -> set[str]:
    """The values whose signs decide an absolute value or an extreme that is inside no other atom."""
    context, terms = goal.context, goal.atom_terms(*having("kinked"))
    others = [context.atoms[atom] for atom in goal.atoms if context.atoms[atom].op not in having("kinked")]
    nested = {part for other in others if other.args for part in other.walk()} if terms else set()
    return _deciding(context, [term for term in terms if term not in nested])


def _settled(goal: ProofGoal, doubts: list[Doubt]) -> Proof | None:
    """Prove those of the signs that take little work, and then the goal with them as facts."""
    context, search, lemmas = goal.context, goal.search, []
    with goal.search.running(_settled):
        for doubt in doubts[:12]:
            most = 15 + 2 * search.left**0.5
            found = (goal.lemma(f, 0.3, most) for f in answers(context, doubt) if f is not goal.formula)
            if (lemma := next(filter(None, found), None)) is not None and lemma.formula not in context.facts:
                lemmas.append(lemma)
    goal.closed = bool(lemmas)
    return goal.having(*lemmas) if lemmas else None


def settle(goal: ProofGoal) -> Proof | None:
    """Have the normal form take finer roots of its variables if it needs them, and prove the signs that it lacked."""
    context = goal.context
    if context.too_coarse and is_comparison(goal.formula):
        both_sides = goal.formula.args[0] - goal.formula.args[1]
        if eq(both_sides, both_sides) not in context.facts:
            goal.closed = True
            return goal.having(Lemma(eq(both_sides, both_sides), EVIDENT))
    if goal.formula.op == "forall" or goal.search.is_running(_settled):
        return None
    doubts = relevant_doubts(goal) if context.doubts else []
    later = _outermost(goal) if doubts and goal.is_numeric else set()
    doubts = [doubt for doubt in doubts if doubt.value.key not in later] + _signs_of_interest(goal)
    return _settled(goal, doubts) if doubts else None


def settle_branches(goal: ProofGoal) -> Proof | None:
    """The same for the outermost absolute values and extremes, which the moves can often open by themselves."""
    if not goal.is_numeric or not goal.context.doubts or goal.search.is_running(_settled):
        return None
    outermost = _outermost(goal)
    return _settled(goal, [doubt for doubt in relevant_doubts(goal) if doubt.value.key in outermost])


def unsigned_factor(goal: ProofGoal) -> Proof | None:
    """Of a product, only the factor whose sign is not evident needs an argument."""
    context = goal.context
    factors = goal.gap.factors[1] if goal.is_inequality and not goal.strict else []
    unsigned = [factor for factor, count in factors if count % 2 and context.sign(factor) in (ANY, NONZERO)]
    if len(unsigned) != 1 or all(context.atoms[atom].op in ("var", *having("gram")) for atom in unsigned[0].atoms):
        return None
    sign = context.sign(goal.gap / unsigned[0])
    if not sign & NULL or sign == ANY:  # the other methods divide out strictly signed factors themselves
        return None
    term = context.term(unsigned[0])
    return goal.having(goal.lemma(term >= 0 if within(sign, NONNEGATIVE) else term <= 0, 0.95))


def equation(goal: ProofGoal) -> Proof | None:
    """Two inequalities; for vectors and matrices, a distance of 0."""
    if goal.formula.op != "eq":
        return None
    if not is_comparison(goal.formula):
        return goal.by_rule(rules.no_distance, *goal.formula.args)
    factors = [factor for factor, count in goal.gap.factors[1] if count > 0 and goal.context.sign(factor) & NULL]
    if len(factors) > 1 or (factors and len(factors[0]) < len(goal.gap)):
        for factor in factors:
            if (
                proof := goal.having(goal.apply(rules.antisymmetry, goal.context.term(factor), ZERO, share=0.4))
            ) is not None:
                return proof
    return goal.by_rule(rules.antisymmetry, *goal.formula.args)


def inequation(goal: ProofGoal) -> Proof | None:
    """That two numbers differ: one is the larger, or their equality is absurd."""
    if goal.formula.op != "ne":
        return None
    for op in ("gt", "lt") if is_comparison(goal.formula) else ():
        if (lemma := goal.lemma(make(op, *goal.formula.args), 0.3)) is not None:
            return Have((lemma,), EVIDENT)
    return contradiction(goal)


def contradiction(goal: ProofGoal) -> Proof | None:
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


def absurd_fact(goal: ProofGoal) -> Proof | None:
    """Prove the opposite of a fact that the other methods make no use of."""
    if goal.formula is FALSE:
        for fact in goal.context.facts:
            unused = fact.op == "not" or (fact.op == "ne" and not is_comparison(fact))
            if unused and (proof := goal.having(goal.lemma(negate(fact), 0.6))) is not None:
                return proof
    return None
