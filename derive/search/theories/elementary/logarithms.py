"""Take logarithms of a comparison of exponentials, and exponentiate a comparison of logarithms."""

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof, Signed
from derive.kernel.normal.value import Value, total
from derive.kernel.rule import Rule
from derive.kernel.rules import rules
from derive.kernel.signs import NONNEGATIVE, NULL, POSITIVE, within
from derive.search.general import facts
from derive.search.general.cases import whether
from derive.search.general.facts import Constraint
from derive.search.goal import ProofGoal
from derive.search.theories.elementary.bounds import is_exponential
from derive.terms import ZERO, Term, make


def _sides(goal: ProofGoal, p: Value) -> Iterator[tuple[Term, Term]]:
    """Ways to write p = x - y so that log x - log y has fewer exponentials."""
    context = goal.context
    exponentials = [atom for atom in p.atoms if is_exponential(goal, atom) and context.atoms[atom].free]
    if not exponentials or len(p) > 40:
        return
    free = p.coefficients(exponentials[-1])[0]
    options = [facts.sides(context, p), (free, free - p), (p - free, -free)]
    for x, y in {x.key: (x, y) for x, y in options}.values():
        plain = all(len(f) == 1 or not set(exponentials) & set(f.atoms) for side in (x, y) for f, _ in side.factors[1])
        if plain and context.sign(x) & POSITIVE and context.sign(y) & POSITIVE:
            yield context.term(x), context.term(y)


def _only_logs(goal: ProofGoal, p: Value) -> Term | None:
    """A multiple of p whose exponential has no logarithm in it, and no exponential that does not occur already."""
    context = goal.context
    logs = [atom for atom in p.atoms if context.atoms[atom].op == "log"]
    if p.bottom is not None or not any(context.atoms[atom].free for atom in logs):
        return None
    linear = total(
        Value.atom(atom) * number for monomial, number in p.terms for atom in logs if monomial == ((atom, 1),)
    )
    if set(logs) & set((p - linear).atoms):
        return None
    scale, primitive = linear.primitive()
    if any(abs(number) > 12 for _, number in primitive.terms) or len(p - linear) > 6:
        return None
    rest = context.value(make("exp", context.term((p - linear) / abs(scale))))
    known = all(atom in goal.atoms or not context.atoms[atom].free for atom in rest.atoms)
    return context.term(p / abs(scale)) if known else None


def _through(goal: ProofGoal, rule: Rule, comparison: Term) -> Proof | None:
    goal.marks.add(of_goal)
    try:
        return goal.by_rule(rule, comparison, share=0.9)
    finally:
        goal.marks.discard(of_goal)


def of_goal(goal: ProofGoal) -> Proof | None:
    if not goal.is_inequality or not any(goal.context.atoms[a].op in ("exp", "log") for a in goal.own_atoms):
        return None
    if any(of_goal in above.marks for above in goal.search.stack[-2:-1]):
        return None  # it would only undo the last step
    op, p = "gt" if goal.strict else "ge", facts.core(goal)
    if (logs := _only_logs(goal, p)) is not None:
        return _through(goal, rules.take_logs, make(op, make("exp", logs), 1))
    for x, y in _sides(goal, p):
        if (positive := goal.lemma(x > 0, 0.2)) is None:
            continue
        if (other := goal.lemma(y > 0, 0.2)) is None:
            return goal.by_cases(whether(y > 0)) if (y > 0) not in goal.context.facts else None
        if not goal.context.evident(x > 0) or not goal.context.evident(y > 0):
            return goal.having(positive, other)
        if (proof := _through(goal, rules.exponentiate, make(op, make("log", x), make("log", y)))) is not None:
            return proof
    return None


def of_facts(goal: ProofGoal) -> Iterator[Lemma]:
    if not goal.atom_terms("exp", "log"):
        return
    sides = [goal.context.value(term) * side for term in goal.atom_terms("log") for side in (1, -1)]
    signed = [
        Constraint(log, sign, Signed(log)) for log in sides if within(sign := goal.context.sign(log), NONNEGATIVE)
    ]
    for fact in facts.known(goal) + signed:
        op = "eq" if fact.sign == NULL else "gt" if fact.sign == POSITIVE else "ge"
        if (logs := _only_logs(goal, fact.value)) is not None:
            yield from goal.instances(rules.exponentiate, make(op, logs, ZERO))
        for x, y in _sides(goal, fact.value):
            yield from goal.instances(rules.take_logs, make(op, x, y))
