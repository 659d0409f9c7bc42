"""Vectors and matrices entry by entry.

In coordinates the normal form writes inner products, traces, 1-norms and divergences as sums over entries, and the
theory of sums takes over. A size that is a small number is always written out. Any other is a second attempt.
"""

from collections.abc import Iterator

from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import in_coordinates, is_comparison, is_reserved
from derive.kernel.normal.letters import flipped, word_term
from derive.kernel.rules import notation, rules
from derive.kernel.signs import NONPOSITIVE, within
from derive.search.general import gram
from derive.search.goal import ProofGoal
from derive.search.theories.entries.known import anywhere, describing, in_sight
from derive.search.theories.matrices.spectra import extremal_vectors
from derive.search.theories.norms.instances import triangles
from derive.terms import ONE, ZERO, Term, features, having, join, make, rebuild, zero
from derive.terms.kinds import kind_of

_BY_ENTRIES = ("entry", "ones", "diag", "hadamard", *having("information"))
OPERATORS = (*_BY_ENTRIES, "stacked", "blocks")
_FEATURES = features(*OPERATORS, "det", "basis")
_LARGEST_WRITTEN_OUT, _SHORT_ATTEMPT = 6, 250


def _sizes(goal: ProofGoal, *ops: str) -> list[Term]:
    """Those of the vectors and matrices under these operators, unless they are in coordinates already."""
    sizes = dict.fromkeys(size for term in anywhere(goal, *ops) for part in term.walk() for size in part.dims)
    return [size for size in sizes if in_coordinates(size) not in goal.context.facts]


def _coordinates(goal: ProofGoal, size: Term) -> Iterator[Lemma]:
    yield from goal.instances(rules.coordinates, zero((size,)))
    for norm in goal.written("norminf"):
        yield from goal.instances(rules.largest_entry, *norm.args) if norm.args[0].dims[0] is size else ()
    for order, u in (norm.args for norm in goal.written("p_norm")):
        yield from goal.instances(rules.p_norm_of_entries, u, order) if u.dims[0] is size else ()


def _small_sizes(goal: ProofGoal) -> list[Term]:
    return [size for size in _sizes(goal, *OPERATORS, "det") if size.op == "num" and size.value <= _LARGEST_WRITTEN_OUT]


when_small = describing(_small_sizes)(_coordinates)


def _is_mixed(goal: ProofGoal) -> bool:
    """Whether coordinates would change the goal or a comparison among the facts."""
    wholes = features("inner", "norm", "norm1", "norminf", "p_norm", "trace", "matmul", *having("information"))
    return any(term.features & wholes for term in map(goal.context.atoms.__getitem__, goal.atoms))


def _as_sums(goal: ProofGoal, most: float = float("inf")) -> Proof | None:
    if not (is_comparison(goal.formula) or goal.is_numeric) or goal.is_repeat(_as_sums) or not _is_mixed(goal):
        return None
    if goal.atom_terms(*having("spectral")) or extremal_vectors(goal):
        return None
    lemmas = [lemma for size in _sizes(goal, *_BY_ENTRIES) for lemma in _coordinates(goal, size)]
    with goal.search.allowing(most=most):
        return goal.rewriting(_as_sums, lemmas)


def _has_entries(goal: ProofGoal) -> bool:
    """Whether the goal or a fact speaks of all the entries of something."""
    facts = [fact for fact in goal.context.facts if fact.op == "forall"]
    return any(term.has("entry") for term in (*goal.atom_terms("sum", "mean", "product"), *facts))


def as_sums(goal: ProofGoal) -> Proof | None:
    """Without a sum over entries in sight, this first attempt is a short one."""
    return _as_sums(goal) if _has_entries(goal) else _as_sums(goal, _SHORT_ATTEMPT)


def as_sums_after_all(goal: ProofGoal) -> Proof | None:
    return None if _has_entries(goal) else _as_sums(goal)


def by_forms(goal: ProofGoal) -> Proof | None:
    """A Loewner bound on a matrix that is given by its entries, from its quadratic form."""
    formula, context = goal.formula, goal.context
    if is_reserved(formula, "invertible") and (u := _diagonal(goal, *formula.args)) is not None:
        return goal.by_rule(rules.invertible_diagonal, u)
    if formula.op != "loewner":
        return None
    if (u := _diagonal(goal, notation.slack(formula))) is not None and formula.has("diag"):
        return goal.by_rule(rules.diagonal_order, zero(u.dims), u)
    if not context.canonical(formula).has("diag", "ones", "hadamard") and not _has_entries(goal):
        return None
    return goal.by_rule(rules.nonnegative_form, formula, share=0.6)


def _diagonal(goal: ProofGoal, matrix: Term) -> Term | None:
    """The vector on the diagonal, if the matrix is a combination of diagonal ones."""
    context, parts = goal.context, []
    for word, scale in context.linear(matrix).items() if matrix.has("diag") else ():
        letter = word_term(context, word) if word else make("diag", make("ones", matrix.dims[0]))
        if letter.op != "diag":
            return None
        parts.append(context.term(scale) * letter.args[0])
    return join("add", parts) if parts else None


@describing(lambda goal: [term for term in goal.written("inv", "msqrt", "matrix_power") if term.has("diag")][::-1])
def functions_of_diagonals(goal: ProofGoal, term: Term) -> list[Lemma]:
    if (u := _diagonal(goal, term.args[0])) is None or not _has_entries(goal):
        return []
    return goal.instances(rules.function_of_diagonal, rebuild(term, [make("diag", u), *term.args[1:]]), most=150)


