"""Times a first and a second audit, beside the same command of an earlier release.

    python -m benchmarks.audit [--peer OLD/.venv/bin/lemmacheck] [--rounds 3] [PAPER ...]

The peer is an installation of commit 06a2a9b. CPU time includes the workers'.
"""

import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory


def seconds(command: list[str]) -> tuple[float, float]:
    """The wall-clock time and the CPU time."""
    start, before = time.perf_counter(), os.times()
    if subprocess.run(command, stdout=subprocess.DEVNULL).returncode > 1:
        raise SystemExit(f"{' '.join(command)} failed")
    after = os.times()
    return time.perf_counter() - start, sum(after[2:4]) - sum(before[2:4])


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("papers", nargs="*")
    parser.add_argument("--peer")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    times, differing = defaultdict(list), set()
    for _ in range(options.rounds):
        with TemporaryDirectory() as scratch:
            audit, folder = ["audit", *options.papers, "--out"], Path(scratch, "ours")
            if options.peer:
                times["peer"].append(seconds([options.peer, *audit, f"{scratch}/peer"]))
            command = [sys.executable, "-m", "verify", *audit, str(folder)]
            times["first run"].append(seconds(command))
            first = contents(folder)
            times["second run"].append(seconds(command))
            differing |= {name for name, _ in first.items() ^ contents(folder).items()}
    medians = {name: [*map(median, zip(*runs, strict=True))] for name, runs in times.items()}
    base_wall, base_cpu = next(iter(medians.values()))
    print("| Audit | Wall (s) | CPU (s) | Speed-up, wall | Speed-up, CPU |\n|---|---|---|---|---|")
    for name, (wall, cpu) in medians.items():
        print(
            f"| {name} | {wall:.1f} | {cpu:.1f} | {base_wall / wall:.1f} | {base_cpu / cpu:.1f} |"
        )
    if differing:
        raise SystemExit(f"The second run changed {', '.join(sorted(differing))}")


if __name__ == "__main__":
    main()
