"""Watching a proof file for what SymPy would do without a trace: giving a symbol a value outside its assumptions, and
taking Python's truth values for statements.

A result in doubt is sealed with its requirements, so that it cannot cancel or collapse, and each step that uses it must
show them. Calls that SymPy or derive make themselves are left alone, and so is all that runs outside a proof file.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import count
from numbers import Number
from typing import Any

import sympy
from sympy.core.assumptions import check_assumptions
from sympy.logic.boolalg import Boolean, BooleanFunction

from derive.readers.sympy.guards import BINDERS, around
from derive.readers.sympy.nodes import Applied, Head, apply, expression, shape_of
from derive.readers.sympy.ranges import Requirement, in_place_of, marked
from derive.readers.sympy.reader import SympyReader
from derive.terms import FALSE, InputError, Term
from derive.verdicts.requirements import justify

_is_running = ContextVar("is_running", default=False)
_serial = count()


@contextmanager
def watching() -> Iterator[None]:
    token = _is_running.set(True)
    try:
        yield
    finally:
        _is_running.reset(token)


def _watch(owner: Any, name: str, inspect: Callable[..., Any]) -> None:
    """When a proof file makes the call, `inspect` is given its result and arguments, and returns the result to use."""

    @around(owner, name)
    def watched(original: Any, *args: Any, **options: Any) -> Any:
        if not _is_running.get() or str(sys._getframe(2).f_globals.get("__name__")).startswith(("sympy.", "derive.")):
            return original(*args, **options)
        args = tuple(list(arg) if isinstance(arg, Iterator) else arg for arg in args)
        return inspect(original(*args, **options), *args, **options)


def _sealed(result: Any, values: list[Any], needs: Callable[..., list[Requirement]]) -> Any:
    """Wrap the result in a node that SymPy cannot rewrite. `needs` takes the terms of the result and of the values."""
    result = expression(result) if isinstance(result, Number) else result
    if not isinstance(result, sympy.Expr | Boolean):
        return result
    head = Head("", lambda term, *terms: marked(term, needs(term, *terms)), str(next(_serial)), shown=1)
    return apply(head, result, *values, shape=shape_of(result), statement=not isinstance(result, sympy.Expr))


def _unless_shown(result: Any, sealed: Any) -> Any:
    """The plain result if it requires nothing that depends on hypotheses."""
    reader = SympyReader()
    try:
        reader.read(sealed)
        justify(reader, ())
    except InputError:
        return sealed
    return result


def _refused(result: Any, reason: str) -> Any:
    return _sealed(result, [], lambda _: [Requirement(FALSE, reason)])


def _bound(result: Any, *_: Any, **options: Any) -> Any:
    try:
        reader = SympyReader()
        reader.read(result)
    except InputError:
        return result
    return _unless_shown(result, _sealed(result, [], lambda _: [])) if reader.pending else result


def _replaced(result: Any, subject: Any, pairs: list[tuple[Any, Any]], giver: str) -> Any:
    for old, new in pairs:
        if captured := _captured(subject, old, new):
            reason = f"{giver} puts {new} for {old} where {captured} is bound; bind another symbol there"
            return _refused(result, reason)
    is_statement = not isinstance(result, sympy.Expr | Number)
    symbols = [(old, new) for old, new in pairs if isinstance(old, sympy.Symbol | sympy.Indexed)]
    doubtful = [(old, new) for old, new in symbols if not _fits(old, new) or (is_statement and new.has(Applied))]
    for old, new in doubtful:
        try:
            SympyReader().read(old)
        except InputError as error:
            return _refused(result, f"{giver} puts {new} for {old}, but {error}")

    def needs(term: Term, *values: Term) -> list[Requirement]:
        given = zip(doubtful, values, strict=True)
        return [need for (old, _), value in given for need in in_place_of(old, value, term, giver)]

    return _unless_shown(result, _sealed(result, [new for _, new in doubtful], needs)) if doubtful else result


def _fits(old: Any, new: Any) -> bool:
    """Whether SymPy itself sees that the value has the symbol's assumptions. To derive every number is real."""
    real = sympy.Symbol("x", real=True).assumptions0
    facts = {fact: holds for fact, holds in old.assumptions0.items() if fact not in real or fact == "commutative"}
    return bool(check_assumptions(new, **facts))


