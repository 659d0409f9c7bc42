"""Recorded steps, kept between runs, since building their formulas in SymPy is most of the time of a quick command.

Only what the files recorded is kept, never a verdict. The record is used while the proof files, all that they imported
or read, and derive itself are unchanged.
"""

import hashlib
import sys
from contextlib import suppress
from os import PathLike
from pathlib import Path

from derive.derivation.encoding import decode, encode
from derive.derivation.loading import Proofs, load
from derive.readers.files import stamp
from derive.runtime.cache import recall, store
from derive.terms import InputError

_PACKAGE = Path(__file__).parents[1]


def load_remembered(folder: str | PathLike[str]) -> Proofs:
    """Like `load`, for callers that run no evidence."""
    root = Path(folder).resolve()
    if not root.is_dir():
        return load(folder)
    key, digest = f"the steps of {root}", _digest(root)
    match recall(key):
        case {"digest": known, "stamps": dict(stamps), "proofs": data} if known == digest:
            if all(stamp(path) == was for path, was in stamps.items()):
                with suppress(InputError):
                    return decode(data)
    proofs = load(folder)
    if not proofs.errors:
        stamps = {path: stamp(path) for path in (*map(str, _PACKAGE.rglob("*.py")), *proofs.inputs)}
        # A proof file may put any object in a record, or a number too long for JSON. It then runs every time.
        with suppress(TypeError, ValueError, RecursionError):
            store(key, {"digest": digest, "stamps": stamps, "proofs": encode(proofs)})
    return proofs


def _digest(root: Path) -> str:
    """Of every Python file in the folder, by content, so that no edit is too quick or too small to be seen.

    The working folder counts too, since a proof file may open a file by a relative name.
    """
    files = [(path, path.read_bytes()) for path in sorted(root.rglob("*.py")) if path.is_file()]
    return hashlib.sha256(repr((sys.version, sys.prefix, _PACKAGE, Path.cwd(), files)).encode()).hexdigest()
