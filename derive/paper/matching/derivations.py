"""A formula that stands for a part of a derivation takes its verdict, an inline one too."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import suppress

from derive.derivation import Checker, Proofs
from derive.paper.check.run import crashed
from derive.paper.check.steps import Outcome, PaperStep, Place
from derive.paper.diff.alignment import Written
from derive.paper.diff.carrying import Match, Part
from derive.paper.diff.edits import Judge
from derive.paper.diff.fingerprints import atoms
from derive.paper.diff.sameness import conjuncts
from derive.paper.model.parts import Document
from derive.paper.slips.repairs import repairs
from derive.readers.latex import Node, readings
from derive.terms import RELATIONS, InputError, Term
from derive.verdicts.verdict import Options

_UNDECIDED = ("open", "unknown", "follows")
_AS_THEY_ARE = ("proved", "conditional", "refuted", "cited")


class Matcher:
    def __init__(self, document: Document, options: Options, proofs: Proofs) -> None:
        self.judge = Judge(document, document, options, lambda: proofs)
        self.checker = Checker(options, service=self.judge.service)

    def merged(self, steps: Iterable[PaperStep]) -> Iterator[PaperStep]:
        """The steps of the displays, those that were undecided now matched, and the inline formulas that match."""
        waiting = iter(steps)
        step = next(waiting, None)
        for written in self.judge.olds:
            formula = written.formula
            listed = step is not None and step.formula is formula
            for node in _relations(written) if not (formula.display or listed) else ():
                if outcome := self.outcome(written, node):
                    latex = " ".join(formula.latex[node.start : node.end].split())
                    yield PaperStep(
                        Place(formula.file, formula.line_at(node.args[0].end)), latex, outcome, formula=formula
                    )
            while step and step.formula is formula:
                if step.outcome.verdict in _UNDECIDED and step.node and (outcome := self.outcome(written, step.node)):
                    step = step._replace(outcome=outcome, premises=())
                yield step
                step = next(waiting, None)
        yield from filter(None, [step, *waiting])

    def outcome(self, written: Written, node: Node) -> Outcome | None:
        try:
            return self.matched(written, node)
        except Exception as error:  # It is shown as this formula's verdict, and the others are still checked.
            return crashed(error)

    def matched(self, written: Written, node: Node) -> Outcome | None:
        with suppress(InputError):
            scope = next(self.judge.scopes(written, (node, node)))
            terms = [reading.term for reading in readings(node, scope) if reading.term.op in RELATIONS]
            for term in terms:
                if match := next(self.matches(term, term, written), None):
                    return self.taken(match, term)
            return self.slip(terms[0], written) if len(terms) == 1 else None
        return None

    def matches(self, term: Term, typed: Term, written: Written) -> Iterator[Match]:
        """The relations that a derivation states or defines. Letters may be renamed only in a formula as typed."""
        derivations = copy.copy(self.judge.derivations)
        assert derivations
        ours = atoms(term).keys()
        derivations.targets = [
            target
            for target in derivations.targets
            if target.term.sort == "truth" and (term is typed or atoms(target.term).keys() == ours)
            if not isinstance(target.within, Term) or (target.role == 0 and target.term in conjuncts(target.within))
        ]
        return derivations.matches([Part(term, typed, True)], written.formula.labels)

    def taken(self, match: Match, term: Term) -> Outcome:
        step = match.target.step
        letters = "".join(f", with {theirs} for {ours}" for ours, theirs in match.letters)
        if not isinstance(match.target.within, Term):
            return Outcome("definition", f"as in {step.path.name}{letters}", term)
        if any(ours.op == "opaque" and theirs.op not in ("var", "named") for ours, theirs in match.letters):
            return Outcome("open", f"it is {step.id} only{letters[1:]}, which is not checked", term)
        result = self.checker.check(step)
        message = f"it is {step.id}{letters}, and rests on that step's hypotheses and citations"
        if result.verdict and result.verdict.verdict == "error":
            return Outcome("error", f"it is {step.id}{letters}: {result.verdict.message}", term)
        if result.status not in _AS_THEY_ARE:
            return Outcome("unknown", f"it is {step.id}{letters}, which is {result.status}", term)
        return Outcome(result.status, message, term, result.verdict)

    def slip(self, term: Term, written: Written) -> Outcome | None:
        """One small change makes it a step of a derivation, and that step is refuted with the formula in its place."""
        derivations = self.judge.derivations
        assert derivations
        ours = atoms(term).keys()
        if not any(target.term.sort == "truth" and atoms(target.term).keys() == ours for target in derivations.targets):
            return None
        for repair in (repair for repair in repairs(term) if repair.change not in ("symbol", "index")):
            for match in self.matches(repair.statement, term, written):
                if (broken := derivations.first_breakage([match])) and broken.result.step is match.target.step:
                    message = f"as it stands, it would break {match.target.step.id}"
                    return Outcome("suspect", message, term, broken.result.verdict, repair=(repair.old, repair.new))
        return None


def _relations(written: Written) -> Iterator[Node]:
    for node in written.nodes:
        yield from (part for part in (node.args if node.kind == "and" else (node,)) if part.kind == "relation")
