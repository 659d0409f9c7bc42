r"""Events, indicators and conditioning: `\Pr(A \cap B^c)`, `\mathbb 1\{X > 0\}`, `\mathbb E[X \mid \mathcal F_t]`.

Where the notation does not show what is meant, a function here returns None, and the operator stays opaque.
"""

import re
from collections.abc import Sequence
from functools import partial

from derive.readers.latex import vocabulary as known
from derive.readers.latex.kinds.guesses import guess_key
from derive.readers.latex.meaning import sets
from derive.readers.latex.meaning.products import as_term
from derive.readers.latex.meaning.symbols import Symbols
from derive.readers.latex.syntax.nodes import (
    NOTHING,
    SLOT,
    STATEMENTS,
    Node,
    bound_by,
    family,
    is_dots,
    is_plain,
    is_small,
    items,
    key,
    over,
)
from derive.terms import INTEGER_KINDS, ONE, RANDOM_KINDS, InputError, Term, join, make, variable
from derive.terms.kinds import SEQUENCE_OF, family_of, kind_of
from derive.terms.randomness import is_random

_ONES = (r"\mathbf{1}", r"\mathbb{1}", r"\mathbb{I}", r"\mathbf{I}", "I")
_FIELDS = re.compile(r"\\math(cal|scr|frak)\{[FGH]\}")
_EVENTS = re.compile(r"(\\(bar|tilde|math(cal|scr|sf))\{)*([A-H]|\\Omega|\\xi)\}*")
_PLAINLY_EVENTS = re.compile(r"(\\(bar|tilde|math(cal|scr|sf))\{)*([A-CEG]|\\Omega)\}*")
ALL_BUT = r"\sigma(\text{all but }"
_TIMES = re.compile(r"[tk]([-+]1)?")
_COMPLEMENTS = ("c", "C", r"\mathsf{c}", r"\mathrm{c}", r"\mathsf{C}", r"\complement")
_AVERAGES = {known.EXPECTATION: "expect", r"\operatorname{Var}": "variance", r"\operatorname{Cov}": "cov"}


def read(reader: Symbols, node: Node) -> Term | None:
    match node.kind, node.args:
        case "apply", (operator, argument) if operator.text in (*_AVERAGES, r"\Pr") and not operator.args[1].text:
            inside = argument.args[0] if argument.kind == "bracket" and "|" not in argument.text else argument
            if operator.text == r"\Pr":
                return _probability(reader, operator.args[0], inside)
            return _average(reader, _AVERAGES[operator.text], operator.args[0], inside)
        case "call", (name, bracket) if not reader.scope.declares(key(name)) and not name.args[2].text:
            if key(name) in _ONES:
                return _indicator(reader, bracket.args[0])
            if key(name) == "P" and not reader.guesses:
                return _probability(reader, NOTHING, bracket.args[0])
            return _field(reader, node) if key(name) == r"\sigma" and not reader.guesses else None
        case "name", (below, mark, power) if node.text in _ONES[:3] and below.args and not mark.text:
            found = None if reader.scope.declares(key(node)) else _indicator(reader, below.args[0])
            return None if found is None else as_term(reader.raised(found, power))
    return None


def related(reader: Symbols, sign: str, left: Node, right: Node) -> Term | None:
    r"""Measurability, the inclusion of fields, and independence. `X_1, \dots, X_n` may name a whole family."""
    if sign in ("independent", "iid"):
        name = items(left)[0]
        whole = reader.scope.term(name.text) if name.kind == "name" else None
        whole = family_of(reader.term(name)) if reader.guesses else whole
        if whole is None:
            raise InputError("declare these as a random sequence", left.start)
        return make(sign, whole)
    if sign == r"\in" and reader.guesses and not _may_be_measurable(reader, items(left)[0]):
        return None
    if (
        sign not in ("measurable", r"\subseteq", r"\subset", r"\in", r"\perp")
        or (field := _field(reader, right)) is None
    ):
        return None
    if sign == r"\perp":
        return None if reader.guesses or left.kind == "list" else make("independent", reader.term(left), field)
    if sign != "measurable" and field.sort != "field":
        return None
    parts = [_observed(reader, part) for part in items(left)]
    return join("and", [make("measurable", part, field) for part in parts])


