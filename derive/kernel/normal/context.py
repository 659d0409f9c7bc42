"""What is assumed at a point of a proof, kept in the form that the normal form and the signs need.

A comparison is remembered as the sign of a polynomial. An equation that gives an atom's value becomes a definition,
and one between vectors or matrices a rewrite rule. When a new fact would let an earlier one be simplified further, all
are read again. Everything here follows from the facts; forgetting any of it could only lose a proof.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import reduce
from operator import add, mul, truediv
from typing import NamedTuple

from flint import fmpq

from derive.kernel.analysis.enclosure import constant_sign
from derive.kernel.definedness import looks_integer
from derive.kernel.logic import (
    SIGN_OF_GAP,
    consequences,
    eq,
    is_about_fields,
    is_comparison,
    is_reserved,
    negate,
    of_each_member,
)
from derive.kernel.normal import atoms, conditioning, definite, numbers, rewriting, sums, words
from derive.kernel.normal.letters import Linear, Word
from derive.kernel.normal.value import UNIT, Monomial, Value
from derive.kernel.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    NULL,
    POSITIVE,
    Sign,
    opposite,
    plus,
    raised,
    sign_of,
    times,
    within,
)
from derive.kernel.theories import defined_for, notation
from derive.terms import FALSE, TRUE, ZERO, Term, having
from derive.terms.kinds import MEMBER_OF

_KINDS_WITH_FACTS = defined_for("comes_with")
# An equation is solved for one of these, in this order. Other atoms stay, because rules are found by looking at them.
_SOLVABLE = (
    "limit",
    "diff",
    "integral",
    *having("measure"),
    "var",
    "index",
    "entry",
    "mean",
    "call",
    "opaque",
    "chance",
    "sup",
    "sum",
    "product",
    "det",
    "rank",
    *having("information"),
    "opnorm",
    "lambda_min",
    "lambda_max",
)


class Table:
    """Terms by number. One table serves a whole proof, so that a value means the same in every context."""

    def __init__(self) -> None:
        self.terms: list[Term] = []
        self.numbers: dict[Term, int] = {}

    def number(self, term: Term) -> int:
        if term not in self.numbers:
            self.numbers[term] = len(self.terms)
            self.terms.append(term)
        return self.numbers[term]

    def __getitem__(self, number: int) -> Term:
        return self.terms[number]


class Doubt(NamedTuple):
    """A value whose sign the normal form asked for. It would have gone further had the sign been one of `enough`."""

    value: Value
    enough: tuple[Sign, ...]
    binders: tuple[tuple[Term, Context, Term], ...] = ()
    """The sums or means under which it arose, outermost first, each with its context and its variable."""


class Context:
    def __init__(
        self, atoms: Table | None = None, letters: Table | None = None, grain: dict[Term, int] | None = None
    ) -> None:
        self.atoms, self.letters = atoms or Table(), letters or Table()
        self.absurd = False
        self.facts: dict[Term, None] = {}
        self.variables: dict[Term, None] = {}
        self.signs: dict[Monomial, tuple[tuple[str, fmpq, Sign], ...]] = {}
        """By leading monomial: a monic polynomial p with no constant term, a number c, and the sign of p + c."""
        self.definitions: dict[Term, Term] = {}
        self.rewrites: dict[Word, Linear] = {}
        self.grain = {
            x: degree for x, degree in (grain or {}).items() if x.op == "var" and x.kind.name in numbers.KIND_SIGNS
        }
        """Bases that are written as a power of one root of theirs, with its degree."""
        self.outer: tuple[Context, Term] | None = None
        """Under a binder: the context around it, and the bound variable."""
        self._forget()
        self._children: dict[tuple[Term | str, ...], Context] = {}
        self._stale = False

    @staticmethod
    def empty() -> Context:
        return Context()

    def _forget(self) -> None:
        self.values: dict[Term, Value] = {}
        self.linears: dict[Term | Word, Linear] = {}
        self.propositions: dict[Term, None] = {}
        self.roots: dict[int, tuple[Value, int]] = {}
        """Atoms that are the q-th root of a value known to be nonnegative."""
        self.reductions: dict[int, tuple[Value, int]] = {}
        """Atoms whose q-th power is rewritten to a value."""
        self.doubts: dict[tuple[str, tuple[Sign, ...]], Doubt] = {}
        self.degrees: dict[Term, int] = {}
        """The grain that would serve all the roots met so far."""
        self.too_coarse = False
        self.interiors: dict[tuple[Term, ...], Context] = {}
        """The contexts under binders, by variable and range."""
        self._signs: dict[str | Monomial, Sign] = {}

    def assume(self, *formulas: Term, points: tuple[Term, ...] = ()) -> Context:
        """This context with more facts, and with the variables `points` in it."""
        key = formulas + points
        if key not in self._children:
            child = self.branch()
            child.introduce(points)
            child._extend(formulas)
            earlier = (fact for fact in child.facts if is_comparison(fact) and fact not in formulas[-1:])
            child.absurd = child.absurd or any(not child.sign(child.gap(f)) & SIGN_OF_GAP[f.op] for f in earlier)
            self._children[key] = child
        return self._children[key]

    def without(self, facts: list[Term]) -> Context:
        """This context with fewer facts. What was already drawn from them stays."""
        if not facts:
            return self
        key: tuple[Term | str, ...] = ("without", *facts)
        if key not in self._children:
            child = self._children[key] = self.branch()
            for fact in facts:
                del child.facts[fact]
                child.propositions.pop(fact, None)
        return self._children[key]

    def branch(self) -> Context:
        child = object.__new__(Context)
        vars(child).update({name: f.copy() if type(f) is dict else f for name, f in vars(self).items()})
        child._children, child._signs, child.interiors = {}, {}, {}
        return child

    def adopt(self, outer: Context) -> None:
        """Take over what the context around a binder has found out about its atoms since this one branched off."""
        self.roots, self.reductions = outer.roots | self.roots, outer.reductions | self.reductions
        self.signs, self._signs = outer.signs | self.signs, {}

    def _extend(self, formulas: Iterable[Term]) -> None:
        for formula in formulas:
            self.add(formula)
        for _ in range(12):
            if self.absurd or not (
                self._stale or self.too_coarse or any(map(self._settled, list(self.doubts.values())))
            ):
                return
            self._stale = False
            with rewriting.rereading_rules(self):
                self.grain.update(self.degrees)
                self._forget()
            for fact in list(self.facts):
                self._absorb(fact)
            if not (
                self._stale or self.too_coarse or any(self._settled(d) for d in self.doubts.values() if not d.binders)
            ):
                return

    def _settled(self, doubt: Doubt) -> bool:
        return bool(doubt.binders) or any(within(self.sign(doubt.value), sign) for sign in doubt.enough)

    def add(self, formula: Term) -> None:
        """Add a fact in place, to a branch that nobody else holds yet."""
        if formula.op == "and":
            for part in formula.args:
                self.add(part)
        elif formula not in self.facts:
            self.introduce(formula.free)
            self.facts[formula] = None
            if formula.op == "forall" or is_reserved(formula, "in_coordinates") or is_about_fields(formula):
                # It may change the terms of a sum.
                self._stale, self.interiors = True, {}
            self._absorb(formula)
            for consequence in consequences(formula):
                self.add(consequence)

    def introduce(self, variables: Iterable[Term]) -> None:
        for variable in variables:
            if variable not in self.variables:
                self.variables[variable] = None
                if MEMBER_OF.get(variable.kind.name, variable.kind.name) in _KINDS_WITH_FACTS:
                    self.add(of_each_member(variable, notation.comes_with))

    def _absorb(self, fact: Term) -> None:
        if self.absurd or fact is TRUE or fact.op == "or":
            return
        if is_comparison(fact):
            rest = self.learn(self.gap(fact), SIGN_OF_GAP[fact.op])
            if rest is not None and fact.op != "ne" and self.sign(rest) == NULL:
                self._solve(rest, fact)
        elif fact.op == "eq":
            self._stale |= rewriting.assume_equal(self, fact)
        else:
            proposition = self.canonical(fact)
            self.absurd |= fact is FALSE or negate(proposition) in self.propositions
            self.absurd |= fact.op == "ne" and self.evident(negate(fact))
            self.propositions[proposition] = None

    def define(self, atom: Term, value: Term, *kept: Term) -> None:
        """Write `value` for `atom` from here on. `kept` is what was known of the atom by its form alone."""
        self.definitions[atom] = value
        self.rewrites = {}
        self._stale = True
        self.values, self.linears, self.interiors = {}, {}, {}
        self.facts.update(dict.fromkeys((eq(atom, value), *kept)))

    @contextmanager
    def unfolding(self, atom: Term) -> Iterator[Term]:
        """The definition of an atom. It is out of the way meanwhile, should definitions ever form a cycle,
        and so are the contexts under binders that have a copy of it."""
        definition, interiors, self.interiors = self.definitions.pop(atom), self.interiors, {}
        try:
            yield definition
        finally:
            self.definitions[atom], self.interiors = definition, interiors

    def _solve(self, zero: Value, fact: Term) -> None:
        choices = []
        for atom in zero.atoms:
            base, degree = self.roots.get(atom, (Value.atom(atom), 1))
            step = zero.degree(atom)
            if base.as_atom is None or degree % step or atom in self.reductions:
                continue
            target = self.atoms[base.as_atom]
            low, high = zero.coefficients(atom, step)
            if low.degree(atom) or self.sign(high) & NULL or target in self.definitions:
                continue
            solution, is_subject = -low / high, self.value(fact.args[0]).key == Value.atom(atom).key
            if any(target in self.atoms[other].walk() for other in solution.atoms):
                continue
            if solution.atoms and (
                (target.op in ("sum", "product") and not is_subject)
                or target.op not in _SOLVABLE
                or (looks_integer(target) and not self.is_integer(solution ** (degree // step)))
            ):
                continue
            if not solution.atoms and looks_integer(target) and not self.is_integer(solution ** (degree // step)):
                self.absurd = True
            rank = _SOLVABLE.index(target.op) if target.op in _SOLVABLE else len(_SOLVABLE)
            cost = (
                self.outer is not None and self.outer[1] not in target.free,
                target.op not in ("sum", "product", "mean") or not is_subject,
                rank >= _SOLVABLE.index("var"),
                not is_subject and target not in fact.args,
                rank,
                step != degree,
                len(high.atoms),
                self.sign(base) != ANY,
                -atom,
            )
            choices.append((cost, target, solution, degree // step, self.sign(Value.atom(atom) ** step)))
        if choices:
            _, target, solution, power, sign = min(choices, key=lambda choice: choice[0])
            term = self.term(solution)
            kept = [term > 0] if sign == POSITIVE else [term >= 0] if within(sign, NONNEGATIVE) else []
            self.define(target, term if power == 1 else term**power, *kept)

    def value(self, term: Term) -> Value:
        """The normal form of a number."""
        if term not in self.values:
            known = conditioning.taken_out(self, term) if term.features & conditioning.REDRAWN else term
            self.values[term] = numbers.normalise(self, term) if known is term else self.value(known)
        return self.values[term]

    def of(self, number: Value | Term) -> Value:
        """A number in a certificate. Its sums, products and powers stay as written, so that its factors show."""
        match number:
            case Value():
                return number
            case Term("add" | "mul" | "div", args):
                return reduce({"add": add, "mul": mul, "div": truediv}[number.op], map(self.of, args))
            case Term("pow", (base, Term("num") as power)) if power.data[0] > 1 == power.data[1]:
                return self.of(base) ** int(power.value)
        return self.value(number)

    def linear(self, term: Term) -> Linear:
        """The normal form of a vector or a matrix."""
        if term not in self.linears:
            known = conditioning.taken_out(self, term) if term.features & conditioning.REDRAWN else term
            normalise = sums.add_up if term.op in ("sum", "mean") else words.normalise
            self.linears[term] = normalise(self, term) if known is term else self.linear(known)
        return self.linears[term]

    def gap(self, comparison: Term) -> Value:
        """Left minus right."""
        if comparison not in self.values:
            left, right = comparison.args
            self.values[comparison] = (
                self.value(left) if right is ZERO else self.reduce(self.value(left) - self.value(right))
            )
        return self.values[comparison]

    def term(self, value: Value) -> Term:
        return atoms.as_term(self, value)

    def canonical(self, term: Term) -> Term:
        """An equal term, the same for all terms with one normal form."""
        return numbers.canonical(self, term)

    def reduce(self, value: Value) -> Value:
        """Rewrite the powers of roots in a numerator, and those that are factors of a denominator."""
        if not self.reductions:
            return value
        for factor, count in value.denominator.factors[1] if value.bottom is not None else ():
            if (root := factor.as_atom) in self.reductions and self.atoms[root].op not in ("cos", "indicator"):
                base, degree = self.reductions[root]
                whole = count // degree if base.atoms else -(-count // degree)
                if whole and not self.sign(base) & NULL:
                    value = value * factor ** (whole * degree) / base**whole
        while value.top.total_degree() > 1:
            for atom in reversed(value.atoms):
                if atom in self.reductions and value.degree(atom) >= self.reductions[atom][1]:
                    base, degree = self.reductions[atom]
                    value = value.with_power(atom, degree, base) / value.denominator
                    break
            else:
                break
        return value

    def is_integer(self, value: Value) -> bool:
        return value.bottom is None and all(
            number.q == 1 and all(looks_integer(atoms.power_term(self, *power)) for power in monomial)
            for monomial, number in value.terms
        )

    def evident(self, formula: Term) -> bool:
        """Whether the formula holds with no argument beyond normal forms and known signs."""
        if self.absurd or formula is TRUE or formula in self.facts:
            return True
        if is_comparison(formula):
            return within(self.sign(self.gap(formula)), SIGN_OF_GAP[formula.op])
        match formula:
            case Term("and", parts):
                return all(map(self.evident, parts))
            case Term("or", parts):
                denials = (denial.args if denial.op == "or" else (denial,) for denial in map(negate, parts))
                return any(map(set(parts).issuperset, denials)) or any(map(self.evident, parts))
            case Term("eq", (left, right)):
                return not self.linear(left - right)
            case Term("opaque") if is_about_fields(formula):
                return conditioning.is_evident(self, formula)
            case Term("loewner", (low, high)):
                return definite.is_psd(self, high - low)
        return formula is not FALSE and self.canonical(formula) in self.propositions

    def ask(self, value: Value, *enough: Sign) -> Sign:
        """The sign of a value, noting a doubt if it is none of `enough`."""
        sign = self.sign(value)
        if not any(within(sign, wanted) for wanted in enough):
            self.doubts[value.key, enough] = Doubt(value, enough)
        return sign

    def sign(self, value: Value) -> Sign:
        """The sign as far as it shows in the facts, in the terms one by one, or in the factors."""
        sign = self._signs.get(value.key)
        if sign is None:
            sign = self.plain_sign(value)
            if sign not in (NEGATIVE, NULL, POSITIVE) and (value.bottom is not None or value.top.total_degree() > 1):
                factors = value.factors[1]
                if len(factors) > 1 or (factors and factors[0][1] != 1):
                    known, rest, parts = self._split(value)
                    sign &= times(known, parts if rest is UNIT else parts & self.plain_sign(rest))
            self._signs[value.key] = sign
        return sign

    def _split(self, value: Value) -> tuple[Sign, Value, Sign]:
        """The sign of the factors that are strictly signed, the product of the others, and its sign by its factors."""
        number, factors = value.factors
        known, rest, parts = sign_of(number), UNIT, POSITIVE
        for factor, count in factors:
            sign = self.plain_sign(factor) if factor.key == value.key else self.sign(factor)
            sign = raised(sign & NONZERO if count < 0 else sign, count)
            if sign in (NEGATIVE, POSITIVE):
                known = times(known, sign)
            else:
                rest, parts = rest * factor ** (2 - count % 2), times(parts, sign)
        return known, rest, parts

    def term_sign(self, monomial: Monomial, number: fmpq | int) -> Sign:
        sign = self._signs.get(monomial)
        if sign is None:
            sign = POSITIVE
            for atom, exponent in monomial:
                sign = times(sign, raised(self.sign(Value.atom(atom)), exponent))
            self._signs[monomial] = sign
        return sign if number > 0 else opposite(sign)

    def termwise_sign(self, value: Value) -> Sign:
        """The sign as far as it shows in the terms one by one."""
        sign = NULL
        for monomial, number in value.terms:
            if (sign := plus(sign, self.term_sign(monomial, number))) == ANY:
                break
        return sign if value.bottom is None else times(sign, self.termwise_sign(value.denominator) & NONZERO)

    def plain_sign(self, polynomial: Value) -> Sign:
        """The sign as far as it shows without factoring."""
        if polynomial.bottom is not None:
            return times(self.plain_sign(polynomial.numerator), self.sign(polynomial.denominator) & NONZERO)
        atom = polynomial.as_atom
        sign = self.termwise_sign(polynomial) if atom is None else numbers.own_sign(self, atom)
        if sign in (NEGATIVE, NULL, POSITIVE):
            return sign
        if (recorded := self.signs.get(polynomial.terms[0][0])) is not None:
            key, offset, scale = _place(polynomial)
            for known_key, known_offset, known in recorded:
                sign &= times(scale, plus(known, sign_of(offset - known_offset))) if key == known_key else ANY
        constant = sign & NULL and not any(self.atoms[atom].free for atom, _ in polynomial.terms[0][0])
        if constant and not any(self.atoms[atom].free for atom in polynomial.atoms):
            sign &= constant_sign(self.term(polynomial))
        return sign

    def learn(self, value: Value, sign: Sign) -> Value | None:
        """Record a sign that follows from the facts. Returns the part of the value that it is about."""
        sign &= self.sign(value)
        self.absurd |= not sign
        if not sign or value.rational is not None:
            return None
        if sign in (NEGATIVE, POSITIVE) and self.is_integer(value):
            self._record_factors(value + (1 if sign == NEGATIVE else -1), sign | NULL)
        return self._record_factors(value, sign)

    def _record_factors(self, value: Value, sign: Sign) -> Value | None:
        if value.bottom is None:
            self._record(value, sign)
            if value.top.total_degree() == 1 and len(value) > 1:
                return value
        if not sign & NULL:
            for factor, _ in value.factors[1]:
                self._record(factor, NONZERO)
                if factor.as_atom in self.reductions and self.atoms[factor.atoms[0]].op != "indicator":
                    self.learn(self.reductions[factor.atoms[0]][0], NONZERO)
        if value.bottom is None and [count for _, count in value.factors[1]] == [1]:
            return value
        known, rest, _ = self._split(value)
        if rest is UNIT:
            self.absurd |= not known & sign
            return None
        sign = times(known, sign) & self.sign(rest)
        if sign == NULL:
            rest = UNIT
            for factor, count in value.factors[1]:
                rest *= factor if count > 0 and self.sign(factor) & NULL else 1
        self.absurd |= not sign
        if rest.atoms:
            self._record(rest, sign)
        return rest

    def _record(self, polynomial: Value, sign: Sign) -> None:
        key, offset, scale = _place(polynomial)
        lead, entry = polynomial.terms[0][0], (key, offset, sign if scale == POSITIVE else opposite(sign))
        if entry not in self.signs.get(lead, ()):
            self.signs[lead] = (*self.signs.get(lead, ()), entry)
            self._signs = {}
            self.absurd |= not self.plain_sign(polynomial)


def _place(polynomial: Value) -> tuple[str, fmpq, Sign]:
    """A polynomial as a multiple of p + c, with p monic: the key of p, c, and the sign of the multiple."""
    leading, offset = polynomial.leading, polynomial.offset
    key = polynomial.key if leading == 1 and offset == 0 else repr((polynomial.top - offset) / leading)
    return key, offset / leading, sign_of(leading)
