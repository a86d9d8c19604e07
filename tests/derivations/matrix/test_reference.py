import pytest
import sympy as sp

from derivations.matrix.reference import OutsideDomainError, Reference, precise


def test_a_matrix_with_a_zero_column_is_singular():
    A = sp.MatrixSymbol("A", 2, 2)
    at = Reference({A: precise([[0, 1], [0, 2]])})
    assert at(sp.Determinant(A)) == 0
    with pytest.raises(OutsideDomainError):
        at(sp.Inverse(A))
