"""Text that is safe to show. A control character could move the cursor, retitle the window or reorder a line."""

import re

# C0 but for the tab, DEL, C1, the marks that set the direction of text, line separators, and bytes that were not UTF-8.
_CONTROL = re.compile("[\0-\x08\n-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(line: str) -> str:
    r"""One line, with each control character written out, as in `\x1b`."""
    return _CONTROL.sub(_escape, line)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _escape(found: re.Match[str]) -> str:
    code = ord(found[0])
    return f"\\x{code & 0xFF:02x}" if code < 0x100 or 0xDC80 <= code <= 0xDCFF else f"\\u{code:04x}"
