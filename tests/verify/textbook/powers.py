"""Powers with a symbolic exponent, nilpotent matrices, and diagonal scalings."""

from sympy import BlockMatrix, DiagMatrix, HadamardProduct, exp, log
from sympy import Determinant as det
from sympy import KroneckerProduct as kron
from sympy import Trace as tr

from tests.verify.textbook.symbols import A, B, I, Im, M, Omn, U, V, c, k, one, t, u, v
from verify import equal, idempotent, less


def closed_forms():
    shifted = (c * I + t * A) ** k
    yield "idempotent", True, shifted, (I - A) * c**k + A * (c + t) ** k, idempotent(A)
    yield "idempotent, no shift", False, shifted, I * c**k + A * t**k, idempotent(A)
    halves = ((I + A) * (c + t) ** k + (I - A) * (c - t) ** k) / 2
    yield "involution", True, shifted, halves, equal(A * A, I)
    yield "square zero", True, (I + t * A) ** k, I + k * t * A, equal(A * A, 0)
    yield "cube zero", False, (I + t * A) ** k, I + k * t * A, equal(A**3, 0)
    shear = BlockMatrix([[I, U], [Omn, Im]])
    yield "shear", True, shear**k, BlockMatrix([[I, k * U], [Omn, Im]])
    yield "kronecker", True, kron(A, M) ** k, kron(A**k, M**k)
    yield "commuting", True, (A * B) ** k, A**k * B**k, equal(A * B, B * A)
    yield "not commuting", False, (A * B) ** k, A**k * B**k
    yield "trace", True, tr((U * V) ** k), tr((V * U) ** k)


def nilpotent():
    yield "trace", True, tr(A), 0, equal(A * A, 0)
    yield "determinant", True, det(A), 0, equal(A**3, 0)
    yield "shifted determinant", True, det(I + A), 1, equal(A**k, 0)
    yield "not zero", False, A, 0, equal(A * A, 0)


def scalings():
    logarithms = tr(one.T * u.applyfunc(log))
    yield "log determinant", True, log(det(DiagMatrix(u))), logarithms, less(0, u)
    yield "log variances", True, det(DiagMatrix(u.applyfunc(exp))), exp(tr(one.T * u))
    yield "not the sum", False, det(DiagMatrix(u)), tr(one.T * u), less(0, u)
    ratios = tr(u.applyfunc(lambda s: 1 / s).T * v)
    yield "ratios", True, tr(DiagMatrix(u).I * DiagMatrix(v)), ratios
    scaled = det(A) * det(DiagMatrix(u)) * det(DiagMatrix(v))
    yield "hadamard determinant", True, det(HadamardProduct(A, u * v.T)), scaled


FAMILIES = closed_forms, nilpotent, scalings
