"""The plugin's options, on the command line and in the configuration file."""

from typing import Any

import pytest

_OPTIONS: dict[str, tuple[type, str]] = {
    "seed": (int, "the seed of the instances and the simulations (0)"),
    "instances": (int, "how many instances cross-check each proved step (50)"),
    "digits": (int, "the precision of the cross-check (50)"),
    "timeout": (float, "the time limit for one claim, in seconds (5)"),
    "jobs": (int, "the most worker processes (one for each core, up to 8; under pytest-xdist, 1)"),
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("derive", "proof files")
    for name, (kind, meaning) in _OPTIONS.items():
        group.addoption(f"--derive-{name}", type=kind, metavar="N", help=meaning)
        parser.addini(f"derive_{name}", meaning, type=_ini_type(kind), default="")
    group.addoption("--derive-report", action="store_true", help="show each step with what it rests on")
    group.addoption("--derive-explain", action="store_true", help="the same, with each proof in words")
    parser.addini("derive_folders", "the folders that hold proof files (proofs)", type="args", default=["proofs"])


def _ini_type(kind: type) -> Any:
    """pytest 8 gives every value as a string. pytest 9 holds TOML to the option's type, a union only from 9.2."""
    version = pytest.version_tuple[:2]
    return kind | str if version >= (9, 2) else kind.__name__ if version >= (9, 0) else "string"


def settings(config: pytest.Config) -> dict[str, Any]:
    """The options that were given, on the command line or else in the configuration file."""
    found: dict[str, Any] = {}
    for name, (kind, _) in _OPTIONS.items():
        value = config.getoption(f"derive_{name}")
        try:
            value = config.getini(f"derive_{name}") if value is None else value
        except (TypeError, ValueError) as error:
            raise pytest.UsageError(f"derive: {name} must be a number: {error}") from None
        least = {"seed": 0, "instances": 0, "digits": 15, "timeout": 0.001, "jobs": 1}[name]
        try:
            found |= {} if value == "" else {name: kind(value)}
            if not least <= found.get(name, least) < 1e9:
                raise ValueError
        except ValueError:
            raise pytest.UsageError(f"derive: {name} must be a number from {least} to 1e9, not {value}") from None
    return found | {"explain": config.getoption("derive_explain")}
