"""Verdicts on random claims, against exact evaluation: `[CASES] [FIRST SEED]`."""

import sys
import time

from benchmarks.tally import tally
from tests.verify.random_claims import run_case


def main(cases: int = 5000, first: int = 0) -> int:
    started = time.process_time()
    counts = tally(run_case, cases, first)
    cost = 1000 * (time.process_time() - started) / cases
    row = [cases, *(counts[key] for key in ("proved", "refuted", "undecided", "wrong"))]
    print("| Cases | Proved | Refuted | Undecided | Wrong or crashed | CPU ms per case |")
    print("|---|---|---|---|---|---|")
    print("|", " | ".join(map(str, row)), f"| {cost:.1f} |")
    return bool(counts["wrong"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
