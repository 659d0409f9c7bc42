"""A certificate as a person would argue it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import islice, product

from derive.kernel import certificate as c
from derive.kernel.checker import at_point, suppose_others
from derive.kernel.context import Context
from derive.kernel.logic import RESERVED, SIGN_OF_GAP, instance, is_comparison, negate
from derive.kernel.signs import ANY, NONPOSITIVE, NULL, within
from derive.kernel.value import UNIT, Value
from derive.search.prover import Checked, Prover
from derive.terms import FALSE, ZERO, Term, join, make, opaque, rebuild, variable
from derive.terms.kinds import OUTCOME
from derive.verdicts.wording import Line, listed

_MOST_LINES = 200
_MOST_TERMS = 24
_COMPARISON = {sign: op for op, sign in SIGN_OF_GAP.items()}
_ROUTINE = ("antisymmetry", "trichotomy", "squared_length")


def readable(term: Term) -> Term:
    """A formula of the kernel in the user's language: with random variables and expectations, not outcomes."""
    match term:
        case Term("index", (sequence, Term("var") as place)) if place.kind == OUTCOME:
            return variable(sequence.name, sequence.kind._replace(name="random vector" if sequence.dims else "random"))
        case Term("forall" | "mean", (Term("lambda", (bound, body)),)) if bound.kind == OUTCOME:
            if term.op == "mean" and body.op == "indicator":
                return make("prob", readable(body.args[0]))
            return readable(body) if term.op == "forall" else make("expect", readable(body))
        case Term("indicator", (event,)):
            return opaque("indicator", [readable(event)])
        case Term("opaque", args) if term.name.startswith(RESERVED):
            shown = [arg.args[1] if arg.op == "lambda" and arg.args[0].kind == OUTCOME else arg for arg in args]
            return opaque(term.name.removeprefix(RESERVED), [readable(arg) for arg in shown], term.sort, term.dims)
    return rebuild(term, [readable(arg) for arg in term.args])


def order_constant(prover: Prover) -> str:
    assumed = prover.meaning.constants.keys() & prover.constant.free
    names = " and ".join(sorted(constant.name for constant in assumed))
    return f"with the constant {prover.constant}" + (f", {names} being that of the assumed order" if assumed else "")


def _nodes(root: object) -> Iterator[object]:
    stack, seen = [root], set()
    while stack:
        node = stack.pop()
        if type(node) is tuple:
            stack.extend(reversed(node))
        elif is_dataclass(node) and id(node) not in seen:
            seen.add(id(node))
            yield node
            stack.extend(reversed([getattr(node, field.name) for field in fields(node)]))


def method(proof: c.Proof) -> str:
    """The main ingredients of a proof, in a few words."""
    if isinstance(proof, c.Evident):
        return "normal form"
    words: dict[str, None] = {}
    for node in _nodes(proof):
        if isinstance(node, c.Trusted):
            words[node.solver] = None
        elif isinstance(node, c.Apply) and node.rule.name not in _ROUTINE:
            words[node.rule.name.replace("_", " ")] = None
        elif isinstance(node, c.Square) or (isinstance(node, c.Apply) and node.rule.name == "squared_length"):
            words["squares"] = None
        elif isinstance(node, c.Cases):
            words["cases"] = None
    plain = (
        "combining the facts"
        if any(isinstance(node, c.Combine | c.Refute) for node in _nodes(proof))
        else "normal form"
    )
    return ", ".join(list(words)[:3]) or plain


def lines(proofs: list[Checked]) -> tuple[Line, ...]:
    """The proof of the statement, then those of the conditions that make it defined."""
    found: list[Line] = []
    for place, checked in enumerate(proofs):
        found += [("It is defined, since ", checked.goal, ":")] if place else []
        found += islice(_argue(checked.context, checked.goal, checked.proof, "  " * bool(place)), _MOST_LINES + 1)
    found[_MOST_LINES:] = [("(the rest of the proof is left out)",)] if len(found) > _MOST_LINES else []
    return tuple(tuple(part if isinstance(part, str) else readable(part) for part in line) for line in found)


