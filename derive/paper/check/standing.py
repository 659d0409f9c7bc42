"""What each checked step rests on, and so whether it is `proved` or only `follows`, and how far each theorem stands."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from derive.paper.check.steps import (
    CHECKED,
    CUSTOM,
    FLAGS,
    Outcome,
    PaperStep,
    Place,
    ResultStatus,
    StepKey,
    StepPremise,
)
from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.paper import Paper
from derive.paper.model.parts import Comment
from derive.paper.model.premises.comments import comments_at
from derive.paper.model.premises.context import Origin, Source
from derive.paper.model.premises.sources import Provenance
from derive.paper.model.roles import Assertion, Role
from derive.paper.slips.records import flag_of, on_one_line
from derive.verdicts.wording import Line

_ESTABLISHED = ("proved", "cited", "definition")
_WORST_FIRST = (
    *FLAGS,
    "error",
    "unread",
    "open",
    "unknown",
    "skipped",
    "follows",
    "conditional",
    "cited",
    "proved",
    "definition",
)
_IN_WORDS = "open"
"""The verdict of a claim made in words, such as "so S is positive definite"."""


class StepEntry(NamedTuple):
    """A step with what its worker said of it alone."""

    outcome: Outcome
    sources: tuple[Source, ...] = ()
    provenances: tuple[Provenance, ...] = ()
    fresh: bool = True

    def assertions(self, source: int) -> tuple[Assertion, ...]:
        """The claims that a source is."""
        origin = self.provenances[source] if source >= 0 and self.sources[source].origin is Origin.CLAIM else ()
        return () if isinstance(origin, Comment) else origin

    def sources_among(self, steps: set[Assertion]) -> frozenset[int]:
        return frozenset(source for source in range(len(self.sources)) if steps.intersection(self.assertions(source)))

    def claims(self) -> list[Assertion]:
        """The relations that it rests on, and that have verdicts of their own."""
        return [each for source, _ in self.outcome.premises for each in self.assertions(source) if each.link]


def settle(
    paper: Paper, entries: Mapping[Assertion, StepEntry]
) -> tuple[dict[Assertion, PaperStep], list[ResultStatus]]:
    standing = _Standing(entries, paper)
    results = {block: standing.status(block, paper) for block in paper.results}
    steps = {each: standing.step(each) for each in entries}
    for block, status in results.items():
        steps |= {each: steps[each]._replace(concludes=status) for each in paper.conclusions(block) if each in steps}
    return steps, list(results.values())


def _place(each: Assertion) -> Place:
    return Place(each.formula.file, each.line)


def key_of(each: Assertion) -> StepKey | None:
    return each.link and StepKey(each.place, each.link.offset, each.link.span)


class _Standing:
    def __init__(self, entries: Mapping[Assertion, StepEntry], paper: Paper) -> None:
        self.entries, self.is_certain = entries, paper.is_said_to_be_certain
        self.verdicts: dict[Assertion, str] = {}
        self.circular: set[Assertion] = set()
        self.comments: dict[Assertion, tuple[Comment, ...]] = {}
        self.by_chance: set[Assertion] = set()
        """The steps that rest on something which holds only with some probability."""
        self.provisos: dict[Assertion, tuple[Line, ...]] = {}
        for each in sorted(entries, key=lambda each: each.order):
            self._settle(each)

    def _premises(self, each: Assertion) -> list[Assertion]:
        entry = self.entries.get(each)
        if entry is None or entry.outcome.verdict not in CHECKED or each in self.circular:
            return []
        return [other for source, _ in entry.outcome.premises for other in entry.assertions(source)]

    def _settle(self, start: Assertion) -> None:
        """Depth first. A step that is reached from its own premises is not checked after all."""
        path = [start]
        while path:
            each = path[-1]
            waiting = [other for other in self._premises(each) if other not in self.verdicts]
            if any(other in path for other in waiting):
                self.circular.add(each)
            elif waiting:
                path.append(waiting[0])
                continue
            verdict = (
                _IN_WORDS if each not in self.entries or each in self.circular else self.entries[each].outcome.verdict
            )
            firm = all(self.verdicts[other] in _ESTABLISHED for other in self._premises(each))
            if verdict in CHECKED and self._loses_its_event(each):
                verdict = "conditional"
            self.verdicts[each] = "follows" if verdict == "proved" and not firm else verdict
            self.comments[each] = self._comments_under([each], self._premises(each))
            path.pop()

    def _comments_under(self, steps: Iterable[Assertion], premises: Iterable[Assertion]) -> tuple[Comment, ...]:
        """Those that the steps use, and those on which the premises rest."""
        found = [comment for other in premises for comment in self.comments.get(other, ())]
        for each, entry in ((each, self.entries[each]) for each in steps if each in self.entries):
            verb = "cite" if entry.outcome.verdict == "cited" else "let"
            found += [comment for comment in comments_at(each.formula, each.line) if comment.verb == verb]
            origins = (entry.provenances[source] for source, _ in entry.outcome.premises if source >= 0)
            found += [origin for origin in origins if isinstance(origin, Comment)]
        return tuple(dict.fromkeys(found))

    def _loses_its_event(self, step: Assertion) -> bool:
        """Whether it takes a mean of what holds only by chance, or says that it is certain."""
        entry = self.entries[step]
        likely = [
            (source, term)
            for source, term in entry.outcome.premises
            if source >= 0
            and (entry.sources[source].by_chance or self.by_chance.intersection(entry.assertions(source)))
        ]
        is_sure = bool(likely) and self.is_certain(step)
        self.provisos[step] = tuple(
            ("that this holds almost surely, and not only with some probability: ", term)
            for source, term in likely
            if is_sure or source in entry.outcome.averaged
        )
        if likely and not self.provisos[step] and step.role is Role.CLAIM:
            self.by_chance.add(step)
        return bool(self.provisos[step])

    def step(self, each: Assertion) -> PaperStep:
        entry, link = self.entries[each], each.link
        assert link
        provisos = (*entry.outcome.provisos, *self.provisos.get(each, ()))
        outcome = entry.outcome._replace(verdict=self.verdicts[each], provisos=provisos)
        if each in self.circular:
            outcome = Outcome("open", "the only premises that were found for it rest on it in turn", outcome.statement)
        latex = on_one_line(each.formula.latex[slice(*link.span)])
        suspicion = outcome.suspicion if outcome.verdict in FLAGS else None
        flag = suspicion and flag_of(suspicion, each.formula, link.span)
        premises = tuple(self._described(each, entry)) if outcome.premises else ()
        step = PaperStep(_place(each), latex, outcome, premises, each.formula, link.node, entry.fresh, flag=flag)
        return step._replace(key=key_of(each), comments=self.comments[each])

    def _described(self, step: Assertion, entry: StepEntry) -> Iterator[StepPremise]:
        for source, term in entry.outcome.premises:
            origin = entry.provenances[source] if source >= 0 else None
            if origin is None:
                yield StepPremise(term, Origin.CUSTOM if source == CUSTOM else Origin.USUAL, _place(step), step.formula)
            elif isinstance(origin, Comment):
                yield StepPremise(term, Origin.COMMENT, Place(origin.file, origin.line))
            else:
                verdicts = [self.verdicts.get(each, "") for each in entry.assertions(source)]
                verdict = next((each for each in _WORST_FIRST if each in verdicts), "")
                block = origin[0].block
                named = block.kind in (BlockKind.STATEMENT, BlockKind.ASSUMPTION, BlockKind.ALGORITHM)
                yield StepPremise(
                    term,
                    entry.sources[source].origin,
                    _place(origin[-1]),
                    origin[0].formula,
                    verdict,
                    block.caption * named,
                    tuple(filter(None, map(key_of, origin))),
                )

    def _foundations(self, steps: list[Assertion]) -> list[Assertion]:
        """The steps under these that are not themselves proved from others."""
        seen, waiting = dict.fromkeys(steps), list(steps)
        while waiting:
            for other in self._premises(waiting.pop()):
                if other not in seen:
                    seen[other] = None
                    waiting.append(other)
        return [each for each in seen if self.verdicts.get(each) not in ("proved", "follows", "definition")]

    def status(self, result: PaperBlock, paper: Paper) -> ResultStatus:
        conclusions = paper.conclusions(result)
        proof = [each for block in result.proofs for each in paper.reader.members[block] if each in self.entries]
        proof = [each for each in proof if self.verdicts[each] != "definition"]
        reached = {self.verdicts.get(each, "open") for each in conclusions}
        reached |= {"open"} if not conclusions or paper.claims_in_words(result) else set()
        if any(self.verdicts.get(each) in FLAGS for each in (*conclusions, *proof)):
            status, under = "flagged", [each for each in (*conclusions, *proof) if self.verdicts.get(each) in FLAGS]
        elif reached <= {*CHECKED, "cited"}:
            status = next(each for each in ("follows", "conditional", "cited", "proved") if each in reached)
            under = self._foundations(conclusions)
        else:
            status, under = (
                "open" if result.proofs else "unproved",
                [each for each in proof if self.verdicts[each] not in CHECKED],
            )
        rests_on = dict.fromkeys(
            (_place(each), self.verdicts[each]) for each in sorted(under, key=lambda each: each.place)
        )
        checked = sum(self.verdicts[each] in CHECKED for each in proof)
        place, comments = Place(result.file, result.line), self._comments_under((), conclusions)
        return ResultStatus(result.caption, place, status, checked, len(proof), tuple(rests_on), comments)
