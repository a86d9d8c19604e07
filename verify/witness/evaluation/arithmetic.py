"""The operations that operators compute their values with, on plain and on dual matrices.

A dual matrix carries its derivatives along with its value (forward mode). Nothing here reads the
language's table of derivatives, so an error there cannot make a counterexample.
"""

from collections.abc import Callable
from typing import NamedTuple

from verify.witness.errors import NotAnInstance, TooLarge
from verify.witness.evaluation import matrices, spectra
from verify.witness.evaluation.instance import MAX_ENTRIES
from verify.witness.evaluation.matrices import Matrix, Number

MAX_WORK = 60_000_000


class Work:
    """A budget in steps, each about the cost of one operation on a small number."""

    def __init__(self, steps: float = MAX_WORK) -> None:
        self.left = steps

    def spend(self, steps: float) -> None:
        self.left -= steps
        if self.left < 0:
            raise TooLarge("the evaluation is past its budget")


class Dual(NamedTuple):
    """A value, and its derivative in each direction. Both may be duals of a lower level."""

    level: int
    value: Matrix
    slopes: list[Matrix]


def primal(M: Matrix) -> Matrix:
    return primal(M.value) if type(M) is Dual else M


def _level(M: Matrix) -> int:
    return M.level if type(M) is Dual else 0


