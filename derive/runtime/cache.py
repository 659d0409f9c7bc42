"""JSON values under string keys, in the user's cache folder, where no cloned repository can put one.

Each value is a file that also holds its checksum. An entry that is damaged, or is no regular file, counts as absent,
and a cache that cannot be written is only slower.
"""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from derive.runtime.atomic import replace_file

ENTRIES = 16
ENTRY_BYTES = 8_000_000


def recall(key: str) -> Any:
    """The value that was stored under this key, or None."""
    with suppress(OSError, ValueError, RecursionError):
        path = _path(key)
        if path.is_file() and not path.is_symlink() and path.stat().st_size <= ENTRY_BYTES:
            data = path.read_bytes()
            match json.loads(data):
                case {"value": value} if _entry(value) == data:
                    with suppress(OSError):
                        os.utime(path)
                    return value
    return None


def store(key: str, value: Any) -> None:
    """Keep the value, and drop the entries that have gone longest without use."""
    data = _entry(value)
    if len(data) > ENTRY_BYTES:
        return
    with suppress(OSError):
        path = _path(key)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        replace_file(path, data)
        others = [other for other in path.parent.glob("[0-9a-f]" * 64 + ".json") if other != path]
        for other in sorted(others, key=lambda other: -other.lstat().st_mtime_ns)[ENTRIES - 1 :]:
            other.unlink()


def _path(key: str) -> Path:
    folder = user_cache_path("derive", appauthor=False)
    if not folder.is_absolute():
        raise FileNotFoundError("the user has no cache folder")
    return folder / f"{_checksum(key)}.json"


def _entry(value: Any) -> bytes:
    return json.dumps({"sha256": _checksum(value), "value": value}, separators=(",", ":")).encode()


def _checksum(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()
