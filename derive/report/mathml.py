"""LaTeX as MathML that is safe to put in a page.

latex2mathml does the typesetting, but copies `\\text{<script>}` and `\\href` through. So its tree is written out here,
with known elements and attributes only, and all text escaped.
"""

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
_ROOM = {"⟹": "0.6em", "⟺": "0.6em", "/": "0"}
_FAULTS = (
    *(fault for fault in vars(exceptions).values() if isinstance(fault, type) and issubclass(fault, Exception)),
    *(LookupError, RecursionError, StopIteration, ValueError),
)


def mathml(latex: str, display: bool = False) -> str | None:
    """The formula typeset, or None if the library does not know all of it.

    Browsers break no line inside a `math` element, so there is one for each summand.
    """
    try:
        [row] = convert_to_element(latex, display="block" if display else "inline")
        _polish(row)
        pieces = [""]
        for before, child in zip([None, *row], row, strict=False):
            unary = before is None or (before.tag == "mo" and _text(before) not in ")]|‖!")
            if child.tag == "mo" and _text(child) in _BREAKS and not unary:
                child.set("form", "infix")
                pieces.append("")
            elif child.tag == "mo" and _text(child) == "−":
                child.set("form", "prefix")
            pieces[-1] += _write(child)
    except _FAULTS:
        return None
    style = ' displaystyle="true"' * display
    return "".join(f"<math{style}><mrow>{piece}</mrow></math>" for piece in pieces)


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
