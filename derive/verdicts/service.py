"""The service that decides claims for every interface: in workers, side by side, and each claim once.

A request is a judge, a task and options. The judge is what a worker runs: `decide_here` on a claim, or a function that
first reads its task's formulas. Every request passes through `Service.submit`, which holds the only cache of verdicts.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import partial
from threading import Lock
from typing import Any, Self, TypeVar

from derive.runtime.pool import Job, Pool, default_jobs
from derive.runtime.workers import Lost
from derive.terms import Claim
from derive.verdicts.limited import decide_here, hard_limit, lost_verdict
from derive.verdicts.verdict import Options, Verdict

Task = TypeVar("Task")
Result = TypeVar("Result")

_REMEMBERED = 20_000
"""How many answers are kept. The oldest go first."""


class Service:
    """`jobs` is the most workers that it uses, by default one for each core. With 0 it decides in this process, where
    nothing enforces the limits. Leaving a `with` block cancels whatever is not yet decided.
    `reserve` more workers are kept for requests of negative rank."""

    def __init__(self, jobs: int | None = None, reserve: int = 0) -> None:
        self.jobs = default_jobs() if jobs is None else jobs
        self._pool = Pool(self.jobs, reserve=reserve)
        self._known: dict[tuple[Any, Any, Options], Job] = {}
        self._lock = Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def decide(self, claim: Claim, options: Options) -> Verdict:
        return self.ask(decide_here, claim, options)

    def ask(self, judge: Callable[[Task, Options], Result], task: Task, options: Options) -> Result | Verdict:
        """One answer, ahead of any batch. If its worker is lost, a verdict says how."""
        job = self.submit(judge, task, options, rank=-1)
        try:
            self.wait([job])
        except BaseException:
            self.cancel([job])
            raise
        answer: Result | Verdict = self.answer(job)
        return answer

    def batch(
        self, judge: Callable[[Task, Options], Result], tasks: Iterable[Task], options: Options, remember: bool = True
    ) -> Iterator[Result | Verdict]:
        """The answers in order, each as soon as it is ready. Without `remember`, the tasks need not be hashable, and
        memory stays flat on a stream of any length. Closing the iterator cancels the rest."""
        submit = self.submit if remember else self._start
        if not self.jobs:
            return (submit(judge, task, options).outcome() for task in tasks)
        return (_or_verdict(result) for result in self._pool.stream(lambda task: submit(judge, task, options), tasks))

    def submit(
        self, judge: Callable[[Task, Options], Any], task: Task, options: Options, rank: int = 0, group: Hashable = None
    ) -> Job:
        """The job for a request, which is shared with any equal request. Lower ranks are decided first."""
        job = self._known.get((judge, task, options))
        if job is None or not _is_usable(job):
            job = self._start(judge, task, options, rank, group)
            with self._lock:
                self._known[judge, task, options] = job
                if len(self._known) > _REMEMBERED:
                    del self._known[next(iter(self._known))]
        return job

    def knows(self, judge: Callable[[Task, Options], Any], task: Task, options: Options) -> bool:
        """Whether the request would be answered at once."""
        job = self._known.get((judge, task, options))
        return job is not None and job.done and _is_usable(job)

    def wait(self, jobs: Collection[Job], until: Callable[[], bool] = bool) -> None:
        """Until one of the jobs is done, or `until` holds."""
        self._pool.wait(jobs, until)

    def answer(self, job: Job) -> Any:
        """Of a job that is done."""
        return _or_verdict(job.outcome())

    def cancel(self, jobs: Iterable[Job] | None = None) -> None:
        """These jobs, or all."""
        self._pool.cancel(jobs)

    def drop_queued(self) -> None:
        """Cancel the jobs that have not started."""
        self._pool.drop_queued()

    def _start(
        self, judge: Callable[[Task, Options], Any], task: Task, options: Options, rank: int = 0, group: Hashable = None
    ) -> Job:
        job = Job(partial(judge, options=options), task, hard_limit(options.timeout), group)  # type: ignore[call-arg]
        if self.jobs:
            self._pool.submit(job, rank)
        else:
            job.result, job.done = judge(task, options), True
        return job


def _or_verdict(result: Any) -> Any:
    return lost_verdict(result) if isinstance(result, Lost) else result


def _is_usable(job: Job) -> bool:
    """An error may be the computer's and not the claim's, so it is tried again."""
    return not (job.cancelled or job.error or getattr(_or_verdict(job.result), "verdict", "") == "error")
