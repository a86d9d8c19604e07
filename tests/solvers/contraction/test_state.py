import numpy as np
import pytest

from solvers import layered
from solvers.contraction.activations import make_activation
from solvers.contraction.linearised import Linearised
from solvers.contraction.problem import make_problem
from solvers.contraction.state import feed_forward, solve_state


@pytest.mark.parametrize("name, alpha", [("softplus", 1), ("softplus", 1e9), ("tanh", 1)])
@pytest.mark.parametrize("norm", [0.5, 0.9999])
def test_every_row_is_solved_to_rounding_whatever_the_size_of_the_others(name, alpha, norm):
    rng = np.random.default_rng(0)
    drive = rng.standard_normal((300, 3)) * np.geomspace(1e-6, 1e12, 300)[:, None]
    W = np.outer(*[rng.standard_normal(3)] * 2) + 0.01 * rng.standard_normal((3, 3))
    W *= norm / np.linalg.norm(W)
    activation = make_activation(name, alpha, 3)
    (U, F, _), _ = solve_state(drive, W, activation)
    assert np.array_equal(F, activation.value(U))
    assert (abs(U - drive - F @ W) <= 1e-14 * (abs(U) + abs(drive) + abs(F) @ abs(W))).all()


@pytest.mark.parametrize("norm", [0.5, 0.999])
def test_linear_solves_meet_their_equations_whether_or_not_sweeps_converge(norm):
    rng = np.random.default_rng(0)
    rhs, slope = rng.standard_normal((400, 2)), (rng.uniform(size=(400, 2)) < 0.9) * 1.0
    W = norm * np.array([[0.6], [0.8]]) * [0.6, 0.8] + [[0, 1e-4], [0, 0]]
    linear = Linearised(W, slope)
    dU, A = linear.forward(rhs, slope, 1e-13), linear.backward(rhs, slope, 1e-13)
    assert np.allclose(dU - (slope * dU) @ W, rhs, atol=1e-10)
    assert np.allclose(A - slope * (A @ W.T), rhs, atol=1e-10)


@pytest.mark.parametrize(
    "network, depth",
    [
        (layered(1, [3]), 0),
        (layered(1, [2, 3, 1], skip=True), 2),
        (layered(1, [1] * 7), 6),
        (layered(1, [1] * 8), None),
        (layered(1, [2, 1], loops=[0, 0.1, 0]), None),
    ],
)
def test_going_through_the_layers_is_exact_and_only_done_without_loops(network, depth):
    problem = make_problem([1.0], [1.0], **network, alpha=1)
    assert problem.depth == depth
    if depth is not None:
        rng = np.random.default_rng(0)
        drive = rng.standard_normal((5, len(problem.b)))
        W, _ = problem.nearest(1 + rng.uniform(size=problem.W_set.mask.shape), 0)
        state, layers = feed_forward(drive, W, problem.activation, depth)
        expected, general = solve_state(drive, W, problem.activation)
        assert np.allclose(state, expected, rtol=0, atol=1e-14)
        inverses = layers.inverses(state.slope), general.inverses(state.slope)
        assert np.allclose(*inverses, rtol=0, atol=1e-14)
