"""Terms as LaTeX, the way an author would type them. The tree is printed as it is, with definitions folded.

Whatever is written here has one reading, and that reading is the same term up to the association of sums, products
and conjunctions, the place of signs and of scalar factors in a product, and the spelling of fractions and of `exp`.
So a sum that something follows is bracketed, and so is a squared expectation. It needs amsmath and amssymb.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from derive.terms import DIMENSION, OO, OPERATORS, Term, having, join, literal, make
from derive.terms.identities import with_size_written
from derive.terms.kinds import is_same_symbol
from derive.terms.operators.entries import rows_of
from derive.terms.operators.ranges import MEMBERS, UNDER_MEASURE, UNSTATED
from derive.terms.ranges import integer_ends, range_parts, set_range
from derive.terms.spelling import escape, latex_name

__all__ = ["RELATION_SIGNS", "escape", "to_latex"]

_COMMANDS = {op: "".join(row.latex[:1]) for op, row in OPERATORS.items()}
RELATION_SIGNS = {op: _COMMANDS[op] for op in (*having("relation", "infix", "set_relation"), "distributed")}
_CONSTANTS = {
    "pi": r"\pi", "e": r"\mathrm{e}", "oo": r"\infty", "zero": "0", "true": r"\text{true}", "false": r"\text{false}",
}  # fmt: skip
_LOGIC, _RELATION, _SUM, _PRODUCT, _FACTOR, _BASE = range(6)


class _Text(NamedTuple):
    latex: str
    level: int
    """How tightly it holds together. A factor may stand in a product, and a base may also take a superscript."""
    open: bool = False
    """It ends in an operator, such as a sum, that would take in what follows."""


def to_latex(term: Term) -> str:
    return _Writer({latex_name(free.name) for free in term.free}).write(term).latex


def _fenced(opening: str, inside: str, closing: str) -> str:
    nested_bars = "|" in opening and "|" in inside
    if nested_bars or re.search(r"\\(frac|sum|prod|int|binom|left)(?![a-z])", inside):
        opening, closing = rf"\left{opening}", rf"\right{closing}"
    return f"{opening}{' ' * opening[-1].isalpha()}{inside}{closing}"


def _script(inside: str) -> str:
    return inside if len(inside) == 1 else f"{{{inside}}}"


def _name(name: str) -> _Text:
    latex = latex_name(name)
    return _Text(latex, _FACTOR if re.search(r"[\^']", latex) else _BASE)


class _Writer:
    def __init__(self, names: set[str]) -> None:
        self.names = names

    def within(self, term: Term, level: int, closed: bool = False) -> _Text:
        text = self.write(term)
        if text.level < level or (closed and text.open):
            return _Text(_fenced("(", text.latex, ")"), _BASE)
        return text

    def listed(self, terms: Sequence[Term]) -> str:
        return ", ".join(self.write(term).latex for term in terms)

    def small(self, term: Term) -> str:
        """An exponent or a limit, where a fraction of integers is written with a slash."""
        match term:
            case Term("num"):
                return str(term.value)
            case Term("neg", (Term("num" | "div") as arg,)) if (literal(arg) or 0) > 0:
                return "-" + self.small(arg)
            case Term("div", (Term("num" | "var") as top, Term("num" | "var") as bottom)):
                if all(self.write(part).level >= _BASE for part in term.args):
                    return f"{self.write(top).latex}/{self.write(bottom).latex}"
        return self.write(term).latex

    def write(self, term: Term) -> _Text:
        term = with_size_written(term, lambda size: f"I_{{{self.write(size).latex}}}")
        if term.op == "opaque" and "#" in term.name:
            return self.template(term)
        if term.op == "two_sided":
            return self.binder(term.args[0], side="")
        if term.args and term.args[0].op == "lambda" and term.op != "opaque":
            return self.binder(term)
        if term.sort == "truth" and term.args and term.op not in ("named", "opaque", "index"):
            return self.statement(term)
        match term.op, term.args:
            case "num", _:
                top, bottom = abs(term.value.numerator), term.value.denominator
                text = _Text(str(top), _BASE) if bottom == 1 else _Text(rf"\frac{{{top}}}{{{bottom}}}", _FACTOR)
                return text if term.value >= 0 else _Text("-" + text.latex, _SUM)
            case ("var", _) | ("named", (_,)):
                return _name(term.name)
            case "opaque", _ if term.name == MEMBERS:
                return _Text(r"\dots", _BASE)
            case "opaque", hidden if all(arg.op == "var" and arg.name.startswith("(") for arg in hidden):
                return _Text(term.name, _FACTOR)
            case "named", (_, member) if term.sort == "truth":
                return _Text(rf"{self.listed([member])} \in {latex_name(term.name)}", _RELATION)
            case ("named", (_, *args)) | ("opaque", (*args,)):
                return _Text(latex_name(term.name) + _fenced("(", self.listed(args), ")"), _BASE)
            case "identity", _:
                return _Text(r"\mathrm{Id}" if "I" in self.names else "I", _BASE)
            case op, ():
                return _Text(_COMMANDS.get(op) or _CONSTANTS[op], _BASE)
            case "add", terms:
                return self.sum(terms)
            case "neg", (arg,):
                text = self.within(arg, _PRODUCT)
                return _Text("-" + text.latex, _SUM, text.open)
            case (("mul" | "matmul"), _):
                return self.product(term)
            case "lambda", (bound, body):
                return _Text(rf"{self.write(bound).latex} \mapsto {self.write(body).latex}", _RELATION)
        return self.operator(term)

    def sum(self, terms: Sequence[Term]) -> _Text:
        parts: list[str] = []
        last = _Text("", _SUM)
        for term in reversed(terms):
            sign, arg = ("- ", term.args[0]) if term.op == "neg" else ("+ ", term)
            ends_a_summand = not parts or parts[0][2:].startswith(r"\sum")
            text = self.within(arg, _SUM if sign == "+ " else _PRODUCT, closed=not ends_a_summand)
            if text.latex.startswith("-"):
                sign, text = "- ", text._replace(latex=text.latex[1:])
            last = last if parts else text
            parts.insert(0, sign + text.latex)
        parts[0] = parts[0][0].strip("+") + parts[0][2:]
        return _Text(" ".join(parts), _SUM, last.open)

    def product(self, term: Term) -> _Text:
        factors = term.flattened("mul", "matmul")
        negative = factors[0].op == "neg" or (factors[0].op == "num" and factors[0].value < 0)
        latex, text = "", _Text("", _FACTOR)
        for place, factor in enumerate(factors):
            alone = (
                factor.op in ("outer", "neg")
                and factor.sort == "matrix"
                and sum(other.sort != "number" for other in factors) > 1
            )
            level = _BASE if alone else _SUM if negative and not place else _PRODUCT
            text = self.within(factor, level, closed=place < len(factors) - 1)
            if place:
                before = factors[place - 1]
                numerals = re.match(r"\d", text.latex) or (latex[-1].isdigit() and re.match(r"\\frac{\d+}", text.latex))
                call = before.op in ("named", "opaque") and re.match(r"(\\left)?\(", text.latex)
                latex += r" \cdot " if numerals or call else " "
            latex += text.latex
        return _Text(latex, _SUM if negative else _PRODUCT, text.open)

    def operator(self, term: Term) -> _Text:
        op, (first, *rest) = term.op, term.args
        if op in having("postfix"):
            return _Text(self.within(first, _BASE).latex + _COMMANDS[op], _FACTOR)
        match op:
            case "pow" | "matrix_power":
                return _Text(f"{self.within(first, _BASE).latex}^{_script(self.small(rest[0]))}", _FACTOR)
            case "ones":
                size = "" if term.dims[0] is DIMENSION else f"_{_script(self.small(term.dims[0]))}"
                return _Text(_COMMANDS[op] + size, _BASE)
            case "entry":
                whole = self.write(first).latex
                whole = whole if first.op == "var" and not re.search(r"[_^']", whole) else _fenced("(", whole, ")")
                return _Text(f"{whole}_{_script(','.join(map(self.small, rest)))}", _BASE)
            case "stacked" | "blocks":
                rows = rows_of(term.args) if op == "blocks" else [[part] for part in term.args]
                cells = r" \\ ".join(" & ".join(self.write(cell).latex for cell in row) for row in rows)
                return _Text(rf"\begin{{pmatrix}} {cells} \end{{pmatrix}}", _BASE)
            case "hadamard":
                sides = (self.within(side, _FACTOR, closed=True).latex for side in term.args)
                return _Text(_fenced("(", f" {_COMMANDS[op]} ".join(sides), ")"), _BASE)
            case "kl":
                sides = (self.write(side).latex for side in term.args)
                return _Text(_COMMANDS[op] + _fenced("(", r" \,\|\, ".join(sides), ")"), _FACTOR)
            case "outer":
                return _Text(rf"{self.within(first, _BASE).latex} {self.within(rest[0], _BASE).latex}^\top", _PRODUCT)
            case "p_norm" | "weighted_norm" | "any_norm" | "dual":
                which = self.small(first) + ",*" * (op == "dual")
                which = {r"\|\cdot\|": "", r"\|\cdot\|,*": "*"}.get(which, which)
                return _Text(_fenced(r"\|", self.write(rest[0]).latex, r"\|") + f"_{{{which}}}" * bool(which), _BASE)
            case "bregman" | "proj":
                head = "D" if op == "bregman" else r"\Pi"
                return _Text(f"{head}_{{{self.write(first).latex}}}" + _fenced("(", self.listed(rest), ")"), _BASE)
            case "integers":
                return _Text(rf"\{{{self.write(first).latex}, \dots, {self.write(rest[0]).latex}\}}", _BASE)
            case _ if op in having("set_algebra"):
                return _Text(f" {_COMMANDS[op]} ".join(self.within(arg, _PRODUCT).latex for arg in term.args), _SUM)
            case _ if op in having("conditional"):
                inside = rf"{self.listed(term.args[:-1])} \mid {self.write(term.args[-1]).latex}"
                return _Text(_COMMANDS[op] + _fenced(OPERATORS[op].fences[0], inside, OPERATORS[op].fences[1]), _FACTOR)
            case "call" | "call_several" | "grad":
                latex = self.write(first).latex + _fenced("(", self.listed(rest), ")")
                return _Text(rf"\nabla {latex}", _FACTOR) if op == "grad" else _Text(latex, _BASE)
            case "index":
                name, place = self.write(first), self.small(rest[0])
                if r"\cdot" in name.latex:
                    return name._replace(latex=name.latex.replace(r"\cdot", place, 1))
                stem = f"{{{name.latex}}}" if "_" in name.latex else name.latex
                return name._replace(latex=f"{stem}_{_script(place)}")
        command, (opening, closing) = _COMMANDS[op], OPERATORS[op].fences
        if opening == "{":
            return _Text(command + "".join(f"{{{self.write(arg).latex}}}" for arg in term.args), _FACTOR)
        return _Text(command + _fenced(opening, self.listed(term.args), closing), _FACTOR if command else _BASE)

    def binder(self, term: Term, side: str = "^+") -> _Text:
        if term.op in having("restricted"):
            return self.over_range(term)
        if term.op in having("optimal"):
            extremum = self.over_range(make("inf" if term.op == "minimises" else "sup", *term.args[:2]), attained=True)
            return _Text(rf"{self.write(term.args[2]).latex} \in {extremum.latex}", _RELATION)
        (bound, body), ends = term.args[0].args, [self.small(end) for end in term.args[1:]]
        name = self.write(bound).latex
        self.names.add(name)
        match term.op:
            case "forall" | "for_some":
                span = rf" \in \{{{ends[0]}, \dots, {ends[1]}\}}" if ends else ""
                if found := set_range(term):
                    body, span = found[1], rf" \in {self.write(found[2]).latex}"
                return _Text(rf"{_COMMANDS[term.op]} {name}{span}\colon {self.write(body).latex}", _LOGIC)
            case "integral":
                inside = self.within(body, _PRODUCT, closed=True).latex
                return _Text(rf"\int_{_script(ends[0])}^{_script(ends[1])} {inside} \,\mathrm{{d}}{name}", _PRODUCT)
            case "diff" | "gradient":
                head = rf"\nabla_{{{name}}}" if bound.dims else rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{name}}}"
                latex = head + _fenced("(", self.write(body).latex, ")")
                moved = rf"\left(\left.{latex}\right|_{{{name}={ends[0]}}}\right)"
                return _Text(latex if is_same_symbol(bound, term.args[1]) else moved, _FACTOR)
            case "limit":
                point = term.args[1]
                infinite = point is OO or (point.op == "neg" and point.args[0] is OO)
                approach = ends[0] if infinite or not side else self.within(point, _BASE).latex + side
                head = rf"\lim_{{{name} \to {approach}}}"
            case _:
                head = f"{_COMMANDS[term.op]}_{{{name}={ends[0]}}}^{_script(ends[1])}"
        # A factor that is free of the index would be read as standing outside the operator.
        last = body.flattened("mul", "matmul")[-1]
        apart = last is not body and bound not in last.free and (term.op == "product" or self.write(last).open)
        return _Text(f"{head} {self.within(body, _BASE if apart else _PRODUCT).latex}", _PRODUCT, True)

    def over_region(self, command: str, name: str, body: Term, condition: Term) -> _Text:
        first, *rest = condition.flattened("and")
        differential = rf"\mathrm{{d}}{name}"
        if first.op == "opaque" and first.name == UNDER_MEASURE:
            differential = differential.join(self.write(first.args[1]).latex.rsplit(r"\cdot", 1))
        elif first.op != "opaque" or first.name != UNSTATED:
            rest = [condition]
        region = f"_{{{self.write(join('and', rest)).latex}}}" if rest else ""
        return _Text(rf"{command}{region} {self.within(body, _PRODUCT, closed=True).latex} \,{differential}", _PRODUCT)

    def over_range(self, term: Term, attained: bool = False) -> _Text:
        (bound, body, condition), ends = range_parts(term), integer_ends(term)
        name, command, below = self.write(bound).latex, _COMMANDS[term.op], self.write(condition).latex
        self.names.add(name)
        if term.op in having("law"):
            return _Text(rf"{command}_{{{name} \sim {below}}}" + _fenced("[", self.write(body).latex, "]"), _FACTOR)
        if term.op == "integral_over":
            return self.over_region(command, name, body, condition)
        is_finite = ends is not None and term.op in having("extremum")
        command = OPERATORS[term.op].latex[1] if is_finite or attained else command
        command = rf"\operatorname{{arg{command[1:]}}}" if attained else command
        if ends and is_finite:
            below = rf"{self.small(ends[0])} \le {name} \le {self.small(ends[1])}"
        elif condition.op == "true":
            below = name
        elif not (
            condition.op in (*RELATION_SIGNS, "opaque") and condition.op != "eq" and condition.args[:1] == (bound,)
        ):
            below = f"{name} : {below}"
        return _Text(f"{command}_{{{below}}} {self.within(body, _PRODUCT).latex}", _PRODUCT, True)

    def statement(self, term: Term) -> _Text:
        op, args = term.op, term.args
        if op == "independent" and len(args) == 1:
            return _Text(rf"{self.write(args[0]).latex} \text{{ are independent}}", _RELATION)
        if op == "independent":
            left, right = (self.within(arg, _SUM).latex for arg in args)
            return _Text(f"{left} {RELATION_SIGNS[op]} {right}", _RELATION)
        if op in RELATION_SIGNS:
            return _Text(f"{self.write(args[0]).latex} {self.link(term)}", _RELATION)
        if op == "sub_gaussian":
            proxy = _fenced("(", self.write(args[1]).latex, ")")
            return _Text(rf"{self.write(args[0]).latex} \sim {_COMMANDS[op]}{proxy}", _RELATION)
        if op in (*having("property", "property_wrt"), "measurable"):
            constant = self.within(args[1], _PRODUCT, closed=True).latex
            words = (
                f"{_COMMANDS[op][:-1]} with respect to }} {self.write(args[2]).latex}" if args[2:] else _COMMANDS[op]
            )
            return _Text(rf"{self.write(args[0]).latex} \text{{ is }} {constant}{words}", _RELATION)
        if op == "subgradient":
            return _Text(
                rf"{self.write(args[0]).latex} \in \partial {self.write(make('call', *args[1:])).latex}", _RELATION
            )
        if op in having("postfix"):
            return _Text(f"{self.write(args[0]).latex} {_COMMANDS[op]}", _RELATION)
        if op == "not" or op not in having("connective"):
            return self.operator(term)._replace(level=_RELATION)
        chained = all(arg.op in RELATION_SIGNS for arg in args)
        if op == "and" and chained and all(left.args[1] is right.args[0] for left, right in pairwise(args)):
            return _Text(" ".join([self.write(args[0].args[0]).latex, *map(self.link, args)]), _RELATION)
        return _Text(f" {_COMMANDS[op]} ".join(self.within(arg, _RELATION).latex for arg in args), _LOGIC)

    def link(self, relation: Term) -> str:
        fixed = f"_{{{self.listed(relation.args[2:])}}}" if relation.args[2:] else ""
        return f"{RELATION_SIGNS[relation.op]}{fixed} {self.write(relation.args[1]).latex}"

    def template(self, term: Term) -> _Text:
        """An operator with no theory is named by its own LaTeX, with #1, #2, ... for its arguments."""

        def fill(slot: re.Match[str]) -> str:
            arg = term.args[int(slot[1]) - 1]
            while arg.op == "lambda":
                arg = arg.args[1]
            before, after = term.name[: slot.start()].rstrip(), term.name[slot.end() :].lstrip()
            enclosed = re.search(r"([(\[{,;:|&]|\\\\|\\langle|\\mid)$", before) and not re.match(r"$|[#_^]", after)
            free = enclosed or term.sort == "truth"
            level = _LOGIC if free else _BASE if after[:1] in ("_", "^") else _PRODUCT
            latex = self.within(arg, level, closed=bool(after) and not free).latex
            return f"{{{latex}}}" if after.startswith("_") and "_" in latex else latex

        latex = re.sub(r"#(\d+)", fill, term.name)
        if term.sort == "truth":
            return _Text(latex, _RELATION)
        infix, prefix = re.match(r"#\d+ ", term.name), re.search(r"#\d+$", term.name)
        return _Text(latex, _SUM if infix else _PRODUCT if prefix else _FACTOR, bool(prefix))
