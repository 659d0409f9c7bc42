"""The assertions in force as sources for one step, each with the hypotheses that are still to be proved for it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.language.descriptions import NOTHING_SAID, Description, of_membership
from derive.paper.model.language.phrases import Cue, Nature, Quality
from derive.paper.model.language.prose import Mood
from derive.paper.model.language.qualifiers import (
    holds_in_part,
    is_for_one_setting,
    is_one_of_several,
    restricts_the_last,
)
from derive.paper.model.language.sentences import targets
from derive.paper.model.parts import Comment
from derive.paper.model.premises.context import Origin, Source
from derive.paper.model.premises.doubts import Doubts
from derive.paper.model.premises.force import Held, InForce
from derive.paper.model.premises.generality import Generality
from derive.paper.model.premises.meanings import up_to_indices
from derive.paper.model.premises.settings import Reach, Settings
from derive.paper.model.reasons import brace_names, reasons_for, stationarity
from derive.paper.model.roles import CLAIMS, END, GRANTED, Assertion, Role, defined_by
from derive.paper.model.trees import SPACES, SyntaxTree, subjects
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import NOTHING, key, occurs, over, shape, span
from derive.readers.latex.vocabulary import INEQUALITIES

_ROOM = {Origin.CLAIM: 12, Origin.ELSEWHERE: 6, Origin.TEXT: 12}
"""How many relations of each origin a step is offered, besides those that it cites."""
_RECALLED = 5
"""How many claims it is offered from further back."""
_NEAR = 8
"""For how many sentences an equation is offered to a step that does not use the name which it defines."""
_CAPTIONED = 40
"""For how many formulas the caption of a brace names what it spans."""
_OF_NATURE = (Quality.RANDOM, Quality.COMPLEX, Quality.RESIDUE)

Provenance = Comment | tuple[Assertion, ...]
"""Where a source comes from. The two ends of a chain come from all its links."""


class Sources:
    def __init__(self, reader: AssertionReader, force: InForce) -> None:
        self.reader, self.force, self.generality = reader, force, Generality(reader)
        self.settings, self.doubts = Settings(reader), Doubts(reader, self.generality)
        self._suppositions, self._is_partial = cache(force.suppositions_of), cache(self._holds_in_part)

    def offered(self, step: Assertion, cited: Held, held: Held) -> Iterator[tuple[Source, Provenance]]:
        """From the step's own display first, then from what it cites, then from all else that is in force."""
        own = self._of_display(step)
        defined = {each.defines for each in held if each.defines and each not in cited}
        cited = {
            each: held.get(each, origin)
            for each, origin in cited.items()
            if each in held or each.defines not in defined
        }
        everything = own | {each: origin for each, origin in (cited | held).items() if each not in own}
        counts: Counter[Origin] = Counter()
        chains, borrowed = set(), set()
        witnesses: dict[str, Assertion] = {}
        recalled, needed = _most_alike(step, held), _needed_names(step, everything)
        for reason in reasons_for(step):
            assert reason.tree
            yield Source(reason.tree, Origin.CLAIM, cited=True, general=self.generality.of(reason)), (reason,)
        yield from self._named_by_braces(step, everything)
        yield from self._set_to_zero(step, held)
        for each, origin in everything.items():
            if each.tree is None or _is_kind(each) or any(comment.verb == "skip" for comment in each.formula.comments):
                continue
            if each.link is None:
                found = (*self._worded(each, origin), *self._glossed(each, origin, step, everything))
                yield from ((source, (each,)) for source in found)
                continue
            if self._is_preview(each, step) or self.settings.is_off_its_event(each, step):
                continue
            if self.doubts.withholds(each, witnesses):
                continue
            reach = Reach.INSIDE if each in cited or each in own else self.settings.reach(each, step)
            if each not in cited and each not in own:
                if (name := _defined_name(each)) and name not in needed and not _is_near(each, step):
                    continue
                if _is_special_value(each, step) or reach is Reach.OUTSIDE:
                    continue
                if origin is Origin.ELSEWHERE and (head := each.link and defined_by(each.link)):
                    if up_to_indices(head) in borrowed:
                        continue  # Two methods of the paper, each with its own update, are not in force together.
                    borrowed.add(up_to_indices(head))
                counts[origin] += 1
                is_crowded_out = counts[origin] > _ROOM.get(origin, END) and each not in recalled
                is_crowded_out &= not each.chain or each.chain[0].defines.removesuffix("()") not in step.names
                if is_crowded_out or (origin is Origin.CLAIM and _only_repeats(each, step)):
                    continue
            if (source := self._source(each, origin, step, everything)) is None:
                continue
            is_doubtful = source.unread_conditions or reach is Reach.DOUBTFUL
            source = source._replace(cited=source.cited or each in cited, unread_conditions=is_doubtful)
            links = [link for link in each.chain if link in everything]
            if origin is Origin.CLAIM and each.chain[0] not in chains and (ends := _ends(links)) is not None:
                chains.add(each.chain[0])
                if whole := self._of_chain(links, SyntaxTree(ends), step, everything):
                    yield (
                        whole._replace(cited=source.cited, unread_conditions=whole.unread_conditions or is_doubtful),
                        tuple(links),
                    )
            if each in cited or not _only_rearranges(each, step):
                yield source, (each,)
            for name, (other, tree) in self._definitions(each.block).items() if source.foreign else ():
                if name not in defined and name not in source.general:
                    yield Source(tree, Origin.DEFINITION, defines=True, general=self.generality.of(other)), (other,)

    def _is_preview(self, each: Assertion, step: Assertion) -> bool:
        """Whether it only tells what is being proved: in the running text, or in a result whose proof this may be."""
        if step.block.kind is BlockKind.PROOF and not step.block.statement and each.role is Role.CONCLUSION:
            return bool(each.tree and step.tree and each.tree.spelling == step.tree.spelling)
        if each.block.kind is not BlockKind.TEXT or each.mention.cue is Cue.DEFINE or not each.tree:
            return False
        results = (block for block in step.block.enclosing if block.kind is BlockKind.STATEMENT)
        stated = (other.tree for block in results for other in self.reader.conclusions(block))
        is_in_passing = each.role in GRANTED or not each.formula.display
        return is_in_passing and any(tree and tree.spelling == each.tree.spelling for tree in stated)

    def _of_chain(self, links: Sequence[Assertion], ends: SyntaxTree, step: Assertion, held: Held) -> Source | None:
        """It needs what any link needs, and holds for all values of a name if each link with that name does."""
        parts = [part for link in links if (part := self._source(link, Origin.CLAIM, step, held))]
        if len(parts) < len(links):
            return None
        fixed = {name for part in parts for name in (part.tree.names | part.tree.indices) - set(part.general)}
        return parts[-1]._replace(
            tree=ends,
            defines=False,
            general=tuple(sorted({name for part in parts for name in part.general} - fixed)),
            conditions=tuple(dict.fromkeys(condition for part in parts for condition in part.conditions)),
            unread_conditions=any(part.unread_conditions for part in parts),
            by_chance=any(part.by_chance for part in parts),
        )

    def _set_to_zero(self, step: Assertion, held: Held) -> Iterator[tuple[Source, Provenance]]:
        earlier = next((each for each in held if each.formula.display and each.block is step.block), None)
        words = self.reader.sentences[step.sentence].texts[: step.mention.place]
        if step.tree and earlier and (found := stationarity(step, words, earlier)):
            values = ((found[1], SyntaxTree(step.tree.node.args[0])),)
            yield Source(found[0], Origin.HYPOTHESIS, cited=True, values=values), (earlier,)

    def _named_by_braces(self, step: Assertion, held: Held) -> Iterator[tuple[Source, Provenance]]:
        """The last brace with each caption counts. If the name has another use, that it is so is only a claim."""
        places = range(step.place, max(-1, step.place - _CAPTIONED), -1)
        displays = [each for place in places for each in self.reader.relations(place)[:1] if each.block is step.block]
        wanted = set(step.names.union(*(each.names for each in held if each.role is Role.CLAIM)))
        named = {each.defines for each in held}
        for caption in (caption for each in displays for caption in brace_names(each)):
            name = caption.defines
            if caption.tree and name.removesuffix("()") in wanted and name not in named:
                named.add(name)
                is_used = any(name.removesuffix("()") in each.names and each.place < caption.place for each in held)
                source = Source(caption.tree, Origin.CLAIM if is_used else Origin.DEFINITION, defines=True)
                yield source._replace(general=self.generality.of(caption)), (caption,)

    def _of_display(self, step: Assertion) -> Held:
        own: Held = dict.fromkeys(step.conditions, Origin.HYPOTHESIS)
        implied = step.link is not None and step.link.intro == "implies"
        for each in reversed(self.reader.relations(step.place)):
            claimed = each.role in CLAIMS or (each.role is Role.POSED and implied)
            if each.role in (Role.DEFINITION, Role.CHOICE, Role.SUPPOSITION) and each is not step:
                own[each] = Origin.DEFINITION if each.defines else Origin.HYPOTHESIS
            elif claimed and each.order < step.order and (step.role is Role.CLAIM or each in step.chain):
                own[each] = Origin.CLAIM
        return own

    def _worded(self, each: Assertion, origin: Origin) -> list[Source]:
        assert each.tree
        qualities = (one for one in each.description.attributes if one.quality not in _OF_NATURE)
        general = self.generality.of(each)
        return [Source(each.tree, origin, one, general=general, unread_conditions=one.on_a_set) for one in qualities]

    def _glossed(self, each: Assertion, origin: Origin, step: Assertion, held: Held) -> Iterator[Source]:
        source = self._source(each, origin, step, held) if each.description.statements else None
        for tree, general in each.description.statements if source else ():
            assert source
            if not (step.tree and tree.spelling == step.tree.spelling and origin is Origin.CLAIM):
                yield source._replace(tree=tree, general=(*source.general, *general))

    def _definitions(self, block: PaperBlock) -> dict[str, tuple[Assertion, SyntaxTree]]:
        members = self.reader.members[block]
        return {each.defines: (each, each.tree) for each in members if each.role is Role.DEFINITION and each.tree}

    def _source(self, each: Assertion, origin: Origin, step: Assertion, held: Held) -> Source | None:
        """None if it was made in a case that is over and was not read."""
        assert each.tree
        if each.counter and each.role is Role.SUPPOSITION:
            repeats = step.tree and not each.values and each.tree.spelling == step.tree.spelling
            return None if repeats else Source(each.tree, origin, cited=True, values=each.values)
        outside = each.block not in step.block.enclosing and each.block.statement is not step.block
        is_result = outside and each.role is Role.CONCLUSION
        general = tuple(sorted({*self.generality.of(each, is_result), *self.generality.under_binders(each, step)}))
        varying = {name for name in general if name not in each.tree.bound or occurs(name, each.tree.node)}
        owed = [one for one in self._suppositions(each) if self._is_owed(one, each, varying, step, held)]
        if (each.defines or not outside) and any(one.tree is None for one in owed):
            return None
        conditions = [condition for one in owed for condition in self._as_conditions(one)]
        # A name that the claim's own block defines must mean the same here.
        ours = {other.defines: other for other in held if other.defines}
        for name, (theirs, tree) in self._definitions(each.block).items() if outside and each.role in CLAIMS else ():
            mine = ours.get(name, theirs).tree
            if name in each.names and (name in general or not mine or mine.spelling != tree.spelling):
                conditions.append(Source(tree, Origin.HYPOTHESIS))
        return Source(
            each.tree,
            origin,
            defines=bool(each.defines),
            general=general,
            kinds=tuple(pair for pair in symbols_of(self._suppositions(each)) if is_result and pair[0] in general),
            conditions=tuple(conditions),
            unread_conditions=self._is_partial(each, is_result)
            or any(one.tree is None or one.description.restricted for one in owed),
            foreign=is_result,
            by_chance=self.settings.is_by_chance(each),
            limits=tuple(end for one in self.force.limits_of(each) if one.tree for end in _as_bounds(one.tree)),
        )

    def _holds_in_part(self, each: Assertion, is_result: bool) -> bool:
        following = self.reader.parsed.get(each.place + 1)
        is_everywhere = bool(following and following.whole and following.whole.text in SPACES)
        texts = self.reader.sentences[each.sentence].texts
        if (each.defines and is_one_of_several(texts, each.mention.place)) or (is_result and is_for_one_setting(texts)):
            return True
        later = self.reader.sentences[each.sentence + 1 : each.sentence + 2]
        if each.role in CLAIMS and later and restricts_the_last(later[0].texts):
            return True
        return each.mention.mood is not Mood.RANGE and holds_in_part(texts, each.mention.place, is_everywhere)

    def _is_owed(self, supposed: Assertion, each: Assertion, general: set[str], step: Assertion, held: Held) -> bool:
        """Whether something that `each` was made under must be proved before the step may use it."""
        varied = general & (supposed.names | (supposed.tree.indices if supposed.tree else frozenset()))
        in_force = (held.get(supposed) or self.force.local(step).get(supposed)) not in (None, Origin.ELSEWHERE)
        if in_force and varied <= set(self.generality.of(supposed)):
            return False
        if supposed.defines and supposed.defines not in each.names and self._instantiates(supposed):
            return False
        if each.role is Role.DEFINITION and supposed.tree:
            # Whatever its symbols are said to be, it is what the name means.
            ranges_only = supposed.mention.mood is Mood.RANGE and not supposed.subjects & general
            return supposed.mention.mood is Mood.CASE or (supposed.link is not None and not ranges_only)
        return not (step.role is Role.CONCLUSION and self._is_harmless(supposed, step))

    def _instantiates(self, choice: Assertion) -> bool:
        """As in "by Lemma 2 with $A = B$", where A is a name of the lemma's and of nothing here."""
        sentence = self.reader.sentences[choice.sentence]
        cited = (
            each
            for label in targets(sentence.words[: choice.mention.place])
            for each in self.force.references.assertions(label)
        )
        is_theirs = any(
            choice.defines in self.generality.of(each, True)
            for each in cited
            if each.role is Role.CONCLUSION and each.link and each.tree
        )
        around = (each for block in choice.block.enclosing if block.parent for each in self.reader.members[block])
        return is_theirs and not any(
            choice.defines in each.names and each.sentence < choice.sentence for each in around
        )

    def _as_conditions(self, supposed: Assertion) -> list[Source]:
        if supposed.tree is None or _is_kind(supposed):
            return []
        if supposed.link is None:
            glosses = (
                Source(tree, Origin.HYPOTHESIS, general=names) for tree, names in supposed.description.statements
            )
            return [*self._worded(supposed, Origin.HYPOTHESIS), *glosses]
        return [Source(supposed.tree, Origin.HYPOTHESIS, general=self.generality.of(supposed), values=supposed.values)]

    def _is_harmless(self, supposed: Assertion, conclusion: Assertion) -> bool:
        """A proof may bring in a symbol of its own, as in "fix $u > 0$", and still reach its statement."""
        stated = frozenset[str]().union(
            *(each.names | each.tree.indices for each in self.reader.members[conclusion.block] if each.tree)
        )
        own = supposed.block in conclusion.block.proofs and supposed.mention.mood is not Mood.CASE
        return own and bool(supposed.subjects) and not supposed.subjects & stated and not supposed.counter


