"""Which formula of the new version is which of the old.

Between unchanged words, formulas pair by their place, so that two that were swapped both count as edited. Elsewhere
they pair by what they show, wherever they have moved. What is left pairs only if it has much the same symbols.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from derive.paper.diff.statements import counterparts
from derive.paper.diff.written import Written as Written
from derive.paper.model.parts import FORMULA_MARK, Document, Passage
from derive.readers.latex.tex.names import is_name

_NEAR, _FAR = 0.3, 0.75
"""How alike two formulas must be to pair, at one place in the document and at two."""
_SYMBOLS = 0.6
"""The share of their symbols that they must have in common."""
_WORDS = 4
"""So many unchanged words around a formula tell its place in the whole document."""
_WORD = re.compile(r"\\?\w+")


class Pair(NamedTuple):
    old: Written | None
    new: Written | None
    moved: bool = False
    """Whether the two stand in different statements."""


def changed_prose(old: Document, new: Document) -> int:
    """How many paragraphs have other words."""
    before, after = (
        Counter(_words(passage).replace(FORMULA_MARK, "").strip() for passage in version.passages)
        for version in (old, new)
    )
    del before[""], after[""]
    return max((before - after).total(), (after - before).total())


def _words(passage: Passage) -> str:
    return re.sub(rf"\s*{FORMULA_MARK}\s*", FORMULA_MARK, " ".join(passage.text.split()))


def align(old: Sequence[Written], new: Sequence[Written]) -> list[Pair]:
    """Every formula in one pair, in the order of the new version. A removed one follows the one that it followed."""
    pairing = _Pairing(old, new)
    home = pairing.home
    places = _places(old) | _places(new)
    pairing.by(lambda one: places.get(one) and (home(one), places[one]))
    pairing.by(lambda one: (home(one), _around(one, _WORDS), one.printed))
    pairing.by(lambda one: sum(map(len, words := _around(one, _WORDS))) >= _WORDS and (home(one), words))
    pairing.by(lambda one: one.statement and (home(one), _around(one, _WORDS)))
    pairing.in_sequence()
    pairing.by(lambda one: (home(one), one.printed), evenly=False)
    for olds, news in pairing.gaps():
        pairing.by(lambda one: _around(one, _WORDS), among=(olds, news))
        pairing.by_likeness(olds, news, _NEAR)
        pairing.by(lambda one: any(words := _around(one, 1)) and words, among=(olds, news))
    pairing.by(lambda one: one.printed, evenly=False)
    pairing.by_likeness(old, new, _FAR)
    return [
        pair._replace(moved=bool(pair.old and pair.new and home(pair.old) is not home(pair.new)))
        for pair in _in_order(old, new, pairing.partner)
    ]


class _Pairing:
    def __init__(self, old: Sequence[Written], new: Sequence[Written]) -> None:
        self.old, self.new = old, new
        self.partner: dict[Written, Written] = {}
        """The old formula of each new one."""
        self.taken: set[Written] = set()
        self.homes = counterparts(
            *(list(dict.fromkeys(one.statement for one in version if one.statement)) for version in (old, new))
        )

    def home(self, one: Written) -> object:
        """Its statement, as the old version has it."""
        return one.statement and self.homes.get(one.statement, one.statement)

    def free(self, formulas: Sequence[Written]) -> list[Written]:
        return [one for one in formulas if one not in self.taken]

    def pair(self, old: Written, new: Written) -> None:
        if not self.taken & {old, new}:
            self.partner[new] = old
            self.taken |= {old, new}

    def by(
        self, key: Callable[[Written], Hashable], evenly: bool = True, among: Sequence[Sequence[Written]] = ()
    ) -> None:
        """Pair in order the free formulas that share a key; if `evenly`, only where both versions have as many."""
        groups: dict[Hashable, tuple[list[Written], list[Written]]] = defaultdict(lambda: ([], []))
        for side, version in enumerate(among or (self.old, self.new)):
            for one in self.free(version):
                if value := key(one):
                    groups[value][side].append(one)
        for olds, news in groups.values():
            for old, new in zip(olds, news, strict=False) if len(olds) == len(news) or not evenly else ():
                self.pair(old, new)

    def in_sequence(self) -> None:
        olds, news = self.free(self.old), self.free(self.new)
        before, after = ([(self.home(one), one.printed) for one in version] for version in (olds, news))
        for i, k, size in SequenceMatcher(None, before, after, False).get_matching_blocks():
            for old, new in zip(olds[i : i + size], news[k : k + size], strict=True):
                self.pair(old, new)

    def gaps(self) -> Iterator[tuple[list[Written], list[Written]]]:
        """The free formulas of one statement that follow the same paired one, and then those that precede it."""
        for direction in (1, -1):
            gaps: dict[Hashable, tuple[list[Written], list[Written]]] = defaultdict(lambda: ([], []))
            for side, version in enumerate((self.old, self.new)):
                last = None
                for one in version[::direction]:
                    if one in self.taken:
                        last = self.partner.get(one, one)
                    else:
                        gaps[last, self.home(one)][side].append(one)
            yield from ((olds[::direction], news[::direction]) for olds, news in gaps.values() if olds and news)

    def by_likeness(self, olds: Sequence[Written], news: Sequence[Written], least: float) -> None:
        olds, news = self.free(olds), self.free(news)
        bags = {one: Counter(text for text in one.shown if text not in "{}") for one in (*olds, *news)}
        symbols = {one: Counter(set(filter(is_name, bag))) for one, bag in bags.items()}
        reach = 50 + abs(len(olds) - len(news))
        scores = [
            (_overlap(bags[old], bags[new]), -abs(i - k), i, k)
            for i, old in enumerate(olds)
            for k, new in enumerate(news[max(0, i - reach) : i + reach], max(0, i - reach))
            if _overlap(symbols[old], symbols[new]) >= _SYMBOLS
        ]
        for score, _, i, k in sorted(scores, reverse=True):
            if score >= least:
                self.pair(olds[i], news[k])


def _overlap(one: Counter[str], other: Counter[str]) -> float:
    return 2 * (one & other).total() / (one.total() + other.total()) if one or other else 1


def _around(one: Written, count: int) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The nearest words on each side, short of another formula."""
    before, after = _WORD.findall(one.formula.before[-200:]), _WORD.findall(one.formula.after[:200])
    return tuple(before[-count:]), tuple(after[:count])


def _places(formulas: Sequence[Written]) -> dict[Written, tuple[str, int]]:
    """The words of its paragraph and its place there, for each formula in a paragraph whose words no other has."""
    grouped: dict[int, list[Written]] = defaultdict(list)
    for one in formulas:
        grouped[id(one.passage)].append(one)
    worded = [(_words(group[0].passage), group) for group in grouped.values() if group[0].passage]
    counts = Counter(words for words, _ in worded)
    return {
        one: (words, place)
        for words, group in worded
        if counts[words] == 1 and re.search(r"[^\W\d]{2}", words)
        for place, one in enumerate(group)
    }


def _in_order(old: Sequence[Written], new: Sequence[Written], partner: dict[Written, Written]) -> list[Pair]:
    taken = set(partner.values())
    removed: dict[Written | None, list[Pair]] = defaultdict(list)
    last = None
    for one in old:
        if one in taken:
            last = one
        else:
            removed[last].append(Pair(one, None))
    pairs = removed[None]
    for other in new:
        pairs += [Pair(partner.get(other), other), *(removed[partner[other]] if other in partner else [])]
    return pairs
