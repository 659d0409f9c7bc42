"""All the steps of a document, checked side by side and reported in order."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from derive.paper.check.context import Setting, Source, settings
from derive.paper.check.steps import Display, Outcome, Place, Step, Task
from derive.paper.model.parts import Document, Formula
from derive.paper.source.macros import macros_of
from derive.readers.latex import Link, split
from derive.runtime.serve import fault
from derive.runtime.workers import Lost, run_tasks
from derive.verdicts.limited import hard_limit, lost_verdict
from derive.verdicts.verdict import Options

_PENDING = Outcome("")


class Planned(NamedTuple):
    step: Step
    task: Task | None
    """None if the outcome needs no worker."""


def plan(document: Document) -> list[Planned]:
    planned = []
    for setting in settings(document):
        try:
            planned += list(_plan_display(setting))
        except Exception as error:  # It is shown as this display's verdict, and the others are still checked.
            formula = setting.mention.formula
            place, latex = Place(formula.file, formula.line), " ".join(formula.latex.split())
            planned.append(Planned(Step(place, latex, crashed(error), formula=formula), None))
    return planned


def crashed(error: Exception) -> Outcome:
    return Outcome("error", f"internal error: {fault(error)}")


def _plan_display(setting: Setting) -> Iterator[Planned]:
    formula = setting.mention.formula
    links = split(formula.latex, macros_of(formula.definitions))
    orders = [comment for comment in formula.comments if comment.verb in ("cite", "skip")]
    for count, link in enumerate(links):
        place = Place(formula.file, formula.line_at(link.offset))
        comments = [each for each in formula.comments if each.file != place.file or each.line <= place.line]
        due = [order for order in orders if order in comments]
        orders = [order for order in orders if order not in due or order.verb == "skip"]
        step = Step(place, _typed(formula, link), _PENDING, formula=formula, node=link.node)
        if any(order.verb == "skip" for order in due):
            yield Planned(step._replace(outcome=Outcome("skipped")), None)
        elif due:
            yield Planned(step._replace(outcome=Outcome("cited", due[-1].text)), None)
        elif formula.fault or link.error:
            yield Planned(step._replace(outcome=Outcome("unread", formula.fault or _located(formula, link))), None)
        else:
            given = [each for each in comments if each.verb in ("let", "assume")]
            sources = (*(Source(each.text, each.verb) for each in given), *(source for source, _ in setting.sources))
            origins = (
                *((Place(each.file, each.line), None) for each in given),
                *((Place(other.file, other.line), other) for _, other in setting.sources),
            )
            mention = setting.mention
            display = Display(
                formula.latex, formula.definitions, sources, mention.role, mention.named, setting.in_statement
            )
            yield Planned(step._replace(origins=origins), Task(display, count))


def _typed(formula: Formula, link: Link) -> str:
    return " ".join(formula.latex[slice(*link.span)].replace("\\\\", " ").replace("&", " ").split())


def _located(formula: Formula, link: Link) -> str:
    assert link.error
    return f"line {formula.line_at(link.error.offset or link.offset)}: {link.error.cause}"


class Checker:
    """Remembers its outcomes, so that a second run checks only the steps that changed or whose context did."""

    def __init__(self, options: Options, jobs: int = 1) -> None:
        self.options, self.jobs = options, jobs
        self.known: dict[Task, Outcome] = {}

    def check(self, planned: list[Planned]) -> Iterator[Step]:
        self.known = {task: outcome for task, outcome in self.known.items() if outcome.verdict != "error"}
        waiting = list(dict.fromkeys(task for _, task in planned if task and task not in self.known))
        outcomes = self._outcomes(waiting)
        new: set[Task] = set()
        flagged: set[Formula | None] = set()
        for step, task in planned:
            if task is None:
                yield step._replace(fresh=False)
                continue
            if task not in self.known:
                self.known[task] = next(outcomes)
                new.add(task)
            # A step is started before those above it have verdicts. If it leant on a flagged one, it is run again.
            if flagged and any(step.origin(place)[1] in flagged for place in self.known[task].consulted):
                task = _without(task, [formula in flagged for _, formula in step.origins])
                task = task._replace(alone=step.formula in flagged)
                if task not in self.known:
                    [self.known[task]] = self._outcomes([task])
                    new.add(task)
            if self.known[task].verdict in ("refuted", "suspect"):
                flagged.add(step.formula)
            yield step._replace(outcome=self.known[task], fresh=task in new)

    def _outcomes(self, tasks: list[Task]) -> Iterator[Outcome]:
        judge = partial(_judge, options=self.options)
        for result in run_tasks(
            judge, tasks, timeout=hard_limit(self.options.timeout), jobs=min(self.jobs, len(tasks))
        ):
            yield Outcome(*lost_verdict(result)[:2]) if isinstance(result, Lost) else result


def _without(task: Task, dropped: list[bool]) -> Task:
    sources = zip(task.display.sources, dropped, strict=True)
    kept = tuple(source._replace(latex="") if drop else source for source, drop in sources)
    return task._replace(display=task.display._replace(sources=kept))


def _judge(task: Task, options: Options) -> Outcome:
    """What a worker runs. The prover is imported there, and never by the parent."""
    from derive.paper.check.judge import judge

    return judge(task, options)
