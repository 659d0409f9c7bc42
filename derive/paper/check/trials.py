"""Quick trials on numbers, with something generic standing in for each operator that has no value. They only filter."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from derive.numeric import lacks_value, screen
from derive.numeric.arithmetics.base import Meter
from derive.numeric.arithmetics.floats import Floats
from derive.paper.check.differences import COMPARISONS
from derive.paper.check.notation.sizes import TrueSizes
from derive.runtime.journal import Journal
from derive.terms import (
    OO,
    RANDOM_KINDS,
    Claim,
    InputError,
    Kind,
    Term,
    at,
    having,
    join,
    make,
    rebuild,
    substitute,
    variable,
)

_SURE = 6
_MANY = 24
_FAR = variable("(far)", "natural") + 3


class Trial(NamedTuple):
    held: int
    failed: int

    @property
    def looks_true(self) -> bool:
        return self.held > 0 and not self.failed

    @property
    def looks_false(self) -> bool:
        return self.failed > 0 and not self.held

    @property
    def looks_sure(self) -> bool:
        return self.held >= _SURE and not self.failed

    def summary(self, message: str, has_stand_ins: bool) -> str:
        """The prover's `message` opens with its own evidence. It has none for an operator that only a trial can try."""
        if not self.held or message.startswith("held at"):
            return message
        evidence = f"held at {self.held} random point{'s' * (self.held > 1)}"
        evidence += ", with stand-ins for the operators that have no value" * has_stand_ins
        return "\n".join([evidence, *message.splitlines()[1:]])


def is_opaque(term: Term) -> bool:
    """Whether the numeric side has no value for this operator, as for an endless sum of an unknown sequence."""
    if term.op in ("sum", "product", "integral") and any(OO in end.walk() for end in term.args[1:]):
        return term.has("index", "call", "opaque")
    return lacks_value(term)


def has_opaque(term: Term) -> bool:
    return any(map(is_opaque, term.walk()))


