"""How to build points of a claim: which of its equations gives which variable.

Random points never satisfy an equation. So a variable that stands alone on one side is computed from the other; one in
which its equations are affine or quadratic is solved for; a vector whose norm is given is rescaled; and a recursion is
run. The equations that remain are `loose`, and are left to Newton's method. Only the first way is trusted: the others
propose values, and their equations stay among the conditions that are checked.
"""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from math import inf
from typing import NamedTuple

from derive.numeric.evaluate import is_random
from derive.terms import RANDOM_KINDS, ZERO, Claim, Kind, Term, identity, literal, make, substitute, zero
from derive.terms import variable as new_variable

_NUMBERS = ("real", "positive", "nonnegative")
_SLACK = "(slack) "
_LINEAR = frozenset(("add", "neg", "transpose", "trace", "expect"))
_MULTILINEAR = frozenset(("mul", "inner", "outer", "matmul", "cov"))
# The kinds that an equation can give, with the reluctance to choose each.
_SOLVED = {
    "real": 0, "vector": 1, "random": 1, "random vector": 1, "sequence": 1, "vector sequence": 1, "function": 1,
    "convex": 1, "concave": 1, "nonnegative": 2, "positive": 2, "nonnegative sequence": 3, "matrix": 4, "symmetric": 4,
}  # fmt: skip
_DEFINED = {**_SOLVED, "integer": 5, "natural": 5, "psd": 5, "pd": 5, "projection": 6, "orthogonal": 6}


class Recursion(NamedTuple):
    """sequence[place] is `value`, for each value of `bound` between the two `ends`, if there are such."""

    place: Term
    value: Term
    bound: Term | None = None
    ends: tuple[Term, ...] = ()


