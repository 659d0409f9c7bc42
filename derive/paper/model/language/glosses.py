r"""Words that say of a symbol what a formula would: "$a$ minimises $f$", "$X$ has mean $\mu$", "a unit vector $u$".

Each row of the table is a phrase and its formula. A phrase must be the whole of what is said: one that goes on, as in
"minimises $f$ locally" or "has mean $\mu$ given $Y$", says something else and gives nothing.
"""

import re
from collections.abc import Callable, Iterator

from derive.paper.model.language.descriptions import Gloss
from derive.paper.model.language.sentences import FORMULA, Sentence
from derive.paper.model.trees import SyntaxTree, heads
from derive.readers.latex import Node, parse
from derive.readers.latex.syntax.grammar import OF_FAMILIES
from derive.readers.latex.syntax.nodes import NOTHING, bracket_in, is_dots, is_plain, items, key, occurs, over
from derive.readers.latex.vocabulary import INEQUALITIES

_PARTS = {
    "SUBJECT": r"\$S",
    "ONE": r"\$(?P<one>\d+)",
    "TWO": r"\$(?P<two>\d+)",
    "IS": r"(?:(?:, )?(?:which |that )?(?:is|are|be|being|denotes?) |, )",
    "THE": r"(?:(?:an?|the|any|some|its) )",
    "HAS": r"(?:(?:[^$]|\$\d+(?= - )|(?<=in )\$\d+(?= with )){0,80} )??(?:has|have|having|with) "
    r"(?:(?:(?:values in|mean|variance|support) \$\d+|zero mean|mean zero) (?:, and |, |and ))*",
    "BEST": r"(?:unique )?(?:global )?(?P<extreme>min|max)imi[sz]er",
    "MORE": r"(?= (?:with|such that|satisfying|that|in) )",
    "END": r"(?= (?:$|[,;:)]|(?:and|then|so|where|which|for all|for every|for each|almost surely|we) ))",
}
_ADJECTIVES = (
    r"(?:(?:an?|any|the|all|,|and|independent|i\.i\.d|iid|random|real|fixed|arbitrary|gaussian|normal|zero-mean) )*"
)
_SAMPLES = r"(?: (?:random )?(?:variables?|vectors?|signs?|noise))?"
_OF_FUNCTIONS = (
    r"(?:(?:an?|and|,|\$\d+ -|twice|continuously|differentiable|continuous|smooth|lipschitz|strongly|strictly|convex|"
    r"concave|closed|proper|function) )+"
)
_CENTRED = r"(?:zero-mean|mean-zero|cent(?:er|r)ed)"
_STOCHASTIC = (
    r"SUBJECT IS THE (?:row-|row |doubly )?stochastic matrix(?: END|(?= whose ))",
    r"(?<!column )(?:row-)?stochastic matrix SUBJECT",
)
DIFFERENCES = r"\mathrm{differences}"
"""Of a function of several variables: the most by which one of them can change it."""
_BOUNDED_DIFFERENCES = rf"{DIFFERENCES}(\S) \le \A"
_ROWS = {
    _BOUNDED_DIFFERENCES: (
        r"SUBJECT (?:HAS|(?:satisfy|satisfies|satisfying) )(?:the )?bounded[- ]differences?"
        r"(?: (?:property|condition|assumption))? with (?:(?:the )?(?:constants?|bounds?|parameters?) )?ONE END",
    ),
    r"\S = \BEST": (
        r"SUBJECT (?:IS THE? BEST of|(?:that |which |to )?(?P<verb>min|max)imi[sz]es?) ONE(?: (?:over|on) TWO)? END",
        r"SUBJECT IS THE? BEST over TWO of ONE END",
        r"THE BEST SUBJECT of ONE(?: (?:over|on) TWO)? END",
        r"ONE(?: ,)? (?:whose|with|has|has an?|with an?|denote its) BEST(?: is| by)? SUBJECT END",
        rf"ONE IS {_OF_FUNCTIONS}(?:with|has) THE? (?:BEST|(?:a )?(?P<verb>min|max)imum (?:attained )?at) SUBJECT END",
    ),
    r"\mathbb{E}[\S] = \A": (
        r"SUBJECT HAS (?:mean|expectation|expected value) ONE END",
        r"SUBJECT IS THE unbiased (?:estimate|estimator) (?:of|for) ONE END",
    ),
    r"\mathbb{E}[\S] = 0": (
        r"SUBJECT HAS (?:mean zero|zero mean|expectation zero) END",
        rf"SUBJECT IS {_ADJECTIVES}{_CENTRED}(?: gaussian)?{_SAMPLES}(?: END|(?= with ))",
        rf"{_CENTRED} (?:random variables?|random vectors?|noise) SUBJECT",
    ),
    r"\operatorname{Var}(\S) = \A": (r"SUBJECT HAS variance ONE END",),
    r"\operatorname{Var}(\S) \le \A": (r"SUBJECT HAS variances? (?:at most|bounded by) ONE END",),
    r"\mathbb{E}[(\S - \mathbb{E}[\S]) (\S - \mathbb{E}[\S])^\top] = \A": (
        r"SUBJECT HAS covariance(?: matrix)? ONE END",
    ),
    r"\S \sim \A": (
        r"SUBJECT (?:has|have|follows?) (?:THE ONE (?:distribution|law))(?: END|(?= with ))",
        r"SUBJECT (?:has|have) (?:the )?(?:distribution|law) ONE END",
        rf"SUBJECT IS {_ADJECTIVES}(?:distributed as|distributed according to|drawn from|sampled from) ONE END",
    ),
    r"\|\S\| = 1": (rf"SUBJECT IS {_ADJECTIVES}unit vectors?(?: END|MORE)", r"unit vectors? SUBJECT"),
    r"\|\S\|_1 = \mathbf{1}^\top \S = 1": (
        rf"SUBJECT IS {_ADJECTIVES}(?:two )?probability vectors?(?: END|MORE)",
        r"probability vectors? SUBJECT",
        r"SUBJECT (?:is|are|be|lies?|belongs?) (?:in|on|to) the (?:probability|standard) simplex END",
    ),
    r"\det(\S) \ne 0": (
        rf"SUBJECT IS {_ADJECTIVES}(?:square )?(?:invertible|non-?singular)(?: matrix| matrices)?(?: END|MORE)",
        r"(?:invertible|non-?singular) (?:matrix|matrices) SUBJECT",
    ),
    r"\|\S \POINT\|_\infty \le \|\POINT\|_\infty": _STOCHASTIC,
    r"\S \mathbf{1} = \mathbf{1}": _STOCHASTIC,
    r"\operatorname{supp}(\S) \subseteq \A": (
        r"SUBJECT (?:HAS support|(?:(?:is|be) )?supported on|(?:vanishes|is zero) (?:outside|off)(?: of)?) ONE"
        r"(?: END|(?= (?:with|of size) ))",
    ),
    r"\S = \operatorname{supp}(\A)": (r"SUBJECT IS the support of ONE END",),
    r"\det(\S^\top \S) > 0": (r"SUBJECT (?:HAS|(?:is|be) of )full column rank END",),
    r"\det(\S \S^\top) > 0": (r"SUBJECT (?:HAS|(?:is|be) of )full row rank END",),
    r"\S = \det(\A)": (r"SUBJECT IS the determinant of ONE END",),
    r"|\S| = \A": (
        r"SUBJECT (?:IS THE (?:sub)?set of |HAS)cardinality ONE END",
        r"SUBJECT IS THE (?:sub)?set of size ONE END",
    ),
    r"\S = \operatorname{rank}(\A)": (r"SUBJECT IS the rank of ONE END",),
    r"\operatorname{rank}(\S) = \A": (r"SUBJECT (?:HAS|is of |be of )rank ONE END",),
    r"\operatorname{rank}(\S) \le \A": (r"SUBJECT (?:HAS|is of |be of )rank at most ONE END",),
    r"\langle \S, \A \rangle = 0": (r"SUBJECT IS (?:orthogonal|perpendicular) to ONE END",),
    r"\S(\POINT) \ge \A": (r"SUBJECT IS (?:[^$]|\$\d+ -){0,60}bounded (?:from )?below by ONE END",),
    r"\S(\POINT) \ge 0": (r"SUBJECT IS THE non-?negative function", r"non-?negative functions? SUBJECT"),
    r"\S(\POINT) > 0": (r"SUBJECT IS THE positive function", r"(?<!non-)positive functions? SUBJECT"),
    r"\S \le \A": (
        r"SUBJECT IS (?:at most|no (?:larger|greater) than|bounded above by|THE lower bound (?:on|for)) ONE END",
    ),
    r"\S \ge \A": (
        r"SUBJECT IS (?:at least|no (?:smaller|less) than|bounded below by) ONE END",
        r"SUBJECT IS THE upper bound (?:on|for)(?: the (?:distance|norm|error))? ONE(?: END|(?= from ))",
    ),
    r"\S < \A": (r"SUBJECT IS strictly (?:less|smaller) than ONE END",),
    r"\S > \A": (r"SUBJECT IS strictly (?:greater|larger) than ONE END",),
    r"\S = \lambda_{\max}(\A)": (r"SUBJECT IS the (?:largest|maximum|maximal|top) eigenvalue of ONE END",),
    r"\S = \lambda_{\min}(\A)": (r"SUBJECT IS the (?:smallest|minimum|minimal|least) eigenvalue of ONE END",),
    r"\S = \|\A\|_{\mathrm{op}}": (r"SUBJECT IS the (?:largest singular value|(?:spectral|operator) norm) of ONE END",),
    r"\S = \operatorname{tr}(\A)": (r"SUBJECT IS the trace of ONE END",),
    r"\S = \mathbb{E}[\A]": (r"SUBJECT IS the (?:expectation|expected value) of ONE END",),
    r"\S = \operatorname{Var}(\A)": (r"SUBJECT IS the variance of ONE END",),
    r"\sup_{z_{1}'', z_{2}'' \in \S} \|z_{1}'' - z_{2}''\| \le \A": (
        r"SUBJECT (?:HAS|IS [^$]{0,40}of )diameter (?:at most |bounded by )?ONE END",
    ),
    r"\sup_{z_{1}'', z_{2}'' \in \A} \|z_{1}'' - z_{2}''\| \le \S": (
        r"SUBJECT IS (?:THE (?:upper )?bound on )?the diameter of (?:the (?:set|domain) )?ONE END",
    ),
    r"\S \in \partial \A(\B)": (r"SUBJECT IS THE subgradient of ONE at TWO END",),
    r"\A(\S) = \S": (r"SUBJECT IS THE (?:unique )?fixed point of ONE END",),
    r"\S = \nabla \A(\B)": (r"SUBJECT IS the gradient of ONE at TWO END",),
}
_OF_CHANCE = (
    r"(?:(?:an?|any|some|the|all|,|and|mutually|jointly|independent|independently|i\.i\.d\.?|iid|identically|distributed|"
    r"random|real|real-valued|bounded|non-?negative|positive|cent(?:er|r)ed|zero-mean|mean-zero|standard|gaussian|"
    r"normal|normally|rademacher|bernoulli|poisson|exponential|sub-?gaussian|variables?|vectors?|signs?|noise|samples?|"
    r"draws|observations|points|examples|data|copies|sequence of|drawn|sampled|\$\d+ -|\$\d+(?= random| variables)) )*"
)
_DRAWN = r"(?: END|(?= (?:with|having|taking|in|on|from|drawn|according|such that|satisfying|that|each|of mean) ))"
_IID_SIGN = re.compile(r"i\.?i\.?d.{0,12}\\sim|\\sim.{0,12}i\.?i\.?d|\\(iid|iidsim|simiid)\b", re.IGNORECASE)
_CONDITIONAL = re.compile(r"\bcondition(al|ally|ed|ing)\b|\bgiven (\$\d|the )|\bunder \$")