def _argue(context: Context, goal: Term, proof: c.Proof, indent: str) -> Iterator[Line]:
    deeper = indent + "  "
    match proof:
        case _ if context.absurd:
            yield (f"{indent}This contradicts what is known.",)
        case c.Evident():
            yield indent, *_evident(context, goal)
        case c.Combine(cone) | c.Refute(cone):
            yield from _combination(context, goal, cone, isinstance(proof, c.Refute), indent)
        case c.Both(proofs):
            for part, part_proof in zip(goal.args, proofs, strict=True):
                yield from _lemma(context, c.Lemma(part, part_proof), indent)
        case c.Otherwise(place, rest):
            others = [negate(part) for k, part in enumerate(goal.args) if k != place]
            yield f"{indent}We may suppose ", *listed(others), "."
            yield from _argue(suppose_others(context, goal, place), goal.args[place], rest, indent)
        case c.Contradiction(rest):
            yield f"{indent}Suppose instead that ", negate(goal), "."
            yield from _argue(context.assume(negate(goal)), FALSE, rest, indent)
        case c.Fix(point, rest):
            ends = (" from ", goal.args[1], " to ", goal.args[2]) if len(goal.args) == 3 else ()
            yield (
                (f"{indent}Take any outcome.",) if point.kind == OUTCOME else (f"{indent}Take any ", point, *ends, ".")
            )
            yield from _argue(at_point(context, goal, point), instance(goal, point), rest, indent)
        case c.Have(lemmas, rest):
            for lemma in lemmas:
                if not (lemma.formula.op == "eq" and lemma.formula.args[0] is lemma.formula.args[1]):
                    yield from _lemma(context, lemma, indent)
            yield from _argue(context.assume(*(lemma.formula for lemma in lemmas)), goal, rest, indent)
        case c.Cases(disjunction, proofs):
            if not isinstance(disjunction.proof, c.Evident):
                yield from _lemma(context, disjunction, indent)
            for case, case_proof in zip(disjunction.formula.args, proofs, strict=True):
                if not context.assume(case).absurd:
                    yield f"{indent}If ", case, ":"
                    yield from _argue(context.assume(case), goal, case_proof, deeper)
        case c.Apply(rule, args, proofs):
            yield (f"{indent}{rule.reason}",)
            for premise, premise_proof in zip(rule(*args).premises, proofs, strict=True):
                if not isinstance(premise_proof, c.Evident):
                    yield from _lemma(context, c.Lemma(premise, premise_proof), indent)
        case c.Trusted(solver):
            yield (
                f"{indent}{solver} finds no point that satisfies the facts and violates this. There is no certificate.",
            )


def _lemma(context: Context, lemma: c.Lemma, indent: str) -> Iterator[Line]:
    argument = _argue(context, lemma.formula, lemma.proof, indent + "  ")
    first = list(islice(argument, 2))
    if len(first) == 1:
        yield indent, lemma.formula, ". " + str(first[0][0]).lstrip(), *first[0][1:]
    else:
        yield indent, lemma.formula, ":"
        yield from (*first, *islice(argument, _MOST_LINES))


def _evident(context: Context, goal: Term) -> Line:
    if goal in context.facts:
        return ("This is given.",)
    if goal.op == "eq" or (is_comparison(goal) and context.gap(goal).is_zero):
        return (
            "Both sides expand to the same expression"
            + ", given the equations" * bool(context.definitions or context.rewrites)
            + ".",
        )
    if not is_comparison(goal) or len(gap := context.gap(goal)) > _MOST_TERMS:
        return ("This follows from the signs that are known.",)
    return "The difference is ", _factored(context, -gap if goal.op in ("le", "lt") else gap), ", whose sign is plain."


def _factored(context: Context, value: Value) -> Term:
    number, factors = value.factors
    turned = [(-f, count) if within(context.sign(f), NONPOSITIVE) else (f, count) for f, count in factors]
    scale = value
    for factor, count in turned:
        scale = scale / factor**count
    plain = [(f, count) for f, count in turned if len(f) == 1]
    lead = scale
    for factor, count in plain:
        lead = lead * factor**count
    top, bottom = (
        [
            context.term(f) if abs(count) == 1 else context.term(f) ** abs(count)
            for f, count in turned
            if len(f) > 1 and count * side > 0
        ]
        for side in (1, -1)
    )
    top = top if lead.numerator.rational == 1 and top else [context.term(lead.numerator), *top]
    bottom = bottom if lead.bottom is None else [context.term(lead.denominator), *bottom]
    return join("mul", top) / join("mul", bottom) if bottom and number else join("mul", top)


# A term of a combination: a multiplier of plain sign, and the leaves whose sign needs a word.
_Product = tuple[Value, tuple[c.Cone, ...]]


