"""What the names in a formula stand for: those that were declared and, in a lenient scope, guesses for the rest."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from derive.readers.latex import vocabulary as known
from derive.readers.latex.kinds.guesses import Guesses, Hints, is_evident_call
from derive.readers.latex.syntax.grammar import formula
from derive.readers.latex.syntax.nodes import (
    STATEMENTS,
    TRANSPOSES,
    Node,
    as_increment,
    bracket_in,
    family,
    is_plain,
    key,
)
from derive.readers.latex.tex.macros import Macros
from derive.readers.latex.tex.typesetting import typeset
from derive.terms import InputError, Term, declare, named
from derive.terms.kinds import kind_of, member_of
from derive.terms.spelling import latex_name

Meaning = Term | Callable[..., Term]


def canonical(name: str, macros: Macros | None = None) -> str:
    r"""One spelling for all the ways to write a name: `\hat w`, `\widehat{w}` and `w_hat` are all \hat{w}."""
    if macros and _needs(name, macros):
        return _canonical(name, macros)
    return _canonical_without_macros(name)


@lru_cache(maxsize=4096)
def _canonical_without_macros(name: str) -> str:
    return _canonical(latex_name(name) if re.fullmatch(r"\w+'*", name) else name, {})


def _canonical(name: str, macros: Macros) -> str:
    suffix = "()" if name.endswith("()") else ""
    tokens = typeset(name.removesuffix(suffix), macros)
    if len(tokens) == 1 and (tokens[0].text in known.OPERATORS or tokens[0].text.startswith(r"\text{")):
        return re.sub(r"^\\(operatorname|text)", r"\\mathrm", tokens[0].text).replace(" ", "~") + suffix
    node = formula(tokens)
    node = as_increment(*node.args) or node if node.kind == "run" and len(node.args) == 2 else node
    if (node.kind, node.text) == ("bracket", r"\| \|") and node.args[0].text == r"\cdot":
        return known.BARE_NORM
    if node.kind != "name":
        raise InputError(f"{name} is not one name", 0)
    return key(node, whole=True) + suffix


class Scope:
    """Keys may have any spelling. A definition with arguments is a callable, kept under its name followed by ()."""

    def __init__(self, names: Mapping[str, Meaning] | None = None) -> None:
        self.names: dict[str, Meaning] = {}
        self.guesses: Guesses | None = None
        for name, meaning in (names or {}).items():
            spelling = canonical(name.removesuffix("()")) + ("" if isinstance(meaning, Term) else "()")
            if self.names.setdefault(spelling, meaning) != meaning:
                raise InputError(f"{name} is declared twice, in two spellings")

    def _copy(self, more: Mapping[str, Meaning], guesses: Guesses | None) -> Scope:
        scope = Scope()
        scope.names, scope.guesses = {**self.names, **more}, guesses
        return scope

    def declare(self, kinds: Mapping[str, str], macros: Macros | None = None) -> Scope:
        """This scope with more variables, which hide any earlier ones of the same name."""
        spelled: dict[str, str] = {}
        for name, kind in kinds.items():
            try:
                usual = canonical(name, macros)
            except InputError as error:
                raise InputError(f"the variable {name}: {error.cause}") from None
            # A variable keeps its author's spelling, unless that needs a macro or would print as mere text.
            typed = name.strip()
            spelled[usual if latex_name(typed).startswith(r"\text{") or _needs(typed, macros) else typed] = kind
        return self._copy(Scope(declare(spelled)).names, self.guesses)

    def standing_for(self, values: Mapping[str, Term]) -> Scope:
        """This scope, with each of these names standing for a term. A binder captures the variables of that term."""
        return self._copy({name: named(name, value) for name, value in values.items()}, self.guesses)

    def infer(self, nodes: Iterable[Node], *surroundings: Iterable[Node], hints: Hints | None = None) -> Scope:
        """A lenient scope, in which an undeclared name has the kind that its use in these trees suggests.

        Each of the `surroundings` is asked in turn about what the nearer trees leave open.
        """
        from derive.readers.latex.kinds.inference import infer

        scope = self._copy({}, Guesses())
        # A tree that is too deep to look into will be refused when it is read.
        with suppress(RecursionError):
            infer([list(layer) for layer in (nodes, *surroundings)], scope, hints or Hints())
        return scope

    @property
    def terms(self) -> list[Term]:
        return [meaning for meaning in self.names.values() if isinstance(meaning, Term)]

    def term(self, name: str) -> Term | None:
        meaning = self.names.get(name)
        return meaning if isinstance(meaning, Term) else None

    def is_function(self, name: str) -> bool:
        term = self.term(name)
        return name + "()" in self.names or (term is not None and term.sort in ("function", "norm"))

    def is_convex_set(self, node: Node) -> bool:
        """Whether a name, or a script that is one, is declared so."""
        name = node.args[0] if node.kind == "label" and node.args else node
        term = self.term(key(name)) if name.kind == "name" else None
        return term is not None and kind_of(term) == "convex set"

    def declares(self, name: str) -> bool:
        name = name.replace(r"\operatorname", r"\mathrm")
        return name in self.names or name + "()" in self.names

    def is_mark(self, name: str) -> bool:
        return self.guesses is not None and name in self.guesses.marks and not self.declares(name)

    def is_called(self, name: Node, item: Node) -> tuple[bool, ...]:
        bracket = bracket_in(item) or item
        spelling, inside = key(name), bracket.args[0]
        value = self.term(spelling) or self.term(key(name, whole=True))
        has_value = value is not None and value.sort not in ("function", "norm")
        if inside.kind in ("list", *STATEMENTS):
            return (True,)
        members = (self.term(stem) for stem in (name.text, family(name)[0]) if name.args[0].text and value is None)
        if any(each is not None and each.sort == "sequence" and member_of(each).sort == "function" for each in members):
            return (True,)
        if self.is_function(spelling) or (value is None and self.is_function(spelling.rstrip("'"))):
            return (True,) if not has_value or is_plain(inside) else (True, False)
        if value is None and (spelling in known.EIGENVALUES or name.text.startswith(r"\operatorname")):
            return (True,)
        if value is None and known.PROJECTIONS.fullmatch(name.text) and self.is_convex_set(name.args[0]):
            return (True,)
        guesses = self.guesses
        is_known = spelling == r"\Gamma" or known.INFORMATION["entropy"].fullmatch(spelling)
        if value is None and guesses is None and is_known:
            return (True,)
        is_a_quantity = guesses and spelling in guesses.bare and spelling != r"\mathcal{O}"
        if value is None and known.ORDERS_OF_GROWTH.fullmatch(spelling) and not is_a_quantity:
            return (True,)
        if guesses is None or name.args[2].text in TRANSPOSES or spelling in guesses.counters:
            return (False,)
        if is_evident_call(name, item):
            return (True,)
        if has_value or (bracket.text != "( )" and spelling not in guesses.called):
            return (False,)
        usual = bool(re.fullmatch(r"[fghF]|\\(ell|phi|varphi|psi|Phi|Psi|Gamma|mathcal\{.\}|mathrm\{..+\})", name.text))
        is_like_a_call = family(name)[0] in guesses.called or spelling in (r"\sigma'", r"\phi'", r"\psi'")
        called = (
            spelling in guesses.called
            or (is_like_a_call and spelling not in guesses.bare)
            or (usual and name.text in ("f", r"\mathcal{L}"))
        )
        if called != (spelling in guesses.bare):
            return (called,)
        return (True, False) if called or usual else (False, True)


def _needs(name: str, macros: Macros | None) -> bool:
    return any(command in (macros or {}) for command in re.findall(r"\\(?:[A-Za-z]+|.)", name))