def _called(word: str) -> tuple[str, ...]:
    """The phrases that have this among the words for a random variable, before its symbol or after it."""
    return (
        rf"SUBJECT IS {_OF_CHANCE}{word}(?: {_OF_CHANCE}(?:random )?\b(?:{_NOUNS_OF_CHANCE}))?{_DRAWN}",
        rf"(?<!not )(?<!pairwise ){word} {_OF_CHANCE}(?:{_NOUNS_OF_CHANCE}) SUBJECT",
    )


def _with(law: str, parameter: str) -> tuple[str, ...]:
    return (
        rf"SUBJECT IS {_OF_CHANCE}{law} {_OF_CHANCE}with (?:{parameter}) ONE END",
        *([rf"SUBJECT IS {_OF_CHANCE}{law} ONE (?:random )?variables?{_DRAWN}"] * ("sub" not in law)),
    )


_NOUNS_OF_CHANCE = (
    r"variables?|vectors?|signs?|noise|samples?|draws|observations|points|examples|data|copies(?: of \$\d+)?|"
    r"distributed|gaussians?|normals?|rademachers?|sub-?gaussian|\$\d+"
)
_IID = r"(?:i\.i\.d\.?|iid|independent(?:ly)? (?:, |and )?identically distributed|independent(?= copies))"
_BETWEEN = r"(?:(?:taking|with) values in|(?:bounded|supported) (?:in|on)|in)"
_LAWS = {
    r"\S \text{ are i.i.d.}": (
        *_called(_IID),
        rf"SUBJECT (?:, )?(?:drawn |sampled )?{_IID}{_DRAWN}",
        r"SUBJECT (?:IS )?(?:drawn|sampled) independently from (?:(?:the same|an?|some) )?(?:\$\d+|distribution)",
    ),
    r"\S \text{ are independent}": (*_called("independent"), r"SUBJECT (?:, )?independent(?:ly)? END"),
    r"\S \perp\!\!\!\perp \A": (rf"SUBJECT IS {_OF_CHANCE}independent(?:ly)? (?:of|from) ONE END",),
    r"\S \text{ is } \A\text{-measurable}": (
        r"SUBJECT IS (?:an? )?ONE - measurable(?: random variables?)? END",
        r"SUBJECT IS measurable (?:with respect to|w\.r\.t|wrt) ONE END",
    ),
    r"\S \sim  \A": (r"SUBJECT HAS (?:an? |the )?(?:common )?(?:density|pdf) ONE END",),
    r"\S \sim \operatorname{Rademacher}": _called("rademacher"),
    r"\S \sim \mathcal{N}(0, 1)": tuple(
        phrase + r"(?! (?:in|on) )" for phrase in _called(r"standard (?:normal|gaussian)(?! (?:random )?vector)")
    ),
    r"\S \sim \mathcal{N}(0, I)": _called(r"standard (?:normal|gaussian)(?= (?:random )?vector)"),
    r"\S \sim \mathcal{N}(\mathbb{E}[\S], \operatorname{Var}(\S))": _called(
        r"(?<!standard )(?:gaussian|normal(?= random| variable| with)|normally)(?! (?:random )?vector)"
    ),
    r"\S \sim \A ": (
        rf"SUBJECT IS {_OF_CHANCE}ONE(?: -)? (?:random variables?|random vectors?|variables|distributed){_DRAWN}",
        rf"SUBJECT (?:IS )?{_OF_CHANCE}(?:{_IID}|independent(?:ly)?) (?:from |according to )?ONE END",
    ),
    r"\S \sim \operatorname{Bernoulli}(\A)": _with("bernoulli", "parameter|mean|success probability"),
    r"\S \sim \operatorname{Poisson}(\A)": _with("poisson", "parameter|mean|rate"),
    r"\S \sim \operatorname{Exp}(\A)": _with("exponential(?:ly)?", "rate"),
    r"\S - \mathbb{E}[\S] \sim \operatorname{subG}(\A)": _with("sub-?gaussian", "variance prox(?:y|ies)"),
    r"\S - \mathbb{E}[\S] \sim \operatorname{subG}(\SQUARE)": (
        *_called("ONE - sub-?gaussian"),
        *_with("sub-?gaussian", "parameter"),
    ),
    r"\mathbb{E}[\S] = 0 ": _called(_CENTRED),
    r"\S \in \A": (
        rf"SUBJECT IS {_OF_CHANCE}(?:variables?|rewards|samples) {_BETWEEN} ONE{_DRAWN}",
        r"SUBJECT HAS values in ONE END",
    ),
}
"""What is said of a random variable. A sentence that speaks of conditioning gives none of these."""
_PREDICATES = {
    "positive semi-?definite|psd": r"\S \succeq 0",
    "positive definite": r"\S \succ 0",
    "non-?negative": r"\S \ge 0",
    "non-?positive": r"\S \le 0",
    "(?:strictly )?positive": r"\S > 0",
    "(?:strictly )?negative": r"\S < 0",
    "zero": r"\S = 0",
    "invertible|non-?singular": r"\det(\S) \ne 0",
}
_HEDGES = re.compile(r"\b(not|approximately|nearly|local|locally|conditional|conditionally|given|whose \w+ ha\w+)\b")
_PLACEHOLDERS = {r"\S": "S", r"\A": "A", r"\B": "B", r"\BEST": "C", r"\SQUARE": "Q", r"\POINT": "Z"}
ANY_POINT = "z_{0}''"
"""The variable of a minimum that words speak of without naming one."""
_POINT = parse(ANY_POINT)


