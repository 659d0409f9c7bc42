r"""The syntax tree of a formula, and what can be told from it without kinds.

| kind | text | args |
|---|---|---|
| number, constant | as typed | none |
| name | the letter or word, with its font and accents | labels: subscript, mark (`*`, `'`, `(i)`), power |
| label, word | the spelling of a script; a word, such as OLS, holds no index | its tree, if it is a formula |
| script | | a base that is no name, its subscript and its superscript |
| operator | such as \sum, \log | subscript, superscript |
| bracket | opening and closing, with a space between | what is inside |
| list | the separators, with spaces between | the items |
| sum, minus, frac, binom, sqrt, root, factorial | | the parts |
| run | | what stands side by side: factors, operators, and `sign`s for times and slash |
| opaque | a template with #1, #2, ... | the parts |
| integral | the sign | subscript, superscript, integrand, what follows the d |
| relation | the sign | two sides, then the sign's subscript if it has one |
| and, or, not, implies, iff | | statements |
| forall, exists | | the range, the statement |

Phrasing then turns each run into a `product` of factors, among them `call` (a name, a bracket), `apply` and `big`
(an operator, its argument) and `derivative` (a body, the variable).
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from derive.readers.latex import vocabulary as known


class Node(NamedTuple):
    kind: str
    text: str
    args: tuple[Node, ...]
    start: int
    end: int

    def walk(self) -> Iterator[Node]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            if args := node.args:
                # The letters of a word in a name are no names.
                stack += args[:0:-1] if args[0].kind == "word" and node.kind == "name" else args[::-1]

    def having(self, place: int, arg: Node) -> Node:
        return self.with_args((*self.args[:place], arg, *self.args[place + 1 :]))

    def with_args(self, args: tuple[Node, ...]) -> Node:
        return Node(self.kind, self.text, args, self.start, self.end)


class _Absent(Node):
    """The part that a node lacks. It is tested by identity, which must survive the way to a worker."""

    __slots__ = ()

    def __reduce__(self) -> str | tuple[object, ...]:
        return "NOTHING" if self is NOTHING else (Node, tuple(self))


NOTHING: Node = _Absent("label", "", (), 0, 0)
STATEMENTS = ("relation", "and", "or", "not", "implies", "iff", "forall", "exists")
"""The kinds of node that are true or false."""
OF_A_FORMULA = "(#1)"
"""How the name of a value such as (TV)(s) starts."""
SLOT = r"\cdot"
TRANSPOSES = (r"\top", "T", r"\mathsf{T}", r"-\top", "-T")


def over(kind: str, args: list[Node] | tuple[Node, ...], text: str = "") -> Node:
    """A node that spans its parts."""
    placed = [arg for arg in args if arg is not NOTHING]
    return Node(kind, text, tuple(args), min(arg.start for arg in placed), max(arg.end for arg in placed))


def value_at(function: Node, points: tuple[Node, ...], start: int, end: int) -> Node:
    """A formula that is applied to arguments, as one opaque node."""
    slots = ", ".join(f"#{count + 2}" for count in range(len(points)))
    return Node("opaque", f"{OF_A_FORMULA}({slots})", (function, *points), start, end)


def shape(node: Node) -> str:
    """Equal for two nodes exactly when they are typed alike, places aside."""
    return " ".join(f"{key(p) if p.kind == 'name' else p.text}:{p.kind}:{len(p.args)}" for p in node.walk())


def items(node: Node) -> tuple[Node, ...]:
    """The items of a list with commas, or else the node alone."""
    return node.args if node.kind == "list" and set(node.text.split()) == {","} else (node,)


def is_plain(node: Node) -> bool:
    """Whether it is a name with no power."""
    return node.kind == "name" and not node.args[2].text


def is_round(node: Node) -> bool:
    return node.kind == "bracket" and node.text == "( )"


def components(node: Node) -> tuple[Node, ...]:
    """The names of a tuple such as (i, j)."""
    parts = items(node.args[0]) if is_round(node) else ()
    return parts if parts[1:] and all(map(is_plain, parts)) else ()


def is_dots(node: Node) -> bool:
    return node.kind == "constant" and node.text == r"\dots"


def bracket_in(item: Node) -> Node | None:
    """The item without its scripts, if that is a round, square or curly bracket."""
    while item.kind in ("script", "factorial"):
        item = item.args[0]
    return item if item.kind == "bracket" and item.text[:2] in ("( ", "[ ", r"\{") else None


def as_increment(sign: Node, name: Node) -> Node | None:
    r"""\Delta x or \delta x as one name."""
    if sign.kind == name.kind == "name" and key(sign, whole=True) in (r"\Delta", r"\delta"):
        return name._replace(text=f"{sign.text} {name.text}", start=sign.start)
    return None


@lru_cache(maxsize=4096)
def _written(stem: str, below: str, mark: str) -> str:
    stem, above = stem.replace(r"\operatorname", r"\mathrm"), mark.lstrip("'")
    return stem + (f"_{{{below}}}" if below else "") + mark.removesuffix(above) + (f"^{{{above}}}" if above else "")


def key(name: Node, whole: bool = False) -> str:
    """The canonical spelling of a name; with `whole`, its power is taken as a part of it."""
    below, mark, power = name.args
    return _written(name.text, below.text, mark.text + power.text if whole else mark.text)


def indices(label: Node) -> tuple[Node, ...]:
    """What a subscript counts by: i and j in `ij` or `i,j`, but one product in `2k`."""
    if not label.args or label.kind == "word":
        return ()
    tree = label.args[0]
    if tree.kind in ("run", "product") and all(part.kind in ("name", "number") for part in tree.args):
        first = tree.args[0]
        if first.kind == "name" or first.text in ("0", "1"):
            return tree.args
    return items(tree)


def family(name: Node, whole: bool = False) -> tuple[str, tuple[Node, ...]]:
    r"""The name with a slot for each index, such as x_{\cdot,\cdot}, and those indices."""
    below, mark, power = name.args
    if not (below.args or mark.args or whole):
        return key(name), ()
    lower, upper, last = indices(below), indices(mark), indices(power) if whole else ()
    above = re.sub(r"\(.*\)", lambda _: f"({','.join([SLOT] * len(upper))})", mark.text) if upper else mark.text
    places = ",".join([SLOT] * len(lower))
    if [index.text for index in lower] in (["(#1)"], ["[#1]"]):
        places, lower = lower[0].text.replace("#1", SLOT), lower[0].args
    pattern = _written(name.text, places or below.text, above + ",".join([SLOT] * len(last)))
    return pattern, (*lower, *upper, *last)


def names(node: Node) -> set[str]:
    """The canonical names in a tree, and their stems: x_t gives x_{t}, x and t."""
    return {text for part in node.walk() if part.kind == "name" for text in (key(part), part.text)}


class Range(NamedTuple):
    """The variables that an operator or a quantifier binds, and the values that they take."""

    variables: tuple[Node, ...] = ()
    low: Node | None = None
    high: Node | None = None
    condition: Node | None = None
    """All that was written, where it says more than the variables. `low` and `high`, if both given, say as much."""


def read_range(tree: Node) -> Range:
    r"""`i`, `i=1`, `i,j \in [n]`, `1 \le i \le n`, `t=1,\dots,T`, `w \in K`, or any condition on a first name."""
    if all(is_plain(item) for item in items(tree)):
        return Range(items(tree))
    if tree.kind == "relation" and tree.text in (r"\ge", ">") and tree.args[0].kind == "number":
        return read_range(tree._replace(text=r"\le", args=tree.args[1::-1]))._replace(condition=tree)
    if tree.kind == "relation" and (parts := components(tree.args[0])):
        return Range(parts, condition=tree)
    if tree.kind == "relation" and all(is_plain(item) for item in items(tree.args[0])):
        variables, values = items(tree.args[0]), tree.args[1]
        ends = span(values) if tree.text in ("=", r"\in") else None
        low, high = ends or (values if tree.text == "=" else None, None)
        return Range(variables, low, high, tree)
    if tree.kind == "and" and [part.text for part in tree.args] == [r"\le", r"\le"]:
        (low, middle), (again, high) = tree.args[0].args[:2], tree.args[1].args[:2]
        if middle == again and all(is_plain(item) for item in items(middle)):
            return Range(items(middle), low, high, tree)
    if sides := ascending(tree)[0]:
        return Range(tuple(sides[1:-1]), condition=tree)
    if tree.kind in ("list", "and") and all(read_range(part).variables for part in tree.args):
        parts = tree.args[:1] if tree.text.startswith((":", r"\mid", r"\suchthat")) else tree.args
        # A further condition, such as f(i) > 0, binds nothing.
        parts = (
            parts[0],
            *(part for part in parts[1:] if all(map(is_plain, items((part.args or (part,))[0]))) or is_plain(part)),
        )
        found = {key(name): name for part in parts for name in read_range(part).variables}
        return Range(tuple(found.values()), condition=tree)
    return _constrained(tree)


def ascending(tree: Node) -> tuple[list[Node], list[bool]]:
    r"""The sides of a chain of names between two ends, as in `1 \le i < j \le n`, and which links are strict."""
    signs = {link.text for link in tree.args}
    if tree.kind != "and" or not (signs <= {"<", r"\le"} or signs <= {">", r"\ge"}):
        return [], []
    sides = [tree.args[0].args[0], *(link.args[1] for link in tree.args)]
    if any(link.args[0] != side for link, side in zip(tree.args, sides, strict=False)):
        return [], []
    order = 1 if signs <= {"<", r"\le"} else -1
    strict = [link.text in "<>" for link in tree.args]
    return (sides[::order], strict[::order]) if all(map(is_plain, sides[1:-1])) else ([], [])


def _constrained(tree: Node) -> Range:
    """In a constraint such as Xw = Y, the unknown is the first small letter."""
    every = unknowns(tree)
    return Range(tuple([*filter(is_small, every), *every][:1]), condition=tree)


def unknowns(tree: Node) -> list[Node]:
    return [part.having(2, NOTHING) for part in tree.walk() if part.kind == "name"]


def is_small(name: Node) -> bool:
    return re.sub(r"\\\w+\{|[\\}]", "", name.text).islower()


def span(values: Node) -> tuple[Node, Node] | None:
    r"""The ends of `[n]`, `1,\dots,n` or `\{1,2,\dots,n\}`."""
    if values.kind == "bracket" and values.text == "[ ]" and values.args[0].kind != "list":
        return Node("number", "1", (), values.start, values.start), values.args[0]
    listed = items(values.args[0] if values.kind == "bracket" and values.text == r"\{ \}" else values)
    if len(listed) < 3 or not is_dots(listed[-2]):
        return None
    firsts = [int(item.text) if item.text.isdigit() and item.kind == "number" else None for item in listed[:-2]]
    counted = firsts[0] is not None and firsts == list(range(firsts[0], firsts[0] + len(firsts)))
    return (listed[0], listed[-1]) if len(firsts) == 1 or counted else None


def bound_by(operator: Node) -> Range:
    if operator.kind != "operator" or operator.text not in known.BIG_OPERATORS or not operator.args[0].args:
        return Range()
    tree = operator.args[0].args[0]
    counted = operator.args[1].text or (tree.kind == "relation" and span(tree.args[1]))
    if operator.text in known.EXTREMA and (tree.kind, tree.text) == ("relation", "=") and not counted:
        return _constrained(tree)
    juxtaposed = indices(operator.args[0])
    return Range(juxtaposed) if juxtaposed and all(map(is_plain, juxtaposed)) else read_range(tree)


def binds(operator: Node, name: str) -> bool:
    return any(key(variable) == name for variable in bound_by(operator).variables)


def occurs(name: str, node: Node) -> bool:
    """Whether the name occurs in the tree outside every operator that binds it anew."""
    if node.kind == "name":
        below, mark, power = node.args
        return key(node) == name or any(occurs(name, part) for part in (*indices(below), *indices(mark), power))
    if node.kind == "integral" and is_plain(node.args[3]) and key(node.args[3]) == name:
        return any(occurs(name, limit) for limit in node.args[:2])
    for part in node.args:
        if binds(part, name):
            return occurs(name, part.args[1])
        if occurs(name, part):
            return True
    return False


def slots(listing: Node, of_a_set: bool = False) -> str:
    """A list as a template. In a set, a bar and a colon mean the same."""
    signs = listing.text.replace(r"\suchthat", ":").replace(r"\mid", ":" if of_a_set else r"\mid").split()
    separators = [sign if sign in ",;" else " " + sign for sign in signs]
    return "#1" + "".join(f"{sign} #{count}" for count, sign in enumerate(separators, 2))
