"""A function whose definition does not use its argument, and has another letter in its place."""

import re
from collections.abc import Iterator

from derive.paper.slips.form.binding.binders import (
    Binder,
    arguments_in,
    binders_of,
    has_fault,
    is_free_in,
    letters_in,
    may_hold,
    renaming,
    variables_of,
)
from derive.paper.slips.form.pages import Page, Symbol, weight
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Evidence, Suspicion
from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.names import is_name

_CONSTANTS = ("e", "i", r"\pi", "d")
_CASE_WORDS = re.compile(r"\\text\{\W*(if|for|when|otherwise|else)\W*\}")
_GIVEN = ("|", r"\mid", ";")


def misapplied(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    yield from _unused_argument(page, list(binders_of(page)), around)
    yield from _other_variable(page)


def _unused_argument(page: Page, binders: list[Binder], around: Surroundings) -> Iterator[Suspicion]:
    """As in f(x) = t^2, where t is the name of an argument nearby, or of nothing."""
    for sides in page.statements:
        if len(sides) < 2 or not all(sides[:2]) or has_fault(page, range(sides[0].start, sides[1].stop)):
            continue
        left, right = sides[:2]
        sign = next(text for text in page.texts[left.stop :] if text in known.RELATIONS)
        head = next(iter(page.symbols_in(left)), None)
        if sign not in ("=", ":=") or not head or head.whole.start != left.start:
            continue
        if page.closers.get(head.whole.stop) != left.stop - 1 or page.text(head.whole.stop) != "(":
            continue
        used = letters_in(page, right)
        unused = [at for at in arguments_in(page, left) if page.texts[at] not in used]
        if len(unused) != 1 or page.texts[head.letter] in used:
            continue
        argument = page.texts[unused[0]]
        if may_hold(page, right, argument) or weight(page.texts[right.start : right.stop]) < 4:
            continue
        if len(arguments_in(page, left)) == 1 and _has_only_plain_cases(page, right):
            message = f"it is defined by cases, and none of them mentions the argument {argument}"
            yield Suspicion(Evidence.BINDING, message, page.marking(right))
            continue
        free = {
            each
            for each in used - letters_in(page, page.inside(head.whole.stop))
            if is_free_in(page, binders, each, right)
        }
        known_arguments = {
            other.page.texts[at]
            for other in (around, *around.near(12, 4))
            for symbol in other.page.symbols
            if symbol.stem == head.stem and _arity(other.page, symbol) == _arity(page, head)
            for at in arguments_in(other.page, range(symbol.letter, symbol.letter + 1))
            if _position(other.page, symbol, at) == _position(page, head, unused[0])
            or len(arguments_in(page, left)) == 1
        }
        integrals = [each for each in binders if each.place in right and page.texts[each.place] in known.INTEGRALS]
        dummies = {page.texts[at] for each in integrals for at in variables_of(page, each)}
        limits = [at for each in integrals for at in (*each.below, *each.above) if page.texts[at] in dummies]
        if len(limits) == 1:
            message = f"the argument {argument} is not used, and {page.texts[limits[0]]} is in its own limits"
            yield Suspicion(Evidence.BINDING, message, renaming(page, limits, argument))
            continue
        # A Greek parameter that stands nowhere else may be what is left of an older name for this one.
        lone = {each for each in free & known.LETTERS if around.book.letters[each] == 1 and argument in known.LETTERS}
        strays = ((free & known_arguments) or lone) - set(_CONSTANTS)
        if len(strays) == 1:
            [letter] = strays
            places = [at for at in right if page.texts[at] == letter]
            if any(page.text(at + 1) in ("_", "'") or page.is_in_word(at) for at in places):
                continue
            message = f"the argument {argument} is not used, and {letter} is no argument"
            yield Suspicion(Evidence.BINDING, message, renaming(page, places, argument))


def _has_only_plain_cases(page: Page, value: range) -> bool:
    """Whether it is a table of cases with no words that could speak of the argument, and no function that hides it."""
    texts = page.texts[value.start : value.stop]
    words = (text for text in texts if text.startswith(r"\text"))
    is_plain = all(_CASE_WORDS.fullmatch(text) for text in words) and not any(
        each.below for each in page.symbols_in(value)
    )
    return texts[0] == r"\begin{cases}" and is_plain and not known.RELATIONS.isdisjoint(texts)


def _arity(page: Page, function: Symbol) -> int:
    return page.outer_texts(page.inside(function.whole.stop)).count(",") + 1


def _position(page: Page, function: Symbol, argument: int) -> int:
    return page.outer_texts(range(function.whole.stop + 1, argument)).count(",")


def _other_variable(page: Page) -> Iterator[Suspicion]:
    """As in p(x | z) = N(z; m, s): a density of x that is written at another point, and does not hold x."""
    for left, right, *_ in (sides for sides in page.statements if len(sides) > 1 and all(sides)):
        own, other = left.start + 2, right.start + 2
        is_density = page.texts[left.start] in "pqPf" and page.text(own - 1) == "(" and page.text(own + 1) in _GIVEN
        is_law = page.texts[right.start].startswith(r"\math") and page.text(other + 1) in _GIVEN
        if is_density and is_law and page.closers.get(other - 1) == right.stop - 1:
            variable, given = page.texts[own], letters_in(page, range(own + 1, left.stop))
            if is_name(variable) and page.texts[other] in given and not may_hold(page, right, variable):
                message = f"the left side is a density of {variable}, and the right side one of {page.texts[other]}"
                mended = page.replacing(range(other, other + 1), page.typed(range(own, own + 1)))
                yield Suspicion(Evidence.BINDING, message, mended)
            elif page.texts[other] == variable and len(given) == 1:
                for place in (at for at in arguments_in(page, right[3:]) if page.texts[at] == variable):
                    message = f"the parameters of a density of {variable} depend on {variable}"
                    yield Suspicion(Evidence.BINDING, message, renaming(page, [place], min(given)))
