"""What is known of opaque sums, integrals, suprema and expectations, put in terms that have a theory.

A relation that holds for every finite list of points with nonnegative weights holds for every measure, wherever the
integrals exist: they are limits of such sums. This is used for `=` and `<=` only, since a limit may lose strictness.
"""

import re

from derive.terms import ONE, OO, InputError, Kind, Term, at, fresh, join, make, opaque, rebuild, variable

EXISTENCE = opaque(r"\text{the sums and integrals exist}", [], "truth")
_CONTINUOUS = ("eq", "le", "ge", "add", "neg", "mul", "div", "abs", "norm", "inner")
_SUM = re.compile(r"\\sum_\{#1\}(\^\{#3\})? #2")
_HOMOGENEOUS = re.compile(r"\\(sup|inf|max|min)_\{#1\} #2|\\mathbb\{E\}(_\{.*\})?\[#1\]")
_INTEGRAL = re.compile(r"\\i+nt(?![a-z]).*#1 \\,\\mathrm\{d\}#2")


def as_finite_sums(statement: Term) -> Term:
    measures: dict[object, int] = {}

    def visit(term: Term, outer: tuple[Term, ...]) -> Term:
        inside = (*outer, term.args[0]) if term.op == "lambda" else outer
        term = rebuild(term, [visit(arg, inside) for arg in term.args])
        place = _body_place(term)
        if place is None:
            return term
        function, others = term.args[place], term.args[:place] + term.args[place + 1 :]
        bound = function.args[0]
        # The measure may not vary with a variable that is bound outside, as the inner one of a double sum may.
        if bound.sort == "matrix" or any(
            free in outer and free is not bound for other in others for free in other.free
        ):
            return term
        name = f"({measures.setdefault((term.name, others), len(measures) + 1)})"
        counter = fresh(f"k_{{{len(outer)}}}", "integer", function.free)
        points = variable(f"{bound.name}^{{{name}}}", Kind("vector sequence" if bound.dims else "sequence", bound.dims))
        body = at(function, make("index", points, counter))
        if not _SUM.fullmatch(term.name):
            body = make("index", variable(f"w^{{{name}}}", "nonnegative sequence"), counter) * body
        return make("sum", make("lambda", counter, body), ONE, variable(f"N^{{{name}}}", "natural"))

    try:
        return visit(statement, ()) if statement.op in ("eq", "le", "ge") else statement
    except InputError:
        return statement


def truncated(statement: Term) -> Term:
    """Each series cut off at one and the same place. None may stand under a binder: limits do not commute."""
    end = variable("N^{(0)}", "natural")

    def visit(term: Term) -> Term:
        if term.op == "sum" and term.args[2] is OO:
            return make("sum", term.args[0], term.args[1], end)
        return rebuild(term, [visit(arg) for arg in term.args]) if term.op in _CONTINUOUS else term

    cut = visit(statement) if statement.op in ("eq", "le", "ge") else statement
    return statement if OO in cut.walk() else cut


def with_constants_outside(statement: Term) -> Term:
    """Factors such as 1/n moved out of suprema and expectations, so that what is left of two sides can be cancelled.

    Only numerals and counts move: they are not negative, and no binder can hide a dependence on them.
    """
    if statement.op not in ("eq", "le", "ge") or not any(map(_is_homogeneous, statement.walk())):
        return statement
    try:
        return rebuild(statement, [_joined(*_pulled(side, statement.free)) for side in statement.args])
    except InputError:
        return statement


def _is_homogeneous(term: Term) -> bool:
    return term.op == "opaque" and bool(_HOMOGENEOUS.fullmatch(term.name))


def _joined(constants: list[Term], rest: Term) -> Term:
    return join("mul", [*sorted(constants, key=repr), rest])


def _pulled(term: Term, free: tuple[Term, ...]) -> tuple[list[Term], Term]:
    def is_constant(part: Term) -> bool:
        counts = part.op == "var" and part.kind.name == "natural" and part in free
        return counts or part.op == "num" or (part.op in ("mul", "div", "sqrt") and all(map(is_constant, part.args)))

    if term.op == "mul":
        parts = [([arg], ONE) if is_constant(arg) else _pulled(arg, free) for arg in term.args]
        return [each for part in parts for each in part[0]], join("mul", [rest for _, rest in parts if rest is not ONE])
    if term.op == "div" and is_constant(term.args[1]):
        constants, rest = _pulled(term.args[0], free)
        return [*constants, ONE / term.args[1]], rest
    if term.op == "add":
        return [], rebuild(term, [_joined(*_pulled(arg, free)) for arg in term.args])
    if term.op in ("lambda", "expect", "sum", "neg") or _is_homogeneous(term):
        place = int(term.op == "lambda" or (term.op == "opaque" and not term.name.startswith(r"\mathbb")))
        inside = tuple(each for each in free if term.op != "lambda" or each is not term.args[0])
        constants, rest = _pulled(term.args[place], inside)
        return constants, rebuild(term, (*term.args[:place], rest, *term.args[place + 1 :]))
    return [], term


def _body_place(term: Term) -> int | None:
    if term.op != "opaque":
        return None
    place = 1 if _SUM.fullmatch(term.name) else 0 if _INTEGRAL.fullmatch(term.name) else None
    if place is None or term.args[place].op != "lambda" or term.args[place].args[1].sort == "lambda":
        return None
    return place
