"""From a path to a Document: its format, its preamble, and the files that it pulls in."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from derive.paper.model.parts import Document, Problem
from derive.paper.source.effects import resting_on_internals
from derive.paper.source.formats import DOCUMENT_CLASS, format_of, is_root
from derive.paper.source.formulas import blank
from derive.paper.source.logarithms import with_stated_logarithms
from derive.paper.source.markdown import Masked, mask_markdown, mask_plain
from derive.paper.source.missed import missed_in_displays
from derive.paper.source.notebooks import mask_notebook
from derive.paper.source.opening import STANDARD_INPUT, Load, Opened, open_document
from derive.paper.source.repository import real, territory
from derive.paper.source.scanner import Scanner, Typesetter
from derive.readers.files import FILE_BYTES, read_file
from derive.readers.latex.tex.latex import load_package
from derive.terms import InputError

INPUT_DEPTH = 30
INPUT_COUNT = 5_000

_MAGIC_ROOT = re.compile(r"^%\s*!\s*TEX\s+root\s*=\s*(.+?)\s*$", re.MULTILINE | re.IGNORECASE)
_PACKAGES = {"usepackage": ".sty", "RequirePackage": ".sty", "documentclass": ".cls", "LoadClass": ".cls"}

_MASKS = {"markdown": mask_markdown, "plain": mask_plain}
_CHUNK = re.compile(r"^<<.*>>=.*\n(?s:.*?)^@", re.MULTILINE)
"""Code in a knitr or Sweave file."""


def read_document(
    path: Path | str,
    preamble: Path | str | None = None,
    load: Load = read_file,
    allowed: Iterable[Path | str] = (),
    within: Path | None = None,
) -> Document:
    """Find the mathematics in a file, a folder, an archive, or standard input for `-`.

    `load` gives the text of a path, from the disk or from a git revision.
    A file that the document names is read only from its `territory` and the `allowed` folders, or else only
    from `within`.
    Raises InputError if the file or the given preamble cannot be read. Any other trouble is a Problem.
    """
    opened = open_document(Path(path), load)
    if within is not None and opened.members is None:
        opened = opened._replace(territory=within)
    root, text = opened.root, _load_named(opened.root, opened.load)
    reader = _DocumentReader(opened, allowed)
    form = format_of(root, text, has_name=root != STANDARD_INPUT)
    if preamble is not None:
        macros = _load_named(Path(preamble), opened.load)
        reader.allowed += [territory(Path(preamble))] if is_root(macros) and within is None else []
        reader.preamble(Path(preamble), macros)
    elif form == "latex" and root != STANDARD_INPUT:
        reader.default_preamble(text)
    if form == "latex":
        reader.latex(root, text)
    else:
        reader.loose(root, text, form)
    document = with_stated_logarithms(reader.outline.document())
    return document._replace(problems=(*document.problems, *missed_in_displays(document.formulas)))


def _load_named(path: Path, load: Load) -> str:
    try:
        return load(path)
    except InputError as error:
        raise type(error)(f"{path}: {error.cause}") from None


class _ChapterReachedError(Exception):
    """The preamble's document has come to the chapter that is being read."""


class _OutsideError(InputError):
    """A file lies outside the folders that the document may read."""