def moved_factors(goal: ProofGoal) -> Iterator[Lemma]:
    """In an inner product of a vector and a product entry by entry, the three may change places."""
    context = goal.context
    for atom in goal.own_atoms if goal.written("hadamard") else ():
        word = gram.entry(context, atom) or ()
        for spelling in (word, flipped(context, word)) if word else ():
            if (last := context.letters[spelling[-1] >> 1]).op == "hadamard" and last.sort == "vector":
                other = word_term(context, flipped(context, spelling[:-1]))
                for u, v in (last.args, last.args[::-1]):
                    yield from goal.instances(rules.moved_factor, u, v, other)


def entry_by_entry(goal: ProofGoal) -> Proof | None:
    """An equation between vectors or matrices, or an upper bound on a max norm."""
    formula, context = goal.formula, goal.context
    if formula.op == "eq" and formula.args[0].dims and formula.has("entry", "ones", "diag", "hadamard", "basis"):
        return goal.by_rule(rules.equal_entries, formula)
    has_entries = any(f.features & _FEATURES for f in (formula, *context.facts))
    if formula.op == "eq" and formula.args[0].dims and has_entries and not formula.has("gradient", "inv"):
        return goal.by_rule(rules.equal_entries, formula, share=0.5)
    if not goal.is_inequality or not has_entries or goal.is_repeat(entry_by_entry):
        return None
    for atom in goal.gap.atoms:
        if (norm := context.atoms[atom]).op == "norminf" and goal.gap.degree(atom) == 1:
            rest, slope = goal.gap.coefficients(atom)
            if within(context.sign(slope / goal.gap.denominator), NONPOSITIVE):
                bound = goal.apply(rules.bounded_entries, *norm.args, context.term(-rest / slope), share=0.6)
                return goal.rewriting(entry_by_entry, [bound])
    return None


def _sifted(goal: ProofGoal) -> list[Term]:
    written = [total for total in goal.written("sum") if total.has("indicator") and total.has("eq")]
    return [total for total in goal.atom_terms("sum") if total.has("identity")] + written


@describing(_sifted)
def sift(goal: ProofGoal, total: Term) -> Iterator[Lemma]:
    """A sum with an entry of the identity, or the indicator of an equation, as a factor has one term."""
    bound, body = total.args[0].args
    deltas = [part for part in body.walk() if part.op == "entry" and part.args[0].op == "identity"]
    places = [place for delta in deltas if bound in delta.args for place in delta.args[1:]]
    chosen = [part.args[0] for part in body.walk() if part.op == "indicator" and part.args[0].op == "eq"]
    places += [side for equation in chosen if bound in equation.args for side in equation.args]
    for place in [place for place in places if set(place.free) <= set(total.free)][:1]:
        yield from goal.instances(rules.sifting, total, place, most=100)


def limits_of(goal: ProofGoal, u: Term) -> Iterator[Term]:
    """Numbers that the universal facts compare with the entries of the vector."""
    yield from [ONE] * (kind_of(u) == "distribution")
    for fact in [fact for fact in goal.context.facts if fact.op == "forall"]:
        bound, body = fact.args[0].args
        for sides in (body.args, body.args[::-1]) if is_comparison(body) else ():
            if bound not in sides[1].free and sides[0] is make("entry", u, bound):
                yield sides[1]


@describing(lambda goal: goal.written("diag"))
def diagonals(goal: ProofGoal, matrix: Term) -> Iterator[Lemma]:
    """The Loewner order between a diagonal matrix and the others, or multiples of the identity."""
    (u,) = matrix.args
    others = [limit * make("ones", *u.dims) for limit in dict.fromkeys([ZERO, *limits_of(goal, u)])]
    others += [other.args[0] for other in goal.written("diag") if other.dims == matrix.dims and other is not matrix]
    for v in others[:5]:
        yield from goal.instances(rules.diagonal_order, v, u) or goal.instances(rules.diagonal_order, u, v)


def entry_bounds(goal: ProofGoal) -> Iterator[Lemma]:
    """Each entry is at most the norms in sight of what it is an entry of."""
    context, entries = goal.context, goal.atom_terms("entry")
    for norm in in_sight(goal, *having("norm")) if entries else ():
        whole = norm.args[0]
        for places in dict.fromkeys(entry.args[1:] for entry in entries if entry.args[0].dims == whole.dims):
            if set(goal.atoms).issuperset(context.value(make("entry", whole, *places)).atoms):
                yield from goal.instances(rules.entry_bound, norm, *places)


def weighted_norms(goal: ProofGoal) -> Iterator[Lemma]:
    """Bounds on the products of a vector under a max norm and one under another norm, and triangles between those."""
    context = goal.context
    wholes = [norm for norm in gram.stated(goal, "norm") + goal.written("norm1", "norminf") if norm.has("hadamard")]
    for whole in wholes[:3]:
        words, products = context.linear(whole.args[0]).keys(), []
        measured = [norm.args[0] for norm in goal.written(whole.op) if not norm.has("hadamard")]
        for u in gram.directions(goal, [norm.args[0] for norm in goal.written("norminf")]):
            for v in gram.directions(goal, measured):
                if u.dims == v.dims == whole.args[0].dims and words & context.linear(make("hadamard", u, v)).keys():
                    products.append(make("hadamard", u, v))
                    yield from goal.instances(rules.weighted_entries, make(whole.op, v), u)
        yield from triangles(goal, whole, gram.directions(goal, [whole.args[0], *products]))
