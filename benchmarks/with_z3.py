"""A claim put to z3 as a skilled user would put it.

Division and roots are total in z3, so each gets its condition. A root is a new variable with its power. Vectors become
a Gram matrix with its principal minors. `exp` and `log` are new variables with their tangent bounds and their order:
that can prove a claim but never refute one. Real problems go to nlsat, and those with integers to the default solver.
"""

import itertools
import operator
from functools import reduce

import z3

from derive.terms import INTEGER_KINDS, Claim, Term, having, literal

_PLAIN = {
    "add": lambda *args: z3.Sum(args), "mul": lambda *args: z3.Product(args), "neg": operator.neg, "abs": z3.Abs,
    "min": lambda *args: reduce(lambda a, b: z3.If(a <= b, a, b), args),
    "max": lambda *args: reduce(lambda a, b: z3.If(a >= b, a, b), args),
    "floor": lambda a: z3.ToReal(z3.ToInt(a)), "ceiling": lambda a: -z3.ToReal(z3.ToInt(-a)),
    "not": z3.Not, "iff": operator.eq, "true": lambda: z3.BoolVal(True), "false": lambda: z3.BoolVal(False),
    **{name: getattr(operator, name) for name in having("comparison")},
}  # fmt: skip
_SIGNS = {"positive": lambda x: x > 0, "nonnegative": lambda x: x >= 0, "natural": lambda x: x >= 0}


def verdict(claim: Claim, timeout: float) -> str:
    problem = _Problem()
    try:
        hypotheses = [problem.read(hypothesis) for hypothesis in claim.hypotheses]
        hypotheses += problem.conditions
        problem.conditions = []
        statement = problem.read(claim.statement)
    except NotImplementedError:
        return "unknown"
    given = [*hypotheses, *problem.facts, *problem.minors()]

    def check(*formulas: z3.BoolRef) -> z3.CheckSatResult:
        solver = z3.Solver() if problem.integers else z3.Tactic("qfnra-nlsat").solver()
        solver.set(timeout=int(1000 * timeout))
        solver.add(*given, *formulas)
        return solver.check()

    found = check(*problem.conditions, z3.Not(statement))
    fault = "refuted"
    if found == z3.unsat and problem.conditions:
        found, fault = check(z3.Not(z3.And(problem.conditions))), "conditional"
    return "proved" if found == z3.unsat else fault if found == z3.sat and problem.exact else "unknown"


