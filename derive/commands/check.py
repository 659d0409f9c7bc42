r"""Check each step of a LaTeX, Markdown or plain-text document.

examples:
  derive check paper.tex
  derive check paper.tex --all
  derive check paper.tex --at eq:descent --explain
  derive check chapter2.tex --preamble main.tex --quiet
  derive check paper.tex --patch > slips.patch
  derive check notes.md --watch
  derive check paper.tex --html report.html

Context may be given in comments, which hold to the end of their environment:
  % derive: let x_t, g_t : vector
  % derive: assume \eta \le 1/L
  % derive: use lem:descent           (the next display may rest on this)
  % derive: cite Gordon's theorem     (the next step is taken as given)
  % derive: skip                      (the next display is not checked)
  % derive: ok                        (the next flag is no slip)

The exit status is 1 if any step is refuted, vacuous, suspect or an error, and 2 for a wrong call or an unreadable file.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from derive.commands.options import add_limits, add_sources, read_options
from derive.commands.proofs import ProofFolder
from derive.paper.check.run import PaperChecker, crashed
from derive.paper.check.steps import DOUBTS, FAILURES, PaperStep, Place, ResultStatus, StepKey
from derive.paper.model.lookup import steps_at
from derive.paper.model.paper import Paper
from derive.paper.model.parts import Document, Problem
from derive.paper.source.affected import affected
from derive.paper.source.finding import read_document
from derive.paper.source.repository import real
from derive.readers.files import stamp
from derive.report import steps as wording
from derive.report.controls import printable
from derive.report.github import Annotation, Annotations
from derive.report.output import refuse_overwrite
from derive.report.patch import patches
from derive.report.terminal import emit, note, paint, progress, tally
from derive.terms import InputError

_POLL = 0.2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("documents", nargs="+", metavar="DOC", help="LaTeX, Markdown, a notebook, a folder, an archive, or - for stdin")
    add_sources(parser)
    add("--affected", action="store_true", help="also check each document in git that reads one of the files")
    add("--proofs", metavar="DIR", help="run these proof files, and check the formulas, inline too, that match a step")
    add("--strict", action="store_true", help="also fail on a warning, and on any step that is not proved or given")
    add("-a", "--all", action="store_true", help="print every step, and not only those that fail")
    add("--at", metavar="PLACE", help="check only the steps at LINE, FILE:LINE or a label, with the whole time limit")
    add("--explain", action="store_true", help="show how each printed step was read, and its proof")
    add("-q", "--quiet", action="store_true", help="print only the steps that fail, and no line for each theorem")
    add("--format", choices=("text", "json", "github"), default="text", help="github gives annotations for Actions")
    add("--json", dest="format", action="store_const", const="json", help="print one line of JSON for each step")
    add("--patch", dest="format", action="store_const", const="patch", help="print the corrections as a patch")
    add("--html", metavar="FILE", help="also write a report that works offline")
    add("--watch", action="store_true", help="on each save, check the steps that changed")
    add_limits(parser, instances=5)


def run(args: argparse.Namespace) -> int:
    checker = PaperChecker(read_options(args)._replace(explain=bool(args.html or args.explain)), args.jobs)
    watched = [*args.documents, *filter(None, [args.preamble])]
    stamps = _stamps(watched)
    status, files = _Round(args, checker).run()
    while args.watch and (status < 2 or files or checker.has_run):
        note("watching for changes; Ctrl-C stops")
        # A file that was saved during the round has an older stamp here, and so starts another at once.
        stamps = _stamps([*watched, *files]) | {path: stamps[path] for path in (*watched, *files) if path in stamps}
        while _stamps(list(stamps)) == stamps:
            time.sleep(_POLL)
        time.sleep(_POLL)
        stamps = _stamps(list(stamps))
        files = _Round(args, checker, again=True).run()[1] or files
    return status


def _stamps(paths: list[str]) -> dict[str, str]:
    return {path: stamp(path) for path in paths}


class _Round:
    """One pass over the documents."""

    def __init__(self, args: argparse.Namespace, checker: PaperChecker, again: bool = False) -> None:
        self.args, self.checker, self.again = args, checker, again
        self.failing = (*FAILURES, *DOUBTS) if args.strict else FAILURES
        self.proofs = ProofFolder(args.proofs) if args.proofs else None
        self.steps: list[PaperStep] = []
        self.results: list[ResultStatus] = []
        self.warned: dict[Problem, None] = {}
        self.remarks: list[str] = []
        """The other things that a reader of the report should be told."""
        self.papers: list[tuple[Document, list[PaperStep], list[ResultStatus]]] = []
        self.annotations = Annotations()
        self.unreadable = False
        self.alerted: dict[tuple[Place, StepKey | None], str] = {}
        """The verdicts that were printed before their document was done."""

    def run(self) -> tuple[int, list[str]]:
        """The exit status, and the files to watch."""
        args = self.args
        paths = affected(args.documents, self.read, bool(args.preamble)) if args.affected else args.documents
        documents = dict(self.documents(paths))
        files = [file for document in documents.values() for file in document.files]
        self.protect(files)
        try:
            for path in _outermost(documents):
                try:
                    self.check(documents[path], path)
                except (InputError, OSError):
                    raise
                except Exception as error:  # It is shown as a verdict, and the other documents are still checked.
                    self.record(PaperStep(Place(path, 1), "(the rest of the document)", crashed(error)))
        finally:
            self.annotations.finish()
        if args.format == "patch":
            self.print_patch()
        if documents or self.steps:
            self.summarise()
            if args.html:
                self.protect(files)
                self.write_html()
        failed = any(step.outcome.verdict in self.failing for step in self.steps) or (args.strict and self.warned)
        return 2 if self.unreadable else int(bool(failed)), files

    def write_html(self) -> None:
        from derive.report.web.papers import NO_TEXT, CheckedPaper, write_papers

        args, papers = self.args, [CheckedPaper(*paper) for paper in self.papers]
        placed = {id(step) for paper in papers for step in paper.steps}
        if rest := [step for step in self.steps if id(step) not in placed]:
            papers.append(CheckedPaper(NO_TEXT, rest, []))
        remarks = [*self.remarks, *(self.proofs.errors if self.proofs else ())]
        remarks += [f"only the steps at {args.at} were checked"] * bool(args.at)
        write_papers(args.html, ", ".join(args.documents), papers, [*self.warned, *remarks])

    def print_patch(self) -> None:
        for file, patch in patches(step.flag for step in self.steps if step.flag):
            if not patch:
                note(printable(f"{file}: no patch, since it is not a file in UTF-8 that holds what was read"))
            elif sys.stdout.isatty():
                emit(patch.decode(errors="replace").rstrip("\n"))
            else:
                sys.stdout.buffer.write(patch)
                sys.stdout.buffer.flush()

    def read(self, path: str) -> Document:
        return read_document(path, self.args.preamble, allowed=self.args.allow_input)

    def documents(self, paths: list[str]) -> Iterator[tuple[str, Document]]:
        """Each file once, however often it is named."""
        for path in {real(path): path for path in paths}.values():
            try:
                yield path, self.read(path)
            except InputError as error:
                note(printable(f"derive: {error}"))
                self.remarks.append(str(error))
                self.unreadable = True
            except Exception as error:  # It is shown as a verdict, and the other documents are still checked.
                self.record(PaperStep(Place(path, 1), "(the whole document)", crashed(error)))

    def protect(self, files: list[str]) -> None:
        named = [*self.args.documents, *filter(None, [self.args.preamble])]
        refuse_overwrite(self.args.html, [*named, *files, *(self.proofs.inputs if self.proofs else ())])

    def check(self, document: Document, path: str) -> None:
        for remark in () if self.again else document.notes:
            note(remark)
        for problem in document.problems:
            self.warn(problem)
        self.remarks += document.notes
        self.checker.prepare(document)
        paper, first = Paper(document), len(self.steps)
        only = steps_at(paper, self.args.at) if self.args.at else None
        # A listing of all the steps keeps their order, and a proof file may yet settle a step.
        is_eager = self.args.format == "text" and not (self.args.all or only or self.again or self.proofs)
        report = self.checker.check(paper, only, partial(progress, label=path), self.alert if is_eager else None)
        for problem in report.problems:
            self.warn(problem)
        steps: Iterable[PaperStep] = report.steps
        if self.proofs:
            from derive.paper.matching.derivations import Matcher

            steps = Matcher(document, self.checker.options, self.proofs.load()).merged(steps)
        for step in steps:
            if only is None or any(step.formula is each.formula for each in only):
                self.record(step)
        self.results += report.results
        self.papers.append((document, self.steps[first:], report.results))

    def alert(self, step: PaperStep) -> None:
        self.show(step)
        self.alerted[step.place, step.key] = step.outcome.verdict

    def record(self, step: PaperStep) -> None:
        alerted = self.alerted.pop((step.place, step.key), None)
        if alerted is None:
            self.show(step)
        elif alerted != step.outcome.verdict:
            emit(wording.paragraph(step, self.args.explain))
        self.steps.append(step)

    def warn(self, problem: Problem) -> None:
        if problem in self.warned:
            return
        self.warned[problem] = None
        if self.args.format == "github":
            self.annotations.add(Annotation("warning", Place(problem.file, problem.line), "derive", problem.message))
        else:
            note(printable(f"{problem.file}:{problem.line}: warning: {problem.message}"))

    def show(self, step: PaperStep) -> None:
        args = self.args
        wanted = args.format == "json" or (args.format == "text" and (args.all or args.at or self.again))
        if step.outcome.verdict not in self.failing and (args.quiet or not wanted or (self.again and not step.fresh)):
            return
        if args.format == "json":
            emit(json.dumps(wording.row(step)))
        elif args.format == "github":
            self.annotations.add(wording.annotation(step))
        elif args.format == "text":
            emit(wording.paragraph(step, args.explain))

    def summarise(self) -> None:
        if self.args.format == "text" and not self.args.quiet:
            for result in self.results:
                emit(wording.result_line(result))
        counts = Counter(step.outcome.verdict for step in self.steps)
        total = len(self.steps)
        summary = (
            f"{total} step{'s' * (total != 1)}: {tally(counts)}" if total else "no steps: no display has a relation"
        )
        note(summary + (f" ({sum(step.fresh for step in self.steps)} checked again)" if self.again else ""))
        if (
            total
            and self.args.format == "text"
            and not (self.args.all or self.args.at or self.args.quiet or self.again)
        ):
            note("--all lists every step, and --at LINE --explain shows one")
        for verdict in filter(counts.__contains__, FAILURES):
            places = dict.fromkeys(str(step.place) for step in self.steps if step.outcome.verdict == verdict)
            note(f"{paint(verdict, stream=sys.stderr)} at {printable(', '.join(places))}")


def _outermost(documents: dict[str, Document]) -> list[str]:
    """The documents that are no part of another. Of two that input each other, one is kept."""
    parts = {path: set(map(real, document.included)) for path, document in documents.items()}
    kept = list(documents)
    for path in reversed(documents):
        if any(real(path) in parts[other] for other in kept if other != path):
            kept.remove(path)
    return kept
