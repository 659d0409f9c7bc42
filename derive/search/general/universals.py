"""Instances of the facts that hold for all values, at the points that occur."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from derive.kernel.certificate import Apply, Evident, Have, Lemma, Proof
from derive.kernel.logic import conjuncts, instance, is_about_fields, is_comparison
from derive.kernel.rule import NotApplicable
from derive.kernel.rules import rules
from derive.search.general.chaining import joint_points, matching_points
from derive.search.general.nesting import Nesting
from derive.search.goal import ProofGoal
from derive.terms import INTEGER_KINDS, Term, having, zero
from derive.terms.kinds import OUTCOME, kind_of
from derive.terms.randomness import outcomes_in

_MOST_POINTS = 8
_APPLIED = having("applied")


def points(goal: ProofGoal, universal: Term, extra: Sequence[Term] = ()) -> list[Term]:
    """The points at which the body has an entry or a function value that occurs; if none, the goal's variables."""
    context = goal.context
    bound, body = universal.args[0].args
    variables = list(dict.fromkeys([*goal.formula.free, *context.variables]))
    if bound.kind == OUTCOME:
        return _outcomes(goal, universal, [variable for variable in variables if variable.kind == OUTCOME])
    found, is_indexed = [], False
    # A fact about each row or column of a matrix, such as a bound on its sum, is wanted where the goal sums one.
    sums = goal.written("sum") if body.has("sum") and body.has("entry") else ()
    summed = [term for total in sums for term in total.walk() if term.op == "entry" and term.args[2:]]
    for pattern in body.walk():
        if pattern.op == "entry" and pattern.args[2:] == (bound,):  # the column of a matrix
            is_indexed = True
            found += [term.args[2] for term in _occurring(goal, pattern.args[0], [*extra, *summed])]
        if pattern.op in _APPLIED and bound in pattern.args[1].free and pattern.args[1].dims == bound.dims:
            is_indexed |= pattern.op in having("indexed")
            for term in _occurring(goal, pattern.args[0], [*extra, *summed]):
                point = context.canonical(term.args[1] - pattern.args[1] + bound)
                found += [point] if bound not in point.free or pattern.args[1] is bound else []
        if pattern.op == "opaque" and bound in pattern.free and not bound.dims:
            found += matching_points(goal, bound, pattern)
    if not is_indexed and (not found or bound.kind.name != "integer"):
        found += [v for v in variables if (v.sort, v.dims) == (bound.sort, bound.dims) and (not found or v.dims)]
        found += [*universal.args[1:]] or (
            [zero(bound.dims)] if bound.sort in ("number", "vector") and len(found) < 2 else []
        )
    found = [point for point in found if set(point.free) <= set(variables)] if summed else found
    return [point for point in dict.fromkeys(found) if not _just_outside(goal, universal, point)][:_MOST_POINTS]


def _outcomes(goal: ProofGoal, universal: Term, variables: list[Term]) -> list[Term]:
    """The outcomes at which something is read. A fact about conditional means goes only where one may be wanted."""
    draws = goal.written("redraw")
    read = {entry.args[-1] for entry in goal.written("index")}
    sources = {draw.args[1] for draw in draws} - read
    found = [*(variable for variable in variables if variable not in sources), *draws]
    if universal.has("redraw"):
        first = next((variable for variable in goal.context.variables if variable.kind == OUTCOME), None)
        starts = {part.args[0] for part in goal.formula.walk() if part.op == "redraw" and part not in draws}
        is_wanted = goal.formula.has("redraw") or not goal.search.state(Nesting).at_one_term
        found = [point for point in found if (point is first and is_wanted) or point in starts]
    return [point for point in found if outcomes_in(point).isdisjoint(universal.free)]


def _occurring(goal: ProofGoal, head: Term, extra: Sequence[Term]) -> list[Term]:
    terms = [*goal.written(*_APPLIED), *goal.atom_terms(*_APPLIED), *extra, *averaged_members(goal)]
    return list({term: None for term in terms if term.args[0] is head and term.op in _APPLIED})


def averaged_members(goal: ProofGoal) -> list[Term]:
    """The members of families that stand under a mean or a statement about fields, at places that it does not bind."""
    wholes = [*goal.written("mean"), *filter(is_about_fields, [goal.formula])]
    members = [(term, whole) for whole in wholes for term in whole.walk() if term.op == "index"]
    return [term for term, whole in members if set(term.args[1].free) <= set(whole.free)]


def _just_outside(goal: ProofGoal, universal: Term, point: Term) -> bool:
    """Whether the facts bound the point near an end of the range, but not within it."""
    evident = goal.context.evident
    is_shifted = len(universal.args) == 3 and point.op != "var"
    margins = [point - universal.args[1], universal.args[2] - point] if is_shifted else []
    return any(not evident(margin >= 0) and (evident(margin < 0) or evident(margin >= -3)) for margin in margins)


