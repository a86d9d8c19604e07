"""Textbook identities and their usual slips, model-labelled: (name, true?, lhs, rhs, *hypotheses)."""

from sympy import (
    Abs,
    BlockDiagMatrix,
    BlockMatrix,
    DiagMatrix,
    DiagonalOf,
    Function,
    HadamardPower,
    Identity,
    MatMul,
    MatPow,
    Matrix,
    MatrixSymbol,
    OneMatrix,
    Q,
    Rational,
    Sum,
    Symbol,
    Transpose,
    ZeroMatrix,
    cos,
    exp,
    log,
    pi,
    sin,
    sqrt,
    symbols,
    tanh,
)
from sympy import Determinant as det
from sympy import HadamardProduct as had
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import Gradient, norm, unvec, vec
from verify import (
    equal,
    idempotent,
    invertible,
    orthogonal,
    positive_definite,
    skew_symmetric,
    symmetric,
)

n, m, k, p = symbols("n m k p", integer=True, positive=True)
c, t = symbols("c t", real=True)
lam = Symbol("lam", positive=True)
i, j = symbols("i j", integer=True)


def matrices(names, rows, cols):
    return [MatrixSymbol(name, rows, cols) for name in names.split()]


A, B, C, D, P, S = matrices("A B C D P S", n, n)
M, N, R = matrices("M N R", m, m)
(U,) = matrices("U", n, m)
V, X, Y, G = matrices("V X Y G", m, n)
(W,) = matrices("W", n, k)
u, v, w, x = matrices("u v w x", n, 1)
y, z = matrices("y z", m, 1)
I, Im, O, one = Identity(n), Identity(m), ZeroMatrix(n, n), OneMatrix(n, 1)
Omn = ZeroMatrix(m, n)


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


def determinants():
    Ai = inv(A)
    yield "inverse", True, det(Ai), 1 / det(A)
    yield "power", True, det(A**3), det(A) ** 3
    yield "symbolic power", True, det(MatPow(A, k)), det(A) ** k
    yield "rank one", True, det(I + u * v.T), 1 + tr(u.T * v)
    yield (
        "rank two",
        True,
        det(I + u * v.T + w * x.T),
        (1 + tr(v.T * u)) * (1 + tr(x.T * w)) - tr(v.T * w) * tr(x.T * u),
    )
    yield "similar", True, det(P * A * inv(P) - c * I), det(A - c * I)
    yield "characteristic AB", True, det(c * I - A * B), det(c * I - B * A)
    yield "negated", True, det(-A), (-1) ** n * det(A)
    yield "doubled", True, det(2 * A), 2**n * det(A)
    yield "doubled wrongly", False, det(2 * A), 2 * det(A)
    yield "orthogonal", True, det(P) ** 2, 1, orthogonal(P)
    yield "orthogonal sign", False, det(P), 1, orthogonal(P)
    yield "householder", True, det(I - 2 * u * u.T), -1, equal(u.T * u, 1)
    yield "schur D", True, det(BlockMatrix([[A, U], [V, M]])), det(M) * det(A - U * inv(M) * V)
    yield "block diagonal", True, det(BlockDiagMatrix(A, M)), det(A) * det(M)
    yield "three blocks", True, det(BlockDiagMatrix(A, M, B)), det(A) * det(M) * det(B)
    yield "block triangular", True, det(BlockMatrix([[A, U], [Omn, M]])), det(A) * det(M)
    yield "block symmetric", True, det(BlockMatrix([[A, B], [B, A]])), det(A + B) * det(A - B)
    yield (
        "bordered",
        True,
        det(BlockMatrix([[A, u], [v.T, c * Identity(1)]])),
        det(A) * (c - tr(v.T * Ai * u)),
    )
    yield "identity blocks", True, det(BlockMatrix([[I, U], [V, Im]])), det(I - U * V)
    yield "sum of inverses", True, det(Ai + inv(B)) * det(A) * det(B), det(A + B)
    yield "sum by pivot", True, det(A + B), det(A) * det(I + Ai * B)
    yield (
        "marginal likelihood",
        True,
        det(lam * Im + X * P * X.T),
        lam**m * det(P) * det(inv(P) + X.T * X / lam),
    )
    yield "equicorrelation", True, det(lam * I + t * one * one.T), lam ** (n - 1) * (lam + n * t)
    yield "skew", True, det(A), (-1) ** n * det(A), skew_symmetric(A)
    yield "gram", True, det(A.T * A), det(A) ** 2
    yield "log product", True, log(det(A * B)), log(det(A)) + log(det(B)), positive_definite(A, B)
    yield "log inverse", True, log(det(Ai)), -log(det(A)), positive_definite(A)
    yield "log scaled", True, log(det(lam * A)), n * log(lam) + log(det(A)), positive_definite(A)
    yield (
        "log capacity",
        True,
        log(det(A + U * U.T)),
        log(det(A)) + log(det(Im + U.T * Ai * U)),
        positive_definite(A),
    )
    yield (
        "normaliser",
        True,
        sqrt(det(2 * pi * A)),
        (2 * pi) ** (n / 2) * sqrt(det(A)),
        positive_definite(A),
    )
    yield "additive", False, det(A + B), det(A) + det(B)
    yield "idempotent", True, det(P) ** 2, det(P), idempotent(P)
    yield (
        "commuting blocks",
        True,
        det(BlockMatrix([[A, B], [C, D]])),
        det(A * D - B * C),
        equal(C * D, D * C),
    )
    yield (
        "commuting blocks above",
        True,
        det(BlockMatrix([[A, B], [C, D]])),
        det(A * D - C * B),
        equal(A * C, C * A),
        invertible(A),
    )
    yield "kalman", True, det(I - P * V.T * inv(V * P * V.T + R) * V), det(R) / det(V * P * V.T + R)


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


