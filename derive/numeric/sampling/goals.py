"""What to steer a point towards: conditions under which a statement is false, or undefined."""

from collections.abc import Iterator
from itertools import islice, product

from derive.numeric.evaluation.compiler import is_random
from derive.terms import Term, having, literal, make

Way = tuple[Term, ...]
_OPPOSITES = {"le": "gt", "lt": "ge", "ge": "lt", "gt": "le", "eq": "ne", "ne": "eq"}
_MOST_WAYS = 16


def ways(term: Term, truth: bool) -> list[Way]:
    """Conjunctions, each enough for the statement to have that truth value."""
    op, args = term.op, term.args
    if op == "not":
        return ways(args[0], not truth)
    if op == "iff":
        return _all([ways(args[0], True), ways(args[1], truth)]) + _all(
            [ways(args[0], False), ways(args[1], not truth)]
        )
    if op in ("and", "or", "implies"):
        parts = [ways(arg, truth != (op == "implies" and place == 0)) for place, arg in enumerate(args)]
        return _all(parts) if truth == (op == "and") else [way for part in parts for way in part][:_MOST_WAYS]
    if truth:
        return [(term,)]
    if op == "forall" and len(args) == 1:
        return ways(args[0].args[1], False)
    if op in _OPPOSITES and not is_random(term):
        return [(Term(_OPPOSITES[op], args, None, "truth", ()),)]
    return [(make("not", term),)]


def weakened(way: Way) -> Way:
    """The way with its last goal met by a tie too. A claim that is false by a hair is tight, as far as floats see."""
    op = {"lt": "le", "gt": "ge"}.get(way[-1].op)
    return (*way[:-1], make(op, *way[-1].args)) if op else way


def _all(parts: list[list[Way]]) -> list[Way]:
    return [sum(choice, ()) for choice in islice(product(*parts), _MOST_WAYS)]


def hazards(statement: Term) -> list[Way]:
    """For each operator with a domain, what puts its argument outside."""
    free = set(statement.free)
    found = [hazard for term in statement.walk() for hazard in _hazards(term)]
    return [(hazard,) for hazard in dict.fromkeys(found) if hazard.free and free.issuperset(hazard.free)]


def _hazards(term: Term) -> Iterator[Term]:
    match term.op, term.args:
        case "div", (_, bottom):
            yield from _zeros(bottom)
        case "log", (x,):
            yield x < 0
            yield from _zeros(x)
        case (("sqrt" | "factorial"), (x,)):
            yield x < 0
        case "tan", (x,):
            yield make("eq", make("cos", x), 0)
        case "pow", (base, exponent):
            power = literal(exponent)
            if power is None or power.denominator > 1:
                yield base < 0
            if power is None or power < 0:
                yield from _zeros(base)
        case "inv", (matrix,):
            yield make("lambda_min", make("transpose", matrix) @ matrix) <= 0
        case "diff", (function, point) if point is function.args[0]:
            for part in function.walk():
                if part.op in ("abs", "sqrt"):
                    yield from _zeros(part.args[0])
                elif part.op in having("extreme") and len(part.args) > 1:
                    yield make("eq", *part.args[:2])


def _zeros(term: Term) -> Iterator[Term]:
    """Equations that make a term zero, with simple roots where its own are multiple."""
    if term.op in ("mul", "div", "pow", "neg", "abs", "sqrt", *having("norm")):
        for arg in term.args if term.op == "mul" else term.args[:1]:
            yield from _zeros(arg)
    else:
        yield make("eq", term, 0)
