"""A rule is a theorem with parameters: for any terms, its premises imply its conclusion.

Both are formulas of `logic`, and hold in its reading of undefined terms. A rule states every condition that it needs.
Most rules are schemas in `theories`. The few that run an algorithm are Python functions in `algorithms`.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from derive.terms import Kind, ShapeError, Term, fresh


class NotApplicable(Exception):
    """The arguments are not of the form that the rule is about."""


class Theorem(NamedTuple):
    premises: tuple[Term, ...]
    conclusion: Term


class Rule:
    def __init__(self, name: str, reason: str, statement: Callable[..., Theorem]) -> None:
        self.name, self.reason = name, reason
        """The reason is what an explained proof says of it."""
        self._statement = lru_cache(maxsize=256)(statement)

    def __call__(self, *args: Term) -> Theorem:
        try:
            return self._statement(*args)
        except ShapeError as error:
            raise NotApplicable(error.cause) from None

    def __repr__(self) -> str:
        return self.name


RULES: dict[str, Rule] = {}


def rule(statement: Callable[..., Theorem]) -> Rule:
    """A rule that is a Python function. The first line of its docstring is its reason."""
    name = statement.__name__
    assert name not in RULES, f"two rules are named {name}"
    return RULES.setdefault(name, Rule(name, (statement.__doc__ or name).split("\n")[0], statement))


def given(*formulas: Term) -> Theorem:
    """The premises, then the conclusion."""
    return Theorem(formulas[:-1], formulas[-1])


def require(condition: bool, cause: str) -> None:
    if not condition:
        raise NotApplicable(cause)


def new_variable(name: str, kind: Kind | str, *terms: Term) -> Term:
    """A variable that is free in none of the terms."""
    return fresh(name, kind, [free for term in terms for free in term.free])
