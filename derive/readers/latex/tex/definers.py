r"""The commands that give a name its meaning: \def, \let, \newcommand, those of xparse, and their relatives."""

import re
from collections.abc import Sequence

from derive.readers.latex.tex.expander import Expander, Primitive
from derive.readers.latex.tex.macros import Macro, Parameter, pattern_parameters, xparse_parameters
from derive.readers.latex.tex.stream import Stream, key_values, tokenize, unbraced
from derive.readers.latex.tex.tokens import PARAGRAPH, Token, spell, texts, written
from derive.terms import InputError

_PATTERN_LENGTH = 100
_XPARSE = r"\NewDocumentCommand"


def _name(tex: Expander, command: Token) -> str:
    words = [word for word in texts(tex.stream.argument(command)) if not word.isspace()]
    if len(words) != 1:
        raise InputError(f"{command.text} names no command", command.start)
    return words[0]


def _body(tex: Expander, command: Token) -> tuple[str, ...]:
    return texts(tex.stream.argument(command))


def _assign(tex: Expander, command: Token, name: str, macro: Macro) -> None:
    if not (command.text.lower().startswith(r"\provide") and tex.meaning(name, usual=False)):
        tex.define(name, macro)


def _def(tex: Expander, command: Token) -> None:
    stream, globally = tex.stream, tex.is_global or command.text in (r"\gdef", r"\xdef")
    name, pattern = _name(tex, command), list[Token]()
    while stream.top() not in ("{", "}", "", PARAGRAPH) and len(pattern) < _PATTERN_LENGTH:
        pattern.append(stream.rest.pop())
    if stream.top() != "{":
        stream.push(pattern)
        raise InputError(f"{command.text} lacks a body", command.start)
    body = stream.argument(command)
    if command.text in (r"\edef", r"\xdef"):
        body = tex.expanded(body)
    tex.define(name, Macro(texts(body), pattern_parameters(texts(pattern)), r"\def", spell(texts(pattern))), globally)


def _meaning_for_let(tex: Expander, target: str) -> Macro | None:
    if target in (r"\relax", r"\undefined", r"\@undefined", ""):
        return None
    macro = tex.meaning(target)
    is_internal = "@" in target and target != "@" and not tex.is_defined(target)
    return macro or (None if is_internal else Macro((target,), definer=r"\let"))


def _let(tex: Expander, command: Token) -> None:
    name = _name(tex, command)
    tex.stream.take("=")
    if not tex.stream.peek():
        raise InputError(f"{command.text} lacks an argument", command.start)
    tex.define(name, _meaning_for_let(tex, tex.stream.rest.pop().text))


def _futurelet(tex: Expander, command: Token) -> None:
    name, first = _name(tex, command), tex.stream.argument(command)
    tex.define(name, _meaning_for_let(tex, tex.stream.top().strip()))
    tex.stream.push(first)


def _counted(stream: Stream) -> tuple[int, tuple[str, ...] | None]:
    """The `[2][default]` of a definition."""
    digits, default = written(stream.optional() or []), stream.optional()
    return int(digits) if re.fullmatch("[0-9]", digits) else 0, None if default is None else texts(unbraced(default))


def _latex_macro(count: int, default: tuple[str, ...] | None, body: tuple[str, ...]) -> Macro:
    if default is None or not count:
        return Macro(body, (Parameter("m"),) * count, r"\def", "".join(f"#{n + 1}" for n in range(count)))
    parameters = (Parameter("[", "[", ("]",), default), *[Parameter("m")] * (count - 1))
    return Macro(body, parameters, r"\newcommand", f"[{count}][{{{spell(default)}}}]")


def _newcommand(tex: Expander, command: Token) -> None:
    tex.stream.take("*")
    name, (count, default) = _name(tex, command), _counted(tex.stream)
    _assign(tex, command, name, _latex_macro(count, default, _body(tex, command)))


def _xparse_macro(specification: list[Token], body: Sequence[str], command: Token) -> Macro:
    return Macro(
        tuple(body), tuple(xparse_parameters(specification, command)), _XPARSE, f"{{{written(specification)}}}"
    )


def _document_command(tex: Expander, command: Token) -> None:
    name, specification = _name(tex, command), tex.stream.argument(command)
    _assign(tex, command, name, _xparse_macro(specification, _body(tex, command), command))


def _newcommandx(tex: Expander, command: Token) -> None:
    """That of xargs, which LyX writes. Any argument may have a default, which `usedefault` gives an empty one too."""
    tex.stream.take("*")
    name, digits, options = _name(tex, command), written(tex.stream.optional() or []), tex.stream.optional() or []
    defaults, body = key_values(options), spell(_body(tex, command))
    slots = "123456789"[: int(digits) if re.fullmatch("[0-9]", digits) else 0]
    letters = "".join(f"O{{{written(defaults[slot])}}}" if slot in defaults else "m" for slot in slots)
    for slot in defaults.keys() & set(slots) if "usedefault" in written(options) else ():
        body = body.replace(f"#{slot}", rf"\@ifsame{{#{slot}}}{{}}{{{written(defaults[slot])}}}{{#{slot}}}")
    _assign(tex, command, name, _xparse_macro(tokenize(letters), texts(tokenize(body)), command))


