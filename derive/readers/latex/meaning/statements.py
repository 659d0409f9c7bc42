"""Relations, connectives and quantifiers."""

import re

from derive.readers.latex import vocabulary as known
from derive.readers.latex.meaning import norms, probability, sets
from derive.readers.latex.meaning.cases import by_cases
from derive.readers.latex.meaning.laws import distributed
from derive.readers.latex.meaning.products import columns
from derive.readers.latex.meaning.symbols import Symbols, abstracted, without_law
from derive.readers.latex.syntax.nodes import (
    NOTHING,
    Node,
    Range,
    bound_by,
    family,
    is_dots,
    is_plain,
    items,
    key,
    occurs,
    read_range,
    shape,
    span,
)
from derive.terms import FALSE, ONE, OO, TRUE, InputError, Term, having, join, make, opaque, variable
from derive.terms.ranges import attained

TRUTHS = {r"\text{true}": TRUE, r"\text{false}": FALSE}
_POSITIVE_INTEGERS = re.compile(r"\\mathbb\{N\}[_^]\{[*+]\}|\\mathbb\{[NZ]\}_\{(>0|\\ge ?1)\}")
_PROPERTIES = ("lipschitz", "smooth", "strongly_convex")


def statement(reader: Symbols, node: Node) -> Term:
    if node.kind in ("forall", "exists"):
        return _quantified(reader, node)
    if node.kind != "relation":
        return make(node.kind, *(_event(reader, part) for part in node.args))
    sign, (left, right, *subscript) = node.text, node.args
    if (found := probability.related(reader, sign, left, right)) is not None:
        return found
    if sign in _PROPERTIES:
        named = [reader.term(norm) for norm in subscript if norm.kind == "name"]
        if len(named) < len(subscript) and not reader.scope.declares(known.BARE_NORM):
            raise InputError("the norm is not declared", subscript[0].start)
        return norms.property_of(reader, sign, reader.term(left), reader.term(right), *named)
    if sign == r"\in" and right.kind == "big" and "argm" in right.args[0].text:
        best = _best(reader, left, right)
        return _relation(reader, sign, left, right, NOTHING) if best is None else best
    lefts = (left,) if any(map(is_dots, items(left))) else items(left)
    rights = items(right) if sign in known.INEQUALITIES and not any(map(is_dots, items(right))) else (right,)
    below = subscript[0] if subscript else NOTHING
    return join("and", [_relation(reader, sign, one, other, below) for one in lefts for other in rights])


def _best(reader: Symbols, left: Node, optimum: Node) -> Term | None:
    r"""That a point is in `\arg\min_{x \in K} f(x)`, which has the range of `\min_{x \in K} f(x)`."""
    operator, body = optimum.args
    is_least = "min" in operator.text
    extremum = reader.term(optimum._replace(args=(operator._replace(text=r"\min" if is_least else r"\max"), body)))
    if left.kind == "list" or extremum.op not in having("extremum") or len(bound_by(operator).variables) != 1:
        return None
    point, bound = reader.term(left), extremum.args[0].args[0]
    fits = (point.sort, point.dims) == (bound.sort, bound.dims) or not reader.guesses
    return attained("minimises" if is_least else "maximises", point, extremum) if fits else None


def as_choice(node: Node) -> Node:
    r"""What a hypothesis `p = \arg\min ...` says for certain: that p is one of the minimisers."""
    if node.kind in ("forall", "and"):
        return node._replace(args=tuple(map(as_choice, node.args)))
    right = node.args[1] if node.kind == "relation" and node.text in ("=", ":=", r"\gets") else NOTHING
    first = next((part for part in right.walk() if part.kind not in ("run", "sum")), NOTHING)
    return node._replace(text=r"\in") if first.kind == "operator" and "argm" in first.text else node


def _event(reader: Symbols, node: Node) -> Term:
    r"""In a document, words or a name may stand for a statement, as in \Pr(A \text{ and } B)."""
    term = reader.term(node)
    is_named = reader.guesses and node.kind in ("constant", "name", "call") and term.sort == "number"
    return opaque(r"#1 \text{ holds}", [term], "truth") if is_named else term


