"""Claims on ranks, roots and eigenvalues, model-labelled: (name, true?, claim, *hypotheses)."""

from sympy import (
    Abs,
    BlockMatrix,
    DiagMatrix,
    Identity,
    MatrixSymbol,
    Min,
    OneMatrix,
    Rational,
    log,
    sqrt,
    symbols,
)
from sympy import Determinant as det
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from derivations import condition_number, eig_max, eig_min, norm, pinv, rank, sqrtm
from derivations import nuclear_norm as nuc
from derivations import spectral_norm as norm2
from verify import at_most as le
from verify import equal, idempotent, invertible, less, orthogonal, symmetric
from verify import positive_definite as pd
from verify import positive_semidefinite as psd

n, m, k, p = symbols("n m k p", integer=True, positive=True)
c, lam, nu = symbols("c lam nu", real=True)
mu, L, eta = symbols("mu L eta", positive=True)
A, B, C, U = (MatrixSymbol(name, n, n) for name in "ABCU")
X, Y = (MatrixSymbol(name, m, n) for name in "XY")
x, y, v, d = (MatrixSymbol(name, n, 1) for name in "xyvd")
Z, W, V = MatrixSymbol("Z", n, k), MatrixSymbol("W", k, p), MatrixSymbol("V", m, m)
Q, b = MatrixSymbol("Q", m, n), MatrixSymbol("b", m, 1)
I, Im, Ik, D = Identity(n), Identity(m), Identity(k), DiagMatrix(d)
nonzero = less(0, norm(v))
svd = equal(X, Q * D * U.T), equal(Q.T * Q, I), orthogonal(U)
diagonalised = equal(A, U * D * U.T), orthogonal(U)


def dot(u, w):
    return tr(u.T * w)


