r"""Whether what the text says of a name is a part of the paper's notation, or served one argument.

"Let $\kappa := L/\mu$" holds in later sections. "Choosing $\eta = 1/L$" looks the same and does not: to write it into a
step about any $\eta$ would check a special case. So a definition leaves its section only if the name is its own.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from derive.paper.model.blocks import BlockKind, PaperBlock
from derive.paper.model.language.phrases import Cue
from derive.paper.model.premises.context import Origin
from derive.paper.model.roles import Assertion, Role
from derive.paper.model.trees import DEFINING, SyntaxTree, subjects
from derive.readers.latex.syntax.nodes import is_plain, key

_VARIABLE = re.compile(r"[a-z]|\\(eta|epsilon|varepsilon|delta|theta)")
"""The letters that one argument after another takes up."""
_SECTIONS = 4
"""In how many sections the running text describes a letter that has no one meaning."""


@lru_cache(maxsize=4096)
def up_to_indices(name: str) -> str:
    """The same for x_{t+1} and x_{k+1}."""
    return re.sub(r"(?<=[_^]\{)(\(?)[iknst](?=[-+)}])", r"\1.", name)


class Meanings:
    def __init__(self, everything: Iterable[Assertion], shared: Sequence[Assertion]) -> None:
        """`shared` are the assertions that another block may see."""
        self._values: dict[str, list[Assertion]] = defaultdict(list)
        self._first_use: dict[str, int] = {}
        self._afar, self.is_an_instance = cache(self._from_afar), cache(self._is_an_instance)
        self._describing: dict[str, set[PaperBlock]] = defaultdict(set)
        for each in shared:
            for name in each.subjects if each.description.attributes and each.block.kind is BlockKind.TEXT else ():
                self._describing[name].add(each.block)
            if each.defines and each.tree and each.block.kind is not BlockKind.STATEMENT:
                self._values[up_to_indices(each.defines)].append(each)
        for each in everything:
            for name in each.names if each.link and each.link.sign != r"\in" else ():
                self._first_use[name] = min(each.sentence, self._first_use.get(name, each.sentence))

    def in_another_section(self, definition: Assertion, step: Assertion) -> Origin | None:
        return self._afar(definition, self._has_rival(definition, step))

    def _from_afar(self, definition: Assertion, has_rival: bool) -> Origin | None:
        """An update or a function that has had several formulas is only taken to have its last."""
        assert definition.tree
        sides = definition.tree.node.args[:2]
        if definition.role is not Role.DEFINITION or not all(map(subjects, sides)):
            return None
        head = SyntaxTree(sides[definition.tree.node.text == "=:"])
        is_symbol = not definition.defines.endswith("()") and not head.indices
        if has_rival:
            return None if is_symbol else Origin.ELSEWHERE
        if not is_symbol or self.coins(definition):
            return Origin.DEFINITION
        is_explicit = definition.tree.node.text in DEFINING or definition.mention.cue is Cue.DEFINE
        is_explicit = is_explicit or definition.formula.display
        return Origin.DEFINITION if is_explicit and not _VARIABLE.fullmatch(definition.defines) else None

    def is_generic(self, each: Assertion) -> bool:
        """Whether it speaks of a letter that stands for a new thing each time, as the f of a course does."""
        if each.link:
            return each.mention.cue is not Cue.SUPPOSE and all(map(_VARIABLE.fullmatch, each.subjects or ["x"]))
        return any(len(self._describing[name]) >= _SECTIONS for name in each.subjects)

    def _is_an_instance(self, each: Assertion) -> bool:
        r"""Whether it gives a symbol a number for the time being, as "we use $\gamma = 0.9$" and "reset $n_k = 0$" do.

        A first member, as in $x_0 = 0$, keeps its value.
        """
        is_asked = each.block.kind in (BlockKind.ASSUMPTION, BlockKind.DEFINITION)
        if is_asked or not (each.link and each.tree and each.link.sign in ("=", r"\gets")):
            return False
        name, value = each.tree.node.args[:2]
        return is_plain(name) and not re.search(r"\d", key(name)) and not subjects(value)

    def is_passing(self, each: Assertion) -> bool:
        """Whether the running text gives a value to a common letter in passing, as "with $x = a + b$" does."""
        is_aside = each.block.kind is BlockKind.TEXT and each.mention.cue is Cue.WHERE and not each.formula.display
        return is_aside and bool(_VARIABLE.fullmatch(each.defines)) and not self.coins(each)

    def coins(self, definition: Assertion) -> bool:
        """Whether no earlier sentence has a relation with the name in it."""
        name = definition.defines.removesuffix("()")
        return bool(name) and self._first_use.get(name, definition.sentence) >= definition.sentence

    def _has_rival(self, definition: Assertion, step: Assertion) -> bool:
        earlier = [each for each in self._values[up_to_indices(definition.defines)] if each.place < step.place]
        return len({each.tree.spelling.partition(" ")[2] for each in earlier if each.tree}) > 1 and any(
            each.sentence != definition.sentence for each in earlier
        )