def instances(goal: ProofGoal, start: Term | None = None) -> Iterator[Lemma]:
    """Instances of the universal facts. If `start`, the index of a sum, is given, equations are taken only there."""
    if goal.search.is_running(instances):
        return
    universals = [fact for fact in goal.context.facts if fact.op == "forall"]
    extra: list[Term] = []
    # Recursions go first, since the other facts are also wanted at the entries that they bring in.
    for fact in sorted(universals, key=lambda fact: not stepping(fact)):
        is_equation = start is not None and fact.args[0].args[1].op == "eq"
        wanted = points(goal, fact, () if stepping(fact) else extra)
        is_covered = start is not None and stepping(fact) and fact.args[0].args[0].kind == start.kind
        for point in dict.fromkeys([*wanted, start] if start is not None and is_covered else wanted):
            if not is_equation or point is start:
                with goal.search.running(instances):  # no instance is needed to show that a point is in the range
                    found = goal.instances(rules.specialise, fact, point)
                    found += [each for lemma in found for each in _at_inner_points(goal, lemma)]
                extra += [term for lemma in found for term in _applications(lemma.formula)]
                yield from found
        for values in joint_points(goal, fact):
            with suppress(NotApplicable):  # Only one of the values may be random.
                yield from _specialised(goal, Lemma(fact, Evident()), values)


@lru_cache(maxsize=1024)
def _applications(formula: Term) -> list[Term]:
    """Its entries and function values, but for those at a variable that it binds."""
    known = set(formula.free)
    return [term for term in formula.walk() if term.op in _APPLIED and known.issuperset(term.free)]


def _at_inner_points(goal: ProofGoal, lemma: Lemma) -> Iterator[Lemma]:
    """An instance that is itself about all outcomes, or about all the entries of a row, at those that occur."""
    universal = lemma.formula
    if universal.op != "forall" or not (universal.args[0].args[0].kind == OUTCOME or universal.has("entry")):
        return
    for point in points(goal, universal):
        yield from _specialised(goal, lemma, [point])


def _specialised(goal: ProofGoal, lemma: Lemma, values: Sequence[Term]) -> list[Lemma]:
    """The parts of a universal lemma at one value after another, if each is evidently in its range."""
    for value in values:
        args = lemma.formula, value
        if not all(map(goal.context.evident, premises := rules.specialise(*args).premises[1:])):
            return []
        proofs: tuple[Proof, ...] = (Have((lemma,), Evident()), *(Evident() for _ in premises))
        lemma = Lemma(instance(*args), Apply(rules.specialise, args, proofs))
    return [Lemma(part, lemma.proof) for part in conjuncts(lemma.formula)]


@lru_cache(maxsize=1024)
def stepping(universal: Term) -> list[Term]:
    """The sequences of which a fact relates two entries."""
    places = dict.fromkeys(term.args[:2] for term in universal.walk() if term.op == "index")
    entries = [sequence for sequence, place in places if kind_of(place) != OUTCOME.name]
    if universal.args[0].args[0].kind == OUTCOME:
        return []
    return [sequence for sequence in entries if entries.count(sequence) > 1]


def is_pointwise(goal: ProofGoal, universal: Term) -> bool:
    """Whether the fact is about all indices or outcomes, and is no recursion that an induction may yet use."""
    nesting, kind = goal.search.state(Nesting), universal.args[0].args[0].kind
    if kind != OUTCOME and kind.name not in INTEGER_KINDS:
        return False
    return nesting.at_one_term or nesting.in_induction or not stepping(universal)


def is_spent(goal: ProofGoal, fact: Term) -> bool:
    """Whether all the useful instances of the fact are among the facts already."""
    if fact.op != "forall":
        return is_about_fields(fact)
    return is_pointwise(goal, fact) and (
        goal.is_repeat(assume_instances) or all(goal.context.evident(instance(fact, at)) for at in points(goal, fact))
    )


def comparisons(goal: ProofGoal) -> Iterator[Lemma]:
    return (lemma for lemma in instances(goal) if is_comparison(lemma.formula))


def assume_instances(goal: ProofGoal) -> Proof | None:
    """Make the instances facts, so that equations rewrite and signs are known. It is done once for each goal."""
    if goal.formula.op == "forall" or goal.is_repeat(assume_instances):
        return None
    lemmas = [lemma for lemma in instances(goal) if not goal.context.evident(lemma.formula)]
    return goal.rewriting(assume_instances, lemmas)
