"""Letters, fonts and upright words, each as one token."""

import re

from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.tokens import Token

PROSE_WORDS = known.listed("since because by as otherwise else is to in on of given all some any every each true false")
_NAMING = known.FONTS | {r"\operatorname", r"\overset", r"\underset", r"\stackrel"}
_BOLD_WORD = re.compile("[A-Z]?[a-z]{4,}|[A-Z][a-z]{3}")
_OF_FIELDS = ("div", "grad", "curl", "rot")
"""These are operators in any upright font."""


def is_letter(text: str) -> bool:
    return (len(text) == 1 and text.isascii() and text.isalpha()) or text in known.LETTERS


def is_name(text: str) -> bool:
    return (len(text) == 1 and text.isalpha()) or text in known.LETTERS or text.partition("{")[0] in _NAMING


def in_font(command: Token, font: str, inside: list[Token]) -> list[Token]:
    """Give the font to each letter, or, where it is upright, to each word."""
    if font == r"\mathit":
        return inside
    upright = font in (r"\mathrm", r"\operatorname", r"\mathop", r"\mathsf", r"\mathtt")
    if font in (r"\operatorname", r"\mathop") and len(inside) == 1 and not is_letter(inside[0].text):
        word = re.fullmatch(r"\\(?:text|mathrm|mathsf)\{([A-Za-z ]+)\}", inside[0].text)
        return [as_word(r"\operatorname", word[1].replace(" ", ""), inside[0])] if word else inside
    if inside[1:] and inside[0].text in known.OPERATORS and inside[1].text in ("_", "^"):
        return inside
    if font == r"\mathbf" and any(token.text in known.ORDERS for token in inside):  # A bold statement is stressed.
        return inside
    letters = "".join(token.text for token in inside)
    if font == r"\mathbf" and len(letters) > 1 and (letters in known.SPELLED_OUT or _BOLD_WORD.fullmatch(letters)):
        return [as_word(r"\mathrm", letters, Token("", command.start, inside[-1].end))]
    styled: list[Token] = []
    run: list[Token] = []
    scripts = set() if upright else _in_scripts(inside)
    for place, token in enumerate([*inside, None]):
        text = token.text if token else ""
        if token and place in scripts:
            styled.append(token)
            continue
        if token and upright and ((len(text) == 1 and text.isalpha()) or (run and (text.isdigit() or text == r"\_"))):
            run.append(token)
            continue
        if run:
            stretch = Token("", command.start if not styled else run[0].start, run[-1].end)
            styled.append(as_word(font, "".join(letter.text for letter in run), stretch))
            run = []
        if token and not upright and (is_letter(token.text) or token.text in ("0", "1")):
            bold_greek = font == r"\mathbf" and token.text[0] == "\\"
            name = (r"\boldsymbol" if bold_greek else font) + f"{{{token.text}}}"
            styled.append(Token(r"\Pr" if name == r"\mathbb{P}" else name, min(command.start, token.start), token.end))
        elif token and font == r"\mathbf" and re.match(r"\\math(cal|scr|frak|sf)\{", text):
            styled.append(token._replace(text=rf"\boldsymbol{{{text}}}"))
        elif token:
            styled.append(token)
    return styled


def _in_scripts(tokens: list[Token]) -> set[int]:
    r"""The places of the tokens in subscripts and superscripts. The i of \mathbf{x_i} is the same index as ever."""
    places, depth = set(), 0
    for place, token in enumerate(tokens):
        if depth or (place and tokens[place - 1].text in ("_", "^")):
            places.add(place)
            depth += (token.text == "{") - (token.text == "}")
    return places


def hides_font(text: str, font: str) -> bool:
    r"""Whether a letter keeps its name in a font that may make it another, as in \mathcal{\mathbf{X}}."""
    own = text.partition("{")[0]
    return font not in (own, r"\mathrm", r"\operatorname", r"\mathop") and (
        own in known.LETTERS or (own in known.FONTS and (own, font) != (r"\boldsymbol", r"\mathbf"))
    )


def as_word(font: str, word: str, place: Token) -> Token:
    if word in known.SPELLED_OUT and (font != r"\mathsf" or len(word) > 1 or word == "E"):
        text = known.SPELLED_OUT[word]
    elif word in known.PHRASES:
        text = known.PHRASES[word]
    elif word in PROSE_WORDS:
        text = rf"\text{{{word}}}"
    elif word in _OF_FIELDS or (font in (r"\operatorname", r"\mathop") and word not in ("d", "e", "T")):
        text = rf"\operatorname{{{word}}}"
    else:
        text = (font if len(word) == 1 and font in known.FONTS else r"\mathrm") + f"{{{word}}}"
    return place._replace(text=text)
