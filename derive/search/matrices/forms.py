"""Instances of <z, M z> >= 0 and of Cauchy-Schwarz for the psd matrices M, with z a vector or a matrix.

There are too many to offer all. One is kept if its Gram entries and traces occur already; a hypothesis or a bound by
an eigenvalue may bring in one more. Completing the square in the goal gives the combinations z that do not occur.
"""

from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement

from derive.kernel import words
from derive.kernel.certificate import Apply, Lemma
from derive.kernel.logic import invertible, is_comparison, psd
from derive.kernel.rules import matrices as rules
from derive.kernel.rules.matrices import form, slack
from derive.kernel.rules.rule import Rule
from derive.kernel.rules.vectors import cauchy_schwarz
from derive.kernel.signs import NULL, POSITIVE
from derive.kernel.value import NOUGHT, Value
from derive.search import facts, gram
from derive.search.goal import Goal, atoms_within
from derive.search.loop import EVIDENT
from derive.search.matrices.orders import has_matrices, known_orders, places, word_of
from derive.terms import Term, identity, make

_ENTRIES = ("inner", "norm", "trace")


def from_orders(rule: Rule, orders: list[Lemma], *args: Term) -> Lemma:
    """An instance of a rule whose first arguments are its premises."""
    terms = (*(order.formula for order in orders), *args)
    return Lemma(rule(*terms).conclusion, Apply(rule, terms, tuple(order.proof for order in orders)))


def entries(goal: Goal, value: Value) -> set[int]:
    return {atom for atom in atoms_within(goal.context, [value]) if goal.context.atoms[atom].op in _ENTRIES}


def _ratio(goal: Goal, polynomial: Value, value: Value) -> Value:
    """The multiple of the value that has the polynomial's term in the value's longest word."""
    longest = max(entries(goal, value) & {*value.atoms}, key=lambda a: (len(word_of(goal, a) or ()), a), default=None)
    if longest is None or polynomial.degree(longest) != value.degree(longest):
        return NOUGHT
    top, bottom = (v.coefficients(longest)[-1] / v.denominator for v in (polynomial, value))
    return NOUGHT if goal.context.sign((top / bottom).denominator) & NULL else top / bottom


def _completed_squares(goal: Goal, order: Lemma, members: list[Term], rest: Value) -> Iterator[Lemma]:
    context, matrix = goal.context, slack(order.formula)
    members = [z for z in members if len(context.linear(z)) == 1]
    for place, x in enumerate(members):
        scale = _ratio(goal, rest, context.value(form(matrix, x, x)))
        if context.sign(scale) != POSITIVE or not goal.search.spend(len(members) / 2):
            continue
        z = x
        for y in members[place + 1 :] + members[:place]:
            if y.dims == x.dims:
                left = context.reduce(rest - scale * context.value(form(matrix, z, z)))
                cross = context.value(form(matrix, x, y))
                weight = _ratio(goal, left, cross) if cross.key != context.value(form(matrix, y, y)).key else NOUGHT
                z = z if weight.is_zero else z + context.term(weight / scale / 2) * y
        if z is not x:
            lemma = from_orders(rules.quadratic_form, [order], context.canonical(z))
            rest = context.reduce(rest - scale * context.gap(lemma.formula))
            yield lemma


def _is_power(goal: Goal, atom: int, longest: int) -> bool:
    """Whether the word is longer than those that occur, with no inverse that could shorten it again."""
    word = word_of(goal, atom) or ()
    return len(word) > max(longest, 3) and not any(goal.context.letters[letter >> 1].op == "inv" for letter in word)


def without_roots(goal: Goal) -> Value:
    """The gap, or the difference of the squares of its sides if a length occurs unsquared."""
    if not any(
        gram.is_unsquared(goal, term)
        for term in goal.written("norm", "sqrt")
        if entries(goal, goal.context.value(term))
    ):
        return goal.gap
    larger, smaller = facts.sides(goal.context, goal.gap.numerator)
    return goal.context.reduce(larger**2 - smaller**2)


