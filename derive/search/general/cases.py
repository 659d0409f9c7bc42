"""Case splits: on a disjunction among the facts, on a sign that the normal form asked for, on factors and integers."""

from collections.abc import Iterator
from itertools import combinations

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.definedness import looks_integer
from derive.kernel.logic import COMPARISON_OF_SIGN, either, is_comparison, negate
from derive.kernel.normal.context import Doubt
from derive.kernel.normal.value import UNIT, Value
from derive.kernel.rules import rules
from derive.kernel.signs import ANY, NEGATIVE, NONNEGATIVE, NONZERO, NULL, POSITIVE, within
from derive.search.general import facts
from derive.search.general.structure import relevant_doubts
from derive.search.goal import ProofGoal
from derive.search.loop import EVIDENT
from derive.terms import DIMENSION, Term, having, make, number


def whether(formula: Term) -> Lemma:
    return Lemma(either(formula, negate(formula)), EVIDENT)


def disjunctions(goal: ProofGoal) -> Proof | None:
    """Split on the disjunction with the fewest parts that are not evidently false."""
    context = goal.context
    if goal.formula.op == "forall":
        return None
    open_ones = [
        fact
        for fact in context.facts
        if fact.op == "or" and not any(part in context.facts or context.evident(part) for part in fact.args)
    ]
    if not open_ones:
        return None
    fact = min(open_ones, key=lambda fact: sum(not context.evident(negate(part)) for part in fact.args))
    return goal.by_cases(Lemma(fact, EVIDENT))


def _doubts(goal: ProofGoal) -> list[Doubt]:
    """The open signs to split on, those about the atoms of the goal first."""
    if goal.formula.op == "forall" or not goal.context.doubts:
        return []
    own, doubts = set(goal.own_atoms), [doubt for doubt in relevant_doubts(goal) if not doubt.binders]
    return sorted(doubts, key=lambda doubt: not own.issuperset(doubt.value.atoms))


def vanishing_bases(goal: ProofGoal) -> Proof | None:
    """A power with a symbolic exponent is an exponential only where its base is not 0."""
    bases = {goal.context.value(term.args[0]).key for term in goal.atom_terms("pow")} if goal.context.doubts else ()
    for doubt in _doubts(goal) if bases else ():
        if len(doubt.enough) == 3 and doubt.value.key in bases:
            return goal.by_cases(goal.apply(rules.trichotomy, goal.context.term(doubt.value)))
    return None


def doubted_signs(goal: ProofGoal) -> Proof | None:
    """Open an absolute value or an extreme, or see whether a divisor vanishes."""
    for doubt in _doubts(goal)[:1]:
        term = goal.context.term(doubt.value)
        if len(doubt.enough) == 3:
            return goal.by_cases(goal.apply(rules.trichotomy, term))
        return goal.by_cases(whether(make(COMPARISON_OF_SIGN[doubt.enough[0]], term, 0)))
    return None


def branches_of_equation(goal: ProofGoal) -> Proof | None:
    """An equation in absolute values or extremes is a few identities, one for each case."""
    piecewise = goal.formula.op == "eq" and any(goal.context.atoms[a].op in having("kinked") for a in goal.gap.atoms)
    return doubted_signs(goal) if piecewise else None


def _splits(goal: ProofGoal) -> Iterator[Lemma | None]:
    context = goal.context
    for fact in goal.comparisons:
        gap = context.gap(fact)
        if fact.op == "ne" and context.sign(gap) == NONZERO:
            yield goal.apply(rules.either_side, *fact.args)
        elif fact.op == "eq" and not gap.is_zero:
            zeros = [factor for factor, count in gap.factors[1] if count > 0 and context.sign(factor) & NULL]
            if len(zeros) > 1 and all(context.sign(factor) != NULL for factor in zeros):
                yield goal.apply(
                    rules.zero_product, context.term(zeros[0]), context.term(gap.numerator / zeros[0]), most=50
                )
    products = [goal.gap, *(fact.value for fact in facts.known(goal))]
    for value in products:
        unsure = (
            [f for f, count in value.factors[1] if context.sign(f) not in (NEGATIVE, NULL, POSITIVE)]
            if len(value)
            else []
        )
        for factor in sorted(unsure, key=len)[
            : len(unsure) > 1
            or (value is goal.gap and goal.strict and len(unsure) == 1 and not context.sign(value) & NEGATIVE)
        ]:
            term = context.term(factor)
            if context.is_integer(factor) and context.sign(factor) == ANY:
                yield goal.apply(rules.no_integer_between, term, number(0))
            else:
                yield goal.apply(rules.trichotomy, term)


