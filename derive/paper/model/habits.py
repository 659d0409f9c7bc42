"""Notation that has one meaning in a formula alone and another in a paper."""

import re
from itertools import pairwise

from derive.paper.model.superscripts import with_superscripts_read
from derive.readers.latex import Node
from derive.readers.latex.kinds.guesses import is_capital, is_evident_call
from derive.readers.latex.syntax.nodes import NOTHING, is_plain, is_round, items, key, over, value_at

_WORD = re.compile(r"I{2,3}|IV|KL|MSE|ELBO|Var|Cov|Reg|Vol|(?=.*[aeiou])[A-Za-w][a-w]{3,}|[A-Z]([A-Z])\1")
"""Letters are seldom a product if they have a vowel and no x, y or z, or if a capital is doubled, as in RNN."""
_DIFFERENTIATED = frozenset((*"txyXYWB", r"\mu", r"\nu"))
_TAG = re.compile(r"[A-Z][1-9]")
"""In brackets, the name of a term."""
_DIFFERENTIALS = ("d", r"\mathrm{d}", r"\partial")
_DIFFERENTIAL_OF = r"\mathrm{d}#1"
_MEASURE = re.compile(r"(\\\w+\{)?([PQ]|\\(mu|nu|pi|rho|lambda|Pr))\}?")
_OPERATORS = ("Var", "Cov")


def as_in_a_paper(node: Node) -> Node:
    r"""V^\pi is a name and no power, and neither (TV)(s) nor Regret_T is a product."""
    node = _with_sizes(node) if node.kind == "relation" and any(map(_has_only_sizes, node.args[:2])) else node
    node = _with_differentials(node) if _has_differentials(node) else node
    return _by_habit(with_superscripts_read(node))


def _is_size(node: Node) -> bool:
    inside = node.args[0] if is_round(node) else NOTHING
    return inside.kind == "run" and [part.text for part in inside.args[1::2]] == [r"\times"]


def _has_only_sizes(side: Node) -> bool:
    factors = [part for part in side.args if part.kind != "sign"] if side.kind == "run" else [side]
    inner = [part.args[0].args[::2] for part in factors if _is_size(part)]
    return len(inner) == len(factors) and all(one[1].text == other[0].text for one, other in pairwise(inner))


def _with_sizes(node: Node) -> Node:
    r"""(5 \times 3)(3 \times 2) = (5 \times 2) tells the sizes of matrices, and is no arithmetic."""
    if _is_size(node):
        return Node("opaque", r"(#1 \times #2)", node.args[0].args[::2], node.start, node.end)
    return node.with_args(tuple(map(_with_sizes, node.args))) if node.args else node


def _by_habit(node: Node) -> Node:
    if not node.args:
        return node
    args = tuple(map(_by_habit, node.args))
    if node.text == r"\in" and node.kind == "relation" and is_plain(args[0]) and _is_space_of(args[1], args[0]):
        args = (args[0], args[1].having(0, args[1].args[0]._replace(kind="word")), *args[2:])
    if is_round(node) and args[0].kind == "run" and _TAG.fullmatch("".join(part.text for part in args[0].args)):
        return args[0].args[0]._replace(text=rf"\mathrm{{{''.join(part.text for part in args[0].args)}}}")
    if node.kind == "run":
        args = _with_applications(_with_words(args))
        args = (args[0], *(_as_set(part) if is_plain(before) else part for before, part in pairwise(args)))
        args = args[:-1] if args[1:] and args[-1].text == r"\vdots" else args  # It stands for further rows.
        if len(args) == 1 < len(node.args):
            return args[0]
    return node if args == node.args else node._replace(args=args)


def _with_differentials(node: Node) -> Node:
    """With each dX as one opaque factor."""
    args = [*map(_with_differentials, node.args)]
    for place in reversed(range(len(args) - 1) if node.kind == "run" else ()):
        if _is_d(sign := args[place]):
            operand = args.pop(place + 1)
            template = r"\mathrm{d}(#1)" if is_round(operand) else _DIFFERENTIAL_OF
            args[place] = Node("opaque", template, (operand,), sign.start, operand.end)
    return args[0] if node.kind == "run" and len(args) == 1 < len(node.args) else node.with_args(tuple(args))


def ends_in_a_differential(node: Node) -> bool:
    """Whether its last part is the t of a dt."""
    follows_a_d = node.kind == "run" and any(sign.text in _DIFFERENTIALS for sign in node.args[-2:-1])
    return (follows_a_d or node.kind == "integral" or node.text == _DIFFERENTIAL_OF) and is_plain(node.args[-1])


def _is_d(node: Node) -> bool:
    return node.kind == "name" and key(node, whole=True) in _DIFFERENTIALS


def _has_differentials(node: Node) -> bool:
    """Whether each d stands before a symbol or a bracket, as in dX = a dt + b dW, and none in a derivative."""
    parts = list(node.walk())
    after = [right for part in parts if part.kind == "run" for left, right in pairwise(part.args) if _is_d(left)]
    is_divisor = any(any(map(_is_d, part.args[1].walk())) for part in parts if part.kind == "frac")
    if len(after) < max(2, sum(map(_is_d, parts))) or is_divisor or any(part.text == "/" for part in parts):
        return False
    letters = {part.text for part in after if part.kind == "name"}
    is_varied = len(letters) > 1 and bool(letters & _DIFFERENTIATED)
    return is_varied and all(part.kind == "name" or is_round(part) for part in after)


