"""An inequality that is linear in one quadratic form, or in the trace, follows from one between matrices."""

from collections.abc import Iterator
from functools import reduce

from derive.kernel.certificate import Proof
from derive.kernel.logic import psd
from derive.kernel.normal.letters import as_term, flipped
from derive.kernel.normal.value import NOUGHT, Value
from derive.kernel.rules import notation, rules
from derive.search.general import gram
from derive.search.goal import ProofGoal
from derive.search.theories.matrices.forms import entries, from_orders, multiple, without_roots
from derive.search.theories.matrices.orders import has_matrices, word_of
from derive.search.theories.matrices.spectra import companions, extremal_vectors
from derive.terms import Term, having, identity


def _per_dimension(goal: ProofGoal, polynomial: Value, unit: Term) -> Value:
    size = goal.context.value(unit.dims[0]).as_atom
    return NOUGHT if size is None else [*polynomial.coefficients(size), NOUGHT][1] / polynomial.denominator


def _matrix(goal: ProofGoal, polynomial: Value, z: Term) -> Term | None:
    """The N whose form at z has the polynomial's terms in the first word of z, or in the traces."""
    context, linear = goal.context, {}
    own, scale = next(iter(context.linear(z).items()))
    below = scale**2 * polynomial.denominator
    for atom in sorted(entries(goal, polynomial).intersection(polynomial.numerator.atoms)):
        word, term = word_of(goal, atom), context.atoms[atom]
        if word and term.op == "trace" and not own and term.args[0].dims == z.dims:
            linear[word] = polynomial.coefficients(atom)[1] / below
        elif word and own and word[-1:] == own and word[:1] == flipped(context, own):
            linear[word[1:-1]] = polynomial.coefficients(atom, 2 if term.op == "norm" else 1)[-1] / below
    if not own:
        linear[()] = _per_dimension(goal, polynomial, z)
    if not linear.keys() - {()}:
        return None
    matrix = as_term(context, {w: v for w, v in linear.items() if not v.is_zero}, (z.dims[0], z.dims[0]))
    return context.canonical((matrix + matrix.T) / 2)


def _radius(goal: ProofGoal, z: Term) -> Term | None:
    for fact in goal.comparisons:
        low, high = fact.args if fact.op in ("le", "lt", "eq") else fact.args[::-1]
        if low.op == "norm" and gram.directions(goal, [low.args[0]]) == [z] and fact.op != "ne":
            return high
    return None


def _is_nonlinear(goal: ProofGoal, matrix: Term) -> bool:
    letters = goal.context.letters
    return any(len(w) > 1 or (w and letters[w[0] >> 1].op in ("inv", "msqrt")) for w in goal.context.linear(matrix))


def _candidates(goal: ProofGoal, polynomial: Value) -> Iterator[tuple[Term | None, Term]]:
    """Matrices, each with the vector or the identity at which its form may be the polynomial."""
    context = goal.context
    vectors = [arg for term in goal.written(*having("gram"), "matmul") for arg in term.args if arg.sort == "vector"]
    for z in gram.directions(goal, vectors):
        yield from [(_matrix(goal, polynomial, z), z)] if all(len(word) == 1 for word in context.linear(z)) else []
    for size in dict.fromkeys(term.args[0].dims[0] for term in goal.atom_terms("trace")):
        yield _matrix(goal, polynomial, identity(size)), identity(size)
    # The trace of X' A X is also that of A X X', a matrix of another size.
    for trace in gram.stated(goal, "trace"):
        scale, factors = multiple(goal, polynomial, context.value(trace)), trace.args[0].flattened("matmul")
        rest = polynomial - scale * context.value(trace)
        for turn in range(len(factors)):
            matrix = reduce(Term.__matmul__, factors[turn:] + factors[:turn])
            unit = identity(matrix.dims[0])
            if not (shift := _per_dimension(goal, rest, unit)).is_zero:
                yield context.term(scale) * matrix + context.term(shift) * unit, unit


def by_matrices(goal: ProofGoal) -> Proof | None:
    """Prove that the matrix of the form is psd. One that is affine in the variables is left to `forms`."""
    if not goal.is_inequality or not has_matrices(goal) or extremal_vectors(goal):
        return None
    context, polynomial, tried = goal.context, without_roots(goal), set()
    for matrix, z in _candidates(goal, polynomial):
        if matrix is None or (z, key := context.canonical(matrix)) in tried or not _is_nonlinear(goal, matrix):
            continue
        rest = context.reduce(polynomial - context.value(notation.form(matrix, z, z)))
        if any(entries(goal, value) for value in (rest, *context.linear(matrix).values())):
            continue
        if not rest.is_zero and (radius := _radius(goal, z)) is not None:
            matrix += context.term(rest) / radius**2 * identity(z.dims[0])
        tried.add((z, key))
        if companions(goal, matrix)[:-1] and (order := goal.lemma(psd(matrix), 0.7)) is not None:
            return goal.having(from_orders(rules.quadratic_form, [order], z))
    return None
