"""The text files of a zip or tar archive. They are read into memory, and nothing is written."""

import gzip
import io
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any

from derive.readers import files
from derive.terms import InputError, LimitError

MEMBERS = 20_000
UNPACKED_BYTES = 200_000_000
"""How much of a tar archive is unpacked, its figures included, since it cannot be read out of order."""
_TEXT = (".tex", ".ltx", ".sty", ".cls", ".def", ".tikz", ".pgf", ".bbl", ".txt", ".md", ".qmd", ".rmd", ".ipynb", "")
_ZIP, _GZIP = b"PK\x03\x04", b"\x1f\x8b"


def is_archive(head: bytes) -> bool:
    """Whether these first 512 bytes are those of an archive. arXiv gives its sources names with no ending."""
    return head.startswith((_ZIP, _GZIP)) or _is_tar(head)


def _is_tar(head: bytes) -> bool:
    return head[257:262] == b"ustar" and b"\0" in head


def read_archive(file: IO[bytes]) -> dict[str, bytes]:
    """The content of each text file, by its name. Links, and names that lead out of the archive, are left out."""
    found: dict[str, bytes] = {}
    room = 2 * files.FILE_BYTES
    try:
        for count, (name, member) in enumerate(_members(file)):
            if count >= MEMBERS:
                raise LimitError(f"holds more than {MEMBERS} files")
            if member:
                found[name] = member.read(files.FILE_BYTES + 1)
                if (room := room - len(found[name])) < 0:
                    raise LimitError(f"holds more than {2 * files.FILE_BYTES // 1_000_000} MB of text")
    except InputError:
        raise
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError) as error:
        raise InputError(f"is a damaged archive: {error}") from None
    return found


def _wanted(name: str) -> str:
    name = posixpath.normpath(name.replace("\\", "/"))
    is_hidden = any(part.startswith((".", "__MACOSX")) for part in name.split("/"))
    return name if not is_hidden and name[0] != "/" and posixpath.splitext(name)[1].lower() in _TEXT else ""


def _members(file: IO[bytes]) -> Iterator[tuple[str, IO[bytes] | None]]:
    head = file.read(512)
    file.seek(0)
    if head.startswith(_ZIP):
        with zipfile.ZipFile(file) as zipped:
            for entry in zipped.infolist():
                name = "" if entry.is_dir() else _wanted(entry.filename)
                # The other methods cannot be stopped at a size.
                if name and (
                    entry.flag_bits & 1 or entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
                ):
                    raise InputError("is encrypted, or packed in an unusual way; unpack it first")
                yield name, zipped.open(entry) if name else None
        return
    stream = io.BufferedReader(_Metered(gzip.GzipFile(fileobj=file) if head.startswith(_GZIP) else file))
    if not _is_tar(stream.peek(512)[:512]):  # arXiv packs a lone file without tar.
        yield "main.tex", stream
        return
    with tarfile.open(fileobj=stream, mode="r|") as tarred:
        for member in tarred:
            name = _wanted(member.name) if member.isfile() else ""
            yield name, tarred.extractfile(member) if name else None


class _Metered(io.RawIOBase):
    def __init__(self, file: "IO[bytes] | gzip.GzipFile") -> None:
        self._file, self._room = file, UNPACKED_BYTES

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        view = memoryview(buffer)
        data = self._file.read(len(view))
        self._room -= len(data)
        if self._room < 0:
            raise LimitError(f"unpacks to more than {UNPACKED_BYTES // 1_000_000} MB")
        view[: len(data)] = data
        return len(data)
