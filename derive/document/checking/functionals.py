"""Opaque sums, integrals and expectations as finite weighted sums, for which there is a theory.

A relation that holds for every finite list of points with nonnegative weights holds for every measure, wherever the
integrals exist: they are limits of such sums. This is used for `=` and `<=` only, since a limit may lose strictness.
"""

import re

from derive.terms import ONE, InputError, Kind, Term, at, fresh, make, rebuild, variable

_SUM = re.compile(r"\\sum_\{#1\}(\^\{#3\})? #2")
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


def _body_place(term: Term) -> int | None:
    if term.op != "opaque":
        return None
    place = 1 if _SUM.fullmatch(term.name) else 0 if _INTEGRAL.fullmatch(term.name) else None
    if place is None or term.args[place].op != "lambda" or term.args[place].args[1].sort == "lambda":
        return None
    return place