def together(reader: Symbols, listed: list[Term]) -> Term:
    """Statements with commas between them. `0 < a, b < 1` may put both letters between the bounds."""
    first, second = listed[0], listed[-1]
    if len(listed) == 2 and ({first.op, second.op} <= {"lt", "le"} or {first.op, second.op} <= {"gt", "ge"}):
        (low, one), (other, high) = first.args, second.args
        letters = one.op == other.op == "var" and one is not other and not low.op == high.op == "var"
        if letters and reader.choose("bounds", ["a comma divides two statements", "both letters have both bounds"]):
            return make("and", first, make(first.op, low, other), make(second.op, one, high), second)
    return make("and", *listed)


def _relation(reader: Symbols, sign: str, left: Node, right: Node, below: Node) -> Term:
    if sign in known.CONVERSES:
        sign, left, right = known.CONVERSES[sign], right, left
    found = None if below.text else sets.related(reader, sign, left, right)
    if (
        found := found if found is not None else norms.subgradient(reader, left, right) if sign == r"\in" else None
    ) is not None:
        return found
    if sign in (r"\in", r"\notin") and left.kind != "list":
        member = _one_of(reader, left, right) if right.text == r"\{ \}" else _interval(reader, left, right)
        if member is not None:
            return member if sign == r"\in" else make("not", member)
    if sign == r"\sim" and not below.text and (law := distributed(reader, left, right)) is not None:
        return law
    op = known.ORDERS.get(sign)
    if op in ("lesssim", "asymp") and below.args:
        fixed = [reader.term(name) for name in items(below.args[0])]
        if all(name.op == "var" for name in fixed):
            return make(op, reader.term(left), reader.term(right), *fixed)
    if op and not below.text and "list" not in (left.kind, right.kind):
        sides = columns([reader.value(left), reader.value(right)])
        if op == "eq" and reader.guesses and [side.sort for side in sides] == ["number", "truth"]:
            sides[1] = opaque(r"\{ #1 \}", [sides[1]])  # It names an event.
        sorts = {side.sort for side in sides}
        # In a document, an order between vectors or a curly one between numbers has some meaning of its author's.
        foreign = (
            sorts == {"number"} if op == "loewner" else op not in ("eq", "ne", "independent") and sorts != {"number"}
        )
        if not (foreign and reader.guesses and (len(sorts) == 1 or "number" in (left.kind, right.kind))):
            # In a document, an equation with cases is mostly a definition, and must stay an equation.
            return make(op, *sides) if reader.guesses else by_cases(make(op, *sides))
    term = reader.labelled(f"#1 {sign}", [reader.term(left), reader.term(right)], below, NOTHING, " #2")
    return opaque(term.name, term.args, "truth")


def _one_of(reader: Symbols, member: Node, listed: Node) -> Term | None:
    """Membership of a set of literals. In a document a bare letter may be a vector of them."""
    if listed.kind != "bracket" or (reader.guesses and not (member.kind == "name" and member.args[0].text)):
        return None
    nodes = items(listed.args[0])
    if any((node.args[0] if node.kind == "minus" else node).kind != "number" for node in nodes):
        return None
    point = reader.term(member)
    return join("or", [make("eq", point, reader.term(node)) for node in nodes]) if point.sort == "number" else None


def _interval(reader: Symbols, member: Node, interval: Node) -> Term | None:
    if interval.kind != "bracket" or interval.text not in ("( )", "[ ]", "( ]", "[ )"):
        return None
    terms = [reader.term(node) for node in (member, *items(interval.args[0]))]
    if len(terms) != 3 or any(term.sort != "number" for term in terms):
        return None
    point, low, high = terms
    above = make("le" if interval.text[0] == "[" else "lt", low, point)
    below = make("le" if interval.text[-1] == "]" else "lt", point, high)
    return join("and", [bound for bound, end in ((above, low), (below, high)) if OO not in end.walk()])


