"""Gradients and generated code on random formulas, against mpmath: `[CASES] [FIRST SEED]`."""

import sys
import time

from tests.derivations.random_formulas import CHECKS, run_case


def main(cases: int = 9000, first: int = 0) -> int:
    print("| Check | Cases | No value at the input | Wrong | CPU ms per case |")
    print("|---|---|---|---|---|")
    failures = []
    for check in CHECKS:
        seeds, skipped, before = range(first, first + cases // len(CHECKS)), 0, len(failures)
        started = time.process_time()
        for seed in seeds:
            try:
                skipped += not run_case(check, seed)
            except Exception as error:
                failures.append(f"{check.__name__}, seed {seed}: {error!r}")
        cost = 1000 * (time.process_time() - started) / len(seeds)
        row = check.__doc__, len(seeds), skipped, len(failures) - before, f"{cost:.1f}"
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print(*failures, sep="\n", file=sys.stderr)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
