"""The proof files that a command line names."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from derive.report.terminal import note
from derive.runtime.memory import long_lived
from derive.terms import InputError

if TYPE_CHECKING:
    from derive.derivation import Proofs


class ProofFolder:
    """What `--proofs` names. Its files run only once `load` is called."""

    def __init__(self, path: str) -> None:
        if not os.path.exists(path):
            raise InputError(f"{path}: no such file or folder")
        self.path = path
        self.inputs = python_files([path])
        """Its files and, once they have run, all that they read."""
        self.errors: list[str] = []

    def load(self) -> Proofs:
        from derive.derivation.remembered import load_remembered

        with long_lived():
            proofs = load_remembered(self.path)
        self.inputs += proofs.inputs
        self.errors += proofs.errors
        for error in proofs.errors:
            note(f"warning: {error}")
        return proofs


def python_files(paths: Iterable[str]) -> list[str]:
    return [str(file) for path in map(Path, paths) for file in (path.rglob("*.py") if path.is_dir() else [path])]
