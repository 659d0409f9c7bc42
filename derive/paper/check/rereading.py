"""Other guesses at the kinds of a step's symbols, for when those from its whole context do not fit it."""

from collections.abc import Iterator

from derive.paper.check.reading import ReadContext, read_context
from derive.paper.model.language.descriptions import NOTHING_SAID, Description
from derive.paper.model.language.phrases import Nature
from derive.paper.model.premises.context import StepContext
from derive.paper.model.trees import SyntaxTree
from derive.readers.latex import Scope
from derive.readers.latex.kinds.guesses import guess_key
from derive.readers.latex.syntax.nodes import key

_CLOSEST = 4
_OTHER_SHAPE = {"matrix": Description(Nature.VECTOR, "vector"), "vector": Description(Nature.NONCOMMUTING, "matrix")}
_SHAPES_TRIED = 6


def narrower_contexts(context: StepContext, step: SyntaxTree, scope: Scope) -> Iterator[ReadContext]:
    """With ever less of the text having a say in the kinds. A long text gives one letter several meanings.

    `scope` has the guesses from the whole context.
    """
    notation = context.notation
    near = notation._replace(around=notation.around[:_CLOSEST])
    shapeless = tuple(
        (
            name,
            said
            if said.nature is Nature.FUNCTION or said.kind == "random"
            else said._replace(nature=None, kind="", sizes=()),
        )
        for name, said in notation.symbols
    )
    if near != notation:
        yield read_context(context._replace(notation=near))
    unshaped = notation.customs._replace(near=(), far=())
    if unshaped != notation.customs:
        yield read_context(context._replace(notation=notation._replace(customs=unshaped)))
        near = near._replace(customs=unshaped)
        yield read_context(context._replace(notation=near))
    for symbols in _other_shapes(step, scope, dict(notation.symbols)):
        yield read_context(context._replace(notation=near._replace(symbols=symbols)))
    yield read_context(context._replace(notation=near._replace(symbols=shapeless)), adjectives=False)
    yield read_context(context._replace(notation=near._replace(symbols=shapeless, own=(step,), around=())), False)


def _other_shapes(
    step: SyntaxTree, scope: Scope, said: dict[str, Description]
) -> Iterator[tuple[tuple[str, Description], ...]]:
    """What is said of the symbols, with a vector for a guessed matrix or the reverse: a capital is not always a matrix.

    Only the y_i of a vector y may become a number, since among numbers a misplaced transpose would pass.
    """
    assert scope.guesses
    names = (part for part in step.node.walk() if part.kind == "name" and not scope.declares(key(part)))
    sorts = {key(name): scope.guesses.sorts.get(guess_key(name, scope.guesses), "") for name in names}
    guessed = [name for name, sort in sorts.items() if sort in _OTHER_SHAPE and not said.get(name, NOTHING_SAID).kind]
    matrices = [name for name in guessed if sorts[name] == "matrix" and name[0] != "I"]
    indexed = [name for name in matrices if "_" in name]
    groups = dict.fromkeys(map(tuple, (matrices, indexed, *([name] for name in guessed))))
    stems = {name: name.partition("_")[0] for name in guessed if "_" in name}
    if entries := [name for name, stem in stems.items() if scope.guesses.sorts.get(stem) in _OTHER_SHAPE]:
        yield tuple((said | dict.fromkeys(entries, Description(Nature.NUMBER, "real"))).items())
    for group in list(filter(None, groups))[:_SHAPES_TRIED]:
        yield tuple((said | {x: _OTHER_SHAPE[sorts[x]].joined(said.get(x, NOTHING_SAID)) for x in group}).items())
