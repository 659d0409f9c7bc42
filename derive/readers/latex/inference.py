r"""Kinds for undeclared names, from their use.

A name in a norm or an inner product is a vector, one under a trace a matrix, one that a sum indexes a family, and one
that occurs under \mathbb E and not beside it is random. Sorts then spread through sums, equations and the arguments of
a function. Plain evidence is taken first and habits of notation last. These are guesses, and each reading lists them.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.readers.latex import vocabulary as known
from derive.readers.latex.phrasing import Chooser, Phraser
from derive.readers.latex.scope import EIGENVALUES, ORDERS_OF_GROWTH, Abbreviation, Guesses, Scope, is_evident_call
from derive.readers.latex.syntax import (
    TRANSPOSES,
    Node,
    Range,
    bound_by,
    bracket_in,
    family,
    is_dots,
    is_plain,
    items,
    key,
    occurs,
    read_range,
    shape,
)
from derive.terms import InputError

AVERAGES = (known.EXPECTATION, r"\operatorname{Var}", r"\operatorname{Cov}")
_OF_MATRICES = (r"\operatorname{Tr}", r"\det", r"\operatorname{rank}")
_FREE_SHAPED = (known.WORDS - {*_OF_MATRICES, *AVERAGES[2:]}) | {r"\partial"}
_SCALAR_LETTERS = re.compile(r"\\(eta|alpha|gamma|lambda|rho|tau|kappa|sigma)|[CLNTnmkt]")
_SHAPES, _NUMBERS, _PRODUCTS, _HABITS = range(4)


def infer(layers: list[list[Node]], scope: Scope) -> None:
    """Fill in the scope's guesses. The first layer is what will be read, and the others only lend it evidence."""
    guesses = scope.guesses
    assert guesses is not None
    for depth, nodes in enumerate(layers):
        seen = guesses if not depth else Guesses()
        for node in nodes:
            _survey(node, seen)
        settled = guesses.called | guesses.bare
        guesses.called |= seen.called - settled
        guesses.bare |= seen.bare - settled
    sorts = _Sorts(scope, guesses)
    phrased = [list(_phrased(nodes, scope)) for nodes in layers]
    trees: list[Node] = []
    for layer in phrased:
        trees += layer
        sorts.spread(trees, (_SHAPES, _NUMBERS))
    if sorts.shaped:
        sorts.spread(trees, (_PRODUCTS, _HABITS))
    for tree in phrased[0]:
        _count(tree, scope, guesses)
    _find_random(phrased[0], scope, guesses)


def _phrased(nodes: list[Node], scope: Scope) -> Iterator[Node]:
    for node in nodes:
        with suppress(InputError):
            yield Phraser(scope, Chooser()).phrase(node)


def _counts(node: Node) -> bool:
    return node.kind == "forall" or (node.kind == "operator" and node.text in (r"\sum", r"\prod"))


def _range(node: Node) -> Range:
    return read_range(node.args[0]) if node.kind in ("forall", "exists") else bound_by(node)


def _survey(root: Node, guesses: Guesses) -> None:
    """Which names are called, which stand alone, and which are indexed by a bound variable."""
    parts = list(root.walk())
    before_bracket, bound = set(), set()
    for node in parts:
        if node.kind == "run":
            for name, item, earlier in zip(node.args, node.args[1:], (node, *node.args), strict=False):
                if name.kind == "name" and bracket_in(item):
                    before_bracket.add(name.start)
                    if is_evident_call(name, item) or earlier.text == r"\nabla":
                        guesses.called.add(key(name))
        elif node.kind == "name" and node.text == "e" and not node.args[0].text and not node.args[1].text:
            guesses.euler |= not re.fullmatch(r"\d*", node.args[2].text)
        elif _counts(node):
            values = _range(node)
            bound |= {key(name) for name in values.variables}
            if values.low or node.kind == "operator":
                guesses.counters |= {key(name) for name in values.variables if values.low or not values.condition}
    transposes = {node.start for node in parts if node.kind in ("label", "word") and node.text == "T"}
    limits = {node.args[1].start for node in parts if node.text in (r"\sum", r"\prod") and node.kind == "operator"}
    for node in parts:
        if node.kind == "name":
            if node.start not in before_bracket and (node.text != "T" or node.start not in transposes - limits):
                guesses.bare.add(key(node))
            pattern, places = family(node)
            if any(occurs(name, place) for name in bound for place in places):
                guesses.families.add(pattern)


