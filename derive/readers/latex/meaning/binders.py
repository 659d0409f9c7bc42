r"""Operators that bind a variable: sums, products, extrema, limits, integrals and derivatives.

A sum over an undeclared set runs over the places 1 to |S| of an unknown list of its elements, so that it is linear and
monotone and no more is assumed. A sum with no limits runs from 1 to an unknown count, which all sums over that letter
share.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from derive.readers.latex.kinds.entries import compared_counters, counter_limits
from derive.readers.latex.meaning import measures, ranges, sets
from derive.readers.latex.meaning.products import Row, Value, as_term, columns
from derive.readers.latex.meaning.statements import membership
from derive.readers.latex.meaning.symbols import Symbols, abstracted, closed, shaped_like
from derive.readers.latex.syntax.nodes import (
    NOTHING,
    Node,
    Range,
    ascending,
    bound_by,
    components,
    family,
    is_plain,
    key,
    occurs,
    over,
    read_range,
    shape,
)
from derive.terms import (
    INTEGER_KINDS,
    ONE,
    OO,
    OPERATORS,
    RANDOM_KINDS,
    ZERO,
    InputError,
    Term,
    at,
    binding,
    having,
    limit_from,
    literal,
    make,
    number,
    opaque,
    substitute,
    variable,
)
from derive.terms.binding import fresh

_OVER_RANGES = {command: op for op in (*having("extremum"), "sum_over") for command in OPERATORS[op].latex}
UNREAD_DERIVATIVE = r"\frac{\partial}{\partial #2}(#1)"
_COUNTERS = re.compile(r"([i-nr-t]|\\ell|\\tau)'*")


def big(reader: Symbols, operator: Node, body: Node) -> Value:
    if reader.guesses and operator.text in (r"\sum", r"\max", r"\min") and not operator.args[1].text:
        operator = operator.having(0, reader.guesses.regions.get(operator.args[0].text, operator.args[0]))
    if (nested := ranges.last_alone(reader, operator, body)) is not None:
        return reader.value(nested)
    values, (below, above) = bound_by(operator), operator.args
    if (found_apart := _apart(reader, operator, body)) is not None:
        return found_apart
    if operator.text in (r"\sum", r"\prod") and values.variables:
        counted = values.low and (values.high or above.text)
        in_a_set = values.condition and values.condition.text == r"\in" and len(values.variables) == 1
        if values.condition and in_a_set and sets.member(reader, values.variables[0], values.condition) is not None:
            in_a_set = False  # The set is declared, so there is no need to list it.
        op = "sum" if operator.text == r"\sum" else "product"
        tree = values.condition or NOTHING
        if reader.guesses and not above.text and tree.text == r"\in" and components(tree.args[0]):
            return _over_tuples(reader, op, values.variables, reader.term(tree.args[1]), body)
        if not counted and not above.text and values.condition and _is_counting(reader, values.condition):
            return _between(reader, op, *ascending(values.condition), body)
        if counted or (not above.text and reader.guesses and (in_a_set or not values.condition)):
            return _summed(reader, op, values, above, body)
    if operator.text == r"\lim" and (limit := _limit(reader, values, body)):
        return limit
    if not values.variables:
        term = reader.term(body)
        return shaped_like(term, reader.labelled(operator.text, closed([term]), below, above, " #1"))
    counted_kind = "integer" if values.low and (values.high or above.text) else ""
    if operator.text in _OVER_RANGES and (
        found := ranges.over_range(reader, _OVER_RANGES[operator.text], operator, body)
    ):
        return found
    variables = {
        key(name): sets.member(reader, name, relation := membership(name, values.condition))
        or reader.variable_over(name, relation, counted_kind)
        for name in values.variables
    }
    bound = list(variables.values())
    with reader.binding(variables):
        # `w : P(w)` says no more than `P(w)`.
        tree = below.args[0]
        named_first = tree.kind == "list" and tree.text in (":", r"\mid", r"\suchthat") and is_plain(tree.args[0])
        parts = [reader.term(part) for part in (tree.args[1] if named_first else below, body)]
        parts += [reader.term(above)] if above.text else []
    template = operator.text + ("_{#1}^{#3} #2" if above.text else "_{#1} #2")
    like = bound[0] if "argm" in operator.text else parts[1]
    return shaped_like(like, opaque(template, [abstracted(bound, part) for part in parts]))


def _apart(reader: Symbols, operator: Node, body: Node) -> Value | None:
    r"""A sum or a product over i \ne j or i < j. Its ends, if it shows none, are those of the other sums."""
    below, above = operator.args
    tree, guesses = below.args[0] if below.args else NOTHING, reader.guesses
    if above.text and tree.kind in ("and", "list") and [part.text for part in tree.args] == ["=", r"\ne"]:
        start = read_range(tree.args[0])
        found = compared_counters(operator._replace(args=(below.having(0, tree.args[1]), NOTHING)))
        ends, inner = (start.low, above), [*start.variables]
    elif guesses and (found := compared_counters(operator)):
        names = found[::2]
        known = [guesses.limits[key(name)] for name in names if key(name) in guesses.limits]
        ends = known[0] if known and known[0] else (None, above)
        inner = [name for name in names if key(name) not in reader.bound and key(name) not in guesses.free_counters]
        inner = inner or [names[0]]
    elif found := compared_counters(operator):
        inner, limits = [*found[::2]], counter_limits([reader.formula])
        shown = [limits[key(name)] for name in inner if key(name) in limits]
        is_free = any(key(name) in reader.bound or reader.scope.declares(key(name)) for name in inner)
        if is_free or not shown or not shown[0] or len({each and tuple(map(shape, each)) for each in shown}) > 1:
            return None
        ends = shown[0]
    else:
        return None
    if not found or not ends[0] or not inner or key(inner[-1]) not in map(key, found[::2]):
        return None
    op, (low, high) = "sum" if operator.text == r"\sum" else "product", map(reader.term, (ends[0], ends[1]))
    is_left = key(inner[-1]) == key(found[0])
    counters = {key(name): reader.new_variable(name, "integer") for name in inner}
    counter = counters[key(inner[-1])]
    with reader.binding(counters):
        value, other = reader.value(body), reader.term(found[2] if is_left else found[0])
    if isinstance(value, Row):
        return None
    strict = found[1] in (r"\ne", "<", ">")
    lower = as_term(_total(op, counter, value, low, other - 1 if strict else other))
    upper = as_term(_total(op, counter, value, other + 1 if strict else other, high))
    if found[1] != r"\ne":
        total = lower if (found[1] in ("<", r"\le")) == is_left else upper
    elif op == "sum" and not any(part.op in ("div", "log") and counter in part.args[-1].free for part in value.walk()):
        total = as_term(_total(op, counter, value, low, high)) - substitute(value, {counter: other})
    else:
        total = lower + upper if op == "sum" else lower * upper
    return _total(op, counters[key(inner[0])], total, low, high) if inner[1:] else total


def _summed(reader: Symbols, op: str, values: Range, above: Node, body: Node) -> Value:
    name, *others = values.variables
    counter = meaning = reader.new_variable(name, "integer")
    if values.low:
        low, high = reader.term(values.low), reader.term(values.high or above)
    elif values.condition:
        low, (counter, meaning, high) = ONE, sets.listed(reader, name, reader.term(values.condition.args[1]))
    else:
        if not _COUNTERS.fullmatch(key(name)):
            # Only the usual letters count. Any other runs over values that need not be whole numbers.
            meaning = shaped_like(reader.new_variable(name), opaque(f"{{{key(name)}}}_{{(#1)}}", [counter]))
        if reader.depends(name):
            low, high = ONE, opaque(f"N_{{{name.text}}}(#1)", [reader.term(place) for place in family(name)[1]])
        else:
            low, high = ONE, variable(f"N_{{{key(name)}}}", "natural")
            reader.inferred[high.name] = "natural"
    with reader.binding({key(name): meaning}):
        value = (
            _summed(reader, op, values._replace(variables=tuple(others)), above, body) if others else reader.value(body)
        )
    return _total(op, counter, value, low, high)


def _over_tuples(reader: Symbols, op: str, names: Sequence[Node], members: Term, body: Node) -> Value:
    """Each name is one component of the member that stands at a place of the list."""
    counter = fresh("k", "integer", [*members.free, *(free for each in reader.bound.values() for free in each.free)])
    counter = variable(f"{counter.name}_{{{''.join(map(key, names))}}}", "integer")
    meanings = {
        key(name): shaped_like(reader.new_variable(name), opaque(f"#1_{{(#2),{place}}}", [members, counter]))
        for place, name in enumerate(names, 1)
    }
    with reader.binding(meanings):
        return _total(op, counter, reader.value(body), ONE, opaque("|#1|", [members]))


def _is_counting(reader: Symbols, condition: Node) -> bool:
    """Whether every name inside a chain counts. Of several, one that has a meaning already may be a fixed bound."""
    sides = ascending(condition)[0]
    names = [key(name) for name in sides[1:-1]]
    taken = len(names) > 1 and any(name in reader.bound or reader.scope.declares(name) for name in names)
    usual = not reader.guesses or all(map(_COUNTERS.fullmatch, names))
    apart = len(set(names)) == len(names) and not any(
        occurs(name, end) for name in names for end in (sides[0], sides[-1])
    )
    return bool(names) and usual and apart and not taken and "list" not in (sides[0].kind, sides[-1].kind)


def _between(reader: Symbols, op: str, sides: list[Node], strict: list[bool], body: Node) -> Value:
    """A sum or a product over the integers of a chain, the smallest outermost."""
    low, name, *rest = sides
    counter = reader.new_variable(name, "integer")
    first, last = _end(reader.term(low), 1, strict[0]), _end(reader.term(rest[-1]), -1, strict[-1])
    with reader.binding({key(name): counter}):
        value = _between(reader, op, sides[1:], strict[1:], body) if rest[1:] else reader.value(body)
    return _total(op, counter, value, first, last)


def _end(bound: Term, inwards: int, strict: bool) -> Term:
    """The integer nearest to a bound that satisfies it."""
    if bound is OO or bound is -OO:
        return bound
    if not _is_whole(bound):
        bound = make("floor" if (inwards > 0) == strict else "ceiling", bound)
    if not strict:
        return bound
    return number(bound.value + inwards) if bound.op == "num" else bound + 1 if inwards > 0 else bound - 1


def _is_whole(term: Term) -> bool:
    if term.op in ("add", "neg", "mul"):
        return all(map(_is_whole, term.args))
    return term.kind.name in INTEGER_KINDS if term.op == "var" else term.op == "num" and term.value.denominator == 1


def _total(op: str, counter: Term, value: Value, low: Term, high: Term) -> Value:
    (term,) = columns([value])
    function = make("lambda", counter, term)
    if op == "product" and term.sort != "number":
        return shaped_like(term, opaque(r"\prod_{#2}^{#3} #1", [function, low, high]))
    total = make(op, function, low, high)
    return Row(total) if isinstance(value, Row) else total


def _limit(reader: Symbols, values: Range, body: Node) -> Term | None:
    """The limit of a function of a real variable. That of a sequence, or of anything opaque, has no theory."""
    approach = values.condition
    if not approach or approach.text not in (r"\to", r"\downarrow", r"\searrow") or len(values.variables) != 1:
        return None
    target, sides = approach.args[1], "+" if approach.text != r"\to" else "+-"
    if target.kind == "script" and target.args[2].text in ("+", "-"):
        target, sides = target.having(2, NOTHING), target.args[2].text
    elif target.kind == "name" and target.args[1].text in ("+", "-"):
        target, sides = target.having(1, NOTHING), target.args[1].text
    bound, point = reader.new_variable(values.variables[0], "real"), reader.term(target)
    with reader.binding({key(values.variables[0]): bound}):
        term = reader.term(body)
    if point.sort != "number" or term.sort != "number":
        return None
    if any(
        part.op in ("index", "opaque", "sum", "product", "factorial") and bound in part.free for part in term.walk()
    ):
        return None
    if OO in point.walk() or (sides == "+-" and point is ZERO and _needs_positive(bound, term)):
        sides = "+"
    return limit_from(sides, make("lambda", bound, term), point)


def _needs_positive(x: Term, body: Term) -> bool:
    """Whether the body has a logarithm, a root or a real power of x, and so no values to the left of 0."""

    def is_real(power: Term) -> bool:
        return x in power.free or (literal(power) or Fraction(1)).denominator > 1

    return any(
        part.args[:1] == (x,) and (part.op in ("log", "sqrt") or (part.op == "pow" and is_real(part.args[1])))
        for part in body.walk()
    )


def integral(reader: Symbols, node: Node) -> Term:
    below, above, body, measure = node.args
    if below.args and below.args[0].text == "=" and above.text and shape(below.args[0].args[0]) == shape(measure):
        below = over("label", below.args[0].args[1:2], below.text.partition("=")[2])  # It names its variable again.
    if not is_plain(measure):
        if (found := measures.integral(reader, node)) is not None:
            return found
        parts = [reader.term(part) for part in (body, measure) if part is not NOTHING]
        return reader.labelled(node.text, closed(parts), below, above, " #1" + r" \,\mathrm{d}#2" * (len(parts) - 1))
    is_line = below.text == r"\mathbb{R}" and not above.text and reader.new_variable(measure).sort == "number"
    definite = bool(below.text and above.text or is_line) and node.text == r"\int"
    if not above.text and not definite and node.text != r"\oint" and (found := ranges.over_region(reader, node)):
        return found
    bound = reader.variable_over(measure, below.args[0] if below.args else None, "real" if definite else "")
    with reader.binding({key(measure): bound}):
        term = reader.term(body)
    function = make("lambda", bound, term)
    if definite and term.sort == "number":
        return make("integral", function, *((-OO, OO) if is_line else map(reader.term, (below, above))))
    # With no limits it may be an antiderivative, which still depends on the variable.
    parts = [function, make("lambda", bound, bound), *[reader.term(measure)] * (not below.text)]
    return shaped_like(term, reader.labelled(node.text, parts, below, above, r" #1 \,\mathrm{d}#2"))


def derivative(reader: Symbols, body: Node, name: Node) -> Term:
    if name.args[2].text:  # It is by a variance.
        root = name.having(2, NOTHING)
        return derivative(reader, body, root) / (2 * reader.term(root))
    point, term = reader.term(name), reader.term(body)
    if point.op == "entry" and (whole := point.args[0]).op == "var" and whole.kind.name not in RANDOM_KINDS:
        if term.sort == "function" and whole.sort == "vector":
            return make("entry", make("grad", term, whole), *point.args[1:])
        if term.sort == "number" and whole in term.free and whole.kind.name in ("vector", "matrix"):
            return make("entry", binding.gradient(term, whole), *point.args[1:])
    real = point.op == "var" and point.kind.name in ("real", "positive", "nonnegative")
    is_array = point.op == "var" and point.sort in ("vector", "matrix") and point.kind.name not in RANDOM_KINDS
    if is_array and term.sort == "number" and point in term.free:
        return binding.gradient(term, point)
    # In dy/dx, y depends on x though it does not show it.
    if (
        real
        and term.sort == "number"
        and (point in term.free or not term.free or not (reader.guesses or is_plain(body)))
    ):
        return make("diff", make("lambda", point, term), point)
    derived = opaque(UNREAD_DERIVATIVE, closed([term, point]))
    return shaped_like(term if point.sort == "number" else point, derived)


def slashed_derivative(reader: Symbols, top: Node, bottom: Node) -> Term | None:
    r"""`\partial f/\partial x`, which is no quotient."""
    heads = [side.args[0] if side.kind == "apply" else NOTHING for side in (top, bottom)]
    is_partial = all(head.text == r"\partial" and not head.args[0].text + head.args[1].text for head in heads)
    return derivative(reader, top.args[1], bottom.args[1]) if is_partial and is_plain(bottom.args[1]) else None


def gradient(reader: Symbols, operator: Node, argument: Node) -> Term:
    (below, above), term = operator.args, reader.term(argument)
    called = term.op == "call" and argument.kind == "call"
    whole = called and (not below.text or (below.args and shape(below.args[0]) == shape(argument.args[1].args[0])))
    if operator.text == r"\nabla" and whole and not above.text:
        return make("grad", *term.args)
    if not above.text and below.args and is_plain(below.args[0]) and occurs(key(below.args[0]), argument):
        with suppress(InputError):
            if (found := derivative(reader, argument, below.args[0])).op != "opaque":
                return found
    if term.op == "opaque" and argument.kind == "call" and not below.text:
        derived = opaque(f"{operator.text}{f'^{{{above.text}}}' * bool(above.text)} {term.name}", term.args)
    else:
        derived = reader.labelled(operator.text, closed([term]), below, above, " #1")
    if operator.text == r"\nabla":
        return reader.shaped(derived.name, derived.args, "matrix" if above.text == "2" else "vector")
    return derived


def evaluated(reader: Symbols, bar: Node, body: Node) -> Term:
    """A formula followed by a bar with a point or two."""
    below, above = bar.args
    point = below.args[0] if below.args else NOTHING
    if point.text == "=" and is_plain(point.args[0]) and not above.text:
        bound = reader.new_variable(point.args[0])
        with reader.binding({key(point.args[0]): bound}):
            term = reader.term(body)
        if term.op == "diff":
            return at(make("lambda", bound, term), reader.term(point.args[1]))
    if (difference := difference_of_ends(reader, body, below, above)) is not None:
        return difference
    term = reader.term(body)
    return shaped_like(term, reader.labelled(r"\left.(#1)\right|", closed([term]), below, above))


def difference_of_ends(reader: Symbols, body: Node, below: Node, above: Node) -> Term | None:
    """[F]_{t=a}^{b} is F at b less F at a. None if the variable is unclear, or if F may have only a limit at an end."""
    if not below.args or not above.args:
        return None
    ends = [below.args[0], above.args[0]]
    named = [end.args[0] for end in ends if (end.kind, end.text) == ("relation", "=") and is_plain(end.args[0])]
    letters = {key(part): part for part in body.walk() if part.kind == "name" and part.text not in ("e", r"\pi")}
    if not named and body.kind != "name" and list(letters) in (["x"], ["t"], [r"\theta"]):
        named = [part.having(2, NOTHING) for part in letters.values()]
    if not named and reader.guesses and body.kind != "name":
        named = [name for spelling, name in reader.guesses.measures.items() if occurs(spelling, body)]
    if not named and reader.guesses and body.kind != "name" and "x" in letters:
        named = [] if any(occurs("x", end) for end in ends) else [letters["x"].having(2, NOTHING)]
    if len(set(map(key, named))) != 1 or not occurs(key(named[0]), body):
        return None
    low, high = (reader.term(end.args[1] if end.kind == "relation" else end) for end in ends)
    bound = reader.new_variable(named[0])
    with reader.binding({key(named[0]): bound}):
        term = reader.term(body)
    singular = [part.args[part.op == "div"] for part in term.walk() if part.op in ("div", "log", "tan")]
    singular += [part.args[0] for part in term.walk() if part.op == "pow" and part.args[1].op != "num"]
    if (
        term.sort != "number"
        or bound.sort != "number"
        or (ZERO in (low, high) and any(bound in each.free for each in singular))
    ):
        return None
    function = make("lambda", bound, term)
    first, last = (make("limit", function, end) if OO in end.walk() else at(function, end) for end in (low, high))
    return last - first
