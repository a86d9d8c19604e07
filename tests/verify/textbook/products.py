"""Kronecker and Hadamard products."""

from sympy import (
    DiagMatrix,
    DiagonalOf,
    HadamardPower,
    Identity,
    MatMul,
    OneMatrix,
    Q,
    Sum,
    Symbol,
    Transpose,
    exp,
    tanh,
)
from sympy import HadamardProduct as had
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import norm, unvec, vec
from tests.verify.textbook.symbols import (
    A,
    B,
    I,
    Im,
    M,
    N,
    P,
    R,
    S,
    W,
    X,
    Y,
    c,
    i,
    j,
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
)
from verify import (
    equal,
    orthogonal,
    symmetric,
)


def kronecker_and_vec():
    yield "vec", True, vec(M * X * A), kron(A.T, M) * vec(X)
    yield "vec untransposed", False, vec(M * X * A), kron(A, M) * vec(X)
    yield "sylvester", True, vec(M * X + X * A), (kron(I, M) + kron(A.T, Im)) * vec(X)
    yield "inner", True, vec(X).T * vec(Y), tr(X.T * Y)
    yield "four", True, tr(X.T * M * Y * A), vec(X).T * kron(A.T, M) * vec(Y)
    yield "outer", True, vec(u * y.T), kron(y, u)
    yield "outer reversed", False, vec(u * v.T), kron(u, v)
    yield "trace by identity", True, tr(A), vec(I).T * vec(A)
    yield "bilinear form", True, y.T * X * u, kron(u, y).T * vec(X)
    yield "matrix times vector", True, X * u, kron(u.T, Im) * vec(X)
    yield "transpose", True, Transpose(kron(X, W)), kron(X.T, W.T)
    yield "associative", True, kron(kron(A, M), X), kron(A, kron(M, X))
    yield "commuting parts", True, MatMul(kron(A, Im), kron(I, M)), MatMul(kron(I, M), kron(A, Im))
    yield (
        "orthogonal",
        True,
        MatMul(Transpose(kron(P, R)), kron(P, R)),
        Identity(m * n),
        orthogonal(P, R),
    )
    yield "norm", True, norm(kron(X, W)), norm(X) * norm(W)
    yield "sum trace", True, tr(kron(A, Im) + kron(I, M)), m * tr(A) + n * tr(M)
    yield "solve", True, vec(X), inv(kron(A.T, M)) * vec(Y), equal(M * X * A, Y)
    yield (
        "stein",
        True,
        vec(P),
        inv(Identity(n * n) - kron(A, A)) * vec(S),
        equal(P, A * P * A.T + S),
    )
    yield "unvec", True, unvec(kron(A.T, M) * vec(X), m, n), M * X * A
    yield (
        "eigenvectors",
        True,
        kron(A, M) * kron(u, y),
        c * t * kron(u, y),
        equal(A * u, c * u),
        equal(M * y, t * y),
    )
    yield "hadamard", True, had(kron(A, M), kron(B, N)), kron(had(A, B), had(M, N))
    yield "vec hadamard", True, vec(had(X, Y)), DiagMatrix(vec(X)) * vec(Y)
    yield "three inverses", True, inv(kron(A, M, B)), kron(inv(A), inv(M), inv(B))
    yield (
        "eigenbasis",
        True,
        inv(kron(P * A * P.T, R * M * R.T) + lam * Identity(m * n)),
        MatMul(kron(P, R), inv(kron(A, M) + lam * Identity(m * n)), kron(P.T, R.T)),
        orthogonal(P, R),
    )


def entrywise():
    dg = DiagMatrix
    yield "form", True, y.T * had(X, Y) * u, tr(dg(y) * X * dg(u) * Y.T)
    yield "rank one", True, had(X, y * u.T), dg(y) * X * dg(u)
    yield "diagonals commute", True, dg(u) * dg(v), dg(v) * dg(u)
    yield "swap", True, dg(u) * v, dg(v) * u
    yield "ones", True, had(X, OneMatrix(m, n)), X
    yield "row sums", True, had(A, B) * one, DiagonalOf(A * B.T)
    yield "scaled inside", True, dg(y) * had(X, Y) * dg(u), had(dg(y) * X, Y * dg(u))
    yield "trace of diagonal", True, tr(dg(u) * A), u.T * DiagonalOf(A)
    yield "trace with identity", True, tr(had(A, I)), tr(A)
    yield "trace of two", True, tr(had(A, B)), DiagonalOf(A).T * DiagonalOf(B)
    yield "diagonal of diag", True, DiagonalOf(dg(u)), u
    yield "diagonal of outer", True, DiagonalOf(u * v.T), had(u, v)
    yield "weighted", True, u.T * dg(w) * v, w.T * had(u, v)
    yield "centring", True, (I - one * one.T / n) ** 2, I - one * one.T / n
    yield "centring trace", True, tr(I - one * one.T / n), n - 1
    yield "laplacian", True, (dg(A * one) - A) * one, 0
    yield "laplacian form", True, x.T * dg(A * one) * x, had(x, x).T * A * one
    yield "softmax", True, (dg(u) - u * u.T) * one, 0, equal(one.T * u, 1)
    yield "square", True, HadamardPower(X + Y, 2), had(X, X) + 2 * had(X, Y) + had(Y, Y)
    yield "exp", True, (X + Y).applyfunc(exp), had(X.applyfunc(exp), Y.applyfunc(exp))
    yield "odd", True, (-X).applyfunc(tanh), -X.applyfunc(tanh)
    yield (
        "logistic",
        True,
        X.applyfunc(lambda s: 1 / (1 + exp(-s))) + X.applyfunc(lambda s: 1 / (1 + exp(s))),
        OneMatrix(m, n),
    )
    yield "not linear", False, (X * A).applyfunc(tanh), X.applyfunc(tanh) * A
    yield "inverse diag", True, inv(dg(u)) * u, one
    yield (
        "entry",
        True,
        (A * B)[i, j],
        Sum(A[i, Symbol("l")] * B[Symbol("l"), j], (Symbol("l"), 0, n - 1)),
    )
    yield "sum of squares", True, Sum(X[i, j] ** 2, (i, 0, m - 1), (j, 0, n - 1)), tr(X.T * X)
    yield "trace as sum", True, Sum(A[i, i], (i, 0, n - 1)), tr(A)
    yield "symmetric entry", True, S[i, j], S[j, i], symmetric(S)
    yield "entry transposed", False, A[i, j], A[j, i]
    yield "diagonal matrices", True, A * B, B * A, Q.diagonal(A), Q.diagonal(B)


FAMILIES = kronecker_and_vec, entrywise
