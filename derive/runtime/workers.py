"""Run tasks in processes that can be killed, each under a limit on its time and its memory.

A worker is a fresh interpreter behind two pipes. `multiprocessing` would either fork, which is unsafe in threads and
absent on Windows, or import the caller's script again. Here one thread drives each worker, a task at a time, so a
worker that dies takes one task with it. Idle workers are kept for the next caller.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from typing import Any, Generic, NamedTuple, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

MEMORY = 500 * 2**20
"""The resident bytes past which a worker is killed."""
_AHEAD = 4096
"""How many results may wait behind a slow task. It bounds the parent's memory."""
_CAREER = 1500
"""How many tasks a worker serves. Native libraries leak: python-flint does each time it prints a polynomial."""
_PATIENCE = 0.1
"""Seconds between looks at the memory of a slow task."""
_START = "import sys; sys.path[:] = sys.argv[1:]; from derive.runtime.serve import serve; serve()"
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class Lost(NamedTuple):
    """In place of the result of a task that has none."""

    cause: str
    """One of time, memory, crash."""
    message: str
    seconds: float


def run_tasks(
    function: Callable[[Task], Result], tasks: Iterable[Task], *, timeout: float, jobs: int = 1, memory: int = MEMORY
) -> Generator[Result | Lost, None, None]:
    """`function` of each task, in order, each as soon as it is ready.

    `function` must be importable by its name. `tasks` is read in another thread, a bounded way ahead.
    Closing the iterator, or an interrupt, kills the workers that are busy with it.
    """
    run = _Run(function, tasks, timeout, memory)
    try:
        for _ in range(jobs):
            threading.Thread(target=run.drive, daemon=True).start()
        yield from run.results()
    finally:
        run.stop()


class _Worker:
    def __init__(self) -> None:
        self.served, self.overgrown = 0, False
        self.lifeline = list(os.pipe()) if sys.platform == "linux" else []
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, *map(str, sys.path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | _ONE_THREAD,
            pass_fds=self.lifeline[:1],
            # Ctrl-C goes to the parent alone, which then kills its workers.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        _alive.add(self)
        if sys.platform == "linux":
            import fcntl

            # However the parent ends, its end of this pipe closes, and the kernel sends the worker a fatal SIGIO.
            fcntl.fcntl(self.lifeline[0], fcntl.F_SETOWN, self.process.pid)
            fcntl.fcntl(self.lifeline[0], fcntl.F_SETFL, os.O_ASYNC)

    def ask(self, request: bytes, timeout: float) -> Any:
        assert self.process.stdin and self.process.stdout
        start = time.perf_counter()
        try:
            self.process.stdin.write(pickle.dumps((sys.path, timeout, request)))
            self.process.stdin.flush()
            cause, answer = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.kill()
            status = self.process.returncode
            late = status == 1 and time.perf_counter() - start >= timeout
            cause = "memory" if self.overgrown else "time" if late else "died"
            answer = f"the worker process died with {'signal' if status < 0 else 'status'} {abs(status)}"
        return answer if cause == "done" else Lost(cause, answer, time.perf_counter() - start)

    def weigh(self, memory: int) -> None:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            # On Windows the interpreter of a virtual environment is a launcher, with the real one as its child.
            family = [process, *(process.children() if os.name == "nt" else ())]
            if sum(member.memory_info().rss for member in family) > memory:
                self.overgrown = True
                self.process.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.kill()
        _alive.discard(self)
        for pipe in filter(None, (self.process.stdin, self.process.stdout)):
            with suppress(OSError):
                pipe.close()
        for end in self.lifeline:
            os.close(end)


_alive: set[_Worker] = set()
_idle: list[_Worker] = []


@atexit.register
def _kill_all() -> None:
    for worker in list(_alive):
        worker.kill()


def _disown() -> None:
    """A forked child must neither talk to its parent's workers nor keep them alive."""
    for end in [end for worker in _alive for end in worker.lifeline]:
        os.close(end)
    _alive.clear()
    _idle.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown)


class _End(NamedTuple):
    """Follows the last result. It holds what reading or sending the tasks raised, if anything."""

    error: BaseException | None


class _Run(Generic[Task]):
    def __init__(self, function: Callable[[Task], Any], tasks: Iterable[Task], timeout: float, memory: int) -> None:
        self.function, self.tasks, self.timeout, self.memory = function, iter(tasks), timeout, memory
        self.reading = threading.Lock()
        self.changed = threading.Condition()
        self.ready: dict[int, Any] = {}
        self.busy: set[_Worker] = set()
        self.taken = self.given = 0
        self.stopped = False

    def results(self) -> Generator[Any, None, None]:
        while True:
            with self.changed:
                while not self.changed.wait_for(lambda: self.given in self.ready, _PATIENCE):
                    for worker in self.busy:
                        worker.weigh(self.memory)
                result = self.ready.pop(self.given)
                self.given += 1
                self.changed.notify_all()
            if type(result) is _End:
                if result.error:
                    raise result.error
                return
            yield result

    def stop(self) -> None:
        with self.changed:
            self.stopped = True
            self.changed.notify_all()
            for worker in self.busy:
                worker.kill()

    def drive(self) -> None:
        result = None
        while type(result) is not _End:
            try:
                with self.reading:
                    with self.changed:
                        place = self.taken
                        self.taken += 1
                        self.changed.wait_for(lambda: self.stopped or self.taken - self.given <= _AHEAD)
                    if self.stopped:
                        return
                    task = next(self.tasks)
                result = self.attempt(pickle.dumps((self.function, task)))
            except BaseException as error:  # It is raised again in the caller's thread.
                result = _End(None if isinstance(error, StopIteration) else error)
            with self.changed:
                self.ready[place] = result
                self.changed.notify_all()

    def attempt(self, request: bytes, fresh: bool = False) -> Any:
        with self.changed:
            if self.stopped:
                return None
            worker = _borrow(fresh)
            self.busy.add(worker)
        result = worker.ask(request, self.timeout)
        with self.changed:
            self.busy.remove(worker)
        cause = result.cause if type(result) is Lost else "done"
        if cause in ("done", "crash") and not (self.stopped or worker.overgrown):
            worker.served += 1
            if worker.served < _CAREER:
                _idle.append(worker)
                return result
        worker.close()
        if worker.served and cause in ("memory", "died"):
            # Earlier tasks may have filled it, or it died while idle: that must not cost this task.
            return self.attempt(request, fresh=True)
        match cause:
            case "time":
                return result._replace(message=f"stopped after {self.timeout:g} s")
            case "memory":
                return result._replace(message=f"it needs more than {self.memory >> 20} MB of memory")
            case "died":
                return result._replace(cause="crash")
        return result


def _borrow(fresh: bool) -> _Worker:
    with suppress(IndexError):
        if not fresh:
            return _idle.pop()
    return _Worker()
