"""Which families are parts of a vector or a matrix: the entries x_i of x and a_{ij} of A, or the rows a_i of A.

A step is read with the family and the array apart, since that is all that most steps need. They are tied together only
in a claim that has both, and whose sums run over all the entries.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.paper.check.instances import Occurrence, occurrences
from derive.terms import ONE, Term, literal, make, rebuild

_FAMILY = re.compile(r"(.*?)(?:_\{(?:\\cdot|#1(?:,#2)?)\})?(\^\{?[^#]*|'*)")
_UNWRITTEN_END = re.compile(r"N_\{.*\}")


class Entries(NamedTuple):
    whole: Term
    letter: str
    """The name of the family without its subscript."""
    members: tuple[Term, ...]
    ends: tuple[str, ...]
    """The sizes that the sums over it show. One that they do not show is empty."""
    parts: str = "entries"
    """Or `rows`, or `columns`."""


def _member(term: Term) -> tuple[str, tuple[Term, ...]] | None:
    """The letter and the places of a member of a family of numbers."""
    if term.sort != "number" or not (term.op == "index" or (term.op == "opaque" and "_{#1" in term.name)):
        return None
    name, places = (term.args[0].name, term.args[1:]) if term.op == "index" else (term.name, term.args)
    found = _FAMILY.fullmatch(name)
    is_member = found and "#" not in found[1] and (term.op == "index" or name.count("#") == len(places))
    return (found[1] + found[2], places) if found and is_member else None


def _ends(found: Occurrence, place: Term) -> Iterator[str | None]:
    """The last value of the place. None if it cannot be the place of an entry."""
    if place.op != "var":
        yield "" if (literal(place) or 0) >= 1 else None
    for binder in (binder for binder in found.binders if binder.args[0].args[0] is place):
        ends = binder.args[1:]
        if ends and ends[0].op == "lambda":
            bounds = [part for part in ends[0].args[1].flattened("and") if part.op == "le"]
            ends = (bounds[0].args[0], bounds[1].args[1]) if len(bounds) == 2 else ()
        if len(ends) == 2 and ends[1].op in ("var", "num") and not _UNWRITTEN_END.fullmatch(str(ends[1])):
            is_inner = any(ends[1] is other.args[0].args[0] for other in found.binders)
            yield "" if is_inner else str(ends[1]) if ends[0] is ONE else None if literal(ends[0]) == 0 else ""


@lru_cache(maxsize=256)
def families_of_entries(formulas: tuple[Term, ...]) -> list[Entries]:
    arrays = {free.name: free for formula in formulas for free in formula.free if free.sort in ("vector", "matrix")}
    families: dict[tuple[str, int], list[tuple[Occurrence, tuple[Term, ...]]]] = {}
    for formula in (formula for formula in formulas if arrays and formula.has("index", "opaque")):
        for each in occurrences(formula):
            if member := _member(each.part):
                families.setdefault((member[0], len(member[1])), []).append((each, member[1]))
    found = []
    for (letter, axes), members in families.items():
        whole = arrays.get(letter, arrays.get(letter.upper()) if axes == 2 else None)
        ends = [{end for each, places in members for end in _ends(each, places[axis])} - {""} for axis in range(axes)]
        if whole is not None and len(whole.dims) == axes and all(len(each) < 2 and None not in each for each in ends):
            parts = tuple(dict.fromkeys(each.part for each, _ in members))
            found.append(Entries(whole, letter, parts, tuple("".join(filter(None, each)) for each in ends)))
    return found


def families_of_lines(formulas: tuple[Term, ...], sizes: Callable[[Term], tuple[str, ...]]) -> Iterator[Entries]:
    """Vectors with the letter of an oblong matrix are its rows or its columns, if there are as many of them."""
    matrices = {free.name: free for formula in formulas for free in formula.free if free.sort == "matrix"}
    families: dict[str, list[Occurrence]] = {}
    for each in (each for formula in formulas if matrices and formula.has("index") for each in occurrences(formula)):
        if (
            each.part.op == "index"
            and each.part.sort == "vector"
            and (named := _FAMILY.fullmatch(each.part.args[0].name))
        ):
            families.setdefault(named[1] + named[2], []).append(each)
    for letter, members in families.items():
        whole = matrices.get(letter.upper())
        ends = {end for each in members for end in _ends(each, each.part.args[1])}
        if whole is not None and len(set(said := sizes(whole))) == 2 and len(ends) == 1 and ends <= {*said}:
            parts = tuple(dict.fromkeys(each.part for each in members))
            yield Entries(whole, letter, parts, said, "rows" if said[0] in ends else "columns")


def _of_lines(term: Term, found: Sequence[Entries]) -> Term | None:
    """The length of a row, or its inner product with a vector, as an entry. A row has no term of its own."""
    for each in (each for each in found if each.parts != "entries" and term.op in ("inner", "norm")):
        rows = each.whole if each.parts == "rows" else each.whole.T
        places = [arg.args[1] for arg in term.args if arg in each.members]
        if len(places) == len(term.args):
            product = make("entry", rows @ rows.T, places[0], places[-1])
            return product if term.op == "inner" else make("sqrt", product)
        if places:
            return make("entry", rows @ next(arg for arg in term.args if arg not in each.members), *places)
    return None


def as_entries(term: Term, found: Sequence[Entries]) -> Term:
    if (written := _of_lines(term, found)) is not None:
        return as_entries(written, found)
    whole = next((each.whole for each in found if term in each.members and each.parts == "entries"), None)
    if whole is not None:
        return make("entry", whole, *term.args[term.op == "index" :])
    tied = rebuild(term, [as_entries(arg, found) for arg in term.args]) if term.args else term
    return _as_inner(tied, found) if term.op == "sum" and tied is not term else tied


def _as_inner(total: Term, found: Sequence[Entries]) -> Term:
    """A sum of products with every row or column, which Hoelder's inequality knows better as an inner product."""
    match total:
        case Term("sum", (Term("lambda", (place, Term("mul", (one, other)))), low, high)) if low is ONE:
            counts = {each.ends[each.parts == "columns"] for each in found if each.parts != "entries"}
            vectors = [each.args[0] for each in (one, other) if each.op == "entry" and each.args[1:] == (place,)]
            is_whole = str(high) in counts and all(each.ends == (str(high),) for each in found if each.whole in vectors)
            if len(vectors) == 2 and is_whole and not any(place in vector.free for vector in vectors):
                return make("inner", *vectors)
    return total
