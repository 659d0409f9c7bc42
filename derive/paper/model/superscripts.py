"""The superscripts that are no powers in a paper: labels, numbers of a series, and primes for transposes."""

import re
from itertools import pairwise, takewhile, zip_longest

from derive.readers.latex import Node
from derive.readers.latex.kinds.guesses import is_capital, is_evident_call, is_scalar_letter
from derive.readers.latex.syntax.nodes import NOTHING, bracket_in, is_plain

_POLICY = re.compile(r"(\\\w+\{)?\\pi(?![a-z])")
_LABEL = re.compile(r"(?![i-npqrstNT]+$)([A-Za-z]{3,}|[A-Z]{2})")
"""Letters that are not all counters."""
_PARAMETER = re.compile(r"(\\\w+\{)?\\(theta|phi|psi|varphi|omega)\}?([_^].*|')?")
_BOLD = re.compile(r"\\(mathbf|boldsymbol)")
_ARRAY = re.compile(r"\\(mathbf|boldsymbol)|(\\\w+\{)*\\?[ABD-Z]")
_UNDER_A_POLICY = re.compile(r"(\\\w+\{)*([A-Zdqrv]|\\mu|\\rho)\}*")


def with_superscripts_read(root: Node) -> Node:
    parts = list(root.walk())
    divisors = [part.args[1] for part in parts if part.kind == "frac" and is_capital(part.args[1])]
    has_transposes = any(_shows_a_transpose(part) and part not in divisors for part in parts)
    numbered = {part.text for part in parts if part.kind == "name" and part.args[2].text == "1"} - {"e"}
    return _with_labels(_with_transposes(root) if has_transposes else root, NOTHING, numbered)


def _with_labels(node: Node, after: Node, numbered: set[str]) -> Node:
    """With each label as a part of its name. `after` is the next factor. `numbered` letters have a 1 above."""
    if not node.args:
        return node
    following = node.args[1:] if node.kind == "run" else ()
    args = tuple(_with_labels(*pair, numbered) for pair in zip_longest(node.args, following, fillvalue=NOTHING))
    if node.kind == "name" and args[2].text and not args[1].text:
        if _says_which(node, after):
            args = (args[0], args[2], NOTHING)
        elif _is_a_label(args[2], node) or (node.text in numbered and args[2].text in ("2", "3")):
            args = (args[0], args[2]._replace(args=()), NOTHING)  # Nobody writes the power 1, so z^2 is a second z^1.
    return node.with_args(args)


def _says_which(name: Node, after: Node) -> bool:
    r"""As the policy of V^\pi and the parameter of u^\theta(x) do."""
    above, is_called = name.args[2].text, name.text != "e" and bracket_in(after) and is_evident_call(name, after)
    return bool(
        (_POLICY.match(above) and _UNDER_A_POLICY.fullmatch(name.text)) or (_PARAMETER.fullmatch(above) and is_called)
    )


def _is_a_label(power: Node, name: Node) -> bool:
    r"""As the superscripts of w^{new} and \theta^{ML} are, and not those of e^{ixt}, x^{abc} and \rho^{KH}."""
    if "," in power.text and re.search(r"[a-z]{3}", re.sub(r"\\\w+", "", power.text)):
        return True  # As in x^{1, ideal}.
    is_product = list(power.text) == sorted(power.text) if power.text.islower() else is_scalar_letter(name)
    return name.text not in ("e", r"\mathrm{e}") and bool(_LABEL.fullmatch(power.text)) and not is_product


def _shows_a_transpose(run: Node) -> bool:
    r"""As X'X, X'WX and \mathbf x'\mathbf y do, where a prime is no part of a name."""
    for place, left in enumerate(run.args[:-1] if run.kind == "run" else ()):
        if left.kind == "name" and left.args[1].text == "'" and _ARRAY.match(left.text):
            later = [part for part in takewhile(is_plain, run.args[place + 1 : place + 3]) if not part.args[1].text]
            if any(part.text == left.text or (_BOLD.match(part.text) and _BOLD.match(left.text)) for part in later):
                return True
    return False


def _with_transposes(node: Node) -> Node:
    """With each prime on a capital or a bold letter as a transpose, unless the letter is applied to an argument."""
    args = [*map(_with_transposes, node.args)]
    for place, (part, after) in enumerate(pairwise(node.args if node.kind == "run" else ())):
        args[place] = (
            part if part.kind == "name" and after.text == "( )" and is_evident_call(part, after) else args[place]
        )
    if is_plain(node) and node.args[1].text == "'" and _ARRAY.match(node.text):
        args[1:] = NOTHING, node.args[1]._replace(text=r"\top", args=())
    return node.with_args(tuple(args)) if args else node