def _expand(context: Context, cone: c.Cone) -> list[_Product]:
    match cone:
        case c.Signed(value):
            return [] if value.is_zero else [(value, ())]
        case c.Sum(parts):
            return [term for part in parts for term in _expand(context, part)]
        case c.Product(parts):
            terms: list[_Product] = [(UNIT, ())]
            for part in parts:
                pairs = islice(product(terms, _expand(context, part)), _MOST_TERMS + 1)
                terms = [(a * b, these + those) for (a, these), (b, those) in pairs]
            return terms
        case c.Quotient(top, c.Signed(value)):
            return [(scale / value, leaves) for scale, leaves in _expand(context, top)]
    return [(UNIT, (cone,))]


def _combination(context: Context, goal: Term, cone: c.Cone, refuting: bool, indent: str) -> Iterator[Line]:
    lemmas = {node.formula: node for node in _cone_nodes(cone) if isinstance(node, c.Lemma)}
    for lemma in lemmas.values():
        if not (isinstance(lemma.proof, c.Apply) and lemma.proof.rule.name == "squared_length"):
            yield from _lemma(context, lemma, indent)
    for node in _cone_nodes(cone):
        if isinstance(node, c.Dominates):
            power = _expression(context, goal, node.powers)
            larger, smaller = _expression(context, goal, node.larger), _factored(context, node.smaller)
            yield indent, larger >= smaller, ", since ", larger**node.degree - smaller**node.degree, " is ", power, "."
    signed = [
        factor
        for node in _cone_nodes(cone)
        if isinstance(node, c.Signed) and node.value.atoms
        for factor, _ in node.value.factors[1]
    ]
    used = {
        factor.key: make(_COMPARISON[sign], context.term(factor), ZERO)
        for factor in signed
        if (sign := context.sign(factor)) not in (0, ANY) and sign != context.termwise_sign(factor)
    }
    reasons = (", where ", *listed(used.values())) if used else ()
    if refuting:
        supposed = () if goal is FALSE else ("If instead ", negate(goal), ", then ")
        yield indent, *supposed, _expression(context, goal, cone), " cancels, although it is positive", *reasons, "."
    else:
        side = -UNIT if goal.op in ("le", "lt") else UNIT
        total = _expression(context, goal, c.Product((c.Signed(side), cone)))
        difference = goal.args[1] - goal.args[0] if goal.op in ("le", "lt") else goal.args[0] - goal.args[1]
        yield indent, make("eq", difference, total), *reasons, "."


def _cone_nodes(cone: c.Cone) -> Iterator[c.Cone]:
    yield cone
    match cone:
        case c.Sum(parts) | c.Product(parts):
            for part in dict.fromkeys(parts):
                yield from _cone_nodes(part)
        case c.Quotient(first, second) | c.Dominates(first, _, _, second):
            yield from (*_cone_nodes(first), *_cone_nodes(second))


def _expression(context: Context, goal: Term, cone: c.Cone) -> Term:
    terms = _expand(context, cone)
    if len(terms) > _MOST_TERMS:
        return opaque("(a long sum of such products)", [])
    shown = []
    for scale, leaves in terms:
        factors = []
        for leaf in leaves:
            term, flipped = _leaf(context, goal, leaf)
            scale, factors = -scale if flipped else scale, [*factors, term]
        shown.append(join("mul", factors if scale.rational == 1 and factors else [_factored(context, scale), *factors]))
    return join("add", shown)


def _leaf(context: Context, goal: Term, leaf: c.Cone) -> tuple[Term, bool]:
    """A leaf as something nonnegative, and whether that is its negative."""
    match leaf:
        case c.Square(value):
            return context.term(value) ** 2, False
        case c.Quotient(top, bottom):
            return _expression(context, goal, top) / _expression(context, goal, bottom), False
        case c.Dominates(larger, smaller):
            return _expression(context, goal, larger) - _factored(context, smaller), False
        case c.Lemma(_, c.Apply(rule, (vector,))) if rule.name == "squared_length":
            return make("norm" if vector.sort == "vector" else "fronorm", vector) ** 2, False
    formula = leaf.formula if isinstance(leaf, c.Lemma) else negate(goal)
    flipped = within(SIGN_OF_GAP[formula.op], NONPOSITIVE) and SIGN_OF_GAP[formula.op] != NULL
    larger, smaller = formula.args[::-1] if flipped else formula.args
    return larger if smaller is ZERO else larger - smaller, flipped
