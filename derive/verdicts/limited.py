"""`decide` under hard limits: in a worker, so that no claim can hang or crash its caller."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeVar

from derive.runtime.workers import Lost, run_tasks
from derive.terms import Claim
from derive.verdicts.verdict import Options, Verdict

Task = TypeVar("Task")


def decide_one(claim: Claim, options: Options) -> Verdict:
    [verdict] = judge_all(decide_here, [claim], options)
    return verdict


def judge_all(
    judge: Callable[[Task, Options], Verdict], tasks: Iterable[Task], options: Options, jobs: int = 1
) -> Iterator[Verdict]:
    """The verdict of each task, in order, each as soon as it is ready."""
    function = partial(judge, options=options)  # type: ignore[call-arg]
    for result in run_tasks(function, tasks, timeout=hard_limit(options.timeout), jobs=jobs):
        yield lost_verdict(result) if isinstance(result, Lost) else result


def decide_here(claim: Claim, options: Options) -> Verdict:
    """What a worker runs. The prover is imported there, and never by the parent."""
    from derive.verdicts.decide import decide

    return decide(claim, options)._replace(claim=claim)


def hard_limit(timeout: float) -> float:
    """When to kill a worker. The searches stop themselves at `timeout`; the rest is for imports and for reporting."""
    return timeout + 1


def is_internal(verdict: Verdict) -> bool:
    """Whether derive is at fault, and not the claim."""
    return verdict.verdict == "error" and verdict.message.startswith("internal error")


def lost_verdict(lost: Lost) -> Verdict:
    match lost.cause:
        case "time":
            return Verdict("unknown", f"{lost.message}; a larger --timeout may decide it", seconds=lost.seconds)
        case "memory":
            return Verdict("error", f"the claim is over a size limit: {lost.message}", seconds=lost.seconds)
    return Verdict("error", f"internal error: {lost.message}", seconds=lost.seconds)
