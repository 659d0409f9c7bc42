"""Markdown and plain text, with all that is neither prose nor mathematics blanked out.

markdown-it-py finds the code and the headings. It does not find the formulas, since authors put `$$` where no block
may start; the scanner finds them in the masked text, in which every offset is that of the original.
"""

import re
from itertools import accumulate
from typing import TYPE_CHECKING

from derive.paper.source.scanner import FENCE_CLOSE, FENCE_OPEN, HEADING, blank

if TYPE_CHECKING:
    from markdown_it.rules_block import StateBlock

_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?:(?:[\w-]+:|[ \t#-]).*\n|\n)*?(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_COMMENT = r"<!--(?P<html>(?s:.*?))-->|^[ \t]*%(?P<tex>\s*derive\s*:.*)"
_CODE = r"\$`(?P<math>[^`\n]+)`\$|:eq(?:label|ref):`[^`\n]*`|(?<![`\\])(?P<ticks>`+)(?!`)(?:.|\n(?!\s*\n))+?(?P=ticks)"
_HTML = r"<(?P<tag>code|pre|script|style)\b(?s:.*?)</(?P=tag)>"
_SPANS = re.compile(f"{_COMMENT}|{_CODE}|{_HTML}", re.MULTILINE)
_MYST_PROSE = re.compile(r"\{(?!code|eval|raw|math)[\w:-]+\}")

Masked = tuple[str, tuple[tuple[int, str], ...]]
"""The masked text, and the offset and text of each comment."""


def mask_plain(text: str) -> Masked:
    return _mask_spans(text, re.compile(_COMMENT, re.MULTILINE))


def mask_markdown(text: str) -> Masked:
    from markdown_it import MarkdownIt

    text = _FRONT_MATTER.sub(lambda found: blank(found[0]), text)
    lines = text.split("\n")
    parser = MarkdownIt("commonmark").disable(["inline", "lheading", "html_block"])
    parser.block.ruler.at("fence", _fence, {"alt": ["paragraph", "reference", "blockquote", "list"]})
    for token in parser.parse(text):
        first, last = token.map or (0, 0)
        if token.type == "blockquote_open":
            lines[first:last] = [re.sub(r"^[ >]*", lambda found: blank(found[0]), line) for line in lines[first:last]]
        elif token.type == "heading_open":
            lines[first] = lines[first].replace("#", HEADING, 1)
        elif token.type == "code_block" and not re.search(r"\\[a-zA-Z]{2}|\$\$|derive:", token.content):
            lines[first:last] = map(blank, lines[first:last])
        elif token.type == "fence":
            lines[first:last] = _mask_fence(lines[first:last], token.info.strip(), token.markup)
    return _mask_spans("\n".join(lines), _SPANS)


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


def _mask_fence(lines: list[str], info: str, fence: str) -> list[str]:
    closed = len(lines) > 1 and lines[-1].strip().startswith(fence)
    if closed and re.match(r"\{?math\b", info):
        inside = [blank(line) if re.match(r"\s*:\w+:", line) else line for line in lines[1:-1]]
        return [blank(lines[0])[1:] + FENCE_OPEN, *inside, FENCE_CLOSE + blank(lines[-1])[1:]]
    if closed and _MYST_PROSE.match(info):
        return [blank(lines[0]), *lines[1:-1], blank(lines[-1])]
    return [blank(line) for line in lines]


def _mask_spans(text: str, pattern: re.Pattern[str]) -> Masked:
    comments: list[tuple[int, str]] = []

    def mask(found: re.Match[str]) -> str:
        groups = found.groupdict()
        if groups.get("math"):
            return f"$ {groups['math']} $"
        if found[0].startswith(":eq"):
            return found[0]
        lines = (groups["html"] or groups["tex"] or "").split("\n")
        comments.extend(zip(accumulate([len(line) + 1 for line in lines], initial=found.start()), lines, strict=False))
        return blank(found[0])

    return pattern.sub(mask, text), tuple(comments)
