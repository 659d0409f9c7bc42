"""The mathematics that the kernel takes on trust, as data: one file a theory.

Each file states rules, definitions, and the domains of its operators. `notation.NAME(...)` applies a definition.
"""

import re
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from pathlib import Path

from derive.kernel.logic import (
    ABOUT_FIELDS,
    diverges,
    exists,
    in_coordinates,
    integer,
    invertible,
    predicate,
    psd,
    symmetric,
    witness,
)
from derive.kernel.rule import RULES, NotApplicable, Rule, Theorem, given
from derive.kernel.schemas.matching import FUNCTIONS, apply
from derive.kernel.schemas.syntax import Clause, blocks
from derive.terms import Term, zero

CLAUSES: dict[tuple[str, str], list[Clause]] = {}
"""By keyword and name. The first clause that matches is the one that applies."""

FUNCTIONS |= {f.__name__: f for f in (integer, invertible, psd, symmetric, exists, diverges, in_coordinates)}
FUNCTIONS |= {name: partial(predicate, name) for name in (*ABOUT_FIELDS, "differences_within")}
FUNCTIONS["choice"] = lambda name, like, *args: witness(name, args, like.dims)
FUNCTIONS["zeros"] = lambda *sizes: zero(sizes)
FUNCTIONS["count"] = lambda *parts: Fraction(len(parts))


def _theorem(word: str, name: str, *args: Term) -> Theorem:
    for clause in CLAUSES[word, name]:
        if (formulas := apply(clause, args)) is not None:
            return given(*formulas)
    raise NotApplicable(f"{name} is not about such arguments")


def _value(name: str, *args: Term) -> Term:
    return _theorem("define", name, *args).conclusion


def load(text: str) -> None:
    """Add the rules and definitions of one theory."""
    for word, name, clause in blocks(text):
        if word == "rule" and (reason := re.search(r'^    "(.*)"', clause.text, re.MULTILINE)):
            assert name not in RULES, f"two rules are named {name}"
            RULES[name] = Rule(name, reason[1], partial(_theorem, word, name))
        elif word == "define" and (word, name) not in CLAUSES:
            assert name not in FUNCTIONS, f"{name} is built in"
            FUNCTIONS[name] = lru_cache(maxsize=1024)(partial(_value, name))
        CLAUSES.setdefault((word, name), []).append(clause)


def defined_for(name: str) -> frozenset[str]:
    """The operators or the kinds that a definition such as `slope` has a clause for."""
    heads = [(clause.declared, str(clause.parts[0][0].head)) for clause in CLAUSES["define", name]]
    sorts = (sort for declared, head in heads for sort in (declared[head].sorts if head in declared else [head]))
    return frozenset(sort.partition("[")[0] for sort in sorts)


class _DefinedFunctions:
    def __getattr__(self, name: str) -> Callable[..., Term]:
        return FUNCTIONS[name]


notation = _DefinedFunctions()
FILES = dict(sorted((path.stem, path) for path in Path(__file__).parent.rglob("*.rules")))
"""By the name of the theory."""
for path in FILES.values():
    load(path.read_text("utf-8"))
WRITTEN_OUT = defined_for("meaning")
"""The operators that a theory defines in terms of others."""
RESTRICTED_KINDS = defined_for("stands_for")