class Arithmetic:
    mat = matrices
    """The number type: the module that builds plain matrices and computes with them."""
    work: Work

    def linear(self, f: Callable[..., Matrix], *parts: Matrix) -> Matrix:
        """Apply a map of plain matrices that is linear in all of its arguments together."""
        if Dual not in map(type, parts):
            return f(*parts)
        level, _, directions = max(parts, key=_level)
        duals = [M if _level(M) == level else self._fixed(M, len(directions)) for M in parts]
        slopes = [self.linear(f, *row) for row in zip(*(M.slopes for M in duals), strict=True)]
        return Dual(level, self.linear(f, *(M.value for M in duals)), slopes)

    def _fixed(self, M: Matrix, directions: int) -> Dual:
        return Dual(0, M, [self.mat.zeros(*self.mat.shape(primal(M)))] * directions)

    def bilinear(self, f: Callable[..., Matrix], A: Matrix, B: Matrix) -> Matrix:
        """Apply a map of two plain matrices that is linear in each."""
        if type(A) is not Dual and type(B) is not Dual:
            return f(A, B)
        if _level(A) > _level(B):
            return _mapped(lambda M: self.bilinear(f, M, B), A)
        if _level(A) < _level(B):
            return _mapped(lambda M: self.bilinear(f, A, M), B)
        slopes = [
            self.plus(self.bilinear(f, dA, B.value), self.bilinear(f, A.value, dB))
            for dA, dB in zip(A.slopes, B.slopes, strict=True)
        ]
        return Dual(A.level, self.bilinear(f, A.value, B.value), slopes)

    def plus(self, A: Matrix, B: Matrix) -> Matrix:
        if _level(A) == _level(B):
            return self.linear(lambda A, B: A + B, A, B) if type(A) is Dual else A + B
        low, high = sorted((A, B), key=_level)
        return high._replace(value=self.plus(high.value, low))

    def times(self, A: Matrix, B: Matrix) -> Matrix:
        return self.bilinear(self._times, A, B)

    def _times(self, A: Matrix, B: Matrix) -> Matrix:
        rows, inner, cols = A.nrows(), A.ncols(), B.ncols()
        if rows * cols > MAX_ENTRIES:
            raise TooLarge(f"a product has more than {MAX_ENTRIES:,} entries")
        self.work.spend(2 + rows * inner * cols / 20)
        return self.mat.times(A, B)

    def hadamard(self, A: Matrix, B: Matrix) -> Matrix:
        return self.bilinear(self.mat.hadamard, A, B)

    def transpose(self, M: Matrix) -> Matrix:
        return self.linear(lambda M: M.transpose(), M)

    def trace(self, M: Matrix) -> Matrix:
        return self.linear(lambda M: self.mat.scalar(self.mat.trace(M)), M)

    def squared_norm(self, M: Matrix) -> Matrix:
        return self.bilinear(lambda A, B: self.mat.scalar(self.mat.inner(A, B)), M, M)

    def unmoved(self, M: Matrix, function: str) -> Matrix:
        """The argument of a function that is evaluated without derivatives."""
        if type(M) is Dual:
            raise NotAnInstance(f"{function} has no known derivative")
        return self._charged(0.3, M)

    def squared_spectral_norm(self, M: Matrix) -> Matrix:
        return self.mat.scalar(spectra.squared_spectral_norm(self.unmoved(M, "the spectral norm")))

    def largest_eigenvalue(self, M: Matrix) -> Matrix:
        self.work.spend(30 * M.nrows())
        return self.mat.scalar(spectra.largest_eigenvalue(M))

    def semidefinite_root(self, M: Matrix) -> Matrix:
        """The slope X of the root R solves RX + XR = E, one equation for each entry."""
        mat, n = self.mat, primal(M).nrows()
        if type(M) is not Dual:
            self.work.spend(40 * n * n)
            return spectra.semidefinite_root(self._charged(2, M))

        def equations(R: Matrix) -> Matrix:
            units = mat.basis(n, n, range(n * n))
            return mat.matrix(n * n, n * n, [x for X in units for x in (R * X + X * R).entries()])

        self.work.spend(n**5)
        R = self.semidefinite_root(M.value)
        solver = self.inverse(self.linear(equations, R))
        rows = (self.linear(lambda E: mat.matrix(1, n * n, E.entries()), E) for E in M.slopes)
        slopes = (self.times(row, solver) for row in rows)
        return Dual(
            M.level, R, [self.linear(lambda X: mat.matrix(n, n, X.entries()), X) for X in slopes]
        )

    def inverse(self, M: Matrix) -> Matrix:
        if type(M) is not Dual:
            return self.mat.inverse(self._charged(0.5, M))
        V = self.inverse(M.value)
        negated = self.linear(lambda V: -V, V)
        return Dual(M.level, V, [self.times(self.times(negated, E), V) for E in M.slopes])

    def det(self, M: Matrix) -> Matrix:
        if type(M) is not Dual:
            return self.mat.det(self._charged(0.1, M))
        value = self.det(M.value)
        adjugate = self.times(value, self.inverse(M.value))
        return Dual(M.level, value, [self.trace(self.times(adjugate, E)) for E in M.slopes])

    def power(self, M: Matrix, exponent: int) -> Matrix:
        n = self._charged(0.05, primal(M)).nrows()
        self.work.spend(exponent.bit_length() * (5 + n**3))
        if type(M) is not Dual:
            return self.mat.power(M, exponent)
        result, base = self.mat.identity(n), M if exponent >= 0 else self.inverse(M)
        for bit in f"{abs(exponent):b}":
            result = self.times(result, self.times(result, base) if bit == "1" else result)
            result = self.linear(self.mat.length_capped, result)
        return result

    def expm(self, M: Matrix) -> Matrix:
        """A dual A + eE is exponentiated as the matrix [A E; 0 A] that represents it."""
        if type(M) is not Dual:
            return self.mat.expm(self._charged(5, M))
        mat, n = self.mat, primal(M).nrows()

        def slope(E: Matrix) -> Matrix:
            both = self.linear(lambda A, E: mat.block(2, A, E, mat.zeros(n, n), A), M.value, E)
            top, right = mat.slot(2 * n, 0, n).transpose(), mat.slot(2 * n, n, n)
            return self.times(self.times(top, self.expm(both)), right)

        return Dual(M.level, self.expm(M.value), list(map(slope, M.slopes)))

    def each(self, f: Callable[[int, Number], Number], M: Matrix) -> Matrix:
        """Apply to each entry the function whose k-th derivative at x is f(k, x)."""
        return self.entrywise(lambda k, M: self.mat.entrywise(lambda x: f(k, x), M), M)

    def entrywise(self, f: Callable[[int, Matrix], Matrix], M: Matrix, order: int = 0) -> Matrix:
        """As `each`, for an f that takes a whole plain matrix."""
        if type(M) is not Dual:
            return f(order, M)
        value, slope = (self.entrywise(f, M.value, k) for k in (order, order + 1))
        return Dual(M.level, value, [self.hadamard(slope, E) for E in M.slopes])

    def _charged(self, cost: float, M: Matrix) -> Matrix:
        """The same matrix, once a cubic operation on it has been paid for."""
        rows, cols = self.mat.shape(M)
        self.work.spend(cost * rows * cols * min(rows, cols) + 10)
        return M


def _mapped(f: Callable[[Matrix], Matrix], M: Dual) -> Dual:
    return Dual(M.level, f(M.value), list(map(f, M.slopes)))
