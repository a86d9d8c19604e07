"""Textbook inequalities and their slips, model-labelled: (name, true?, claim, *hypotheses)."""

from sympy import (
    Abs,
    BlockMatrix,
    Identity,
    MatrixSymbol,
    OneMatrix,
    ZeroMatrix,
    exp,
    log,
    sin,
    sqrt,
    symbols,
)
from sympy import Determinant as det
from sympy import HadamardProduct as had
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import GenericActivation, condition_number, norm, vec
from derivations import spectral_norm as norm2
from verify import at_most as le
from verify import equal, idempotent, invertible, less, orthogonal, slope_between, symmetric
from verify import positive_definite as pd
from verify import positive_semidefinite as psd

n, m, k = symbols("n m k", integer=True, positive=True)
a, b, c, d = symbols("a b c d", real=True)
p, q, r, t = symbols("p q r t", positive=True)
A, B, C, E, P, S = (MatrixSymbol(name, n, n) for name in "ABCEPS")
X, Y, Z = (MatrixSymbol(name, m, n) for name in "XYZ")
W, R = MatrixSymbol("W", n, k), MatrixSymbol("R", m, m)
u, v, w, x = (MatrixSymbol(name, n, 1) for name in "uvwx")
y = MatrixSymbol("y", m, 1)
I, O = Identity(n), ZeroMatrix(n, n)
F = GenericActivation("F")


def scalars():
    yield "two squares", True, le(2 * a * b, a**2 + b**2)
    yield "weighted squares", True, le(12 * a * b, 4 * a**2 + 9 * b**2)
    yield "too few squares", False, le(3 * a * b, a**2 + b**2)
    yield "means", True, le(sqrt(p * q), (p + q) / 2)
    yield "harmonic mean", True, le(2 / (1 / p + 1 / q), sqrt(p * q))
    yield "quadratic mean", True, le((a + b) / 2, sqrt((a**2 + b**2) / 2))
    yield "young", True, le(a * b, a**2 / (2 * t) + t * b**2 / 2)
    yield "young, one weight", False, le(a * b, t * a**2 / 2 + t * b**2 / 2)
    yield "reciprocal", True, le(2, p + 1 / p)
    yield "three squares", True, le((a + b + c) ** 2, 3 * (a**2 + b**2 + c**2))
    yield "lagrange", True, le((a * c + b * d) ** 2, (a**2 + b**2) * (c**2 + d**2))
    yield "three pairs", True, le(8 * p * q * r, (p + q) * (q + r) * (r + p))
    yield "cubes", True, le(p**2 * q + p * q**2, p**3 + q**3)
    yield "parabola", True, less(0, a**2 - a + 1)
    yield "root is subadditive", True, le(sqrt(p + q), sqrt(p) + sqrt(q))
    yield "root is monotone", True, le(sqrt(p), sqrt(q)), le(p, q)
    yield "square is not monotone", False, le(a**2, b**2), le(a, b)
    yield "reciprocal reverses", True, le(1 / q, 1 / p), le(p, q)
    yield "reciprocal of either sign", False, le(1 / b, 1 / a), le(a, b)
    yield "fraction", True, less(p / (1 + p), 1)
    yield "fraction is monotone", True, le(p / (1 + p), q / (1 + q)), le(p, q)
    yield "absolute sum", True, le(Abs(a + b), Abs(a) + Abs(b))
    yield "absolute difference", True, le(Abs(Abs(a) - Abs(b)), Abs(a - b))
    yield "convex square", True, le((t * a + (1 - t) * b) ** 2, t * a**2 + (1 - t) * b**2), le(t, 1)
    yield "exponential", True, le(1 + a, exp(a))
    yield "logarithm", True, le(log(1 + p), p)
    yield "sine", True, le(sin(a), 1)
    yield "strictness", False, less(2 * a * b, a**2 + b**2)


def triangles():
    for name, N in (("frobenius", norm), ("spectral", norm2)):
        yield f"{name} triangle", True, le(N(X + Y), N(X) + N(Y))
        yield f"{name} detour", True, le(N(X - Z), N(X - Y) + N(Y - Z))
        yield f"{name} reverse", True, le(Abs(N(X) - N(Y)), N(X - Y))
        yield f"{name} product", True, le(N(X * W), N(X) * N(W))
        yield f"{name} multiple", True, equal(N(a * X), Abs(a) * N(X))
        yield f"{name} transpose", True, equal(N(X.T), N(X))
        yield (
            f"{name} convexity",
            True,
            le(N(t * X + (1 - t) * Y), t * N(X) + (1 - t) * N(Y)),
            le(t, 1),
        )
        yield f"{name} rotation", True, equal(N(R * X * P), N(X)), orthogonal(R, P)
        yield f"{name} kronecker", True, equal(N(kron(X, W)), N(X) * N(W))
        yield f"{name} hadamard", True, le(N(had(X, Y)), N(X) * N(Y))
        yield f"{name} difference", False, le(N(X - Y), N(X) - N(Y))
    yield "squared triangle", True, le(norm(u + v) ** 2, 2 * norm(u) ** 2 + 2 * norm(v) ** 2)
    yield "squared triangle without 2", False, le(norm(u + v) ** 2, norm(u) ** 2 + norm(v) ** 2)
    yield (
        "peter and paul",
        True,
        le(norm(u + v) ** 2, (1 + t) * norm(u) ** 2 + (1 + 1 / t) * norm(v) ** 2),
    )
    yield (
        "three vectors",
        True,
        le(norm(u + v + w) ** 2, 3 * (norm(u) ** 2 + norm(v) ** 2 + norm(w) ** 2)),
    )
    yield (
        "roots of traces",
        True,
        le(sqrt(tr((X + Y).T * (X + Y))), sqrt(tr(X.T * X)) + sqrt(tr(Y.T * Y))),
    )


