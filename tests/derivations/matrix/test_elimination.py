import pytest
from sympy import Identity, Inverse, MatMul, MatrixSymbol, Symbol, Trace, ZeroMatrix, sqrt

from derivations.matrix.elimination import (
    EliminationError,
    solve_ansatz,
    solve_linear,
    solve_scale,
    squared_norm,
)
from derivations.matrix.normal_form import normal_form

n, k = (Symbol(name, integer=True, positive=True) for name in "nk")
s = Symbol("s", positive=True)
A, B, X = (MatrixSymbol(name, n, n) for name in "ABX")
P, Q = (MatrixSymbol(name, n, k) for name in "PQ")
I = Identity(n)


def test_ridge_regression():
    solution = solve_linear(A.T * (A * X - B) + s * X, X)
    assert solution == normal_form(Inverse(I + A.T * A / s) * A.T * B / s)


@pytest.mark.parametrize(
    "gap", [A * X + X * B - I, X * X - A, Trace(X) * X - A, A - B, P.T * X - Q.T], ids=str
)
def test_other_equations_are_refused(gap):
    with pytest.raises(EliminationError):
        solve_linear(gap, X)


def test_an_ansatz_finds_the_woodbury_identity():
    K = MatrixSymbol("K", k, k)
    gap = MatMul(I + P * Q.T, I - P * K * Q.T) - I
    assert solve_ansatz(gap, K) == normal_form(Inverse(Identity(k) + Q.T * P))


def test_a_scale_that_depends_on_the_norm():
    scale = 1 / sqrt(4 - Trace(X * X.T))
    assert solve_scale(scale, X, A, ZeroMatrix(n, n)) == 2 / sqrt(1 + squared_norm(A))


@pytest.mark.parametrize(
    ("scale", "offset", "reason"),
    [
        (s, B, "not orthogonal"),
        (1 + Trace(X), ZeroMatrix(n, n), "not a positive function"),
        (-1 / sqrt(4 - Trace(X.T * X)), ZeroMatrix(n, n), "not a positive function"),
        (sqrt(1 + Trace(X.T * X)), ZeroMatrix(n, n), "2 candidate values"),
    ],
)
def test_a_scale_that_cannot_be_found(scale, offset, reason):
    with pytest.raises(EliminationError, match=reason):
        solve_scale(scale, X, A, offset)
