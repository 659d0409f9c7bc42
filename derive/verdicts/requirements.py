"""Proving that the values given to a SymPy symbol lie within its assumptions (see `readers.sympy.ranges`)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from derive.runtime.workers import has_idle
from derive.terms import FALSE, Claim, InputError, Term, unfold
from derive.verdicts.service import Service
from derive.verdicts.verdict import Options

if TYPE_CHECKING:
    from derive.readers.sympy.reader import SympyReader

_IN_THIS_PROCESS, _IN_A_WORKER = Service(0), Service(1)
_OPTIONS = Options(instances=0, effort=1, vacuity=False)


def justify(reader: SympyReader, hypotheses: Sequence[Term], service: Service | None = None) -> None:
    """Prove the reader's pending requirements, or raise InputError. A hypothesis that has requirements of its own is
    used only once they are proved, since it may not say what its author wrote."""
    # A worker that waits for a job has imported the prover, and this process may never need to.
    service = service or (_IN_A_WORKER if has_idle() else _IN_THIS_PROCESS)
    pending, reader.pending = reader.pending, []
    doubtful = {term for term, _ in pending}
    known = [hypothesis for hypothesis in hypotheses if hypothesis not in doubtful]
    for term, requirements in pending:
        for condition, reason in requirements:
            if condition is FALSE:
                raise InputError(reason)
            if not _follows(condition, (*reader.conditions([condition, *known]), *known), service):
                raise InputError(f"{reason}, or assume {condition} if it holds" if unfold(condition).free else reason)
        if term in hypotheses:
            known.append(term)


def _follows(condition: Term, hypotheses: tuple[Term, ...], service: Service) -> bool:
    """Whether the condition is proved wherever it is defined. The hypotheses about its own variables are tried
    alone first, since most conditions need no others."""
    near = tuple(hypothesis for hypothesis in hypotheses if set(hypothesis.free) <= set(condition.free))
    verdicts = (service.decide(Claim(condition, used), _OPTIONS).verdict for used in dict.fromkeys([near, hypotheses]))
    return any(verdict in ("proved", "conditional", "vacuous") for verdict in verdicts)
