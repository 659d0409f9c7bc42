r"""How a paper uses each of its symbols, wherever it does.

A step seldom shows what its own symbols are: nothing in `x - y = -(y - x)` says that they are vectors. But a paper
keeps to one meaning for a symbol, so a norm round `x` ten lines on is evidence here. The nearest evidence counts first,
and that of other sections only if nearly all of it agrees.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import PaperBlock
from derive.paper.model.language.descriptions import Description
from derive.paper.model.language.phrases import Nature
from derive.paper.model.roles import END, Assertion
from derive.paper.model.trees import ORDERS, SyntaxTree
from derive.readers.latex import Node, vocabulary
from derive.readers.latex.kinds.guesses import ARRAY, Customs, is_capital, is_evident_call, is_iteration
from derive.readers.latex.syntax.nodes import as_increment, bracket_in, family, is_plain, items, key

_COUNTED = re.compile(r"_\{[i-nstNT\d+-]+\}")
"""The subscripts that tell the members of a family apart."""
_SCALES = re.compile(r"\\(eta|alpha|gamma|lambda|rho|tau|kappa|sigma|delta|(var)?epsilon)|[CLNTnmkt]")
_OF_MATRICES = ("F", "op", "Fro", "HS")
_POWER = re.compile(r"2|-1|-?(1/2|\\frac\{1\}\{2\})")
_ROUNDS = re.compile(r"[^.,;]{0,30}\b((integer|integral|fractional) part|floor|(largest|greatest) integer)")
_ROUND = re.compile(r"[kt]([-+]1)?")
_RATES = re.compile(r"[acdeqr]|\\beta")
_MOST = 0.9
_OFTEN = 2


class _Sighting(NamedTuple):
    place: int
    block: PaperBlock
    sort: str
    is_stated: bool
    """Whether words or a membership say it, and so may give the letter a new meaning."""


class _Uses(NamedTuple):
    """What one formula shows."""

    sorts: tuple[tuple[str, str], ...]
    bracketed: tuple[str, ...]
    """The names that stand before a round bracket."""
    operands: frozenset[str]
    """The names that stand for a quantity."""
    iterated: frozenset[str]
    raised: frozenset[str]
    """The letters that are squared or inverted, and whose other superscripts are then powers too."""
    counted: frozenset[str]
    """The letters with k or t above them that are not by custom rates or matrices."""


class Concordance:
    def __init__(self, reader: AssertionReader) -> None:
        self._sightings: dict[str, list[_Sighting]] = defaultdict(list)
        self._operands: set[str] = set()
        self._iterated: set[str] = set()
        self._roundings: set[str] = set()
        bracketed: Counter[str] = Counter()
        raised: set[str] = set()
        counted: set[str] = set()
        for place, (_, sentence) in reader.mentions.items():
            block, parsed = reader.structure.homes[sentence], reader.parsed[place]
            for node in [parsed.whole] if parsed.whole else filter(None, (link.node for link in parsed.links)):
                uses = _uses(node)
                self._record(uses.sorts, place, block, False)
                bracketed.update(uses.bracketed)
                self._operands |= uses.operands
                self._iterated |= uses.iterated
                raised |= uses.raised
                counted |= uses.counted
            if parsed.whole and parsed.whole.text in ("[ ]", r"\{ \}") and _ROUNDS.match(reader.formulas[place].after):
                self._roundings.add(parsed.whole.text)
            for each in reader.by_formula[place]:
                self._record(_described(each), place, block, True)
                self._iterated |= _defined_iterate(each)
        self._iterated -= raised
        # A paper that counts iterates above one letter does so above others, unless they are rates.
        numbers = {name for name, seen in self._sightings.items() if any(each.sort == "number" for each in seen)}
        self._iterated |= counted - raised - numbers if self._iterated else set()
        self._called = {name for name, count in bracketed.items() if count >= _OFTEN} - self._operands

    def _record(self, sorts: Iterable[tuple[str, str]], place: int, block: PaperBlock, is_stated: bool) -> None:
        for name, sort in sorts:
            self._sightings[name].append(_Sighting(place, block, sort, is_stated))

    def at(self, step: Assertion, trees: Iterable[SyntaxTree]) -> Customs:
        """For the names of these trees. Nothing else is told, so that an edit elsewhere seldom changes it."""
        names = dict(sorted({pair for tree in trees for pair in _names(tree)}))
        enclosing = [block for block in step.block.enclosing if block.parent] or [step.block]
        sections = {block.section for block in enclosing}
        near: list[tuple[str, str]] = []
        far: list[tuple[str, str]] = []
        own: list[str] = []
        for name, pattern in names.items():
            for called in ("", "()"):
                seen = self._sightings.get(name + called) or self._sightings.get(pattern + called, [])
                seen = _before_a_new_meaning(seen, step)
                inside = sorted((x for x in seen if x.block in enclosing), key=lambda x: abs(x.place - step.place))
                around = [each for each in seen if each.block.section in sections]
                sort = _agreed(inside, _MOST) or _agreed(inside[:1], 1) if inside else _agreed(around or seen, _MOST)
                if sort not in ("", "number"):
                    (near if inside or around else far).append((name + called, sort))
                    own += [name + called] * bool(_agreed(inside, 1))
                stated = [each.sort for each in around if each.is_stated and each.place < step.place]
                own += [name + called] * (stated[-1:] in (["vector"], ["matrix"]) and not step.block.parent)
        letters = {re.split(r"[_^']", name)[0] for name in names}
        return Customs(
            tuple(near),
            tuple(far),
            tuple(dict.fromkeys(own)),
            tuple(sorted(self._called & names.keys())),
            tuple(sorted(self._iterated & letters)),
            tuple(name for name in ("T", r"\Delta") if name in names and name not in self._operands),
            tuple(sorted(self._roundings)),
        )


def _before_a_new_meaning(seen: list[_Sighting], step: Assertion) -> list[_Sighting]:
    """A later "let $L$ be a matrix" says nothing of the L here, and nor do the formulas after it."""
    later = (each for each in seen if each.is_stated and each.place > step.place)
    end = next((each.place for each in later if each.block is not step.block or not step.block.parent), END)
    return [each for each in seen if each.place < end]


def _agreed(seen: list[_Sighting], share: float) -> str:
    """The sort that at least this share of the sightings show, if there is one."""
    counts = Counter(each.sort for each in seen)
    if counts.keys() & {"vector", "matrix"}:
        del counts[ARRAY]
    return next((sort for sort, count in counts.most_common(1) if count >= share * counts.total()), "")


def _family_of(name: Node) -> str:
    return family(name)[0] if _COUNTED.search(key(name)) else key(name)


@lru_cache(maxsize=4096)
def _names(tree: SyntaxTree) -> frozenset[tuple[str, str]]:
    return frozenset((key(part), _family_of(part)) for part in tree.node.walk() if part.kind == "name")


def _both(name: Node, sort: str, called: bool = False) -> Iterator[tuple[str, str]]:
    """What is seen of x_t is seen of its family."""
    return ((each + "()" * called, sort) for each in {key(name), _family_of(name)})


def _sort_in_words(said: Description) -> str:
    if said.nature is Nature.NONCOMMUTING:
        return "matrix" if said.kind else ""
    return "vector" if said.kind == "vector" else "number" if said.nature is Nature.NUMBER else ""


def _described(each: Assertion) -> Iterator[tuple[str, str]]:
    is_told = each.description.kind != "random"
    if each.link is None and each.tree and is_told and (sort := _sort_in_words(each.description)):
        yield from _both(each.tree.node, sort)


def _defined_iterate(each: Assertion) -> set[str]:
    """Nobody defines a power."""
    head = each.tree.node.args[0] if each.defines and each.tree else None
    is_new = head is not None and head.kind == "name" and is_iteration(head.args[2]) and head.args[2].text != "T"
    return {head.text} if head and is_new and head.text != "e" else set()


@lru_cache(maxsize=8192)
def _uses(root: Node) -> _Uses:
    parts = list(root.walk())
    bracketed, operators = [], {part.start for node in parts for part in _marks(node)}
    for name, item in (pair for node in parts if node.kind == "run" for pair in pairwise(node.args)):
        if name.kind == "name" and (bracket := bracket_in(item)) and bracket.text == "( )":
            bracketed.append(key(name))
            operators.add(name.start)
        elif as_increment(name, item):
            operators.add(name.start)
    operands = (key(node) for node in parts if node.kind == "name" and node.start not in operators and node is not root)
    return _Uses(
        tuple(sorted({pair for node in parts for pair in _sorts_shown(node)})),
        tuple(bracketed),
        frozenset(operands),
        frozenset(letter for node in parts for letter in _iterates_shown(node)),
        frozenset(node.text for node in parts if node.kind == "name" and _POWER.fullmatch(node.args[2].text)),
        frozenset(node.text for node in parts if _may_be_an_iterate(node)),
    )


def _may_be_an_iterate(node: Node) -> bool:
    is_counted = node.kind == "name" and bool(_ROUND.fullmatch(node.args[2].text))
    return is_counted and not (is_capital(node) or _is_scale(node) or _RATES.fullmatch(node.text))


def _marks(node: Node) -> tuple[Node, ...]:
    """The T of x^T, which is no quantity unless it is one elsewhere."""
    return node.args[2].args if node.kind in ("name", "script") and node.args[2].text == "T" else ()


def _sorts_shown(node: Node) -> Iterator[tuple[str, str]]:
    match node.kind, node.args:
        case "script", (Node("bracket", r"\| \|", (inside,)), below, _) if below.text in _OF_MATRICES:
            yield from _as_arrays(inside, "matrix")
        case "bracket", (inside,) if node.text == r"\| \|":
            yield from _as_arrays(inside)
        case "bracket", (inside,) if node.text == r"\langle \rangle" and len(items(inside)) == 2:
            yield from (pair for side in inside.args for pair in _as_arrays(side))
        case "name", (_, _, power) if power.text in (r"\top", r"\mathsf{T}"):
            yield from _both(node, ARRAY if is_capital(node) else "vector")
        case "name", (_, _, power) if power.text == "2" and not is_capital(node):
            yield from _both(node, "number")
        case "run", factors:
            for factor, after in pairwise(factors):
                if factor.kind == "operator" and factor.text in vocabulary.OF_MATRICES:
                    yield from _as_arrays(after, "matrix")
                elif factor.kind == "operator" and factor.text in (r"\sin", r"\cos") and is_plain(after):
                    yield from _both(after, "number")
                elif factor.kind == after.kind == "name" and factor.args[2].text == "T" and not _is_scale(factor):
                    yield from _both(factor, ARRAY if is_capital(factor) else "vector")
        case "relation", (left, right, *_) if node.text in (r"\preceq", r"\succeq", r"\prec", r"\succ"):
            yield from (pair for side in (left, right) if is_capital(side) for pair in _as_arrays(side, "matrix"))
        case "relation", (left, right, *_) if node.text in ORDERS[:2] or (node.text in ORDERS and right.text != "0"):
            yield from (pair for side in (left, right) if is_plain(side) for pair in _both(side, "number"))
        case "frac", (_, bottom) if is_plain(bottom):
            yield from _both(bottom, "number")


def _is_scale(name: Node) -> bool:
    return bool(_SCALES.fullmatch(name.text))


def _keeps_sort(factor: Node) -> bool:
    """Whether it is plainly a number or a matrix, so that the product is a vector just if its last factor is."""
    is_matrix = factor.kind == "name" and is_capital(factor)
    return factor.kind in ("number", "frac") or (factor.kind == "name" and _is_scale(factor)) or is_matrix


def _as_arrays(node: Node, sort: str = "") -> Iterator[tuple[str, str]]:
    """The names that give their sort to a vector or a matrix: the last factor of each term."""
    if node.kind in ("sum", "minus") or (node.kind == "bracket" and node.text in ("( )", "{ }")):
        yield from (pair for term in node.args for pair in _as_arrays(term, sort))
        return
    *before, last = node.args if node.kind == "run" else (node,)
    called = bool(before) and before[-1].kind == "name" and last.text == "( )" and is_evident_call(before[-1], last)
    last = before.pop() if called else last
    if not all(map(_keeps_sort, before)):
        return
    is_whole = last.kind == "name" and (not last.args[2].text or is_iteration(last.args[2]))
    if is_whole and not (before and _is_scale(last)) and (not sort or is_capital(last) or not before):
        yield from _both(last, sort or (ARRAY if is_capital(last) else "vector"), called)


def _iterates_shown(node: Node) -> Iterator[str]:
    """Nobody writes the power 0, or brackets a power in order to square it."""
    if node.kind == "name" and node.args[2].text == "0" and node.text != "e":
        yield node.text
    elif node.kind == "script" and node.args[2].text.isdigit() and node.args[0].text == "( )":
        inside = node.args[0].args[0]
        if inside.kind == "name" and inside.text != "e" and _ROUND.fullmatch(inside.args[2].text):
            yield inside.text
