"""Scores `check` on labelled displays, and exits with 1 if a verdict is wrong.

    python benchmarks/latex_formulas.py FILE.json [ID ...]

The file holds a list of objects with `id`, `latex` and `truth`. Any `packages` and `macros` make
the preamble, and any `shapes` and `given` are the hypotheses.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path
from textwrap import indent
from typing import Any

from verify import Result, check


def decided(display: dict[str, Any]) -> Result:
    packages = [rf"\usepackage{{{name}}}" for name in display.get("packages", [])]
    return check(
        display["latex"],
        assuming=[*display.get("shapes", []), *display.get("given", [])],
        preamble="\n".join([*packages, *display.get("macros", [])]),
    )


def main(path: str, *only: str) -> int:
    outcomes = Counter(right=0, wrong=0, undecided=0)
    for display in json.loads(Path(path).read_text(encoding="utf-8")):
        if only and display["id"] not in only:
            continue
        start, result = time.process_time(), decided(display)
        truth = {"proved": True, "refuted": False}.get(result.verdict)
        outcome = "undecided" if truth is None else ("wrong", "right")[truth == display["truth"]]
        outcomes[outcome] += 1
        if outcome != "right":
            print(f"{display['id']}: {outcome} in {time.process_time() - start:.1f} s")
            print(indent(result.reason or str(result), "    "), flush=True)
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
    print(f"{outcomes.total()} displays in {time.process_time():.0f} CPU-s: {counts}")
    return int(outcomes["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
