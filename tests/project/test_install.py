"""Installed outside the checkout, from a wheel and from a git URL, the package checks a user's own proofs."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
PROOF = """
from sympy import sqrt, symbols
from derive import Derivation

a, b = symbols("a b", nonnegative=True)
means = Derivation("The two means")
bound = means.step("AM-GM", sqrt(a * b) <= (a + b) / 2)
means.constant("mean", (a + b) / 2, by=bound)
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with a git repository of the package, and an empty virtual environment."""
    home = tmp_path_factory.mktemp("install")
    shutil.copytree(ROOT / "derive", home / "source/derive", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, home / "source")
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.org")
    for words in (("init",), ("add", "."), (*author, "commit", "-m", "Start")):
        run("git", *words, cwd=home / "source")
    run(sys.executable, "-m", "venv", "venv", cwd=home)
    return home


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_checks_a_users_proofs(home, origin, tmp_path):
    scripts = home / "venv/bin"
    run(scripts / "pip", "uninstall", "-y", "derive", cwd=home)
    package = f"git+{(home / 'source').as_uri()}"
    if origin == "wheel":
        run(scripts / "pip", "wheel", "--no-deps", "-w", "dist", "./source", cwd=home)
        [package] = home.glob("dist/*.whl")
    run(scripts / "pip", "install", package, cwd=home)
    assert list(home.glob("venv/lib/*/site-packages/derive/py.typed"))

    (tmp_path / "proofs").mkdir()
    (tmp_path / "proofs/means.py").write_text(PROOF)
    (tmp_path / "paper.md").write_text("$$(x + y)^2 \\le 2x^2 + 2y^2$$\n")
    assert "2 passed" in run(scripts / "pytest", "proofs/", cwd=tmp_path)
    assert r"\newcommand{\mean}" in run(scripts / "derive", "latex", cwd=tmp_path)
    assert "proved" in run(scripts / "derive", "check", "--strict", "--json", "paper.md", cwd=tmp_path)
    run(scripts / "derive", "report", "-o", "report.html", cwd=tmp_path)
    assert "<msqrt>" in (tmp_path / "report.html").read_text("utf-8")
