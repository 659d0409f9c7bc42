"""Whether a paper writes means with a plain E, as in E(X) and EX, or has the letter for an energy or a matrix."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from derive.paper.model.assertions import AssertionReader
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import bracket_in, is_plain, key
from derive.readers.latex.vocabulary import EXPECTATION, LETTERS_FOR_MEANS

_OF_MEANS = re.compile(r"expect|mean|average|variance|moment|bias")
_MOST = 0.9


def names_for_means(reader: AssertionReader) -> set[str]:
    """Those that nearly always stand before something, that words give no other meaning, and that some use shows."""
    seen: Counter[str] = Counter()
    applied: Counter[str] = Counter()
    shown, described, has_a_sign = set(), set(), False
    for place, (_, count) in reader.mentions.items():
        is_said = any(map(_OF_MEANS.match, reader.sentences[count].texts))
        for root in reader.parsed[place].nodes:
            parts = list(root.walk())
            has_a_sign |= any(part.text == EXPECTATION for part in parts)
            seen.update(key(part) for part in parts[is_said:] if _is_e(part))
            for name, operand in _applications(parts):
                applied[key(name)] += 1
                shown |= {name.text} if is_said or _is_averaged(operand) else set()
        said = (each for each in reader.by_formula[place] if each.description.nature and not is_said)
        described |= {name for each in said for name in each.subjects}
    found = {name for name, count in applied.items() if count >= _MOST * seen[name]} - described
    return set() if has_a_sign else {name for name in found if name.partition("_")[0] in shown}


def _is_e(node: Node) -> bool:
    return node.kind == "name" and node.text in LETTERS_FOR_MEANS


def _applications(parts: list[Node]) -> Iterator[tuple[Node, Node]]:
    for run in (part.args for part in parts if part.kind == "run"):
        yield from ((name, after) for name, after in pairwise(run) if _is_e(name) and is_plain(name))


def _is_averaged(operand: Node) -> bool:
    """As [X], (X | Y) and (X^2) are. An energy is taken at a point."""
    bracket = bracket_in(operand)
    if bracket is None:
        return False
    inside = bracket.args[0]
    is_squared = inside.kind in ("name", "script") and inside.args[2].text == "2"
    return bracket.text == "[ ]" or inside.text.startswith(r"\mid") or is_squared
