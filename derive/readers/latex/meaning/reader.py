"""From a phrased tree to a term, under the kinds of a scope. What has no theory becomes an opaque operator."""

import re
from collections.abc import Sequence

from derive.readers.latex import vocabulary as known
from derive.readers.latex.kinds.guesses import is_shapeless, table_sort
from derive.readers.latex.meaning import (
    applications,
    binders,
    ellipses,
    entries,
    measures,
    norms,
    operators,
    probability,
    sets,
    statements,
)
from derive.readers.latex.meaning.products import Row, Value, as_term, columns, linear, multiply, transposed
from derive.readers.latex.meaning.symbols import Symbols, closed, shaped_like
from derive.readers.latex.syntax.nodes import (
    NOTHING,
    STATEMENTS,
    TRANSPOSES,
    Node,
    is_dots,
    items,
    key,
    over,
    shape,
    slots,
)
from derive.readers.text import read_literal
from derive.terms import ONE, OO, OPERATORS, E, InputError, Term, make, opaque
from derive.terms.building import is_count
from derive.terms.kinds import kind_of

_SIGN_KEEPING = ("num", "add", "mul", "div", "pow", "sqrt")


class Reader(Symbols):
    def value(self, node: Node) -> Value:
        self.spend()
        try:
            value = self.meaning(node)
        except InputError as error:
            if error.offset is not None:
                raise
            raise type(error)(error.cause, node.start) from None
        if self.guesses and isinstance(value, Term) and value.op == "opaque" and value.sort != "truth":
            is_listing = node.kind == "call" or (node.kind == "opaque" and not table_sort(node.text))
            value = ellipses.with_members(value) if is_listing else value
            sort = self.guesses.sorts.get(shape(node)) if is_shapeless(node) or node.kind == "apply" else None
            return self.shaped(value.name, value.args, sort) if sort else value
        return value

    def meaning(self, node: Node) -> Value:
        if node.kind in STATEMENTS:
            return statements.statement(self, node)
        if (found := probability.read(self, node)) is not None:
            return found
        node = measures.with_differentials(self, node)
        match node.kind, node.args:
            case "number", _:
                return read_literal(node.text)
            case "constant", _:
                if node.text.startswith(r"\text") and node.text not in statements.TRUTHS and not self.guesses:
                    raise InputError(f'the words "{node.text[6:-1]}" are not read')
                return statements.TRUTHS.get(node.text, OO if node.text == r"\infty" else opaque(node.text, []))
            case "name", _:
                return self.raised(*self.named(node))
            case (("label" | "word"), _):
                if not node.args:
                    raise InputError(f"the script {node.text} is not read", node.start)
                return self.value(node.args[0])
            case "script", (base, below, above):
                return self.scripted(base, below, above)
            case "sum", terms:
                is_series = any(map(ellipses.is_ellipsis, terms))
                return ellipses.series(self, terms) if is_series else linear("add", self.values(terms))
            case "minus", terms:
                return linear("neg", self.values(terms))
            case "product", parts:
                return self.product(parts)
            case "frac", (top, bottom):
                derived = binders.slashed_derivative(self, top, bottom)
                return linear("div", [self.value(top)], self.term(bottom)) if derived is None else derived
            case "sqrt", (inside,):
                term = self.term(inside)
                return make("msqrt" if term.sort == "matrix" else "sqrt", term)
            case "root", (degree, inside):
                return self.root(self.term(inside), self.term(degree))
            case (("binom" | "factorial"), parts):
                if node.kind == "factorial" and parts[0].kind == "factorial":
                    return opaque("#1!!", [self.term(parts[0].args[0])])
                return make("binomial" if node.kind == "binom" else "factorial", *map(self.term, parts))
            case "bracket", _:
                return self.bracket(node)
            case "list", parts:
                listed = [self.term(part) for part in parts]
                if set(node.text.split()) <= {",", ";"} and all(term.sort == "truth" for term in listed):
                    return statements.together(self, listed)
                return opaque(slots(node), listed)
            case "call", (name, bracket):
                return self.call(name, bracket)
            case "apply", (operator, argument):
                return operators.applied(self, operator, argument)
            case "big", (operator, body):
                return binders.big(self, operator, over("product", [body]) if body.text == "[ ]" else body)
            case "integral", _:
                return binders.integral(self, node)
            case "derivative", (body, variable):
                return binders.derivative(self, body, variable)
            case "opaque", _ if found := sets.declared_region(self, node):
                return found
            case "opaque", parts:
                values = [self.value(part) for part in parts]
                is_sized = not self.guesses or self.guesses.sized_tables or not table_sort(node.text)
                table = entries.of_template(node.text, values, bool(self.guesses)) if is_sized else None
                return table or self.without_theory(node.text, [*map(as_term, values)])
        raise InputError(f"{node.text} lacks an argument", node.start)

    def values(self, nodes: Sequence[Node]) -> list[Value]:
        return [self.counted(node) for node in nodes]

    def counted(self, node: Node) -> Value:
        """The value of a term or a factor. There a statement in square brackets is 1 if it holds, and else 0."""
        value = self.value(node)
        is_iverson = node.text == "[ ]" and isinstance(value, Term) and value.sort == "truth"
        return make("indicator", as_term(value)) if is_iverson else value

    def without_theory(self, template: str, terms: list[Term]) -> Term:
        extremum = {r"#1 \wedge #2": "min", r"#1 \vee #2": "max"}.get(template)
        if extremum and all(term.sort == terms[0].sort for term in terms) and terms[0].sort in ("number", "truth"):
            return make(extremum if terms[0].sort == "number" else "and" if extremum == "min" else "or", *terms)
        if sort := table_sort(template):
            return self.shaped(template, terms, sort)
        if template.startswith((*known.ACCENTS, r"\frac{\partial")):
            terms = closed(terms)
        if template == applications.APPLIED + "#2)" and [term.sort for term in terms] == ["matrix", "vector"]:
            return shaped_like(terms[1], opaque(template, terms))
        like = next((term for term in terms if term.sort in ("vector", "matrix") and "cases" not in template), ONE)
        return shaped_like(like, opaque(template, terms))

    def root(self, inside: Term, degree: Term) -> Term:
        """An odd root is defined for negative numbers too. Where signs are only guessed, that is left aside."""
        odd = degree.op == "num" and degree.value % 2 == 1
        signed = any(part.op not in _SIGN_KEEPING and not _is_unsigned(part) for part in inside.walk())
        if odd and signed and not self.guesses:
            size = make("abs", inside)
            return ((size + inside) / 2) ** (1 / degree) - ((size - inside) / 2) ** (1 / degree)
        return inside ** (1 / degree)

    def product(self, parts: Sequence[Node]) -> Value:
        parts = applications.grouped(self, parts)
        factors = [part for part in parts if part.kind != "sign"]
        if any(map(is_dots, factors)):
            return ellipses.product(self, factors)
        dotted = [
            before.text == r"\cdot"
            for before, part in zip([NOTHING, *parts], parts, strict=False)
            if part.kind != "sign"
        ]
        return multiply([self.counted(factor) for factor in factors], dotted)

    def raised(self, base: Value, power: Node) -> Value:
        if not power.text:
            return base
        shaped = isinstance(base, Row) or base.sort != "number"
        if shaped and (power.text in TRANSPOSES or power.text == "'"):
            return transposed(make("inv", as_term(base)) if power.text[0] == "-" else base)
        if power.text == r"\top" and not self.guesses:
            return base
        base = as_term(base)
        if (
            not power.args
            or power.text in known.MARKS - {r"\infty"}
            or (power.kind == "word" and not self.is_formula(power))
        ):
            if not re.fullmatch(r"[-+*'\w\\ ]+", power.text):
                raise InputError(f"the superscript {power.text} is not read", power.start)
            return opaque(f"#1^{{{power.text}}}", closed([base]) if "'" in power.text else [base], base.sort, base.dims)
        exponent = as_term(self.counted(power.args[0]))
        is_real = exponent.free and not is_count(exponent)
        if (base.sort == "matrix" and is_real) or (base.sort == "vector" and self.guesses):
            return opaque("#1^{#2}", [base, exponent], base.sort, base.dims)
        return make("exp", exponent) if base is E else make("pow", base, exponent)

    def is_formula(self, word: Node) -> bool:
        """Whether letters in a superscript are a product, as in e^{abc}, and no upright word."""
        return word.args[0].kind != "name" or self.scope.declares(key(word.args[0]))

    def scripted(self, base: Node, below: Node, above: Node) -> Value:
        if innermost := _in_three_bars(base):
            return self.raised(self.labelled("|||#1|||", [self.term(innermost)], below, NOTHING), above)
        inside = base.args[0] if base.kind == "bracket" else base
        doubled = base.text == "| |" and (inside.kind, inside.text) == ("bracket", "| |")
        if base.kind == "bracket" and (base.text == r"\| \|" or doubled or (base.text == "| |" and below.text)):
            norm = self.norm(inside.args[0] if doubled else inside, below)
            if (
                norm.op == "weighted_norm"
                and above.text == "2"
                and kind_of(norm.args[0]) in ("psd", "pd", "projection")
            ):
                return make("inner", norm.args[1], norm.args[0] @ norm.args[1])
            return self.raised(norm, above)
        if (part := self.signed_part(base, below, above)) is not None:
            return self.raised(part, above) if below.text else part
        if not below.text:
            return self.raised(self.value(base), above)
        if base.text == "[ ]" and (ends := binders.difference_of_ends(self, inside, below, above)) is not None:
            return ends
        term = as_term(self.value(base))
        if term.sort == "sequence":
            return self.raised(make("index", term, self.term(below)), above)
        if base.text in ("( )", "[ ]", "{ }") and base.args[0].kind != "list" and (found := self.entry(term, below)):
            return self.raised(found, above)
        if base.text == r"\{ \}" or (base.text == "( )" and below.args and below.args[0].kind == "relation"):
            return self.labelled("#1", closed([term]), below, above)
        if base.text == "[ ]" and above.text and term.sort == "number":
            return self.labelled("[#1]", closed([term]), below, above)
        if base.text == r"\langle \rangle" and term.op == "inner":
            usual = ("F", "HS") if term.args[0].sort == "matrix" else ("2",)
            if below.text in usual:
                return self.raised(term, above)
        template = base.text.replace(" ", " #1 ") if base.text == r"\langle \rangle" else "#1"
        return self.raised(self.labelled(template, [term], below, NOTHING), above)

    def signed_part(self, base: Node, below: Node, above: Node) -> Term | None:
        """The positive or negative part of a number. Authors differ on the sign of the latter."""
        sign = below.text or above.text
        if base.kind != "bracket" or base.text not in ("( )", "[ ]") or sign not in ("+", "-"):
            return None
        term = as_term(self.value(base))
        # A capital that is only guessed to be a number may be a matrix, and the mark then its pseudo-inverse.
        # Above a constant, it is the side of a limit.
        doubtful = not term.free or any(free.name in self.inferred and not free.name.islower() for free in term.free)
        if term.sort != "number" or base.args[0].kind == "list" or (doubtful and not below.text):
            return None
        if sign == "+":
            return make("max", term, 0)
        negative = self.choose("negative part", ["a negative part is at least 0", "a negative part is at most 0"])
        return make("min", term, 0) if negative else make("max", -term, 0)

    def norm(self, inside: Node, below: Node) -> Term:
        (term,) = [self.shaped(r"\cdot", [], "vector")] if inside.text == r"\cdot" else columns([self.value(inside)])
        return norms.norm(self, term, below)

    def bracket(self, node: Node) -> Value:
        if _in_three_bars(node):
            return self.scripted(node, NOTHING, NOTHING)
        inside, (opening, closing) = node.args[0], node.text.split()
        if opening == r"\|" or (opening == "|" and (inside.kind, inside.text) == ("bracket", "| |")):
            return self.norm(inside if opening == r"\|" else inside.args[0], NOTHING)
        if inside.kind == "list":
            terms = [self.term(part) for part in inside.args]
            if opening == r"\langle" and len(terms) == 2 and inside.text == ",":
                return make("mul" if terms[0].sort == terms[1].sort == "number" else "inner", *terms)
            if opening == "(" and all(term.sort == "truth" for term in terms):
                return make("and", *terms)
            builder = opening == r"\{" and items(inside) != inside.args
            return opaque(f"{opening} {slots(inside, builder)} {closing}", closed(terms) if builder else terms)
        if opening == "|" and (count := sets.size(self, inside)) is not None:
            return count
        value = self.value(inside)
        if opening in ("(", "[", "{") or (
            opening == r"\{" and inside.kind in ("sum", "minus", "product", "frac", "big")
        ):
            return value
        (term,) = columns([value])
        op = {"|": "abs", r"\lfloor": "floor", r"\lceil": "ceiling"}.get(opening)
        if op == "abs" and term.sort == "vector":
            return make("norm", term)
        is_determinant = not self.guesses or self.guesses.determinants or term.op == "blocks"
        if op == "abs" and term.sort == "matrix" and term.dims[0] is term.dims[1] and is_determinant:
            return make("det", term)
        if op and term.sort == "number":
            return make(op, term)
        return opaque(f"{opening} #1 " + closing.replace(r"\right.", ""), [term])

    def call(self, name: Node, bracket: Node) -> Value:
        inside, spelling = bracket.args[0], key(name)
        arguments = [self.term(part) for part in (inside.args if inside.kind == "list" else (inside,))]
        power = name.args[2]
        if (chosen := self.scope.term(spelling)) is not None and chosen.sort == "norm":
            return self.raised(make("any_norm", chosen, *arguments), power)
        if not self.scope.declares(spelling):
            if found := sets.projection(self, name, arguments) or norms.divergence(self, name, arguments):
                return found
            found = None if self.depends(name) else entries.letter(spelling, arguments, inside.text, bool(self.guesses))
            if found and (not power.text or power.text.isdigit()):
                return self.raised(found, power)
            if spelling in known.EIGENVALUES and len(arguments) == 1:
                return self.raised(make(known.EIGENVALUES[spelling], *arguments), power)
            # In a paper, where kinds are guessed, the letter is as likely to name some other function.
            if spelling == OPERATORS["gamma"].latex[0] and len(arguments) == 1 and not self.guesses:
                return self.raised(make("gamma", *arguments), power)
            if known.ORDERS_OF_GROWTH.fullmatch(spelling) and len(arguments) == 1 and not self.depends(name):
                return self.raised(opaque(spelling.replace(r"\mathcal{O}", "O") + "(#1)", arguments), power)
        opening, closing = bracket.text.split()
        template = f"{opening}{slots(inside) if inside.kind == 'list' else '#1'}{closing}"
        if power.text and (not power.text.isdigit() or self.has_a_label_above(name)):
            return self.called(name, template, arguments, whole=True)
        return self.raised(self.called(name, template, arguments), power)


def _in_three_bars(node: Node) -> Node | None:
    """What a norm that is drawn with three bars holds. Authors mean various norms by it."""
    for _ in range(3):
        if (node.kind, node.text) != ("bracket", "| |"):
            return None
        node = node.args[0]
    return node


def _is_unsigned(term: Term) -> bool:
    return term.op == "var" and term.kind.name in ("positive", "nonnegative", "natural", "dimension")
