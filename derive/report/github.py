"""Annotations, which GitHub Actions shows beside the source."""

import os
from pathlib import Path
from typing import NamedTuple

from derive.paper.check.steps import Place
from derive.paper.source.repository import real, repository_of
from derive.report.terminal import emit

SHOWN = 10
"""GitHub shows this many errors, and as many warnings, for one step of a job. It drops the rest."""


class Annotation(NamedTuple):
    level: str
    """Either error or warning."""
    place: Place
    title: str
    message: str

    def __str__(self) -> str:
        file, title = (_escaped(text, "%\r\n:,") for text in (_in_repository(self.place.file), self.title))
        return f"::{self.level} file={file},line={self.place.line},title={title}::" + _escaped(self.message, "%\r\n")


class Annotations:
    """Prints annotations. The last one of a level that GitHub will show holds all those that are left."""

    def __init__(self) -> None:
        self.levels: dict[str, list[Annotation]] = {}

    def add(self, annotation: Annotation) -> None:
        alike = self.levels.setdefault(annotation.level, [])
        alike.append(annotation)
        if len(alike) < SHOWN:
            emit(str(annotation))

    def finish(self) -> None:
        for alike in self.levels.values():
            if rest := alike[SHOWN - 1 :]:
                emit(str(rest[0] if len(rest) == 1 else _merged(rest)))


def _merged(annotations: list[Annotation]) -> Annotation:
    """The places come first, since a long message is cut short beside the source. The log has all of it."""
    first = annotations[0]
    places = [f"{_in_repository(each.place.file)}:{each.place.line}" for each in annotations]
    parts = [f"{place}: {each.title}: {each.message}" for place, each in zip(places, annotations, strict=True)]
    title = f"derive: {len(annotations)} more {first.level}s"
    return first._replace(title=title, message="\n\n".join([f"At {', '.join(dict.fromkeys(places))}", *parts]))


def _in_repository(file: str) -> str:
    path = real(file)
    top = repository_of(path.parent) or real(os.environ.get("GITHUB_WORKSPACE", "."))
    return (path.relative_to(top) if path.is_relative_to(top) else Path(file)).as_posix()


def _escaped(text: str, special: str) -> str:
    return "".join(f"%{ord(char):02X}" if char in special else char for char in text)
