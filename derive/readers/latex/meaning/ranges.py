r"""Operators over a condition, a region or a law: `\sup_{w \in K}`, `\int_A`, `\mathbb E_{x \sim P}`.

Each function returns None where the notation does not show what is bound, and the operator then stays opaque.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_letters

from derive.readers.latex import vocabulary as known
from derive.readers.latex.kinds.guesses import letter_of
from derive.readers.latex.meaning import sets
from derive.readers.latex.meaning.statements import is_whole_space, membership
from derive.readers.latex.meaning.symbols import Symbols, without_law
from derive.readers.latex.syntax.nodes import Node, Range, bound_by, is_plain, items, key, occurs, over, read_range
from derive.terms import ONE, RANDOM_KINDS, TRUE, InputError, Term, join, make, opaque, variable
from derive.terms.operators.ranges import UNSTATED
from derive.terms.operators.sets import is_finite_set
from derive.terms.ranges import between, restricted
from derive.terms.tree import VALUES

_INDICES = re.compile(r"([i-n]|\\ell)'*")
_GREEK = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
_LETTERS = {letter: ord(letter) for letter in ascii_letters} | {
    f"\\{x}": place for place, x in enumerate(_GREEK.split())
}
"""The place of each letter. Those of two alphabets are far apart."""


def _bound(reader: Symbols, name: Node, values: Node | None, kind: str = "") -> Term:
    return without_law(reader.variable_over(name, values, kind))


def is_explicit(reader: Symbols, bound: Sequence[Term], body: Term) -> bool:
    """Whether the body shows how it depends on the variables. If it has none, an undeclared symbol may hide them."""
    others = [free for free in body.free if free.sort in VALUES and free not in reader.bound.values()]
    hides = set(bound).isdisjoint(body.free) and any(free.name in reader.inferred for free in others)
    return body.sort in VALUES and all(each.sort in VALUES for each in bound) and not hides


def over_range(reader: Symbols, op: str, operator: Node, node: Node) -> Term | None:
    """An extremum or a sum. Several variables are bound one inside the other, if each has a condition of its own."""
    if (found := _range(operator)) is None:
        return None
    values, stated = found
    if op != "sum_over" and reader.in_event and (members := sets.counted_members(reader, values)):
        with reader.binding({key(values.variables[0]): members.member}):
            body = reader.term(node)
        return None if body.sort != "number" else between(op, make("lambda", members.place, body), ONE, members.last)
    variables = {key(name): _variable(reader, name, values, node) for name in values.variables}
    bound, ends = list(variables.values()), [reader.term(end) for end in (values.low, values.high) if end]
    with reader.binding(variables):
        body = reader.term(node)
        conditions = [
            c for part in stated if not is_whole_space(part, bound) for c in reader.term(part).flattened("and")
        ]
    is_separate = all(part.sort == "truth" and len(set(bound) & set(part.free)) == 1 for part in conditions)
    is_captured = any(each in end.free for each in bound for end in ends)
    # A constant is often added up over a finite set, as it is from 1 to n.
    is_count = op == "sum_over" and any(part.op == "in" and is_finite_set(part.args[1]) for part in conditions)
    is_shown = is_explicit(reader, bound, body) or (is_count and body.sort in VALUES)
    if is_captured or not (is_separate and is_shown and (op == "sum_over" or not body.dims)):
        return None
    for each in reversed(bound):
        own = [*([ends[0] <= each, each <= ends[1]] if ends else []), *(c for c in conditions if each in c.free)]
        body = restricted(op, each, body, join("and", own or [TRUE]))
    return body


def last_alone(reader: Symbols, operator: Node, body: Node) -> Node | None:
    r"""\min_{w, b, \xi \ge 0} as \min_{w, b} \min_{\xi \ge 0}. None if the condition is on every name."""
    below = operator.args[0]
    tree = below.args[0] if below.args and operator.text in known.EXTREMA else below
    names = items(tree.args[0]) if tree.kind == "relation" and not operator.args[1].text else ()
    if len(names) < 2 or not all(map(is_plain, names)):
        return None
    are_alike = all(_are_alike(*pair) for pair in pairwise(names))
    is_plain_bound = len(names) == 2 or tree.text == r"\in" or tree.args[1].kind == "number"
    if are_alike and (is_plain_bound or all(_INDICES.fullmatch(key(name)) for name in names)):
        return None
    options = [f"the condition below {operator.text} is on {which}" for which in ("every name", "the last name alone")]
    if reader.choose(f"condition {below.text}", options[:: 1 if are_alike else -1]) != are_alike:
        return None
    free = over("list", names[:-1], " ".join("," * (len(names) - 2))) if names[2:] else names[0]
    outer, inner = (operator.having(0, below.having(0, part)) for part in (free, tree.having(0, names[-1])))
    return over("big", [outer, over("big", [inner, body])])


def _are_alike(one: Node, other: Node) -> bool:
    """Whether two names are of one letter or of neighbouring ones, as x and x' or s and t are."""
    places = [_LETTERS.get(letter_of(name)) for name in (one, other)]
    return one.text == other.text or (
        places[0] is not None and places[1] is not None and abs(places[0] - places[1]) < 3
    )


