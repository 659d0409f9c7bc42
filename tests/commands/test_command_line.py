"""The command as a process: help, colour, the progress bar, pipes and interrupts."""

import json
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from derive import __version__
from derive.cli import COMMANDS, main

DERIVE = [sys.executable, "-m", "derive"]
LINE = json.dumps({"claim": "1 < 2"}) + "\n"
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and terminals")


def streaming():
    """`derive prove` on standard input, once it has answered a first claim."""
    process = subprocess.Popen(
        [*DERIVE, "prove", "--file", "-", "--json"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        bufsize=1,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdin.write(LINE)
    assert json.loads(process.stdout.readline())["verdict"] == "proved"
    return process, psutil.Process(process.pid).children()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_an_example(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert capsys.readouterr().out.count(f"derive {name}") >= 2


@pytest.mark.parametrize(
    ("words", "status", "text"), [(["--version"], 0, __version__), ([], 2, "COMMAND"), (["proof"], 2, "prove")]
)
def test_without_a_command(words, status, text, capsys):
    with pytest.raises(SystemExit, match=str(status)):
        main(words)
    assert text in "".join(capsys.readouterr())


@posix
def test_an_interrupt_stops_the_workers():
    process, workers = streaming()
    with process:
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read().strip()) == (130, "derive: interrupted")
    assert workers and not any(worker.is_running() for worker in workers)


@posix
def test_a_closed_pipe_ends_it_quietly():
    process, workers = streaming()
    with process:
        process.stdout.close()
        process.stdin.write(LINE)
        assert (process.wait(), process.stderr.read()) == (141, "")
    assert not any(worker.is_running() for worker in workers)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_is_named():
    with open("/dev/full", "w") as full:
        done = subprocess.run([*DERIVE, "prove", "1 < 2"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "derive: No space left on device\n")


def on_a_terminal(code, **environment):
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": "", "FORCE_COLOR": ""} | environment
    command = [sys.executable, "-c", f"import time, derive.report.terminal as t\n{code}"]
    shown = b""
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment) as process:
        os.close(terminal)
        with open(screen, "rb", buffering=0) as reader, suppress(OSError):
            while piece := reader.read(4096):
                shown += piece
    assert process.returncode == 0
    return shown.decode()


@posix
def test_colour_only_where_it_is_wanted():
    code = "t.emit(t.paint('proved'))"
    assert on_a_terminal(code) == "\033[32mproved\033[0m\r\n"
    assert on_a_terminal(code, NO_COLOR="1") == on_a_terminal(code, TERM="dumb") == "proved\r\n"


@posix
def test_the_bar_appears_on_long_work_only():
    assert on_a_terminal("t._BAR_DELAY = 600; list(t.progress('ab', 2, 'letters'))") == ""
    shown = on_a_terminal(
        "t._BAR_DELAY = 0\n"
        "for item in t.progress('ab', 2, 'letters'):\n"
        "    while not (t._bars and t._bars[0].live.is_started): time.sleep(0.01)\n"
        "    t.emit(f'item {item}')"
    )
    assert "letters" in shown and "/2" in shown
    assert "\033[2Kitem a\r\n" in shown and "\033[2Kitem b\r\n" in shown
