"""Processes that run tasks and can be killed, each task under a limit on its time and its memory.

A worker is a fresh interpreter behind two pipes. `multiprocessing` would either fork, which is unsafe in threads and
absent on Windows, or import the caller's script again. Idle workers are kept for the next caller.
"""

import atexit
import os
import pickle
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any, NamedTuple

MEMORY = 500 * 2**20
"""The resident bytes past which a worker is killed."""
_WORN = 0.5
"""Past this share of its limit a worker is replaced after its task, so that what earlier tasks left kills no other."""
_TASKS_PER_WORKER = 1500
"""How many tasks a worker serves. Native libraries leak: python-flint does each time it prints a polynomial."""
_SWITCH = 0.0002
"""Seconds that a busy thread may keep another from the interpreter. A worker waits for its driver several times a job,
and Python's 5 ms are longer than most jobs."""
_START = "import sys; sys.path[:] = sys.argv[2:]; from derive.runtime.serve import serve; serve(sys.argv[1])"
_ONE_THREAD = dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"), "1")


class Lost(NamedTuple):
    """In place of the result of a task that has none."""

    cause: str
    """One of time, memory, crash."""
    message: str
    seconds: float


class Worker:
    def __init__(self, preload: str = "") -> None:
        """`preload` names the modules that it imports before its first task."""
        self.served, self.asked_at = 0, time.monotonic()
        self.overgrown = self.worn = False
        self.failed = False
        """It died or ran out of memory in its last task, perhaps through no fault of that task."""
        self.lifeline = list(os.pipe()) if sys.platform == "linux" else []
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, preload, *map(str, sys.path)],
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

    def ask(self, request: bytes, timeout: float, memory: int) -> Any:
        """The result of a pickled function on its task, or `Lost`."""
        assert self.process.stdin and self.process.stdout
        self.served, self.asked_at = self.served + 1, time.monotonic()
        try:
            self.process.stdin.write(pickle.dumps((sys.path, timeout, request)))
            self.process.stdin.flush()
            cause, answer = pickle.load(self.process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            self.kill()
            status = self.process.returncode
            # The worker's watchdog reads the stack of the running task before it exits, and may crash on it.
            late = status in (1, -signal.SIGSEGV) and time.monotonic() - self.asked_at >= timeout
            cause = "memory" if self.overgrown else "time" if late else "died"
            answer = f"the worker process died with {'signal' if status < 0 else 'status'} {abs(status)}"
        self.failed = cause in ("memory", "died")
        if cause == "done":
            return answer
        messages = {"time": f"stopped after {timeout:g} s", "memory": f"it needs more than {memory >> 20} MB of memory"}
        seconds = time.monotonic() - self.asked_at
        return Lost("crash" if cause == "died" else cause, messages.get(cause, answer), seconds)

    def release(self) -> None:
        """Keep it for the next caller if it is still fit for work."""
        if self.failed or self.worn or self.served >= _TASKS_PER_WORKER or self.process.returncode is not None:
            self.close()
        else:
            _idle.append(self)

    def weigh(self, memory: int) -> None:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            # On Windows the interpreter of a virtual environment is a launcher, with the real one as its child.
            family = [process, *(process.children() if os.name == "nt" else ())]
            resident = sum(member.memory_info().rss for member in family)
            self.worn = resident > _WORN * memory
            if resident > memory:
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


_alive: set[Worker] = set()
_idle: list[Worker] = []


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


def start_early(preload: str, count: int = 1) -> None:
    """Have this many idle workers. New ones import some modules while this process is still reading its input."""
    sys.setswitchinterval(min(sys.getswitchinterval(), _SWITCH))
    with suppress(OSError):  # The first task then tries again, and reports it.
        while len(_idle) < count:
            _idle.append(Worker(preload))


def has_idle() -> bool:
    return bool(_idle)


def borrow(fresh: bool = False) -> Worker:
    """An idle worker if there is one, unless a fresh one is asked for."""
    with suppress(IndexError):
        if not fresh:
            return _idle.pop()
    return Worker()
