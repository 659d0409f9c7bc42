"""The limit of an elementary term, read off its asymptotic series.

The variable is X, -X or point + 1/X. Each operator checks that its arguments end up inside its domain, so a term that
has a series is defined for all large X, provided that its constants are. An oscillation is kept only as an error.
"""

from functools import reduce
from math import factorial

from flint import fmpq

from derive.kernel.analysis.series import FLAT, Arithmetic, Imprecise, Scale, Series, constant
from derive.kernel.definedness import looks_integer
from derive.kernel.logic import INFINITIES
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import UNIT, Value
from derive.kernel.rule import NotApplicable, new_variable, require
from derive.kernel.signs import NEGATIVE, NONZERO, NULL, POSITIVE
from derive.kernel.theories import WRITTEN_OUT, notation
from derive.terms import OO, PI, Term, at, having, make, substitute

_ORDERS = (1, 2, 3, 5, 8)
_X = Scale([(0, UNIT)])
_BOUNDED = Series((), [FLAT])


def evaluate(context: Context, limit: Term) -> Term:
    """The value, which may be infinite. Raises Undecided where the context lacks a sign."""
    function, point = limit.args
    x, n = new_variable("x", "real", limit), new_variable("n", "integer", limit)
    body = at(function, x)
    if point is OO and x not in (stepped := substitute(body, {make("floor", x): n})).free:
        x, body = n, stepped  # the floor runs through the integers
    for order in _ORDERS:
        expansion = _SeriesExpansion(context, x, point, order)
        try:
            series = expansion.of(body)
            if not expansion.grows(series):
                return context.term(expansion.split(series)[1])
            if expansion.trend(expansion.leading(series)[0]) == POSITIVE:
                return OO if expansion.sign(series) == POSITIVE else -OO
        except Imprecise:
            continue
    raise NotApplicable(f"the expansion of {body} does not show its limit")


