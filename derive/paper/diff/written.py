"""A formula of one version, with what the reader makes of it, worked out when first asked for."""

from functools import cached_property

from derive.paper.diff.asides import Note, notes
from derive.paper.diff.statements import Statement, statements
from derive.paper.model.parts import Document, Formula, Passage
from derive.paper.source.macros import macros_of
from derive.readers.latex import Link, Node, parse, split
from derive.readers.latex.tex.tokens import Token
from derive.readers.latex.tex.typesetting import typeset_with_asides
from derive.terms import InputError

_UNSEEN = ("&", r"\quad")


class Written:
    def __init__(self, formula: Formula, passage: Passage | None, statement: Statement | None) -> None:
        self.formula = formula
        self.passage = passage
        self.statement = statement

    @cached_property
    def _page(self) -> tuple[list[Token], list[Note]]:
        try:
            tokens, asides = typeset_with_asides(self.formula.latex, macros_of(self.formula.definitions))
            while tokens and tokens[-1].text in (",", ".", ";", *_UNSEEN):
                tokens.pop()
            return tokens, notes(tokens, asides)
        except (InputError, RecursionError):
            return [Token(self.formula.latex, 0, len(self.formula.latex))], []

    @property
    def tokens(self) -> list[Token]:
        return self._page[0]

    @property
    def notes(self) -> list[Note]:
        return self._page[1]

    @cached_property
    def shown(self) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens)

    @cached_property
    def printed(self) -> tuple[object, ...]:
        """All that the page shows, so that a redefined macro counts as an edit and a new space does not."""
        return self.shown, self.formula.fault, *(note.shown for note in self.notes)

    @cached_property
    def tree(self) -> Node | InputError:
        if self.formula.fault:
            return InputError(self.formula.fault, 0)
        try:
            return parse(self.formula.latex, macros_of(self.formula.definitions))
        except InputError as error:
            return error

    @cached_property
    def links(self) -> list[Link]:
        return [] if self.formula.fault else split(self.formula.latex, macros_of(self.formula.definitions))

    @property
    def nodes(self) -> list[Node]:
        """All that can be read of it."""
        return [self.tree] if isinstance(self.tree, Node) else [link.node for link in self.links if link.node]

    def between(self, start: int, end: int) -> tuple[str, ...]:
        return tuple(token.text for token in self.tokens if start <= token.start < end and token.text not in _UNSEEN)


def written(document: Document) -> list[Written]:
    passages = {id(formula): passage for passage in document.passages for formula in passage.formulas}
    homes = statements(document)
    return [Written(formula, passages.get(id(formula)), homes.get(id(formula))) for formula in document.formulas]
