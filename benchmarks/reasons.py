"""What each reason to hold a flag back buys: the steps that it keeps from being flagged, alone or with others.

    python benchmarks/reasons.py DOCUMENT ...

Give it texts that are right, and read the steps that it lists: each would be a flag without the reasons beside it.
"""

import sys
from collections import Counter
from unittest.mock import patch

from derive.paper.check.run import PaperChecker
from derive.paper.model.paper import Paper
from derive.paper.slips import flags
from derive.paper.slips.cases import Case
from derive.paper.slips.reservations import DOUBTS
from derive.paper.source.finding import read_document
from derive.verdicts.verdict import Options


def all_reasons(case: Case) -> str:
    return "+".join(name for name, doubt in DOUBTS.items() if doubt.holds(case))


def main(documents: list[str]) -> None:
    alone, shared = Counter[str](), Counter[str]()
    with patch.object(flags, "reason_to_hold", all_reasons):
        for document in documents:
            checker = PaperChecker(Options(timeout=20, instances=0), jobs=0)
            for step in checker.check(Paper(read_document(document))).steps:
                if (suspicion := step.outcome.suspicion) and suspicion.held:
                    reasons = suspicion.held.split("+")
                    (shared if reasons[1:] else alone).update(reasons)
                    print(f"{step.place}: {suspicion.held}")
    print("\n| reason | alone | with others |\n|---|---|---|")
    for reason, _ in (alone + shared).most_common():
        print(f"| `{reason}` | {alone[reason]} | {shared[reason]} |")


if __name__ == "__main__":
    main(sys.argv[1:])
