"""The file that `-o` or `--html` names. It is written whole or not at all, and never over an input."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from derive.runtime.atomic import replace_file
from derive.terms import InputError


def refuse_overwrite(output: str | None, inputs: Iterable[str | Path]) -> None:
    """Raise InputError if the output is one of the inputs under any name, a symbolic or a hard link included."""
    target = os.path.realpath(output) if output else ""
    if not os.path.isfile(target):
        return
    for path in inputs:
        with suppress(OSError):
            if os.path.samefile(target, path):
                name = "it" if str(path) == output else f"it is {path}, which"
                raise InputError(f"cannot write {output}: {name} is an input; choose another name for the output")


def write_file(path: str | os.PathLike[str], text: str) -> None:
    """Put `text` at `path` as UTF-8. On any failure what was there stays, and InputError gives the cause."""
    data = text.encode(errors="replace")
    try:
        if os.path.exists(path) and not os.path.isfile(path):
            # A device or a pipe, such as /dev/stdout, is written to and never replaced.
            Path(path).write_bytes(data)
        else:
            replace_file(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise InputError(f"cannot write {os.fspath(path)}: {error.strerror}") from None
