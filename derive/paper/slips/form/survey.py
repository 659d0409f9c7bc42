"""All the evidence of form in a paper."""

from collections.abc import Collection, Iterator

from derive.paper.slips.form.arithmetic import miscounted
from derive.paper.slips.form.binding.arguments import misapplied
from derive.paper.slips.form.binding.indices import misindexed
from derive.paper.slips.form.binding.integrals import misintegrated
from derive.paper.slips.form.binding.weights import misweighted
from derive.paper.slips.form.brackets import unbalanced
from derive.paper.slips.form.copies import miscopied
from derive.paper.slips.form.keystrokes import mistyped
from derive.paper.slips.form.parallels import half_renamed
from derive.paper.slips.form.patterns import (
    broken_patterns,
    misnumbered,
    repeated_terms,
    self_differences,
    self_quotients,
    turning_chains,
)
from derive.paper.slips.form.scaling import misscaled
from derive.paper.slips.form.sizes import misfits
from derive.paper.slips.form.strangers import strangers
from derive.paper.slips.form.surroundings import Book, Surroundings
from derive.paper.slips.form.twins import lone_twins
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.runtime.serve import fault

_FINDERS = (
    unbalanced,
    mistyped,
    misindexed,
    misintegrated,
    misapplied,
    misweighted,
    broken_patterns,
    turning_chains,
    self_differences,
    miscopied,
    self_quotients,
    misfits,
    lone_twins,
    strangers,
    half_renamed,
    repeated_terms,
    misnumbered,
    misscaled,
    miscounted,
)


def survey(book: Book, places: Collection[int] | None = None) -> Iterator[tuple[int, Suspicion]]:
    """Each suspicion, with the place of its formula. With `places`, only those formulas are looked at."""
    for place in (place for place in book.blocks if places is None or place in places):
        around = Surroundings(book, place)
        for find in _FINDERS if around.page.texts else ():
            try:
                found = list(find(around.page, around))
            except Exception as error:  # It is shown, and costs no verdict.
                found = [Suspicion(Evidence.MALFORMED, fault(error), Correction(0, 0), "failed")]
            yield from ((place if each.elsewhere is None else each.elsewhere, each) for each in found)
