r"""What a document's formulas show of its arrays and its ranges: whether |A| is a determinant, how far i runs."""

import re
from collections.abc import Callable, Iterator, Sequence

from derive.readers.latex.kinds.guesses import Guesses, table_sort
from derive.readers.latex.syntax.nodes import Node, bound_by, is_plain, items, key, occurs

_COMPARISONS = (r"\ne", "<", ">", r"\le", r"\ge")
_SPACE = re.compile(r"\\mathcal\{[ASXYZ]\}|\\Omega")
_COUNTER = re.compile(r"([i-ls-t]|\\ell)'*")


def _barred(tree: Node) -> Iterator[Node]:
    """What stands between single bars."""
    for node in tree.walk():
        if (node.kind, node.text) == ("bracket", "| |") and node.args[0].text != "| |":
            yield node.args[0]


def under_logarithm(tree: Node) -> Iterator[Node]:
    """What stands between single bars, under a logarithm or a root."""
    for node in tree.walk():
        is_root = node.kind == "sqrt" or (node.kind == "script" and re.search(r"/2|\}\{2\}", node.args[2].text))
        if is_root or (node.kind == "apply" and node.args[0].text == r"\log"):
            yield from _barred(node)


def bars_are_determinants(trees: Sequence[Node], sort_of: Callable[[Node], str | None]) -> bool:
    """They are where a matrix has them in an equation or under a logarithm, unless vectors have them too."""
    if any(sort_of(inside) == "vector" for tree in trees for inside in _barred(tree)):
        return False
    telling = (inside for tree in trees for inside in (_barred if tree.text == "=" else under_logarithm)(tree))
    return any(sort_of(inside) == "matrix" or table_sort(inside.text) for inside in telling)


def compared_counters(operator: Node) -> tuple[Node, str, Node] | None:
    r"""The i, the sign and the j of \sum_{i \ne j} or \prod_{i < j}."""
    below = operator.args[0] if operator.kind == "operator" and operator.text in (r"\sum", r"\prod") else None
    tree = below.args[0] if below and below.args and not operator.args[1].text else None
    if tree is None or tree.kind != "relation" or tree.text not in _COMPARISONS:
        return None
    one, other = tree.args[:2]
    counts = all(is_plain(name) and _COUNTER.fullmatch(key(name)) for name in (one, other))
    return (one, tree.text, other) if counts else None


def _find_regions(own: Sequence[Node], around: Sequence[Node], guesses: Guesses) -> None:
    r"""Authors write \sum_s for \sum_{s \in \mathcal S}, once they have said which set it is."""
    ranges: dict[str, dict[str, Node]] = {}
    ours = {key(part) for tree in own for part in _called_in(tree)}
    around = [tree for tree in around if not ours or ours & {*map(key, _called_in(tree))}]
    for trees in (own, around):
        for below in (node.args[0] for tree in trees for node in tree.walk() if _is_over_a_set(node)):
            name, region = below.args[0].args[:2]
            ranges.setdefault(key(name), {}).update({key(region): below} | ({"": below} if trees is own else {}))
    for letter, found in ranges.items():
        guesses.listed |= found.keys()
        is_member = not _COUNTER.fullmatch(letter) or rf"\mathcal{{{letter[0].upper()}}}" in found
        if len(found) == 1 and _SPACE.fullmatch(next(iter(found))) and is_member:
            guesses.regions[letter] = next(iter(found.values()))


def _called_in(tree: Node) -> Iterator[Node]:
    """Other functions may have another domain, though their argument has the same letter."""
    return (part.args[0] for part in tree.walk() if part.kind == "call" and part.args[0].kind == "name")


def _is_over_a_set(operator: Node) -> bool:
    if operator.kind != "operator" or operator.text not in (r"\sum", r"\max", r"\min") or not operator.args[0].args:
        return False
    tree = operator.args[0].args[0]
    return (tree.kind, tree.text) == ("relation", r"\in") and all(map(is_plain, tree.args[:2]))


def _is_free(name: str, tree: Node) -> bool:
    """Whether it occurs outside every sum that binds it, or that compares it with another counter."""
    if tree.kind == "big" and (found := compared_counters(tree.args[0])) and name in map(key, found[::2]):
        return False
    if not any(part.kind == "big" for part in tree.walk()) or tree.kind == "name":
        return occurs(name, tree)
    return occurs(name, tree) and any(_is_free(name, part) for part in tree.args)


def summed_sets(tree: Node) -> set[str]:
    """The sets that its sums run over, whose members can therefore be counted."""
    sums = (node for node in tree.walk() if node.text == r"\sum" and _is_over_a_set(node))
    return {key(node.args[0].args[0].args[1]) for node in sums}


def counter_limits(trees: Sequence[Node]) -> dict[str, tuple[Node, Node] | None]:
    """The ends of the sums and products over each counter, if they all have the same."""
    found: dict[str, dict[tuple[str, str], tuple[Node, Node]]] = {}
    for node in (node for tree in trees for node in tree.walk()):
        if node.kind == "operator" and node.text in (r"\sum", r"\prod") and (values := bound_by(node)).low:
            high = values.high or next(iter(node.args[1].args), None)
            for name in values.variables if high and values.low.kind == "number" and len(items(high)) == 1 else ():
                assert high
                found.setdefault(key(name), {})[values.low.text, node.args[1].text or high.text] = values.low, high
    return {counter: next(iter(ends.values())) if len(ends) == 1 else None for counter, ends in found.items()}


def find_ranges(own: Sequence[Node], around: Sequence[Node], guesses: Guesses) -> None:
    """The variables of the integrals, the limits that the sums give each counter, and the counters that stand free."""
    for node in (node for tree in own for node in tree.walk() if node.kind == "integral" and is_plain(node.args[3])):
        guesses.measures.setdefault(key(node.args[3]), node.args[3])
    guesses.limits = counter_limits(around) | counter_limits(own) | guesses.limits
    _find_regions(own, around, guesses)
    pairs = [pair for tree in own for node in tree.walk() if (pair := compared_counters(node))]
    names = {key(name) for pair in pairs for name in pair[::2]}
    guesses.free_counters = {name for name in names if any(_is_free(name, tree) for tree in own)}
