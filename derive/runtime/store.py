"""What is kept between runs: JSON values, in the user's cache folder, where no cloned repository can put one.

An entry is one file, named by its key and by the version of the code, so no other version ever reads it. It is replaced
whole, and holds a checksum of its name and its value. So runs may share the store, an entry that is damaged or moved
counts as absent, and a store that cannot be written is only slower.
"""

import hashlib
import json
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from functools import lru_cache
from pathlib import Path
from typing import Any

from derive.runtime.atomic import replace_file

FOLDER_BYTES = 1 << 20
"""The most that each of the 256 folders holds. The entries that have gone longest without use leave first."""
_BLOCK = 4096
"""What a file takes on a disk, at the least."""
_PLAIN = (str, bool, float, type(None))


def _stamps(folder: str) -> Iterator[str]:
    for entry in os.scandir(folder):
        if entry.name.endswith((".py", ".rules")):
            yield f"{entry.path} {entry.stat().st_mtime_ns} {entry.stat().st_size}"
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _stamps(entry.path)


def _version() -> str:
    """Changes when a file of derive does, or when a library is installed. Empty if that cannot be told."""
    with suppress(OSError):
        libraries = [f"{path} {os.stat(path).st_mtime_ns}" for path in sys.path if path.endswith("-packages")]
        stamps = sorted(_stamps(str(Path(__file__).parents[1])))
        return hashlib.sha256(ascii([sys.version, libraries, stamps]).encode()).hexdigest()
    return ""


_VERSION = _version()  # now, while it is that of the code which is running


def is_on() -> bool:
    """`DERIVE_STORE` is `on` or `off`. By default it is off where `CI` is set."""
    in_ci = os.environ.get("CI", "").lower() not in ("", "0", "false")
    return bool(_VERSION) and os.environ.get("DERIVE_STORE", "off" if in_ci else "on").lower() not in ("off", "0")


def key_of(value: Any) -> str:
    """The same in every process. A value is made of tuples, frozen sets, and objects that say how they are pickled
    or that have their `content` as bytes."""
    kind = type(value)
    if kind is bytes:
        return hashlib.sha256(value).hexdigest()
    if kind is int:
        return hex(value)  # Python refuses to write a long one in decimal.
    return ascii(value) if kind in _PLAIN or isinstance(value, Enum) else _key_of_parts(value)


@lru_cache(maxsize=4096, typed=True)
def _key_of_parts(value: Any) -> str:
    if type(content := getattr(value, "content", None)) is bytes:
        return key_of(content)
    parts = [*map(key_of, value if isinstance(value, tuple | frozenset) else value.__reduce__()[1])]
    text = ",".join(sorted(parts) if type(value) is frozenset else parts)
    return key_of(f"{type(value).__name__}({text})".encode())


def recall(key: str) -> Any:
    """The value that was kept under this key, or None."""
    with suppress(OSError, ValueError, RecursionError):
        status = os.lstat(path := _path(key))
        if stat.S_ISREG(status.st_mode) and status.st_size <= FOLDER_BYTES:
            with open(path, "rb") as file:
                data = file.read()
            text = data.partition(b'"value":')[2][:-1]
            if data == _entry(os.path.basename(path), text):
                with suppress(OSError):
                    os.utime(path)
                return json.loads(text)
    return None


def has(key: str) -> bool:
    with suppress(OSError):
        return os.path.lexists(_path(key))
    return False


def keep(key: str, value: Any) -> None:
    with suppress(OSError, ValueError, RecursionError):
        path = Path(_path(key))
        data = _entry(path.name, json.dumps(value, separators=(",", ":")).encode())
        if len(data) <= FOLDER_BYTES:
            path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.parent.mkdir(exist_ok=True)
            replace_file(path, data, durable=False)
            _make_room(path)


def _make_room(newest: Path) -> None:
    entries = [entry for entry in os.scandir(newest.parent) if entry.name.endswith((".json", ".tmp"))]
    entries.sort(key=lambda entry: (entry.name != newest.name, -entry.stat(follow_symlinks=False).st_mtime_ns))
    used = 0
    for entry in entries:
        used += max(entry.stat(follow_symlinks=False).st_size, _BLOCK)
        if used > FOLDER_BYTES:
            os.unlink(entry.path)


def _path(key: str) -> str:
    """As text, since a `Path` takes longer to build than a missing entry does to look up."""
    from platformdirs import user_cache_dir

    folder = user_cache_dir("derive", appauthor=False)
    if not (is_on() and os.path.isabs(folder)):
        raise FileNotFoundError("there is no store")
    name = hashlib.sha256(ascii((_VERSION, key)).encode()).hexdigest()
    return os.path.join(folder, name[:2], f"{name}.json")


def _entry(name: str, text: bytes) -> bytes:
    return b'{"sha256":"%b","value":%b}' % (hashlib.sha256(name.encode() + text).hexdigest().encode(), text)
