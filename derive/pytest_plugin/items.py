"""Proof files as pytest sees them: a collector for the file, one for each derivation, and an item for each step."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from derive.derivation import Checker, Library, Step
from derive.derivation.wording import category, located
from derive.pytest_plugin.options import settings
from derive.report.controls import printable, printable_lines
from derive.runtime.memory import long_lived
from derive.runtime.workers import start_early
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options

_LIBRARY = pytest.StashKey[Library]()
_CHECKER = pytest.StashKey[Checker]()
_STARTED = pytest.StashKey[bool]()
_SELECTING = ("collectonly", "setuponly", "keyword", "deselect", "lf", "stepwise", "numprocesses")


class ProofFileCollector(pytest.File):
    def __init__(self, root: Path, path: Path, parent: pytest.Collector, **arguments: Any) -> None:
        if printable(str(path)) != str(path):  # pytest prints a file's name as it is.
            relative = Path(os.path.relpath(path, parent.config.rootpath)).as_posix()
            arguments |= {"name": printable(path.name), "nodeid": printable(relative)}
        super().__init__(path=path, parent=parent, **arguments)
        self.root = root

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        checker = _checker(self.config) if _runs_all(self.config) else None
        with long_lived():
            file = self.config.stash.setdefault(_LIBRARY, Library()).file(self.path, self.root)
        steps = [step for step in file.steps if step.is_listed]
        if checker:
            checker.expect(steps)
        for derivation in dict.fromkeys(step.derivation for step in steps):
            own = [step for step in steps if step.derivation is derivation]
            yield Steps.from_parent(self, name=printable(str(derivation.name)), steps=own)
        if file.error:
            yield Unfinished.from_parent(self, name="runs to its end", error=printable_lines(file.error))


class Steps(pytest.Collector):
    def __init__(self, steps: list[Step], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.steps = steps

    def collect(self) -> Iterator[pytest.Item]:
        for place, step in enumerate(self.steps):
            yield StepItem.from_parent(self, name=printable(step.name), step=step, place=place)


class _Item(pytest.Item):
    derive_record: dict[str, Any]
    """What the summary needs, in types that pass between the processes of pytest-xdist."""

    def conclude(self, ok: bool, text: str, order: list[Any], word: str, **fields: Any) -> None:
        self.derive_record = {"text": text, "order": order, "category": word, **fields}
        if not ok:
            pytest.fail(text, pytrace=False)


class StepItem(_Item):
    def __init__(self, step: Step, place: int, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.step, self.place = step, place

    def runtest(self) -> None:
        step = self.step
        _expect_selected(self.session)
        result = _checker(self.config).check(step)
        text = printable_lines(located(result))
        instances, rests_on = (result.verdict.instances, result.verdict.rests_on) if result.verdict else (0, ())
        self.user_properties += [("verdict", result.status), ("instances", instances)]
        self.add_report_section("call", "derive", text * result.ok)
        order = [str(self.path), step.derivation.line, self.place]
        self.conclude(result.ok, text, order, category(result), instances=instances, rests_on=[*rests_on])

    def reportinfo(self) -> tuple[str, int, str]:
        return (
            printable(str(self.step.path)),
            self.step.line - 1,
            printable(f"{self.step.derivation.name}: {self.name}"),
        )


def _is_shared(config: pytest.Config) -> bool:
    """A process of pytest-xdist collects every item, and does not know which of them it will be given."""
    return hasattr(config, "workerinput")


def _runs_all(config: pytest.Config) -> bool:
    """Whether each step that is collected will be run. The workers then start on it while later files are loaded."""
    selects = any(config.getoption(name, None) for name in _SELECTING) or any("::" in arg for arg in config.args)
    # Many projects leave out their slow tests by a mark, and no step has one unless a conftest.py gives it.
    selects |= not re.fullmatch(r"(not \w+( and not \w+)*)?", config.getoption("markexpr").strip())
    return not selects and not _is_shared(config)


def _checker(config: pytest.Config) -> Checker:
    if _CHECKER not in config.stash:
        given = settings(config)
        service = Service(given.pop("jobs", 1 if _is_shared(config) else None))
        config.add_cleanup(service.cancel)
        if service.jobs:
            start_early("derive.verdicts.stored")
        config.stash[_CHECKER] = Checker(Options(**given), service=service)
    return config.stash[_CHECKER]


def _expect_selected(session: pytest.Session) -> None:
    """When the first step runs, the items are selected and ordered. Their claims are decided ahead."""
    if _STARTED not in session.stash and not _is_shared(session.config):
        session.stash[_STARTED] = True
        items = [item for item in session.items if isinstance(item, StepItem)]
        _checker(session.config).expect(item.step for item in items if not item.get_closest_marker("skip"))


class Unfinished(_Item):
    """A file that raised an exception. It is a failure and no collection error, so that the other files still run."""

    def __init__(self, error: str, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.error = error

    def runtest(self) -> None:
        self.conclude(False, self.error, [str(self.path), 10**9, 0], "error")

    def reportinfo(self) -> tuple[str, int, str]:
        return printable(str(self.path)), 0, printable(f"{self.path.name} {self.name}")
