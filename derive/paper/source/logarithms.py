r"""A text may say that \log is to base 2. That defines it anew, as a macro would, and \ln stays natural."""

import re

from derive.paper.model.parts import FORMULA_MARK, Document, Formula, Passage

_BINARY = re.compile(
    r"([Ll]ogarithms|[Ll]ogs|\\log) (\w+ ){0,7}(base[ ~-]+(2|two)|binary logarithm)\b"
    r"|(base[ ~-]+2|binary) logarithms? (throughout|everywhere)"
)
_DEFINITION = r"\def\log{\csname @ifnextchar\endcsname_{\operatorname{log}}{\operatorname{log}_2}}"


def with_stated_logarithms(document: Document) -> Document:
    if not any(map(_says_binary, document.passages)):
        return document
    changed = {each: each._replace(definitions=(_DEFINITION, *each.definitions)) for each in document.formulas}

    def rewritten(formulas: tuple[Formula, ...]) -> tuple[Formula, ...]:
        return tuple(changed.get(each, each) for each in formulas)

    passages = tuple(each._replace(formulas=rewritten(each.formulas)) for each in document.passages)
    return document._replace(formulas=rewritten(document.formulas), passages=passages)


def _says_binary(passage: Passage) -> bool:
    if "base" not in passage.text and "binary" not in passage.text:
        return False
    formulas = (each.latex.strip() for each in passage.formulas)
    return bool(_BINARY.search(" ".join(re.sub(FORMULA_MARK, lambda _: next(formulas, ""), passage.text).split())))