class _DocumentReader:
    def __init__(self, opened: Opened, allowed: Iterable[Path | str]) -> None:
        self.root, self._load, self.members = opened.root, opened.load, opened.members
        self.allowed = [opened.territory, *map(real, allowed)]
        self.folder = self.root.parent
        self.state = Typesetter()
        self.outline = self.state.outline
        self.outline.notes += [opened.note] * bool(opened.note)
        self.outline.files += [str(opened.territory)] * (opened.members is not None)
        self.open: list[str] = []
        self.size = self.count = 0
        self.in_preamble = False

    def may_read(self, path: Path) -> bool:
        return any(map(real(path).is_relative_to, self.allowed))

    def load(self, path: Path) -> str:
        """The text of a file that the document named, or that lies near it."""
        self.outline.files.append(str(path))
        if self.may_read(path):
            return self._load(path)
        if not os.path.exists(path):
            raise InputError("no such file or directory")
        where = f"leads to {real(path)}, which is" if real(path) != Path(os.path.abspath(path)) else "is"
        raise _OutsideError(
            f"{path} {where} outside {self.allowed[0]}; to read it, add --allow-input {real(path).parent}"
        )

    def left_out(self, parent: Path, line: int, what: str, error: InputError) -> None:
        self.outline.problems.append(Problem(str(parent), line, f"{what} is left out: {error.cause}"))

    def loose(self, path: Path, text: str, form: str) -> None:
        masked, marks = self._cells(path, text) if form == "notebook" else _MASKS[form](text)
        self.outline.files.append(str(path))
        scanner = Scanner(masked, str(path), self.state, marks=marks)
        scanner.inline_doubles = form == "markdown" and masked.count("$$") > masked.replace("$$", "").count("$") * 4
        scanner.scan()

    def _cells(self, path: Path, text: str) -> Masked:
        try:
            masked, is_placed = mask_notebook(text)
        except InputError as error:
            raise InputError(f"{path}: {error.cause}") from None
        if not is_placed:
            self.outline.notes.append(f"{path}: lines are counted as if each line of a cell had its own in the file")
        return masked

    def latex(self, path: Path, text: str) -> None:
        if path.suffix.lower() == ".rnw":
            text = _CHUNK.sub(lambda found: blank(found[0]), text)
        self.outline.files.append(str(path))
        self.open.append(os.path.realpath(path))
        self.size, self.count = self.size + len(text), self.count + 1
        try:
            Scanner(text, str(path), self.state, lambda *call: self.include(path, *call)).scan()
        finally:
            self.open.pop()

    def preamble(self, path: Path, text: str) -> None:
        """Take the macros and comments that `path` has in force where it reaches the root, or else at its end."""
        self.outline.recording, self.in_preamble = False, True
        self.folder = path.parent if DOCUMENT_CLASS.search(text) else self.folder
        try:
            self.latex(path, text)
        except _ChapterReachedError:
            pass
        finally:
            self.outline.recording, self.in_preamble, self.state.in_body = True, False, True

    def default_preamble(self, text: str) -> None:
        own = DOCUMENT_CLASS.search(text)
        if own and own[2] != "subfiles":
            return
        named = own or _MAGIC_ROOT.search(text)
        found = {}
        if named and named[1]:
            root = _joined(self.folder, os.path.splitext(named[1])[0] + ".tex")
            found = self._documents([root], text.count("\n", 0, named.start()) + 1)
        found = found or self._documents(self._beside(self.folder))
        if len(found) != 1:
            found = found or self._documents(self._beside(_joined(self.folder, "..")))
            inputs = re.compile(rf"^[^%\n]*\\(?:input|include)\W.*\b{re.escape(self.root.stem)}\b", re.MULTILINE)
            parents = {path: text for path, text in found.items() if inputs.search(text)}
            if len(found) > 1 and len(parents) != 1:
                names = ", ".join(map(str, found))
                self.outline.notes.append(f"{self.root}: no macros are taken from {names}; choose with --preamble")
            found = parents
        if len(found) == 1:
            [(path, text)] = found.items()
            self.outline.notes.append(f"{self.root}: using the macros of {path}; choose others with --preamble")
            self.preamble(path, text)

    def _beside(self, folder: Path) -> list[Path]:
        paths = (
            folder.glob("*.tex") if self.members is None else (each for each in self.members if each.parent == folder)
        )
        paths = (path for path in paths if path.suffix == ".tex" and self.may_read(folder))
        return sorted(path for path in paths if real(path) != real(self.root))

    def _documents(self, paths: list[Path], line: int = 1) -> dict[Path, str]:
        found = {}
        for path in paths:
            try:
                if is_root(text := self.load(path)):
                    found[path] = text
            except _OutsideError as error:
                self.left_out(self.root, line, "a possible root file", error)
            except InputError:
                continue
        return found

    def include(self, parent: Path, command: str, name: str, options: Sequence[str], line: int) -> None:
        if command in _PACKAGES:
            for package in map(str.strip, name.split(",")):
                try:
                    self._package(package, _PACKAGES[command], options)
                except _OutsideError as error:
                    self.left_out(parent, line, f"\\{command}{{{package}}}", error)
                except InputError:
                    continue  # Most packages belong to the TeX installation.
            return
        try:
            path, text = self._find(parent, name.strip('"'))
        except InputError as error:
            # A preamble's other chapters may well be absent, and matter only for their macros.
            has_macros = self.in_preamble and re.search("macro|command|def|pream", name)
            if (command != "InputIfFileExists" and (self.outline.recording or has_macros)) or isinstance(
                error, _OutsideError
            ):
                self.left_out(parent, line, f"\\{command}{{{name}}}", error)
            return
        if self.in_preamble and os.path.realpath(path) == os.path.realpath(self.root):
            raise _ChapterReachedError
        if self.outline.recording:
            self.outline.included.append(str(path))
        self.latex(path, text)

    def _find(self, parent: Path, name: str) -> tuple[Path, str]:
        if len(self.open) > INPUT_DEPTH:
            raise InputError(f"files are nested more than {INPUT_DEPTH} deep")
        if self.count > INPUT_COUNT or self.size > FILE_BYTES:
            raise InputError(f"a document is limited to {INPUT_COUNT} files and {FILE_BYTES // 1_000_000} MB")
        names = [name] if name.endswith(".tex") else [f"{name}.tex", name]
        paths = [_joined(folder, each) for folder in (self.folder, parent.parent) for each in names]
        causes = {}
        for path in dict.fromkeys(paths):
            if os.path.realpath(path) in self.open:
                raise InputError(f"{path} is already being read, so the files form a cycle")
            try:
                return path, self.load(path)
            except InputError as error:
                causes[path] = error
        path = next((path for path in causes if os.path.lexists(path)), paths[0])
        raise causes[path] if isinstance(causes[path], _OutsideError) else InputError(f"{path}: {causes[path].cause}")

    def _package(self, name: str, suffix: str, options: Sequence[str]) -> None:
        """Take the macros of a style file, short of those that rest on parts of LaTeX which derive does not have."""
        tex, marker = self.state.tex, rf"\ver@{name}{suffix}"
        if marker in tex.loaded or len(self.open) > INPUT_DEPTH or (suffix == ".sty" and load_package(tex, name)):
            return
        tex.loaded.add(marker)
        path = _joined(self.folder, name + suffix)
        text, before = self.load(path), dict(tex.own)
        outer = self.outline.recording, tex.options
        self.outline.recording, tex.options = False, options
        self.latex(path, text)
        self.outline.recording, tex.options = outer
        defined = [command for command, macro in tex.own.items() if macro is not before.get(command)]
        for command in sorted(resting_on_internals(tex, defined)):
            tex.define(command, before.get(command))


def _joined(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name))
