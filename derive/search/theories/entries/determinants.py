"""Determinants: their signs, the equations between those in sight, and the inequalities for psd matrices."""

from collections.abc import Iterator
from itertools import combinations, permutations, product

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import eq, invertible, is_comparison, is_reserved, psd
from derive.kernel.normal import words
from derive.kernel.normal.letters import Word, as_term, word_term
from derive.kernel.normal.value import UNIT
from derive.kernel.rules import notation, rules
from derive.kernel.signs import NONNEGATIVE, NULL, within
from derive.search.goal import ProofGoal
from derive.search.theories.entries.blocks import quarters
from derive.search.theories.entries.known import describing, in_sight, mixtures, outermost
from derive.terms import ONE, ZERO, Term, having, make

_MOST_MATRICES = 6


def _matrices(goal: ProofGoal) -> list[Term]:
    """Those whose determinants are written, and those that the normal form has made of them."""
    found = [term.args[0] for term in in_sight(goal, "det")]
    return list({goal.context.canonical(matrix): matrix for matrix in reversed(found)}.values())[::-1][:_MOST_MATRICES]


def _is_small(matrix: Term) -> bool:
    return matrix.dims[0].op == "num" and matrix.dims[0].value <= 3


def _sign(goal: ProofGoal, matrix: Term) -> list[Lemma]:
    context = goal.context
    if not context.sign(context.value(make("det", matrix))) & NULL:
        return []
    found = goal.instances(rules.definite_determinant, matrix, most=150)
    if not found and context.evident(psd(matrix)):
        return goal.instances(rules.semidefinite_determinant, matrix)
    return found or goal.instances(rules.regular_determinant, matrix, most=15)


def _small(goal: ProofGoal) -> list[Term]:
    """What is said of small matrices, where the normal form does not write it out."""
    facts = [fact for fact in goal.context.facts if fact.op == "loewner" or is_reserved(fact, "invertible")]
    terms = [*goal.written("lambda_min", "lambda_max"), *facts]
    return [term for term in terms if term.has("blocks") and _is_small(term.args[0])]


@describing(_small)
def write_out(goal: ProofGoal, term: Term) -> list[Lemma]:
    if term.op == "loewner":
        return goal.instances(rules.psd_minors, notation.slack(term))
    return goal.instances(rules.regular_determinant if term.op == "opaque" else rules.two_eigenvalues, *term.args)


@describing(lambda goal: [m for m in _matrices(goal) if not (_is_small(m) and m.has("blocks"))])
def describe(goal: ProofGoal, matrix: Term) -> Iterator[Lemma]:
    """The sign of a determinant, or its value where the matrix has a special form."""
    if found := quarters(matrix):
        triangular = goal.instances(rules.triangular_determinant, *found, most=5)
        yield from triangular or goal.instances(rules.upper_schur_determinant, *found)
        yield from () if triangular else goal.instances(rules.lower_schur_determinant, *found)
    elif matrix.op == "msqrt":
        yield from goal.instances(rules.determinant_of_root, *matrix.args)
    elif goal.context.evident(eq(matrix.T @ matrix, notation.unit(matrix))):
        yield from goal.instances(rules.determinant_of_product, matrix.T, matrix)
    else:
        yield from _sign(goal, matrix)


def _is_regular(goal: ProofGoal, matrix: Term) -> Proof | None:
    context = goal.context
    is_known = goal.written("det") and not context.sign(context.value(make("det", matrix))) & NULL
    if is_known or (_is_small(matrix) and matrix.has("blocks")) or (quarters(matrix) and goal.is_statement):
        return goal.by_rule(rules.nonzero_determinant, matrix)
    signed = [det for det in goal.written("det") if not context.sign(context.value(det)) & NULL]
    regular = [det.args[0] for det in signed if not context.evident(invertible(det.args[0]))]
    if lemmas := [lemma for other in regular for lemma in goal.instances(rules.nonzero_determinant, other)]:
        return goal.having(*lemmas)  # Its inverse may be made of theirs.
    linear = context.linear(matrix)
    if len(linear) == 2 and all(context.sign(weight) == NONNEGATIVE for weight in linear.values()):
        parts = [(context.term(weight), as_term(context, {word: UNIT}, matrix.dims)) for word, weight in linear.items()]
        return goal.by_rule(rules.definite_mixture, *parts[0], *parts[1])
    return None


