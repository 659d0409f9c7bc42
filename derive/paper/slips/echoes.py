"""Whether a repair makes a formula more like the ones around it.

An author carries phrases from line to line. A slip makes one that stands nowhere else, and its repair brings the usual
one back. A change that mends a step by chance seldom does.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise

from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import shape

_LONG = 3


class Echoes:
    """`others` are the formulas nearby."""

    def __init__(self, step: Node, others: Iterable[Node]) -> None:
        sides = {side for other in others for side in (other.args if other.kind == "relation" else (other,))}
        self.known = {phrase for side in sides - {*step.args} for phrase in _phrases(side)}
        self.own = [{*_phrases(side)} for side in step.args[:2]]

    def are_restored(self, side: int, new: Node) -> bool:
        """Whether a new side brings a familiar phrase that is longer than any it loses, or is long and no shorter.

        One that the other side has does not count as brought: the step may be the very one that replaces it.
        """
        before, other, after = self.own[side], self.own[1 - side], {*_phrases(new)}
        gained, lost = (after - before - other) & self.known, (before - after) & (self.known | other)
        best, worst = (max((length for _, length in each), default=0) for each in (gained, lost))
        return best > worst or best == worst >= _LONG


def _phrases(node: Node) -> Iterator[tuple[str, int]]:
    """Each part, and each two factors that stand side by side, with the number of its symbols and numerals."""
    for part in node.walk():
        if part.kind != "label":
            yield shape(part), _length(part)
        for first, second in pairwise(part.args if part.kind == "run" else ()):
            yield f"{shape(first)} {shape(second)}", _length(first) + _length(second)


def _length(node: Node) -> int:
    return sum(part.kind in ("name", "number") for part in node.walk())
