"""The options of every command that decides claims."""

import argparse
from collections.abc import Callable

from derive.verdicts.verdict import Options


def add_limits(parser: argparse.ArgumentParser, **own_defaults: float | None) -> None:
    """An option whose default is None is left out."""
    defaults = {"jobs": 1, **Options()._asdict(), **own_defaults}
    group = parser.add_argument_group("limits")
    for name, metavar, kind, purpose in (
        ("timeout", "S", _between(float, 0.001, 86_400), "seconds for one claim"),
        ("jobs", "N", _between(int, 1, 256), "worker processes"),
        ("instances", "N", _between(int, 0, 10**6), "numerical cross-checks of a proved claim"),
        ("digits", "N", _between(int, 15, 10_000), "digits of those cross-checks"),
        ("seed", "N", _between(int, 0, 2**32 - 1), "seed of the random instances"),
    ):
        if defaults[name] is None:
            continue
        purpose += f" (default {defaults[name]:g})"
        group.add_argument(f"--{name}", metavar=metavar, type=kind, default=defaults[name], help=purpose)


def read_options(args: argparse.Namespace) -> Options:
    return Options(timeout=args.timeout, instances=args.instances, digits=args.digits, seed=args.seed)


def _between(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        wanted = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{text!r} is not {wanted} from {low} to {high}")

    return read
