"""A cone as a formula: a sum of products of things that are plainly nonnegative."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product
from math import prod

from derive.kernel import certificate as c
from derive.kernel.logic import COMPARISON_OF_SIGN, SIGN_OF_GAP, negate
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import UNIT, Value, total
from derive.kernel.signs import ANY, NONPOSITIVE, NULL, within
from derive.terms import FALSE, ZERO, Term, join, make, opaque
from derive.verdicts.wording import Line, listed

MOST_TERMS = 24
_Product = tuple[Value, tuple[c.Cone, ...]]
"""A multiplier of plain sign, and the leaves whose sign needs a word."""


def factored(context: Context, value: Value) -> Term:
    """The value as a product, each factor turned so that it is not known to be negative."""
    factors = [
        (-f if within(context.sign(f), NONPOSITIVE) else f, count) for f, count in value.factors[1] if len(f) > 1
    ]
    lead = value / prod((factor**count for factor, count in factors), start=UNIT)
    top, bottom = (
        [
            context.term(f) ** abs(count) if abs(count) > 1 else context.term(f)
            for f, count in factors
            if count * side > 0
        ]
        for side in (1, -1)
    )
    top = top if lead.numerator.rational == 1 and top else [context.term(lead.numerator), *top]
    bottom = bottom if lead.bottom is None else [context.term(lead.denominator), *bottom]
    return join("mul", top) / join("mul", bottom) if bottom else join("mul", top)


def nodes(cone: c.Cone) -> Iterator[c.Cone]:
    """The cone and all its parts, each part before the cone that holds it."""
    match cone:
        case c.Sum(parts) | c.Product(parts) | c.Branches(_, _, parts):
            for part in dict.fromkeys(parts):
                yield from nodes(part)
        case c.Quotient(first, second) | c.Dominates(first, _, _, second):
            yield from (*nodes(first), *nodes(second))
    yield cone


def is_square(cone: c.Cone) -> bool:
    return isinstance(cone, c.Lemma) and isinstance(cone.proof, c.Apply) and cone.proof.rule.name == "squared_length"


def _difference(comparison: Term) -> tuple[Term, bool]:
    """The larger side minus the smaller, and whether that is right minus left."""
    flipped = within(SIGN_OF_GAP[comparison.op], NONPOSITIVE) and SIGN_OF_GAP[comparison.op] != NULL
    larger, smaller = comparison.args[::-1] if flipped else comparison.args
    return larger if smaller is ZERO else -smaller if larger is ZERO else larger - smaller, flipped


class Combination:
    def __init__(self, context: Context, goal: Term) -> None:
        self.context, self.goal = context, goal

    def lines(self, cone: c.Cone, refuting: bool) -> Iterator[Line]:
        """What is to be said once the lemmas in the cone are known."""
        context, goal, terms = self.context, self.goal, self._expand(cone)
        for node in dict.fromkeys(nodes(cone)):
            yield from self._inner_step(node)
        of = context.of
        signed = [f for node in nodes(cone) if isinstance(node, c.Signed) for f, _ in of(node.value).factors[1]]
        facts = {
            factor.key: make(COMPARISON_OF_SIGN[context.sign(side)], context.term(side), ZERO)
            for factor in signed
            if context.sign(factor) not in (0, ANY, context.termwise_sign(factor))
            for side in [-factor if within(context.sign(factor), NONPOSITIVE) else factor]
        }
        reasons = (", where ", *listed(facts.values())) if facts else ()
        denials = [(scale, leaves) for scale, leaves in terms if any(isinstance(leaf, c.Denial) for leaf in leaves)]
        multiplier = total(scale for scale, _ in denials)
        if refuting and denials and all(len(leaves) == 1 for _, leaves in denials) and self._cancels(cone, multiplier):
            terms, refuting = [(-term[0] / multiplier, term[1]) for term in terms if term not in denials], False
        if refuting:
            supposed = () if goal is FALSE else ("If instead ", negate(goal), ", then ")
            yield *supposed, self._sum(terms), " would cancel, although its sign is strict", *reasons, "."
        elif len(terms) > 1 or (terms and (terms[0][0].atoms or len(terms[0][1]) != 1)):
            difference, flipped = _difference(goal)
            yield (
                make("eq", difference, self._sum([(-s if flipped else s, leaves) for s, leaves in terms])),
                *reasons,
                ".",
            )

    def _cancels(self, cone: c.Cone, multiplier: Value) -> bool:
        """Whether the identity of a refutation can be solved for the goal's own difference."""
        return not self.context.sign(multiplier) & NULL and self.context.reduce(self._value(cone)).is_zero

    def _value(self, cone: c.Cone) -> Value:
        return self.context.value(self._sum(self._expand(cone))) if len(self._expand(cone)) <= MOST_TERMS else UNIT

    def _inner_step(self, node: c.Cone) -> Iterator[Line]:
        context = self.context
        if isinstance(node, c.Dominates):
            x, y = self._sum(self._expand(node.larger)), factored(context, context.of(node.smaller))
            powers = make("eq", x**node.degree - y**node.degree, self._sum(self._expand(node.powers)))
            yield x >= y, ", since ", powers, "."
        elif isinstance(node, c.Branches):
            atom = context.atoms[node.atom] if isinstance(node.atom, int) else node.atom
            options = (atom.args[0], -atom.args[0]) if atom.op == "abs" else atom.args
            for option, branch in zip(options, node.cones, strict=True):
                shown = self._sum(self._expand(branch))
                yield "Where ", make("eq", atom, option), ", ", make("eq", self._term(node.value), shown), "."

    def _expand(self, cone: c.Cone) -> list[_Product]:
        match cone:
            case c.Signed(value):
                return [] if (value := self.context.of(value)).is_zero else [(value, ())]
            case c.Sum(parts):
                return [term for part in parts for term in self._expand(part)]
            case c.Product(parts):
                terms: list[_Product] = [(UNIT, ())]
                for part in parts:
                    pairs = islice(product(terms, self._expand(part)), MOST_TERMS + 1)
                    terms = [(a * b, these + those) for (a, these), (b, those) in pairs]
                return terms
            case c.Quotient(top, c.Signed(value)):
                return [(scale / self.context.of(value), leaves) for scale, leaves in self._expand(top)]
        return [(UNIT, (cone,))]

    def _sum(self, terms: list[_Product]) -> Term:
        if len(terms) > MOST_TERMS:
            return opaque("(a long sum of such products)", [])
        shown = []
        for scale, leaves in terms:
            factors = [self._leaf(leaf) for leaf in leaves]
            scale = scale * (-1) ** sum(flipped for _, flipped in factors)
            first = [] if scale.rational == 1 and factors else [factored(self.context, scale)]
            shown.append(join("mul", [*first, *(term for term, _ in factors)]))
        return join("add", shown)

    def _term(self, number: Value | Term) -> Term:
        return self.context.term(self.context.of(number))

    def _leaf(self, leaf: c.Cone) -> tuple[Term, bool]:
        """A leaf as something nonnegative, and whether that is its negative."""
        match leaf:
            case c.Square(value):
                return self._term(value) ** 2, False
            case c.Quotient(top, bottom):
                return self._sum(self._expand(top)) / self._sum(self._expand(bottom)), False
            case c.Dominates(larger, smaller):
                return self._sum(self._expand(larger)) - factored(self.context, self.context.of(smaller)), False
            case c.Branches(value):
                return self._term(value), False
            case c.Lemma(_, c.Apply(_, (vector,))) if is_square(leaf):
                return make("norm" if vector.sort == "vector" else "fronorm", vector) ** 2, False
            case c.Lemma(formula):
                return _difference(formula)
        return _difference(negate(self.goal))
