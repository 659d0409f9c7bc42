"""Named operators at their arguments: elementary functions, extrema of a list, traces, expectations."""

from derive.readers.latex import vocabulary as known
from derive.readers.latex.meaning import binders, entries, ranges, sets
from derive.readers.latex.meaning.products import Value, linear
from derive.readers.latex.meaning.symbols import Symbols, closed, shaped_like
from derive.readers.latex.syntax.nodes import Node, items, slots
from derive.terms import OPERATORS, RANDOM_KINDS, Term, join, make

_MOMENTS = {(r"\operatorname{Var}", 1): "variance", (r"\operatorname{Cov}", 2): "cov"}
_RECIPROCALS = {r"\sec": "cos", r"\csc": "sin", r"\coth": "tanh"}


def applied(reader: Symbols, operator: Node, argument: Node) -> Value:
    name, (below, above) = operator.text, operator.args
    if name in (r"\nabla", r"\partial"):
        return binders.gradient(reader, operator, argument)
    if name == r"\rvert":
        return binders.evaluated(reader, operator, argument)
    if name == r"\#" and (count := sets.size(reader, argument)) is not None:
        return count
    bracketed = argument.kind == "bracket" and argument.text in ("( )", "[ ]", r"\{ \}")
    inside = argument.args[0] if bracketed else argument
    listed = inside.kind == "list"
    usual = below.text == (reader.guesses.expectation if reader.guesses and name in (*known.AVERAGES, r"\Pr") else "")
    if name == known.EXPECTATION and not listed and not above.text:
        if found := ranges.under_law(reader, below, inside, usual):
            return found
        if usual:
            return linear("expect", [reader.value(inside)])
    with reader.event(name == r"\Pr"):
        terms = [reader.term(part) for part in (inside.args if listed else (inside,))]
    is_bare = not below.text and (not above.text or above.text.isdigit())
    if is_bare and (found := entries.word(name, terms, inside.text)):
        return reader.raised(found, above)
    if (not listed or items(inside) == inside.args) and (not above.text or above.text.isdigit()):
        if name == r"\log" and below.text and [term.sort for term in terms] == ["number"]:
            return reader.raised(make("log", *terms) / make("log", reader.term(below)), above)
        if usual and (result := _with_theory(reader, name, terms)) is not None:
            return reader.raised(result, above)
    extremum = name in known.EXTREMA
    opening, closing = (r"\{", r"\}") if extremum else "[]" if name == known.EXPECTATION else "()"
    tail = opening + (slots(inside, extremum) if listed else "#1") + closing
    term = reader.labelled(name, closed(terms) if extremum else terms, below, above, tail)
    return shaped_like(terms[0], term) if name == known.EXPECTATION else term


def _with_theory(reader: Symbols, name: str, terms: list[Term]) -> Term | None:
    sorts = {term.sort for term in terms}
    if name in (r"\min", r"\inf", r"\max", r"\sup"):
        complete = len(terms) > 1 and not any(term.op == "opaque" and term.name == r"\dots" for term in terms)
        return make("min" if "in" in name else "max", *terms) if complete and sorts == {"number"} else None
    if name in known.FUNCTIONS and (sorts == {"number"} or not reader.guesses):
        if name == r"\cot":
            return make("cos", *terms) / make("sin", *terms)
        if name in _RECIPROCALS:
            return 1 / make(_RECIPROCALS[name], *terms)
        return make(known.FUNCTIONS[name], *terms) if known.FUNCTIONS[name] else None
    if name == r"\operatorname{Tr}" and sorts == {"matrix"}:
        return make("trace", *terms)
    if name == r"\operatorname{Tr}" and [term.op for term in terms] == ["inner"]:
        return terms[0]  # It is a matrix with one entry.
    if name == r"\Pr" and sorts == {"truth"}:
        return make("prob" if any(term.has(*RANDOM_KINDS) for term in terms) else "chance", join("and", terms))
    if name == OPERATORS["finite"].latex[0] and len(terms) == 1:
        return make("finite", *terms)
    if name in (r"\operatorname{Var}", r"\operatorname{Cov}") and sorts == {"vector"} and len(terms) <= 2:
        one, other = (term - make("expect", term) for term in (terms[0], terms[-1]))
        return make("expect", make("outer", one, other)) if "Cov" in name or reader.guesses else None
    moment = _MOMENTS.get((name, len(terms)))
    return make(moment, *terms) if moment and sorts == {"number"} else None
