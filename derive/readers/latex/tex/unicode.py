"""Unicode symbols as the commands that draw them."""

import re
import unicodedata

from derive.readers.latex.tex.tokens import Fault, Token
from derive.terms.spelling import GREEK

_WORD = re.compile(r"\\[A-Za-z]+|\\.|.")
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


def in_commands(tokens: list[Token]) -> list[Token]:
    """The tokens with each symbol spelt out. A run of raised or lowered characters is one script."""
    spelt: list[Token] = []
    script = ""
    for token in tokens:
        word, mark = token.text, ""
        if word.isascii() or word[0] == "\\" or isinstance(token, Fault):
            spelt.append(token)
        else:
            mark = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(word[0]).partition(" ")[0], "")
            latex = _spelled(unicodedata.normalize("NFKC", word) if mark else word)
            if mark and mark == script:
                spelt.pop()
            latex = latex if not mark else latex + "}" if mark == script else f"{mark}{{{latex}}}"
            spelt += [token._replace(text=part) for part in _WORD.findall(latex)]
        script = mark
    return spelt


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
    return plain if unicodedata.decomposition(word[0]).startswith("<wide>") else word
