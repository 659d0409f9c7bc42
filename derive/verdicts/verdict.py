"""What a check returns, and the options that it takes."""

from typing import Any, NamedTuple

from derive.terms import Claim, Term
from derive.terms.counterexample import Counterexample


class Options(NamedTuple):
    timeout: float = 5.0
    instances: int = 50
    digits: int = 50
    seed: int = 0
    effort: int = 2
    """How far the searches go: 0 tries what takes milliseconds, 2 tries everything."""
    explain: bool = False
    certify: bool = False
    """Give the certificate of a proof, in the form that is written to a file."""
    orders_alike: bool = False
    """Take two O(n) for one term, as is right when comparing two spellings of one formula."""
    existence: bool = False
    """Take the suprema, means, integrals and series that the statement writes to exist, as a document does."""
    vacuity: bool = True
    """Once there is a proof, go on until the hypotheses are seen to hold somewhere, or to conflict."""
    conflicts: bool = True
    """Until there is a proof, look in the long turns too for a conflict among the hypotheses. If neither
    this nor `vacuity` is set, none is looked for after a proof either."""
    brief: bool = False
    """Leave out the prover's longest turn at this effort, which takes most of the time and seldom finds a proof."""


class Verdict(NamedTuple):
    verdict: str
    """One of error, vacuous, refuted, conditional, proved, unknown."""
    message: str = ""
    """The cause of an error; for unknown, the numerical evidence and the subgoal where the prover stuck."""
    method: str = ""
    rests_on: tuple[str, ...] = ()
    instances: int = 0
    counterexample: Counterexample | None = None
    """For refuted, where the claim is false; for conditional, where it is undefined."""
    conditions: tuple[Term, ...] = ()
    """What must be added for the claim to be defined. A refuted or unknown claim may have some too."""
    is_defined_nowhere: bool = False
    """Whether one of the conditions fails at every point that the hypotheses allow."""
    taken: tuple[Term, ...] = ()
    """The hypotheses `Finite(e)` that the option `existence` added, and that were not shown."""
    used: tuple[Term, ...] = ()
    """The hypotheses that the proof draws on, as the claim gave them."""
    explanation: tuple[tuple[str | Term, ...], ...] = ()
    """The proof as lines of words and formulas, if it was asked for."""
    seconds: float = 0.0
    claim: Claim | None = None
    """The claim as it was read, for display."""
    certificates: tuple[dict[str, Any], ...] = ()
    """One for each reading, if they were asked for. A proof that rests on z3 has none."""

    def __repr__(self) -> str:
        from derive.verdicts.wording import details, plain

        return "\n  ".join([self.verdict, *map(plain, details(self))])

    def _repr_markdown_(self) -> str:
        from derive.verdicts.notebook import markdown
        from derive.verdicts.wording import details, listed

        statement = [(self.claim.statement,)] if self.claim else []
        assumed = [("assuming ", *listed(self.claim.hypotheses))] if self.claim and self.claim.hypotheses else []
        return markdown(self.verdict, [*statement, *assumed, *details(self)])
