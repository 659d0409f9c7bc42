"""Extreme eigenvalues and operator norms, through unit vectors that attain them.

A bound on one side holds at every vector, and `forms` supplies it. For the other side the goal is restated at a
vector that attains the extreme. Where the matrix commutes with a simpler symmetric one, that vector is an eigenvector
of both, and rewriting turns every function of the simpler matrix into the same function of a number.
"""

from collections.abc import Iterator
from itertools import combinations, product

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import eq, invertible, is_comparison, is_reserved, psd, symmetric
from derive.kernel.normal.letters import flipped, word_term
from derive.kernel.normal.value import Value, total
from derive.kernel.rules import notation, rules
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, within
from derive.search.general import facts, focus, gram
from derive.search.goal import ProofGoal, atoms_within
from derive.search.loop import EVIDENT
from derive.search.theories.matrices.forms import from_orders
from derive.search.theories.matrices.orders import has_matrices, known_orders
from derive.terms import Term, having

_MOST_NESTED = 3


def loewner(goal: ProofGoal) -> Proof | None:
    return goal.by_rule(rules.nonnegative_spectrum, goal.formula) if goal.formula.op == "loewner" else None


def companions(goal: ProofGoal, matrix: Term) -> list[Term]:
    """The symmetric matrices that commute with a symmetric one and that it may be a function of, simplest first."""
    context = goal.context
    if matrix.dims[0] is not matrix.dims[1] or not context.evident(symmetric(matrix)):
        return []
    inside = [t for t in context.canonical(matrix).walk() if t.sort == "matrix"]
    letters = [t for t in inside if t.op in ("var", "index", *having("total"))]
    grams = [g for t in letters for g in (t.T @ t, t @ t.T)]
    arguments = [
        t.args[0]
        for t in [*inside, *goal.written(*having("spectral"))]
        if t.op in ("inv", "msqrt", *having("spectral"))
    ]
    return [
        other
        for other in gram.directions(goal, [*letters, *grams, *arguments, matrix])
        if other.dims == matrix.dims
        and context.linear(other).keys() - {()}
        and goal.search.spend(1)
        and context.evident(symmetric(other))
        and context.evident(eq(matrix @ other, other @ matrix))
    ]


def _needs_witness(goal: ProofGoal, atom: int, polynomial: Value) -> bool:
    """Whether the polynomial may grow as the atom moves to the side that a single vector bounds it from."""
    context = goal.context
    side = NONPOSITIVE if context.atoms[atom].op == "lambda_min" else NONNEGATIVE
    stands = [a for a in polynomial.atoms if a == atom or (a in context.roots and context.roots[a][0].as_atom == atom)]
    if atom in atoms_within(context, [Value.atom(a) for a in polynomial.atoms if a not in stands]):
        return True
    top, bottom = polynomial.numerator, polynomial.denominator
    return not all(within(context.sign(_slope(top, a) * bottom - top * _slope(bottom, a)), side) for a in stands)


def _slope(polynomial: Value, atom: int) -> Value:
    return total(part * Value.atom(atom) ** (k - 1) * k for k, part in enumerate(polynomial.coefficients(atom)) if k)


def _eigenvalue_bounds(goal: ProofGoal, extreme: Term, companion: Term) -> Iterator[Lemma]:
    """Bounds on the eigenvalue at v, which rewriting an inverse needs. For Z'Z they are also taken at Z v."""
    v = notation.extremal(extreme, companion)
    pairs = [(companion, v)]
    if (
        companion.op == "matmul"
        and companion.args[0].dims[::-1] == companion.args[1].dims
        and goal.context.evident(eq(companion.args[0].T, companion.args[1]))
    ):
        pairs.append((companion.args[1] @ companion.args[0], companion.args[1] @ v))
    orders = [order for order in known_orders(goal) if extreme not in order.formula.walk()]
    orders += [Lemma(psd(companion), EVIDENT)] if goal.context.evident(psd(companion)) else []
    for order, (matrix, z) in product({order.formula: order for order in orders}.values(), pairs):
        if notation.slack(order.formula).dims == matrix.dims and _is_affine(
            goal, notation.slack(order.formula), matrix
        ):
            yield from_orders(rules.quadratic_form, [order], z)


def _at_extreme(goal: ProofGoal, extreme: Term, companion: Term) -> Proof | None:
    lemmas = goal.instances(rules.attained, extreme, companion)
    if lemmas and companion is not notation.unit(companion):
        lemmas += _eigenvalue_bounds(goal, extreme, companion)
    return goal.having(*lemmas, share=0.6)


def _is_affine(goal: ProofGoal, matrix: Term, other: Term) -> bool:
    return goal.context.linear(matrix).keys() <= {(), *goal.context.linear(other)}


