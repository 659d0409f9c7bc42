"""The ranges of the operators that take a condition, such as a supremum."""

from derive.terms.binding import at, fresh
from derive.terms.building import ONE, OO, TRUE, join, literal, make, rebuild
from derive.terms.errors import ShapeError
from derive.terms.kinds import INTEGER_KINDS, OUTCOME, kind_of, variable
from derive.terms.operators import OPERATORS, having
from derive.terms.operators.sets import is_finite_set
from derive.terms.tree import ZERO, Kind, Term, number

_OVER_SETS = {"sum": "sum_over", "integral": "integral_over"}


def restricted(op: str, bound: Term, body: Term, condition: Term = TRUE) -> Term:
    """The operator over the values of `bound` that satisfy the condition. A limit that is infinite says nothing."""
    parts = [part for part in condition.flattened("and") if not _is_no_limit(part)]
    return make(op, make("lambda", bound, body), make("lambda", bound, join("and", parts) if parts else TRUE))


def attained(op: str, point: Term, extremum: Term) -> Term:
    """That the point `minimises` or `maximises` the body of a supremum or an infimum over its range."""
    return make(op, *extremum.args, point)


def member_variable(name: str, region: Term, declared: Term | None = None) -> Term:
    """The variable that runs over a set. One that is declared keeps its kind, unless the set is of integers."""
    if is_finite_set(region):
        return variable(name, "integer")
    return declared or variable(name, Kind("vector" if region.dims else "real", region.dims))


def over_set(op: str, bound: Term, body: Term, region: Term) -> Term:
    """A quantifier, a sum, an integral or an extremum over the members of a set."""
    if bound in region.free:
        raise ShapeError(f"{bound} runs over {region}, so it cannot stand in it")
    inside = make("in", bound, region)
    if op in having("quantifier"):
        return make(op, make("lambda", bound, make("implies" if op == "forall" else "and", inside, body)))
    if (op := _OVER_SETS.get(op, op)) not in having("restricted") or op in having("law"):
        raise ShapeError(f"{OPERATORS[op].text} cannot run over a set")
    return restricted(op, bound, body, inside)


def set_range(term: Term) -> tuple[Term, Term, Term] | None:
    """The variable, the body and the set, of what `over_set` could have made."""
    if term.op in having("quantifier"):
        bound, whole = term.args[0].args
        if len(term.args) > 1 or whole.op != ("implies" if term.op == "forall" else "and") or len(whole.args) != 2:
            return None
        inside, body = whole.args
    else:
        bound, body, inside = range_parts(term)
    if inside.op != "in" or inside.args[0] is not bound or bound in (region := inside.args[1]).free:
        return None
    if term.op in having("law"):
        return None
    return (bound, body, region) if bound is member_variable(bound.name, region, bound) else None


def _sides(part: Term) -> tuple[Term, ...]:
    """The smaller and the larger side of an inequality, also of `a - b <= 0`. Any other statement stands for both."""
    if part.op not in having("inequality"):
        return part, part
    small, large = part.args if part.op in ("le", "lt") else part.args[::-1]
    if large is ZERO and small.op == "add" and len(small.args) == 2 and small.args[1].op == "neg":
        return small.args[0], small.args[1].args[0]
    return small, large


def _is_no_limit(part: Term) -> bool:
    low, high = _sides(part)
    return high is OO or low is -OO


def rising_series(term: Term) -> Term:
    """The term with each sum from -oo written in terms of sums to oo. One over all integers needs both its halves.
    A quantifier up to oo becomes one over the natural numbers."""
    if not term.has("oo") or not term.args:
        return term
    term = rebuild(term, [*map(rising_series, term.args)])
    if term.op in having("quantifier") and term.args[2:] == (OO,):
        function, low, _ = term.args
        count = fresh(function.args[0].name, "integer" if low is -OO else "natural", term.free)
        return make(term.op, make("lambda", count, at(function, count if low in (ZERO, -OO) else count + low)))
    if term.op != "sum" or term.args[1] is not -OO:
        return term
    function, _, high = term.args
    mirrored = make("lambda", function.args[0], at(function, -function.args[0]))
    if high is OO:
        return make("sum", function, ZERO, OO) + make("sum", mirrored, ONE, OO)
    return make("sum", mirrored, -high if (last := literal(high)) is None else number(-last), OO)


def between(op: str, function: Term, low: Term, high: Term) -> Term:
    """The operator over the values between two ends, in which the lambda's variable is not bound."""
    bound = function.args[0]
    point = fresh(bound.name, bound.kind, [*low.free, *high.free, *function.free])
    return restricted(op, point, at(function, point), make("and", low <= point, point <= high))


def range_parts(term: Term) -> tuple[Term, Term, Term]:
    """One variable, with the body and the condition at it."""
    bound = term.args[0].args[0]
    point = fresh(bound.name, bound.kind, term.free) if bound in term.free else bound
    return point, at(term.args[0], point), at(term.args[1], point)


def limits_of(term: Term) -> tuple[list[Term], list[Term], list[Term]]:
    """The numbers that the condition puts below the variable, those above it, and its other parts."""
    point, _, condition = range_parts(term)
    found: tuple[list[Term], list[Term], list[Term]] = ([], [], [])
    for part in condition.flattened("and") if condition is not TRUE else ():
        low, high = _sides(part)
        if high is point and point not in low.free:
            found[0].append(low)
        elif low is point and point not in high.free:
            found[1].append(high)
        else:
            found[2].append(part)
    return found


def finite_range(term: Term) -> tuple[Term, Term] | None:
    """Two numbers between which the range lies, if it is of integers and its condition shows them."""
    kind = term.args[0].args[0].kind.name
    if kind not in INTEGER_KINDS or term.op in having("law"):
        return None
    lows, highs, _ = limits_of(term)
    lows += [ZERO] * (kind == "natural")
    return (lows[0], highs[0]) if lows and highs else None


def integer_ends(term: Term) -> tuple[Term, Term] | None:
    """The ends of a range that `between` made."""
    point, ends = term.args[1].args[0], finite_range(term)
    is_plain = (
        ends
        and point.kind.name == "integer"
        and term.args[1].args[1] is make("and", ends[0] <= point, point <= ends[1])
    )
    return ends if is_plain else None


def is_compact(term: Term) -> bool:
    """Whether an extremum is over finitely many values, or is of a piecewise polynomial over a ball. Its body is then
    bounded on the range wherever its other variables are."""
    point, body, condition = range_parts(term)
    if term.op not in having("extremum") or any(free.kind == OUTCOME for free in condition.free):
        return False
    parts = condition.flattened("and")
    is_listed = any(
        part.op == "in" and part.args[0] is point and kind_of(part.args[1]) == "finite set" for part in parts
    )
    if is_listed or finite_range(term):
        return True
    sizes = [low for low, high in map(_sides, parts) if low is not high and point not in high.free]
    is_ball = any(size.op in ("abs", "norm", "norm1", "norminf", "fronorm") and size.args[0] is point for size in sizes)
    return is_ball and all(_is_continuous(part, point) for part in body.walk() if point in part.free)


def _is_continuous(term: Term, point: Term) -> bool:
    """Of its outermost operator, which must also grow like a polynomial."""
    if term.op in ("div", "pow", "sum"):
        is_whole = term.op != "pow" or literal(term.args[1]) in range(1, 100)
        return is_whole and not any(point in arg.free for arg in term.args[1:])
    return term.op in ("var", "lambda", *having("linear", "multilinear", "kinked", "norm"))