def traces_and_norms():
    yield "similar", True, tr(P * A * inv(P)), tr(A)
    yield "orthogonal norm", True, norm(P * A), norm(A), orthogonal(P)
    yield "skew form", True, x.T * A * x, 0, skew_symmetric(A)
    yield (
        "parallelogram",
        True,
        norm(u + v) ** 2 + norm(u - v) ** 2,
        2 * norm(u) ** 2 + 2 * norm(v) ** 2,
    )
    yield "outer norm", True, norm(u * y.T), norm(u) * norm(y)
    yield "homogeneous", True, norm(c * X), Abs(c) * norm(X)
    yield "homogeneous without abs", False, norm(c * X), c * norm(X)
    yield "commutator", True, tr(A * (A * B - B * A)), 0
    yield (
        "jacobi",
        True,
        A * (B * C - C * B)
        - (B * C - C * B) * A
        + B * (C * A - A * C)
        - (C * A - A * C) * B
        + C * (A * B - B * A)
        - (A * B - B * A) * C,
        0,
    )
    yield "projector norm", True, norm(P) ** 2, tr(P), symmetric(P), idempotent(P)
    yield "orthonormal", True, tr(W * W.T), k, equal(W.T * W, Identity(k))
    yield (
        "pca",
        True,
        norm(X - X * W * W.T) ** 2,
        norm(X) ** 2 - norm(X * W) ** 2,
        equal(W.T * W, Identity(k)),
    )
    yield "zero norm", True, X, 0, equal(tr(X.T * X), 0)
    yield "symmetric nilpotent", True, S, 0, symmetric(S), equal(S * S, 0)
    yield "normal", True, norm(A * x), norm(A.T * x), Q.normal(A)
    yield (
        "lyapunov",
        True,
        tr(P * S),
        tr(C * B),
        equal(A * P + P * A.T + B, 0),
        equal(A.T * C + C * A + S, 0),
    )
    yield "rayleigh", True, tr(u.T * A * u) / tr(u.T * u), c, equal(A * u, c * u)
    yield (
        "distinct eigenvalues",
        True,
        u.T * v,
        0,
        symmetric(A),
        equal(A * u, c * u),
        equal(A * v, t * v),
        invertible(c - t),
    )
    yield "root of a product", True, sqrt(lam * tr(X.T * X)), sqrt(lam) * norm(X)
    yield "root of a square", False, sqrt(tr(A) ** 2), tr(A)
    yield "residual", True, tr((Im - X * inv(X.T * X) * X.T) ** 2), m - n
    yield "symbolic power", True, MatPow(P * A * inv(P), k), P * MatPow(A, k) * inv(P)
    yield "power commutes", True, MatMul(A, MatPow(A, k)), MatPow(A, k + 1)
    yield "power of idempotent", True, MatPow(P, k), P, idempotent(P)
    yield "pseudoinverse", True, X * G.T * X, X, equal(G.T, inv(X.T * X) * X.T)
    yield "reflection", True, (I - 2 * u * u.T) ** 2, I, equal(u.T * u, 1)
    yield (
        "rotation",
        True,
        (I + sin(t) * A + (1 - cos(t)) * A**2).T * (I + sin(t) * A + (1 - cos(t)) * A**2),
        I,
        skew_symmetric(A),
        equal(A**3, -A),
    )


