"""Derivations: steps that rest on one another, as proof files record them, and the check of each."""

from derive.derivation.checker import Checker, Result
from derive.derivation.loading import Library, Proofs, load
from derive.derivation.notation import Definition, define
from derive.derivation.recording import Chain, Derivation
from derive.derivation.steps import Premise, Step
from derive.derivation.wording import markdown

Step.display = markdown

__all__ = [
    "Chain", "Checker", "Definition", "Derivation", "Library", "Premise", "Proofs", "Result", "Step", "define", "load",
]  # fmt: skip
