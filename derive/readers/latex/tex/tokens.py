"""TeX's tokens, each with its place in the source. Unicode symbols become the commands that draw them."""

import re
import unicodedata
from typing import NamedTuple

from derive.terms.spelling import GREEK


class Token(NamedTuple):
    text: str
    start: int
    end: int


_TOKEN = re.compile(r"%[^\n]*|\\[A-Za-z]+|\\.|\s+|[^\u0300-\u036f\u20d7][\u0300-\u036f\u20d7]*|.", re.DOTALL)
_SYMBOLS = {
    **{letter: "\\" + word for letter, word in GREEK.items()},
    "≤": r"\le", "≥": r"\ge", "⩽": r"\le", "⩾": r"\ge", "≠": r"\ne", "≈": r"\approx", "≡": r"\equiv", "∼": r"\sim",
    "≲": r"\lesssim", "≳": r"\gtrsim", "≍": r"\asymp", "≪": r"\ll", "≫": r"\gg", "⪯": r"\preceq", "⪰": r"\succeq",
    "≼": r"\preceq", "≽": r"\succeq", "≺": r"\prec", "≻": r"\succ", "∝": r"\propto", "≔": ":=", "≜": ":=",
    "−": "-", "–": "-", "×": r"\times", "·": r"\cdot", "⋅": r"\cdot", "÷": "/", "∕": "/", "±": r"\pm", "∓": r"\mp",
    "∗": "*", "⋆": "*", "′": "'", "’": "'", "″": "''", "∞": r"\infty", "∑": r"\sum", "∏": r"\prod", "∫": r"\int",
    "√": r"\sqrt", "∇": r"\nabla", "∂": r"\partial", "∈": r"\in", "∉": r"\notin", "⊂": r"\subset", "⊆": r"\subseteq",
    "∪": r"\cup", "∩": r"\cap", "∅": r"\emptyset", "∀": r"\forall", "∃": r"\exists", "¬": r"\lnot", "∧": r"\wedge",
    "∨": r"\vee", "→": r"\to", "↦": r"\mapsto", "←": r"\gets", "⇒": r"\implies", "⟹": r"\implies", "⇔": r"\iff",
    "⟺": r"\iff", "‖": r"\|", "∥": r"\|", "∣": r"\mid", "⟨": r"\langle", "⟩": r"\rangle", "⌊": r"\lfloor",
    "⌋": r"\rfloor", "⌈": r"\lceil", "⌉": r"\rceil", "⊤": r"\top", "⊥": r"\perp", "…": r"\dots", "⋯": r"\dots",
    "∘": r"\circ", "⊗": r"\otimes", "⊙": r"\odot", "⊕": r"\oplus", "†": r"\dagger", "µ": r"\mu", "∆": r"\Delta",
    "\u200b": "", "\ufeff": "", "\u2061": "", "\u2062": "",
}  # fmt: skip
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar", "\u0305": "bar", "\u0307": "dot", "\u20d7": "vec"}
_FONTS = {"DOUBLE-STRUCK": "mathbb", "SCRIPT": "mathcal", "BOLD": "mathbf", "ITALIC": "mathit"}


def tokenize(text: str) -> list[Token]:
    """Comments are dropped, and a run of white space is one token."""
    tokens: list[Token] = []
    script = ""
    for found in _TOKEN.finditer(text):
        word, (start, end) = found[0], found.span()
        if word.isspace():
            tokens.append(Token(" ", start, end))
        elif word[0] == "\\" and word[1:].isspace():
            tokens.append(Token("\\ ", start, end))
        elif word[0] == "\\" or (word.isascii() and word[0] != "%"):
            tokens.append(Token(word, start, end))
        elif word[0] != "%":
            mark = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(word[0]).partition(" ")[0], "")
            latex = _spelled(unicodedata.normalize("NFKC", word) if mark else word)
            if mark and mark == script:
                tokens.pop()
            latex = latex if not mark else latex + "}" if mark == script else f"{mark}{{{latex}}}"
            tokens += [Token(part, start, end) for part in _TOKEN.findall(latex)]
            script = mark
            continue
        script = ""
    return tokens


def _spelled(word: str) -> str:
    if word in _SYMBOLS or word.isascii():
        return _SYMBOLS.get(word, word)
    parts = unicodedata.normalize("NFD", word)
    if parts[-1] in _ACCENTS and len(parts) > 1:
        return rf"\{_ACCENTS[parts[-1]]}{{{_spelled(parts[:-1])}}}"
    plain = unicodedata.normalize("NFKC", word)
    if len(word) == 1 and unicodedata.decomposition(word).startswith("<font>"):
        for description, font in _FONTS.items():
            if description in unicodedata.name(word):
                return rf"\{font}{{{_spelled(plain)}}}"
    if found := re.fullmatch(r"(\d)⁄(\d)", plain):
        return rf"\frac{found[1]}{found[2]}"
    return word


def spell(words: list[str]) -> str:
    """Tokens as text, with a space only where TeX needs one."""
    return "".join(
        word + " " * bool(following[:1].isalpha() and word[0] == "\\" and word[-1].isalpha())
        for word, following in zip(words, [*words[1:], ""], strict=False)
    )
