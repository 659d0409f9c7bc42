"""The steps of a document in words: for the terminal, as JSON, as GitHub annotations and for the HTML report."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from derive.paper.check.steps import CUSTOM, FAILURES, FLAGS, PaperStep, Place
from derive.printing.latex import to_latex
from derive.report.controls import printable
from derive.report.entries import Entry, Section
from derive.report.github import Annotation
from derive.report.terminal import paint
from derive.terms import Term
from derive.verdicts.wording import Line, as_json, grounds, point

_WIDTH = 160


def notes(step: PaperStep, verdicts: dict[Place, str]) -> Iterator[Line]:
    """All that there is to say of a step, short of what its result says. `verdicts` are those of earlier displays."""
    outcome = step.outcome
    yield from ((line,) for line in outcome.message.splitlines())
    if outcome.repair and outcome.repair[0].sort == "truth":
        yield ("it is proved with the inequality reversed",)
    elif outcome.repair:
        yield ("it is proved with ", outcome.repair[1], " in place of ", outcome.repair[0])
    yield from ((f"to close it, add: {_as_comment(step, advice)}",) for advice in outcome.advice)
    if outcome.reading:
        yield ("read so that " + "; ".join(outcome.reading),)
    for source, premise in outcome.premises:
        place, formula = step.origin(source)
        origin = "assumed at" if formula is None else "from the display at" if formula.display else "from the text at"
        state = verdicts.get(place, "") if formula and formula.display else ""
        where = f"line {place.line}" if place.file == step.place.file else str(place)
        origin = (
            "the usual meaning of the bar"
            if source == CUSTOM
            else f"{origin} {where}" + f", itself {state}" * bool(state)
        )
        yield ("using ", premise, f" ({origin})")
    if outcome.inferred:
        kinds = dict.fromkeys(kind for _, kind in outcome.inferred)
        groups = [f"{', '.join(name for name, its in outcome.inferred if its == kind)} : {kind}" for kind in kinds]
        yield ("inferred " + "; ".join(groups),)


def _as_comment(step: PaperStep, advice: str) -> str:
    markdown = step.place.file.lower().endswith(("md", "markdown", "mdx"))
    return f"<!-- derive: {advice} -->" if markdown else f"% derive: {advice}"


def _typed(line: Line) -> str:
    return "".join(to_latex(part) if isinstance(part, Term) else part for part in line)


def _details(step: PaperStep, verdicts: dict[Place, str]) -> list[str]:
    result = step.outcome.result
    if result and step.outcome.verdict == "suspect" and result.counterexample:
        evidence = point(result.counterexample)
    else:
        evidence = grounds(result) if result else iter(())
    return [_typed(line) for line in (*evidence, *notes(step, verdicts))]


def paragraph(step: PaperStep, verdicts: dict[Place, str]) -> str:
    verdict, latex = step.outcome.verdict, step.latex
    if len(latex) > _WIDTH and verdict not in FLAGS:
        latex = f"{latex[: _WIDTH // 2]} ... {latex[-_WIDTH // 2 :]}"
    return "\n    ".join([f"{printable(str(step.place))}: {paint(verdict)}: {latex}", *_details(step, verdicts)])


def annotation(step: PaperStep, verdicts: dict[Place, str]) -> Annotation:
    level = "error" if step.outcome.verdict in FAILURES else "warning"
    message = "\n".join([step.latex, *_details(step, verdicts)])
    return Annotation(level, step.place, f"derive: {step.outcome.verdict}", message)


def row(step: PaperStep, verdicts: dict[Place, str]) -> dict[str, Any]:
    """A line of `--json`, without the fields that say nothing."""
    outcome = step.outcome
    premises = [(premise, *step.origin(source)) for source, premise in outcome.premises]
    fields = {
        "message": outcome.message,
        "read_as": outcome.statement is not None and to_latex(outcome.statement),
        "reading": list(outcome.reading),
        "inferred": dict(outcome.inferred),
        "using": [
            {"latex": to_latex(premise), **place._asdict()}
            | {"from": "comment" if not formula else "display" if formula.display else "text"}
            | ({"verdict": verdicts[place]} if formula and formula.display and place in verdicts else {})
            for premise, place, formula in premises
        ],
        "repair": outcome.repair and dict(zip(("old", "new"), map(to_latex, outcome.repair), strict=True)),
        "add": [_as_comment(step, advice) for advice in outcome.advice],
    }
    result = as_json(outcome.result) if outcome.result else {}
    head = {**step.place._asdict(), "verdict": outcome.verdict, "latex": step.latex}
    return head | result | head | {key: value for key, value in fields.items() if value}


def sections(steps: Sequence[PaperStep], verdicts: dict[Place, str]) -> Iterator[Section]:
    ids = {id(step.formula): str(count) for count, step in enumerate(steps) if step.formula}

    def entry(count: int, step: PaperStep) -> Entry:
        outcome = step.outcome
        formulas = [step.origin(source)[1] for source, _ in outcome.premises]
        uses = [ids.get(id(formula), "") for formula in formulas if formula]
        return Entry(
            str(count),
            outcome.verdict,
            title=f"line {step.place.line}",
            place=str(step.place),
            statement=outcome.statement,
            source=step.latex,
            result=outcome.result,
            notes=tuple(notes(step, verdicts)),
            uses=tuple(dict.fromkeys(filter(None, uses))),
        )

    for file, group in groupby(enumerate(steps), lambda item: item[1].place.file):
        yield Section(file, tuple(entry(*item) for item in group))
