"""Write a file whole or not at all."""

import os
import shutil
from pathlib import Path

from derive.terms import InputError


def write_file(path: str | os.PathLike[str], text: str) -> None:
    """Put `text` at `path` as UTF-8. On any failure what was there stays, and InputError gives the cause."""
    data = text.encode(errors="replace")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe, such as /dev/stdout, is written to and never replaced.
            Path(path).write_bytes(data)
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror}") from None


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".derive-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
