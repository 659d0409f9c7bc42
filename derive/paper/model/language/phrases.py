"""The English that is understood, as tables. `prose` and `descriptions` hold the grammar that reads them."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Generic, NamedTuple, TypeVar

Sense = TypeVar("Sense")


class PhraseTable(Generic[Sense]):
    """Phrases of one or more words, each with its sense. `$` stands for a formula."""

    def __init__(self, senses: Mapping[Sense, str]) -> None:
        self.rows = {tuple(phrase.split()): sense for sense, text in senses.items() for phrase in text.split(",")}
        self.longest = {phrase[0]: len(phrase) for phrase in sorted(self.rows, key=len) if phrase}
        """For each word, the length of the longest phrase that starts with it."""

    def at(self, words: Sequence[str], place: int) -> tuple[Sense | None, int]:
        """The sense and the length of the longest phrase that starts here. An unknown word has no sense."""
        longest = self.longest.get(words[place], 0) if place < len(words) else 0
        for length in range(min(longest, len(words) - place), 0, -1):
            if (sense := self.rows.get(tuple(words[place : place + length]))) is not None:
                return sense, length
        return None, 1

    def found_in(self, words: Sequence[str]) -> set[Sense]:
        found, end = set(), 0
        for place, word in enumerate(words):
            if place >= end and word in self.longest:
                sense, length = self.at(words, place)
                found |= set() if sense is None else {sense}
                end = place + length
        return found


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Cue(Enum):
    """What a phrase does to the formulas after it."""

    DEFINE = auto()
    CHOOSE = auto()
    NAME = auto()
    SUPPOSE = auto()
    WHERE = auto()
    GIVEN = auto()
    SETTING = auto()
    SUCH_THAT = auto()
    SATISFY = auto()
    CASE = auto()
    RANGE = auto()
    REASON = auto()
    CONCLUDE = auto()
    STATE = auto()
    EXIST = auto()
    ANNOUNCE = auto()
    POSE = auto()
    TERM = auto()
    IDLE = auto()
    """A phrase that holds a cue's word and is none."""


CUES = PhraseTable({
    Cue.DEFINE: "let, define, defines, denote, denotes, denoted, introduce, defined as, defined by, defined to be, "
    "is defined, are defined, is defined by, are defined by, is defined as, are defined as, abbreviate, stands for, "
    "definition of $ is",
    Cue.CHOOSE: "set, put, take, choose, pick, select, initialize, initialise, iteration sets, step sets, it sets",
    Cue.NAME: "write, written, given by, call, consider, modeled as, modelled as, computes, of the form, start at, "
    "starts at, starting at, started at, start from, starts from, starting from, updated by, updated as",
    Cue.SUPPOSE: "suppose, assume, fix, require, requires, assumed, posit, input, take for granted",
    Cue.WHERE: "where, with, here, in which, letting, defining, denoting, writing",
    Cue.GIVEN: "given, assuming, supposing, provided, subject to, as long as, so long as, satisfying, fixing, "
    "under $, under the assumption that, under the condition that, under the constraint",
    Cue.SETTING: "setting, taking, choosing, picking, putting, the choice, the value, plugging in, substituting",
    Cue.SUCH_THAT: "such that, s.t, for which, with the property that",
    Cue.SATISFY: "satisfy, satisfies, obeys, obey",
    Cue.CASE: "if, when, whenever, case, cases where, on the event, on $, in the event, once",
    Cue.RANGE: "for, at $, at some, at any, at every, at each, at time, at step, at round, at iteration, every $",
    Cue.REASON: "since, because, as $, using, by $, from $, due to, owing to, thanks to, the fact, we used, we use, "
    "we have used, uses, recalling, noting, observing, applying, follows from, the inequality, the bound, the identity",
    Cue.CONCLUDE: "then, thus, hence, therefore, so, so that, whence, consequently, implies, imply, implying, gives, "
    "give, giving, yields, yield, yielding, it follows, follows that, leads to, leading to, conclude, deduce, "
    "ensures, guarantees, "
    "forces, shows, proves, means, in particular, becomes, simplifies, reduces, note that, notice, observe that, "
    "recall, clearly, it turns out, to get, to obtain, to find",
    Cue.STATE: "have, has, holds, hold, get, gets, obtain, obtains, find, see, arrive, know, compute",
    Cue.EXIST: "there exists, there exist, there is, there are, there also exists, for some, we can find",
    Cue.ANNOUNCE: "show, prove, verify, check, establish, claim that, we claim, goal, aim, will see, argue that",
    Cue.POSE: "either, unless, would, whether, iff, if and only if, only if, equivalent, equivalently, solve, solving, "
    "solves, solution of, solution to, solutions of, solutions to, hope, want, wants, wish, suffices, sufficient, "
    "enough, need, needs, it remains, one of, regimes, two cases, three cases, possibilities, distinguish, "
    "until, is it true, do we have, conjecture, "
    "may happen, is possible that, we allow, even if, equating, balancing",
    Cue.TERM: "we say, is said, are said, is called, are called, we call",
    Cue.IDLE: "let us, let's, for example, for instance, for simplicity, for convenience, for brevity, for short, "
    "for the, for this, for that, for these, for which we, for completeness, for now, the set, a set, any set, "
    "set of, with respect to, with probability, with high probability, together with, combined with, along with, "
    "so far, in this case, in that case, take expectations, take the, taking expectations, taking the, "
    "taking expectation, small enough, large enough, a given, any given, the given, once more, "
    "once again, as if, holds for, defined in, defined above, which we assume, which we may assume",
})  # fmt: skip


