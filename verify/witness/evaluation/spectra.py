"""Extreme eigenvalues, semidefinite roots and definiteness, exactly or by rigorous enclosure."""

from fractions import Fraction

import numpy as np
from flint import arb, arb_mat

from verify.witness.errors import Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.matrices import Matrix, Number

MAX_EXACT_ORDER = 16
MAX_DENOMINATOR = 100_000


def squared_spectral_norm(M: Matrix) -> Number:
    gram = M.transpose() * M if M.ncols() <= M.nrows() else M * M.transpose()
    return largest_eigenvalue(gram, semidefinite=True)


def largest_eigenvalue(M: Matrix, semidefinite: bool = False) -> Number:
    """Of a matrix that is known to be symmetric. It is exact where it is rational."""
    if M.nrows() == 1:
        return M[0, 0]
    if mat.is_exact(mat.fit_to_eliminate(M)) and M.nrows() <= MAX_EXACT_ORDER:
        return _largest_root(M)
    if semidefinite:
        return _enclose_largest_eigenvalue(arb_mat(M))
    shift = 2 * _row_sum_bound(arb_mat(M))
    shifted = arb_mat(M) + mat.scale(shift, mat.identity(M.nrows()))
    return _enclose_largest_eigenvalue(shifted) - shift


def _largest_root(M: Matrix) -> Number:
    polynomial = M.charpoly()
    for candidate, _ in polynomial.roots():
        if is_semidefinite(mat.identity(M.nrows()) * candidate - M):
            return candidate
    first, *others = (value.real for value, _ in polynomial.complex_roots())
    for value in others:
        first = first.max(value)
    return first


def semidefinite_root(M: Matrix) -> Matrix:
    """Of a matrix that is known to be semidefinite. It is exact where its fractions are short."""
    n, exact = M.nrows(), mat.is_exact(mat.fit_to_eliminate(M))
    if n == 1:
        return mat.scalar(mat.root(M[0, 0]))
    if exact and M.rank() < n:
        C = M * mat.spanning_columns(M)
        onto_kernel = mat.identity(n) - C * (C.transpose() * C).inv() * C.transpose()
        return semidefinite_root(M + onto_kernel) - onto_kernel
    R = _approximate_root(M)
    if exact:
        near = (Fraction(x).limit_denominator(MAX_DENOMINATOR) for x in mat.to_floats(R).flat)
        guess = mat.matrix(n, n, list(map(mat.rational, near)))
        if guess * guess == M and is_semidefinite(guess):
            return guess
    # For a semidefinite R the error E has |E|^2 <= |M - R^2|, and eig_min(R) |E| <= |M - R^2|.
    # Neither needs a gap between eigenvalues.
    least = (-largest_eigenvalue(-R)).lower()
    if not least > 0:
        R -= mat.scale(least, mat.identity(n))
    residual = _row_sum_bound(arb_mat(M) - R * R)
    error = min(residual.sqrt().upper(), (residual / least).upper() if least > 0 else arb.pos_inf())
    return mat.entrywise(lambda x: x + arb(0, error), R)


def _approximate_root(M: Matrix) -> Matrix:
    """A symmetric point: the root in doubles, after three of Newton's steps if they are safe."""
    values, V = np.linalg.eigh(mat.to_floats(M))
    roots = np.sqrt(abs(values))
    R = mat.from_floats(V * roots @ V.T)
    for _ in range(3 if values[0] > 1e-12 * values[-1] else 0):
        residual = V.T @ mat.to_floats(arb_mat(M) - R * R) @ V
        R += mat.from_floats(V @ (residual / np.add.outer(roots, roots)) @ V.T)
    return ((R + R.transpose()) / 2).mid()


def _enclose_largest_eigenvalue(gram: Matrix) -> Number:
    """Rotate by approximate eigenvectors V, which leaves a nearly diagonal matrix.

    The eigenvalue is the largest x'(V'GV)x / x'(V'V)x. One x bounds that from below, and
    Gershgorin's discs bound it from above.
    """
    V = mat.from_floats(np.linalg.eigh(mat.to_floats(gram))[1])
    rotated, metric = V.transpose() * gram * V, V.transpose() * V
    last = gram.nrows() - 1
    shrinkage = 1 - _row_sum_bound(metric - mat.identity(last + 1))
    if not shrinkage > 0:
        raise Undetermined("the eigenvectors are inaccurate")
    return (rotated[last, last] / metric[last, last]).union(_row_sum_bound(rotated) / shrinkage)


def _row_sum_bound(M: Matrix) -> arb:
    return max(sum(map(abs, row), arb(0)).upper() for row in M.tolist())


def is_semidefinite(M: Matrix, strictly: bool = False) -> bool | None:
    """Whether a symmetric matrix is semidefinite, by the signs of its pivots."""
    n, M = M.nrows(), mat.fit_to_eliminate(M)
    for k in range(n):
        pivot, column = M[k, k], M * mat.slot(n, k, 1)
        if pivot > 0:
            M = M - mat.scale(1 / pivot, column * column.transpose())
        elif pivot < 0 or (strictly and pivot <= 0):
            return False
        elif not (mat.is_exact(M) and pivot == 0):
            return None
        elif any(column.entries()):
            return False
    return True
