"""Tasks that misbehave in each way that a worker must survive."""

import faulthandler
import os
import signal
import time
from pathlib import Path


def chore(task):
    match task:
        case "pid":
            return os.getpid()
        case "hold the lock":
            return 9**9**9
        case "grow":
            hoard = [b"x" * 2**20 for _ in range(150)]
            time.sleep(60)
            return len(hoard)
        case "crash when stopped":
            faulthandler.cancel_dump_traceback_later()
            time.sleep(0.6)
            signal.raise_signal(signal.SIGSEGV)
        case "die":
            os._exit(7)
        case "raise":
            raise KeyError("no such thing")
        case "print":
            os.write(1, b"noise")
        case Path():
            task.with_suffix(".draft").write_text(str(os.getpid()))
            task.with_suffix(".draft").rename(task)
            return 9**9**9
        case float():
            time.sleep(task)
    return task


def judge(task, options):
    return os.urandom(16) if task == "nonce" else chore(task)
