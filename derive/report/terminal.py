"""What all commands share on the terminal: results to stdout, notes to stderr, colour, and a progress bar."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, TextIO, TypeVar

from derive.report.controls import printable, printable_lines
from derive.report.tones import ranked, tone

if TYPE_CHECKING:
    from rich.progress import Progress

Item = TypeVar("Item")

_COLOURS = {"good": "32", "bad": "1;31", "doubt": "33", "given": "36", "neutral": "2"}
_ESCAPE = f"\033{os.urandom(8).hex()}"
"""Stands for the escape character of a colour until it is printed. It is random, so a document cannot set colours."""
_BAR_DELAY = 1.0
_screen = threading.RLock()
_bars: list[Progress] = []


def emit(text: str) -> None:
    """Print a result, and flush it."""
    _write(sys.stdout, text)


def note(text: str) -> None:
    """Print a summary or a warning."""
    _write(sys.stderr, text)


def paint(verdict: str, text: str | None = None, stream: TextIO | None = None) -> str:
    """`text`, by default the verdict itself, in the verdict's colour if `stream` (stdout) shows colour."""
    text = verdict if text is None else text
    wanted = os.environ.get("FORCE_COLOR") or _is_terminal(stream or sys.stdout)
    painted = f"{_ESCAPE}[{_COLOURS[tone(verdict)]}m{text}{_ESCAPE}[0m"
    return painted if wanted and not os.environ.get("NO_COLOR") else text


def tally(counts: Mapping[str, int]) -> str:
    """Such as `3 proved, 1 refuted`."""
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in ranked(counts) if counts[verdict])


def progress(
    items: Iterable[Item], total: int | Callable[[], int | None] | None = None, label: str = ""
) -> Iterator[Item]:
    """The items, with a bar on stderr if that is a terminal and the work has lasted a second.

    A `total` that is costly to find may be a function, called only if the bar is shown.
    """
    if not _is_terminal(sys.stderr):
        yield from items
        return
    done = 0
    finished = threading.Event()

    def show() -> None:
        if finished.wait(_BAR_DELAY):
            return
        bar = _new_bar()
        task = bar.add_task(printable(label), total=total() if callable(total) else total)
        with _screen:
            _bars.append(bar)
        while not finished.is_set():
            with _screen:
                bar.update(task, completed=done)
                bar.start()
                bar.refresh()
            finished.wait(0.1)
        with _screen:
            _bars.remove(bar)
            bar.stop()

    painter = threading.Thread(target=show, daemon=True)
    painter.start()
    try:
        for item in items:
            done += 1
            yield item
    finally:
        finished.set()
        painter.join()


def _new_bar() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    class CursorShown(Console):
        """However the command ends, it leaves the terminal with a cursor."""

        def show_cursor(self, show: bool = True) -> bool:
            return False

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(
        *columns,
        console=CursorShown(stderr=True, force_terminal=True, force_interactive=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def _write(stream: TextIO, text: str) -> None:
    with _screen:
        if _bars and stream.isatty():
            for bar in _bars:
                if bar.live.is_started:
                    bar.stop()
        stream.write("\033".join(map(printable_lines, text.split(_ESCAPE))) + "\n")
        stream.flush()
