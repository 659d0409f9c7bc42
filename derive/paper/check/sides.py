"""Cancel what the two sides of a step share, so that it can be decided even when most of it is opaque.

F(a) = F(b) follows from a = b, and F(a) <= F(b) from a <= b if F is monotone. The converse fails, so what remains
after cancelling can prove a step and can never refute it. What is cancelled is taken to be defined.
"""

import re
from collections.abc import Iterator

from derive.terms import ZERO, Claim, ShapeError, Term, at, fresh, join, make, zero

_CONVERSES = {"ge": "le", "gt": "lt"}
_MONOTONE = ("expect", "sqrt", "exp", "log", "limit", "sum", "integral", "max", "min", "add")
_MONOTONE_OPAQUE = re.compile(r"\\(?:sup|inf|max|min|sum|int|lim|limsup|liminf|mathbb\{E\})(?![a-zA-Z])")
_DEPTH = 12


def summands(term: Term, negated: bool = False) -> list[Term]:
    if term.op == "add":
        return [part for arg in term.args for part in summands(arg, negated)]
    if term.op == "neg":
        return summands(term.args[0], not negated)
    return [-term if negated else term]


def _unshared(left: list[Term], right: list[Term]) -> tuple[list[Term], list[Term], list[Term]]:
    left, right, shared = list(left), list(right), []
    for term in list(left):
        if term in right:
            left.remove(term)
            right.remove(term)
            shared.append(term)
    return left, right, shared


def cancelled(relation: Term) -> Term:
    """The same relation without the summands that stand on both sides."""
    if relation.op not in ("eq", "le", "lt", "ge", "gt"):
        return relation
    left, right, shared = _unshared(summands(relation.args[0]), summands(relation.args[1]))
    if not shared:
        return relation
    nothing = zero(relation.args[0].dims)
    return make(relation.op, join("add", left or [nothing]), join("add", right or [nothing]))


def peelings(relation: Term, taken: tuple[Term, ...]) -> Iterator[list[Claim]]:
    """Lists of ever smaller claims, each enough for the relation. No bound variable takes a name from `taken`."""
    goals = [Claim(cancelled(relation))]
    for _ in range(_DEPTH):
        peeled = [_peel(goal, taken) for goal in goals]
        if all(parts is None for parts in peeled):
            return
        goals = [
            part for goal, parts in zip(goals, peeled, strict=True) for part in ([goal] if parts is None else parts)
        ]
        yield goals


def _peel(goal: Claim, taken: tuple[Term, ...]) -> list[Claim] | None:
    op, sides = goal.statement.op, goal.statement.args
    if op in _CONVERSES:
        op, sides = _CONVERSES[op], sides[::-1]
    if op not in ("eq", "le", "iff", "implies"):
        return None
    try:
        parts = _parts(op, sides[0], sides[1], (*taken, *goal.variables))
    except ShapeError:
        return None
    if parts is None:
        return None
    return [
        Claim(cancelled(part.statement), goal.hypotheses + part.hypotheses)
        for part in parts
        if part.statement.args[0] is not part.statement.args[1]
    ]


def _parts(op: str, left: Term, right: Term, taken: tuple[Term, ...]) -> list[Claim] | None:
    if "mul" in (left.op, right.op):
        ours, theirs, shared = _unshared(left.flattened("mul"), right.flattened("mul"))
        if shared and (ours or theirs):
            signs = [Claim(join("mul", shared) >= 0)] if op == "le" else []
            return [Claim(make(op, join("mul", ours), join("mul", theirs))), *signs]
    if op == "le" and left.op in ("abs", "norm") and left.args[0].op == right.op in ("sum", "integral", "expect"):
        function, *ends = left.args[0].args
        size = make(left.op, function.args[1] if ends else function)
        return [Claim(make(right.op, make("lambda", function.args[0], size) if ends else size, *ends) <= right)] + (
            [Claim(ends[0] <= ends[1])] if right.op == "integral" else []
        )
    if (left.op, left.data, len(left.args)) != (right.op, right.data, len(right.args)) or not left.args:
        return None
    pairs = list(zip(left.args, right.args, strict=True))
    if left.op == "neg":
        return [Claim(make(op, right.args[0], left.args[0]))]
    if op == "le" and left.op == "div" and left.args[1] is right.args[1]:
        return [Claim(left.args[0] <= right.args[0]), Claim(left.args[1] >= ZERO)]
    if op == "le" and (left.op == "prob" or (left.op == "opaque" and left.name.startswith(r"\Pr"))):
        monotone = {0} if left.args[0].sort == "truth" and len(pairs) == 1 else set()
    elif op == "le" and left.op == "opaque":
        bodies = [place for place, arg in enumerate(left.args) if arg.op == "lambda" and arg.args[1].sort == "number"]
        monotone = set(bodies[-1:]) if _MONOTONE_OPAQUE.match(left.name) and "/" not in left.name else set()
    elif op == "le" and left.op in _MONOTONE:
        monotone = {0} if left.args[0].op == "lambda" else set(range(len(pairs)))
    else:
        monotone = set()
    if op == "implies" or (op == "le" and not monotone):
        return None
    parts = [_compared(a, b, place in monotone, left, taken) for place, (a, b) in enumerate(pairs) if a is not b]
    if op == "le" and left.op == "integral":
        parts.append(Claim(left.args[1] <= left.args[2]))
    return parts


def _compared(left: Term, right: Term, monotone: bool, owner: Term, taken: tuple[Term, ...]) -> Claim:
    ranges: list[Term] = []
    while left.op == right.op == "lambda":
        bound = left.args[0]
        if bound.kind != right.args[0].kind:
            raise ShapeError("the bound variables differ in kind")
        point = fresh(bound.name, bound.kind, taken)
        taken = (*taken, point)
        left, right = at(left, point), at(right, point)
        if owner.op in ("sum", "product") or (owner.op == "integral" and monotone):
            low, high = owner.args[1:]
            ranges += [low <= point] * (not low.has("oo")) + [point <= high] * (not high.has("oo"))
    if left.sort == "truth":
        return Claim(make("implies" if monotone else "iff", left, right), tuple(ranges))
    return Claim(make("le" if monotone else "eq", left, right), tuple(ranges))
