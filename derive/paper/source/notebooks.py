"""The Markdown cells of a Jupyter notebook as one text, each on the lines that it has in the file."""

import json
import re
import warnings

from derive.paper.source.markdown import Masked, mask_markdown
from derive.paper.source.scanner import Mark
from derive.terms import InputError

_SOURCE = re.compile(r'(?<!\\)"source"\s*:\s*(?:\[\s*)?("(?:[^"\\]|\\.)*+")')
_MAGIC = re.compile(r"%%(?:latex|markdown)\b.*")


def mask_notebook(text: str) -> tuple[Masked, bool]:
    """The masked cells, and whether every line of them has its own line in the file."""
    pieces: list[str] = []
    marks: list[Mark] = []
    sources = _SOURCE.finditer(text)
    size = place = 0
    line = reached = 1
    is_placed = True
    for source, is_prose in _cells(text):
        if found := next((each for each in sources if source.startswith(json.loads(each[1]))), None):
            line, place = line + text.count("\n", place, found.start(1)), found.start(1)
        if not is_prose:
            continue
        gap = "\n" * max(line - reached, 2 * bool(pieces))
        is_placed &= found is not None and len(gap) == line - reached and "\n" not in json.loads(found[1])[:-1]
        masked, own = mask_markdown(_MAGIC.sub("", source, count=1))
        marks += [mark._replace(offset=size + len(gap) + min(mark.offset, len(masked))) for mark in own]
        pieces += [gap, masked]
        size, reached = size + len(gap) + len(masked), reached + len(gap) + masked.count("\n")
    return ("".join(pieces), marks), is_placed


def _cells(text: str) -> list[tuple[str, bool]]:
    """The source of each cell that has one, and whether it is set as text."""
    import nbformat

    try:
        with warnings.catch_warnings(action="ignore"):
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        cells = [(cell["source"].replace("\r", ""), cell["cell_type"]) for cell in notebook["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, nbformat.ValidationError) as error:
        raise InputError(f"is not a valid notebook: {str(error.__cause__ or error).splitlines()[0][:200]}") from None
    for count, (_, kind) in enumerate(cells, 1):
        if kind not in ("markdown", "code", "raw"):
            raise InputError(f"is not a valid notebook: cell {count} has the type {kind!r}, not markdown, code or raw")
    return [(source, kind == "markdown" or bool(_MAGIC.match(source))) for source, kind in cells if source]
