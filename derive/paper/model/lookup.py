"""The steps that a user names by a line or a label."""

import re
from pathlib import PurePath

from derive.paper.model.paper import Paper
from derive.paper.model.roles import Assertion
from derive.terms import InputError, suggest


def steps_at(paper: Paper, wanted: str) -> list[Assertion]:
    """`wanted` is LINE, FILE:LINE, or the label of a display or of a result. A line with no sign means its display."""
    references = paper.references
    if wanted in references.equations:
        return references.equations[wanted]
    if block := references.block(wanted):
        found = paper.conclusions(block) or [each for each in references.assertions(wanted) if each.link]
        if not found:
            raise InputError(f"--at {wanted}: {block.caption} states no relation in a formula")
        return found
    if not (place := re.fullmatch(r"(?:(.+):)?(\d{1,9})", wanted)):
        known = [*references.equations, *paper.structure.named]
        raise InputError(f"--at {wanted}: no display or result has this label" + suggest(wanted, known))
    name, line = PurePath(place[1] or "").parts, int(place[2])
    around = [
        each
        for count, formula in enumerate(paper.formulas)
        if formula.line <= line <= formula.line_at(len(formula.latex))
        and (not name or PurePath(formula.file).parts[-len(name) :] == name)
        for each in paper.relations(count)
    ]
    files = list(dict.fromkeys(each.formula.file for each in around))
    if len(files) != 1:
        cause = f"this line has steps in {' and '.join(files)}; write FILE:LINE" if files else "no step is on this line"
        raise InputError(f"--at {wanted}: {cause}")
    above = [each for each in around if each.line <= line]
    return [each for each in around if each.line == line] or above[-1:] or around
