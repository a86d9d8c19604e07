"""Arithmetic on matrices that are exact where they can be, and Arb balls otherwise.

A comparison of balls is True only if it holds for all their points, so `not x > 0` does not
mean `x <= 0`.
"""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq, fmpq_mat

from verify.witness.errors import Undefined, Undetermined

# An fmpq or an arb; an fmpq_mat or an arb_mat. Flint's stubs lack the mixed operations.
Number: TypeAlias = Any
Matrix: TypeAlias = Any

MAX_BITS = 10_000


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def is_exact(M: Matrix) -> bool:
    return isinstance(M, fmpq_mat)


def shape(M: Matrix) -> tuple[int, int]:
    return M.nrows(), M.ncols()


def matrix(rows: int, cols: int, entries: Sequence[Number]) -> Matrix:
    """From entries listed row by row."""
    if not any(isinstance(x, arb) for x in entries):
        return fmpq_mat(rows, cols, entries)
    return settled(arb_mat(rows, cols, entries))


def scalar(x: Number) -> Matrix:
    return matrix(1, 1, [x])


def settled(M: Matrix) -> Matrix:
    """Balls of radius zero as exact numbers again. Raises if a ball is unbounded."""
    if is_exact(M):
        return M
    entries = M.entries()
    if not all(x.is_finite() for x in entries):
        raise Undetermined("a value is too large to enclose")
    if all(x.is_exact() and abs(x.man_exp()[1]) < MAX_BITS for x in entries):
        return fmpq_mat(*shape(M), [x.fmpq() for x in entries])
    return M


def tamed(M: Matrix) -> Matrix:
    """Exact numbers that have grown too long go on as balls."""
    if is_exact(M) and any(x.height_bits() > MAX_BITS for x in M.entries()):
        return arb_mat(M)
    return M


def fit_to_eliminate(M: Matrix) -> Matrix:
    """As balls, if its determinant and inverse would be too long to work out exactly."""
    if not is_exact(M) or M.nrows() <= 4:
        return M
    numerators, denominator = M.numer_denom()
    longest = max(x.bit_length() for x in [denominator, *numerators.entries()])
    return arb_mat(M) if longest * M.nrows() > 3 * MAX_BITS else M


def diagonal(entries: Sequence[Number]) -> Matrix:
    n = len(entries)
    spread: list[Number] = [0] * (n * n)
    spread[:: n + 1] = entries
    return matrix(n, n, spread)


def slot(n: int, offset: int, width: int) -> fmpq_mat:
    """Those columns of the identity."""
    if not 0 <= offset <= n - width:
        raise Undefined(f"an index lies outside 0 to {n - 1}")
    M = fmpq_mat(n, width)
    for j in range(width):
        M[offset + j, j] = 1
    return M


def identity(n: int) -> fmpq_mat:
    return slot(n, 0, n)


def basis(rows: int, cols: int, places: Iterable[int]) -> Iterable[fmpq_mat]:
    """The matrices with a single 1, at each of the places, which count row by row."""
    for place in places:
        M = fmpq_mat(rows, cols)
        M[divmod(place, cols)] = 1
        yield M


def scale(x: Number, M: Matrix) -> Matrix:
    return (arb_mat(M) if isinstance(x, arb) and is_exact(M) else M) * x


def times(left: Matrix, right: Matrix) -> Matrix:
    if left.ncols() == right.nrows():
        return left * right
    return scale(left[0, 0], right) if shape(left) == (1, 1) else scale(right[0, 0], left)


def entrywise(function: Callable[..., Number], *matrices: Matrix) -> Matrix:
    values = list(map(function, *(M.entries() for M in matrices)))
    return matrix(*shape(matrices[0]), values)


def trace(M: Matrix) -> Number:
    return sum(M[i, i] for i in range(M.nrows()))


def squared_norm(M: Matrix) -> Number:
    return sum(x * x for x in M.entries())


def inverse(M: Matrix) -> Matrix:
    M = fit_to_eliminate(M)
    try:
        return tamed(M.inv())
    except ZeroDivisionError:
        if is_exact(M):
            raise Undefined("a singular matrix is inverted") from None
        raise Undetermined("an inverted matrix may be singular") from None


def power(M: Matrix, exponent: int) -> Matrix:
    if exponent < 0:
        return power(inverse(M), -exponent)
    result = identity(M.nrows())
    for bit in f"{exponent:b}":
        result = tamed(result * result * M if bit == "1" else result * result)
    return result


def kron(left: Matrix, right: Matrix) -> Matrix:
    upper, lower = left.tolist(), right.tolist()
    entries = [x * y for xs in upper for ys in lower for x in xs for y in ys]
    return matrix(len(upper) * len(lower), left.ncols() * right.ncols(), entries)


def block(width: int, blocks: Sequence[Matrix]) -> Matrix:
    rows: list[list[Number]] = []
    for start in range(0, len(blocks), width):
        band = [M.tolist() for M in blocks[start : start + width]]
        rows += [[x for piece in pieces for x in piece] for pieces in zip(*band, strict=True)]
    return matrix(len(rows), len(rows[0]), [x for row in rows for x in row])


def unvec(M: Matrix, rows: int, cols: int) -> Matrix:
    """Refill a matrix of that shape, column by column."""
    return matrix(cols, rows, M.transpose().entries()).transpose()


def root(x: Number) -> Number:
    """The square root of a number that is known not to be negative."""
    if isinstance(x, arb):
        return x.nonnegative_part().sqrt()
    return x.sqrt() if x.p.is_square() and x.q.is_square() else arb(x).sqrt()


def elementary(name: str, x: Number) -> Number:
    """One of the statement language's functions."""
    match name:
        case "sqrt":
            _require(name, inside=x >= 0, outside=x < 0)
            return root(x)
        case "log":
            _require(name, inside=x > 0, outside=x <= 0)
        case "reciprocal":
            _require(name, inside=x != 0, outside=x == 0)
            return 1 / x
        case "abs":
            return abs(x)
    return getattr(arb(x), name)()


def _require(function: str, inside: bool, outside: bool) -> None:
    if outside:
        raise Undefined(f"{function} is taken outside its domain")
    if not inside:
        raise Undetermined(f"{function} may be taken outside its domain")


def to_floats(M: Matrix) -> np.ndarray:
    """Approximately. Floats only ever guide a rigorous test."""
    floats = np.array(list(map(float, arb_mat(M).entries()))).reshape(shape(M))
    if not np.isfinite(floats).all():
        raise Undetermined("a value is too large to approximate")
    return floats


def from_floats(array: np.ndarray) -> arb_mat:
    return arb_mat(array.tolist())