class Plan:
    def __init__(self, claim: Claim, tight: Sequence[Term] = (), implied: Collection[Term] = ()) -> None:
        """The `tight` comparisons are made to hold with equality. The `implied` equations need no solving."""
        self.claim, self.implied = claim, implied
        self.terms = list({term: None for formula in claim.formulas for term in formula.walk()})
        self.operators = {term.op for term in self.terms}
        self.hypotheses = [part for hypothesis in claim.hypotheses for part in conjuncts(hypothesis)]
        self.definitions: dict[Term, Term] = {}
        self.systems: dict[Term, list[Term]] = {}
        self.lengths: dict[Term, Term] = {}
        self.recursions: dict[Term, list[Recursion]] = {}
        self.conditions = list(self.hypotheses)
        self.quadratics: dict[Term, Term] = {}
        self.supports: dict[Term, Term] = {}
        self._affected: dict[Term, frozenset[Term] | None] = {}
        self.loose: list[Term] = []
        self.has_proposals = False
        """Whether some equation is no hypothesis, so that points are built even where it cannot be solved."""
        self.roots = (
            {term.args[0]: term for term in self.terms if term.op == "msqrt"} if "msqrt" in self.operators else {}
        )
        if tight or not self.operators.isdisjoint(("eq", "forall", "loewner")):
            self._assign(tight)

    def _assign(self, tight: Sequence[Term]) -> None:
        stated = [part for part in self.hypotheses if part not in self.implied and not self._recur(part)]
        sources = {part: part for part in stated if _is_equation(part) and not self._confine(part)}
        sources |= {make("eq", *part.args[:2]): part for part in tight}
        proposals = [equation for part in self.hypotheses for equation in _stationary(part)]
        self.has_proposals = bool(proposals)
        proposals += [equation for place, part in enumerate(self.hypotheses) for equation in _with_slack(part, place)]
        waiting = {equation: self._needs(equation) for equation in [*sources, *proposals]}
        # A variable that all its equations can give is computed last, so those equations bind no other: peel it off.
        while waiting:
            variables = dict.fromkeys(variable for needs in waiting.values() for variable in needs)
            uses = [(v, [equation for equation, needs in waiting.items() if v in needs]) for v in variables]
            ranked = [(rank, v, equations) for v, equations in uses if (rank := self._rank(v, equations)) is not None]
            if not ranked:
                break
            rank, variable, equations = min(ranked, key=lambda choice: choice[0])
            for equation in equations:
                del waiting[equation]
                if (value := _other_side(equation, variable)) is not None and len(equations) == 1:
                    self.definitions[variable] = value
                    if (source := sources.get(equation)) is not None and source.op not in ("lesssim", "asymp"):
                        self.conditions = [part for part in self.conditions if part is not source]
                    self.conditions[:0] = _kind_conditions(variable)
                elif (length := _other_side(equation, variable, "norm")) is not None:
                    self.lengths[variable] = length
                elif not _is_affine(equation, variable) and (polynomial := _quadratic(equation, variable)):
                    self.quadratics[variable] = polynomial
                else:
                    self.systems.setdefault(variable, []).append(equation)
        self.loose = [equation for equation in waiting if sources.get(equation) is equation]

    def _needs(self, equation: Term) -> list[Term]:
        needs = list(equation.free)
        for variable in needs:
            if variable in self.supports:
                needs += [v for v in self.supports[variable].free if v not in needs]
            for rule in self.recursions.get(variable, ()):
                inputs = [v for part in (rule.place, rule.value, *rule.ends) for v in part.free if v is not rule.bound]
                needs += [v for v in dict.fromkeys(inputs) if v not in needs]
        return needs

    def _rank(self, variable: Term, equations: list[Term]) -> int | None:
        """How poor a choice it is to get the variable from these equations; None if it cannot be done."""
        kind = variable.kind.name
        if (
            variable.name.startswith(_SLACK)
            or variable in self.supports
            or any(
                variable in self._needs(v)
                for equation in equations
                for v in equation.free
                if v in self.recursions or v in self.supports
            )
        ):
            return None
        if len(equations) == 1 and kind in _DEFINED and _other_side(equations[0], variable) is not None:
            return 2 * _DEFINED[kind] + (equations[0].args[0] is not variable) - 4 * (_DEFINED[kind] < 3)
        affine = [equation for equation in equations if _other_side(equation, variable, "norm") is None]
        if kind not in _SOLVED or len(equations) - len(affine) > 1:
            return None
        if not all(_is_affine(equation, variable) for equation in affine):
            plain = kind in (*_NUMBERS, "vector") and len(equations) == 1
            return 16 + _SOLVED[kind] if plain and _quadratic(equations[0], variable) is not None else None
        shaped = [equation for equation in affine if equation.op != "eq" or equation.args[0].dims]
        if variable.sort == "number" and kind != "random" and (len(equations) > 1 or shaped):
            return None
        # An equation between vectors or matrices wants an unknown of its own shape.
        misfits = sum(equation.op == "eq" and equation.args[0].dims != variable.dims for equation in shaped)
        misfits += 2 * (variable.sort == "vector" and len(shaped) > 1)
        return 2 * _SOLVED[kind] + 4 * len(equations) + 12 * misfits * (variable.sort != "function")

    def _recur(self, equation: Term) -> bool:
        bound, ends = None, equation.args[1:]
        if equation.op == "forall":
            bound, equation = equation.args[0].args
        if equation.op != "eq" or is_random(equation) or (bound and not ends and bound.kind.name != "natural"):
            return False
        for target, value in (equation.args, equation.args[::-1]):
            if target.op == "index" and target not in value.walk() and (not bound or bound in target.free):
                rule = Recursion(target.args[1], value, bound, ends if bound else ())
                self.recursions.setdefault(target.args[0], []).append(rule)
                return True
        return False

    def _confine(self, equation: Term) -> bool:
        """S @ P == S and S @ P == 0 put a symmetric matrix on the range of a projection, or on its kernel."""
        for product, value in (equation.args, equation.args[::-1]) if equation.op == "eq" else ():
            for matrix, projection in (product.args, product.args[::-1]) if product.op == "matmul" else ():
                kinds = [term.kind.name for term in (matrix, projection) if term.op == "var"]
                if kinds not in (["psd", "projection"], ["symmetric", "projection"]) or matrix in self.supports:
                    continue
                if value is matrix or value.op == "zero" or (value.op == "mul" and ZERO in value.args):
                    self.supports[matrix] = projection if value is matrix else identity(matrix.dims[0]) - projection
                    return True
        return False

    @cached_property
    def inputs(self) -> dict[Term, list[Term]]:
        """For each variable that is not simply drawn, those that it is computed from."""
        sources = {variable: [make("index", variable, 0)] for variable in self.recursions}
        for table in (self.definitions, self.lengths, self.quadratics, self.supports):
            for variable, term in table.items():
                sources.setdefault(variable, []).append(term)
        for variable, equations in self.systems.items():
            sources.setdefault(variable, []).extend(equations)
        return {variable: [v for term in terms for v in self._needs(term)] for variable, terms in sources.items()}

    def affected(self, variable: Term) -> frozenset[Term] | None:
        """The variables whose values change with its coordinates; None if anything may."""
        if variable not in self._affected:
            found = [variable]
            for source in found:
                found += [other for other, inputs in self.inputs.items() if source in inputs and other not in found]
            plain = any(variable in formula.free for formula in self.claim.formulas)
            self._affected[variable] = frozenset(found) if plain and variable.kind.name != "dimension" else None
        return self._affected[variable]

    def argument_of(self, function: Term) -> tuple[Term, ...]:
        """The dimensions of the points at which a function is taken."""
        uses = (term for term in self.terms if term.op in ("call", "grad") and term.args[0] is function)
        return next((term.args[1].dims for term in uses), ())

    def mentions(self, op: str, function: Term) -> bool:
        return op in self.operators and any(term.op == op and function in term.args[0].free for term in self.terms)

    def assumes(self, op: str, function: Term) -> bool:
        return any(part.op == op and part.args[0] is function for part in self.hypotheses)

    @cached_property
    def factors(self) -> dict[Term, int]:
        """For each random variable that is to be independent of another, its factor of the probability space."""
        rivals: dict[Term, list[Term]] = {}
        for term in self.terms:
            if term.op == "independent" and term is not self.claim.statement:
                left, right = ([v for v in side.free if v.kind.name in RANDOM_KINDS] for side in term.args)
                for variable in left + right:
                    rivals.setdefault(variable, []).extend(right if variable in left else left)
        factors: dict[Term, int] = {}
        for variable, others in rivals.items():
            factors[variable] = min(set(range(len(rivals))) - {factors.get(other) for other in others})
        return factors