def fixed_sizes():
    (E, F, K), (T,) = matrices("E F K", 2, 2), matrices("T", 3, 3)
    I2, I3 = Identity(2), Identity(3)
    yield "cayley-hamilton 2", True, E**2, tr(E) * E - det(E) * I2
    yield (
        "cayley-hamilton 3",
        True,
        T**3,
        tr(T) * T**2 - (tr(T) ** 2 - tr(T**2)) / 2 * T + det(T) * I3,
    )
    yield "shifted 2", True, det(I2 + E), 1 + det(E) + tr(E)
    yield "shifted 3", True, det(I3 + T), 1 + det(T) + tr(T) + tr(T) ** 2 / 2 - tr(T**2) / 2
    yield "shifted 3 as 2", False, det(I3 + T), 1 + det(T) + tr(T)
    (L,) = matrices("L", 4, 4)
    yield (
        "shifted 4",
        True,
        det(Identity(4) + L),
        1
        + det(L)
        + tr(L)
        + tr(L) ** 2 / 2
        - tr(L**2) / 2
        + tr(L) ** 3 / 6
        - tr(L) * tr(L**2) / 2
        + tr(L**3) / 3,
    )
    yield "adjugate", True, inv(E), (tr(E) * I2 - E) / det(E)
    yield "entries", True, det(E), E[0, 0] * E[1, 1] - E[0, 1] * E[1, 0]
    yield "hall", True, (E * F - F * E) ** 2 * K, K * (E * F - F * E) ** 2
    yield (
        "explicit inverse",
        True,
        inv(Matrix([[c, t], [lam, 1]]).as_immutable()),
        Matrix([[1, -t], [-lam, c]]) / (c - t * lam),
    )
    turn = Matrix([[cos(t), -sin(t)], [sin(t), cos(t)]]).as_immutable()
    yield "rotation", True, MatMul(turn, turn), turn.subs(t, 2 * t)
    yield (
        "symplectic",
        True,
        E.T * Matrix([[0, 1], [-1, 0]]) * E,
        det(E) * Matrix([[0, 1], [-1, 0]]).as_immutable(),
    )
    yield "decimal", True, 0.1 * E + 0.2 * E.T, (E + 2 * E.T) * Rational(1, 10)
    yield "skew 3", True, det(T), 0, skew_symmetric(T)
    big, other = matrices("Z1 Z2", 500, 500)
    yield "large", True, inv(big * other), inv(other) * inv(big)