class Tone(Enum):
    """What a phrase says of its whole sentence."""

    DOUBT = auto()
    NEGATION = auto()
    EXAMPLE = auto()
    UNIVERSAL = auto()
    MODEL = auto()
    DERIVATION = auto()
    INDUCTION = auto()
    STANDING = auto()
    CHANCE = auto()
    CERTAINTY = auto()
    OTHERWISE = auto()
    NEW_PART = auto()
    TERM_OF_ART = auto()


TONES = PhraseTable({
    Tone.DOUBT: "false, fail, fails, wrong, wrongly, incorrect, incorrectly, mistake, mistaken, mistakenly, tempting, "
    "tempted, absurd, impossible, contradiction, contradicts, contradicting, nonsense, naive, naively, erroneous, "
    "equality holds, not true, not correct, not right, not valid, not hold, not always, not necessarily, not follow, "
    "not imply, not mean, not have, not the case, not generally, not in general, cannot conclude, cannot hold, "
    "never hold, never holds, never true, never have, never be, never the case, never happen, never happens, "
    "which cannot be, cannot have, cannot expect, not expect, no such, isn't true, doesn't hold",
    Tone.NEGATION: "not, cannot, no, never, nor, neither, instead of, rather than, without, avoid, avoids, "
    "relax, remove",
    Tone.TERM_OF_ART: "false alarm, false alarms, false positive, false positives, false negative, false negatives, "
    "false discovery, false discoveries",
    Tone.EXAMPLE: "for example, for instance, e.g, such as, as an example, special case, for the moment, temporarily",
    Tone.UNIVERSAL: "all, every, any, each, arbitrary",
    Tone.MODEL: "model, modeled, modelled, update, updates, updated, iterates, iteration is, recursion, recurrence, "
    "recursively, dynamics, defined, definition, called, known as, given by, defined by, denoted by, "
    "described by, governed by, "
    "generated by, consider, generated, problem, objective",
    Tone.DERIVATION: "by, then, using, from, unrolling, applying, apply, plugging, "
    "substituting, iterating, expanding, rearranging, combining, summing, thus, hence, therefore, so, gives, yields, "
    "obtain, get, implies, follows that, conclude, find, simplifies, rewritten, rewrite, equivalently, consequently",
    Tone.INDUCTION: "induction, inductive, inductively",
    Tone.STANDING: "throughout, henceforth, from now on, in what follows, in the sequel, in the rest, standing",
    Tone.CHANCE: "with probability, with high probability, w.p, w.h.p",
    Tone.CERTAINTY: "always, surely, a.s, deterministically, unconditionally, with probability one",
    Tone.OTHERWISE: "otherwise, else, if not",
    Tone.NEW_PART: "conversely, either way, either case, both cases, all cases, any case, in general, general case, "
    "other case, second case, next case, remaining case, other direction, the converse, induction step, "
    "inductive step, now suppose, now assume, suppose now, assume now, next suppose, next assume, suppose next, "
    "assume next, suppose instead, assume instead, now consider, next consider, second claim, second part, "
    "second statement, on the other hand suppose, on the other hand assume, "
    + ",".join(
        f"{verb} {which} {noun}"
        for verb in ("drop", "remove", "relax", "lift")
        for which in ("this", "that", "the")
        for noun in ("assumption", "requirement", "condition", "restriction")
    ),
})  # fmt: skip

CONTINUING = word_set(
    "then thus hence therefore so it this that these since because by using consequently in we there moreover and "
    "which as from but substituting rearranging combining applying plugging dividing multiplying"
)
"""The first words of a sentence that carries on the case before it."""

