"""Inverses, pseudoinverses and blocks."""

from sympy import (
    BlockDiagMatrix,
    BlockMatrix,
    Identity,
    MatMul,
    Q,
    Transpose,
    ZeroMatrix,
)
from sympy import Determinant as det
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import norm, vec
from tests.verify.textbook.symbols import (
    A,
    B,
    C,
    D,
    G,
    H,
    I,
    Im,
    M,
    O,
    P,
    R,
    S,
    U,
    V,
    X,
    c,
    lam,
    m,
    n,
    one,
    t,
    u,
    v,
    w,
    x,
    y,
    z,
)
from verify import (
    equal,
    idempotent,
    invertible,
    orthogonal,
    positive_definite,
    skew_symmetric,
    symmetric,
)


def inverses():
    Ai = inv(A)
    yield "three factors", True, inv(A * B * C), inv(C) * inv(B) * Ai
    yield "factors not written inverted", True, inv(A * B) * A * B * inv(B), inv(B)
    yield "difference", True, Ai - inv(B), Ai * (B - A) * inv(B)
    yield "kailath", True, inv(A + U * V), Ai - Ai * U * inv(Im + V * Ai * U) * V * Ai
    yield "push through B", True, inv(A + B * B.T) * B, Ai * B * inv(I + B.T * Ai * B)
    yield "I + AB", True, inv(I + A * B), I - A * inv(I + B * A) * B
    yield (
        "definite",
        True,
        inv(inv(P) + V.T * inv(R) * V) * V.T * inv(R),
        P * V.T * inv(V * P * V.T + R),
        positive_definite(P, R),
    )
    yield "cayley", True, ((I - A) * inv(I + A)).T * (I - A) * inv(I + A), I, skew_symmetric(A)
    yield "cayley commutes", True, (I - A) * inv(I + A), inv(I + A) * (I - A)
    yield "neumann", True, inv(I - A), I + A + A**2 + A**3 * inv(I - A)
    yield "nilpotent", True, inv(I - A), I + A + A**2, equal(A**3, 0)
    yield "scaled", True, inv(c * A + c * B), inv(A + B) / c
    yield (
        "equicorrelation",
        True,
        inv(c * I + t * one * one.T),
        (I - t / (c + n * t) * one * one.T) / c,
    )
    yield "downdate", True, inv(A - u * u.T) * u, Ai * u / (1 - tr(u.T * Ai * u))
    yield (
        "leverage",
        True,
        tr(u.T * inv(A + u * u.T) * u),
        tr(u.T * Ai * u) / (1 + tr(u.T * Ai * u)),
    )
    yield "orthogonal", True, inv(P * A * P.T), P * Ai * P.T, orthogonal(P)
    yield "one-sided orthogonal", True, inv(P), P.T, equal(P.T * P, I)
    yield "commuting", True, Ai * B, B * Ai, equal(A * B, B * A)
    yield "cancel", True, B, C, equal(A * B, A * C), invertible(A)
    yield "cancel by determinant", True, B, C, equal(A * B, A * C), Q.nonzero(det(A))
    yield "cancel definite", True, u, 0, equal(P * u, 0), positive_definite(P)
    yield "cancel nothing", False, B, C, equal(A * B, A * C)
    yield "cancel a scalar", False, A, 0, equal(c * A, 0)
    yield "cancel a positive scalar", True, A, 0, equal(lam * A, 0)
    yield "sum", False, inv(A + B), Ai + inv(B)
    yield "jacobson", True, B * A - A * B, 0, equal(A + B, A * B)
    yield "newton step", True, I - A * (B * (2 * I - A * B)), (I - A * B) ** 2
    yield "two updates", True, inv(I + u * v.T) * u, u / (1 + tr(v.T * u))
    yield (
        "information filter",
        True,
        inv(inv(P) + u * u.T / lam),
        P - P * u * u.T * P / (lam + tr(u.T * P * u)),
    )
    yield "involution", True, (I + A) * (I + A) / 4, (I + A) / 2, equal(A * A, I)
    yield (
        "gaussian product",
        True,
        inv(Ai + inv(B)) * (Ai * u + inv(B) * v),
        B * inv(A + B) * u + A * inv(A + B) * v,
    )
    mean = inv(Ai + inv(B)) * (Ai * u + inv(B) * v)
    yield (
        "completing squares",
        True,
        (x - u).T * Ai * (x - u) + (x - v).T * inv(B) * (x - v),
        (x - mean).T * (Ai + inv(B)) * (x - mean) + (u - v).T * inv(A + B) * (u - v),
        symmetric(A, B),
    )
    yield (
        "completing one square",
        True,
        -x.T * A * x / 2 + u.T * x,
        -(x - Ai * u).T * A * (x - Ai * u) / 2 + u.T * Ai * u / 2,
        Q.symmetric(A),
    )


