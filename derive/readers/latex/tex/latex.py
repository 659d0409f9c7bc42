"""An expander that knows LaTeX and the common packages. Their macros are the TeX files beside this one."""

from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

from derive.readers.latex.tex.conditionals import BRANCH_ENDS, CHOICES, CONDITIONALS, LOOKAHEADS
from derive.readers.latex.tex.definers import DEFINERS
from derive.readers.latex.tex.expander import Expander, Primitives, Runaway
from derive.readers.latex.tex.macros import Macro, Macros
from derive.readers.latex.tex.primitives import COMMANDS, EXPANDABLE
from derive.readers.latex.tex.stream import Stream
from derive.readers.latex.tex.tokens import PARAGRAPH, Directive, Fault, Token, written
from derive.readers.latex.tex.unicode import in_commands
from derive.terms import InputError, LimitError, limits

EXPANSION = 2 * limits.FORMULA_LENGTH
"""How many tokens a formula may have once it is expanded."""
LOADERS = (r"\usepackage", r"\RequirePackage", r"\require")

_FOLDER = Path(__file__).parent
_TABLES = CONDITIONALS, EXPANDABLE | BRANCH_ENDS | CHOICES, COMMANDS | DEFINERS | LOOKAHEADS
_PRIMITIVES = Primitives(*_TABLES, frozenset[str]().union(*_TABLES))


def _defined_by(text: str, tex: Expander) -> dict[str, Macro]:
    with tex.reading(Stream(text=text)):
        for token in tex:
            if token.text in LOADERS:
                run_loader(tex, token)
    return {name: macro for name, macro in tex.own.items() if macro}


@cache
def _packages() -> dict[str, Path]:
    return {path.stem: path for path in _FOLDER.glob("packages/*.tex")}


@cache
def _kernel() -> Macros:
    return _defined_by((_FOLDER / "kernel.tex").read_text("utf-8"), Expander(_PRIMITIVES, {}, {}, dict))


@cache
def _usual() -> Macros:
    return _defined_by((_FOLDER / "usual.tex").read_text("utf-8"), Expander(_PRIMITIVES, {}, _kernel(), dict))


def new_expander(macros: Macros) -> Expander:
    return Expander(_PRIMITIVES, macros, _kernel(), _usual)


def run_loader(tex: Expander, command: Token) -> None:
    """Load those of the packages that the command names which derive has its own account of."""
    with suppress(InputError):
        tex.stream.optional()
        for name in written(tex.stream.argument(command)).split(","):
            load_package(tex, name.strip())


def load_package(tex: Expander, name: str) -> bool:
    """Define the macros of a package, and say whether derive has its own account of it."""
    if name not in _packages():
        return False
    if (marker := rf"\ver@{name}.sty") not in tex.loaded:
        tex.loaded.add(marker)
        math, tex.math = tex.math, False
        _defined_by(_packages()[name].read_text("utf-8"), tex)
        tex.math = math
    return True


def read_macros(text: str, known: Macros | None = None) -> dict[str, Macro]:
    """The known macros and those that `text` defines. All else in it, malformed definitions too, is passed over."""
    tex = new_expander(known or {})
    defined = _defined_by(text, tex)
    return {name: macro for name, macro in (known or {}).items() if name not in tex.own} | defined


@lru_cache(maxsize=1 << 15)
def read_definition(source: str) -> Macros:
    """The macro that one of `Expander.definitions` defines."""
    return _defined_by(source, Expander(_PRIMITIVES, {}, {}, dict))


def expand(text: str, macros: Macros) -> list[Token]:
    """The tokens of a formula once its macros are expanded. One that cannot be leaves a Fault in its place."""
    tex = new_expander(macros)
    tex.math = True
    done: list[Token] = []
    with tex.reading(Stream(text=text)):
        for token in tex:
            if type(token) is Token:
                done.append(token._replace(text=" ") if token.text == PARAGRAPH else token)
            elif not isinstance(token, Directive):
                if isinstance(token, Runaway):
                    while done and done[-1].start >= token.start:
                        done.pop()
                done.append(Fault(*token))
            if len(done) > EXPANSION:
                raise LimitError(f"the formula expands to more than {EXPANSION} tokens", token.start)
    return in_commands(done)
