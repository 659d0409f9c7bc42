"""The plugin in a user's own project."""

import os
import subprocess
import sys
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from derive.derivation import load
from derive.pytest_plugin.items import _runs_all

HEAD = 'from sympy import symbols\nfrom derive import Derivation\nx = symbols("x", real=True)\n'
FILES = {
    "proofs/base.py": HEAD + 'base = Derivation("Base")\ngiven = base.cite("given", x > 2)\n'
    'big = base.step("big", x > 1, by=given)\nfalse = base.step("false", x**2 > x)\n',
    "proofs/more/random.py": "from base import *\nfrom ..base import big\nimport proofs.base\n"
    'more = Derivation("More")\nmore.calc("chain", x).lt(x**2, by=big).lt(x**2 + 1)\n'
    'more.step("blocked", x**2 + 1 > x, by=proofs.base.false)\n',
    "proofs/broken.py": HEAD + 'early = Derivation("Early")\nearly.step("kept", x**2 + 1 > x)\nundefined_name\n',
    "proofs/unrelated.py": "raise SystemExit('never run')\n",
    "notes/loose.py": HEAD + 'print("RUNS")\nloose = Derivation("Loose")\nloose.step("one", x**2 + 1 > x)\n',
}
SUMMARY = "derive: 4 proved, 1 cited, 1 blocked, 1 error, 1 refuted; each proof cross-checked on 7 instances"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    root = tmp_path_factory.mktemp("project")
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    (root / "pytest.ini").write_text("[pytest]\nderive_instances = 7\n")
    return root


def run(project, *arguments):
    command = [sys.executable, "-m", "pytest", "-p", "no:hypothesispytest", *arguments]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, env=os.environ | {"COLUMNS": "200"})
    return done.returncode, done.stdout + done.stderr


def test_each_step_is_an_item_and_failures_point_at_the_proof_file(project):
    status, output = run(project, "--junitxml=out.xml")
    assert status == 1
    assert SUMMARY in output
    assert "proofs/base.py:7: false is refuted" in output
    assert "left:  x**2 = 0" in output or "left:  x**2 = 1" in output
    assert "blocked is blocked: it rests on base.py::base::false" in output
    assert "proofs/broken.py:6: NameError" in output
    assert "checker.py" not in output and "loose" not in output
    names = [case.get("name") for case in ElementTree.parse(project / "out.xml").iter("testcase")]
    assert names == ["given", "big", "false", "kept", "runs to its end", "chain[1]", "chain[2]", "blocked"]
    assert "derive: 0 proved, 0 cited, 1 blocked, 1 error, 1 refuted" in run(project, "--lf")[1]


def test_two_processes_give_the_same_summary(project):
    assert SUMMARY in run(project, "-n", "2")[1]


def test_a_node_id_and_a_named_file(project):
    nodes = "proofs/more/random.py::more::chain[1]", "notes/loose.py"
    status, output = run(project, *nodes, "-s", "--derive-report", "--derive-instances=2")
    assert (status, output.count("RUNS")) == (0, 1)
    assert "citing given: x > 2" in output
    assert "derive: 2 proved, 0 cited; each proof cross-checked on 2 instances" in output


def test_a_bad_option_is_a_usage_error(project):
    status, output = run(project, "--derive-digits=3")
    assert (status, "digits must be" in output) == (4, True)


def test_a_project_without_proofs_imports_nothing_heavy(tmp_path):
    (tmp_path / "test_light.py").write_text(
        "import sys\ndef test_it():\n    assert not {'sympy', 'numpy', 'derive.terms'} & set(sys.modules)\n"
    )
    status, output = run(tmp_path, "test_light.py")
    assert (status, "derive:" in output) == (0, False)


def test_loading_runs_each_file_once_and_keeps_what_came_before_an_error(project):
    proofs = load(project / "proofs")
    given = proofs.steps[0]
    assert [step.name for step in proofs.dependants(given)] == ["big", "chain[1]", "chain"]
    assert [derivation.name for derivation in proofs.derivations] == ["base", "early", "more"]
    assert [error.split("broken.py")[1] for error in proofs.errors] == [
        ":6: NameError: name 'undefined_name' is not defined"
    ]


@pytest.mark.parametrize(
    ("table", "values", "status"),
    [
        ("tool.pytest", "derive_timeout = 10\nderive_instances = 3", 0),
        ("tool.pytest", "derive_timeout = 7.5\nderive_instances = 3\nderive_folders = ['proofs']", 0),
        ("tool.pytest.ini_options", "derive_timeout = '10'\nderive_instances = 3", 0),
        ("tool.pytest", "derive_instances = [3]", 4),
    ],
)
def test_options_in_pyproject(tmp_path, table, values, status):
    if table == "tool.pytest" and pytest.version_tuple < (9,):
        pytest.skip("the table is new in pytest 9")
    (tmp_path / "pyproject.toml").write_text(f"[{table}]\n{values}\n")
    (tmp_path / "one.py").write_text(HEAD + 'Derivation("One").step("step", x**2 + 1 > x)\n')
    found, output = run(tmp_path, "one.py")
    assert found == status and ("derive_instances" if status else "on 3 instances") in output


def test_control_characters_are_written_out(tmp_path):
    (tmp_path / "proofs").mkdir()
    (tmp_path / "proofs" / "one\u202e.py").write_text(
        HEAD + 'Derivation("A\\x1b[2J").step("b\\x9b", x > 0, note="c\\x07")\nraise ValueError("d\\x1b")\n'
    )
    status, output = run(tmp_path, "-vv", "--derive-report")
    assert status == 1 and "b\\x9b is refuted" in output
    assert not set(output) & set("\x1b\x9b\x07\u202e")


@pytest.mark.parametrize(
    ("marks", "early"), [("", True), ("not slow and not gpu", True), ("slow", False), ("not a and b", False)]
)
def test_work_starts_during_collection_unless_marks_may_leave_the_steps_out(marks, early):
    config = SimpleNamespace(getoption={"markexpr": marks}.get, args=["proofs"])
    assert _runs_all(config) is early
