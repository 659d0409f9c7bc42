"""A relation that holds a list of cases, as one statement for each case.

The first case whose condition holds gives the value, so a value need be defined only there. Cases stay opaque unless
they plainly cover everything, and under a binder or an expectation, where a condition has no one truth value.
"""

import operator
import re
from fractions import Fraction
from itertools import pairwise

from derive.terms import FUNCTIONS, Term, join, literal, make, rebuild

_TABLE = re.compile(r"\\begin\{[dr]?cases\}(.*?)(?:\\\\ )?\\end\{[dr]?cases\}")
_ROW = re.compile(r"#(\d+) & (?:(?:\\text\{(?:if|for|when) ?\} )?#(\d+)|\\text\{(?:otherwise|else)[.,]?\})")
_POINTWISE = ("add", "neg", "mul", "div", "pow", "min", "max", *FUNCTIONS)
_COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
_TABLES = 3


def by_cases(relation: Term, tables: int = _TABLES) -> Term:
    if relation.op not in _COMPARISONS or not tables:
        return relation
    for table in (part for side in relation.args for part in side.flattened(*_POINTWISE)):
        if rows := _rows(table):
            values, conditions = rows
            failed = [make("not", condition) for condition in conditions]
            statements = []
            for place, value in enumerate(values):
                case = rebuild(relation, [_replaced(side, table, value) for side in relation.args])
                premise = join("and", [*failed[:place], *conditions[place : place + 1]])
                statements.append(make("implies", premise, by_cases(case, tables - 1)))
            return join("and", statements)
    return relation


def _replaced(term: Term, table: Term, value: Term) -> Term:
    if term.op in _POINTWISE:
        return rebuild(term, [_replaced(arg, table, value) for arg in term.args])
    return value if term is table else term


def _rows(table: Term) -> tuple[list[Term], list[Term]] | None:
    """The values and their conditions. The last value has none if it is for `otherwise`."""
    if table.op != "opaque" or not (inside := _TABLE.fullmatch(table.name)):
        return None
    rows = [_ROW.fullmatch(row.strip()) for row in inside[1].split("\\\\")]
    if len(rows) < 2 or not all(row and (row[2] or row is rows[-1]) for row in rows):
        return None
    values, conditions = ([table.args[int(row[group]) - 1] for row in rows if row and row[group]] for group in (1, 2))
    if any(value.sort != "number" for value in values) or any(condition.sort != "truth" for condition in conditions):
        return None
    return (values, conditions) if len(conditions) < len(values) or _cover(conditions) else None


def _cover(conditions: list[Term]) -> bool:
    """Whether one always holds, where all compare one term with literals, or with one other term."""
    clauses = [condition.args if condition.op == "and" else (condition,) for condition in conditions]
    if any(part.op not in _COMPARISONS or part.args[0].sort != "number" for clause in clauses for part in clause):
        return False
    sides = dict.fromkeys(side for clause in clauses for part in clause for side in part.args)
    places = {side: value for side in sides if (value := literal(side)) is not None}
    unknown = [side for side in sides if side not in places]
    if len(unknown) == 2 and not places:
        places[unknown.pop()] = Fraction(0)
    if len(unknown) != 1 or not places:
        return False
    cuts = sorted(places.values())
    points = [cuts[0] - 1, *cuts, *((low + high) / 2 for low, high in pairwise(cuts)), cuts[-1] + 1]

    def holds(part: Term, point: Fraction) -> bool:
        return bool(getattr(operator, part.op)(*(places.get(side, point) for side in part.args)))

    return all(any(all(holds(part, point) for part in clause) for clause in clauses) for point in points)