# fmt: off
FIRST = [
    ("pinv twice", True, equal(pinv(pinv(X)), X)),
    ("pinv of a multiple", True, equal(pinv(mu * X), pinv(X) / mu)),
    ("pinv by the outer Gram", True, equal(pinv(X), X.T * pinv(X * X.T))),
    ("pinv of Gram", True, equal(pinv(X.T * X), pinv(X) * pinv(X.T))),
    ("right inverse", True, equal(X * pinv(X), Im), equal(rank(X), m)),
    ("pinv at full row rank", True, equal(pinv(X), X.T * inv(X * X.T)), equal(rank(X), m)),
    ("pinv of a projector", True, equal(pinv(A), A), symmetric(A), idempotent(A)),
    ("pinv of an isometry", True, equal(pinv(Q), Q.T), equal(Q.T * Q, I)),
    ("full rank factorisation", True, equal(pinv(X * Z), pinv(Z) * pinv(X)),
     equal(rank(X), n), equal(rank(Z), n)),
    ("least norm", True, le(norm(pinv(X) * b), norm(x)), equal(X * x, b)),
    ("general solution", True, equal(X * (pinv(X) * b + (I - pinv(X) * X) * y), b), equal(X * x, b)),
    ("projection shortens", True, le(norm(X * pinv(X) * b), norm(b))),
    ("symmetric commutes with pinv", True, equal(A * pinv(A), pinv(A) * A), symmetric(A)),
    ("residual degrees of freedom", True, equal(tr(Im - X * pinv(X)), m - rank(X))),
    ("rank and nullity", True, equal(rank(X) + rank(I - pinv(X) * X), n)),
    ("Sylvester", True, le(rank(X) + rank(Z) - n, rank(X * Z))),
    ("Frobenius", True, le(rank(X * Z) + rank(Z * W), rank(Z) + rank(X * Z * W))),
    ("rank under equivalence", True, equal(rank(V * X * A), rank(X)), invertible(V, A)),
    ("zero product", True, le(rank(X) + rank(Z), n), equal(X * Z, 0)),
    ("rank of a difference", True, le(Abs(rank(X) - rank(Y)), rank(X - Y))),
    ("rank of an outer product", True, le(rank(b * x.T), 1)),
    ("rank of an idempotent", True, equal(rank(A) + rank(I - A), n), idempotent(A)),
    ("rank of two blocks", True, le(rank(BlockMatrix([[X, Y]])), rank(X) + rank(Y))),
    ("rank of Kronecker", True, equal(rank(kron(X, Z)), rank(X) * rank(Z))),
    ("full rank is invertible", True, invertible(A), equal(rank(A), n)),
    ("Gram is definite", True, pd(X.T * X), equal(rank(X), n)),
    ("pinv of a sum", False, equal(pinv(X + Y), pinv(X) + pinv(Y))),
    ("pinv of a square", False, equal(pinv(A * A), pinv(A) * pinv(A))),
    ("pinv solves all", False, equal(X * pinv(X) * b, b), equal(rank(X), n)),
    ("pinv under similarity", False, equal(pinv(B * A * inv(B)), B * pinv(A) * inv(B))),
    ("rank of a square", False, equal(rank(A * A), rank(A))),
    ("rank of product is the minimum", False, equal(rank(X * Z), Min(rank(X), rank(Z)))),
    ("rank grows in sums", False, le(rank(X), rank(X + Y))),
    ("rank of any multiple", False, equal(rank(c * X), rank(X))),
    ("Weyl above", True, le(eig_max(A + B), eig_max(A) + eig_max(B)), symmetric(A, B)),
    ("Weyl perturbation", True, le(Abs(eig_max(A) - eig_max(B)), norm2(A - B)), symmetric(A, B)),
    ("Rayleigh quotient", True, le(eig_min(A), dot(v, A * v) / dot(v, v)), symmetric(A), nonzero),
    ("shift", True, equal(eig_min(A + c * I), eig_min(A) + c), symmetric(A)),
    ("ridge lifts the spectrum", True, le(mu, eig_min(X.T * X + mu * I))),
    ("monotone eigenvalue", True, le(eig_min(A), eig_min(B)), symmetric(A, B), psd(B - A)),
    ("condition number", True, equal(condition_number(A), eig_max(A) / eig_min(A)), pd(A)),
    ("definite by eigenvalue", True, pd(A), symmetric(A), less(0, eig_min(A))),
    ("gradient step contracts", True, le(norm2(I - A / L), 1 - mu / L),
     symmetric(A), le(mu, eig_min(A)), le(eig_max(A), L)),
    ("least singular value", True, le(eig_min(X.T * X) * norm(x)**2, norm(X * x)**2)),
    ("congruence", True, le(eig_max(Z.T * A * Z), eig_max(A) * norm2(Z)**2), psd(A)),
    ("eigenvalue in range", True, le(lam, eig_max(A)), symmetric(A), equal(A * v, lam * v), nonzero),
    ("eigenvectors are orthogonal", True, equal(dot(x, y), 0),
     symmetric(A), equal(A * x, lam * x), equal(A * y, nu * y), less(lam, nu)),
    ("eigenvalue of the inverse", True, equal(inv(A) * v, v / mu), equal(A * v, mu * v)),
    ("eigenvalue of a power", True, equal(A**k * v, lam**k * v), equal(A * v, lam * v)),
    ("characteristic root", True, equal(det(A - lam * I), 0), equal(A * v, lam * v), nonzero),
    ("eigenvalue below the norm", True, le(Abs(lam), norm2(A)), equal(A * v, lam * v), nonzero),
    ("trace is the sum", True, equal(tr(A), dot(OneMatrix(n, 1), d)), *diagonalised),
    ("root by eigenvalues", True, equal(sqrtm(A), U * sqrtm(D) * U.T), *diagonalised, psd(D)),
    ("pinv by SVD", True, equal(pinv(X), U * inv(D) * Q.T), *svd),
    ("nuclear by SVD", True, equal(nuc(X), tr(D)), *svd, le(0, d)),
    ("root commutes", True, equal(sqrtm(A) * B, B * sqrtm(A)), psd(A), equal(A * B, B * A)),
    ("determinant of the root", True, equal(det(sqrtm(A)), sqrt(det(A))), psd(A)),
    ("polar factor", True, equal((X * inv(sqrtm(X.T * X))).T * X * inv(sqrtm(X.T * X)), I)),
    ("Mahalanobis", True, equal(norm(A**Rational(-1, 2) * x)**2, dot(x, inv(A) * x)), pd(A)),
    ("nuclear triangle", True, le(nuc(X + Y), nuc(X) + nuc(Y))),
    ("nuclear by rank", True, le(nuc(X), sqrt(rank(X)) * norm(X))),
    ("spectral below nuclear", True, le(norm2(X), nuc(X))),
    ("nuclear is invariant", True, equal(nuc(V * X * U), nuc(X)), orthogonal(U, V)),
    ("nuclear of rank one", True, equal(nuc(b * x.T), norm(b) * norm(x))),
    ("determinant grows", True, less(det(A), det(A + B)), pd(A, B)),
    ("log determinant grows", True, less(log(det(A)), log(det(A + B))), pd(A, B)),
    ("eigenvalues add", False, equal(eig_max(A + B), eig_max(A) + eig_max(B)), pd(A, B)),
    ("scale of any sign", False, equal(eig_max(c * A), c * eig_max(A)), symmetric(A)),
    ("eigenvalue of any square", False, equal(eig_max(A * A), eig_max(A)**2), symmetric(A)),
    ("trace bound without a sign", False, le(tr(A * B), eig_max(A) * tr(B)), symmetric(A, B)),
    ("inverse keeps the end", False, equal(eig_max(inv(A)), 1 / eig_max(A)), pd(A)),
    ("both Grams", False, equal(eig_min(X.T * X), eig_min(X * X.T))),
    ("root of a sum", False, equal(sqrtm(A + B), sqrtm(A) + sqrtm(B)), psd(A, B)),
    ("root is subadditive", False, psd(sqrtm(A) + sqrtm(B) - sqrtm(A + B)), psd(A, B)),
    ("trace of the root", False, equal(tr(sqrtm(A)), sqrt(tr(A))), pd(A)),
    ("nuclear is the trace", False, equal(nuc(A), Abs(tr(A))), symmetric(A)),
    ("nuclear by spectral norms", False, le(nuc(X * Z), norm2(X) * norm(Z))),
    ("orthogonal for one eigenvalue", False, equal(dot(x, y), 0),
     symmetric(A), equal(A * x, lam * x), equal(A * y, nu * y)),
    ("signed singular values", False, equal(nuc(X), tr(D)), *svd),
    ("strict with semidefinite", False, less(det(A), det(A + B)), pd(A), psd(B)),
]