NAMED_RESULTS = PhraseTable({
    name: name.lower()
    for name in (
        "Jensen", "Cauchy", "Schwarz", "Young", "Hölder", "Holder", "Minkowski", "Markov", "Chebyshev", "Hoeffding",
        "Bernstein", "Bernoulli", "Chernoff", "Azuma", "McDiarmid", "Taylor", "Fubini", "Woodbury", "Bayes", "Pinsker",
        "AM-GM", "triangle inequality", "union bound", "tower", "convexity", "concavity", "smoothness", "telescoping",
    )
})  # fmt: skip


class Nature(Enum):
    """Which laws a symbol obeys."""

    NUMBER = auto()
    COMPLEX = auto()
    VECTOR = auto()
    FUNCTION = auto()
    NONCOMMUTING = auto()
    UNKNOWN = auto()


class Usual(Enum):
    """The range that a symbol has if nobody states one."""

    POSITIVE = auto()
    COUNT = auto()
    PROBABILITY = auto()
    NONE = auto()


class Noun(NamedTuple):
    nature: Nature
    kind: str = ""
    usual: Usual | None = None
    restricts: bool = False
    """Whether to be one is a condition that no formula here expresses."""
    takes_arguments: bool = False
    """Whether it is as often a function that gives such a number."""


def _plural(nouns: str) -> str:
    return ",".join(f"{noun},{noun}s" for noun in nouns.split(","))


NOUNS = PhraseTable({
    Noun(Nature.NUMBER): _plural(
        "number, constant, scalar, coefficient, factor, bound, level, threshold, angle, time, norm, trace, "
        "determinant, ratio, term, correlation"
    ) + ", quantity, quantities, entry, entries",
    Noun(Nature.NUMBER, takes_arguments=True): _plural("value, error, cost, reward, regret, risk, gap"),
    Noun(Nature.NUMBER, "real"): _plural("real, real number"),
    Noun(Nature.NUMBER, "integer"): _plural("integer") + ", index, indices",
    Noun(Nature.NUMBER, "natural"): _plural("natural number"),
    Noun(Nature.NUMBER, usual=Usual.POSITIVE): _plural(
        "step size, stepsize, step-size, learning rate, rate, variance, standard deviation, diameter, length, width, "
        "bandwidth, temperature, tolerance, accuracy, precision, scale, distance, tuning parameter, "
        "regularization parameter, regularisation parameter"
    ) + ", radius, mass",
    Noun(Nature.NUMBER, usual=Usual.COUNT): _plural("dimension, horizon, sample size, batch size, size, count, rank"),
    Noun(Nature.NUMBER, usual=Usual.PROBABILITY): _plural("discount factor, discount, confidence level"),
    Noun(Nature.NUMBER, usual=Usual.PROBABILITY, restricts=True): "probability, probabilities",
    Noun(Nature.NUMBER, restricts=True): _plural("eigenvalue, singular value, root, prime, indicator, sign"),
    Noun(Nature.NUMBER, "random"): _plural("random variable, stopping time, hitting time"),
    Noun(Nature.VECTOR, "vector"): _plural("vector, column vector, column"),
    Noun(Nature.VECTOR, "vector", restricts=True): _plural("eigenvector"),
    Noun(Nature.FUNCTION): _plural("function, objective, loss function, objective function") + ", loss, losses",
    Noun(Nature.NONCOMMUTING, "matrix"): "matrix, matrices," + _plural("hessian, jacobian"),
    Noun(Nature.NONCOMMUTING, "psd"): "covariance matrix, covariance matrices, gram matrix",
    Noun(Nature.NONCOMMUTING, restricts=True): _plural(
        "operator, quaternion, octonion, permutation, tensor, morphism, homomorphism, endomorphism, automorphism, "
        "isomorphism, transformation, linear map, rotation, reflection, projector, projection, observable, gate, "
        "generator, word, string, form, group element"
    ),
})  # fmt: skip

PLAIN_NOUNS = frozenset(
    _plural(
        "point,parameter,sequence,iterate,variable,sample,input,output,state,action,estimate,estimator,gradient,"
        "weight,update,round,step,iteration,observation,target,feature,comparator,initialization"
    ).split(",")
)
"""They say nothing of a symbol's nature, and put no condition on it."""


