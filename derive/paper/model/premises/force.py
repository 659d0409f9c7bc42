"""Which assertions of a paper are in force at one of them.

A proof sees the hypotheses of its statement and never the conclusion, or a slip would prove itself. A conclusion sees
what its proof has claimed, and none of what the proof has supposed. The nearest definition of a name hides the others.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.language.descriptions import Description
from derive.paper.model.language.phrases import Cue, Tone
from derive.paper.model.language.prose import Mood
from derive.paper.model.premises.context import Origin
from derive.paper.model.premises.meanings import Meanings, up_to_indices
from derive.paper.model.references import References
from derive.paper.model.roles import CLAIMS, END, GRANTED, Assertion, Role, defined_by
from derive.paper.model.trees import is_small, subjects
from derive.readers.latex.vocabulary import INEQUALITIES

Held = dict[Assertion, Origin]
"""The nearest come first."""

_SHARED = (BlockKind.TEXT, BlockKind.ASSUMPTION, BlockKind.DEFINITION, BlockKind.ALGORITHM)
_REACH = 150
"""How many assertions back a step looks in its own block."""
_MENTIONS = 40
"""How many earlier assertions of the rest of the paper it looks at, for each name."""
_TOPIC = 15
"""For how many sentences a claim of the running text is at hand without being cited."""
_RECENT = 2
_LINGERING = 4
"""For how many sentences the range under which a claim was made may still be meant."""
_FAR = 200
"""After how many sentences a function that is given a formula again is taken to be another one."""


class InForce:
    def __init__(self, reader: AssertionReader, references: References) -> None:
        self.members, self.sentences, self.references = reader.members, reader.sentences, references
        self._by_name: dict[str, list[Assertion]] = defaultdict(list)
        self._locals: dict[Assertion, Held] = {}
        self._beside = reader.by_formula
        shared = [
            each
            for block, members in self.members.items()
            for each in members
            if block.kind in _SHARED or (block.kind is BlockKind.STATEMENT and each.role is Role.DEFINITION)
        ]
        self._meanings = Meanings((each for members in self.members.values() for each in members), shared)
        self._algorithms = {each.block for each in shared if each.block.kind is BlockKind.ALGORITHM}
        shared.sort(key=lambda each: each.place)
        self._opening = next((each.block.section for each in shared if each.defines), None)
        """The first section that defines anything. It sets the scene for the others."""
        for each in shared:
            lasting = each.role in GRANTED or _gives_a_value(each) or _is_said_in_passing(each) or _parameters(each)
            for name in each.names if lasting and each.last == END else ():
                self._by_name[name].append(each)

    def at(self, step: Assertion, names: frozenset[str]) -> Held:
        """What holds at a step and is about these names, or about what they are defined by."""
        local = self.local(step)
        held: Held = {}
        for _ in range(3):
            found = {each: origin for each, origin in local.items() if each.names & names}
            for each, origin in self._shared(step, names):
                found.setdefault(each, origin)
            held = _without_hidden(found, step)
            placed = [each for each in held if each.link and each.link.sign == r"\in" and each.subjects & names]
            defining = [each for each in held if each.defines.removesuffix("()") in names]
            wider = names.union(*(each.names for each in (*defining, *placed)))
            if wider == names:
                break
            names = wider
        # A symbol that only a premise has keeps the kind that it was given.
        others = frozenset[str]().union(*(each.names for each in held if each.link)) - names
        kinds = (each for each in local if each.description.kind and not each.description.attributes)
        return held | {each: local[each] for each in kinds if each.names & others and each not in held}

    def local(self, step: Assertion) -> Held:
        """What holds at a step by its own block, its statement, and the assumptions that this cites."""
        if step not in self._locals:
            self._locals[step] = dict(self._local(step))
        return self._locals[step]

    def _local(self, step: Assertion) -> Iterator[tuple[Assertion, Origin]]:
        block = step.block
        if step.role is Role.CONCLUSION:
            yield from self._from_proofs(step)
        anchor = step
        for outer in block.enclosing:
            if outer.kind is BlockKind.TEXT and outer is not block:
                continue
            if outer.kind is BlockKind.STATEMENT:
                yield from self._from_statement(outer, step)
            else:
                yield from self._from_block(outer, anchor)
        for named in self.assumptions_of(block):
            granted = (each for each in self.members[named] if each.role in GRANTED and each.last == END)
            yield from (
                (each, Origin.DEFINITION if each.defines else Origin.HYPOTHESIS) for each in granted if each is not step
            )

    def assumptions_of(self, block: PaperBlock) -> list[PaperBlock]:
        """What a statement is under by citing it: "Under Assumption 2", "in the setting of Theorem 1"."""
        found: list[PaperBlock] = []
        waiting = [outer for outer in block.enclosing if outer.kind is BlockKind.STATEMENT]
        while waiting:
            for cited in self._cited_as_setting(waiting.pop()):
                if cited not in found and cited not in block.enclosing:
                    found.append(cited)
                    waiting.append(cited)
        return found

    def _cited_as_setting(self, block: PaperBlock) -> Iterator[PaperBlock]:
        said = [text for count in block.sentences for text in self.sentences[count].texts]
        borrows = any(
            re.fullmatch(r"(assumption|condition|setting|notation)s?|hypothes[ei]s|under", text) for text in said
        )
        borrows |= " as in " in " ".join(said)
        for cited in self.references.cited_by(block):
            if cited.kind in _SHARED[1:] or (cited.kind is BlockKind.STATEMENT and borrows):
                yield cited

    def _from_block(self, block: PaperBlock, step: Assertion) -> Iterator[tuple[Assertion, Origin]]:
        members = self.members[block]
        end = bisect_left(members, max(step.place, step.order[0]) + 30, key=lambda each: each.place)
        nearby = members[max(0, end - _REACH - 30) : end]
        for each in sorted(nearby, key=lambda each: each.order, reverse=True):
            distance = step.sentence - each.sentence
            is_at_hand = block.kind is not BlockKind.TEXT or distance <= _TOPIC
            # The case that "otherwise" opens has the place of its first claim, and an order before it.
            if each is step or (each.place == step.place and each.link and each.order[1] >= 0):
                continue
            if each.role in GRANTED and each.role is not Role.SIDE_CONDITION and each.covers(step):
                plain = distance <= _RECENT or each.last < END
                yield each, Origin.DEFINITION if each.defines else Origin.HYPOTHESIS if plain else Origin.TEXT
            elif each.role is Role.CLAIM and each.order < step.order and each.place != step.place and is_at_hand:
                yield each, Origin.CLAIM
            elif _is_passing_range(each) and each.last < step.place and 0 < distance <= _LINGERING:
                # What was shown "for $u > 0$" is soon used, and no one says again that u > 0.
                later = (other for other in nearby if each.place < other.place <= step.place and other.link)
                later = (other for other in later if other.sentence != each.sentence)
                if not any(other.role in GRANTED and other.subjects & each.subjects for other in later):
                    yield each, Origin.ELSEWHERE

    def _from_statement(self, block: PaperBlock, step: Assertion) -> Iterator[tuple[Assertion, Origin]]:
        members = self.members[block]
        conclusions = [each for each in members if each.role is Role.CONCLUSION and each.link]
        for each in members:
            if each.role not in GRANTED or each is step or each.mention.mood is Mood.PROMISED:
                continue
            if step.block is block:
                holds = each.last == END or each.covers(step)
                holds = holds and (each.role is not Role.SIDE_CONDITION or each in step.conditions)
            elif each.role is Role.SIDE_CONDITION:
                holds = all(each in conclusion.conditions for conclusion in conclusions)
            else:
                holds = all(each.covers(conclusion) for conclusion in conclusions) or each.role is Role.DEFINITION
            if holds:
                yield each, Origin.DEFINITION if each.defines else Origin.HYPOTHESIS
            elif (
                step.block is not block and each.role is not Role.SIDE_CONDITION and any(map(each.covers, conclusions))
            ):
                yield each, Origin.ELSEWHERE  # It is the hypothesis of one part, and which part this is was not read.

    def _from_proofs(self, conclusion: Assertion) -> Iterator[tuple[Assertion, Origin]]:
        stated = frozenset[str]().union(*(each.names for each in self.members[conclusion.block]))
        for proof in conclusion.block.proofs:
            for each in reversed(self.members[proof][-_REACH:]):
                if each.role is Role.CLAIM:
                    yield each, Origin.CLAIM
                elif (
                    each.role is Role.DEFINITION and each.last == END and each.defines.removesuffix("()") not in stated
                ):
                    yield each, Origin.DEFINITION

    def _shared(self, step: Assertion, names: Iterable[str]) -> Iterator[tuple[Assertion, Origin]]:
        """What the running text, the definitions and the assumptions have set."""
        enclosing = step.block.enclosing
        sections = [outer.section for outer in enclosing]
        own_section = step.block.section
        stated = [
            self.members[outer][0].place
            for outer in enclosing
            if outer.kind is BlockKind.STATEMENT and self.members[outer]
        ]
        found: dict[Assertion, None] = {}
        for name in sorted(names):
            mentions = self._by_name.get(name, [])
            for place in (step.place, *stated):
                end = bisect_left(mentions, place, key=lambda each: each.place)
                found |= dict.fromkeys(mentions[max(0, end - _MENTIONS) : end])
        start = min([step.place, *stated])
        last = min([step.sentence, *(outer.sentences[-1] for outer in enclosing if outer.proofs and outer.sentences)])
        for each in sorted(
            found, key=lambda each: (each.block.section in sections or each.place < start, each.place), reverse=True
        ):
            section = each.block.section
            is_apart = section not in sections or each.block.kind is BlockKind.ALGORITHM
            if is_apart and self._meanings.is_an_instance(each):
                continue
            near = section is own_section or (section in sections and each.sentence <= last + _RECENT)
            # What stands between a statement and its distant proof is about other things, unless it is new notation.
            if not near and each.place > start and each.link and not self._meanings.coins(each):
                continue
            if each.sentence < last - _TOPIC and self._meanings.is_passing(each):
                continue
            precedes = each.role is not Role.CLAIM or (each.place < start and each.block is not step.block)
            if precedes and (origin := self._origin_from_afar(each, step, near)):
                yield each, origin

    def _origin_from_afar(self, each: Assertion, step: Assertion, near: bool) -> Origin | None:
        if each.role is Role.SIDE_CONDITION or (each.block.kind is BlockKind.STATEMENT and not near):
            return None
        if each.role is Role.CLAIM:
            is_at_hand = _gives_a_value(each) or (step.block.kind is not BlockKind.TEXT and near)
            is_at_hand = is_at_hand or (each.block.section is self._opening and step.sentence - each.sentence <= _FAR)
            is_usable = each.block.kind is BlockKind.TEXT and step.role is not Role.CONCLUSION
            return Origin.CLAIM if is_at_hand and is_usable else None
        standing = Tone.STANDING in self.sentences[each.sentence].tones
        if each.defines:
            if near or standing:
                return Origin.DEFINITION
            return self._meanings.in_another_section(each, step) if each.tree else None
        if standing:
            return Origin.TEXT
        if each.block.kind is BlockKind.ALGORITHM:
            return Origin.TEXT if near or not each.link or len(self._algorithms) == 1 else Origin.ELSEWHERE
        if each.block.kind is BlockKind.ASSUMPTION:
            chooses = any(named.kind is BlockKind.ASSUMPTION for named in self.assumptions_of(step.block))
            return Origin.TEXT if near and not chooses else Origin.ELSEWHERE
        if near or any(other.description.usual for other in self._beside[each.place]):
            return Origin.TEXT  # "A discount factor $0 < \gamma < 1$" names a parameter of the whole paper.
        if self._meanings.is_generic(each):
            return None
        if each.link is None:
            # "The estimator is any minimiser of" says what a name means, as a definition does.
            is_meaning = each.description.statements and each.mention.cue is not Cue.SUPPOSE
            return None if not each.tree else Origin.TEXT if is_meaning else Origin.ELSEWHERE
        bound = each.tree and each.link.sign in (*INEQUALITIES, r"\in") and is_small(each.tree.node.args[0])
        return Origin.ELSEWHERE if bound or each.mention.cue is Cue.SUPPOSE else None

    def suppositions_of(self, claim: Assertion) -> list[Assertion]:
        """All that a claim or a definition is made under, in its block and in those around it."""
        found = list(claim.conditions)
        for each, origin in self.local(claim).items():
            supposed = (
                each.role in (Role.SUPPOSITION, Role.CHOICE, Role.SIDE_CONDITION) and origin is not Origin.ELSEWHERE
            )
            if supposed and (each.block.kind is not BlockKind.TEXT or each.last < END):
                found.append(each)
        if claim.block.kind is BlockKind.ASSUMPTION or claim.role not in CLAIMS:
            found = [each for each in found if each.last < END or each in claim.conditions]
        found += [each for each in self._ranges(claim) if not _is_an_end(each, claim)]
        return list(dict.fromkeys(found))

    def limits_of(self, supposed: Assertion) -> list[Assertion]:
        return [each for each in self._ranges(supposed) if _is_an_end(each, supposed)]

    def _ranges(self, supposed: Assertion) -> Iterator[Assertion]:
        """As in "suppose that $f(z) < c$ for all $z > 0$"."""
        if supposed.role is not Role.SUPPOSITION or supposed.mention.mood is Mood.RANGE or not supposed.tree:
            return
        for each in (each for place in self.sentences[supposed.sentence].formulas for each in self._beside[place]):
            is_range = each.link and each.tree and each.mention.mood is Mood.RANGE
            about = supposed.tree.indices | (supposed.names if each.place > supposed.place else frozenset())
            if is_range and each.subjects & about:
                yield each


def _without_hidden(found: Held, step: Assertion) -> Held:
    """Drops the definitions that a nearer one replaces, and all that was said of a symbol before it was taken anew."""
    held: Held = {}
    defined: dict[str, Assertion] = {}
    fresh: dict[str, Assertion] = {}
    sections: dict[str, PaperBlock] = {}  # For each family, the nearest section that defines it.
    users: dict[str, list[str]] = {}  # For each name, the nearer definitions that use it.
    given: dict[str, PaperBlock] = {}  # For each function, the section in which a claim gave a formula for it.
    for each, origin in found.items():
        if each.role is Role.CLAIM and each.link and each is each.chain[0] and defined_by(each.link).endswith("()"):
            given.setdefault(defined_by(each.link), each.block.section)
        is_far = each.block.kind in (BlockKind.TEXT, BlockKind.ASIDE) and step.sentence - each.sentence > _FAR
        if is_far and given.get(each.defines, each.block.section) is not each.block.section:
            continue  # A long text uses one letter for many functions.
        owner = sections.setdefault(up_to_indices(each.defines), each.block.section)
        if each.defines and each.defines not in defined and owner is not each.block.section:
            continue  # A nearer section has its own update, under another letter for the index.
        nearer = defined.setdefault(each.defines, each) if each.defines else each
        if nearer.place != each.place and not (each.conditions or nearer.conditions or _says_the_same(each, nearer)):
            stale = [other for other in held if other.role is Role.CLAIM and each.order < other.order < nearer.order]
            held = {other: its for other, its in held.items() if other not in stale}
            continue
        if (
            each.defines in users
            and not (each.tree and each.tree.indices)
            and any(name in each.names for name in users[each.defines])
        ):
            continue  # The nearer definition has turned it round, as R = L/a does a = L/R.
        for name in each.names - {each.defines} if each.defines else ():
            users.setdefault(name, []).append(each.defines)
        about = each.names - _parameters(each) if each.role is Role.CLAIM else each.subjects
        about |= {name for name in each.names & fresh.keys() if _is_redefined(fresh[name], each)}
        renewed = [fresh[name] for name in about & fresh.keys() if fresh[name].sentence != each.sentence]
        if any(_hides(newer, each, origin) for newer in renewed) or _is_another_family(each, fresh, step):
            continue
        held[each] = origin
        if _introduces(each):
            fresh = dict.fromkeys(each.subjects, each) | fresh
    return held


def _parameters(claim: Assertion) -> frozenset[str]:
    r"""The x of a claim that goes on from a definition, as in D(x) := a(x) \ge 0. It is about the function."""
    first = claim.chain[0] if claim.role is Role.CLAIM and claim.chain else claim
    is_defined = first is not claim and first.defines.endswith("()") and first.link and first.link.sign != "=:"
    return subjects(first.tree.node.args[0].args[-1]) if is_defined and first.tree else frozenset()


def _is_another_family(each: Assertion, fresh: dict[str, Assertion], step: Assertion) -> bool:
    """After "let $n_1$ be an integer", another section's formula for $n_t$ is not about it. An update may be."""
    if not (each.defines and each.tree and each.tree.indices) or each.block.section is step.block.section:
        return False
    stem = each.defines.partition("_")[0] + "_"
    newer = (other for name, other in fresh.items() if name.startswith(stem) and name != each.defines)
    is_update = any(name.startswith(stem) and re.search(r"\d", name) for name in each.names)
    return not is_update and any(other.link is None and other.block is step.block for other in newer)