def _may_be_measurable(reader: Symbols, member: Node) -> bool:
    r"""In `h \in \mathcal H` and `f \in \mathcal F`, the set is a class of functions and no field."""
    if member.kind != "name" or not reader.guesses:
        return True
    is_drawn = guess_key(member, reader.guesses) in reader.guesses.random or reader.scope.declares(key(member))
    return key(member) not in reader.bound and (not is_small(member) or (is_drawn and bool(member.args[0].text)))


def _indicator(reader: Symbols, node: Node) -> Term | None:
    """A name is taken for an event only where something is random. Elsewhere it may be a set of any kind."""
    found = _event(reader, node, may_guess=bool(reader.guesses and reader.guesses.random))
    return None if found is None else make("indicator", found)


def _split(inside: Node) -> tuple[Node, tuple[Node, ...]]:
    """What stands before the bar, and the conditions after it."""
    *commas, last = inside.text.split() or [""]
    if inside.kind != "list" or last != r"\mid" or set(commas) - {","}:
        return inside, ()
    subject = over("list", inside.args[:-1], " ".join(commas)) if commas else inside.args[0]
    return subject, items(inside.args[-1])


def _probability(reader: Symbols, below: Node, inside: Node) -> Term | None:
    subject, conditions = _split(inside)
    below = NOTHING if reader.guesses and below.text == reader.guesses.expectation else below
    event = _event(reader, subject)
    given = [_event(reader, each, not _FIELDS.fullmatch(each.text)) for each in conditions]
    if any(each is None for each in given):
        given = _fields(reader, conditions)
    elif below.text:
        given = [_at_time(reader, below)] if not given and not reader.guesses else [None]
    parts = [part for part in (event, *given) if part is not None]
    if len(parts) <= len(given) or (conditions and below.text):
        return None
    return make("prob", *parts) if parts[0].has(*RANDOM_KINDS) else None


def _average(reader: Symbols, op: str, below: Node, inside: Node) -> Term | None:
    subject, conditions = _split(inside)
    is_usual = below.text == (reader.guesses.expectation if reader.guesses else "")
    if is_usual == (not conditions):
        return None
    given = _fields(reader, conditions) if conditions else [_at_time(reader, below) or _all_but(reader, below)]
    if conditions and any(each is None for each in given):
        given = [_event(reader, each) for each in conditions]
    if any(each is None for each in given) or len(items(subject)) != 1 + (op == "cov") or subject.text == r"\mid":
        return None
    values = [reader.term(part) for part in items(subject)]
    fits = all(value.sort == "number" or (op == "expect" and value.dims) for value in values)
    return make(op, *values, *(each for each in given if each is not None)) if fits else None


def _at_time(reader: Symbols, below: Node) -> Term | None:
    """The field of a subscript such as t: that of the one declared filtration, or in a document of one of its own."""
    filtrations = {term for term in reader.scope.terms if kind_of(term) == "field sequence"}
    if not filtrations and reader.guesses and _TIMES.fullmatch(below.text):
        filtrations = {variable(known.EXPECTATION, "field sequence")}
    if len(filtrations) != 1 or not below.args or below.args[0].kind not in ("name", "sum", "number"):
        return None
    try:
        place = reader.term(below)
    except InputError:
        return None
    return make("index", *filtrations, place) if _counts(place) or (reader.guesses and _is_plain(place)) else None


