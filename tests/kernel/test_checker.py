"""A certificate that does not show its goal is rejected, whatever its type."""

from dataclasses import fields, is_dataclass, replace

import pytest

from derive.kernel import certificate as c
from derive.kernel.checker import Rejected, check
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import UNIT, Value
from derive.kernel.rule import Rule, given
from derive.kernel.rules import rules
from derive.readers.text import read_claim, read_text
from derive.search.prover import Prover
from derive.terms import FALSE, declare, variable

SCOPE = declare({"x": "real", "y": "real", "p": "nonnegative", "a": "sequence", "n": "natural"})
EVIDENT = c.Evident()


def term(text):
    return read_text(text, SCOPE)


def lemma(text, proof=EVIDENT):
    return c.Lemma(term(text), proof)


ROOT = Context().assume(points=tuple(SCOPE.values()))
X, Y, P, SIZE = (ROOT.value(term(text)) for text in ("x", "y", "p", "Abs(x)"))
FORGED = Rule("forged", "", lambda formula: given(formula))

# The hypotheses, a goal, a certificate for it, and a false goal for which that certificate must not pass.
TWINS = {
    "evident": ([], "x**2 >= 0", EVIDENT, "x**2 > 0"),
    "square": ([], "x**2 + y**2 >= 2*x*y", c.Combine(c.Square(X - Y)), "x**2 + y**2 >= 2.000001*x*y"),
    "strictness": (["x >= y"], "x + p >= y", c.Combine(c.Sum((c.Signed(X - Y), c.Signed(P)))), "x + p > y"),
    "product": (
        ["x >= 1", "y >= 1"],
        "x*y + 1 >= x + y",
        c.Combine(c.Product((lemma("x >= 1"), lemma("y >= 1")))),
        "x*y >= x + y",
    ),
    "refute": (
        ["x >= y"],
        "x + p >= y",
        c.Refute(c.Sum((c.Signed(X - Y), c.Signed(P), c.Product((c.Signed(-UNIT), c.Denial()))))),
        "x + p > y",
    ),
    "dominates": (
        ["p**2 >= x**2"],
        "p >= x",
        c.Combine(c.Dominates(c.Signed(P), X, 2, lemma("p**2 >= x**2"))),
        "p > x",
    ),
    "branches": (
        ["y >= x", "y >= -x"],
        "y >= Abs(x)",
        c.Combine(c.Branches(Y - SIZE, SIZE.as_atom, (c.Signed(Y - X), c.Signed(Y + X)))),
        "y > Abs(x)",
    ),
    "both": ([], "And(p >= 0, x**2 >= 0)", c.Both((EVIDENT, EVIDENT)), "And(p >= 0, x >= 0)"),
    "otherwise": ([], "Or(x <= 0, Abs(x) == x)", c.Otherwise(1, EVIDENT), "Or(x <= -1, Abs(x) == x)"),
    "contradiction": (["x*y == 1"], "x != 0", c.Contradiction(EVIDENT), "x != 1"),
    "fix": (
        [],
        "ForAll(i**2 >= 1, (i, 1, n))",
        c.Fix(variable("i", "integer"), EVIDENT),
        "ForAll(i**2 >= 1, (i, 0, n))",
    ),
    "cases": ([], "Abs(x) >= x", c.Cases(lemma("Or(x >= 0, x < 0)"), (EVIDENT, EVIDENT)), "Abs(x) <= x"),
    "apply": ([], "exp(x) >= 1 + x", c.Apply(rules.exp_above_tangent, (term("x"),), ()), "exp(x) > 1 + x"),
}


@pytest.mark.parametrize(("hypotheses", "goal", "proof", "twin"), TWINS.values(), ids=TWINS)
def test_a_certificate_shows_its_goal_and_not_the_false_twin(hypotheses, goal, proof, twin):
    context = ROOT.assume(*map(term, hypotheses))
    assert check(context, term(goal), proof) == []
    with pytest.raises(Rejected):
        check(context, term(twin), proof)


