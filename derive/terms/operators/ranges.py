"""Operators over all the values of a kind that satisfy a condition: extrema, and integrals against a measure.

Each takes two lambdas of one kind of variable: the body, and the condition. The measure counts the points in
`sum_over`, and is Lebesgue's in `integral_over`. In `expect_under` it is a law, whose name replaces the condition.
`minimises` and `maximises` then take the point that is said to attain the extremum. `argmin` is the numeric side's
choice of such a point.
"""

from derive.terms.operators.row import Operator
from derive.terms.operators.shapes import Shaped
from derive.terms.tree import VALUES, ZERO, Term, zero

MEMBERS = "…"
"""The name of the opaque term for the members of a family that stand between two of them. It takes the family."""
UNSTATED = r"#1 \text{ in its range}"
"""The name of the opaque condition of an integral that is written with no limits."""
UNDER_MEASURE = r"#1 \text{ under } #2"
"""The name of the opaque condition that gives an integral another measure than Lebesgue's. The kernel knows no more of
an `integral_over` than that its measure is not negative, and that it is the same where the conditions are."""


def _over_a_range(op: str, args: tuple[Term, ...]) -> Shaped | None:
    if [arg.op for arg in args] != ["lambda", "lambda"]:
        return None
    (bound, body), (again, second) = args[0].args, args[1].args
    traits = next(row.traits for row in ROWS if row.name == op)
    fits = body.sort in (("number",) if "extremum" in traits else VALUES) and bound.kind == again.kind
    return (args, body.sort, body.dims) if fits and (second.sort == "truth" or "law" in traits) else None


def _attained(op: str, args: tuple[Term, ...]) -> Shaped | None:
    if len(args) != 2 + (op != "argmin") or _over_a_range("inf", args[:2]) is None:
        return None
    bound = args[0].args[0]
    if op == "argmin":
        return args, bound.sort, bound.dims
    point = zero(bound.dims) if args[2] is ZERO else args[2]
    return ((*args[:2], point), "truth", ()) if (point.sort, point.dims) == (bound.sort, bound.dims) else None


_MEASURE = "binder restricted measure"

ROWS = (
    Operator("sup", _over_a_range, "binder restricted extremum looping", text="Sup", latex=r"\sup \max"),
    Operator("inf", _over_a_range, "binder restricted extremum looping", text="Inf", latex=r"\inf \min"),
    Operator("minimises", _attained, "binder optimal looping", text="Minimises"),
    Operator("maximises", _attained, "binder optimal looping", text="Maximises"),
    Operator("argmin", _attained, "binder internal"),
    Operator("sum_over", _over_a_range, f"{_MEASURE} looping", text="SumOver", latex=r"\sum"),
    Operator("integral_over", _over_a_range, f"{_MEASURE} unevaluated", text="IntegralOver", latex=r"\int"),
    Operator("expect_under", _over_a_range, f"{_MEASURE} law unevaluated", text="ExpectUnder", latex=r"\mathbb{E}"),
)
