r"""A text may say that \log is to base 2. \ln stays natural."""

import re
from collections.abc import Sequence

from derive.paper.model.language.sentences import Sentence
from derive.paper.model.parts import Formula
from derive.paper.model.trees import ParsedFormula
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import over

_BINARY = re.compile(
    r"(logarithms|logs|\\log) (\w+ ){0,7}(base (- )?(2|two)|base-(2|two)|binary logarithm)\b"
    r"|(base-2|base (- )?2|binary) logarithms? (throughout|everywhere)"
)


def says_binary(sentence: Sentence, formulas: Sequence[Formula]) -> bool:
    if not any(text.startswith(("base", "binary")) for text in sentence.texts):
        return False
    words = (formulas[word.formula].latex.strip() if word.formula >= 0 else word.text for word in sentence.words)
    return bool(_BINARY.search(" ".join(words)))


def in_base_two(parsed: ParsedFormula, latex: str) -> ParsedFormula:
    def rewritten(node: Node) -> Node:
        is_bare = (node.kind, node.text) == ("operator", r"\log") and not node.args[0].text
        if is_bare and not latex.startswith(r"\ln", node.start):
            return node.having(0, over("label", [Node("number", "2", (), node.end, node.end)], "2"))
        return node.with_args(tuple(map(rewritten, node.args))) if node.args else node

    links = tuple(link._replace(node=link.node and rewritten(link.node)) for link in parsed.links)
    return parsed._replace(links=links, whole=parsed.whole and rewritten(parsed.whole))
