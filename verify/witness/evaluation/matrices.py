"""Arithmetic on matrices that are exact where they can be, and Arb balls otherwise.

A comparison of balls is True only if it holds for all their points, so `not x > 0` does not
mean `x <= 0`.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from math import factorial, prod
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, arb_series, ctx, fmpq, fmpq_mat

from verify.threads import LOCK
from verify.witness.errors import Undefined, Undetermined

# An fmpq or an arb; an fmpq_mat or an arb_mat. Flint's stubs lack the mixed operations.
Number: TypeAlias = Any
Matrix: TypeAlias = Any

MAX_BITS = 10_000


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Compute balls with this many bits. The setting is the whole process's, hence the lock."""
    with LOCK, ctx.workprec(bits):
        yield


def rational(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def is_exact(M: Matrix) -> bool:
    return isinstance(M, fmpq_mat)


def shape(M: Matrix) -> tuple[int, int]:
    return M.nrows(), M.ncols()


def matrix(rows: int, cols: int, entries: Sequence[Number]) -> Matrix:
    """The matrix with these entries, listed row by row."""
    if not any(isinstance(x, arb) for x in entries):
        return fmpq_mat(rows, cols, entries)
    return checked(arb_mat(rows, cols, entries))


def scalar(x: Number) -> Matrix:
    return matrix(1, 1, [x])


def pi() -> Matrix:
    return scalar(arb.pi())


def zeros(rows: int, cols: int) -> Matrix:
    return fmpq_mat(rows, cols)


def ones(rows: int, cols: int) -> Matrix:
    return fmpq_mat(rows, cols, [1] * (rows * cols))


def checked(M: Matrix) -> Matrix:
    """The same matrix, exact if every radius is zero. Raises if a ball is unbounded."""
    if is_exact(M):
        return M
    entries = M.entries()
    if not all(x.is_finite() for x in entries):
        raise Undetermined("a value is too large to enclose")
    if all(x.is_exact() and abs(x.man_exp()[1]) < MAX_BITS for x in entries):
        return fmpq_mat(*shape(M), [x.fmpq() for x in entries])
    return M


def length_capped(M: Matrix) -> Matrix:
    """The same matrix, as balls if its exact entries have grown too long."""
    if is_exact(M) and any(x.height_bits() > MAX_BITS for x in M.entries()):
        return arb_mat(M)
    return M


def fit_to_eliminate(M: Matrix) -> Matrix:
    """The same matrix, as balls if its exact determinant and inverse would be too long."""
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
    """The `width` columns of the identity of size n that start at `offset`."""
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


def hadamard(A: Matrix, B: Matrix) -> Matrix:
    return entrywise(operator.mul, A, B)


def inner(A: Matrix, B: Matrix) -> Number:
    return sum(map(operator.mul, A.entries(), B.entries()))


def det(M: Matrix) -> Matrix:
    return length_capped(scalar(fit_to_eliminate(M).det()))


def is_invertible(M: Matrix) -> bool | None:
    if is_exact(M := fit_to_eliminate(M)):
        return M.rank() == M.nrows()
    return True if (x := M.det()) != 0 else False if x == 0 else None


def spanning_columns(M: Matrix) -> Matrix:
    """The columns of the identity that pick a basis from the columns of M."""
    exact = is_exact(M := fit_to_eliminate(M))
    echelon, rank = (
        M if exact else fmpq_mat(*shape(M), [x.mid().fmpq() for x in M.entries()])
    ).rref()
    picks = [next(j for j, x in enumerate(row) if x) for row in echelon.tolist()[:rank]]
    E = fmpq_mat(M.ncols(), rank, [int(j == k) for j in range(M.ncols()) for k in picks])
    if not (exact or (rank == min(shape(M)) and is_invertible((M * E).transpose() * (M * E)))):
        raise Undetermined("balls show a rank only where it is full")
    return E


def is_integer(M: Matrix) -> bool | None:
    return M[0, 0].q == 1 if is_exact(M) else None if M[0, 0].contains_integer() else False


def inverse(M: Matrix) -> Matrix:
    M = fit_to_eliminate(M)
    try:
        return length_capped(M.inv())
    except ZeroDivisionError:
        if is_exact(M):
            raise Undefined("a singular matrix is inverted") from None
        raise Undetermined("an inverted matrix may be singular") from None


def power(M: Matrix, exponent: int) -> Matrix:
    if exponent < 0:
        return power(inverse(M), -exponent)
    result = identity(M.nrows())
    for bit in f"{exponent:b}":
        result = length_capped(result * result * M if bit == "1" else result * result)
    return result


def expm(M: Matrix) -> Matrix:
    """The matrix exponential, which is exact for a nilpotent matrix, whose series ends."""
    n = M.nrows()
    if not is_exact(M) or any(M.charpoly().coeffs()[:-1]):
        return checked(arb_mat(M).exp())
    total = identity(n)
    for k in range(n - 1, 0, -1):
        total = identity(n) + length_capped(M * total) * fmpq(1, k)
    return total


def block(width: int, *blocks: Matrix) -> Matrix:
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


def sign(x: Number) -> int:
    """The sign of a number that must not be 0, because a function has a joint or pole there."""
    if not (x > 0 or x < 0):
        raise (Undefined if x == 0 else Undetermined)("a function is taken where it may not exist")
    return 1 if x > 0 else -1


def monomial(exponent: Fraction | int, order: int, x: Number) -> Number:
    """A derivative of x^exponent, for the exponent -1 or 1/2."""
    if order or exponent < 0:
        sign(x)
    if exponent > 0 and not x >= 0:
        raise (Undefined if x < 0 else Undetermined)("sqrt is taken where it may not exist")
    value = root(x) if exponent > 0 else 1 / x
    return value * rational(prod(exponent - k for k in range(order))) / x**order if order else value


def analytic(name: str, on_series: Any, order: int, x: Number) -> Number:
    """A derivative of one of Arb's functions, read from its power series in balls."""
    if order == 0:
        return getattr(arb(x), name)()
    if order + 2 > ctx.cap:
        raise Undetermined(f"a derivative of {name} has too high an order")
    try:
        series = on_series(arb_series([x, 1], prec=order + 2))
    except (ValueError, ZeroDivisionError):
        raise Undetermined(f"{name} may have no derivative here") from None
    return series[order] * factorial(order)


def to_floats(M: Matrix) -> np.ndarray:
    """The matrix in floating point, which only ever guides a rigorous test."""
    floats = np.array(list(map(float, arb_mat(M).entries()))).reshape(shape(M))
    if not np.isfinite(floats).all():
        raise Undetermined("a value is too large to approximate")
    return floats


def from_floats(array: np.ndarray) -> arb_mat:
    return arb_mat(array.tolist())
