"""derive under git, pre-commit and GitHub Actions."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from derive.cli import main

HOOKS = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text("utf-8")


def git(*arguments):
    identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.run(["git", *identity, *arguments], check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    (tmp_path / "work/paper").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "work")
    for name, text in {
        "main.tex": "\\documentclass{article}\\usepackage{own}\\input{macros}\\input{chapter}",
        "other.tex": "\\documentclass{article} \\[ c + c = 2c \\]",
        "own.sty": "\\def\\one{1}",
        "macros.tex": "\\def\\two{2}",
        "chapter.tex": "So \\[ a + \\one a = \\two a \\]",
    }.items():
        Path("paper", name).write_text(text)
    git("init")
    git("add", ".")
    git("commit", "-m", "First")


@pytest.mark.parametrize(("folder", "path"), [(".", "paper/main.tex"), ("paper", "main.tex")])
def test_diff_in_the_hook_of_a_linked_worktree(folder, path, monkeypatch, capsys):
    git("worktree", "add", "../linked")
    monkeypatch.chdir(f"../linked/{folder}")
    monkeypatch.setenv("GIT_DIR", git("rev-parse", "--absolute-git-dir"))
    assert main(["diff", path]) == 0
    Path(path).with_name("macros.tex").write_text("\\def\\two{3}")
    assert main(["diff", path]) == 1
    assert "chapter.tex:1: " in capsys.readouterr().out


def test_diff_with_a_repository_that_is_kept_elsewhere(monkeypatch):
    Path(".git").rename("../kept")
    monkeypatch.setenv("GIT_DIR", "../kept")
    monkeypatch.setenv("GIT_WORK_TREE", ".")
    assert main(["diff", "paper/main.tex"]) == 0


def test_a_refusal_is_given_in_gits_words(monkeypatch, capsys):
    for name, value in {"TEST_ASSUME_DIFFERENT_OWNER": "1", "CONFIG_NOSYSTEM": "1", "CONFIG_GLOBAL": "none"}.items():
        monkeypatch.setenv(f"GIT_{name}", value)
    assert main(["diff", "paper/main.tex"]) == 2
    message = capsys.readouterr().err
    assert "dubious ownership" in message and "safe.directory" in message and "not in a git" not in message


@pytest.mark.parametrize("changed", ["macros.tex", "own.sty", "chapter.tex", "chapter.tex main.tex macros.tex"])
def test_the_hook_checks_each_step_that_a_change_reaches_once(changed, capsys):
    words = re.search(r"entry: derive (check.*)", HOOKS)[1].split()
    assert main([*words, "--json", *(f"paper/{name}" for name in changed.split())]) == 0
    rows = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    assert [(Path(row["file"]).name, row["verdict"]) for row in rows] == [("chapter.tex", "proved")]


def test_the_hook_takes_every_format():
    pattern = re.search(r"files: (.*)", HOOKS)[1]
    names = ["a.tex", "a.sty", "a.cls", "a.md", "a.qmd", "a.Rmd", "a.mdx", "a.py", "a.tex.bak"]
    assert [name for name in names if not re.search(pattern, name)] == ["a.py", "a.tex.bak"]


def test_a_chapter_that_is_named_with_its_root_is_checked_once(capsys):
    assert main(["check", "paper/chapter.tex", "paper/main.tex", "./paper/main.tex"]) == 0
    assert "1 step: 1 proved" in capsys.readouterr().err


@pytest.mark.parametrize("count", [10, 13])
def test_annotations_are_relative_to_the_repository_and_none_is_dropped(count, monkeypatch, capsys):
    monkeypatch.chdir("paper")
    Path("other.tex").write_text("\\documentclass{article}" + "\n\\[ 1 + 1 = 3 \\]\\section{Next}" * count)
    assert main(["check", "other.tex", "--format", "github"]) == 1
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(",title")[0] for line in lines] == [
        f"::error file=paper/other.tex,line={n}" for n in range(2, 12)
    ]
    assert (count == 13) == ("4 more errors" in lines[-1] and "paper/other.tex:14" in lines[-1])