def regularity(goal: ProofGoal) -> Proof | None:
    """That a matrix is invertible, from its determinant; and that a determinant is positive."""
    formula = goal.formula
    if is_reserved(formula, "invertible") and not goal.search.is_running(_is_regular):
        with goal.search.running(_is_regular):
            return _is_regular(goal, *formula.args)
    is_sign = formula.op in ("gt", "ne") and formula.args[0].op == "det" and formula.args[1] is ZERO
    if is_sign and not goal.search.is_running(_is_regular):
        rule = rules.definite_determinant if formula.op == "gt" else rules.regular_determinant
        return goal.by_rule(rule, *formula.args[0].args)
    return None


def by_minors(goal: ProofGoal) -> Proof | None:
    if goal.formula.op != "loewner" or not _is_small(matrix := notation.slack(goal.formula)):
        return None
    return goal.by_rule(rules.principal_minors, matrix) if matrix.has("blocks") else None


def _cuts(goal: ProofGoal, word: Word) -> Iterator[tuple[Term, Term]]:
    """The word as a product of two matrices, or as the outer product of two vectors."""
    context = goal.context
    if places := words.vector_places(context, word):
        yield from [word_term(context, word).args] if word_term(context, word).op == "outer" and places else ()  # type: ignore[misc]
        return
    for cut in sorted(range(1, len(word)), key=lambda cut: abs(2 * cut - len(word))):
        yield word_term(context, word[:cut]), word_term(context, word[cut:])


def _updates(goal: ProofGoal, matrix: Term) -> Iterator[Lemma]:
    """The determinant lemma, with each product in the matrix as the update."""
    context = goal.context
    linear, present = context.linear(matrix), set(goal.atoms)
    outers = [term for term in goal.written("outer") if term.dims == matrix.dims and len(context.linear(term)) > 1]
    choices = [
        (scale * left, right)
        for word, value in linear.items()
        for left, right in _cuts(goal, word)
        for scale in [context.term(value)]
    ]
    for term in outers:
        word, value = next(iter(context.linear(term).items()))
        choices += [(context.term(linear[word] / value) * term.args[0], term.args[1])] if word in linear else []
    for left, right in choices if len(linear) > 1 else ():
        rest = context.canonical(matrix - (make("outer", left, right) if left.sort == "vector" else left @ right))
        if present.issuperset(a for a in context.value(make("det", rest)).atoms if context.atoms[a].op == "det"):
            found = goal.instances(rules.determinant_lemma, rest, left, right, most=100)
            if found and (left.sort == "vector" or _is_among(goal, found[0].formula.args[1])):
                yield from found


def _is_among(goal: ProofGoal, term: Term) -> bool:
    """Whether it has no determinant that is not in sight."""
    atoms = goal.context.value(term).atoms
    return all(atom in goal.atoms for atom in atoms if goal.context.atoms[atom].op == "det")


def _products(goal: ProofGoal, matrices: list[Term]) -> Iterator[Lemma]:
    """Where one matrix in sight is another times a third, or times its inverse."""
    context = goal.context
    factors = [*matrices, *(make("inv", matrix) for matrix in matrices if context.evident(invertible(matrix)))]
    factors += [root for root in goal.written("msqrt") for root in (root, make("inv", root))]
    for matrix in [matrix for matrix in matrices if len(context.linear(matrix)) > 1]:
        for factor in [factor for factor in factors if factor.dims == matrix.dims and factor is not matrix]:
            sides = [(factor, matrix), (matrix, factor), (factor, matrix @ factor)]
            for left, right in sides if goal.search.spend(3) else ():
                if context.linear(left @ right).keys() - {()} and _is_among(goal, make("det", left @ right)):
                    yield from goal.instances(rules.determinant_of_product, left, right)
                    yield from (
                        goal.instances(rules.determinant_of_product, matrix, factor) if right.op == "matmul" else ()
                    )


