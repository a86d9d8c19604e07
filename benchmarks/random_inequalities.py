"""Proofs of random inequalities, against evaluation: `[CASES] [FIRST SEED]`."""

import sys
from collections import Counter

from tests.verify.random_inequalities import fate


def main(cases: int = 2000, first: int = 0) -> int:
    counts: Counter[str] = Counter()
    for seed in range(first, first + cases):
        try:
            counts[fate(seed)] += 1
        except Exception as error:
            counts["wrong"] += 1
            print(f"seed {seed}: {error!r}", file=sys.stderr, flush=True)
    print("| Cases | Proved | Not proved | Wrong or crashed |\n|---|---|---|---|")
    print(f"| {cases} | {counts['proved']} | {counts['not proved']} | {counts['wrong']} |")
    return bool(counts["wrong"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