def extremal_vectors(goal: ProofGoal) -> list[Term]:
    return [
        term for term in goal.written("opaque") if any(is_reserved(term, f"{op}_vector") for op in having("spectral"))
    ]


def _wanted(goal: ProofGoal) -> list[Term]:
    """The extremes that one vector would bound on the wrong side, those of the goal first."""
    context = goal.context
    atoms = [atom for atom in goal.atoms if context.atoms[atom].op in having("spectral")]
    if not atoms or len(extremal_vectors(goal)) >= _MOST_NESTED:
        return []
    branching = [term for term in map(context.atoms.__getitem__, goal.gap.atoms) if term.op in having("kinked")]
    if any(part.op in having("spectral") for term in branching for part in term.walk()):
        return []  # each case needs its own vector
    known = [fact.value * side for fact in facts.known(goal) for side in ((1, -1) if fact.sign == NULL else (-1,))]
    own = sorted(
        [atom for atom in atoms if _needs_witness(goal, atom, goal.gap)], key=lambda a: -context.atoms[a].depth
    )
    found = own + [atom for atom in atoms if atom not in own and any(_needs_witness(goal, atom, p) for p in known)]
    # With no vector in sight, any unit vector may do.
    return [context.atoms[atom] for atom in (found if found or goal.written("norm", "inner") else atoms)]


def extremes(goal: ProofGoal) -> Proof | None:
    for extreme in _wanted(goal)[:_MOST_NESTED] if goal.is_numeric else ():
        matrix, is_norm = extreme.args[0], extreme.op == "opnorm"
        if is_norm and len(companions(goal, matrix)) == 1 and len(goal.context.linear(matrix)) > 1:
            with goal.search.allowing(0.6):
                if (proof := goal.by_cases(goal.apply(rules.largest_size, matrix))) is not None:
                    return proof
        choices = [*companions(goal, matrix.T @ matrix if is_norm else matrix)[:1], notation.unit(matrix)]
        for companion in choices[::-1] if not is_norm and _is_affine(goal, matrix, choices[0]) else choices:
            if (proof := _at_extreme(goal, extreme, companion)) is not None:
                return proof
    return None


def eigenvalue_instances(goal: ProofGoal) -> Iterator[Lemma]:
    """The largest eigenvalue of a Gram matrix is the square of an operator norm."""
    context = goal.context
    for term in goal.written("lambda_max", "opnorm"):
        linear = context.linear(term.args[0])
        for word in linear if len(linear) == 1 else ():
            half = word[len(word) // 2 :]
            is_matrix = all(context.letters[letter >> 1].sort == "matrix" for letter in word)
            if word and is_matrix and flipped(context, half) + half == word:
                lemmas = goal.instances(rules.gram_eigenvalue, word_term(context, half))
                yield from (lemma for lemma in lemmas if lemma.formula.args[0].op == term.op)


def _positive(goal: ProofGoal, term: Term) -> Iterator[Lemma]:
    context, matrix = goal.context, term.args[0]
    if (
        matrix.dims[0] is matrix.dims[1]
        and context.sign(context.value(term)) != POSITIVE
        and context.evident(psd(matrix))
    ):
        strict = context.evident(invertible(matrix.args[0] if matrix.op == "inv" else matrix))
        lemmas = goal.instances(rules.definite if strict else rules.semidefinite, matrix)
        yield from (lemma for lemma in lemmas if lemma.formula.args[0] is term)


def _widths(goal: ProofGoal) -> Iterator[Lemma]:
    """From a Id <= M <= b Id, that a <= b."""
    context = goal.context
    orders = [Lemma(fact, EVIDENT) for fact in context.facts if fact.op == "loewner"]
    for pair in combinations(orders, 2):
        a, b = (notation.slack(order.formula) for order in pair)
        if a.dims == b.dims and (linear := context.linear(a + b)).keys() == {()}:
            width = context.term(linear[()]) >= 0
            if not context.evident(width):
                traces = [from_orders(rules.quadratic_form, [order], notation.unit(a)) for order in pair]
                proof = focus.from_only(ProofGoal(goal.search, context, width), traces)
                yield from [] if proof is None else [Lemma(width, proof)]


def signs(goal: ProofGoal) -> Proof | None:
    """Make facts of the signs that the Loewner order gives to numbers."""
    if not goal.is_numeric and not is_comparison(goal.formula) or not has_matrices(goal):
        return None
    found = [lemma for term in goal.written(*having("spectral"), "trace") for lemma in _positive(goal, term)]
    lemmas = [lemma for lemma in (*found, *_widths(goal)) if not goal.context.evident(lemma.formula)]
    goal.closed = bool(lemmas)
    return goal.having(*lemmas)
