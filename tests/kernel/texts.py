"""Arguments for rules, written as text."""

from derive.kernel.meaning import Meaning
from derive.readers.text import read_claim, read_text
from derive.terms import make, variable

KINDS = {
    **dict.fromkeys("xy", "real"), **dict.fromkeys("nmk", "integer"), **dict.fromkeys("ab", "sequence"),
    **dict.fromkeys("uv", "vector"), "A": "matrix", "f": "function", "g": "convex", "h": "concave",
    "X": "random", "Y": "random", "U": "random vector",
}  # fmt: skip


def argument(text, scope):
    """Text as a term. `t -> body` is a function of a real t."""
    if not isinstance(text, str):
        return text
    name, arrow, body = text.partition(" -> ")
    if not arrow:
        return scope.get(text) or read_text(text, scope)
    return make("lambda", variable(name), read_text(body, {**scope, name: variable(name)}))


def kernel(text):
    """A statement in the kernel's language, where an expectation is a mean over outcomes."""
    return Meaning(read_claim("0 <= 1", KINDS, [text])).hypotheses[0]


def mean(body):
    return next(term for term in kernel(f"Expect({body}) == 0").walk() if term.op == "mean")
