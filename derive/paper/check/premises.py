"""Which facts a step is given as hypotheses. A prover does better with a few that fit than with a page of them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import combinations

from derive.paper.check.differences import changed_pieces, pieces, without_shared
from derive.paper.check.facts import PROPERTIES, Fact, is_range
from derive.paper.model.premises.context import Origin
from derive.terms import INTEGER_KINDS, Term, having

PREMISES = 7
"""How many facts a step takes from the text, besides signs and ranges."""
_FIT = 0.5
"""The least share of a fact's pieces that a step must have, if it does not cite it."""
_FIT_FROM_ELSEWHERE = 0.6
_NUMBERS = ("real", "positive", "nonnegative")
_UNRESTRICTED = ("real", "vector", "sequence", "vector sequence")


@lru_cache(maxsize=4096)
def symbols(term: Term) -> frozenset[object]:
    """The variables and the opaque functions of a term, its indices aside."""
    found: set[object] = set()
    for part in term.walk():
        if part.op == "var" and part in term.free and part.kind.name not in INTEGER_KINDS:
            found.add(part)
        elif part.op == "opaque":
            found.add(part.name)
    return frozenset(found or term.free)


def everything(term: Term) -> frozenset[object]:
    return symbols(term) | frozenset(term.free)


def unrelated_symbols(statement: Term, facts: Sequence[Fact]) -> list[Term]:
    """Those that occur once and of which nothing is known, so that no change elsewhere can account for them."""
    counts: Counter[object] = Counter()
    stack, examples = [statement], {}
    while stack:
        term = stack.pop()
        symbol = term.name if term.op == "opaque" else term
        counts[symbol] += 1
        examples[symbol] = term
        stack += reversed(term.args)
    known = frozenset[object]().union(*(symbols(fact.term) for fact in facts if not is_range(fact.term)))
    return [term for symbol, term in examples.items() if counts[symbol] == 1 and symbol in symbols(statement) - known]


def connected(statement: Term, facts: Sequence[Fact]) -> list[Fact]:
    """All the facts that are linked to the statement by shared symbols, however far, and can restrict it."""
    facts = list(facts)
    for fact in (*facts, *facts):
        others = set(statement.free).union(*(other.term.free for other in facts if other is not fact))
        if fact in facts and _is_free_to_hold(fact.term, others):
            facts.remove(fact)
    known, count = everything(statement), -1
    while count < len(known):
        count = len(known)
        known = known.union(*(everything(fact.term) for fact in facts if symbols(fact.term) & known))
    return [fact for fact in facts if symbols(fact.term) & known]


def _is_free_to_hold(term: Term, others: set[Term]) -> bool:
    """Whether one side is an unrestricted symbol that occurs nowhere else, so that it can be chosen to fit."""
    while term.op == "forall":
        term = term.args[0].args[1]
    for side, other in (term.args, term.args[::-1]) if term.op in ("eq", "le", "lt", "ge", "gt") else ():
        symbol = side.args[0] if side.op == "index" else side
        if symbol.op == "var" and symbol.kind.name in _UNRESTRICTED and symbol not in (*others, *other.free):
            return True
    return False


def only_defines(statement: Term, facts: Sequence[Fact]) -> bool:
    """Whether an equation gives a value to a symbol of which no more than a sign was known."""
    left, right = statement.args[:2]
    if statement.op != "eq" or left.op not in ("var", "index", "call"):
        return False
    symbol = left.args[0] if left.args else left
    recursive = left.op == "index" and left not in right.walk()
    return (recursive or symbol not in right.free) and all(
        is_range(fact.term) or symbol not in fact.term.free for fact in facts
    )


def ranges_of(terms: Sequence[Term], facts: Sequence[Fact]) -> list[Fact]:
    known = frozenset[object]().union(*map(everything, terms))
    return [fact for fact in facts if is_range(fact.term) and not fact.needs and symbols(fact.term) <= known]


def constants_of(statement: Term, facts: Sequence[Fact]) -> list[Fact]:
    """The definitions of its numbers by arithmetic on others. They give those their signs."""
    named = (fact for fact in facts if fact.defines and not fact.needs and fact.term.args[0] in statement.free)
    return [fact for fact in named if _is_of_numbers(fact.term)]


def parameter_bounds(terms: Sequence[Term], facts: Sequence[Fact]) -> list[Fact]:
    r"""What the text grants of their numbers alone, as \eta \le 1/L and \mu \le L. A range is no such bound."""
    free = {each for term in terms for each in term.free}
    granted = (fact for fact in facts if fact.origin in (Origin.HYPOTHESIS, Origin.TEXT) and not fact.needs)
    bounds = (fact for fact in granted if fact.term.op in having("inequality") and not is_range(fact.term))
    return [fact for fact in bounds if _is_of_numbers(fact.term) and free & pieces(fact.term)]


