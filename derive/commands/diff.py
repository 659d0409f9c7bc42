"""Tell whether an edit changed the mathematics of a document, and whether it broke a derivation.

examples:
  derive diff paper.tex                 against git's HEAD
  derive diff paper.tex --rev v1
  derive diff old.tex new.tex --proofs proofs

Rewording, respelling and rearranging pass. With proof files, a changed formula is carried into the step that it
stands for, and the report names the step that breaks.

The exit status is 0 if every formula is the same, 1 if not, and 2 for a wrong call or an unreadable file.
"""

from __future__ import annotations

import argparse
import json
import os
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from derive.commands.options import add_limits
from derive.document.diff.alignment import changed_prose
from derive.document.diff.edits import Judge
from derive.document.diff.revisions import at_revision
from derive.document.finding import read_document
from derive.report import edits as wording
from derive.report.terminal import emit, note, tally
from derive.terms import InputError
from derive.verdicts.verdict import Options

if TYPE_CHECKING:
    from derive.derivation import Proofs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("old", metavar="OLD", nargs="?", help="the version before the edit (default: NEW as git has it)")
    add("new", metavar="NEW", help="the document")
    add("--rev", metavar="REV", help="the git revision to compare with (default HEAD)")
    proofs = parser.add_mutually_exclusive_group().add_argument
    proofs("--proofs", metavar="DIR", help="run these proof files (default: proofs/, where it exists)")
    proofs("--no-proofs", action="store_true", help="run no proof files")
    add("--preamble", metavar="FILE", help="take macros from this file (default: the sibling with \\documentclass)")
    add("--json", action="store_true", help="print one line of JSON for each formula that the edit touched")
    add("--html", metavar="FILE", help="also write a report that works offline")
    add_limits(parser, jobs=None, instances=None, digits=None)


def run(args: argparse.Namespace) -> int:
    if args.old and args.rev:
        raise InputError("give either an old version or --rev, not both")
    if args.proofs and not os.path.exists(args.proofs):
        raise InputError(f"{args.proofs}: no such file or folder")
    if args.html and os.path.realpath(args.html) in [os.path.realpath(path) for path in (args.old, args.new) if path]:
        raise InputError(f"{args.html} is a version of the document, so the report would overwrite it")
    new = read_document(args.new, args.preamble)
    if args.old:
        old = read_document(args.old, args.preamble)
    else:
        old = read_document(args.new, args.preamble, at_revision(Path(args.new), args.rev or "HEAD"))
    for remark in new.notes:
        note(remark)
    causes = {problem.message for problem in new.problems}
    for problem in new.problems:
        note(f"{problem.file}:{problem.line}: warning: {problem.message}")
    for problem in (problem for problem in old.problems if problem.message not in causes):
        note(f"{problem.file}:{problem.line}: warning: in the old version, {problem.message}")
    folder = None if args.no_proofs else args.proofs or ("proofs" if os.path.isdir("proofs") else None)
    edits = []
    for edit in Judge(
        old, new, Options(timeout=args.timeout, seed=args.seed), partial(load_proofs, folder) if folder else None
    ).edits():
        edits.append(edit)
        emit(json.dumps(wording.as_json(edit)) if args.json else wording.as_text(edit))
    counts = Counter(edit.verdict for edit in edits)
    untouched, prose = len(new.formulas) - sum(edit.new is not None for edit in edits), changed_prose(old, new)
    summary = f"{untouched} formula{'s' * (untouched != 1)} untouched" + f", {tally(counts)}" * bool(edits)
    note(summary + f"; {prose} passage{'s' * (prose != 1)} of changed prose not checked" * bool(prose))
    if args.html:
        from derive.report.html import write_report

        write_report(args.html, f"Edits to {args.new}", wording.sections(edits, summary))
    return int(bool(counts.keys() - {"same"}))


def load_proofs(folder: str) -> Proofs:
    from derive.derivation.remembered import load_remembered

    proofs = load_remembered(folder)
    for error in proofs.errors:
        note(f"warning: {error}")
    return proofs
