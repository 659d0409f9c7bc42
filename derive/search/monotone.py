"""Bounds by the sign of a derivative, and by ball arithmetic where nothing touches.

To show f(x) >= 0, take an anchor c with f(c) >= 0 and show that f rises away from it. Dividing f by the coefficient of
a logarithm first makes the derivative free of that logarithm, so repeating this ends in algebra. In one variable, the
range is cut so that each piece is either next to one anchor or compact with f positive on it.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor, isfinite, log10
from typing import Any

from derive.kernel.certificate import Proof
from derive.kernel.derivative import derivative
from derive.kernel.rules.analysis import positive_on_box, rising, strictly_rising
from derive.kernel.rules.rule import NotApplicable
from derive.kernel.signs import NONNEGATIVE, NULL, POSITIVE, within
from derive.kernel.value import Value
from derive.search import ranges, screen
from derive.search.cases import whether
from derive.search.goal import Goal
from derive.search.logarithms import core
from derive.terms import ONE, PI, ZERO, Term, at, fresh, make, number, substitute

_TRANSCENDENTAL = ("exp", "log", "sin", "cos", "atan")
_ELEMENTARY = (*_TRANSCENDENTAL, "sqrt", "pow", "abs", "min", "max", "pi", "div")


def _curved(goal: Goal) -> list[Term]:
    return [t for t in map(goal.context.atoms.__getitem__, goal.own_atoms) if t.op in _TRANSCENDENTAL and t.free]


def _arguments(terms: list[Term]) -> list[Term]:
    """The variables, and the atoms of other theories, that elementary terms are functions of."""
    found, stack = {}, terms[::-1]
    while stack:
        term = stack.pop()
        if term.op in (*_ELEMENTARY, "add", "mul", "neg"):
            stack += term.args[::-1]
        elif term.free:
            found[term] = None
    return list(found)


def _function(goal: Goal, term: Term, x: Term) -> Term:
    t = fresh("t", "real", [*goal.context.variables, *term.free])
    return make("lambda", t, substitute(term, {x: t}))


def _slope(goal: Goal, function: Term, x: Term) -> Value | None:
    bound, body = function.args
    try:
        return goal.context.value(substitute(derivative(body, bound), {bound: x}))
    except NotApplicable:
        return None


def _forms(goal: Goal, x: Term) -> list[Value]:
    """Positive multiples of the gap, first those in which a logarithm stands alone."""
    context, p = goal.context, core(goal)
    forms = []
    for atom in sorted(p.atoms, key=lambda atom: context.atoms[atom].op not in ("log", "atan")):
        term, parts = context.atoms[atom], p.coefficients(atom)
        if x not in term.walk() or not any(t.op in _TRANSCENDENTAL for t in term.walk()):
            continue
        for divisor in (
            [parts[-1]]
            if term.op in ("log", "atan")
            else [parts[0], parts[-1] * Value.atom(atom) ** (len(parts) - 1), parts[-1]]
        ):
            if not divisor.is_zero:
                for side in (1, -1):
                    if context.sign(divisor * side) & POSITIVE and goal.prove(
                        context.term(divisor * side) > 0, 0.1, 30
                    ):
                        forms.append(p / divisor * side)
                        break
    logs_first = any(context.atoms[atom].op in ("log", "atan") for atom in p.atoms)
    forms = [*forms, goal.gap, p] if logs_first else [goal.gap, p, *forms]
    return list({(form / abs(form.leading)).key: form for form in forms}.values())[:5]


def _anchors(goal: Goal, x: Term, slope: Value) -> list[Term]:
    """Where the derivative or the argument of a function vanishes, the ends of the range, and the other variables."""
    context, found = goal.context, []
    zeros = (
        [factor for factor, count in slope.factors[1] if count > 0 and context.sign(factor) & NULL]
        if len(slope)
        else []
    )
    for term in _curved(goal):
        zeros.append(context.value(term.args[0] - (term.op == "log")).numerator)
        for zero in zeros[:-1] if term.op in ("exp", "log") else ():
            if (inverse := ranges.solved(goal, zero, term)) is not None and (
                term.op == "log" or context.sign(context.value(inverse[0])) & POSITIVE
            ):
                root = ranges.solved(
                    goal,
                    context.value(term.args[0] - make("log" if term.op == "exp" else "exp", inverse[0])).numerator,
                    x,
                )
                found += [root[0]] if root is not None else []
    found += [root[0] for zero in zeros if (root := ranges.solved(goal, zero, x)) is not None]
    lows, highs = ranges.bounds(goal, x)
    others = [other for other in _arguments(_curved(goal)) if other is not x]
    turns = [PI / 2, PI, PI / 4] if any(term.op in ("sin", "cos") for term in _curved(goal)) else []
    found += [ZERO, *lows, *highs, *filter(None, ranges.constant_range(goal, x)), ONE, *others, *turns]
    return [anchor for anchor in dict.fromkeys(map(context.canonical, found)) if anchor is not x][:9]


def _from_anchor(goal: Goal, function: Term, x: Term, anchor: Term) -> Proof | None:
    start = at(function, anchor)
    base = goal.lemma(start > 0, 0.2) if goal.strict and not goal.context.value(start).is_zero else None
    rule = strictly_rising if goal.strict and base is None else rising
    if (base := base or goal.lemma(start >= 0, 0.4)) is None:
        return None
    if goal.prove(x >= anchor, 0.1, 40):
        return goal.having(goal.apply(rule, function, anchor, x, share=0.9), base)
    if goal.prove(x <= anchor, 0.1, 40):
        return goal.having(
            goal.apply(rule, make("lambda", function.args[0], -function.args[1]), x, anchor, share=0.9), base
        )
    return goal.by_cases(whether(x >= anchor))


def _candidates(goal: Goal) -> Iterator[tuple[int, Term, Term, Term]]:
    """Functions, points and anchors at which the samples do not forbid the argument, with a rank."""
    context, points = goal.context, screen.samples(goal)
    for x in _arguments(_curved(goal))[:4]:
        forms = [(_function(goal, context.term(form), x), x) for form in _forms(goal, x)]
        if context.sign(context.value(x)) == POSITIVE and x.op == "var" and ranges.constant_range(goal, x).high is None:
            u = fresh("u", "positive", list(context.variables))  # towards infinity, anchor 1/x at 0
            forms += [(_function(goal, context.canonical(at(function, 1 / u)), u), 1 / x) for function, _ in forms[:2]]
        for function, point in forms:
            if not goal.search.spend(6) or (slope := _slope(goal, function, point)) is None:
                continue
            slopes = points.signs(slope)
            for anchor in _anchors(goal, x, slope) if point is x else [ZERO]:
                if (slopes * points.signs(context.value(point - anchor))).min() < 0 or _singular(
                    goal, function, anchor
                ):
                    continue
                start = context.value(at(function, anchor))
                goal.search.spend(3)
                if not points.refute(start) and context.sign(start) & NONNEGATIVE:
                    settled = start.is_zero or within(context.sign(start), NONNEGATIVE)
                    curved = sum(context.atoms[atom].op in _TRANSCENDENTAL for atom in slope.atoms)
                    yield 10 * (not settled) + curved, function, point, anchor


def _singular(goal: Goal, function: Term, anchor: Term) -> bool:
    poles = (t.args[-1] for t in at(function, anchor).walk() if t.op in ("div", "log"))
    return any(goal.context.value(pole).is_zero for pole in poles)


def by_derivative(goal: Goal) -> Proof | None:
    if (
        not goal.is_inequality
        or not _curved(goal)
        or sum(above.formula.op == "forall" for above in goal.search.stack) > 5
    ):
        return None
    for _, function, x, anchor in sorted(_candidates(goal), key=lambda candidate: candidate[0])[:5]:
        with goal.search.allowing(0.7):
            if (proof := _from_anchor(goal, function, x, anchor)) is not None:
                return proof
    return None


def _rational(end: Term, outward: Any) -> Term:
    value = (
        Fraction(end.value)
        if end.op == "num"
        else Fraction(outward(ranges.size(end) * 2**20 + outward(0.5) - 0.5), 2**20)
    )
    return number(value)


def by_boxes(goal: Goal) -> Proof | None:
    if not goal.is_inequality or not goal.gap.atoms:
        return None
    context, term = goal.context, goal.context.term(goal.gap)
    variables = _arguments([term])
    if (
        not 0 < len(variables) <= 3
        or any(x.op != "var" for x in variables)
        or (len(variables) > 1 and not _curved(goal))
    ):
        return None
    sides = []
    for x in variables:
        low, high = (
            end
            if end is None or (value := context.value(end).rational) is None
            else number(Fraction(int(value.p), int(value.q)))
            for end in ranges.constant_range(goal, x)
        )
        if low is None or high is None:
            return None
        sides += [x, _rational(low, floor), _rational(high, ceil)]
    for form in dict.fromkeys((term, context.term(core(goal)))):
        if ("boxes", form, *sides) not in goal.search.memory:
            goal.search.spend(40 * len(variables) ** 3)
            if (lemma := goal.apply(positive_on_box, form, *sides)) is not None:
                return goal.having(lemma)
            goal.search.memory["boxes", form, *sides] = None
    return None


def _between(a: float, b: float) -> Term:
    """A short decimal about halfway."""
    unit = Fraction(10) ** (floor(log10(abs(b - a) / 3)))
    return number(round(Fraction((a + b) / 2) / unit) * unit)


def by_pieces(goal: Goal) -> Proof | None:
    """Cut off the stretch next to a point of contact, a pole or an infinite end, on which f is monotone."""
    if not goal.is_inequality or not goal.gap.atoms:
        return None
    context = goal.context
    variables = _arguments([context.term(goal.gap)])
    if len(variables) != 1 or variables[0].op != "var" or not _curved(goal):
        return None
    import numpy as np

    from derive.search.samples import Samples

    x, (low, high) = variables[0], ranges.constant_range(goal, variables[0]).floats
    functions = [_function(goal, context.term(form), x) for form in _forms(goal, x)]
    slopes = [slope for function in functions if (slope := _slope(goal, function, x)) is not None]
    if not slopes or not low < high or len((value := context.value(x)).atoms) != 1:
        return None
    special = [
        (ranges.size(anchor), anchor, _singular(goal, functions[0], anchor))
        for anchor in _anchors(goal, x, slopes[0])
        if not anchor.free and low <= ranges.size(anchor) <= high
        and (_singular(goal, functions[0], anchor) or context.value(at(functions[0], anchor)).is_zero)
    ]  # fmt: skip
    for place, anchor, _ in special:
        if low < place < high:
            return goal.by_cases(whether(x >= anchor))
    if not (isfinite(low) or isfinite(high)):
        return goal.by_cases(whether(x >= 0))
    steps = np.geomspace(1e-3, 1, 200)
    grid = (
        np.unique(np.concatenate([low + (high - low) * steps / 2, high - (high - low) * steps / 2]))
        if isfinite(high - low)
        else np.geomspace(1e-3, 1e3, 300)
    )
    if not isfinite(high - low):
        grid = np.concatenate([grid, np.geomspace(2e3, 1e250, 300)])
        grid = low + grid if isfinite(low) else (high - grid)[::-1]
    atom = value.atoms[0]
    points = Samples(context, [], {atom: grid if value.degree(atom) == 1 else grid ** (1 / value.degree(atom))})
    goal.search.spend(30)
    for end, direction in ((low, 1), (high, -1)):
        contact = [not singular for place, _, singular in special if place == end]
        if isfinite(end) and not contact:
            continue
        inward = grid[::direction]
        wrong = [points.signs(slope)[::direction] * direction * (1 if any(contact) else -1) < 0 for slope in slopes]
        reach = max(int(np.argmax(row)) if row.any() else len(grid) for row in wrong)
        if 0 < reach < len(grid):
            edge = float(inward[reach])
            cut = (
                _between(end, edge)
                if isfinite(end)
                else _between(edge - direction * (abs(edge) + 1) / 2, edge - direction * (abs(edge) + 1))
            )
            return goal.by_cases(whether(x <= cut))
        if reach in (0, len(grid)) and not isfinite(end) and abs(float(inward[-1])) < 16:
            return goal.by_cases(
                whether(x <= _between(float(inward[-1]) - direction * 2, float(inward[-1]) - direction * 4))
            )
    return None