def symbols_of(held: Iterable[Assertion]) -> tuple[tuple[str, Description], ...]:
    """What is said of each symbol. Its qualities are sources, since a step may rest on them."""
    found: dict[str, Description] = {}
    for each in held:
        if each.link is None and each.tree:
            natures = tuple(one for one in each.description.attributes if one.quality in _OF_NATURE)
            name = key(each.tree.node)
            said = each.description
            unknown = said.unknown if name in ("I", "e") else ()  # They tell whether these mean what they usually do.
            said = said._replace(attributes=natures, unknown=unknown, restricted=said.restricts, statements=())
            found[name] = found.get(name, NOTHING_SAID).joined(said)
        elif each.defines.endswith("()") and each.role is Role.DEFINITION:
            found.setdefault(each.defines.removesuffix("()"), Description(Nature.FUNCTION))
        elif each.defines == r"\pi":
            found.setdefault(each.defines, Description(Nature.UNKNOWN))
    return tuple((name, said) for name, said in found.items() if said != NOTHING_SAID)


def _most_alike(step: Assertion, held: Held) -> list[Assertion]:
    """The claims that have most in common with a step, however far back they stand."""

    def likeness(claim: Assertion) -> float:
        return len(claim.names & step.names) / len(claim.names | step.names)

    claims = [each for each, origin in held.items() if origin is Origin.CLAIM and each.link and each.names]
    return sorted(claims[_ROOM[Origin.CLAIM] :], key=likeness, reverse=True)[:_RECALLED]


