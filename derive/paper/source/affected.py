"""Which documents to check again when some files have changed."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from derive.paper.model.parts import Document
from derive.paper.source.formats import MARKDOWN, STYLES, is_root
from derive.paper.source.repository import real, tracked_files
from derive.readers.files import read_file
from derive.terms import InputError


def affected(changed: Sequence[str], read: Callable[[str], Document], markdown: bool) -> list[str]:
    """The changed files that are no style files, and each root file in git that reads a changed one.

    Markdown reads another file only if it is given a preamble, so it is looked at only if `markdown` is set.
    """
    found = [path for path in changed if Path(path).suffix.lower() not in STYLES]
    targets = set(map(real, changed))
    for path in tracked_files():
        suffix = Path(path).suffix.lower()
        if os.path.islink(path) or real(path) in targets:
            continue
        with suppress(InputError):
            stands_alone = is_root(read_file(path)) if suffix in (".tex", ".ltx") else markdown and suffix in MARKDOWN
            if stands_alone and targets & set(map(real, read(path).files)):
                found.append(path)
    return found
