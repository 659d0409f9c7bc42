"""Stretches of tokens: what their brackets and signs show, and how they are enclosed."""

from itertools import accumulate

from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.tokens import Token

CELL_ENDS = ("&", "\\\\", r"\end")


def with_worded_conditions(tokens: list[Token]) -> list[Token]:
    r"""The rows of `cases*` as those of `cases`, with \text round each second cell."""
    found: list[Token] = []
    is_text = False
    for place, token in enumerate(tokens):
        if is_text and token.text in CELL_ENDS:
            found.append(token._replace(text="}"))
        if token.text == r"\end":
            return found + tokens[place:]
        is_text = token.text == "&" or (is_text and token.text != "\\\\")
        found += [token, *(token._replace(text=text) for text in (r"\text", "{") if token.text == "&")]
    return found


def is_a_sum(tokens: list[Token]) -> bool:
    depth, in_bars = 0, False
    for token in tokens:
        depth += (token.text in (*known.PAIRS, "{")) - (token.text in (*known.PAIRS.values(), "}"))
        in_bars ^= token.text in known.BARS
        if token.text in ("+", "-") and not depth and not in_bars and len(tokens) > 1:
            return True
    return False


def operator_before(seen: list[Token]) -> str:
    """The one that the tokens end with, but for its scripts."""
    end = len(seen)
    while end and seen[end - 1].text == "}":
        depths = accumulate((token.text == "}") - (token.text == "{") for token in seen[end - 1 :: -1])
        end -= 1 + next((count for count, depth in enumerate(depths) if not depth), end)
        if end < 1 or seen[end - 1].text not in ("_", "^"):
            return ""
        end -= 1
    return seen[end - 1].text if end and seen[end - 1].text in known.OPERATORS else ""


def has_several_factors(tokens: list[Token]) -> bool:
    """Whether its brackets balance, and it does not open with one."""
    depths = list(accumulate((x.text in known.PAIRS) - (x.text in known.PAIRS.values()) for x in tokens))
    is_balanced = len(tokens) > 1 and not depths[-1] and min(depths) >= 0
    return is_balanced and tokens[0].text not in known.PAIRS and known.RELATIONS.isdisjoint(x.text for x in tokens)


def grouped(tokens: list[Token]) -> list[Token]:
    """The tokens as one piece, which has no brackets of its own."""
    head = Token(r"\underbrace", tokens[0].start, tokens[0].start)
    return [head, *braced(tokens, head)]


def braced(inside: list[Token], command: Token) -> list[Token]:
    end = max(command.end, inside[-1].end) if inside else command.end
    return [Token("{", command.start, command.end), *inside, Token("}", end, end)]
