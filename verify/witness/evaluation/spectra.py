"""Spectral norms and definiteness, exactly or by rigorous enclosure."""

import numpy as np
from flint import arb, arb_mat

from verify.witness.errors import Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.matrices import Matrix, Number

MAX_EXACT_ORDER = 16


def squared_spectral_norm(M: Matrix) -> Number:
    gram = M.transpose() * M if M.ncols() <= M.nrows() else M * M.transpose()
    if gram.nrows() == 1:
        return gram[0, 0]
    if mat.is_exact(mat.fit_to_eliminate(gram)) and gram.nrows() <= MAX_EXACT_ORDER:
        return _largest_root(gram)
    return _enclose_largest_eigenvalue(arb_mat(gram))


def _largest_root(gram: Matrix) -> Number:
    polynomial = gram.charpoly()
    for candidate, _ in polynomial.roots():
        if is_semidefinite(mat.identity(gram.nrows()) * candidate - gram):
            return candidate
    first, *others = (value.real for value, _ in polynomial.complex_roots())
    for value in others:
        first = first.max(value)
    return first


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
    """For a symmetric matrix, by the signs of the pivots in Gaussian elimination."""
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