def products():
    yield "operator norm", True, le(norm(X * u), norm2(X) * norm(u))
    yield "three factors", True, le(norm(X * A * W), norm2(X) * norm(A) * norm2(W))
    yield "two spectral factors", False, le(norm(X * W), norm2(X) * norm2(W))
    yield "in traces", True, le(tr((A * B).T * A * B), tr(A.T * A) * tr(B.T * B))
    yield "cube", True, le(norm2(A**3), norm2(A) ** 3)
    yield "commutator", True, le(norm(A * B - B * A), 2 * norm(A) * norm2(B))
    yield (
        "two products",
        True,
        le(norm(A * B - C * E), norm2(A) * norm(B - E) + norm(A - C) * norm2(E)),
    )
    yield "common factor", True, le(norm(A * u - A * v), norm2(A) * norm(u - v))
    yield "spectral below", True, le(norm2(X), norm(X))
    yield "spectral above", False, le(norm(X), norm2(X))
    yield "equivalence", True, le(norm(X), sqrt(n) * norm2(X))
    yield "gram", True, equal(norm2(X.T * X), norm2(X * X.T))
    yield "gram square", True, equal(norm2(X.T * X), norm2(X) ** 2)
    yield "square", False, equal(norm2(A * A), norm2(A) ** 2)
    yield "rank one", True, equal(norm2(u * y.T), norm(u) * norm(y))
    yield "stacked columns", True, equal(norm2(vec(X)), norm(X))
    yield "stack", True, le(norm(BlockMatrix([[X], [A]])), norm(X) + norm(A))
    yield "block", True, le(norm2(B), norm2(BlockMatrix([[A, B], [C, E]])))
    yield (
        "block diagonal",
        True,
        le(norm2(BlockMatrix([[A, O], [O, B]])), 1),
        le(norm2(A), 1),
        le(norm2(B), 1),
    )
    yield "projection", True, le(norm(P * u), norm(u)), symmetric(P), idempotent(P)
    yield "oblique projection", False, le(norm(P * u), norm(u)), idempotent(P)
    yield "hat matrix", True, le(norm(X * inv(X.T * X) * X.T * y), norm(y))
    yield "bessel", True, le(norm(W.T * u), norm(u)), equal(W.T * W, Identity(k))


def inner_products():
    yield "cauchy-schwarz", True, le(Abs(tr(u.T * v)), norm(u) * norm(v))
    yield "cauchy-schwarz squared", True, le((u.T * v) ** 2, u.T * u * v.T * v)
    yield "cauchy-schwarz in traces", True, le(tr(X.T * Y) ** 2, tr(X.T * X) * tr(Y.T * Y))
    yield "with a difference", True, le(u.T * (v - w), norm(u) * norm(v - w))
    yield "trace of a product", True, le(Abs(tr(A * B)), norm(A) * norm(B))
    yield "trace of a square", True, le(tr(A * A), tr(A.T * A))
    yield "trace", True, le(tr(A) ** 2, n * tr(A.T * A))
    yield "sum of entries", True, le(OneMatrix(1, n) * u, sqrt(n) * norm(u))
    yield "polarised", True, le(2 * u.T * v, u.T * u + v.T * v)
    yield "young for vectors", True, le(u.T * v, t * norm(u) ** 2 / 2 + norm(v) ** 2 / (2 * t))
    yield "quadratic form", True, le(Abs(tr(x.T * A * x)), norm2(A) * norm(x) ** 2)
    yield "bilinear form", True, le(y.T * X * u, norm2(X) * norm(u) * norm(y))
    yield "unit vector", True, le(x.T * A * x, norm2(A)), equal(x.T * x, 1)
    yield "one entry", True, le(A[0, 0], norm2(A))
    yield "weighted", True, le((u.T * S * v) ** 2, u.T * S * u * v.T * S * v), psd(S)
    yield (
        "weighted, indefinite",
        False,
        le((u.T * S * v) ** 2, u.T * S * u * v.T * S * v),
        symmetric(S),
    )
    yield "dual norms", True, le((u.T * v) ** 2, u.T * S * u * v.T * inv(S) * v), pd(S)
    yield "trace against a semidefinite", True, le(tr(A * S), norm2(A) * tr(S)), psd(S)
    yield "trace against any", False, le(tr(A * S), norm2(A) * tr(S))
    yield "two semidefinite", True, le(tr(S * P), tr(S) * tr(P)), psd(S, P)
    yield "least squares", True, le(norm(X * inv(X.T * X) * X.T * y - y) ** 2, norm(X * u - y) ** 2)
    yield "least value", True, le(-v.T * inv(S) * v / 2, x.T * S * x / 2 - v.T * x), pd(S)