def _captured(subject: Any, old: Any, new: Any) -> Any:
    """A symbol of the new value that would be captured by a binder around the old one."""
    for part in sympy.preorder_traversal(subject):
        if isinstance(part, Applied) and part.head.name == "ForAll":
            body, bound = part.operands[0], part.operands[1:2]
        elif isinstance(part, BINDERS) and not isinstance(part, sympy.Derivative):
            body, bound = part.args[0], part.args[1:2] if isinstance(part, sympy.Limit) else part.variables
        else:
            continue
        for symbol in bound:
            if body.has(old) and new.has(symbol) and not old.has(symbol):
                return symbol
    return None


def _pairs(rule: Any) -> list[tuple[Any, Any]]:
    pairs = rule.items() if isinstance(rule, Mapping | sympy.Dict) else rule
    values = [(old, new) for old, new in pairs if isinstance(new, sympy.Basic | Number)]
    return [(old, expression(new)) for old, new in values if isinstance(old, sympy.Basic)]


def _substituted(result: Any, subject: Any, *args: Any, simultaneous: bool = False, **options: Any) -> Any:
    pairs = _pairs([args] if len(args) == 2 else args[0])
    if not simultaneous:
        # One value may be rewritten by the substitutions after it.
        pairs += [(old, new.subs([pair for pair in pairs if pair[0] != old])) for old, new in pairs]
    return _replaced(result, subject, list(dict.fromkeys(pairs)), "subs")


def _matched(result: Any, subject: Any, query: Any, value: Any, *_: Any, **options: Any) -> Any:
    return _replaced(result, subject, _pairs([(query, value)]), "replace") if type(query) is sympy.Symbol else result


def _abstracted(result: Any, cls: Any, signature: Any, body: Any) -> Any:
    """SymPy's one identity function would forget the parameter's assumptions."""
    return sympy.Expr.__new__(cls, sympy.Tuple(body), body) if result is sympy.S.IdentityFunction else result


def _called(result: Any, function: Any, *args: Any) -> Any:
    return _replaced(result, function.expr, _pairs(zip(function.variables, args, strict=False)), "the Lambda")


def _connected(result: Any, connective: Any, *args: Any, **options: Any) -> Any:
    if not any(isinstance(arg, bool) for arg in args):
        return result
    advice = "write Eq(a, b) for a == b, and Ne(a, b) for a != b"
    return _refused(result, f"a part of this statement is Python's True or False; {advice}")


def _tested(result: Any, statement: Any) -> Any:
    raise TypeError(f"{statement} is a statement, not True or False; write And, Or and Not for and, or and not")


for _binder in BINDERS:
    _watch(_binder, "__new__", _bound)
for _connective in ("And", "Or", "Not", "Implies", "Equivalent", "Xor", "ITE", "Nand", "Nor"):
    _watch(getattr(sympy, _connective), "__new__", _connected)
for _operator in ("__and__", "__rand__", "__or__", "__ror__", "__rshift__", "__rrshift__", "__lshift__", "__xor__"):
    _watch(Boolean, _operator, _connected)
for _owner in (sympy.Basic, sympy.Atom):
    _watch(_owner, "xreplace", lambda result, subject, rule, **_: _replaced(result, subject, _pairs(rule), "xreplace"))
_watch(sympy.Basic, "subs", _substituted)
_watch(sympy.Basic, "replace", _matched)
_watch(sympy.Lambda, "__new__", _abstracted)
_watch(sympy.Lambda, "__call__", _called)
BooleanFunction.__bool__ = lambda _: True
_watch(BooleanFunction, "__bool__", _tested)
