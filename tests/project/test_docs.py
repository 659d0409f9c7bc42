"""Every example in the README and in docs/ runs, a page at a time, in an empty folder with a copy of proofs/.

| fence | what happens |
|---|---|
| any language, then `title="PATH"` | the block is saved at PATH |
| `python` | it runs; the blocks of a page share their names, and one with `>>>` is a doctest |
| `console` | each `$ ` line runs in bash, and must print the lines under it; `...` stands for anything |

A command with no lines under it must succeed. A page that saves files under proofs/ gets no copy of that folder.
"""

import doctest
import os
import re
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LOOSELY = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_page(page):
    text = page.read_text("utf-8")
    if 'title="proofs/' not in text:
        shutil.copytree(ROOT / "proofs", "proofs")
    names = {"__name__": "example"}
    for block in MarkdownIt().parse(text):
        if block.type != "fence":
            continue
        line = block.map[0] + 1
        if saved := re.search(r'title="(.+?)"', block.info):
            Path(saved[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(saved[1]).write_text(block.content, "utf-8")
        elif block.info == "python" and block.content.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(block.content, names, page.name, str(page), line)
            assert not doctest.DocTestRunner(optionflags=LOOSELY).run(example, clear_globs=False).failed
            names = example.globs
        elif block.info == "python":
            exec(compile("\n" * line + block.content, page, "exec"), names)
        elif block.info == "console":
            for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block.content, re.MULTILINE):
                run_command(command, shown, f"{page.name}:{line}")


def run_command(command, shown, place):
    environment = {name: value for name, value in os.environ.items() if not re.match("PYTEST_|FORCE_COLOR|CI$", name)}
    environment["PATH"] = sysconfig.get_path("scripts") + os.pathsep + environment["PATH"]
    done = subprocess.run(
        ["bash", "-c", command],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
    )
    agrees = doctest.OutputChecker().check_output(shown, done.stdout, LOOSELY) if shown.strip() else not done.returncode
    assert agrees and "Traceback" not in done.stdout, f"{place}: `{command}` exited {done.returncode}:\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page)


@pytest.mark.parametrize(
    "block", ["console\n$ echo one\ntwo", "console\n$ false", "python\nassert 1 > 2", "python\n>>> 1 + 1\n3"]
)
def test_a_wrong_example_fails(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("page.md").write_text(f"```{block}\n```\n")
    with pytest.raises(AssertionError):
        run_page(Path("page.md"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    inline = [
        child for block in MarkdownIt("js-default").parse(page.read_text("utf-8")) for child in block.children or ()
    ]
    targets = [token.attrs.get("href") or token.attrs.get("src") for token in inline if token.attrs]
    local = [target.partition("#")[0] for target in targets if "://" not in target]
    assert [target for target in local if not (page.parent / target).exists()] == []
