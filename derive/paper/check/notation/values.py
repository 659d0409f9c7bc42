r"""A function on a finite set is also a vector, and none of its values is larger than its norm \|V\|_\infty."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from derive.paper.check.facts import Fact
from derive.paper.check.instances import occurrences
from derive.paper.check.probability.densities import customary
from derive.readers.latex.syntax.nodes import OF_A_FORMULA
from derive.terms import InputError, Term, make, rebuild

_APPLIED = re.compile(r"(\(#1\)|[^#]+)\(#\d(?:, #\d)*\)")


def _applied(term: Term) -> tuple[object, tuple[Term, ...]] | None:
    """The name of the function, or its formula as in (TV)(s), and the arguments."""
    if term.op == "call" and term.args[0].op == "var":
        return term.args[0].name, term.args[1:]
    if term.op != "opaque" or term.sort != "number" or not (found := _APPLIED.fullmatch(term.name)):
        return None
    return (term.args[0], term.args[1:]) if found[1] == OF_A_FORMULA else (found[1], term.args)


def _value(function: Term, point: tuple[Term, ...], known: Mapping[object, Term]) -> Term:
    """Of a linear combination of functions. `known` has a value of each, at some point."""
    if (example := known.get(function.name if function.op == "var" else function)) is not None:
        arity = len((_applied(example) or ((), ()))[1])
        if arity == len(point):
            return rebuild(example, [*example.args[:-arity], *point])
    if function.op in ("add", "neg"):
        return make(function.op, *(_value(part, point, known) for part in function.args))
    raise InputError("it is not applied to this point")


def below_norms(statement: Term, facts: Sequence[Fact]) -> Iterator[Fact]:
    """For the norms in a step and in these facts, at the points where the step takes one of their functions."""
    terms = [statement, *(fact.term for fact in facts)]
    norms = dict.fromkeys(part for term in terms if term.has("norminf") for part in term.walk() if part.op == "norminf")
    values = [(found, each) for each in dict.fromkeys(occurrences(statement)) if (found := _applied(each.part))]
    known = {function: each.part for (function, _), each in values}
    for norm in norms:
        own = {part.name if part.op == "var" else part for part in norm.walk()}
        for point, binders in dict.fromkeys((point, each.binders) for (name, point), each in values if name in own):
            with suppress(InputError):
                yield customary(make("abs", _value(norm.args[0], point, known)) <= norm, binders)
