"""A part that was copied, and came out different by a token or two.

Formulas that differ so little are most often variants, and both right. So the text must show that they are to be the
same: a term is carried through a chain, a proof ends in its theorem, or a list defines each name once.
"""

from collections.abc import Iterator
from typing import NamedTuple

from derive.paper.model.blocks import BlockKind
from derive.paper.slips.form.pages import LAYOUT, Page, weight
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.readers.latex.syntax.grammar import step
from derive.readers.latex.tex.names import is_name
from derive.readers.latex.vocabulary import OPERATORS

_UNSEEN = (*LAYOUT, r"\cdot")
_SLACK = {r"\le": 1, "<": 1, r"\ge": -1, ">": -1}
_LEAST = 7
"""The weight of the smallest part that is compared."""


class Stretch(NamedTuple):
    """Some tokens of a page, without the layout."""

    around: Surroundings
    places: tuple[int, ...]
    texts: tuple[str, ...]

    @classmethod
    def of(cls, around: Surroundings, places: range) -> "Stretch":
        seen = tuple(place for place in places if around.page.texts[place] not in _UNSEEN)
        return cls(around, seen, tuple(around.page.texts[place] for place in seen))

    @property
    def offset(self) -> int:
        return self.around.page.tokens[self.places[0]].start

    @property
    def line(self) -> int:
        return self.around.formula.line_at(self.offset)

    @property
    def whole(self) -> range:
        return self.between(0, len(self.places))

    def between(self, start: int, stop: int) -> range:
        """As places of the page."""
        if start == stop:
            first = self.places[start - 1] + 1 if start else self.places[0]
            return range(first, first)
        return range(self.places[start], self.places[stop - 1] + 1)


