"""Counting the outcomes of seeded random cases."""

import sys
from collections import Counter
from collections.abc import Callable


def tally(run: Callable[[int], str], cases: int, first: int) -> Counter[str]:
    """A case that raises counts as "wrong", and its seed is printed."""
    counts: Counter[str] = Counter()
    for seed in range(first, first + cases):
        try:
            counts[run(seed)] += 1
        except Exception as error:
            counts["wrong"] += 1
            print(f"seed {seed}: {error!r}", file=sys.stderr, flush=True)
    return counts
