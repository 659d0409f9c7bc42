r"""Conditionals, those that end with \fi and those that take their branches as arguments.

derive has no counters, lengths or boxes, so some tests cannot be decided. Running text is then read in both branches,
and a formula is refused.
"""

import operator
import re
from collections.abc import Callable, Sequence

from derive.readers.latex.tex.expander import TWOFOLD, Expander, Primitive
from derive.readers.latex.tex.stream import Stream, trimmed
from derive.readers.latex.tex.tokens import Fault, Token, texts, written
from derive.terms import InputError

_COMPARISONS = {"<": operator.lt, "=": operator.eq, ">": operator.gt}
_NUMBERS = re.compile(r"([-+]?[0-9]{1,10}) ?([<=>]) ?([-+]?[0-9]{1,10})")
_NO_COMMAND = re.compile(r"[^\\%]+")

Test = Callable[[Expander, Token], bool | None]


def _undecided(token: Token) -> Fault:
    return Fault(f"derive cannot tell whether this {token.text} holds", token.start, token.end)


def _drop(tex: Expander, tokens: list[Token]) -> None:
    tex.dropped += [token for token in tokens if token.text in (r"\input", r"\include", r"\subfile")]


def _skip(tex: Expander, token: Token, ends: Sequence[str]) -> str:
    r"""Drop a branch, and say which of the `ends` or \fi closed it. If nothing does, nothing is dropped."""
    stream, depth, skipped = tex.stream, 0, list[Token]()
    start, reach = stream.position, stream.reach
    while len(skipped) < reach:
        stream.run(_NO_COMMAND, len(stream.text))
        if not (found := stream.pop()):
            break
        skipped.append(found)
        if found.text[0] == "\\":
            name = tex.resolved(found.text)
            if not depth and (name == r"\fi" or name in ends):
                _drop(tex, skipped)
                return name
            if skipped[-2:-1] and skipped[-2].text == r"\newif":
                continue
            depth += tex.is_conditional(found.text) - (name == r"\fi")
    stream.rewind(start, skipped)
    raise InputError(rf"this {token.text} has no \fi", token.start)


def _branch(tex: Expander, token: Token, holds: bool | None) -> Token | None:
    if holds is None:
        tex.branches.append(token)
        return _undecided(token) if tex.math else None
    if holds or _skip(tex, token, [r"\else"]) == r"\else":
        tex.branches.append(None)
    return None


def _else(tex: Expander, token: Token) -> None:
    if tex.branches[-1:] == [None]:
        _skip(tex, token, [])
        tex.branches.pop()


def _fi(tex: Expander, token: Token) -> None:
    del tex.branches[-1:]


def _next(tex: Expander, token: Token, expanded: bool = False) -> Token:
    if found := tex.next_expanded() if expanded else tex.stream.pop():
        return found
    raise InputError(f"{token.text} lacks an argument", token.start)


def _identity(tex: Expander, name: str) -> object:
    r"""What \ifx compares. A name with no meaning is the same as \relax, as \csname would make it."""
    macro = tex.meaning(name, usual=False)
    if macro and not macro.primitive:
        return macro.body, macro.parameters
    name = macro.body[0] if macro else name
    return name if name[0] != "\\" or tex.is_built_in(name) else r"\relax"


def _ifx(tex: Expander, token: Token) -> bool | None:
    pair = _next(tex, token), _next(tex, token)
    same = _identity(tex, pair[0].text) == _identity(tex, pair[1].text)
    # A command in an argument may well be one that derive does not know.
    unknown = any(each.text[0] == "\\" and each.start != token.start and not tex.is_defined(each.text) for each in pair)
    return None if same and unknown and tex.math and not tex.stream.is_typed(token) else same


def _if(tex: Expander, token: Token) -> bool:
    first, second = (tex.resolved(_next(tex, token, expanded=True).text) for _ in range(2))
    if len(first) > 1 or len(second) > 1:
        return len(first) > 1 and len(second) > 1
    return first == second or (token.text == r"\ifcat" and first.isalpha() == second.isalpha())


def _number(tex: Expander) -> int | None:
    digits = ""
    while found := tex.next_expanded():
        if found.text in "0123456789" or (found.text in "+-" and not digits):
            digits += found.text
        elif found.text != " " or digits:
            tex.stream.push([found] * (found.text != " "))
            break
    return int(digits) if re.fullmatch(r"[-+]?[0-9]{1,10}", digits) else None


def _ifnum(tex: Expander, token: Token) -> bool | None:
    if (left := _number(tex)) is None or tex.stream.peek() not in _COMPARISONS:
        return None
    compare, right = _COMPARISONS[tex.stream.rest.pop().text], _number(tex)
    return None if right is None else bool(compare(left, right))


def _ifcase(tex: Expander, token: Token) -> Token | None:
    if (count := _number(tex)) is None:
        return _branch(tex, token, None)
    end = r"\or"
    while count and end == r"\or":
        count, end = count - 1, _skip(tex, token, [r"\or", r"\else"])
    return None if end == r"\fi" else _branch(tex, token, True)


