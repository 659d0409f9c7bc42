"""The built-in commands that neither define nor test: names, groups, loops and environments."""

import re
from string import ascii_letters

from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.conditionals import name_between
from derive.readers.latex.tex.expander import Expander, Primitive
from derive.readers.latex.tex.stream import Stream, divided, trimmed, unbraced
from derive.readers.latex.tex.tokens import Fault, Token, written
from derive.terms import InputError


def _made(token: Token, *words: str) -> list[Token]:
    return [Token(word, token.start, token.end) for word in words]


def _expandafter(tex: Expander, token: Token) -> Token | None:
    first, second = tex.stream.pop(), tex.stream.pop()
    result = second and tex.step(second, commands=False)
    if isinstance(result, Fault):
        return result
    tex.stream.push([each for each in (first, result) if each])
    return None


def _csname(tex: Expander, token: Token) -> None:
    tex.produce(token, _made(token, name_between(tex, token)))


def _noexpand(tex: Expander, token: Token) -> Token | None:
    return tex.stream.pop()


def _as_characters(tex: Expander, token: Token) -> None:
    tokens = tex.stream.argument(token) if token.text == r"\detokenize" else filter(None, [tex.stream.pop()])
    # These would open a formula or a group when they are read again.
    tex.produce(token, _made(token, *re.sub(r"[${}]", "?", "".join(each.text for each in tokens))))


def _change_case(tex: Expander, token: Token) -> None:
    change, tokens = str.upper if "upper" in token.text.lower() else str.lower, tex.stream.argument(token)
    tokens = tex.expanded(tokens) if token.text.startswith(r"\Make") else tokens
    tex.produce(
        token, [each._replace(text=change(each.text)) if each.text in ascii_letters else each for each in tokens]
    )


def _begingroup(tex: Expander, token: Token) -> None:
    tex.begin_group(r"\begingroup")


def _endgroup(tex: Expander, token: Token) -> None:
    tex.end_group(r"\begingroup")


def _repeat(tex: Expander, token: Token, name: list[Token], values: list[list[Token]], body: list[Token]) -> None:
    for value in reversed(values):
        tex.produce(token, [*_made(token, r"\def"), *name, *_made(token, "{"), *value, *_made(token, "}"), *body])


def _listed(tex: Expander, tokens: list[Token]) -> list[list[Token]]:
    tokens = trimmed(tokens)
    if len(tokens) == 1 and (macro := tex.meaning(tokens[0].text)) and not macro.parameters:
        tokens = _made(tokens[0], *macro.body)
    return [unbraced(trimmed(item)) for item in divided(tokens, ",") if trimmed(item)]


def _for(tex: Expander, token: Token) -> None:
    r"""\@for\x:=a,b\do{...}, and \@tfor, which goes through tokens."""
    stream = tex.stream
    name = stream.until((":", "="), token)
    listed, values = Stream(stream.until((r"\do",), token)), []
    while token.text == r"\@tfor" and listed.peek():
        values.append(listed.argument(token))
    _repeat(tex, token, name, values or _listed(tex, listed.rest[::-1]), stream.argument(token))


def _foreach(tex: Expander, token: Token) -> None:
    r"""\foreach \x in {A,...,Z} {...}"""
    stream = tex.stream
    name = stream.argument(token)
    if not (stream.take("i") and stream.take("n")):
        raise InputError(rf"this form of {token.text} is not read", token.start)
    values = _listed(tex, stream.argument(token))
    if len(values) == 3 and written(values[1]) == "...":
        values = [_made(token, *value) for value in _range(written(values[0]), written(values[2]), token)]
    body = [*_made(token, r"\begingroup"), *stream.argument(token), *_made(token, r"\endgroup")]
    _repeat(tex, token, name, values, body)


def _range(first: str, last: str, token: Token) -> list[str]:
    if re.fullmatch("[0-9]{1,3} [0-9]{1,3}", f"{first} {last}"):
        return list(map(str, range(int(first), int(last) + 1)))
    if re.fullmatch("[A-Z] [A-Z]|[a-z] [a-z]", f"{first} {last}"):
        return list(map(chr, range(ord(first), ord(last) + 1)))
    raise InputError(f"the range of this {token.text} is not read", token.start)


def _forcsvlist(tex: Expander, token: Token) -> None:
    handler, values = tex.stream.argument(token), _listed(tex, tex.stream.argument(token))
    for value in reversed(values):
        tex.produce(token, [*handler, *_made(token, "{"), *value, *_made(token, "}")])


def _declare_option(tex: Expander, token: Token) -> None:
    """The code of an option that was given runs at once."""
    name = None if tex.stream.take("*") else written(tex.stream.argument(token))
    code = tex.stream.argument(token)
    tex.produce(token, code * (name in tex.options))


def _environment(tex: Expander, token: Token) -> Token | None:
    """Inside a formula, the author's own environment is its two macros. Running text has more to do."""
    name = written(tex.stream.ahead("{", "}") or []) if tex.math else ""
    if not name or name.rstrip("*") in known.ENVIRONMENTS or not tex.meaning(rf"\end{name}"):
        return token
    tex.stream.argument(token)
    words = (r"\begingroup", "\\" + name) if token.text == r"\begin" else (rf"\end{name}", r"\endgroup")
    tex.produce(token, _made(token._replace(end=tex.stream.closed), *words))
    return None


EXPANDABLE: dict[str, Primitive] = {
    r"\expandafter": _expandafter,
    r"\csname": _csname,
    r"\noexpand": _noexpand,
    r"\string": _as_characters,
    r"\detokenize": _as_characters,
    r"\MakeUppercase": _change_case,
    r"\MakeLowercase": _change_case,
}
COMMANDS: dict[str, Primitive] = {
    r"\uppercase": _change_case,
    r"\lowercase": _change_case,
    r"\begingroup": _begingroup,
    r"\endgroup": _endgroup,
    r"\@for": _for,
    r"\@tfor": _for,
    r"\foreach": _foreach,
    r"\forcsvlist": _forcsvlist,
    r"\DeclareOption": _declare_option,
    r"\begin": _environment,
    r"\end": _environment,
}
