"""Feed the LaTeX reader mangled formulas. It may refuse one, but must neither crash nor hang.

python benchmarks/fuzz_latex.py [SECONDS [SEED]]
"""

import random
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import suppress

from verify.read.latex import commands
from verify.read.latex.formulas import parse
from verify.read.latex.macros import Macros
from verify.read.latex.readings import readings
from verify.read.latex.spelling import in_own_words
from verify.read.latex.tokens import Unreadable, tokenize

HANG = 10  # CPU-seconds for one input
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
\newcommand{\m}[2][a]{#1\m{#2}} \def\t#1{#1^\top} \let\u\t \u{A} = \pdv{f}{x} \mqty(a & b)
""".strip().splitlines()
WORDS = sorted(
    {token.text for formula in FORMULAS for token in tokenize(formula)}
    | {*commands.SYNONYMS, *commands.DECORATIONS, *commands.RELATIONS, *commands.FONTS}
    | {*"αΣ²ᵀ½ℝ̂٣#%$", "9" * 30}
)


def mangled(draw: random.Random) -> str:
    def words() -> list[str]:
        return [
            token.text + " " * (token.text[0] == "\\") for token in tokenize(draw.choice(FORMULAS))
        ]

    tokens = words()
    for _ in range(draw.choice([0, 0, 1, 1, 1, 2, 3, 8])):
        start = draw.randrange(len(tokens) + 1)
        end, other = start + draw.choice([0, 1, 1, 2, 6]), words()
        cut = draw.randrange(len(other))
        repeated = tokens[start:end] * draw.choice([2, 2, 2, 50, 1000])
        tokens[start:end] = draw.choice([[], [draw.choice(WORDS)], other[cut : cut + 8], repeated])
    return "".join(tokens)


def read(formula: str, hypotheses: list[str]) -> bool:
    """Whether any link has a reading."""
    macros = Macros().with_definitions(r"\usepackage{physics}" + hypotheses[0])
    found = False
    with suppress(Unreadable):
        stated = [parse(text, macros) for text in hypotheses[1:]]
        given = [link for each in stated for link in (*each.links, *each.conditions)]
        for link in parse(formula, macros).links[:4]:
            with suppress(Unreadable):
                reading = readings(link, given)[0]
                in_own_words(reading.proposition.conclusion, reading.spellings, (link,), macros)
                found = True
    return found


def main(seconds: float = 60, seed: float = 0) -> int:
    def interrupt(*_: object) -> None:
        raise TimeoutError

    signal.signal(signal.SIGPROF, interrupt)
    draw, outcomes, slowest = random.Random(seed), Counter[str](), 0.0
    while time.process_time() < seconds:
        formula, *hypotheses = (mangled(draw) for _ in range(draw.randint(2, 5)))
        start = time.process_time()
        signal.setitimer(signal.ITIMER_PROF, HANG)
        try:
            outcome = "read" if read(formula, hypotheses) else "refused"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            outcome = f"{type(error).__name__} at {place.filename}:{place.lineno}"
            if outcome not in outcomes:
                print(outcome, error, *(text[:300] for text in (formula, *hypotheses)), sep="\n  ")
        signal.setitimer(signal.ITIMER_PROF, 0)
        outcomes[outcome] += 1
        slowest = max(slowest, time.process_time() - start)
    print(f"{outcomes.total()} inputs, the slowest in {slowest:.1f} s: {dict(outcomes)}")
    return int(bool(outcomes.keys() - {"read", "refused"}))


if __name__ == "__main__":
    sys.exit(main(*map(float, sys.argv[1:])))
