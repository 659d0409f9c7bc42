"""Notation that has one meaning in a formula alone and another in a paper."""

import re

from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import NOTHING, is_plain

_POLICY = re.compile(r"(\\\w+\{)?\\pi\b")
_UNDER_A_POLICY = re.compile(r"(\\\w+\{)*([A-Zdqrv]|\\mu|\\rho)\}*")


def as_in_a_paper(node: Node) -> Node:
    r"""V^\pi is a name and no power, and (TV)(s) is a value of a function and no product."""
    if not node.args:
        return node
    args = tuple(map(as_in_a_paper, node.args))
    if (
        node.kind == "name"
        and not args[1].text
        and _POLICY.match(args[2].text)
        and _UNDER_A_POLICY.fullmatch(node.text)
    ):
        args = (args[0], args[2], NOTHING)
    if node.kind == "run":
        args = _with_applications(args)
        if len(args) == 1 < len(node.args):
            return args[0]
    return node if args == node.args else node._replace(args=args)


def _with_applications(parts: tuple[Node, ...]) -> tuple[Node, ...]:
    """Nobody brackets a lone symbol in order to multiply by it."""
    found: list[Node] = []
    for part in parts:
        applies = found and _is_round(_under_power(found[-1])) and _is_round(part)
        if (
            applies
            and is_plain(part.args[0])
            and not (len(found) > 1 and found[-2].kind in ("name", "operator", "frac"))
        ):
            function = found.pop()
            inside = function.args[0] if _is_round(function) else function
            part = Node("opaque", "(#1)(#2)", (inside, part.args[0]), function.start, part.end)
        found.append(part)
    return tuple(found)


def _is_round(node: Node) -> bool:
    return node.kind == "bracket" and node.text == "( )"


def _under_power(node: Node) -> Node:
    return node.args[0] if node.kind == "script" and node.args[2].text.isdigit() else node
