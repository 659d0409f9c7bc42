"""The verdict on each formula that an edit touched."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from derive.paper.diff.alignment import align
from derive.paper.diff.contrast import contrast, parting
from derive.paper.diff.domains import Ranges
from derive.paper.diff.pieces import Difference, differing_trees, regrouped, unmatched_notes
from derive.paper.diff.reading import Read, Terms, read
from derive.paper.diff.sameness import Comparer, tidy
from derive.paper.diff.symbols import Version, from_comments
from derive.paper.diff.written import Written
from derive.paper.model.parts import Document
from derive.paper.source.macros import macros_of
from derive.readers.latex import Node, Scope, names, parse, readings
from derive.terms import Claim, InputError, Term
from derive.verdicts.limited import decide_here, is_internal
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options, Verdict
from derive.verdicts.wording import Line

if TYPE_CHECKING:
    from derive.derivation import Proofs
    from derive.paper.diff.carrying import Breakage, Derivations, Match, Part

_READINGS = 3
_CLAIMS = 4
"""All the claims about one formula share this many times the limit for one."""
_MATCHES = 6
Spans = tuple[tuple[int, int], ...]


class Edit(NamedTuple):
    verdict: str
    """One of same, changed, broken, added, removed, unread, error."""
    old: Written | None
    new: Written | None
    notes: tuple[Line, ...] = ()
    marks: tuple[Spans, Spans] = ((), ())
    """The stretches of the old and the new text that differ."""
    terms: tuple[Term, Term] | None = None
    strength: str = ""
    """Whether the new statement is weaker or stronger."""
    evidence: Verdict | None = None
    """If broken, the refutation; if changed, a point where the two differ."""
    breakage: Breakage | None = None
    fallen: tuple[str, ...] = ()
    """The other steps and constants that fall."""

    @property
    def place(self) -> tuple[str, int]:
        """The file and line of the first difference: in the new version, unless the formula was removed."""
        one = self.new or self.old
        assert one is not None
        return one.formula.file, one.formula.line_at(self.marks[1][0][0] if self.marks[1] else 0)


class WorkerError(Exception):
    """A worker was killed, or derive failed in it."""


class Judge:
    """`load` gives the derivations. It is called at most once, and only if a formula seems to have changed."""

    def __init__(
        self, old: Document, new: Document, options: Options, load: Callable[[], Proofs] | None = None
    ) -> None:
        self.olds, self.news = Version(old), Version(new)
        self.options = options._replace(instances=0)
        self.load = load
        self.deadline = math.inf
        self.service = Service(1)

    @cached_property
    def derivations(self) -> Derivations | None:
        if self.load is None:
            return None
        from derive.paper.diff.carrying import Derivations

        return Derivations(self.load(), self.decide, self.refute)

    def decide(self, claim: Claim, effort: int) -> Verdict:
        return self.asked(_decide, claim, effort)

    def refute(self, claim: Claim, effort: int) -> Verdict:
        return self.asked(_decide_if_false, claim, effort)

    def asked(self, judge: Callable[[Claim, Options], Verdict], claim: Claim, effort: int) -> Verdict:
        options = self.options._replace(effort=effort, orders_alike=True)
        if time.monotonic() > self.deadline and not self.service.knows(judge, claim, options):
            return Verdict("unknown")
        if (verdict := self.service.ask(judge, claim, options)).verdict == "error":
            raise WorkerError(verdict.message)
        return verdict

    def scopes(self, one: Written, trees: tuple[Node, Node]) -> Iterator[Scope]:
        """The kinds for parts of a formula of the old version, from comments and from use."""
        yield from_comments(one).declared.infer(trees, *self.olds.surroundings(one, names(trees[0]) | names(trees[1])))

    def edits(self) -> Iterator[Edit]:
        pairs = align(self.olds.formulas, self.news.formulas)
        joined = regrouped(pairs)
        for old, new, moved in pairs:
            if old in joined or new in joined:
                yield from [Edit("same", old, new, (("its statements were only split or joined",),))] * bool(new)
            elif old is None or new is None:
                yield Edit("added" if new else "removed", old, new)
            elif moved:
                move = f"it moved from {old.statement or 'the text'} to {new.statement or 'the text'}"
                yield Edit("changed", old, new, ((move,),), _marks(old, new))
            elif old.printed != new.printed:
                yield self.guarded(old, new)._replace(marks=_marks(old, new))
            elif old.formula.latex != new.formula.latex:
                yield Edit("same", old, new)

    def guarded(self, old: Written, new: Written) -> Edit:
        """A failure of derive is the verdict on this formula, and the others are still compared."""
        try:
            return self.judged(old, new)
        except WorkerError as error:
            return Edit("error", old, new, ((str(error),),))
        except InputError:
            raise
        except Exception as error:
            return Edit("error", old, new, ((f"internal error: {type(error).__name__}: {error}",),))

    def judged(self, old: Written, new: Written) -> Edit:
        self.deadline = time.monotonic() + _CLAIMS * self.options.timeout
        first = None
        for trees in differing_trees(old, new):
            if isinstance(trees, Difference):
                return Edit(trees.verdict, old, new, ((trees.cause,),))
            edit = self.of_trees(old, new, trees)
            if edit.verdict != "same":
                return edit
            first = first or edit
        return first or Edit("same", old, new)

    def of_trees(self, old: Written, new: Written, trees: tuple[Node, Node]) -> Edit:
        """Where the words about the symbols were edited too, the two must be the same under both versions."""
        symbols = names(trees[0]) | names(trees[1])
        before, after = self.olds.said(old, trees), self.news.said(new, trees)
        edit = Edit("same", old, new)
        for version, one, said in ((self.olds, old, before), (self.news, new, after)):
            surroundings = version.surroundings(one, symbols)
            try:
                found = read(trees, said, surroundings)
            except InputError as error:
                try:
                    read((trees[0], trees[0]), said, surroundings)
                except InputError:
                    return Edit("unread", old, new, ((f"the old formula is not read: {error.cause}",),))
                misfit = f"the new formula does not fit the kinds of the old: {error.cause}"
                return Edit("changed", old, new, ((misfit,),))
            edit = self.compared(old, new, found)
            if edit.verdict != "same" or before.summary == after.summary:
                break
        return edit

    def compared(self, old: Written, new: Written, found: Read) -> Edit:
        plain = found.plain
        edit = Edit("changed", old, new, terms=plain)

        def settled(comparer: Comparer, *because: Line) -> Edit | None:
            """The verdict, if the usual readings are the same for real numbers."""
            if comparer.same(*found.cautious):
                if found.unrecorded:
                    return edit._replace(notes=((found.unrecorded,),))
                chosen = found.usual[0].choices if found.others else ()
                notes = [*because, (f"read so that {'; '.join(chosen)}",) * bool(chosen)]
                notes += [_guessed(found.usual[0].inferred | found.usual[1].inferred)] * (plain[0] is not plain[1])
                return edit._replace(verdict="same", notes=tuple(filter(None, notes)))
            if comparer.same(*plain):
                doubt = "they differ in a notation that has more than one usual meaning"
                if found.doubtful:
                    doubt = f"they are the same only if these are real numbers: {', '.join(found.doubtful)}"
                return edit._replace(notes=((doubt,),))
            return None

        comparer = Comparer(self.decide, found.assumed, found.ranges)
        if verdict := settled(comparer):
            return verdict
        path = parting(*plain, comparer)
        notes = [
            *_parts(path),
            *((part, " may be undefined where the other version is defined") for part in comparer.undefined[:1]),
        ]
        for before, after in found.others[:_READINGS]:
            if comparer.same(tidy(before.term), tidy(after.term)):
                notes.append((f"they are the same only in a less usual reading: {'; '.join(before.choices)}",))
                break
        if self.derivations:
            from derive.paper.diff.carrying import places

            parts, labels = places(path, comparer), old.formula.labels
            tried = list(islice(self.derivations.matches(parts, labels), _MATCHES))
            if facts := self.derivations.signs(Claim(plain[0], (plain[1],)).variables, tried):
                comparer = Comparer(self.decide, [*found.assumed, *facts], found.ranges)
                if verdict := settled(comparer, ("given the signs that the derivations declare",)):
                    return verdict
            for match in tried[:1] if found.cautious == plain and not (found.unrecorded or comparer.undefined) else ():
                exact = match.part in path and match.target.whole and not match.letters
                if exact and self.derivations.comparer(match.target.step, Ranges()).same(*match.carried):
                    return edit._replace(verdict="same", notes=((f"in the notation of {match.target.step.id}",),))
            if broken := self.carried(edit._replace(notes=tuple(notes)), plain, parts, tried):
                return broken
            notes += [(f"it matches {match.target.step.id}, and no step there is refuted",) for match in tried[:1]]
        contrasted = contrast(path, Comparer(self.decide, comparer.hypotheses), _assumed(new, found.scope))
        return edit._replace(
            verdict="broken" if contrasted.broken else "changed",
            notes=(*notes, *contrasted.lines),
            strength=contrasted.strength,
            evidence=contrasted.evidence,
        )

    def carried(self, edit: Edit, terms: Terms, parts: Sequence[Part], tried: Sequence[Match]) -> Edit | None:
        """The edit as `broken`, if it refutes a step of the derivations."""
        assert self.derivations and edit.old
        derivations, labels, rest = self.derivations, edit.old.formula.labels, [] if tried else parts
        if breakage := derivations.first_breakage([match for match in tried if match.part == tried[0].part]):
            matches = derivations.matches([part for part in parts if part[:2] == breakage.match.part], labels)
        elif breakage := derivations.first_breakage(list(islice(derivations.further(*terms, rest, labels), _MATCHES))):
            matches = derivations.further(*terms, rest, labels)
        else:
            return None
        # The list of what falls is never cut short. Each claim still has its own limit.
        self.deadline = math.inf
        fallen = tuple(dict.fromkeys(step.id for step in derivations.fallen(breakage, matches)))
        return edit._replace(verdict="broken", breakage=breakage, fallen=fallen, evidence=breakage.result.verdict)


def _decide(claim: Claim, options: Options) -> Verdict:
    """A claim that the prover refuses, as too large or ill-formed, is undecided. Only a failure is an error."""
    verdict = decide_here(claim, options)
    refused = verdict.verdict == "error" and not is_internal(verdict)
    return Verdict("unknown", verdict.message) if refused else verdict


def _decide_if_false(claim: Claim, options: Options) -> Verdict:
    """The steps that an edit reaches are mostly still true, and proving them again would say nothing about it."""
    from derive.numeric import Explorer

    try:
        explorer, deadline = Explorer(claim.prepared(), options.seed), time.monotonic() + options.timeout / 2
        false = any(explorer.counterexample(effort, deadline) for effort in range(options.effort + 1))
    except InputError as error:
        return Verdict("unknown", str(error))
    return _decide(claim, options) if false else Verdict("unknown")


def _assumed(one: Written, scope: Scope) -> list[Term]:
    """The hypotheses of the `assume` comments in force, or none if one of them has no single reading."""
    texts, macros = (
        [comment.text for comment in one.formula.comments if comment.verb == "assume"],
        macros_of(one.formula.definitions),
    )
    try:
        found = [readings(parse(text, macros), scope) for text in texts]
    except InputError:
        return []
    return [options[0].term for options in found] if all(len(options) == 1 for options in found) else []


def _guessed(kinds: dict[str, str]) -> Line:
    groups = [
        f"{', '.join(name for name in kinds if kinds[name] == kind)}: {kind}" for kind in dict.fromkeys(kinds.values())
    ]
    return (f"with kinds from use: {'; '.join(groups)}",) * bool(groups)


def _parts(path: list[tuple[Term, Term]]) -> tuple[Line, ...]:
    old, new = path[-1]
    return ((old, "  became  ", new),) * (len(path) > 1)


def _marks(old: Written, new: Written) -> tuple[Spans, Spans]:
    def span(one: Written, first: int, last: int) -> tuple[int, int]:
        tokens, edge = one.tokens[first:last], one.tokens[first - 1].end if first else 0
        tokens = [token for token in tokens if token.text not in ("{", "}")]
        return min((token.start for token in tokens), default=edge), max((token.end for token in tokens), default=edge)

    blocks = SequenceMatcher(None, old.shown, new.shown).get_opcodes()
    differing = [block[1:] for block in blocks if block[0] != "equal"]
    if not differing:
        before, after = unmatched_notes(old, new)
        return tuple(note.span for note in before), tuple(note.span for note in after)
    return tuple(span(old, *ends[:2]) for ends in differing), tuple(span(new, *ends[2:]) for ends in differing)
