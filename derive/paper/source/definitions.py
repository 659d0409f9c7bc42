"""Where a macro definition ends, and what it means for finding formulas. The formula reader expands it."""

import re
from typing import NamedTuple

# The braced arguments that follow the name. Bracketed ones may stand between them.
_ARGUMENTS = {
    **dict.fromkeys(("newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"), 1),
    **dict.fromkeys(("DeclareMathOperator", "newrobustcmd", "def", "gdef", "edef", "xdef"), 1),
    **dict.fromkeys([f"{verb}DocumentCommand" for verb in ("New", "Renew", "Provide", "Declare")], 2),
    **dict.fromkeys(("DeclarePairedDelimiter", "newenvironment", "renewenvironment"), 2),
    "DeclarePairedDelimiterX": 3,
    "DeclarePairedDelimiterXPP": 5,
    "NewDocumentEnvironment": 3,
    "let": 1,
}
DEFINERS = frozenset(_ARGUMENTS)
_GAP = r"(?:\s|%.*\n)*"
_COMMAND = r"\\(?:[A-Za-z@]+|.)"
_NAME = re.compile(rf"\*?{_GAP}(?:\{{\s*({_COMMAND}|[\w*@ -]+?)\s*\}}|({_COMMAND}))")
_OPTIONS = re.compile(rf"(?:{_GAP}\[(?:[^\[\]{{}}]|\{{[^{{}}]*\}})*\])*{_GAP}")
_PARAMETERS = re.compile(r"[^{}\n]{0,200}\s*")
_TOKEN = re.compile(rf"{_COMMAND}|[^\s{{}}]")
_EQUALS = re.compile(r"\s*=?\s*")
_BRACES = re.compile(r"\\.|%.*|[{}]")


class MacroDefinition(NamedTuple):
    name: str
    """A command with its backslash, or an environment."""
    bodies: tuple[str, ...]
    has_parameters: bool
    end: int


def group_end(text: str, start: int) -> int | None:
    """The offset after the brace that closes the one at `start`."""
    depth = 0
    for found in _BRACES.finditer(text, start):
        depth += (found[0] == "{") - (found[0] == "}")
        if depth == 0:
            return found.end()
    return None


def read_definition(command: str, text: str, start: int) -> MacroDefinition | None:
    """The definition whose defining command ends at `start`, or None if it is not complete."""
    if not (name := _NAME.match(text, start)):
        return None
    between = _EQUALS if command == "let" else _PARAMETERS if command.endswith("def") else _OPTIONS
    place, bodies, parameters = name.end(), [], ""
    for _ in range(_ARGUMENTS[command]):
        gap = between.match(text, place)
        assert gap
        place, parameters = gap.end(), parameters + gap[0]
        if text.startswith("{", place) and (end := group_end(text, place)):
            bodies.append(text[place + 1 : end - 1])
        elif token := _TOKEN.match(text, place):
            bodies.append(token[0])
            end = token.end()
        else:
            return None
        place = end
    return MacroDefinition(name[1] or name[2], tuple(bodies), bool(re.search(r"[#\[]", parameters)), place)
