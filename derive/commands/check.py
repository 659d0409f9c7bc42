r"""Check each step of a LaTeX, Markdown or plain-text document.

examples:
  derive check paper.tex
  derive check chapter2.tex --preamble main.tex --quiet
  derive check notes.md --watch
  derive check paper.tex --html report.html

Context may be given in comments, which hold to the end of their environment:
  % derive: let x_t, g_t : vector
  % derive: assume \eta \le 1/L
  % derive: cite Gordon's theorem     (the next step is taken as given)
  % derive: skip                      (the next display is not checked)

The exit status is 1 if any step is refuted, vacuous or suspect, and 2 for a wrong call or an unreadable file.
"""

import argparse
import json
import os
import sys
import time
from collections import Counter
from pathlib import Path

from derive.commands.options import add_limits, read_options
from derive.document.checking.run import Checker, plan
from derive.document.checking.steps import DOUBTS, FLAGS, Place, Step
from derive.document.finding import read_document
from derive.document.parts import Document, Problem
from derive.report import steps as wording
from derive.report.terminal import emit, note, paint, progress, tally
from derive.terms import InputError

_POLL = 0.2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("documents", nargs="+", metavar="DOC", help="a root file, a lone chapter, Markdown, or text with $ maths")
    add("--preamble", metavar="FILE", help="take macros from this file (default: the sibling with \\documentclass)")
    add("--proofs", metavar="DIR", help="also check the formulas, inline too, that match a step of these proof files")
    add("--strict", action="store_true", help="also fail on a step that is conditional, unknown, open or unread")
    add("-q", "--quiet", action="store_true", help="print only the steps that fail")
    add("--format", choices=("text", "json", "github"), default="text", help="github gives annotations for Actions")
    add("--json", dest="format", action="store_const", const="json", help="print one line of JSON for each step")
    add("--html", metavar="FILE", help="also write a report that works offline")
    add("--watch", action="store_true", help="on each save, check the steps that changed")
    add_limits(parser, jobs=min(os.cpu_count() or 1, 8), instances=5)


def run(args: argparse.Namespace) -> int:
    if args.html and any(os.path.realpath(args.html) == os.path.realpath(path) for path in args.documents):
        raise InputError(f"{args.html} is a document to check, so the report would overwrite it")
    if args.proofs and not os.path.exists(args.proofs):
        raise InputError(f"{args.proofs}: no such file or folder")
    checker = Checker(read_options(args)._replace(explain=bool(args.html)), args.jobs)
    watched = [*args.documents, *filter(None, [args.preamble])]
    stamps = _stamps(watched)
    status, files = _Round(args, checker).run()
    while args.watch and (status < 2 or files or checker.known):
        note("watching for changes; Ctrl-C stops")
        # A file that was saved during the round has an older stamp here, and so starts another at once.
        stamps = _stamps([*watched, *files]) | {path: stamps[path] for path in (*watched, *files) if path in stamps}
        while _stamps(list(stamps)) == stamps:
            time.sleep(_POLL)
        time.sleep(_POLL)
        stamps = _stamps(list(stamps))
        files = _Round(args, checker, again=True).run()[1] or files
    return status


def _stamps(paths: list[str]) -> dict[str, tuple[int, int] | None]:
    def stamp(path: Path) -> tuple[int, int] | None:
        try:
            status = path.stat()
        except OSError:
            return None
        return status.st_mtime_ns, status.st_size

    return {path: stamp(Path(path)) for path in paths}


class _Round:
    """One pass over the documents."""

    def __init__(self, args: argparse.Namespace, checker: Checker, again: bool = False) -> None:
        self.args, self.checker, self.again = args, checker, again
        self.failing = (*FLAGS, *DOUBTS) if args.strict else FLAGS
        self.steps: list[Step] = []
        self.verdicts: dict[Place, str] = {}
        """The worst verdict of each display."""
        self.warned: set[Problem] = set()

    def run(self) -> tuple[int, list[str]]:
        """The exit status, and the files to watch."""
        documents = []
        for path in self.args.documents:
            try:
                documents.append(read_document(path, self.args.preamble))
            except InputError as error:
                note(f"derive: {error}")
                continue
            self.check(documents[-1], path)
        if documents:
            self.summarise()
        if documents and self.args.html:
            from derive.report.html import write_report

            write_report(self.args.html, ", ".join(self.args.documents), wording.sections(self.steps, self.verdicts))
        failed = any(step.outcome.verdict in self.failing for step in self.steps)
        status = 2 if len(documents) < len(self.args.documents) else int(failed)
        return status, [file for document in documents for file in document.files]

    def check(self, document: Document, path: str) -> None:
        for remark in () if self.again else document.notes:
            note(remark)
        for problem in document.problems:
            self.warn(problem)
        planned = plan(document)
        steps = progress(self.checker.check(planned), len(planned), path)
        if self.args.proofs:
            from derive.commands.diff import load_proofs
            from derive.document.checking.matched import Matcher

            steps = Matcher(document, self.checker.options, load_proofs(self.args.proofs)).merged(steps)
        for step in steps:
            for source, message in step.outcome.warnings:
                self.warn(Problem(*step.origins[source][0], message))
            self.show(step)
            self.steps.append(step)
            place = Place(step.formula.file, step.formula.line) if step.formula else step.place
            if self.verdicts.get(place) not in DOUBTS:
                self.verdicts[place] = step.outcome.verdict

    def warn(self, problem: Problem) -> None:
        if problem in self.warned:
            return
        self.warned.add(problem)
        if self.args.format == "github":
            emit(wording.workflow_command("warning", Place(problem.file, problem.line), "derive", problem.message))
        else:
            note(f"{problem.file}:{problem.line}: warning: {problem.message}")

    def show(self, step: Step) -> None:
        fails = step.outcome.verdict in self.failing
        if not fails and (self.args.quiet or self.args.format == "github" or (self.again and not step.fresh)):
            return
        if self.args.format == "json":
            emit(json.dumps(wording.row(step, self.verdicts)))
        else:
            emit((wording.annotation if self.args.format == "github" else wording.paragraph)(step, self.verdicts))

    def summarise(self) -> None:
        counts = Counter(step.outcome.verdict for step in self.steps)
        total = len(self.steps)
        summary = (
            f"{total} step{'s' * (total != 1)}: {tally(counts)}" if total else "no steps: no display has a relation"
        )
        note(summary + (f" ({sum(step.fresh for step in self.steps)} checked again)" if self.again else ""))
        for verdict in filter(counts.__contains__, FLAGS):
            places = dict.fromkeys(str(step.place) for step in self.steps if step.outcome.verdict == verdict)
            note(f"{paint(verdict, stream=sys.stderr)} at {', '.join(places)}")