def name_between(tex: Expander, token: Token) -> str:
    r"""The command whose name runs up to \endcsname."""
    name = "\\"
    while (found := _next(tex, token, expanded=True)).text != r"\endcsname":
        if len(found.text) > 1:
            tex.stream.push([found])
            raise InputError(rf"{token.text} is never closed by \endcsname", token.start)
        name += found.text
    return name if name != "\\" else r"\relax"


_TESTS: dict[str, Test] = {
    "": lambda tex, token: None,
    r"\iftrue": lambda tex, token: True,
    r"\iffalse": lambda tex, token: False,
    r"\ifmmode": lambda tex, token: tex.math,
    r"\ifx": _ifx,
    r"\if": _if,
    r"\ifcat": _if,
    r"\ifnum": _ifnum,
    r"\ifodd": lambda tex, token: None if (number := _number(tex)) is None else number % 2 == 1,
    r"\ifdefined": lambda tex, token: tex.is_defined(_next(tex, token).text),
    r"\ifcsname": lambda tex, token: tex.is_defined(name_between(tex, token)),
}


def _conditional(test: Test) -> Primitive:
    return lambda tex, token: _branch(tex, token, test(tex, token))


def _unless(tex: Expander, token: Token) -> Token | None:
    conditional = _next(tex, token)
    holds = _TESTS.get(tex.resolved(conditional.text), _TESTS[""])(tex, conditional)
    return _branch(tex, conditional, None if holds is None else not holds)


def _chosen(tex: Expander, token: Token, holds: bool | None) -> Token | None:
    """Take two branches as arguments, and leave one."""
    first, second = tex.stream.argument(token), tex.stream.argument(token)
    if holds is None and tex.math:
        return _undecided(token)
    if holds is None:
        otherwise, end = (token._replace(text=text) for text in (r"\else", r"\fi"))
        tex.branches.append(token)
        first = [*first, otherwise, *second, end]
    else:
        _drop(tex, second if holds else first)
    tex.produce(token, second if holds is False else first)
    return None


def _twofold(tex: Expander, token: Token) -> Token | None:
    cause = "this macro has two definitions, under a conditional that derive cannot decide"
    return Fault(cause, token.start, token.end) if tex.math else None


def _ifsame(tex: Expander, token: Token) -> Token | None:
    first, second = (texts(trimmed(tex.stream.argument(token))) for _ in range(2))
    return _chosen(tex, token, first == second)


def _ifnextchar(tex: Expander, token: Token) -> None:
    wanted, first, second = (tex.stream.argument(token) for _ in range(3))
    tex.produce(token, first if tex.stream.follows(tex.resolved(written(wanted))) else second)


def _ifthenelse(tex: Expander, token: Token) -> Token | None:
    return _chosen(tex, token, _holds(tex, Stream(tex.stream.argument(token)), token))


def _holds(tex: Expander, test: Stream, token: Token) -> bool | None:
    """A test of the ifthen package. Its connectives go from left to right."""
    result = _simple_test(tex, test, token)
    while result is not None and test.peek():
        connective = test.rest.pop().text.lower()
        if connective not in (r"\and", r"\or") or (other := _simple_test(tex, test, token)) is None:
            return None
        result = result and other if connective == r"\and" else result or other
    return result


def _simple_test(tex: Expander, test: Stream, token: Token) -> bool | None:
    negated = False
    while test.take(r"\not") or test.take(r"\NOT"):
        negated = not negated
    holds: bool | None
    if test.take(r"\equal"):
        holds = texts(tex.expanded(test.argument(token))) == texts(tex.expanded(test.argument(token)))
    elif test.take(r"\isempty"):
        holds = not written(test.argument(token))
    elif test.take(r"\isundefined"):
        holds = not tex.is_defined(written(test.argument(token)))
    elif test.take(r"\boolean"):
        holds = {r"\iftrue": True, r"\iffalse": False}.get(tex.resolved(rf"\if{written(test.argument(token))}"))
    else:
        found, test.rest = _NUMBERS.fullmatch(written(tex.expanded(test.rest[::-1]))), []
        holds = bool(_COMPARISONS[found[2]](int(found[1]), int(found[3]))) if found else None
    return None if holds is None else holds != negated


CONDITIONALS: dict[str, Primitive] = {name: _conditional(test) for name, test in _TESTS.items()} | {r"\ifcase": _ifcase}
BRANCH_ENDS: dict[str, Primitive] = {r"\else": _else, r"\or": _else, r"\fi": _fi, r"\unless": _unless}
CHOICES: dict[str, Primitive] = {r"\@ifsame": _ifsame, TWOFOLD: _twofold}
LOOKAHEADS: dict[str, Primitive] = {r"\@ifnextchar": _ifnextchar, r"\ifthenelse": _ifthenelse}
