"""The service decides each request once, starts workers only for enough work, and stops what is no longer wanted."""

import pytest
from chores import judge

from derive.runtime import pool, workers
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options

OPTIONS = Options(timeout=600)


@pytest.fixture
def no_idle_worker(monkeypatch):
    monkeypatch.setattr(workers, "_idle", [])


@pytest.mark.parametrize("jobs", [0, 2])
def test_equal_requests_are_decided_once(jobs):
    service = Service(jobs)
    first, second = service.batch(judge, ["nonce", "nonce"], OPTIONS)
    assert first == second == service.ask(judge, "nonce", OPTIONS)
    assert service.ask(judge, "nonce", OPTIONS._replace(seed=1)) != first
    assert first not in service.batch(judge, ["nonce"], OPTIONS, remember=False)


def test_an_error_is_not_remembered():
    service = Service(1)
    assert service.ask(judge, "raise", OPTIONS).verdict == "error"
    assert not service.knows(judge, "raise", OPTIONS)


def test_little_work_starts_one_worker(no_idle_worker, monkeypatch):
    monkeypatch.setattr(pool, "_LONG_WAIT", 600)
    assert len(set(Service(4).batch(judge, ["pid"] * 20, OPTIONS, remember=False))) == 1


def test_a_slow_job_does_not_hold_up_the_others(no_idle_worker):
    with Service(2) as service:
        slow = service.submit(judge, "hold the lock", OPTIONS)
        assert service.ask(judge, 1, OPTIONS) == 1
        assert not slow.done
    assert slow.cancelled and not service.knows(judge, "hold the lock", OPTIONS)


def test_lower_ranks_go_first_and_a_cancelled_job_never_runs():
    with Service(1) as service:
        slow = service.submit(judge, "hold the lock", OPTIONS)
        late = service.submit(judge, 600.0, OPTIONS, rank=2)
        dropped = service.submit(judge, 500.0, OPTIONS, rank=0)
        early = service.submit(judge, 1, OPTIONS, rank=1)
        service.cancel([slow, dropped])
        service.wait([early, late])
        assert service.answer(early) == 1
