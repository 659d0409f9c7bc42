"""The link of a chain that shares a side with a step. The repair of a slip in that side must suit both."""

from collections.abc import Callable
from copy import copy
from functools import cache, cached_property

from derive.paper.check.attempt import StepGoal
from derive.paper.check.differences import COMPARISONS
from derive.paper.check.goals import Goals
from derive.paper.slips.triviality import says_nothing
from derive.paper.slips.worlds import Worlds
from derive.readers.latex import Node
from derive.terms import Term


class Neighbour:
    """`side` is the place of the shared side in this link."""

    def __init__(self, node: Node, side: int, read: Callable[[Node], Term | None], ways: Goals, worlds: Worlds) -> None:
        self.node, self.side, self._read, self._ways, self._worlds = node, side, read, ways, worlds
        self.holds_with = cache(self._holds_with)

    def _relation(self, node: Node) -> Term | None:
        term = self._read(node)
        return None if term is None or term.op not in COMPARISONS or says_nothing(term) else term

    @cached_property
    def _statement(self) -> Term | None:
        return self._relation(self.node)

    @cached_property
    def _goals(self) -> list[StepGoal]:
        """Up to the first in which it is sure. They leave out what is said of the shared side, which is in doubt."""
        found: list[StepGoal] = []
        if (statement := self._statement) is not None:
            ways, shared = copy(self._ways), statement.args[self.side]
            ways.facts, ways.unmet = [fact for fact in ways.facts if shared not in fact.term.args], []
            for goal in ways.of(statement):
                found.append(goal)
                if self._worlds.is_sure(goal):
                    break
        return found

    @cached_property
    def holds(self) -> bool | None:
        """In the worlds of one of its goals. None if it was seen neither to hold nor to fail."""
        return self._verdict(self._goals)

    def _holds_with(self, side: Node) -> bool | None:
        """The same, with another side in place of the shared one."""
        old, new = self._statement, self._relation(self.node.having(self.side, side))
        if old is None or new is None:
            return None
        rivals = ((goal, rival) for goal in self._goals for rival in self._worlds.rivals(old, goal, [new]))
        return self._verdict([goal._replace(statement=rival.form) for goal, rival in rivals])

    def _verdict(self, goals: list[StepGoal]) -> bool | None:
        if any(map(self._worlds.is_sure, reversed(goals))):
            return True
        return False if any(map(self._worlds.fails, goals)) else None
