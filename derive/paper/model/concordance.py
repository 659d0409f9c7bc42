r"""How a paper uses each of its symbols, wherever it does.

A step seldom shows what its own symbols are: nothing in `x - y = -(y - x)` says that they are vectors. But a paper
keeps to one meaning for a symbol, so a norm round `x` ten lines on is evidence here. The nearest evidence counts first,
and that of other sections only if nearly all of it agrees.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import PaperBlock
from derive.paper.model.expectations import names_for_means
from derive.paper.model.language.descriptions import Description
from derive.paper.model.language.phrases import Nature
from derive.paper.model.roles import END, Assertion
from derive.paper.model.trees import SyntaxTree, raised_name
from derive.paper.model.uses import between_bars, family_name, uses_in, with_family
from derive.readers.latex.kinds.guesses import ARRAY, Customs, is_iteration
from derive.readers.latex.syntax.nodes import key

_ROUNDING = re.compile(r"[^.,;]{0,30}\b((integer|integral|fractional) part|floor|(largest|greatest) integer)")
_DETERMINANT = re.compile(r"[^.,;]{0,30}\bdeterminant")
_MOST = 0.9
_OFTEN = 2


class _Sighting(NamedTuple):
    place: int
    block: PaperBlock
    sort: str
    is_stated: bool
    """Whether words or a membership say it, and so may give the letter a new meaning."""


class Concordance:
    def __init__(self, reader: AssertionReader) -> None:
        self._sightings: dict[str, list[_Sighting]] = defaultdict(list)
        operands: Counter[str] = Counter()
        applied: set[str] = set()
        self._iterated: set[str] = set()
        self._roundings: set[str] = set()
        self._continuous: set[str] = set()
        bracketed: Counter[str] = Counter()
        raised: set[str] = set()
        counted: set[str] = set()
        has_bars_for_determinants = any(_names_determinants(reader, place) for place in reader.mentions)
        for place, (_, sentence) in reader.mentions.items():
            block, parsed = reader.structure.homes[sentence], reader.parsed[place]
            for node in parsed.nodes:
                uses = uses_in(node)
                self._record(uses.sorts, place, block, False)
                self._record(between_bars(node) if has_bars_for_determinants else (), place, block, False)
                bracketed.update(uses.bracketed)
                operands.update(uses.operands)
                applied |= uses.applied
                self._iterated |= uses.iterated
                self._continuous |= uses.continuous
                raised |= uses.raised
                counted |= uses.counted
            if (
                parsed.whole
                and parsed.whole.text in ("[ ]", r"\{ \}")
                and _ROUNDING.match(reader.formulas[place].after)
            ):
                self._roundings.add(parsed.whole.text)
            for each in reader.by_formula[place]:
                self._record(_described(each), place, block, True)
                self._iterated |= _defined_iterate(each)
                self._iterated |= {x.text for x in [raised_name(parsed.whole)] if x and each.description.vague}
                bracketed.update(each.subjects if each.description.takes_arguments else ())
        self._iterated -= raised
        # A paper that counts iterates above one letter does so above others, unless they are rates.
        numbers = {name for name, seen in self._sightings.items() if any(each.sort == "number" for each in seen)}
        self._iterated |= counted - raised - numbers if self._iterated else set()
        # A function is also spoken of by its bare name, as in "for f in F".
        mostly = {name for name in applied if bracketed[name] >= _OFTEN * operands[name]}
        self._called = {name for name, count in bracketed.items() if count >= _OFTEN} - (operands.keys() - mostly)
        self._marks = {"T", r"\Delta", r"\delta"} - operands.keys() | names_for_means(reader)

    def _record(self, sorts: Iterable[tuple[str, str]], place: int, block: PaperBlock, is_stated: bool) -> None:
        for name, sort in sorts:
            self._sightings[name].append(_Sighting(place, block, sort, is_stated))

    def at(self, step: Assertion, trees: Iterable[SyntaxTree]) -> Customs:
        """For the names of these trees. Nothing else is told, so that an edit elsewhere seldom changes it."""
        names = dict(sorted({pair for tree in trees for pair in _names(tree)}))
        near: list[tuple[str, str]] = []
        far: list[tuple[str, str]] = []
        certain: list[str] = []
        for (name, pattern), called in product(names.items(), ("", "()")):
            if seen := self._sightings.get(name + called) or self._sightings.get(pattern + called):
                sort, is_near, is_certain = _weighed(_before_a_new_meaning(seen, step), step)
                (near if is_near else far).extend([(name + called, sort)] * (sort not in ("", "number")))
                certain += [name + called] * is_certain
        letters = {re.split(r"[_^']", name)[0] for name in names}
        return Customs(
            tuple(near),
            tuple(far),
            tuple(certain),
            tuple(sorted(self._called & names.keys())),
            tuple(sorted(self._iterated & letters)),
            tuple(sorted(self._marks & names.keys())),
            tuple(sorted(self._roundings)),
            tuple(sorted(self._continuous & names.keys())),
        )


def _names_determinants(reader: AssertionReader, place: int) -> bool:
    r"""As in "where $|\cdot|$ is the determinant"."""
    whole = reader.parsed[place].whole
    return bool(whole and whole.text == "| |" and _DETERMINANT.match(reader.formulas[place].after))


def _weighed(seen: list[_Sighting], step: Assertion) -> tuple[str, bool, bool]:
    """The sort of a name at a step, whether the step's own section shows it, and whether it is surely no number."""
    blocks = [block for block in step.block.enclosing if block.parent] or [step.block]
    if inside := [each for each in seen if each.block in blocks]:
        nearest = min(inside, key=lambda each: abs(each.place - step.place))
        is_certain = _agreed(inside, 1) not in ("", "number")
        return _agreed(inside, _MOST) or nearest.sort, True, is_certain or _is_stated_shaped(inside, step)
    sections = {block.section for block in blocks}
    around = [each for each in seen if each.block.section in sections]
    return _agreed(around or seen, _MOST), bool(around), _is_stated_shaped(around, step)


def _is_stated_shaped(seen: list[_Sighting], step: Assertion) -> bool:
    """Whether the step is in running text, which last called the name a vector or a matrix."""
    stated = [each.sort for each in seen if each.is_stated and each.place < step.place]
    return not step.block.parent and stated[-1:] in (["vector"], ["matrix"])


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


@lru_cache(maxsize=4096)
def _names(tree: SyntaxTree) -> frozenset[tuple[str, str]]:
    return frozenset((key(part), family_name(part)) for part in tree.node.walk() if part.kind == "name")


def _sort_in_words(said: Description) -> str:
    if said.nature is Nature.NONCOMMUTING:
        return "matrix" if said.kind else ""
    return "vector" if said.kind == "vector" else "number" if said.nature is Nature.NUMBER else ""


def _described(each: Assertion) -> Iterator[tuple[str, str]]:
    is_told = each.description.kind != "random"
    if each.link is None and each.tree and is_told and (sort := _sort_in_words(each.description)):
        yield from with_family(each.tree.node, sort)


def _defined_iterate(each: Assertion) -> set[str]:
    """Nobody defines a power."""
    head = each.tree.node.args[0] if each.defines and each.tree else None
    is_new = head is not None and head.kind == "name" and is_iteration(head.args[2]) and head.args[2].text != "T"
    return {head.text} if head and is_new and head.text != "e" else set()
