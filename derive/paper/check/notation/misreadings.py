"""The signs that a step was not read as its author meant it. Such a step is neither checked nor flagged."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from derive.paper.check.facts import Fact
from derive.paper.check.premises import unrelated_symbols
from derive.paper.model.language.descriptions import Description
from derive.paper.model.language.phrases import Nature
from derive.readers.latex import Node, Reading
from derive.readers.latex.kinds.guesses import Customs, is_row_before
from derive.terms import ZERO, Term, having, literal

_NUMBERS = ("real", "random")
_NO_NUMBERS = (Nature.VECTOR, Nature.NONCOMMUTING)
_PLAIN = ("eq", "var", "num", "add", "neg", "mul", "div", "pow", "call", "index", "generated", *having("moment"))
"""The operators from which a symbol does not just vanish, as it may from a derivative, a limit or a trace."""
_SMALL = re.compile(r"\\vec|\\(mathbf|boldsymbol)\{[a-z]\}")
"""The names that are hardly ever matrices."""
_TRANSPOSED_NUMBER = r"#1^{\top}"
_LONE_ROW = r"#1^\top"
_OF_NUMBERS = re.compile(r"\\(exp|log|operatorname\{Tr\})\(#1\)|#1\^\{\\frac.*")


def misfits(node: Node, reading: Reading) -> int:
    """How many parts of a step its kinds make little sense of: the transpose of a number, the logarithm of a vector."""
    arrows = sum(bool(_SMALL.match(name)) and "matri" in kind for name, kind in reading.inferred.items())
    opaque = [part.name for part in reading.term.walk() if part.op == "opaque"]
    odd = sum(name in (_TRANSPOSED_NUMBER, _LONE_ROW) or bool(_OF_NUMBERS.fullmatch(name)) for name in opaque)
    return _normed_numbers(node, reading) + arrows + odd + _has_t_for_a_transpose(node, reading)


def misreading(node: Node, reading: Reading, customs: Customs) -> str:
    """Why the best reading that was found is not to be trusted, if it is not."""
    if rounded := next((part.text for part in _groupings(node) if part.text in customs.roundings), None):
        return f"the text uses {rounded.replace(' ', 'x')} for a part of a number, which is not read"
    if names := [name for name in customs.certain if reading.inferred.get(name) in _NUMBERS]:
        return f"it could be read only with a number for {', '.join(names)}, which the text has as a vector or a matrix"
    is_transposed = any(part.op == "opaque" and part.name == _TRANSPOSED_NUMBER for part in reading.term.walk())
    if is_transposed or _normed_numbers(node, reading) or _has_t_for_a_transpose(node, reading):
        return "it is not clear which of its symbols are vectors or matrices"
    return ""


def changed_to_numbers(reading: Reading, said: Mapping[str, Description]) -> list[str]:
    """The names that it takes for numbers, though the last words on them say otherwise."""
    shaped = (name for name, description in said.items() if description.nature in _NO_NUMBERS)
    return [name for name in shaped if reading.inferred.get(name) in _NUMBERS]


def _has_t_for_a_transpose(node: Node, reading: Reading) -> bool:
    """Whether T is a power in x^T y, or is a power in one place and a transpose in another, and nothing else."""
    parts = list(reading.term.walk())
    raised = {part.args[0] for part in parts if part.op == "pow" and str(part.args[1]) == "T"}
    pairs = (pair for run in node.walk() if run.kind == "run" for pair in pairwise(run.args))
    rows = {row.text for row, after in pairs if is_row_before(row, after)}
    above = [part.args[2] for part in node.walk() if part.kind in ("name", "script") and part.args[2].text == "T"]
    letters = sum(part.kind == "name" and part.text == "T" for part in node.walk())
    is_shaped = any(part.op in ("transpose", "inner") for part in parts)
    is_both = "T" in reading.inferred and is_shaped and len(above) == letters > 1
    return is_both or ZERO in raised or any(str(base).startswith(row) for base in raised for row in rows)


def is_unaccounted(statement: Term, used: Sequence[Fact]) -> bool:
    """Whether an equation would hold whatever one of its symbols is, which it writes once and for no visible reason.

    An author has no use for such an equation. More likely a label was read as the power 0, or what is random as fixed.
    """
    parts = list(statement.walk())
    has_zero_factor = any(literal(factor) == 0 for part in parts if part.op in ("mul", "div") for factor in part.args)
    if statement.op != "eq" or has_zero_factor or any(part.op not in _PLAIN for part in parts):
        return False
    return any(not symbol.name.endswith("'") for symbol in unrelated_symbols(statement, used))


def _groupings(node: Node) -> list[Node]:
    """The brackets round one term, but for those of an operator."""
    runs = (part.args for part in node.walk() if part.kind == "run")
    owned = {after.start for run in runs for part, after in pairwise(run) if part.kind == "operator"}
    brackets = (part for part in node.walk() if part.kind == "bracket" and part.args[0].kind != "list")
    return [part for part in brackets if part.start not in owned]


def _normed_numbers(node: Node, reading: Reading) -> int:
    """How many of its norms have become absolute values."""
    bars = Counter(part.text for part in node.walk() if part.kind == "bracket")
    absolute = {part for part in reading.term.walk() if part.op == "abs"}
    return max(0, min(bars[r"\| \|"], len(absolute) - bars["| |"]))