def _is_an_end(each: Assertion, supposed: Assertion) -> bool:
    """Whether a range only says where an index starts and stops. One that starts late or has gaps says more."""
    assert each.link and each.tree
    is_late = each.link.sign in INEQUALITIES and not any(side.text in ("0", "1") for side in each.tree.node.args)
    is_selective = (is_late and len(each.chain) == 1) or each.link.sign in (r"\ne", r"\notin")
    return not (is_selective or each.subjects & supposed.names)


def _is_passing_range(each: Assertion) -> bool:
    is_range = each.role is Role.SUPPOSITION and each.mention.mood is Mood.RANGE and each.link is not None
    sign = each.tree.node.text if each.tree else ""
    return (
        is_range
        and not each.is_aside
        and sign in (*INEQUALITIES, r"\in")
        and len(each.names) <= 1 + (sign in INEQUALITIES)
    )


def _gives_a_value(each: Assertion) -> bool:
    return each.role is Role.CLAIM and each.link is not None and bool(defined_by(each.link))


def _is_said_in_passing(each: Assertion) -> bool:
    """As the running text says what its objects satisfy, and not as a reason for a step."""
    is_inline = each.role is Role.CLAIM and each.link is not None and not each.formula.display
    return is_inline and each.mention.mood is not Mood.REASON


