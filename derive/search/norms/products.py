"""Bounds on a product by the operator norms of its factors.

A chain starts at something whose norm occurs and applies the matrices whose size occurs, for as long as the result is
the end of a word that occurs. It is kept where it reaches such a word in full.
"""

from collections.abc import Iterator

from derive.kernel.certificate import Lemma
from derive.kernel.rules.norms import matrix_norms, operator_bound
from derive.search import gram
from derive.search.goal import Goal
from derive.terms import Term, make

_MOST_CHAINS = 24


def _with_transposes(goal: Goal, terms: list[Term]) -> list[Term]:
    return gram.directions(goal, [*terms, *(make("transpose", term) for term in terms if term.sort == "matrix")])


def _chains(
    goal: Goal, start: Term, operators: list[Term], targets: list[Term]
) -> Iterator[tuple[tuple[Term, ...], Term]]:
    context = goal.context
    whole = {word for target in targets for word in context.linear(target)}
    ends = {word[place:] for word in whole for place in range(len(word))}
    layer: list[tuple[tuple[Term, ...], Term]] = [((), start)]
    seen = {start}
    while layer and goal.search.spend(len(layer) * len(operators) / 2):
        steps = [((a, *chain), a @ image) for chain, image in layer for a in operators if a.dims[1] is image.dims[0]]
        layer = []
        for chain, image in steps:
            linear = context.linear(image)
            for direction in gram.directions(goal, [image]):
                reached = whole.issuperset(linear) or (len(chain) == 1 and whole.intersection(linear))
                if reached and (direction not in seen or direction in targets):
                    yield chain, direction
                # An inverse may yet cancel what does not occur.
                cancels = len(chain) == 1 and len(operators) < 9 and any(t.op == "inv" for t in image.walk())
                if direction not in seen and (ends.issuperset(linear) or cancels) and linear.keys() != {()}:
                    layer.append((chain, image))
                seen.add(direction)


def products(goal: Goal, measured: dict[str, list[Term]], paired: list[Term]) -> Iterator[Lemma]:
    """The new products are added to what is measured."""
    sized = [*measured["opnorm"], *measured["fronorm"]]
    operators = [a for a in _with_transposes(goal, sized) if goal.context.linear(a).keys() != {()}]
    if not operators:
        return
    used: list[Term] = []
    for op in ("norm", "fronorm", "opnorm"):
        starts = _with_transposes(goal, measured[op] or (paired if op == "norm" else []))
        targets = [*starts, *paired] if op == "norm" else starts
        if op == "norm":
            images = [t.args[0] for t in goal.written("norm")] + [t.args[1] for t in goal.written("matmul")]
            targets += gram.directions(goal, [image for image in images if image.sort == "vector"])
        chains = [(z, *found) for z in dict.fromkeys(starts) for found in _chains(goal, z, operators, targets)]
        for start, chain, image in sorted(chains, key=lambda found: (found[2] not in targets, -len(found[1])))[
            :_MOST_CHAINS
        ]:
            yield from goal.instances(operator_bound, make(op, start), *chain)
            used += chain
            measured[op] += [z for z in (start, image) if z not in measured[op]]
    for a in measured["fronorm"]:
        if make("opnorm", a) in goal.written("opnorm") or a in _with_transposes(goal, [*used, *measured["opnorm"]]):
            yield from goal.instances(matrix_norms, a)