def _all_but(reader: Symbols, below: Node) -> Term | None:
    r"""\mathbb E_x averages over x alone, if x is random. So it is a mean given all else."""
    drawn = below.args[0] if below.args and reader.guesses else NOTHING
    drawn = drawn.args[0] if drawn.kind == "relation" and drawn.text == r"\sim" else drawn
    names = [name for name in items(drawn) if not is_dots(name)]
    if not reader.guesses or not all(map(is_plain, names)) or any(key(name) in reader.bound for name in names):
        return None
    random = {re.sub(r"_\{.*\}", "", name) for name in reader.guesses.random}
    if any(reader.depends(name) or key(name.having(0, NOTHING)) not in random for name in names):
        return None
    # A subscript with a law, as in x \sim P, may differ from another in that law alone.
    return None if drawn is not below.args[0] else variable(ALL_BUT + below.text + ")", "field")


def _fields(reader: Symbols, nodes: Sequence[Node]) -> list[Term | None]:
    r"""The history `X_1, \dots, X_t` is the t-th field of a filtration."""
    if not any(map(is_dots, nodes)):
        return [_field(reader, each) for each in nodes]
    first, last = nodes[0], nodes[-1]
    first, last = (last, first) if last.kind == "name" and last.args[0].text.isdigit() else (first, last)
    names = [node for node in nodes if not is_dots(node)]
    if not reader.guesses or not all(map(is_plain, names)) or len({family(name)[0] for name in names}) > 1:
        return [None]
    places = [reader.term(place) for place in family(last)[1]]
    if len(places) != 1 or not _is_plain(places[0]) or not first.args[0].text.isdigit() or _is_event_name(first):
        return [None]
    return [make("index", variable(history_of(family(last)[0], first.args[0].text), "field sequence"), *places)]


def history_of(pattern: str, start: str) -> str:
    """The name of the filtration that a family generates from its member `start` on."""
    return rf"\sigma({pattern.replace(SLOT, start)},\dots,{pattern})"


def _is_event_name(node: Node) -> bool:
    return node.kind == "name" and bool(_PLAINLY_EVENTS.fullmatch(node.text))


def _counts(place: Term) -> bool:
    return _is_plain(place) and all(free.kind.name in INTEGER_KINDS for free in place.free)


def _is_plain(place: Term) -> bool:
    return place.sort == "number" and not place.has("opaque", *RANDOM_KINDS)


def _guessed(reader: Symbols, name: Node, kind: str) -> Term | None:
    """An undeclared name of a document as an event or a field, or as a member of a family of them."""
    pattern, places = family(name)
    if not reader.guesses or key(name) in reader.bound or any(map(reader.scope.declares, (key(name), name.text))):
        return None
    if not places or not (reader.depends(name) or kind == "field"):
        reader.inferred[key(name)] = kind
        return variable(key(name), kind)
    terms = [reader.term(place) for place in places]
    if len(terms) > 1 or not (_counts(terms[0]) or (_TIMES.fullmatch(name.args[0].text) and _is_plain(terms[0]))):
        return None
    reader.inferred[pattern] = SEQUENCE_OF[kind]
    return make("index", variable(pattern, SEQUENCE_OF[kind]), terms[0])


def _field(reader: Symbols, node: Node) -> Term | None:
    """A field, or a random variable that stands for its own."""
    if node.kind == "call" and key(node.args[0]) == r"\sigma" and not reader.scope.declares(r"\sigma"):
        listed = items(node.args[1].args[0])
        is_plain = not reader.guesses and not any(map(is_dots, listed))
        return make("generated", *(_observed(reader, part) for part in listed)) if is_plain else None
    if node.kind in (*STATEMENTS, "list", "constant", "opaque", "bracket") or _complemented(node):
        return None
    if node.kind == "name" and _FIELDS.fullmatch(node.text) and (found := _guessed(reader, node, "field")):
        return None if node.args[2].text else found
    try:
        term = reader.term(node)
    except InputError:
        return None
    is_guessed = reader.guesses and any(free.name in reader.inferred for free in term.free)
    is_sure = term.sort == "field" or not (is_guessed and _is_event_name(node))
    return term if term.sort != "truth" and is_random(term) and is_sure and not term.has("opaque") else None