def _compiled(phrase: str) -> re.Pattern[str]:
    phrase = re.sub(r"\b(IS|THE|HAS)(\??) ", r"\1\2", phrase).replace(" END", "END")
    # The subject always starts a word, and a pattern that opens with it is found much sooner.
    start = "" if phrase.startswith("SUBJECT") else "(?<![^ ])"
    return re.compile(start + re.sub("|".join(_PARTS), lambda part: _PARTS[part[0]], phrase))


_TABLE = [(_compiled(phrase), formula) for formula, phrases in (_ROWS | _LAWS).items() for phrase in phrases]

_FILTRATION = re.compile(r"\\math(cal|scr)\{[FGH]\}")
_ADAPTED = r"{X}_{t} \text{{ is }} {F}_{t}\text{{-measurable}}"
_GIVEN_THE_PAST = r"\mathbb{{E}}[{X}_{t} \mid {F}_{{{t}-1}}] "
_PROCESSES = [
    (
        _compiled(rf"SUBJECT IS THE?(?:(?:bounded|real|real-valued|non-?negative|square-integrable|\$\d+ -) )*{noun}"),
        formulas,
    )
    for noun, formulas in {
        "martingale differences?": [_GIVEN_THE_PAST + "= 0"],
        "martingale(?! difference)": [_GIVEN_THE_PAST + "= {X}_{{{t}-1}}"],
        "supermartingale(?! difference)": [_GIVEN_THE_PAST + r"\le {X}_{{{t}-1}}"],
        "submartingale(?! difference)": [_GIVEN_THE_PAST + r"\ge {X}_{{{t}-1}}"],
        "(?:process |sequence )?adapted": [],
    }.items()
]


