"""Running text is read as TeX would expand it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from derive.paper.source.finding import read_document
from derive.paper.source.macros import macros_of
from derive.readers.latex.tex.typesetting import typeset
from derive.terms import InputError


def read(text, **others):
    texts = {"paper.tex": text} | {key.replace("_", "."): value for key, value in others.items()}

    def load(path):
        if str(path) not in texts:
            raise InputError("no such file")
        return texts[str(path)]

    return read_document("paper.tex", load=load)


def printed(document):
    """Each formula as the page shows it, read with the definitions that it carries."""
    return ["".join(token.text for token in typeset(f.latex, macros_of(f.definitions))) for f in document.formulas]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (r"\def\bal#1\eal{\begin{align}#1\end{align}} \bal a=b \eal \bal c \eal", ["a=b", "c"]),
        (r"\newenvironment{t}{\let\displaystyle\textstyle\align}{\endalign}\begin{t}a\end{t}$b$", ["a", "b"]),
        (r"\newenvironment{t}{\csname align*\endcsname}{\csname endalign*\endcsname}\begin{t}a\end{t}", ["a"]),
        (r"\NewEnviron{e}[1]{\[#1\BODY\]}\begin{e}{2}a\end{e}", ["2a"]),
        (r"\NewEnviron{hide}{}\begin{hide}$a$\begin{hide}\end{hide}$b$\end{hide}$c$", ["c"]),
        (r"\NewDocumentEnvironment{e}{O{1}}{\[}{+#1\]}\begin{e}[2]a\end{e}", ["a+2"]),
        (r"\newenvironment{m}{\left(}{\right)}$\begin{m}a\end{m}$", ["(a)"]),
        (r"\def\next{\end{equation}\begin{equation}}\begin{equation}a\next b\end{equation}", ["a", "b"]),
        (r"\def\x{a}{\def\x{b}$\x$}$\x$\begingroup\gdef\x{c}\endgroup$\x$", ["b", "a", "c"]),
        (r"\def\x{a}{\def\y{b}\global\let\x\y}$\x$ $\def\x{c}\x$ $\x$", ["b", "c", "b"]),
        (r"\def\x{a}\edef\y{\x\noexpand\x}\def\x{b}$\y$", ["ab"]),
        (r"\let\old\phi\let\phi\varphi\let\varphi\old$\phi\varphi$", [r"\varphi\phi"]),
        (r"\newif\iflong\longtrue\iflong$a$\else$b$\fi\longfalse\iflong$c$\ifx aa\fi\else$d$\fi", ["a", "d"]),
        (r"\newif\iftwo\iftwo\begin{multline}\else\[\fi a\iftwo\\\fi=b\iftwo\end{multline}\else\]\fi", ["a=b"]),
        (r"\def\v{2}\ifnum\v>1 $a$\fi\ifcase\v$b$\or$c$\or$d$\else$e$\fi\unless\ifdefined\v$f$\fi", ["a", "d"]),
        (r"\newtoggle{t}\toggletrue{t}\iftoggle{t}{$a$}{$b$}\ifthenelse{\equal{x}{y}}{$c$}{$d$}", ["a", "d"]),
        (r"\def\x{\ifmmode a\else$b$\fi}\x $\x$", ["b", "a"]),
        (
            r"\def\a#1{\ifx\a#1\else\expandafter\def\csname c#1\endcsname{#1#1}\expandafter\a\fi}\a AB\a$\cB$",
            ["BB"],
        ),
        (r"\foreach\x in{A,...,C}{\expandafter\xdef\csname b\x\endcsname{\noexpand\hat\x}}$\bB$", [r"\hat{B}"]),
        (r"\def\f{\@ifstar{a}{\@ifnextchar[bc}}$\f*\f[1]\f$", ["ab[1]c"]),
        (
            r"\NewDocumentCommand\f{s o e{_^} d()}{\IfBooleanT{#1}s\IfValueT{#2}{#2}#3#4#5}$\f*^b_a((c))$",
            ["sab(c)"],
        ),
        (r"\DeclarePairedDelimiterX\p[1](){\def\given{\mid}#1}\def\given{}$\p*{a\given b}\given$", [r"(a\midb)"]),
        (r"\newcommandx\f[3][usedefault, addprefix=\global, 1=a, 2=b]{#1#2#3}$\f c\f[][d]e$", ["abcade"]),
        (r"\newcommandtwoopt\f[2][a][b]{#1#2}$\f\f[c]$", ["abcb"]),
        (r"\newglossaryentry{k}{name={\ensuremath{\eta}},description={$no$}}$\gls{k}$", [r"\eta"]),
        (r"\added{$a$}\deleted{$b$}\replaced{$c$}{$d$}\todo{$e$}\DIFdel{$f$}", ["a", "c"]),
        (
            r"\excludecomment{old}\begin{old}$a$\end{old}\newenvironment{o}{\comment}{\endcomment}\begin{o}$b$\end{o}$c$",
            ["c"],
        ),
        (r"\resizebox{1cm}{!}{$a$}\[\scalebox{0.9}{$b=c$}\]\begin{tabular}{>{$}c<{$}}\end{tabular}", ["a", "b=c"]),
        (r"\def\({\left(}\def\){\right)}$\(a\)$", ["(a)"]),
    ],
)
def test_the_formulas_are_those_that_tex_sets(text, found):
    document = read(text)
    assert (printed(document), document.problems) == (found, ())


def test_the_body_of_an_environment_keeps_its_lines():
    [formula] = read("\\NewEnviron{e}{\\begin{align}\\BODY\\end{align}}\n\\begin{e}\nx % y\n\\\\ y\n\\end{e}").formulas
    assert [formula.line_at(formula.latex.index(letter)) for letter in "xy"] == [3, 4]


def test_a_style_file_gives_its_macros_but_does_not_rebuild_latex():
    style = r"""\newif\if@b\DeclareOption{bold}{\@btrue}\ProcessOptions \if@b\def\x{b}\else\def\x{a}\fi
    \def\eqnarray{$$\halign}\def\bar#1{\@internal{#1}}\def\maketitle{\@title $\dagger$}"""
    document = read(r"\usepackage[bold]{own}\maketitle\begin{eqnarray}\bar\x\end{eqnarray}", own_sty=style)
    assert printed(document) == [r"\bar{b}"]