class _SeriesExpansion(Arithmetic):
    def __init__(self, context: Context, x: Term, point: Term, order: int) -> None:
        super().__init__(context)
        self.x, self.order = x, order
        if point in INFINITIES:
            self._series = {x: Series([(_X, UNIT if point is OO else -UNIT)])}
        else:
            self._series = {x: self.add(constant(context.value(point)), Series([(FLAT / _X, UNIT)]))}

    def of(self, term: Term) -> Series:
        if term not in self._series:
            require(term.sort == "number", f"{term} is no number")
            moving = self.x in term.free
            self._series[term] = self._expand(term) if moving else self.add(constant(self.context.value(term)))
        return self._series[term]

    def _expand(self, term: Term) -> Series:
        of, u = self.of, term.args[0]
        match term.op:
            case "add":
                return self.add(*map(of, term.args))
            case "neg":
                return of(u).times(-UNIT)
            case "mul":
                return reduce(self.multiply, map(of, term.args))
            case "div":
                return self.multiply(of(u), self._power(of(term.args[1]), -UNIT))
            case "sqrt":
                return self._power(of(u), UNIT / 2)
            case "pow" if self.x not in term.args[1].free:
                return self._power(of(u), self.context.value(term.args[1]))
            case "pow":
                return self._moving_power(*term.args)
            case "exp":
                return self._exp(of(u))
            case "log":
                return self._log(of(u))
            case op if op in WRITTEN_OUT and op in having("elementary"):
                return of(notation.meaning(term))
            case "sin" | "cos":
                return self._sine(of(u if term.op == "sin" else u + PI / 2))
            case "atan":
                return self._atan(u)
            case "abs" | "min" | "max":
                return self._extreme(
                    term.args if term.op != "abs" else (u, -u), NEGATIVE if term.op == "min" else POSITIVE
                )
            case "floor":
                return self._floor(u)
            case "ceiling":
                return of(-make("floor", -u))
            case "factorial" if looks_integer(u):
                scale = self.leading(of(u))[0]
                require(self.trend(scale) == self.sign(of(u)) == POSITIVE, f"{u} does not tend to infinity")
                stirling = (u + 1) * make("log", u) - u + make("log", 2 * PI / u) / 2
                return self._exp(self.add(of(stirling), Series((), [FLAT / scale])))
        raise NotApplicable(f"{term} has no known expansion")

    def _at(self, op: str, *values: Value) -> Value:
        return self.context.value(make(op, *map(self.context.term, values)))

    def _relative(self, series: Series, scale: Scale, factor: Value) -> Series:
        """The series over its leading term, less 1."""
        return self.add(series.times(UNIT / factor, FLAT / scale), constant(-UNIT))

    def _power(self, base: Series, exponent: Value) -> Series:
        whole = self.context.is_integer(exponent)
        if whole and (count := exponent.rational) is not None and 0 <= count <= 12:
            return reduce(self.multiply, [base] * int(count.p), constant(UNIT))
        if not base.sizes:
            require(self.strict(exponent) != NEGATIVE, "it divides by 0")
            return constant(UNIT) if self.strict(exponent) == NULL else base
        scale, factor = self.leading(base, NONZERO if whole else None)
        require(whole or self.sign(base) == POSITIVE, "it takes a root of a negative number")
        binomials = [UNIT]
        for k in range(1, self.order):
            binomials.append(binomials[-1] * (exponent - (k - 1)) / k)
        series = self.taylor(binomials, self._relative(base, scale, factor))
        return self.add(series.times(self._at("pow", factor, exponent), scale**exponent))

    def _moving_power(self, base: Term, exponent: Term) -> Series:
        sign, power = self.sign(self.of(base)), self.of(exponent)
        if sign == NULL:
            require(self.sign(power) == POSITIVE, "it divides by 0")
            return Series()
        require(sign == POSITIVE or looks_integer(exponent), "it takes a root of a negative number")
        size = self._exp(self.multiply(power, self._log(self.of(base if sign == POSITIVE else -base))))
        return size if sign == POSITIVE else Series((), size.sizes)

    def _exp(self, series: Series) -> Series:
        if any(self.trend(error) == NULL for error in series.errors):
            rest = Series(series.terms, [error for error in series.errors if self.trend(error) != NULL])
            return Series((), self._exp(rest).sizes)
        if series.errors and self.grows(Series((), series.errors)) and self.sign(series) == NEGATIVE:
            scale, factor = self.leading(series)
            return Series((), [scale.exp(factor / 2)])  # the exponent ends up below half of its leading term
        large, flat, small = self.split(series)
        scale = reduce(Scale.__mul__, [scale.exp(factor) for scale, factor in large.terms], FLAT)
        rest = self.taylor([UNIT / factorial(k) for k in range(self.order)], small)
        return self.add(rest.times(self._at("exp", flat), scale))

    def _log(self, series: Series) -> Series:
        require(self.sign(series) == POSITIVE, "it takes the logarithm of a number that is not positive")
        scale, factor = self.leading(series)
        coefficients = [self._at("log", factor), *(UNIT * fmpq((-1) ** (k - 1), k) for k in range(1, self.order))]
        return self.add(Series(scale.log()), self.taylor(coefficients, self._relative(series, scale, factor)))

    def _sine(self, angle: Series) -> Series:
        if self.grows(angle) or any(self.trend(error) == NULL for error in angle.errors):
            return _BOUNDED
        _, flat, small = self.split(angle)
        sine, cosine = self._at("sin", flat), self._at("cos", flat)
        return self.taylor([(sine, cosine, -sine, -cosine)[k % 4] / factorial(k) for k in range(self.order)], small)

    def _atan(self, u: Term) -> Series:
        series = self.of(u)
        if self.grows(series):
            require(self.trend(self.leading(series)[0]) == POSITIVE, "it is not known to grow")
            return self.of(PI / (2 if self.sign(series) == POSITIVE else -2) - make("atan", 1 / u))
        flat = self.split(series)[1]
        centre = self.context.term(flat)
        odd = [UNIT * fmpq(k % 2 * (-1) ** (k // 2), k) for k in range(1, self.order)]
        return self.taylor([self._at("atan", flat), *odd], self.split(self.of((u - centre) / (1 + u * centre)))[2])

    def _extreme(self, parts: tuple[Term, ...], better: int) -> Series:
        best = self.of(parts[0])
        for other in map(self.of, parts[1:]):
            gap = self.add(other, best.times(-UNIT))
            try:
                best = other if self.sign(gap) == better else best
            except Imprecise:
                best = self.add(best, Series((), gap.sizes))
        return best

    def _floor(self, u: Term) -> Series:
        series = self.of(u)
        if looks_integer(u) or self.grows(series):
            return series if looks_integer(u) else self.add(series, _BOUNDED)
        _, flat, small = self.split(series)
        whole = self._at("floor", flat)
        crossing = self.strict(flat - whole) == NULL and self.sign(small) == NEGATIVE
        return self.add(constant(whole - int(crossing)))