def typical_member(listed: Node) -> Node | None:
    r"""The x_i of `x_1, \dots, x_n`."""
    while listed.kind == "relation":
        listed = listed.args[0]
    parts = items(listed)
    named = [part for part in parts if not is_dots(part)]
    if len(named) == len(parts) or not named or not all(is_plain(part) and part.args[0].text for part in named):
        return None
    stems = {key(part.having(0, NOTHING)) for part in named}
    return named[0].having(0, parse("x_i").args[0]) if len(stems) == 1 else None


def predicated(sentence: Sentence, place: int, subject: Node) -> Node | None:
    """The relation in "$A^\\top A$ is positive semidefinite", where the subject is more than a name."""
    said = " ".join([*sentence.texts[place + 1 : place + 8], ""])
    for phrase, formula in _PREDICATES.items():
        if re.match(rf"is (?:also |always |thus )?(?:symmetric (?:and )?)?(?:{phrase}){_PARTS['END']}", said):
            return _filled(formula, {"S": subject})
    return None


class Glossary:
    """Reads one sentence. `whole` gives the tree of a formula by its place."""

    def __init__(self, sentence: Sentence, whole: Callable[[int], Node | None]) -> None:
        self.words, self.whole = sentence.words, whole

    def of(self, first: int, last: int, subject: Node, latex: str) -> tuple[tuple[Gloss, ...], set[str]]:
        """What is said of one of the symbols that the words from `first` to `last` list, and the words that say it.

        `latex` is the subject's formula as typed, which may have "i.i.d." over its sign.
        """
        texts = [f"${word.formula}" if word.text == FORMULA else word.text for word in self.words]
        over_the_sign = ["iid", ","] * bool(_IID_SIGN.search(latex))
        text = " ".join([*texts[:first], "$S", *over_the_sign, *texts[last + 1 :], ""])
        formulas = [self.whole(word.formula) for word in self.words[first : last + 1] if word.formula >= 0]
        listed = [formula for formula in formulas if formula is not None]
        # In "with minimiser $x$, and $y = 2$", the noun before the list is about its first formula alone.
        is_later = bool(listed) and subject not in (*heads(listed[0]), typical_member(listed[0]))
        is_apart = is_later and not "".join(texts[first - 1 : first]).endswith("s")
        worded = [each for each in self._statements(text, subject) if not is_apart or each[1].startswith("$S")]
        stated = [*worded, *_of_each(listed, subject), *self._of_a_process(text, subject)]
        is_typical = subject in map(typical_member, listed)
        if any(map(typical_member, listed)) and not is_typical:  # The first and the last are members like any other.
            return (), set()
        found = {
            Gloss(SyntaxTree(each), ("i",) * is_typical + (ANY_POINT,) * occurs(ANY_POINT, each)): phrase
            for node, phrase in stated
            for each in _among(node, listed)
        }
        return tuple(found), {word for phrase in found.values() for word in phrase.split()}

    def _of_a_process(self, text: str, subject: Node) -> Iterator[tuple[Node, str]]:
        """Of a martingale and the like, in a sentence that names one filtration."""
        said = [(found[0], formulas) for phrase, formulas in _PROCESSES if (found := phrase.search(text))]
        wholes = (self.whole(word.formula) for word in self.words if said and word.formula >= 0)
        names = (part for whole in wholes if whole for part in whole.walk() if part.kind == "name")
        fields = {name.text for name in names if _FILTRATION.fullmatch(name.text) and name.args[0].text}
        if len(fields) != 1 or not re.fullmatch("[a-z]", time := subject.args[0].text):
            return
        field, letter = fields.pop(), key(subject.having(0, NOTHING))
        for phrase, formulas in said:
            if not _HEDGES.search(phrase):
                for formula in (_ADAPTED, *formulas):
                    yield parse(formula.format(X=letter, F=field, t=time)), phrase

    def _statements(self, text: str, subject: Node) -> Iterator[tuple[Node, str]]:
        for phrase, formula in _TABLE:
            if (found := phrase.search(text)) is None or _HEDGES.search(found[0].replace("not necessarily", "")):
                continue
            if formula in _LAWS and _CONDITIONAL.search(text):
                continue
            said = found.groupdict()
            given = {name: self.whole(int(said[name])) for name in ("one", "two") if said.get(name)}
            one, two = given.get("one", NOTHING), given.get("two", NOTHING)
            if one is None or two is None:
                continue
            one = typical_member(one) or one if formula is _BOUNDED_DIFFERENCES else one
            one = one if "extreme" in said else _without_range(one)
            if extreme := said.get("extreme") or said.get("verb"):
                if best := _optimum(extreme, one, two):
                    yield _filled(formula, {"S": subject, "C": best}), found[0]
            elif one.kind not in ("relation", "and", "list") and not _is_label_of(subject, one):
                yield _filled(formula, {"S": subject, "A": one, "B": two, "Q": _squared(one), "Z": _POINT}), found[0]