def test_the_prose_has_the_macros_expanded_and_goes_on_through_a_wrapper():
    text = r"\def\cvx{convex\xspace}\newenvironment{e}{\small\[}{\]}$f$ is \cvx and \begin{e}a\end{e} where"
    first, second = read(text).formulas
    assert (first.after.split()[:3], second.after.strip(), second.scopes) == (["is", "convex", "and"], "where", ())


def test_a_comment_counts_only_where_its_text_is_set():
    text = "\\def\\keep#1{#1}\\def\\drop#1{}\\keep{% derive: let a : real\n}\\drop{% derive: skip\n}"
    [formula] = read(text + "\\iffalse % derive: assume a > 0\n\\fi \\[ a \\]").formulas
    assert [comment.verb for comment in formula.comments] == ["let"]


@pytest.mark.parametrize(
    ("text", "scope"),
    [
        (r"\newtheorem{x}[thm]{Key Lemma}\begin{x}[Descent]\label{a}$f$\end{x}", ("lemma", "Descent", ("a",))),
        (r"\declaretheorem[name=Assumption]{x}\begin{x}[name=S,label=a]$f$\end{x}", ("assumption", "S", ("a",))),
        (r"\newtheorem*{x}{Ansatz}\def\l#1{\label{x:#1}}\begin{x}$f$\l{a}\end{x}", ("statement", "", ("x:a",))),
        (r"\newenvironment{x}{\begin{theorem}}{\end{theorem}}\begin{x}$f$\end{x}", ("theorem", "", ())),
        (r"\newenvironment{pf}[1][]{\bf#1}{$\Box$}\begin{pf}[Of \ref{a}]$f$\end{pf}", ("proof", r"Of \ref{a}", ())),
        (r"\begin{algorithm}[t]\caption{A}\label{a}$f$\end{algorithm}", ("algorithm", "", ("a",))),
        (r"\section*{Notation}\label{a}$f$", ("", "Notation", ("a",))),
    ],
)
def test_a_scope_has_its_kind_title_and_labels(text, scope):
    [formula] = read(text).formulas
    assert (formula.scopes[-1].kind, formula.scopes[-1].title, formula.scopes[-1].labels) == scope


