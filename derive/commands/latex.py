"""Write the constants of proof files as LaTeX macros, each only if a proved step vouches for it.

Examples:
  derive latex -o constants.tex
  derive latex proofs/ols.py --standalone -o derivations.tex
  derive latex --check constants.tex
"""

from __future__ import annotations

import argparse
from collections import Counter
from difflib import unified_diff
from pathlib import Path
from typing import TYPE_CHECKING

from derive.commands.options import add_limits, read_options
from derive.commands.proofs import python_files
from derive.report.controls import printable_lines
from derive.report.output import refuse_overwrite, write_file
from derive.report.terminal import emit, note, progress
from derive.terms import InputError

if TYPE_CHECKING:
    from derive.derivation import Step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("proofs", nargs="*", default=["proofs"], help="proof files or folders (default proofs)")
    parser.add_argument("--standalone", action="store_true", help="a whole document that also sets each derivation")
    target = parser.add_mutually_exclusive_group()
    target.add_argument("-o", "--output", metavar="FILE", help="write here; the file is kept if a constant fails")
    target.add_argument("--check", metavar="FILE", help="write nothing, and fail if this file is out of date")
    add_limits(parser)


def run(args: argparse.Namespace) -> int:
    from derive.derivation import Checker, load
    from derive.derivation.wording import located
    from derive.report.paper import document, macros
    from derive.verdicts.service import Service

    proofs = load(args.proofs)
    steps = [step for file in proofs.files for step in file.steps if args.standalone or step.role == "constant"]
    if not proofs.errors and not steps:
        raise InputError(f"{', '.join(args.proofs)}: no {'derivation' if args.standalone else 'constant'} is recorded")
    refuse_overwrite(args.output, [*proofs.inputs, *python_files(args.proofs)])
    derivations = list(dict.fromkeys(step.derivation for step in steps))
    wanted = [step for derivation in derivations for step in derivation.steps] if args.standalone else steps
    with Service(args.jobs) as service:
        checker = Checker(read_options(args), service=service)
        checker.expect(wanted)
        results = {step: checker.check(step) for step in progress(wanted, len(wanted), "checking")}
    failed = [result for result in results.values() if not result.ok]
    causes = dict.fromkeys(step for result in failed for step in (result.blocked_by, result.step) if step)
    constants = [result for step, result in results.items() if step.role == "constant"]
    faults = [*proofs.errors, *_clashes([result.step for result in constants])]
    for text in (*faults, *(located(checker.check(step)) for step in causes if step.is_listed)):
        note(text)

    text = document(derivations, results) if args.standalone else macros(result for result in constants if result.ok)
    text = printable_lines(text)
    if args.check:
        return int(_is_stale(args.check, text) or bool(faults or failed))
    if not args.output:
        emit(text.removesuffix("\n"))
    elif faults or not all(result.ok for result in constants):
        note(f"{args.output} was not written, since it would lack constants")
    else:
        write_file(args.output, text)
    return int(bool(faults or failed))


def _clashes(constants: list[Step]) -> list[str]:
    names = Counter(step.name + suffix for step in constants for suffix in ("", "Conditions"))
    return [f"{step.place}: another constant is also named {step.name}" for step in constants if names[step.name] > 1]


def _is_stale(path: str, text: str) -> bool:
    from derive.readers.files import read_file

    try:
        present = read_file(Path(path))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    changes = list(unified_diff(present.splitlines(), text.splitlines(), path, "the proofs", n=0, lineterm=""))
    if changes:
        note("\n".join([*changes, f"{path} is out of date; write it again with -o {path}"]))
    return bool(changes)
