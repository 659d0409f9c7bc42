"""An inequality that is linear in one quadratic form, or in the trace, follows from one between matrices."""

from collections.abc import Iterator

from derive.kernel import words
from derive.kernel.certificate import Proof
from derive.kernel.logic import psd
from derive.kernel.rules.matrices import form, quadratic_form, transposed
from derive.kernel.signs import NULL
from derive.kernel.value import NOUGHT, Value
from derive.search import facts, gram
from derive.search.goal import Goal
from derive.search.matrices.forms import entries, from_orders
from derive.search.matrices.orders import has_matrices, word_of
from derive.search.matrices.spectra import companions
from derive.terms import Term, identity


def _matrix(goal: Goal, polynomial: Value, z: Term) -> Term | None:
    """The N whose form at z has the polynomial's terms in the first word of z, or in the traces."""
    context, linear = goal.context, {}
    own, scale = next(iter(context.linear(z).items()))
    for atom in sorted(entries(goal, polynomial).intersection(polynomial.atoms)):
        word, term = word_of(goal, atom), context.atoms[atom]
        if word and term.op == "trace" and not own and term.args[0].dims == z.dims:
            linear[word] = polynomial.coefficients(atom)[1]
        elif word and own and word[-1:] == own and word[:1] == words.flipped(context, own):
            linear[word[1:-1]] = polynomial.coefficients(atom, 2 if term.op == "norm" else 1)[-1] / scale**2
    if not own and (size := context.value(z.dims[0]).as_atom) is not None:
        linear[()] = [*polynomial.coefficients(size), NOUGHT][1]
    if not linear.keys() - {()}:
        return None
    matrix = words.as_term(context, {w: v for w, v in linear.items() if not v.is_zero}, (z.dims[0], z.dims[0]))
    return context.canonical((matrix + transposed(matrix)) / 2)


def _radii(goal: Goal, z: Term) -> Iterator[Term]:
    for fact in goal.comparisons:
        low, high = fact.args if fact.op in ("le", "lt", "eq") else fact.args[::-1]
        if low.op == "norm" and gram.directions(goal, [low.args[0]]) == [z] and fact.op != "ne":
            yield high


def by_matrices(goal: Goal) -> Proof | None:
    if not goal.is_inequality or not has_matrices(goal) or _at_witness(goal):
        return None
    context = goal.context
    if context.sign(goal.gap.denominator) & NULL:
        return None
    gap = goal.gap.numerator * (1 if context.evident(context.term(goal.gap.denominator) > 0) else -1)
    larger, smaller = facts.sides(context, gap)
    vectors = [arg for term in goal.written("inner", "norm", "matmul") for arg in term.args if arg.sort == "vector"]
    vectors = [z for z in gram.directions(goal, vectors) if all(len(word) == 1 for word in context.linear(z))]
    units = [identity(term.args[0].dims[0]) for term in goal.atom_terms("trace")]
    for polynomial in (gap, context.reduce(larger**2 - smaller**2).numerator):
        for z in dict.fromkeys([*vectors, *units]):
            if (matrix := _matrix(goal, polynomial, z)) is None:
                continue
            rest = context.reduce(polynomial - context.value(form(matrix, z, z)))
            if entries(goal, rest) or any(entries(goal, value) for value in context.linear(matrix).values()):
                continue
            for radius in _radii(goal, z) if not rest.is_zero else ():
                matrix += context.term(rest / context.value(radius**2)) * identity(z.dims[0])
                break
            if companions(goal, matrix) and (order := goal.lemma(psd(matrix), 0.7)) is not None:
                return goal.having(from_orders(quadratic_form, [order], z))
            break
    return None


def _at_witness(goal: Goal) -> bool:
    return any(term.name.endswith("_vector") for term in goal.written("opaque"))
