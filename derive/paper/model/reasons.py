r"""The formulas that a display gives as reasons for a step: `\tag{since $x \le 1$}`, `\underbrace{a - b}_{\ge 0}`."""

import re
from collections.abc import Iterator, Sequence

from derive.paper.model.language.sentences import words_of
from derive.paper.model.references import REMARK, row_of
from derive.paper.model.roles import Assertion, Role
from derive.paper.model.trees import DEFINING, SyntaxTree, definiendum, parse_inline
from derive.readers.latex import parse
from derive.readers.latex.kinds.guesses import letter_of
from derive.readers.latex.syntax.nodes import key, occurs, over
from derive.readers.latex.tex.tokens import group_end
from derive.readers.latex.vocabulary import INEQUALITIES

_INLINE = re.compile(r"\$([^$]+)\$|\\\((.+?)\\\)")
_LEADS = re.compile(r"((\( )?(since|as|because|using|by|recall|use)( that| the fact that)?)?( \()?|\(")
_TO_ZERO = re.compile(
    r"\b(set|setting|equating|equate) (this|it|the (derivative|gradient|score))( \w+)? (equal )?to zero\b"
)
_BRACE = re.compile(r"\\(?:under|over)brace\s*(?=\{)")
_SCRIPT = re.compile(r"\s*[_^]\s*(?=\{)")
_SIGN = re.compile(r"\s*(=|<|>|:=|\\(le|ge|leq|geq|in|eqqcolon)(?![a-zA-Z]))")


def reasons_for(step: Assertion) -> Iterator[Assertion]:
    """Each is a claim that is made in passing. One that only repeats the step is no reason for it."""
    if not (step.link and step.tree and step.formula.display):
        return
    sides = step.formula.latex[slice(*step.link.span)]
    braces = [(inside, "= 0" if caption.strip() == "0" else caption) for inside, caption in _braces(sides)]
    captioned = (f"{inside} {caption}" for inside, caption in braces if _SIGN.match(caption))
    for latex in (*_remarked(row_of(step)), *captioned):
        for link in parse_inline(latex, step.formula.definitions).links:
            if link.node and link.sign in ("=", r"\in", r"\preceq", r"\succeq", *INEQUALITIES, *DEFINING):
                tree = SyntaxTree(link.node)
                if tree.spelling != step.tree.spelling:
                    yield Assertion(step.formula, step.mention, step.sentence, step.block, Role.CLAIM, tree, tree.names)


def stationarity(step: Assertion, words: Sequence[str], earlier: Assertion) -> tuple[SyntaxTree, str] | None:
    r"""In "setting this to zero gives $\hat x = \dots$", that the last display is zero; and the x that it is in."""
    head = step.tree.node.args[0] if step.tree and step.tree.node.text == "=" and step is step.chain[0] else None
    if not (head and earlier.tree and earlier.tree.node.text == "=" and _TO_ZERO.search(" ".join(words))):
        return None
    value, letter = earlier.tree.node.args[1], letter_of(head)
    names = {key(part) for part in value.walk() if part.kind == "name" and letter_of(part) == letter}
    if head.kind != "name" or len(names) != 1 or head.args[2].text not in ("", "*"):
        return None
    return SyntaxTree(over("relation", [value, parse("0")], "=")), names.pop()


def brace_names(step: Assertion) -> Iterator[Assertion]:
    r"""The definitions that the braces of its display make, as `\underbrace{a - b}_{(I)}` and `_{=: T_1}` do."""
    for inside, caption in _braces(step.formula.latex) if step.formula.display else ():
        links = parse_inline(f"{inside} {caption}", step.formula.definitions).links
        if len(links) == 1 and links[0].node and links[0].sign in (":=", "=:"):
            sides = links[0].node.args[::-1]
        elif len(links := parse_inline(f"{caption} = {inside}", step.formula.definitions).links) == 1 and links[0].node:
            sides = links[0].node.args
        else:
            continue
        head = sides[0].args[0] if sides[0].text == "( )" else sides[0]
        tree, name = SyntaxTree(over("relation", [head, sides[-1]], ":=")), definiendum(head)
        if name and not name.startswith(r"\mathbb") and not occurs(name.removesuffix("()"), sides[-1]):
            yield Assertion(
                step.formula, step.mention, step.sentence, step.block, Role.DEFINITION, tree, tree.names, defines=name
            )


def _remarked(row: str) -> Iterator[str]:
    """A remark with more words than a lead, as in "for $i \\ne j$" or "unless $x = 0$", may say something else."""
    for remark in REMARK.finditer(row):
        before, *rest = _INLINE.split(remark[1] or "")
        between = {word.text for text in rest[2::3] for word in words_of(text)}
        if _LEADS.fullmatch(" ".join(word.text for word in words_of(before))) and between <= {"and", ",", ")"}:
            yield from (found[1] or found[2] for found in _INLINE.finditer(remark[1] or ""))


def _braces(latex: str) -> Iterator[tuple[str, str]]:
    """What each brace spans, and its caption."""
    for brace in _BRACE.finditer(latex):
        end = group_end(latex, brace.end())
        if script := _SCRIPT.match(latex, end):
            yield latex[brace.end() + 1 : end - 1], latex[script.end() + 1 : group_end(latex, script.end()) - 1]
