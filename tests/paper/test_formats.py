"""Markdown's dialects, notebooks, folders, archives and standard input."""

import gzip
import io
import json
import os
import tarfile
import zipfile
from pathlib import Path

import pytest

from derive.cli import main
from derive.paper.source import archives
from derive.paper.source.finding import read_document
from derive.readers import files
from derive.terms import InputError

PAPER = {
    "main.tex": "\\documentclass{article}\\usepackage{own}\n\\begin{document}\\input{parts/one}\\end{document}",
    "own.sty": "\\def\\two{2}",
    "parts/one.tex": "So\n\\[ a + a = \\two a \\]",
    "figure.tex": "\\documentclass{standalone}\\begin{document}$f$\\end{document}",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text, name="notes.md"):
    Path(name).write_text(text, "utf-8")
    return read_document(name)


def displays(document):
    return [
        (each.line_at(len(each.latex) - len(each.latex.lstrip())), " ".join(each.latex.split()))
        for each in document.formulas
        if each.display
    ]


def zipped(contents):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in contents.items():
            archive.writestr(name, text)
    return data.getvalue()


def tarred(contents, links=()):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, text in contents.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, target
            archive.addfile(member)
    return data.getvalue()


def pipe(monkeypatch, data):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("1. $$a = b$$", [(1, "a = b")]),
        ("$$\na\n> b\n- c\n# d\n$$", [(2, "a > b - c # d")]),
        ("> $$\n> a\n> > b\n> $$", [(2, "a > b")]),
        ("So $$ a\n> b $$ holds.", [(1, "a > b")]),
        ("\\begin{align}\na\n> b\n\\end{align}", [(2, "a > b")]),
        ("\\begin{aligned}\na = b\n\\end{aligned}", [(1, r"\begin{aligned} a = b \end{aligned}")]),
        (":::{math}\n:label: one\na = b\n:::", [(3, "a = b")]),
        ("```{math} a = b\n```", [(1, "a = b")]),
        ("````{prf:proof}\n```{math}\na = b\n```\n```python\n$$no$$\n```\n````", [(3, "a = b")]),
        ("```ad-note\ntitle: One\n$$\na = b\n$$\n```", [(4, "a = b")]),
        ("```{=latex}\n\\[ a = b \\]\n```", [(2, "a = b")]),
        ("```{r}\n$$no$$\n```\n```{code-cell} python\n$$no$$\n```", []),
        ("% $$no$$\n```{math}\na\n```", [(3, "a")]),
        ("%%\n$$no$$\n%%\n\n$$a = b$$", [(5, "a = b")]),
    ],
)
def test_a_display_is_found_where_its_renderer_sets_it(text, found):
    document = read(text)
    assert (displays(document), document.problems) == (found, ())


@pytest.mark.parametrize("text", ["$$a$$ {#one}", "$$\na\n$$ (one)", "```{math}\n:label: one\na\n```"])
def test_a_display_has_its_label(text):
    [formula] = read(text).formulas
    assert (formula.display, formula.labels, formula.after.strip()) == (True, ("one",), "")


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("````{prf:lemma} Descent\n:label: one\n$a$\n````\n$b$", ("one",)),
        (":::{prf:lemma} Descent\n:label: one\n$a$\n:::\n$b$", ("one",)),
        ('::: {#lem-one name="Descent"}\n$a$\n:::\n$b$', ("lem-one",)),
        ("> [!lemma]- Descent\n> $a$\n\n$b$", ()),
        ("```ad-lemma\ntitle: Descent\n$a$\n```\n$b$", ()),
    ],
)
def test_a_box_is_a_scope(text, labels):
    inside, outside = read(text).formulas
    assert [(scope.kind, scope.title, scope.labels) for scope in inside.scopes] == [("lemma", "Descent", labels)]
    assert not outside.scopes


@pytest.mark.parametrize(
    "head", ["---\nheader-includes:\n  - \\newcommand{\\two}{2}\n---", "$\\newcommand{\\two}{2}$", "\\def\\two{2}"]
)
def test_markdown_may_define_macros(head):
    [formula] = read(head + "\n\n$$\\two = {math}$$").formulas
    assert formula.definitions == ("\\def\\two{2}",)


@pytest.mark.parametrize("text", ["{{< include _proof.qmd >}}", "```{include} proof.md\n```"])
def test_a_file_that_markdown_includes_gets_a_warning(text):
    assert [problem.line for problem in read("\n" + text).problems] == [2]


