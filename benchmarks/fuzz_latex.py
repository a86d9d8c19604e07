"""Feed the LaTeX reader mangled formulas and documents. Nothing is decided.

    python benchmarks/fuzz_latex.py [CPU_SECONDS [SEED]]

The reader may refuse an input, but must neither crash nor hang. Formulas and documents each get
half of the time.
"""

import json
import random
import re
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from verify.documents.reading import read_steps
from verify.errors import InputError
from verify.read.documents.files import read_document
from verify.read.latex import commands
from verify.read.latex.conventions import missing_definitions
from verify.read.latex.formulas import parse
from verify.read.latex.macros import Macros
from verify.read.latex.readings import readings
from verify.read.latex.roles import at_claimed_points, claims_and_hypotheses
from verify.read.latex.spelling import in_own_words
from verify.read.latex.tokens import Unreadable, tokenize

HANG = 10  # CPU-seconds for one input
MAX_RUNS = 4  # of the reader for one link, each with other choices
FORMULAS = r"""
(A + uv^T)^{-1} = A^{-1} - \frac{A^{-1}uv^TA^{-1}}{1 + v^TA^{-1}u}
\begin{align} J(w) &= \tfrac12 \|Xw - y\|_2^2 \\ &= \sum_{i=1}^n (x_i^T w - y_i)^2 \end{align}
\nabla_w J(w) = X'(Xw - y), \quad \text{where } X \in \mathbb{R}^{n \times p}
\frac{\partial^2 f}{\partial x \partial x^T} \succeq \mu I \implies \nabla^2 f(x) \succ 0
\begin{bmatrix} A & B \\ 0 & I \end{bmatrix} \begin{pmatrix} x \\ y \end{pmatrix} = [x; y]
\mathbb{E}[xx^T | z] = \mathrm{Var}(x) + \mu\mu^T, \quad x \sim \mathcal{N}(\mu, \Sigma)
x_{k+1} = A x_k + B u_k \quad \forall k = 0, \dots, N
x_k = A^k x_0 + \prod_{j=1}^{k} (I - \eta_j A) x^{(j)} + \sum_{t=0}^\infty \gamma^t r_t
\log|\Sigma| = \operatorname{tr} \Lambda^{1/2} + \lambda_{\max}(A^+) + \sqrt[3]{e^{-x}}
X = [x_1, \ldots, x_n]^T, \; \Lambda = \operatorname{diag}(\lambda_1^2, \dots, \lambda_n^2)
d(X^{-1}) = -X^{-1} dX X^{-1} + \frac{d}{dt} \dot{x}(t)^H \delta A \bar{z}
\langle A \odot B, \operatorname{vec}(C \otimes D) \rangle_M \le ||x||_1 |a_{ij}| / 2
f(x) = \max(x, 0) + \sigma'(x), \quad f \text{ is } L\text{-smooth}, A \in \mathbb{S}_{++}^n
\forall x \ge 0: |x| = x \iff \log x / 2 \stackrel{!}{=} \mathrm{tr}(A + B)^2 S_{21} \quad (a > 0)
\newcommand{\m}[2][a]{#1\m{#2}} \def\t#1{#1^\top} \let\u\t \u{A} = \pdv{f}{x} \mqty(a & b)
""".strip().splitlines()
WORDS = sorted(
    {token.text for formula in FORMULAS for token in tokenize(formula)}
    | {*commands.SYNONYMS, *commands.DECORATIONS, *commands.RELATIONS, *commands.FONTS}
    | {*"αΣ²ᵀ½ℝ̂٣#%$", "9" * 30}
)


TOKENS = [[t.text + " " * (t.text[0] == "\\") for t in tokenize(formula)] for formula in FORMULAS]
PHYSICS = Macros().with_definitions(r"\usepackage{physics}")
PASSAGES = (
    r"""
Let $@$ be symmetric positive definite, where $@$.
Expanding gives \begin{align} @ \label{a} \intertext{so} @ \end{align}
Setting this to zero, \[ @ \] and by \eqref{a} we get $$ @ $$
\section{Setting} \newcommand{\m}[1]{@} \input{paper} \usepackage{commath}
\begin{theorem} If $@$ then \[ @ \] \end{theorem} \begin{proof} $$@$$ \end{proof}
% lemmacheck: given @
<!-- lemmacheck: forget @ -->
## Define $@$ `$x$` \verb|$| \iffalse @ \fi
```{math}¶:label: a¶@¶```
""".strip()
    .replace("¶", "\f")
    .split("\n")
)


