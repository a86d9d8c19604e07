"""Regression, filtering, control and optimisation."""

from sympy import (
    BlockMatrix,
    DiagMatrix,
    Identity,
    MatMul,
    Transpose,
    ZeroMatrix,
    log,
    sqrt,
)
from sympy import Determinant as det
from sympy import HadamardProduct as had
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import vec
from tests.verify.textbook.symbols import (
    A,
    B,
    C,
    D,
    G,
    I,
    Ik,
    Im,
    M,
    O,
    P,
    R,
    S,
    U,
    V,
    W,
    X,
    Y,
    c,
    dot,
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
    orthogonal,
    positive_definite,
    skew_symmetric,
    symmetric,
)


def regression():
    gram = inv(X.T * X)
    hat, beta = X * gram * X.T, gram * X.T * y
    yield "pythagoras", True, dot(y, y), dot(hat * y, hat * y) + dot(y - hat * y, y - hat * y)
    yield (
        "excess",
        True,
        dot(y - X * w, y - X * w),
        dot(y - X * beta, y - X * beta) + dot(X * (w - beta), X * (w - beta)),
    )
    less = inv(X.T * X - u * u.T)
    yield (
        "leave one out",
        True,
        less * (X.T * y - c * u),
        beta - gram * u * (c - dot(u, beta)) / (1 - tr(u.T * gram * u)),
    )
    gls = inv(X.T * inv(R) * X)
    yield "gls variance", True, gls * X.T * inv(R) * R * (gls * X.T * inv(R)).T, gls, symmetric(R)
    yield (
        "gauss-markov",
        True,
        G * G.T,
        gram + (G - gram * X.T) * (G - gram * X.T).T,
        equal(G * X, I),
    )
    K = P * X.T * inv(X * P * X.T + R)
    yield "innovation", True, Im - X * K, R * inv(X * P * X.T + R)
    yield "gain by posterior", True, K, (I - K * X) * P * X.T * inv(R)
    post = inv(inv(P) + X.T * inv(R) * X)
    yield (
        "evidence",
        True,
        y.T * inv(X * P * X.T + R) * y,
        y.T * inv(R) * y - y.T * inv(R) * X * post * X.T * inv(R) * y,
    )
    yield "evidence determinant", True, det(X * P * X.T + R) * det(post), det(P) * det(R)
    yield "ppca", True, inv(W * W.T + lam * I), (I - W * inv(W.T * W + lam * Ik) * W.T) / lam
    yield (
        "ppca as first printed",
        False,
        inv(W * W.T + lam * I),
        I / sqrt(lam) - W * inv(W.T * W + lam * Ik) * W.T / lam,
    )
    yield "ppca determinant", True, det(W * W.T + lam * I), lam ** (n - k) * det(W.T * W + lam * Ik)
    yield (
        "joint precision",
        True,
        inv(BlockMatrix([[P + X.T * R * X, -X.T * R], [-R * X, R]])),
        BlockMatrix([[inv(P), inv(P) * X.T], [X * inv(P), inv(R) + X * inv(P) * X.T]]),
    )
    ridge = inv(X.T * X + lam * I)
    yield "shrinkage", True, ridge * X.T * y, inv(I + lam * gram) * beta
    yield "ridge variance", True, ridge * X.T * X * ridge, ridge - lam * ridge**2
    yield "restricted", True, W.T * (beta - gram * W * inv(W.T * gram * W) * W.T * beta), 0
    Z = matrices("Z", m, k)[0]
    Pz = Z * inv(Z.T * Z) * Z.T
    yield "two stages", True, inv((Pz * X).T * Pz * X) * (Pz * X).T, inv(X.T * Pz * X) * X.T * Pz
    yield (
        "just identified",
        True,
        inv(X.T * Y * inv(Y.T * Y) * Y.T * X) * X.T * Y * inv(Y.T * Y) * Y.T,
        inv(Y.T * X) * Y.T,
    )
    yield (
        "nested",
        True,
        hat * (X * W) * inv(W.T * X.T * X * W) * W.T * X.T,
        X * W * inv(W.T * X.T * X * W) * W.T * X.T,
    )
    yield "reparametrised", True, X * A * inv(A.T * X.T * X * A) * A.T * X.T, hat
    reml = inv(R) - inv(R) * X * gls * X.T * inv(R)
    yield "reml", True, reml * R * reml, reml
    yield "reml trace", True, tr(reml * R), m - n
    yield (
        "smoother",
        True,
        P * A.T * inv(A * P * A.T + S),
        inv(inv(P) + A.T * inv(S) * A) * A.T * inv(S),
    )
    yield (
        "information prediction",
        True,
        inv(A * P * A.T + S),
        inv(S) - inv(S) * A * inv(inv(P) + A.T * inv(S) * A) * A.T * inv(S),
    )
    yield (
        "log evidence",
        True,
        log(det(X * P * X.T + R)),
        log(det(P)) + log(det(R)) + log(det(inv(P) + X.T * inv(R) * X)),
        positive_definite(P, R),
    )
    yield (
        "divergence",
        True,
        tr(inv(P) * S) - log(det(inv(P) * S)),
        tr(S * inv(P)) + log(det(P)) - log(det(S)),
        positive_definite(P, S),
    )
    yield (
        "rank one determinants",
        True,
        det(A + u * u.T) * (1 - tr(u.T * inv(A + u * u.T) * u)),
        det(A),
    )
    yield "whitening", True, inv(B) * A * inv(B.T), I, equal(B * B.T, A)
    yield "cholesky determinant", True, det(A), det(B) ** 2, equal(B * B.T, A)
    yield "mahalanobis", True, x.T * inv(A) * x, (inv(B) * x).T * inv(B) * x, equal(B * B.T, A)
    yield (
        "potter",
        True,
        (I - c * u * u.T) ** 2,
        I - t * u * u.T,
        equal(2 * c - c**2 * dot(u, u), t),
    )


