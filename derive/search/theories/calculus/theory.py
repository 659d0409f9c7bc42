"""What limits, derivatives and integrals add to the search."""

from derive.kernel.rules import rules
from derive.search.phases import Method, Phase, Theory
from derive.search.theories.calculus import comparison, evaluation, integrals
from derive.terms import features, having

CALCULUS = Theory(
    "calculus",
    trigger=features(*having("calculus"), "oo"),
    methods={
        Phase.EVALUATION: [Method(evaluation.evaluate, 1), Method(integrals.quarter_turns, 1)],
        Phase.REDUCTION: [Method(comparison.pointwise, 0.7)],
    },
    algorithms=[rules.asymptotic_expansion],
)
