"""Which files a piece of Python read. They are a proof file's inputs: no output may replace one."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from typing import Any

_listeners: list[set[str]] = []


@contextmanager
def files_opened() -> Iterator[set[str]]:
    """The absolute paths that the block opens, or tries to, for reading. Bytecode stands for its source."""
    _install()
    _listeners.append(set())
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


@cache
def _install() -> None:
    """Python cannot remove an audit hook, so there is only ever one."""
    sys.addaudithook(_hear)


def _hear(event: str, args: tuple[Any, ...]) -> None:
    if event != "open" or not _listeners or isinstance(args[0], int) or args[2] & os.O_WRONLY:
        return
    path = os.path.abspath(os.fsdecode(args[0]))
    if path.endswith(".pyc"):
        with suppress(ValueError):
            path = source_from_cache(path)
    for listener in _listeners:
        listener.add(path)