def semidefinite_order():
    yield "cross terms", True, psd(X.T * X + Y.T * Y - X.T * Y - Y.T * X)
    yield "with its inverse", True, psd(S + inv(S) - 2 * I), pd(S)
    yield "transitive", True, psd(A - C), psd(A - B, B - C)
    yield "congruent", True, psd(W.T * A * W - W.T * B * W), psd(A - B)
    yield "inverses", True, psd(inv(B) - inv(A)), pd(B), psd(A - B)
    yield "squares", False, psd(A * A - B * B), psd(B, A - B)
    yield "traces", True, le(tr(B), tr(A)), psd(A - B)
    yield "forms", True, le(x.T * B * x, x.T * A * x), psd(A - B)
    yield "norms", True, le(norm2(B), norm2(A)), psd(B, A - B)
    yield "norms without a sign", False, le(norm2(B), norm2(A)), symmetric(B), psd(A - B)
    yield "determinants", True, le(det(B), det(A)), psd(B, A - B)
    yield "below the norm", True, psd(norm2(S) * I - S), symmetric(S)
    yield "contraction", True, psd(I - A.T * A), le(norm2(A), 1)
    yield "contraction, conversely", True, le(norm2(A), 1), psd(I - A.T * A)
    yield "projector", True, psd(I - P), symmetric(P), idempotent(P)
    yield "shift", True, equal(norm2(t * I + S), t + norm2(S)), psd(S)
    yield "ridge", True, le(norm2(inv(X.T * X + t * I)), 1 / t)
    yield "norm below trace", True, le(norm2(S), tr(S)), psd(S)


def perturbations():
    yield "condition number", True, le(1, condition_number(A))
    yield "from below", True, le(norm(x) / norm2(inv(A)), norm(A * x))
    yield (
        "two inverses",
        True,
        le(norm2(inv(A) - inv(B)), norm2(inv(A)) * norm2(inv(B)) * norm2(A - B)),
    )
    yield "neumann", True, le(norm2(inv(I - A)), 1 / (1 - norm2(A))), less(norm2(A), 1)
    yield "neumann, too large", False, le(norm2(inv(I - A)), 1 / (1 - norm2(A)))
    yield "near the identity", True, invertible(I + A), less(norm2(A), 1)
    yield (
        "banach",
        True,
        le(norm2(inv(A + E)), norm2(inv(A)) / (1 - norm2(inv(A)) * norm2(E))),
        less(norm2(inv(A)) * norm2(E), 1),
    )
    yield (
        "relative error",
        True,
        le(norm(u) / norm(x), condition_number(A) * norm(w) / norm(v)),
        equal(A * x, v),
        equal(A * u, w),
    )
    yield (
        "fixed point",
        True,
        le(norm(x), norm(v) / (1 - t)),
        equal(x, A * x + v),
        le(norm2(A), t),
        less(t, 1),
    )
    yield (
        "one fixed point",
        True,
        equal(u, v),
        equal(u, A * u + w),
        equal(v, A * v + w),
        less(norm2(A), 1),
    )


def slopes():
    yield "lipschitz", True, le(norm(F(X) - F(Y)), t * norm(X - Y)), slope_between(F, -t, t)
    yield (
        "lipschitz, one side",
        False,
        le(norm(F(X) - F(Y)), norm(X - Y) / 2),
        slope_between(F, -1, 0.5),
    )
    yield (
        "layer",
        True,
        le(norm(F(X * u + y) - F(X * v + y)), norm2(X) * norm(u - v)),
        slope_between(F, 0, 1),
    )
    yield "damping", True, le(norm(had(F.slope(X), Y)), 2 * norm(Y)), slope_between(F, -2, 1)
    yield (
        "growth",
        True,
        le(norm(F(u)), norm(u) + norm(F(ZeroMatrix(n, 1)))),
        slope_between(F, 0, 1),
    )


TOPICS = scalars, triangles, products, inner_products, semidefinite_order, perturbations, slopes
INEQUALITIES = [case for topic in TOPICS for case in topic()]
