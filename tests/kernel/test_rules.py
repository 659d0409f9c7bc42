"""Every clause of every rule and every `meaning` in the theories is tried on numbers, with no list to keep."""

import pytest
from reading import compiled
from trials import FalseRule, NeverMet, try_clause

from derive.kernel.logic import eq
from derive.kernel.rules import notation
from derive.kernel.schemas.matching import apply
from derive.kernel.schemas.syntax import Clause, blocks
from derive.kernel.theories import CLAUSES
from derive.search.theories.laws.theory import CONCENTRATION, LAWS
from derive.terms import OPERATORS, having, make, variable

ABOUT_LAWS = {rule.name for rule in LAWS.rules + CONCENTRATION.rules}
"""These are tried in `test_law_rules.py`."""
RULE_CLAUSES = [
    pytest.param(clause, id=f"{name}-{place}")
    for (word, name), clauses in CLAUSES.items()
    if word == "rule" and name not in ABOUT_LAWS
    for place, clause in enumerate(clauses, 1)
]


def try_meaning(clause):
    def theorem(term):
        return [notation.in_domain(term), eq(term, *apply(clause, [term]))]

    try_clause(clause, theorem)


def mutant(word, name, old, new):
    """The first clause that has this text, with it replaced."""
    clause = next(clause for clause in CLAUSES[word, name] if old in clause.text)
    return Clause(clause.text.replace(old, new), clause.declared)


@pytest.mark.parametrize("clause", RULE_CLAUSES)
def test_the_conclusion_holds_where_the_premises_do(clause):
    try_clause(clause)


@pytest.mark.parametrize("clause", CLAUSES["define", "meaning"], ids=lambda clause: clause.text.split(" = ")[0])
def test_a_meaning_has_the_value_of_its_operator(clause):
    try_meaning(clause)


@pytest.mark.parametrize("op", having("elementary"))
def test_the_sign_of_a_function_holds_outside_its_domain_too(op):
    x, traits = variable("x"), OPERATORS[op].traits
    least = min(compiled(make(op, x))({x: k / 4}) for k in range(-20, 21))
    assert least > 0 or "positive" not in traits
    assert least >= 0 or "nonnegative" not in traits


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("exp_above_tangent", "exp(x) >= 1", "exp(x) > 1"),
        ("log_below_tangent", "given x > 0", "given x >= 0"),
        ("sine_positive", "x < pi", "x <= pi"),
        ("no_integer_between", ", integer(k)", ""),
        ("fundamental_theorem", "continuous_on(F, a, b), ", ""),
        ("reverse_integral", "has_value(e, -v)", "has_value(e, v)"),
        ("gaussian_integral", "pi/rate", "pi*rate"),
        ("inverse_order", ", invertible(L)", ""),
        ("rayleigh", "given symmetric(M)", "given True"),
        ("jensen", "*(w >= 0), ", ""),
        ("interpolation", "2*most_curvature", "most_curvature"),
        ("split_range", "m - 1 <= c", "m - 2 <= c"),
        ("hoeffding", "/8", "/16"),
        ("conditional_tower", "measurable(F, G)", "measurable(G, F)"),
        ("uncorrelated_terms", "l < k", "l < k - 1"),
        ("union_bound", "Not(Q(k, o)), (k, m, n)", "Not(Q(k, o)), (k, m, n + 1)"),
        ("countable_union", "k >= m,", "k >= m - 1,"),
        ("implied_event", "Implies(E(o), F(o))", "Implies(F(o), E(o))"),
        ("supremum_of_sum", "*(v >= 0), ", ""),
        ("neumann_series", "S == c**i*(", "S == c*c**i*("),
        ("shifted_series", "unit(M) - c*M", "unit(M) + c*M"),
        ("places_below", "c - m + 1", "c - m"),
    ],
)
def test_a_slightly_false_rule_is_caught(name, old, new):
    with pytest.raises(FalseRule):
        try_clause(mutant("rule", name, old, new))


def test_a_false_meaning_is_caught():
    with pytest.raises(FalseRule):
        try_meaning(mutant("define", "meaning", "exp(x) - exp(-x)", "exp(-x) - exp(x)"))


@pytest.mark.parametrize("rest", ["given x == 17*y + 100, y == x + 1", "given x > 0\n    example -1, y"])
def test_premises_that_are_never_met_are_reported(rest):
    ((_, _, clause),) = blocks(f"let x, y: real\nrule unmet(x, y)\n    {rest}\n    then x > 0")
    with pytest.raises(NeverMet):
        try_clause(clause)
