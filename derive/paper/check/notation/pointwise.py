"""An equation between functions, such as `F = f + g`, says that their values are equal at every point."""

from derive.paper.check.convex.notation import POINTS
from derive.paper.model.premises.context import Source
from derive.paper.model.trees import SyntaxTree
from derive.readers.latex import Node, Scope, parse
from derive.readers.latex.syntax.nodes import NOTHING, is_small, key, over

_ARGUMENT = parse(f"f({POINTS[0]})").args[1]


def pointwise(source: Source, scope: Scope) -> Source:
    """The source as it is, unless it is such an equation."""
    node, called = source.tree.node, scope.guesses.called if scope.guesses else set()

    def applied(part: Node) -> Node | None:
        if part.kind in ("sum", "minus"):
            terms = [term for each in part.args if (term := applied(each))]
            return part._replace(args=tuple(terms)) if len(terms) == len(part.args) else None
        *factors, last = part.args if part.kind == "run" else (part,)
        is_function = last.kind == "name" and _is_function(last, called) and not last.args[2].text[-1:].isdigit()
        is_scaled = all(_is_weight(each, called) for each in factors)
        return over("run", [*factors, last, _ARGUMENT]) if is_function and is_scaled else None

    is_equation = node.kind == "relation" and node.text in ("=", ":=") and node.args[0].kind == "name"
    sides = [applied(side) for side in node.args[:2]] if is_equation and not source.attribute else [NOTHING]
    if len(found := [side for side in sides if side]) < 2:
        return source
    return source._replace(tree=SyntaxTree(node._replace(args=tuple(found))), general=(*source.general, POINTS[0]))


def _is_function(name: Node, called: set[str]) -> bool:
    """It is called, or another member of its family is."""
    stems = {each.partition("_")[0] for each in called if "_" in each}
    return key(name) in called or (bool(name.args[0].text) and name.text in stems)


def _is_weight(factor: Node, called: set[str]) -> bool:
    """Or the sign of a sum. A function or an operator before a function is a product or a composition."""
    if factor.kind == "frac":
        return all(part.kind != "name" or not _is_function(part, called) for part in factor.walk())
    is_number = factor.kind == "name" and is_small(factor) and not _is_function(factor, called)
    return is_number or factor.kind == "number" or (factor.kind, factor.text) == ("operator", r"\sum")