def _as_set(part: Node) -> Node:
    r"""In \nu(A \times B) the capitals are sets, and their order matters."""
    inside = part.args[0].args if is_round(part) and part.args[0].kind == "run" else ()
    names, signs = inside[::2], inside[1::2]
    if (
        not signs
        or any(sign.text != r"\times" for sign in signs)
        or not all(is_plain(x) and is_capital(x) for x in names)
    ):
        return part
    return part.having(0, over("opaque", names, r" \times ".join(f"#{count + 1}" for count in range(len(names)))))


def _is_space_of(region: Node, member: Node) -> bool:
    r"""In `x \in \Omega_x` the subscript only says whose range it is."""
    return region.kind == "name" and region.args[0].text == key(member)


def _with_words(parts: tuple[Node, ...]) -> tuple[Node, ...]:
    """Letters that are typed with no space and spell a word are one name. Only the last may have scripts."""
    groups = [[parts[0]]]
    for left, right in pairwise(parts):
        is_bare = _is_letter(left) and not any(script.text for script in left.args)
        if is_bare and _is_letter(right) and right.start <= left.end:
            groups[-1].append(right)
        else:
            groups.append([right])
    found: list[Node] = []
    for group in groups:
        word, last = "".join(part.text for part in group), group[-1]
        if not group[1:] or not _WORD.fullmatch(word) or list(word) == sorted(word) and word.islower():
            found += group
        elif word in _OPERATORS and not last.args[1].text:
            found.append(Node("operator", rf"\operatorname{{{word}}}", last.args[::2], group[0].start, last.end))
        else:
            found.append(last._replace(text=rf"\mathrm{{{word}}}", start=group[0].start))
    return tuple(found)


def _is_letter(node: Node) -> bool:
    return node.kind == "name" and len(node.text) == 1


def _with_applications(parts: tuple[Node, ...]) -> tuple[Node, ...]:
    """Nobody brackets a lone symbol in order to multiply by it."""
    found: list[Node] = []
    for part in parts:
        applies = found and is_round(_under_power(found[-1])) and is_round(part)
        if (
            applies
            and _are_arguments(items(part.args[0]), found[-1])
            and not (len(found) > 1 and found[-2].kind in ("name", "operator", "frac"))
        ):
            function = found.pop()
            part = _value_at(function.args[0] if is_round(function) else function, part)._replace(start=function.start)
        elif found and is_round(part) and _is_derivative_at(found[-1], part):
            part = _value_at(found.pop(), part)
        elif found[1:] and _gives_a_function(*found[-2:]) and is_round(part) and is_plain(part.args[0]):
            part, found[-2:] = _value_at(over("run", found[-2:]), part), []
        elif found[1:] and _is_transform(*found[-2:]) and is_round(part) and is_plain(part.args[0]):
            bracket, name = found.pop(), found.pop()
            part = Node("opaque", f"{key(name)}[#1](#2)", (bracket.args[0], part.args[0]), name.start, part.end)
        elif found and is_round(found[-1]) and _is_index(part):
            start = len(found) - 1 - (len(found) > 1 and found[-2].kind == "name" and is_evident_call(*found[-2:]))
            vector, found[start:] = over("run", found[start:]) if found[start + 1 :] else found[-1], []
            part = Node("opaque", "#1[#2]", (vector, part.args[0]), vector.start, part.end)
        found.append(part)
    return tuple(found)


def _value_at(function: Node, bracket: Node) -> Node:
    return value_at(function, items(bracket.args[0]), function.start, bracket.end)


def _are_arguments(points: tuple[Node, ...], before: Node) -> bool:
    """(1 - t)(x, y) is a multiple of a pair."""
    is_scaled = len(points) > 1 and any(part.kind == "number" for part in before.args[0].args)
    return all(map(is_plain, points)) and not is_scaled


def _is_derivative_at(fraction: Node, bracket: Node) -> bool:
    r"""As in \frac{df}{dx}(a), and in the density \frac{dP}{dQ}(a + b) of one measure against another."""
    sides = [side.args for side in fraction.args if side.kind == "run"] if fraction.kind == "frac" else []
    if [(len(side), side[0].text in _DIFFERENTIALS) for side in sides] != [(2, True)] * 2:
        return False
    return is_plain(bracket.args[0]) or all(_MEASURE.fullmatch(side[1].text) for side in sides)


def _gives_a_function(name: Node, bracket: Node) -> bool:
    r"""As f(w, b) and \operatorname{div}(pu) do, where (x) follows."""
    is_named = name.text.startswith((r"\operatorname", r"\mathrm"))
    return is_plain(name) and is_round(bracket) and (is_named or is_evident_call(name, bracket))


def _is_transform(name: Node, bracket: Node) -> bool:
    r"""As \mathcal F[f] is, which gives a function."""
    return _is_index(bracket) and is_plain(name) and name.text.startswith(r"\mathcal") and not name.args[0].text


def _is_index(node: Node) -> bool:
    return node.kind == "bracket" and node.text == "[ ]" and is_plain(node.args[0])


def _under_power(node: Node) -> Node:
    return node.args[0] if node.kind == "script" and node.args[2].text.isdigit() else node
