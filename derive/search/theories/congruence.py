"""Compare two terms of one form by their arguments, and leave out what they share.

F(a) == F(b) follows from a == b whatever F is, and F(a) <= F(b) from a <= b if F increases. So a step can be proved
though most of it has no theory. The converse fails, so a failure here says nothing.
"""

from __future__ import annotations

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import eq, for_all, is_reserved
from derive.kernel.normal.binders import opened
from derive.kernel.normal.sums import linear_parts
from derive.kernel.rules import rules
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, within
from derive.search.goal import ProofGoal
from derive.search.phases import Method, Phase, Theory
from derive.terms import ONE, Term, at, features, having, join, make, substitute

_UNSEEN = features("opaque", "chance", *having("restricted"))
"""The normal form knows nothing of these but that they are functions of their arguments."""
_HARD = _UNSEEN | features("sum", "product", "integral", "limit")
_INCREASING = (*having("increasing", "extreme", "rounding"), "sqrt")
_HAVE_A_THEORY = (*having("restricted", "total", "calculus"), "add", "neg")


def _form(term: Term) -> object:
    return term.op, term.data, len(term.args), term.dims


def _pairs(goal: ProofGoal, small: Term, large: Term, equal: bool) -> Iterator[tuple[Term, Term, bool]]:
    """Summands of one form and opposite weights, the smaller first; and whether they must be equal."""
    context = goal.context
    parts = [(w, t) for w, t in linear_parts(large - small, lambda t: bool(t.features & _HARD)) if t.features & _HARD]
    for is_shared in (True, False):
        for weight, term in list(parts):
            for other_weight, other in parts if (weight, term) in parts else ():
                fits = term is other if is_shared else _form(term) == _form(other) and term is not other
                if fits and context.value(weight + other_weight).is_zero:
                    parts.remove((weight, term))
                    parts = [part for part in parts if part != (other_weight, other)]
                    sign = context.sign(context.value(weight))
                    if not is_shared:
                        pair = (other, term) if within(sign, NONNEGATIVE) else (term, other)
                        yield *pair, equal or not (within(sign, NONNEGATIVE) or within(sign, NONPOSITIVE))
                    break


def _unshared(left: Term, right: Term) -> tuple[Term, Term] | None:
    ours, theirs = left.flattened("mul"), right.flattened("mul")
    for factor in [factor for factor in ours if not factor.dims]:
        if factor in theirs:
            ours.remove(factor)
            theirs.remove(factor)
    return (join("mul", ours or [ONE]), join("mul", theirs or [ONE])) if ours != left.flattened("mul") else None


def _compared(goal: ProofGoal, small: Term, large: Term, equal: bool) -> list[Lemma | None]:
    """Lemmas from which the other methods can see how the two compare."""

    def lemma(a: Term, b: Term) -> Lemma | None:
        return goal.lemma(eq(a, b) if equal else a <= b, 0.8)

    differing = [(a, b) for a, b in zip(small.args, large.args, strict=True) if a is not b]
    if small.op in _HAVE_A_THEORY:
        return [lemma(small, large)]
    if small.op == "mul" and (rest := _unshared(small, large)):
        return [lemma(*rest)]
    if small.op == "chance":
        sure = [fact for fact in goal.context.facts if is_reserved(fact, "sure")]
        ways = [(small, large), (large, small)][: 1 + equal]
        return [goal.apply(rules.likelier, *way, *sure, share=0.8) for way in ways]
    if not equal and (small.op in _INCREASING or (small.op in ("div", "pow") and small.args[1] is large.args[1])):
        return [lemma(a, b) for a, b in differing]
    return [goal.apply(rules.congruence, small, large, share=0.8)]


def _term_by_term(goal: ProofGoal, small: Term, large: Term, equal: bool) -> Lemma | None:
    """Two sums over one range, as they are written."""
    if small.op != "sum" or small.args[1:] != large.args[1:]:
        return None
    point, body = opened(small.args[0], large, *small.args[1:])
    each = make("eq" if equal else "le", body, at(large.args[0], point))
    return goal.apply(rules.termwise, for_all(point, each, *small.args[1:]), share=0.7)


def by_arguments(goal: ProofGoal) -> Proof | None:
    formula, context = goal.formula, goal.context
    if formula.op not in ("eq", "le", "ge") or not formula.features & _HARD or goal.is_repeat(by_arguments):
        return None
    small, large = formula.args[:: -1 if formula.op == "ge" else 1]
    pairs = [pair for pair in _pairs(goal, small, large, formula.op == "eq") if not context.evident(eq(*pair[:2]))]
    if not pairs or not goal.search.spend(2):
        return None
    # Where all has a theory, this is worth its work only if nothing is left over.
    is_all = context.evident(substitute(formula, {a: b for a, b, _ in pairs}))
    if not (is_all or formula.features & _UNSEEN):
        return None
    if len(pairs) == 1 and pairs[0][0].op in _HAVE_A_THEORY:
        return goal.rewriting(by_arguments, [_term_by_term(goal, *pairs[0])]) if is_all else None
    return goal.rewriting(by_arguments, [lemma for pair in pairs[:4] for lemma in _compared(goal, *pair) if lemma])


def either_sign(goal: ProofGoal) -> Proof | None:
    """A bound on the size of a supremum, an integral or a limit is a bound on it and one on its negative."""
    if goal.formula.op not in ("le", "ge") or goal.is_repeat(either_sign):
        return None
    small, large = goal.formula.args[:: -1 if goal.formula.op == "ge" else 1]
    if (
        small.op != "abs"
        or not small.has("sup", "integral", "limit")
        or (above := goal.lemma(small.args[0] <= large)) is None
    ):
        return None
    return goal.rewriting(either_sign, [above, goal.lemma(-small.args[0] <= large)])


def chances(goal: ProofGoal) -> Iterator[Lemma]:
    for chance in goal.written("chance"):
        yield from goal.instances(rules.likelier, chance, chance)


CONGRUENCE = Theory(
    "congruence",
    trigger=_HARD,
    methods={Phase.REDUCTION: [Method(by_arguments, 0.5), Method(either_sign, 0.9)]},
    sources=[chances],
    algorithms=[rules.congruence, rules.likelier],
)
