"""Checks a few lines of a paper in this process."""

from derive.paper.check.run import PaperChecker
from derive.paper.model.paper import Paper
from derive.paper.source.finding import read_document
from derive.verdicts.verdict import Options


def paper_of(text, name="paper.tex"):
    text = "\\documentclass{article}\n" * (name.endswith(".tex") and "\\documentclass" not in text) + text
    return Paper(read_document(name, load=lambda path: text if path.name == name else ""))


def report(text, name="paper.tex"):
    return PaperChecker(Options(instances=0), jobs=0).check(paper_of(text, name))


def outcomes(text):
    """Of the displays."""
    return [step.outcome for step in report(text).steps if step.formula.display]


def verdicts(text):
    return " ".join(outcome.verdict for outcome in outcomes(text))


def lemma(statement, proof):
    return rf"\begin{{lemma}} {statement} \end{{lemma}} \begin{{proof}} {proof} \end{{proof}}"
