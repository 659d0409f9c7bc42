"""Look for crashes, hangs, wrong proofs, and verdicts that depend on spelling. The exit status is 1 if there are any.

python benchmarks/steadiness.py generated claims 100000    (or proofs, tex, prose, archives)
python benchmarks/steadiness.py papers PAPER...            (each gets a verdict on its steps, and no error)
python benchmarks/steadiness.py rewritten PAPER...         (renaming and reflowing change no verdict)
python benchmarks/steadiness.py disguised                  (nor do other names and orders, in the claim sets)
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import textwrap
from collections import Counter
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from peers import SETS

from derive.paper.check.run import PaperChecker
from derive.paper.model.paper import Paper
from derive.paper.model.parts import Document
from derive.paper.source.finding import read_document
from derive.readers.files import read_file
from derive.report.terminal import progress
from derive.runtime.pool import run_tasks
from derive.runtime.workers import Lost
from derive.verdicts.verdict import Options

sys.path.append(str(Path(__file__).parents[1] / "tests" / "steadiness"))

DERIVE = [sys.executable, "-m", "derive"]
# A letter's usual range and kind go by custom, so it is renamed only to one with the same customs.
ALIKE = [r"\alpha \beta \gamma \eta \kappa \lambda \rho \tau".split(), r"\theta \xi \zeta \omega \chi".split()]
ALIKE += [[*"xyzuvw"], [*"ab"], [*"ij"]]
COUNTS: Counter[str] = Counter()


def attempt(generator: str, seed: int) -> list[str]:
    module = import_module(f"random_{generator}")
    return module.attempt(module.generate(random.Random(seed)))


def generated(args: argparse.Namespace) -> Iterator[str]:
    """Each input is tried in a worker, under the limits on time and memory."""
    seeds = range(args.first, args.first + args.count)
    # By its module's name: a worker cannot import from __main__.
    function = partial(import_module("steadiness").attempt, args.generator)
    results = run_tasks(function, seeds, timeout=args.limit, jobs=args.jobs)
    for seed, result in zip(seeds, progress(results, len(seeds)), strict=True):
        COUNTS["inputs"] += 1
        if isinstance(result, Lost):
            made = import_module(f"random_{args.generator}").generate(random.Random(seed))
            yield f"seed {seed}: {result.message}\n{made}"
        else:
            COUNTS.update(result)


def papers(args: argparse.Namespace) -> Iterator[str]:
    for path in progress(args.papers, len(args.papers)):
        command = [*DERIVE, "check", path, "--json", "--timeout", str(args.timeout), "--jobs", str(args.jobs)]
        COUNTS["papers"] += 1
        try:
            done = subprocess.run(command, capture_output=True, text=True, timeout=args.limit)
        except subprocess.TimeoutExpired:
            yield f"{path}: not done after {args.limit:g} s"
            continue
        steps = [json.loads(line) for line in done.stdout.splitlines()]
        COUNTS.update(step["verdict"] for step in steps)
        yield from (f"{each['file']}:{each['line']}: {each['message']}" for each in steps if each["verdict"] == "error")
        if not steps or done.returncode not in (0, 1) or "internal error" in done.stderr:
            yield f"{path}: {len(steps)} steps, and exit status {done.returncode}\n{done.stderr[-500:]}"


def reflowed(text: str, _: Document, __: Path) -> str:
    """Each run of lines that hold no comment and start no command or Markdown block is wrapped anew."""

    def wrapped(lines: re.Match[str]) -> str:
        words = textwrap.wrap(" ".join(lines[0].split()), 43, break_long_words=False, break_on_hyphens=False)
        return re.sub(r"\n(?=[-+*>#=]|\d+[.)])", " ", "\n".join(words)) + "\n"

    return re.sub(r"(?m)^(?:(?:[A-Za-z(]|\$(?!\$))[^%\n]*\n)+", wrapped, text)


def renamed(text: str, document: Document, file: Path) -> str:
    """In each formula, every letter gives way to the next of its group. Words and names of commands stay, and so does
    a letter that a macro writes."""
    tokens = r"\\(?:text\w*|mathrm|operatorname|\w*ref|label|tag|begin|end)\*?\{[^}]*\}|\\[A-Za-z]+|\\.|[a-z]{3,}|[a-z]"
    written = set(re.findall(tokens, " ".join({text for each in document.formulas for text in each.definitions})))
    groups = filter(None, ([name for name in group if name not in written] for group in ALIKE))
    names = {old: new for group in groups for old, new in zip(group, [*group[1:], group[0]], strict=True)}
    done, place = [], 0
    for latex in (each.latex for each in document.formulas if Path(each.file) == file):
        if found := re.compile(rf"(?<![\w\\]){re.escape(latex)}").search(text, place):
            done += [text[place : found.start()], re.sub(tokens, lambda name: names.get(name[0], name[0]), latex)]
            place = found.end()
    return "".join([*done, text[place:]])


def rewritten(args: argparse.Namespace) -> Iterator[str]:
    checker = PaperChecker(Options(timeout=args.timeout, instances=0), args.jobs)
    for path in args.papers:
        document = read_document(path)
        # Comments are not renamed.
        has_comments = any("derive:" in read_file(Path(file)) for file in {each.file for each in document.formulas})
        steps = checker.check(Paper(document)).steps
        for rewrite in (reflowed,) if has_comments else (reflowed, renamed):

            def load(file: Path, rewrite=rewrite, document=document) -> str:
                return rewrite(read_file(file), document, file)

            others = checker.check(Paper(read_document(path, load=load))).steps
            if len(others) != len(steps):
                yield f"{path}: {len(steps)} steps, and {len(others)} once {rewrite.__name__}"
                continue
            for step, other in zip(steps, others, strict=True):
                COUNTS[rewrite.__name__] += 1
                if step.outcome.verdict != other.outcome.verdict:
                    yield f"{step.place}: {step.outcome.verdict}, and {other.outcome.verdict} once {rewrite.__name__}"


def disguise(row: dict, rng: random.Random) -> dict:
    replaced = import_module("random_proofs").replaced
    names = {name: f"v{number}" for name, number in zip(row["vars"], rng.sample(range(100), 100), strict=False)}
    kinds = [
        (names[name], re.sub(r"\[.*?\]", lambda sizes: replaced(sizes[0], names), kind))
        for name, kind in row["vars"].items()
    ]
    hypotheses = [replaced(text, names) for text in row["assume"]]
    return {
        "id": row["id"],
        "vars": dict(rng.sample(kinds, len(kinds))),
        "assume": rng.sample(hypotheses, len(hypotheses)),
        "claim": replaced(row["claim"], names),
    }


def disguised(args: argparse.Namespace) -> Iterator[str]:
    def verdicts(rows: list[dict], hash_seed: int) -> list[str]:
        command = [*DERIVE, "prove", "--file", "-", "--json", "--instances", "0", "--jobs", str(args.jobs)]
        lines = "".join(json.dumps(row) + "\n" for row in rows)
        environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
        output = subprocess.run(command, input=lines, env=environment, capture_output=True, text=True).stdout
        return [json.loads(line)["verdict"] for line in output.splitlines()]

    rows = [row for path in SETS for row in map(json.loads, path.read_text("utf-8").splitlines()) if "claim" in row]
    rng = random.Random(0)
    for row, *pair in zip(rows, verdicts(rows, 0), verdicts([disguise(row, rng) for row in rows], 1), strict=True):
        COUNTS["claims"] += 1
        if pair[0] != pair[1]:
            yield f"{row['id']}: {pair[0]}, and {pair[1]} in disguise"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    for find in (generated, papers, rewritten, disguised):
        command = commands.add_parser(find.__name__)
        command.set_defaults(find=find)
        add = command.add_argument
        add("--jobs", type=int, default=2, metavar="N")
        if find in (generated, papers):
            add("--limit", type=float, default=60 if find is generated else 900, help="seconds for one input")
        if find is generated:
            add("generator", choices=("claims", "proofs", "tex", "prose", "archives"))
            add("count", type=int)
            add("--first", type=int, default=0, metavar="SEED")
        if find in (papers, rewritten):
            add("papers", nargs="+", metavar="PAPER")
            add("--timeout", type=float, default=5, metavar="S", help="seconds for one step")
    args = parser.parse_args()
    os.environ["DERIVE_STORE"] = "off"
    faults = 0
    for fault in args.find(args):
        faults += 1
        print(fault, flush=True)
    print(", ".join(f"{count} {name}" for name, count in [*COUNTS.items(), ("faults", faults)]))
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
