"""What the `derive:` comments in force at a line declare and assume."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from derive.paper.model.parts import Comment, Formula, Problem, read_let
from derive.paper.model.trees import SyntaxTree, letters_in, parse_inline
from derive.paper.source.macros import macros_of
from derive.readers.latex import Scope
from derive.terms import InputError, Term


class Annotated(NamedTuple):
    declared: tuple[tuple[str, Term], ...]
    assumed: tuple[tuple[SyntaxTree, Comment], ...]
    unread: frozenset[str]
    """The names in the comments that could not be read."""
    problems: tuple[Problem, ...]


def comments_at(formula: Formula, line: int) -> list[Comment]:
    return [each for each in formula.comments if each.file != formula.file or each.line <= line]


def orders(formula: Formula, lines: Sequence[int]) -> Iterator[list[Comment]]:
    """For the steps on these lines, the `cite`, `use` and `skip` comments of each."""
    waiting = [comment for comment in formula.comments if comment.verb in ("cite", "skip", "use")]
    for line in lines:
        due = [order for order in waiting if order in comments_at(formula, line)]
        lasting = [
            order for order in due if order.verb == "skip" or (order.verb == "use" and order.line < formula.line)
        ]
        waiting = [order for order in waiting if order not in due or order in lasting]
        yield due


def annotated(formula: Formula, line: int) -> Annotated:
    given = tuple(each for each in comments_at(formula, line) if each.verb in ("let", "assume"))
    return _annotated(given, formula.definitions) if given else Annotated((), (), frozenset(), ())


@lru_cache(maxsize=64)
def _annotated(comments: tuple[Comment, ...], definitions: tuple[str, ...]) -> Annotated:
    scope = Scope()
    assumed: list[tuple[SyntaxTree, Comment]] = []
    unread: frozenset[str] = frozenset()
    problems = []
    for comment in comments:
        cause = ""
        if comment.verb == "assume":
            parsed = parse_inline(comment.text, definitions)
            assumed += [(SyntaxTree(parsed.whole), comment)] if parsed.whole and parsed.links else []
            cause = "" if parsed.links else parsed.failure or "it states no relation"
            unread |= letters_in(comment.text) if cause else frozenset()
        else:
            try:
                wider = scope.declare(read_let(comment.text), macros_of(definitions))
            except InputError as error:
                cause = error.cause
            else:
                # What was assumed of a number says nothing of the vector that now has its name.
                changed = {name for name in scope.names if _sort(scope, name) != _sort(wider, name)}
                assumed, scope = [each for each in assumed if not each[0].names & changed], wider
        problems += [Problem(comment.file, comment.line, f"this comment is not used: {cause}")] * bool(cause)
    declared = tuple((name, term) for name in scope.names if (term := scope.term(name)) is not None)
    return Annotated(declared, tuple(assumed), unread, tuple(problems))


def _sort(scope: Scope, name: str) -> str:
    return term.sort if (term := scope.term(name)) else ""
