"""Random inequalities go straight to the prover, and evaluation judges those that it proves.

`python -m benchmarks.random_inequalities` runs more of them.
"""

from random import Random

from verify.language import build as b
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.proof.library import check_certificate
from verify.proof.search import find_proof
from verify.witness import search

STEPS = 4000
c, t = b.symbol("c"), b.symbol("t")
S = b.symbol("S", "n", "n")


def estimate(rng, rows, cols, depth):
    """A matrix, and what a hurried author takes for a bound on its norm."""
    N = rng.choice([b.norm, b.norm, b.spectral])
    kind = rng.choice("+-**c'oFfi[") if depth else ""
    if kind in ("", "i") and (rows != cols or not kind):
        M = b.symbol(f"{rng.choice('AB')}_{rows}{cols}", rows, cols)
        M = rng.choice([M, M, M, S]) if M.shape == S.shape else M
        return M, N(M)
    inner = rng.choice(["n", "m", 1]) if kind == "*" else cols
    A, x = estimate(rng, rows, inner, depth - 1)
    B, y = estimate(rng, inner if kind == "*" else rows, cols, depth - 1)
    match kind:
        case "+" | "-":
            return A + B if kind == "+" else A - B, rng.choice([x + y, x + y, x - y])
        case "*":
            return A * B, x * y
        case "o":
            return b.hadamard(A, B), x * y
        case "c":
            scale = rng.choice([c, t, 1 - t, b.number(-2), b.number(0)])
            return scale * A, rng.choice([scale, b.each("abs", scale)]) * x
        case "F":
            return Node("apply", "F", 0, A) - Node("apply", "F", 0, B), t * (x + y)
        case "f":
            return b.each(rng.choice(["tanh", "cos", "abs"]), A), x
        case "i":
            return b.inverse(b.identity(rows) + A), b.inverse(1 - x)
        case "[":
            return A, N(b.block([[A], [B]]))
    return A.T.T, x


def claim(seed):
    rng = Random(seed)
    M, bound = estimate(rng, *rng.choices(["n", "n", "m", 1], k=2), rng.randint(1, 2))
    N = rng.choice([b.norm, b.spectral])
    sides = [(N(M), bound), (N(M), bound), (N(M) * N(M), bound * bound), (b.trace(M.T * M), bound)]
    hypotheses = [
        b.lt(0, t),
        b.le(t, 1),
        b.psd(S),
        b.lt(b.spectral(S), 1),
        Node("slope", "F", 0, rng.choice([-t, b.number(-1)]), t),
    ]
    conclusion = rng.choice([b.le, b.le, b.le, b.lt])(*rng.choice(sides))
    return Proposition(conclusion, tuple(h for h in hypotheses if rng.random() < 0.6))


def fate(seed):
    proposition = claim(seed)
    certificate = find_proof(proposition, steps=STEPS).certificate
    if certificate is None:
        return "not proved"
    check_certificate(proposition, certificate)
    assert not search(proposition, thorough=False).counterexample, (seed, proposition)
    return "proved"
