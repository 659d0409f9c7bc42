"""Backward chaining: a universal fact is taken where its formula is, letter for letter, what the goal needs.

The atoms are not opened, so this costs the same however intricate they are.
"""

from collections.abc import Iterator
from functools import lru_cache

from derive.kernel.certificate import Have, Lemma, Proof
from derive.kernel.logic import conjuncts, instance, negate
from derive.kernel.rules import rules
from derive.search.goal import ProofGoal
from derive.terms import FALSE, Term, fresh, having
from derive.terms.binding import match
from derive.terms.functions import CALLS

_KINDS = ("vector", "matrix", "real", "positive", "nonnegative")
_TOO_COMMON = ("var", "add", "neg", "mul", "lambda", *having("connective"))
_VALUES = (*CALLS, "grad", "opaque")
_MOST_POINTS = 4
_MOST_TARGETS = 8


def _matched(pattern: Term, target: Term, unknowns: list[Term]) -> list[Term]:
    """A value of its shape for each unknown, at which the pattern is the target. Empty if there are none."""
    values = match(pattern, target, unknowns, {}) or {}
    return (
        [*map(values.__getitem__, unknowns)] if all(x in values and values[x].dims == x.dims for x in unknowns) else []
    )


def matching_points(goal: ProofGoal, bound: Term, *formulas: Term) -> list[Term]:
    """The values of a variable at which a part of the formulas is a term that the goal or a fact has. Those that match
    the largest parts come first."""
    found, known = dict[Term, None](), set(goal.context.variables)
    for pattern in _patterns(bound, formulas):
        for target in goal.written(pattern.op):
            if target.data == pattern.data:
                found |= {point: None for point in _values(pattern, target, bound) if known.issuperset(point.free)}
        if len(found) >= _MOST_POINTS:
            break
    return list(found)[:_MOST_POINTS]


@lru_cache(maxsize=1024)
def _patterns(bound: Term, formulas: tuple[Term, ...]) -> list[Term]:
    parts = {part: None for formula in formulas for part in formula.walk() if bound in part.free}
    return sorted((part for part in parts if part.op not in _TOO_COMMON), key=lambda part: -part.depth)


@lru_cache(maxsize=16384)
def _values(pattern: Term, target: Term, bound: Term) -> list[Term]:
    """Every subgoal asks about the same facts again."""
    return _matched(pattern, target, [bound])


def is_plain(formula: Term) -> bool:
    """A statement about all numbers or vectors. Those about indices and outcomes have methods of their own."""
    return formula.op == "forall" and len(formula.args) == 1 and formula.args[0].args[0].kind.name in _KINDS


def _cases(formula: Term) -> tuple[Term, ...]:
    return formula.args if formula.op == "or" else (formula,)


def _opened(goal: ProofGoal, fact: Term) -> tuple[list[Term], Term]:
    variables, body = list[Term](), fact
    while is_plain(body):
        bound = body.args[0].args[0]
        variables.append(fresh(bound.name, bound.kind, [*variables, *fact.free, *goal.formula.free]))
        body = instance(body, variables[-1])
    return variables, body


def joint_points(goal: ProofGoal, fact: Term) -> list[list[Term]]:
    """For a fact in several variables, the values at which each function value in it is one that occurs."""
    if not (is_plain(fact) and is_plain(fact.args[0].args[1])):
        return []
    variables, body = _opened(goal, fact)
    patterns = [part for part in dict.fromkeys(body.walk()) if part.op in _VALUES and {*part.free} & {*variables}]
    found: list[dict[Term, Term]] = [{}]
    for pattern in patterns[:_MOST_POINTS]:
        targets = [target for target in goal.written(pattern.op) if target.data == pattern.data][:_MOST_TARGETS]
        extended = (match(pattern, target, variables, values) for values in found for target in targets)
        if not (more := [values for values in extended if values is not None][: _MOST_TARGETS**2]):
            continue
        found = more
    whole = [[values[x] for x in variables] for values in found if all(x in values for x in variables)]
    fitting = [points for points in whole if [x.dims for x in points] == [x.dims for x in variables]]
    return sorted(fitting, key=lambda points: -len(set(points)))[:_MOST_TARGETS]


def _places(goal: ProofGoal, fact: Term) -> Iterator[list[Term]]:
    """The values of the fact's variables at which one of its cases says the goal."""
    variables, body = _opened(goal, fact)
    for part in (part for case in _cases(body) for part in conjuncts(case)):
        points = _matched(part, goal.formula, variables)
        if points and all(set(x.free) <= set(goal.context.variables) for x in points):
            yield points


def _at_points(goal: ProofGoal, fact: Term, points: list[Term]) -> Proof | None:
    """Take the fact there, and rule out its other cases."""
    search, context, lemmas = goal.search, goal.context, list[Lemma]()
    for point in points:
        if (lemma := search.apply(context, rules.specialise, fact, point)) is None:
            return None
        fact, context, lemmas = lemma.formula, context.assume(lemma.formula), [*lemmas, lemma]
    # A case starts with what makes it defined, so its last part is the one to deny.
    others = [conjuncts(case)[-1] for case in _cases(fact) if goal.formula not in conjuncts(case)]
    denials = []
    for other in others:
        if (denial := goal.lemma(negate(other))) is None:
            return None
        denials.append(denial)
    context = goal.context.assume(*(denial.formula for denial in denials))
    for lemma in lemmas:
        context = context.assume(lemma.formula)
    inner = ProofGoal(search, context, goal.formula)
    proof = inner.by_cases(inner.lemma(fact)) if fact.op == "or" else inner.prove(goal.formula)
    for step in reversed([tuple(denials), *((lemma,) for lemma in lemmas)]):
        proof = Have(step, proof) if proof is not None and step else proof
    return proof


def by_a_universal(goal: ProofGoal) -> Proof | None:
    for fact in filter(is_plain, goal.context.facts) if goal.formula is not FALSE else ():
        for points in _places(goal, fact):
            if (proof := _at_points(goal, fact, points)) is not None:
                return proof
    return None
