"""Random rational matrices, plain and with the structures that hypotheses ask for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from flint import fmpq, fmpq_mat

from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.curves import Curve
from verify.witness.evaluation.matrices import Matrix, Number

SCALES = [fmpq(1, 2), fmpq(1, 8), fmpq(3), fmpq(1, 50), fmpq(20), fmpq(1, 1000), fmpq(1000)]


@dataclass(frozen=True)
class Style:
    entries: Sequence[int] = (-4, -3, -2, -1, 1, 2, 3, 4, 5)
    special: float = 0
    """The chance of a low rank or another special structure where none is asked for."""
    scaled: float = 0
    """The chance that a value is made much larger or smaller."""
    is_generic: bool = False


GENERIC = Style(is_generic=True)
WITHOUT_UNITS = Style((-5, -4, -3, -2, 2, 3, 4, 5, 7), is_generic=True)
SMALL = Style((-2, -1, 0, 1, 1, 2))
SPARSE = Style((-1, 0, 0, 1, 1))
THIN = Style((0, 0, 0, 0, 0, 0, 1))
SPECIAL = Style((-2, -1, 0, 1, 2, 3), special=0.6)
SCALED = Style((-3, -2, -1, 0, 1, 2, 3), special=0.15, scaled=0.5)


class Draws:
    """The random choices for one instance. Each family takes a shape, and may need it square."""

    def __init__(self, rng: Random, style: Style) -> None:
        self.rng, self.style = rng, style
        # Matrices with one eigenbasis commute, and its columns are orthogonal to each other.
        self.share_bases = not style.is_generic and rng.random() < 0.5
        self._bases: dict[tuple[bool, int], Matrix] = {}

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def free(self, rows: int, cols: int) -> Matrix:
        """A value for a symbol of which nothing is asked."""
        family: Family = Draws.plain
        if self.chance(self.style.special):
            special = self.rng.choice(
                structures(rows, cols) + [Draws.semidefinite] * (rows == cols)
            )
            family = Draws.low_rank if self.chance(0.5) else special
        return self.maybe_scaled(family(self, rows, cols))

    def maybe_scaled(self, M: Matrix) -> Matrix:
        return M * self.rng.choice(SCALES) if self.chance(self.style.scaled) else M

    def plain(self, rows: int, cols: int) -> Matrix:
        return fmpq_mat(rows, cols, self.rng.choices(self.style.entries, k=rows * cols))

    def positive(self, rows: int, cols: int) -> Matrix:
        return mat.entrywise(abs, self.free(rows, cols))

    def negative(self, rows: int, cols: int) -> Matrix:
        return -self.positive(rows, cols)

    def zero(self, rows: int, cols: int) -> Matrix:
        return fmpq_mat(rows, cols)

    def identity(self, rows: int, cols: int) -> Matrix:
        return mat.slot(rows, 0, cols) if rows >= cols else mat.slot(cols, 0, rows).transpose()

    def low_rank(self, rows: int, cols: int) -> Matrix:
        if min(rows, cols) == 1:
            return self.plain(rows, cols) if self.chance(0.7) else self.zero(rows, cols)
        rank = self.rng.randrange(1, min(rows, cols))
        return self.plain(rows, rank) * self.plain(rank, cols)

    def orthonormal(self, rows: int, cols: int) -> Matrix:
        if rows < cols:
            return self.orthonormal(cols, rows).transpose()
        return (
            self._basis(rows, orthogonal=True) * self._permutation(rows) * mat.slot(rows, 0, cols)
        )

    def scaled_orthonormal(self, rows: int, cols: int) -> Matrix:
        return self.orthonormal(rows, cols) * self.rng.choice([2, 2, 3, fmpq(1, 2)])

    def partial_isometry(self, rows: int, cols: int) -> Matrix:
        rank = self.rng.randint(1, min(rows, cols))
        return self.orthonormal(rows, rank) * self.orthonormal(rank, cols)

    def unit_norm(self, rows: int, cols: int) -> Matrix:
        """A rational point of the sphere, by reflecting a unit vector."""
        return mat.unvec(self._reflect(mat.slot(rows * cols, 0, 1)), rows, cols)

    def stochastic(self, rows: int, cols: int) -> Matrix:
        if rows == cols and self.chance(0.3):
            return (self._permutation(rows) + 2 * self._permutation(rows)) / 3
        if cols == 1 or (rows > 1 and self.chance(0.5)):
            return self._rows_sum_to_one(cols, rows).transpose()
        return self._rows_sum_to_one(rows, cols)

    def symmetric(self, n: int, _: int) -> Matrix:
        M = self.plain(n, n)
        return M + M.transpose()

    def skew(self, n: int, _: int) -> Matrix:
        M = self.plain(n, n)
        return M - M.transpose()

    def diagonal(self, n: int, _: int) -> Matrix:
        return mat.diagonal(self.plain(n, 1).entries())

    def semidefinite(self, n: int, _: int) -> Matrix:
        if self.share_bases:
            spectrum = mat.diagonal(self.positive(n, 1).entries())
            return self._similar(spectrum, orthogonal=True)
        M = self.free(n, n)
        return M * M.transpose()

    def definite(self, n: int, _: int) -> Matrix:
        """A definite matrix, nearly singular in a special style, since bounds fail there."""
        margin = fmpq(1, 20) if self.chance(self.style.special) else 1
        return self.semidefinite(n, n) + self.maybe_scaled(mat.identity(n)) * margin

    def unimodular(self, n: int, _: int) -> Matrix:
        eye = mat.identity(n)
        return (eye + self._strictly_upper(n)).transpose() * (eye + self._strictly_upper(n))

    def nilpotent(self, n: int, _: int) -> Matrix:
        """A matrix similar to a shift, with some links cut so that a lower power vanishes."""
        M, period = fmpq_mat(n, n), self.rng.randint(2, max(2, n))
        for i in range(1, n):
            M[i - 1, i] = self.rng.choice([1, 1, 2, -1]) * (i % period != 0)
        return self._similar(M, orthogonal=False)

    def triangular(self, n: int, _: int) -> Matrix:
        return self._similar(self._strictly_upper(n), orthogonal=False)

    def single_entry(self, rows: int, cols: int) -> Matrix:
        (unit,) = mat.basis(rows, cols, [self.rng.randrange(rows * cols)])
        return unit

    def normal(self, n: int, _: int) -> Matrix:
        M = self.diagonal(n, n)
        for i in range(0, n - 1, 2):
            M[i + 1, i + 1], M[i, i + 1] = M[i, i], self.rng.choice(self.style.entries)
            M[i + 1, i] = -M[i, i + 1]
        return self._similar(M, orthogonal=True)

    def quarter_turn(self, n: int, _: int) -> Matrix:
        """A matrix whose square is -I, if n is even."""
        M = fmpq_mat(n, n)
        for i in range(0, n - 1, 2):
            M[i, i + 1], M[i + 1, i] = -1, 1
        return self._similar(M, orthogonal=self.chance(0.5))

    def periodic(self, n: int, _: int) -> Matrix:
        return self._similar(self._permutation(n), orthogonal=False)

    def with_eigenvalues(self, n: int, values: Sequence[int], orthogonal: bool) -> Matrix:
        """A matrix with these eigenvalues: each at least once, unless the style is special."""
        spectrum = self.rng.choices(values, k=n)
        if n >= len(values) and not self.chance(self.style.special):
            spectrum[: len(values)] = values
            self.rng.shuffle(spectrum)
        return self._similar(mat.diagonal(spectrum), orthogonal)

    def curve(self) -> Curve:
        kind = self.rng.choice(["ramp", "ramp", "ramp", "tanh", "softplus", "zero"])
        gain = self.rng.choice(["1", "1", "1/2", "-1", "3"])
        offset = self.rng.choice([0, 0, 1, -2])
        if kind == "zero":
            return Curve(slope=gain, offset=offset)
        rate, shift = self.rng.choice([("1/14", "-50/7"), ("1", "-3/7"), ("5", "1/7")])
        return Curve(kind, rate, shift if kind == "ramp" else 0, gain, offset=offset)

    def _rows_sum_to_one(self, rows: int, cols: int) -> Matrix:
        weights = [[fmpq(self.rng.randint(1, 4)) for _ in range(cols)] for _ in range(rows)]
        return fmpq_mat([[x / sum(row) for x in row] for row in weights])

    def _strictly_upper(self, n: int) -> Matrix:
        entries: list[Number] = self.rng.choices([-1, 0, 1, 1, 2], k=n * n)
        return fmpq_mat(n, n, [x * (k % n > k // n) for k, x in enumerate(entries)])

    def _permutation(self, n: int) -> Matrix:
        M = fmpq_mat(n, n)
        for row, col in enumerate(self.rng.sample(range(n), n)):
            M[row, col] = 1
        return M

    def _reflect(self, M: Matrix) -> Matrix:
        v = self.plain(M.nrows(), 1)
        length = mat.inner(v, v)
        return M - v * (v.transpose() * M) * (2 / length) if length else M

    def _basis(self, n: int, orthogonal: bool) -> Matrix:
        if not self.share_bases or (orthogonal, n) not in self._bases:
            if orthogonal:
                basis = self._reflect(self._permutation(n))
            elif self.share_bases and self.chance(0.5):
                basis = self._basis(n, orthogonal=True)
            else:
                basis = self.unimodular(n, n) * self._permutation(n)
            self._bases[orthogonal, n] = basis
        return self._bases[orthogonal, n]

    def _similar(self, M: Matrix, orthogonal: bool) -> Matrix:
        basis = self._basis(M.nrows(), orthogonal)
        return basis * M * (basis.transpose() if orthogonal else basis.inv())


Family = Callable[[Draws, int, int], Matrix]


def _spectrum(*values: int, orthogonal: bool = False) -> Family:
    return lambda draws, n, _: draws.with_eigenvalues(n, values, orthogonal)


def _two_eigenvalues(draws: Draws, n: int, _: int) -> Matrix:
    return draws.with_eigenvalues(n, draws.rng.sample([0, 0, 1, 2, 2, 3, -1], 2), draws.chance(0.5))


_SQUARE: list[Family] = [
    Draws.normal,
    Draws.unimodular,
    _spectrum(0, 1, -1),
    _spectrum(0, 1),
    _spectrum(1, -1),
    *[Draws.nilpotent] * 3,
]
_ANY_SHAPE: list[Family] = [
    Draws.low_rank,
    Draws.unit_norm,
    Draws.orthonormal,
    Draws.partial_isometry,
    Draws.scaled_orthonormal,
    Draws.stochastic,
    Draws.single_entry,
]
_SQUARE_AND_RARE: list[Family] = [
    _spectrum(0, 1, orthogonal=True),
    _spectrum(1, -1, orthogonal=True),
    Draws.quarter_turn,
    Draws.periodic,
    Draws.triangular,
    _two_eigenvalues,
    Draws.symmetric,
    Draws.skew,
    Draws.diagonal,
]


def structures(rows: int, cols: int) -> list[Family]:
    """The families for a shape, roughly from the most general to the most special."""
    square = rows == cols > 1
    return _SQUARE * square + _ANY_SHAPE + _SQUARE_AND_RARE * square + [Draws.identity, Draws.zero]
