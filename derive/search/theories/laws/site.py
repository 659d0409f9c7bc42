"""A context in which to build lemmas about random variables, each written as a term in one outcome."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from derive.kernel.certificate import Apply, Both, Cases, Combine, Fix, Have, Lemma, Quotient, Signed
from derive.kernel.checker import at_point
from derive.kernel.logic import both, conjuncts, eq, for_all, outcome, predicate, total_of
from derive.kernel.normal.binders import enter
from derive.kernel.normal.context import Context
from derive.kernel.normal.sums import linear_parts, separate
from derive.kernel.normal.value import total
from derive.kernel.rule import NotApplicable, Rule
from derive.kernel.rules import rules
from derive.kernel.signs import NULL
from derive.search.loop import EVIDENT, Search
from derive.terms import INTEGER_KINDS, ONE, ZERO, Term, at, fresh, having, join, make, substitute, zero

_PREMISE = 1500
"""The most work for one premise of a rule."""


class Site:
    def __init__(self, search: Search, context: Context) -> None:
        self.search, self.context = search, context
        self.inner, self.point, _ = enter(context, make("lambda", outcome(), ONE))
        """At that outcome, where what holds almost surely is known."""

    def moves(self, term: Term) -> bool:
        return self.point in term.free

    def function(self, x: Term) -> Term:
        return make("lambda", self.point, x)

    def mean(self, x: Term) -> Term:
        return total_of(self.point, x)

    def body(self, binder: Term) -> Term:
        """That of a mean, or the variable that a law or a proxy is about."""
        return at(binder.args[0], self.point)

    def entries(self, x: Term) -> list[Term]:
        """The random variables and members of families that a term reads."""
        return list(dict.fromkeys(term for term in x.walk() if term.op == "index" and term.args[-1] is self.point))

    def cite(
        self, rule: Rule, *args: Term | Lemma | None, using: tuple[Lemma, ...] = (), most: float = _PREMISE
    ) -> Lemma | None:
        """The conclusion of a rule. A lemma among the arguments stands for its formula, and proves it as a premise."""
        if any(arg is None for arg in args) or not self.search.spend(2):
            return None
        terms = tuple(arg.formula if isinstance(arg, Lemma) else arg for arg in args if arg is not None)
        known = {arg.formula: arg.proof for arg in (*args, *using) if isinstance(arg, Lemma)}
        try:
            premises, conclusion = rule(*terms)
        except NotApplicable:
            return None
        proofs = []
        for premise in premises:
            proof = known.get(premise)
            if proof is None and using and self.context.assume(*(each.formula for each in using)).evident(premise):
                proof = Have(using, EVIDENT)
            if (proof := proof or self.search.prove(self.context, premise, 0.6, most)) is None:
                return None
            proofs.append(proof)
        return Lemma(conclusion, Apply(rule, terms, tuple(proofs)))

    def averaged(self, relation: Term) -> Lemma | None:
        """The relation between the means, if it holds at every outcome."""
        return self.cite(rules.termwise, for_all(self.point, relation))

    def stated(self, op: str, x: Term) -> Iterator[Lemma]:
        """The facts with this operator about the variables of x, and such instances of the universal ones."""
        # An opaque operator takes its random arguments whole, and so shows no entry at this outcome.
        hidden = (part.free for part in x.walk() if part.op == "opaque" and self.moves(part))
        read = {entry.args[0] for entry in self.entries(x)} | {
            v for free in hidden for v in free if v.sort == "sequence"
        }
        for fact in list(self.context.facts):
            if fact.has(op) and not read.isdisjoint(fact.free):
                lemma = Lemma(fact, EVIDENT)
                is_alike = fact.op == op and any(
                    predicate("identically_distributed", entry.args[0]) in self.context.facts
                    and entry is not self.body(fact)
                    for entry in self.entries(x)
                )
                yield from self._instances((is_alike and self.cite(rules.alike_in_law, lemma)) or lemma, op, x)

    def _instances(self, lemma: Lemma, op: str, x: Term) -> Iterator[Lemma]:
        formula = lemma.formula
        if formula.op == op:
            yield lemma
        elif formula.op == "forall":
            for place in self._places(formula, x):
                if (found := self.cite(rules.specialise, lemma, place)) is not None:
                    yield from self._instances(found, op, x)
        elif formula.op == "or" and (found := unguarded(self.context, lemma, op)) is not None:
            yield found

    def _places(self, universal: Term, x: Term) -> list[Term]:
        bound, body = universal.args[0].args
        patterns = [term for term in body.walk() if term.op == "index" and term.args[2:] and bound in term.args[1].free]
        places = [
            self.context.canonical(entry.args[1] - substitute(pattern.args[1], {bound: ZERO}))
            for pattern in patterns
            for entry in self.entries(x)
            if entry.args[0] is pattern.args[0] and set(entry.free) <= set(x.free)
        ]
        alike = [
            free for free in x.free if (free.sort, free.dims) == (bound.sort, bound.dims) and free is not self.point
        ]
        return list(dict.fromkeys(places if patterns and bound.kind.name in INTEGER_KINDS else alike))[:4]

    def almost_sure(self, x: Term) -> Iterator[Term]:
        """The inequalities that the facts may give about the variables of x. They are for a search to try."""
        return filter(self.moves, self.inequalities(x))

    def inequalities(self, x: Term) -> Iterator[Term]:
        """Those, and the ones about their means."""
        stack = [fact for fact in self.context.facts if any(entry.args[0] in fact.free for entry in self.entries(x))]
        for fact in stack:
            if fact.op == "forall":
                places = [self.point] if fact.args[0].args[0].kind == self.point.kind else self._places(fact, x)
                # A conditional mean may not be redrawn from the outcome that it starts at.
                is_drawn = fact.has("redraw") and self.point in fact.free
                stack += [at(fact.args[0], place) for place in places if not (is_drawn and place is self.point)]
            elif fact.op in ("and", "or"):
                stack += fact.args
            elif fact.op in having("inequality"):
                yield fact

    def parts(self, x: Term) -> tuple[list[tuple[Term, Term]], Term]:
        """The term as written: its random pieces, each with its factor, and the rest."""
        parts = linear_parts(x, self.moves)
        rest = [scale * piece for scale, piece in parts if not self.moves(piece)]
        return [part for part in parts if self.moves(part[1])], join("add", rest) if rest else zero(x.dims)

    def groups(self, x: Term) -> list[Term]:
        """The random part of x as a sum of terms, no two of which read the same variable."""
        groups: list[tuple[set[Term], Term]] = []
        for scale, piece in self.parts(x)[0]:
            entries, term = set(self.entries(piece)), piece if scale is ONE else scale * piece
            for group in [group for group in groups if group[0] & entries]:
                groups.remove(group)
                entries, term = entries | group[0], group[1] + term
            groups.append((entries, term))
        return [term for _, term in groups]

    def fixed(self, x: Term) -> Term | None:
        """A term that is not random and is equal to x."""
        return None if self.moves(found := self.inner.canonical(x)) else found

    def affine(self, x: Term, y: Term) -> tuple[Term, Term] | None:
        """Numbers a and b with x = a*y + b."""
        if x is y:
            return ONE, ZERO
        inner = self.inner
        values = [inner.value(term) for term in (x, y)]
        moving = [total(a * b for a, b in separate(inner, value, self.point) if b.atoms) for value in values]
        if moving[1].is_zero or moving[0].is_zero:
            return None
        slope = moving[0] / moving[1]
        if self.moves(a := inner.term(slope)) or inner.sign(slope.denominator) & NULL:
            return None
        return None if (b := self.fixed(x - a * y)) is None else (a, b)

    def at_each(self, bound: Term, *ends: Term) -> tuple[Site, Term, Callable[[Lemma], Lemma]]:
        """The site at an arbitrary point of a range, that point, and the way to state a lemma there of all points."""
        place = fresh(bound.name, bound.kind, [*self.context.variables, *(v for end in ends for v in end.free)])
        self.search.spend(4 + len(self.context.facts))

        def generalised(lemma: Lemma) -> Lemma:
            return Lemma(for_all(place, lemma.formula, *ends), Fix(place, lemma.proof))

        return (
            Site(self.search, at_point(self.context, for_all(place, eq(place, place), *ends), place)),
            place,
            generalised,
        )

    def solved(self, lemma: Lemma | None, mean: Term) -> Lemma | None:
        """The lemma with the atom `mean` alone on the left of its equation, so that the equation defines it."""
        if lemma is None:
            return None
        *exists, equation = split(lemma)
        atom, gap = self.context.value(mean).as_atom, self.context.gap(equation.formula)
        if atom is None or gap.degree(atom) != 1 or atom in gap.denominator.atoms:
            return None if gap.is_zero and not exists else lemma
        rest, slope = (part / gap.denominator for part in gap.coefficients(atom))
        if (self.context.sign(slope) | self.context.sign(slope.denominator)) & NULL:
            return lemma
        formula = eq(self.context.atoms[atom], self.context.term(-rest / slope))
        proof = Combine(Quotient(equation, Signed(slope)))
        if not exists:
            return Lemma(formula, proof)
        return Lemma(both(exists[0].formula, formula), Have((exists[0],), Both((EVIDENT, proof))))


def split(lemma: Lemma | None) -> list[Lemma]:
    """The parts of the conclusion of a rule."""
    return [] if lemma is None else [Lemma(part, lemma.proof) for part in conjuncts(lemma.formula)]


def unguarded(context: Context, lemma: Lemma, op: str) -> Lemma | None:
    """The last part of a disjunction, if it has this operator and the others evidently fail."""
    *guards, last = lemma.formula.args
    if last.op != op or not all(context.assume(guard).absurd for guard in guards):
        return None
    return Lemma(last, Cases(lemma, (EVIDENT,) * len(lemma.formula.args)))