def _range(operator: Node) -> tuple[Range, list[Node]] | None:
    """The variables, with both ends if they are listed from one to the other; and the conditions that remain."""
    values, (below, above) = bound_by(operator), operator.args
    tree = below.args[0]
    is_named_first = tree.kind == "list" and tree.text in (":", r"\mid", r"\suchthat") and len(tree.args) == 2
    is_chain = tree.kind == "and" and all(part.text in known.INEQUALITIES for part in tree.args)
    first, *rest = tree.args if is_named_first or (above.text and tree.kind in ("and", "list")) else (tree,)
    start = read_range(first)
    if start.low and not is_chain and (start.high or above.text):
        return (start._replace(high=start.high or above), rest) if start.variables == values.variables else None
    # A start with no end, as in `i = 1`, is no condition.
    if above.text or any(part.text == "=" and part.args[0] in values.variables for part in (first, *first.args)):
        return None
    return Range(values.variables, condition=tree), [
        part for part in (first, *rest) if values.condition and not is_plain(part)
    ]


def _variable(reader: Symbols, name: Node, values: Range, body: Node) -> Term:
    """A name that is not declared is an integer if it is a usual letter for one, or a subscript between two bounds."""
    if (found := sets.member(reader, name, membership(name, values.condition))) is not None:
        return found
    is_declared = reader.scope.declares(key(name))
    is_bounded = values.condition is not None and values.condition.kind == "and"
    counts = _INDICES.fullmatch(key(name)) or (is_bounded and _is_index(name, body))
    found = _bound(
        reader,
        name,
        membership(name, values.condition),
        "integer" if values.low or (counts and not is_declared) else "",
    )
    if reader.guesses and not (is_declared or values.low or (counts and is_bounded)):
        reader.inferred.setdefault(key(name), found.kind.name)
    return found


def _is_index(name: Node, body: Node) -> bool:
    return any(occurs(key(name), label) for part in body.walk() if part.kind == "name" for label in part.args[:2])


def over_region(reader: Symbols, node: Node) -> Term | None:
    """With no limits it may be an antiderivative, so its range depends on the variable as it is outside."""
    below, _, integrand, name = node.args
    bound = _bound(reader, name, below.args[0] if below.args else None)
    if below.text and not below.args:
        return None
    outside = [] if below.text else [reader.term(name)]
    try:
        with reader.binding({key(name): bound}):
            body = reader.term(integrand)
            region = reader.term(below) if below.text else None
    except InputError:
        return None
    if region is None:
        inner = variable(f"{bound.name}'", bound.kind) if bound in outside[0].free else bound
        condition = make("lambda", inner, opaque(UNSTATED, [inner, *outside], "truth"))
    elif region.sort != "truth" and bound in region.free:
        return None
    else:
        condition = make(
            "lambda", bound, region if region.sort == "truth" else opaque(r"#1 \in #2", [bound, region], "truth")
        )
    return make("integral_over", make("lambda", bound, body), condition) if is_explicit(reader, [bound], body) else None


def under_law(reader: Symbols, below: Node, node: Node, is_usual: bool) -> Term | None:
    """A subscript that all expectations share says nothing more, if its variable is known to be random."""
    tree = below.args[0] if below.args else below
    if (tree.kind, tree.text) != ("relation", r"\sim") or len(tree.args) != 2 or not is_plain(tree.args[0]):
        return None
    if is_usual and reader.new_variable(tree.args[0]).kind.name in RANDOM_KINDS:
        return None
    bound = _bound(reader, tree.args[0], tree)
    try:
        with reader.binding({key(tree.args[0]): bound}):
            body, law = reader.term(node), reader.term(tree.args[1])
    except InputError:
        return None
    is_read = is_explicit(reader, [bound], body) and law.sort != "truth"
    return restricted("expect_under", bound, body, law) if is_read else None
