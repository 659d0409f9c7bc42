"""Indices that a sum, a limit or a left side names and does not use, and indices that nothing binds."""

from collections.abc import Iterator

from derive.paper.slips.form.binding.binders import (
    Binder,
    binders_of,
    bound_at,
    first_term,
    is_free_in,
    is_whole_script,
    letters_in,
    may_hold,
    renaming,
    side_of,
)
from derive.paper.slips.form.pages import Page
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Evidence, Suspicion
from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.names import is_letter, is_name

_RANGES = ("=", r"\in", r"\to", r"\ge", r"\ne", r"\subset", r"\subseteq", r"\le", "<", ">")
_COUNTERS = frozenset("ijk")
_INDICES = frozenset("ijklmnst") | {r"\ell"}


def misindexed(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    binders = list(binders_of(page))
    for binder in binders:
        if page.texts[binder.place] not in known.INTEGRALS:
            yield from _unused_index(page, binder, binders, around)
            yield from _captured_index(page, binder, binders)
            yield from _own_limit(page, binder)
        yield from _loose_index(page, binder, binders, around)
    if around.formula.display:
        yield from _escaped_index(page, binders)
        yield from _unused_subscript(page, binders, around)
        yield from _unused_range(page, binders)


def _unused_index(page: Page, binder: Binder, binders: list[Binder], around: Surroundings) -> Iterator[Suspicion]:
    below, sign = binder.below, page.texts[binder.place]
    is_bare = len(below) == 1 and sign in (r"\sum", r"\prod") and page.texts[below.start] in _INDICES
    if not binder.body or not (is_bare or (len(below) > 2 and page.texts[below.start + 1] in _RANGES)):
        return
    index, term = page.texts[below.start], first_term(page, binder.body)
    is_endless = r"\infty" in page.texts[binder.place : binder.body.start]
    if not is_letter(index) or may_hold(page, binder.body, index) or (sign.startswith(r"\lim") and not is_endless):
        return
    if sign == r"\sum" and any(page.texts[at] == index for at in below[2:]):
        return  # It counts the members that meet a condition.
    unused = f"the index {index} of {sign} is not used"
    strays = _stray_indices(page, binder, binders, around, is_endless)
    if len(letters := {page.texts[at] for at in strays}) == 1:
        [letter] = letters
        is_limit = letter in letters_in(page, binder.above)
        places = strays if is_limit else [at for at in term if page.texts[at] == letter]
        renames_index = not is_limit and (len(places) > 1 or letter == index.lower())
        mended = renaming(page, [below.start], letter) if renames_index else renaming(page, places, index)
        if not (is_limit and len(strays) < 2 and _has_equal_terms(page, binder, letter)):
            yield Suspicion(Evidence.BINDING, f"{unused}, and {letter} stands in its place", mended)
    elif not letters and (bare := _lost_subscript(page, term, index, binders)):
        message = f"{unused}, and {page.typed(bare)} has it elsewhere in this display"
        yield Suspicion(Evidence.BINDING, message, page.replacing(bare, f"{page.typed(bare)}_{index}"))
    elif is_endless and sign == r"\sum" and not letters_in(page, binder.body) and len(term) > 1:
        yield Suspicion(Evidence.BINDING, f"{unused}, and the series has no end", page.marking(term))


def _has_equal_terms(page: Page, binder: Binder, count: str) -> bool:
    """Whether the term is a mean of so many, or the next side has their number as a factor."""
    term = first_term(page, binder.body)
    following = [side for side in side_of(page, binder.place)[1] if side.start > binder.place][:1]
    scripts = {at for each in binders_of(page) for at in (*each.below, *each.above)} | page.lowered
    is_counted = any(page.texts[at] == count and at not in scripts for side in following for at in side)
    return is_counted or not {r"\bar", r"\overline"}.isdisjoint(page.texts[term.start : term.stop])


def _stray_indices(
    page: Page, binder: Binder, binders: list[Binder], around: Surroundings, is_endless: bool
) -> list[int]:
    """The letters that serve as an index in the first term, and that nothing binds or puts on the other side."""
    term, others = first_term(page, binder.body), side_of(page, binder.place)[1]
    indices = [at for at in term if at in page.lowered and is_letter(page.texts[at]) and not page.is_in_word(at)]
    if is_endless:
        indices += [at for at in term if is_whole_script(page, at) and page.texts[at] in _INDICES]
    # An earlier summand's sum may reach this far, but does not where this sum has no other use.
    nearer = [each for each in binders if each.place > binder.place or binder.place in first_term(page, each.body)]
    is_set = page.texts[binder.below.start].isupper()
    return [
        at
        for at in indices
        if (letter := page.texts[at]) not in bound_at(page, [binder, *nearer], at)
        if letter in _INDICES or _is_index(around, letter) or (is_set and letter.isupper())
        if letter in letters_in(page, binder.above) or not any(is_free_in(page, binders, letter, s) for s in others[:1])
    ]


def _is_index(around: Surroundings, letter: str) -> bool:
    """Whether an operator nearby runs over it."""
    return any(
        each.page.text(place + 3) == letter and each.page.text(place + 4) in ("=", r"\in", r"\to")
        for each in (around, *around.near(30, 10))
        for place, text in enumerate(each.page.texts)
        if text in known.BIG_OPERATORS
    )


def _lost_subscript(page: Page, term: range, index: str, binders: list[Binder]) -> range:
    """The one letter of a term that has the index wherever else the display writes it."""
    others = [each for each in page.symbols if each.letter not in term]
    summed = [
        each for each in others if page.spelt(each.below) == index and index in bound_at(page, binders, each.letter)
    ]
    indexed = {each.stem for each in summed} - {each.stem for each in others if not each.below}
    bare = [each for each in page.symbols_in(term) if each.stem in indexed and not each.below]
    return bare[0].head if len(bare) == 1 else range(0)


def _escaped_index(page: Page, binders: list[Binder]) -> Iterator[Suspicion]:
    """An index that sums bind in an equation, and that one term has free. A mean may be the same at every index."""
    if page.has_fault or r"\{" in page.texts or any(not letters_in(page, each.below) for each in binders):
        return
    for sides in (sides for sides in page.statements if len(sides) > 1 and all(sides)):
        chain = range(sides[0].start, sides[-1].stop)
        sums = [each for each in binders if each.place in chain and page.texts[each.place] in (r"\sum", r"\prod")]
        scripts = {at for each in binders for at in (*each.below, *each.above)}
        unprimed = {page.texts[each.below.start] for each in sums if page.text(each.below.start + 1) != "'"}
        for letter in sorted(unprimed & _INDICES):
            own = {at for each in binders if page.texts[each.below.start] == letter for at in each.below}
            free = [at for at, text in enumerate(page.texts) if text == letter and at not in own]
            free = [at for at in free if letter not in bound_at(page, binders, at)]
            is_index = free and (free[0] in page.lowered or is_whole_script(page, free[0]))
            if len(free) == 1 and free[0] in chain and free[0] not in scripts and is_index and free[0] not in sides[0]:
                side = side_of(page, free[0])[0]
                held = "averaged" * (not {*known.AVERAGES, r"\Pr", "E"}.isdisjoint(page.texts[side.start : free[0]]))
                message = f"{letter} is summed over elsewhere in this chain, and nothing binds it here"
                yield Suspicion(Evidence.BINDING, message, page.marking(range(free[0], free[0] + 1)), held)


def _unused_subscript(page: Page, binders: list[Binder], around: Surroundings) -> Iterator[Suspicion]:
    """As in c_{ij} = a_k b_j. Where the text speaks of x_i and x_j together, one may be given by the other."""
    for left, right, *_ in (sides for sides in page.statements if len(sides) > 1 and all(sides)):
        head = next((each for each in page.symbols if each.whole == left), None)
        own = letters_in(page, head.below) if head else set()
        if page.has_fault or not own or not own <= _COUNTERS or any(not letters_in(page, b.below) for b in binders):
            continue
        unused = [letter for letter in own if not may_hold(page, range(left.stop, len(page.texts)), letter)]
        strays = [at for at in right if page.texts[at] in _COUNTERS - own and at in page.lowered]
        strays = [at for at in strays if is_whole_script(page, at)]
        strays = [at for at in strays if page.texts[at] not in bound_at(page, binders, at)]
        if len(unused) == len({page.texts[at] for at in strays}) == 1:
            letter = page.texts[strays[0]]
            pairs = (
                {(each.stem, near.page.spelt(each.below)) for each in near.page.symbols} for near in around.near(12)
            )
            is_pair = head and any({(head.stem, letter), (head.stem, unused[0])} <= members for members in pairs)
            if page.texts.count(letter) == len(strays) and not is_pair:
                message = f"the index {unused[0]} of the left side is not used, and nothing binds {letter}"
                yield Suspicion(Evidence.BINDING, message, renaming(page, strays, unused[0]))


def _free_letters(around: Surroundings) -> set[str]:
    """Outside an index, i is the imaginary unit unless it opens the formula."""
    page, places = around.page, range(len(around.page.texts))
    binders = list(binders_of(page))
    counts = any(text == "i" and (at in page.lowered or at < 3) for at, text in enumerate(page.texts))
    letters = letters_in(page, places) - (set() if counts else {"i"})
    return {letter for letter in letters if is_free_in(page, binders, letter, places)}


def _loose_index(page: Page, binder: Binder, binders: list[Binder], around: Surroundings) -> Iterator[Suspicion]:
    """An index under a sum or an integral that stands nowhere else, not even in the formulas nearby."""
    is_integral, term = page.texts[binder.place] in known.INTEGRALS, first_term(page, binder.body)
    unnamed = [
        each for each in binders if page.texts[each.place] not in known.INTEGRALS and not letters_in(page, each.below)
    ]
    if page.has_fault or unnamed or not side_of(page, binder.place)[1] or not (binder.above or binder.below[1:]):
        return
    if page.texts[binder.place] in known.EXTREMA and page.text(binder.below.start) not in _INDICES:
        return  # In the least value of F_i(x) over x, any i may be meant.
    ends = {at for each in binders for at in each.above}
    for place in (at for at in term if page.texts[at] in _INDICES and is_whole_script(page, at) and at not in ends):
        letter = page.texts[place]
        if page.texts.count(letter) == 1 and not any(letter in near.memo(_free_letters) for near in around.near(12, 6)):
            index, own = page.text(binder.below.start), range(place, place + 1)
            mended = page.replacing(own, index) if index in _INDICES and not is_integral else page.marking(own)
            yield Suspicion(Evidence.BINDING, f"nothing binds {letter}, and it stands nowhere else", mended)


def _captured_index(page: Page, binder: Binder, binders: list[Binder]) -> Iterator[Suspicion]:
    r"""As in f_n = \sum_{n=0}^N c_k w^{nk}: the sum runs over the index of the left side, and nothing over another."""
    index, others = page.text(binder.below.start), side_of(page, binder.place)[1]
    left = others[0] if others and others[0].start < binder.place else range(0)
    head = next((each for each in page.symbols if each.whole == left), None)
    if head and page.spelt(head.below) == index and page.text(binder.below.start + 1) == "=":
        strays = {page.texts[at] for at in first_term(page, binder.body) if at in page.lowered} & _INDICES
        strays -= letters_in(page, binder.above) | {each for at in binder.body for each in bound_at(page, binders, at)}
        if len(strays) == 1 and not strays & letters_in(page, range(binder.body.stop, len(page.texts))):
            [letter] = strays
            message = f"the sum binds {index}, which is the index of the left side, and nothing binds {letter}"
            yield Suspicion(Evidence.BINDING, message, renaming(page, [binder.below.start], letter))


def _own_limit(page: Page, binder: Binder) -> Iterator[Suspicion]:
    texts = page.texts[binder.below.start : binder.below.stop]
    if texts and texts == [texts[0], "=", texts[0]]:
        yield Suspicion(Evidence.BINDING, f"{texts[0]} starts at itself", page.replacing(binder.below[2:], "1"))


def _unused_range(page: Page, binders: list[Binder]) -> Iterator[Suspicion]:
    r"""As in x_j \ge 0, \quad i = 1, \dots, n: a range for one index, after a formula in another."""
    if page.has_fault or len(page.statements) != 2 or not all(page.statements[0]):
        return
    main, last = (range(sides[0].start, sides[-1].stop) for sides in page.statements)
    place = next((at for at in last if is_name(page.texts[at])), last.start)
    index, sign = page.texts[place], page.text(place + 1)
    is_range = sign in (r"\in", r"\le", r"\ge", "<") or (sign == "=" and r"\dots" in page.texts[place:])
    if index not in _INDICES or not is_range or may_hold(page, main, index):
        return
    scripts = {at for each in binders for at in each.below}
    strays = [at for at in main if at in page.lowered - scripts and page.texts[at] in _INDICES]
    strays = [at for at in strays if page.texts[at] not in bound_at(page, binders, at) and not page.is_in_word(at)]
    if len(letters := {page.texts[at] for at in strays} - letters_in(page, last)) == 1:
        [letter] = letters
        message = f"the range is for {index}, and the formula has {letter} instead"
        yield Suspicion(Evidence.BINDING, message, renaming(page, [place], letter))
