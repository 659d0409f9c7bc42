"""Check the algebra in mathematical writing, exactly and numerically.

examples:
  derive prove "sqrt(a*b) <= (a + b)/2" --let "a, b: nonnegative"
  derive check paper.tex
  derive COMMAND --help
"""

import argparse
import atexit
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from derive import __version__
from derive.report.controls import printable, printable_lines

COMMANDS = {
    "prove": "decide one claim, or a file of claims",
    "solve": "find the best constant, the range of a step size, or a minimum",
    "verify": "recheck the certificates of claims, with the kernel alone",
    "check": "check each step of a LaTeX or Markdown document",
    "diff": "tell whether an edit changed the mathematics",
    "latex": "write the constants of a folder of proofs as LaTeX",
    "report": "write a folder of proofs as one HTML page",
    "lsp": "check as you type, as a language server for an editor",
    "mcp": "offer these checks to a writing assistant, as an MCP server",
}
_PRELOADS = {
    "prove": "derive.verdicts.stored",
    "solve": "derive.verdicts.stored",
    "check": "derive.paper.check.judge",
    "diff": "derive.verdicts.stored derive.paper.diff.edits",
}
"""What the first worker of each command needs."""
_SIGNED_FORMULA = re.compile(r"-(?!-)(\S*([<>]|[=!]=)|[^o]\S*[-+*/(^{])\S*$")
"""A formula that starts with a minus sign, and not an option such as `-j2` or `-oout/report.html`."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    if argv is None:  # the process is ours, and collecting SymPy's objects takes a sixth of a short run, most at exit
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        words = list(sys.argv[1:] if argv is None else argv)
        if argv is None and words[1:] and words[0] in _PRELOADS:
            from derive.runtime.workers import start_early

            start_early(_PRELOADS[words[0]])
        return _run(words)
    except KeyboardInterrupt:
        print("\nderive: interrupted", file=sys.stderr)
        return 130
    except BrokenPipeError:
        _drop_output()
        return 141
    except OSError as error:
        if error.filename is None:
            _drop_output()
        return _refuse(f"{error.filename}: " * bool(error.filename) + str(error.strerror or error))
    except Exception as error:  # A fault of derive's own. A traceback would print a document's text unescaped.
        from derive.runtime.serve import fault

        _refuse(f"internal error: {fault(error)}")
        return 1


def _run(words: list[str]) -> int:
    # Only the first word is parsed here, so that only the command that is called gets imported.
    name = _overview().parse_args(words[:1]).command
    command = import_module(f"derive.commands.{name}")
    parser = _parser(f"derive {name}", command.__doc__)
    command.add_arguments(parser)
    # argparse takes `-x<=1` for an option, unless it holds a space.
    args = parser.parse_intermixed_args([word + " " * bool(_SIGNED_FORMULA.match(word)) for word in words[1:]])
    from derive.terms import InputError

    try:
        return int(command.run(args))
    except InputError as error:
        return _refuse(str(error))


def _overview() -> argparse.ArgumentParser:
    parser = _parser("derive", __doc__)
    parser.add_argument("--version", action="version", version=f"derive {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return parser


class _ArgumentParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))


def _parser(name: str, description: str | None) -> argparse.ArgumentParser:
    return _ArgumentParser(name, description=description, formatter_class=argparse.RawDescriptionHelpFormatter)


def _refuse(cause: str) -> int:
    print(f"derive: {printable_lines(cause)}", file=sys.stderr)
    return 2


def _drop_output() -> None:
    """Python flushes stdout again as it exits, and would report the same failure with a traceback."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
