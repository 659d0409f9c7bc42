"""Hypothesis draws the same examples on every run, and no test depends on how fast the computer is."""

import compileall
import gc
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# As in the command and its workers. By default, the collector would look at SymPy and all the tests again and again.
gc.set_threshold(100_000)


def pytest_sessionstart():
    """Where Python writes no bytecode by itself, each command and worker of the tests would compile derive again."""
    if sys.dont_write_bytecode:
        compileall.compile_dir(Path(__file__).parents[1] / "derive", quiet=2)


def pytest_collection_finish():
    gc.freeze()


@pytest.fixture(autouse=True, scope="session")
def _own_cache_folder(tmp_path_factory):
    """No test, and no command that a test starts, touches the user's cache, or is helped by an earlier one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("DERIVE_STORE", "off")
        for name in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def entries(tmp_path, monkeypatch):
    """Turns on an empty store, for this process and the commands that it starts. Gives the files that are in it."""
    monkeypatch.setenv("DERIVE_STORE", "on")
    for name in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    return lambda: sorted((tmp_path / "cache").rglob("*.json"))
