r"""Steps that hold up to a constant: a \propto b, a = b + \text{const}, and an antiderivative.

A constant is what does not change with the variable, so each is an equation between the values at two points, or
between derivatives.
"""

import re
from collections.abc import Iterator, Sequence

from derive.paper.check.facts import Fact, is_range
from derive.paper.check.instances import written_out
from derive.paper.check.notation.orders import Restatement
from derive.terms import Term, at, join, make, substitute, variable
from derive.terms.operators.ranges import UNSTATED
from derive.terms.randomness import is_random
from derive.verdicts.wording import listed

_CONSTANT = re.compile(r"\\(text|mathrm|operatorname)\{[cC](onst|st|te).*")
_DENSITY = re.compile(r"[^#]+\((#\d(?:, #\d)*)(\)|;| \\mid).*")
_APPLIED = ("call", "opaque")
_USUAL_VARIABLES = (r"\theta", "x")


def _is_constant(term: Term) -> bool:
    return term.op in ("var", "opaque") and bool(_CONSTANT.fullmatch(term.name))


def is_up_to_a_constant(statement: Term) -> bool:
    if statement.op == "opaque":
        return statement.name == r"#1 \propto #2" and [side.sort for side in statement.args] == ["number"] * 2
    return statement.op == "eq" and any(map(_is_constant, statement.args[1].flattened("add")))


def variables_of(head: Term) -> list[Term]:
    r"""The \theta of p(\theta \mid y), or of its logarithm."""
    head = head.args[0] if head.op == "log" else head
    found = _DENSITY.fullmatch(head.name) if head.op == "opaque" else None
    points = head.args[1:] if head.op == "call" else head.args[: found[1].count("#")] if found else ()
    return list(dict.fromkeys(free for point in points for free in point.free if free.kind.name != "integer"))


def _is_entry(symbol: Term, whole: str) -> bool:
    return re.fullmatch(re.escape(whole) + r"_\{(\\cdot|[1-9ijkd])\}", symbol.name) is not None


def _moving(statement: Term, variables: Sequence[Term]) -> list[Term]:
    """The variable is that of the density on the left. Its entries vary with it. If it is absent, a usual letter is."""
    named = [free for free in statement.free if any(free is each or _is_entry(free, each.name) for each in variables)]
    right = statement.args[1].free
    usual = ([free for free in right if name == free.name or _is_entry(free, name)] for name in _USUAL_VARIABLES)
    return named or next(filter(None, usual), [])


def hiding(statement: Term, variables: Sequence[Term], facts: Sequence[Fact]) -> list[Fact]:
    """The definitions of the names that vary with the variable, and so must be written out."""
    longer, unfolded = written_out(statement, facts, True)
    moving = {*_moving(longer, variables)}
    varying = {fact.term for fact in unfolded if moving & {*written_out(fact.term.args[1], facts, True)[0].free}}
    return [fact for fact in facts if fact.term in varying or (fact.defines and fact.term.args[0].op in _APPLIED)]


def at_two_points(statement: Term, variables: Sequence[Term], facts: Sequence[Fact]) -> Iterator[Restatement]:
    """No name in the statement hides the variable."""
    left, right = (join("add", [t for t in side.flattened("add") if not _is_constant(t)]) for side in statement.args)
    moving = _moving(statement, variables)
    others = {free: variable(f"{{{free.name}}}'", free.kind) for free in moving}
    if set(moving).isdisjoint(right.free) or {free.name for free in others.values()} & {f.name for f in statement.free}:
        return
    left_there, right_there = substitute(left, others), substitute(right, others)
    sides = (left - right, left_there - right_there)
    sides = sides if statement.op == "eq" else (left * right_there, left_there * right)
    ranges = [fact.term for fact in facts if is_range(fact.term) and not fact.needs and {*fact.term.free} & {*moving}]
    yield Restatement(
        make("eq", *sides),
        tuple(substitute(each, others) for each in ranges),
        ("that the constant may depend on anything but ", *listed(moving)),
    )


def antiderivative(statement: Term) -> Iterator[Restatement]:
    """An integral with no limits is one if the other side still has its variable."""
    integral, primitive = statement.args[:2] if statement.op == "eq" else (statement, statement)
    if integral.op != "integral_over" or primitive.has("integral_over", "opaque") or primitive.sort != "number":
        return
    condition = integral.args[1].args[1]
    is_unstated = condition.op == "opaque" and condition.name == UNSTATED
    if is_unstated and (point := condition.args[-1]) in primitive.free and not is_random(point):
        slope = make("diff", make("lambda", point, primitive), point)
        yield Restatement(make("eq", slope, at(integral.args[0], point)), (), ("that the integral is indefinite",))
