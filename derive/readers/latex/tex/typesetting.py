r"""From what was typed to what is seen on the page: one spelling for each symbol, and no trace of the layout.

After this pass braces enclose arguments only, and every argument has them. A letter in a font, an upright word and a
stretch of text are one token each (`\mathbf{x}`, `\mathrm{gap}`, `\text{by Jensen}`), a sized bar says whether it opens
or closes, and `&`, `\\` and `\quad` are left for the splitting of displays. What is printed but is no part of the
formula, such as a tag or a caption, is kept as an `Aside`.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from derive.readers.latex import vocabulary as known
from derive.readers.latex.tex.latex import expand
from derive.readers.latex.tex.macros import Macros
from derive.readers.latex.tex.marks import settled
from derive.readers.latex.tex.names import PROSE_WORDS, as_word, hides_font, in_font, is_letter, is_name
from derive.readers.latex.tex.stream import Stream, tokenize
from derive.readers.latex.tex.stretches import (
    CELL_ENDS,
    braced,
    grouped,
    has_several_factors,
    is_a_sum,
    operator_before,
    with_worded_conditions,
)
from derive.readers.latex.tex.tokens import Fault, Token, UnknownCommand, spell
from derive.terms import InputError, LimitError, limits
from derive.terms.spelling import escape

_ARITY = {r"\frac": 2, r"\binom": 2, "^": 1, "_": 1, **dict.fromkeys(known.ACCENTS, 1)}
_LIGATURES = {
    (":", "="): ":=", ("=", ":"): "=:", ("<", "="): r"\le", (">", "="): r"\ge",
    (r"\perp", r"\perp"): r"\perp\perp", ("=", "="): "=", (r"\quad", r"\quad"): r"\quad",
    **{(r"\not", sign): negated for sign, negated in known.NEGATIONS.items()},
    (r"\mid", r"\mid"): r"\|", (r"\not", r"\mid"): r"\nmid", (r"\not\perp", r"\perp"): r"\not\perp\perp",
    ("<", "<"): r"\ll", (">", ">"): r"\gg", (r"\mathbb{V}", r"\mathrm{ar}"): r"\operatorname{Var}",
    (r"\mathbb{C}", r"\mathrm{ov}"): r"\operatorname{Cov}",
    (r"\arg", r"\min"): r"\operatorname{argmin}", (r"\arg", r"\max"): r"\operatorname{argmax}",
    (r"\arg", r"\inf"): r"\operatorname{argmin}", (r"\arg", r"\sup"): r"\operatorname{argmax}",
    (r"\lim", r"\sup"): r"\limsup", (r"\lim", r"\inf"): r"\liminf",
}  # fmt: skip
_BARE_OPERATOR = re.compile(
    r"(arg ?m(?:in|ax))(?![a-zA-Z])"
    r"|(sinh|cosh|tanh|log|exp|sin|cos|tan|max|min|sup|inf|lim|det|diag|sign|sgn|rank|trace|[Vv]ar|[Cc]ov|ln|[Tt]r|KL|Pr)"
    r"(?: ?[(\[_]| ?\\(?:left|[bB]ig|\{))"
    r"|(log|exp|sinh?|cosh?|tanh?|max|min|det)(?:\^| *[\\|]| +[\w{])|(ln) +[\w\\]"
)
"""An operator that is typed as bare letters. The rarer ones may be products, unless a bracket follows."""
_DECORATIONS = known.MARKS | {
    "*",
    "-",
    "+",
    r"\sim",
    r"\approx",
    r"\to",
    r"\gets",
    r"\leftrightarrow",
    r"\wedge",
    r"\vee",
}
_BARE_DERIVATIVE = re.compile(r"\\frac\{(?:d|\\mathrm\{d\}|\\partial)(?:\^\{\w\})?\}\{(?:[^{}]|\{[^{}]*\})*\}")
_SIZE = re.compile(r"[ =]*-?[\d.]+ ?(?:[a-z]{2}|\\[a-z]+)")
_DEFINING_CAPTIONS = ("def", "defn", "df", r"\delta", r"\triangle", r"\vartriangle", r"\bigtriangleup")
_PROOF_ENDS = (r"\square", r"\blacksquare", r"\Box", r"\qedsymbol")
_TEXT_MARKUP = re.compile(
    r"\\(\w*ref|cite\w*|the(equation|section)|label|\w*color|text|em|sc|sl|\w+(shape|series|family))"
)


class Aside(NamedTuple):
    """Something that was typed in a formula and is missing from its tree."""

    kind: str
    """One of tag, prose, caption (of a brace), label (on a sign), remark, condition, unread."""
    tokens: Sequence[Token]
    on: Sequence[Token] = ()
    """What the brace spans, or the sign."""


def typeset(text: str, macros: Macros) -> list[Token]:
    """The tokens of a formula. What cannot be made out is a Fault among them."""
    return typeset_with_asides(text, macros)[0]


def typeset_with_asides(text: str, macros: Macros) -> tuple[list[Token], list[Aside]]:
    if len(text) > limits.FORMULA_LENGTH:
        raise LimitError(f"the formula is longer than {limits.FORMULA_LENGTH} characters", 0)
    expanded = expand(text, macros)
    asides = [Aside("unread", tokenize(text))] if any(isinstance(token, Fault) for token in expanded) else []
    return settled(_VisibleTokens(expanded, 0, asides).tokens()), asides


def words(token: Token) -> str | None:
    """The words of a text token."""
    return token.text[6:-1] if token.text.startswith(r"\text{") else None


class _VisibleTokens:
    def __init__(self, tokens: list[Token], depth: int, asides: list[Aside]) -> None:
        self.typed = tokens
        self.asides = asides
        self.stream = Stream(tokens)
        self.depth = depth
        self.seen: list[Token] = []
        self.sized: list[tuple[str, str]] = []
        self.groups: list[int] = []
        self.unopened: set[int] = set()
        r"""The places among the seen tokens of each `\left.`"""
        self.layouts: set[int] = set()
        """The places among the seen tokens at which an environment such as `aligned` began."""

    def tokens(self) -> list[Token]:
        while self.stream.peek():
            token, place = self.stream.rest[-1], len(self.typed) - len(self.stream.rest)
            try:
                if token.text in (r"\over", r"\choose"):
                    self.infix(self.stream.rest.pop())
                    continue
                for new in self.next():
                    self.add(new)
                if self.seen and self.seen[-1].end < self.stream.closed and token.text[0] in "\\^_":
                    ends_here = self.seen[-1].start >= token.start
                    self.seen[-1:] = [self.seen[-1]._replace(end=self.stream.closed)] if ends_here else self.seen[-1:]
            except InputError as error:
                self.seen.append(Fault(error.cause, token.start, token.end))
                self.asides.append(Aside("unread", self.typed[place : len(self.typed) - len(self.stream.rest)]))
        return self.seen

    def add(self, token: Token) -> None:
        before = self.seen[-1] if self.seen else token
        is_apart = before.text == ">" and before.end < token.start  # As in <a, b> = c.
        if self.seen and not is_apart and (joined := _LIGATURES.get((before.text, token.text))):
            self.seen[-1] = Token(joined, before.start, token.end)
        elif token.text in ("^", "_") and before.text in (r"\lvert", r"\lVert"):
            self.seen[-1:] = [before._replace(text=before.text.replace("l", "r")), token]
        elif token.text == "." and [seen.text for seen in self.seen[-2:]] == [".", "."]:
            self.seen[-2:] = [Token(r"\dots", self.seen[-2].start, token.end)]
        elif token.text == "," and [seen.text for seen in self.seen[-3:]] == [",", ".", "."]:
            self.seen[-2:] = [Token(r"\dots", self.seen[-2].start, self.seen[-1].end), token]
        else:
            self.seen.append(token)

    def infix(self, command: Token) -> None:
        r"""\over and \choose take all of their group. \left and \right make a group, and so does a cell."""
        below: list[Token] = []
        depth = 0
        while self.stream.rest and (depth or self.stream.rest[-1].text not in (r"\right", *CELL_ENDS)):
            below.append(self.stream.rest.pop())
            depth += (below[-1].text in (r"\left", "{", r"\begin")) - (below[-1].text in (r"\right", "}", r"\end"))
        cells = (
            at + 1 for at, seen in enumerate(self.seen) if seen.text in CELL_ENDS[:2] or seen.text[:6] == r"\begin"
        )
        in_a_table = self.stream.top() in CELL_ENDS or not any(seen.text == r"\end" for seen in self.seen)
        start = max([0, *self.groups[-1:], *(cells if in_a_table else ())])
        head = command._replace(text=r"\frac" if command.text == r"\over" else r"\binom")
        head = head._replace(start=min(token.start for token in (head, *self.seen[start : start + 1])))
        self.seen[start:] = [head, *braced(self.seen[start:], command), *braced(self.inner(below, command), command)]

    def remainder(self) -> list[Token]:
        rest, self.stream.rest = self.stream.rest[::-1], []
        return rest

    def ahead(self, count: int) -> str:
        return "".join(token.text for token in self.stream.rest[: -count - 1 : -1])

    def inner(self, tokens: list[Token], at: Token) -> list[Token]:
        if self.depth > limits.NESTING:
            raise LimitError(f"the formula is nested more than {limits.NESTING} deep", at.start)
        return _VisibleTokens(tokens, self.depth + 1, self.asides).tokens()

    def argument(self, command: Token) -> list[Token]:
        """One token or one group; as in `a^\\frac12`, a command brings its own arguments along."""
        if self.stream.peek() in ("", "}", "{"):
            return self.inner(self.stream.argument(command), command)
        if self.depth > limits.NESTING:
            raise LimitError(f"the formula is nested more than {limits.NESTING} deep", command.start)
        if is_letter(self.stream.peek()):
            return [self.stream.rest.pop()]
        self.depth += 1
        try:
            # A macro for a transpose may open with a space, which is not the whole script.
            return self.next() or (self.argument(command) if self.stream.peek() not in ("", "}") else [])
        finally:
            self.depth -= 1

    def raw(self, command: Token) -> str:
        return "".join(token.text for token in self.stream.argument(command)).strip()

    def next(self) -> list[Token]:
        token = self.stream.rest.pop()
        if isinstance(token, Fault):
            return [token]
        text = known.SYNONYMS.get(token.text, token.text)
        if text.isalpha() and self.stream.top().isalpha() and (found := _BARE_OPERATOR.match(text + self.ahead(7))):
            word = found[found.lastindex or 0]
            end = [self.stream.rest.pop() for _ in word[1:]][-1].end
            return [Token(known.SPELLED_OUT[word.replace(" ", "")], token.start, end)]
        if text in _ARITY:
            arguments = [braced(self.argument(token), token) for _ in range(_ARITY[text])]
            if text in known.ACCENTS and len(arguments[0]) == 3 and arguments[0][1].text in known.OPERATORS:
                stem = re.sub(r"^\\\w+\{|[\\}]", "", arguments[0][1].text)  # As an estimate of it, it is another.
                return [Token(rf"\operatorname{{{text}{{{stem}}}}}", token.start, arguments[0][1].end)]
            return [token._replace(text=text), *(part for argument in arguments for part in argument)]
        if text in known.RELATIONS and self.stream.peek() == "^":
            caption = self.argument(caret := self.stream.rest.pop())
            return self.stacked(token, caption, [Token(text, token.start, max(caret.end, self.stream.closed))])
        if text == "{":
            return self.group(token)
        if text in known.SPACES:
            return self.space(token)
        if text == "\\\\":
            if self.ahead(1) == "*":
                self.stream.rest.pop()
            if re.match(r"\[ ?-?[\d.]+ ?(pt|e[mx]|[cm]m|in|\\)|\[\\", self.ahead(10)):
                self.stream.optional()
        elif text in ("}", "$", "#"):
            raise InputError(f"this {text} matches nothing", token.start)
        elif text in _PROOF_ENDS and self.depth == 0 and self.stream.peek() in ("", "."):
            return []
        elif text[0] == "\\" and (text not in known.KNOWN or text in known.FONTS):
            return self.command(token, text)
        return [token if text == token.text else Token(text, token.start, token.end)]

    def group(self, brace: Token) -> list[Token]:
        """Braces are not seen, so they group nothing, unless an operator stands before them or a script after them."""
        inside = self.inner(self.stream.until(("}",), brace), brace)
        if [token.text for token in inside] == [","] and self.in_a_numeral():
            return []
        if self.stream.peek() in ("^", "_") and is_a_sum(inside):
            raise InputError("braces are not printed, so this script seems to be on the last term alone", brace.start)
        operator = operator_before(self.seen) if self.stream.peek() not in ("^", "_") else ""
        if not operator or not has_several_factors(inside):
            return inside
        if operator in known.BIG_OPERATORS:
            return grouped(inside) if is_a_sum(inside) else inside
        if is_a_sum(inside) and inside[0].text != "-":
            raise InputError(f"braces are not printed, so {operator} seems to be of the first term alone", brace.start)
        is_derivative = operator in (r"\nabla", r"\partial")
        return inside if is_derivative else [brace._replace(text="("), *inside, inside[-1]._replace(text=")")]

    def in_a_numeral(self) -> bool:
        """Whether we stand between two groups of the digits of one number, as in 10\\,000."""
        self.stream.peek()
        return bool(self.seen and self.seen[-1].text.isdigit() and re.match(r"\d{3}(?!\d)", self.ahead(4)))

    def space(self, token: Token) -> list[Token]:
        if self.seen and self.seen[-1].text.isdigit() and self.stream.peek().isdigit() and not self.in_a_numeral():
            raise InputError(r"two numbers stand side by side; write \cdot between them", token.start)
        before_a_remark = self.stream.peek() and re.match(r"\( ?\\(text|mbox|because)", self.ahead(3))
        is_wide = token.text not in (r"\,", r"\thinspace") and self.seen and self.seen[-1].text not in known.OPERATORS
        return [token._replace(text=r"\quad")] if before_a_remark and is_wide else []

    def command(self, token: Token, text: str) -> list[Token]:
        stream = self.stream
        if text in known.SILENT or text == r"\not":
            return [token] * (text == r"\not")
        if text in (r"\left", r"\right", r"\mleft", r"\mright") or text in known.SIZES:
            return self.delimiter(token)
        if text in known.ASIDES:
            stream.take("*")
            stream.optional()
            self.asides.append(Aside(known.ASIDES[text], self.text(token, stream.argument(token), prose=True)))
            return [token._replace(text="\\\\")] * text.endswith("intertext")
        if text in known.UNSEEN or text in (r"\hspace", r"\mspace"):
            stream.take("*")
            stream.optional()
            size = self.raw(token)
            wide = text == r"\hspace" and not size.startswith("-") and not re.fullmatch(r"0?\.\d+em|\d(pt|mm)", size)
            return [token._replace(text=r"\quad")] * wide
        if text in known.WRAPPERS:
            stream.optional()
            inside = self.argument(token)
            if text.startswith((r"\under", r"\over")):
                return self.annotated(token, inside)
            if text == r"\mathit" and len(inside) > 1:
                return self.styled(token, r"\mathrm", inside)
            return [part._replace(text=",") if part.text == "\\\\" else part for part in inside]
        if text in known.SWITCHES:
            return self.styled(token, known.SWITCHES[text], self.inner(self.remainder(), token))
        if text in known.FONTS or text in (r"\operatorname", r"\mathop"):
            stream.take("*")
            return self.styled(token, text, self.argument(token))
        match text:
            case r"\text":
                return self.text(token, stream.argument(token))
            case r"\displaybreak" | r"\pagebreak" | r"\MoveEqLeft":
                stream.optional()
                return []
            case r"\kern" | r"\mkern" | r"\hskip" | r"\mskip" | r"\penalty" | r"\postdisplaypenalty":
                size_found = (re.compile(r"[ =]*-?\d+") if "penalty" in text else _SIZE).match(self.ahead(12))
                for _ in tokenize(size_found[0]) if size_found else ():
                    stream.rest.pop()
                if size_found:
                    return []
            case r"\rule":  # With no width it is a strut.
                stream.optional()
                if re.fullmatch(r"0(\.0*)? ?[a-z]{2}", (self.raw(token), self.raw(token))[0]):
                    return []
            case r"\eqno" | r"\leqno":
                self.asides.append(Aside("tag", self.inner(self.remainder(), token)))
                return []
            case r"\_":
                return [token]
            case r"\sqrt" if stream.peek() == "(":
                inside = stream.until((")",), stream.rest.pop(), "(")
                return [token, *braced(self.inner(inside, token), token._replace(end=stream.closed))]
            case r"\sqrt" if token.end - token.start == 1 and (
                digits := re.match(r"[0-9]+(\.[0-9]+)?", self.ahead(20))
            ):
                return [token, *braced([stream.rest.pop() for _ in digits[0]], token)]
            case _ if text in known.REFERENCES:
                stream.take("*")
                stream.optional()
                return [token._replace(text=rf"\text{{({escape(self.raw(token))})}}")]
            case r"\because":
                return [token._replace(text=r"\text{because}")]
            case r"\sqrt":
                degree = stream.optional()
                head = (
                    [token]
                    if degree is None
                    else [token._replace(text=r"\root"), *braced(self.inner(degree, token), token)]
                )
                return [*head, *braced(self.argument(token), token)]
            case r"\stackrel" | r"\overset" | r"\underset":
                return self.stacked(token, self.argument(token), self.argument(token))
            case r"\xrightarrow" | r"\xlongequal":
                sign = token._replace(text=r"\to" if text == r"\xrightarrow" else "=")
                self.asides.append(Aside("label", self.inner(stream.optional() or [], token), [sign]))
                return self.stacked(token, self.argument(token), [sign])
            case r"\begin" | r"\end":
                return self.environment(token)
        self.asides.append(Aside("unread", [token]))
        return [UnknownCommand.of(token)]

    def delimiter(self, size: Token) -> list[Token]:
        if not self.stream.peek():
            raise InputError(f"{size.text} lacks its bracket", size.start)
        mark = self.stream.rest.pop()
        if mark.text == "{" and [token.text for token in self.stream.rest[-2:-1]] == ["}"]:  # As in \big{|}.
            mark, brace = self.stream.rest.pop(), self.stream.rest.pop()
            mark = mark._replace(end=brace.end)
        text = known.SYNONYMS.get(mark.text, mark.text)
        text = {"<": r"\langle", ">": r"\rangle"}.get(text, text)
        opens, closes = size.text.endswith(("left", "l")), size.text.endswith(("right", "r"))
        if size.text.endswith(("left", "right")):
            if closes and self.groups and self.braces_rows(self.groups[-1], text, mark):
                self.groups.pop()
                return []
            if closes and self.groups and (at := self.evaluation(self.groups[-1], mark)):
                self.groups.pop()
                return at
            self.groups = [*self.groups, len(self.seen) + (text != ".")] if opens else self.groups[:-1]
            self.unopened |= {len(self.seen)} if opens and text == "." else set()
            text = next((bar for bar, pair in known.BARS.items() if text in pair), text)
        if text in known.BARS and not (opens or closes or size.text.endswith("m")):
            # Bars of one size pair with each other. A lone one divides, as in a conditional expectation.
            closes = self.sized[-1:] == [(size.text, text)]
            opens = not closes and self.has_partner(size.text, mark.text)
            self.sized = self.sized[:-1] if closes else self.sized + [(size.text, text)] * opens
        if text in known.BARS and (opens or closes):
            text = known.BARS[text][closes]
        if text == "." and size.text.endswith("right"):
            return [Token(r"\right.", size.start, mark.end)] * any(seen.text == r"\end" for seen in self.seen[-1:])
        return [] if text == "." else [Token(text, size.start, mark.end)]

    def evaluation(self, start: int, bar: Token) -> list[Token]:
        r"""In \left. a + b \right|_{x=0} the bar is on all that stands after \left, and on no more."""
        inside = self.seen[start:]
        is_bar = known.SYNONYMS.get(bar.text, bar.text) in ("|", r"\rvert") and self.stream.peek() in ("_", "^")
        is_divided = any(token.text in ("&", "\\\\") for token in inside)
        if not (is_bar and inside and start in self.unopened) or is_divided:
            return []
        if _BARE_DERIVATIVE.fullmatch("".join(token.text for token in inside)):
            raise InputError("the bar stands between a derivative and its function; put it last", bar.start)
        del self.seen[start:]
        whole = [*grouped(inside), bar._replace(text=r"\rvert")]
        while self.stream.peek() in ("_", "^"):
            whole += self.next()
        return grouped(whole)

    def braces_rows(self, start: int, closing: str, mark: Token) -> bool:
        """Make a list of cases of the rows from `start` on, if a lone curly bracket stands before or after them."""
        before = [token.text for token in self.seen[start - 1 : start]] == [r"\{"] and closing == "."
        rows = self.seen[start:]
        is_table = bool(rows) and rows[0].text in (r"\begin{array}", r"\begin{matrix}") and rows[-1].text == r"\end"
        is_after = closing == r"\}" and start in self.unopened
        if not (before or is_after) or not rows or not (is_table or start in self.layouts):
            return False
        head = self.seen[start - before]._replace(text=r"\begin{cases}")
        self.seen[start - before :] = [head, *(rows[1:-1] if is_table else rows), mark._replace(text=r"\end")]
        return True

    def has_partner(self, size: str, bar: str) -> bool:
        depth, braces, before = 0, 0, ""
        for token in self.stream.rest[:-2000:-1]:
            depth += (token.text in ("(", "[", r"\{")) - (token.text in (")", "]", r"\}"))
            if depth < 0 or (before, token.text) == (size, bar):
                return depth >= 0
            braces += (token.text == "{") - (token.text == "}")
            if not depth and not braces and known.SYNONYMS.get(token.text, token.text) in known.ORDERS:
                return False
            before = token.text if token.text != " " else before
        return False

    def annotated(self, brace: Token, inside: list[Token]) -> list[Token]:
        """What a horizontal brace spans is seen as one piece, and its caption is a remark."""
        if self.stream.peek() in ("_", "^"):
            self.asides.append(Aside("caption", self.argument(self.stream.rest.pop()), inside))
        if not inside or inside[0].text in ("+", "-") or any(token.text in known.RELATIONS for token in inside):
            return inside
        before, after = self.seen[-1].text if self.seen else "+", self.stream.peek()
        factor = before == "-" or before.isalnum() or before == ")" or after.isalnum() or after in ("(", "^")
        if factor and is_a_sum(inside):
            raise InputError("a brace is no bracket, so it is unclear whether it groups; add brackets", brace.start)
        return [brace._replace(text=r"\underbrace"), *braced(inside, brace)]

    def stacked(self, command: Token, label: list[Token], base: list[Token]) -> list[Token]:
        caption = re.sub(r"\\(text|mathrm)|[{}. ]", "", spell([token.text for token in label]))
        if len(base) == 1 and (base[0].text in known.RELATIONS or base[0].text in known.CONNECTIVES):
            sign = base[0].text
            is_dot = [token.text for token in label] in (["."], [r"\cdot"])
            if sign == "=" and (is_dot or caption.lower() in _DEFINING_CAPTIONS):
                sign = ":="
            elif sign == "=" and known.MODES.get(caption) == known.MODES["d"]:
                sign = r"\overset{d}{=}"
            elif sign == r"\to":
                sign = known.MODES.get(caption, sign)
            if sign == base[0].text:
                self.asides.append(Aside("label", label, base))
            return [Token(sign, command.start, base[0].end)]
        texts = [token.text for token in base]
        if texts[:1] == [r"\underbrace"] or (r"\times" in caption and len(base) == 1 and is_name(texts[0])):
            self.asides.append(Aside("caption", label, base))
            return base
        if len(base) == 1 and is_name(texts[0]) and len(label) == 1 and label[0].text in _DECORATIONS:
            return [Token(f"{command.text}{{{label[0].text}}}{{{texts[0]}}}", command.start, base[0].end)]
        if len(base) == 1 and (word := (words(base[0]) or "").replace(" ", "")) in ("argmin", "argmax"):
            base, texts = [base[0]._replace(text=known.SPELLED_OUT[word])], [known.SPELLED_OUT[word]]
        stem = texts[2:-1] if texts[:1] and texts[0] in known.ACCENTS else texts
        if len(stem) == 1 and stem[0].startswith(tuple(known.OPERATORS | {r"\operatorname", r"\mathrm"})):
            return [
                *base,
                command._replace(text="_" if command.text == r"\underset" else "^"),
                *braced(label, command),
            ]
        raise InputError(f"{command.text} is read only on a relation, an operator or a letter", command.start)

    def styled(self, command: Token, font: str, inside: list[Token]) -> list[Token]:
        found = in_font(command, font, inside)
        unchanged = set(found).intersection(inside) if font != r"\mathit" else ()
        for token in inside:
            if token in unchanged and hides_font(token.text, font):
                self.asides.append(Aside("unread", [command._replace(text=font), token]))
        return found

    def text(self, command: Token, inside: list[Token], prose: bool = False) -> list[Token]:
        """Words, and the mathematics between dollar signs among them. In `prose`, no word is a name or a connective."""
        found: list[Token] = []
        pieces: list[list[Token]] = [[]]
        stream = Stream(inside)
        bold = command.text == r"\textbf" or any(token.text in (r"\bf", r"\bfseries") for token in inside)
        while token := stream.pop():
            in_words = len(pieces) % 2
            if token.text in ("$", r"\(", r"\)"):
                pieces.append([])
            elif in_words and (
                token.text == r"\ensuremath" or known.SYNONYMS.get(token.text, token.text) in known.FONTS
            ):
                argument = braced(stream.argument(token), token)
                pieces += [[token, *argument], []]
            elif in_words and (isinstance(token, Fault) or (_is_mathematics(token.text) and not prose)):
                pieces += [[token], []]
            else:
                pieces[-1].append(token)
        for count, piece in enumerate(pieces):
            plain = "".join(
                " " if token.text in known.SPACES else token.text[-1]
                for token in piece
                if token.text not in "{}" and not re.match(r"\\[A-Za-z'`^\"]", token.text)
            )
            said = " ".join(plain.split())
            if count % 2:
                is_bold = any(token.text == r"\boldmath" for token in pieces[0])
                mathematics = self.inner(piece, command)
                found += self.styled(command, r"\mathbf", mathematics) if is_bold else mathematics
                continue
            if symbols := [token for token in piece if _is_symbol_in_text(token.text)]:
                self.asides.append(Aside("unread", symbols))
                if not said and not prose:
                    found.append(UnknownCommand.of(symbols[0]))
            if prose and said:
                found.append(Token(rf"\text{{{escape(said)}}}", piece[0].start, piece[-1].end))
            elif said in (",", ".", ";"):
                found.append(Token(said, piece[0].start, piece[-1].end))
            elif said:
                place = Token(rf"\text{{{escape(said)}}}", piece[0].start if count else command.start, piece[-1].end)
                if bold and is_letter(said):
                    place = place._replace(text=rf"\mathbf{{{said}}}")
                elif said.lower().strip(",.;: ") in known.PHRASES:
                    place = place._replace(text=known.PHRASES[said.lower().strip(",.;: ")])
                elif said in known.SPELLED_OUT or (plain.isalnum() and plain.isascii() and said not in PROSE_WORDS):
                    place = as_word(r"\mathrm", said, place)
                found.append(place)
        return found

    def environment(self, command: Token) -> list[Token]:
        typed = self.raw(command)
        name = typed.rstrip("*")
        if command.text == r"\begin" and typed.endswith("cases*"):
            self.stream.rest = with_worded_conditions(self.remainder())[::-1]
        if name not in known.LAYOUTS and name not in known.MATRICES:
            raise InputError(f"the environment {name} is not read", command.start)
        if command.text == r"\begin" and re.match(r" ?\[[tbc]\]", self.ahead(4)):
            self.stream.optional()
        if command.text == r"\begin" and name in ("array", "subarray", "alignat", "alignedat"):
            self.stream.argument(command)
        if name in known.LAYOUTS:
            self.layouts |= {len(self.seen)} if command.text == r"\begin" else set()
            return []
        return [command._replace(text=rf"\begin{{{name}}}" if command.text == r"\begin" else r"\end")]


def _is_mathematics(text: str) -> bool:
    text = known.SYNONYMS.get(text, text)
    return text in known.LETTERS or (text in known.RELATIONS and text[0] == "\\") or text == r"\infty"


def _is_symbol_in_text(text: str) -> bool:
    """Whether a command among words may print something of its own."""
    text = known.SYNONYMS.get(text, text)
    quiet = text in known.SILENT or text in known.SPACES or text in known.SWITCHES or text in (r"\quad", r"\dagger")
    return bool(re.match(r"\\[A-Za-z]", text)) and not quiet and not _TEXT_MARKUP.fullmatch(text)
