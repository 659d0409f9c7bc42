"""Instances of the inequalities between norms, for the vectors and matrices that occur under one."""

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.rules import norms as rules
from derive.kernel.rules.vectors import cauchy_schwarz
from derive.kernel.signs import NULL
from derive.search import gram
from derive.search.dependencies import dependencies
from derive.search.goal import Goal
from derive.search.norms.products import products
from derive.terms import Term, make

_MOST_MEASURED = 16


def present(goal: Goal, *ops: str) -> list[Term]:
    """The terms with these operators that the normal form has not cancelled or squared away."""
    atoms = set(goal.atoms)
    return [term for term in goal.written(*ops) if atoms.issuperset(goal.context.value(term).atoms)]


def _triangles(goal: Goal, model: Term, members: list[Term]) -> Iterator[Lemma]:
    context = goal.context
    for dims in dict.fromkeys(member.dims for member in members):
        alike = [member for member in members if member.dims == dims][:_MOST_MEASURED]
        for dependency in dependencies(goal, [context.linear(member) for member in alike]) if len(alike) > 2 else ():
            parts = [
                alike[place] if weight.rational == 1 else context.term(weight) * alike[place]
                for place, weight in dependency.items()
            ]
            for place in range(len(parts)):
                yield from goal.instances(rules.triangle, model, *parts[:place], *parts[place + 1 :])


def _seminorms(goal: Goal) -> Iterator[Lemma]:
    measured: dict[Term, list[Term]] = {}
    for root in present(goal, "sqrt"):
        for u, image in (root.args[0].args, root.args[0].args[::-1]) if root.args[0].op == "inner" else ():
            if image.op == "matmul" and image.args[1] is u:
                measured.setdefault(image.args[0], []).append(u)
    for matrix, vectors in measured.items():
        yield from _triangles(goal, matrix, gram.directions(goal, vectors))


def _pairings(goal: Goal) -> list[tuple[Term, Term]]:
    """The inner products of vectors that occur, with a matrix between them on either side."""
    pairs = []
    for term in present(goal, "inner"):
        for u, v in (term.args, term.args[::-1]) if len(term.args[0].dims) == 1 else ():
            pairs.append((u, v))
            while v.op == "matmul":
                u, v = make("transpose", v.args[0]) @ u, v.args[1]
                pairs.append((u, v))
    directions = (gram.directions(goal, [u]) + gram.directions(goal, [v]) for u, v in pairs)
    return list(dict.fromkeys((pair[0], pair[1]) for pair in directions if len(pair) == 2))


def _dual_pairs(goal: Goal, measured: dict[str, list[Term]]) -> Iterator[Lemma]:
    """Hölder's inequality, then the comparisons between the norms in use. Both add to what is measured."""
    ones, maxima, atoms = measured["norm1"], measured["norminf"], set(goal.atoms)
    pairs = [(u, v) for u in ones for v in maxima if u.dims == v.dims]
    pairs = [pair for pair in pairs if atoms.intersection(goal.context.value(make("inner", *pair)).atoms)]
    pairs += [(u, v) for u, v in _pairings(goal) if (u in ones or v in maxima) or (ones and maxima and not pairs)]
    pairs += [(u, u) for u in measured["norm"] if u in ones and u in maxima]
    for u, v in dict.fromkeys(pairs):
        yield from goal.instances(rules.hoelder, u, v)
    compared = [u for u in ones if u in maxima] if not measured["norm"] else [*ones, *maxima]
    for u, v in pairs:
        ones += [u] * (u not in ones)
        maxima += [v] * (v not in maxima)
    if not compared and not pairs:
        compared = [*ones, *maxima] if ones and maxima else []
    for u in dict.fromkeys(compared):
        yield from goal.instances(rules.vector_norms, u)
        for op in rules.DUAL:
            measured[op] += [u] * (bool(measured[op]) and u not in measured[op])


def norm_instances(goal: Goal) -> Iterator[Lemma]:
    if not any(variable.dims for variable in goal.context.variables):
        return
    norms = present(goal, *rules.NORMS)
    measured = {op: gram.directions(goal, [norm.args[0] for norm in norms if norm.op == op]) for op in rules.NORMS}
    unsquared = any(atom in goal.context.roots for atom in goal.atoms) or len(measured["norm"]) > 2
    if measured["norm1"] or measured["norminf"]:
        measured["norm"] = gram.directions(goal, [norm.args[0] for norm in goal.written("norm")])
        yield from _dual_pairs(goal, measured)
    if any(len(variable.dims) == 2 for variable in goal.context.variables):
        yield from _seminorms(goal)
        pairs = _pairings(goal)
        before = list(measured["norm"])
        yield from products(goal, measured, [u for u, _ in pairs])
        for u, v in pairs:
            if u in measured["norm"] and v in measured["norm"] and not (u in before and v in before):
                yield from goal.instances(cauchy_schwarz, u, v)
    for op, members in measured.items():
        if members and (unsquared or op != "norm"):
            yield from _triangles(goal, make(op, members[0]), members)


def vanishing(goal: Goal) -> Proof | None:
    """What has the norm 0 is 0."""
    if any(variable.dims for variable in goal.context.variables):
        for norm in goal.written("norm1", "norminf", "opnorm"):
            if goal.context.linear(norm.args[0]) and goal.context.sign(goal.context.value(norm)) == NULL:
                return goal.having(goal.apply(rules.no_norm, norm, most=20))
    return None
