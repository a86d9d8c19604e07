"""`to_numpy` beside careful hand-written NumPy and SymPy's `lambdify`, on the same arrays."""

import timeit
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import scipy.special
import sympy as sp

from derivations import gradient, norm, to_numpy, vec

n, m = sp.symbols("n m", integer=True, positive=True)
lam, z = sp.symbols("lam z", positive=True)
A, B, C = (sp.MatrixSymbol(name, n, n) for name in "ABC")
X, y, u = sp.MatrixSymbol("X", m, n), sp.MatrixSymbol("y", m, 1), sp.MatrixSymbol("u", n, 1)


def problems() -> Iterator[tuple[str, Any, list[Any], dict[Any, int], Callable[..., Any]]]:
    square, tall = {n: 1500}, {m: 20_000, n: 100}
    yield "A B u", A * B * u, [A, B, u], square, lambda A, B, u: A @ (B @ u)
    yield "A B u", A * B * u, [A, B, u], {n: 10}, lambda A, B, u: A @ (B @ u)
    yield "tr(A B)", sp.Trace(A * B), [A, B], square, lambda A, B: np.einsum("ij,ji", A, B)
    yield "inv(A) u", A.I * u, [A, u], {n: 600}, np.linalg.solve
    yield "diag(u) A", sp.DiagMatrix(u) * A, [u, A], square, lambda u, A: u * A
    yield (
        "ridge weights",
        (X.T * X + lam * sp.Identity(n)).I * X.T * y,
        [X, y, lam],
        tall,
        lambda X, y, lam: np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y),
    )
    yield (
        "(I - X inv(X'X) X') y",
        sp.MatMul(sp.Identity(m) - X * sp.Inverse(X.T * X) * X.T, y),
        [X, y],
        {m: 3000, n: 100},
        lambda X, y: y - X @ np.linalg.solve(X.T @ X, X.T @ y),
    )
    yield (
        "kron(A, B) vec(C)",
        sp.MatMul(sp.KroneckerProduct(A, B), vec(C)),
        [A, B, C],
        {n: 400},
        lambda A, B, C: (A @ C.T @ B.T).reshape(-1, 1),
    )
    softplus = (X * u).applyfunc(sp.Lambda(z, sp.log(1 + sp.exp(z))))
    yield (
        "gradient of the logistic loss",
        gradient(sp.OneMatrix(1, m) * softplus - y.T * X * u, u),
        [X, y, u],
        tall,
        lambda X, y, u: X.T @ (scipy.special.expit(X @ u) - y),
    )
    yield (
        "gradient of a squared error",
        gradient(norm(X * A * B - X) ** 2, A),
        [X, A, B],
        tall,
        lambda X, A, B: 2 * (X.T @ (X @ (A @ B) - X)) @ B.T,
    )


def seconds(functions: list[Callable[..., Any]], arrays: list[Any]) -> list[float]:
    """The best time of each function. They take turns, so that a busy spell slows them alike."""
    timers = [timeit.Timer(lambda f=f: f(*arrays)) for f in functions]
    counts = [max(1, int(0.02 / timer.timeit(1))) for timer in timers]
    rounds = [[t.timeit(k) / k for t, k in zip(timers, counts, strict=True)] for _ in range(15)]
    return np.min(rounds, axis=0).tolist()


def lambdified(formula: Any, symbols: list[Any], sizes: dict, arrays: list[Any]) -> Any:
    """`lambdify` at fixed sizes, which it needs for an identity; None where it has no answer."""
    try:
        function = sp.lambdify([s.xreplace(sizes) for s in symbols], formula.xreplace(sizes))
        function(*arrays)
    except (NotImplementedError, NameError, SyntaxError, TypeError, ValueError):
        return None
    return function


def main() -> None:
    rng = np.random.default_rng(0)
    print("| Formula | Sizes | to_numpy, ms | Times hand-written | lambdify, times slower |")
    print("|---|---|---|---|---|")
    for name, formula, symbols, sizes, by_hand in problems():
        arrays = [
            rng.standard_normal(s.xreplace(sizes).shape) if s.is_Matrix else 0.5 for s in symbols
        ]
        ours = to_numpy(formula, symbols)
        wanted = by_hand(*arrays)
        np.testing.assert_allclose(ours(*arrays), wanted, atol=1e-8 * np.abs(wanted).max())
        peer = lambdified(formula, symbols, sizes, arrays)
        times = seconds([ours, by_hand], arrays)
        slower = f"{seconds([peer], arrays)[0] / times[0]:.1f}" if peer else "fails"
        shape = ", ".join(f"{size} = {value}" for size, value in sizes.items())
        print(f"| {name} | {shape} | {1e3 * times[0]:.3g} | {times[0] / times[1]:.2f} | {slower} |")


if __name__ == "__main__":
    main()