def mutated(pieces: list[str], draw: random.Random) -> str:
    """The pieces, with a few runs cut, replaced or repeated. A long repeat is slow, so rare."""
    pieces = list(pieces)
    for _ in range(draw.choice([0, 1, 1, 1, 2, 2, 3, 8])):
        start = draw.randrange(len(pieces) + 1)
        end, other = start + draw.choice([0, 1, 1, 2, 6]), draw.choice(TOKENS)
        cut = draw.randrange(len(other))
        repeated = pieces[start:end] * draw.choices([2, 50, 1000], [1000, 10, 1])[0]
        pieces[start:end] = draw.choice([[], [draw.choice(WORDS)], other[cut : cut + 8], repeated])
    return "".join(pieces)


def formula(draw: random.Random) -> str:
    return mutated(draw.choice(TOKENS), draw)


def document(draw: random.Random) -> str:
    words = "\n\n".join(draw.choices(PASSAGES, k=draw.randint(1, 4))).replace("\f", "\n").split(" ")
    text = mutated([f"{word} " for word in words], draw)
    return re.sub("@", lambda _: formula(draw), text, count=20)


def read_formula(text: str, *hypotheses: str) -> bool:
    """Whether a link has a reading."""
    with suppress(Unreadable):
        macros = PHYSICS.with_definitions(hypotheses[-1]) if hypotheses else PHYSICS
        stated = [parse(each, macros) for each in hypotheses]
        given = [link for each in stated for link in (*each.links, *each.conditions)]
        whole = parse(text, macros)
        claims, _ = claims_and_hypotheses(whole, given)
        for link in claims[:1]:
            given += at_claimed_points(given, claims)
            reading = readings(link, given, MAX_RUNS)[0]
            list(missing_definitions([link], given))
            in_own_words(reading.proposition.conclusion, reading.spellings, (link,), macros)
            return True
    return False


def read_file(folder: Path, suffix: str, text: str) -> bool:
    """Whether the document has a step."""
    if suffix == ".ipynb":
        text = json.dumps({"cells": [{"cell_type": "markdown", "source": text}]})
    (path := folder / f"paper{suffix}").write_text(text, encoding="utf-8")
    with suppress(InputError):
        return bool(read_steps(read_document(path).passages).steps)
    return False


def fuzz(
    kind: str, read: Callable[..., bool], inputs: Callable[[], list[str]], seconds: float
) -> bool:
    """Whether every input was read or refused."""
    outcomes, slowest, end = Counter[str](), 0.0, time.process_time() + seconds
    while (start := time.process_time()) < end:
        texts = inputs()
        signal.setitimer(signal.ITIMER_PROF, HANG)
        try:
            outcome = "read" if read(*texts) else "refused"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            outcome = f"{type(error).__name__} at {place.filename}:{place.lineno}"
            if outcome not in outcomes:
                print(outcome, error, *(text[:600] for text in texts), sep="\n  ")
        signal.setitimer(signal.ITIMER_PROF, 0)
        outcomes[outcome] += 1
        slowest = max(slowest, time.process_time() - start)
    rate = f"{outcomes.total() / seconds:.0f} a second, the slowest in {slowest:.1f} s"
    print(f"{outcomes.total()} {kind}, {rate}: {dict(outcomes)}")
    return outcomes.keys() <= {"read", "refused"}


def main(seconds: float = 60, seed: float = 0) -> int:
    def interrupt(*_: object) -> None:
        raise TimeoutError

    def formulas() -> list[str]:
        return [formula(draw) for _ in range(draw.choice([1, 1, 1, 2, 2, 4]))]

    def files() -> list[str]:
        return [draw.choice([".tex", ".tex", ".md", ".ipynb"]), document(draw)]

    signal.signal(signal.SIGPROF, interrupt)
    draw = random.Random(seed)
    with TemporaryDirectory() as folder:
        passed = [
            fuzz("formulas", read_formula, formulas, seconds / 2),
            fuzz("documents", partial(read_file, Path(folder)), files, seconds / 2),
        ]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