def _without_range(value: Node) -> Node:
    """The p of "with parameter $p > 0$"."""
    is_range = value.kind == "relation" and value.text in (">", r"\ge", r"\in") and value.args[0].kind == "name"
    return value.args[0] if is_range else heads(value)[0] if value.kind == "and" and len(heads(value)) == 1 else value


def _is_label_of(subject: Node, value: Node) -> bool:
    r"""In "arm $a$ has mean $\mu_a$", a only says which one is meant."""
    return is_plain(value) and re.fullmatch("[aijk]", key(subject)) is not None and occurs(key(subject), value)


def _of_each(listed: list[Node], subject: Node) -> Iterator[tuple[Node, str]]:
    r"""What `X_1, \dots, X_n \sim P` says of X_i."""
    for formula in listed:
        if (
            formula.kind == "relation"
            and formula.text in (r"\sim", r"\in", *INEQUALITIES)
            and typical_member(formula) == subject
        ):
            yield from [(formula.having(0, subject), "")] * (formula.args[1].text != r"\mathbb{R}")


def _among(statement: Node, listed: list[Node]) -> list[Node]:
    """In "$X_i$ and $Y_i$ are independent", the word is about these two and not about a family."""
    names = [name for formula in listed for name in heads(formula)]
    if statement.text not in OF_FAMILIES.values() or len(names) == 1 or any(map(typical_member, listed)):
        return [statement]
    later = names[names.index(statement.args[0]) + 1 :] if statement.args[0] in names else []
    return [_filled(r"\S \perp\!\!\!\perp \A", {"S": statement.args[0], "A": other}) for other in later]


