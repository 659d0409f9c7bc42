"""All the steps of a paper: its displays, its conclusions, and the inline claims that those rest on."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

from derive.paper.check.recalled import is_familiar, judge_with_store
from derive.paper.check.standing import StepEntry, key_of, settle
from derive.paper.check.steps import CHECKED, FAILURES, FLAGS, Outcome, PaperStep, Place, ResultStatus, Task
from derive.paper.model.paper import Paper
from derive.paper.model.parts import Comment, Document, Problem
from derive.paper.model.premises.comments import orders
from derive.paper.model.roles import Assertion, Role
from derive.paper.model.trees import DEFINING
from derive.paper.slips.records import Typed
from derive.paper.slips.review import reviewed
from derive.readers.latex import vocabulary
from derive.runtime.serve import fault
from derive.runtime.workers import start_early
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options, Verdict

Watcher = Callable[[Iterable[Outcome | Verdict], int], Iterable[Outcome | Verdict]]
"""Is handed the answers as they come, with their number, to show progress."""
_INTERVAL = 2.0
"""The least seconds between two looks for flags while a run goes on."""
_LONG = 400
"""So many formulas take longer to read than a worker does to start."""


class PaperReport(NamedTuple):
    steps: list[PaperStep]
    results: list[ResultStatus]
    problems: list[Problem]


def crashed(error: Exception) -> Outcome:
    return Outcome("error", f"internal error: {fault(error)}")


def _import_provers(_: int, options: Options) -> None:
    for name in ("derive.paper.check.judge", "mpmath", "highspy", "scipy.linalg", "scipy.sparse"):
        import_module(name)


class PaperChecker:
    """Remembers its outcomes, so that a second run checks only the steps that changed or whose context did."""

    def __init__(self, options: Options, jobs: int = 1, reserve: int = 0) -> None:
        self.options, self.service = options, Service(jobs, reserve)
        self.has_run = False

    def prepare(self, document: Document) -> None:
        """While the model of a long document is built, the workers import all that they will need."""
        if len(document.formulas) > _LONG and not self.has_run:
            start_early("", self.service.jobs)
            for count in range(self.service.jobs):
                self.service.submit(_import_provers, count, self.options)

    def check(
        self,
        paper: Paper,
        only: Sequence[Assertion] | None = None,
        watch: Watcher = lambda answers, _: answers,
        alert: Callable[[PaperStep], None] | None = None,
    ) -> PaperReport:
        """Each of `only` gets the whole time limit, and nothing else is checked but what they rest on.

        A long run passes the steps that fail to `alert` as it finds them. The report has the last word on them.
        """

        def answers(tasks: Sequence[Task]) -> Iterator[Outcome | Verdict]:
            for answer in watch(self.service.batch(judge_with_store, tasks, self.options), len(tasks)):
                yield answer
                if alert:
                    for step in next(failures):
                        alert(step)

        run = PaperRun(self, paper, answers, only or ())
        steps, jobs = listed_steps(paper) if only is None else only, []
        failures = run.failures(steps)
        try:
            # The workers start on the first steps while the later ones are planned.
            for task in filter(None, map(run.plan, steps)) if self.service.jobs else ():
                # An edited step goes first, since it is likely to take longest. Those of a display share their kinds.
                rank, display = int(is_familiar(task, self.options)), task.context.notation.own
                jobs.append(self.service.submit(judge_with_store, task, self.options, rank, display))
            run.check(steps)
        finally:
            self.service.cancel(jobs)
        return run.report(only)


def listed_steps(paper: Paper) -> list[Assertion]:
    """Every relation of a display, and the inline conclusions of results."""
    return [
        each
        for place, formula in enumerate(paper.formulas)
        for each in paper.relations(place)
        if formula.display or (each.role is Role.CONCLUSION and each.link and each.link.sign in vocabulary.ORDERS)
    ]


@dataclass
class PaperRun:
    """One reading of a paper, whose steps may be planned, asked about and reported a few at a time."""

    checker: PaperChecker
    paper: Paper
    answers: Callable[[Sequence[Task]], Iterable[Outcome | Verdict]]
    """Gets them from the checker's service, in order."""
    thorough: Sequence[Assertion] = ()

    def __post_init__(self) -> None:
        self.entries: dict[Assertion, StepEntry] = {}
        self.problems: list[Problem] = []
        self.tasks: dict[Assertion, Task] = {}

    def check(self, waiting: Sequence[Assertion]) -> None:
        """These steps, and all that they rest on."""
        while waiting:
            self.ask(waiting)
            used = (
                other for entry in self.entries.values() if entry.outcome.verdict in CHECKED for other in entry.claims()
            )
            waiting = list(dict.fromkeys(other for other in used if other not in self.entries)) or self.to_repeat()

    def report(self, only: Collection[Assertion] | None = None, places: Collection[int] | None = None) -> PaperReport:
        """Of the steps that have an outcome. `only` keeps some steps, and `places` those of some formulas."""
        entries = {each: entry for each, entry in self.entries.items() if entry.outcome.verdict}
        steps, results = settle(self.paper, reviewed(self.paper, entries, places))
        shown = [
            step
            for each, step in sorted(steps.items(), key=lambda pair: (pair[0].place, pair[0].order[1]))
            if (only is None or each in only) and (places is None or each.place in places)
        ]
        for place, error in self.paper.reader.faults.items():
            formula = self.paper.formulas[place]
            if places is None or place in places:
                where, latex = Place(formula.file, formula.line), " ".join(formula.latex.split())
                shown.append(PaperStep(where, latex, crashed(error), formula=formula))
        return PaperReport(
            shown, results if only is None and places is None else [], list(dict.fromkeys(self.problems))
        )

    def failures(self, steps: Sequence[Assertion]) -> Iterator[list[PaperStep]]:
        """Each time, those in the formulas that have been passed since. Looking takes at most a tenth of the run."""
        passed, due = 0, time.monotonic() + _INTERVAL
        while True:
            while (now := time.monotonic()) < due:
                yield []
            waiting = (each.place for each in steps if self.plan(each) and not self.entries[each].outcome.verdict)
            places = range(passed, passed := next(waiting, len(self.paper.formulas)))
            found = self.report(places=places).steps if places else []
            due = now + max(_INTERVAL, 10 * (time.monotonic() - now))
            # One that leant on a flagged step is yet to be judged again.
            doubtful = {key_of(each) for each in self._leaning()}
            yield [step for step in found if step.outcome.verdict in FAILURES and step.key not in doubtful]

    def plan(self, each: Assertion) -> Task | None:
        """What a worker is asked about a step, unless it needs none."""
        if each not in self.entries:
            self.entries[each] = self.planned(each)
        return self.tasks.get(each)

    def planned(self, each: Assertion) -> StepEntry:
        try:
            siblings = self.paper.relations(each.place)
            due = list(orders(each.formula, [other.line for other in siblings]))[siblings.index(each)]
            if outcome := _without_proof(each, due):
                return StepEntry(outcome, fresh=False)
            assert each.tree
            context, provenances, problems = self.paper.context_at(
                each, [order for order in due if order.verb == "use"]
            )
        except Exception as error:  # It is shown as this step's verdict, and the others are still checked.
            return StepEntry(crashed(error))
        self.problems += problems
        chained, opens = len(each.chain) > 1, each is each.chain[0]
        typed = each.link and Typed(each.formula.latex, each.formula.definitions, each.link.offset)
        self.tasks[each] = Task(
            each.tree, context, each.role, each.is_outright, chained, opens, thorough=each in self.thorough, typed=typed
        )
        return StepEntry(Outcome(""), context.sources, provenances, self._is_new(self.tasks[each]))

    def _is_new(self, task: Task) -> bool:
        return not self.checker.service.knows(judge_with_store, task, self.checker.options)

    def ask(self, steps: Sequence[Assertion]) -> None:
        steps = [each for each in steps if self.plan(each)]
        tasks = [self.tasks[each] for each in steps]
        self.checker.has_run |= bool(tasks)
        for each, answer in zip(steps, self.answers(tasks), strict=True):
            # The service answers with a verdict of its own if the worker was lost.
            outcome = Outcome(*answer[:2]) if isinstance(answer, Verdict) else answer
            self.entries[each] = entry = self.entries[each]._replace(outcome=outcome)
            self.problems += _warnings(entry)

    def to_repeat(self) -> list[Assertion]:
        """A step is started before those above it have verdicts. It is run again if it leant on a flagged one."""
        leaning = self._leaning()
        for each, flagged in leaning.items():
            self.tasks[each] = task = self.tasks[each]._replace(flagged=flagged)
            self.entries[each] = self.entries[each]._replace(fresh=self._is_new(task))
        return list(leaning)

    def _leaning(self) -> dict[Assertion, frozenset[int]]:
        """The steps that consulted a source without knowing it to be flagged, each with all its flagged sources."""
        flagged = {each for each, entry in self.entries.items() if entry.outcome.verdict in FLAGS}
        found = {}
        for each, task in self.tasks.items() if flagged else ():
            doubtful = self.entries[each].sources_among(flagged)
            if (doubtful - task.flagged) & self.entries[each].outcome.consulted:
                found[each] = task.flagged | doubtful
        return found


def _warnings(entry: StepEntry) -> Iterator[Problem]:
    for source, message in entry.outcome.warnings:
        if isinstance(comment := entry.provenances[source], Comment):
            yield Problem(comment.file, comment.line, message)


def _without_proof(each: Assertion, due: Sequence[Comment]) -> Outcome | None:
    """The verdict of a step that needs no worker."""
    link, formula = each.link, each.formula
    assert link
    if any(order.verb == "skip" for order in due):
        return Outcome("skipped")
    if cited := [order for order in due if order.verb == "cite"]:
        return Outcome("cited", cited[-1].text)
    if formula.fault or link.error:
        cause = link.error and f"line {formula.line_at(link.error.offset or link.offset)}: {link.error.cause}"
        return Outcome("unread", formula.fault or cause or "")
    if each.role is Role.SIDE_CONDITION:
        return Outcome("definition", "a side condition")
    return Outcome("definition") if link.sign in DEFINING else None
