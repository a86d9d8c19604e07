"""Gradients."""

from sympy import (
    Abs,
    BlockMatrix,
    DiagMatrix,
    DiagonalOf,
    Function,
    MatPow,
    cos,
    exp,
    log,
    sin,
    sqrt,
    tanh,
)
from sympy import Determinant as det
from sympy import HadamardProduct as had
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import Gradient, norm, vec
from tests.verify.textbook.symbols import (
    A,
    B,
    C,
    I,
    M,
    N,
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
    one,
    u,
    v,
    x,
    y,
    z,
)
from verify import (
    equal,
    symmetric,
)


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


def derivatives():
    Ai = inv(A)
    yield (
        "two sided",
        True,
        Gradient(tr(B.T * X.T * M * X * B * A), X),
        M.T * X * B * A.T * B.T + M * X * B * A * B.T,
    )
    yield (
        "quartic",
        True,
        Gradient(tr(X.T * M * X * X.T * M * X), X),
        4 * M * X * X.T * M * X,
        symmetric(M),
    )
    yield "powers", True, Gradient(tr(B * A**3), A), (A**2 * B + A * B * A + B * A**2).T
    yield (
        "mahalanobis",
        True,
        Gradient(tr((x - u).T * Ai * (x - u)), A),
        -Ai.T * (x - u) * (x - u).T * Ai.T,
    )
    yield "det of inverse", True, Gradient(det(Ai), A), -det(Ai) * Ai.T
    yield "log det gram", True, Gradient(log(det(X.T * X)), X), 2 * X * inv(X.T * X)
    yield (
        "det form",
        True,
        Gradient(det(X.T * M * X), X),
        det(X.T * M * X) * (M * X * inv(X.T * M * X) + M.T * X * inv(X.T * M.T * X)),
    )
    yield (
        "generalised rayleigh",
        True,
        Gradient(tr(x.T * A * x) / tr(x.T * B * x), x),
        2 * A * x / tr(x.T * B * x) - 2 * tr(x.T * A * x) * B * x / tr(x.T * B * x) ** 2,
        symmetric(A, B),
    )
    yield (
        "regularised",
        True,
        Gradient(tr(inv(A + X.T * M * X) * X.T * N * X), X),
        -2 * M * X * inv(A + X.T * M * X) * X.T * N * X * inv(A + X.T * M * X)
        + 2 * N * X * inv(A + X.T * M * X),
        symmetric(A, M, N),
    )
    Cv = W * W.T + lam * I
    yield (
        "ppca",
        True,
        Gradient(log(det(Cv)) + tr(inv(Cv) * S), W),
        2 * (inv(Cv) * W - inv(Cv) * S * inv(Cv) * W),
        symmetric(S),
    )
    yield "ppca noise", True, Gradient(log(det(Cv)), lam), tr(inv(Cv))
    yield (
        "variable projection",
        True,
        Gradient(tr(y.T * X * inv(X.T * X) * X.T * y), X),
        2 * (y - X * inv(X.T * X) * X.T * y) * y.T * X * inv(X.T * X),
    )
    yield "root determinant", True, Gradient(sqrt(det(A)), A), sqrt(det(A)) * Ai.T / 2
    yield (
        "gaussian density",
        True,
        Gradient(exp(-tr(x.T * Ai * x) / 2) / sqrt(det(A)), A),
        exp(-tr(x.T * Ai * x) / 2) / sqrt(det(A)) * (Ai * x * x.T * Ai - Ai) / 2,
        symmetric(A),
    )
    yield (
        "normalised",
        True,
        Gradient(dot(u, x) / sqrt(dot(x, x)), x),
        (I - x * x.T / dot(x, x)) * u / sqrt(dot(x, x)),
    )
    hidden = (X * x).applyfunc(tanh)
    slope = (X * x).applyfunc(lambda s: 1 - tanh(s) ** 2)
    yield (
        "two layers",
        True,
        Gradient(dot(U * hidden - u, U * hidden - u), X),
        2 * had(U.T * (U * hidden - u), slope) * x.T,
    )
    yield "two layers by diag", True, Gradient(dot(z, hidden), x), X.T * DiagMatrix(slope) * z
    sigma = (X * x).applyfunc(lambda s: 1 / (1 + exp(-s)))
    yield (
        "logistic slope",
        True,
        Gradient(dot(z, sigma), x),
        X.T * had(z, sigma, (X * x).applyfunc(lambda s: 1 - 1 / (1 + exp(-s)))),
    )
    yield (
        "cross entropy",
        True,
        Gradient(dot(y, (X * x).applyfunc(lambda s: log(1 / (1 + exp(-s))))), x),
        X.T * (y - had(y, sigma)),
    )
    yield (
        "poisson",
        True,
        Gradient(dot(y, (X * x).applyfunc(log)), x),
        X.T * had(y, (X * x).applyfunc(lambda s: 1 / s)),
    )
    yield (
        "completion",
        True,
        Gradient(tr(had(Y, X * A - V).T * had(Y, X * A - V)), A),
        2 * X.T * had(Y, X * A - V),
        equal(had(Y, Y), Y),
    )
    yield "kronecker residual", True, Gradient(tr(kron(A, M) * kron(B, N)), A), tr(M * N) * B.T
    yield "kronecker log det", True, Gradient(log(det(kron(A, M))), A), m * Ai.T
    yield "cube", True, Gradient(tr(A.applyfunc(lambda s: s**3) * B), A), 3 * had(A, A, B.T)
    yield "norm cubed", True, Gradient(sqrt(dot(x, x)) ** 3, x), 3 * sqrt(dot(x, x)) * x


FAMILIES = gradients, derivatives
