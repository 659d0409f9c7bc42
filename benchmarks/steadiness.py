"""Decide the claim sets twice: as they are, and with another hash seed, order of hypotheses and names of variables.

python benchmarks/steadiness.py
"""

import json
import os
import random
import re
import subprocess
import sys
from collections import Counter

from peers import SETS


def disguised(row: dict, rng: random.Random) -> dict:
    names = {name: f"v{number}" for name, number in zip(row["vars"], rng.sample(range(100), 100), strict=False)}

    def renamed(text: str) -> str:
        return re.sub(r"(?<![\w.])[^\W\d]\w*", lambda word: names.get(word[0], word[0]), text)

    kinds = [
        (names[name], re.sub(r"\[.*", lambda sizes: renamed(sizes[0]), kind)) for name, kind in row["vars"].items()
    ]
    hypotheses = [renamed(text) for text in row["assume"]]
    return {
        "id": row["id"],
        "vars": dict(rng.sample(kinds, len(kinds))),
        "assume": rng.sample(hypotheses, len(hypotheses)),
        "claim": renamed(row["claim"]),
    }


def verdicts(rows: list[dict], hash_seed: int) -> list[str]:
    command = [sys.executable, "-m", "derive", "prove", "--file", "-", "--json", "--instances", "0", "--jobs", "2"]
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    environment = os.environ | {"PYTHONHASHSEED": str(hash_seed)}
    output = subprocess.run(command, input=lines, env=environment, capture_output=True, text=True).stdout
    return [json.loads(line)["verdict"] for line in output.splitlines()]


def main() -> None:
    rows = [row for path in SETS for row in map(json.loads, path.read_text("utf-8").splitlines()) if "claim" in row]
    rng, counts = random.Random(0), Counter()
    for row, *pair in zip(rows, verdicts(rows, 0), verdicts([disguised(row, rng) for row in rows], 1), strict=True):
        change = "same" if pair[0] == pair[1] else "decided only once" if "unknown" in pair else "conflicting"
        counts[change] += 1
        if change != "same":
            print(row["id"], *pair)
    print(f"{len(rows)} claims: {counts['conflicting']} conflicting, {counts['decided only once']} decided only once")


if __name__ == "__main__":
    main()
