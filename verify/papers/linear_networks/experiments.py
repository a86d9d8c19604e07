"""Numerical checks of the analytic claims: limits, orders of convergence and continuation.

They rest on floating point, so they can give `tested` and no more.
"""

from itertools import combinations, pairwise

import numpy as np
from numpy.linalg import norm
from sympy import MatrixExpr

from derivations import to_numpy
from derivations.linear_networks.expansion import L, expansion
from derivations.linear_networks.model import C, R, Sigma, T, lam
from verify.papers.linear_networks.example_points import (
    QUARTER_TURN,
    WINDINGS,
    non_normal_start,
    normal_start,
    point_near,
)
from verify.papers.linear_networks.notation import data_term, flow

# Logarithms as blocks aI + bK, each written a + bi. A block with b = 0 has one row.
GENERIC = [(0.3,), (0.2 + 1j, -0.4), (0.1 + 7.5j, 0.5 - 2j, 0.2)]
RESONANT = [(np.pi * 1j,), (2j * np.pi,), (np.pi * 1j, np.pi * 1j)]
DEPTH = 1.7


def euler_is_first_order() -> str:
    from scipy.integrate import solve_ivp

    rng, counts, orders = np.random.default_rng(0), (64, 128, 256, 512), []
    for d in (1, 2, 4):
        base, swing, start = *rng.standard_normal((2, d, d)) / 2, rng.standard_normal(d)

        def velocity(t: float, X: np.ndarray, *weights: np.ndarray) -> np.ndarray:
            return (weights[0] + np.sin(3 * t) * weights[1]) @ X

        run = solve_ivp(
            velocity, (0, DEPTH), start, "DOP853", args=(base, swing), rtol=1e-11, atol=1e-13
        )
        errors = []
        for count in counts:
            X, dt = start, DEPTH / count
            for layer in range(count):
                X = X + dt * velocity(layer * dt, X, base, swing)
            errors.append(norm(X - run.y[:, -1]))
        orders += [np.log2(coarse / fine) for coarse, fine in pairwise(errors)]
    assert np.allclose(orders, 1, atol=0.1), f"the orders of convergence are {orders}"
    return (
        f"With weights that vary in depth, d = 1, 2 and 4, and {counts[0]} to {counts[-1]} layers, "
        f"the error against an ODE solver had orders from {min(orders):.3f} to {max(orders):.3f}."
    )


def scalar_limit() -> str:
    from solvers.linear_networks import scalar_critical_points

    targets, lams = (0.2, 3, 50), (1e-4, 1e-5, 1e-6)
    for target in targets:
        gaps = []
        for small in lams:
            (point,) = scalar_critical_points(target, 2, small, DEPTH)
            gaps.append(point.C.item() - np.log(target) / DEPTH)
        ratios = [large / small for large, small in pairwise(gaps)]
        assert np.allclose(ratios, 10, rtol=0.02), f"R = {target}: the distances are {gaps}"
    return (
        "For R = 0.2, 3 and 50, and lambda from 1e-4 to 1e-6, there was one critical point. Its "
        "distance from log(R)/T fell in proportion to lambda."
    )


def solutions_continue() -> str:
    from scipy.linalg import expm

    printed = to_numpy(lam * C - data_term(), [C, R, Sigma, lam, T])
    for blocks in GENERIC + RESONANT:
        log = _matrix(blocks)
        for small in (1e-2, 1e-3, 1e-4):
            solution = _continued(blocks, small)
            gap = norm(printed(solution, expm(log), np.eye(len(log)), small, DEPTH))
            assert gap < 1e-12, f"log R = {blocks}: the printed equation is off by {gap}"
            assert norm(DEPTH * solution - log) < 10 * small, (
                f"log R = {blocks}: no nearby solution"
            )
    return (
        f"For {len(GENERIC + RESONANT)} logarithms with d from 1 to 5, {len(RESONANT)} of them "
        "resonant, and lambda from 1e-2 to 1e-4, the blocks' solutions lay within 10 lambda of the "
        "logarithm, and met the printed equation to 1e-12."
    )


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