def factors(goal: ProofGoal) -> Proof | None:
    """Split on the sign of a factor of the goal or of a fact."""
    if not goal.is_numeric and goal.formula.op != "eq":
        return None
    for _, split in zip(range(3), filter(None, _splits(goal)), strict=False):
        with goal.search.allowing(0.7):
            if (proof := goal.by_cases(split)) is not None:
                return proof
    return None


def bounded_floors(goal: ProofGoal) -> Proof | None:
    """A floor of something in a short range has a few values: take them one by one."""
    context = goal.context
    for term in goal.atom_terms("floor") if goal.is_numeric or is_comparison(goal.formula) else ():
        inside = context.value(term.args[0])
        low = max((k for k in range(-4, 5) if within(context.sign(inside - k), NONNEGATIVE)), default=None)
        if low is not None and context.sign(inside - (low + 6)) == NEGATIVE:
            return goal.by_cases(whether(term.args[0] >= low + 1))
    return None


def integers(goal: ProofGoal) -> Proof | None:
    """Set apart the least value of an integer, or split an integer at 0."""
    context = goal.context
    if not goal.is_numeric and goal.formula.op != "eq":
        return None
    terms = [context.term(context.roots[a][0]) if a in context.roots else context.atoms[a] for a in goal.atoms]
    wholes = [term for term in dict.fromkeys(terms) if looks_integer(term) and term.op in ("var", "floor")]
    wholes = [term for term in wholes if term is not DIMENSION]
    floors = [context.value(term) for term in wholes if term.op == "floor"]
    # Rounding matters where a combination of integers is pinned between neighbouring values.
    candidates = [context.value(term) for term in wholes] + [a - b for a, b in combinations(floors, 2)]
    for fact in facts.connected(goal, facts.known(goal)):
        whole = sum(
            (Value.monomial(m) * c for m, c in fact.value.terms if m and context.is_integer(Value.monomial(m))),
            UNIT - 1,
        )
        if len(whole) > 1:
            candidates.insert(0, whole.primitive()[1])
    for value in list({value.key: value for value in candidates if value.atoms}.values())[:4]:
        bounded = [k for k in range(-1, 12) if within(context.sign(value - k), NULL | POSITIVE)]
        above = [k for k in range(-12, 2) if within(context.sign(value - k), NULL | NEGATIVE)]
        cut = bounded[-1] if bounded else above[0] - 1 if above else 0
        if context.sign(value - cut) != NULL:
            with goal.search.allowing(0.5):
                if (
                    proof := goal.by_cases(goal.apply(rules.no_integer_between, context.term(value), number(cut)))
                ) is not None:
                    return proof
    return None


def orderings(goal: ProofGoal) -> Proof | None:
    """Order the variables of an inequality that is tight where they are equal."""
    context = goal.context
    if not goal.is_inequality or not 2 <= len(goal.gap.atoms) <= 4:
        return None
    atoms = [Value.atom(atom) for atom in goal.gap.atoms if atom not in context.reductions]
    if len(atoms) < len(goal.gap.atoms) or len({goal.gap.degree(atom) for atom in goal.gap.atoms}) > 1:
        return None
    for a, b in combinations(atoms, 2):
        if (
            context.sign(a - b) == ANY
            and goal.lemma(context.term(a) >= context.term(b), most=10) is None
            and goal.lemma(context.term(a) <= context.term(b), most=10) is None
        ):
            return goal.by_cases(whether(context.term(a) >= context.term(b)))
    return None