def is_member(name: Node, guesses: Guesses, whole: bool = False) -> bool:
    """Whether a name is one of a family, with indices that look like counters."""
    pattern, places = family(name, whole)
    return pattern in guesses.families and all(
        part.text in guesses.counters or re.fullmatch(r"[di-npstJ-NT]|\\ell|\\sigma|\\pi", part.text)
        for place in places
        for part in place.walk()
        if part.kind == "name"
    )


def is_iteration(power: Node) -> bool:
    """Whether a superscript on a vector can count its iterates, as in x^{k+1}."""
    return bool(re.fullmatch(r"[a-zA-Z]([-+]\d)?|[01]", power.text))


def is_shapeless(node: Node) -> bool:
    """Whether a node is opaque and takes its sort from its place, as a tuple or a table does."""
    if node.kind == "bracket":
        return node.args[0].kind == "list" and not node.text.startswith(r"\langle")
    if node.kind in ("apply", "big"):
        return "argm" in node.args[0].text or node.args[0].text in _FREE_SHAPED
    if node.kind == "call":
        return bool(ORDERS_OF_GROWTH.fullmatch(key(node.args[0])))
    return (
        node.kind in ("opaque", "derivative")
        or is_dots(node)
        or (node.kind == "script" and bool(node.args[1].text) and "|" not in node.args[0].text)
    )


def guess_key(name: Node, guesses: Guesses) -> str:
    return family(name)[0] if is_member(name, guesses) else key(name)


def _letter(node: Node) -> str:
    """The letter that a name or a call is built on, without fonts and accents."""
    while node.kind in ("call", "script"):
        node = node.args[0]
    return re.sub(r"\\\w+\{|\}", "", node.text) if node.kind == "name" else ""


def _capital(node: Node) -> bool:
    if node.kind in ("sum", "minus", "bracket", "script"):
        return any(map(_capital, node.args[: 1 if node.kind == "script" else None]))
    return _capital(node.args[-1]) if node.kind == "product" else _letter(node).lstrip("\\")[:1].isupper()