def with_tight_recursions(claim: Claim) -> Claim | None:
    """The claim with each bound on the next entry of a sequence met exactly. Its hypotheses imply the claim's."""

    def tight(part: Term) -> Term:
        if part.op != "forall" or len(part.args) < 3:
            return part
        bound, body = part.args[0].args
        if body.op not in ("le", "ge") or not any(_recurs(*sides) for sides in (body.args, body.args[::-1])):
            return part
        return make("forall", make("lambda", bound, make("eq", *body.args)), *part.args[1:])

    parts = [part for hypothesis in claim.hypotheses for part in conjuncts(hypothesis)]
    return Claim(claim.statement, changed) if (changed := tuple(map(tight, parts))) != tuple(parts) else None


def _recurs(side: Term, other: Term) -> bool:
    return side.op == "index" and side.args[0] in other.free


def conjuncts(term: Term) -> Iterator[Term]:
    if term.op == "and":
        for arg in term.args:
            yield from conjuncts(arg)
    elif term.op == "forall" and term.args[0].args[1].op == "and":
        bound, body = term.args[0].args
        yield from (make("forall", make("lambda", bound, part), *term.args[1:]) for part in conjuncts(body))
    else:
        yield term


def _is_equation(term: Term) -> bool:
    if term.op == "forall" and len(term.args) == 3:
        return _is_equation(term.args[0].args[1])
    return term.op == "eq"


def _other_side(equation: Term, variable: Term, within: str = "") -> Term | None:
    """What the variable, or the operator `within` of it, equals."""
    if equation.op != "eq" or variable.sort not in ("number", "vector", "matrix"):
        return None
    for side, other in (equation.args, equation.args[::-1]):
        alone = side.op == within and side.args[0] is variable if within else side is variable
        random = variable.kind.name in RANDOM_KINDS
        if alone and variable not in other.free and not (random if within else is_random(other) and not random):
            return other
    return None


