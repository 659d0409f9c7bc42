"""What a link is for: a claim, a definition, an assumption or a side condition. Only a claim can be a slip."""

import re
from collections.abc import Sequence

from derive.paper.check.steps import Display
from derive.paper.check.trees import defined_name
from derive.readers.latex import Link, Node
from derive.readers.latex.syntax.nodes import is_dots, key

_CONDITIONS = ("if", "where", "for all")
_LOGIC = ("implies", "iff", "or")
_QUALIFIED = re.compile(r"\b(if|for|when|where|on|unless|otherwise|mod)\b")


def chain_of(link: Link, links: Sequence[Link]) -> list[Link]:
    return [other for other in links if other.chain == link.chain]


def is_side_condition(link: Link, links: Sequence[Link]) -> bool:
    """One that follows `if`, `where` or `for all`, or a mere range after a formula, as in `, \\quad 0 < x < 1`."""
    if link.intro in _CONDITIONS:
        return True
    later = link.chain != links[0].chain and link.intro not in _LOGIC
    return later and all(map(_is_range, chain_of(link, links))) and not all(map(_is_range, chain_of(links[0], links)))


def _is_range(link: Link) -> bool:
    if link.node is None:
        return False
    if link.sign in ("=", r"\in"):
        return _is_small(link.node.args[0]) and (link.sign != "=" or any(map(is_dots, link.node.walk())))
    return link.sign in ("<", ">", r"\le", r"\ge", r"\ne") and all(map(_is_small, link.node.args[:2]))


def _is_small(side: Node) -> bool:
    leaves = [part for part in side.walk() if part.kind in ("name", "number")]
    return side.kind == "list" or (len(leaves) <= 2 and not any(leaf.args and leaf.args[2].text for leaf in leaves))


def conditions_of(link: Link, links: Sequence[Link]) -> list[Link]:
    """The side conditions that govern a link: those of its own row, or else those that open or close the display."""
    asides = [other for other in links if is_side_condition(other, links)]
    mains = [other for other in links if other not in asides]
    end = min(
        (other.offset for other in mains if other.chain != link.chain and other.offset > link.offset), default=None
    )
    start = chain_of(link, links)[0].offset
    own = [aside for aside in asides if start < aside.offset and (end is None or aside.offset < end)]
    leading = [aside for aside in asides if not mains or aside.offset < mains[0].offset]
    return leading + (own or [aside for aside in asides if mains and aside.offset > mains[-1].offset])


def is_given(link: Link, links: Sequence[Link], display: Display, earlier: frozenset[str]) -> bool:
    """Whether the author sets this relation down, and does not derive it. `earlier` are the names already in use."""
    chain = chain_of(link, links)
    first = link is chain[0]
    if display.role == "assumed" and not any(other.intro == "implies" for other in links):
        return first or (len(chain) == 2 and link.sign != "=")
    head = defined_name(link.node.args[0]) if link.node and first and link.sign in ("=", r"\equiv") else None
    if head is None or link.intro in _LOGIC:
        return display.role == "defined" and len(chain) == 1 and link.sign != "="
    return display.role == "defined" or display.named or (key(head) not in earlier and not display.in_statement)


def is_asserted(link: Link, links: Sequence[Link], display: Display) -> bool:
    """Whether the author says outright that it is so. An equation with a decimal in it may be rounded."""
    rounded = link.node and any(
        part.kind == "number" and re.search(r"\.\d*[0-46-9]", part.text) for part in link.node.walk()
    )
    if (rounded and link.sign == "=") or any(map(_QUALIFIED.search, link.remarks)):
        return False
    if link is not chain_of(link, links)[0]:
        return display.role != "doubted"
    return display.role in ("asserted", "announced") and not any(other.intro in _LOGIC for other in links)
