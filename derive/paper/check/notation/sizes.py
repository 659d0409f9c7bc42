"""A claim at the sizes that the text gives its vectors and matrices.

A step and its premises are read and matched with one size for all. That is harmless for most operators. But a
determinant, a rank or a sum over entries can tell sizes apart, so the numbers and the prover get the true sizes.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress

from derive.paper.check.facts import name_of
from derive.paper.check.notation.entries import Entries, as_entries, families_of_entries, families_of_lines
from derive.paper.model.language.descriptions import Description
from derive.readers.latex.kinds.sizes import size_label, with_sizes
from derive.terms import InputError, Term, features
from derive.verdicts.wording import Line

_COUNTED = features("det", "rank", "entry", "ones", "trace", "norm1", "norminf", "entropy", "fronorm", "normal")
"""What may be compared with a size."""
_SQUARE = features("inv", "det", "identity")
"""What may be true of square matrices alone."""
_USUAL = "d"


class TrueSizes:
    def __init__(self, said: Mapping[str, Description]) -> None:
        self.said = {name: each.sizes for name, each in said.items() if each.sizes}

    def said_of(self, symbol: Term) -> tuple[str, ...]:
        """Of a family, what is said alike of those of its members that are described."""
        if symbol.sort != "sequence":
            return self.said.get(name_of(symbol), ())
        letter = symbol.name.partition("_")[0]
        found = {sizes for name, sizes in self.said.items() if name.startswith(f"{letter}_")}
        return found.pop() if len(found) == 1 else ()

    def entries(self, formulas: Sequence[Term]) -> list[Entries]:
        return [
            found
            for found in (*families_of_entries(tuple(formulas)), *families_of_lines(tuple(formulas), self.said_of))
            if all(
                not (own and said) or own == said
                for own, said in zip(found.ends, self.said_of(found.whole), strict=False)
            )
        ]

    def usual(self, formulas: Sequence[Term]) -> list[Line]:
        """That d is the size of everything, where it is compared with one and the text gives none."""
        variables = {free for formula in formulas for free in formula.free}
        arrays = [free for free in variables if free.dims]
        is_counted = any(formula.features & _COUNTED for formula in formulas)
        is_meant = is_counted and arrays and any(free.name == _USUAL and not free.dims for free in variables)
        if not is_meant or any(map(self.said_of, arrays)) or families_of_entries(tuple(formulas)):
            return []
        is_labelled = any(size_label(part) for formula in formulas for part in formula.walk())
        return [] if is_labelled else [(f"reading {_USUAL} as the size of the vectors and matrices",)]

    def provisos(self, formulas: Sequence[Term]) -> list[Line]:
        """What the text does not say of the families that were taken for entries."""
        return [
            ("reading ", found.members[0], f" as the {found.parts} of ", found.whole)
            for found in self.entries(formulas)
            if not self.said_of(found.whole) or found.letter != found.whole.name or found.parts != "entries"
        ]

    def of(self, formulas: Sequence[Term], entries: bool = True) -> list[Term] | None:
        """None where the sizes matter and do not fit."""
        variables = {free for formula in formulas for free in formula.free}
        said = {free.name: sizes for free in variables if free.dims and (sizes := self.said_of(free))}
        if self.usual(formulas):
            said = {free.name: (_USUAL,) * len(free.dims) for free in variables if free.dims}
        if entries and (found := self.entries(formulas)):
            with suppress(InputError):
                ends = {each.whole.name: each.ends for each in found}
                return with_sizes([as_entries(formula, found) for formula in formulas], ends | said)

        def has(wanted: int) -> bool:
            return any(formula.features & wanted for formula in formulas)

        labels = {size_label(part) for formula in formulas if formula.has("named") for part in formula.walk()} - {""}
        letters = labels.union(*said.values())
        is_named = bool(labels) or any(free.name in letters for free in variables)
        is_oblong = len(labels) > 1 or any(len(set(sizes)) > 1 for sizes in said.values())
        is_needed = is_oblong and has(_SQUARE | features("rank"))
        if not (is_needed or has(features("entry")) or (is_named and has(_COUNTED))):
            return list(formulas)
        try:
            return with_sizes(formulas, said)
        except InputError:
            return None if is_needed else list(formulas)
