"""A reading of two formulas that takes no more for granted than the text gives.

The reader takes a symbol for a real number unless something shows otherwise, and gives each notation its commonest
meaning. That would make AB the same as BA. Here whatever may mean something else becomes opaque, and is then the same
only as its like.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, groupby, pairwise, product

from derive.paper.diff.fingerprints import UNCOMPUTED, stem, stem_of
from derive.paper.diff.symbols import Said
from derive.paper.model.language.phrases import Nature
from derive.readers.latex import Node, Scope, parse, readings
from derive.readers.latex.kinds.guesses import guess_key, is_capital
from derive.readers.latex.syntax.nodes import NOTHING, bracket_in, indices, is_plain, items, key, occurs, over, shape
from derive.terms import ONE, InputError, LimitError, Term, join, literal, make, opaque, rebuild

_CONSTANTS = re.compile(r"[a-cknmCLNT]|\\(alpha|beta|gamma|eta|lambda|rho|sigma|mu|kappa|pi)")
"""The letters that are constants by custom, when they have no index."""
_VECTORS = re.compile(r"[u-z]")
_REAL_ONLY = ("abs", "log", "sqrt", "inner", "transpose", "min", "max")
_TERMS = 64
_PROBE = Node("label", r"\aleph", (Node("name", r"\aleph", (NOTHING,) * 3, 0, 0),), 0, 0)

Monomial = tuple[tuple[Term, ...], tuple[tuple[Term, int], ...]]
"""The factors that commute with everything, and the powers of the others in their order."""


class Caution:
    """`shaped` are the stems that the wider context makes vectors or matrices."""

    def __init__(self, trees: Sequence[Node], around: Sequence[Node], said: Said, shaped: set[str]) -> None:
        self.said = said
        self.names = [name for tree in trees for name in tree.walk() if name.kind == "name"]
        numbers = {name for tree in (*trees, *around) for name in _numbers(tree, False)}
        self.complex = {name for name, natures in said.natures.items() if Nature.COMPLEX in natures}
        self.complex |= {"i", r"\mathrm{i}"} if _has_imaginary_unit(self.names, trees) else set()
        self.ordered = {name for name in shaped if not said.declared.declares(name)}
        """The stems of the symbols that may not commute with each other."""
        self.numbers = set()
        for name in self.names:
            own = stem_of(key(name))
            natures = said.natures.get(own, set())
            if Nature.NONCOMMUTING in natures:
                self.ordered.add(own)
            elif Nature.NUMBER in natures or own in numbers:
                self.numbers.add(own)
            elif Nature.UNKNOWN in natures or (is_capital(name) and not _is_called(name, trees)):
                self.ordered.add(own)
        self.numbers -= self.ordered
        # Beside a capital of unknown nature, the x in Ax may be a vector.
        self.operands = {
            stem_of(key(right))
            for left, right in _neighbours(trees)
            if stem_of(key(left)) in self.ordered and _VECTORS.fullmatch(right.text) and right.text not in self.numbers
        }

    def matrices(self, trees: Sequence[Node], scope: Scope) -> list[Node]:
        """Statements that make a matrix of each doubtful factor beside a vector or a matrix.

        As a number it would lose its place in the product.
        """
        found: dict[str, Node] = {}
        for run in (node for tree in trees for node in tree.walk() if node.kind == "run"):
            factors = [name for part in run.args for name in _factors(part)]
            if any(sort_of(name, scope) in ("vector", "matrix") for name in factors):
                said = [
                    name for name in factors if Nature.NONCOMMUTING in self.said.natures.get(stem_of(key(name)), ())
                ]
                doubtful = [name for name in factors if self.is_doubtful(name, scope)]
                found |= {key(name): name for name in (*doubtful, *said) if doubtful}
        space = parse(r"\mathbb{R}^{n \times n}")
        return [over("relation", [name.having(2, NOTHING), space], r"\in") for name in found.values()]

    def orders(self, tree: Node) -> set[tuple[str, str]]:
        """Which of the factors that may not commute stand before which."""
        runs = (
            [key(name) for part in node.args for name in _factors(part)] for node in tree.walk() if node.kind == "run"
        )
        return {pair for run in runs for pair in combinations(run, 2) if set(map(stem_of, pair)) <= self.ordered}

    def is_doubtful(self, name: Node, scope: Scope) -> bool:
        entry = len(indices(name.args[0])) == 2
        return stem_of(key(name)) in self.ordered and sort_of(name, scope) == "number" and not entry

    def keep_uses(self, trees: Sequence[Node], scope: Scope) -> None:
        """A symbol that is random or a function in either formula is so in both, unless it is known for a constant."""
        assert scope.guesses
        for tree in trees:
            lone = scope.infer([tree])
            alone = lone.guesses
            assert alone
            for name, item in _neighbours([tree]):
                said = self.said.natures.get(stem_of(key(name)), set())
                if bracket_in(item) and (Nature.FUNCTION in said or (not said and lone.is_called(name, item)[0])):
                    scope.guesses.called.add(key(name))
            for name in self.names:
                own = stem_of(key(name))
                constant = own in self.said.bounds or _CONSTANTS.fullmatch(key(name))
                if guess_key(name, alone) in alone.random and not constant:
                    scope.guesses.random.add(guess_key(name, scope.guesses))

    def tree(self, node: Node, scope: Scope, parent: Node | None = None) -> Node:
        """The tree with each notation that has another usual meaning made opaque."""
        exponent = node.kind == "label" and parent and parent.kind == "name" and parent.text in ("e", r"\mathrm{e}")
        inner = node._replace(kind="script") if exponent else node
        node = node._replace(args=tuple(self.tree(arg, scope, inner) for arg in node.args))
        if node.kind == "run":
            for place, part in enumerate(node.args[1:-1], 1):
                if part.text in (r"\times", "*") and not self.is_product(
                    node.args[place - 1], node.args[place + 1], parent
                ):
                    sides = [_run(node.args[:place]), self.tree(_run(node.args[place + 1 :]), scope, parent)]
                    return over("opaque", sides, f"#1 {part.text} #2")
        elif node.kind == "script" and node.args[0].text == r"\| \|" and node.args[1].text:
            inside = node.args[0].args[0]
            with suppress(InputError):
                if readings(inside, scope)[0].term.sort == "number":
                    norm = over("opaque", [inside], rf"\|#1\|_{{{node.args[1].text}}}")
                    return node._replace(args=(norm, NOTHING, node.args[2]))
        elif (
            node.text == r"\| \|"
            and self.said.any_norm
            and not (parent and parent.kind == "script" and parent.args[1].text)
        ):
            return over("opaque", node.args, r"\|#1\|")
        elif node.kind == "opaque" and r"\wedge" in node.text and any(map(_is_differential, node.args)):
            return node._replace(text=f"({node.text})")
        elif node.kind == "bracket" and _is_no_grouping(node, parent):
            parts = items(node.args[0])
            slots = ", ".join(f"#{count}" for count in range(1, len(parts) + 1))
            return node._replace(kind="opaque", text=node.text.replace(" ", slots), args=parts)
        return node

    def is_product(self, left: Node, right: Node, parent: Node | None) -> bool:
        """A cross between two symbols may be a cross product, a set of pairs or a size, and a star a convolution."""
        sides = [{stem_of(key(name)) for name in side.walk() if name.kind == "name"} for side in (left, right)]
        if left.kind == right.kind == "name":
            return parent is not None and sides[0] | sides[1] <= self.numbers
        return not all(side & self.ordered for side in sides)

    def term(self, term: Term) -> Term:
        """The term with each product of doubtful factors made opaque, and with it what holds only of real numbers."""
        if term.sort == "number" and term.op in ("mul", "div", "pow") and len(self.doubts(term)) > 1:
            try:
                return join("add", [join("mul", [*numbers, *_word(word)]) for numbers, word in self.expanded(term)])
            except LimitError:
                return opaque(f"{term.op}{_slots(term.args)}", [self.term(arg) for arg in term.args])
        args = [self.term(arg) for arg in term.args]
        real_only = term.op in _REAL_ONLY or (term.op == "pow" and _whole(term.args[1]) is None)
        unreal = self.complex | {name for name in self.ordered if name in self.said.natures}
        doubtful = self.complex if term.op not in ("abs", "min", "max") else unreal
        if real_only and any(stem(free) in doubtful for free in term.free):
            return opaque(rf"\operatorname{{{term.op}}}{_slots(args)}", args, term.sort, term.dims)
        return rebuild(term, args)

    def doubts(self, term: Term) -> set[Term]:
        """The symbols in a term that are read as numbers and may not commute."""
        if term.sort not in ("number", "lambda") or (term.op == "var" and term.kind.name != "real"):
            return set()
        if term.op in ("var", "index", "call", "opaque") and stem(term) in self.ordered | self.operands:
            entry = re.search(r"_\{(#\d,#\d|\w,?\w)\}", term.name) if term.op in ("var", "opaque") else None
            return set() if entry else {term}
        numeric = term.op in ("abs", "index", "call", *UNCOMPUTED)
        return set() if numeric else set().union(*map(self.doubts, term.args))

    def expanded(self, term: Term) -> list[Monomial]:
        if not self.doubts(term):
            return [((self.term(term),), ())]
        power = _whole(term.args[1]) if term.op == "pow" else None
        match term.op, term.args:
            case "add", parts:
                return [monomial for part in parts for monomial in self.expanded(part)]
            case "neg", (part,):
                return [((-ONE, *numbers), word) for numbers, word in self.expanded(part)]
            case "mul", parts:
                return _times([self.expanded(part) for part in parts])
            case "div", (top, bottom):
                return _times([self.expanded(top), self.expanded(bottom**-1)])
            case "pow", (base, _) if power and 0 < power <= 4:
                return _times([self.expanded(base)] * power)
            case "pow", (base, exponent):
                return [((), ((self.term(base), power) if power else (self.term(base) ** self.term(exponent), 1),))]
        return [((), ((self.term(term), 1),))]


def sort_of(name: Node, scope: Scope) -> str:
    assert scope.guesses
    declared = scope.term(key(name))
    return declared.sort if declared is not None else scope.guesses.sorts.get(guess_key(name, scope.guesses), "number")


def ignored_scripts(tree: Node, scope: Scope) -> list[str]:
    """The scripts on which the reading does not depend, such as the size of an identity matrix."""

    def term(node: Node) -> Term:
        return readings(node, scope.infer([node]))[0].term

    ignored = {}
    for script in dict.fromkeys(scripts(tree)):
        try:
            ignored[script] = term(_probed(tree, script)) is term(tree)
        except InputError:
            ignored[script] = False
    return [f"{owner} with {text}" for owner, text in scripts(tree) if ignored[owner, text]]


def scripts(tree: Node) -> list[tuple[str, str]]:
    return [(node.text, arg.text) for node in tree.walk() for arg in node.args if _is_script(arg)]


def _is_script(node: Node) -> bool:
    return node.kind in ("label", "word") and bool(node.text)


def _probed(node: Node, script: tuple[str, str]) -> Node:
    args = (
        _PROBE if _is_script(arg) and (node.text, arg.text) == script else _probed(arg, script) for arg in node.args
    )
    return node._replace(args=tuple(args))


def defined_sides(tree: Node) -> set[str]:
    """What the tree defines. Its reading takes := for =."""
    return {shape(node.args[node.text == "=:"]) for node in tree.walk() if node.text in (":=", "=:") and node.args}


def _numbers(node: Node, numeric: bool) -> Iterator[str]:
    """The stems of the symbols that are ordered, divided by, or in a root or an exponent, outside bars and calls."""
    if node.kind == "name":
        yield from [stem_of(key(node))] * numeric
        yield from _numbers(node.args[2], node.text != "e")
        return
    passes = node.kind in ("sum", "minus", "frac", "script", "label") or node.text in ("( )", "[ ]")
    for place, arg in enumerate(node.args):
        if node.kind == "run":
            governed = any(part.kind == "operator" and part.text != r"\sum" for part in node.args[:place])
            called = place and node.args[place - 1].kind == "name" and bracket_in(arg)
            yield from _numbers(arg, (numeric and not governed and not called) or node.args[place - 1].text == "/")
        else:
            ordered = node.kind == "relation" and node.text in ("<", ">", r"\le", r"\ge", r"\lesssim", r"\gtrsim")
            evident = ordered or node.kind in ("sqrt", "root") or (node.kind == "frac" and place == 1)
            yield from _numbers(arg, evident or (numeric and passes))


def _factors(node: Node) -> list[Node]:
    """The names that are multiplied when this factor is: none in a norm or an inner product."""
    if node.kind in ("sum", "minus", "run") or node.text in ("( )", "[ ]"):
        return [name for arg in node.args for name in _factors(arg)]
    return _factors(node.args[0]) if node.kind in ("script", "frac") else [node] * (node.kind == "name")


def _neighbours(trees: Sequence[Node]) -> Iterator[tuple[Node, Node]]:
    """Each name in a product, with what follows it."""
    runs = (node for tree in trees for node in tree.walk() if node.kind == "run")
    return (pair for run in runs for pair in pairwise(run.args) if pair[0].kind == "name")


def _is_called(name: Node, trees: Sequence[Node]) -> bool:
    """Whether a name stands before a bracket that holds one symbol or a list, as in F(x)."""
    brackets = (bracket_in(right) for left, right in _neighbours(trees) if left is name)
    return any(bracket and bracket.args[0].kind in ("name", "number", "list", "relation") for bracket in brackets)


def _has_imaginary_unit(names: Sequence[Node], trees: Sequence[Node]) -> bool:
    """Whether i stands in a power of e and is no index."""
    powers = [name.args[2] for name in names if name.text in ("e", r"\mathrm{e}")]
    in_power = any(
        part.text in ("i", r"\mathrm{i}") for power in powers for part in power.walk() if part.kind == "name"
    )
    below = (node.args[0] for tree in trees for node in tree.walk() if node.kind in ("name", "operator"))
    return in_power and not any(occurs("i", label) for label in below)


def _is_differential(node: Node) -> bool:
    return node.kind == "run" and any(part.text in ("d", r"\mathrm{d}") for part in node.args[:-1])


def _run(parts: Sequence[Node]) -> Node:
    return parts[0] if len(parts) == 1 else over("run", list(parts))


def _is_no_grouping(bracket: Node, parent: Node | None) -> bool:
    r"""As in x_{(i)}, f^{(2n)}, [x], \{x + 1\} and [0, \infty]."""
    inside, (opening, closing) = bracket.args[0], bracket.text.split()
    if inside.kind == "list":
        ends = (inside.args[0], opening == "["), (inside.args[-1], closing == "]")
        return any(closed and any(part.text == r"\infty" for part in end.walk()) for end, closed in ends)
    if opening not in ("(", "[", r"\{") or (parent and parent.kind in ("run", "script")):
        return False
    if parent and parent.kind == "label":
        return inside.kind not in ("relation", "and")
    return opening == r"\{" or (opening == "[" and is_plain(inside) and not (parent and parent.text == r"\in"))


def _whole(exponent: Term) -> int | None:
    value = literal(exponent)
    return int(value) if value is not None and value.denominator == 1 else None


def _slots(args: Sequence[Term]) -> str:
    return "(" + ", ".join(f"#{count}" for count in range(1, len(args) + 1)) + ")"


def _times(factors: list[list[Monomial]]) -> list[Monomial]:
    total: list[Monomial] = [((), ())]
    for factor in factors:
        total = [(left[0] + right[0], left[1] + right[1]) for left, right in product(total, factor)]
        if len(total) > _TERMS:
            raise LimitError("the product is too large to expand")
    return total


def _word(powers: Sequence[tuple[Term, int]]) -> list[Term]:
    merged = [(base, sum(power for _, power in run)) for base, run in groupby(powers, key=lambda pair: pair[0])]
    factors = [base if power == 1 else make("pow", base, power) for base, power in merged]
    return factors if len(factors) < 2 else [opaque(" ".join(f"#{n}" for n in range(1, len(factors) + 1)), factors)]
