"""LaTeX as MathML that is safe to put in a page.

latex2mathml does the typesetting, but copies `\\text{<script>}` and `\\href` through. So its tree is written out here,
with known elements and attributes only, and all text escaped.
"""

from collections.abc import Iterator
from html import escape, unescape
from xml.etree.ElementTree import Element

from latex2mathml import exceptions
from latex2mathml.converter import convert_to_element

_ELEMENTS = frozenset((
    "mi", "mn", "mo", "mtext", "mspace", "mrow", "mfrac", "msqrt", "mroot", "msub", "msup", "msubsup", "mover",
    "munder", "munderover", "mtable", "mtr", "mtd", "mstyle", "mpadded", "mphantom",
))  # fmt: skip
_ATTRIBUTES = frozenset((
    "accent", "displaystyle", "fence", "form", "linethickness", "lspace", "mathvariant", "maxsize", "minsize",
    "movablelimits", "rspace", "scriptlevel", "stretchy", "width",
))  # fmt: skip
_BREAKS = frozenset("=<>≤≥≠≲≍⪯⟹⟺+−")
_BRACKETS = dict(zip("([⟨‖|", ")]⟩‖|", strict=True))
_LONG_PIECE = 12
_ROOM = {"⟹": "0.6em", "⟺": "0.6em", "/": "0"}
_FAULTS: tuple[type[Exception], ...] = (
    *(fault for fault in vars(exceptions).values() if isinstance(fault, type) and issubclass(fault, Exception)),
    *(LookupError, RecursionError, StopIteration, ValueError),
)


def mathml(latex: str, display: bool = False) -> list[str] | None:
    """The formula typeset, or None if the library does not know all of it.

    Browsers break no line inside a `math` element, so there is one for each summand.
    """
    style = ' displaystyle="true"' * display
    try:
        [row] = convert_to_element(latex, display="block" if display else "inline")
        _polish(row)
        return [f"<math{style}><mrow>{''.join(map(_write, piece))}</mrow></math>" for piece in _pieces(row)]
    except _FAULTS:
        return None


def _pieces(row: Element) -> Iterator[list[Element]]:
    """Cut before each sign, but not inside brackets unless they hold much."""
    piece: list[Element] = []
    closers: list[str] = []
    unary = True
    for child in row:
        # A closing bracket may carry a power or an index.
        mark = _text(child[0] if child.tag in ("msup", "msub", "msubsup") else child)
        if child.tag == "mo" and mark in _BREAKS:
            child.set("form", "prefix" if unary else "infix")
            if not unary and (not closers or len(piece) > _LONG_PIECE):
                yield piece
                piece = []
        piece.append(child)
        unary = mark in _BREAKS or mark == ","
        if closers and mark == closers[-1]:
            closers.pop()
        elif mark in _BRACKETS:
            closers.append(_BRACKETS[mark])
            unary = True
    yield piece


def _polish(row: Element) -> None:
    """Follow TeX, not MathML, in the room around arrows, slashes and `log`, and in upright Greek capitals."""
    for element in row.iter():
        text = _text(element)
        room = _ROOM.get(text, "0.15em" if element.tag == "mi" and len(text) > 1 and text.isalpha() else None)
        if room:
            element.tag = "mo"
            element.attrib |= dict.fromkeys(("lspace", "rspace"), room)
        elif element.tag == "mi" and len(text) == 1 and "Γ" <= text <= "Ω":
            element.set("mathvariant", "normal")


def _text(element: Element) -> str:
    return unescape(element.text or "")


def _write(element: Element) -> str:
    text = _text(element)
    if element.tag == "mi" and (text == "&" or (text.startswith("\\") and len(text) > 1)):
        raise ValueError(f"{text} was not typeset")
    tag = element.tag if element.tag in _ELEMENTS else "mrow"
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if name in _ATTRIBUTES)
    return f"<{tag}{attributes}>{escape(text)}{''.join(map(_write, element))}</{tag}>"
