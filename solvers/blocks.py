"""Solving with a Hessian block that is a sum of terms c A X B, for generated models.

Each side gets one basis in which its matrices are diagonal, or nearly. That is exact for two
terms, as in Sylvester's equation, and otherwise gives a preconditioner.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from solvers.arrays import Array
from solvers.factored import weighted_gram
from solvers.layout import Layout, Part

# The factors of a product. One with a single axis is a diagonal matrix.
Chain = Sequence[Array]
Term = tuple[Any, Chain, Chain]
# A side is formed if that costs at most this many Hessian products. Otherwise its diagonal serves.
WORTHWHILE_PRODUCTS = 60
# Reading an entry from memory takes as long as this many multiplications.
READING_COST = 16
SMALL_SIDE = 64
# An indefinite block is lifted by this share of its lowest eigenvalue. Otherwise the eigenvalues
# that happen to lie near 0 would take over the step.
LIFT = 0.5


class _Side(NamedTuple):
    """A basis T, or None for the identity, and the diagonal of T'AT for each term's A."""

    basis: Array | None
    diagonals: Array


class Block:
    """The equations of one unknown. It keeps a side's basis while that side's arrays stay."""

    def __init__(self, part: Part) -> None:
        self.shape, self._stored = part.written or part.shape or (1, 1), part.shape
        self._kept: dict[int, tuple[list[Chain], _Side]] = {}

    def inverse(self, terms: Sequence[Term]) -> Callable[[Array], Array]:
        """A positive definite map that is near the inverse of the terms' sum."""
        left, right, values = self._diagonalised(terms, exactly=False)
        return lambda G: _between(left, _between(left, G, right, True) / values, right)

    def solve(self, terms: Sequence[Term], C: Array, *kept: Any) -> Array:
        """The X at which the terms add up to C. With `kept` = (axis, E, X0), E X or X E stays."""
        for axis in () if kept else (0, 1):
            if self.shape[axis] <= SMALL_SIDE and not any(term[2 - axis] for term in terms):
                # With one small side, Cholesky's factor of the sum is all that is needed.
                size = self.shape[axis]
                total = small_sum([(term[0], term[1 + axis]) for term in terms], size)
                factor, failed = lapack.dpotrf(total)
                if not failed and (factor.diagonal() ** 2 > 1e-10 * total.diagonal()).all():
                    inverse = lapack.dpotrs(factor, np.eye(size))[0]
                    return (C @ inverse if axis else inverse @ C).reshape(self._stored)[()]
        left, right, values = self._diagonalised(terms, exactly=True)
        X = _between(left, C, right, True) / values
        if kept:
            axis, E, X0 = kept
            if axis:
                X = _projected(X.T, values.T, right, E.T, (X0 @ E).T, left).T
            else:
                X = _projected(X, values, left, E, E @ X0, right)
        return _between(left, X, right).reshape(self._stored)[()]

    def _diagonalised(self, terms: Sequence[Term], exactly: bool) -> tuple[Any, Any, Array]:
        rows, cols = self.shape
        scales = np.array([term[0] for term in terms], float)
        chains = [term[1] for term in terms], [term[2] for term in terms]
        product = sum(A.size * (cols + READING_COST) for chain in chains[0] for A in chain)
        product += sum(A.size * (rows + READING_COST) for chain in chains[1] for A in chain)
        budget = (WORTHWHILE_PRODUCTS * product + 1e6) * (10 if exactly else 1)
        sides = [self._kept_side(axis, chains[axis]) for axis in (0, 1)]
        alone = [self.shape[1 - axis] == 1 or not any(chains[1 - axis]) for axis in (0, 1)]
        matrices: list[Any] = []
        for side, own, size, single in zip(sides, chains, self.shape, alone, strict=True):
            # One matrix needs only Cholesky's factor, and several need eigenvectors.
            left_over = budget - size**3 * (2 if single else 12 if exactly else 20)
            matrices.append(side.diagonals if side else _matrices(own, size, left_over, exactly))
        for axis in (0, 1):
            if axis and not sides[1] and rows == cols and _are_same(*chains):
                sides[1] = sides[0]
            if sides[axis] is None:
                others = matrices[1 - axis]
                weights = scales * [_diagonal(B).sum() / len(B) for B in others]
                sides[axis] = side = _side(matrices[axis], weights, alone[axis])
                if not alone[axis]:
                    self._kept[axis] = chains[axis], side
        left, right = (side for side in sides if side)
        values = (left.diagonals.T * scales) @ right.diagonals
        values = abs(values) + (0 if exactly else LIFT * max(0, -values.min()))
        floor = 1e-14 * ((abs(left.diagonals).T * abs(scales)) @ abs(right.diagonals))
        values = np.maximum(values, floor)
        if not values.all():
            values[values == 0] = values.max() or 1
        return left.basis, right.basis, values

    def _kept_side(self, axis: int, chains: list[Chain]) -> _Side | None:
        kept, side = self._kept.get(axis, ([], None))
        before, now = ([[*map(id, chain)] for chain in each] for each in (kept, chains))
        return side if before == now else None