def _environment_name(tex: Expander, command: Token) -> str:
    tex.stream.take("*")
    return written(tex.expanded(tex.stream.argument(command)))


def _assign_environment(tex: Expander, command: Token, name: str, begin: Macro, end: tuple[str, ...]) -> None:
    if "#" in end and begin.definer == _XPARSE:  # Its end may use its arguments.
        begin, end = begin._replace(body=(r"\def", rf"\end{name}", "{", *end, "}", *begin.body)), ()
    _assign(tex, command, "\\" + name, begin)
    _assign(tex, command, rf"\end{name}", Macro(end))


def _newenvironment(tex: Expander, command: Token) -> None:
    name, (count, default) = _environment_name(tex, command), _counted(tex.stream)
    _assign_environment(tex, command, name, _latex_macro(count, default, _body(tex, command)), _body(tex, command))


def _document_environment(tex: Expander, command: Token) -> None:
    name, specification = _environment_name(tex, command), tex.stream.argument(command)
    begin = _xparse_macro(specification, _body(tex, command), command)
    _assign_environment(tex, command, name, begin, _body(tex, command))


def _environ(tex: Expander, command: Token) -> None:
    r"""The body is put in the place of \BODY, so that it keeps its lines, unless the code handles \BODY as a macro."""
    name, (count, default) = _environment_name(tex, command), _counted(tex.stream)
    code, end, slot = _body(tex, command), texts(tex.stream.optional() or []), ("#", str(count + 1))
    if {r"\expandafter", r"\let"} & set(code) or r"\BODY" not in code:
        code = (r"\def", r"\BODY", "{", *slot, "}", *code)
    else:
        code = tuple(part for word in code for part in (slot if word == r"\BODY" else (word,)))
    letters = "m" * count if default is None else f"O{{{spell(default)}}}" + "m" * (count - 1)
    _assign_environment(tex, command, name, _xparse_macro(tokenize(letters + "b"), code, command), end)


def _paired_delimiter(tex: Expander, command: Token) -> None:
    r"""Its star and its size are two more arguments, which come first and are not used."""
    name, has_body, has_ends = _name(tex, command), "X" in command.text, command.text.endswith("XPP")
    count = _counted(tex.stream)[0] if has_body else 1
    before = _body(tex, command) if has_ends else ()
    left, right = _body(tex, command) or (".",), _body(tex, command) or (".",)
    after = _body(tex, command) if has_ends else ()
    inside = _body(tex, command) if has_body else ("#", "1")
    words = (r"\begingroup", *before, r"\left", *left, *inside, r"\right", *right, *after, r"\endgroup")
    body = [
        str(int(word) + 2) if word in "1234567" and last == "#" != earlier else word
        for earlier, last, word in zip(("", "", *words), ("", *words), words, strict=False)
    ]
    tex.define(name, _xparse_macro(tokenize("so" + "m" * count), body, command))


def _keys(tex: Expander, command: Token) -> None:
    r"""\@definekeys{a}{b=c} defines \a@b as c."""
    prefix = written(tex.expanded(tex.stream.argument(command)))
    for key, value in key_values(tex.stream.argument(command)).items():
        tex.define(rf"\{prefix}@{key}", Macro(texts(value)), globally=True)


def _newif(tex: Expander, command: Token) -> None:
    name = _name(tex, command)
    tex.define(name, Macro((r"\iffalse",), definer=r"\let"))
    for value in ("true", "false"):
        tex.define(f"\\{name[3:]}{value}", Macro((r"\let", name, rf"\if{value}")))


def _global(tex: Expander, command: Token) -> None:
    tex.is_global = True


def _each(primitive: Primitive, names: str) -> dict[str, Primitive]:
    return {"\\" + name: primitive for name in names.split()}


def _xparse_names(thing: str) -> str:
    return " ".join(f"{verb}{thing}" for verb in ("New", "Renew", "Provide", "Declare"))


DEFINERS = {
    **_each(_def, "def gdef edef xdef"),
    **_each(_let, "let"),
    **_each(_futurelet, "futurelet"),
    **_each(_newcommand, "newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd"),
    **_each(_document_command, _xparse_names("DocumentCommand") + " " + _xparse_names("ExpandableDocumentCommand")),
    **_each(_newenvironment, "newenvironment renewenvironment provideenvironment"),
    **_each(_document_environment, _xparse_names("DocumentEnvironment")),
    **_each(_newcommandx, "newcommandx renewcommandx providecommandx DeclareRobustCommandx"),
    **_each(_environ, "NewEnviron RenewEnviron"),
    **_each(_paired_delimiter, "DeclarePairedDelimiter DeclarePairedDelimiterX DeclarePairedDelimiterXPP"),
    **_each(_keys, "@definekeys"),
    **_each(_newif, "newif"),
    **_each(_global, "global"),
}
