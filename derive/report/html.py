"""The report as one HTML file: no script, no request, and every piece of a user's text escaped."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from html import escape
from importlib.resources import files

from derive import __version__
from derive.printing.latex import to_latex
from derive.printing.mathml import mathml
from derive.report.controls import printable_lines
from derive.report.entries import Entry, Samples, Section
from derive.report.graph import graph
from derive.report.output import write_file
from derive.report.tones import ranked, tone
from derive.terms import DIMENSION, Claim, Kind, Term
from derive.verdicts.verdict import Verdict
from derive.verdicts.wording import Line, grounds, listed

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1>{contents}</header>
<form class="filter" aria-label="Filter by verdict">{choices}</form>
<main>
{sections}
</main>
<footer>Checked by derive {version}. Only <b>proved</b> means proved: sampling never gives that verdict.</footer>
</body>
</html>
"""


def write_report(path: str | os.PathLike[str], title: str, sections: Iterable[Section]) -> None:
    write_file(path, printable_lines(_HtmlPage(list(sections)).whole(title)))


class _HtmlPage:
    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = sections
        everything = [entry for section in sections for entry in section.entries]
        self.entries = {entry.id: entry for entry in everything}
        self.anchors = {name: f"step-{count}" for count, name in enumerate(self.entries, 1)}
        self.counts = Counter(entry.verdict for entry in everything)
        self.classes = {verdict: f"v{count}" for count, verdict in enumerate(ranked(self.counts))}

    def whole(self, title: str) -> str:
        filters = [
            f"body:has(#{name}:checked) :is(article:not(.{name}, :target), section:not(:has(.{name}, :target)))"
            " { display: none }\n"
            for name in self.classes.values()
        ]
        choices = [_choice("all", "all", self.counts.total())]
        choices += [_choice(name, verdict, self.counts[verdict]) for verdict, name in self.classes.items()]
        links = [f'<a href="#part-{count}">{escape(part.title)}</a>' for count, part in enumerate(self.sections, 1)]
        contents = f"<nav>{''.join(links)}</nav>"
        if len(links) > 12:
            contents = f"<details><summary>Contents</summary>{contents}</details>"
        return _PAGE.format(
            title=escape(title),
            style=files("derive.report").joinpath("report.css").read_text("utf-8") + "".join(filters),
            contents=contents if len(links) > 1 else "",
            choices="".join(choices),
            sections="\n".join(self.section(part, count) for count, part in enumerate(self.sections, 1))
            or "<p>There is nothing to show.</p>",
            version=__version__,
        )

    def section(self, section: Section, count: int) -> str:
        head = [f"<h2>{escape(section.title)}</h2>"]
        head += [f'<p class="prose">{escape(part)}</p>' for part in section.text.split("\n\n") if part.strip()]
        if section.hypotheses:
            head.append(_row("Assuming", _line(listed(section.hypotheses))))
        if section.definitions:
            head.append(_row("Where", _line(listed(section.definitions))))
        picture = graph(section, self.entries, self.anchors)
        aside = f'<aside class="graph">{picture}</aside>' if picture else ""
        articles = "\n".join(map(self.article, section.entries))
        return (
            f'<section id="part-{count}">{"".join(head)}'
            f'<div class="columns">{aside}<div class="steps">\n{articles}\n</div></div></section>'
        )

    def article(self, entry: Entry) -> str:
        return (
            f'<article id="{self.anchors[entry.id]}" class="{self.classes[entry.verdict]} {tone(entry.verdict)}">'
            f'<h3><span class="badge">{escape(entry.verdict)}</span> <span>{escape(entry.title)}</span>'
            f" <small>{escape(entry.place)}</small></h3>{''.join(self.body(entry))}</article>"
        )

    def body(self, entry: Entry) -> Iterator[str]:
        if entry.before is not None:
            yield _row("Was", _display(entry.before, entry.statement))
        if entry.statement is not None or entry.source:
            shown = entry.source if entry.statement is None else entry.statement
            yield _display(shown) if entry.before is None else _row("Now", _display(shown, entry.before))
        if entry.statement is not None and (kinds := _kinds(Claim(entry.statement, entry.hypotheses))):
            yield _row("For", _line(kinds))
        if entry.hypotheses:
            yield _row("Assuming", _line(listed(entry.hypotheses)))
        if used := [self.entries[name] for name in dict.fromkeys(entry.uses) if name in self.entries]:
            yield _row("Rests on", ", ".join(map(self.link, used)))
        said = [*(grounds(entry.result) if entry.result else ()), *entry.notes]
        yield from (f"<p>{_line(line)}</p>" for line in dict.fromkeys(said))
        if entry.result and entry.result.explanation:
            proof = "".join(f'<p class="argument">{_line(line)}</p>' for line in entry.result.explanation)
            yield f"<details><summary>Proof</summary>{proof}</details>"
        if entry.result and entry.result.verdict == "refuted":
            yield _sides_figure(entry.result)
        if entry.samples:
            yield f'<div class="figures">{"".join(map(_samples_figure, entry.samples))}</div>'
        if entry.source and entry.statement is not None:
            yield f"<details><summary>As typed</summary><pre>{escape(entry.source.strip())}</pre></details>"

    def link(self, entry: Entry) -> str:
        name = escape(entry.title or entry.place or entry.id)
        return f'<a href="#{self.anchors[entry.id]}">{name}</a>' + " (cited)" * (entry.verdict == "cited")


