"""Substitution that never captures a variable."""

from collections.abc import Callable, Collection, Mapping
from functools import lru_cache

from derive.terms.building import make, rebuild
from derive.terms.kinds import variable
from derive.terms.tree import Kind, Term


def fresh(name: str, kind: Kind | str, taken: Collection[Term]) -> Term:
    """A variable whose name differs from those of all the variables in `taken`."""
    names = {term.data[0] for term in taken}
    while name in names:
        name += "'"
    return variable(name, kind)


def match(
    pattern: Term,
    target: Term,
    unknowns: Collection[Term],
    values: dict[Term, Term],
    solve: Callable[[Term, Term], tuple[Term, Term] | None] = lambda pattern, target: None,
) -> dict[Term, Term] | None:
    """The values, extended to further unknowns so that the pattern becomes the target, letter for letter.

    Where two parts differ, `solve` may offer another pattern and target that say the same.
    """
    if pattern in unknowns:
        fits = pattern.sort == target.sort and values.get(pattern, target) is target
        return values | {pattern: target} if fits else None
    if not any(free in unknowns for free in pattern.free):
        return values if pattern is target else None
    found = (
        values if (pattern.op, pattern.data, len(pattern.args)) == (target.op, target.data, len(target.args)) else None
    )
    if found is not None and pattern.op == "lambda":
        bound = target.args[0]
        if pattern.args[0].kind != bound.kind or bound in pattern.free:
            return None
        found = match(at(pattern, bound), target.args[1], [x for x in unknowns if x is not bound], values, solve)
        return found if found and not any(bound in found[new].free for new in found.keys() - values.keys()) else None
    for own, other in zip(pattern.args, target.args, strict=False):
        found = None if found is None else match(own, other, unknowns, found, solve)
    if found is None and (restated := solve(pattern, target)) is not None:
        return match(*restated, unknowns, values, solve)
    return found


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace the free occurrences of each key, a variable or any other subterm, all at once."""
    # A key can stand only where its first variable is free.
    marks = {old.free[0] for old in values} if all(old.free for old in values) else None
    return _replaced(term, values, marks, dict(values))


def _replaced(term: Term, values: Mapping[Term, Term], marks: set[Term] | None, done: dict[Term, Term]) -> Term:
    if term in done:
        return done[term]
    if not term.args or (marks is not None and marks.isdisjoint(term.free)):
        return term
    if term.op == "lambda":
        done[term] = _under_binder(term, values)
    else:
        done[term] = rebuild(term, [_replaced(arg, values, marks, done) for arg in term.args])
    return done[term]


def _under_binder(term: Term, values: Mapping[Term, Term]) -> Term:
    bound, body = term.args
    inside = {old: new for old, new in values.items() if bound not in old.free}
    incoming = [free for new in inside.values() for free in new.free]
    if bound in incoming:
        renamed = fresh(bound.name, bound.kind, [*incoming, *body.free, *(v for old in inside for v in old.free)])
        bound, body = renamed, substitute(body, {bound: renamed})
    return make("lambda", bound, substitute(body, inside))


@lru_cache(maxsize=4096)
def at(function: Term, point: Term) -> Term:
    """The body of a lambda at a point."""
    bound, body = function.args
    return body if point is bound else substitute(body, {bound: point})


def limit_from(sides: str, function: Term, point: Term) -> Term:
    """The limit of a lambda at a finite point: from the right (`+`), from the left (`-`), or from both (`+-`)."""
    if sides == "+-":
        return make("two_sided", limit_from("+", function, point), limit_from("-", function, point))
    bound = function.args[0]
    if sides == "-":
        function, point = make("lambda", bound, at(function, -bound)), -point
    return make("limit", function, point)


def gradient(body: Term, point: Term) -> Term:
    """The derivative by a vector or a matrix. Its entries vary freely, also where its kind ties them together."""
    free = point if point.kind.name == point.sort else variable(point.name, Kind(point.sort, point.dims))
    return make("gradient", make("lambda", free, substitute(body, {point: free})), point)


def unfold(term: Term) -> Term:
    """The term with every definition replaced by its body."""
    if term.op == "named":
        return unfold(term.args[0])
    return rebuild(term, [unfold(arg) for arg in term.args]) if term.args else term
