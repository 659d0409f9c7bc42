"""A certificate as a person would argue it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from itertools import islice

from derive.kernel import certificate as c
from derive.kernel.checker import at_point, suppose_others
from derive.kernel.logic import RESERVED, instance, is_comparison, is_reserved, negate
from derive.kernel.normal.context import Context
from derive.search.prover import Checked, Prover
from derive.terms import (
    FALSE,
    ONE,
    OO,
    Kind,
    Term,
    fresh,
    having,
    join,
    literal,
    make,
    opaque,
    rebuild,
    substitute,
    variable,
)
from derive.terms.kinds import OUTCOME, SEQUENCE_OF, kind_of
from derive.verdicts.combinations import MOST_TERMS, Combination, factored, is_square, nodes
from derive.verdicts.wording import Line, listed

_MOST_LINES = 200
_ROUTINE = ("antisymmetry", "trichotomy", "squared_length")


def readable(term: Term) -> Term:
    """A formula of the kernel in the user's language: with random variables and expectations, not outcomes."""
    match term:
        case Term("index", (sequence, *places, last)) if kind_of(last) == OUTCOME.name:
            kind = ("random", "random vector", "random matrix")[len(sequence.dims)]
            random = variable(sequence.name, sequence.kind._replace(name=SEQUENCE_OF[kind] if places else kind))
            return make("index", random, readable(places[0])) if places else random
        case Term("forall" | "mean", (Term("lambda", (bound, body)),)) if bound.kind == OUTCOME:
            given = [readable(part.args[2]) for part in body.walk() if part.op == "redraw" and part.args[1] is bound]
            if term.op == "mean" and body.op == "indicator":
                return make("prob", readable(body.args[0]), *given[:1])
            return readable(body) if term.op == "forall" else make("expect", readable(body), *given[:1])
        case Term("lambda", (bound, body)) if bound.kind == OUTCOME:
            return readable(body)
        case Term("var") if term.name.startswith(RESERVED):
            return variable(term.name.removeprefix(RESERVED), term.kind)
        case Term("opaque", args) if is_reserved(term, "measurable") or is_reserved(term, "independent"):
            return make(term.name.removeprefix(RESERVED), *map(readable, args))
        case Term("series", args):
            return make("sum", *map(readable, args), OO)
        case Term("neg", (Term("sup", (Term("lambda", (bound, Term("neg", (body,)))), condition)),)):
            return readable(make("inf", make("lambda", bound, body), condition))
        case Term("opaque", (arg,)) if is_reserved(term, "exists") and arg.op in having("restricted", "local"):
            return make("finite", readable(-arg) if readable(-arg).op == "inf" else readable(arg))
        case Term("opaque", (function,)) if is_reserved(term, "integrable"):
            return make("finite", readable(make("mean", function)))
        case Term("has_law" | "has_proxy", (function, law)):
            return make(
                "distributed" if law.sort == "law" else "sub_gaussian", readable(function.args[1]), readable(law)
            )
        case Term("opaque", args):
            args = args[:-1] if args and args[-1].op == "var" and args[-1].kind == OUTCOME else args
            shown = [arg.args[1] if arg.op == "lambda" and arg.args[0].kind == OUTCOME else arg for arg in args]
            return opaque(term.name.removeprefix(RESERVED), [readable(arg) for arg in shown], term.sort, term.dims)
    return rebuild(term, [readable(arg) for arg in term.args])


def _tidied(term: Term) -> Term:
    """Remove factors of 1 and double negatives, which instances of rules often have."""
    term = rebuild(term, [_tidied(arg) for arg in term.args])
    match term:
        case Term("mul", factors) if any(literal(factor) in (1, -1) for factor in factors):
            rest = join("mul", [factor for factor in factors if literal(factor) not in (1, -1)])
            return -rest if sum(literal(factor) == -1 for factor in factors) % 2 else rest
        case Term("pow", (base, exponent)) if exponent is ONE:
            return base
        case Term("neg", (Term("neg", (arg,)),)):
            return arg
        case Term("add", parts):
            flat = (piece for part in parts for piece in (part.args if part.op == "add" else (part,)))
            return join("add", [piece for piece in flat if literal(piece) != 0]) if not term.dims else term
        case Term("forall", (Term("lambda", (bound, Term("or", (*guards, last)))), *ends)):
            body = make("implies", join("and", [negate(guard) for guard in guards]), last)
            return make("forall", make("lambda", bound, body), *ends)
    return term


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
    names = _witness_names([part for line in found for part in line if not isinstance(part, str)])
    return tuple(
        tuple(part if isinstance(part, str) else _tidied(readable(substitute(part, names))) for part in line)
        for line in found
    )


def _witness_names(terms: list[Term]) -> dict[Term, Term]:
    """A letter for each vector that attains a norm or an extreme, and for each eigenvalue."""
    parts = dict.fromkeys(part for term in terms for part in term.walk())
    taken, names = [part for part in parts if part.op == "var"], dict[Term, Term]()
    for part in parts:
        if part.op == "opaque" and re.fullmatch(RESERVED + r"(dual_\w+|\w+_(vector|eigenvalue))", part.name):
            name, kind = ("v", Kind("vector", part.dims)) if part.dims else ("t", Kind("real"))
            names[part] = fresh(name, kind, [*taken, *names.values()])
    return names


def _argue(context: Context, goal: Term, proof: c.Proof, indent: str) -> Iterator[Line]:
    deeper = indent + "  "
    match proof:
        case _ if context.absurd:
            yield (f"{indent}This contradicts what is known.",)
        case c.Evident():
            yield indent, *_evident(context, goal)
        case c.Combine(cone) | c.Refute(cone):
            for lemma in {node.formula: node for node in nodes(cone) if isinstance(node, c.Lemma)}.values():
                yield from () if is_square(lemma) else _lemma(context, lemma, indent)
            yield from ((indent, *line) for line in Combination(context, goal).lines(cone, isinstance(proof, c.Refute)))
        case c.Both(proofs):
            for part, part_proof in zip(goal.args, proofs, strict=True):
                yield from _lemma(context, c.Lemma(part, part_proof), indent)
        case c.Otherwise(place, rest):
            others = [negate(part) for k, part in enumerate(goal.args) if k != place]
            if others := [other for other in others if not context.evident(other)]:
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
    if not first:
        yield indent, lemma.formula, "."
    elif len(first) == 1:
        yield indent, lemma.formula, ". " + str(first[0][0]).lstrip(), *first[0][1:]
    else:
        yield indent, lemma.formula, ":"
        yield from (*first, *islice(argument, _MOST_LINES))


def _evident(context: Context, goal: Term) -> Line:
    if goal in context.facts:
        return ("This is given.",)
    if goal.op == "or" and (part := next(filter(context.evident, goal.args), None)) is not None:
        return _evident(context, part)
    if goal.op == "eq" or (is_comparison(goal) and context.gap(goal).is_zero):
        given = ", given the equations" * bool(context.definitions or context.rewrites)
        return (f"Both sides expand to the same expression{given}.",)
    if not is_comparison(goal) or len(gap := context.gap(goal)) > MOST_TERMS:
        return ("This follows from the signs that are known.",)
    return "The difference is ", factored(context, -gap if goal.op in ("le", "lt") else gap), ", whose sign is plain."
