"""The commands that the reader knows, by what they do. A command that is in none of these tables is refused.

The spellings of the operators that have a theory come from their rows in `terms.operators`.
"""

import re

from derive.terms import OPERATORS as ROWS
from derive.terms import having, inexact, spelling


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _commands(words: str) -> frozenset[str]:
    return frozenset("\\" + word for word in listed(words))


def _word(command: str) -> str:
    return command.removeprefix(r"\operatorname").strip("\\{}")


_NAMED = [
    row
    for row in ROWS.values()
    if row.latex and "letter" not in row.traits and re.fullmatch(r"\\(operatorname\{\w+\}|[A-Za-z]+)", row.latex[0])
]
_APPLIED = [
    row
    for row in _NAMED
    if row.fences == ("(", ")")
    and row.traits.isdisjoint(("binder", "relation", "connective", "named_law", "about_law"))
]
"""The operators that are written as a name before their arguments."""

LETTERS = _commands(" ".join(spelling.LETTERS))
ACCENTS = _commands(" ".join(spelling.ACCENTS))
FONTS = _commands(" ".join(spelling.FONTS))
MARKS = _commands(" ".join(spelling.MARKS))

SYNONYMS = {
    word if len(word) == 1 and not word.isalpha() else "\\" + word: usual
    for usual, words in {
        r"\le": "leq leqslant leqq eqslantless", r"\ge": "geq geqslant geqq eqslantgtr",
        r"\ne": "neq", "<": "lt", ">": "gt",
        ":=": "coloneqq coloneq triangleq doteq defeq Coloneqq", "=:": "eqqcolon eqcolon", ":": "colon vcentcolon",
        r"\preceq": "preccurlyeq", r"\succeq": "succcurlyeq", r"\to": "rightarrow longrightarrow",
        r"\gets": "leftarrow longleftarrow", r"\mapsto": "longmapsto",
        r"\leftrightarrow": "longleftrightarrow", ",": "atop",
        r"\implies": "Rightarrow Longrightarrow therefore", r"\iff": "Leftrightarrow Longleftrightarrow",
        r"\impliedby": "Leftarrow Longleftarrow", r"\lnot": "neg",
        r"\dots": "ldots cdots dotsc dotsb dotsm dotsi dotso hdots", r"\setminus": "backslash smallsetminus",
        r"\emptyset": "varnothing", r"\top": "intercal", r"\perp": "bot", r"\dagger": "dag",
        r"\cdot": "cdotp centerdot",
        "*": "ast star", "'": "prime", "/": "div slash", "|": "vert vrule vline", r"\|": "Vert parallel",
        r"\{": "lbrace", r"\}": "rbrace",
        "[": "lbrack", "]": "rbrack", "(": "lparen", ")": "rparen", "^": "sp", "_": "sb", "\\\\": "cr newline",
        r"\frac": "dfrac tfrac cfrac nicefrac sfrac", r"\binom": "dbinom tbinom",
        r"\hat": "widehat Hat", r"\tilde": "widetilde Tilde", r"\bar": "overline widebar Bar",
        r"\check": "widecheck Check",
        r"\vec": "overrightarrow Vec", r"\mathbf": "boldsymbol bm pmb bold mathbold symbf mathbfit",
        r"\mathbb": "mathds mathbbm Bbb mathbbold", r"\mathsf": "mathsfit", r"\mathscr": "mathpzc EuScript",
        **{rf"\{accent}": accent.title() for accent in ("dot", "ddot", "breve", "acute", "grave")},
        r"\sim": "thicksim", r"\approx": "thickapprox", r"\subseteq": "subseteqq", r"\supseteq": "supseteqq",
        r"\subsetneq": "subsetneqq varsubsetneq", r"\mid": "shortmid", r"\int": "intop smallint", ".": "ldotp",
        r"\propto": "varpropto", r"\nleq": "nleqslant", r"\ngeq": "ngeqslant", r"\bigtimes": "varprod",
        r"\limsup": "varlimsup", r"\liminf": "varliminf", r"\rightsquigarrow": "leadsto", r"\bullet": "sbullet",
        r"\mathrm": "mathup", r"\quad": "qquad hfill", r"\bmod": "mod", r"\operatorname": "operatornamewithlimits",
        r"\text": "textrm textnormal textup textit textbf textsf texttt textsc textsl textmd emph mbox hbox rlap llap",
        **{rf"\{letter}": f"var{letter}" for letter in spelling.LETTERS if letter.istitle()},
    }.items()
    for word in words.split()
} | {other: row.latex[0] for row in _APPLIED for other in row.latex[1:] if "{" not in other}  # fmt: skip
SWITCHES = {
    r"\rm": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\sf": r"\mathsf", r"\tt": r"\mathtt",
    r"\it": r"\mathit",
}  # fmt: skip
SPACES = _commands(", ; : > thinspace medspace thickspace enspace enskip space nobreakspace") | {"\\ ", "~"}
SILENT = _commands(
    "! / negthinspace negmedspace displaystyle textstyle scriptstyle scriptscriptstyle limits nolimits nonumber notag "
    "qedhere qed allowbreak nobreak relax protect xspace mathstrut strut tiny scriptsize footnotesize small normalsize "
    "large Large boldmath middle delimsize numberthis hline centering noindent allowdisplaybreaks "
    "displaylimits hidewidth hfil hss newpage smallskip medskip bigskip negthickspace unboldmath LARGE huge Huge "
    "par normalfont upshape nobreakdash hdashline -"
)
UNSEEN = _commands("label phantom hphantom vphantom raisetag")
"""Each has one argument, which is not printed."""
ASIDES = {r"\tag": "tag", **dict.fromkeys(_commands("intertext shortintertext footnote noalign"), "prose")}
"""Each has one argument, which is text that is printed and is no part of the formula."""
WRAPPERS = _commands(
    "ensuremath boxed mathit mathnormal mathbin mathrel mathord mathopen mathclose mathinner mathpunct mathclap "
    "mathllap mathrlap smash lefteqn shoveleft shoveright substack underbrace overbrace underbracket overbracket "
    "vcenter"
)
"""Each shows its argument as it is."""
SIZES = _commands(" ".join(size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")))
LAYOUTS = listed(
    "aligned align split gathered gather multline multlined equation alignedat alignat eqnarray flalign subarray "
    "displaymath"
)
DISPLAYS = listed(
    "equation align alignat xalignat xxalignat flalign gather multline eqnarray displaymath dmath IEEEeqnarray empheq"
)
"""The environments that open a display, with or without a star."""
MATRICES = listed(
    "matrix pmatrix bmatrix Bmatrix vmatrix Vmatrix smallmatrix psmallmatrix bsmallmatrix array cases dcases rcases"
)

PAIRS = {
    "(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil",
    r"\lvert": r"\rvert", r"\lVert": r"\rVert", r"\llbracket": r"\rrbracket",
}  # fmt: skip
BARS = {"|": (r"\lvert", r"\rvert"), r"\|": (r"\lVert", r"\rVert")}

INEQUALITIES = ("<", ">", r"\le", r"\ge")
ORDERS = {ROWS[op].latex[0].replace(r"\!", ""): op for op in having("relation", "infix")} | {":=": "eq", "=:": "eq"}
CONVERSES = {
    r"\gtrsim": r"\lesssim", r"\succeq": r"\preceq", r"\succ": r"\prec", r"\gg": r"\ll", r"\supset": r"\subset",
    r"\supseteq": r"\subseteq", r"\ni": r"\in", r"\gtrapprox": r"\lessapprox",
}  # fmt: skip
MODES = {
    caption: rf"\overset{{{mode}}}{{\to}}"
    for mode, captions in {"d": "d D \\mathcalD \\mathcalL law dist", "p": "p P \\Pr", "a.s.": "as"}.items()
    for caption in listed(captions)
}
"""The arrows of convergence in distribution, in probability and almost surely, by what is written on them."""
RELATIONS = frozenset((*ORDERS, *CONVERSES, *CONVERSES.values(), r"\overset{d}{=}", *MODES.values())) | _commands(
    "approx sim simeq cong equiv propto to gets mapsto notin subsetneq perp uparrow downarrow nearrow searrow "
    "rightsquigarrow leftrightarrow nleq ngeq nless ngtr nsubseteq nmid rightrightarrows supsetneq nsupseteq nsim "
    "ncong nprec nsucc npreceq nsucceq precsim succsim sqsubseteq sqsupseteq models vdash hookrightarrow "
    "rightharpoonup nrightarrow approxeq eqsim lessgtr gtrless lneq gneq lll ggg "
    "lneqq gneqq lesseqgtr gtreqless curlyeqprec curlyeqsucc precapprox succapprox backsim Subset Supset sqsubset "
    "sqsupset dashv vDash Vdash twoheadrightarrow rightleftharpoons swarrow nwarrow nleftrightarrow nparallel"
)
NEGATIONS = {"=": r"\ne", r"\in": r"\notin", r"\le": r"\nleq", r"\ge": r"\ngeq"}
NEGATIONS = {sign: r"\not" + sign for sign in RELATIONS if "{" not in sign} | NEGATIONS
RELATIONS |= frozenset(NEGATIONS.values())
CONNECTIVES = _commands("implies iff impliedby")
PHRASES = {
    phrase: sign
    for sign, phrases in {
        r"\land": "and", r"\lor": "or", r"\iff": "iff,if and only if", r"\implies": "implies", r"\then": "then",
        r"\hence": "so,thus,hence,therefore,and so,and thus,and hence,and therefore,i.e,that is,or equivalently",
        r"\forall": "for,for all,and all,for every,for each,for any", r"\exists": "for some,there exists,there is",
        r"\if": "if,when,whenever,provided,provided that,as long as", r"\where": "where,with",
        r"\suchthat": "s.t,such that,subject to",
    }.items()
    for phrase in phrases.split(",")
}  # fmt: skip
"""Words that belong to the logic of a formula. Their signs are made up where LaTeX has none."""
LOOSE_OPERATORS = _commands("pm mp cup cap setminus wedge vee oplus ominus sqcup uplus bmod")
"""They have no agreed rank beside + and -."""
TIGHT_OPERATORS = _commands(
    "circ otimes odot oslash bullet diamond circledast boxtimes boxplus boxdot sharp natural square triangle bowtie "
    "ltimes rtimes triangleleft triangleright boxminus sqcap amalg wr bigtriangleup lhd rhd circledcirc"
)
TIMES = frozenset((r"\cdot", r"\times", "*"))

FUNCTIONS = {
    **dict.fromkeys(_commands("cot sec csc coth arcsin arccos lg"), ""),
    **{
        row.latex[0]: row.name
        for row in _APPLIED
        if row.signature == "number -> number" and "average" not in row.traits
    },
}
"""Functions of one number, whose argument needs no brackets."""
EXTREMA = _commands("min max sup inf") | {r"\operatorname{argmin}", r"\operatorname{argmax}"}
INDEXED = {"\\" + sign: rf"\big{sign}" for sign in listed("cup cap sqcup uplus oplus otimes odot times vee wedge")}
"""The signs that also stand before a family, with its index below them."""
BIG_OPERATORS = EXTREMA | _commands("sum prod lim limsup liminf coprod") | frozenset(INDEXED.values())
INTEGRALS = _commands("int iint iiint idotsint oint")
WORDS = frozenset((
    *_commands("det dim ker deg gcd arg Re Im angle hom #"),
    *(rf"\operatorname{{{word}}}" for word in listed("rank span diag sign sgn vec supp conv KL Corr")),
    *(row.latex[0] for row in _APPLIED if row.name != "prob"),
)).difference(FUNCTIONS)  # fmt: skip
"""Operators that take one argument, or a bracketed list."""
EXPECTATION = ROWS["expect"].latex[0]
LETTERS_FOR_MEANS = ("E", r"\mathbf{E}")
OPERATORS = frozenset((*FUNCTIONS, *BIG_OPERATORS, *WORDS, EXPECTATION, r"\Pr", r"\nabla", r"\partial"))
_SYMBOLS = _commands("sum prod nabla partial") | {EXPECTATION}
SPELLED_OUT = {
    **{_word(name): name for name in OPERATORS - _SYMBOLS},
    **{_word(name): row.latex[0] for row in _APPLIED for name in row.latex},
    "E": EXPECTATION,
}
"""The operator that an upright word means."""

CONSTANTS = _commands("infty dots vdots ddots iddots emptyset clubsuit diamondsuit heartsuit spadesuit bigstar")
KNOWN = frozenset().union(
    LETTERS, ACCENTS, FONTS, MARKS, PAIRS, PAIRS.values(), BARS, RELATIONS, CONNECTIVES, LOOSE_OPERATORS,
    TIGHT_OPERATORS, TIMES, OPERATORS, INTEGRALS, CONSTANTS, _commands("mid forall exists lnot land lor quad \\ % #"),
)  # fmt: skip
ORDERS_OF_GROWTH = inexact.ORDERS_OF_GROWTH
EIGENVALUES = {ROWS[op].latex[0].replace("{\\", "{"): op for op in ("lambda_min", "lambda_max")}
INFORMATION = {
    "kl": re.compile(r"(D|\\math(rm|cal|bb)\{D\}|d)_\{KL\}|\\math(rm|sf|tt|bf)\{KL\}"),
    "tv": re.compile(r"(D|\\math(rm|cal)\{[Dd]\}|d|\\delta)_\{TV\}|\\math(rm|sf)\{TV\}"),
    "entropy": re.compile(r"H|\\math(rm|cal|bb|sf)\{H\}"),
}
"""The names that mean these where nothing else is declared under them."""
PROJECTIONS = re.compile(r"\\Pi|P|\\math(cal|rm|sf)\{P\}|\\(operatorname|mathrm)\{[Pp]roj\}")
"""With a convex set as their subscript."""
BARE_NORM = r"\|\cdot\|"
"""The name under which a scope declares that bars with no subscript are any norm."""
AVERAGES = (EXPECTATION, r"\operatorname{Var}", r"\operatorname{Cov}")
OF_MATRICES = (r"\operatorname{Tr}", r"\det", r"\operatorname{rank}")

ENVIRONMENTS = LAYOUTS | DISPLAYS | MATRICES
SECTIONS = _commands("part chapter section subsection subsubsection")
REFERENCES = _commands("ref eqref cref Cref autoref labelcref cite citep citet")
FIXED = frozenset().union(
    SECTIONS - {r"\part"}, REFERENCES, _commands("paragraph item caption footnote label tag left right begin end par"),
    _commands(r"input include usepackage newtheorem newcommand renewcommand def let relax else fi xspace \ "),
    *(_commands(f"{name} {name}* end{name} end{name}*") for name in DISPLAYS),
)  # fmt: skip
"""Commands whose meaning is kept whatever a document defines, since it redefines them only to change their look."""
COMMANDS = frozenset().union(
    KNOWN, SYNONYMS, SWITCHES, SPACES, SILENT, UNSEEN, ASIDES, WRAPPERS, SIZES, FIXED,
    _commands("kern mkern hskip mskip xrightarrow rule eqno"),
    _commands("frac binom sqrt text operatorname mathop over choose not overset underset stackrel hspace"),
)  # fmt: skip
"""All that LaTeX is known to define."""