def algebra():
    yield (
        "commuting projectors",
        True,
        (A + B - A * B) ** 2,
        A + B - A * B,
        idempotent(A, B),
        equal(A * B, B * A),
    )
    yield "difference of projectors", True, A * B, B, idempotent(A, B, A - B)
    yield "product of projectors", True, A * B, B * A, symmetric(A, B), idempotent(A, B, A * B)
    yield "normal projector", True, A.T, A, idempotent(A), equal(A * A.T, A.T * A)
    yield "trace test", True, A.T, A, equal(tr(A * A), tr(A.T * A))
    yield "skew shift", True, inv(I + A) * inv(I - A), inv(I + A.T * A), skew_symmetric(A)
    yield "cayley inverse", True, ((I - P) * inv(I + P)).T, -(I - P) * inv(I + P), orthogonal(P)
    yield "polar", True, (A * inv(S)).T * A * inv(S), I, symmetric(S), equal(S * S, A.T * A)
    yield "svd", True, X.T * X, P * Y.T * Y * P.T, equal(X, R * Y * P.T), orthogonal(R, P)
    yield "qr", True, inv(X.T * X) * X.T, inv(A) * Y.T, equal(X, Y * A), equal(Y.T * Y, I)
    yield "eigendecomposition", True, A**3, P * D**3 * inv(P), equal(A * P, P * D)
    yield "spectral trace", True, tr(A**2), tr(D**2), equal(A * P, P * D), orthogonal(P)
    yield "spectral determinant", True, det(A), det(D), equal(A, P * D * P.T), orthogonal(P)
    yield "shifted eigenvector", True, inv(A - t * I) * u, u / (c - t), equal(A * u, c * u)
    yield "eigenvalue", True, det(A - c * I), 0, equal(A * u, c * u), equal(u.T * u, 1)
    yield "deflation", True, (A - c * u * u.T) * u, 0, equal(A * u, c * u), equal(u.T * u, 1)
    J = BlockMatrix([[O, I], [-I, O]])
    E = BlockMatrix([[A, B], [C, D]])
    yield (
        "symplectic inverse",
        True,
        inv(E),
        BlockMatrix([[D.T, -B.T], [-C.T, A.T]]),
        equal(MatMul(Transpose(E), J, E), J),
    )
    yield (
        "complex inverse",
        True,
        inv(BlockMatrix([[A, -B], [B, A]])),
        BlockMatrix(
            [
                [inv(A + B * inv(A) * B), inv(A) * B * inv(A + B * inv(A) * B)],
                [-inv(A) * B * inv(A + B * inv(A) * B), inv(A + B * inv(A) * B)],
            ]
        ),
    )
    yield (
        "schur both ways",
        True,
        det(A) * det(M - V * inv(A) * U),
        det(M) * det(A - U * inv(M) * V),
    )
    yield "swap determinant", True, det(BlockMatrix([[O, A], [B, O]])), (-1) ** n * det(A) * det(B)
    yield (
        "saddle determinant",
        True,
        det(BlockMatrix([[A, V.T], [V, ZeroMatrix(m, m)]])),
        (-1) ** m * det(A) * det(V * inv(A) * V.T),
    )
    yield (
        "closed loop",
        True,
        inv(c * I - A + U * V) * U,
        inv(c * I - A) * U * inv(Im + V * inv(c * I - A) * U),
    )
    yield (
        "return difference",
        True,
        det(c * I - A + U * V),
        det(c * I - A) * det(Im + V * inv(c * I - A) * U),
    )
    yield (
        "bilinear transform",
        True,
        (I + A).T * P * (I + A) - (I - A).T * P * (I - A),
        2 * (A.T * P + P * A),
    )
    yield (
        "dual lyapunov",
        True,
        inv(P) * A.T + A * inv(P),
        -inv(P) * S * inv(P),
        equal(A.T * P + P * A, -S),
    )
    yield (
        "sum of three inverses",
        True,
        inv(inv(A) + inv(B) + inv(C)),
        A * inv(A + B * inv(B + C) * C) * B * inv(B + C) * C,
    )
    yield (
        "miller",
        True,
        inv(A + u * v.T),
        inv(A) - inv(A) * u * inv(Identity(1) + v.T * inv(A) * u) * v.T * inv(A),
    )
    yield "rank one square", True, (u * v.T) ** 3, dot(v, u) ** 2 * u * v.T
    yield (
        "lagrange",
        True,
        tr((u * v.T - v * u.T).T * (u * v.T - v * u.T)),
        2 * (dot(u, u) * dot(v, v) - dot(u, v) ** 2),
    )
    yield (
        "gram determinant",
        True,
        det(MatMul(BlockMatrix([[u.T], [v.T]]), BlockMatrix([[u, v]]))),
        dot(u, u) * dot(v, v) - dot(u, v) ** 2,
    )
    yield (
        "broyden",
        True,
        inv(A + (v - A * u) * u.T / dot(u, u)),
        inv(A) + (u - inv(A) * v) * u.T * inv(A) / tr(u.T * inv(A) * v),
    )
    r = v - A * u
    yield (
        "psb",
        True,
        (A + (r * u.T + u * r.T) / dot(u, u) - dot(r, u) * u * u.T / dot(u, u) ** 2) * u,
        v,
    )
    yield (
        "dfp determinant",
        True,
        det(A - A * v * v.T * A / tr(v.T * A * v) + u * u.T / dot(u, v)) * det(inv(A)),
        dot(u, v) / tr(v.T * A * v),
        symmetric(A),
    )
    yield "line search", True, dot(u, u - dot(u, u) / tr(u.T * A * u) * A * u), 0
    yield (
        "reflector",
        True,
        (I - 2 * (u - v) * (u - v).T / dot(u - v, u - v)) * u,
        v,
        equal(u.T * u, v.T * v),
    )
    yield (
        "kronecker sum",
        True,
        (kron(A, Im) + kron(I, M)) * kron(u, y),
        (c + t) * kron(u, y),
        equal(A * u, c * u),
        equal(M * y, t * y),
    )
    yield "kronecker square", True, kron(A, M) ** 2, kron(A**2, M**2)
    yield (
        "kronecker hat",
        True,
        MatMul(kron(X, W), inv(MatMul(kron(X.T, W.T), kron(X, W))), kron(X.T, W.T)),
        kron(X * inv(X.T * X) * X.T, W * inv(W.T * W) * W.T),
    )
    yield (
        "matrix normal",
        True,
        vec(X).T * inv(kron(A, M)) * vec(X),
        tr(inv(A) * X.T * inv(M) * X),
        symmetric(A),
    )
    yield (
        "kronecker log determinant",
        True,
        log(det(kron(A, M))),
        m * log(det(A)) + n * log(det(M)),
        positive_definite(A, M),
    )
    yield (
        "kronecker shifted",
        True,
        det(Identity(m * n) + kron(u * u.T, M)),
        det(Im + dot(u, u) * M),
    )
    yield "hadamard transposed", True, tr(A * had(B, C)), tr(had(A, B.T) * C)
    yield "hadamard of grams", True, had(u * u.T, v * v.T) * w, had(u, v) * dot(had(u, v), w)
    yield "hadamard similarity", True, had(A, inv(A).T) * one, one
    yield (
        "hadamard eigenvalues",
        True,
        had(A * DiagMatrix(u) * inv(A), I) * one,
        had(A, inv(A).T) * u,
    )
    yield (
        "double centring",
        True,
        (I - one * one.T / n) * (u * one.T + one * u.T - 2 * S) * (I - one * one.T / n),
        -2 * S,
        equal(S * one, 0),
        symmetric(S),
    )


FAMILIES = regression, algebra