def form_instances(goal: Goal) -> Iterator[Lemma]:
    if not has_matrices(goal):
        return
    context, search = goal.context, goal.search
    orders, members, present = known_orders(goal), places(goal, goal.atoms), set(goal.atoms)
    orders += [Lemma(psd(identity(size)), EVIDENT) for size in dict.fromkeys(z.dims[0] for z in members)]
    fitting = {order: [z for z in members if z.dims[0] is slack(order.formula).dims[0]] for order in orders}

    def strangers(term: Term) -> set[int]:
        search.spend(0.4)
        return entries(goal, context.value(term)) - present

    for order in orders if goal.strict else ():
        if order.formula.args[0].op == "zero" and context.evident(invertible(slack(order.formula))):
            yield from goal.instances(rules.definite, slack(order.formula))[:1]
    brought: set[int] = set()
    longest = max((len(word_of(goal, atom) or ()) for atom in present), default=0)
    for order in orders:
        matrix = slack(order.formula)
        for z in fitting[order]:
            new, value = strangers(form(matrix, z, z)), context.value(form(matrix, z, z))
            simple = len(context.linear(z)) == 1
            bounding = len(context.linear(matrix)) > 1 and len(new) < len(entries(goal, value))
            if any(_is_power(goal, atom, longest) for atom in new):
                continue
            if (simple or matrix.op != "identity") and len(new) <= (bounding or (len(value) > 1 and simple)):
                brought |= new
                yield from_orders(rules.quadratic_form, [order], z)
    present |= brought
    members = places(goal, sorted(present)) if brought else members
    polynomial = without_roots(goal)
    for order in orders:
        matrix = slack(order.formula)
        fitting[order] = [z for z in members if z.dims[0] is matrix.dims[0]]
        for lemma in _completed_squares(goal, order, fitting[order], polynomial):
            yield from [lemma] if len(strangers(lemma.formula.args[0])) < 2 else []
        if order.formula.args[0].op != "zero" and len(context.linear(matrix)) > 1:
            continue
        usable = [z for z in fitting[order] if not strangers(form(matrix, z, z))]
        for u, v in [(u, v) for u, v in combinations(usable[:9], 2) if u.dims == v.dims and search.left > 0]:
            first, cross, second = (context.value(form(matrix, *pair)) for pair in ((u, u), (u, v), (v, v)))
            simple, new = len(context.linear(u)) == len(context.linear(v)) == 1, strangers(form(matrix, u, v))
            if cross.is_zero:
                continue
            # Where an equation has rewritten the cross term, the square of the difference carries that equation.
            projecting = cross.key in (first.key, second.key)
            if simple and len(new) <= (len(cross) > 1):
                if (
                    projecting
                    or len(cross) > 1
                    or (matrix.op != "identity" and brought & entries(goal, first + second))
                ):
                    yield from_orders(rules.quadratic_form, [order], u - v)
            plain = (
                matrix.op == "identity"
                and u.sort == "vector"
                and (
                    not simple
                    or len(first) == len(second) == 1
                    and all(context.atoms[a].op == "norm" for a in (first * second).atoms)
                )
            )
            if matrix.op == "identity" and u.sort == "matrix" and not new and goal.written("fronorm"):
                yield from goal.instances(cauchy_schwarz, u, v)
            elif not (new or projecting or plain):
                yield from_orders(rules.weighted_cauchy_schwarz, [order], u, v)
    for pair in combinations_with_replacement(orders, 2) if goal.atom_terms("trace") else ():
        a, b = (slack(order.formula) for order in pair)
        if a.dims == b.dims and search.left > 0 and not strangers(make("trace", a @ b)):
            yield from_orders(rules.trace_of_product, list(pair))


def equation_instances(goal: Goal) -> Iterator[Lemma]:
    """What the rewrite rules miss: equations that gave no rule, and a trace that two rules apply to."""
    context = goal.context
    for fact in list(context.facts) if context.letters.terms else ():
        if fact.op == "eq" and not is_comparison(fact) and context.linear(fact.args[0] - fact.args[1]):
            for z in [z for z in places(goal, goal.atoms) if z.dims == fact.args[0].dims][:6]:
                yield from goal.instances(rules.pair_with, fact, z)
    for lead in list(context.rewrites) if goal.atom_terms("trace") else ():
        if all(context.letters[letter >> 1].sort == "matrix" for letter in lead):
            for cut in range(1, len(lead)):
                yield from goal.instances(
                    rules.cyclic_trace, *(words.word_term(context, w) for w in (lead[:cut], lead[cut:]))
                )
