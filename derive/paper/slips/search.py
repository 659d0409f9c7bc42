"""Tries a step, and each small change of it, in worlds where what the text grants is true.

A step that fails there may only lack a fact that was not found. So the failure counts only if one small change makes
the step hold in every world tried.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from derive.paper.check.attempt import Attempts, StepGoal, StepProof
from derive.paper.check.differences import COMPARISONS, size, without_shared
from derive.paper.check.facts import Fact, is_range, name_of
from derive.paper.check.goals import Goals
from derive.paper.check.premises import likest, unrelated_symbols
from derive.paper.check.steps import Task
from derive.paper.model.premises.context import Origin
from derive.paper.model.roles import Role
from derive.paper.slips.echoes import Echoes
from derive.paper.slips.neighbours import Neighbour
from derive.paper.slips.repairs import OF_SYMBOLS, Change, Repair, Repairer
from derive.paper.slips.runs import Execution, run_of
from derive.paper.slips.triviality import says_nothing
from derive.paper.slips.worlds import Worlds
from derive.printing.latex import to_latex
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import key, names
from derive.terms import Term, make

Read = Callable[[Node, bool], Term | None]
"""Reads a relation as the step was read. The flag lets it give up guessed kinds that do not fit, which is slow."""
_SIZE = 400
_REPAIRS = 450
_PROOFS = 2
"""How many repairs of one step may go to the prover in vain."""
_WORK = 60_000
"""No further goal is taken up once the repairs that were tried add up to this size."""
_ROOMY = 11
_NEARBY = 60
_FAMILY = r"_{\cdot}"
_OF_NAMES = (Change.LETTER, Change.INDEX, Change.OPERATOR, Change.EXPONENT)


class Variant(NamedTuple):
    """The step as it reads after a repair."""

    repair: Repair
    node: Node
    statement: Term


class Mended(NamedTuple):
    """A repair under which the step held in every world of one goal."""

    repair: Repair
    node: Node
    statement: Term
    goal: StepGoal
    """The repaired step, with the facts that those worlds satisfy."""
    before: Term
    """The step as it stands, in the form of that goal."""
    worlds: int
    in_run: bool


class RepairSearch:
    """For each reading, `readings` has the ways in which it was put to the prover, the first with the fewest facts.

    Only the likeliest reading is repaired: among all of them, some change would mend one by chance.
    """

    def __init__(self, task: Task, read: Read, ways: Goals, readings: Sequence[Sequence[StepGoal]]) -> None:
        self.task, self._read, self.ways, self.readings, self.goals = task, read, ways, readings, readings[0]
        self.attempts: Attempts = ways.attempts
        self.worlds = Worlds(ways)
        self.statement = self.goals[0].statement
        self._proofs: dict[Term, StepProof | None] = {}

    @cached_property
    def is_roomy(self) -> bool:
        """In a short equation, or in an inequality, another symbol makes another statement and is no small change."""
        return self.statement.op == "eq" and size(without_shared(self.statement)) >= _ROOMY

    @cached_property
    def _widens(self) -> bool:
        return self._read(self.task.tree.node, False) is not self.statement

    def read(self, node: Node) -> Term | None:
        return self._read(node, self._widens)

    @cached_property
    def premises(self) -> list[Fact]:
        return list(dict.fromkeys(fact for goal in self.goals for fact in (*goal.facts, *goal.unfolded)))

    @cached_property
    def run(self) -> Execution:
        return run_of(self.ways, self.statement)

    @cached_property
    def seems_right(self) -> bool:
        """Whether some reading is sure under some of the facts."""
        return any(self.worlds.is_sure(goal) for goals in self.readings for goal in goals)

    @cached_property
    def neighbours(self) -> dict[int | None, Neighbour]:
        """For each side of the step, the other link of the chain that has it."""
        own, links = self.task.tree.node, [tree.node for tree in self.task.context.notation.own]
        return {
            side: Neighbour(link, 1 - side, self.read, self.ways, self.worlds)
            for link in reversed(links)
            for side in (0, 1)
            if link.kind == "relation" and link.args[1 - side] == own.args[side]
        }

    @cached_property
    def reached(self) -> list[Term]:
        """For the conclusion of a result, the right sides of the steps of its own proof, first those with its left."""
        sources = enumerate(self.task.context.sources if self.task.role is Role.CONCLUSION else ())
        own = {place for place, each in sources if each.origin is Origin.CLAIM and not (each.foreign or each.cited)}
        steps = [fact.term for fact in self.ways.facts if fact.source in own and fact.term.op in COMPARISONS]
        in_full = self.worlds.in_full
        steps.sort(key=lambda step: in_full(step.args[0]) is not in_full(self.statement.args[0]))
        return [step.args[1] for step in steps]

    def is_reached(self, mended: Mended) -> bool:
        """Whether the repair makes the right side of a conclusion one of those."""
        right = mended.statement.args[1]
        ends = (end for end in self.reached if end.dims == right.dims and right.args and mended.repair.side == 1)
        return any(says_nothing(make("eq", end, right)) for end in ends)

    @cached_property
    def _echoes(self) -> Echoes:
        notation = self.task.context.notation
        return Echoes(self.task.tree.node, (tree.node for tree in (*notation.own, *notation.around[:_NEARBY])))

    def is_familiar(self, repair: Repair, changed: Node) -> bool:
        """Whether it brings back a phrase of the formulas nearby."""
        return repair.side is not None and self._echoes.are_restored(repair.side, changed.args[repair.side])

    def mended(self) -> Iterator[list[Mended]]:
        """For one goal after another, the repairs that hold where the step fails."""
        if self.statement.op not in COMPARISONS or size(self.statement) > _SIZE:
            return
        if not any(map(self.worlds.fails, self.goals)):
            return
        work, variants = 0, self._variants
        for goal in self._failing() if variants else ():
            if work > _WORK or self.attempts.expired:
                return
            work += len(variants) * size(goal.statement)
            in_run = goal is not self.goals[0] and goal is self.run.goal
            rivals = self.worlds.rivals(self.statement, goal, [each.statement for each in variants], self.sizes)
            yield [
                Mended(*variants[place], goal._replace(statement=form), goal.statement, count, in_run)
                for place, form, count in self.worlds.holding(goal, list(rivals))
            ]

    def _failing(self) -> Iterator[StepGoal]:
        """The goal with the fewest facts, the run, and then those whose facts no other goal has all of."""
        worlds = self.worlds
        failing = [goal for goal in self.goals if worlds.rewriting(self.statement, goal) and worlds.fails(goal)]
        first = [goal for goal in failing if goal is self.goals[0]]
        yield from first
        if worlds.fails(self.run.goal):
            yield self.run.goal
        widest: list[StepGoal] = []
        for goal in sorted(failing, key=lambda goal: -len(goal.facts)):
            if not any(goal.statement is each.statement and {*goal.facts} <= {*each.facts} for each in first + widest):
                widest.append(goal)
        yield from reversed(widest)

    @cached_property
    def sizes(self) -> list[str]:
        """Those that the text gives the arrays of the step."""
        said = map(self.attempts.trials.sizes.said_of, self.statement.free)
        return list(dict.fromkeys(chain.from_iterable(said)))

    @cached_property
    def _variants(self) -> list[Variant]:
        """Reading them is most of the cost of a search, so one that could give no flag is left unread."""
        statement = self.statement
        if not self.task.typed or len(self._unrelated) > 1 + (statement.op != "eq"):
            return []
        repairer = Repairer(self.task.typed, self.task.tree.node, self._other_symbols(), self.sizes)
        bound = {part.args[0].name for part in statement.walk() if part.op == "lambda"}
        bound -= {free.name for free in statement.free}
        found: dict[Term, Variant] = {}
        for repair in list(filter(self._may_mend, repairer.repairs()))[:_REPAIRS]:
            if self.attempts.expired:
                break
            changed = repairer.applied(repair)
            if not changed or (self._needs_an_echo(repair) and not self.is_familiar(repair, changed)):
                continue
            term = self.read(changed)
            # No repair lets an index escape from its sum.
            if term is not None and term.op in COMPARISONS and bound.isdisjoint(free.name for free in term.free):
                found.setdefault(term, Variant(repair, changed, term))
        return [each for each in found.values() if each.statement is not statement]

    def _other_symbols(self) -> list[tuple[str, str]]:
        """Those that may be meant, each as its name and its LaTeX."""
        facts = (*likest(self.statement, self.premises), *self.premises)
        terms = (*self.reached[:2], *(fact.term for fact in facts if not is_range(fact.term)))
        given = dict.fromkeys(free for term in terms for free in term.free if free.sort != "function")
        own = (part for tree in self.task.context.notation.own for part in tree.node.walk() if part.kind == "name")
        return [*((name_of(free), to_latex(free)) for free in given), *((key(part), key(part)) for part in own)]

    def _unaccounted(self, find: Callable[[Term], list[Term]]) -> list[str]:
        """The names of what is found in the step, if something is in each of its forms. An array is accounted for by
        its entries or its columns."""

        def names_in(term: Term) -> list[str]:
            stems = [free.name.removesuffix(_FAMILY) for free in term.free]
            return [each.name for each in find(term) if stems.count(each.name.removesuffix(_FAMILY)) < 2]

        forms = dict.fromkeys(goal.statement for goal in self.goals)
        return names_in(self.statement) if all(map(names_in, forms)) else []

    @cached_property
    def _unrelated(self) -> list[str]:
        """The symbols that occur once, and of which nothing is known. Only a change to them can mend an equation."""
        return self._unaccounted(lambda term: unrelated_symbols(term, self.premises))

    @cached_property
    def _one_sided(self) -> list[str]:
        """The symbols that only one side of an equation has, and of which nothing is known."""
        known = {free for fact in self.premises if not is_range(fact.term) for free in fact.term.free}

        def find(term: Term) -> list[Term]:
            return list(({*term.args[0].free} ^ {*term.args[1].free}) - known) if term.op == "eq" else []

        return self._unaccounted(find)

    def _may_mend(self, repair: Repair) -> bool:
        statement, change, stems = self.statement, repair.change, tuple(name.split("_")[0] for name in repair.names)
        if change is Change.BOUND and not self._may_be_a_bound((repair.correction.text or "").strip()[:3]):
            return False
        loosens = statement.op != "eq" and change in (Change.DIRECTION, Change.SIGN)
        if not (loosens or all(each.startswith(stems) for each in self._unrelated)):
            return False
        if change in OF_SYMBOLS and self._one_sided and not any(each.startswith(stems) for each in self._one_sided):
            return False
        if repair.side is None or not (self._is_weak(repair) or self.seems_right):
            return change is Change.DIRECTION or not self.seems_right
        # Only the link beside it, or an echo, can bear this one out.
        renames = change in _OF_NAMES and not (
            change is Change.LETTER and repair.names[-1] in self._written[repair.side]
        )
        if neighbour := self.neighbours.get(repair.side):
            return renames or neighbour.holds is False
        return renames and repair.side == 1 and statement.op != "eq"

    @cached_property
    def _written(self) -> list[set[str]]:
        return [names(side) for side in self.task.tree.node.args[:2]]

    def _needs_an_echo(self, repair: Repair) -> bool:
        """Whether nothing else could speak for it: the step seems right, or it is weak and has no link beside it."""
        if neighbour := self.neighbours.get(repair.side):
            return self.seems_right and neighbour.holds is not False
        return repair.side is not None and (self.seems_right or self._is_weak(repair))

    def _is_weak(self, repair: Repair) -> bool:
        return repair.change in OF_SYMBOLS and not (self.is_roomy or (repair.side == 1 and self.reached))

    def _may_be_a_bound(self, sign: str) -> bool:
        """Whether the next link of the chain is one in the direction of this sign."""
        after, same = self.neighbours.get(1), (sign, {r"\le": "<", r"\ge": ">"}.get(sign))
        return bool(after and after.node.text in same and not self.statement.has("integral", "limit", "oo"))

    def proof(self, mended: Mended) -> StepProof | None:
        """Under the facts of its worlds, unless they are those of a run, which are too many. Or else as any step's."""
        if mended.statement not in self._proofs and [*self._proofs.values()].count(None) < _PROOFS:
            own = [(mended.goal, effort) for effort in (0, 1) if not mended.in_run]
            self.attempts.failures = 0
            tries = chain(own[:1], ((goal, 0) for goal in self.ways.of(mended.statement)), own[1:])
            self._proofs[mended.statement] = next(filter(None, (self.attempts.prove(*each) for each in tries)), None)
        return self._proofs.get(mended.statement)