class _Sorts:
    """One pass tells each node what sort its place wants, and returns the sort that it is known to have."""

    def __init__(self, scope: Scope, guesses: Guesses) -> None:
        self.scope = scope
        self.guesses = guesses
        self.stage = _SHAPES
        self.shaped = False

    def spread(self, trees: list[Node], stages: Sequence[int]) -> None:
        for stage in stages:
            self.stage, known_before = stage, -1
            while known_before < len(self.guesses.sorts):
                known_before = len(self.guesses.sorts)
                self.all(trees, None)

    def settle(self, name: str, want: str | None) -> str | None:
        if want in ("vector", "matrix") or (want == "number" and self.stage >= _NUMBERS):
            self.guesses.sorts.setdefault(name, want)
        sort = self.guesses.sorts.get(name)
        self.shaped |= sort not in (None, "number")
        return sort

    def all(self, nodes: Sequence[Node], want: str | None) -> None:
        for node in nodes:
            self.visit(node, want)

    def alike(self, nodes: Sequence[Node], want: str | None) -> str | None:
        sorts = [self.visit(node, want) for node in nodes]
        sort = next((sort for sort in sorts if sort not in (None, "number")), "number" if "number" in sorts else None)
        if sort and sort != want:
            self.all([node for node, own in zip(nodes, sorts, strict=True) if not own], sort)
        return sort

    def visit(self, node: Node, want: str | None) -> str | None:
        if not is_shapeless(node):
            return self.structure(node, want)
        elementwise = node.kind == "opaque" and re.search(r"\\(odot|circ|oslash|pm|mp)\b", node.text)
        sort = self.alike(node.args, want) if elementwise else self.structure(node, want)
        return self.settle(shape(node), sort or want)

    def structure(self, node: Node, want: str | None) -> str | None:
        match node.kind, node.args:
            case "number", _:
                return None if node.text == "0" else "number"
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
                    sort = self.alike(inside.args, None)
                    self.all(
                        inside.args, sort or ("matrix" if all(map(_capital, inside.args)) and self.stage else None)
                    )
                    self.all(inside.args, None if sort or all(map(_capital, inside.args)) else "vector")
                    return "number"
                if node.text in (r"\| \|", "| |"):
                    return self.bars(node, None)
                return self.visit(inside, want if node.text in ("( )", "[ ]", "{ }", r"\{ \}") else "number")
            case "call", (name, bracket):
                return self.call(name, bracket.args[0], want)
            case (("apply" | "big"), (operator, argument)):
                return self.applied(operator, argument, want)
            case "derivative", (body, variable):
                inside, along = self.visit(body, None), self.visit(variable, None)
                return along if along not in (None, "number") else inside if along else None
            case "relation", (left, right, *_):
                self.relation(node.text, left, right)
                return None
            case (("sqrt" | "root" | "binom" | "factorial"), parts):
                self.all(parts, "number")
                return "number"
        self.all(node.args, None)
        return self.visit(node.args[2], want) if node.kind == "integral" else None

    def name(self, node: Node, want: str | None, suffix: str = "") -> str | None:
        self.all(node.args[:2], None)
        term = self.scope.term(key(node, whole=True)) or self.scope.term(key(node))
        sequence = self.scope.term(node.text) if node.args[0].text and not term else None
        if sequence and sequence.sort == "sequence":
            self.shaped |= bool(sequence.dims)
            return "vector" if sequence.dims else "number"
        if term and (term.sort == "function") == bool(suffix):
            self.settle(guess_key(node, self.guesses) + suffix, "number" if suffix else term.sort)
            return "number" if suffix else term.sort
        name = guess_key(node, self.guesses) + suffix
        if name in self.guesses.counters or (name == "e" and self.guesses.euler) or name == r"\pi":
            return "number"
        if (
            node.text.endswith("{1}")
            and (suffix or not node.args[0].args or node.args[0].args[0].kind != "name")
            and (suffix or node.args[0].text)
        ):
            return "number"
        if (
            self.stage >= _NUMBERS
            and not want
            and not suffix
            and "1" not in node.text
            and re.search(r"\\(mathbf|boldsymbol|vec)\{", node.text)
        ):
            want = "matrix" if _capital(node) else "vector"
        if self.stage >= _HABITS and not want and not suffix and name not in self.guesses.sorts:
            want = self.sibling(name)
        return self.settle(name, want)

    def sibling(self, name: str) -> str | None:
        """x_{t+1} is like x_t, and x^* like x; but x_i may be a coordinate of x."""

        def outline(text: str) -> tuple[str, bool]:
            return re.sub(r"\\(hat|tilde|bar)\{|[}']|[_^].*", "", text), "_" in text

        declared = {other: term.sort for other in self.scope.names if (term := self.scope.term(other))}
        sorts = {
            sort
            for other, sort in (self.guesses.sorts | declared).items()
            if "(" not in other[-3:] and outline(other) == outline(name)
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
            transposed = not sort and want != "number" and (not counts or len(_letter(base)) == 1)
        if transposed:
            sort = sort or inner({"row": "vector", "matrix": "matrix", "vector": "row"}.get(want or ""))
            if not sort and power.text != "'":
                sort = inner("matrix" if self.stage >= _NUMBERS else None) if _capital(base) else inner("vector")
            self.shaped |= power.text != "'"
            return {"vector": "row", "row": "vector"}.get(sort or "", sort)
        self.all(power.args, "number")
        literal = re.fullmatch(r"-?(\d|1/2|\\frac\{1\}\{2\})", power.text)
        if want == "vector" and base.kind == "name" and is_iteration(power):
            return inner("vector")
        if sort or want == "matrix":
            return sort or inner("matrix")
        open_question = _capital(base) if literal else base.kind == "name" and is_iteration(power)
        return inner("number" if want == "number" or not open_question else None)

    def bars(self, bracket: Node, below: Node | None) -> str:
        inside, index = bracket.args[0], below.text if below else ""
        if bracket.text == "| |" and (inside.kind, inside.text) != ("bracket", "| |"):
            self.visit(inside, "number" if self.stage >= _PRODUCTS else None)
            return "number"
        inside = inside.args[0] if bracket.text == "| |" else inside
        if (
            below
            and below.args
            and is_plain(weight := below.args[0])
            and re.fullmatch(r"[ABHMPQVW]|\\Sigma|\\Lambda", _letter(weight))
        ):
            if "mathcal" not in weight.text and self.visit(weight, "matrix") == "matrix":
                self.guesses.kinds[key(weight)] = "psd"
        if not self.visit(inside, None):
            of_matrix = index in ("F", "op", "Fro", "Frob")
            self.visit(
                inside, "matrix" if of_matrix else "vector" if self.stage >= _PRODUCTS or not _capital(inside) else None
            )
            self.shaped = True
        return "number"

    def call(self, name: Node, inside: Node, want: str | None) -> str | None:
        arguments = inside.args if inside.kind == "list" else (inside,)
        definition = self.scope.names.get(key(name) + "()")
        if isinstance(definition, Abbreviation):
            for argument, parameter in zip(arguments, definition.parameters, strict=False):
                self.visit(argument, parameter.sort)
            return definition.body.sort
        if key(name) in EIGENVALUES:
            self.all(arguments, "matrix")
            return "number"
        if ORDERS_OF_GROWTH.fullmatch(key(name)):
            self.all(arguments, None)
            return None
        for place, argument in enumerate(arguments):
            slot = f"{guess_key(name, self.guesses)}({place})"
            self.settle(slot, self.visit(argument, self.guesses.sorts.get(slot)))
        sort = self.name(name, want if name.args[2].text == "" else None, "()")
        return sort if not name.args[2].text else None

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
        if name in _OF_MATRICES:
            self.visit(argument, "matrix")
            return "number"
        numeric = name in known.FUNCTIONS or name in known.EXTREMA or name == r"\prod"
        self.visit(argument, "number" if numeric and (name != r"\prod" or want == "number") else None)
        if "diag" in name:
            return want or "matrix"
        return "number" if numeric or name == r"\Pr" else None

    def relation(self, sign: str, left: Node, right: Node) -> None:
        if sign == r"\in" and right.kind == "name" and right.text in (r"\mathbb{R}", r"\mathbb{S}"):
            size = right.args[2].text
            self.all(items(left), "matrix" if r"\times" in size else "vector" if size else "number")
        elif sign == r"\in" and right.kind == "name" and right.text in (r"\mathbb{N}", r"\mathbb{Z}"):
            kind = "natural" if "N" in right.text else "integer"
            self.guesses.kinds |= {key(name): kind for name in items(left) if is_plain(name) and is_plain(right)}
        elif sign in (r"\preceq", r"\succeq", r"\prec", r"\succ"):
            self.all([*items(left), right], "matrix" if _capital(left) or _capital(right) else None)
            self.shaped = True
        elif sign in ("=", ":=", "=:", r"\ne", r"\approx", r"\gets", r"\equiv"):
            self.alike([*items(left), right], None)
        else:
            ordered = (sign in known.ORDERS or sign == r"\gtrsim") and not (is_plain(left) and right.text == "0")
            self.all([*items(left), right], "number" if ordered and "perp" not in sign else None)

    def product(self, factors: list[Node], want: str | None) -> str | None:
        sorts = [self.visit(factor, None) for factor in factors]

        def assign(place: int, sort: str) -> None:
            sorts[place] = self.visit(factors[place], sort)

        def likeliest(start: int, sort: str) -> None:
            """Give the sort to the one factor that can take it or, later, to the last that is no usual scalar."""
            unknown = [place for place in range(start, len(factors)) if not sorts[place]]
            fitting = [place for place in unknown if not _SCALAR_LETTERS.fullmatch(_letter(factors[place]))]
            if sort == "matrix":
                fitting = [place for place in fitting if _capital(factors[place])] or fitting
            fitting = [place for place in fitting if factors[place].kind != "call"] or fitting
            if (len(unknown) == 1 and fitting) or (unknown and self.stage >= (_PRODUCTS if fitting else _HABITS)):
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
        elif "matrix" in sorts and want in (None, "number") and not sorts[-1] and not _capital(factors[-1]):
            if self.stage >= _PRODUCTS and not _SCALAR_LETTERS.fullmatch(_letter(factors[-1])):
                assign(len(sorts) - 1, "vector")
        shaped = [place for place, sort in enumerate(sorts) if sort not in (None, "number")]
        for place, factor in enumerate(factors):
            if sorts[place]:
                continue
            if not shaped and want == "number" and not (self.stage < _PRODUCTS and self.shaped and _capital(factor)):
                assign(place, "number")
            elif (
                shaped and self.stage >= _HABITS and _capital(factor) and not _SCALAR_LETTERS.fullmatch(_letter(factor))
            ):
                if place < shaped[-1] or sorts[shaped[-1]] != "vector":
                    assign(place, "matrix")
        return _sort_of_product(sorts)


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


def _count(tree: Node, scope: Scope, guesses: Guesses) -> None:
    """Indices and the limits of sums are whole numbers."""

    def mark(place: Node, kind: str) -> None:
        if place.kind in ("sum", "minus", "product", "label"):
            for part in place.args:
                mark(part, kind if len(place.args) == 1 or part is place.args[0] else "integer")
        elif is_plain(place):
            guesses.kinds.setdefault(guess_key(place, guesses), kind)

    for node in tree.walk():
        if _counts(node):
            values = _range(node)
            for end, kind in ((values.high or node.args[1], "natural"), (values.low, "integer")):
                if end and values.low:
                    mark(end, kind)
        elif node.kind in ("binom", "factorial"):
            for part in node.args:
                mark(part, "natural")
    for node in tree.walk():
        if node.kind == "name":
            stem = scope.term(node.text)
            if is_member(node, guesses) or (stem and stem.sort == "sequence"):
                for place in family(node)[1]:
                    mark(place, "integer")


def _find_random(trees: list[Node], scope: Scope, guesses: Guesses) -> None:
    def symbols(node: Node, beneath: bool) -> dict[str, Node]:
        """The names in a tree; those under an expectation only if `beneath`."""
        if node.kind == "name":
            name = guess_key(node, guesses)
            return (
                {}
                if name in guesses.kinds or name in guesses.counters
                else {name: node} | symbols(node.args[2], beneath)
            )
        if node.kind == "apply" and node.args[0].text in AVERAGES:
            return symbols(node.args[1], beneath) if beneath else {}
        return {name: part for arg in node.args[node.kind == "call" :] for name, part in symbols(arg, beneath).items()}

    averages = [
        [node for node in tree.walk() if node.kind == "apply" and node.args[0].text in AVERAGES] for tree in trees
    ]
    if not any(averages):
        return
    beside = {name for tree, found in zip(trees, averages, strict=True) if found for name in symbols(tree, False)}
    declared = {
        name for name in scope.names if (term := scope.term(name)) and any("random" in v.kind.name for v in term.free)
    }
    every = [average for found in averages for average in found]
    for average in every:
        guesses.random |= set(symbols(average.args[1], False)) - beside - set(scope.names) - {"e", r"\pi"}
    for average in every:
        inside = symbols(average.args[1], False)
        if not inside.keys() & (guesses.random | declared):
            free = {name: node for name, node in inside.items() if name not in scope.names}
            marked = {name for name, node in free.items() if _capital(node) or r"\hat" in name}
            calls = {guess_key(node.args[0], guesses) + "()" for node in average.walk() if node.kind == "call"}
            guesses.random |= marked or calls or set(free)
    equations = [node for tree in trees for node in tree.walk() if node.kind == "relation" and "=" in node.text]
    for equation in equations * 2:
        for one, other in (equation.args[:2], equation.args[1::-1]):
            if is_plain(one) and symbols(other, False).keys() & (guesses.random | declared):
                guesses.random.add(guess_key(one, guesses))
    subscripts = {average.args[0].args[0].text for average in every}
    if len(subscripts) == 1 and not declared:
        guesses.expectation = subscripts.pop()