def updates(goal: ProofGoal) -> Proof | None:
    if not is_comparison(goal.formula) or not goal.atom_terms("det") or goal.is_repeat(updates):
        return None
    if goal.search.is_running(updates):
        return None
    matrices = [term.args[0] for term in goal.atom_terms("det")][:_MOST_MATRICES]
    with goal.search.running(updates):
        lemmas = [*(lemma for matrix in matrices for lemma in _updates(goal, matrix)), *_products(goal, matrices)]
    return goal.rewriting(updates, [lemma for lemma in lemmas if not goal.context.evident(lemma.formula)])


def _means(goal: ProofGoal, matrix: Term) -> Iterator[Lemma]:
    """The bounds by the mean eigenvalue, for each logarithm or power in sight that may be of a bound on that mean."""
    context, size = goal.context, matrix.dims[0]
    scales = [ONE, *(context.term(scale) for word, scale in context.linear(matrix).items() if not word)]
    logarithms = [term.args[0] for term in goal.written("log") if not term.has("det")]
    bases = [term.args[0] for term in goal.written("pow") if size in term.args[1].free]
    for rule, found in ((rules.log_determinant_mean, logarithms), (rules.determinant_below_trace, bases)):
        bounds = dict.fromkeys(context.canonical(scale * bound) for bound in found for scale in scales)
        for bound in sorted(bounds, key=lambda bound: -len(bound.free))[:4]:
            yield from goal.instances(rule, matrix, bound, most=400)[-1:]


def _alone(goal: ProofGoal, matrix: Term) -> Iterator[Lemma]:
    yield from _means(goal, matrix)
    if goal.written(*having("spectral")):
        yield from goal.instances(rules.determinant_between, matrix)
    if any(term.has("entry") for term in goal.written("product", "sum")):
        yield from goal.instances(rules.hadamard_inequality, matrix)


def _with_units(goal: ProofGoal, matrices: list[Term]) -> list[Term]:
    """The matrices, and the multiples of the identity that they hold or that the facts compare something with."""
    context = goal.context
    sides = [side for fact in context.facts if fact.op == "loewner" for side in fact.args]
    units = [context.term(scale) * notation.unit(m) for m in matrices + sides if (scale := context.linear(m).get(()))]
    return list({context.canonical(m): m for m in [*matrices, *units, *map(notation.unit, matrices)]}.values())


def _compared(goal: ProofGoal, low: Term, high: Term, has_logarithm: bool) -> Iterator[Lemma]:
    if has_logarithm and goal.written("trace"):
        yield from goal.instances(rules.log_determinant_tangent, low, high)
    if goal.context.evident(make("loewner", low, high)):
        bounds = goal.instances(rules.determinant_order, low, high)
        yield from (bound for bound in bounds if _is_among(goal, bound.formula.args[0]))
        yield from goal.instances(rules.log_determinant_order, low, high) if has_logarithm else ()
        for u in [term.args[0] for term in goal.written("inner") if term.args[0].dims == low.dims[:1]][:2]:
            yield from goal.instances(rules.form_ratio, low, high, u)


def _concavity(goal: ProofGoal, matrices: list[Term], members: list[Term]) -> Iterator[Lemma]:
    context = goal.context
    for weights in mixtures(goal, [context.linear(matrix) for matrix in matrices]):
        args = [term for place, weight in weights.items() for term in (weight, matrices[place])]
        yield from goal.instances(rules.log_determinant_concave, *args)
    for (first, second), low in product(combinations(matrices, 2), members) if len(matrices) > 2 else ():
        fits = low.dims == first.dims == second.dims and low not in (first, second)
        if fits and _is_among(goal, make("det", first + second - low)):
            yield from goal.instances(rules.determinant_submodular, low, first - low, second - low)


@outermost
def instances(goal: ProofGoal) -> Iterator[Lemma]:
    context = goal.context
    matrices = _matrices(goal) if goal.atom_terms("det") else []
    matrices = [m for m in matrices if within(context.sign(context.value(make("det", m))), NONNEGATIVE)]
    members = _with_units(goal, matrices) if matrices else []
    has_logarithm = any(term.has("det") for term in goal.written("log"))
    for matrix in matrices:
        yield from _alone(goal, matrix)
    for low, high in permutations(members, 2):
        if low.dims == high.dims and (low in matrices or high in matrices):
            yield from _compared(goal, low, high, has_logarithm)
    yield from _concavity(goal, matrices, members) if has_logarithm else ()
