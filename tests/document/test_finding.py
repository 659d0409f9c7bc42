import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.document.finding import read_document
from derive.readers import files
from derive.terms import InputError


def read(text, name="paper.tex", **others):
    texts = {name: text} | {key.replace("_", "."): value for key, value in others.items()}

    def load(path):
        if str(path) not in texts:
            raise InputError("no such file")
        return texts[str(path)]

    return read_document(name, load=load)


def bodies(document):
    return [formula.latex.strip() for formula in document.formulas if not formula.fault]


def test_every_kind_of_delimiter_is_found_at_its_place():
    text = (
        "Let $a$$b$ and \\(c\\), for \\$5.\n\\[ d \\]\n$$e$$\n"
        "\\begin{alignat*}{2}\nf % note $\n\\label{x}\\end{alignat*}$\\text{if $g$}$"
    )
    document = read(text)
    assert [body.split()[0] for body in bodies(document)] == ["a", "b", "c", "d", "e", "f", "\\text{if"]
    assert [formula.display for formula in document.formulas] == [False] * 3 + [True] * 3 + [False]
    aligned = document.formulas[5]
    assert (aligned.labels, aligned.line_at(aligned.latex.index("f"))) == (("x",), 5)
    assert "note" not in aligned.latex and text[aligned.start : aligned.end].endswith("\\label{x}")
    assert (document.formulas[0].before, document.formulas[1].after) == ("Let ", " and ")
    assert not document.problems


def test_what_tex_would_not_typeset_is_left_out():
    document = read(
        r"""\newcommand{\ignore}[1]{}\newcommand{\half}{$1/2$}
        % $a$
        \verb|$b| \url{x%y$} \iffalse $c$ \ifx\a\b\fi $d$ \else $e$ \fi \ignore{$f$}
        \begin{comment} $g$ \end{comment} $h$ \end{document} $i$"""
    )
    assert (bodies(document), document.problems) == (["e", "h"], ())


def test_an_authors_own_delimiters_open_displays():
    document = read(
        r"""\def\be{\begin{equation}} \def\ee{\end{equation}} \newcommand{\eq}[1]{\begin{align}#1\end{align}}
        \newenvironment{sums}{\begin{equation}\begin{split}}{\end{split}\end{equation}}
        \be a \ee \eq{b} \begin{sums} c \end{sums} \be d \end{equation}"""
    )
    assert bodies(document) == ["a", "b", "c", "d"]


def test_comments_and_macros_last_to_the_end_of_their_environment():
    first, second, third = read(
        r"""% derive: let x : real
        \begin{proof}\def\local{1}
        % derive: assume x > 0
        % derive: skip
        \[ a \] \[ b \]
        \end{proof} \[ c \]"""
    ).formulas
    assert [[comment.verb for comment in formula.comments] for formula in (first, second, third)] == [
        ["let", "assume", "skip"],
        ["let", "assume"],
        ["let"],
    ]
    assert (first.definitions, third.definitions) == ((r"\def\local{1}",), ())
    assert [scope.name for scope in first.scopes] == ["proof"]


def test_a_misspelt_comment_is_reported():
    [problem] = read("\n% derive: asume x > 0").problems
    assert problem.line == 2 and "did you mean assume" in problem.message


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("First $a$, then $b is small and $c$ holds.\n\n$d$", ["a", "c", "d"]),
        ("First $a$, then b$ is small and $c$ holds.\n\n$d$", ["a", "c", "d"]),
        ("$\\frac{a}{b$ and $c$\n\n$d$", ["c", "d"]),
        ("$a}$ and $c$", ["c"]),
        ("\\begin{align} a \n\n$c$ \\[ d \\]", ["c", "d"]),
        ("$$ a \n\n$c$", ["c"]),
    ],
)
def test_an_unbalanced_formula_is_located_and_costs_nothing_else(text, kept):
    document = read("\n" + text)
    assert bodies(document) == kept
    assert [problem.line for problem in document.problems] == [2]


