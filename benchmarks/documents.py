"""Times `lemmacheck audit` on generated papers of 100 and 1,000 displays.

    python benchmarks/documents.py [DISPLAYS ...]

Each section draws its own letters and coefficients, so that no cache can answer for another.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory

PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath, amssymb}
\newcommand{\R}{\mathbb{R}}
\newcommand{\T}{^\top}
\newcommand{\norm}[1]{\lVert #1 \rVert}
\DeclareMathOperator{\tr}{tr}
\def\be{\begin{equation}}
\def\ee{\end{equation}}
\begin{document}
"""
SETTING = r"""\section{Part @part}
Let $@A, @B \in \R^{n \times n}$, $@X \in \R^{m \times n}$, $@u, @v \in \R^n$ and $@y \in \R^m$.
Let $@S \in \R^{n \times n}$ be symmetric positive definite.
"""
SLIPS = [
    r"Expanding gives \be (@A + @c @B)\T @X\T = @A\T @X\T - @c @B\T @X\T . \ee",
    r"Hence \be \norm{@u + @c @v}^2 = \norm{@u}^2 + @c @u\T @v + @cc \norm{@v}^2 . \ee",
]
DISPLAYS = [
    r"Define \be @M = @X\T @X + @c @S . \ee",
    r"We have \be (@X @A + @c @X @B)\T = (@A\T + @c @B\T) @X\T . \ee",
    r"Then \[ \tr(@A @B @S + @c @A) = \tr(@S @A @B) + @c \tr(@A\T) . \]",
    r"""Expanding gives \begin{align}
      \norm{@y - @c @X @u}^2 &= (@y - @c @X @u)\T (@y - @c @X @u) \\
        &= @y\T @y - 2 \cdot @c @y\T @X @u + @cc @u\T @X\T @X @u .
    \end{align}""",
    r"Differentiating gives \be \nabla_{@u} (@u\T @A @u + @c @v\T @u) = (@A + @A\T) @u + @c @v.\ee",
    r"Thus \be (@X\T @X + @c I)^{-1} @X\T = @X\T (@X @X\T + @c I)^{-1} . \ee",
    r"""By Woodbury's identity, \begin{multline} (@S^{-1} + @c @X\T @X)^{-1} \\
      = @S - @c @S @X\T (I + @c @X @S @X\T)^{-1} @X @S . \end{multline}""",
    r"So \be \det(@S + @c @u @v\T) = (1 + @c @v\T @S^{-1} @u) \det(@S) . \ee",
    r"""It follows that \[ \begin{bmatrix} @A & @B \\ 0 & @S \end{bmatrix}
      \begin{bmatrix} @u \\ @c @v \end{bmatrix}
      = \begin{bmatrix} @A @u + @c @B @v \\ @c @S @v \end{bmatrix} . \]""",
    r"Hence \be 2 \cdot @c @u\T @v \le \norm{@u}^2 + @cc \norm{@v}^2 . \ee",
    r"We get \be \sum_{i=1}^N (z_i + @c @u)\T @v = @c N @u\T @v + \sum_{i=1}^N @v\T z_i . \ee",
    r"The evidence is \be p(@y) = \int p(@y \mid @u) \, p(@u) \, d@u . \ee",
]


class Display(Template):
    delimiter = "@"
    idpattern = "part|cc|[A-Za-z]"


def paper(displays: int) -> str:
    """Sections of ten displays. Every other section ends with a slip."""
    draw, parts = random.Random(0), [PREAMBLE]
    for part in range(displays // 10):
        c = draw.randrange(2, 30)
        names = dict(zip("ABSXM", draw.sample("ABCDFGKLMPQRSUVWXYZ", 5), strict=True))
        names |= dict(zip("uvy", draw.sample("abcghqrsuvwxy", 3), strict=True))
        chosen = draw.sample(DISPLAYS, 10 - part % 2) + draw.sample(SLIPS, part % 2)
        section = Display("\n\n".join([SETTING, *chosen]))
        parts.append(section.substitute(names, part=part + 1, c=c, cc=c * c))
    return "\n".join([*parts, r"\end{document}"])


def measure(displays: int) -> float:
    with TemporaryDirectory() as folder:
        source = Path(folder, "paper.tex")
        source.write_text(paper(displays), encoding="utf-8")
        command = [sys.executable, "-m", "verify", "audit", str(source), "--out", folder]
        start, before = time.perf_counter(), os.times()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
        seconds, processor = time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])
        claims = json.loads(Path(folder, "report.json").read_bytes())["claims"]
    verdicts = Counter(claim["verdict"] for claim in claims)
    print(
        f"{displays} displays, {displays // 20} slips: {seconds:.1f} s, {processor:.1f} CPU s;",
        ", ".join(f"{count} {verdict}" for verdict, count in verdicts.most_common()),
    )
    return seconds


if __name__ == "__main__":
    times = [measure(int(count)) for count in sys.argv[1:] or ["100", "1000"]]
    if len(times) > 1:
        print(f"The last takes {times[-1] / times[0]:.1f} times as long as the first.")