def _defined_name(each: Assertion) -> str:
    """The letter that an equation gives a value to, without its indices and arguments."""
    name = each.defines or (each.role is Role.CLAIM and each.link and defined_by(each.link))
    if not name or not each.tree or name.startswith("(") or ":" in name:
        return ""
    side = each.tree.node.args[each.tree.node.text == "=:"]
    return next((key(part.having(0, NOTHING)) for part in side.walk() if part.kind == "name"), "")


def _is_near(each: Assertion, step: Assertion) -> bool:
    return (
        each.block.kind is not BlockKind.TEXT
        and each.block in step.block.enclosing
        or (abs(step.sentence - each.sentence) <= _NEAR or each.block.statement is step.block)
    )


def _needed_names(step: Assertion, held: Held) -> frozenset[str]:
    """The names of a step and of what is near it, and those that their definitions bring in."""
    sets = {name for name in step.tree.indices if name[0].isupper()} if step.tree else ()
    names = step.names.union(
        sets,
        *(each.names for each in held if each.role is Role.CONCLUSION or (not each.defines and _is_near(each, step))),
    )
    for _ in range(3):
        names = names.union(*(each.names for each in held if each.defines and _defined_name(each) in names))
    return names


def _is_special_value(each: Assertion, step: Assertion) -> bool:
    """As in "it vanishes at $x = b$", said a while ago. A step that still writes x on both its sides means any x."""
    if not (each.pins and step.tree) or step.sentence - each.sentence <= (each.role is not Role.CLAIM):
        return False
    is_stated = each.block.kind in (BlockKind.STATEMENT, BlockKind.ASSUMPTION) or each.mention.mood is Mood.CASE
    is_kept = all(any(occurs(name, side) for name in each.subjects) for side in step.tree.node.args[:2])
    return not (is_stated or each.formula.display) and is_kept


