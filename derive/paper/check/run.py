"""All the steps of a document, checked side by side and reported in order."""

from collections.abc import Iterator
from typing import NamedTuple

from derive.paper.check.context import Setting, Source, settings
from derive.paper.check.steps import Display, Outcome, PaperStep, Place, Task
from derive.paper.model.parts import Document, Formula
from derive.paper.source.macros import macros_of
from derive.readers.latex import Link, split
from derive.runtime.serve import fault
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options, Verdict

_PENDING = Outcome("")


class Planned(NamedTuple):
    step: PaperStep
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
            planned.append(Planned(PaperStep(place, latex, crashed(error), formula=formula), None))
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
        step = PaperStep(place, _typed(formula, link), _PENDING, formula=formula, node=link.node)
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


class PaperChecker:
    """Remembers its outcomes, so that a second run checks only the steps that changed or whose context did."""

    def __init__(self, options: Options, jobs: int = 1) -> None:
        self.options, self.service = options, Service(jobs)
        self.has_run = False

    def check(self, planned: list[Planned]) -> Iterator[PaperStep]:
        tasks = [task for _, task in planned if task]
        self.has_run |= bool(tasks)
        known = [self.service.knows(_judge, task, self.options) for task in tasks]
        answers = zip(self.service.batch(_judge, tasks, self.options), known, strict=True)
        flagged: set[Formula | None] = set()
        for step, task in planned:
            if task is None:
                yield step._replace(fresh=False)
                continue
            answer, was_known = next(answers)
            outcome = _outcome(answer)
            # A step is started before those above it have verdicts. If it leant on a flagged one, it is run again.
            if flagged and any(step.origin(place)[1] in flagged for place in outcome.consulted):
                task = _without(task, [formula in flagged for _, formula in step.origins])
                task = task._replace(alone=step.formula in flagged)
                was_known = self.service.knows(_judge, task, self.options)
                outcome = _outcome(self.service.ask(_judge, task, self.options))
            if outcome.verdict in ("refuted", "suspect"):
                flagged.add(step.formula)
            yield step._replace(outcome=outcome, fresh=not was_known)


def _outcome(answer: Outcome | Verdict) -> Outcome:
    """The service answers with a verdict of its own if the worker was lost."""
    return Outcome(*answer[:2]) if isinstance(answer, Verdict) else answer


def _without(task: Task, dropped: list[bool]) -> Task:
    sources = zip(task.display.sources, dropped, strict=True)
    kept = tuple(source._replace(latex="") if drop else source for source, drop in sources)
    return task._replace(display=task.display._replace(sources=kept))


def _judge(task: Task, options: Options) -> Outcome:
    """What a worker runs. The prover is imported there, and never by the parent."""
    from derive.paper.check.judge import judge

    return judge(task, options)
