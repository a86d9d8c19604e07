"""NumPy code for matrix products, and for their traces, diagonals and sums over rows."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial

import sympy as sp
from sympy import Expr, Identity, Inverse, MatAdd, MatMul, MatrixExpr, S

from derivations.codegen.kernel import Kernel, RowSum
from derivations.codegen.ordering import Chain, Planner, Sizes, flipped, repeated
from derivations.codegen.structure import has_fewest_transposes, is_diagonal
from derivations.operators import SHORTCUTS, arrays, build
from derivations.operators.arrays import Code, Value, times, transposed
from derivations.operators.build import mul, transpose

_STRUCTURED = MatAdd, sp.MatPow, sp.DiagMatrix, sp.OneMatrix, *SHORTCUTS


class Products:
    """Multiplies out chains by the planner's orders, and keeps every partial product."""

    def __init__(
        self,
        kernel: Kernel,
        value: Callable[[Expr], Value],
        batched: Callable[[Expr], bool],
        order_at_run_time: bool,
        dry_run: "Products | None",
    ) -> None:
        self._value = value
        self._order_at_run_time = order_at_run_time
        self._sizes = Sizes(kernel.dimensions(), kernel.sizes)
        self._batched = cache(batched)
        self._formed: dict[Chain, Value] = {}
        self._solves: Counter[MatrixExpr] = Counter()
        self._dry_run = dry_run

    def remember(self, chain: Chain, value: Value) -> Value:
        self._formed[flipped(chain)] = transposed(value)
        self._formed[chain] = value
        return value

    def recall(self, chain: Chain) -> Value | None:
        return self._formed.get(chain)

    def _known(self, chain: Chain) -> bool:
        """Whether a product costs nothing, since it is formed now or will be in any case."""
        later = self._dry_run is not None and len(chain) == 1 and chain in self._dry_run._formed
        return later or chain in self._formed

    def _planner(self) -> Planner:
        return Planner(self._sizes, self._known, self._batched)

    def termwise(self, A: MatAdd, value: Callable[[MatrixExpr], Value]) -> Value:
        """The sum of `value` over the terms of A. It must be linear."""
        signs = [build.split(term)[0].as_coeff_Mul()[0].is_negative for term in A.args]
        terms = zip(signs, A.args, strict=True)
        return arrays.total([(minus, value(mul(-1, T) if minus else T)) for minus, T in terms])

    def product(self, A: MatrixExpr) -> Value:
        coefficient, chain = _chain(A)
        scale = self._value(coefficient)
        if self._depends_on_sizes(chain):
            codes = [arrays.filled(self._value(factor)).code for factor in chain]
            code = Code(f"np.linalg.multi_dot([{'{}, ' * len(chain)}])", *codes)
            return times(scale, self.remember(chain, Value(code, "rc", *A.shape)))
        plan = self._planner()
        cut = plan.step(chain).cut
        if cut and chain[cut].rows == 1 and coefficient != 1 and not arrays.is_masked(scale):
            # An outer product is larger than its factors, so scale one of those.
            left, right = self._halves(chain, cut, plan)
            return arrays.product(times(scale, left), right)
        return times(scale, self._multiply(chain, plan))

    def _depends_on_sizes(self, chain: Chain) -> bool:
        """Whether only the sizes at run time can tell the best order of a plain product."""
        sizes = {size for factor in chain for size in factor.shape}
        return (
            self._order_at_run_time
            and len(chain) > 2
            and len(sizes) > 1
            and S.One not in sizes
            and not all(size.is_Integer for size in sizes)
            and not any(isinstance(A, _STRUCTURED) and not self._known((A,)) for A in chain)
            and not any(self._known(part) for part in (chain, chain[1:], chain[:-1]))
        )

    def _halves(self, chain: Chain, cut: int, plan: Planner) -> tuple[Value, Value]:
        right = self._multiply(chain[cut:], plan)
        return self._multiply(chain[:cut], plan), right

    def _multiply(self, chain: Chain, plan: Planner) -> Value:
        if len(chain) == 1:
            return self._value(chain[0])
        if found := self.recall(chain):
            return found
        step = plan.step(chain)
        if step.applied == "left":
            value = self._apply(chain[0], self._multiply(chain[1:], plan), plan)
        elif step.applied == "right":
            left = transposed(self._multiply(chain[:-1], plan))
            value = transposed(self._apply(transpose(chain[-1]), left, plan))
        else:
            value = arrays.product(*self._halves(chain, step.cut, plan))
        return self.remember(chain, value)

    def _apply(self, A: MatrixExpr, B: Value, plan: Planner) -> Value:
        """A B, without forming A where that is cheaper."""
        if not plan.by_parts(A, B.cols, bool(B.batch)):
            return arrays.product(self._value(A), B)
        if is_diagonal(A):
            return times(self.diagonal(A), B)
        match A:
            case Inverse():
                return self._solve(A.base, B)
            case MatAdd():
                return self.termwise(A, lambda term: self._apply(term, B, plan))
        if shortcut := SHORTCUTS.get(type(A)):
            return shortcut.apply(A, B, partial(self._apply, plan=plan))
        coefficient, chain = _chain(A)
        for factor in reversed(repeated(A) or chain):
            B = self._apply(factor, B, plan)
        return times(self._value(coefficient), B)

    def _solve(self, A: MatrixExpr, B: Value) -> Value:
        # A matrix and its transpose share one factorisation.
        flip = A not in self._solves and (
            transpose(A) in self._solves or not has_fewest_transposes(A)
        )
        self._solves[transpose(A) if flip else A] += 1
        uses = self._dry_run._solves if self._dry_run else self._solves
        reuse = sum(uses[matrix] for matrix in {A, transpose(A)}) > 1
        return arrays.solved(self._value(transpose(A) if flip else A), B, reuse, flip)

    def diagonal(self, A: MatrixExpr) -> Value:
        """The diagonal of a square matrix, as a column."""
        match A:
            case Identity():
                return arrays.literal(1, A.rows)
            case sp.DiagMatrix():
                return self._value(A.args[0])
            case sp.MatPow() if is_diagonal(A):
                base = self.diagonal(A.base)
                if A.exp == -1:
                    return arrays.entrywise("1 / {}", base)
                return arrays.entrywise("{} ** {}", base, self._value(A.exp))
            case _ if A.shape == (1, 1) and not is_diagonal(A):
                return self._value(A)
            case _ if self._known((A,)) and not is_diagonal(A):
                pass
            case MatAdd():
                return self.termwise(A, self.diagonal)
            case sp.HadamardProduct():
                return times(*map(self.diagonal, A.args))
            case MatMul():
                coefficient, chain = _chain(A)
                return times(self._value(coefficient), self._diagonal_of_chain(chain))
        return arrays.diagonal(self._value(A))

    def _diagonal_of_chain(self, chain: Chain) -> Value:
        if len(chain) == 1:
            return self.diagonal(chain[0])
        for end, rest in ((chain[0], chain[1:]), (chain[-1], chain[:-1])):
            if is_diagonal(end):
                return times(self.diagonal(end), self._diagonal_of_chain(rest))
        plan = self._planner()
        left, right = self._halves(chain, plan.inner_cut(chain, along_diagonal=True).cut, plan)
        return arrays.inner(left, transposed(right), over="c")

    def trace(self, A: MatrixExpr) -> Value:
        coefficient, chain = _chain(A)
        chain = repeated(A) or chain
        if isinstance(A, MatAdd) and not self._known((A,)):
            return self.termwise(A, self.trace)
        if len(chain) == 1 or is_diagonal(A) or A.shape == (1, 1):
            return arrays.summed(self.diagonal(A), "r")
        plan = self._planner()
        rotations = [chain[k:] + chain[:k] for k in range(len(chain))]
        options = [(plan.inner_cut(r, along_diagonal=True), r) for r in rotations]
        options += [(plan.step(r)._replace(cut=0), r) for r in rotations]
        step, best = min(options, key=lambda option: option[0].cost)
        if step.cut:
            left, right = self._halves(best, step.cut, plan)
            result = arrays.inner(left, transposed(right))
        else:
            result = arrays.summed(arrays.diagonal(self._multiply(best, plan)), "r")
        return times(self._value(coefficient), result)

    def row_sum(self, A: MatrixExpr) -> Value:
        """The sum over rows, as a product whose inner axis is the rows wherever A is a product."""
        if isinstance(A, MatAdd):
            return self.termwise(A, self.row_sum)
        coefficient, chain = _chain(A)
        varying = [k for k, factor in enumerate(chain) if self._batched(factor)]
        if varying and (varying[0] > 0 or varying[-1] < len(chain) - 1):
            first, last = varying[0], varying[-1] + 1
            inside = RowSum(mul(coefficient, *chain[first:last]))
            return self._value(mul(*chain[:first], inside, *chain[last:]))
        scale = self._value(coefficient)
        if len(chain) > 1:
            plan = self._planner()
            left, right = self._halves(chain, plan.inner_cut(chain, along_diagonal=False).cut, plan)
            return self._weighted_sum(scale, left, right)
        if (shortcut := SHORTCUTS.get(type(chain[0]))) and shortcut.row_sum:
            weighted_sum = partial(self._weighted_sum, scale)
            return shortcut.row_sum(chain[0], self._value, weighted_sum, self._sizes.volume)
        term = self._value(chain[0])
        if scale.batch and term.batch:
            flat = arrays.reshaped(term, S.One, term.rows * term.cols)
            return arrays.reshaped(arrays.batch_product(scale, flat), *A.shape)
        if scale.batch:
            return times(arrays.summed(scale, "b"), term)
        return times(scale, arrays.summed(term, "b"))

    def _weighted_sum(self, scale: Value, left: Value, right: Value) -> Value:
        if not scale.batch:
            return times(scale, arrays.batch_product(left, right))
        if self._sizes.volume(left.rows) <= self._sizes.volume(right.cols):
            return arrays.batch_product(times(scale, left), right)
        return arrays.batch_product(left, times(scale, right))


def _chain(A: MatrixExpr) -> tuple[Expr, Chain]:
    coefficient, factors = build.split(A)
    return coefficient, tuple(factors)
