"""The files of a document as they were at a git revision."""

import subprocess
from collections.abc import Callable
from pathlib import Path

from derive.readers.files import decode
from derive.terms import InputError


def at_revision(path: Path, revision: str) -> Callable[[Path], str]:
    """A function that loads any file of the repository that holds `path`."""
    found = _git(path.resolve().parent, "rev-parse", "--show-toplevel")
    if found is None:
        raise InputError(f"{path} is not in a git repository; give the old version too: derive diff OLD {path}")
    root = Path(found.decode(errors="surrogateescape").rstrip("\r\n")).resolve()
    commit = _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    if commit is None:
        raise InputError(f"{revision} is not a commit of the repository at {root}")
    name = commit.decode().strip()

    def load(file: Path) -> str:
        inside = file.resolve().is_relative_to(root)
        data = (
            _git(root, "cat-file", "blob", f"{name}:{file.resolve().relative_to(root).as_posix()}") if inside else None
        )
        if data is None:
            raise InputError(f"git has no such file at {revision}")
        return decode(data)

    return load


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        run = subprocess.run(["git", "-C", str(folder), *arguments], capture_output=True, check=False)
    except FileNotFoundError:
        raise InputError("git is not installed; give the old version too: derive diff OLD NEW") from None
    return None if run.returncode else run.stdout
