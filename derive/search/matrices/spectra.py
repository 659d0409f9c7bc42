"""Extreme eigenvalues and operator norms, through unit vectors that attain them.

A bound on one side holds at every vector, and `forms` supplies it. For the other side the goal is restated at a
vector that attains the extreme. Where the matrix commutes with a simpler symmetric one, that vector is an eigenvector of
both, and rewriting turns every function of the simpler matrix into the same function of a number.
"""

from collections.abc import Iterator

from derive.kernel import words
from derive.kernel.certificate import Lemma, Proof
from derive.kernel.logic import eq, invertible, psd, symmetric
from derive.kernel.rules import matrices as rules
from derive.kernel.rules.matrices import EXTREMES, slack, transposed, unit
from derive.kernel.signs import NONNEGATIVE, NONPOSITIVE, NULL, POSITIVE, within
from derive.kernel.value import Value, total
from derive.search import facts
from derive.search.goal import Goal, atoms_within
from derive.search.matrices.forms import from_orders
from derive.search.matrices.orders import has_matrices, known_orders
from derive.terms import Term

_MOST_NESTED = 3


def loewner(goal: Goal) -> Proof | None:
    return goal.by_rule(rules.nonnegative_spectrum, goal.formula) if goal.formula.op == "loewner" else None


def companions(goal: Goal, matrix: Term) -> list[Term]:
    """The symmetric matrices that commute with a symmetric one and that it may be a function of, simplest first."""
    context = goal.context
    if not context.evident(symmetric(matrix)):
        return []
    inside = [t for t in context.canonical(matrix).walk() if t.sort == "matrix"]
    letters = [t for t in inside if t.op in ("var", "index", "sum", "mean")]
    grams = [g for t in letters for g in (transposed(t) @ t, t @ transposed(t))]
    arguments = [t.args[0] for t in [*inside, *goal.written(*EXTREMES)] if t.op in ("inv", "msqrt", *EXTREMES)]
    return [
        other
        for other in dict.fromkeys([*letters, *grams, *arguments, matrix])
        if other.dims == matrix.dims
        and context.linear(other).keys() - {()}
        and goal.search.spend(1)
        and context.evident(symmetric(other))
        and context.evident(eq(matrix @ other, other @ matrix))
    ]


def _needs_witness(goal: Goal, atom: int, polynomial: Value) -> bool:
    """Whether the polynomial may grow as the atom moves to the side that a single vector bounds it from."""
    context = goal.context
    if atom not in polynomial.atoms:
        return atom in atoms_within(context, [polynomial])
    x = Value.atom(atom)
    slope = total(part * x ** (k - 1) * k for k, part in enumerate(polynomial.coefficients(atom)) if k)
    side = NONPOSITIVE if context.atoms[atom].op == "lambda_min" else NONNEGATIVE
    return not within(context.sign(slope * polynomial.denominator), side)


def _at_extreme(goal: Goal, extreme: Term, companion: Term) -> Proof | None:
    lemmas = goal.instances(rules.attained, extreme, companion)
    if lemmas and companion is not unit(companion):
        # The signs of the eigenvalue must be facts before an inverse can be rewritten.
        v = rules.extremal_vector(extreme, companion)
        orders = [o for o in known_orders(goal) if slack(o.formula).dims[0] is v.dims[0]]
        orders = [
            o for o in orders if extreme not in o.formula.walk() and _is_affine(goal, slack(o.formula), companion)
        ]
        orders += [lemma for lemma in [goal.lemma(psd(companion), most=1)] if lemma is not None]
        lemmas += [from_orders(rules.quadratic_form, [order], v) for order in orders]
    return goal.having(*lemmas, share=0.6)


def _is_affine(goal: Goal, matrix: Term, other: Term) -> bool:
    return goal.context.linear(matrix).keys() <= {(), *goal.context.linear(other)}


def extremes(goal: Goal) -> Proof | None:
    context = goal.context
    if not goal.is_numeric or not (atoms := [atom for atom in goal.atoms if context.atoms[atom].op in EXTREMES]):
        return None
    if sum(term.name.endswith("_vector") for term in goal.written("opaque")) >= _MOST_NESTED:
        return None
    known = [fact.value * side for fact in facts.known(goal) for side in ((1, -1) if fact.sign == NULL else (-1,))]
    own = [atom for atom in atoms if _needs_witness(goal, atom, goal.gap)]
    others = [atom for atom in atoms if atom not in own and any(_needs_witness(goal, atom, p) for p in known)]
    others = others if own or others or goal.written("norm", "inner") else atoms  # any unit vector may do
    for atom in [*sorted(own, key=lambda atom: -context.atoms[atom].depth), *others][:3]:
        extreme = context.atoms[atom]
        matrix = extreme.args[0]
        square = transposed(matrix) @ matrix if extreme.op == "opnorm" else matrix
        commuting = companions(goal, square)
        choices = [commuting[0], unit(matrix)] if commuting else [unit(matrix)]
        if commuting and _is_affine(goal, matrix, commuting[0]) and extreme.op != "opnorm":
            choices.reverse()
        for companion in choices:
            if (proof := _at_extreme(goal, extreme, companion)) is not None:
                return proof
    return None


def eigenvalue_instances(goal: Goal) -> Iterator[Lemma]:
    """What relates the extremes to each other, and to 0."""
    context = goal.context
    for term in goal.written("lambda_max", "opnorm"):
        linear = context.linear(term.args[0])
        for word in linear if len(linear) == 1 else ():
            half = len(word) // 2
            if word and words.flipped(context, word[:half]) == word[half:]:
                yield from goal.instances(rules.gram_eigenvalue, words.word_term(context, word[half:]))[
                    term.op == "opnorm" :
                ][:1]


def signs(goal: Goal) -> Proof | None:
    """The extremes and the traces of a positive definite matrix are positive, and those of a psd one nonnegative."""
    if not has_matrices(goal):
        return None
    context, lemmas = goal.context, []
    for term in goal.written(*EXTREMES, "trace"):
        matrix = term.args[0]
        if context.sign(context.value(term)) != POSITIVE and matrix.dims[0] is matrix.dims[1]:
            if context.evident(psd(matrix)):
                strict = context.evident(invertible(matrix)) or (
                    matrix.op == "inv" and context.evident(invertible(matrix.args[0]))
                )
                if strict or term.op != "trace":
                    lemmas += goal.instances(rules.definite if strict else rules.semidefinite, matrix)
    lemmas = [
        lemma
        for lemma in lemmas
        if not context.evident(lemma.formula) and any(t in lemma.formula.args for t in goal.written(*EXTREMES, "trace"))
    ]
    goal.closed = bool(lemmas)
    return goal.having(*lemmas)
