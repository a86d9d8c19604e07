"""Proofs of random inequalities, against evaluation: `[CASES] [FIRST SEED]`."""

import sys

from benchmarks.tally import tally
from tests.verify.random_inequalities import fate


def main(cases: int = 2000, first: int = 0) -> int:
    counts = tally(fate, cases, first)
    print("| Cases | Proved | Not proved | Wrong or crashed |\n|---|---|---|---|")
    print(f"| {cases} | {counts['proved']} | {counts['not proved']} | {counts['wrong']} |")
    return bool(counts["wrong"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
