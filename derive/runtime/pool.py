"""A queue of jobs, and the workers that take them side by side.

One thread drives each busy worker, a job at a time, so a worker that dies takes one job with it. Another thread watches
their memory and the queue. Starting a worker costs a few tenths of a second, so a pool begins with one, and starts more
only when the queue is long or has waited for that long.
"""

import os
import pickle
import threading
import time
from bisect import insort
from collections.abc import Callable, Collection, Generator, Hashable, Iterable
from itertools import count
from typing import Any, TypeVar

from derive.runtime.workers import MEMORY, Lost, Worker, borrow, has_idle

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST_WORKERS = 8
_READ_AHEAD = 4096
"""How many results of a stream may wait behind a slow job. It bounds the parent's memory."""
_LONG_QUEUE = 50
"""With more queued jobs than this for each worker, another is started at once."""
_LONG_WAIT = 0.3
"""Once the queue has not been empty for this many seconds, the number of workers is doubled."""
_CHOICE = 32
"""Among how many of the first jobs a worker looks for one whose group no other worker has."""
_TICK = 0.1
"""Seconds between looks at the queue, and at the memory of slow jobs."""


def default_jobs() -> int:
    """One worker for each core that this process may use, up to 8."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_WORKERS)


class Job:
    """A call of `function`, which must be importable by its name. The jobs of one `group` share work that a worker
    caches, so they go to the same one while the others have something else to do."""

    def __init__(self, function: Callable[[Any], Any], task: Any, timeout: float, group: Hashable = None) -> None:
        self.function, self.task, self.timeout, self.group = function, task, timeout, group
        self.done = self.cancelled = False
        self.result: Any = None
        """What the function returned, or `Lost`."""
        self.error: BaseException | None = None
        """What starting a worker or sending it the job raised."""

    def outcome(self) -> Any:
        assert self.done and not self.cancelled
        if self.error:
            raise self.error
        return self.result


class Pool:
    """Any thread may use it. It needs no closing once its jobs are done or cancelled."""

    def __init__(self, size: int, memory: int = MEMORY, reserve: int = 0) -> None:
        """`reserve` more workers serve only the jobs of negative rank, which so wait for no others."""
        self.size, self.memory, self.reserve = size, memory, reserve
        self._changed = threading.Condition()
        self._queue: list[tuple[int, int, Job]] = []
        self._order = count()
        self._busy: dict[Job, Worker] = {}
        self._drivers = 0
        self._watched = False
        self._waiting_since = 0.0

    def submit(self, job: Job, rank: int = 0) -> None:
        """Jobs start in order of rank, and then in order of arrival."""
        with self._changed:
            if not self._queue:
                self._waiting_since = time.monotonic()
            insort(self._queue, (rank, next(self._order), job))
            if has_idle() or (rank < 0 and self.reserve) or len(self._queue) > _LONG_QUEUE * self._drivers:
                self._add_driver()

    def wait(self, jobs: Collection[Job], until: Callable[[], bool] = bool) -> None:
        """Until one of the jobs is done, or `until` holds. That is tested at least ten times a second."""
        with self._changed:
            # A wait without a limit cannot be interrupted on Windows.
            while not self._changed.wait_for(lambda: until() or any(job.done for job in jobs), _TICK):
                pass

    def cancel(self, jobs: Iterable[Job] | None = None) -> None:
        """Drop these jobs, or all, unless they are done. The workers that are busy with them are killed."""
        with self._changed:
            for job in [*self._busy, *(entry[2] for entry in self._queue)] if jobs is None else jobs:
                if not job.done:
                    job.cancelled = job.done = True
                    if job in self._busy:
                        self._busy[job].kill()
            self._queue = [entry for entry in self._queue if not entry[2].done]
            self._changed.notify_all()

    def drop_queued(self) -> None:
        """Cancel the jobs that have not started. No worker is killed."""
        with self._changed:
            self.cancel([entry[2] for entry in self._queue])

    def stream(self, submit: Callable[[Task], Job], tasks: Iterable[Task]) -> Generator[Any, None, None]:
        """The result of each task's job, in order, each as soon as it is ready.

        `tasks` is read in another thread, a bounded way ahead. Closing the iterator, or an interrupt, cancels the jobs.
        """
        jobs: dict[int, Job] = {}
        end: list[BaseException | None] = []

        def has_room() -> bool:
            return bool(end) or (len(jobs) < _READ_AHEAD and len(self._queue) <= _LONG_QUEUE * self.size)

        def read() -> None:
            error = None
            try:
                for place, task in enumerate(tasks):
                    with self._changed:
                        if end:
                            return
                        jobs[place] = submit(task)
                        self._changed.notify_all()
                        self._changed.wait_for(has_room)
            except BaseException as raised:  # It is raised again in the caller's thread.
                error = raised
            with self._changed:
                end.append(error)
                self._changed.notify_all()

        def is_ready() -> bool:
            return jobs[given].done if given in jobs else bool(end)

        given = 0
        try:
            threading.Thread(target=read, daemon=True).start()
            while True:
                with self._changed:
                    while not self._changed.wait_for(is_ready, _TICK):
                        pass
                    job = jobs.pop(given, None)
                    if len(jobs) == _READ_AHEAD - 1:
                        self._changed.notify_all()
                if job is None:
                    break
                given += 1
                yield job.outcome()
            if end[0]:
                raise end[0]
        finally:
            with self._changed:
                end.append(None)
                self.cancel(jobs.values())

    def _most_drivers(self) -> int:
        return self.size + self.reserve * (self._queue[0][0] < 0) if self._queue else 0

    def _add_driver(self) -> None:
        if self._drivers < self._most_drivers():
            self._drivers += 1
            threading.Thread(target=self._drive, args=[self._take()], daemon=True).start()
            if not self._watched:
                self._watched = True
                threading.Thread(target=self._watch, daemon=True).start()

    def _take(self) -> Job:
        taken, first = {job.group for job in self._busy} - {None}, self._queue[0][0]
        entries = enumerate(self._queue[:_CHOICE])
        free = (place for place, (rank, _, job) in entries if rank == first and job.group not in taken)
        job = self._queue.pop(next(free, 0))[2]
        self._engage(job)
        return job

    def _engage(self, job: Job, fresh: bool = False) -> None:
        try:
            self._busy[job] = borrow(fresh)
        except OSError as error:
            job.error = error

    def _drive(self, job: Job) -> None:
        while True:
            try:
                job.result = self._run(job)
            except Exception as error:  # It is raised again in the thread that asks for the outcome.
                job.error = error
            with self._changed:
                job.done = True
                self._changed.notify_all()
                if self._drivers > self._most_drivers():
                    self._drivers -= 1
                    return
                job = self._take()

    def _run(self, job: Job) -> Any:
        while worker := self._busy.get(job):
            result = None
            try:
                result = worker.ask(pickle.dumps((job.function, job.task)), job.timeout, self.memory)
            finally:
                with self._changed:
                    del self._busy[job]
                    # Earlier jobs may have filled it, or it died while idle: that must not cost this job.
                    again = result is not None and worker.served > 1 and worker.failed and not job.cancelled
                    worker.release()
                    if again:
                        self._engage(job, fresh=True)
            if not again:
                return result
        return None

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK)
            with self._changed:
                if not self._drivers:
                    self._watched = False
                    return
                now = time.monotonic()
                if now - self._waiting_since > _LONG_WAIT:
                    self._waiting_since = now
                    for _ in range(self._drivers):
                        self._add_driver()
                for worker in self._busy.values():
                    if now - worker.asked_at > _TICK:
                        worker.weigh(self.memory)


def run_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task], *, timeout: float, jobs: int = 1, memory: int = MEMORY
) -> Generator[Result | Lost, None, None]:
    """`function` of each task, as `Pool.stream` gives them, in a pool of their own."""
    pool = Pool(jobs, memory)

    def submit(task: Task) -> Job:
        pool.submit(job := Job(function, task, timeout))
        return job

    return pool.stream(submit, tasks)
