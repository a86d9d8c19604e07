"""The cheapest way to multiply out a chain of matrices.

A factor need not be formed to be used: an inverse can be solved with, a diagonal can scale, and a
sum or an operator with a `Shortcut` can be applied part by part. Costs count multiplications.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import sympy as sp
from sympy import Expr, Inverse, MatAdd, MatMul, MatrixExpr

from derivations.codegen.kernel import ROWS
from derivations.codegen.structure import is_diagonal
from derivations.operators import SHORTCUTS, build
from derivations.operators.build import transpose

Chain = tuple[MatrixExpr, ...]
TYPICAL_SIZE, LARGE_SIZE, TYPICAL_ROWS = 100, 10_000, 1000
MAX_REPEATS = 16
# A sum is multiplied term by term only if that saves this many passes over its entries.
DISTRIBUTION_MARGIN = 1.5


class Step(NamedTuple):
    """Cut the chain at `cut`, and form both sides, or apply the named side to the other."""

    cost: float
    cut: int = 0
    applied: Literal["left", "right"] | None = None


class Sizes:
    """Numbers for symbolic sizes.

    Each dimension of unknown size takes a turn at being the large one, and the costs are added.
    That favours an order whose cost has a low degree in every dimension.
    """

    def __init__(self, dimensions: Iterable[sp.Symbol], typical: Mapping[sp.Symbol, int]) -> None:
        unknown = [size for size in dimensions if size not in typical and size != ROWS]
        usual = {ROWS: TYPICAL_ROWS, **dict.fromkeys(unknown, TYPICAL_SIZE), **typical}
        self._cases = [{**usual, size: LARGE_SIZE} for size in unknown] or [usual]
        self._values = cache(self._evaluate)

    def _evaluate(self, size: Expr) -> np.ndarray:
        others = dict.fromkeys(size.free_symbols, TYPICAL_SIZE)
        values = [float(size.xreplace(others | case)) for case in self._cases]
        return np.maximum(np.abs(values), 1)

    def volume(self, *sizes: Expr, batched: bool = False) -> float:
        result = self._values(ROWS) if batched else 1.0
        for size in sizes:
            result = result * self._values(size)
        return float(np.sum(result))


class Planner:
    """Plans for one product, given what is already computed."""

    def __init__(
        self, sizes: Sizes, known: Callable[[Chain], bool], batched: Callable[[Expr], bool]
    ) -> None:
        self._volume, self._known, self._batched = sizes.volume, known, batched
        self.step = cache(self._step)
        self._application = cache(self._cheaper_application)

    def _step(self, chain: Chain) -> Step:
        if self._known(chain):
            return Step(0)
        if len(chain) == 1:
            return Step(self._forming(chain[0]))
        rows, cols, batched = chain[0].rows, chain[-1].cols, self._any_batched(chain)
        steps = [
            Step(
                self.halves(chain, k) + self._volume(rows, chain[k].rows, cols, batched=batched), k
            )
            for k in range(1, len(chain))
        ]
        left = self.step(chain[1:]).cost + self._application(chain[0], cols, batched)[0]
        right = self.step(chain[:-1]).cost
        right += self._application(transpose(chain[-1]), rows, batched)[0]
        steps += [Step(left, 1, "left"), Step(right, len(chain) - 1, "right")]
        return min(steps, key=lambda step: step.cost)

    def _any_batched(self, chain: Chain) -> bool:
        return any(map(self._batched, chain))

    def halves(self, chain: Chain, cut: int) -> float:
        """The cost of forming both sides of a cut."""
        left, right = chain[:cut], chain[cut:]
        mirrored = len(left) == len(right) and left == flipped(right)
        return self.step(right).cost + (0 if mirrored else self.step(left).cost)

    def inner_cut(self, chain: Chain, along_diagonal: bool) -> Step:
        """The cut from whose two sides the diagonal, or the sum over rows, is cheapest to take."""
        batched = self._any_batched(chain)

        def cost(cut: int) -> float:
            kept = () if along_diagonal else (chain[-1].cols,)
            last = self._volume(chain[0].rows, chain[cut].rows, *kept, batched=batched)
            return self.halves(chain, cut) + last

        return min(Step(cost(cut), cut) for cut in range(1, len(chain)))

    def _forming(self, A: MatrixExpr) -> float:
        batched = self._batched(A)
        entries = self._volume(*A.shape, batched=batched)
        if is_diagonal(A):
            return entries
        if isinstance(A, MatMul):
            return self.step(tuple(build.split(A)[1])).cost
        if isinstance(A, MatAdd) or type(A) in SHORTCUTS:
            return entries + sum(self.step((part,)).cost for part in _parts(A))
        if isinstance(A, sp.MatPow):
            return self.step((A.base,)).cost + self._volume(A.rows, *A.shape, batched=batched)
        # Anything else is formed under every plan.
        return 0

    def by_parts(self, A: MatrixExpr, cols: Expr, batched: bool) -> bool:
        """Whether A is better applied to a matrix with `cols` columns than formed."""
        return self._application(A, cols, batched)[1]

    def _cheaper_application(self, A: MatrixExpr, cols: Expr, batched: bool) -> tuple[float, bool]:
        batched = batched or self._batched(A)
        if is_diagonal(A) or isinstance(A, sp.OneMatrix | sp.ZeroMatrix):
            return self._volume(A.rows + A.cols, cols, batched=batched) / 4, is_diagonal(A)
        product = self._volume(*A.shape, cols, batched=batched)
        formed = self.step((A,)).cost + product

        def each(parts: Iterable[MatrixExpr]) -> float:
            return sum(self._application(part, cols, batched)[0] for part in parts)

        if self._known((A,)):
            return formed, False
        if isinstance(A, Inverse):
            return formed - 2 / 3 * (self._forming(A) - self.step((A.base,)).cost), True
        if shortcut := SHORTCUTS.get(type(A)):
            cost = shortcut.cost(A, cols, lambda part, k: self._application(part, k, batched)[0])
        elif isinstance(A, MatMul):
            cost = each(_parts(A))
        elif isinstance(A, MatAdd):
            cost = each(_parts(A))
            margin = DISTRIBUTION_MARGIN * self._volume(*A.shape, batched=self._batched(A))
            if cost + margin > formed:
                return formed, False
        elif chain := repeated(A):
            cost = each(chain)
        else:
            return formed, False
        return min(cost, formed), cost < formed


def _parts(A: MatrixExpr) -> list[MatrixExpr]:
    if isinstance(A, sp.BlockMatrix):
        return [block for row in build.grid(A) for block in row]
    return [part for part in A.args if build.is_matrix(part)]


def repeated(A: MatrixExpr) -> Chain:
    """A small whole power as a chain of equal factors, or else nothing."""
    if isinstance(A, sp.MatPow) and A.exp.is_Integer and 1 < abs(A.exp) <= MAX_REPEATS:
        return (build.power(A.base, 1 if A.exp > 0 else -1),) * abs(int(A.exp))
    return ()


def flipped(chain: Chain) -> Chain:
    """The chain of the transposed product."""
    return tuple(map(transpose, reversed(chain)))
