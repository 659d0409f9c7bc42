"""What a name means at its place: a bound variable, a declared one, a member of a family, a constant, or a guess."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from derive.readers.latex.kinds.guesses import guess_key, is_iteration, is_member
from derive.readers.latex.kinds.scope import Scope, canonical
from derive.readers.latex.meaning.phrasing import Chooser
from derive.readers.latex.meaning.products import Value, as_term, transposed
from derive.readers.latex.syntax.nodes import NOTHING, SLOT, Node, family, indices, is_plain, items, key, occurs
from derive.terms import (
    DIMENSION,
    INTEGER_KINDS,
    PI,
    E,
    InputError,
    Kind,
    Term,
    describe,
    having,
    identity,
    make,
    named,
    number,
    opaque,
    substitute,
    suggest,
    variable,
)
from derive.terms.building import is_count
from derive.terms.kinds import ANY_OUTCOME, RANDOM_KINDS
from derive.terms.sizes import is_size

_DIMS = {"number": (), "vector": (DIMENSION,), "matrix": (DIMENSION, DIMENSION)}
_IDENTITY = re.compile(r"(I|\\math(bf|rm|bb)\{I\}|\\mathrm\{Id\})(_\{.*\})?")
_SPACES = (r"\mathbb{R}", r"\mathbb{Z}")
_WIDER = {
    **dict.fromkeys(("positive", "nonnegative"), "real"),
    **dict.fromkeys(("natural", "integer"), "integer"),
    **dict.fromkeys(("symmetric", "psd", "pd", "projection", "orthogonal", "invertible"), "matrix"),
    "distribution": "vector",
}
_VALUES = {kind: kind.removeprefix("random").strip() or "real" for kind in RANDOM_KINDS if kind.startswith("random")}
"""For each random kind, that of its values."""
_SETS = re.compile(r"\\mathbb\{[RNZQCS]\}")


def identity_size(name: Node) -> Node | None:
    """The subscript of a name such as I_d."""
    is_identity = name.kind == "name" and name.args[0].args and _IDENTITY.fullmatch(key(name))
    return name.args[0].args[0] if is_identity else None


def is_plain_size(label: Node) -> bool:
    return label.text.isdigit() if label.kind == "number" else is_plain(label)


def closed(terms: Sequence[Term]) -> list[Term]:
    """The arguments of an operator that depends on them as functions of their variables, not just on their values."""
    variables = sorted({free for term in terms for free in term.free}, key=lambda free: (free.name, free.kind.name))
    variables = [free for free in variables if free.kind.name != "dimension"]
    if any(term.has(*having("average")) for term in terms):  # A mean needs the law of what it averages.
        return [*(abstracted(variables, term) for term in terms), *variables]
    return [*(_as_function(variables, term) for term in terms), *variables]


def abstracted(variables: Sequence[Term], body: Term) -> Term:
    for bound in reversed(variables):
        body = make("lambda", bound, body)
    return body


def without_law(bound: Term) -> Term:
    """Once it is bound, a random variable has no law of its own."""
    return variable(bound.name, Kind(_VALUES[bound.kind.name], bound.dims)) if bound.kind.name in _VALUES else bound


def shaped_like(model: Term, term: Term) -> Term:
    """An opaque term, with the shape of the model if that is a vector or a matrix."""
    return opaque(term.name, term.args, model.sort, model.dims) if model.sort in ("vector", "matrix") else term


class Symbols(ABC):
    def __init__(self, scope: Scope, chooser: Chooser, formula: Node) -> None:
        self.scope, self.formula = scope, formula
        self.guesses = scope.guesses
        self.choose = chooser.choose
        self.spend = chooser.spend
        self.bound: dict[str, Term] = {}
        self.inferred: dict[str, str] = {}
        self.in_event = False

    @abstractmethod
    def value(self, node: Node) -> Value: ...

    @abstractmethod
    def raised(self, base: Value, power: Node) -> Value: ...

    def term(self, node: Node) -> Term:
        return as_term(self.value(node))

    @contextmanager
    def binding(self, meanings: Mapping[str, Term]) -> Iterator[None]:
        outer, self.bound = self.bound, {**self.bound, **meanings}
        try:
            yield
        finally:
            self.bound = outer

    @contextmanager
    def event(self, is_event: bool = True) -> Iterator[None]:
        """Meanwhile, what is read stands under a probability or an indicator."""
        outer, self.in_event = self.in_event, self.in_event or is_event
        try:
            yield
        finally:
            self.in_event = outer

    def shaped(self, template: str, args: Sequence[Term], sort: str) -> Term:
        return opaque(template, args, sort, _DIMS[sort])

    def depends(self, name: Node, whole: bool = False) -> bool:
        """Whether a bound variable occurs in the indices of a name."""
        return bool(self.bound) and any(
            occurs(bound, place) for place in family(name, whole)[1] for bound in self.bound
        )

    def guessed_kind(self, name: str) -> str:
        if not self.guesses:
            return "real"
        sort = self.guesses.sorts.get(name, "number")
        kind = self.guesses.kinds.get(name, "")
        if sort == "matrix":
            return "psd" if kind == "psd" else "matrix"
        if name in self.guesses.random:
            return "random" if sort == "number" else "random vector"
        if sort == "vector":
            return "distribution" if kind == "distribution" else "vector"
        return kind if kind in INTEGER_KINDS else "real"

    def new_variable(self, name: Node, kind: str = "") -> Term:
        """A variable to bind: of the given kind, else of the declared one, else of the guessed one."""
        declared = self.scope.term(key(name))
        if declared is not None and declared.op == "var" and declared.kind.name != "dimension":
            return variable(declared.name, kind or declared.kind)
        shape = declared.sort.replace("number", "real") if declared is not None else self.guessed_kind(key(name))
        return variable(key(name), kind or shape)

    def variable_over(self, name: Node, values: Node | None, kind: str = "") -> Term:
        r"""A variable to bind, whose values come from a set, a limit or a law. If that is written out, as in
        `x \in [-1, 1]`, it counts and the name's declared kind does not."""
        found = self.new_variable(name, kind)
        if values is not None and values.kind == "relation":
            values = values.args[1] if values.text in (r"\in", r"\sim", r"\to", r"\uparrow", r"\downarrow") else None
        if kind or values is None or found.kind.name not in _WIDER or values.text == r"\infty":
            return found
        is_space = (
            values.kind == "name" and not values.args[0].text and "+" not in values.args[1].text + values.args[2].text
        )
        if values.kind in ("and", "list") or (values.kind == "name" and not (is_space and values.text in _SPACES)):
            return found
        wider = _WIDER[found.kind.name]
        is_counter = not self.guesses or key(name) in (*self.guesses.counters, *self.guesses.labels)
        if wider == "integer" and values.text in ("[ ]", "( )", "[ )", "( ]") and len(items(values.args[0])) == 2:
            kinds = ("integer", "real")[:: 1 if is_counter else -1]
            wider = kinds[self.choose("interval", [f"an interval holds {kind}s" for kind in kinds])]
        return variable(found.name, Kind("real" if values.text == _SPACES[0] and not found.dims else wider, found.dims))

    def named(self, name: Node) -> tuple[Value, Node]:
        """The meaning of a name, and the power that is left to apply to it."""
        spelling, (below, mark, power) = key(name), name.args
        if spelling in self.bound:
            return self.bound[spelling], power
        if power.text and not self.depends(name, whole=True) and (term := self.scope.term(key(name, whole=True))):
            return term, NOTHING
        declared = None if self.depends(name) else self.scope.term(spelling)
        in_family = self.guesses and is_member(name, self.guesses)
        if declared is not None and declared.sort == "sequence" and declared.dims and is_iteration(power):
            return make("index", declared, self.term(power)), NOTHING
        iterate = power.text != "T" and is_iteration(power) and self.guesses
        if declared is not None and not in_family and not (iterate and declared.sort == "vector"):
            return declared, power
        if member := self.of_declared(name):
            return member, power
        if mark.text == "'" and (base := self.scope.term(key(name.having(1, NOTHING)))) and base.sort == "matrix":
            return transposed(base), power
        if mark.kind == "word" and not power.text and self.scope.declares(rf"\mathrm{{{mark.text}}}"):
            return self.named(name.having(1, NOTHING))[0], mark
        if _SETS.fullmatch(name.text):
            return self.labelled(name.text, [], below, power if power.text else mark), NOTHING
        if constant := self.constant(name):
            return constant, power
        if not self.guesses:
            raise self.undeclared(name)
        is_vector = self.guesses.sorts.get(guess_key(name, self.guesses)) == "vector"
        if (iterate and is_vector) or self.has_a_label_above(name):
            return self.guessed(name, True), NOTHING
        return self.guessed(name, False), power

    def has_a_label_above(self, name: Node) -> bool:
        """Whether its superscript is a part of its name. Nobody writes the power 0 or 1 of a letter."""
        power = name.args[2]
        if not self.guesses or power.text == "T" or not is_iteration(power):
            return False
        is_matrix = self.guesses.sorts.get(guess_key(name, self.guesses)) == "matrix"
        return name.text in self.guesses.iterated or (power.text in ("0", "1") and not is_matrix)

    def undeclared(self, name: Node) -> InputError:
        spelling = key(name)
        if self.depends(name):
            return InputError(f"{spelling} has a bound index, so declare {name.text} as a sequence", name.start)
        advice = suggest(spelling, [other for other in self.scope.names if other != spelling])
        return InputError(f"{spelling} is not declared" + (advice or "; give it a kind, such as real"), name.start)

    def of_declared(self, name: Node) -> Term | None:
        """A term of a declared sequence, or a coordinate of a declared vector or matrix at a bound index."""
        below, mark, _ = name.args
        for place, label in ((0, below), (1, mark)):
            if not label.args or (label.kind == "word" and place):
                continue
            stem = key(name.having(place, NOTHING))
            base = self.bound.get(stem) or self.scope.term(stem) or self.scope.term(family(name)[0])
            if base is not None and base.sort == "sequence" and label.args[0].kind != "list":
                return make("index", base, self.term(label))
            guessed = self.guesses and self.guesses.sorts.get(family(name)[0], "number") != "number"
            # In a paper x_t may be an iterate and A_{11} a block, so there an entry needs a bound index.
            is_entry = base is not None and not place and not guessed and (self.depends(name) or not self.guesses)
            if base is not None and is_entry and (found := self.entry(base, label)):
                return found
        return None

    def entry(self, whole: Term, label: Node) -> Term | None:
        """An entry of a vector, of a matrix or of a member of a family, if the subscript has the indices for it."""
        places = indices(label)
        if len(places) == 1 and whole.sort == "matrix" and re.fullmatch(r"[1-9]{2}", label.text):
            places = tuple(places[0]._replace(text=digit) for digit in label.text)
        if not whole.dims or len(places) != len(whole.dims) + (whole.sort == "sequence"):
            return None
        terms = [*map(self.term, places)]
        if not all(map(is_count, terms)):
            return None
        whole = make("index", whole, terms.pop(0)) if whole.sort == "sequence" else whole
        return make("entry", whole, *terms) if whole.sort in _DIMS else None

    def ones(self, name: Node) -> Term | None:
        """The vector of ones. Its size is its subscript, or else the one size that the declared names have."""
        below = name.args[0]
        if self.guesses:
            is_vector = self.guesses.sorts.get(guess_key(name, self.guesses)) == "vector" and not self.depends(name)
            is_sized = self.guesses.shows_sizes and re.fullmatch(r"[dkmnpDKN]|\d+", below.text)
            if not is_vector or (below.text and not is_sized):
                return None
            return self.sized_by(name, make("ones", DIMENSION))
        if below.text:
            size = number(int(below.text)) if re.fullmatch(r"[0-9]{1,9}", below.text) else self.scope.term(below.text)
            return make("ones", size) if size is not None and is_size(size) else None
        sizes = [*dict.fromkeys(size for term in self.scope.terms for size in term.dims)] or [DIMENSION]
        if sizes[1:]:
            raise InputError(f"{name.text} could have several sizes; give it one as its subscript", name.start)
        return make("ones", *sizes)

    def constant(self, name: Node) -> Term | None:
        spelling = key(name)
        if self.guesses and spelling in self.guesses.renamed:
            return None
        if spelling == r"\mathrm{e}" or (spelling == "e" and (not self.guesses or self.guesses.euler)):
            return E
        if spelling == r"\pi":
            return PI
        if name.text == r"\mathbf{1}" and not name.args[1].text:
            return self.ones(name)
        if name.text == r"\mathbf{0}":
            return number(0)
        if not _IDENTITY.fullmatch(spelling) or self.depends(name):
            return None
        if self.guesses and self.guesses.sorts.get(guess_key(name, self.guesses)) != "matrix":
            return None
        label = identity_size(name)
        size = self.scope.term(key(label)) if label and label.kind == "name" else None
        size = self.term(label) if label and label.kind == "number" and not self.guesses else size
        if size is not None and is_size(size):
            return identity(size)
        if name.args[0].text and not self.guesses:
            raise InputError(f"the size of {spelling} must be a number, or a dimension such as d in psd[d]", name.start)
        return self.sized_by(name, identity()) if self.guesses and self.guesses.shows_sizes else identity()

    def sized_by(self, name: Node, array: Term) -> Term:
        """An identity or a vector of ones, under its name if that shows its size."""
        if not name.args[0].text:
            return array
        self.inferred[key(name)] = "identity" if array.op == "identity" else "ones"
        return named(key(name), array)

    def guessed(self, name: Node, whole: bool) -> Term:
        assert self.guesses is not None
        guess = guess_key(name, self.guesses)
        sort = self.guesses.sorts.get(guess, "number")
        random = guess in self.guesses.random
        if not (self.depends(name, whole) or is_member(name, self.guesses)):
            spelling, kind = key(name, whole), self.guessed_kind(guess)
            kind = "random matrix" if random and sort == "matrix" else kind
            self.inferred[spelling] = kind
            return variable(spelling, kind)
        pattern, places = family(name, whole)
        terms = [self.term(place) for place in places]
        counted = all(
            is_count(term)
            or (term.op not in ("opaque", "div") and all(free.kind.name in INTEGER_KINDS for free in term.free))
            for term in terms
        )
        if len(terms) == 1 and counted:
            kind = "random " * random + ("sequence" if sort == "number" else f"{sort} sequence")
            if kind == "sequence" and name.text in self.guesses.labels and self.guesses.kinds.get(guess) == "integer":
                kind = "integer sequence"
            # The sequence takes the bare letter for its name only where nothing else has it.
            stem = pattern.removesuffix(f"_{{{SLOT}}}")
            stem = pattern if stem in self.guesses.bare | self.guesses.called or self.scope.declares(stem) else stem
            self.inferred[stem] = kind
            return make("index", variable(stem, kind), terms[0])
        self.inferred[pattern] = f"family of {'random ' * random}{sort.replace('matrix', 'matrice')}s"
        return self.shaped(_numbered(pattern, 1), terms + [ANY_OUTCOME] * random, sort)

    def called(self, name: Node, slots: str, arguments: list[Term], whole: bool = False) -> Term:
        """A function at its arguments. `slots` is how they are bracketed and divided."""
        spelling, indexed = key(name, whole), self.depends(name, whole)
        function = None if indexed else self.bound.get(spelling) or self.scope.term(spelling)
        if function is None and (member := self.of_declared(name)) is not None and member.sort == "function":
            function = member
        if not indexed and callable(definition := self.scope.names.get(spelling + "()")):
            return definition(*arguments)
        if (
            function is not None
            and function.sort == "function"
            and (len(arguments) == 1 or (_are_points(arguments, slots) and not self.is_overloaded(name)))
        ):
            return make("call", function, *arguments)
        if function is not None and spelling in self.bound:
            return opaque(f"#{len(arguments) + 1}{slots}", [*arguments, function])
        is_derivative = function is None and not indexed and spelling.endswith("'")
        if is_derivative and (primitive := self.scope.term(spelling[:-1])) and primitive.sort == "function":
            return make("grad", primitive, *arguments)
        if not self.guesses and not name.text.startswith(r"\operatorname") and not self.scope.declares(key(name)):
            raise self.undeclared(name)
        if not self.guesses and function is not None:
            raise InputError(
                f"{spelling} is {describe(function)}, so it takes no such arguments",
                name.start,
            )
        guess = guess_key(name, self.guesses) + "()" if self.guesses else ""
        sort = self.guesses.sorts.get(guess, "number") if self.guesses else "number"
        random = bool(self.guesses and guess in self.guesses.random)
        places = []
        if indexed or (self.guesses and is_member(name, self.guesses)):
            spelling, found = family(name, whole)
            places = [self.term(place) for place in found]
            is_loss = slots == "(#1)" and (arguments[0].sort, sort) == ("vector", "number") and not random
            if self.guesses and is_loss and len(places) == 1 and is_count(places[0]):
                self.inferred[spelling] = "function sequence"
                return make("call", make("index", variable(spelling, "function sequence"), *places), *arguments)
            spelling = _numbered(spelling, len(arguments) + 1)
        elif self.guesses and function is None and slots == "(#1)" and sort == "number" and not random:
            point = self.guesses.sorts.get(guess[:-1] + "0)", "number")
            if arguments[0].sort == point != "matrix" and spelling not in self.guesses.bare:
                self.inferred[spelling] = "function"
                return make("call", variable(spelling, "function"), *arguments)
        if self.guesses:
            self.inferred[re.sub(r"#\d+", lambda _: SLOT, spelling + slots)] = "function"
        return self.shaped(spelling + slots, [*arguments, *places, *[ANY_OUTCOME] * random], sort)

    def is_overloaded(self, name: Node) -> bool:
        """Where a paper has both f(w) and f(w, z), they are two functions, and its words are about the first."""
        return self.guesses is not None and key(name) in self.guesses.unary

    def labelled(self, template: str, args: Sequence[Term], below: Node, above: Node, tail: str = "") -> Term:
        """An opaque operator with scripts, which become further arguments where they are formulas.

        It may bind any variable that a script shares with an argument, so it is given both as functions of those.
        """
        shown = len(set(re.findall(r"#\d+", template + tail)))
        scripts: list[Term] = []
        for mark, label in (("_", below), ("^", above)):
            text = label.text
            if label.kind == "label" and label.args and r"\times" not in text:
                try:
                    places = [self.term(place) for place in indices(label)]
                    text = ",".join(f"#{shown + len(scripts) + count + 1}" for count in range(len(places)))
                    scripts += places
                except InputError:
                    if any(occurs(bound, label) for bound in self.bound):
                        raise
            template += f"{mark}{{{text}}}" * bool(text)
        parts, hidden = [*args[:shown], *scripts], [*args[shown:]]
        free = dict.fromkeys(free for arg in args for free in arg.free if free.kind.name != "dimension")
        bound = [v for v in free if (below.text or above.text) and _stands_in(v, below, above)]
        if bound and hidden and all(arg.op == "var" for arg in hidden):  # The arguments are `closed` already.
            parts[shown:] = [_as_function(hidden, script) for script in scripts]
        elif bound and tail and not template.startswith("#"):
            parts, hidden = [_as_function(bound, part) for part in parts], [*hidden, *bound]
        return opaque(template + tail, [*parts, *hidden])


def _stands_in(variable: Term, *labels: Node) -> bool:
    try:
        return any(occurs(canonical(variable.name), label) for label in labels)
    except InputError:  # The reader made the name up, so no author typed it.
        return False


def _as_function(variables: Sequence[Term], body: Term) -> Term:
    """As `abstracted`, for variables that may be random."""
    plain = {each: without_law(each) for each in variables}
    return abstracted(list(plain.values()), substitute(body, plain))


def _numbered(pattern: str, first: int) -> str:
    for count in range(first, first + pattern.count(SLOT)):
        pattern = pattern.replace(SLOT, f"#{count}", 1)
    return pattern


def _are_points(arguments: list[Term], slots: str) -> bool:
    """Whether they are numbers and vectors with commas between them. A bar or a semicolon may mean something else."""
    is_plain = re.fullmatch(r"\((#\d+,? ?)+\)", slots) is not None
    return is_plain and all(argument.sort in ("number", "vector") for argument in arguments)