def _only_repeats(claim: Assertion, step: Assertion) -> bool:
    """To say a thing in passing is no reason for it."""
    inline = not claim.formula.display and step.role is not Role.CONCLUSION
    return inline and claim.tree is not None and step.tree is not None and claim.tree.spelling == step.tree.spelling


def _only_rearranges(link: Assertion, step: Assertion) -> bool:
    """A later link of a calculation, with the same symbols on both sides. If it is right it adds nothing. If it has a
    slip it pins a symbol down, and anything would follow."""
    if link.role is not Role.CLAIM or link.tree is None or link.tree.node.text != "=" or link is link.chain[0]:
        return False
    left, right = link.tree.node.args[:2]
    is_arithmetic = all(part.kind not in ("operator", "integral", "opaque") for part in link.tree.node.walk())
    is_used = step.tree is not None and shape(left) in step.tree.spelling
    return is_arithmetic and not is_used and subjects(left) == subjects(right)


def _as_bounds(limit: SyntaxTree) -> list[SyntaxTree]:
    r"""`t = 1, \dots, T` and `t \in [T]` as two inequalities."""
    index, values = limit.node.args[:2]
    if not (ends := span(values)):
        return [limit] * (limit.node.text in INEQUALITIES)
    return [SyntaxTree(over("relation", sides, r"\le")) for sides in ((ends[0], index), (index, ends[1]))]


def _is_kind(each: Assertion) -> bool:
    r"""Whether it is a membership such as `x \in \mathbb R^d`, all of which its description says."""
    return (
        each.tree is not None
        and each.tree.node.text == r"\in"
        and each.tree.node.args[1].kind == "name"
        and of_membership(each.tree.node).nature not in (None, Nature.UNKNOWN)
    )


def _ends(links: Sequence[Assertion]) -> Node | None:
    """What a chain says of its first side and its last."""
    nodes = [link.tree.node for link in links if link.tree and link.role in (*CLAIMS, *GRANTED)]
    signs = {node.text for node in nodes} - {"=", ":=", "=:"}
    joined = all(one.args[1] == other.args[0] for one, other in pairwise(nodes))
    if len(nodes) < max(2, len(links)) or not joined or not (signs <= {r"\le", "<"} or signs <= {r"\ge", ">"}):
        return None
    sign = next((sign for sign in INEQUALITIES if sign in signs), "=")
    return Node("relation", sign, (nodes[0].args[0], nodes[-1].args[1]), nodes[0].start, nodes[-1].end)
