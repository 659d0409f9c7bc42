"""Running proof files, each once, so that they can import one another with no configuration.

A proof file gets its own `__import__`, which looks beside the file and in the folders above it, up to the proofs
folder, before it asks Python. So `sys.path` is left alone, a file called `random.py` shadows nothing for other code,
and no stale bytecode can hide an edit.
"""

from __future__ import annotations

import builtins
import re
import sys
import traceback
from collections.abc import Iterable, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from derive.derivation.notation import Definition
from derive.derivation.opened import files_opened
from derive.derivation.recording import RECORDED, Derivation
from derive.derivation.steps import Step, shown
from derive.terms import InputError


class ProofFile(NamedTuple):
    path: Path
    steps: list[Step]
    error: str = ""
    """`file:line: cause`, if the file did not run to its end. The steps before that line are kept."""


class Proofs(NamedTuple):
    files: list[ProofFile]
    steps: list[Step]
    """Premises come before the steps that use them."""
    inputs: tuple[str, ...] = ()
    """Every file that was read: the proof files, the modules that they imported, and the data that they opened."""

    @property
    def errors(self) -> list[str]:
        return list(dict.fromkeys(file.error for file in self.files if file.error))

    @property
    def derivations(self) -> list[Derivation]:
        return list(dict.fromkeys(step.derivation for step in self.steps))

    def dependants(self, changed: Step | Definition) -> list[Step]:
        """The steps that rest on a step, or that use a definition, directly or through other steps."""
        reached: dict[Step, None] = {}
        for step in self.steps:
            uses = isinstance(changed, Definition) and mentions(step, changed)
            if uses or any(premise.step is changed or premise.step in reached for premise in step.premises):
                reached[step] = None
        return list(reached)


def mentions(step: Step, definition: Definition) -> bool:
    parts = (part for formula in step.formulas for part in formula.walk())
    return definition in step.derivation.definitions and any(
        p.op == "named" and p.name == definition.name for p in parts
    )


def load(paths: str | PathLike[str] | Iterable[str | PathLike[str]], library: Library | None = None) -> Proofs:
    """Run the proof files among these files and folders. Nothing is decided."""
    library = library or Library()
    with files_opened() as opened:
        files = [
            file
            for path in ([paths] if isinstance(paths, str | PathLike) else paths)
            for file in _run(Path(path), library)
        ]
    ordered: dict[Step, None] = {}

    def visit(step: Step) -> None:
        if step not in ordered:
            for premise in step.premises:
                visit(premise.step)
            ordered[step] = None

    for file in library.files.values():
        for step in file.steps:
            visit(step)
    return Proofs(files, list(ordered), tuple(sorted({*opened, *map(str, library.files), *library.imported})))


def _run(path: Path, library: Library) -> list[ProofFile]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir():
        inside = [file for file in sorted(path.rglob("*.py")) if _is_listed(file.relative_to(path))]
        return [library.file(file, path) for file in inside if uses_derive(file)]
    root = next((folder for folder in path.resolve().parents if folder.name == "proofs"), path.parent)
    return [library.file(path, root)]


def uses_derive(path: Path) -> bool:
    """Told without running the file: it imports derive, or records a step with names that a neighbour imported."""
    signs = rb"^\s*(from|import)\s+derive\b|\bDerivation\(|\.(step|calc|cite|finding)\(\s*r?[\"']"
    return path.is_file() and bool(re.search(signs, path.read_bytes().removeprefix(b"\xef\xbb\xbf"), re.MULTILINE))


def _is_listed(path: Path) -> bool:
    return path.name != "conftest.py" and not any(part.startswith(".") for part in path.parts)


class Library:
    """The proof files that have run."""

    def __init__(self) -> None:
        self.files: dict[Path, ProofFile] = {}
        self.imported: set[str] = set()
        """The files of the other modules that they imported."""
        self._modules: dict[Path, ModuleType] = {}
        self._failures: dict[Path, BaseException] = {}

    def file(self, path: Path, root: Path) -> ProofFile:
        path = path.resolve()
        if path not in self._modules:
            self._run(path, root.resolve())
        return self.files[path]

    def _run(self, path: Path, root: Path) -> None:
        module = self._modules[path] = ModuleType(f"derive-proof:{path}")
        names = vars(module)
        importer = partial(self._import, path.parent, root)
        names.update({"__file__": str(path), "__builtins__": {**vars(builtins), "__import__": importer}, RECORDED: []})
        sys.modules[module.__name__] = module
        error = ""
        try:
            from derive.derivation.watching import watching

            with watching():
                exec(compile(path.read_bytes(), str(path), "exec", dont_inherit=True), names)
        except (Exception, SystemExit) as failure:  # A proof file is its author's program, and may raise anything.
            self._failures[path], error = failure, self._located(failure, path)
        steps: list[Step] = names[RECORDED]
        derivations = dict.fromkeys(step.derivation for step in steps if step.derivation.name == step.derivation.title)
        taken: set[str] = set()
        for derivation in derivations:
            name = next((name for name, value in names.items() if value is derivation), derivation.title)
            derivation.name = f"{name} ({len(taken) + 1})" if name in taken else name
            taken.add(derivation.name)
        self.files[path] = ProofFile(path, steps, error)

    def _located(self, failure: BaseException, path: Path) -> str:
        if isinstance(failure, SyntaxError) and failure.filename:
            return f"{shown(Path(failure.filename))}:{failure.lineno}: {failure.msg}"
        frames = [(Path(frame.f_code.co_filename), line) for frame, line in traceback.walk_tb(failure.__traceback__)]
        place, line = next((frame for frame in reversed(frames) if frame[0] in self._modules), (path, 1))
        cause = str(failure) if isinstance(failure, InputError) else f"{type(failure).__name__}: {failure}"
        if "truth value of Relational" in cause:
            cause += "; SymPy cannot chain relations, so write And(a < b, b < c)"
        return f"{shown(place)}:{line}: {cause}"

    def _import(
        self,
        folder: Path,
        root: Path,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        first, *rest = name.split(".")
        if level:
            places = [(folder, *folder.parents)[level - 1] / first]
        else:
            places = [base / first for base in (folder, *folder.parents) if base.is_relative_to(root)]
            places += [root] * (first == root.name)
        for place in places:
            if (top := self._module(place, root)) is not None:
                module = top
                for part in rest:
                    module = getattr(module, part)
                return module if fromlist else top
        if level:
            raise ModuleNotFoundError(f"there is no file {shown(places[0])}.py")
        found = builtins.__import__(name, globals, locals, fromlist or (), level)
        self.imported.update(filter(None, [getattr(sys.modules.get(name), "__file__", None)]))
        return found

    def _module(self, place: Path, root: Path) -> ModuleType | None:
        path = place.parent / f"{place.name}.py"
        if path.is_file():
            path = path.resolve()
            if path not in self._modules:
                self._run(path, root)
            if path in self._failures:
                raise self._failures[path]
            return self._modules[path]
        if not (place.is_dir() and any(place.glob("*.py"))):
            return None
        package = ModuleType(place.name)

        def member(name: str) -> Any:
            found = self._module(place / name, root)
            return found or getattr(self._module(place / "__init__", root), name)

        vars(package)["__getattr__"] = member
        return package
