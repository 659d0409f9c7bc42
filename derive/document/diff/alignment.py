"""Which formula of the new version is which of the old.

In a paragraph whose words are unchanged, formulas pair by their place, so that two that were swapped both count as
edited. Elsewhere they pair by what they show, wherever they have moved, and what is left pairs by likeness.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from derive.document.macros import macros_of
from derive.document.parts import FORMULA_MARK, Document, Formula, Passage
from derive.readers.latex import Link, Node, parse, split
from derive.readers.latex.tokens import Token
from derive.readers.latex.typesetting import typeset
from derive.terms import InputError

_UNSEEN = ("&", r"\quad")
_NEAR, _FAR = 0.3, 0.75
"""How alike two formulas must be to pair, at one place in the document and at two."""


class Written:
    """A formula of one version, with what the reader makes of it, worked out when first asked for."""

    def __init__(self, formula: Formula, passage: Passage | None) -> None:
        self.formula = formula
        self.passage = passage

    @cached_property
    def tokens(self) -> list[Token]:
        try:
            tokens = typeset(self.formula.latex, macros_of(self.formula.definitions))
        except (InputError, RecursionError):
            return [Token(self.formula.latex, 0, len(self.formula.latex))]
        while tokens and tokens[-1].text in (",", ".", ";", *_UNSEEN):
            tokens.pop()
        return tokens

    @cached_property
    def shown(self) -> tuple[str, ...]:
        """What the page shows, so that a redefined macro counts as an edit and a new space does not."""
        texts = [token.text for token in self.tokens]
        # A fault hides the text that caused it, which may still differ.
        return (
            *texts,
            *([" ".join(self.formula.latex.split())] * any(" " in text[:12] and text[0] != "\\" for text in texts)),
        )

    @cached_property
    def tree(self) -> Node | InputError:
        if self.formula.fault:
            return InputError(self.formula.fault, 0)
        try:
            return parse(self.formula.latex, macros_of(self.formula.definitions))
        except InputError as error:
            return error

    @cached_property
    def links(self) -> list[Link]:
        return [] if self.formula.fault else split(self.formula.latex, macros_of(self.formula.definitions))

    @property
    def nodes(self) -> list[Node]:
        """All that can be read of it."""
        return [self.tree] if isinstance(self.tree, Node) else [link.node for link in self.links if link.node]

    def between(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens if start <= token.start < end and token.text not in _UNSEEN)


class Pair(NamedTuple):
    old: Written | None
    new: Written | None


def written(document: Document) -> list[Written]:
    passages = {id(formula): passage for passage in document.passages for formula in passage.formulas}
    return [Written(formula, passages.get(id(formula))) for formula in document.formulas]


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
    partner: dict[Written, Written] = {}
    before, after = _by_passage(old), _by_passage(new)
    for words, formulas in after.items():
        if len(before.get(words, ())) == len(formulas):
            partner |= zip(formulas, before[words], strict=True)

    def free(olds: Sequence[Written], news: Sequence[Written]) -> tuple[list[Written], list[Written]]:
        return [one for one in olds if one not in taken], [one for one in news if one not in partner]

    def pair(one: Written, other: Written) -> None:
        partner[other] = one
        taken.add(one)

    taken = set(partner.values())
    olds, news = free(old, new)
    blocks = []
    for tag, i, j, k, m in SequenceMatcher(None, [o.shown for o in olds], [n.shown for n in news], False).get_opcodes():
        for one, other in zip(olds[i:j], news[k:m], strict=True) if tag == "equal" else ():
            pair(one, other)
        blocks += [(olds[i:j], news[k:m])] * (tag == "replace")
    olds, news = free(olds, news)
    moved = defaultdict(list)
    for one in reversed(olds):
        moved[one.shown].append(one)
    for other in news:
        if moved[other.shown]:
            pair(moved[other.shown].pop(), other)
    for block, likeness in [*((block, _NEAR) for block in blocks), ((olds, news), _FAR)]:
        for one, other in _most_alike(*free(*block), likeness):
            if one not in taken and other not in partner:
                pair(one, other)
    return _in_order(old, new, partner)


def _by_passage(formulas: Sequence[Written]) -> dict[str, list[Written]]:
    """The formulas of each paragraph whose words no other has."""
    grouped: dict[int, list[Written]] = defaultdict(list)
    for one in formulas:
        grouped[id(one.passage)].append(one)
    worded = [(_words(group[0].passage), group) for group in grouped.values() if group[0].passage]
    counts = Counter(words for words, _ in worded)
    return {words: group for words, group in worded if counts[words] == 1 and re.search(r"[^\W\d]{2}", words)}


def _most_alike(olds: list[Written], news: list[Written], least: float) -> Iterator[tuple[Written, Written]]:
    if len(olds) == len(news) == 1 and least == _NEAR:
        yield olds[0], news[0]
        return
    bags = {one: Counter(one.shown) for one in (*olds, *news)}
    reach = 50 + abs(len(olds) - len(news))
    scores = [
        (2 * (bags[one] & bags[other]).total() / (len(one.shown) + len(other.shown) or 1), -abs(i - k), i, k)
        for i, one in enumerate(olds)
        for k, other in enumerate(news[max(0, i - reach) : i + reach], max(0, i - reach))
    ]
    yield from ((olds[i], news[k]) for score, _, i, k in sorted(scores, reverse=True) if score >= least)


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