def test_inputs_and_local_styles_are_followed():
    document = read(
        "\\documentclass{article}\\usepackage[x]{amsmath,own}\n\\input{one}\n\\input two.tex\n\\include{absent} $c$",
        own_sty="\\def\\own{1} $no$",
        one_tex="% derive: let a : real\n$a$",
        two_tex="$b$\n\\input{paper}",
    )
    assert [(formula.file, formula.line) for formula in document.formulas] == [
        ("one.tex", 2),
        ("two.tex", 1),
        ("paper.tex", 4),
    ]
    assert document.formulas[2].definitions == ("\\def\\own{1}",) and document.formulas[2].comments
    cycle, absent = map(str, document.problems)
    assert cycle.startswith("two.tex:2:") and "cycle" in cycle
    assert absent.startswith("paper.tex:4:") and "no such file" in absent


def test_a_lone_chapter_takes_the_macros_of_its_document(tmp_path):
    main = "\\documentclass{book}\\def\\a{1}\\begin{document}$m$\\input{chapter}\\def\\a{2}\\end{document}"
    (tmp_path / "main.tex").write_text(main)
    (tmp_path / "chapter.tex").write_text("$x$")
    (tmp_path / "other.sty").write_text("\\def\\a{3}")
    document = read_document(tmp_path / "chapter.tex")
    assert [formula.definitions for formula in document.formulas] == [("\\def\\a{1}",)]
    assert "main.tex" in document.notes[0]
    assert read_document(tmp_path / "chapter.tex", tmp_path / "other.sty").formulas[0].definitions == ("\\def\\a{3}",)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_input_that_is_no_regular_file_or_is_too_large_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FILE_BYTES", 100)
    os.mkfifo(tmp_path / "pipe.tex")
    (tmp_path / "large.tex").write_text("x" * 101)
    (tmp_path / "main.tex").write_text("\\documentclass{book}\\input{pipe}\\input{large}$a$")
    document = read_document(tmp_path / "main.tex")
    pipe, large = map(str, document.problems)
    assert "not a regular file" in pipe and "larger than" in large and bodies(document) == ["a"]


def test_markdown_keeps_code_and_prices_out():
    document = read(
        "---\ntitle: $t$\n---\nIt costs $300k or $320k, `$x$`, 5% of $a$ and $`b`$.\n\n```python\n$$c$$\n```\n"
        "<!-- derive: let d : real -->\nso $$\nd\n=\ne\n$$\n\n```math\nf\n```\n> $$\n> g\n> $$\n",
        "notes.md",
    )
    assert bodies(document) == ["a", "b", "d\n=\ne", "f", "g"]
    assert [formula.line for formula in document.formulas] == [4, 4, 10, 16, 19]
    assert [(comment.text, comment.line) for comment in document.formulas[2].comments] == [("d : real", 9)]
    assert not document.problems


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_do_not_matter(tmp_path, encoding, newline):
    text = "Hölder:\n$a × b$\n"
    Path(tmp_path / "a.txt").write_bytes(text.replace("\n", newline).encode(encoding))
    assert files.read_file(tmp_path / "a.txt") == text
    if encoding != "latin-1":
        assert list(files.read_lines(tmp_path / "a.txt")) == text.splitlines(keepends=True)


PIECES = [
    *"${}%\\\n`#[] x",
    "$$",
    "\\[",
    "\\]",
    "\n\n",
    "\\def",
    "\\newenvironment",
    "\\input",
    "\\iffalse",
    "```math\n",
]
PIECES += ["\\begin{align}", "\\end{align}", "\\begin{proof}", "\\end{proof}", "\\section", "<!--", "-->", "\\a"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.sampled_from(["a.tex", "a.md", "a.txt"]))
def test_any_text_is_read_with_true_places(text, name):
    for formula in read(text, name).formulas:
        assert formula.line == text.count("\n", 0, formula.start) + 1
        assert formula.end <= len(text)
