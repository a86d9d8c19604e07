"""A numerical check of where the characteristic equation has a regular Jacobian."""

from itertools import combinations

import numpy as np

from derivations import to_numpy
from derivations.linear_networks.model import C
from verify.papers.linear_networks.example_points import (
    QUARTER_TURN,
)
from verify.papers.linear_networks.notation import flow

# Logarithms as blocks aI + bK, each written a + bi. A block with b = 0 has one row.
GENERIC = [(0.3,), (0.2 + 1j, -0.4), (0.1 + 7.5j, 0.5 - 2j, 0.2)]
RESONANT = [(np.pi * 1j,), (2j * np.pi,), (np.pi * 1j, np.pi * 1j)]


def jacobian_has_its_determinant() -> str:
    for blocks in GENERIC:
        log = _matrix(blocks)
        gaps = (first - second for first, second in combinations(np.linalg.eigvals(log), 2))
        formula = np.exp(len(log) * np.trace(log)) * np.prod([_resonance(gap) for gap in gaps])
        found = np.linalg.det(_jacobian(log))
        assert np.isclose(found, formula, 1e-6, 0), f"log R = {blocks}: {found} is not {formula}"
    for blocks in RESONANT:
        log = _matrix(blocks)
        gaps = (first - second for first, second in combinations(np.linalg.eigvals(log), 2))
        zeros = sum(abs(_resonance(gap)) < 1e-9 for gap in gaps)
        nullity = log.size - np.linalg.matrix_rank(_jacobian(log), tol=1e-7)
        assert nullity == 2 * zeros > 0, f"log R = {blocks}: nullity {nullity}, {zeros} zeros of D"
    return (
        f"For {len(GENERIC)} logarithms, a numerical Jacobian had the determinant that D gives, to "
        f"1e-6. For {len(RESONANT)} logarithms of I and -I it was singular."
    )


def _matrix(blocks: tuple[complex, ...]) -> np.ndarray:
    """The normal matrix with these blocks, in a basis that depends only on its size."""
    from scipy.linalg import block_diag

    parts = [z.real * np.eye(2) + z.imag * QUARTER_TURN if z.imag else z.real for z in blocks]
    plain = block_diag(*parts)
    basis, _ = np.linalg.qr(np.random.default_rng(0).standard_normal(plain.shape))
    return basis @ plain @ basis.T


def _resonance(gap: complex) -> float:
    """The resonance factor D of two eigenvalues that differ by `gap`."""
    x, y = gap.real, gap.imag
    if abs(gap) < 1e-9:
        return 1.0
    return 2 * (x * np.sinh(x) * np.sinc(y / np.pi) + 1 - np.cosh(x) * np.cos(y)) / abs(gap) ** 2


def _jacobian(log: np.ndarray, step: float = 1e-5) -> np.ndarray:
    """The Jacobian of the map from C to F, for T = 1, by central differences."""
    network = to_numpy(flow(C, 1), [C])
    moves = step * np.eye(log.size).reshape(-1, *log.shape)
    return np.array([(network(log + V) - network(log - V)).ravel() for V in moves]) / (2 * step)