def _choice(name: str, verdict: str, count: int) -> str:
    return (
        f'<label class="{tone(verdict)}"><input type="radio" name="verdict" id="{name}"{" checked" * (name == "all")}>'
        f"{escape(verdict)} <b>{count}</b></label>"
    )


def _kinds(claim: Claim) -> Line:
    """A kind such as positive or convex is a hypothesis too."""
    groups: dict[Kind, list[Term]] = {}
    for variable in claim.variables:
        if variable is not DIMENSION:
            groups.setdefault(variable.kind, []).append(variable)
    line: Line = ()
    for kind, variables in groups.items():
        sizes = ("[", *listed(kind.dims), "]") if set(kind.dims) - {DIMENSION} else ()
        line += ("; ", *listed(variables), f" {kind.name}", *sizes)
    return line[1:]


def _row(label: str, content: str) -> str:
    return f'<div class="row"><span>{label}</span><div>{content}</div></div>'


def _line(line: Line) -> str:
    return "".join(escape(part) if isinstance(part, str) else "".join(_typeset(part)) for part in line)


@lru_cache(maxsize=4096)
def _typeset(term: Term, display: bool = False) -> list[str]:
    return mathml(to_latex(term), display) or [f"<code>{escape(str(term))}</code>"]


def _display(formula: Term | str, other: Term | str | None = None) -> str:
    """The formula, with what differs from `other` marked.

    What was not read is shown as typed: typesetting it would suggest that it was understood.
    """
    if isinstance(formula, str):
        return f"<pre>{escape(formula.strip())}</pre>"
    pieces = _typeset(formula, True)
    if isinstance(other, Term):
        blocks = SequenceMatcher(None, pieces, _typeset(other, True), autojunk=False).get_matching_blocks()
        kept = {place for start, _, size in blocks for place in range(start, start + size)}
        pieces = [piece if place in kept else f"<mark>{piece}</mark>" for place, piece in enumerate(pieces)]
    return f'<div class="formula">{"".join(pieces)}</div>'


def _sides_figure(verdict: Verdict) -> str:
    from derive.numeric.witnesses.slices import along
    from derive.report.plots import sides_plot

    found = verdict.counterexample
    if verdict.claim is None or found is None or (line := along(verdict.claim, found)) is None:
        return ""
    caption: Line = ("Both sides against ", "a factor on " * line.scaled, line.variable)
    caption += (", along the family." if found.parameter else ", through the counterexample.",)
    return f"<figure>{sides_plot(line)}<figcaption>{_line(caption)}</figcaption></figure>"


def _samples_figure(samples: Samples) -> str:
    from derive.report.plots import samples_plot

    return f"<figure>{samples_plot(samples)}<figcaption>{escape(samples.caption)}</figcaption></figure>"