def block_inverse(
    layout: Layout, blocks: Sequence[Block], *terms: Sequence[Term]
) -> Callable[[Array], Array]:
    """A preconditioner that treats each unknown by itself."""
    inverses = [block.inverse(own) for block, own in zip(blocks, terms, strict=True)]

    def apply(gradient: Array) -> Array:
        parts = zip(inverses, blocks, layout.split(gradient), strict=True)
        return layout.join(*(f(G.reshape(b.shape)).reshape(G.shape) for f, b, G in parts))

    return apply


def small_sum(terms: Sequence[tuple[Any, Chain]], size: int) -> Array:
    """The sum of each number times the product of its chain."""
    total = np.zeros((size, size))
    for c, chain in terms:
        A = _product(chain, size, True) if chain else 1.0
        target = total if np.ndim(A) == 2 else total.ravel()[:: size + 1]
        target += c * A
    return total


def rank_one(W: Array) -> tuple[Array, Array]:
    """Columns a and b for which a b' is near W, and has the same sums along its shorter axis."""
    if len(W) < W.shape[1]:
        return rank_one(W.T)[::-1]
    sizes, ones = abs(W), np.ones(W.shape[1])
    shares = (1 / np.maximum(sizes @ ones, 1e-300)) @ sizes
    return W @ ones, shares / (shares.sum() or 1)


def _are_same(left: list[Chain], right: list[Chain]) -> bool:
    """Whether each term is A X A, as it is for a symmetric unknown."""
    return all(
        len(A) == len(B) and all(map(np.array_equal, A, B))
        for A, B in zip(left, right, strict=True)
    )


def _between(left: Any, X: Array, right: Any, transposed: bool = False) -> Array:
    if left is not None:
        X = (left.T if transposed else left) @ X
    return X if right is None else X @ (right if transposed else right.T)


def _projected(X: Array, values: Array, left: Any, E: Array, D: Array, right: Any) -> Array:
    """The nearest X with E X = D, in the bases where the Hessian is the diagonal `values`."""
    E = E if left is None else E @ left
    D = D if right is None else np.linalg.solve(right, D.T).T
    reach = E.T / values.T[:, :, None]
    schur = E @ reach
    scale = 1 / np.sqrt(np.maximum(schur.diagonal(0, 1, 2), 1e-300))
    inverse = np.linalg.pinv(schur * scale[:, None] * scale[..., None], 1e-13, hermitian=True)
    return X + np.matvec(reach, scale * np.matvec(inverse, scale * (D - E @ X).T)).T


def _diagonal(A: Array) -> Array:
    return A if A.ndim == 1 else A.diagonal()


