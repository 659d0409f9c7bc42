"""The options of every command that decides claims."""

import argparse
from collections.abc import Callable

from derive.verdicts.verdict import Options


def add_limits(parser: argparse.ArgumentParser) -> None:
    defaults = Options()
    group = parser.add_argument_group("limits")
    for flag, metavar, default, kind, purpose in (
        ("--timeout", "S", defaults.timeout, _between(float, 0.001, 86_400), "seconds for one claim"),
        ("--jobs", "N", 1, _between(int, 1, 256), "worker processes"),
        ("--instances", "N", defaults.instances, _between(int, 0, 10**6), "numerical cross-checks of a proved claim"),
        ("--digits", "N", defaults.digits, _between(int, 15, 10_000), "digits of those cross-checks"),
        ("--seed", "N", defaults.seed, _between(int, 0, 2**32 - 1), "seed of the random instances"),
    ):
        group.add_argument(flag, metavar=metavar, type=kind, default=default, help=f"{purpose} (default {default:g})")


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
