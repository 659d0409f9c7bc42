"""Working ahead on the steps that will be asked for, so that their claims are decided side by side.

The check of a step is a generator, which yields each claim that it needs and is sent the verdict. It needs only the
statements of its premises, so it can start before they have results. The generators all run in the caller's thread,
while the caller waits for some step.
"""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import count
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from derive.derivation.steps import Step
from derive.runtime.pool import Job
from derive.terms import Claim
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options, Verdict


class _HoldsOrFails(Protocol):
    @property
    def ok(self) -> bool: ...


Value = TypeVar("Value")
Checked = TypeVar("Checked", bound=_HoldsOrFails)
Inquiry = Generator[tuple[Claim, Options], Verdict, Value]
Decide = Callable[[Claim, Options], Verdict]

_AHEAD = 16
"""How many steps are under way for each worker. The workers go on with them while the caller is busy."""


class _UnderWay(NamedTuple):
    inquiry: Inquiry[Any]
    rank: int
    job: Job


class Agenda(Generic[Checked]):
    def __init__(self, service: Service, decide: Decide, inquire: Callable[[Step], Inquiry[Checked]]) -> None:
        self._service, self._decide, self._inquire = service, decide, inquire
        self._expected: deque[Step] = deque()
        self._ranks = count()
        self._under_way: dict[Step, _UnderWay] = {}
        self._finished: dict[Step, Checked | Exception] = {}
        self._failing: set[Step] = set()
        """The steps that have failed, or rest on one that has."""

    def expect(self, steps: Iterable[Step]) -> None:
        """Each step comes after its premises. Without workers, nothing is done ahead."""
        self._expected.extend(steps if self._service.jobs else ())

    def result(self, step: Step) -> Checked:
        """The step's own result, as if its premises held."""
        if step not in self._finished and step not in self._under_way:
            self._advance(step, self._inquire(step), -1, None)
        self.work_ahead()
        while step not in self._finished:
            self._service.wait([entry.job for entry in self._under_way.values()])
            self.work_ahead()
        if isinstance(found := self._finished[step], Exception):
            raise found
        return found

    def fail(self, step: Step) -> None:
        """Stop the work on this step, and on those that rest on it."""
        self._failing.add(step)
        dropped = [self._under_way.pop(each).job for each in list(self._under_way) if self._fails(each)]
        wanted = {entry.job for entry in self._under_way.values()}
        if dropped:
            self._service.cancel(job for job in dropped if job not in wanted)

    def work_ahead(self) -> None:
        """Pass on the verdicts that have come, and start more steps. It never waits."""
        while step := next((step for step, entry in self._under_way.items() if entry.job.done), None):
            inquiry, rank, job = self._under_way.pop(step)
            self._advance(step, inquiry, rank, job)
        while self._expected and len(self._under_way) < _AHEAD * self._service.jobs:
            step = self._expected.popleft()
            if not (step in self._finished or step in self._under_way or self._fails(step)):
                self._advance(step, self._inquire(step), next(self._ranks), None)

    def _fails(self, step: Step) -> bool:
        if any(premise.step in self._failing for premise in step.premises):
            self._failing.add(step)
        return step in self._failing

    def _advance(self, step: Step, inquiry: Inquiry[Checked], rank: int, job: Job | None) -> None:
        """Send the job's verdict, and submit the next claim."""
        if job and job.cancelled:
            inquiry, job = self._inquire(step), None
        try:
            question = inquiry.send(self._service.answer(job)) if job else next(inquiry)
            self._under_way[step] = _UnderWay(inquiry, rank, self._service.submit(self._decide, *question, rank))
        except StopIteration as stop:
            self._finished[step] = stop.value
            if not stop.value.ok:
                self.fail(step)
        except Exception as error:  # It is raised when this step is asked for, and not in the middle of another.
            self._finished[step] = error