def test_a_restated_theorem_points_to_its_first_statement():
    document = read(r"\begin{restatable}[Main]{theorem}{main}$a$\end{restatable}\main*\begin{proof}$b$\end{proof}")
    assert [(scope.kind, scope.restates) for scope in document.scopes] == [("theorem", 0), ("theorem", 1), ("proof", 0)]


def test_an_unknown_macro_is_reported_once_with_its_cost():
    [problem] = read("\\def\\m{\\foo}\n\\[ a = \\m = b = c \\]\n\\[ \\foo = d \\]").problems
    assert problem.line == 2 and r"\foo is not defined, which leaves 3 steps unread" in problem.message
    assert r"\providecommand{\foo}" in problem.message


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\\be\n(a+b)^2 = a^2\n\\ee", r"if \be opens one"),
        ("\\begin{unknown}\na + b = c\n\\end{unknown}", "looks like mathematics"),
        ("\n\\[ a \\unknown b \\]", "may hide a relation"),
        ("\n\\ifwide \\[ a \\] \\else \\[ b \\] \\fi", "reads both branches"),
        ("\n\\[ a \\ifwide + 1 \\fi \\]", "cannot tell"),
        ("\n\\[ \\input{equation} \\]", "may hold a relation"),
        ("\\def\\a{\\a}\n\\[ \\a \\]", "never stops"),
        ("\n\\iffalse $a$", r"has no \fi"),
    ],
)
def test_what_may_have_been_missed_gets_a_warning(text, said):
    [problem] = read(text).problems
    assert problem.line == 2 and said in problem.message


def test_options_and_keys_are_no_mathematics():
    assert not read("\\includegraphics[width=2cm]{a^b}\\foo[a=b]\n\\ref{a^2=b} so n = 5, r\\^ole").problems


def test_a_file_that_a_conditional_leaves_out_is_named():
    document = read(r"\newbool{long}\ifbool{long}{\input{more}}{}", more_tex="$a$")
    assert not document.formulas and "leaves out more" in document.notes[0]


PIECES = r"""\def \edef \let \a \a \b #1 # { { } } [ ] $ $$ \[ \]
\csname \endcsname \expandafter \noexpand \ifx \ifnum 1 \else
\fi \ifcase \or \newcommand \NewEnviron \NewDocumentCommand \newenvironment {e} \BODY \begin \end {align} \foreach in
\ifthenelse \string \verb \input \label \section \newtheorem \ensuremath \global \usepackage \@for \comment \if o"""


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " ", "\n", "\n\n"]), max_size=30).map(" ".join))
def test_any_text_gives_a_result_or_a_located_message(text):
    document = read(text)
    assert all(1 <= each.line <= text.count("\n") + 1 for each in (*document.problems, *document.formulas))
    for formula in document.formulas:
        typeset(formula.latex, macros_of(formula.definitions))


def test_a_macro_that_depends_on_an_undecided_conditional_is_not_guessed():
    unclear, clear = printed(read(r"\ifwide\def\x{a}\def\y{c}\else\def\x{b}\def\y{c}\fi $\x$ $\y$"))
    assert "two definitions" in unclear and clear == "c"
