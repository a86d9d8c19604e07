"""The entry point: check the arguments, choose the method and the starts."""

from functools import partial
from typing import Any

import numpy as np

from solvers import inputs
from solvers.contraction.fit import Fit
from solvers.contraction.iteration import iterate
from solvers.contraction.newton import minimise
from solvers.contraction.problem import make_problem
from solvers.contraction.restarts import Method, random_starts, search
from solvers.restarts import MAX_RESTARTS

DEFAULT_MAX_ITER = {"newton": 1000, "contraction": 20_000}


def calibrate(
    X: Any,
    y: Any,
    *,
    beta: Any,
    b: Any,
    sample_weight: Any = None,
    theta_w: float = 1.2,
    theta_v: float = 0.05,
    activation: Any = "softplus",
    alpha: float = 0.05,
    penalty: str = "repaired",
    W_constraint: Any = None,
    V_subspace: Any = None,
    W_mask: Any = None,
    V_mask: Any = None,
    W_fixed: Any = None,
    V_fixed: Any = None,
    start: Any = None,
    restarts: int = 1,
    seed: int | np.random.Generator | None = 0,
    n_jobs: int | None = None,
    method: str = "newton",
    delta: float = 0.5,
    tol: float = 1e-9,
    max_iter: int | None = None,
) -> Fit:
    """Find weights W and V at a local minimum of

        |y - U beta|^2 / 2  +  theta_v |V|^2 / 2  +  (1 - sqrt(1 - theta_w^2 |W|^2)) / theta_w,

    where U = XV + 1b' + F(U)W and norms are Frobenius. No intercept is added to X. The defaults of
    the model are those of the paper's Section 4.

    Args:
        X, y: One row for each observation.
        beta, b: Each neuron's fixed output weight and bias.
        sample_weight: A factor on each row's squared error, so that k counts as k copies.
        theta_w, theta_v: The strengths of the penalties, above 1 and above 0.
        activation: "softplus", "tanh", "logistic", "identity", a result of
            `derivations.activation`, or a list with one of those for each neuron.
        alpha: The sharpness of softplus, which is log(1 + exp(alpha u)) / alpha.
        penalty: "printed" halves the penalty on W, as the paper's equation (6) does.
        W_constraint: (R, r), to impose R vec(W) = r, where vec stacks columns.
        V_subspace: (N, V0), to impose V = N V_r + V0.
        W_mask, V_mask: True where an entry is free. The others are 0, or are read from W_fixed
            and V_fixed.
        start: (W, V) to run from. It is first projected on the constraints.
        restarts: How many starts to run from. All but `start` are random, drawn from `seed`.
        n_jobs: How many joblib workers run them. The result does not depend on it.
        method: "contraction" is the paper's iteration, with the step size `delta`. It converges
            only for a large theta_w, and takes no `sample_weight`.
        tol: The largest relative residual of the first-order conditions.
        max_iter: The most steps in a run: by default 1,000, or 20,000 for "contraction".

    Raises:
        ValueError: An argument is invalid. The message names it.
        ConvergenceError: No run converged. It carries the last iterate and the history.
    """
    problem = make_problem(
        X, y, beta=beta, b=b, sample_weight=sample_weight, theta_w=theta_w, theta_v=theta_v,
        activation=activation, alpha=alpha, penalty=penalty,
        W_constraint=W_constraint, W_mask=W_mask, W_fixed=W_fixed,
        V_subspace=V_subspace, V_mask=V_mask, V_fixed=V_fixed,
    )  # fmt: skip
    run = _method(method, delta, tol, max_iter)
    restarts = inputs.count("restarts", restarts, at_most=MAX_RESTARTS)
    n_jobs = inputs.workers("n_jobs", n_jobs)
    starts = [] if start is None else [problem.start_at(start)]
    if start is None and method == "contraction":
        starts = [(problem.W_set.offset, problem.V_set.offset)]
    if restarts > len(starts):
        rng = inputs.generator("seed", seed)
        starts += random_starts(problem, restarts - len(starts), rng)
    return search(problem, run, starts, n_jobs)


def _method(name: str, delta: float, tol: float, max_iter: int | None) -> Method:
    default = DEFAULT_MAX_ITER[inputs.choice("method", name, DEFAULT_MAX_ITER)]
    steps = default if max_iter is None else inputs.count("max_iter", max_iter, at_least=0)
    tol = inputs.number("tol", tol, above=0)
    delta = inputs.number("delta", delta, above=0, at_most=1)
    if name == "newton":
        return partial(minimise, tol=tol, max_iter=steps)
    return partial(iterate, delta=delta, tol=tol, max_iter=steps)
