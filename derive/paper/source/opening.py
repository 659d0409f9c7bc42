"""From what the user names, which may be a folder, an archive or standard input, to a root file."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, NamedTuple

from derive.paper.source.archives import MEMBERS, UNPACKED_BYTES, is_archive, read_archive
from derive.paper.source.formats import DOCUMENT_CLASS, LATEX, MARKDOWN, NOTEBOOK, is_root, refuse_other_formats
from derive.paper.source.repository import real, territory
from derive.readers.files import decode, read_head
from derive.terms import InputError, LimitError

STANDARD_INPUT = Path("<stdin>")
_USUAL_ROOTS = ("main", "ms", "paper", "thesis", "root", "master", "manuscript", "article", "book")
_BODY = re.compile(r"^[^%\n]*?\\begin\s*\{document\}", re.MULTILINE)
_INPUT = re.compile(r"^[^%\n]*?\\(?:input|include)\s*\{([^{}]*)\}", re.MULTILINE)
_LISTED = 8

Load = Callable[[Path], str]


class Opened(NamedTuple):
    root: Path
    load: Load
    territory: Path
    """The folder, or the archive, from which the document may take files."""
    members: tuple[Path, ...] | None = None
    """The files of its archive. Each is named as if the archive were a folder."""
    note: str = ""


def open_document(path: Path, load: Load) -> Opened:
    if str(path) == "-":
        return _standard_input(load)
    if os.path.isdir(path):
        root, note = _root_among(path, list(islice(_files_in(path), MEMBERS)), load)
        return Opened(root, load, territory(root), note=note)
    refuse_other_formats(path, read_head(path))
    if (archive := archive_of(path)) is None:
        return Opened(path, load, territory(path))
    try:
        with open(archive, "rb") as file:
            return _unpacked(archive, file, path, load)
    except OSError as error:
        raise InputError(f"{archive}: {(error.strerror or 'cannot be read').lower()}") from None


def archive_of(path: Path) -> Path | None:
    """The archive that the path is, or that it leads into, as `paper.zip/main.tex` does."""
    file = next(filter(os.path.isfile, (path, *path.parents)), None)
    return file if file and is_archive(read_head(file)) else None


@cache
def _piped(stream: IO[bytes]) -> bytes:
    return stream.read(UNPACKED_BYTES + 1)


def _standard_input(load: Load) -> Opened:
    data = _piped(sys.stdin.buffer)
    if len(data) > UNPACKED_BYTES:
        raise LimitError(f"{STANDARD_INPUT}: is larger than the limit of {UNPACKED_BYTES // 1_000_000} MB")
    refuse_other_formats(STANDARD_INPUT, data[:512])
    if is_archive(data[:512]):
        return _unpacked(STANDARD_INPUT, io.BytesIO(data), STANDARD_INPUT, load)
    return Opened(
        STANDARD_INPUT, lambda path: decode(data) if path == STANDARD_INPUT else load(path), territory(STANDARD_INPUT)
    )


def _unpacked(archive: Path, file: IO[bytes], named: Path, outside: Load) -> Opened:
    try:
        contents = {archive / name: data for name, data in read_archive(file).items()}
    except InputError as error:
        raise type(error)(f"{archive}: {error.cause}") from None
    members = {os.path.abspath(path): data for path, data in contents.items()}

    def load(path: Path) -> str:
        if not Path(os.path.abspath(path)).is_relative_to(os.path.abspath(archive)):
            return outside(path)
        if os.path.abspath(path) not in members:
            raise InputError("the archive has no such text file")
        return decode(members[os.path.abspath(path)])

    root, note = _root_among(archive, sorted(contents), load) if named == archive else (named, "")
    return Opened(root, load, real(archive), tuple(contents), note)


def _files_in(folder: Path) -> Iterator[Path]:
    for above, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith((".", "_build", "node_modules")))
        paths = (Path(above, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if not path.is_symlink())


def _root_among(place: Path, paths: list[Path], load: Load) -> tuple[Path, str]:
    """The file to read, and a note if there was a choice."""
    texts: dict[Path, str] = {}
    for path in paths:
        if path.suffix.lower() in LATEX:
            with suppress(InputError):
                text = load(path)
                if is_root(text) or (_BODY.search(text) and not DOCUMENT_CLASS.search(text)):
                    texts[path] = text
    inputs = {
        os.path.normpath(path.parent / name.strip().removesuffix(".tex"))
        for path, text in texts.items()
        for name in _INPUT.findall(text)
    }
    roots = [path for path in texts if os.path.normpath(path.with_suffix("")) not in inputs]
    roots = roots or [path for path in paths if path.suffix.lower() in (*LATEX, *MARKDOWN, NOTEBOOK)]
    if not roots:
        raise InputError(f"{place}: holds no LaTeX, Markdown or notebook")
    usual = [path for path in roots if path in texts and path.stem.lower() in _USUAL_ROOTS]
    least = min(len(path.parts) for path in roots)
    best = roots if len(roots) == 1 else [path for path in usual if len(path.parts) == least]
    best = best or [path for path in roots if path in texts and len(path.parts) == least]
    if len(best) != 1:
        raise InputError(f"{place}: holds several documents; name one of {_listed(roots)}")
    others = [path for path in roots if path != best[0]]
    return best[0], f"{place}: reading {best[0]}, and not {_listed(others)}" * bool(others)


def _listed(paths: list[Path]) -> str:
    return ", ".join(map(str, paths[:_LISTED])) + f" and {len(paths) - _LISTED} more" * (len(paths) > _LISTED)
