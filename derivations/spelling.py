"""Safe spellings of what SymPy would get wrong as it builds a formula."""

from sympy import Expr, MatrixExpr, sympify
from sympy.matrices.expressions.matexpr import MatrixElement


def entry(matrix: MatrixExpr, row: Expr | int, col: Expr | int) -> Expr:
    """`matrix[row, col]`, where a negative index counts from the end of the whole matrix.

    SymPy counts it within the first block of a block matrix, or from the start of a slice.
    """
    indices = zip(map(sympify, (row, col)), matrix.shape, strict=True)
    return MatrixElement(matrix, *(i + length if i.is_negative else i for i, length in indices))