class Quality(Enum):
    """What an adjective gives. The value is the kind, the relation to 0, or the operator that takes the constant."""

    SYMMETRIC = "symmetric"
    PSD = "psd"
    PD = "pd"
    ORTHOGONAL = "orthogonal"
    CONVEX = "convex"
    CONCAVE = "concave"
    CONVEX_SET = "convex set"
    FINITE_SET = "finite set"
    POSITIVE = "gt"
    NONNEGATIVE = "ge"
    NEGATIVE = "lt"
    NONPOSITIVE = "le"
    NONZERO = "ne"
    SMOOTH = "smooth"
    STRONGLY_CONVEX = "strongly_convex"
    LIPSCHITZ = "lipschitz"
    RANDOM = "random"
    COMPLEX = "complex"
    REAL = "real"
    PLAIN = "plain"
    """It changes nothing that is checked."""
    RESIDUE = "residue"
    """It is in a finite field or a ring."""
    RESTRICTING = "restricting"
    """A condition that is not expressed, and that leaves the words beside it their meaning."""


SIGNS = (Quality.POSITIVE, Quality.NONNEGATIVE, Quality.NEGATIVE, Quality.NONPOSITIVE, Quality.NONZERO)
WITH_CONSTANT = (Quality.SMOOTH, Quality.STRONGLY_CONVEX, Quality.LIPSCHITZ)
OF_FUNCTIONS = (Quality.CONVEX, Quality.CONCAVE, *WITH_CONSTANT)
OF_MATRICES = (Quality.PD, Quality.PSD, Quality.ORTHOGONAL, Quality.SYMMETRIC)
KIND_QUALITIES = (*OF_MATRICES, Quality.CONVEX_SET, Quality.CONVEX, Quality.CONCAVE)
"""Those that a variable has by its kind, the strongest first."""

ADJECTIVES = PhraseTable({
    Quality.SYMMETRIC: "symmetric",
    Quality.PSD: "psd, positive semidefinite, positive semi-definite, positive-semidefinite, positive semi definite, "
    "nonnegative definite, non-negative definite",
    Quality.PD: "positive definite, positive-definite, strictly positive definite, spd",
    Quality.ORTHOGONAL: "orthogonal",
    Quality.CONVEX: "convex, strictly convex, strongly convex, strongly-convex",
    Quality.CONCAVE: "concave, strictly concave, strongly concave",
    Quality.CONVEX_SET: ",".join(
        f"{before}convex {after}{noun}"
        for before, after in (("", ""), ("closed ", ""), ("compact ", ""), ("", "compact "), ("", "and compact "))
        for noun in ("set", "subset", "domain", "body", "region")
    ),
    Quality.POSITIVE: "positive, strictly positive",
    Quality.NONNEGATIVE: "nonnegative, non-negative",
    Quality.NEGATIVE: "negative, strictly negative",
    Quality.NONPOSITIVE: "nonpositive, non-positive",
    Quality.NONZERO: "nonzero, non-zero",
    Quality.SMOOTH: "$ - smooth, $ - lipschitz gradient, $ - lipschitz gradients, $ - lipschitz continuous gradient",
    Quality.STRONGLY_CONVEX: "$ - strongly convex, $ - strongly-convex",
    Quality.LIPSCHITZ: "$ - lipschitz, $ - lipschitz continuous",
    Quality.RANDOM: "random, stochastic, noisy, data-dependent",
    Quality.COMPLEX: "complex, complex-valued",
    Quality.REAL: "real, real-valued",
    Quality.PLAIN: "a, an, the, any, some, every, each, all, two, three, both, its, their, our, another, and, also, "
    "arbitrary, given, fixed, deterministic, known, unknown, initial, current, next, new, same, corresponding, "
    "differentiable, twice, twice-differentiable, continuously, continuous, finite, square, general, second, first, "
    "$ - dimensional, $ - by - $, $ by $, nonempty, non-empty, again, still, always, the form",
    Quality.RESTRICTING: "fixed point, fixed points, "
    "unit, normalized, normalised, orthonormal, perpendicular, independent, uncorrelated, iid, "
    "i.i.d, optimal, stationary, critical, even, odd, large, small, sufficiently, centered, centred, idempotent, "
    "diagonal, binary, bounded, monotone, increasing, decreasing, non-increasing, nonincreasing, non-decreasing, "
    "nondecreasing, linear, periodic, unbiased, invertible, nonsingular, non-singular, closed, proper, smooth, "
    "lipschitz, universal, absolute, distinct, standard, gaussian, normal, unique, measurable, integrable",
})  # fmt: skip

NONCOMMUTING_WORDS = word_set(
    "hermitian unitary adjoint self-adjoint matrix-valued operator-valued noncommuting non-commuting anticommuting "
    "noncommutative non-commutative non-abelian nonabelian invertible diagonal group ring algebra monoid"
)
USUAL_NORMS = frozenset(("euclidean", "spectral", "operator", "usual", "standard", "frobenius"))