def _is_of_numbers(term: Term) -> bool:
    return all(part.op == "var" and part.kind.name in _NUMBERS for part in pieces(term))


def leads_up(fact: Fact, statement: Term) -> bool:
    """Whether it is a claim that ends where the step begins."""
    return fact.origin is Origin.CLAIM and fact.term.args[1:] == statement.args[:1]


def likest(statement: Term, facts: Iterable[Fact]) -> list[Fact]:
    """Those that bear on what changes in a step: what it cites first, then those with least that it lacks."""
    known, changed = pieces(statement), changed_pieces(statement)

    def likeness(fact: Fact) -> float:
        own = pieces(fact.term)
        share = len(own & changed) / len(changed) + len(own & known) / len(own)
        return share + 0.6 * fact.cited - leads_up(fact, statement)

    # That a <= b is no help towards b <= c.
    facts = (fact for fact in facts if fact.cited or fact.term.op == "eq" or not leads_up(fact, statement))
    bearing = (fact for fact in facts if pieces(fact.term) & changed)
    distinct: dict[Term, Fact] = {}
    for fact in sorted(bearing, key=likeness, reverse=True):
        distinct.setdefault(fact.term, fact)
    return list(distinct.values())


def selections(statement: Term, facts: Sequence[Fact]) -> list[tuple[Fact, ...]]:
    """Up to three of the facts. First come those with the fewest quantities that only one formula has."""
    own, quantities = _quantities(statement), {fact: _quantities(fact.term) for fact in facts}
    shared = _quantities(statement.args[0]) & _quantities(statement.args[-1])

    def cost(some: tuple[Fact, ...]) -> float:
        counts = Counter(each for found in (own, shared, *map(quantities.get, some)) for each in found or ())
        loose = sum(2 if each.args else 1 for each, count in counts.items() if count == 1)
        return loose + 1.5 * len(some) + sum(map(facts.index, some)) / 4

    return sorted((some for count in (1, 2, 3) for some in combinations(facts, count)), key=cost)


def _quantities(term: Term) -> frozenset[Term]:
    """Its outermost pieces."""
    return frozenset([term]) if term in pieces(term) else frozenset[Term]().union(*map(_quantities, term.args))


def fitting(
    statement: Term,
    facts: Sequence[Fact],
    room: int = PREMISES,
    given: Sequence[Fact] = (),
    usable: Callable[[Fact], Fact | None] = lambda fact: fact,
) -> list[Fact]:
    """The facts that say most about what changes in a step and bring in least that is new, the best first.

    `given` are hypotheses already. `usable` gives a fact in the form in which it may be used, if there is one.
    """
    known, changed = set(pieces(without_shared(statement))), set(changed_pieces(statement))
    known = known.union(*(pieces(fact.term) for fact in given))
    waiting = list({fact.term: fact for fact in reversed(facts) if not is_range(fact.term)}.values())[::-1]
    chosen: list[Fact] = []
    sides: set[Term] = set()
    met = Counter(changed)
    """How many of the step and the chosen facts have each piece."""

    def merit(fact: Fact) -> float:
        own = pieces(fact.term) or frozenset(fact.term.free)
        shared = own & known or (own & set(statement.free))
        if not shared:
            return 0
        share = len(shared) / len(own)
        if fact.origin is Origin.ELSEWHERE and not fact.cited and share < _FIT_FROM_ELSEWHERE:
            return 0
        # A fact with a whole side in the step sets or bounds it, whatever its other side brings in.
        is_lone = len(known) == 1 or fact.term.op == "eq"
        defines = is_lone and any(side in known for side in fact.term.args)
        if share < _FIT and not (defines or fact.cited or fact.term.op in PROPERTIES):
            return 0
        # What leads up to a step ends with its left side, and seldom helps to go on from there.
        is_earlier = leads_up(fact, statement) and pieces(fact.term.args[0])
        share += -0.4 if is_earlier else 0.25 * len({*statement.args} & {*fact.term.args})
        # The links of a chain repeat its ends, unless they meet something that nothing has met yet.
        repeats = not sides.isdisjoint(fact.term.args) and not any(met[piece] == 1 for piece in own & changed)
        return (
            share
            - 0.7 * (repeats and fact.origin is Origin.CLAIM)
            + 0.5 * bool(own & changed)
            + 0.6 * fact.cited
            + 0.3 * defines
            - 0.3 * (fact.origin is Origin.ELSEWHERE)
        )

    while waiting and len(chosen) < room:
        best = max(waiting, key=merit)
        if merit(best) <= 0:
            break
        waiting.remove(best)
        if (ready := usable(best)) is None:
            continue
        chosen.append(ready)
        sides |= {side for side in best.term.args if side.args}
        met.update(pieces(best.term))
        changed |= pieces(best.term) - known
        known |= pieces(best.term)
    return chosen