def notebook(*cells):
    listed = [{"cell_type": kind, "metadata": {}, "source": text.splitlines(True)} for kind, text in cells]
    return {"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


CELLS = notebook(
    ("markdown", "```\nopen"), ("code", "'$$no$$'"), ("markdown", "So\n$$\na = b\n$$"), ("code", "%%latex\n\\[c\\]")
)


def test_a_notebook_is_read_at_the_lines_of_its_file():
    text = json.dumps(CELLS, indent=1)
    document = read(text, "a.ipynb")
    assert [latex for _, latex in displays(document)] == ["a = b", "c"] and not document.notes
    assert all(latex in text.split("\n")[line - 1] for line, latex in displays(document))


def test_a_notebook_on_one_line_is_read_with_a_note():
    document = read(json.dumps(CELLS), "a.ipynb")
    assert len(displays(document)) == 2 and "lines are counted" in document.notes[0]


@pytest.mark.parametrize(
    "text", ["", "{", "[]", "{}", '{"nbformat": 4}', '{"nbformat": 9}', '{"nbformat": 4, "cells": [1]}']
)
def test_a_broken_notebook_is_refused(text):
    with pytest.raises(InputError, match="a.ipynb: is not a valid notebook"):
        read(text, "a.ipynb")


def test_a_cell_of_an_unknown_type_is_not_passed_over():
    cells = '[{"cell_type": "Markdown", "metadata": {}, "source": "$$1 = 2$$"}]'
    with pytest.raises(InputError, match="cell 1 has the type 'Markdown'"):
        read(f'{{"nbformat": 4, "nbformat_minor": 4, "metadata": {{}}, "cells": {cells}}}', "a.ipynb")


@pytest.mark.parametrize("name", ["paper", "paper.zip", "paper.tar.gz", "2401.00001v2", "paper.zip/main.tex", "-"])
def test_the_root_is_found_and_nothing_is_written(name, monkeypatch, capsys):
    for file, text in PAPER.items():
        Path("paper", file).parent.mkdir(exist_ok=True)
        Path("paper", file).write_text(text)
    Path("paper.zip").write_bytes(zipped(PAPER))
    Path("paper.tar.gz").write_bytes(tarred({f"./top/{file}": text for file, text in PAPER.items()}))
    Path("2401.00001v2").write_bytes(tarred(PAPER))
    pipe(monkeypatch, zipped(PAPER))
    before = sorted(Path().rglob("*"))
    [formula] = read_document(name).formulas
    assert formula.file.endswith(os.path.join("parts", "one.tex")) and formula.definitions == ("\\def\\two{2}",)
    assert sorted(Path().rglob("*")) == before


def test_an_archive_is_checked_and_is_never_overwritten(capsys):
    Path("paper.zip").write_bytes(zipped(PAPER))
    assert main(["check", "paper.zip", "--strict", "--jobs", "1"]) == 0
    assert main(["check", "paper.zip", "--html", "paper.zip"]) == 2
    assert main(["diff", "paper.zip"]) == 2


@pytest.mark.parametrize(
    "data",
    [b"\\section{A} % $$no$$\n\\[ a \\]", b"`$$no$$`\n$$ a $$", gzip.compress(b"\\documentclass{book}\n\\[ a \\]")],
    # The bytes cannot be the name: gzip writes the time into them, and each worker must collect the same names.
    ids=["latex", "markdown", "gzip"],
)
def test_standard_input_is_told_by_its_content(data, monkeypatch):
    pipe(monkeypatch, data)
    assert displays(read_document("-")) == [(2, "a")]


def test_several_roots_are_named():
    Path("two.zip").write_bytes(zipped({"a.tex": PAPER["main.tex"], "b.tex": PAPER["main.tex"]}))
    with pytest.raises(InputError, match="name one of two.zip.a.tex, two.zip.b.tex"):
        read_document("two.zip")
    Path("two.zip").write_bytes(zipped(PAPER | {"reply.tex": PAPER["main.tex"]}))
    assert "and not two.zip" in read_document("two.zip").notes[0]


@pytest.mark.parametrize("name", ["../secret", "link", "/secret"])
def test_an_archive_reads_nothing_beside_it(name):
    Path("secret.tex").write_text("$s$")
    contents = {"main.tex": f"\\documentclass{{book}}\\input{{{name}}}", "../secret.tex": "$t$", "/secret.tex": "$u$"}
    Path("a.tgz").write_bytes(tarred(contents, [("link.tex", os.path.abspath("secret.tex"))]))
    document = read_document("a.tgz")
    assert (document.formulas, len(document.problems), Path("secret.tex").read_text()) == ((), 1, "$s$")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({f"{count}.tex": "x" * 900 for count in range(3)}), "MB of text"),
        (zipped({f"{count}.png": "" for count in range(9)}), "more than 5 files"),
        (tarred({"a.png": "x" * 90_000}), "unpacks to more than"),
        (gzip.compress(b"x" * 1500), "larger than"),
        (zipped(PAPER)[:-30], "damaged"),
        (tarred(PAPER)[:-60], "damaged"),
        (zipped({"a.png": ""}), "holds no LaTeX"),
    ],
    ids=range(7),
)
def test_an_archive_obeys_the_limits(data, cause, monkeypatch):
    monkeypatch.setattr(files, "FILE_BYTES", 1000)
    monkeypatch.setattr(archives, "MEMBERS", 5)
    monkeypatch.setattr(archives, "UNPACKED_BYTES", 50_000)
    Path("source").write_bytes(data)
    with pytest.raises(InputError, match=cause):
        read_document("source")


@pytest.mark.parametrize(
    ("name", "data", "said"),
    [("a.docx", zipped(PAPER), "Word"), ("a.typ", b"$a$", "Typst"), ("a.RST", b"", "reStr"), ("a", b"%PDF-1.5", "PDF")],
    ids=range(4),
)
def test_another_format_is_refused_by_name(name, data, said, capsys):
    Path(name).write_bytes(data)
    assert main(["check", name]) == 2 and said in capsys.readouterr().err
