"""A formula that stands for a part of a derivation takes its verdict, an inline one too."""

import copy
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from derive.derivation import Checker, Proofs
from derive.paper.check.run import crashed
from derive.paper.check.steps import Outcome, PaperStep, Place
from derive.paper.diff.alignment import Written
from derive.paper.diff.carrying import Match, Part
from derive.paper.diff.edits import Judge
from derive.paper.diff.fingerprints import UNCOMPUTED, atoms, label, stem_of
from derive.paper.diff.instances import is_rough
from derive.paper.diff.sameness import conjuncts
from derive.paper.model.parts import Document
from derive.paper.slips.records import Evidence, Suspicion, Typed, flag_of
from derive.paper.slips.repairs import Change, Repairer
from derive.paper.source.macros import macros_of
from derive.readers.latex import Node, Scope, readings, split
from derive.terms import RELATIONS, InputError, Term
from derive.verdicts.verdict import Options

_UNDECIDED = ("open", "unknown", "follows")
_OF_CONSTANTS = (Change.DIRECTION, Change.SIGN, Change.EXPONENT, Change.NUMBER)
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
                    place = Place(formula.file, formula.line_at(node.args[0].end))
                    yield _flagged(PaperStep(place, latex, outcome, formula=formula), node)
            while step and step.formula is formula:
                if step.outcome.verdict in _UNDECIDED and step.node and (outcome := self.outcome(written, step.node)):
                    step = _flagged(step._replace(outcome=outcome, premises=()), step.node)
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
            read = [reading.term for reading in readings(node, scope)]
            terms = [term for term in read if term.op in RELATIONS]
            for term in terms:
                if match := next(self.matches(term, term, written), None):
                    return self.taken(match, term)
            if outcome := self.constant(read[0], node, written):
                return outcome
            return self.slip(terms[0], written, node, scope) if len(terms) == 1 else None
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
        matches = derivations.matches([Part(term, typed, True)], written.formula.labels)
        return (match for match in matches if all(self.is_faithful(match, *pair) for pair in match.letters))

    def is_faithful(self, match: Match, ours: Term, theirs: Term) -> bool:
        """A step holds for all values of its letters, but a letter of the document stands only for its namesake. An
        equation that sets such a letter is a case or a choice. A supremum must be shown to be the step's own."""
        if ours.op == "var" and isinstance(match.target.within, Term):
            is_set = match.part[0].op == "eq" and ours in match.part[0].args
            return not is_set and stem_of(label(ours)) == stem_of(label(theirs))
        if ours.op not in UNCOMPUTED:
            return True
        if theirs.op in ("var", "named"):
            return ours not in match.part[0].args  # As a whole side, a letter could stand for any bound.
        assert self.judge.derivations
        is_definition = not isinstance(match.target.within, Term)
        return ours.op == theirs.op and (is_definition or self.judge.derivations.is_same(match.target, ours, theirs))

    def constant(self, term: Term, node: Node, written: Written) -> Outcome | None:
        """A display that gives a constant's symbol its value, exactly or roughly, is a choice and not a claim."""
        if not written.formula.display or len(term.args) != 2 or (term.op != "eq" and not is_rough(term)):
            return None
        assert self.judge.derivations
        symbol, value = written.formula.latex[node.args[0].start : node.args[0].end], term.args[1]
        for match in self.judge.derivations.matches([Part(value, value, True)]):
            step = match.target.step
            if step.role == "constant" and match.target.term is step.statement and _bare(step.symbol) == _bare(symbol):
                return Outcome("definition", f"it is the constant {step.id}{_letters(match)}", term)
        return None

    def taken(self, match: Match, term: Term) -> Outcome:
        step, letters = match.target.step, _letters(match)
        if not isinstance(match.target.within, Term):
            return Outcome("definition", f"as in {step.path.name}{letters}", term)
        result = self.checker.check(step)
        message = f"it is {step.id}{letters}, and rests on that step's hypotheses and citations"
        if result.verdict and result.verdict.verdict == "error":
            return Outcome("error", f"it is {step.id}{letters}: {result.verdict.message}", term)
        if result.status not in _AS_THEY_ARE:
            return Outcome("unknown", f"it is {step.id}{letters}, which is {result.status}", term)
        return Outcome(result.status, message, term, result.verdict)

    def slip(self, term: Term, written: Written, node: Node, scope: Scope) -> Outcome | None:
        """One small change makes it a step of a derivation, and that step is refuted with the formula in its place."""
        derivations = self.judge.derivations
        assert derivations
        ours = atoms(term).keys()
        if not any(target.term.sort == "truth" and atoms(target.term).keys() == ours for target in derivations.targets):
            return None
        formula = written.formula
        signs = (link.offset for link in split(formula.latex, macros_of(formula.definitions)))
        sign = next((offset for offset in signs if offset >= node.args[0].end), node.args[0].end)
        repairer = Repairer(Typed(formula.latex, formula.definitions, sign), node, (), ())
        for repair in (repair for repair in repairer.repairs() if repair.change in _OF_CONSTANTS):
            with suppress(InputError):
                changed = repairer.applied(repair)
                for match in self.matches(readings(changed, scope)[0].term, term, written) if changed else ():
                    if (broken := derivations.first_breakage([match])) and broken.result.step is match.target.step:
                        message = f"as it stands, it would break {match.target.step.id}"
                        suspicion = Suspicion(Evidence.REPAIR, "it is that step once corrected", repair.correction)
                        return Outcome("suspect", message, term, broken.result.verdict, suspicion=suspicion)
        return None


def _letters(match: Match) -> str:
    return "".join(f", with {theirs} for {ours}" for ours, theirs in match.letters)


def _bare(latex: str) -> str:
    return re.sub(r"[\s{}]", "", latex)


def _flagged(step: PaperStep, node: Node) -> PaperStep:
    suspicion = step.outcome.suspicion
    return step._replace(flag=suspicion and step.formula and flag_of(suspicion, step.formula, (node.start, node.end)))


def _relations(written: Written) -> Iterator[Node]:
    for node in written.nodes:
        yield from (part for part in (node.args if node.kind == "and" else (node,)) if part.kind == "relation")
