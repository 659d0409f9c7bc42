"""Recorded steps, kept between runs, since building their formulas in SymPy is most of the time of a quick command.

Only what the files recorded is kept, never a verdict, and without the evidence of citations. The record is used while
the proof files, the modules that they imported, and derive itself are unchanged. It is a pickle beside the proof
files, which are programs too, so reading it trusts nothing more than running them does.
"""

from __future__ import annotations

import hashlib
import io
import os
import pickle
import sys
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from derive.derivation.loading import Library, Proofs, load
from derive.derivation.recording import Derivation
from derive.derivation.steps import Step

FOLDER = ".derive_cache"


def load_remembered(folder: str | PathLike[str]) -> Proofs:
    """Like `load`, for callers that run no evidence."""
    root = Path(folder).resolve()
    if not root.is_dir():
        return load(folder)
    record, sources = root / FOLDER / "steps.pickle", _digest(root)
    with suppress(OSError, EOFError, ValueError, TypeError, pickle.UnpicklingError), record.open("rb") as file:
        known, stamps = pickle.load(file)
        if known == sources and all(_stamp(path) == stamp for path, stamp in stamps.items()):
            proofs: Proofs = pickle.load(file)
            return proofs
    library = Library()
    proofs = load(folder, library)
    if not proofs.errors:
        used: list[str | Path] = [*Path(__file__).parents[1].rglob("*.py"), *library.files, *library.imported]
        with suppress(OSError, RecursionError):
            _save(record, (sources, {str(path): _stamp(path) for path in used}), proofs)
    return proofs


def _digest(root: Path) -> bytes:
    """Of every Python file in the folder, by content, so that no edit is too quick or too small to be seen."""
    files = [(path, path.read_bytes()) for path in sorted(root.rglob("*.py")) if path.is_file()]
    return hashlib.sha256(repr((sys.version, files)).encode()).digest()


def _stamp(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Samplers and SymPy objects are left behind."""
        if isinstance(value, Step):
            return object.__new__, (Step,), {**vars(value), "evidence": (), "rejects": {}}
        if isinstance(value, Derivation):
            return object.__new__, (Derivation,), {**vars(value), "notation": None}
        return NotImplemented


def _save(record: Path, key: Any, proofs: Proofs) -> None:
    data = io.BytesIO(pickle.dumps(key))
    data.seek(0, os.SEEK_END)
    _Pickler(data).dump(proofs)
    record.parent.mkdir(exist_ok=True)
    (record.parent / ".gitignore").write_text("*\n")
    draft = record.with_suffix(f".{os.getpid()}")
    try:
        draft.write_bytes(data.getvalue())
        draft.replace(record)
    finally:
        draft.unlink(missing_ok=True)