def _squared(constant: Node) -> Node:
    r"""Both \sigma-sub-Gaussian and \sigma^2-sub-Gaussian mean the variance proxy \sigma^2."""
    if constant is NOTHING or any(part.kind == "label" and part.text == "2" for part in _powers(constant)):
        return constant
    return _filled(r"(\A)^2", {"A": constant})


def _powers(node: Node) -> Iterator[Node]:
    return (part.args[2] for part in node.walk() if part.kind in ("name", "script"))


def _optimum(extreme: str, objective: Node, region: Node) -> Node | None:
    r"""The argmin of `f`, of `f : X \to Y`, of `f(x)`, or of a formula in a variable that the region names."""
    if objective.kind == "relation" and objective.text in ("=", ":="):
        objective = objective.args[0]
    variables = heads(region) if region.kind == "relation" else []
    if len(named := heads(objective)) == 1:
        variables = variables or [parse(ANY_POINT)]
        objective = _filled(r"\A(\B)", {"A": named[0], "B": variables[0]})
    elif not variables and objective.kind == "run" and len(objective.args) == 2 and bracket_in(objective.args[1]):
        variables = heads(objective.args[1].args[0])
    if len(variables) != 1 or objective.kind in ("relation", "list", "and"):
        return None
    if region.kind != "relation":
        region = variables[0] if region is NOTHING else _filled(r"\A \in \B", {"A": variables[0], "B": region})
    operator = parse(rf"\arg\{extreme}_x y").args[0]
    return over("run", [operator.having(0, over("label", [region], "range")), grouped(objective)])


def grouped(node: Node) -> Node:
    return node if node.kind in ("name", "number", "bracket") else over("bracket", [node], "{ }")


def _filled(formula: str, parts: dict[str, Node]) -> Node:
    def fill(node: Node, alone: bool) -> Node:
        if node.kind == "name" and node.text in parts:
            return parts[node.text] if alone else grouped(parts[node.text])
        return node._replace(args=tuple(fill(arg, node.kind in ("relation", "bracket", "list")) for arg in node.args))

    for placeholder in sorted(_PLACEHOLDERS, key=len, reverse=True):
        formula = formula.replace(placeholder, f" {_PLACEHOLDERS[placeholder]} ")
    return fill(parse(formula), True)
