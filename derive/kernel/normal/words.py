"""The normal form of vectors and matrices of any size: combinations of words in letters that do not commute.

A stretch of a word from a transposed vector to the next vector is a number, an entry of a Gram matrix. It becomes an
atom, as does the trace of a word. Words are rewritten by the rules that `rewriting` draws from the equations.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from flint import fmpq

from derive.kernel.normal import atoms, definite, elementary, entries
from derive.kernel.normal.binders import opened
from derive.kernel.normal.letters import Linear, Word, as_term, flipped, order, spell, word_term
from derive.kernel.normal.value import NOUGHT, UNIT, Value, total
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, within
from derive.kernel.theories import notation
from derive.terms import Term, having, identity, join, limits, make
from derive.terms.blocks import written_out

if TYPE_CHECKING:
    from derive.kernel.normal.context import Context

MEASURES = ("inner", "norm", "fronorm", "trace", "norm1", "norminf", "opnorm", "det", "rank", *having("chosen_norm"))


def combine(context: Context, parts: Iterable[tuple[Value, Linear]]) -> Linear:
    result: Linear = {}
    for scale, linear in parts:
        for word, value in linear.items():
            result[word] = result[word] + scale * value if word in result else scale * value
    return {word: reduced for word, value in result.items() if not (reduced := context.reduce(value)).is_zero}


def multiply(context: Context, left: Linear, right: Linear) -> Linear:
    return combine(context, [(a * b, reduced_word(context, u + v)) for u, a in left.items() for v, b in right.items()])


def transpose(context: Context, linear: Linear) -> Linear:
    return combine(context, [(value, reduced_word(context, flipped(context, word))) for word, value in linear.items()])


def normalise(context: Context, term: Term) -> Linear:
    linear = context.linear
    match term:
        case Term("zero"):
            return {}
        case Term("identity"):
            return {(): UNIT}
        case Term("add", args):
            return combine(context, [(UNIT, linear(arg)) for arg in args])
        case Term("neg", (arg,)):
            return {word: -value for word, value in linear(arg).items()}
        case Term("mul", args):
            scale = context.value(join("mul", [arg for arg in args if not arg.dims]))
            return combine(context, [(scale, linear(arg)) for arg in args if arg.dims])
        case Term("div", (top, bottom)):
            return combine(context, [(atoms.reciprocal(context, context.value(bottom)), linear(top))])
        case Term("matmul", (left, right)):
            return multiply(context, linear(left), linear(right))
        case Term("outer", (left, right)):
            return multiply(context, linear(left), transpose(context, linear(right)))
        case Term("transpose", (arg,)):
            return transpose(context, linear(arg))
        case Term("inv", (arg,)):
            scale, rest = primitive(context, linear(arg))
            if len(rest) > 1 or rest.keys() - {()}:
                rest = letter(context, make("inv", as_term(context, rest, term.dims)))
            return combine(context, [(atoms.reciprocal(context, scale), rest)])
        case Term("matrix_power", (matrix, count)):
            return _power(context, matrix, context.value(make("floor", count)))
        case Term("stacked" | "blocks" | "as_row"):
            return linear(written_out(term))
        case Term("diag" | "hadamard"):
            return _multilinear(context, term)
    return letter(context, atoms.with_canonical_arguments(context, term))


def _multilinear(context: Context, term: Term) -> Linear:
    parts = []
    for choice in product(*(context.linear(arg).items() for arg in term.args)):
        factors = [as_term(context, {word: UNIT}, term.args[0].dims) for word in sorted(word for word, _ in choice)]
        parts.append((prod((scale for _, scale in choice), start=UNIT), letter(context, make(term.op, *factors))))
    return combine(context, parts)


def _with_own_sign(context: Context, scale: Value, rest: Linear) -> tuple[Value, Linear]:
    """The same product, in which a negative number has given its sign to a sum: Id - A stays as it is."""
    is_turned = len(rest) > 1 and context.sign(scale) == NEGATIVE
    return (-scale, {word: -x for word, x in rest.items()}) if is_turned else (scale, rest)


def _power(context: Context, matrix: Term, count: Value) -> Linear:
    if 1 <= count.offset <= limits.MATRIX_POWER and within(context.sign(count - 1), NONNEGATIVE):
        return multiply(context, context.linear(matrix), _power(context, matrix, count - 1))
    scale, rest = _with_own_sign(context, *primitive(context, context.linear(matrix)))
    base = as_term(context, rest, matrix.dims) if rest else identity(matrix.dims[0])
    power = letter(context, make("matrix_power", base, context.term(count)))
    return combine(context, [(context.value(context.term(scale) ** context.term(count)), power)])


def letter(context: Context, term: Term) -> Linear:
    """The value of a vector or matrix term that is already canonical."""
    if term in context.definitions:
        with context.unfolding(term) as definition:
            return context.linear(definition)
    if (other := atoms.restated(context, term)) is not None:
        return context.linear(other)
    return reduced_word(context, (2 * context.letters.number(term),))


def primitive(context: Context, linear: Linear) -> tuple[Value, Linear]:
    """A number and a combination with coprime polynomial coefficients, whose product is `linear`."""
    if not linear:
        return NOUGHT, linear
    values = [linear[word] for word in sorted(linear, key=order, reverse=True)]
    top, bottom = values[0].numerator, values[0].denominator
    for value in values[1:]:
        top, bottom = top.gcd(value), bottom * value.denominator / bottom.gcd(value.denominator)
    scale = top / bottom
    scale *= (values[0] / scale).leading
    return scale, {word: value / scale for word, value in linear.items()}


def vector_places(context: Context, word: Word) -> list[int]:
    return [place for place, letter in enumerate(word) if context.letters[letter >> 1].sort == "vector"]


def closed_part(context: Context, word: Word) -> tuple[int, int] | None:
    places = vector_places(context, word)
    return next(((a, b + 1) for a, b in zip(places, places[1:], strict=False) if word[a] & 1), None)


def _rewritings(context: Context, word: Word) -> Iterator[Linear]:
    longest = max(map(len, context.rewrites), default=0)
    for start in range(len(word) if longest else 0):
        for end in range(start + 1, min(start + longest, len(word)) + 1):
            if (rule := context.rewrites.get(word[start:end])) is not None:
                yield {word[:start] + middle + word[end:]: value for middle, value in rule.items()}


def reduced_word(context: Context, word: Word) -> Linear:
    if word not in context.linears:
        if (closed := closed_part(context, word)) is not None:
            start, end = closed
            parts = [(_gram(context, word[start:end]), reduced_word(context, word[:start] + word[end:]))]
        else:
            step = next(_rewritings(context, word), None)
            parts = [(UNIT, {word: UNIT})] if step is None else [(v, reduced_word(context, w)) for w, v in step.items()]
        context.linears[word] = combine(context, parts)
    return context.linears[word]


def _gram(context: Context, word: Word) -> Value:
    def spellings(word: Word) -> list[Word]:
        return sorted((word, flipped(context, word)))

    least = spellings(word)[0]
    for spelling in spellings(word):
        for step in _rewritings(context, spelling):
            if all(order(spellings(other)[0]) < order(least) for other in step):
                return total(value * reduced_word(context, other).get((), NOUGHT) for other, value in step.items())
            if [(spellings(other)[0], value.key) for other, value in step.items()] == [(least, "-1")]:
                return NOUGHT  # it is its own negative, as the form of a skew matrix is
    if (value := entries.gram(context, least)) is not None:
        if definite.is_psd_word(context, least):
            context.learn(value, NONNEGATIVE)
        return value
    half = len(least) // 2
    if len(least) % 2 == 0 and flipped(context, least[:half]) == least[half:]:
        return atoms.atom(context, make("norm", word_term(context, least[half:]))) ** 2
    return _number(context, least)


def _trace(context: Context, word: Word, size: Term) -> Value:
    if not word:
        return context.value(size)
    if places := vector_places(context, word):
        return reduced_word(context, word[places[-1] :] + word[: places[-1]]).get((), NOUGHT)

    def spellings(word: Word) -> list[Word]:
        return sorted(w[k:] + w[:k] for w in (word, flipped(context, word)) for k in range(len(word) or 1))

    least = spellings(word)[0]
    for spelling in spellings(word):
        for step in _rewritings(context, spelling):
            if all(order(spellings(other)[0]) < order(least) for other in step):
                rows = word_term(context, spelling[:1]).dims[0]
                return total(value * _trace(context, other, rows) for other, value in step.items())
    return _number(context, least)


def _number(context: Context, word: Word) -> Value:
    """A Gram entry or a trace. A sum of matrices in it moves outside, so that Σ<x, Ax> and trace(A Σxx') meet."""
    terms = [context.letters[letter >> 1] for letter in word]

    def build(terms: list[Term]) -> Term:
        product = spell(context, [(term, bool(letter & 1)) for term, letter in zip(terms, word, strict=True)])
        return make("trace", product) if product.dims else product

    for place, term in enumerate(terms):
        if term.op in ("sum", "mean") and term.sort == "matrix":
            bound, body = opened(term.args[0], build(terms))
            body = build([*terms[:place], body, *terms[place + 1 :]])
            return context.value(make(term.op, make("lambda", bound, body), *term.args[1:]))
    value = atoms.atom(context, build(terms))
    if (definite.is_psd_word if terms[0].sort == "vector" else definite.has_nonnegative_trace)(context, word):
        context.learn(value, NONNEGATIVE)
    return value


def inner(context: Context, left: Linear, right: Linear, dims: tuple[Term, ...]) -> Value:
    pairs = [(a * b, flipped(context, u) + v) for u, a in left.items() for v, b in right.items()]
    if len(dims) == 1:
        products = [scale * reduced_word(context, word).get((), NOUGHT) for scale, word in pairs]
        return total(sorted(products, key=lambda value: value.size))  # so that the sum changes its ring least often
    product = combine(context, [(scale, reduced_word(context, word)) for scale, word in pairs])
    return total(value * _trace(context, word, dims[1]) for word, value in product.items())


def measure(context: Context, term: Term) -> Value:
    """A number that is taken of vectors or matrices."""
    if term.op == "opnorm" and term.args[0].op == "outer":
        return context.value(join("mul", [make("norm", u) for u in term.args[0].args]))
    *which, measured = term.args[: 1 if term.op == "inner" else None]
    first, dims = context.linear(measured), measured.dims
    if term.op == "inner":
        value = inner(context, first, context.linear(term.args[1]), dims)
        for u, image in (term.args, term.args[::-1]):
            if image.op == "matmul" and image.args[1] is u and definite.is_psd(context, image.args[0]):
                context.learn(context.reduce(value), NONNEGATIVE)
        return value
    if term.op == "trace":
        return total(value * _trace(context, word, dims[0]) for word, value in first.items())
    scale, rest = primitive(context, first)
    if term.op in ("opnorm", "det", "rank"):  # a matrix and its transpose share one atom
        other = primitive(context, transpose(context, first))
        if sorted((w, v.key) for w, v in other[1].items()) < sorted((w, v.key) for w, v in rest.items()):
            (scale, rest), dims = other, dims[::-1]
    if not rest:
        return NOUGHT
    if term.op in ("det", "rank"):
        scale, rest = _with_own_sign(context, scale, rest)
        found = make(term.op, as_term(context, rest, dims))
        return context.value(notation.scaling(found, context.term(scale))) * atoms.atom(context, found)
    if term.op in ("norm", "fronorm"):
        square = context.reduce(inner(context, rest, rest, dims))
        context.learn(square, NONNEGATIVE)
        size = elementary.power_of_size(context, square, fmpq(1, 2))
    elif list(rest) == [()]:
        size = UNIT
    else:
        found = make(term.op, *map(context.canonical, which), as_term(context, rest, dims))
        size = atoms.atom(context, found) if found.op == term.op else context.value(found)
    return elementary.power_of_size(context, scale, fmpq(1)) * size
