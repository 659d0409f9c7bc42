"""One pass over a paper after an edit: first the steps that the edit touches, then the others, the nearest first.

A pass remembers nothing. A step whose formula and context are as before is the same request to the service, which has
its answer, just as in `derive check --watch`.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from derive.paper.check.recalled import judge_with_store
from derive.paper.check.run import PaperChecker, PaperReport, PaperRun, listed_steps
from derive.paper.check.steps import Outcome, Task
from derive.paper.model.paper import Paper
from derive.paper.model.roles import Assertion
from derive.runtime.pool import Job
from derive.runtime.workers import start_early
from derive.servers.editor.sheets import Stretch, gap
from derive.verdicts.verdict import Verdict

_TOUCHED = 2
"""A side of a chain is in two steps."""
_INTERVAL = 1.0
"""Seconds between the reports of a long pass."""


class StaleError(Exception):
    """The text has changed again."""


class Focus(NamedTuple):
    """The latest edit."""

    file: str
    stretch: Stretch


class Stage(NamedTuple):
    report: PaperReport
    left: int | None
    """How many steps are still to be checked, which is not known at first. At 0 the report is whole and final."""


def warm_a_worker() -> None:
    """So that the next edit does not wait for the prover to be imported."""
    start_early("derive.paper.check.judge")


class Recheck:
    def __init__(self, checker: PaperChecker, paper: Paper, is_stale: Callable[[], bool], jobs: dict[Job, int]) -> None:
        """`jobs` has the rank of each job of the previous pass, and is kept up to date."""
        self.checker, self.service, self.paper, self.is_stale = checker, checker.service, paper, is_stale
        for job in [job for job in jobs if job.done]:
            del jobs[job]
        self.jobs, self.earlier = jobs, set(jobs)
        self.run = PaperRun(checker, paper, self._answers)

    def stages(self, focus: Focus | None) -> Iterator[Stage]:
        """Raises StaleError soon after `is_stale` holds."""
        steps = listed_steps(self.paper)
        try:
            if focus:
                steps.sort(key=lambda each: self._distance(each, focus))
                touched = [each for each in steps[:_TOUCHED] if self._distance(each, focus) == (False, 0)] or steps[:1]
                jobs = self._submit(touched, rank=-1)
                self._cancel_earlier(lambda rank: rank < 0)
                yield from self._as_they_come(touched, jobs)
            waiting = self._submit(steps, rank=0)
            self._cancel_earlier(lambda _: True)
            warm_a_worker()
            while waiting := self._some_time_later(waiting):
                ready = [each for each in steps if each not in waiting and self.run.entries[each].outcome.verdict == ""]
                yield Stage(self._partial(ready), len(waiting))
            self.run.check(steps)
            yield Stage(self.run.report(), 0)
        finally:
            self.service.drop_queued()

    def _as_they_come(self, steps: list[Assertion], jobs: dict[Assertion, Job]) -> Iterator[Stage]:
        """A step that is soon judged does not wait for the search of its neighbour."""
        while steps:
            if all(each in jobs for each in steps):
                self.service.wait([jobs[each] for each in steps], self.is_stale)
                self._stop_if_stale()
            ready = [each for each in steps if each not in jobs or jobs[each].done]
            steps = [each for each in steps if each not in ready]
            yield Stage(self._partial(ready), None)

    def _distance(self, each: Assertion, focus: Focus) -> tuple[bool, int]:
        formula, (start, end) = each.formula, each.link.span if each.link else (0, 0)
        if formula.file != focus.file:
            return True, 0
        return False, gap((formula.start + start, formula.start + end), focus.stretch)

    def _partial(self, steps: Sequence[Assertion]) -> PaperReport:
        self.run.ask(steps)
        return self.run.report(set(steps), {each.place for each in steps})

    def _submit(self, steps: Sequence[Assertion], rank: int) -> dict[Assertion, Job]:
        jobs = {}
        for each in steps:
            self._stop_if_stale()
            if task := self.run.plan(each):
                jobs[each] = self._job(task, rank)
        return jobs

    def _job(self, task: Task, rank: int) -> Job:
        job = self.service.submit(judge_with_store, task, self.checker.options, rank, task.context.notation.own)
        self.earlier.discard(job)
        if not job.done:
            self.jobs.setdefault(job, rank)
        return job

    def _cancel_earlier(self, has_rank: Callable[[int], bool]) -> None:
        """The jobs of the previous pass that this one has not asked for."""
        stale = {job for job in self.earlier if has_rank(self.jobs[job])}
        self.service.cancel(stale)
        self.earlier -= stale
        for job in stale:
            del self.jobs[job]

    def _some_time_later(self, jobs: dict[Assertion, Job]) -> dict[Assertion, Job]:
        """Those that are still not done."""
        end = time.monotonic() + _INTERVAL
        while (jobs := {each: job for each, job in jobs.items() if not job.done}) and time.monotonic() < end:
            self.service.wait(jobs.values(), lambda: self.is_stale() or time.monotonic() >= end)
            self._stop_if_stale()
        return jobs

    def _answers(self, tasks: Sequence[Task]) -> Iterator[Outcome | Verdict]:
        for job in [self._job(task, 0) for task in tasks]:
            self.service.wait([job], self.is_stale)
            self._stop_if_stale()
            yield self.service.answer(job)

    def _stop_if_stale(self) -> None:
        if self.is_stale():
            raise StaleError