class Trials:
    def __init__(self, seed: int, sizes: TrueSizes, journal: Journal | None = None) -> None:
        self.seed, self.sizes, self.journal = seed, sizes, journal
        self._floats = Floats(Meter())
        self._done: dict[tuple[Term, bool], Term] = {}
        self._names: dict[object, str] = {}
        self._results: dict[tuple[tuple[Term, ...], Term, int], Trial] = {}

    def run(
        self,
        hypotheses: Sequence[Term],
        statements: Sequence[Term],
        points: int = 8,
        journal: Journal | None = None,
        entries: bool = True,
        adverse: bool = False,
    ) -> list[Trial]:
        """A `journal` may answer for one statement. Without `entries`, x_i has nothing to do with x. With `adverse`,
        the points are ones at which the first statement fails."""
        try:
            formulas = [
                *map(self._abstract, self.sizes.of([*hypotheses, *statements], entries) or [*hypotheses, *statements])
            ]
            given, tried = formulas[: len(hypotheses)], formulas[len(hypotheses) :]
            Claim(join("and", tried[:1]), tuple(given)).prepared()
        except InputError:
            return [Trial(0, 0)] * len(statements)
        screened = partial(screen, given, tried, self.seed, points, self._floats, adverse)
        if journal:
            return [Trial(*journal.counts((*formulas, points, adverse), lambda: screened()[0]))]
        return [Trial(*counts) for counts in screened()] if tried else []

    def one(self, hypotheses: Sequence[Term], statement: Term, points: int = 8) -> Trial:
        """A statement that fails at the first points is tried on no more."""
        if statement.op in COMPARISONS and all(side.op == "exp" for side in statement.args):
            # Two tiny values would pass for equal.
            statement = make(statement.op, *(side.args[0] for side in statement.args))
        key = (tuple(hypotheses), statement, points)
        if key not in self._results:
            first = self.one(hypotheses, statement, 2) if points > 2 else None
            self._results[key] = (
                first if first and first.failed else self.run(hypotheses, [statement], points, self.journal)[0]
            )
        return self._results[key]

    def contested(self, hypotheses: Sequence[Term], statement: Term) -> Trial:
        """As `one`, with a search for a point of failure if none turns up. Random points seldom test a loose bound."""
        trial = self.one(hypotheses, statement, _MANY)
        if not trial.looks_true or statement.op not in COMPARISONS:
            return trial
        if (key := (tuple(hypotheses), statement, 0)) not in self._results:
            self._results[key] = self.run(hypotheses, [statement], 2, self.journal, adverse=True)[0]
        return trial._replace(failed=self._results[key].failed)

    def _abstract(self, term: Term, bound: bool = False) -> Term:
        if not term.args and term.op != "opaque":
            return term
        if (term, bound) not in self._done:
            if term.op in having("restricted") and is_opaque(term):
                new = self._abstract(self._at_two_points(term), bound)
            elif term.op == "named":
                new = self._abstract(term.args[0], bound)
            elif term.op in ("opaque", "chance"):
                new = self._stand_in(term, bound)
            else:
                args = [self._abstract(arg, bound or term.op == "lambda") for arg in term.args]
                new = rebuild(
                    term, [args[0], *(substitute(end, {OO: _FAR}) for end in args[1:])] if is_opaque(term) else args
                )
            self._done[term, bound] = new
        return self._done[term, bound]

    def _name(self, owner: object) -> str:
        return self._names.setdefault(owner, f"(generic {len(self._names)})")

    def _at_two_points(self, term: Term) -> Term:
        """An extremum or an integral as if its range had two points, which need not satisfy its condition."""
        kind = term.args[0].args[0].kind
        name = self._name(at(term.args[1], variable("(point)", kind)) if term.args[1].args[1].free else kind)
        first, second = (at(term.args[0], variable(name + mark, kind)) for mark in ("", "'"))
        if term.op in having("extremum"):
            return make("max" if term.op == "sup" else "min", first, second)
        one, other = (variable(name + mark, "positive") for mark in "vw")
        return (one * first + other * second) / (one + other if term.op in having("law") else 1)

    def _stand_in(self, term: Term, bound: bool) -> Term:
        """Equal arguments give equal values. For bare symbols a variable will do, and is easier to solve for."""
        random = any(free.kind.name in RANDOM_KINDS for free in term.free)
        kind = {"vector": "random vector" if random else "vector", "matrix": "matrix"}.get(
            term.sort, "random" if random else "real"
        )
        bare = all(
            not arg.args and arg.sort != "number" or arg.op == "var" and arg.kind.name == "real" and not bound
            for arg in term.args
        )
        name = self._name(term if bare else (term.op, term.data, len(term.args)))
        first, second = (variable(name + mark, Kind(kind, term.dims)) for mark in ("", "'"))
        if bare or not term.args:
            return first > 0 if term.sort == "truth" else first
        parts = [
            self._number(arg, 0, bound)
            for arg in term.args
            if arg.op != "var" or arg.kind.name != "random" or "(" not in arg.name
        ]
        place = join("add", [part * (count + 1) / (1 + count % 2 * 6) for count, part in enumerate(parts)])
        one, other = (make("sin", place * variable(name + mark) + variable(name + mark * 2)) * 3 for mark in "fg")
        if term.sort == "truth":
            return one > 0
        return one + first if kind == "real" else one * first + other * second

    def _number(self, term: Term, depth: int, bound: bool) -> Term:
        """A number that changes whenever the term does."""
        if term.sort == "lambda":
            kind = term.args[0].kind
            point = variable(f"(point {depth})", {"real": "positive", "integer": "natural"}.get(kind.name, kind))
            try:
                return self._number(at(term, point), depth + 1, bound)
            except InputError:
                return variable(self._name(term))
        if term.sort in ("function", "sequence"):
            return variable(self._name(term))
        if term.sort == "truth" and term.op != "opaque":
            parts = [self._number(arg, depth, bound) * (-1) ** count for count, arg in enumerate(term.args)]
            return join("add", [variable(self._name(term.op)), *parts])
        if term.sort == "truth":
            return self._abstract(term, True).args[0]
        value = self._abstract(term, bound)
        return make("inner", value, variable("(probe)", Kind(term.sort, term.dims))) if term.dims else value
