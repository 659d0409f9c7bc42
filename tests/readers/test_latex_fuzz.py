"""Any input gives terms or an error with a place."""

import random

import pytest

from derive.printing.latex import to_latex
from derive.readers.latex import Scope, parse, read_macros, readings, split, vocabulary
from derive.terms import InputError

PIECES = [
    *"abxnifeduAXTIE0129+-+-==<^^__{{}}(())[]||/,.;:!'*& ", "\\\\", r"\|", r"\|", r"\left", r"\right", r"\big",
    r"\frac", r"\sqrt", r"\sum_{i=1}^n", r"\sum_i", r"\int_0^1", "dx", r"\sup_{x\in K}", r"\lim_{x\to0}",
    r"\mathbb{E}", r"\nabla", r"\text{for all }", r"\text{if}", r"\text{a b}", r"\text", r"\begin{cases}",
    r"\end{cases}", r"\begin{aligned}", r"\frac{d}{dx}", r"\underbrace", r"\overset", r"\over", r"\mathrm",
    r"\operatorname", r"\rm", r"\m", "^T", "^2", "_i", r"\dots", r"\quad", r"\langle", r"\rangle", "f(x)", "²", "é",
    "\u0302", "$", "#", "%", "\n", "\\", "^{}", "^{(i)}",
]  # fmt: skip
COMMANDS = sorted({*vocabulary.KNOWN, *vocabulary.SYNONYMS, *vocabulary.WRAPPERS, *vocabulary.UNSEEN})
MACROS = read_macros(r"\newcommand{\m}[2][x]{#1^{#2}}")
KINDS = {"a": "real", "b": "positive", "x": "real", "n": "natural", "u": "vector", "A": "matrix", "X": "random"}
STRICT = Scope().declare({**KINDS, "f": "function", "d": "sequence"})


def attempt(text):
    """How many terms the text gives, as a whole and link by link."""
    nodes, count = [], 0
    errors = [link.error for link in split(text, MACROS) if link.error or nodes.append(link.node)]
    try:
        nodes.append(parse(text, MACROS))
    except InputError as error:
        errors.append(error)
    for scope in (STRICT, Scope().infer(nodes), STRICT.infer(nodes)):
        for node in nodes:
            try:
                count += len([to_latex(reading.term) for reading in readings(node, scope)])
            except InputError as error:
                errors.append(error)
    assert all(error.offset is not None and 0 <= error.offset <= len(text) for error in errors), text
    return count


def soup(rng):
    return " ".join(rng.choice(PIECES if rng.random() < 0.9 else COMMANDS) for _ in range(rng.randint(1, 9)))


FORMS = [
    "@ + @", "@ - @", "@ @", "@ / @", "@ = @", r"@ \le @", "(@)", "[@]", "|@|", r"\|@\|", r"\|@\|_{@}", "{@}^{@}",
    "{@}_{@}", r"\frac{@}{@}", r"\sqrt[@]{@}", "f(@)", "g(@, @)", r"\langle @, @\rangle", r"\sum_{@}^{@} @",
    r"\sum_{@} @", r"(@)^\top", r"\prod_{i=1}^n @", r"\max_{@} @", r"\mathbb{E}_{@}[@]", r"\mathbb E @", r"\log @",
    r"\nabla @", r"\int_{@}^{@} @ dx", r"\{@ : @\}", r"@, @", r"@ \in @", r"\forall @: @", r"@ + \dots + @",
    r"\frac{\partial @}{\partial @}", r"\hat{@}", r"\lim_{@ \to @} @", r"\left.@\right|_{@}", r"@ \\ @",
    r"@ \text{ for all } @", r"@ \odot @", r"\Pr(@ \mid @)", "@!", "@'",
]  # fmt: skip


def nested(rng, depth=3):
    if not depth or rng.random() < 0.25:
        return rng.choice([*"abxxniuAXdI012", "x_i", "d_i", r"\infty"]) if rng.random() < 0.97 else soup(rng)
    first, *rest = rng.choice(FORMS).split("@")
    return first + "".join(nested(rng, depth - 1) + part for part in rest)


@pytest.mark.parametrize("generate", [soup, nested])
def test_random_input(generate):
    rng = random.Random(0)
    assert sum(attempt(generate(rng)) > 0 for _ in range(800)) > 60


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + "a" + ")" * 5000,
        "{" * 5000 + "a" + "}" * 5000,
        r"\sqrt" * 5000 + " a",
        r"\log" * 5000 + " a",
        "a" + "^{a" * 2000 + "}" * 2000,
        "a" + "/a" * 5000,
        "a" + "!" * 5000,
        "(a<" * 60 + "a" + "<a)" * 60,
        "+".join(f"1/{count}a" for count in range(2, 40)),
        "9" * 10_000,
        "a+" * 60_000 + "a",
    ],
    ids=lambda text: text[:12],
)
def test_oversize_input_is_refused(text):
    assert attempt(text) == 0


def test_deep_but_legal_input_is_read():
    assert attempt(r"\|" + "(a+" * 25 + "b" + ")^2" * 25 + r"u\|") > 0
