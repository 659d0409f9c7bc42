"""The verdict on each formula that an edit touched."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from derive.document.diff.alignment import Pair, Written, align, written
from derive.document.diff.contrast import contrast, parting
from derive.document.diff.sameness import Comparer, tidy
from derive.document.macros import macros_of
from derive.document.parts import Document, read_let
from derive.readers.latex import Node, Reading, Scope, joint_readings, names, parse, readings
from derive.readers.latex.syntax import over, shape
from derive.terms import Claim, InputError, Term
from derive.verdicts.limited import decide_here, judge_all
from derive.verdicts.verdict import Options, Verdict
from derive.verdicts.wording import Line

if TYPE_CHECKING:
    from derive.derivation import Proofs
    from derive.document.diff.carrying import Breakage, Derivations

_SURROUNDINGS = 24
_READINGS = 12
_CLAIMS = 4
"""All the claims about one formula share this many times the limit for one."""
_MATCHES = 6
Spans = tuple[tuple[int, int], ...]


class Edit(NamedTuple):
    verdict: str
    """One of same, changed, broken, added, removed, unread."""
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

    @property
    def place(self) -> tuple[str, int]:
        """The file and line of the first difference: in the new version, unless the formula was removed."""
        one = self.new or self.old
        assert one is not None
        return one.formula.file, one.formula.line_at(self.marks[1][0][0] if self.marks[1] else 0)


class Judge:
    """`load` gives the derivations. It is called at most once, and only if a formula seems to have changed."""

    def __init__(
        self, old: Document, new: Document, options: Options, load: Callable[[], Proofs] | None = None
    ) -> None:
        self.olds, self.news = written(old), written(new)
        self.options = options._replace(instances=0)
        self.load = load
        self.deadline = math.inf
        self.verdicts: dict[tuple[object, Claim, int], Verdict] = {}

    @cached_property
    def derivations(self) -> Derivations | None:
        if self.load is None:
            return None
        from derive.document.diff.carrying import Derivations

        return Derivations(self.load(), self.decide, self.refute)

    def decide(self, claim: Claim, effort: int) -> Verdict:
        return self.asked(decide_here, claim, effort)

    def refute(self, claim: Claim, effort: int) -> Verdict:
        return self.asked(_decide_if_false, claim, effort)

    def asked(self, judge: Callable[[Claim, Options], Verdict], claim: Claim, effort: int) -> Verdict:
        if (judge, claim, effort) not in self.verdicts:
            if time.monotonic() > self.deadline:
                return Verdict("unknown")
            [self.verdicts[judge, claim, effort]] = judge_all(
                judge, [claim], self.options._replace(effort=effort, orders_alike=True)
            )
        return self.verdicts[judge, claim, effort]

    def edits(self) -> Iterator[Edit]:
        pairs = align(self.olds, self.news)
        regrouped = _regrouped(pairs)
        for old, new in pairs:
            if old in regrouped or new in regrouped:
                yield from [Edit("same", old, new, (("its statements were only split or joined",),))] * (
                    new is not None
                )
            elif old is None or new is None:
                yield Edit("added" if new else "removed", old, new)
            elif old.shown != new.shown or old.formula.fault != new.formula.fault:
                yield self.judged(old, new)._replace(marks=_marks(old, new))
            elif old.formula.latex != new.formula.latex:
                yield Edit("same", old, new)

    def judged(self, old: Written, new: Written) -> Edit:
        self.deadline = time.monotonic() + _CLAIMS * self.options.timeout
        trees = _trees(old, new)
        if isinstance(trees, Edit):
            return trees
        if shape(trees[0]) == shape(trees[1]):
            return Edit("same", old, new)
        failure = None
        for scope in self.scopes(old, trees):
            try:
                return self.compared(old, new, joint_readings(trees, scope)[:_READINGS], scope)
            except InputError as error:
                failure = failure or (scope, error)
        assert failure is not None
        scope, fault = failure
        try:
            readings(trees[0], scope)
        except InputError:
            return Edit("unread", old, new, ((f"the old formula is not read: {fault.cause}",),))
        return Edit("changed", old, new, ((f"the new formula does not fit the kinds of the old: {fault.cause}",),))

    def scopes(self, old: Written, trees: tuple[Node, Node]) -> Iterator[Scope]:
        """Kinds come from comments, then from the formula, its paragraph, and the nearest formulas with its symbols."""
        declared = Scope()
        for comment in (comment for comment in old.formula.comments if comment.verb == "let"):
            try:
                declared = declared.declare(read_let(comment.text), macros_of(old.formula.definitions))
            except InputError:
                continue
        symbols, here = names(trees[0]) | names(trees[1]), self.olds.index(old)
        near = sorted(range(max(0, here - 300), min(len(self.olds), here + 300)), key=lambda place: abs(place - here))
        others = (
            one for one in (self.olds[place] for place in near[1:]) if len(one.shown) > 2 and symbols & set(one.shown)
        )
        found = list(islice(others, 2 * _SURROUNDINGS))
        paragraph = [node for one in found if one.passage is old.passage for node in one.nodes]
        rest = [node for one in found if one.passage is not old.passage for node in one.nodes][:_SURROUNDINGS]
        yield declared.infer(trees, paragraph, rest)
        yield declared.infer(trees)

    def compared(self, old: Written, new: Written, options: Sequence[tuple[Reading, ...]], scope: Scope) -> Edit:
        pairs = [(tidy(before.term), tidy(after.term)) for before, after in options]

        def same(comparer: Comparer, because: Line = ()) -> Edit | None:
            for pair, (reading, edited) in zip(pairs, options, strict=True):
                if comparer.same(*pair):
                    settled = len(pairs) > 1 and not all(comparer.same(*other) for other in pairs)
                    notes = [because, (f"read so that {'; '.join(reading.choices)}",) * settled]
                    notes += [_guessed(reading.inferred | edited.inferred)] * (pair[0] is not pair[1])
                    return Edit("same", old, new, tuple(filter(None, notes)), terms=pair)
            return None

        comparer = Comparer(self.decide)
        if edit := same(comparer):
            return edit
        path = parting(*pairs[0], comparer)
        edit = Edit("changed", old, new, terms=pairs[0])
        if self.derivations:
            from derive.document.diff.carrying import places

            parts, labels = places(path, comparer), old.formula.labels
            tried = list(islice(self.derivations.matches(parts, labels), _MATCHES))
            if facts := self.derivations.signs(Claim(pairs[0][0], (pairs[0][1],)).variables, tried):
                comparer = Comparer(self.decide, facts)
                if signed := same(comparer, ("given the signs that the derivations declare",)):
                    return signed
            for match in tried[:1]:
                exact = match.part in path and match.target.whole and not match.letters
                if exact and self.derivations.comparer(match.target.step).same(*match.carried):
                    return edit._replace(verdict="same", notes=((f"in the notation of {match.target.step.id}",),))
            nearest = [match for match in tried if match.part == tried[0].part]
            further = islice(self.derivations.further(*pairs[0], [] if tried else parts, labels), _MATCHES)
            if breakage := self.derivations.first_breakage(nearest) or self.derivations.first_breakage(list(further)):
                return edit._replace(
                    verdict="broken", notes=_parts(path), breakage=breakage, evidence=breakage.result.verdict
                )
            notes = [(f"it matches {match.target.step.id}, and no step there is refuted",) for match in tried[:1]]
            edit = edit._replace(notes=tuple(notes))
        found = contrast(path, comparer, _assumed(new, scope))
        return edit._replace(
            verdict="broken" if found.broken else "changed",
            notes=(*_parts(path), *edit.notes, *found.lines),
            strength=found.strength,
            evidence=found.evidence,
        )


def _decide_if_false(claim: Claim, options: Options) -> Verdict:
    """The steps that an edit reaches are mostly still true, and proving them again would say nothing about it."""
    from derive.numeric import Explorer

    explorer, deadline = Explorer(claim.prepared(), options.seed), time.monotonic() + options.timeout / 2
    false = any(explorer.counterexample(effort, deadline) for effort in range(options.effort + 1))
    return decide_here(claim, options) if false else Verdict("unknown")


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


def _trees(old: Written, new: Written) -> tuple[Node, Node] | Edit:
    """The trees to compare: the whole formulas or, where a part of them is not read, the links that differ."""
    if isinstance(old.tree, Node) and isinstance(new.tree, Node):
        return old.tree, new.tree
    version, error = ("new", new.tree) if isinstance(new.tree, InputError) else ("old", old.tree)
    assert isinstance(error, InputError)
    differing, frames = [], []
    for one, other in ((old, new), (new, old)):
        theirs = [other.between(*link.span) for link in other.links]
        differing.append([link.node for link in one.links if one.between(*link.span) not in theirs])
        outside = [
            token for token in one.tokens if not any(link.span[0] <= token.start < link.span[1] for link in one.links)
        ]
        frames.append([token.text for token in outside if token.text not in ("&", "\\\\", r"\quad")])
    readable = [[node for node in nodes if node] for nodes in differing]
    if frames[0] != frames[1] or readable != differing or not all(readable):
        line = (new if version == "new" else old).formula.line_at(error.offset or 0)
        return Edit("unread", old, new, ((f"line {line} of the {version} version: {error.cause}",),))
    before, after = (nodes[0] if len(nodes) == 1 else over("and", nodes) for nodes in readable)
    return before, after


def _marks(old: Written, new: Written) -> tuple[Spans, Spans]:
    def span(one: Written, first: int, last: int) -> tuple[int, int]:
        tokens, edge = one.tokens[first:last], one.tokens[first - 1].end if first else 0
        tokens = [token for token in tokens if token.text not in ("{", "}")]
        return min((token.start for token in tokens), default=edge), max((token.end for token in tokens), default=edge)

    blocks = SequenceMatcher(None, old.shown[: len(old.tokens)], new.shown[: len(new.tokens)]).get_opcodes()
    differing = [block[1:] for block in blocks if block[0] != "equal"]
    return tuple(span(old, *ends[:2]) for ends in differing), tuple(span(new, *ends[2:]) for ends in differing)


def _regrouped(pairs: Sequence[Pair]) -> set[Written | None]:
    """The formulas of each run of edits whose statements are all still there, only divided otherwise among them."""
    found: set[Written | None] = set()
    run: list[Pair] = []
    for pair in [*pairs, None]:
        if pair and not (pair.old and pair.new and pair.old.shown == pair.new.shown):
            run.append(pair)
            continue
        sides = [[one for one in side if one] for side in zip(*run, strict=True)]
        if (
            len(run) > 1
            and len(sides[0]) != len(sides[1])
            and all(isinstance(one.tree, Node) for side in sides for one in side)
        ):
            before, after = (
                sorted(shape(part) for one in side for part in _statements(one.nodes[0])) for side in sides
            )
            found |= {*sides[0], *sides[1]} if before == after else set()
        run = []
    return found


def _statements(node: Node) -> Iterator[Node]:
    if node.kind in ("and", "list") and all(arg.kind in ("and", "relation") for arg in node.args):
        for arg in node.args:
            yield from _statements(arg)
    else:
        yield node
