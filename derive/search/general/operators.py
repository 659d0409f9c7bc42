"""What the searches work out about an operator from its row and from the kernel's theories.

A rule whose only pattern is `f(x, ...)`, for a function f of numbers or of a statement, is offered at each value of f
that occurs. So a new function needs a row and its rules, and no code here.
"""

import re
from collections.abc import Iterator
from functools import cache

from derive.kernel.analysis.enclosure import enclose
from derive.kernel.certificate import Lemma
from derive.kernel.rule import Rule
from derive.kernel.rules import RULES, notation
from derive.kernel.theories import CLAUSES, WRITTEN_OUT, defined_for
from derive.search.goal import ProofGoal
from derive.terms import ONE, OPERATORS, ZERO, Term, having, make, variable

_HEAD = re.compile(r"rule \w+\((\w+)\([\w, *]+\)\)$", re.MULTILINE)
_OF_NUMBERS = re.compile(r"(number|truth)(, number|, \.\.\.)* -> number")


@cache
def offered_rules() -> dict[str, list[Rule]]:
    """By operator. Only the first line of each rule is read, since parsing them all would slow every start."""
    found: dict[str, list[Rule]] = {}
    by_text = {row.text: op for op, row in OPERATORS.items()}
    for (word, name), clauses in CLAUSES.items():
        for clause in clauses if word == "rule" else ():
            if head := _HEAD.match(clause.text):
                ops = clause.declared[head[1]].sorts if head[1] in clause.declared else [by_text.get(head[1], "")]
                for op in ops:
                    if op in OPERATORS and _OF_NUMBERS.fullmatch(OPERATORS[op].signature):
                        found.setdefault(op, []).append(RULES[name])
    return found


def instances_at_values(goal: ProofGoal, elementary: bool) -> Iterator[Lemma]:
    """The instances of those rules, for the elementary functions or for all the others."""
    offered = offered_rules()
    ops = [op for op in offered if (op in having("elementary")) == elementary]
    # A function that has a `meaning` leaves no atom, so it is taken where it is written.
    written_out = [op for op in ops if op in WRITTEN_OUT]
    for term in goal.atom_terms(*ops) + (goal.written(*written_out) if written_out else []):
        for rule in offered[term.op]:
            yield from goal.instances(rule, term)


@cache
def partial_functions() -> tuple[str, ...]:
    """The elementary functions that are not defined everywhere."""
    partial = defined_for("domain")
    return tuple(op for op in having("elementary") if op in partial)


@cache
def has_algebraic_slope(op: str) -> bool:
    """Whether it is an elementary function that differentiating removes, as it does log and atan."""
    return op in having("elementary") and not notation.slope(make(op, variable("x"))).has(*having("elementary"))


@cache
def centre(op: str) -> Term:
    """Where an elementary function is simplest: at 0, or at 1 if it has no value at 0."""
    return ZERO if enclose(make(op, ZERO), {}).is_finite() else ONE


@cache
def vanishes_at_centre(op: str) -> bool:
    return bool(enclose(make(op, centre(op)), {}).is_zero())
