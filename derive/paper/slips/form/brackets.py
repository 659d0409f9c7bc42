"""Brackets that do not balance or do not match. Only the ends of an interval may differ in shape."""

import re
from collections.abc import Iterator

from derive.paper.slips.form.pages import LAYOUT, Page
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.tokens import Fault

_PAIRS = {"(": ")", "[": "]", r"\{": r"\}"}
_TURNED = re.compile(r"(^|[^\w)}\]'])\][^\[\],]+,[^\[\],]+[\[\]]|\[[^\[\],]+,[^\[\],]+\[($|[^\w(\\])|\\in\]")
"""An interval with a bracket that faces outward, as in ]0, 1[."""
_DRAWN = (r"\underbrace", r"\overbrace")
_MACRO = re.compile(r"\\[a-zA-Z]")
_SIZE = re.compile(r"\\(left|right|[bB]igg?)")


def unbalanced(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    states = around.formula.display or not known.RELATIONS.isdisjoint(page.texts)
    for place in _unmatched(page)[:1] if states else ():
        text = page.texts[place]
        message = f"this {text} is never closed" if text in _PAIRS else f"this {text} closes nothing"
        yield Suspicion(Evidence.BRACKETS, message, _correction(page, place), _held(page, place, around))
    for opener, closer in _mismatched(page)[:1] if states and not (page.has_fault or _unmatched(page)) else ():
        own, message = range(closer, closer + 1), f"this {page.texts[closer]} closes a {page.texts[opener]}"
        is_sole = len(_mismatched(page)) == 1 and page.typed(own) == page.texts[closer]
        mended = page.replacing(own, _PAIRS[page.texts[opener]]) if is_sole else page.marking(own)
        yield Suspicion(Evidence.BRACKETS, message, mended, _held(page, closer, around))
    for place in _lone_openers(page)[:1] if around.formula.display and not (page.has_fault or _unmatched(page)) else ():
        message = f"this {page.texts[place]} is never closed"
        yield Suspicion(Evidence.BRACKETS, message, page.marking(range(place, place + 1)))
    for bar in known.BARS if around.formula.display and not (page.has_fault or r"\parallel" in page.latex) else ():
        for side in (side for sides in page.statements for side in sides):
            bars = [place for place in page.outer(side) if page.texts[place] == bar]
            if len(bars) % 2 and (bars[1:] or bar != "|") and page.texts.count(bar) % 2:
                yield Suspicion(
                    Evidence.BRACKETS, f"one {bar} has no partner", page.marking(range(bars[0], bars[-1] + 1))
                )


def _lone_openers(page: Page) -> list[int]:
    """An angle bracket where no bar or sign could close it, and the only bar of a group that it opens."""
    found = []
    if page.texts.count(r"\langle") > page.texts.count(r"\rangle") and not {"|", r"\mid", r"\rvert", ">"} & {
        *page.texts
    }:
        angles = (at for at, text in enumerate(page.texts) if text == r"\langle")
        found += [at for at in angles if page.text(page.closers.get(at, -1)) != r"\rangle"]
    groups = (page.inside(at) for at in page.closers if page.texts[at] == "{" and page.text(at - 1) not in ("_", "^"))
    bars = (group for group in groups if group[1:] and page.texts[group.start] == "|")
    alone = (
        group for group in bars if not {"|", r"\mid", r"\rvert", r"\rangle"} & {*page.texts[group[1] : group.stop]}
    )
    return found + [group.start for group in alone]


def _mismatched(page: Page) -> list[tuple[int, int]]:
    """The pairs of two shapes that are no interval."""
    return [
        (opener, closer)
        for opener, closer in sorted(page.closers.items(), key=lambda pair: pair[1])
        if page.texts[opener] in _PAIRS and page.texts[closer] in _PAIRS.values()
        if _PAIRS[page.texts[opener]] != page.texts[closer]
        if not {",", ";", ":", ".", r"\dots"} & set(page.outer_texts(page.inside(opener)))
    ]


def _unmatched(page: Page) -> list[int]:
    """Brackets pair up within one group of braces, unless that only draws a brace under or over them."""
    found: list[int] = []
    groups: list[list[int]] = [[]]
    drawn = {end for at in page.closers if page.text(at - 1) in _DRAWN for end in (at, page.closers[at])}
    for place, text in enumerate([*page.texts, "}"]):
        if place in drawn:
            continue
        if text == "{":
            groups.append([])
        elif text == "}" and groups:
            found += _unmatched_among(page, groups.pop())
        elif groups and (text in _PAIRS or text in _PAIRS.values()):
            groups[-1].append(place)
    return found


def _unmatched_among(page: Page, places: list[int]) -> list[int]:
    """Of several brackets that may be the odd one, it is the one whose size and shape find no partner."""
    surplus = sum(1 if page.texts[place] in _PAIRS else -1 for place in places)
    if not surplus:
        return []

    def style(place: int) -> tuple[str, str]:
        size = _SIZE.match(page.latex, page.tokens[place].start)
        return _PAIRS.get(page.texts[place], page.texts[place]), size[1].replace("right", "left") if size else ""

    def misfits(kept: list[int]) -> int:
        opened, count = [], 0
        for place in kept:
            if page.texts[place] in _PAIRS:
                opened.append(place)
            elif not opened:
                count += 100
            else:
                first = opened.pop()
                spans_a_relation = any(text in known.ORDERS for text in page.texts[first:place])
                count += 3 * (style(first) != style(place)) + spans_a_relation
        return count

    odd = [place for place in places if (page.texts[place] in _PAIRS) == (surplus > 0)]
    odd = odd if surplus > 0 else odd[::-1]
    return [min(odd[:40], key=lambda place: misfits([other for other in places if other != place]))]


def _correction(page: Page, place: int) -> Correction:
    """Only where there is one way to mend it."""
    text, own = page.texts[place], range(place, place + 1)
    if text not in _PAIRS:
        is_doubled = page.text(place - 1) == text and page.text(place + 1) in ("", ",", ".", "}", *LAYOUT)
        return page.replacing(own, "") if is_doubled and page.typed(own) == text else page.marking(own)
    rest = page.outer(range(place + 1, len(page.texts)))
    end = next((at for at in rest if page.texts[at] in (*_PAIRS.values(), "}", *known.RELATIONS)), len(page.texts))
    inside = page.trimmed(range(place + 1, end))
    texts = [page.texts[at] for at in page.outer(inside)]
    is_plain = sum(each in ("+", "-") for each in texts[1:]) == 1 and not {*_PAIRS, *LAYOUT, ","} & set(texts)
    if is_plain and page.typed(own) == text:
        mended = page.replacing(range(inside.stop, inside.stop), _PAIRS[text])
        start = page.tokens[place].start
        if mended.text is not None and start < mended.start:
            return Correction(start, mended.end, page.latex[start : mended.start] + mended.text)
    return page.marking(own)


def _held(page: Page, place: int, around: Surroundings) -> str:
    text = page.texts[place]
    words = "".join(each for each in page.texts if each.startswith(r"\text{"))
    has_macro = any(isinstance(token, Fault) and _MACRO.match(page.latex, token.start) for token in page.tokens)
    if has_macro or words.count("(") != words.count(")") or words.count("[") != words.count("]"):
        return "unread-part"
    one_sided = re.search(r"\\(left|right|[bB]igg?[lr]?)\s*\.", page.latex) or r"\end" in page.texts
    turned = text in "[]" and _TURNED.search("".join(page.texts))
    is_label = text == ")" and place < 4 and not {"(", "[", "+", "-"} & set(page.texts[:place])
    if (one_sided and text in (r"\{", r"\}")) or turned or is_label or {r"\langle", r"\rangle"} & _lone(page):
        return "one-sided"
    formula = around.formula
    if formula.display:
        return "continued" * any(map(_unmatched, around.adjacent()))
    earlier = "".join(each.formula.before for each in (around, *around.near(4)))
    texts = (formula.before, formula.after, earlier)
    prose = (words.count(a) != words.count(b) for words in texts for a, b in ("()", "[]"))
    return "continued" * (any(prose) or any(_unmatched(other.page) for other in around.near(4, 4)))


def _lone(page: Page) -> set[str]:
    """An angle bracket may pair with a round one, as in an interval or a bra."""
    return {r"\langle"} if page.texts.count(r"\langle") != page.texts.count(r"\rangle") else set()