def gradients():
    Ai, f = inv(A), Function("f")
    yield "det of product", True, Gradient(det(B * A * C), A), det(B * A * C) * Ai.T
    yield (
        "det of form",
        True,
        Gradient(det(X.T * M * X), X),
        2 * det(X.T * M * X) * M * X * inv(X.T * M * X),
        symmetric(M),
    )
    yield "det of square form", True, Gradient(det(A.T * B * A), A), 2 * det(A.T * B * A) * Ai.T
    yield "det of power", True, Gradient(det(MatPow(A, k)), A), k * det(MatPow(A, k)) * Ai.T
    yield "log abs det", True, Gradient(log(Abs(det(A))), A), Ai.T
    yield "trace of power", True, Gradient(tr(MatPow(A, k)), A), k * MatPow(A, k - 1).T
    yield "trace of inverse", True, Gradient(tr(B * Ai * C), A), -(Ai * C * B * Ai).T
    form = inv(X.T * M * X)
    yield (
        "trace ratio",
        True,
        Gradient(tr(form * X.T * N * X), X),
        -2 * M * X * form * X.T * N * X * form + 2 * N * X * form,
        symmetric(M, N),
    )
    yield (
        "inverse form",
        True,
        Gradient(tr(form * A), X),
        -M * X * form * (A + A.T) * form,
        symmetric(M),
    )
    yield "distance", True, Gradient(norm(x - u), x), (x - u) / norm(x - u)
    yield (
        "cosine",
        True,
        Gradient(tr(u.T * x) / norm(x), x),
        u / norm(x) - tr(u.T * x) * x / norm(x) ** 3,
    )
    yield "kronecker square", True, Gradient(tr(kron(A, A)), A), 2 * tr(A) * I
    yield "sine", True, Gradient(tr(A.applyfunc(sin)), A), had(I, A.applyfunc(cos))
    yield (
        "log-sum-exp",
        True,
        Gradient(log(tr(one.T * x.applyfunc(exp))), x),
        x.applyfunc(exp) / tr(one.T * x.applyfunc(exp)),
    )
    yield "entropy", True, Gradient(tr(x.T * x.applyfunc(log)), x), x.applyfunc(log) + one
    yield "diag", True, Gradient(tr(A * DiagMatrix(x)), x), DiagonalOf(A)
    yield "diag form", True, Gradient(tr(u.T * DiagMatrix(x) * v), x), had(u, v)
    yield "by a scalar", True, Gradient(log(det(A + c * B)), c), tr(inv(A + c * B) * B)
    yield (
        "hessian product",
        True,
        Gradient(tr(v.T * Gradient(tr(x.T * A * x), x)), x),
        (A + A.T) * v,
    )
    yield "vec", True, Gradient(tr(vec(X).T * kron(A, M) * vec(X)), X), M * X * A.T + M.T * X * A
    yield (
        "gaussian",
        True,
        Gradient(exp(-tr(x.T * A * x) / 2), x),
        -exp(-tr(x.T * A * x) / 2) * A * x,
        symmetric(A),
    )
    yield "one entry", True, Gradient((A * x)[0, 0], x), A[0, :].T
    yield (
        "block",
        True,
        Gradient(log(det(BlockMatrix([[A, U], [V, M]]))), A),
        inv(A - U * inv(M) * V).T,
    )
    yield "unknown function", False, Gradient(f(tr(A)), A), f(tr(A)) * I
    yield "symmetric variable", False, Gradient(tr(B * S), S), B + B.T - had(B, I), symmetric(S)
    yield (
        "softplus",
        True,
        Gradient(tr(one.T * x.applyfunc(lambda s: log(1 + exp(-s)))), x),
        x.applyfunc(lambda s: -1 / (1 + exp(s))),
    )


FAMILIES = (
    inverses,
    determinants,
    blocks,
    kronecker_and_vec,
    entrywise,
    traces_and_norms,
    fixed_sizes,
    gradients,
)
CLAIMS = {
    f"{family.__name__}: {name}": (truth, lhs, rhs, hypotheses)
    for family in FAMILIES
    for name, truth, lhs, rhs, *hypotheses in family()
}
