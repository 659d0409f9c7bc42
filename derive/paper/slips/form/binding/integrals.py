"""Differentials that are wrong, missing or out of place, and variables of integration that outlive their integral."""

from collections.abc import Iterator

from derive.paper.slips.form.binding.binders import (
    Binder,
    arguments_in,
    binders_of,
    bound_at,
    first_term,
    has_fault,
    letters_in,
    renaming,
    side_of,
    variables_of,
)
from derive.paper.slips.form.pages import DIFFERENTIALS, Page
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Evidence, Suspicion
from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.names import is_letter

_MEASURES = frozenset((*"slm", r"\mu", r"\nu", r"\pi", r"\lambda", r"\sigma", r"\ell"))


def misintegrated(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    binders = list(binders_of(page))
    for binder in binders:
        if page.texts[binder.place] in known.INTEGRALS:
            yield from _wrong_differential(page, binder, binders)
            yield from _lost_differential(page, binder, binders, around)
            yield from _escaped_variable(page, binder, binders)
    yield from _stray_differential(page, binders)


def _wrong_differential(page: Page, binder: Binder, binders: list[Binder]) -> Iterator[Suspicion]:
    variables = variables_of(page, binder)
    nested = [each for each in binders if each.place in binder.body or binder.place in each.body]
    is_multiple = any(page.texts[each.place] in known.INTEGRALS for each in nested)
    if len(variables) != 1 or is_multiple or page.texts[binder.place] != r"\int" or has_fault(page, binder.body):
        return
    [place] = variables
    integrand, variable = range(binder.body.start, place - 1), page.texts[place]
    if not is_letter(variable) or variable in letters_in(page, binder.body[place - binder.body.start + 1 :]):
        return
    if variable in letters_in(page, integrand) or page.text(place + 1) in ("(", "_", "^", "'"):
        return
    others = side_of(page, binder.place)[1]
    rest = [
        at for at in range(len(page.texts)) if at not in integrand and page.texts[at] not in bound_at(page, binders, at)
    ]
    letters = {page.texts[at] for at in arguments_in(page, integrand)} - {page.texts[at] for at in rest}
    letters -= {each for at in integrand for each in bound_at(page, binders, at)}
    if len(letters) == 1 and others and (binder.above or not (variable in _MEASURES or variable.isupper())):
        [letter] = letters
        message = f"the integrand does not hold {variable}, and {letter} is not bound"
        yield Suspicion(Evidence.BINDING, message, page.replacing(range(place, place + 1), letter))


def _has_differential(page: Page) -> bool:
    return any(text in (*DIFFERENTIALS, r"\operatorname{d}", r"\text{d}") or "{d" in text for text in page.texts)


def _lost_differential(page: Page, binder: Binder, binders: list[Binder], around: Surroundings) -> Iterator[Suspicion]:
    """The integrand names its variable, which the left side does not have."""
    side, others = side_of(page, binder.place)
    if page.has_fault or _has_differential(page) or not others or not around.formula.display:
        return
    bound = {letter for each in binders if each is not binder for letter in letters_in(page, each.below)}
    letters = {page.texts[at] for at in arguments_in(page, binder.body)} - bound - letters_in(page, binder.above)
    letters -= letters_in(page, range(side.start, binder.place)).union(*(letters_in(page, other) for other in others))
    if len(letters) == 1 and sum(text in known.INTEGRALS for text in page.texts) == 1:
        [letter] = letters
        is_one_term = first_term(page, binder.body) == binder.body
        end = range(binder.body.stop, binder.body.stop)
        mended = page.replacing(end, rf" \, d{letter}") if is_one_term else page.marking(binder.body)
        yield Suspicion(Evidence.BINDING, f"the integral has no d{letter}", mended)


def _stray_differential(page: Page, binders: list[Binder]) -> Iterator[Suspicion]:
    """As in a sum over x that ends in dx."""
    if page.has_fault or not known.INTEGRALS.isdisjoint(page.texts):
        return
    for binder in binders:
        end = binder.body.stop
        closes = page.text(end - 2) in DIFFERENTIALS and page.text(end - 3) == ")"
        if closes and binder.below and page.texts[end - 1] == page.texts[binder.below.start]:
            _, others = side_of(page, binder.place)
            if any(side and not set(DIFFERENTIALS) & letters_in(page, side) for side in others):
                message = f"d{page.texts[end - 1]} ends no integral"
                yield Suspicion(Evidence.BINDING, message, page.replacing(range(end - 2, end), ""))
                return


def _escaped_variable(page: Page, binder: Binder, binders: list[Binder]) -> Iterator[Suspicion]:
    """The next side has the variable of a definite integral, and has lost the one letter of its limits."""
    side, others = side_of(page, binder.place)
    after = next((other for other in others if other.start > side.start), range(0))
    variables = {page.texts[at] for at in variables_of(page, binder)}
    limits = letters_in(page, binder.below) | letters_in(page, binder.above)
    lost = limits - letters_in(page, after)
    if not binder.above or len(variables) != 1 or len(lost) != 1 or page.has_fault or variables & limits:
        return
    [variable], [letter] = variables, lost
    is_equation = "=" in page.texts[side.stop : after.start]
    is_outside = variable in letters_in(page, range(side.start, binder.place)) | letters_in(
        page, range(variables_of(page, binder)[-1] + 1, side.stop)
    )
    if is_equation and not is_outside and known.INTEGRALS.isdisjoint(page.texts[after.start : after.stop]):
        places = [at for at in after if page.texts[at] == variable and variable not in bound_at(page, binders, at)]
        if places and not any(at in page.lowered or page.text(at + 1) in ("_", "=") for at in places):
            message = f"{variable} was integrated out, and the limit {letter} is not used"
            yield Suspicion(Evidence.BINDING, message, renaming(page, places, letter))
