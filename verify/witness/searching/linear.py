"""Exact solutions of equations that are affine in some symbols."""

from collections.abc import Sequence

from flint import fmpq, fmpq_mat

from verify.language.node import Node
from verify.witness.errors import NotAnInstance, Undetermined
from verify.witness.evaluation import matrices as mat
from verify.witness.evaluation.evaluator import Evaluator
from verify.witness.evaluation.matrices import Matrix

MAX_UNKNOWNS = 150
Rows = list[list[fmpq]]


def equation_rows(
    condition: Node, symbols: Sequence[Node], value: Evaluator, slack: Matrix | None = None
) -> Rows:
    """The condition as rows: coefficients of the symbols' entries, and then the right side.

    The rows say that right - left, or the one matrix of the condition, equals the slack.
    """
    sides = condition.args
    gap = sides[1] - sides[0] if len(sides) == 2 else sides[0]

    def exact_gap() -> Matrix:
        if not mat.is_exact(value(gap)):
            raise Undetermined(f"{gap} has irrational coefficients")
        return value(gap)

    zeros = {symbol.args[0]: fmpq_mat(*value.shape(symbol)) for symbol in symbols}
    for name, zero in zeros.items():
        value.assign(name, zero)
    offset, columns = exact_gap(), []
    for name, zero in zeros.items():
        for unit in mat.basis(*mat.shape(zero), range(len(zero.entries()))):
            value.assign(name, unit)
            columns.append(exact_gap() - offset)
        value.assign(name, zero)
    columns.append(-offset if slack is None else slack - offset)
    return list(map(list, zip(*(column.entries() for column in columns), strict=True)))


class Solutions:
    """The solution set of some rows, in reduced echelon form."""

    def __init__(self, rows: Sequence[Sequence[fmpq]], value: Evaluator) -> None:
        width = len(rows[0])
        value.work.spend(len(rows) * width * (1 + min(len(rows), width) / 25))
        echelon, rank = fmpq_mat(rows).rref()
        reduced = echelon.tolist()[:rank]
        self.pivots = [next(j for j, x in enumerate(row) if x) for row in reduced]
        self.exist = width - 1 not in self.pivots
        self.unique = rank == width - 1
        self.left = fmpq_mat(rank, width - 1, [x for row in reduced for x in row[:-1]])
        self.right = fmpq_mat(rank, 1, [row[-1] for row in reduced])

    def completing(self, M: Matrix) -> Matrix:
        """The solution that shares M's free entries, which is M itself if M is a solution."""
        entries = M.entries()
        if not self.exist:
            raise NotAnInstance("the equations have no solution")
        errors = self.left * fmpq_mat(len(entries), 1, entries) - self.right
        for pivot, error in zip(self.pivots, errors.entries(), strict=True):
            entries[pivot] -= error
        return fmpq_mat(*mat.shape(M), entries)

    def shortest(self, rows: int, cols: int) -> Matrix:
        """The solution of least norm. For three of Penrose's equations, it meets the fourth."""
        if not self.pivots:
            return fmpq_mat(rows, cols)
        weights = (self.left * self.left.transpose()).solve(self.right)
        return fmpq_mat(rows, cols, (self.left.transpose() * weights).entries())
