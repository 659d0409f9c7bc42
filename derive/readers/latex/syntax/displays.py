r"""A display as its reader sees it: rows joined into chains, remarks and side conditions set apart.

A row continues the one above if it begins with a relation or an operator, or if a bracket is open. Where it could be
either a further factor or a new statement, the links beside it are refused.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.grammar import (
    BINARY,
    LOGIC,
    OF_FAMILIES,
    Parser,
    dividing_commas,
    formula,
    refuse_unclear_middle,
    step,
)
from derive.readers.latex.syntax.nodes import Node, over
from derive.readers.latex.tex.tokens import Fault, Token, spell
from derive.readers.latex.tex.typesetting import Aside, words
from derive.terms import InputError


class Link(NamedTuple):
    """One relation sign of a display, with its two sides."""

    offset: int
    sign: str
    node: Node | None
    error: InputError | None
    chain: int = 0
    intro: str = ""
    """What leads into its chain: nothing, or one of and, or, implies, iff, if, where, for all."""
    conditions: tuple[Node, ...] = ()
    """The side conditions of the display."""
    remarks: tuple[str, ...] = ()
    """The words of the display that were set aside, and the side conditions that could not be read."""
    span: tuple[int, int] = (0, 0)
    """From the start of its left side to the end of its right side."""


class _Layout(NamedTuple):
    body: list[Token]
    conditions: list[list[Token]]
    remarks: list[list[Token]]


_CONDITIONS = {r"\if": "if", r"\where": "where", r"\forall": "for all", r"\exists": "if", r"\suchthat": "if"}
_INTROS = {
    r"\land": "and", r"\lor": "or", r"\implies": "implies", r"\hence": "implies", r"\then": "implies", r"\iff": "iff",
    r"\impliedby": "iff", **_CONDITIONS,
}  # fmt: skip
_JOINING = BINARY | known.RELATIONS
_PUNCTUATION = (",", ".", ";")
_SYSTEM = re.compile(r"\\begin\{(?:array|matrix|[dr]?cases)\}")
_PLAIN_WORDS = re.compile(r"(\\# ?)?[A-Za-z](?:[A-Za-z0-9 .-]|\\_)*")
_PREDICATE = re.compile(r"\\text\{(is|true|false|-.*)\}")
_GAPS = ("&", r"\quad")


def whole(tokens: list[Token]) -> Node:
    """All of a formula as one statement or expression. Only a remark that gives a reason may be left out."""
    body, conditions, remarks = _lay_out(tokens)
    for remark in remarks:
        said = " ".join(words(token) or token.text for token in remark)
        if not re.match(r"[(\[]|(by|since|because|using|from|a\.s|almost surely)\b", said, re.IGNORECASE) or re.match(
            r"\W*(if|for)\b", said
        ):
            raise InputError(f'the words "{said}" are not read; put a remark in parentheses', remark[0].start)
    return formula(body + [token for condition in conditions for token in condition])


def asides_of(tokens: list[Token]) -> list[Aside]:
    """The remarks of a display, and the side conditions whose row its tree does not show."""
    body, conditions, remarks = _lay_out(tokens)
    last = max((token.start for token in body if token.text in known.RELATIONS), default=0)
    early = [condition for condition in conditions if condition[0].start < last]
    return [*(Aside("remark", remark) for remark in remarks), *(Aside("condition", each[1:]) for each in early)]


def links(tokens: list[Token]) -> list[Link]:
    body, asides, set_aside = _lay_out(tokens)
    remarks = [" ".join(words(token) or token.text for token in remark) for remark in set_aside]
    conditions: list[Node] = []
    found: list[Link] = []
    clauses = _clauses(body, "") + [clause for aside in asides for clause in _clauses(aside, "if")]
    for count, (intro, clause) in enumerate(clauses):
        chain = _chain(clause)
        found += [link._replace(chain=count, intro=intro) for link in chain]
        if not chain and intro not in _CONDITIONS.values():
            remarks.append(spell([token.text for token in clause]))
        if intro in _CONDITIONS.values():
            try:
                condition = formula(clause)
                conditions += [condition] * (condition.kind in ("relation", "and"))
            except InputError:
                remarks.append(f"{intro} {spell([token.text for token in clause])}")
    found.sort(key=lambda link: link.offset)
    return [link._replace(conditions=tuple(conditions), remarks=tuple(remarks)) for link in found]


def _outer(tokens: list[Token], depth: int = 0) -> list[int]:
    """The places of the tokens that stand in no bracket. An opening bracket stands outside itself."""
    places = []
    for place, token in enumerate(tokens):
        if depth <= 0:
            places.append(place)
        if change := step(token.text):
            depth = max(0, depth + change)
    return places


def _related(tokens: list[Token]) -> bool:
    return any(tokens[place].text in known.RELATIONS for place in _outer(tokens))


def _rows(tokens: list[Token]) -> list[list[Token]]:
    rows: list[list[Token]] = [[]]
    tables = 0
    for token in tokens:
        tables += token.text.startswith(r"\begin") - (token.text == r"\end")
        if token.text == "\\\\" and tables <= 0:
            rows.append([])
        else:
            rows[-1].append(token)
    return [row for row in rows if any(token.text not in _GAPS for token in row)]


def _without_systems(tokens: list[Token]) -> list[Token]:
    """A table that stands for no value, and whose rows state relations, is only a layout."""
    if not any(token.text == r"\end" for token in tokens):
        return tokens
    kept: list[Token] = []
    places = [*_outer(tokens), len(tokens)]
    before = ""
    for count, (place, end) in enumerate(pairwise(places)):
        head, inside = tokens[place], tokens[place + 1 : end - 1]
        if _SYSTEM.fullmatch(head.text) and tokens[end - 1].text == r"\end" and _related(inside):
            later = (tokens[at].text for at in places[count + 1 : min(count + 9, len(places) - 1)])
            after = next((text for text in later if text not in _GAPS), "")
            if before not in _JOINING and after not in _JOINING and _starts_a_statement(before, tokens, place):
                row = head._replace(text="\\\\", end=head.start)
                inside = _without_systems(inside)
                if before in LOGIC:
                    inside = [part for token in inside for part in _conjoined(token)]
                kept += [row, *inside, tokens[end - 1]._replace(text="\\\\")]
                before = "\\\\"
                continue
        kept += tokens[place:end]
        before = before if head.text in (*_GAPS, "\\\\") and before in _JOINING | LOGIC else head.text
    return kept


def _starts_a_statement(before: str, tokens: list[Token], place: int) -> bool:
    """Whether no factor stands before a table. A name in brackets may, if the display starts with it."""
    is_named = before == "(" and not _related(tokens[:place])
    return is_named or before in ("", "\\\\", ":", *_GAPS, *_PUNCTUATION, *LOGIC) or before.startswith(r"\text{")


def _conjoined(token: Token) -> list[Token]:
    return [token, token._replace(text=r"\land")] if token.text == "\\\\" else [token]


def _lay_out(tokens: list[Token]) -> _Layout:
    layout, depth, ended = _Layout([], [], []), 0, False
    rows = _rows(_without_systems(tokens))
    for count, row in enumerate(rows):
        row = _with_named_words(row, layout.body[-1].text if layout.body else "")
        row, aside = _set_apart(row, depth, layout)
        bare = _trimmed(row, (*_PUNCTUATION, r"\cdot") if count == len(rows) - 1 else _PUNCTUATION)
        if bare and layout.body and not depth:
            following = [token for later in rows[count + 1 : count + 2] for token in later if token.text not in _GAPS]
            layout.body.extend(_joint(layout.body, row, bare, following, ended))
        if bare and layout.body and bare[0].text == layout.body[-1].text and bare[0].text in _JOINING:
            layout.body.pop()  # By an old custom, the sign at a line break is printed on both lines.
        layout.body.extend(_without_gaps(bare, depth))
        depth = max(0, depth + sum(step(token.text) for token in bare))
        ended = aside or [token.text for token in row if token.text not in _GAPS][-1:] in ([","], ["."], [";"])
        if depth and ended and not aside:
            layout.body.append([token for token in row if token.text not in _GAPS][-1])
    return layout


def _with_named_words(row: list[Token], before: str) -> list[Token]:
    """Words that stand where a term must are a name, as in `\\text{test error} \\le 1`."""
    texts = [before, *(token.text for token in row if token.text not in _GAPS), ""]
    terms = {
        text
        for left, text, right in zip(texts, texts[1:], texts[2:], strict=False)
        if text.startswith(r"\text{") and _is_a_term(left, text[6:-1], right)
    }
    return [
        token._replace(text=r"\mathrm" + token.text[5:].replace(" ", "~")) if token.text in terms else token
        for token in row
    ]


def _is_a_term(left: str, said: str, right: str) -> bool:
    """Whether words name a term, given the tokens beside them. Where they might be a remark, they must be plain."""
    if said in ("true", "false"):
        return False
    if right in ("_", "^") or (left in ("", ",") and right in known.RELATIONS and not said.endswith((":", ",", "."))):
        return True
    if _PLAIN_WORDS.fullmatch(said):
        return left in _JOINING or (left in ("", "{", "(") and (right in _JOINING or right in ("}", ")")))
    ends = right in ("", "}", ")", *_PUNCTUATION) or right in _JOINING
    return left in BINARY and ends and bool(_PLAIN_WORDS.fullmatch(said.removeprefix("(").removesuffix(")")))


def _trimmed(row: list[Token], also: tuple[str, ...] = _PUNCTUATION) -> list[Token]:
    start, end = 0, len(row)
    while start < end and row[start].text in _GAPS:
        start += 1
    while start < end and row[end - 1].text in (*_GAPS, *also):
        end -= 1
    return row[start:end]


def _set_apart(row: list[Token], depth: int, layout: _Layout) -> tuple[list[Token], bool]:
    """The row without the remark or side condition that ends it, which goes into the layout."""
    for place in _outer(row, depth):
        text = row[place].text
        gap = text in ("(", "[") and row[place - 1].text in _GAPS
        if not (gap or text in _CONDITIONS or text.startswith(r"\text{")):
            continue
        before = _trimmed(row[:place], ())
        if text in _CONDITIONS and (before or layout.body):
            if not before or before[-1].text not in LOGIC:
                layout.conditions.append(_without_gaps(_trimmed(row[place:]), 0))
                return row[:place], True
        elif text.startswith(r"\text{") and not _PREDICATE.match(text) and text[6:-1] not in OF_FAMILIES:
            rest = _trimmed(row[place + 1 :])
            # Words may also open a row, or stand between its two statements.
            unclosed = text.count("(") > text.count(")")
            if rest and ((rest[0].text in _JOINING and not unclosed) or not (before or layout.body)):
                layout.remarks.append([row[place]])
                return _set_apart(row[:place] + row[place + 1 :], depth, layout)
            layout.remarks.append(_trimmed(row[place:]))
            return row[:place], True
        elif gap and (before[-1].text not in _JOINING if before else _is_a_reason(row[place + 1 :], layout)):
            rest = _trimmed(row[place:])
            worded = any(token.text.startswith((r"\text", r"\mathrm")) for token in rest)
            if _outer(rest) == [0] and (worded or len(rest) < 6 or _related(rest[1:-1])):
                if _related(rest[1:-1]) and not worded:
                    opening = [] if rest[1].text in _CONDITIONS else [rest[0]._replace(text=r"\if")]
                    layout.conditions.append(opening + rest[1:-1])
                else:
                    layout.remarks.append(rest)
                return row[:place], True
    return row, False


def _is_a_reason(inside: list[Token], layout: _Layout) -> bool:
    """Whether a bracket that opens a row begins with words, and so comments on the rows above."""
    return bool(layout.body and inside) and layout.body[-1].text not in _JOINING and words(inside[0]) is not None


def _joint(above: list[Token], row: list[Token], bare: list[Token], below: list[Token], ended: bool) -> list[Token]:
    """What stands between a row and those above it: nothing if it continues them."""
    first, last = bare[0], above[-1].text
    apart = [first._replace(text=";", end=first.start)]
    if first.text in known.RELATIONS or last in _JOINING or first.text in LOGIC or last in LOGIC:
        return []
    if first.text in BINARY:
        own_left_side = row[0].text != "&" and "&" in [token.text for token in row]
        if first.text != "-" or not _related(bare) or not _related(above[-2000:]):
            return []
        if own_left_side or ended:
            return apart
        return [] if row[0].text in _GAPS else [Fault("it is unclear whether this row continues the last", *first[1:])]
    if ended or _related(bare):
        return apart
    indented = r"\quad" in [token.text for token in row[: row.index(first)]]
    if indented or not below or below[0].text not in known.RELATIONS:
        return [] if row[0].text in _GAPS else apart
    if row[0].text != "&":
        return apart
    return [Fault(r"it is unclear whether this row is a further factor; begin it with \cdot", first.start, first.end)]


def _without_gaps(row: list[Token], depth: int) -> list[Token]:
    """Drop the marks of alignment, and the wide spaces except where they divide two statements."""
    if not any(token.text in _GAPS for token in row):
        return row
    kept: list[Token] = []
    outer, tables = set(_outer(row, depth)), 0
    for place, token in enumerate(row):
        tables += token.text.startswith(r"\begin") - (token.text == r"\end")
        if token.text not in _GAPS or tables > 0:
            kept.append(token)
            continue
        following = next((later.text for later in row[place + 1 : place + 20] if later.text not in _GAPS), "")
        before = kept[-1].text if kept else "+"
        joined = any(text in _JOINING or text in LOGIC for text in (before, following)) or before == r"\quad"
        between = not joined and (token.text == r"\quad" or _related(kept[-2000:])) and not _awaits_a_body(kept)
        if place in outer and (between or (before, following) == (",", "-")):
            kept.append(token._replace(text=r"\quad"))
    return kept


def _awaits_a_body(tokens: list[Token]) -> bool:
    r"""Whether the tokens end with an operator and its scripts, as before the gap in `\min_x \quad f(x)`."""
    depth, closed = 0, False
    for token in reversed(tokens[-200:]):
        depth -= step(token.text)
        if depth:
            continue
        if token.text in ("{", "_", "^"):
            closed = token.text == "{"
        else:
            return not closed and token.text in known.BIG_OPERATORS
    return False


def _clauses(tokens: list[Token], intro: str) -> list[tuple[str, list[Token]]]:
    """Cut at the punctuation and the words between statements. What follows a condition's word is a condition."""
    clauses: list[tuple[str, list[Token]]] = []
    if tokens and not intro and tokens[0].text in (r"\forall", r"\exists"):
        parser = Parser(tokens[1:])
        try:
            parser.range()
            return [
                ("for all", _trimmed(tokens[1 : parser.place + 1], (",", ":", ".", r"\suchthat"))),
                *_clauses(tokens[parser.place + 1 :], ""),
            ]
        except InputError:
            pass
    start, commas = 0, dividing_commas(tokens)
    for place in [*_outer(tokens), len(tokens)]:
        text = tokens[place].text if place < len(tokens) else ";"
        stop = text == "." and _is_a_full_stop(tokens[start:place], tokens[place], tokens[place + 1 :])
        if text in _INTROS or text in (";", r"\quad", ":") or place in commas or stop:
            clause = _trimmed(tokens[start:place])
            clauses += [(intro, clause)] * bool(clause)
            start = place + 1
            if text == ":" and clause and clause[0].text in known.EXTREMA and not _related(clause):
                intro = "if"  # What follows the objective of a problem is its constraint.
            elif intro not in _CONDITIONS.values() or text in (r"\then", *_CONDITIONS):
                intro = _INTROS.get(text, "" if clause else intro)
    return clauses


