"""Words and formulas as Markdown with `$` mathematics, which every notebook front end typesets."""

import re
from collections.abc import Iterable

from derive.terms import Term
from derive.verdicts.wording import Line


def markdown(title: str, lines: Iterable[Line]) -> str:
    """A title in bold, then a paragraph for each line. A line that is one formula is displayed."""
    return "\n\n".join([f"**{_words(title.strip())}**", *map(_paragraph, lines)])


def _paragraph(line: Line) -> str:
    from derive.printing.latex import to_latex

    if len(line) == 1 and isinstance(line[0], Term):
        return f"$${to_latex(line[0])}$$"
    return "".join(_words(part) if isinstance(part, str) else f"${to_latex(part)}$" for part in line).strip()


def _words(text: str) -> str:
    """Escape with HTML entities. With backslashes, MathJax would take an escaped bracket for the start of a formula."""
    escaped = re.sub(r"[\\`*_\[\]<>&#|~]", lambda found: f"&#{ord(found[0])};", " ".join(text.splitlines()))
    return escaped.replace("$", "<span>&#36;</span>")