class _Problem:
    def __init__(self) -> None:
        self.facts, self.conditions, self.path = [], [], []
        self.atoms, self.vectors = {}, {}
        self.increasing = {"exp": [], "log": []}
        self.exact, self.integers = True, False

    def need(self, condition):
        self.conditions.append(z3.Implies(z3.And(self.path), condition) if self.path else condition)

    def atom(self, key, facts):
        if key not in self.atoms:
            self.atoms[key] = z3.Real(f"atom{len(self.atoms)}")
            self.facts += facts(self.atoms[key])
        return self.atoms[key]

    def read(self, term: Term):
        match term.op, term.args:
            case "num", _:
                return z3.RealVal(str(term.value))
            case "var", _ if term.kind.name in (*_SIGNS, "real", "integer"):
                whole = term.kind.name in INTEGER_KINDS
                self.integers |= whole
                value = z3.ToReal(z3.Int(term.name)) if whole else z3.Real(term.name)
                if term not in self.atoms and term.kind.name in _SIGNS:
                    self.facts.append(_SIGNS[term.kind.name](value))
                return self.atoms.setdefault(term, value)
            case "div", (top, bottom):
                return self.read(top) / self.nonzero(self.read(bottom))
            case "sqrt", (base,):
                return self.root(self.read(base), 2)
            case "pow", (base, exponent) if (power := literal(exponent)) is not None and abs(power.numerator) < 1000:
                value = self.root(self.read(base), power.denominator)
                raised = z3.Product([value] * abs(power.numerator)) if power else z3.RealVal(1)
                return raised if power >= 0 else 1 / self.nonzero(raised)
            case (("exp" | "log"), (argument,)):
                return self.transcendental(term.op, self.read(argument))
            case "inner", (left, right):
                return self.inner(self.vector(left), self.vector(right))
            case "norm", (vector,):
                square = self.inner(self.vector(vector), self.vector(vector))
                return self.atom(term, lambda norm: [norm >= 0, norm * norm == square])
            case (("eq" | "ne"), (left, right)) if left.sort == "vector":
                gap = self.vector(left - right)
                return _PLAIN[term.op](self.inner(gap, gap), 0)
            case (("and" | "or" | "implies"), parts):
                outer, values = self.path, []
                for part in parts:
                    values.append(self.read(part))
                    self.path = [*self.path, z3.Not(values[-1]) if term.op == "or" else values[-1]]
                self.path = outer
                return {"and": z3.And, "or": z3.Or, "implies": z3.Implies}[term.op](*values)
            case op, args if op in _PLAIN:
                self.integers |= op in ("floor", "ceiling")
                return _PLAIN[op](*map(self.read, args))
        raise NotImplementedError(term.op)

    def nonzero(self, value):
        if not (z3.is_rational_value(value) and value.numerator_as_long()):
            self.need(value != 0)
        return value

    def root(self, base, degree):
        if degree == 1:
            return base
        self.need(base >= 0)
        return self.atom(
            (base.get_id(), degree),
            lambda root: [root >= 0, z3.Implies(base >= 0, z3.Product([root] * degree) == base)],
        )

    def transcendental(self, name, x):
        def facts(y):
            bounds = [y > 0, y >= 1 + x, y * (1 - x) <= 1] if name == "exp" else [y <= x - 1, x * y >= x - 1]
            order = [z3.And((x < a) == (y < b), (x == a) == (y == b)) for a, b in self.increasing[name]]
            self.increasing[name].append((x, y))
            return bounds + order if name == "exp" else [z3.Implies(x > 0, z3.And(bounds + order))]

        self.exact = False
        if name == "log":
            self.need(x > 0)
        return self.atom((x.get_id(), name), facts)

    def vector(self, term: Term):
        """The term as a list of (coefficient, number of a vector variable)."""
        match term.op, term.args:
            case "var", _ if term.kind.name == "vector" and term.dims[0].op == "var":
                return [(1, self.vectors.setdefault(term, len(self.vectors)))]
            case "zero", _:
                return []
            case "add", parts:
                return [pair for part in parts for pair in self.vector(part)]
            case "neg", (vector,):
                scale = -1
            case "div", (vector, bottom):
                scale = 1 / self.nonzero(self.read(bottom))
            case "mul", factors:
                [vector] = [factor for factor in factors if factor.sort == "vector"]
                scale = z3.Product([self.read(factor) for factor in factors if factor is not vector])
            case _:
                raise NotImplementedError(term.op)
        return [(scale * coefficient, index) for coefficient, index in self.vector(vector)]

    def inner(self, left, right):
        return z3.Sum([z3.RealVal(0), *(a * b * _gram(i, j) for a, i in left for b, j in right)])

    def minors(self):
        """Past four vectors, only the minors up to size three: then a model is no counterexample."""
        count = len(self.vectors)
        self.exact &= count <= 4
        sizes = range(1, count + 1 if count <= 4 else 4)
        return [_minor(rows, rows) >= 0 for size in sizes for rows in itertools.combinations(range(count), size)]


def _gram(i, j):
    return z3.Real(f"<{min(i, j)},{max(i, j)}>")


def _minor(rows, columns):
    if len(rows) == 1:
        return _gram(rows[0], columns[0])
    return z3.Sum([
        (-1) ** place * _gram(rows[0], column) * _minor(rows[1:], columns[:place] + columns[place + 1 :])
        for place, column in enumerate(columns)
    ])  # fmt: skip
