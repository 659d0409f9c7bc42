"""Products and sums whose matrices do not fit, by the sizes that the text declares."""

from collections.abc import Iterator
from itertools import pairwise

from derive.paper.slips.form.pages import Page
from derive.paper.slips.form.surroundings import Surroundings
from derive.paper.slips.records import Correction, Evidence, Suspicion
from derive.readers.latex import Node
from derive.readers.latex.syntax.nodes import TRANSPOSES, is_plain, key

Size = tuple[str, ...]
"""Rows and columns. A vector has one entry, and may be either a row or a column."""
_NEAR = 80


def _declared(around: Surroundings) -> dict[str, Size]:
    """What one formula says of sizes. A symbol that it describes otherwise, or defines anew, has none."""
    found: dict[str, Size] = {}
    for each in around.book.paper.reader.by_formula[around.place]:
        if each.tree and each.tree.node.kind == "name":
            found[key(each.tree.node)] = each.description.sizes
    return found


def misfits(page: Page, around: Surroundings) -> Iterator[Suspicion]:
    if not around.formula.display:
        return
    sizes: dict[str, Size] = {}
    earlier = [other for other in around.related(_NEAR) if other.place < around.place]
    for other in sorted(earlier, key=lambda other: other.place):
        sizes |= other.memo(_declared)
        if any(len(size) == 2 for size in sizes.values()):
            SizeChecker(other.page, sizes).read(other)
    if not any(len(size) == 2 for size in sizes.values()):
        return
    checker = SizeChecker(page, sizes)
    checker.read(around)
    for (first, second), message, correction in checker.faults[:1]:
        ties = {f"{first}={second}", f"{second}={first}"}
        if not any(tie in "".join(near.page.texts) for near in around.related(_NEAR) for tie in ties):
            yield Suspicion(Evidence.SIZES, message, correction)


def _shown(size: Size) -> str:
    return " by ".join(size)


class SizeChecker:
    def __init__(self, page: Page, sizes: dict[str, Size]) -> None:
        self.page, self.sizes = page, sizes
        self.faults: list[tuple[tuple[str, str], str, Correction]] = []
        """Each with the two sizes that differ."""

    def read(self, around: Surroundings) -> None:
        """A name that had no size gets that of what it is set to."""
        for node in (each.tree.node for each in around.relations if each.tree):
            if node.text in ("=", ":=", r"\gets"):
                size, name = self.agree(node.args[:2]), node.args[0]
                if len(size) == 2 and is_plain(name) and not self.sizes.get(key(name)) and not self.faults:
                    self.sizes[key(name)] = size

    def text(self, node: Node) -> str:
        return " ".join(self.page.latex[node.start : node.end].split())

    def of(self, node: Node) -> Size:
        """Empty if it is not known."""
        match node.kind:
            case "name" if node.args[1].text == "'" and key(node) not in self.sizes:
                return ()
            case "name":
                return self.raised(self.sizes.get(key(node), ()), node.args[2].text)
            case "script" if not node.args[1].text:
                return self.raised(self.of(node.args[0]), node.args[2].text)
            case "minus":
                return self.of(node.args[0])
            case "bracket" if node.text in ("( )", "[ ]"):
                return self.of(node.args[0])
            case "sum":
                return self.agree(node.args)
            case "run":
                return self.product(node)
        for arg in node.args if node.kind != "name" else ():
            self.of(arg)
        return ()

    def raised(self, size: Size, power: str) -> Size:
        if power in TRANSPOSES[:3]:
            return size[::-1] if len(size) == 2 else ()
        return size if not power or (power == "-1" and len(size) == 2 and size[0] == size[1]) else ()

    def agree(self, terms: tuple[Node, ...]) -> Size:
        """A size of 1 may be repeated to fit."""
        known = [(term, size) for term in terms if (size := self.of(term))]
        for (one, first), (other, second) in pairwise(known):
            pairs = zip(first, second, strict=True) if len(first) == len(second) else ()
            for pair in [pair for pair in pairs if pair[0] != pair[1] and "1" not in pair][:1]:
                message = f"{self.text(one)} is {_shown(first)}, and {self.text(other)} is {_shown(second)}"
                self.faults.append((pair, message, Correction(other.start, other.end)))
        return known[0][1] if known else ()

    def product(self, run: Node) -> Size:
        parts = [part for part in run.args if part.kind != "number"]
        sizes = [self.of(part) for part in parts]
        if any(part.kind == "sign" for part in parts):
            return ()
        for place, (first, second) in enumerate(pairwise(sizes)):
            is_call = parts[place + 1].kind == "bracket" and len(second) == 1
            is_closed = place and len(first) == 1  # What stands before a vector may have made it a number.
            if first and second and len(first + second) > 2 and not (_fit(first, second) or is_call or is_closed):
                one, other = parts[place : place + 2]
                message = f"{self.text(one)} is {_shown(first)}, and {self.text(other)} is {_shown(second)}"
                self.faults.append(((first[-1], second[0]), message, self.mended(parts, sizes, place)))
                return ()
        if parts[2:] and len(sizes[0]) == len(sizes[-1]) == 2 and all(len(size) != 1 for size in sizes):
            return sizes[0][0], sizes[-1][1]
        if not parts or not all(sizes) or any(len(size) == 1 for size in sizes[:-1]):
            return ()
        return sizes[0][:1] + sizes[-1][1:] if len(sizes) > 1 else sizes[0]

    def mended(self, parts: list[Node], sizes: list[Size], place: int) -> Correction:
        """The one transpose, or else the exchange of the two factors, that makes the product fit."""
        one, other = parts[place : place + 2]
        found = []
        for at in (place, place + 1):
            turned = [size[::-1] if count == at else size for count, size in enumerate(sizes)]
            if parts[at].kind == "name" and all(_fit(*pair) for pair in pairwise(turned) if all(pair)):
                text = self.text(parts[at])
                new = rf"{text}^\top" if is_plain(parts[at]) else text.rpartition("^")[0]
                found.append(Correction(parts[at].start, parts[at].end, new))
        if not found and len(parts) == 2 and _fit(sizes[1], sizes[0]):
            found.append(Correction(one.start, other.end, f"{self.text(other)} {self.text(one)}"))
        return found[0] if len(found) == 1 and found[0].text else Correction(one.start, other.end)


def _fit(first: Size, second: Size) -> bool:
    return first[-1] == second[0] or set(first) == {"1"} or set(second) == {"1"}
