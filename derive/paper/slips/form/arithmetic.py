"""A sum in the running text that does not come out. Displays go to the prover, and inline formulas seldom do."""

import operator
import re
from collections.abc import Iterator
from fractions import Fraction

from derive.paper.slips.form.pages import Page
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.paper.slips.triviality import rounding_error
from derive.readers.latex import Node
from derive.readers.latex import vocabulary as known

_OTHER_SYSTEM = re.compile(
    r"\b(mod|modul\w+|field|ring|group|binary|base|bits?|xor|contradict\w*|absurd|false|wrong)\b"
)


def miscounted(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    formula = around.formula
    for each in around.relations if not formula.display else ():
        if not (each.is_outright and each.tree and each.tree.node.text == "="):
            continue
        left, right = each.tree.node.args[:2]
        value, shown = _value(left), _value(right)
        if value is None or shown is None or left.kind not in ("sum", "run"):
            continue
        if abs(value - shown) <= rounding_error(shown) * (value.denominator > 1) or right.text in ("0", "1"):
            continue
        words = " ".join(f"{near.formula.before} {near.formula.after}" for near in (around, *around.near(6, 2)))
        if not _OTHER_SYSTEM.search(words.lower()):
            is_whole = right.kind == "number" and value.denominator == 1
            correction = Correction(right.start, right.end, str(value) if is_whole else None)
            yield Suspicion(Evidence.COUNTEREXAMPLE, f"the left side is {value}", correction)


def _value(node: Node) -> Fraction | None:
    """Of whole numbers under the four operations. Two numbers side by side may be digits, or a mixed fraction."""
    if node.kind == "number":
        return Fraction(node.text) if node.text.isdigit() and len(node.text) < 30 else None
    signs = [part.text for part in node.args[1::2]] if node.kind == "run" else []
    operands = [_value(part) for part in (node.args[::2] if signs else node.args)]
    values = [each for each in operands if each is not None]
    if not values or len(values) < len(operands) or "/" in signs[:-1] or set(signs) - {"/", *known.TIMES}:
        return None
    match node.kind:
        case "sum":
            return sum(values, Fraction(0))
        case "minus":
            return -values[0]
        case "bracket" if node.text == "( )":
            return values[0]
        case "run" | "frac":
            total = values[0]
            for sign, value in zip(signs or "/", values[1:], strict=True):
                if sign == "/" and not value:
                    return None
                total = (operator.truediv if sign == "/" else operator.mul)(total, value)
            return total
    return None