def _degrees(term: Term, variable: Term) -> tuple[float, float]:
    """The least and the greatest power of the variable in a term; infinite if it is no sum of powers."""
    if term is variable or variable not in term.free:
        return (int(term is variable),) * 2
    if term.op == "pow" and literal(term.args[1]) == 2:
        base = term.args[0]
        low, high = _degrees(base.args[0] if base.op == "norm" else base, variable)
        return 2 * low, 2 * high
    lows, highs = zip(*[_degrees(arg, variable) for arg in term.args], strict=True)
    if term.op in _LINEAR or term.op in ("eq", "lambda"):
        return min(lows), max(highs)
    if term.op in _MULTILINEAR:
        return sum(lows), sum(highs)
    if term.op == "div" and lows[1] == highs[1] and (variable.kind.name in _NUMBERS or not highs[1]):
        return lows[0] - lows[1], highs[0] - highs[1]
    linear_in_first = term.op in ("index", "call", "grad", "sum", "integral", "diff", "forall")
    return (lows[0], highs[0]) if linear_in_first and not any(lows[1:] + highs[1:]) else (-inf, inf)


def _is_affine(equation: Term, variable: Term) -> bool:
    low, high = _degrees(equation, variable)
    return low >= 0 and high == 1


def _quadratic(equation: Term, variable: Term) -> Term | None:
    """A polynomial of degree 1 or 2 in the variable that vanishes wherever the equation holds."""
    if equation.op != "eq" or equation.args[0].dims or is_random(equation):
        return None
    left, right = equation.args
    if any(side.op in ("norm", "sqrt") for side in equation.args):
        left, right = [side.args[0] if side.op == "sqrt" else side**2 for side in equation.args]
    low, high = _degrees(left - right, variable)
    if not 0 < high - min(low, 0) <= 2:
        return None
    return (left - right) * variable ** -int(low) if low < 0 else left - right


def _stationary(hypothesis: Term) -> Iterator[Term]:
    """From `g(w) <= g(z) for all z`, that the gradient of g vanishes at w."""
    if hypothesis.op != "forall" or len(hypothesis.args) > 1:
        return
    bound, body = hypothesis.args[0].args
    if body.op in ("le", "ge") and bound.kind.name in ("real", "vector"):
        for least, side in (body.args, body.args[::-1]):
            for point in least.walk():
                if point.sort == bound.sort and point.dims == bound.dims and bound in side.free:  # noqa: SIM102
                    if substitute(side, {bound: point}) is least:
                        slope = Term("diff", (make("lambda", bound, side), point), None, bound.sort, bound.dims)
                        yield make("eq", slope, zero(bound.dims))


def _with_slack(hypothesis: Term, place: int) -> Iterator[Term]:
    """From Loewner(A, B), that one of them is the other, give or take a new psd matrix."""
    if hypothesis.op == "loewner":
        low, high = hypothesis.args
        slack = new_variable(f"{_SLACK}{place}", Kind("psd", low.dims))
        if high.op == "var" and high.kind.name in ("matrix", "symmetric", "psd", "pd"):
            yield make("eq", high, low + slack)
        elif low.op == "var" and low.kind.name in ("matrix", "symmetric"):
            yield make("eq", low, high - slack)


def _kind_conditions(v: Term) -> list[Term]:
    """What it takes for a computed value to be of the variable's kind."""
    match v.kind.name:
        case "positive":
            return [v > 0]
        case "nonnegative":
            return [v >= 0]
        case "integer":
            return [make("eq", make("floor", v), v)]
        case "natural":
            return [v >= 0, make("eq", make("floor", v), v)]
        case "symmetric":
            return [make("eq", make("transpose", v), v)]
        case "psd":
            return [make("loewner", 0, v)]
        case "pd":
            return [make("lambda_min", v) > 0]
        case "projection":
            return [make("eq", make("transpose", v) @ v, v)]
        case "orthogonal":
            return [make("eq", make("transpose", v) @ v, v**0)]
    return []
