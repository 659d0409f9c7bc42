"""Judging a step with the help of the store, so that an edit costs only the steps that it touches.

Only a step on which nothing was found is taken from the store. One that is checked or flagged is judged again on every
run, with the certificates and the points that are stored for its claims, and with the journal of its trials.
"""

from derive.paper.check.steps import FLAGS, Outcome, Task
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.runtime import store
from derive.runtime.journal import Journal
from derive.verdicts.failures import Stopwatch, failure_in, keep_failure
from derive.verdicts.verdict import Options

_NOTHING_FOUND = ("open", "unknown", "unread", "definition")
_CLASSES = (Outcome, Suspicion, Correction, Evidence)


def is_familiar(task: Task, options: Options) -> bool:
    """Whether an earlier run has judged the step as it is typed now."""
    return store.is_on() and store.has(_journal_key(task, options))


def _journal_key(task: Task, options: Options) -> str:
    """By its formula alone, so that a step keeps its journal when its context is edited."""
    return store.key_of(("trials", task.tree, task.typed, options.seed))


def _judged(task: Task, options: Options, journal: Journal | None = None) -> Outcome:
    """The prover is imported only by a worker that needs it."""
    from derive.paper.check.judge import judge
    from derive.verdicts.decide import resuming

    with resuming():
        return judge(task, options, journal)


def judge_with_store(task: Task, options: Options) -> Outcome:
    """What a worker runs."""
    key = store.key_of((task, options._replace(timeout=0.0))) if store.is_on() else ""
    earlier = failure_in(store.recall(key), _CLASSES, options.timeout)
    if isinstance(earlier, Outcome) and earlier.verdict in _NOTHING_FOUND:
        return earlier
    if not key:
        return _judged(task, options)
    journal_key = _journal_key(task, options)
    stopwatch, journal = Stopwatch(options.timeout), Journal(stored := store.recall(journal_key))
    outcome = _judged(task, options, journal)
    if outcome.verdict in FLAGS and journal.earlier:
        outcome = _judged(task, options)  # No flag rests on what was stored.
    if (trials := {} if outcome.verdict in FLAGS else journal.used) != stored:
        store.keep(journal_key, trials)
    if outcome.verdict in _NOTHING_FOUND:
        keep_failure(key, outcome, _CLASSES, stopwatch)
    return outcome
