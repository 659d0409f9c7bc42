"""What a formula prints beside its statement: remarks, tags, captions and the text between its rows.

The mathematics in these is compared, with the row or the term that it stands by. A label or a reason is only prose.
Other words in a row or on a sign may limit the statement, so they are compared too.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.displays import asides_of
from derive.readers.latex.tex.tokens import Token
from derive.readers.latex.tex.typesetting import Aside

_WORDS = re.compile(r"\\text\{(.*)\}|\\mathrm\{(\w\w.*)\}")
_MARK = r"(?:\*|\\(?:dagger|ddagger|diamond|circ|bullet|\w+suit|square|triangle|#))+|\d+(?:\.\d+)*[a-z]?'*"
_NAME = rf"(?:{_MARK}|[A-Za-z][\d.']*|[ivx]+|[IVX]+)"
_LABELS = {
    "tag": rf"\(?{_NAME}\)?",
    "label": rf"{_MARK}|\({_NAME}(?:,{_NAME})*\)",
    "caption": rf"\({_NAME}\)",
    "remark": rf"\((?:{_MARK}|[ivx]{{2,}})\)",
}
_NO_FORMULA = re.compile(rf"(?:[,.;:()]|\((?:{_MARK})\))*")
"""Punctuation, and the numbers of equations."""
_STEPS = frozenset((*known.ORDERS, *known.CONVERSES, *known.CONNECTIVES, r"\approx"))
"""The signs on which words usually give a reason. On an arrow they give a mode."""
_REASON = re.compile(
    r"^\W*(?i:by|since|because|as|use|from|see|cf|via|expand|apply|rearrange|simplify|substitute|\w{2,}ing)\b|"
    r"\b[A-Z]\w+|\w:\w|\b(?:inequality|definition|lemma|theorem|rule|bound|\w+(?:[xvrc]ity|ness|ence|tion))\W*$"
)
_RESTRICTION = re.compile(
    r"^\W*(?:if|for|when\w*|in|on|up|with|unless|assuming|provided|under)\b|\bcase\b", re.IGNORECASE
)
_REFERENCE = re.compile(
    r"\b(?:[A-Z]\w+|eq\w*|step|line|case|part|item|term|lemma|theorem|by|from|see)s?[. ]*(?:(?:[A-Z]\.?)?\d[\d.]*"
    r"|[A-Z]\b)(?:(?:,| and) \d[\d.]*)*|[(\[][\w.]{1,4}[)\]]|\w+[:_][\w:-]+|['’]s\b"
)
_ABBREVIATIONS = {
    r"a\.s\b\.?": "almost surely", r"a\.e\b\.?": "almost everywhere", r"w\.?h\.?p\b\.?": "with high probability",
    r"w\.p\b\.?": "with probability", r"i\.?i\.?d\b\.?": "iid", r"(?:every|each|any)\b": "all",
    r"(?:i\.e|e\.g)\b\.?": "",
}  # fmt: skip
_FILLERS = known.listed("a an the this which that it is are holds hold true valid we have where with and here")
_LIMITING = known.listed(
    "not no non never unless only or all some least most almost surely everywhere high probability distribution law "
    "expectation iid even odd large small positive negative nonnegative nonzero zero once twice half two three mod"
)


class Note(NamedTuple):
    """All of an aside that is compared."""

    after: int | None
    """How many relation signs come before it. None if all do."""
    words: tuple[str, ...]
    formulas: tuple[tuple[Token, ...], ...]
    span: tuple[int, int]

    @property
    def shown(self) -> tuple[object, ...]:
        return self.after, self.words, *(tuple(token.text for token in formula) for formula in self.formulas)


def notes(tokens: list[Token], asides: Sequence[Aside]) -> list[Note]:
    """The notes of a formula, given what typesetting kept and what it set aside."""
    signs = [token.start for token in tokens if token.text in known.RELATIONS]
    every = [aside for aside in (*asides, *asides_of(tokens)) if aside.tokens]
    spelled = ["".join(_words(token) or token.text for token in aside.tokens).replace(" ", "") for aside in every]
    found = []
    for aside, text in zip(every, spelled, strict=True):
        # (d) on a sign means "in distribution", unless it follows (c).
        is_label = re.fullmatch(_LABELS.get(aside.kind, ""), text) and (text != "(d)" or "(c)" in spelled)
        words, formulas = ((), ()) if is_label else _contents(aside)
        if words or formulas:
            start, end = min(token.start for token in aside.tokens), max(token.end for token in aside.tokens)
            before = sum(sign < (aside.on[0].start if aside.on else start) for sign in signs)
            spanned = (tuple(aside.on),) if aside.kind == "caption" else ()
            found.append(Note(before if before < len(signs) else None, words, formulas + spanned, (start, end)))
    return sorted(found, key=lambda note: note.span)


def _words(token: Token) -> str | None:
    found = _WORDS.fullmatch(token.text)
    return found and re.sub(r"\\text\w+|[\\{}]", "", found[1] or found[2] or "").replace("~", " ")


def _contents(aside: Aside) -> tuple[tuple[str, ...], tuple[tuple[Token, ...], ...]]:
    tokens = [token for token in aside.tokens if token.text not in (" ", "&", r"\quad")]
    if aside.kind == "unread":
        return tuple(token.text for token in tokens), ()
    if aside.kind == "condition":
        return (), (tuple(tokens),)
    if aside.kind == "remark" and tokens[0].text + tokens[-1].text in ("()", "[]"):
        tokens = tokens[1:-1]
    # A word that is joined to a formula, as in \mathrm{gap} \le 1, is a name.
    texts = ["", *(token.text for token in tokens), ""]
    joining = {*known.RELATIONS, "+", "/", "_", "^", "{", "("}
    said = [
        None if token.text.startswith(r"\mathrm") and joining & {left, right} else _words(token)
        for left, token, right in zip(texts, tokens, texts[2:], strict=False)
    ]
    runs = groupby(zip(tokens, said, strict=True), key=lambda pair: pair[1] is None)
    pieces = [tuple(token for token, _ in run) for is_formula, run in runs if is_formula]
    formulas = tuple(piece for piece in pieces if not _NO_FORMULA.fullmatch("".join(token.text for token in piece)))
    on_arrow = aside.kind == "label" and aside.on[0].text not in _STEPS
    clauses = re.split(r"[,;](?!\d)", " ".join(filter(None, said)))
    words = (_kept(clause, on_arrow or _limits(aside.kind, clause)) for clause in clauses)
    return tuple(word for clause in words for word in clause), formulas


def _limits(kind: str, clause: str) -> bool:
    if kind in ("remark", "tag", "label") and _RESTRICTION.search(clause):
        return True
    return kind == "remark" and not _REASON.search(clause)


def _kept(clause: str, limits: bool) -> Iterator[str]:
    """The words that are compared: all if the clause `limits` the statement, and else those that are mathematics."""
    for short, full in _ABBREVIATIONS.items():
        clause = re.sub(rf"\b{short}", full, clause)
    for word in re.findall(
        r"\d+(?:\.\d+)?|\w+|[<>=+/^*%?!]|-(?= ?\d)", clause if limits else _REFERENCE.sub("", clause)
    ):
        symbolic = not word[0].isalpha() or (len(word) == 1 and word not in "aAI")
        if symbolic or word.lower() in _LIMITING or (limits and word.lower() not in _FILLERS):
            yield word if symbolic else word.lower()