def _is_a_full_stop(before: list[Token], dot: Token, after: list[Token]) -> bool:
    """Some multiply with a dot on the line. One that stands between two terms of a relation ends nothing."""
    if not (before and after) or after[0].text in (*_GAPS, *_INTROS) or words(after[0]) is not None:
        return True
    return not after[0].text.isdigit() and _related(before) and _related(after) and after[0].start > dot.end


def _chain(tokens: list[Token]) -> list[Link]:
    signs = [place for place in _outer(tokens) if tokens[place].text in known.RELATIONS]
    if sum(step(token.text) for token in tokens) > 0:
        # A bracket that never closes hides the later signs; cut at them too, so that only its own side is lost.
        last = _outer(tokens)[-1]
        signs += [place for place in range(last + 1, len(tokens)) if tokens[place].text in known.RELATIONS]
    sides: list[Node | InputError] = []
    subscripts: list[list[Node]] = []
    edges = list(zip([0, *signs], [*signs, len(tokens)], strict=True))
    for count, (start, end) in enumerate(edges if signs else []):
        parser, fixed = Parser(tokens[start:end]), []
        try:
            if count:
                fixed = parser.relation()[1]
            if not parser.peek():
                raise InputError("a relation lacks a side", tokens[start].start)
            side = parser.whole(parser.side)
            if 0 < count < len(signs):
                refuse_unclear_middle(side)
            sides.append(side)
        except InputError as error:
            sides.append(error)
        subscripts.append(fixed)
    found = []
    for count, place in enumerate(signs):
        sign, (left, right) = tokens[place], sides[count : count + 2]
        span = tokens[edges[count][0] + bool(count)].start, tokens[edges[count + 1][1] - 1].end
        if isinstance(left, Node) and isinstance(right, Node):
            node = over("relation", [left, right, *subscripts[count + 1]], sign.text)
            found.append(Link(sign.start, sign.text, node, None, span=span))
        else:
            failure = next(side for side in (left, right) if isinstance(side, InputError))
            found.append(Link(sign.start, sign.text, None, failure, span=span))
    return found