def _matrices(chains: list[Chain], size: int, budget: float, exactly: bool) -> list[Array]:
    """Each chain's product, or its diagonal where the products would cost too much."""
    whole = sum(A.size * size / 2 for chain in chains for A in chain[1:]) <= budget
    if exactly and not whole and any(A.ndim == 2 for chain in chains for A in chain):
        raise np.linalg.LinAlgError("the block is too large to solve directly")
    return [_product(chain, size, whole) for chain in chains]


def _product(chain: Chain, size: int, whole: bool) -> Array:
    if whole and len(chain) == 2 and chain[0].ndim == chain[1].ndim == 2:
        return chain[0] @ chain[1]
    factors: list[Array] = []
    for A in chain:
        if factors and A.ndim == factors[-1].ndim == 1:
            factors[-1] = factors[-1] * A
        else:
            factors.append(A)
    if all(A.ndim == 1 for A in factors):
        return factors[0] if factors else np.ones(size)
    if [A.ndim for A in factors] == [2, 1, 2]:
        A, weights, B = factors
        if not whole:
            return np.einsum("ij,j,ji->i", A, weights, B)
        if A.T.__array_interface__ == B.__array_interface__:
            return weighted_gram(B, weights)
    matrices: list[Array] = []
    for k, A in enumerate(factors):
        if A.ndim == 2:
            matrices.append(factors[0][:, None] * A if k == 1 and factors[0].ndim == 1 else A)
        elif matrices:
            matrices[-1] = matrices[-1] * A
    if whole or len(matrices) == 1:
        return _chained(matrices) if whole else matrices[0].diagonal()
    cut = min(range(1, len(matrices)), key=lambda k: len(matrices[k]))
    return np.einsum("ij,ji->i", _chained(matrices[:cut]), _chained(matrices[cut:]))


def _chained(matrices: list[Array]) -> Array:
    return np.linalg.multi_dot(matrices) if len(matrices) > 1 else matrices[0]


def _side(matrices: list[Array], weights: Array, alone: bool) -> _Side:
    """With `alone` the other side is the same in all terms, so only the weighted sum matters."""
    size = len(matrices[0])
    if size == 1 or all(A.ndim == 1 for A in matrices):
        return _Side(None, np.array([_diagonal(A) for A in matrices]))
    # Along a flat direction, the inverse would otherwise magnify rounding without bound.
    matrices = [A if A.ndim == 1 else A + np.diag(1e-12 * A.diagonal()) for A in matrices]
    total, shares = np.zeros((size, size)), np.zeros(size)
    for A, weight in zip(matrices, weights, strict=True):
        shares += abs(weight * _diagonal(A))
        if A.ndim == 2:
            total += weight / 2 * (A + A.T)
        else:
            total.flat[:: size + 1] += weight * A
    shares[shares == 0] = shares.max() or 1
    L, failed = lapack.dpotrf(total, lower=True)
    if failed:
        plain = [abs(A) for A in matrices if A.ndim == 1 and A.all() and not alone]
        basis = np.diag((plain[0] if plain else shares) ** -0.5)
    else:
        basis = lapack.dtrtri(L, lower=True)[0].T
        if alone:
            # The sum is the identity in this basis, and each term's share of it does not matter.
            return _Side(basis, np.outer(np.sign(weights) / abs(weights).sum(), np.ones(size)))
    if failed or len(matrices) > 1:
        pairs = [(A, w) for A, w in zip(matrices, weights, strict=True) if A.ndim == 2]
        A = total if failed else max(pairs, key=lambda pair: abs(pair[1] * pair[0].trace()))[0]
        basis = basis @ np.linalg.eigh(basis.T @ (A + A.T) @ basis)[1]
    images = (A @ basis if A.ndim == 2 else A[:, None] * basis for A in matrices)
    return _Side(basis, np.array([np.einsum("ij,ij->j", basis, image) for image in images]))