def _quantified(reader: Symbols, node: Node) -> Term:
    values, body = read_range(node.args[0]), node.args[1]
    if not values.variables:
        raise InputError("the quantifier names no variable", node.args[0].start)
    op = "forall" if node.kind == "forall" else "for_some"
    if reader.in_event and (found := _over_counted(reader, op, values, body)) is not None:
        return found
    condition = values.condition
    ranged = values.low is not None and values.high is not None
    listed = condition is not None and condition.kind == "relation" and span(condition.args[1]) is not None
    variables = {}
    for name in values.variables:
        counts = any(
            occurs(key(name), place) for part in body.walk() if part.kind == "name" for place in family(part)[1]
        )
        undeclared = not reader.scope.declares(key(name))
        if (found := sets.member(reader, name, membership(name, condition))) is not None:
            variables[key(name)] = found
            continue
        if undeclared and not (counts or listed or reader.guesses):
            raise reader.undeclared(name)
        kind = "integer" if listed or (counts and undeclared) else ""
        variables[key(name)] = reader.variable_over(name, None if counts else membership(name, condition), kind)
    if reader.in_event:
        variables = {name: without_law(each) for name, each in variables.items()}
        whole = (key(name) for name in values.variables if _is_positive_count(membership(name, condition)))
        variables |= {name: variable(name, "integer") for name in whole}
        condition = condition and _with_least_values(condition)
    bound = list(variables.values())
    is_opaque = node.kind == "exists" and reader.guesses is not None
    is_opaque &= not (reader.in_event or (ranged and reader.guesses and reader.guesses.random))
    with reader.binding(variables):
        term = reader.term(body)
        if ranged and all(each.kind.name == "integer" for each in bound) and not is_opaque:
            ends = [reader.term(end) for end in (values.low, values.high) if end]
        else:
            ends = []
            if condition and not is_whole_space(condition, bound):
                term = make("implies" if node.kind == "forall" else "and", reader.term(condition), term)
    if is_opaque:  # In a document it is mostly a constant, and the words say what that may depend on.
        names = ", ".join(each.name for each in bound)
        return opaque(rf"\exists {names}\colon #1", [abstracted(bound, term)], "truth")
    for each in reversed(bound):
        term = make(op, make("lambda", each, term), *ends)
    return term


def _over_counted(reader: Symbols, op: str, values: Range, body: Node) -> Term | None:
    r"""A quantifier over what the sums of its formula count: a set, or `t \le T` from where they start."""
    name, condition = values.variables[0], values.condition
    members, low = sets.counted_members(reader, values), ONE
    limits = reader.guesses.limits.get(key(name)) if reader.guesses and len(values.variables) == 1 else None
    if (
        limits
        and condition
        and condition.text == r"\le"
        and [*map(shape, condition.args)] == [shape(name), shape(limits[1])]
    ):
        place, low = variable(key(name), "integer"), reader.term(limits[0])
        members = sets.Enumeration(place, place, reader.term(limits[1]))
    if members is None:
        return None
    with reader.binding({key(name): members.member}):
        return make(op, make("lambda", members.place, reader.term(body)), low, members.last)


def _is_positive_count(relation: Node | None) -> bool:
    whole = relation.args[1] if relation and relation.kind == "relation" and relation.text == r"\in" else NOTHING
    return whole.kind == "name" and bool(_POSITIVE_INTEGERS.fullmatch(key(whole, whole=True)))


def _with_least_values(condition: Node) -> Node:
    r"""With `n \in \mathbb N^*` as `n \ge 1`, for a variable that is an integer."""
    if _is_positive_count(condition):
        return condition.having(1, Node("number", "1", (), condition.end, condition.end))._replace(text=r"\ge")
    is_joined = condition.kind in ("and", "list")
    return condition.with_args(tuple(map(_with_least_values, condition.args))) if is_joined else condition


def membership(name: Node, condition: Node | None) -> Node | None:
    r"""The relation in a binder's condition that has the name on its left, as `x \in K` and `x \to 0` do."""
    relations = [part for part in condition.walk() if part.kind == "relation"] if condition else []
    return next(
        (part for part in relations if any(is_plain(x) and key(x) == key(name) for x in items(part.args[0]))), None
    )


def is_whole_space(condition: Node, bound: list[Term]) -> bool:
    if condition.text != r"\in" or condition.args[1].kind != "name":
        return False
    space = condition.args[1]
    spaces = {r"\mathbb{R}": ("real", "vector", "matrix"), r"\mathbb{Z}": ("integer",), r"\mathbb{N}": ("natural",)}
    return all(each.kind.name in spaces.get(key(space), ()) for each in bound)
