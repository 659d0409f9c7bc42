"""Dimensional analysis: the units of the symbols are inferred from the relations that agree.

Each symbol has an unknown unit, and each sum or comparison says that its terms have the same one. These are linear
equations in the exponents. A lost square shows as one power without which a symbol could have a unit of its own, and
with which it must be a pure number.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise

from derive.paper.model.language.phrases import Quality
from derive.paper.model.roles import Assertion
from derive.paper.slips.form.pages import DIFFERENTIALS, Page
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.readers.latex import Node
from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.nodes import TRANSPOSES, bracket_in, indices, items, key

Unit = dict[str, Fraction]
"""The exponent of each symbol."""
_NORMS = (r"\| \|", "| |")
_LINEAR = frozenset((*known.EXTREMA, r"\sum", r"\lim", r"\limsup", r"\liminf", known.EXPECTATION, r"\operatorname{Tr}"))
_LINEAR -= {r"\operatorname{argmin}", r"\operatorname{argmax}"}
_DERIVATIVES = {Quality.LIPSCHITZ: 1, Quality.SMOOTH: 2, Quality.STRONGLY_CONVEX: 2}
_DIFFERENTIALS = (*DIFFERENTIALS, r"\partial")
_PURE = ("e", r"\mathrm{e}", r"\pi", "n", "N")
"""Constants and counts. To give a count a unit would take the weights of an average for lengths."""
_NEAR = 60
_POWERS = {2: ("square", "^2"), -1: ("inverse", "^{-1}")}


def _combined(*parts: tuple[Unit, Fraction | int]) -> Unit:
    total: Unit = {}
    for unit, times in parts:
        for symbol, power in unit.items():
            total[symbol] = total.get(symbol, 0) + power * times
    return {symbol: power for symbol, power in total.items() if power}


class Equations:
    """Linear equations between units, in echelon form."""

    def __init__(self, rows: Iterable[Unit] = (), base: "Equations | None" = None) -> None:
        self.pivots: dict[str, Unit] = dict(base.pivots) if base else {}
        for row in rows:
            if rest := self.reduced(row):
                pivot = min(rest)
                self.pivots[pivot] = _combined((rest, 1 / rest[pivot]))

    def reduced(self, unit: Unit) -> Unit:
        """Empty if the equations make it a pure number."""
        while pivot := min(unit.keys() & self.pivots.keys(), default=""):
            unit = _combined((unit, 1), (self.pivots[pivot], -unit[pivot]))
        return unit


class Units:
    """Reads the equations of one formula. `changed` is a factor to be taken as if it had this `power`."""

    def __init__(self, place: int, changed: Node | None = None, power: int = 1) -> None:
        self.place, self.changed, self.power = place, changed, power
        self.rows: list[Unit] = []
        self.plain: dict[Node, Unit] = {}
        """The symbols and norms that have no power, each with its unit."""
        self.squares: set[tuple[str, ...]] = set()
        """The symbols of each factor that has a square."""
        self.inverses: set[tuple[str, ...]] = set()

    def read(self, assertions: Iterable[Assertion]) -> "Units":
        for each in assertions:
            if each.tree and each.link:
                self.of(each.tree.node)
            for said in each.description.attributes:
                if each.tree and said.constant and said.quality in _DERIVATIVES:
                    name, order = _symbol(each.tree.node), _DERIVATIVES[said.quality]
                    self.same([self.of(said.constant.node), {name: Fraction(1), f"{name}()": Fraction(-order)}])
        return self

    def same(self, units: list[Unit]) -> Unit:
        self.rows += [_combined((one, 1), (other, -1)) for one, other in pairwise(units)]
        return units[0] if units else {}

    def unknown(self, node: Node) -> Unit:
        return {f"~{self.place} {node.start} {node.end}": Fraction(1)}

    def of(self, node: Node) -> Unit:
        unit = self._of(node)
        base = node.args[0] if node.kind == "script" else node
        if (node.kind == "name" or base.text in _NORMS) and (node.kind == "bracket" or not node.args[2].text):
            self.plain[node] = unit
        return _combined((unit, self.power)) if node == self.changed else unit

    def _of(self, node: Node) -> Unit:
        match node.kind:
            case "number":
                return {} if node.text != "0" else self.unknown(node)
            case "name":
                own = {} if node.text in _PURE else {_symbol(node): Fraction(1)}
                self.rows += [self.of(each) for each in indices(node.args[0]) if each.kind in ("name", "sum")]
                return self.raised(own, node.args[2], node)
            case "script" if not node.args[1].text or (node.args[0].text in _NORMS and node.args[1].text[-1] in "12yF"):
                return self.raised(self._of(node.args[0]), node.args[2], node)
            case "sum":
                return self.same([self.of(arg) for arg in node.args])
            case "minus":
                return self.of(node.args[0])
            case "frac" if not any(part.text in _DIFFERENTIALS for part in node.args[0].walk()):
                return _combined((self.of(node.args[0]), 1), (self.of(node.args[1]), -1))
            case "sqrt":
                return _combined((self.of(node.args[0]), Fraction(1, 2)))
            case "bracket" if node.text == r"\langle \rangle":
                return _combined(*((self.of(each), 1) for each in items(node.args[0])))
            case "bracket" if node.args[0].kind not in ("list", "relation"):
                return self.of(node.args[0])
            case "run" if not any(known.ORDERS_OF_GROWTH.fullmatch(part.text) for part in node.args[:-1]):
                return self.product(node)  # The constant that an order hides may have any unit.
            case "relation" if node.text in known.ORDERS and node.text != r"\ne":
                # A bound or a value that is a mere number is given in some unit.
                sides = [side for side in node.args[:2] if any(part.kind == "name" for part in side.walk())]
                self.same([self.of(side) for side in sides])
        return self.unknown(node)

    def raised(self, unit: Unit, power: Node, whole: Node) -> Unit:
        if not power.text or power.text in (*TRANSPOSES[:3], "'"):
            return unit
        if not re.fullmatch(r"-?\d{1,2}(/[1-9])?", power.text):
            self.rows += [self.of(power.args[0])] if power.args and not unit else []
            return self.unknown(whole) if unit else {}
        self.squares |= {tuple(unit)} if power.text == "2" else set()
        self.inverses |= {tuple(unit)} if power.text == "-1" else set()
        return _combined((unit, Fraction(power.text)))

    def product(self, run: Node) -> Unit:
        factors: list[tuple[Unit, Fraction | int]] = []
        waiting, sign = list(run.args), 1
        while waiting:
            part = waiting.pop(0)
            if part.kind == "sign":
                sign = -1 if part.text == "/" else sign if part.text in known.TIMES else 0
            elif part.kind == "operator":
                factors.append((self.applied(part, waiting, run), sign))
            elif part.kind == "name" and waiting and _is_argument(waiting[0]):
                factors.append((self.value(part, waiting.pop(0)), sign))
            else:
                factors.append((self.of(part), sign))
            if not sign or (sign < 0 and part.kind != "sign" and waiting):
                return self.unknown(run)  # It is unclear how far a slash reaches.
        return _combined(*factors)

    def value(self, function: Node, argument: Node) -> Unit:
        name, inside = _symbol(function), (bracket_in(argument) or argument).args[0]
        if inside.kind == "name":
            self.same([self._of(inside), {f"{name}()": Fraction(1)}])
        unit = self.raised({name: Fraction(1)}, function.args[2], function)
        return self.raised(unit, argument.args[2], argument) if argument.kind == "script" else unit

    def applied(self, operator: Node, waiting: list[Node], run: Node) -> Unit:
        """Takes the operator's argument out of `waiting`, unless it is linear and so leaves the product as it is."""
        if operator.text in _LINEAR:
            self.rows += (
                [self.of(operator.args[1].args[0])] if operator.text == r"\sum" and operator.args[1].args else []
            )
            if waiting and waiting[0].kind == "bracket" and waiting[0].args[0].kind == "list":
                listed = waiting.pop(0).args[0]
                is_extreme = operator.text in known.EXTREMA
                return self.same([self.of(each) for each in items(listed)]) if is_extreme else self.of(listed.args[0])
            return {}
        is_call = len(waiting) > 1 and waiting[0].kind == "name" and _is_argument(waiting[1])
        if operator.text == r"\nabla" and is_call and not operator.args[1].text:
            argument = {f"{_symbol(waiting[0])}()": Fraction(1)}
            return _combined((self.value(waiting.pop(0), waiting.pop(0)), 1), (argument, -1))
        if waiting and waiting[0].kind == "bracket" and not operator.args[1].text:
            inside = self.of(waiting.pop(0).args[0])
            self.rows += [inside] * (operator.text == r"\exp")
            if operator.text == r"\operatorname{Var}":
                return _combined((inside, 2))
            return {} if operator.text in (r"\Pr", *known.FUNCTIONS) else self.unknown(operator)
        waiting.clear()
        return self.unknown(run)


