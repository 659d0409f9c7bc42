"""Tries a step, and each small change of it, in worlds where what the text grants is true.

A world is a point at which some of the hypotheses, definitions and earlier steps hold. A step that fails there may only
lack a fact that was not found. So the failure counts only if one small change makes the step hold in every world tried.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cache, cached_property
from typing import NamedTuple

from derive.paper.check.attempt import Attempts, StepGoal, StepProof, to_try
from derive.paper.check.differences import COMPARISONS, size, without_shared
from derive.paper.check.facts import Fact, is_range, name_of
from derive.paper.check.goals import Goals
from derive.paper.check.premises import likest, unrelated_symbols
from derive.paper.check.steps import Task
from derive.paper.model.premises.context import Origin
from derive.paper.model.roles import Role
from derive.paper.slips.repairs import OF_SYMBOLS, Change, Repair, Repairer
from derive.paper.slips.runs import Execution, run_of
from derive.paper.slips.triviality import says_nothing
from derive.printing.latex import to_latex
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import key
from derive.terms import TRUE, InputError, Term, make, zero

Read = Callable[[Node, bool], Term | None]
"""Reads a relation as the step was read. The flag lets it give up guessed kinds that do not fit, which is slow."""
_SIZE = 400
_REPAIRS = 450
_POINTS, _ADVERSE = 24, 6
_PROOFS = 3
"""How many repairs of one step may go to the prover in vain."""
_GOALS = 3
_WORK = 40_000
"""No further goal is taken up once the repairs that were tried add up to this size."""
_ROOMY = 11
_PLAIN = ("eq", "var", "num", "add", "neg", "mul", "div", "pow", "log", "sqrt", "exp")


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
        self.statement = self.goals[0].statement
        self._links: dict[tuple[int, Node | None], bool | None] = {}
        self._unproved = 0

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

    def is_sure(self, goal: StepGoal) -> bool:
        """Whether the step holds in many worlds, even when they are sought to break it, and not for a dull reason.

        Facts that were misread may leave only worlds in which both sides vanish, or a bound has no room.
        """
        if goal.statement.op not in COMPARISONS:
            return False
        if not self.attempts.contested(goal.statement, goal.facts).looks_sure:
            return False
        left, right = goal.statement.args
        dull = make("eq", left, zero(left.dims) if goal.statement.op == "eq" else right)
        if all(is_range(fact.term) for fact in goal.facts) or not (left.free and right.free):
            return True
        return self.attempts.trials.run(to_try(goal.facts), [goal.statement, dull], _POINTS)[1].failed > 0

    @cached_property
    def seems_right(self) -> bool:
        """Whether some reading is sure under some of the facts."""
        return any(self.is_sure(goal) for goals in self.readings for goal in goals)

    def _failing(self) -> Iterator[StepGoal]:
        """The goal with the fewest facts, the run, and then those whose facts no other goal has all of."""
        failing = [goal for goal in self.goals if self._rewriting(goal) and self.fails(goal)]
        first = [goal for goal in failing if goal is self.goals[0]]
        yield from first
        if self.fails(self.run.goal):
            yield self.run.goal
        widest: list[StepGoal] = []
        for goal in sorted(failing, key=lambda goal: -len(goal.facts)):
            if not any(goal.statement is each.statement and {*goal.facts} <= {*each.facts} for each in first + widest):
                widest.append(goal)
        yield from widest[::-1][:_GOALS]

    def mended(self) -> Iterator[list[Mended]]:
        """For one goal after another, the repairs that hold where the step fails."""
        if self.statement.op not in COMPARISONS or size(self.statement) > _SIZE:
            return
        if not any(map(self.fails, self.goals)):
            return
        work = 0
        for goal in self._failing() if self._variants else ():
            if work > _WORK or self.attempts.expired:
                return
            work += len(self._variants) * size(goal.statement)
            in_run = goal is not self.goals[0] and goal is self.run.goal
            known = {free for term in (goal.statement, *(fact.term for fact in goal.facts)) for free in term.free}
            yield self._holding(
                goal,
                [
                    Mended(*each, goal._replace(statement=term), goal.statement, 0, in_run)
                    for each, term in self._in_the_form_of(goal)
                    if known.issuperset(term.free)
                ],
            )

    def _in_the_form_of(self, goal: StepGoal) -> Iterator[tuple[tuple[Repair, Node, Term], Term]]:
        """The repairs that still make sense once they are rewritten as the step was."""
        if rewritten := self._rewriting(goal):
            for each in self._variants:
                with suppress(InputError):
                    yield each, rewritten(each[2])

    def _holding(self, goal: StepGoal, found: list[Mended]) -> list[Mended]:
        """Those that never fail, and have a value in some world where the step is false."""
        for points, adverse in ((2, False), (_ADVERSE, True), (_POINTS, False)):
            if not found:
                break
            terms = [goal.statement, *(each.goal.statement for each in found)]
            own, *tried = self.attempts.trials.run(to_try(goal.facts), terms, points, adverse=adverse)
            found = [
                each._replace(worlds=each.worlds + trial.held * (points > 2))
                for each, trial in zip(found, tried, strict=True)
                if not trial.failed and (trial.held or not (adverse and own.failed))
            ]
        return [each for each in found if each.worlds]

    def fails(self, goal: StepGoal) -> bool:
        """Whether the step is false in some world, or is plain algebra and has a value in none."""
        trial, statement = self.attempts.contested(goal.statement, goal.facts), goal.statement
        is_plain = statement.has("log", "sqrt") and all(part.op in _PLAIN for part in statement.walk())
        return bool(trial.failed or (is_plain and not trial.held and self.attempts.trial(TRUE, goal.facts, 2).held))

    def goes_on_as(self, sign: str) -> bool:
        """Whether the next link of the chain is a bound in the direction of this sign."""
        last, same = self.task.tree.node.args[1], (sign, {r"\le": "<", r"\ge": ">"}.get(sign))
        return any(tree.node.args[:1] == (last,) and tree.node.text in same for tree in self.task.context.notation.own)

    @cached_property
    def _rewritings(self) -> list[Callable[[Term], Term]]:
        ways = self.ways
        in_full = cache(lambda term: ways.in_full(term)[0])
        return [
            lambda term: term,
            in_full,
            lambda term: ways.densities(term).statement,
            lambda term: ways.densities(in_full(term)).statement,
        ]

    def _rewriting(self, goal: StepGoal) -> Callable[[Term], Term] | None:
        """What gives the step the form that it has in this goal, and so may give it to a repair."""
        return next((each for each in self._rewritings if each(self.statement) is goal.statement), None)

    @cached_property
    def _variants(self) -> list[tuple[Repair, Node, Term]]:
        return list(self._read_repairs())

    def _read_repairs(self) -> Iterator[tuple[Repair, Node, Term]]:
        """Where nothing is known of a symbol that occurs once, only a change to that symbol can mend an equation."""
        statement, node = self.statement, self.task.tree.node
        alone = min((unrelated_symbols(goal.statement, self.premises) for goal in self.goals), key=len)
        unrelated = [each.name for each in unrelated_symbols(statement, self.premises)] if alone else []
        if len(unrelated) > 1 + (statement.op != "eq") or not self.task.typed:
            return
        facts = [fact.term for fact in (*likest(statement, self.premises), *self.premises) if not is_range(fact.term)]
        given = (free for term in (*self.reached[:2], *facts) for free in term.free)
        others = [(name_of(free), to_latex(free)) for free in dict.fromkeys(given) if free.sort != "function"]
        own = (part for tree in self.task.context.notation.own for part in tree.node.walk() if part.kind == "name")
        others += [(key(part), key(part)) for part in own]
        repairer, seen = Repairer(self.task.typed, node, others), {statement}

        def may_mend(repair: Repair) -> bool:
            """A weak one would be held back unless it mended the link beside it, and is not read for nothing."""
            is_weak = repair.change in OF_SYMBOLS and not (self.is_roomy or (repair.side == 1 and self.reached))
            is_weak |= self.seems_right and repair.change is not Change.DIRECTION
            if is_weak and self.link_holds(repair.side) is not False:
                return False
            if repair.change is Change.BOUND and (
                not self.goes_on_as((repair.correction.text or "").strip()[:3])
                or statement.has("integral", "limit", "oo")
            ):
                return False
            loosens = statement.op != "eq" and repair.change in (Change.DIRECTION, Change.SIGN)
            names = [name.split("_")[0] for name in repair.names]
            return loosens or all(any(each.startswith(name) for name in names) for each in unrelated)

        for repair in list(filter(may_mend, repairer.repairs()))[:_REPAIRS]:
            if self.attempts.expired:
                return
            changed = repairer.applied(repair)
            if changed and (term := self.read(changed)) is not None and term not in seen and term.op in COMPARISONS:
                seen.add(term)
                yield repair, changed, term

    @cached_property
    def reached(self) -> list[Term]:
        """For the conclusion of a result, the right sides of the steps of its own proof."""
        sources = enumerate(self.task.context.sources if self.task.role is Role.CONCLUSION else ())
        own = {place for place, each in sources if each.origin is Origin.CLAIM and not (each.foreign or each.cited)}
        return [fact.term.args[1] for fact in self.ways.facts if fact.source in own and fact.term.op in COMPARISONS]

    def is_reached(self, mended: Mended) -> bool:
        """Whether the repair makes the right side of a conclusion one of those."""
        right = mended.statement.args[1]
        ends = (end for end in self.reached if end.dims == right.dims and right.args and mended.repair.side == 1)
        return any(says_nothing(make("eq", end, right)) for end in ends)

    def holds(self, statement: Term, without: Term) -> bool | None:
        """Whether a relation holds in the worlds of one of its goals, leaving out what is said of one side."""
        ways = copy(self.ways)
        ways.facts, ways.unmet = [fact for fact in ways.facts if without not in fact.term.args], []
        goals = ways.of(statement)
        failed = False
        for trial in (self.attempts.contested(goal.statement, goal.facts) for goal in goals):
            if trial.looks_true:
                return True
            failed |= bool(trial.failed)
        return False if failed else None

    def link_holds(self, side: int | None, new: Node | None = None) -> bool | None:
        """Whether the link holds that shares this side, as it stands or with a new side. None if there is none."""
        if side is None:
            return None
        if (side, new) not in self._links:
            shared = self.task.tree.node.args[side]
            links = (tree.node for tree in self.task.context.notation.own if tree.node.kind == "relation")
            link = next((link for link in links if link.args[1 - side] == shared), None)
            term = link and self.read(link.having(1 - side, new or shared))
            is_empty = term is None or term.op not in COMPARISONS or says_nothing(term)
            self._links[side, new] = None if term is None or is_empty else self.holds(term, self.statement.args[side])
        return self._links[side, new]

    def proof(self, mended: Mended) -> StepProof | None:
        """Under the facts of its worlds. Those of a run are too many, so that repair is proved as any step is."""
        if self._unproved >= _PROOFS:
            return None
        self.attempts.failures = 0
        goals, efforts = (self.ways.of(mended.statement), (0,)) if mended.in_run else ([mended.goal], (0, 1))
        proof = next(filter(None, (self.attempts.prove(goal, effort) for goal in goals for effort in efforts)), None)
        self._unproved += proof is None
        return proof
