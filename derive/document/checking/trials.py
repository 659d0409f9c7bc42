"""Quick trials on numbers, with a generic value standing in for each opaque term. They filter, and decide nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from derive.numeric import screen
from derive.terms import OO, RANDOM_KINDS, InputError, Kind, Term, join, make, rebuild, substitute, variable

_STRIDE = 1009


class Trial(NamedTuple):
    held: int
    failed: int

    @property
    def looks_true(self) -> bool:
        return self.held > 0 and not self.failed


def is_opaque(term: Term) -> bool:
    """Whether the numeric side has no quick value for this operator."""
    return term.op in ("opaque", "limit") or (
        term.op in ("sum", "product", "integral") and any(OO in end.walk() for end in term.args[1:])
    )


def has_opaque(term: Term) -> bool:
    return any(map(is_opaque, term.walk()))


class Trials:
    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.stand_ins: dict[Term, Term] = {}
        """The variable for each opaque term that holds no bound variable."""
        self._done: dict[tuple[Term, tuple[Term, ...]], Term] = {}
        self._serials: dict[Term, int] = {}

    def run(self, hypotheses: Sequence[Term], statements: Sequence[Term], points: int = 8) -> list[Trial]:
        try:
            given = [self.abstract(hypothesis) for hypothesis in hypotheses]
            tried = [self.abstract(statement) for statement in statements]
        except InputError:
            return [Trial(0, 0)] * len(statements)
        return [Trial(*counts) for counts in screen(given, tried, self.seed, points)] if tried else []

    def one(self, hypotheses: Sequence[Term], statement: Term, points: int = 8) -> Trial:
        return self.run(hypotheses, [statement], points)[0]

    def abstract(self, term: Term, bound: tuple[Term, ...] = ()) -> Term:
        if not term.args and term.op != "opaque":
            return term
        if (term, bound) not in self._done:
            if is_opaque(term):
                new = self._stand_in(term, [each for each in bound if each in term.free])
            else:
                inside = (*bound, term.args[0]) if term.op == "lambda" else bound
                new = rebuild(term, [self.abstract(arg, inside) for arg in term.args])
            self._done[term, bound] = new
        return self._done[term, bound]

    def _stand_in(self, term: Term, bound: list[Term]) -> Term:
        """Terms that differ only in an index or a bound variable are values of one generic function."""
        random = any(free.kind.name in RANDOM_KINDS for free in term.free)
        places = [arg for arg in term.args if arg.op == "var" and arg.kind.name in ("integer", "natural")]
        points = [each for each in dict.fromkeys([*bound, *places]) if each.sort == "number"]
        general = substitute(term, {point: variable(f"({count})", "integer") for count, point in enumerate(points)})
        name = f"(opaque {self._serials.setdefault(general, len(self._serials))})"
        if term.sort == "truth":
            return variable(name) > 0
        kind = {"number": "random" if random else "real", "vector": "random vector" if random else "vector"}
        first, second = (variable(name + mark, Kind(kind.get(term.sort, "matrix"), term.dims)) for mark in ("", "'"))
        if not points:
            self.stand_ins[term] = first
            return first
        place = join("add", [point * _STRIDE**count if count else point for count, point in enumerate(points)])
        if all(point.kind.name in ("integer", "natural") for point in points):
            weights = [make("index", variable(f"{name}{mark}", "sequence"), place) for mark in "ab"]
        else:
            weights = [make("call", variable(f"{name}{mark}", "function"), place) for mark in "fg"]
        return weights[0] if first.kind.name == "real" else weights[0] * first + weights[1] * second
