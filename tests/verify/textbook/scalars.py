"""Determinants, traces and norms, and small fixed sizes."""

from sympy import (
    Abs,
    BlockDiagMatrix,
    BlockMatrix,
    Identity,
    MatMul,
    MatPow,
    Matrix,
    Q,
    Rational,
    cos,
    log,
    pi,
    sin,
    sqrt,
)
from sympy import Determinant as det
from sympy import Inverse as inv
from sympy import Trace as tr

from derivations import norm
from tests.verify.textbook.symbols import (
    A,
    B,
    C,
    D,
    G,
    I,
    Im,
    M,
    Omn,
    P,
    R,
    S,
    U,
    V,
    W,
    X,
    c,
    k,
    lam,
    m,
    matrices,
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
    idempotent,
    invertible,
    orthogonal,
    positive_definite,
    skew_symmetric,
    symmetric,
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
    yield "pseudoinverse", True, X * G * X, X, equal(G, inv(X.T * X) * X.T)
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


FAMILIES = determinants, traces_and_norms, fixed_sizes
