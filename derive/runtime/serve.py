"""The worker's side of `workers`: answer tasks from standard input until it closes.

The time limit is kept here, by the watchdog thread of `faulthandler`. It is written in C and needs no interpreter
lock, so it also ends a computation that never returns to Python, and it still does so once the parent is gone.
"""

import faulthandler
import gc
import os
import pickle
import sys
from contextlib import suppress

_DURING_A_TASK, _BETWEEN_TASKS = 400_000, 30_000
"""How many new objects start a collection. A search makes many, and nearly all stay in use until it ends."""


def serve(preload: str) -> None:
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    nowhere = os.open(os.devnull, os.O_RDWR)
    # What a solver prints must reach neither the pipe nor the parent's standard output.
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    gc.set_threshold(_DURING_A_TASK)
    with suppress(Exception):  # The first task that needs a module reports the fault.
        for name in preload.split():
            __import__(name)
    gc.freeze()
    while True:
        try:
            sys.path[:], timeout, request = pickle.load(requests)
        except (EOFError, pickle.UnpicklingError):
            os._exit(0)
        faulthandler.dump_traceback_later(timeout, exit=True, file=nowhere)
        answer = _answer(request)
        faulthandler.cancel_dump_traceback_later()
        try:
            answers.write(answer)
            answers.flush()
        except OSError:
            os._exit(0)
        if gc.get_count()[0] > _BETWEEN_TASKS or gc.get_count()[1]:
            gc.collect()
            gc.freeze()  # What outlives its task is in a cache, and need not be looked at again.


def _answer(request: bytes) -> bytes:
    try:
        function, task = pickle.loads(request)
        return pickle.dumps(("done", function(task)))
    except MemoryError:
        return pickle.dumps(("memory", ""))
    except Exception as error:  # Any fault costs this task only, and the parent shows it.
        return pickle.dumps(("crash", fault(error)))


def fault(error: Exception) -> str:
    """An exception that nothing expected, in one line, with the place in derive that raised it."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} (at {os.path.basename(frame.filename)}:{frame.lineno})"
