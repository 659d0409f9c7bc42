"""Which facts a step is given as hypotheses. A prover does better with a few that fit than with a page of them."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from derive.paper.check.facts import Fact
from derive.terms import INTEGER_KINDS, RELATIONS, InputError, Term, literal, make, rebuild, substitute

PREMISES = 7
"""How many facts a step takes from the text, besides signs and ranges."""
_INSTANCES = 3
_UNRESTRICTED = ("real", "vector", "sequence", "vector sequence")
_OPERATORS = ("\\", "#", "|", "(", "[")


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


def is_range(term: Term) -> bool:
    """Whether it compares one symbol with a number, as x > 0 and n >= 2 do."""
    if term.op == "forall":
        return is_range(term.args[0].args[1])
    if term.op not in ("lt", "le", "gt", "ge", "ne"):
        return False
    return any(
        literal(other) is not None and side.op in ("var", "index", "call", "opaque")
        for side, other in (term.args, term.args[::-1])
    )


def has_loner(statement: Term, facts: Sequence[Fact]) -> bool:
    """Whether a symbol occurs once and nothing is known of it, so that no change elsewhere can account for it."""
    counts: Counter[object] = Counter()
    stack = [statement]
    while stack:
        term = stack.pop()
        counts[term.name if term.op == "opaque" else term] += 1
        stack += term.args
    known = frozenset[object]().union(*(symbols(fact.term) for fact in facts if not is_range(fact.term)))
    return any(counts[symbol] == 1 for symbol in symbols(statement) - known)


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


def current(facts: Sequence[Fact]) -> list[Fact]:
    """The facts without repeats, assignments such as x = x + 1, and definitions that a nearer one has replaced."""
    kept: dict[Term, Fact] = {}
    defined: dict[Term, Fact] = {}
    for fact in facts:
        term = fact.term
        if term.op == "eq" and term.args[0].op in ("var", "index", "call", "opaque") and fact.origin != "assume":
            nearer = defined.setdefault(term.args[0], fact)
            replaced = nearer.source != fact.source and (nearer.assumed or fact.origin == "section")
            if replaced or (fact.assumed and term.args[0] in term.args[1].walk()):
                continue
        kept.setdefault(term, fact)
    return list(kept.values())


def select(statement: Term, facts: Sequence[Fact]) -> list[Fact]:
    """The comments that bear on a step, and the nearest facts that bring in little that is new."""
    chosen = connected(statement, [fact for fact in facts if fact.origin == "assume"])
    known = everything(statement).union(*(everything(fact.term) for fact in chosen))
    rest = [fact for fact in facts if fact.origin != "assume" and not is_range(fact.term)]
    room = PREMISES
    for _ in range(3):
        for fact in rest:
            own = symbols(fact.term)
            defines = fact.term.op == "eq" and fact.term.args[0].depth < 3 and symbols(fact.term.args[0]) <= known
            if room and fact not in chosen and own & known and (own <= known or defines or len(own - known) == 1):
                chosen.append(fact)
                known |= everything(fact.term) if defines or fact.origin in ("statement", "cited") else frozenset()
                room -= 1
    ranges = [fact for fact in facts if is_range(fact.term) and fact not in chosen and symbols(fact.term) <= known]
    return sorted([*chosen, *ranges], key=facts.index)


def for_every_index(statement: Term, fact: Fact) -> Fact:
    """A fact about x_i, stated for the range of a sum over i in the step; or a sign of f(t), for an integral over t."""
    for total in statement.walk() if fact.origin != "assume" else ():
        if total.op not in ("sum", "product", "integral"):
            continue
        bound, ends = total.args[0].args[0], total.args[1:]
        index = next((free for free in fact.term.free if free.name == bound.name), None)
        if not index or index in statement.free or not set(ends[0].free + ends[1].free) <= set(statement.free):
            continue
        if not any(part.op in ("index", "call", "opaque") and index in part.args for part in fact.term.walk()):
            continue
        if _hides(fact.term, index):
            continue
        function = make("lambda", bound, substitute(fact.term, {index: bound}))
        if total.op != "integral" and not any(end.has("oo") for end in ends):
            return fact._replace(term=make("forall", function, *ends))
        if fact.general or (is_range(fact.term) and not fact.assumed):
            return fact._replace(term=make("forall", function))
    return fact


def _hides(term: Term, index: Term) -> bool:
    """Whether the index is also part of a plain name, as in w_t, which would not vary with it."""
    script = re.compile(rf"[_^].*(?<![a-zA-Z\\]){re.escape(index.name)}(?![a-zA-Z])")
    return any(script.search(part.name) for part in term.walk() if part.op in ("var", "opaque"))


def instances(statement: Term, facts: Sequence[Fact]) -> list[Fact]:
    """What the text says of f(x) or a_n for every x or n, at the other points where the step takes f or a."""
    taken = [
        part for part in statement.walk() if part.op in ("call", "index") and set(part.free) <= set(statement.free)
    ]
    found = []
    for fact in (fact for fact in facts if fact.general and fact.origin != "assume" and fact.term.op != "eq"):
        uses = [part for part in fact.term.walk() if part.op in ("call", "index") and part.args[1].op == "var"]
        if len(uses) == 1 and (parameter := uses[0].args[1]) in fact.term.free and not _hides(fact.term, parameter):
            points = [part.args[1] for part in taken if part.args[0] is uses[0].args[0] and part is not uses[0]]
            for point in points[:_INSTANCES]:
                with suppress(InputError):
                    found.append(fact._replace(term=substitute(fact.term, {parameter: point}), general=False))
    return found


def _pattern(fact: Fact) -> tuple[Term, ...] | None:
    """The parameters of a fact that defines a function or a sequence for all of them."""
    if fact.term.op != "eq" or fact.origin == "assume":
        return None
    head, body = fact.term.args
    named = head.op == "opaque" and head.args and (not head.name.startswith(_OPERATORS) or "}" in head.name[:12])
    if head.op not in ("index", "call") and not named:
        return None
    parameters = tuple(arg for arg in head.args[head.op != "opaque" :] if arg.op != "var" or "(" not in arg.name)
    if not parameters or any(arg.op != "var" for arg in parameters) or len(set(parameters)) < len(parameters):
        return None
    if any(_is_instance(part, head) for part in body.walk()) or any(_hides(body, each) for each in parameters):
        return None
    return parameters if fact.general or all(parameter in body.free for parameter in parameters) else None


def _is_instance(term: Term, head: Term) -> bool:
    alike = (term.op, term.data, term.sort, len(term.args)) == (head.op, head.data, head.sort, len(head.args))
    return alike and (head.op == "opaque" or term.args[0] is head.args[0])


def written_out(statement: Term, facts: Sequence[Fact]) -> tuple[Term, list[Fact]]:
    """The statement with the functions and sequences that the text defines written out, and those definitions."""
    used: list[Fact] = []
    definitions = [(fact, parameters) for fact in facts if (parameters := _pattern(fact))]

    def visit(term: Term, fact: Fact, parameters: tuple[Term, ...]) -> Term:
        head, body = fact.term.args
        term = rebuild(term, [visit(arg, fact, parameters) for arg in term.args])
        if not _is_instance(term, head):
            return term
        return substitute(body, {old: new for old, new in zip(head.args, term.args, strict=True) if old in parameters})

    for fact, parameters in definitions * 2 if statement.op in RELATIONS else ():
        bound = {part.args[0] for part in statement.walk() if part.op == "lambda"}
        if fact in used or bound & (set(fact.term.free) - set(parameters)):
            continue
        try:
            changed = visit(statement, fact, parameters)
        except InputError:
            continue
        if changed is not statement:
            statement = changed
            used.append(fact)
    return statement, used
