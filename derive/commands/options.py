"""The options that several commands share."""

import argparse
import os
from collections.abc import Callable

from derive.runtime.pool import default_jobs
from derive.verdicts.verdict import Options


def add_limits(parser: argparse.ArgumentParser, **own_defaults: float | None) -> None:
    """An option whose default is None is left out."""
    defaults = {"jobs": default_jobs(), **Options()._asdict(), **own_defaults}
    group = parser.add_argument_group("limits")
    for name, metavar, kind, purpose in (
        ("timeout", "S", _between(float, 0.001, 86_400), "seconds for one claim"),
        ("jobs", "N", _between(int, 1, 256), "the most worker processes"),
        ("instances", "N", _between(int, 0, 10**6), "numerical cross-checks of a proved claim"),
        ("digits", "N", _between(int, 15, 10_000), "digits of those cross-checks"),
        ("seed", "N", _between(int, 0, 2**32 - 1), "seed of the random instances"),
    ):
        if defaults[name] is None:
            continue
        purpose += f" (default {defaults[name]:g})"
        group.add_argument(f"--{name}", metavar=metavar, type=kind, default=defaults[name], help=purpose)


def add_sources(parser: argparse.ArgumentParser) -> None:
    """The options of the commands that read a document."""
    add = parser.add_argument
    add("--preamble", metavar="FILE", help="take macros from this file (default: the sibling with \\documentclass)")
    purpose = "let \\input read this folder, though it is outside the repository; may be repeated"
    add("--allow-input", metavar="DIR", type=_folder, action="append", default=[], help=purpose)


def _folder(path: str) -> str:
    if not os.path.isdir(path):
        raise argparse.ArgumentTypeError(f"{path} is not a folder")
    return path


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
