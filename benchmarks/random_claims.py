"""Verdicts on random claims, against an independent evaluator: `[--wide] [CASES] [FIRST SEED]`.

`--wide` draws sums, spectra, complex matrices, convex functions and Jacobians.
"""

import sys
import time

from benchmarks.tally import tally
from tests.verify import random_claims, random_wide_claims


def main(cases: int = 5000, first: int = 0, wide: bool = False) -> int:
    started = time.process_time()
    counts = tally((random_wide_claims if wide else random_claims).run_case, cases, first)
    cost = 1000 * (time.process_time() - started) / cases
    row = [cases, *(counts[key] for key in ("proved", "refuted", "undecided", "wrong"))]
    print("| Cases | Proved | Refuted | Undecided | Wrong or crashed | CPU ms per case |")
    print("|---|---|---|---|---|---|")
    print("|", " | ".join(map(str, row)), f"| {cost:.1f} |")
    return bool(counts["wrong"])


if __name__ == "__main__":
    numbers = (int(word) for word in sys.argv[1:] if word != "--wide")
    sys.exit(main(*numbers, wide="--wide" in sys.argv))
