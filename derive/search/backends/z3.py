"""z3, for what has no certificate. The verdict then says that it rests on z3.

It sees polynomials in atoms only, never a division or a root, which it would take to be total. Each fact, rule
instance and root is one assertion, so its `unsat` is about the same statement as a certificate would be.
Without z3, nothing is found.
"""

from __future__ import annotations

import time
from fractions import Fraction
from itertools import combinations
from typing import Any

from derive.kernel.certificate import Proof, Trusted
from derive.kernel.definedness import looks_integer
from derive.kernel.logic import SIGN_OF_GAP, is_comparison, negate
from derive.kernel.normal.context import Context
from derive.kernel.normal.value import Value
from derive.kernel.signs import ANY, NEGATIVE, NULL, POSITIVE, Sign
from derive.search.general import facts
from derive.search.goal import ProofGoal, atoms_within
from derive.terms import FALSE, Term, having, make

_MOST_ATOMS = 24
_LEAST_WORK = 8_000
_STEPS_A_UNIT = 400
"""z3's own count of work, for one unit of ours."""
_SECONDS_A_UNIT = 2e-4
"""The backstop, at four times what a unit takes. z3 does not count its arithmetic on large polynomials."""


class _Z3Encoding:
    def __init__(self, context: Context) -> None:
        import z3

        self.z3, self.context, self.scope = z3, context, z3.Context()
        self.unknowns: dict[int, Any] = {}
        self.assertions: list[Any] = []

    def unknown(self, atom: int) -> Any:
        if atom not in self.unknowns:
            z3, context, term = self.z3, self.context, self.context.atoms[atom]
            whole = looks_integer(term) and term.op != "indicator"
            x = self.unknowns[atom] = (
                z3.ToReal(z3.Int(f"x{atom}", self.scope)) if whole else z3.Real(f"x{atom}", self.scope)
            )
            self.assertions.append(self.signed(Value.atom(atom), context.sign(Value.atom(atom))))
            if atom in context.reductions:
                base, degree = context.reductions[atom]
                self.assertions.append(self.signed(Value.atom(atom) ** degree - base, NULL))
            if term.op in having("extreme"):
                gaps = [Value.atom(atom) - context.value(arg) for arg in term.args]
                self.assertions.append(z3.Or([self.signed(gap, NULL) for gap in gaps]))
            return x
        return self.unknowns[atom]

    def signed(self, value: Value, sign: Sign) -> Any:
        z3 = self.z3
        if sign == ANY:
            return z3.BoolVal(True, self.scope)
        if value.bottom is not None:  # it is not 0, so the quotient has the sign of the product
            below = self.context.sign(value.denominator)
            value = value.numerator * (1 if below == POSITIVE else -1 if below == NEGATIVE else value.denominator)
        terms = [
            z3.Product([z3.RealVal(str(number), self.scope), *(self.unknown(a) for a, e in monomial for _ in range(e))])
            for monomial, number in value.terms
        ]
        total = z3.Sum([*terms, z3.RealVal(0, self.scope)])
        return (z3.BoolVal(False, self.scope), total < 0, total == 0, total <= 0, total > 0, total != 0, total >= 0)[
            sign
        ]

    def formula(self, formula: Term) -> Any:
        """A consequence of the formula: what is no comparison is dropped."""
        if formula.op in ("and", "or"):
            return (self.z3.And if formula.op == "and" else self.z3.Or)([self.formula(part) for part in formula.args])
        if is_comparison(formula):
            return self.signed(self.context.gap(formula), SIGN_OF_GAP[formula.op])
        return self.z3.BoolVal(formula is not FALSE, self.scope)

    def gram_minors(self) -> None:
        """The principal minors of a Gram matrix are nonnegative."""
        terms = [self.context.atoms[atom] for atom in self.unknowns]
        vectors = list(dict.fromkeys(arg for term in terms if term.op in having("gram") for arg in term.args))
        for chosen in (c for size in (2, 3) for c in combinations(vectors[:4], size) if len({v.dims for v in c}) == 1):
            g = [[self.context.value(make("inner", u, v)) for v in chosen] for u in chosen]
            minor = g[0][0] * g[1][1] - g[0][1] ** 2
            if len(chosen) == 3:
                minor = (
                    minor * g[2][2] + g[0][1] * g[1][2] * g[0][2] * 2 - g[0][0] * g[1][2] ** 2 - g[1][1] * g[0][2] ** 2
                )
            self.assertions.append(self.signed(minor, POSITIVE | NULL))

    def point(self, model: Any) -> dict[Term, Fraction]:
        values = {}
        for atom, unknown in self.unknowns.items():
            base, degree = self.context.roots.get(atom, (Value.atom(atom), 1))
            if (term := self.context.term(base)).op == "var":
                found = model.eval(unknown, model_completion=True)
                found = found.approx(40) if self.z3.is_algebraic_value(found) else found
                if self.z3.is_rational_value(found):
                    values[term] = Fraction(found.as_fraction()) ** degree
        return values


def ask_z3(goal: ProofGoal) -> Proof | None:
    context, search = goal.context, goal.search
    if (
        goal.allowed < _LEAST_WORK
        or not (goal.is_numeric or is_comparison(goal.formula))
        or len(goal.atoms) > _MOST_ATOMS
    ):
        return None
    try:
        import z3
    except ImportError:
        return None
    offered = [lemma for lemma in facts.lemmas(goal) if is_comparison(lemma.formula)]
    near = [
        lemma for lemma in offered if set(goal.atoms).issuperset(atoms_within(context, [context.gap(lemma.formula)]))
    ]
    for lemmas in [near, offered][: 1 + (len(near) < len(offered) < 40)]:
        problem = _Z3Encoding(context)
        formulas = [*context.facts, *(lemma.formula for lemma in lemmas), negate(goal.formula)]
        if any(context.gap(f).top.total_degree() > 400 for f in formulas if is_comparison(f)):
            return None
        stated = [problem.formula(formula) for formula in formulas]
        problem.gram_minors()
        # Its running time swings with the order of the assertions, so a short restart pays.
        for order in (1, -1):
            solver = (
                z3.Solver(ctx=problem.scope)
                if any(map(z3.is_to_real, problem.unknowns.values()))
                else z3.SolverFor("QF_NRA", ctx=problem.scope)
            )
            work = goal.allowed / 3
            seconds = min(work * _SECONDS_A_UNIT, search.deadline - time.monotonic())
            solver.set(rlimit=int(work * _STEPS_A_UNIT), timeout=max(1, int(1000 * seconds)))
            solver.add([*problem.assertions, *stated][::order])
            answer = solver.check()
            search.spend(100 if answer != z3.unknown else work)
            if answer == z3.unsat:
                return Trusted("z3", goal.formula, tuple(context.facts), tuple(lemmas))
            if answer == z3.sat:
                search.proposals.append(problem.point(solver.model()))
                break
            if solver.reason_unknown() == "timeout":
                return None
    return None