def penrose(A, G):
    return [equal(A * G * A, A), equal(G * A * G, G), symmetric(A * G), symmetric(G * A)]


def pseudoinverses():
    plus = penrose(X, G)
    yield "transpose", True, X.T * G.T * X.T, X.T, plus
    yield "range", True, G * G.T * X.T, G, plus
    yield "gram left", True, X.T * G.T * G, G, plus
    yield "projector", True, (I - G * X) * X.T, 0, plus
    yield "full row rank", True, G, X.T * inv(X * X.T), plus
    yield "square", True, B, inv(A), penrose(A, B)
    yield "of a gram", True, S, G * G.T, plus, penrose(X.T * X, S)
    yield "through the gram", True, G, S * X.T, plus, penrose(X.T * X, S)
    yield "symmetric", True, B.T, B, penrose(A, B), symmetric(A)
    yield "commutes if symmetric", True, A * B, B * A, penrose(A, B), symmetric(A)
    yield "commutes", False, A * B, B * A, penrose(A, B)
    yield "of a projector", True, B, A, penrose(A, B), symmetric(A), idempotent(A)
    yield (
        "orthogonal factors",
        True,
        H,
        P.T * G * R.T,
        plus,
        penrose(R * X * P, H),
        orthogonal(P, R),
    )
    yield "reverse order", False, S, D * B, penrose(A, B), penrose(C, D), penrose(A * C, S)
    yield "least squares", True, X.T * (X * (G * y + (I - G * X) * w) - y), 0, plus
    yield "rank", True, tr(X * G), tr(G * X), plus
    yield (
        "invariant hat",
        True,
        X * A * X.T,
        X * B * X.T,
        equal(X.T * X * A * X.T * X, X.T * X),
        equal(X.T * X * B * X.T * X, X.T * X),
    )
    yield (
        "generalised gram inverse",
        True,
        X * A * X.T * X,
        X,
        equal(X.T * X * A * X.T * X, X.T * X),
    )
    yield "column", True, u.T * u * inv(u.T * u), Identity(1)
    yield "gram cancellation", True, B * X.T, C * X.T, equal(B * X.T * X, C * X.T * X)


def blocks():
    whole, J = BlockMatrix([[A, U], [V, M]]), BlockMatrix([[O, I], [-I, O]])
    yield "trace", True, tr(whole), tr(A) + tr(M)
    yield "diagonal inverse", True, inv(BlockDiagMatrix(A, M)), BlockDiagMatrix(inv(A), inv(M))
    yield "symplectic", True, MatMul(J, J), -Identity(2 * n)
    yield (
        "antidiagonal",
        True,
        inv(BlockMatrix([[O, A], [B, O]])),
        BlockMatrix([[O, inv(B)], [inv(A), O]]),
    )
    H = inv(V * inv(A) * V.T)
    yield (
        "saddle",
        True,
        inv(BlockMatrix([[A, V.T], [V, ZeroMatrix(m, m)]])),
        BlockMatrix(
            [[inv(A) - inv(A) * V.T * H * V * inv(A), inv(A) * V.T * H], [H * V * inv(A), -H]]
        ),
    )
    yield "corner", True, inv(whole)[:n, :n], inv(A - U * inv(M) * V)
    yield (
        "components",
        True,
        A * u + U * y,
        v,
        equal(MatMul(whole, BlockMatrix([[u], [y]])), BlockMatrix([[v], [z]])),
    )
    stacked = BlockMatrix([[u], [y]])
    rest = y - V * inv(A) * u
    yield (
        "conditional",
        True,
        MatMul(Transpose(stacked), inv(BlockMatrix([[A, V.T], [V, M]])), stacked),
        u.T * inv(A) * u + rest.T * inv(M - V * inv(A) * V.T) * rest,
        symmetric(A, M),
    )
    three = BlockMatrix([[I, A, C], [O, I, B], [O, O, I]])
    yield (
        "three by three",
        True,
        inv(three),
        BlockMatrix([[I, -A, A * B - C], [O, I, -B], [O, O, I]]),
    )
    yield (
        "three by three slip",
        False,
        inv(three),
        BlockMatrix([[I, -A, -C], [O, I, -B], [O, O, I]]),
    )
    yield "kronecker", True, kron(BlockMatrix([[A, U]]), M), BlockMatrix([[kron(A, M), kron(U, M)]])
    yield "stacked norm", True, norm(stacked) ** 2, norm(u) ** 2 + norm(y) ** 2
    yield "vec of columns", True, vec(BlockMatrix([[u, v]])), BlockMatrix([[u], [v]])


FAMILIES = inverses, pseudoinverses, blocks
