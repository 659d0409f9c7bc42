"""The grammar of a formula. It uses every token or raises an InputError with the place.

It settles only what needs no kinds: what stands side by side is left as a flat run, for phrasing. A bar after an
operand closes the bar that is open, divides a list if it has no partner, and otherwise opens.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.nodes import NOTHING, Node, bound_by, is_plain, items, key, occurs, over, span
from derive.readers.latex.tex.names import is_name
from derive.readers.latex.tex.tokens import Fault, Token, spell
from derive.readers.latex.tex.typesetting import words
from derive.terms import InputError, LimitError, limits

OPENERS = frozenset((*known.PAIRS, "{"))
CLOSERS = frozenset((*known.PAIRS.values(), "}", r"\end", r"\right."))
SEPARATORS = frozenset((",", ";", ":", r"\mid", r"\suchthat", r"\quad"))
LOGIC = frozenset((*known.PHRASES.values(), *known.CONNECTIVES))
BINARY = frozenset(("+", "-", "/", *known.TIMES, *known.LOOSE_OPERATORS, *known.TIGHT_OPERATORS))
PROPERTIES = {
    "-Lipschitz": "lipschitz", "-smooth": "smooth", "-strongly convex": "strongly_convex", "-measurable": "measurable",
}  # fmt: skip
OF_FAMILIES = {"are independent": "independent", "are i.i.d.": "iid", "are i.i.d": "iid", "are iid": "iid"}
_ENDS_A_RUN = CLOSERS | SEPARATORS | LOGIC | known.RELATIONS | known.LOOSE_OPERATORS | {"+", "-", "", "&", "\\\\"}
_QUANTIFIERS = (r"\forall", r"\exists")
_NESTED_CHAINS = 10
_INDEX = re.compile(r"\((?:[a-zA-Z]|\\[a-z]+|\d+)(?:_\{\w+\})?(?:[-+]\d+|,\w+)*\)")
_WORD = re.compile(r"\\(?:mathrm|mathsf|mathtt|text|operatorname)\{(.*)\}")


@lru_cache(maxsize=4096)
def step(text: str) -> int:
    """How a token changes the depth of brackets. Bars are left out, since they need not come in pairs."""
    if text[2:].lower() == "vert":
        return 0
    return (text in OPENERS or text.startswith(r"\begin")) - (text in CLOSERS)


def dividing_commas(tokens: list[Token]) -> set[int]:
    r"""The outer commas that end a statement, unlike those in `a, b > 0` and `t = 1, \dots, T`."""
    found: set[int] = set()
    if "," not in [token.text for token in tokens]:
        return found
    depth, related, candidate, listing = 0, False, None, False
    for place, token in enumerate(tokens):
        depth += step(token.text)
        following = tokens[place + 1].text if place + 1 < len(tokens) else ""
        if depth:
            continue
        if token.text in known.RELATIONS:
            found |= {candidate} if candidate is not None else set()
            related, candidate = True, None
        elif token.text == ",":
            if following in LOGIC or following == r"\quad":
                found.add(place)
            elif following == r"\dots" or listing:
                candidate, listing = None, following == r"\dots"
            elif related and candidate is None:
                candidate = place
        elif token.text in LOGIC or token.text in SEPARATORS:
            related, candidate = False, None
    return found


def formula(tokens: list[Token]) -> Node:
    parser = Parser(tokens)
    return parser.whole(parser.logic)


class Parser:
    def __init__(self, tokens: list[Token], depth: int = 0) -> None:
        end = tokens[-1].end if tokens else 0
        self.tokens = [*tokens, *[Token("", end, end)] * 4]
        self.place = 0
        self.depth = depth
        self.open: list[str] = []
        self.dividing = dividing_commas(tokens)
        self.differential = r"\mathrm{d}" if r"\mathrm{d}" in [token.text for token in tokens] else "d"

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.place + ahead].text

    def pop(self) -> Token:
        if not self.peek():
            raise self.unexpected()
        self.place += 1
        return self.tokens[self.place - 1]

    def take(self, *texts: str) -> bool:
        return self.peek() in texts and bool(self.pop())

    def unexpected(self, wanted: str = "a term") -> InputError:
        token = self.tokens[self.place]
        if isinstance(token, Fault):
            return (LimitError if re.search("never stops|nested", token.text) else InputError)(token.text, token.start)
        if words(token) is not None:
            return InputError(f'the words "{words(token)}" are not read', token.start)
        found = f"found {token.text}" if token.text else "the formula ends"
        return InputError(f"expected {wanted}, but {found}", token.start)

    def whole(self, rule: Callable[[], Node]) -> Node:
        node = rule()
        if self.peek():
            raise self.unexpected("the end of the formula")
        return node

    def since(self, first: Token, kind: str, text: str = "", *args: Node) -> Node:
        return Node(kind, text, args, first.start, max(first.end, self.tokens[self.place - 1].end))

    def logic(self) -> Node:
        first = self.tokens[self.place]
        if self.take(r"\forall", r"\exists"):
            values, body = self.range(), self.logic()
            if (body.kind, body.text) == ("list", r"\mid"):  # The condition of a probability is not quantified.
                event = Node(first.text[1:], "", (values, body.args[0]), first.start, body.args[0].end)
                return body.having(0, event)._replace(start=first.start)
            return self.since(first, first.text[1:], "", values, body)
        if self.take(r"\if"):
            premise = self.junction()
            if not self.take(r"\then"):
                raise self.unexpected("then")
            return self.since(first, "implies", "", premise, self.logic())
        left, links = self.junction(), []
        while self.peek() in known.CONNECTIVES:
            sign = self.pop().text
            right = self.logic() if self.peek() in _QUANTIFIERS else self.junction()
            links.append(
                over("iff" if sign == r"\iff" else "implies", [right, left] if "by" in sign else [left, right])
            )
            left = right
        node = left if not links else links[0] if len(links) == 1 else over("and", links)
        while self.peek() in (r"\forall", r"\exists", r"\if", r"\where"):
            sign = self.pop().text
            node = over("implies" if sign in (r"\if", r"\where") else sign[1:], [_shared(self.junction()), node])
        return node

    def range(self) -> Node:
        """What follows a leading quantifier, up to the statement that it governs."""
        start, bound = self.place, [self.sum()]
        while self.peek() == "," and is_name(self.peek(1)) and self.peek(1) not in [name.text for name in bound]:
            if self.peek(2) not in (",", ":", r"\quad", *known.RELATIONS):
                break
            self.pop()
            bound.append(self.sum())
        values = bound[0] if len(bound) == 1 else over("list", bound, " ".join("," * (len(bound) - 1)))
        if self.peek() in known.RELATIONS:
            ends = (place for place in range(self.place, len(self.tokens)) if self.ends_a_range(start, place))
            end = next(ends)
            if self.tokens[end].text == ",":  # A colon divides more strongly.
                end = self.colon_after(end) or end
            values, self.place = self.part(self.tokens[start:end]), end
        while self.take(",", ":", ".", r"\quad", r"\suchthat"):
            pass
        return values

    def colon_after(self, start: int) -> int | None:
        depth = 0
        for place, token in enumerate(self.tokens[start : start + 200], start):
            depth += step(token.text)
            if depth < 0 or token.text in (r"\forall", r"\exists", r"\to", *known.CONNECTIVES):
                break
            if not depth and token.text == ":":
                following = self.tokens[place + 1 : place + 200]
                return None if any(later.text == r"\to" for later in following) else place
        return None

    def ends_a_range(self, start: int, place: int) -> bool:
        text = self.tokens[place].text
        divides = text in (":", r"\quad", r"\suchthat", r"\forall", r"\exists") or text == ","
        listing = text == "," and r"\dots" in (self.tokens[place - 1].text, self.tokens[place + 1].text)
        return not text or (divides and not listing and not sum(step(token.text) for token in self.tokens[start:place]))

    def junction(self) -> Node:
        parts, sign = [self.listing()], self.peek()
        while sign in (r"\land", r"\lor") and self.take(sign):
            parts.append(self.listing())
        if self.peek() in (r"\land", r"\lor"):
            raise InputError('"and" and "or" are mixed; bracket them', self.tokens[self.place].start)
        return parts[0] if len(parts) == 1 else over(sign[2:], parts)

    def listing(self) -> Node:
        parts, separators = [self.chain()], []
        while self.peek() in SEPARATORS or (self.peek() in known.BARS and self.divides()):
            sign = self.pop().text
            doubled = sign == "|" and self.take("|")
            while sign in (",", ";") and self.take(r"\quad"):
                pass
            if self.peek() in LOGIC and not (self.open and sign in (":", "|", r"\mid") and self.peek() in _QUANTIFIERS):
                break
            separators.append(r"\|" if doubled else {"|": r"\mid", r"\quad": ","}.get(sign, sign))
            # All that follows the colon of a set, or the bar of a conditional, is one condition.
            parts.append(
                self.logic()
                if (self.open or self.depth) and sign in (":", "|", r"\mid", r"\suchthat")
                else self.chain()
            )
        if len(parts) > 1 and set(separators) == {","} and _is_range_of(parts[-1], parts[-2]):
            return over("forall", [parts[-1], parts[0] if len(parts) == 2 else over("and", parts[:-1])])
        return parts[0] if len(parts) == 1 else over("list", parts, " ".join(separators))

    def divides(self) -> bool:
        """Whether the bar here has no partner before the enclosing bracket closes, or is the double bar of KL(P||Q)."""
        if self.open and self.open[-1] in known.BARS:
            return False
        depth = count = 0
        for token in self.tokens[self.place : self.place + 1000]:
            depth += step(token.text)
            count += not depth and token.text == self.peek()
            if depth < 0:
                break
        return count % 2 == 1 or (count == 2 and self.peek(1) == "|" and bool(self.open))

    def chain(self) -> Node:
        first = self.tokens[self.place]
        if self.take(r"\lnot"):
            return self.since(first, "not", "", self.bracket() if self.peek() in known.PAIRS else self.side())
        left, links = self.side(), []
        if (said := words(self.tokens[self.place])) in OF_FAMILIES:
            self.pop()
            return self.since(first, "relation", OF_FAMILIES[said], left, left)
        if self.take(r"\text{is}"):
            constant = self.sum()
            said, in_a_norm, rest = (words(self.tokens[self.place]) or "").partition(" with respect to")
            if said not in PROPERTIES or rest:
                raise self.unexpected(" or ".join(PROPERTIES))
            self.pop()
            return self.since(first, "relation", PROPERTIES[said], left, constant, *[self.sum()] if in_a_norm else ())
        while self.peek() in known.RELATIONS:
            sign, fixed = self.relation()
            right = self.side()
            links.append(over("relation", [left, right, *fixed], sign))
            left = right
        for before, _ in pairwise(links):
            # Two links share their middle, so chains inside chains would double in size at each level.
            if self.depth > _NESTED_CHAINS:
                raise LimitError("a chain of relations is nested too deeply", before.start)
            refuse_unclear_middle(before.args[1])
        return left if not links else links[0] if len(links) == 1 else over("and", links)

    def relation(self) -> tuple[str, list[Node]]:
        return self.pop().text, [self.label(self.group())] if self.take("_") else []

    def side(self) -> Node:
        parts = [self.sum()]
        while self.peek() == "," and not self.open and self.place not in self.dividing:
            self.pop()
            parts.append(self.sum())
        side = parts[0] if len(parts) == 1 else over("list", parts, " ".join("," * (len(parts) - 1)))
        if not self.open and not self.depth and self.take("|", r"\mid"):
            return over("opaque", [side, self.side()], r"#1 \mid #2")
        return side

    def sum(self) -> Node:
        first = self.tokens[self.place]
        signs = [self.pop() if self.peek() in ("+", "-", r"\pm", r"\mp") else first._replace(text="")]
        terms = [self.signed()]
        while self.peek() in ("+", "-") or self.peek() in known.LOOSE_OPERATORS:
            signs.append(self.pop())
            terms.append(self.signed())
        if any(sign.text in known.LOOSE_OPERATORS for sign in signs):
            for place, term in enumerate(terms):
                bound = [key(name) for part in term.args for name in bound_by(part).variables]
                if any(occurs(name, later) for name in bound for later in terms[place + 1 :]):
                    raise InputError("it is unclear how far this operator reaches; add brackets", term.start)
            template = " ".join(f"{sign.text} #{count}" for count, sign in enumerate(signs, 1))
            return self.since(first, "opaque", template.strip(), *terms)
        terms = [
            Node("minus", "", (term,), sign.start, term.end) if sign.text == "-" else term
            for sign, term in zip(signs, terms, strict=True)
        ]
        return terms[0] if len(terms) == 1 else over("sum", terms)

    def signed(self) -> Node:
        first = self.tokens[self.place]
        return self.since(first, "minus", "", self.run()) if self.take("-") else self.run()

    def run(self) -> Node:
        parts = [self.item()]
        while not self.run_ends(parts):
            token = self.tokens[self.place]
            if self.take("/", *known.TIMES, *known.TIGHT_OPERATORS):
                below = [self.label(self.group())] if token.text != "/" and self.take("_") else []
                parts.append(self.since(token, "sign", token.text, *below))
                if self.take("-"):
                    parts.append(self.since(token, "minus", "", self.item()))
                    continue
            elif self.peek(1) in ("+", "-") and _has_bars(parts[-9:-1], token.text):
                raise InputError(r"it is unclear which bars pair up; write \left and \right", token.start)
            parts.append(self.item())
        return over("run", parts) if len(parts) > 1 or parts[0].kind == "operator" else parts[0]

    def run_ends(self, parts: list[Node]) -> bool:
        text = self.peek()
        if text in known.BARS:
            return parts[-1].kind != "operator" and (self.open[-1:] == [text] or self.divides())
        if text == "-" and parts[-1].kind == "operator" and parts[-1].text in known.BIG_OPERATORS:
            first = self.pop()
            parts.append(self.since(first, "minus", "", self.run()))
            return True
        if self.open[-1:] == [r"\int"] and self.at_differential():
            return True
        if text == r"\rvert" and self.peek(1) == "_" and self.open[-1:] != [r"\lvert"]:
            return False
        if text.startswith(r"\text{"):
            return not self.takes_words()
        return text in _ENDS_A_RUN or (text == "." and not _is_digit(self.peek(1)))

    def takes_words(self) -> bool:
        """Words inside a bracket describe something, as in P(the walk returns)."""
        inside = self.open[-1:] not in ([], [r"\begin"], [r"\int"])
        return inside and bool(re.fullmatch(r"\\text\{(?!is\}|-).*", self.peek()))

    def at_differential(self) -> bool:
        return self.peek() == self.differential and (is_name(self.peek(1)) or self.peek(1) in known.ACCENTS)

    def item(self) -> Node:
        self.depth += 1
        first = self.tokens[self.place]
        if self.depth > limits.NESTING:
            raise LimitError(f"the formula is nested more than {limits.NESTING} deep", first.start)
        node = self.atom()
        while self.peek() in ("_", "^", "'", "!"):
            node = self.since(first, "factorial", "", node) if self.take("!") else self.scripted(first, node)
        self.depth -= 1
        return node

    def scripts(self) -> tuple[list[Token], list[Token]]:
        """One subscript and one superscript, in either order. Primes open the superscript."""
        below: list[Token] | None = None
        above: list[Token] | None = None
        primes = []
        while True:
            if self.peek() == "'" and above is None:
                primes.append(self.pop())
            elif below is None and self.take("_"):
                below = self.group()
            elif above is None and self.take("^"):
                above = self.group()
            else:
                return below or [], primes + (above or [])

    def scripted(self, first: Token, base: Node) -> Node:
        below, above = self.scripts()
        power = above[_decoration(above) if is_plain(base) else 0 : -1]
        if power and above[-1].text == r"\top" and [token.text for token in power] != ["-"]:
            inner = self.with_scripts(first, base, below, above[:-1])
            return self.since(first, "script", "", inner, NOTHING, self.label(above[-1:]))
        return self.with_scripts(first, base, below, above)

    def with_scripts(self, first: Token, base: Node, below: list[Token], above: list[Token]) -> Node:
        if not is_plain(base) or (below and base.args[0].text):
            return self.since(first, "script", "", base, self.label(below), self.label(above))
        count = _decoration(above)
        mark = self.label(above[:count])
        if "(" in (texts := [token.text for token in above[:count]]):
            mark = mark._replace(args=self.label(above[texts.index("(") + 1 : texts.index(")")]).args)
        if base.args[1].text:
            mark = base.args[1]._replace(text=base.args[1].text + mark.text, args=base.args[1].args or mark.args)
        power = above[count:]
        if count and power and power[0].text == "^" and Parser(power[1:]).group() == power[2:-1]:  # As in x^{*^2}.
            power = power[2:-1]
        below_it = self.subscript(below) if below else base.args[0]
        return self.since(first, "name", base.text, below_it, mark, self.label(power))

    def subscript(self, tokens: list[Token]) -> Node:
        """Brackets round the whole index of a name mean something, as in the order statistic X_{(i)}."""
        label = self.label(tokens)
        tree = label.args[0] if label.args else NOTHING
        if tree.kind != "bracket" or tree.text not in ("( )", "[ ]") or tree.args[0].kind == "list":
            return label
        return label.having(0, tree._replace(kind="opaque", text=tree.text.replace(" ", "#1")))

    def group(self) -> list[Token]:
        start, depth = self.place, 0
        while (depth := depth + {"{": 1, "}": -1}.get(self.pop().text, 0)) > 0:
            pass
        return self.tokens[start + 1 : self.place - 1]

    def part(self, tokens: list[Token]) -> Node:
        if not tokens:
            raise InputError("an argument is empty", self.tokens[self.place - 1].start)
        parser = Parser(tokens, self.depth)
        return parser.whole(parser.logic)

    def label(self, tokens: list[Token]) -> Node:
        """A script. It need not be a formula, since it may be a mere part of a name."""
        if not tokens:
            return NOTHING
        for token in tokens:
            if isinstance(token, Fault):
                raise Parser([token]).unexpected()
        texts = [re.sub(r"^\\(min|max)$", r"\1", _WORD.sub(r"\1", token.text)) for token in tokens]
        text = spell([text for text in texts if text])
        upright = all(_WORD.fullmatch(token.text) and token.text not in (r"\mathrm{e}",) for token in tokens)
        word = re.fullmatch("[A-Za-z]{3,}", text) and not set(text) <= set("ijklt")
        try:
            tree = self.part(tokens)
        except LimitError:
            raise
        except InputError:
            return Node("label", text, (), tokens[0].start, tokens[-1].end)
        # A word may still be a product, where it stands as a power. Its tree is kept out of the way of indices.
        return Node("word" if upright or word else "label", text, (tree,), tokens[0].start, tokens[-1].end)

    def atom(self) -> Node:
        first = self.tokens[self.place]
        text = first.text
        if isinstance(first, Fault):
            raise self.unexpected()
        if _is_digit(text) or (text == "." and _is_digit(self.peek(1))):
            return self.number()
        if text in known.PAIRS or text in known.BARS:
            return self.bracket()
        if text in known.INTEGRALS:
            return self.integral()
        if text in known.OPERATORS or (text == r"\rvert" and self.peek(1) == "_"):
            self.pop()
            below, above = self.scripts()
            if below and text in known.BIG_OPERATORS and self.take("_"):  # \mathop has put a condition under its index.
                below = [*below, below[-1]._replace(text=","), *self.group()]
            return self.since(first, "operator", text, self.label(below), self.label(above))
        if is_name(text):
            return self.since(self.pop(), "name", text, NOTHING, NOTHING, NOTHING)
        if text == r"\%" and self.peek(1) in _ENDS_A_RUN | known.TIMES:
            return self.since(self.pop(), "constant", text)
        if text in known.CONSTANTS or text in (r"\text{true}", r"\text{false}") or self.takes_words():
            return self.since(self.pop(), "constant", text)
        if text == r"\cdot" and (self.peek(1) in _ENDS_A_RUN or self.peek(1) in known.BARS) and self.open:
            return self.since(self.pop(), "constant", text)
        if text in known.ACCENTS:
            return self.accented(self.pop())
        if text.startswith(r"\begin"):
            return self.table(self.pop())
        count = {r"\frac": 2, r"\binom": 2, r"\root": 2, r"\sqrt": 1, r"\underbrace": 1}.get(text)
        if count is None:
            raise self.unexpected()
        self.pop()
        parts = [self.part(self.group()) for _ in range(count)]
        return self.since(first, *(("bracket", "{ }") if text == r"\underbrace" else (text[1:], "")), *parts)

    def number(self) -> Node:
        first, text = self.tokens[self.place], ""
        before = self.tokens[self.place - 1]
        if first.text == "." and before.end == first.start and (is_name(before.text) or before.text in (")", "]")):
            raise InputError(r"this dot is a product or a decimal point; write \cdot, or a 0 before it", first.start)
        while _is_digit(self.peek()) or (self.peek() == "." and "." not in text and _is_digit(self.peek(1))):
            text += self.pop().text
        if re.match(r"0\d\d$", text):
            raise InputError(r"a comma in a number is read as a list; write 1{,}000 or 1000", first.start)
        following = self.tokens[self.place - 1 : self.place + 3]
        glued = all(before.end == after.start for before, after in pairwise(following[:3]))
        if glued and re.match(r"e-?[0-9]", "".join(token.text for token in following[1:])):
            raise InputError(r"this may be a power of ten; write \cdot 10^{...}, or a space before the e", first.start)
        is_transposed = self.peek() == "^" and self.peek(2) in ("T", r"\top", r"\mathsf{T}") and self.peek(3) == "}"
        if text in ("0", "1") and (self.peek() == "_" or is_transposed):
            return self.since(first, "name", rf"\mathbf{{{text}}}", NOTHING, NOTHING, NOTHING)
        return self.since(first, "number", text)

    def accented(self, accent: Token) -> Node:
        inside = self.part(self.group())
        if accent.text == r"\vec" and inside.text in ("0", "1"):
            return self.since(accent, "name", rf"\mathbf{{{inside.text}}}", NOTHING, NOTHING, NOTHING)
        if not is_plain(inside):
            return self.since(accent, "opaque", accent.text + "{#1}", inside)
        return self.since(accent, "name", f"{accent.text}{{{inside.text}}}", *inside.args)

    def bracket(self) -> Node:
        if self.peek() not in known.PAIRS and self.peek() not in known.BARS:
            raise self.unexpected("a bracket")
        first = self.pop()
        self.open.append(first.text)
        inside = self.logic()
        self.open.pop()
        closing = known.PAIRS.get(first.text, first.text)
        interval = closing in ")]" and len(items(inside)) == 2
        if self.peek() != closing and not (interval and self.peek() in (")", "]")) and self.peek() != r"\right.":
            if not self.peek():
                raise InputError(f"this {first.text} is never closed", first.start)
            raise self.unexpected(closing)
        closing = self.pop().text
        if first.text == r"\langle" and (inside.kind, inside.text) == ("list", r"\mid"):
            inside = inside._replace(text=",")
        bar = next((bar for bar, pair in known.BARS.items() if first.text in pair), "")
        return self.since(first, "bracket", f"{bar or first.text} {bar or closing}", inside)

    def integral(self) -> Node:
        first = self.pop()
        below, above = map(self.label, self.scripts())
        self.open.append(r"\int")
        rest = [token.text for token in self.tokens[self.place : self.place + 1000]]
        another = first.text in rest and "d" not in rest and r"\mathrm{d}" not in rest
        another |= _ends_with_a_measure(rest)
        one = Node("number", "1", (), first.end, first.end)
        body = one if self.at_differential() else self.run() if another else self.sum()
        self.open.pop()
        if self.at_differential():
            measure = self.differential_of()
            while self.at_differential() and self.open[-1:] != [r"\int"] and body is not one:
                if below.text or above.text:  # The region is one of pairs, and has no theory.
                    measure = over("opaque", [measure, self.differential_of()], r"#1 \,\mathrm{d}#2")
                else:
                    body = self.since(first, "integral", first.text, below, above, body, measure)
                    measure = self.differential_of()
            if body is one and not self.run_ends([measure]):  # As in physics, the integrand follows.
                if self.at_differential() or self.peek() in ("/", *known.TIMES):
                    raise InputError("the differential stands before the integrand; put it last", measure.start)
                body = self.run()
            return self.since(first, "integral", first.text, below, above, body, measure)
        top = body.args[0] if body.kind == "frac" else NOTHING
        if top.kind == "run" and top.args[-2:-1] and top.args[-2].text in ("d", r"\mathrm{d}"):
            numerator = over("run", top.args[:-2]) if top.args[:-2] else Node("number", "1", (), top.start, top.end)
            return self.since(first, "integral", first.text, below, above, body.having(0, numerator), top.args[-1])
        if body.kind == "sum":
            raise InputError("the integral has no differential, so it is unclear where it ends", first.start)
        return self.since(first, "integral", first.text, below, above, body, NOTHING)

    def differential_of(self) -> Node:
        r"""What follows a d: a variable, or a measure at one, as in d\mu(x)."""
        self.pop()
        measure = self.item()
        if self.peek() == "(" and is_name(self.peek(1)) and re.search(r"mu|nu|pi|rho|[A-Z]", measure.text):
            return over("run", [measure, self.item()])
        return measure

    def is_a_stroke(self) -> bool:
        """Whether a cell holds a mere line or star, as those that draw the columns of a matrix do."""
        alone = self.peek(1) in ("&", "\\\\", r"\end") and self.tokens[self.place - 1].text.startswith(
            ("&", "\\\\", r"\begin")
        )
        return alone and self.peek() in ("|", r"\mid", "-", "*", r"\cdot", r"\times", r"\uparrow", r"\downarrow")

    def table(self, first: Token) -> Node:
        """A matrix or a list of cases, as an opaque operator on its cells."""
        template, cells = first.text + "{cccccccccc}" * first.text.endswith("{array}"), []
        self.open.append(r"\begin")
        while not self.take(r"\end"):
            text = self.peek()
            if self.take(",", ".", ";", r"\quad"):
                continue
            if text in LOGIC:
                phrase = next((phrase for phrase, sign in known.PHRASES.items() if sign == text), "")
                template += rf" \text{{{phrase} }}" if phrase else f" {text}"
                self.pop()
            elif text in ("&", "\\\\") or text.startswith(r"\text{") or self.is_a_stroke():
                template += f" {self.pop().text}"
            else:
                cells.append(self.chain())
                template += f"{',' * template[-1].isdigit()} #{len(cells)}"
        self.open.pop()
        return self.since(first, "opaque", rf"{template} \end{first.text[6:]}", *cells)


def refuse_unclear_middle(side: Node) -> None:
    r"""In `x > 0 \wedge y > 0` the middle of the chain is no minimum."""
    if side.kind == "opaque" and re.search(r"\\wedge|\\vee", side.text):
        raise InputError(r"\wedge and \vee may join numbers or statements; write \min, \max, \land or \lor", side.start)


def _shared(condition: Node) -> Node:
    r"""In the condition `x, y \in S` both names are members, though inside brackets a comma divides."""
    *names, last = items(condition)
    if not names or last.kind != "relation" or not all(map(is_plain, (*names, last.args[0]))):
        return condition
    return last.having(0, over("list", [*names, last.args[0]], condition.text))._replace(start=condition.start)


def _is_range_of(last: Node, statement: Node) -> bool:
    r"""Whether a statement ends as in `a_i > 0, i = 1, \dots, n`, which speaks of every i."""
    if last.kind != "relation" or statement.kind not in ("relation", "and") or not is_plain(last.args[0]):
        return False
    counted = last.text in ("=", r"\in") and span(last.args[1]) is not None
    return counted and occurs(key(last.args[0]), statement)


def _ends_with_a_measure(texts: list[str]) -> bool:
    r"""Whether the first term holds a differential as the argument of a measure, as f(x) \mu(dx) does."""
    depth = 0
    for text, following, variable in zip(texts, texts[1:], texts[2:], strict=False):
        if not depth and text == "(" and following in ("d", r"\mathrm{d}") and is_name(variable):
            return True
        depth += step(text)
        if depth < 0 or (not depth and text in _ENDS_A_RUN - CLOSERS):
            break
    return False


def _has_bars(parts: list[Node], bar: str) -> bool:
    return any(part.text == f"{bar} {bar}" for part in parts)


def _is_digit(text: str) -> bool:
    return len(text) == 1 and text in "0123456789"


def _decoration(above: list[Token]) -> int:
    """How many tokens at the start of a superscript are a part of the name, and no power."""
    texts = [token.text for token in above]
    if texts in (["+"], ["-"], ["+", "+"], [r"\pm"]):
        return len(texts)
    count = 0
    while count < len(texts):
        text, word = texts[count], _WORD.fullmatch(texts[count])
        if text == "(" and ")" in texts[count:]:
            end = texts.index(")", count) + 1
            rest = texts[end:] in ([], [r"\top"], ["T"], [r"\mathrm{T}"], ["2"], ["*"], ["+"], ["-"])
            return (
                end + (texts[end:] in (["*"], ["+"], ["-"]))
                if rest and _INDEX.fullmatch("".join(texts[count:end]))
                else count
            )
        marked = text in ("'", "*") or (text in known.MARKS and text not in (r"\top", r"\infty", r"\cdot"))
        if not marked and not (word and word[1] not in ("T", "e") and count + 1 == len(texts)):
            break
        count += 1
    return count
