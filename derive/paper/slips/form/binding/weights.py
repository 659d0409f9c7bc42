r"""A weighted sum of something that does not vary with it, as in y_i = \sum_j a_{ij} x_i.

That is no slip in a calculation, whose next step takes the factor out. So the sum must give a name its value, and the
text must have the same factor at the sum's own index nearby.
"""

from collections.abc import Iterator
from typing import NamedTuple

from derive.paper.slips.form.binding.binders import Binder, binders_of, first_term, side_of
from derive.paper.slips.form.pages import Page
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Evidence, Suspicion

_NEAR = 8


class Weighted(NamedTuple):
    """A sum whose term ends in a symbol at one index or argument, after weights that have the sum's index."""

    binder: Binder
    counter: range
    stem: str
    place: range
    """The index or the argument of that symbol."""


def misweighted(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    for each in around.memo(_weighted_sums) if around.formula.display else ():
        index, letter = page.spelt(each.counter), page.spelt(each.place)
        others = side_of(page, each.binder.place)[1]
        is_a_value = (
            len(others) == 1
            and others[0].start < each.binder.place
            and not around.is_checked_at(page.span(each.place)[0])
        )
        if letter == index or not is_a_value or any(binder.place in others[0] for binder in binders_of(page)):
            continue
        usual = (
            near.page.spelt(other.place) == near.page.spelt(other.counter) == index
            for near in (around, *around.near(_NEAR, _NEAR))
            for other in near.memo(_weighted_sums)
            if other.stem == each.stem
        )
        if letter in _letters(page, range(each.binder.body.start, each.place.start)) and any(usual):
            message = f"{each.stem} does not vary with this sum over {index}, as it does in one nearby"
            yield Suspicion(Evidence.BINDING, message, page.replacing(each.place, page.typed(each.counter)))


def _letter_at(page: Page, place: int) -> range:
    """With its prime."""
    return range(place, place + 1 + (page.text(place + 1) == "'"))


def _letters(page: Page, places: range) -> set[str]:
    return {page.spelt(_letter_at(page, each.letter)) for each in page.symbols_in(places)}


def _weighted_sums(around: Surroundings) -> list[Weighted]:
    page, found = around.page, []
    for binder in (each for each in binders_of(page) if page.texts[each.place] == r"\sum" and each.below):
        index, term = _letter_at(page, binder.below.start), first_term(page, binder.body)
        for symbol in page.symbols_in(term):
            is_called = page.closers.get(symbol.whole.stop) == term.stop - 1 and page.text(symbol.whole.stop) == "("
            place = page.inside(symbol.whole.stop) if is_called else symbol.below
            is_last = is_called or (symbol.whole.stop == term.stop and not symbol.above)
            weights = range(term.start, symbol.whole.start)
            is_alone = all(each.stem != symbol.stem for each in page.symbols_in(weights))
            is_plain = (
                place and place == _letter_at(page, place.start) and r"\sum" not in page.texts[term.start : term.stop]
            )
            if is_last and is_alone and is_plain and page.spelt(index) in _letters(page, weights):
                found.append(Weighted(binder, index, symbol.stem, place))
    return found
