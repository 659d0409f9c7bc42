"""Try a rule on numbers, with the numeric side, which shares no code with the kernel."""

from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st

from derive.kernel.rule import NotApplicable
from derive.numeric import Explorer
from derive.readers.text import read_text
from derive.terms import Claim, declare, make, number, substitute, variable
from derive.verdicts.explanation import readable

EDGES = [Fraction(value) for value in (0, 1, -1, 2, "1/2", "-1/2", "1e-20", "-1e-20", 40)]
ADMITS = {
    "real": lambda x: True,
    "positive": lambda x: x > 0,
    "nonnegative": lambda x: x >= 0,
    "integer": lambda x: x.denominator == 1,
    "natural": lambda x: x.denominator == 1 and x >= 0,
}


def argument(text, scope):
    """Text as a term. `t -> body` is a function of a real t, and `i: integer -> body` names the kind."""
    if not isinstance(text, str):
        return text
    head, arrow, body = text.partition("->")
    if not arrow:
        return read_text(text, scope)
    name, _, kind = (part.strip() for part in head.partition(":"))
    bound = variable(name, kind or "real")
    return make("lambda", bound, read_text(body, {**scope, name: bound}))


def values(kind):
    small = (
        st.integers(-3, 6).map(Fraction) if kind in ("integer", "natural") else st.fractions(-4, 4, max_denominator=6)
    )
    return (st.sampled_from(EDGES) | small).filter(ADMITS[kind])


def try_rule(rule, *args, examples=12, **kinds):
    """Wherever the premises hold, the conclusion is defined and true; and the premises can hold.

    The arguments are text over variables of the given kinds. The numbers among these are tried at 0, at the other
    edges of domains and at small fractions, while the numeric side chooses the rest.
    """
    scope = declare(kinds)
    terms = [argument(arg, scope) for arg in args]
    numbers = [term for term in scope.values() if term.kind.name in ADMITS]

    def explore(point, effort):
        premises, conclusion = rule(*(substitute(term, point) for term in terms))
        explorer = Explorer(Claim(readable(conclusion), tuple(map(readable, premises))).prepared())
        assert explorer.counterexample(effort) is None, f"{rule} is false at {point}"
        assert explorer.undefined_point(effort) is None, f"{rule} is undefined at {point}"
        return explorer

    assert explore({}, 1).cross_check(5).count > 0, f"the premises of {rule} were never met"

    @settings(max_examples=examples)
    @given(st.tuples(*(values(term.kind.name) for term in numbers)))
    def at_edges(drawn):
        try:
            explore({term: number(value) for term, value in zip(numbers, drawn, strict=True)}, 0)
        except NotApplicable:
            return

    at_edges()
