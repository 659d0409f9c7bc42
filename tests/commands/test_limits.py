"""Inputs past a limit, and a computer that fails: each costs one claim at most, and leaves nothing behind."""

import json
import os
import subprocess
import sys

import psutil
import pytest

from derive.cli import main
from derive.runtime.workers import Lost
from derive.verdicts.limited import lost_verdict

resource = pytest.importorskip("resource")

DERIVE = [sys.executable, "-m", "derive"]
KINDS = {"x": "real", "y": "real"}
EASY = {"vars": KINDS, "claim": "x**2 >= 0"}
HUGE = {
    "a tower": ({"claim": "9**9**9**9 == 9**9**9**9 + x**2 - x*x"}, "a power expands"),
    "a power": ({"claim": "(x+y+1)**100000 == (x+y+1)*(x+y+1)**99999"}, "a power expands"),
    "a power of a root": ({"claim": "(sqrt(x**2 + 1) + y)**6000 >= 0"}, "a power of a root expands"),
    "an exponent": ({"claim": "1e999999999 > 0"}, "a literal is limited"),
    "digits": ({"claim": "9" * 5000 + " > 0"}, "a literal is limited"),
    "brackets": ({"claim": "(" * 5000 + "x" + ")" * 5000 + " > 0"}, "nested"),
    "length": ({"claim": "x + " * 30_000 + "x > 0"}, "longer than"),
    "LaTeX brackets": ({"latex": "(" * 5000 + "x" + ")" * 5000 + " > 0"}, "nested"),
    "LaTeX braces": ({"latex": "{" * 5000 + "x" + "}" * 5000 + " > 0"}, "nested"),
    "a recursive macro": ({"latex": r"\loop > 0", "preamble": r"\newcommand{\loop}{\loop}"}, "never stops"),
    "a doubling macro": ({"latex": r"\loop > 0", "preamble": r"\def\loop{\loop\loop}"}, "never stops"),
}


def capped(resource_name, size):
    return lambda: resource.setrlimit(getattr(resource, resource_name), (size, size))


@pytest.fixture(scope="module")
def answers():
    """Each huge claim, and an easy one after it, under a cap on memory."""
    rows = [row for name, (claim, _) in HUGE.items() for row in ({"id": name, "vars": KINDS, **claim}, EASY)]
    done = subprocess.run(
        [*DERIVE, "prove", "--file", "-", "--json"],
        input="\n".join(map(json.dumps, rows)),
        capture_output=True,
        text=True,
        preexec_fn=capped("RLIMIT_DATA", 2**30),
        timeout=300,
    )
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    lines = list(map(json.loads, done.stdout.splitlines()))
    return {huge["id"]: (huge, easy) for huge, easy in zip(lines[::2], lines[1::2], strict=True)}


@pytest.mark.parametrize("name", HUGE)
def test_a_huge_claim_is_refused_alone(answers, name):
    huge, easy = answers[name]
    assert (huge["verdict"], easy["verdict"]) == ("error", "proved")
    assert HUGE[name][1] in huge["message"]


@pytest.mark.parametrize(("cause", "verdict"), [("time", "unknown"), ("memory", "error"), ("crash", "error")])
def test_a_lost_claim_keeps_its_cause_and_its_time(cause, verdict):
    lost = lost_verdict(Lost(cause, "the cause", 6.0))
    assert (lost.verdict, lost.seconds) == (verdict, 6.0) and "the cause" in lost.message


def test_a_worker_that_is_killed_costs_one_claim_at_most():
    command = [*DERIVE, "prove", "--file", "-", "--json", "--instances", "200", "--jobs", "1"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        process.stdin.write("".join(json.dumps({"id": count, **EASY}) + "\n" for count in range(20)))
        first = process.stdout.readline()
        [worker] = psutil.Process(process.pid).children()
        worker.kill()
        process.stdin.close()
        lines = list(map(json.loads, [first, *process.stdout]))
    assert [line["id"] for line in lines] == list(range(20))
    assert sum(line["verdict"] != "proved" for line in lines) <= 1


def test_inputs_that_never_end(tmp_path, capsys):
    os.mkfifo(tmp_path / "pipe.tex")
    (tmp_path / "main.tex").write_text(r"\input{other} \input{pipe} \[ x^2 \ge 0 \]")
    (tmp_path / "other.tex").write_text(r"\input{main}")
    main(["check", "--json", "--jobs", "1", str(tmp_path / "main.tex")])
    out, err = capsys.readouterr()
    assert [json.loads(line)["verdict"] for line in out.splitlines()] == ["proved"]
    assert "other.tex:1" in err and "not a regular file" in err


def test_a_full_disk_keeps_the_earlier_output(tmp_path):
    (tmp_path / "one.py").write_text("from derive import Derivation\nDerivation('One').step('step', '1 < 2')")
    (tmp_path / "report.html").write_text("earlier")
    done = subprocess.run(
        [*DERIVE, "report", "one.py", "-o", "report.html"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        preexec_fn=capped("RLIMIT_FSIZE", 1000),
    )
    assert (done.returncode, done.stderr) == (2, "derive: cannot write report.html: File too large\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["one.py", "report.html"]
    assert (tmp_path / "report.html").read_text() == "earlier"
