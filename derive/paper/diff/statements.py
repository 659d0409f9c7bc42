"""The theorem, proof or other statement that each formula stands in, and which of the other version it is."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field

from derive.paper.model.parts import Document

_LAYOUT = re.compile(
    r"(?:section|document|appendi.*|item.*|enum.*|descr.*|.*list|compact.*|center|flush.*|sub.*|frame.*|mdframed|quot.*"
    r"|minipage|small|.*size|wide.*|(?:multi)?col.*|.*box|tabular.*|spacing|samepage|sloppypar|adjust.*)\*?"
)
_TITLE = re.compile(
    r"[\s>#*_{]*(?:\\(?:noindent|textbf|textit|emph|paragraph|bf|it)\W*)*"
    r"(Theorem|Lemma|Proposition|Corollary|Claim|Proof|Assumption|Definition|Conjecture|Example|Remark)\b"
    r"(?:\s*[A-Z]?[\d.]*\s*(?:\([^()]*\))?\s*(?:[.:*_}\n]|$))"
)
_LABEL = re.compile(r"\\label\{([^{}]*)\}")


@dataclass(eq=False)
class Statement:
    name: str
    line: int
    prose: list[str] = field(default_factory=list)
    formulas: set[str] = field(default_factory=set)

    def __str__(self) -> str:
        return f"the {self.name} at line {self.line}"

    @property
    def label(self) -> str:
        found = _LABEL.search(" ".join(self.prose))
        return found[1] if found else ""

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(re.findall(r"[^\W\d_]+", _TITLE.sub("", _LABEL.sub("", " ".join(self.prose)))))


def statements(document: Document) -> dict[int, Statement]:
    """The statement of each formula that is in one, by the formula's id.

    It is an environment, or the paragraphs from a title such as `**Lemma 2.**` to the next title or heading.
    """
    found: dict[int, Statement] = {}
    environments: dict[object, Statement] = {}
    titled, section = None, None
    for passage in document.passages:
        if title := _TITLE.match(passage.text):
            titled, section = Statement(title[1].lower(), passage.line), None
        homes = []
        for formula in passage.formulas:
            heading = [scope for scope in formula.scopes if scope.name == "section"]
            titled, section = (titled if section in (None, heading) else None), heading
            scope = next((scope for scope in reversed(formula.scopes) if not _LAYOUT.fullmatch(scope.name)), None)
            if home := environments.setdefault(scope, Statement(scope.name, scope.line)) if scope else titled:
                found[id(formula)] = home
                home.prose += [formula.before] if scope and not home.formulas else []
                home.prose += [formula.after] if scope else []
                home.formulas.add("".join(formula.latex.split()))
                homes.append(home)
        if titled and (title or titled in homes):
            titled.prose.append(passage.text)
    return found


def counterparts(olds: Sequence[Statement], news: Sequence[Statement]) -> dict[Statement, Statement]:
    """The old statement of each new one: by its label, by its words, by its place, and last by its formulas."""
    found: dict[Statement, Statement] = {}
    keys: list[Callable[[Statement], Hashable]] = [
        lambda one: one.label,
        lambda one: one.words and (one.name, one.words),
        lambda one: one.words,
        lambda one: one.name,
    ]
    for key in keys:
        groups: dict[Hashable, tuple[list[Statement], list[Statement]]] = defaultdict(lambda: ([], []))
        taken = {*found, *found.values()}
        for side, version in enumerate((olds, news)):
            for one in version:
                if one not in taken and (value := key(one)):
                    groups[value][side].append(one)
        for before, after in groups.values():
            found |= zip(after, before, strict=True) if len(before) == len(after) else ()
    taken = set(found.values())
    left = [old for old in olds if old not in taken]
    for new in (new for new in news if new not in found and left):
        shared, best = max((len(old.formulas & new.formulas), -place) for place, old in enumerate(left))
        if shared:
            found[new] = left.pop(-best)
    return found