FORGERIES = {
    "unproved lemma": ("x >= 0", c.Have((lemma("x >= 0"),), EVIDENT)),
    "unproved lemma in a cone": ("x >= 0", c.Combine(lemma("x >= 0"))),
    "unproved lemma for a solver": ("x >= 0", c.Trusted("z3", term("x >= 0"), (), (lemma("x >= 0"),))),
    "a solver's word on another goal": ("x >= 0", c.Trusted("z3", term("x**2 >= 0"), (), ())),
    "a solver's word under other facts": ("x >= 0", c.Trusted("z3", term("x >= 0"), (term("x > 1"),), ())),
    "cases that miss a point": ("x**2 > 0", c.Cases(lemma("Or(x > 0, x < 0)"), (EVIDENT, EVIDENT))),
    "a case left out": ("Abs(x) == x", c.Cases(lemma("Or(x >= 0, x < 0)"), (EVIDENT,))),
    "a part left out": ("And(p >= 0, x >= 0)", c.Both((EVIDENT,))),
    "a branch left out": ("x - Abs(x) >= 0", c.Combine(c.Branches(X - SIZE, SIZE.as_atom, (c.Signed(X - X),)))),
    "division by what may vanish": ("p > 0", c.Combine(c.Quotient(c.Signed(P * P), c.Signed(P)))),
    "a denominator that may vanish": ("p > 0", c.Combine(c.Product((c.Signed(P * P), c.Signed(UNIT / P))))),
    "a root of the wrong sign": ("x >= p", c.Combine(c.Dominates(c.Signed(X), P, 2, c.Square(X - P)))),
    "the goal as its own reason": ("x >= 0", c.Combine(c.Denial())),
    "a premise left out": ("log(x) <= x - 1", c.Apply(rules.log_below_tangent, (term("x"),), ())),
    "a false premise": ("x == y", c.Apply(rules.antisymmetry, (term("x"), term("y")), (EVIDENT, EVIDENT))),
    "a rule that the kernel does not have": ("x > 0", c.Apply(FORGED, (term("x > 0"),), ())),
    "a point of a narrower kind": ("ForAll(x >= 0, x)", c.Fix(variable("t", "nonnegative"), EVIDENT)),
}


@pytest.mark.parametrize(("goal", "proof"), FORGERIES.values(), ids=FORGERIES)
def test_a_forgery_is_rejected(goal, proof):
    with pytest.raises(Rejected):
        check(ROOT, term(goal), proof)


def test_an_arbitrary_point_is_one_of_which_nothing_is_known():
    with pytest.raises(Rejected):
        check(ROOT.assume(term("y > 0")), term("ForAll(x > 0, x)"), c.Fix(SCOPE["y"], EVIDENT))


def test_consistent_facts_are_not_absurd():
    with pytest.raises(Rejected):
        check(ROOT.assume(term("p <= 0")), FALSE, c.Refute(c.Sum((c.Signed(P), c.Signed(-P)))))


def test_a_solver_is_named():
    assert check(ROOT, term("x**2 >= 0"), c.Trusted("z3", term("x**2 >= 0"), (), ())) == ["z3"]


def corruptions(node):
    """The certificate with one of its values negated."""
    if isinstance(node, Value):
        yield from [-node] if not node.is_zero else []
    elif type(node) is tuple:
        for place, part in enumerate(node):
            yield from ((*node[:place], other, *node[place + 1 :]) for other in corruptions(part))
    elif isinstance(node, c.Square):
        yield c.Square(node.value * 2)
    elif is_dataclass(node):
        for field in fields(node):
            yield from (replace(node, **{field.name: other}) for other in corruptions(getattr(node, field.name)))


@pytest.mark.parametrize(
    "statement",
    [
        "a/(b + c) + b/(c + a) + c/(a + b) >= 3/2",
        "sqrt(a*b) <= (a + b)/2 + Abs(c - 1)*a",
        "a**2 + b**2 + c**2 >= a*b + b*c + c*a",
    ],
)
def test_each_corruption_of_a_found_certificate_is_rejected(statement):
    checked = Prover(read_claim(statement, dict.fromkeys("abc", "positive"))).truth(3000, float("inf"))
    corrupted = list(corruptions(checked.proof))
    assert corrupted
    for proof in corrupted:
        with pytest.raises(Rejected):
            check(checked.context, checked.goal, proof)