def miscopied(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    if around.formula.display:
        chains = _chains(around)
        for sides in chains:
            yield from _not_carried(sides)
        yield from _defined_twice(chains, page)
        yield from _not_as_stated(chains, around)


def _chains(around: Surroundings) -> list[list[Stretch]]:
    chains = ([Stretch.of(around, side) for side in sides] for sides in around.page.statements)
    return [sides for sides in chains if len(sides) > 1 and all(side.texts for side in sides)]


def _difference(ours: Stretch, theirs: Stretch) -> tuple[range, range] | None:
    """Where each differs from the other, if that is in one place and small. A bracket more or less is no change."""
    a, b = ours.texts, theirs.texts
    shorter = min(len(a), len(b))
    head = next((count for count in range(shorter) if a[count] != b[count]), shorter)
    tail = next((count for count in range(shorter - head) if a[-1 - count] != b[-1 - count]), shorter - head)
    old, new = a[head : len(a) - tail], b[head : len(b) - tail]
    if a == b or max(weight(old), weight(new)) > 1 or any(step(text) and text not in "{}" for text in old + new):
        return None
    return ours.between(head, len(a) - tail), theirs.between(head, len(b) - tail)


def _like(ours: Stretch, theirs: Stretch) -> Correction | None:
    if not (found := _difference(ours, theirs)):
        return None
    return ours.around.page.replacing(found[0], theirs.around.page.typed(found[1]) if found[1] else "")


def _summands(side: Stretch) -> list[Stretch]:
    """Those of the side and of each bracket in it, each with its sign."""
    page, found = side.around.page, []
    groups = [page.inside(at) for at in side.places if at in page.closers and page.text(at - 1) not in ("_", "^")]
    for group in (side.whole, *groups):
        starts = [at for at in page.outer(group) if at == group.start or page.texts[at] in ("+", "-")]
        found += [
            Stretch.of(side.around, range(*ends)) for ends in zip(starts, [*starts[1:], group.stop], strict=False)
        ]
    return [each for each in found if weight(each.texts) >= _LEAST]


def _holds(side: Stretch, part: Stretch) -> bool:
    return "\0".join(("", *part.texts, "")) in "\0".join(("", *side.texts, ""))


def _not_carried(sides: list[Stretch]) -> Iterator[Suspicion]:
    """The sides before and after agree on a term, and the one between them has it with a change."""
    terms = list(map(_summands, sides)) if len(sides) > 2 else []
    for count in range(1, len(terms) - 1):
        before, side, after = sides[count - 1 : count + 2]
        later = {each.texts for each in terms[count + 1]}
        lost = [each for each in terms[count - 1] if each.texts in later and not _holds(side, each)]
        for ours in terms[count] if lost else ():
            if not _holds(before, ours) and not _holds(after, ours):
                for correction in filter(None, (_like(ours, theirs) for theirs in lost)):
                    yield Suspicion(
                        Evidence.RESTATEMENT, "the lines before and after it agree on this term", correction
                    )


def _sign_after(side: Stretch) -> str:
    return next(text for text in side.around.page.texts[side.places[-1] + 1 :] if text not in _UNSEEN)


def _defined_twice(chains: list[list[Stretch]], page: Page) -> Iterator[Suspicion]:
    """A list of definitions that gives one name two values."""
    names = {each.whole for each in page.symbols}
    rows = [sides for sides in chains if len(sides) == 2 and sides[0].whole in names and _sign_after(sides[0]) == "="]
    for count, (name, value) in enumerate(rows if len(rows) == len(page.statements) else ()):
        same = [first for other, first in rows[:count] if other.texts == name.texts]
        if len(same) == 1 and same[0].texts != value.texts and not _holds(value, name):
            [first] = same
            changes = [pair for pair in zip(first.texts, value.texts, strict=False) if pair[0] != pair[1]]
            is_parallel = len(first.texts) == len(value.texts) and len(changes) <= 2 and is_name(changes[0][0])
            in_family = any(other.texts != name.texts and other.texts[0] == name.texts[0] for other, _ in rows)
            message = f"{page.typed(name.whole)} was given another value at line {first.line}"
            held = (
                ""
                if is_parallel or (in_family and len(name.texts) > 1 and name.texts[0] not in value.texts)
                else "rewritten"
            )
            yield Suspicion(Evidence.RESTATEMENT, message, page.marking(name.whole), held)


def _is_on_a_constant(side: Stretch, places: range) -> bool:
    """Unnamed constants are numbered at will."""
    return any(
        each.stem in "cC" and each.whole.start < places.start < each.whole.stop for each in side.around.page.symbols
    )


def _claims_more(side: Stretch, numeral: range, excess: int) -> bool:
    """Whether a bound is the stronger for having a numeral greater by so much, its other parts being positive."""
    offset, relation = side.around.page.span(numeral)[0], side.around.relation_at(side.offset)
    if not (relation and relation.tree and relation.tree.node.text in _SLACK):
        return False
    slack = excess * _SLACK[relation.tree.node.text]
    for part in (part for part in relation.tree.node.args[1].walk() if part.start <= offset < part.end):
        is_below = part.kind == "frac" and offset >= part.args[1].start
        is_below |= part.kind == "run" and any(each.text == "/" and each.end <= offset for each in part.args)
        slack *= -1 if is_below or part.kind == "minus" else 1
    return slack < 0


def _not_as_stated(chains: list[list[Stretch]], around: Surroundings) -> Iterator[Suspicion]:
    """A proof arrives at its theorem but for a number, a sign, a power or an index, and never at the theorem itself.

    The theorem is blamed if that line is checked, or if the theorem claims more than it.
    """
    block, book = around.block, around.book
    if block.kind is not BlockKind.PROOF or not block.statement:
        return
    stated = [sides for place in book.members[block.statement] for sides in _chains(around.at(place))]
    reached = {side.texts for at in book.members[block] for sides in _chains(around.at(at)) for side in sides}
    for sides, (left, *_, right) in ((sides, other) for sides in chains for other in stated):
        last = sides[-1]
        if sides[0].texts != left.texts or right.texts in reached or weight(right.texts) < _LEAST - 2:
            continue
        if any(last.texts == other[-1].texts for other in stated) or not (found := _difference(last, right)):
            continue
        ours, theirs = (side.around.page.spelt(part) for side, part in zip((last, right), found, strict=True))
        is_variant = (is_name(ours) and is_name(theirs)) or around.page.text(found[0].start - 1) in OPERATORS
        is_variant |= _is_on_a_constant(last, found[0]) or _is_on_a_constant(right, found[1])
        is_unearned = ours.isdigit() and theirs.isdigit() and _claims_more(right, found[1], int(theirs) - int(ours))
        wrong, other = (
            (right, last) if around.is_checked_at(last.offset) or is_unearned or not found[1] else (last, right)
        )
        if not (is_variant or wrong.around.is_checked_at(wrong.offset)) and (correction := _like(wrong, other)):
            message = f"the {'proof' if other is last else 'statement'} has it otherwise, at line {other.line}"
            yield Suspicion(Evidence.RESTATEMENT, message, correction, elsewhere=wrong.around.place)