def _symbol(name: Node) -> str:
    """The members of a family have one unit."""
    if name.kind != "name":
        return "~"
    return name.text if re.fullmatch(r"[ijklnt][-+,ijklnt\d]*", name.args[0].text) else key(name)


def _is_argument(item: Node) -> bool:
    bracket = bracket_in(item)
    return bool(bracket and bracket.text == "( )" and bracket.args[0].kind in ("name", "list", "number", "relation"))


def _units_of(around: Surroundings, changed: Node | None = None, power: int = 1) -> Units:
    return Units(around.place, changed, power).read(around.book.paper.reader.by_formula[around.place])


def _likely_powers(own: Units, others: list[Units]) -> Iterator[tuple[Node, int]]:
    """The factors that may have lost a power, since the text gives them that power elsewhere."""
    squares = Counter(each for units in (own, *others) for each in units.squares)
    alone = Equations(own.rows)
    for node, unit in ((node, unit) for node, unit in own.plain.items() if unit):
        is_name, count = node.kind == "name", squares[tuple(unit)]
        if alone.reduced(unit):
            is_likely = count > 1 or not is_name
        else:  # It may be a polynomial in a pure number, unless other relations tie the symbol to some unit.
            ties = sum(any(unit.keys() & row.keys() for row in other.rows) for other in others)
            is_likely = count > 0 and ties > 1
        if is_likely:
            yield node, 2
        if is_name and node.text[-2:].strip("{}").isupper() and tuple(unit) in own.inverses:
            yield node, -1


def misscaled(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    if not around.formula.display or not (own := around.memo(_units_of)).plain:
        return
    others = [other.memo(_units_of) for other in around.related(_NEAR)]
    if not (factors := list(_likely_powers(own, others))):
        return
    rest = Equations(row for other in others for row in other.rows)
    typed = Equations(own.rows, rest)
    found = [
        (node, power)
        for node, power in factors
        if not around.is_checked_at(node.start)
        if rest.reduced(unit := own.plain[node]) and not typed.reduced(unit)
        if Equations(_units_of(around, node, power).rows, rest).reduced(unit)
    ]
    for node, power in found[-1:]:
        text, (lost, script) = page.latex[node.start : node.end], _POWERS[power]
        message = f"the other relations give {' '.join(text.split())} a unit, and this term fits only with its {lost}"
        correction = Correction(node.start, node.end, None if "^" in text[-4:] else text + script)
        yield Suspicion(Evidence.SCALING, message, correction, "ambiguous" * (len(found) > 1))