def error_is_of_second_order(printed: MatrixExpr) -> str:
    from scipy.linalg import expm

    two_terms, three_terms = (to_numpy(s, [L, R, lam, T]) for s in (printed, expansion(2).value))
    for blocks in GENERIC + RESONANT:
        log = _matrix(blocks)
        for series, order in ((two_terms, 2), (three_terms, 3)):
            coarse, fine = (
                norm(series(log, expm(log), small, DEPTH) - _continued(blocks, small))
                for small in (2e-3, 1e-3)
            )
            found = np.log2(coarse / fine)
            assert abs(found - order) < 0.05, f"log R = {blocks}: order {found}, and not {order}"
    return (
        f"For {len(GENERIC + RESONANT)} logarithms, not all of them principal, halving lambda "
        "divided the error of the printed formula by 4. With the next derived term it did so by 8."
    )


def one_point_is_left() -> str:
    from solvers import critical_point

    starts = [non_normal_start(winding) for winding in WINDINGS]
    before, after = (_count([point_near(start, at).C for start in starts]) for at in (0.03, 0.2))
    assert (before, after) == (len(starts), 1), f"Example I has {before}, then {after} points"
    rng, problems, tries = np.random.default_rng(0), 3, 4
    for d in range(2, 2 + problems):
        target, root = 3 * rng.standard_normal((d, d)), rng.standard_normal((d, d))
        moment = root @ root.T
        pull = norm(target @ moment @ target.T, 2)
        for strength in (pull / 50, 10 * pull):
            guesses = rng.standard_normal((tries, d, d))
            points = [critical_point(target, moment, strength, start=guess) for guess in guesses]
            growth = max(np.linalg.eigvalsh(point.C + point.C.T)[-1] / 2 for point in points)
            assert growth <= pull / (4 * strength), f"d = {d}: the weights break the bound"
        assert _count([point.C for point in points]) == 1, f"d = {d}: several points are left"
    return (
        f"In Example I, {len(starts)} starts led to as many points at lambda = 0.03, and to one at "
        f"0.2. In {problems} random problems every point found met the bound on the weights, and "
        f"for large lambda {tries} random starts led to one point."
    )


def last_fold() -> str:
    from solvers import follow_branch

    drawn, other = (
        follow_branch(QUARTER_TURN, np.eye(2), start(-1), lam_max=1)
        for start in (normal_start, non_normal_start)
    )
    last_drawn, last = drawn.folds[0].lam, other.folds[0].lam
    survivor = next(point for point in other.points if point.lam > last_drawn)
    assert survivor.lam < last and survivor.morse_index() == 0, "no minimiser outlasts the fold"
    return (
        f"For n = -1 the normal branch folds at lambda = {last_drawn:.7f}. The non-normal one has "
        f"index 0 at {survivor.lam:.4f}, and folds at {last:.7f}."
    )


def _count(matrices: list[np.ndarray]) -> int:
    return sum(
        all(norm(M - other) > 1e-6 for other in matrices[:k]) for k, M in enumerate(matrices)
    )


def _matrix(blocks: tuple[complex, ...]) -> np.ndarray:
    """The normal matrix with these blocks, in a basis that depends only on its size."""
    from scipy.linalg import block_diag

    parts = [z.real * np.eye(2) + z.imag * QUARTER_TURN if z.imag else z.real for z in blocks]
    plain = block_diag(*parts)
    basis, _ = np.linalg.qr(np.random.default_rng(0).standard_normal(plain.shape))
    return basis @ plain @ basis.T


def _continued(blocks: tuple[complex, ...], small: float) -> np.ndarray:
    """The solution C at a small lambda, by iterating each block's contraction in w = Tz."""
    w = log = np.array(blocks, dtype=complex)
    for _ in range(50):
        w = log + np.log1p(-small * w / DEPTH * np.exp(-w.conj() - log))
    return _matrix(tuple(w)) / DEPTH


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
