"""Files as text, however an editor saved them."""

import io
import stat
import sys
from collections.abc import Iterator
from pathlib import Path

from derive.terms import InputError, LimitError

FILE_BYTES = 20_000_000


def read_file(path: Path | str) -> str:
    """The text of a regular file. The InputError says why there is none, and leaves naming the file to the caller."""
    try:
        mode = Path(path).stat().st_mode
        if not stat.S_ISREG(mode):
            raise InputError("is a folder, not a file" if stat.S_ISDIR(mode) else "is not a regular file")
        with open(path, "rb") as file:
            data = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise _unreadable(error) from None
    return decode(data)


def read_lines(path: Path | str) -> Iterator[str]:
    """The lines of a file of any size, a pipe, or standard input for `-`, each as soon as it has arrived.

    They are UTF-8 unless a byte-order mark says otherwise. A bad byte becomes U+FFFD, so it spoils one line only.
    """
    from bs4.dammit import EncodingDetector

    try:
        with open(sys.stdin.fileno() if path == "-" else path, "rb", closefd=path != "-") as file:
            head = file.peek(4)
            unmarked, encoding = EncodingDetector.strip_byte_order_mark(head)
            file.read(len(head) - len(unmarked))
            yield from io.TextIOWrapper(file, encoding or "utf-8", errors="replace")
    except OSError as error:
        raise _unreadable(error) from None


def _unreadable(error: OSError) -> InputError:
    return InputError((error.strerror or "cannot be read").lower())


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Latin-1 bytes as text, with no byte-order mark and with \\n for every line end."""
    from bs4.dammit import UnicodeDammit

    if len(data) > FILE_BYTES:
        raise LimitError(f"is larger than the limit of {FILE_BYTES // 1_000_000} MB")
    text = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup
    if text is None or "\0" in text:
        raise InputError("is not text, or is UTF-16 without a byte-order mark; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")