def _says_the_same(one: Assertion, other: Assertion) -> bool:
    return bool(one.tree and other.tree and one.tree.spelling == other.tree.spelling)


def _introduces(each: Assertion) -> bool:
    """As "let $x$ be", "let $x > 0$" and "for all $x$" do, and "let $x$ be as above" does not."""
    if each.mention.mood is Mood.RANGE and each.link is None and each.tree:
        return each.role in GRANTED
    if each.mention.cue is not Cue.DEFINE or each.role not in GRANTED:
        return False
    if each.link is None and re.search(r"\b(of|on|over|to|from)\s*$", each.formula.before):
        return False  # In "let $x$ be a minimiser of $f$", f is not new.
    as_before = re.match(r"[\s,]*be\s+(as|the same|defined|given)\b", each.formula.after)
    return each.link is not None or (
        not as_before and (each.description != Description() or "be" in each.formula.after[:6])
    )


def _is_redefined(newer: Assertion, each: Assertion) -> bool:
    """Whether a proof defines a letter anew, of which the running text has spoken."""
    return bool(newer.defines) and newer.block.kind is BlockKind.PROOF and each.block.kind is BlockKind.TEXT


def _hides(newer: Assertion, each: Assertion, origin: Origin) -> bool:
    if newer.mention.mood is Mood.RANGE and (each.role is Role.CLAIM or each.block.kind is BlockKind.STATEMENT):
        return False
    if each.block is newer.block:
        return (
            each.place < newer.place
            and each.block.kind is not BlockKind.STATEMENT
            and not (each.link is None and newer.link)
        )
    if origin is Origin.HYPOTHESIS or (each.defines and not newer.defines and newer.description.restricts):
        return False
    # What kind of thing a symbol is outlasts a new range for it.
    is_outdated = bool(each.description.attributes) and _is_redefined(newer, each)
    return each.link is not None or newer.description.nature is not None or is_outdated
