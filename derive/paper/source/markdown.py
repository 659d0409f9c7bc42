"""Markdown and plain text, with all that is neither prose nor mathematics blanked out.

markdown-it-py finds the code, the quotations and the headings. It does not find the formulas, since authors put `$$`
where no block may start; the scanner finds them in the masked text, in which every offset is that of the original.
The blocks of MyST, Quarto and Obsidian become scopes.
"""

import re
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING

from derive.paper.source.environments import kind_of
from derive.paper.source.formulas import FENCE_CLOSE, FENCE_OPEN, blank
from derive.paper.source.scanner import Mark

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:(?:[\w-]+:|[ \t#-]).*\n|\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand|def|DeclareMathOperator|DeclarePairedDelimiter)\b.*\}")
_COMMENT = r"<!--(?P<html>(?s:.*?))-->|^[ \t]*%(?P<tex>\s*derive\s*:.*)|(?<![\\%])%%(?!%)(?P<obsidian>[^%]*)%%(?!%)"
_MATH = r"\$`(?P<math>[^`\n]+)`\$|\{math\}`(?P<role>[^`\n]+)`|:eq(?:label|ref):`[^`\n]*`|\{(?:eq|prf:ref)\}`[^`\n]*`"
_CODE = r"(?<![`\\])(?P<ticks>`++)(?:.|\n(?!\s*\n)){1,2000}?(?P=ticks)"
_HTML = r"<(?P<tag>code|pre|script|style)\b(?s:.*?)</(?P=tag)>"
_SPANS = re.compile(f"{_COMMENT}|{_MATH}|{_CODE}|{_HTML}", re.MULTILINE)
_DIRECTIVE = re.compile(r"\{(?P<myst>[\w:-]+)\}\s*(?P<title>.*)|ad-(?P<obsidian>[\w-]+)|\{=(?P<raw>latex|tex)\}")
_CODE_DIRECTIVES = re.compile(
    r"code.*|sourcecode|literalinclude|raw|mermaid|dot|ojs|tikz|r|python\d?|julia|bash|sh|sql|stan|rcpp|js|css|"
    r"toctree|bibliography|glue.*|jupyter-.*|doctest|test.*",
    re.IGNORECASE,
)
_OPTION = re.compile(r"\s*(?::(?P<key>[\w-]+):|(?P<word>title|collapse|icon|color):)(?P<value>.*)")
_COLONS = re.compile(r"\s*(?P<colons>:{3,})\s*(?P<info>.*?)[\s:]*$")
_CALLOUT = re.compile(r"\[!(?P<name>[\w-]+)[^\]]*\][-+]?(?P<title>.*)")
_OPENS_DISPLAY = re.compile(r"\\\[\s*$|\\begin\{(?P<name>[A-Za-z]+\*?)\}")
_MYST = re.compile(r"^(?:```+|:::+)\{(?:math|prf:\w+|note|admonition|figure|code-cell)\}", re.MULTILINE)
_MYST_COMMENT = re.compile(r"^%(?!%|\s*derive\s*:).*", re.MULTILINE)
_INCLUDE = re.compile(r"\{\{<\s*include\s[^\n>]{1,500}>\}\}")
_NESTING, _DISPLAY_LINES = 10, 200

Masked = tuple[str, list[Mark]]


def mask_plain(text: str) -> Masked:
    return _mask_spans(text, re.compile(_COMMENT, re.MULTILINE), [])


def mask_markdown(text: str) -> Masked:
    if front := _FRONT_MATTER.match(text):
        text = "\n".join(map(_definition_alone, front[0].split("\n"))) + text[front.end() :]
    if _MYST.search(text):
        text = _MYST_COMMENT.sub(lambda found: blank(found[0]), text)
    blocks = _Blocks(text)
    blocks.mask(0, len(blocks.lines), 0)
    blocks.mask_colon_fences()
    masked, marks = _mask_spans("\n".join(blocks.lines), _SPANS, blocks.marks)
    left_out = "this file is not included; name it too, to have it checked"
    return masked, marks + [Mark(found.start(), "problem", left_out) for found in _INCLUDE.finditer(masked)]


def _definition_alone(line: str) -> str:
    found = _DEFINITION.search(line)
    return blank(line[: found.start()]) + found[0] + blank(line[found.end() :]) if found else blank(line)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").disable(["inline", "lheading", "html_block", "reference"])
    ends = ["paragraph", "blockquote", "list"]
    parser.block.ruler.at("fence", _fence, {"alt": ends})
    parser.block.ruler.before("paragraph", "display", _display, {"alt": ["paragraph"]})
    return parser


class _Blocks:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.starts = list(accumulate((len(line) + 1 for line in self.lines), initial=0))
        self.marks: list[Mark] = []

    def mark(self, line: int, what: str, text: str, title: str = "") -> None:
        self.marks.append(Mark(self.starts[line], what, text, title.strip()))

    def erase(self, first: int, last: int) -> None:
        self.lines[first:last] = map(blank, self.lines[first:last])

    def mask(self, start: int, stop: int, depth: int) -> None:
        lines = self.lines
        indent = min((len(line) - len(line.lstrip()) for line in lines[start:stop] if line.strip()), default=0)
        text = "\n".join(line[indent * bool(depth) :] for line in lines[start:stop])
        for token in _parser().parse(text):
            first, last = (start + line for line in token.map or (0, 0))
            if token.type == "blockquote_open":
                self.quotation(first, last)
            elif token.type == "heading_open":
                self.heading(first)
            elif token.type == "code_block" and not re.search(r"\\[a-zA-Z]{2}|\$\$|derive:", token.content):
                self.erase(first, last)
            elif token.type == "fence":
                closed = last - first > 1 and lines[last - 1].strip().startswith(token.markup)
                if self.block(first, last - closed, token.info.strip(), False) and depth < _NESTING:
                    self.mask(first + 1, last - closed, depth + 1)

    def heading(self, line: int) -> None:
        before, _, title = self.lines[line].partition("#")
        self.lines[line] = before + blank("#" * (1 + len(title) - len(title.lstrip("#")))) + title.lstrip("#")
        self.mark(line, "section", title.strip("# "))
        if label := re.search(r"\{#([\w:.-]+)", title):
            self.mark(line, "label", label[1])

    def quotation(self, first: int, last: int) -> None:
        for line in range(first, last):
            self.lines[line] = re.sub(r"^([-+*\d.) \t]*)>" if line == first else r"^(\s*)>", r"\1 ", self.lines[line])
        if callout := _CALLOUT.match(self.lines[first].lstrip()):
            self.lines[first] = re.sub(r"\[!.*?\][-+]?", lambda found: blank(found[0]), self.lines[first], count=1)
            self.scope(first, last, callout["name"].lower(), callout["title"])

    def scope(self, first: int, last: int, name: str, title: str) -> None:
        """A box is a scope if its name or its title says that it is a theorem, a proof or the like."""
        heading = "".join(title.split()[:1]).strip("*.:").lower()
        if name := next((each for each in (heading * (name in ("note", "")), name, heading) if kind_of(each)), ""):
            self.mark(first, "begin", name, title)
            self.mark(last, "end", name)

    def block(self, first: int, end: int, info: str, is_div: bool) -> bool:
        """Mask a fenced block whose closing line is `end`, and say whether it holds prose."""
        lines, directive = self.lines, _DIRECTIVE.match(info)
        name = directive and (directive["myst"] or directive["obsidian"]) or ""
        is_math = name == "math" or bool(re.match(r"math\b", info))
        is_prose = not is_math and not _CODE_DIRECTIVES.fullmatch(name) and (is_div or bool(directive))
        closer = min(end + 1, len(lines))
        if not (is_math or is_prose) or (is_math and end >= len(lines)):
            self.erase(first, closer)
            return False
        self.erase(first, first + 1)
        self.erase(end, closer)
        title, labels, line = directive and directive["title"] or "", re.findall(r"#([\w:.-]+)", info), first + 1
        while line < end and (option := _OPTION.match(lines[line])):
            labels += [option["value"].strip()] * (option["key"] in ("label", "name"))
            title = option["value"] if option["word"] == "title" else title
            self.erase(line, line + 1)
            line += 1
        if is_math:
            lines[first] = (FENCE_OPEN + title.rjust(len(lines[first]) - 1)) if title else lines[first][1:] + FENCE_OPEN
            lines[end] = FENCE_CLOSE + lines[end][1:]
        elif name in ("include", "eval-rst"):
            self.mark(first, "problem", f"the directive {name} is not read, and may hold mathematics")
        else:
            classes = [label.partition("-")[0] for label in labels] + re.findall(r"[A-Za-z]+", info.partition("=")[0])
            named = re.search(r'(?:name|title)="([^"]*)"', info)
            name = name.removeprefix("prf:") or next(filter(kind_of, classes), "")
            self.scope(first, end, name, named[1] if named else title)
        for label in labels:
            self.mark(min(first + 1, end), "label", label)
        return is_prose

    def mask_colon_fences(self) -> None:
        """MyST's `:::{math}` and Quarto's `::: {#thm-main}`."""
        opened: list[tuple[int, str]] = []
        for line, text in enumerate(self.lines):
            if fence := _COLONS.match(text):
                if fence["info"]:
                    opened.append((line, fence["info"]))
                elif opened:
                    first, info = opened.pop()
                    self.block(first, line, info, True)


def _line(state: "StateBlock", line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _display(state: "StateBlock", first: int, last: int, silent: bool) -> bool:
    """The lines of a display are one block, so that a `>`, `-` or `#` that begins one of them is no markup."""
    opening = re.sub(r"`[^`]*`", "", _line(state, first))
    if opening.count("$$") % 2:
        closer = "$$"
    elif found := _OPENS_DISPLAY.match(opening):
        closer = rf"\end{{{found['name']}}}" if found["name"] else r"\]"
    else:
        return False
    for line in range(first + 1, min(last, first + _DISPLAY_LINES)):
        text = _line(state, line)
        if text.startswith(("```", "~~~")) or (closer != "$$" and closer in opening):
            break
        if closer in text:
            state.line = state.line if silent else line + 1
            return True
    return False


def _fence(state: "StateBlock", first: int, last: int, silent: bool) -> bool:
    """markdown-it's rule for a fence, but that none opens inside a comment or an element such as `<pre>`.

    Its own rule for HTML is off, since that would also hide the fences inside `<details>` and `<div>`.
    """
    from markdown_it.rules_block import fence

    if not fence(state, first, last, True):
        return False
    text, start = state.src, state.bMarks[first]
    for span in _SPANS.finditer(text, state.env.get("after_fence", 0)):
        if span.start() >= start:
            break
        if span.end() > start and span[0][0] == "<":
            opens_line = not text[text.rfind("\n", 0, span.start()) + 1 : span.start()].strip(" \t>-*+")
            if opens_line or not re.search(r"\n\s*\n", text[span.start() : start]):
                return False
    if not silent:
        fence(state, first, last, False)
        state.env["after_fence"] = state.eMarks[state.line - 1]
    return True


def _mask_spans(text: str, pattern: re.Pattern[str], marks: list[Mark]) -> Masked:
    def mask(found: re.Match[str]) -> str:
        groups = found.groupdict()
        if math := groups.get("math") or groups.get("role"):
            return f"$ {math} $".rjust(len(found[0]))
        if found[0].startswith((":eq", "{")):
            return found[0]
        lines = (groups["html"] or groups["tex"] or groups["obsidian"] or "").split("\n")
        starts = accumulate([len(line) + 1 for line in lines], initial=found.start())
        marks.extend(Mark(start, "comment", line) for start, line in zip(starts, lines, strict=False))
        return blank(found[0])

    return pattern.sub(mask, text), marks