def _observed(reader: Symbols, node: Node) -> Term:
    found = (read(reader, node) for read in (_field, partial(_event, may_guess=False)))
    term = next((term for term in found if term is not None), None)
    return reader.term(node) if term is None else term


def _complemented(node: Node) -> Node | None:
    if node.kind == "name" and node.text.startswith(r"\bar{"):
        return node._replace(text=node.text[5:-1])
    for place in (1, 2) if node.kind == "name" else (2,) if node.kind == "script" and not node.args[1].text else ():
        if node.args[place].text in _COMPLEMENTS:
            return node.having(place, NOTHING) if node.kind == "name" else node.args[0]
    return node.args[0] if node.kind == "opaque" and node.text.startswith(r"\bar{#1") else None


def _event(reader: Symbols, node: Node, may_guess: bool = True) -> Term | None:
    """A statement, the name of an event, or a set that is made of such."""
    ops = {r"\cap": "and", r"\cup": "or", ",": "and", r"\setminus": "and"}
    signs = set(re.sub(r"#\d+", " ", node.text).split()) if node.kind in ("opaque", "list") else set()
    if len(signs) == 1 and (sign := signs.pop()) in ops or node.kind in ("and", "or", "not"):
        parts = [_event(reader, part, may_guess) for part in node.args]
        if len(found := [part for part in parts if part is not None]) < len(parts):
            return None
        if node.kind in STATEMENTS:
            return make(node.kind, *found)
        return join(ops[sign], [make("not", x) if k and sign == r"\setminus" else x for k, x in enumerate(found)])
    if node.kind == "bracket" and node.text in ("( )", "[ ]", r"\{ \}", "{ }"):
        return _event(reader, node.args[0], may_guess)
    if _is_of_a_family(node):
        return _of_a_family(reader, node.args[0], node.args[1], may_guess)
    if node.kind == "relation" and node.text in known.INEQUALITIES and _is_of_a_family(union := node.args[0]):
        # No set is compared with a number, so the sign is a part of each event.
        return _of_a_family(reader, union.args[0], node.having(0, union.args[1]), may_guess)
    is_declared = node.kind == "name" and reader.scope.declares(key(node, whole=True))
    # In a document a bar may be part of a name.
    if not is_declared and (inside := _complemented(node)) and not (reader.guesses and node.text.startswith(r"\bar")):
        event = _event(reader, inside, may_guess)
        return None if event is None else make("not", event)
    is_named = may_guess and node.kind == "name" and _EVENTS.fullmatch(node.text) and not node.args[2].text
    if is_named and (event := _guessed(reader, node, "event")) is not None:
        return event
    try:
        with reader.event():
            term = reader.term(node) if node.kind in (*STATEMENTS, "name", "script", "constant") else None
    except InputError:
        if node.kind in STATEMENTS:
            raise
        return None
    return term if term is not None and term.sort == "truth" else None


def _is_of_a_family(node: Node) -> bool:
    return node.kind == "big" and node.args[0].text in (r"\bigcup", r"\bigcap")


def _of_a_family(reader: Symbols, operator: Node, body: Node, may_guess: bool) -> Term | None:
    values = bound_by(operator)
    high = values.high or operator.args[1]
    if reader.guesses and len(values.variables) == 1 and not (values.condition or high.text):
        # With no ends it has those of the sums over its letter.
        low, high = reader.guesses.limits.get(key(values.variables[0])) or (None, high)
        values = values._replace(low=low)
    members, first = sets.counted_members(reader, values), ONE
    if len(values.variables) == 1 and values.low is not None and (high.text or high.args):
        place, first = variable(key(values.variables[0]), "integer"), reader.term(values.low)
        members = sets.Enumeration(place, place, reader.term(high))
    if members is None:
        return None
    with reader.binding({key(values.variables[0]): members.member}):
        event = _event(reader, body, may_guess)
    op = "for_some" if operator.text == r"\bigcup" else "forall"
    return None if event is None else make(op, make("lambda", members.place, event), first, members.last)
