"""A symbol that occurs once, beside one that it is easily mistaken for."""

import re
from collections import Counter
from collections.abc import Iterator

from derive.paper.slips.form.pages import Page, Symbol
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Evidence, Suspicion

_BOLD = re.compile(r"\\(?:mathbf|boldsymbol|vec)\{(.*)\}")
_NEAR = 150
STANDARD = re.compile(r"[IOoCcedi]|\\(delta|pi|mathbf\{[01I]\}|(math(rm|cal|bb|sf|tt)|operatorname).*)")


def lone_twins(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    counts = around.book.stems
    own = [each for each in page.symbols if each.letter not in page.lowered and not page.is_in_word(each.letter)]
    for symbol in own if around.formula.display else ():
        if counts[symbol.stem] != 1 or STANDARD.fullmatch(symbol.stem):
            continue
        twins = [each for each in own if counts[each.stem] > 1 and _are_alike(page, symbol, each)]
        twins = [each for each in own if twins and each.stem.endswith(f"{{{symbol.stem}}}")] or twins
        if len({each.stem for each in twins}) == 1:
            twin = twins[0]
            message = f"{page.typed(symbol.head)} occurs nowhere else, and {page.typed(twin.whole)} stands beside it"
            yield Suspicion(Evidence.TWIN, message, page.replacing(symbol.head, page.typed(twin.head)))
    emboldened = [(_BOLD.sub(r"\1", each.stem), each) for each in own if _BOLD.search(each.stem) and not each.below]
    for symbol in own if around.formula.display else ():
        if symbol.below or symbol.above or STANDARD.fullmatch(symbol.stem):
            continue
        bold = [each for plain, each in emboldened if plain == symbol.stem]
        if bold and sum(near.memo(_stems)[symbol.stem] for near in (around, *around.near(_NEAR, _NEAR))) == 1:
            old, new = page.typed(symbol.head), page.typed(bold[0].head)
            message = f"{old} occurs nowhere else in this section, and {new} stands beside it"
            yield Suspicion(Evidence.TWIN, message, page.replacing(symbol.head, new))


def _stems(around: Surroundings) -> Counter[str]:
    return Counter(each.stem for each in around.page.symbols if not each.below)


def _scripts(page: Page, symbol: Symbol) -> str:
    """Those that are a part of its name."""
    above = page.spelt(symbol.above)
    return page.spelt(symbol.below) + above * (above == "*" or above.startswith("("))


def _partners(page: Page, symbol: Symbol) -> set[tuple[str, str]]:
    """The symbols that it is added to or taken from, each with the sign."""
    before, after = symbol.whole.start - 1, symbol.whole.stop
    return {
        (page.text(sign), page.spelt(other.whole))
        for other in page.symbols
        for sign, meets in ((before, other.whole.stop == before), (after, other.whole.start == after + 1))
        if meets and page.text(sign) in ("+", "-")
    }


def _are_alike(page: Page, lone: Symbol, other: Symbol) -> bool:
    """It has the other's scripts, and stands with the same partner."""
    scripts = _scripts(page, lone)
    return bool(scripts and scripts == _scripts(page, other) and _partners(page, lone) & _partners(page, other))
