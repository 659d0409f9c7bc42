"""A symbol that nothing nearby mentions, amid the very tokens that elsewhere surround another.

Most such symbols were introduced long before, or in words. So it must also be one that a finger easily slips to: the
same letter in the other case or alphabet, another letter as a whole argument or index, an index for a symbol, or the
same symbol without its index.
"""

from collections import Counter
from collections.abc import Callable, Iterator

from derive.paper.slips.form.pages import LAYOUT, Page, Symbol, weight
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.form.twins import STANDARD
from derive.paper.slips.records import Evidence, Suspicion
from derive.readers.latex.tex.names import is_name

Alike = Callable[[Page, Symbol], bool]
Count = Callable[[Surroundings], Counter[str]]
_NEAR, _FAR = 20, 100
"""How many formulas before and after it must be without the symbol."""
_ALIKE = r"k \kappa, w \omega, v \nu, p \rho, a \alpha, u \mu, n \eta, l \ell, \epsilon \varepsilon, \phi \varphi"
_LOOKALIKES = {a: b for pair in _ALIKE.split(", ") for a, b in (pair.split(), pair.split()[::-1])}


def strangers(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    for symbol in page.symbols if around.formula.display and not page.has_fault else ():
        if not page.is_in_word(symbol.letter) and not STANDARD.fullmatch(symbol.stem):
            yield from _lookalike(around, symbol)
            yield from _other_letter(around, symbol)
            yield from _lost_index(around, symbol)
            yield from _raised_index(around, symbol)


def _lookalike(around: Surroundings, symbol: Symbol) -> Iterator[Suspicion]:
    """The two are written almost alike, and have the same part to play."""
    page, other = around.page, _LOOKALIKES.get(symbol.stem, "")
    roles = {(each.letter in page.lowered, bool(each.below)) for each in page.symbols if other and each.stem == other}
    is_alike = (symbol.letter in page.lowered, bool(symbol.below)) in roles and around.book.letters[other] > 1
    if is_alike and _is_alone(around, _stems, symbol.stem, _FAR):
        message = f"nothing nearby mentions {symbol.stem}, and {other} stands beside it"
        yield Suspicion(Evidence.TWIN, message, page.replacing(symbol.head, other))


def _other_letter(around: Surroundings, symbol: Symbol) -> Iterator[Suspicion]:
    page, stem = around.page, symbol.stem
    if len(symbol.head) > 1 or not _is_alone(around, _stems, stem, _NEAR):
        return
    is_slot = page.text(symbol.whole.start - 1) in ("(", ",", "{") and page.text(symbol.head.stop) in (")", ",", "}")
    is_slot &= page.text(symbol.whole.start - 1) != "{" or page.text(symbol.whole.start - 2) in ("_", "^")
    is_slot &= not stem.startswith((r"\mathbf", r"\boldsymbol")) or symbol.letter not in page.lowered
    is_slot = is_slot and _is_alone(around, _stems, stem, _FAR)

    def is_alike(_: Page, other: Symbol) -> bool:
        is_other_case = other.stem.lower() == stem.lower() and symbol.whole.start > 0
        return other.stem != stem and (is_other_case or (is_slot and other.stem in around.memo(_stems)))

    if twin := _twin(around, symbol, is_alike, _head, 3):
        message = f"nothing nearby mentions {page.typed(symbol.head)}, and {twin} stands in such a place"
        yield Suspicion(Evidence.TWIN, message, page.replacing(symbol.head, twin))


def _lost_index(around: Surroundings, symbol: Symbol) -> Iterator[Suspicion]:
    page, stem = around.page, symbol.stem
    if not _is_bare(page, symbol):
        return
    is_lone = _is_alone(around, _bare_stems, stem, _NEAR)
    # The whole may be spoken of where only its components take arguments. The slip may then be copied once.
    if not is_lone and not (_is_called(page, symbol) and _is_alone(around, _bare_calls, stem, _NEAR, 2)):
        return
    own = {page.spelt(each.whole) for each in page.symbols}

    def is_alike(its: Page, other: Symbol) -> bool:
        is_order = its.text(other.below.start) == "("  # A bracketed subscript counts derivatives, and not components.
        is_component = _is_called(its, other) and its.spelt(other.whole) in own and not is_order
        return other.stem == stem and not _is_bare(its, other) and (is_lone or is_component)

    least = (6 if is_lone else 10) if around.memo(_stems)[stem] > 1 else 16
    if symbol.whole.start and not symbol.above and (twin := _twin(around, symbol, is_alike, _whole, least)):
        message = f"{page.typed(symbol.head)} has an index everywhere nearby, and {twin} stands in such a place"
        yield Suspicion(Evidence.TWIN, message, page.replacing(symbol.whole, twin))


def _raised_index(around: Surroundings, symbol: Symbol) -> Iterator[Suspicion]:
    """A letter that is only an index nearby, and here bears the scripts of another."""
    page, scripts = around.page, _scripts(around.page, symbol)
    is_raised = scripts and symbol.letter not in page.lowered and not page.spelt(symbol.above).isdigit()
    if not is_raised or not _is_alone(around, _scripted_stems, symbol.stem, _FAR):
        return

    def is_alike(its: Page, other: Symbol) -> bool:
        return other.stem != symbol.stem and _scripts(its, other) == scripts

    is_index = any(each.stem == symbol.stem and each.letter in page.lowered for each in page.symbols)
    if is_index and (twin := _twin(around, symbol, is_alike, _head, 9)):
        message = f"{page.typed(symbol.head)} is an index nearby, and {twin} stands in such a place"
        yield Suspicion(Evidence.TWIN, message, page.replacing(symbol.head, twin))


def _head(symbol: Symbol) -> range:
    return symbol.head


def _whole(symbol: Symbol) -> range:
    return symbol.whole


def _scripts(page: Page, symbol: Symbol) -> str:
    return page.spelt(range(symbol.head.stop, symbol.whole.stop))


def _scripted_stems(around: Surroundings) -> Counter[str]:
    return Counter(each.stem for each in around.page.symbols if not _is_bare(around.page, each))


def _twin(around: Surroundings, symbol: Symbol, is_alike: Alike, part: Callable[[Symbol], range], least: int) -> str:
    """The symbol that shares most surrounding tokens with this one, if it shares `least` and some do so twice."""
    found = [
        (_shared(around.page, part(symbol), near.page, part(other)), near.page, part(other))
        for near in (around, *around.near(8, 3))
        for other in near.page.symbols
        if is_alike(near.page, other)
    ]
    most, page, places = max(found, key=lambda each: each[0], default=(0, around.page, range(0)))
    again = sum(count > 1 and its.spelt(at) == page.spelt(places) for count, its, at in found)
    return page.typed(places) if most >= least and again > 1 else ""


def _shared(page: Page, ours: range, other: Page, theirs: range) -> int:
    """The weight of the tokens that stand around both. Brackets and signs alone count for nothing."""
    before = after = 0
    while page.text(ours.start - before - 1) == other.text(theirs.start - before - 1) != "":
        before += 1
    while page.text(ours.stop + after) == other.text(theirs.stop + after) != "":
        after += 1
    texts = page.texts[ours.start - before : ours.start] + page.texts[ours.stop : ours.stop + after]
    return weight([text for text in texts if text not in LAYOUT]) if any(map(is_name, texts)) else 0


def _is_alone(around: Surroundings, count: Count, stem: str, reach: int, most: int = 1) -> bool:
    """Whether the formula has it at most so often, and those within reach do not have it."""
    places = (place for place in range(around.place - reach, around.place + reach + 1) if place != around.place)
    others = (around.at(place).memo(count) for place in places if place in around.book.blocks)
    return 0 < around.memo(count)[stem] <= most and not any(stem in each for each in others)


def _is_bare(page: Page, symbol: Symbol) -> bool:
    return not symbol.below and not page.spelt(symbol.above).startswith(("*", "(", r"\star"))


def _stems(around: Surroundings) -> Counter[str]:
    return Counter(each.stem for each in around.page.symbols)


def _is_called(page: Page, symbol: Symbol) -> bool:
    return page.text(symbol.whole.stop) == "("


def _bare_calls(around: Surroundings) -> Counter[str]:
    page = around.page
    return Counter(each.stem for each in page.symbols if _is_bare(page, each) and _is_called(page, each))


def _bare_stems(around: Surroundings) -> Counter[str]:
    return Counter(each.stem for each in around.page.symbols if _is_bare(around.page, each))
