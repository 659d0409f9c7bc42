import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from chores import chore

from derive.readers.text import read_claim
from derive.runtime import pool, workers
from derive.runtime.pool import run_tasks
from derive.runtime.workers import MEMORY, Lost, Worker


def run(tasks, timeout=30, **options):
    return list(run_tasks(chore, tasks, timeout=timeout, **options))


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_results_keep_their_order():
    tasks = [0.2, *range(300), "print", None]
    assert run(tasks, jobs=3) == tasks


def test_terms_come_back_as_the_same_objects():
    claim = read_claim("norm(u) <= Sum(x, (i, 1, 3))", {"u": "vector[n]", "x": "real"})
    assert run([claim])[0].statement is claim.statement


def test_an_idle_worker_is_used_again():
    assert run(["pid"]) == run(["pid"]) != [os.getpid()]


def test_a_worker_retires_before_leaks_add_up(monkeypatch):
    monkeypatch.setattr(workers, "_idle", [])
    monkeypatch.setattr(workers, "_TASKS_PER_WORKER", 2)
    a, b, c, d = run(["pid"] * 4)
    assert a == b != c == d
    assert ended(a) and ended(c)


@pytest.mark.parametrize(
    ("task", "limits", "cause", "words"),
    [
        ("hold the lock", {"timeout": 1}, "time", "stopped after 1 s"),
        ("crash when stopped", {"timeout": 0.5}, "time", "stopped after 0.5 s"),
        ("grow", {"memory": 100 * 2**20}, "memory", "more than 100 MB"),
        ("die", {}, "crash", "died with status 7"),
        ("raise", {}, "crash", "KeyError: 'no such thing' (at chores.py:"),
    ],
)
def test_a_lost_task_costs_only_itself(task, limits, cause, words):
    before, lost, after = run([1, task, 2], **limits)
    assert (before, after) == (1, 2)
    assert isinstance(lost, Lost)
    assert lost.cause == cause
    assert words in lost.message


def test_a_worker_killed_while_idle_costs_nothing():
    [pid] = run(["pid"])
    psutil.Process(pid).kill()
    assert run([1]) == [1]


def test_an_endless_stream_is_read_only_a_bounded_way_ahead(monkeypatch):
    monkeypatch.setattr(pool, "_READ_AHEAD", 8)
    tasks = itertools.count()
    results = run_tasks(chore, itertools.chain([0.3], tasks), timeout=30, jobs=2)
    assert next(results) == 0.3
    results.close()
    assert next(tasks) <= 9


def test_a_result_does_not_wait_for_the_next_task():
    seen = threading.Event()

    def tasks():
        yield 1
        yield seen.wait(30)

    results = run_tasks(chore, tasks(), timeout=30)
    assert next(results) == 1
    seen.set()
    assert list(results) == [True]


def test_an_error_in_the_stream_comes_after_the_results_before_it():
    results = run_tasks(chore, (1 // n for n in (1, 0, 1)), timeout=30, jobs=2)
    assert next(results) == 1
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_threads_do_not_mix_their_results():
    batches = [[(thread, n) for n in range(50)] for thread in range(4)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(run, batches)) == batches


def test_closing_the_results_kills_the_busy_worker(tmp_path):
    results = run_tasks(chore, [1, tmp_path / "pid"], timeout=600)
    next(results)
    assert eventually((tmp_path / "pid").exists)
    results.close()
    assert ended(int((tmp_path / "pid").read_text()))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere an orphan lasts until its time limit")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_no_worker_outlives_its_parent(tmp_path, name):
    script = (
        "import pathlib, signal, sys; from chores import chore; from derive.runtime.pool import run_tasks\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "list(run_tasks(chore, [pathlib.Path(sys.argv[1])], timeout=600))"
    )
    command = [sys.executable, "-c", script, tmp_path / "pid"]
    with subprocess.Popen(command, cwd=Path(__file__).parent, stderr=subprocess.DEVNULL) as parent:
        assert eventually((tmp_path / "pid").exists)
        parent.send_signal(getattr(signal, name))
    assert eventually(lambda: ended(int((tmp_path / "pid").read_text())))


def test_an_urgent_job_gets_the_reserve_and_no_other_job_does(tmp_path):
    jobs = pool.Pool(1, reserve=1)
    endless, queued, urgent = (pool.Job(chore, task, 300) for task in (tmp_path / "busy", "queued", "urgent"))
    try:
        jobs.submit(endless)
        jobs.submit(queued)
        jobs.submit(urgent, rank=-1)
        jobs.wait([urgent])
        jobs.drop_queued()
        assert (urgent.outcome(), queued.cancelled, endless.done) == ("urgent", True, False)
    finally:
        jobs.cancel()


def test_a_worker_passes_over_the_group_that_another_has(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_idle", [])
    jobs = pool.Pool(2)
    endless, alike = (pool.Job(chore, tmp_path / name, 300, "one") for name in ("busy", "alike"))
    other = pool.Job(chore, "other", 300, "two")
    try:
        with jobs._changed:
            for job in (endless, alike, other):
                jobs.submit(job)
        jobs.wait([other])
        assert other.outcome() == "other"
        assert eventually((tmp_path / "alike").exists)
    finally:
        jobs.cancel()


def test_a_worker_near_its_memory_limit_is_not_kept():
    worker = Worker()
    assert worker.ask(pickle.dumps((abs, -1)), 60, MEMORY) == 1
    worker.weigh(int(1.3 * psutil.Process(worker.process.pid).memory_info().rss))
    assert worker.process.poll() is None
    worker.release()
    assert worker.process.poll() is not None
