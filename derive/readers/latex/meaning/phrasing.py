r"""What governs what in a run of factors: calls, slashes, the arguments of operators, and the reach of a sum.

Where usual readings differ, as in `1/2n`, `\log d/n` or `\sum_k a_k + c`, a `Chooser` picks one, and `each_reading`
goes through all its picks. Pieces that are typed alike are read alike.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise, takewhile
from typing import Protocol, TypeVar

from derive.readers.latex import vocabulary as known
from derive.readers.latex.syntax.nodes import (
    NOTHING,
    STATEMENTS,
    TRANSPOSES,
    Node,
    as_increment,
    binds,
    bound_by,
    bracket_in,
    is_plain,
    is_small,
    key,
    occurs,
    over,
    shape,
    unknowns,
)
from derive.terms import InputError, LimitError

READINGS = 64
AGAINST_SPACING = ", though more letters are typed close after it"
"""Ends a choice that comes first and is not the usual one."""
_SINGULAR_VALUES = (r"\sigma_{min}", r"\sigma_{max}", "s_{min}", "s_{max}")
_WORD = re.compile(r"\\(mathrm|operatorname)\{(?![Ii]nd)[A-Za-z]{2,}\}")
_RANGE = re.compile(r"[=<>]|\\(in|sim|le|ge|subset(eq)?)\b")
_PROBABILITIES = ("P", r"\mathcal{P}", r"\mathbf{P}", r"\mathsf{P}", r"\mathrm{P}")
_WORK = 300_000
Result = TypeVar("Result")


class Chooser:
    def __init__(self, picks: Sequence[int] = (), work: int = _WORK) -> None:
        self.picks = picks
        self.work = work
        self.asked: dict[str, tuple[int, Sequence[str]]] = {}

    def spend(self) -> None:
        self.work -= 1
        if self.work < 0:
            raise LimitError("the formula and its readings are too large", 0)

    def choose(self, question: str, options: Sequence[str]) -> int:
        if len(options) == 1:
            return 0
        count = len(self.asked)
        return self.asked.setdefault(question, (self.picks[count] if count < len(self.picks) else 0, options))[0]

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(options[pick] for pick, options in self.asked.values())


def each_reading(read: Callable[[Chooser], Result]) -> Iterator[tuple[Result | InputError, tuple[str, ...]]]:
    """What `read` gives or raises under each set of picks, the fewest departures from the first options first."""
    waiting: list[list[int]] = [[]]
    chooser = Chooser()
    for picks in waiting:
        chooser = Chooser(picks, chooser.work)
        try:
            yield read(chooser), chooser.choices
        except LimitError:
            raise
        except InputError as error:
            yield error, chooser.choices
        asked = list(chooser.asked.values())
        for place in range(len(picks), len(asked)):
            waiting += [[*(pick for pick, _ in asked[:place]), other] for other in range(1, len(asked[place][1]))]
        if len(waiting) > READINGS:
            raise LimitError(f"the formula has more than {READINGS} readings; add brackets", 0)


class Usage(Protocol):
    @property
    def guesses(self) -> object:
        """None unless the formula is a part of a document."""

    def declares(self, name: str) -> bool: ...

    def is_mark(self, name: str) -> bool:
        """Whether its document never has it for a quantity."""

    def is_called(self, name: Node, item: Node) -> tuple[bool, ...]:
        """Whether a name before a bracket is a call. Where it may be either, the likelier comes first."""


def _in_place_of_bracket(item: Node, new: Node) -> Node:
    if item.kind == "bracket":
        return new
    return item.having(0, _in_place_of_bracket(item.args[0], new))._replace(start=new.start)


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else over("product", factors)


def _parts(term: Node) -> tuple[Node, ...]:
    term = term.args[0] if term.kind == "minus" else term
    return term.args if term.kind == "run" else (term,)


def _is_one_word(first: Node, parts: list[Node]) -> bool:
    r"""Whether only letters follow a factor up to the next sign, typed with no space, as in 1/2n and \log nT."""
    letters = list(takewhile(lambda part: part.kind != "sign", parts))
    return (
        first.kind in ("name", "number")
        and all(
            right.kind == "name"
            and right.args[2].text not in TRANSPOSES
            # A command needs a space before a letter.
            and right.start - left.end <= (left.text[1:].isalpha() and right.text.isalpha())
            for left, right in pairwise([first, *letters])
        )
    )


def _is_average(base: Node, below: Node, above: Node) -> bool:
    """Angle brackets round one term, with a density below them."""
    angled = base.text == r"\langle \rangle" and base.args[0].kind != "list"
    return angled and not above.text and below.text[:2] in ("p", "q", "p(", "q(")


def _condition_below(operator: Node, inside: Node) -> Node | None:
    r"""The operator of \min\{f : P\} written as \min_{w : P}, if one small letter is in both f and P."""
    if inside.kind != "list" or inside.text not in (":", r"\mid"):
        return None
    objective, condition = inside.args
    shared = {key(name): name for name in unknowns(condition) if is_small(name) and occurs(key(name), objective)}
    if len(shared) != 1:
        return None
    return operator.having(0, over("label", [over("list", [*shared.values(), condition], ":")], shape(condition)))


def _is_event(node: Node) -> bool:
    """A statement, or a union or an intersection of statements in braces."""
    if node.kind == "run" and node.args[0].text in (r"\bigcup", r"\bigcap"):
        return _is_event(node.args[-1])
    if node.kind == "bracket" or (node.kind == "opaque" and node.text.startswith((r"#1 \cup", r"#1 \cap"))):
        return _is_event(node.args[0])
    return node.kind in STATEMENTS


def _starts_with_a_capital(node: Node) -> bool:
    return next((not is_small(name) for name in unknowns(node)), False)


def _is_d(node: Node) -> bool:
    return (
        node.text in ("d", r"\mathrm{d}", r"\partial") and node.kind in ("name", "operator") and not node.args[0].text
    )


class Phraser:
    def __init__(self, usage: Usage, chooser: Chooser) -> None:
        self.usage = usage
        self.choose = chooser.choose

    def prefers_second(self, question: str, options: list[str], usually: bool) -> bool:
        """Whether the second of two options is picked. It is offered first if it is `usually` meant."""
        return self.choose(question, options[:: -1 if usually else 1]) != usually

    def phrase(self, node: Node) -> Node:
        if not node.args:
            return node
        if node.kind == "run":
            return self.run(list(node.args))
        if node.kind == "sum":
            return self.sum(list(node.args))
        if node.kind == "frac" and (derivative := self.derivative(node, None)):
            return derivative
        if node.kind == "script" and _is_average(*node.args):
            base, below, _ = node.args
            operator = over("operator", [below, NOTHING], known.EXPECTATION)
            return self.phrase(over("run", [operator, base._replace(text="[ ]")]))
        if node.kind == "operator":
            return node.with_args(tuple(map(self.label, node.args)))
        if node.kind == "name":
            below, mark, power = node.args
            is_bare = not (below.args or mark.args or power.args)
            return node if is_bare else node.with_args((self.label(below), self.label(mark), self.phrase(power)))
        return node.with_args(tuple(map(self.phrase, node.args)))

    def label(self, label: Node) -> Node:
        """A subscript is not always a formula, as in W_{\\max}."""
        try:
            return self.phrase(label)
        except LimitError:
            raise
        except InputError:
            return label._replace(args=())

    def sum(self, terms: list[Node]) -> Node:
        done, place = [], 0
        while place < len(terms):
            term, (at, count) = terms[place], self.reach(terms[place], terms[place + 1 :])
            if count:
                parts = _parts(term)
                summand = over("sum", [over("run", parts[at + 1 :]), *terms[place + 1 : place + 1 + count]])
                run = over("run", [*parts[: at + 1], over("bracket", [summand], "{ }")])
                term = term.having(0, run)._replace(end=run.end) if term.kind == "minus" else run
            done.append(self.phrase(term))
            place += 1 + count
        return done[0] if len(done) == 1 else over("sum", done)

    def reach(self, term: Node, later: list[Node]) -> tuple[int, int]:
        """Which operator of a term runs on over the later terms, and over how many."""
        parts = _parts(term)
        operators = [
            at for at, part in enumerate(parts[:-1]) if part.kind == "operator" and part.text in known.BIG_OPERATORS
        ]
        if not operators or not later:
            return 0, 0
        for at in operators:
            bound = [key(name) for name in bound_by(parts[at]).variables]
            bound = [name for name in bound if not any(binds(part, name) for part in parts[at + 1 :])]
            count = free = 0
            for place, other in enumerate(later, 1):
                sums = [part.text in (r"\sum", parts[at].text) and part.kind == "operator" for part in _parts(other)]
                inside = any(occurs(name, other) for name in bound)
                if (sums[0] and parts[at].text == r"\sum") or (any(sums) and not inside):
                    break
                count, free = (place, 0) if inside else (count, free + 1)
            if count or at == operators[-1]:
                break
        at = at if count else operators[0]
        if "arg" in parts[at].text:
            return at, count + free
        if parts[at].text == r"\sum" and free:
            options = ["a sum ends with the last term that has its index", "a sum takes in the terms after it"]
            count += free * self.choose("sum " + " ".join(map(shape, later[count : count + free])), options)
        return at, count

    def run(self, parts: list[Node]) -> Node:
        factors: list[Node] = []
        while parts:
            if parts[0].kind == "sign":
                sign = parts.pop(0)
                if not factors or not parts:
                    raise InputError(f"{sign.text} lacks a side", sign.start)
                if sign.text in known.TIGHT_OPERATORS or sign.args:
                    sides = [_product(factors), self.run(parts), *map(self.label, sign.args)]
                    return over("opaque", sides, f"#1 {sign.text}{'_{#3}' * len(sign.args)} #2")
                if sign.text != "/":
                    factors.append(sign)
                    continue
                below = [self.factor(parts)]
                if parts and parts[0].kind != "sign":
                    options = ["a slash divides by the next factor alone", "a slash divides by all that follows it"]
                    options[0] += AGAINST_SPACING * _is_one_word(below[0], parts)
                    if self.choose(f"slash {shape(below[0])} {shape(parts[0])}", options):
                        while parts and parts[0].kind != "sign":
                            below.append(self.factor(parts))
                factors = [over("frac", [_product(factors), _product(below)])]
            elif parts[0].kind == "operator" and parts[0].text == r"\rvert" and factors:
                factors = [over("apply", [self.phrase(parts.pop(0)), _product(factors)])]
            else:
                factors.append(self.factor(parts))
        return _product(factors)

    def factor(self, parts: list[Node]) -> Node:
        """Take one factor, with all that it governs, off the front."""
        item = parts.pop(0)
        if parts and (increment := as_increment(item, parts[0])) and not self.usage.declares(item.text):
            options = [f"{key(increment)} is one name", r"\Delta is a factor"]
            is_settled = self.usage.declares(key(increment)) or self.usage.is_mark(item.text)
            if is_settled or (item.text == r"\Delta" and not self.choose(item.text, options)):
                item = increment
                parts.pop(0)
        bracket = bracket_in(parts[0]) if parts else None
        if item.kind == "operator" and self.usage.declares(item.text):
            item = item._replace(kind="name", args=(item.args[0], NOTHING, item.args[1]))
        if item.kind == "name" and parts and parts[0].kind != "sign" and (operator := self.as_operator(item, bracket)):
            item = Node("operator", operator, (item.args[0], item.args[2]), item.start, item.end)
        if item.kind == "operator":
            return self.applied(self.phrase(item), parts)
        if item.kind == "name" and bracket:
            is_singular_value = key(item) in _SINGULAR_VALUES and not self.usage.declares(key(item))
            answers = (
                (True,)
                if is_singular_value and _starts_with_a_capital(bracket)
                else self.usage.is_called(item, parts[0])
            )
            options = [f"{key(item)} is a {'function' if answer else 'factor'}" for answer in answers]
            if answers[self.choose(f"call {key(item)}", options)]:
                return self.around(parts.pop(0), "call", self.phrase(item))
        if item.kind == "frac" and (derivative := self.derivative(item, parts)):
            return derivative
        if item.kind == "number" and parts and parts[0].kind == "frac" and item.text.isdigit():
            top, bottom = parts[0].args
            proper = top.kind == bottom.kind == "number" and float(top.text) < float(bottom.text)
            if proper and self.choose("mixed", ["a number multiplies the fraction after it", "it is a mixed number"]):
                return over("sum", [item, parts.pop(0)])
        return self.phrase(item)

    def as_operator(self, name: Node, bracket: Node | None) -> str:
        if self.usage.declares(key(name)) or self.usage.declares(name.text) or name.args[1].text:
            return ""
        is_bracketed = bracket is not None and bracket.text == "[ ]"
        if name.text in known.LETTERS_FOR_MEANS and (is_bracketed or self.usage.is_mark(key(name))):
            return known.EXPECTATION
        if name.text in _PROBABILITIES and bracket and _is_event(bracket.args[0]):
            return r"\Pr"
        if "{nabla}" in name.text and not name.args[0].text:
            return name.text
        if _WORD.fullmatch(name.text) and _RANGE.search(name.args[0].text):  # As in \mathrm{LSE}_{a \in A} s(a).
            return name.text
        if not name.text.startswith(r"\operatorname") or bracket or name.args[0].text:
            return ""
        return "" if self.choose(name.text, [f"{key(name)} is an operator", f"{key(name)} is a factor"]) else name.text

    def around(self, item: Node, kind: str, head: Node) -> Node:
        """Apply `head` to the bracket in `item`, whose scripts then stand on the result."""
        item = self.phrase(item)
        return _in_place_of_bracket(item, over(kind, [head, bracket_in(item) or item]))

    def applied(self, operator: Node, parts: list[Node]) -> Node:
        name = operator.text
        if not parts or parts[0].kind == "sign":
            if name not in known.BIG_OPERATORS and name != r"\rvert":
                return over("script", [Node("constant", name, (), operator.start, operator.end), *operator.args])
            raise InputError(f"{name} lacks an argument", operator.start)
        bracket = bracket_in(parts[0])
        listed = bracket and not operator.args[0].text and name in known.EXTREMA
        if listed and parts[0] is bracket and (moved := _condition_below(operator, bracket.args[0])):
            parts.pop(0)
            return over("big", [self.phrase(moved), self.phrase(bracket.args[0].args[0])])
        if name in known.BIG_OPERATORS and not listed:
            return over("big", [operator, self.run(self.body(operator, parts))])
        if name in (r"\nabla", r"\partial"):
            if parts[0].kind == "name" and parts[1:] and (point := bracket_in(parts[1])) and point.text == "( )":
                function, item = self.phrase(parts.pop(0)), self.phrase(parts.pop(0))
                call = over("call", [function, bracket_in(item) or item])
                return _in_place_of_bracket(item, over("apply", [operator, call]))
            return over("apply", [operator, self.factor(parts)])
        if not bracket:
            return over("apply", [operator, self.argument(name, parts)])
        scripts = parts[0].args[2].text if parts[0].kind == "script" else "!" * (parts[0].kind == "factorial")
        loose = name == known.EXPECTATION or (name in known.FUNCTIONS and name != r"\exp")
        follows = name == known.EXPECTATION and bracket.text == "( )" and parts[1:] and bracket_in(parts[1])
        # A lone name needs no brackets for its power, so in a document those of E[X]^2 belong to the operator.
        is_settled = self.usage.guesses is not None and is_plain(bracket.args[0])
        may_be_inside = scripts and scripts not in TRANSPOSES and not is_settled
        if loose and (may_be_inside or (follows and bracket.args[0].kind == "sum")):
            options = [f"{name} ends at its bracket", f"{name} takes in what follows its bracket"]
            # Round brackets in E(X - m)^2 are needed for the power, and those in E(X)^2 are not.
            inside_first = name == known.EXPECTATION and bracket.text == "( )" and not is_plain(bracket.args[0])
            if self.prefers_second(f"{name} {shape(parts[0])}", options, inside_first):
                taken = [self.factor(parts) for _ in range(1 + bool(follows))]
                return over("apply", [operator, _product(taken)])
        return self.around(parts.pop(0), "apply", operator)

    def body(self, operator: Node, parts: list[Node]) -> list[Node]:
        """The rest of the run, short of a later operator that has no use for the index."""
        bound = [key(name) for name in bound_by(operator).variables]
        end = len(parts)
        while end > 1 and not any(occurs(name, over("run", parts[end - 1 :])) for name in bound):
            end -= 1
        rebound = [at for at, part in enumerate(parts) if at and any(binds(part, name) for name in bound)]
        later = [
            at
            for at in range(end, len(parts))
            if parts[at].kind == "integral" or (parts[at].kind == "operator" and parts[at].text in known.BIG_OPERATORS)
        ]
        stop = min([*rebound, *(later if parts[end - 1].kind != "operator" else []), len(parts)])
        if (
            operator.text == r"\prod"
            and end < stop
            and parts[end - 1].kind != "operator"
            and not bracket_in(parts[end])
        ):
            options = [
                "a product takes in the factors after it",
                "a product ends with the last factor that has its index",
            ]
            stop = end if self.choose(f"product {shape(parts[end])}", options) else stop
        while 1 < stop < len(parts) and parts[stop - 1].kind == "operator":
            stop -= 1
        stop -= stop > 1 and parts[stop - 1].kind == "sign"
        taken, parts[:] = parts[:stop], parts[stop:]
        return taken

    def argument(self, name: str, parts: list[Node]) -> Node:
        """The argument of an operator that has no bracket: a factor, those beside it, or these over a divisor."""
        question = f"{name} {' '.join(map(shape, parts[:4]))}"
        coefficient = parts[0].kind == "number" or (parts[0].text == r"\pi" and name != r"\log")
        factors = [self.factor(parts)]

        def more() -> bool:
            """A function ends at the next function, and an average or a trace at the next of its kind."""
            if not parts or parts[0].kind != "operator":
                return bool(parts) and parts[0].kind != "sign"
            inner = (
                known.BIG_OPERATORS if name in known.FUNCTIONS else {*known.BIG_OPERATORS, *known.FUNCTIONS, r"\nabla"}
            )
            return parts[0].text in inner

        while coefficient and more() and parts[0].kind == "name":
            factors.append(self.factor(parts))
        if more():
            options = [f"{name} applies to the next factor alone", f"{name} applies to the product after it"]
            whole_first = name in (known.EXPECTATION, r"\operatorname{Tr}", r"\exp")
            options[0] += AGAINST_SPACING * _is_one_word(factors[-1], parts)
            if not self.prefers_second(question, options, whole_first):
                return _product(factors)
            while more():
                factors.append(self.factor(parts))
        loose = name in known.FUNCTIONS or name == known.EXPECTATION
        slash = loose and parts[1:] and parts[0].text == "/" and parts[1].kind != "operator"
        is_reciprocal = name == r"\log" and [factor.text for factor in factors] == ["1"]  # Nobody writes log 1.
        options = [f"{name} ends at the slash", f"{name} applies to the quotient"]
        if slash and (is_reciprocal or self.choose("slash " + question, options)):
            parts.pop(0)
            return over("frac", [_product(factors), self.factor(parts)])
        return _product(factors)

    def derivative(self, fraction: Node, parts: list[Node] | None) -> Node | None:
        """d/dx before a body, or df/dx."""
        top, bottom = (list(_parts(side)) if side.kind != "minus" else [side] for side in fraction.args)
        if not (_is_d(top[0]) and _is_d(bottom[0]) and bottom[1:]) or (top[0].text == "d" and self.usage.declares("d")):
            return None
        if top[1:]:
            body = self.run(top[1:])
        elif parts and parts[0].kind != "sign":
            is_row = parts[0].kind in ("script", "name") and parts[0].args[2].text in TRANSPOSES
            if is_row:  # A row goes with what it multiplies.
                body, parts[:] = self.run(parts[:]), []
            else:
                body = self.factor(parts) if bracket_in(parts[0]) else self.argument("d/dx", parts)
        else:
            return None
        order = top[0].args[-1].text
        variables = [self.run(list(group)) for is_d, group in groupby(bottom, _is_d) if not is_d]
        if order in ("2", "3", "4") and [name.args[2].text for name in variables if name.kind == "name"] == [order]:
            variables, order = [variables[0].having(2, NOTHING)] * int(order), ""
        by_variance = not order and [key(name, True) for name in variables if name.kind == "name"] == [r"\sigma^{2}"]
        if (
            not variables
            or not (by_variance or all(map(is_plain, variables)))
            or order not in ("", str(len(variables)))
        ):
            if not variables:
                raise InputError("this derivative is not read", fraction.start)
            # It is taken along a row, a power or a product, and has no theory.
            along = " ".join(rf"\partial #{count}" for count in range(2, len(variables) + 2))
            return over(
                "opaque", [body, *variables], rf"\frac{{\partial{f'^{{{order}}}' * bool(order)} #1}}{{{along}}}"
            )
        for variable in reversed(variables):
            body = Node("derivative", "", (body, variable), fraction.start, max(fraction.end, body.end))
        return body
