"""The last word on flags, once every step has a verdict.

The evidence of form is added to what the workers found. Then each slip keeps one flag, and comments silence theirs.
"""

from collections.abc import Collection, Mapping

from derive.paper.check.standing import StepEntry
from derive.paper.check.steps import CHECKED, FLAGS, Outcome
from derive.paper.model.paper import Paper
from derive.paper.model.parts import Comment
from derive.paper.model.premises.comments import comments_at
from derive.paper.model.roles import GRANTED, Assertion, Role
from derive.paper.slips.form.surroundings import Book, Surroundings
from derive.paper.slips.form.survey import survey
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.readers.latex import Link

Entries = dict[Assertion, StepEntry]
_LEFT_ALONE = ("skipped", "cited", "error")


def reviewed(paper: Paper, entries: Mapping[Assertion, StepEntry], places: Collection[int] | None = None) -> Entries:
    """The entries with their final flags. A flagged formula that was no step becomes one."""
    found = {each: entry._replace(outcome=_with_spot(each, entry.outcome)) for each, entry in entries.items()}
    book = Book(paper, {each for each, entry in entries.items() if entry.outcome.verdict in CHECKED})
    wholes: dict[int, Assertion] = {}
    for place, suspicion in survey(book, places):
        each = Surroundings(book, place).relation_at(suspicion.correction.start)
        each = each or wholes.setdefault(place, _as_a_step(paper, place, suspicion.correction.start))
        entry = found.get(each, StepEntry(Outcome("open")))
        outcome = _with_suspicion(each, entry.outcome, suspicion)
        if each in found or outcome.verdict in FLAGS:
            found[each] = entry._replace(outcome=outcome)
    spent: set[Comment] = set()
    flagged: list[tuple[Assertion, Suspicion]] = []
    for each in sorted(found, key=lambda each: (each.place, each.order[1])):
        outcome = found[each].outcome
        if outcome.verdict not in FLAGS or not (own := outcome.suspicion):
            continue
        waivers = [one for one in comments_at(each.formula, each.line) if one.verb == "ok" and one not in spent]
        if outcome.verdict == "suspect" and any(_is_same_slip(*earlier, each, own) for earlier in flagged[-3:]):
            held = "same-slip"
        else:
            flagged.append((each, own))
            spent.update(waivers[:1])
            held = "ok" * bool(waivers)
        if held:
            before = entries[each].outcome if each in entries else outcome
            unflagged = Outcome("definition" if each.role in GRANTED else "open", statement=outcome.statement)
            outcome = (unflagged if before.verdict in FLAGS else before)._replace(suspicion=own._replace(held=held))
            found[each] = found[each]._replace(outcome=outcome)
    return found


def _with_spot(each: Assertion, outcome: Outcome) -> Outcome:
    """A flag with no better spot marks its whole step."""
    if outcome.verdict not in FLAGS or outcome.suspicion or not each.link:
        return outcome
    evidence = Evidence.COUNTEREXAMPLE if outcome.result else Evidence.MALFORMED
    return outcome._replace(suspicion=Suspicion(evidence, "", Correction(*each.link.span)))


def _as_a_step(paper: Paper, place: int, offset: int) -> Assertion:
    each = paper.standpoint(place)
    each.link = Link(offset, "", None, None, span=(0, len(each.formula.latex)))
    return each


def _with_suspicion(each: Assertion, outcome: Outcome, suspicion: Suspicion) -> Outcome:
    if outcome.verdict in _LEFT_ALONE or any(comment.verb == "skip" for comment in each.formula.comments):
        return outcome
    if outcome.verdict in FLAGS:
        is_vague = outcome.suspicion and outcome.suspicion.correction.text is None
        is_better = is_vague and not suspicion.held and suspicion.correction.text is not None
        return outcome._replace(suspicion=suspicion) if is_better else outcome
    if not suspicion.held and suspicion.evidence is not Evidence.BRACKETS and each.role is Role.DOUBTED:
        suspicion = suspicion._replace(held="not-claimed")
    if suspicion.held:
        return outcome._replace(suspicion=outcome.suspicion or suspicion)
    # Even if it is checked: it may carry the slip in both its sides, or be true in spite of it.
    return Outcome("suspect", statement=outcome.statement, suspicion=suspicion)


def _is_same_slip(first: Assertion, its: Suspicion, second: Assertion, own: Suspicion) -> bool:
    """A slip in the middle of a chain breaks the links on both its hands, and a slip is copied from line to line."""
    if first.place != second.place or not second.link:
        return False
    start, end = second.link.span
    is_copy = its.message == own.message and its.evidence is own.evidence is Evidence.BINDING
    return is_copy or start <= its.correction.start <= its.correction.end <= end
