"""The facts that are no premises, since a name in them may not mean what it does in the step."""

import re
from functools import cache, cached_property
from itertools import pairwise

from derive.paper.model.assertions import AssertionReader
from derive.paper.model.language.qualifiers import says_constants_change
from derive.paper.model.premises.generality import Generality
from derive.paper.model.roles import CLAIMS, Assertion
from derive.readers.latex.syntax.nodes import NOTHING, items

_CONSTANT = re.compile(r"(?<![\\\w{])[cCK](?![a-zA-Z])")
_NORMAL = re.compile(r"(\\\w+\{)?N(ormal)?\}?")


class Doubts:
    def __init__(self, reader: AssertionReader, generality: Generality) -> None:
        self.reader, self._witnesses = reader, cache(generality.witnesses)

    def withholds(self, each: Assertion, witnesses: dict[str, Assertion]) -> bool:
        """`witnesses` keeps, for each constant that is said to exist, the first fact that has it."""
        is_unclear = self._has_a_generic_constant(each) or self._has_a_doubtful_law(each)
        return is_unclear or self._has_another_witness(each, witnesses)

    def _has_a_doubtful_law(self, each: Assertion) -> bool:
        r"""Some write N(\mu, \sigma) with the standard deviation, and Exp(\lambda) with the mean."""
        law = each.tree.node.args[1] if each.tree and each.tree.node.text == r"\sim" else NOTHING
        if law.kind != "run" or law.args[-1].text != "( )":
            return False
        last, is_normal = items(law.args[-1].args[0])[-1], bool(_NORMAL.fullmatch(law.args[0].text))
        sentence = self.reader.sentences[each.sentence]
        is_exponential = "exp" in law.args[0].text.lower()
        names = ("deviation", "precision") if is_normal else ("mean", "scale") if is_exponential else ()
        named = [word for before, word in pairwise(sentence.words) if before.text in names]
        typed = (self.reader.formulas[word.formula].latex if word.formula >= 0 else word.text for word in named)
        is_named = any(text.strip() == each.formula.latex[last.start : last.end].strip() for text in typed)
        return is_named or (is_normal and last.text == r"\sigma" and not last.args[2].text)

    def _has_another_witness(self, each: Assertion, witnesses: dict[str, Assertion]) -> bool:
        """A constant that is said to exist is a new one: not that of another such sentence, or of another block."""
        names = each.names if len(each.names) > 1 else frozenset()
        promised = self._witnesses(each.sentence) & names
        if any(witnesses.setdefault(name, each).sentence != each.sentence for name in sorted(promised)):
            return True
        return each.role in CLAIMS and any(witnesses[name].block is not each.block for name in names & witnesses.keys())

    @cached_property
    def _generic_constants(self) -> set[str]:
        """The names that may have another value wherever they stand."""
        sentences = (each for each in self.reader.sentences if each.formulas and says_constants_change(each.texts))
        typed = (self.reader.formulas[place].latex for each in sentences for place in each.formulas)
        return {letter for latex in typed for letter in _CONSTANT.findall(latex)}

    def _has_a_generic_constant(self, each: Assertion) -> bool:
        """More than its sign cannot be carried from one formula to another."""
        return len(each.names) > 1 and any(name[0] in self._generic_constants for name in each.names)
