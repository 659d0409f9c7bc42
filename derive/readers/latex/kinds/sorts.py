"""Which undeclared names are numbers, vectors and matrices.

A name in a norm or an inner product is a vector, and one under a trace a matrix. Sorts then spread through sums,
equations and the arguments of a function. Plain evidence is taken first, and habits of notation last.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from derive.readers.latex import vocabulary as known
from derive.readers.latex.kinds.abbreviation import Abbreviation
from derive.readers.latex.kinds.guesses import (
    ARRAY,
    Guesses,
    guess_key,
    is_capital,
    is_iteration,
    is_marked_gradient,
    is_row_before,
    is_scalar_letter,
    is_shapeless,
    letter_of,
    table_sort,
)
from derive.readers.latex.syntax.nodes import (
    NOTHING,
    TRANSPOSES,
    Node,
    bound_by,
    is_plain,
    items,
    key,
    shape,
    span,
)

if TYPE_CHECKING:
    from derive.readers.latex.kinds.scope import Scope

SHAPES, NUMBERS, PRODUCTS, HABITS = range(4)
_METRICS = re.compile(r"[ABHMPQVW]|\\Sigma|\\Lambda")
_COVARIANCES = re.compile(r"I|\\Sigma")
_VISITS = 300_000


@lru_cache(maxsize=4096)
def _outline(name: str) -> tuple[str, bool]:
    return re.sub(r"\\(hat|tilde|bar)\{|[}']|[_^].*", "", name), "_" in name


class Sorts:
    """One pass tells each node what sort its place wants, and returns the sort that it is known to have."""

    def __init__(self, scope: Scope, guesses: Guesses) -> None:
        self.scope = scope
        self.guesses = guesses
        self.stage = SHAPES
        self.shaped = False
        self.visits = 0
        self.normed: set[str] = set()
        """The capitals between double bars, which may be vectors or matrices and are not taken for numbers."""
        self._visited: dict[tuple[int, str | None], tuple[object, str | None, Node]] = {}
        """The last visits, each with how much was known before it, its answer, and its node."""
        self._keys: dict[int, tuple[str, Node]] = {}

    def guess_key(self, name: Node) -> str:
        if id(name) not in self._keys:
            self._keys[id(name)] = guess_key(name, self.guesses), name
        return self._keys[id(name)][0]

    def spread(self, trees: list[Node], stages: Sequence[int]) -> None:
        for stage in stages:
            self.stage, known_before = stage, -1
            while known_before < len(self.guesses.sorts):
                known_before = len(self.guesses.sorts)
                self.all(trees, None)

    def adopt(self, trees: list[Node], sorts: Mapping[str, str]) -> None:
        """Give these sorts to the names that have none yet."""
        parts = [part for tree in trees for part in tree.walk()] if sorts else []
        called = {id(part.args[0]) for part in parts if part.kind == "call"}
        for name in (part for part in parts if part.kind == "name" and not self.scope.declares(key(part))):
            suffix = "()" * (id(name) in called)
            sort, guess = sorts.get(key(name) + suffix), self.guess_key(name) + suffix
            if sort == ARRAY and guess not in self.guesses.sorts:
                self.normed.add(guess)
                self.shaped = True
            elif sort and guess not in self.guesses.counters:
                self.settle(guess, sort)

    def settle(self, name: str, want: str | None) -> str | None:
        if want in ("vector", "matrix") or (want == "number" and self.stage >= NUMBERS and name not in self.normed):
            self.guesses.sorts.setdefault(name, want)
        sort = self.guesses.sorts.get(name)
        self.shaped |= sort not in (None, "number")
        return sort

    def all(self, nodes: Sequence[Node], want: str | None) -> None:
        for node in nodes:
            if node is not NOTHING:
                self.visit(node, want)

    def alike(self, nodes: Sequence[Node], want: str | None) -> str | None:
        sorts = [self.visit(node, want) for node in nodes]
        sort = next((sort for sort in sorts if sort not in (None, "number")), "number" if "number" in sorts else None)
        if sort and sort != want:
            self.all([node for node, own in zip(nodes, sorts, strict=True) if not own], sort)
        return sort

    def visit(self, node: Node, want: str | None) -> str | None:
        """A node is visited twice for each one above it, unless nothing has been found out in between."""
        if not node.args and node.kind in ("label", "word", "number"):
            return "number" if node.kind == "number" and node.text != "0" else None
        known = (self.stage, len(self.guesses.sorts), len(self.normed), self.shaped)
        if (earlier := self._visited.get((id(node), want))) and earlier[0] == known:
            return earlier[1]
        self.visits += 1
        sort = self._visit(node, want) if self.visits <= _VISITS else None
        self._visited[id(node), want] = known, sort, node
        return sort

    def _visit(self, node: Node, want: str | None) -> str | None:
        if node.kind == "name" or not is_shapeless(node):
            return self.structure(node, want)
        elementwise = node.kind == "opaque" and re.search(r"\\(odot|circ|oslash|pm|mp|bar|hat|tilde)\b", node.text)
        if node.kind == "opaque" and table_sort(node.text):
            is_blocks = any(self.visit(cell, None) == "matrix" or letter_of(cell) == "I" for cell in node.args)
            cells = (cell.args[0] if cell.kind == "minus" else cell for cell in node.args if is_blocks)
            self.all([cell for cell in cells if is_capital(cell) and cell.kind in ("name", "product")], "matrix")
        sort = self.alike(node.args, want) if elementwise else self.structure(node, want)
        sort = sort or ("vector" if is_marked_gradient(node) else None)
        return self.settle(shape(node), sort or want or (table_sort(node.text) if node.kind == "opaque" else None))

    def structure(self, node: Node, want: str | None) -> str | None:
        match node.kind, node.args:
            case "name", (_, _, power):
                return self.powered(node, power, want)
            case "script", (Node("bracket", r"\| \|" | "| |") as base, below, _):
                return self.bars(base, below)
            case "script", (base, below, power):
                if not below.text:
                    return self.powered(base, power, want)
            case (("sum" | "minus"), terms):
                return self.alike(terms, want)
            case "product", factors:
                return self.product([factor for factor in factors if factor.kind != "sign"], want)
            case "frac", (top, bottom):
                self.visit(bottom, "number")
                return self.visit(top, want)
            case "bracket", (inside,):
                if node.text == r"\langle \rangle" and len(items(inside)) == 2:
                    capitals = all(map(is_capital, inside.args))
                    if not self.alike(inside.args, None) and (self.stage > SHAPES or not capitals):
                        self.all(inside.args, "matrix" if capitals else "vector")
                    return "number"
                if node.text in (r"\| \|", "| |"):
                    return self.bars(node, None)
                return self.visit(inside, want if node.text in ("( )", "[ ]", "{ }", r"\{ \}") else "number")
            case "call", (name, bracket):
                return self.call(name, bracket, want)
            case (("apply" | "big"), (operator, argument)):
                return self.applied(operator, argument, want)
            case "derivative", (body, variable):
                sort, along = self.visit(body, None), self.visit(variable, None)
                return sort if along == "number" else along
            case "relation", (left, right, *_):
                self.relation(node.text, left, right)
                return None
            case "sqrt", (inside,) if self.visit(inside, want if want == "matrix" else None) == "matrix":
                return "matrix"
            case (("sqrt" | "root" | "binom" | "factorial"), parts):
                self.all(parts, "number")
                return "number"
        self.all(node.args, None)
        return self.visit(node.args[2], want) if node.kind == "integral" else None

    def name(self, node: Node, want: str | None, suffix: str = "") -> str | None:
        self.all(node.args[:2], None)
        term = self.scope.term(key(node, whole=True)) or self.scope.term(key(node))
        sequence = self.scope.term(node.text) if node.args[0].text and not term else None
        if term and term.sort == "set":
            return None
        if sequence and sequence.sort == "sequence":
            self.shaped |= bool(sequence.dims)
            return "vector" if sequence.dims else "number"
        if term and (term.sort == "function") == bool(suffix):
            self.settle(self.guess_key(node) + suffix, "number" if suffix else term.sort)
            return "number" if suffix else term.sort
        name = self.guess_key(node) + suffix
        is_constant = (name == "e" and self.guesses.euler) or name == r"\pi"
        if name in self.guesses.counters or (is_constant and name not in self.guesses.renamed):
            return "number"
        one, below = node.text.endswith("{1}"), node.args[0]
        if one and (suffix or (below.text and not (below.args and is_plain(below.args[0])))):
            return "number"  # An indicator, and no vector of ones.
        bold = not one and "{" in node.text and re.search(r"\\(mathbf|boldsymbol|vec)\{", node.text)
        if self.stage >= NUMBERS and bold and not want and not suffix:
            want = "matrix" if is_capital(node) else "vector"
        if not want and node.args[1].text == r"\dagger" and is_capital(node):
            want = "matrix"
        if self.stage >= HABITS and not want and not suffix and name not in self.guesses.sorts:
            want = self.sibling(name)
        return self.settle(name, want)

    def sibling(self, name: str) -> str | None:
        """x_{t+1} is like x_t, and x^* like x; but x_i may be a coordinate of x."""
        declared = {other: term.sort for other in self.scope.names if (term := self.scope.term(other))}
        sorts = {
            sort
            for other, sort in (self.guesses.sorts | declared).items()
            if "(" not in other[-3:] and _outline(other) == _outline(name)
        }
        return sorts.pop() if sorts in ({"vector"}, {"matrix"}) else None

    def powered(self, base: Node, power: Node, want: str | None) -> str | None:
        def inner(want: str | None) -> str | None:
            return self.name(base, want) if base.kind == "name" and base.args[2] is power else self.visit(base, want)

        if not power.text:
            return inner(want)
        sort = inner(None)
        transposed = power.text in TRANSPOSES or power.text == "'"
        if power.text == "T" and sort in (None, "number"):
            counts = "T" in self.guesses.bare or self.scope.declares("T")
            is_mark = self.scope.is_mark("T") and not is_scalar_letter(base)
            transposed = not sort and (is_mark or want != "number") and (not counts or len(letter_of(base)) == 1)
        if transposed:
            sort = sort or inner({"row": "vector", "matrix": "matrix", "vector": "row"}.get(want or ""))
            if not sort and power.text != "'":
                sort = inner("matrix" if self.stage >= NUMBERS else None) if is_capital(base) else inner("vector")
            self.shaped |= power.text != "'"
            return {"vector": "row", "row": "vector"}.get(sort or "", sort)
        self.all(power.args, "number")
        literal = re.fullmatch(r"-?(\d|1/2|\\frac\{1\}\{2\})", power.text)
        if want == "vector" and base.kind == "name" and is_iteration(power):
            return inner("vector")
        if sort or want == "matrix":
            return sort or inner("matrix")
        open_question = is_capital(base) if literal else base.kind == "name" and is_iteration(power)
        return inner("number" if want == "number" or not open_question else None)

    def bars(self, bracket: Node, below: Node | None) -> str:
        inside, index = bracket.args[0], below.text if below else ""
        if bracket.text == "| |" and (inside.kind, inside.text) != ("bracket", "| |"):
            self.visit(inside, "number" if self.stage >= PRODUCTS else None)
            return "number"
        inside = inside.args[0] if bracket.text == "| |" else inside
        weight = below.args[0] if below and below.args else bracket
        metric = is_plain(weight) and "mathcal" not in weight.text and _METRICS.fullmatch(letter_of(weight))
        if metric and self.visit(weight, "matrix") == "matrix":
            self.guesses.kinds[key(weight)] = "psd"
        if not self.visit(inside, None):
            terms = inside.args if inside.kind == "sum" else (inside,)
            lasts = (term.args[0] if term.kind == "minus" else term for term in terms)
            lasts = (term.args[-1] if term.kind == "product" else term for term in lasts)
            self.normed |= {self.guess_key(last) for last in lasts if last.kind == "name"}
            of_matrix = index in ("F", "op", "Fro", "Frob", "HS", r"2\to2")
            self.visit(
                inside,
                "matrix" if of_matrix else "vector" if self.stage >= PRODUCTS or not is_capital(inside) else None,
            )
            self.shaped = True
        return "number"

    def normal(self, points: Sequence[Node], spread: Node) -> None:
        """The points of a normal law are vectors just if it has a covariance matrix."""
        has_matrix = any(part.kind == "name" and _COVARIANCES.fullmatch(letter_of(part)) for part in spread.walk())
        is_wide = has_matrix or self.visit(spread, None) == "matrix" or self.alike(points, None) == "vector"
        is_variance = spread.kind == "name" and spread.args[2].text == "2"
        if is_wide or is_variance:
            self.all(points, "vector" if is_wide else "number")
            self.visit(spread, "matrix" if is_wide else "number")

    def call(self, name: Node, bracket: Node, want: str | None) -> str | None:
        inside = bracket.args[0]
        arguments = inside.args if inside.kind == "list" else (inside,)
        definition = self.scope.names.get(key(name) + "()")
        if isinstance(definition, Abbreviation):
            for argument, parameter in zip(arguments, definition.parameters, strict=False):
                self.visit(argument, parameter.sort)
            return definition.body.sort
        if name.text != "N" and (parameters := _of_a_normal(name, bracket)):
            self.normal(parameters[:-1], parameters[-1])
            return "number"
        if key(name) in known.EIGENVALUES:
            self.all(arguments, "matrix")
            return "number"
        if known.ORDERS_OF_GROWTH.fullmatch(key(name)):
            self.all(arguments, None)
            return None
        if known.PROJECTIONS.fullmatch(name.text) and self.scope.is_convex_set(name.args[0]):
            self.all(arguments, "vector")
            return "vector"
        if any(known.INFORMATION[op].fullmatch(key(name)) for op in ("kl", "tv")):
            self.distributions(arguments)
        for place, argument in enumerate(arguments):
            slot = f"{self.guess_key(name)}({place})"
            self.settle(slot, self.visit(argument, self.guesses.sorts.get(slot)))
        sort = self.name(name, want if name.args[2].text == "" else None, "()")
        return sort if not name.args[2].text else None

    def distributions(self, nodes: Sequence[Node]) -> None:
        """What a divergence is taken of, unless it is a density that is also called."""
        if len(nodes) == 2 and all(is_plain(node) and key(node) not in self.guesses.called for node in nodes):
            self.shaped = True
            for node in nodes:
                if self.visit(node, "vector" if self.stage >= PRODUCTS else None) == "vector":
                    self.guesses.kinds.setdefault(self.guess_key(node), "distribution")

    def applied(self, operator: Node, argument: Node, want: str | None) -> str | None:
        name = operator.text
        self.all(operator.args, None)
        if name in (r"\sum", known.EXPECTATION, r"\lim"):
            inside = argument.args[0] if argument.kind == "bracket" else argument
            return self.visit(inside.args[0] if inside.text.startswith(r"\mid") else argument, want)
        if name == r"\nabla":
            if argument.kind == "call" and len(items(argument.args[1].args[0])) == 1 and not operator.args[0].text:
                self.visit(argument.args[1], "vector")
            self.visit(argument, "number")
            self.shaped = True
            return "matrix" if operator.args[1].text == "2" else "vector"
        if "argm" in name:
            self.visit(argument, "number")
            return next((self.visit(variable, want) for variable in bound_by(operator).variables), None)
        if name in (r"\operatorname{KL}", r"\operatorname{TV}") and not operator.args[0].text:
            self.distributions((argument.args[0] if argument.kind == "bracket" else argument).args)
        if name in (r"\operatorname{Cov}", r"\operatorname{Var}") and argument.kind == "bracket":
            if self.alike(items(argument.args[0]), None) == "vector":
                return "matrix"
            if want == "matrix":
                self.all(items(argument.args[0]), "vector")
                return "matrix"
        if name in known.OF_MATRICES:
            self.shaped = True
            self.visit(argument, "matrix")
            return "number"
        numeric = name in known.FUNCTIONS or name in known.EXTREMA or name == r"\prod"
        self.visit(argument, "number" if numeric and (name != r"\prod" or want == "number") else None)
        if "diag" in name:
            self.visit(argument, None if is_capital(argument) or self.stage < HABITS else "vector")
            return want or "matrix"
        return "number" if numeric or name == r"\Pr" else None

    def relation(self, sign: str, left: Node, right: Node) -> None:
        if sign == r"\in" and right.kind == "name" and right.text in (r"\mathbb{R}", r"\mathbb{S}"):
            size = right.args[2].text
            self.all(items(left), "matrix" if r"\times" in size else "vector" if size else "number")
        elif sign == r"\in" and right.kind == "name" and right.text in (r"\mathbb{N}", r"\mathbb{Z}"):
            kind = "natural" if "N" in right.text else "integer"
            self.guesses.kinds |= {key(name): kind for name in items(left) if is_plain(name) and is_plain(right)}
        elif sign in (r"\subset", r"\subseteq") and (ends := span(right)) and is_plain(ends[1]):
            self.guesses.kinds.setdefault(key(ends[1]), "natural")
        elif sign == r"\sim" and right.kind == "call" and (parameters := _of_a_normal(*right.args)):
            self.normal([*items(left), parameters[0]], parameters[1])
        elif sign in (r"\preceq", r"\succeq", r"\prec", r"\succ"):
            self.all([*items(left), right], "matrix" if is_capital(left) or is_capital(right) else None)
            self.shaped = True
        elif sign in ("=", ":=", "=:", r"\ne", r"\approx", r"\gets", r"\equiv"):
            self.alike([*items(left), right], None)
        else:
            ordered = (sign in known.ORDERS or sign == r"\gtrsim") and not (is_plain(left) and right.text == "0")
            self.all([*items(left), right], "number" if ordered and "perp" not in sign else None)

    def product(self, factors: list[Node], want: str | None) -> str | None:
        for factor, after in pairwise(factors):
            if is_row_before(factor, after) and not self.scope.declares("T"):
                self.visit(factor, "row")
        sorts = [self.visit(factor, None) for factor in factors]

        def assign(place: int, sort: str) -> None:
            sorts[place] = self.visit(factors[place], sort)

        def likeliest(start: int, sort: str) -> None:
            """Give the sort to the one factor that can take it or, later, to the last that is no usual scalar."""
            unknown = [place for place in range(start, len(factors)) if not sorts[place]]
            fitting = [place for place in unknown if not is_scalar_letter(factors[place])]
            if sort == "matrix":
                fitting = [place for place in fitting if is_capital(factors[place])] or fitting
            fitting = [place for place in fitting if factors[place].kind != "call"] or fitting
            if (len(unknown) == 1 and fitting) or (unknown and self.stage >= (PRODUCTS if fitting else HABITS)):
                assign((fitting or unknown)[-1], sort)

        if "row" in sorts:
            row = len(sorts) - 1 - sorts[::-1].index("row")
            if (
                "vector" not in sorts[row:]
                and want != "row"
                and (want == "number" or sorts.count("vector") < sorts.count("row"))
            ):
                likeliest(row, "vector")
        spare = sorts.count("vector") - sorts.count("row")
        if want == "vector" and spare < 1:
            likeliest(0, "vector")
        elif want == "matrix" and "matrix" not in sorts and "row" not in sorts:
            likeliest(0, "matrix")
        elif "matrix" in sorts and want in (None, "number") and self.stage >= PRODUCTS and not sorts[-1]:
            self.visit(factors[-1], None if is_capital(factors[-1]) or is_scalar_letter(factors[-1]) else "vector")
        shaped = [place for place, sort in enumerate(sorts) if sort not in (None, "number")]
        for place, factor in enumerate(factors):
            if sorts[place]:
                continue
            is_normed = factor.kind == "name" and self.guess_key(factor) in self.normed
            if is_normed and is_capital(factor) and "vector" in sorts[place:]:
                assign(place, "matrix")
                continue
            if shaped and shaped[0] < place < shaped[-1] and is_capital(factor) and sorts[shaped[0]] != "vector":
                assign(place, "matrix")  # Nobody puts a number in the middle of a product of matrices.
                continue
            if not shaped and want == "number" and not (self.stage < PRODUCTS and self.shaped and is_capital(factor)):
                assign(place, "number")
            elif shaped and (place < shaped[-1] or sorts[shaped[-1]] != "vector") and self.stage >= HABITS:
                sorts[place] = self.visit(
                    factor, "matrix" if is_capital(factor) and not is_scalar_letter(factor) else None
                )
        return _sort_of_product(sorts)


def _of_a_normal(name: Node, bracket: Node) -> tuple[Node, ...]:
    r"""The arguments of N(\mu, \Sigma) or N(x \mid \mu, \Sigma)."""
    inside = bracket.args[0]
    if name.text not in (r"\mathcal{N}", "N", r"\mathrm{N}") or inside.kind != "list":
        return ()
    found = tuple(item for part in inside.args for item in items(part))
    return found if len(found) == 2 + (inside.text != ",") and (name.text != "N" or len(found) == 2) else ()


def _sort_of_product(sorts: list[str | None]) -> str | None:
    stack: list[str] = []
    for sort in sorts:
        if sort == "vector" and ("row" in stack or stack == ["vector"]):
            del stack[stack.index("row") if "row" in stack else 0 :]
        elif sort and sort != "number":
            stack.append(sort)
    if not stack:
        return None if None in sorts else "number"
    if stack[-1] == "vector":
        return "vector"
    return None if not sorts[-1] else "row" if stack[0] == "row" else "matrix"
