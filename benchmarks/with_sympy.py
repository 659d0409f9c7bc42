"""A claim put to SymPy as a skilled user would put it, the cheap ways first.

The symbols carry their assumptions. A few rational points look for a counterexample. Then the gap between the sides
is expanded, factored and simplified, and its sign is asked for; in one variable, `solveset` gets the last word.
"""

import operator
import random

import sympy

from derive.terms import OPERATORS, Claim, Term, having

_PLAIN = {
    **{op: getattr(sympy, row.sympy) for op, row in OPERATORS.items() if row.sympy},
    "neg": operator.neg, "div": operator.truediv,
    "pi": lambda: sympy.pi, "e": lambda: sympy.E, "oo": lambda: sympy.oo,
}  # fmt: skip
_ASSUMPTIONS = {
    **{kind: {kind: True} for kind in ("real", "positive", "nonnegative", "integer")},
    "natural": {"integer": True, "nonnegative": True},
    "dimension": {"integer": True, "positive": True},
}
_SIGNS = {"==": "is_zero", "!=": "is_nonzero", "<": "is_negative", "<=": "is_nonpositive"}
_SIGNS |= {">": "is_positive", ">=": "is_nonnegative"}
_VALUES = [sympy.Rational(text) for text in ("0", "1", "-1", "2", "-2", "3", "1/2", "-1/2", "1/10", "3/2", "10")]
_POINTS = 12


def to_sympy(term: Term):
    match term.op, term.args:
        case "num", _:
            return sympy.Rational(*term.data)
        case "var", _ if term.kind.name in _ASSUMPTIONS:
            return sympy.Symbol(term.name, **_ASSUMPTIONS[term.kind.name])
        case op, (Term("lambda", (bound, body)), *ends) if op in having("ranged") and op in _PLAIN:
            return _PLAIN[op](to_sympy(body), (to_sympy(bound), *map(to_sympy, ends))).doit()
        case "diff", (Term("lambda", (bound, body)), point):
            return sympy.diff(to_sympy(body), to_sympy(bound)).subs(to_sympy(bound), to_sympy(point))
        case "limit", (Term("lambda", (bound, body)), point):
            return sympy.limit(to_sympy(body), to_sympy(bound), to_sympy(point))
        case op, args if op in _PLAIN:
            return _PLAIN[op](*map(to_sympy, args))
    raise NotImplementedError(term.op)


def verdict(claim: Claim, timeout: float) -> str:
    """SymPy has no time limit of its own: the worker is killed."""
    try:
        *hypotheses, statement = map(to_sympy, claim.formulas)
        given = sympy.And(*hypotheses)
        if statement in (sympy.true, sympy.false):
            return "proved" if statement else "refuted"
        if any(_fails(statement, given, point) for point in points(statement.free_symbols | given.free_symbols)):
            return "refuted"
        verdicts = {_decide(part, given) for part in sympy.And.make_args(statement)}
    except (NotImplementedError, TypeError, ValueError):
        return "unknown"
    return "refuted" if "refuted" in verdicts else "unknown" if "unknown" in verdicts else "proved"


def points(symbols, count=_POINTS):
    rng = random.Random(0)
    choices = {
        symbol: [value for value in _VALUES if not sympy.failing_assumptions(value, **_declared(symbol))]
        for symbol in sorted(symbols, key=str)
    }
    return ({symbol: rng.choice(values) for symbol, values in choices.items()} for _ in range(count))


def _declared(symbol):
    return {name: True for name in ("positive", "nonnegative", "integer") if symbol.assumptions0.get(name)}


def _fails(statement, given, point) -> bool:
    try:
        if given.xreplace(point) is not sympy.true:
            return False
        sides = [side.xreplace(point) for relation in statement.atoms(sympy.Rel) for side in relation.args]
        return all(side.is_real for side in sides) and statement.xreplace(point) is sympy.false
    except (TypeError, ValueError):
        return False


def _decide(relation, given) -> str:
    if not relation.is_Relational:
        return "proved" if sympy.simplify(sympy.Implies(given, relation)) is sympy.true else "unknown"
    gap = relation.lhs - relation.rhs
    for rewrite in (lambda same: same, sympy.expand, sympy.factor, sympy.simplify):
        if getattr(rewrite(gap), _SIGNS[relation.rel_op]):
            return "proved"
    symbols = relation.free_symbols | given.free_symbols
    if len(symbols) != 1 or relation.rel_op == "==":
        return "unknown"
    [symbol] = symbols
    x = sympy.Dummy(real=True)
    domain = sympy.Interval(0, sympy.oo, left_open=bool(symbol.is_positive)) if symbol.is_nonnegative else sympy.Reals
    if given is not sympy.true:
        domain &= given.xreplace({symbol: x}).as_set()
    failures = sympy.solveset(relation.negated.xreplace({symbol: x}), x, domain)
    if symbol.is_integer:
        failures &= sympy.S.Integers
    return {True: "proved", False: "refuted", None: "unknown"}[failures.is_empty]
