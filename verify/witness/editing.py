"""Changing an instance entry by entry: to break an inequality, or to simplify a counterexample."""

from collections.abc import Callable, Iterator
from random import Random

from flint import arb, fmpq, fmpq_mat

from verify.witness import matrices as mat
from verify.witness.errors import Undefined, Undetermined
from verify.witness.evaluation import Evaluator
from verify.witness.matrices import Matrix, Number
from verify.witness.puzzle import Puzzle

_FACTORS = [fmpq(2), fmpq(1, 2), fmpq(3, 4), fmpq(5, 4), fmpq(-1), fmpq(10), fmpq(1, 10)]


def complexity(value: Evaluator) -> int:
    return sum(_weight(x) for M in value.values.values() for x in M.entries())


def _weight(x: fmpq) -> int:
    return 1 + 2 * abs(x.p).bit_length() + 3 * (x.q.bit_length() - 1) + (x < 0)


def simplify(puzzle: Puzzle, value: Evaluator) -> None:
    """Replace entries by simpler ones, for as long as the claim stays refuted."""
    for name in list(value.values):
        rows, cols = mat.shape(value.values[name])
        for i in range(rows):
            for j in range(cols):
                for edited in _simpler(value.values[name], i, j):
                    if _keep_if(value, name, edited, lambda: puzzle.is_refuted_by(value)):
                        break


def _simpler(M: Matrix, i: int, j: int) -> Iterator[Matrix]:
    for x in dict.fromkeys([fmpq(0), fmpq(1), fmpq(-1), fmpq(2), fmpq(M[i, j].round())]):
        if _weight(x) < _weight(M[i, j]):
            yield _with_entry(M, i, j, x)


def _with_entry(M: Matrix, i: int, j: int, x: Number) -> Matrix:
    """A symmetric or skew matrix stays so."""
    edited = fmpq_mat(M)
    edited[i, j] = x
    if i != j and (turned := M.transpose()) in (M, -M):
        edited[j, i] = x if turned == M else -x
    return edited


def _keep_if(value: Evaluator, name: str, edited: Matrix, is_better: Callable[[], bool]) -> bool:
    before, kept = value.values[name], False
    value.assign(name, edited)
    try:
        kept = is_better()
    except (Undefined, Undetermined):
        return False
    finally:
        if not kept:
            value.assign(name, before)
    return kept


def strain(puzzle: Puzzle, value: Evaluator) -> float:
    """How near an inequality is to failing, from -1 to 0, and above 0 once it does."""
    small, large = (value(side).entries() for side in puzzle.conclusion.children)
    ratios = (arb(x - y) / (abs(x) + abs(y)) for x, y in zip(small, large, strict=True) if x != y)
    return max((float(ratio) for ratio in ratios if ratio.is_finite()), default=-1.0)


def climb(puzzle: Puzzle, value: Evaluator, rng: Random, steps: int) -> bool:
    """Keep each random change that strains the inequality more. Says whether it broke."""
    best = strain(puzzle, value)
    for _ in range(steps if value.values else 0):
        name = rng.choice(list(value.values))
        M = value.values[name]
        i, j = rng.randrange(M.nrows()), rng.randrange(M.ncols())
        nudge = rng.choice(M.entries()) * rng.choice([1, -1]) / rng.choice([1, 4]) or 1
        x = rng.choice([M[i, j] * rng.choice(_FACTORS), M[i, j] + nudge, fmpq(0)])
        edited = M * rng.choice(_FACTORS) if rng.random() < 0.2 else _with_entry(M, i, j, x)

        def is_better(record: float = best) -> bool:
            return puzzle.is_met_by(value) and strain(puzzle, value) > record

        if _keep_if(value, name, edited, is_better):
            if puzzle.verdict(value) is False:
                return True
            best = strain(puzzle, value)
    return False
