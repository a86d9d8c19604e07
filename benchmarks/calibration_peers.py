"""General optimisers, each set up to minimise the calibration loss with exact derivatives.

They all get the best coordinates that we know for them: theta_W W = 2 Z / (1 + |Z|^2), which has
no constraint, is smooth at the edge of the ball, and makes the penalty a sum of squares.

A peer is a function of a case and a time limit. It does its compiling, and returns a function from
a start to the final coordinates. Only that function is timed. CasADi, JAX and Optimistix come with
the extra "benchmarks".
"""

import os
import time
from functools import partial

import numpy as np
from scipy import optimize

MAX_STEPS = 100_000


def coordinates(case, W, V):
    W_free, V_free = case.masks
    s = np.sqrt(1 - case.theta_w**2 * np.sum(W**2))
    return np.concatenate([V[V_free], case.theta_w * W[W_free] / (1 + s)])


def weights(case, x):
    W_free, V_free = case.masks
    W, V, z = np.zeros(W_free.shape), np.zeros(V_free.shape), x[V_free.sum() :]
    W[W_free], V[V_free] = 2 * z / (case.theta_w * (1 + z @ z)), x[: V_free.sum()]
    return W, V


class Loss:
    """The loss for SciPy. Each state is solved once, starting from the one before."""

    def __init__(self, case):
        self.case, self.x, self.U = case, None, None
        self.W_free, self.V_free = case.masks
        self.split = self.V_free.sum()
        self.scale = 2 * np.sqrt(case.kappa / case.theta_w)

    def move(self, x):
        if self.x is None or not np.array_equal(x, self.x):
            self.x, self.v, self.z = x.copy(), x[: self.split].copy(), x[self.split :].copy()
            self.q = 1 + self.z @ self.z
            self.U, self.F, self.A = self.case.state(*weights(self.case, x), self.U)
            self.e = self.case.y - self.U @ self.case.beta

    def through_z(self, in_W):
        """Derivatives in the free entries of W, as derivatives in Z."""
        along = (in_W @ self.z)[..., None] * self.z
        return 2 / (self.case.theta_w * self.q) * (in_W - 2 / self.q * along)

    def value_and_gradient(self, x):
        residuals, case = self.residuals(x), self.case
        mu = self.e[:, None] * self.A
        in_v = case.theta_v * self.v - (case.X.T @ mu)[self.V_free]
        in_z = self.through_z(-(self.F.T @ mu)[self.W_free]) + (self.scale / self.q) ** 2 * self.z
        return residuals @ residuals / 2, np.concatenate([in_v, in_z])

    def residuals(self, x):
        self.move(x)
        ridge = np.sqrt(self.case.theta_v) * self.v
        return np.concatenate([self.e, ridge, self.scale / np.sqrt(self.q) * self.z])

    def jacobian(self, x):
        self.move(x)
        n, k, z = len(self.e), self.split, self.z
        J = np.zeros((n + len(x), len(x)))
        J[:n, :k] = -(self.case.X[:, :, None] * self.A[:, None, :])[:, self.V_free]
        J[:n, k:] = self.through_z(-(self.F[:, :, None] * self.A[:, None, :])[:, self.W_free])
        J[n : n + k, :k] = np.sqrt(self.case.theta_v) * np.eye(k)
        J[n + k :, k:] = self.scale / np.sqrt(self.q) * (np.eye(len(z)) - np.outer(z, z) / self.q)
        return J


def stop_after(seconds):
    deadline = time.process_time() + seconds

    def callback(intermediate_result):
        if time.process_time() > deadline:
            raise StopIteration

    return callback


def scipy_minimize(method, options, case, seconds):
    def run(x):
        return optimize.minimize(
            Loss(case).value_and_gradient,
            x,
            jac=True,
            method=method,
            callback=stop_after(seconds),
            options={"maxiter": MAX_STEPS, "gtol": 1e-9, **options},
        ).x

    return run


def scipy_least_squares(case, seconds):
    def run(x):
        loss, stop = Loss(case), stop_after(seconds)
        limits = {"ftol": 1e-15, "xtol": 1e-15, "gtol": 1e-9, "max_nfev": MAX_STEPS}
        return optimize.least_squares(loss.residuals, x, loss.jacobian, callback=stop, **limits).x

    return run


def ipopt(case, seconds):
    """The full-space problem, with U as unknowns and the state equation as constraints."""
    import casadi

    (n, p), m, (W_free, V_free) = case.X.shape, len(case.beta), case.masks
    v, z = casadi.MX.sym("v", V_free.sum()), casadi.MX.sym("z", W_free.sum())
    u = casadi.MX.sym("u", n * m)
    U = casadi.reshape(u, n, m)

    def placed(entries, free, rows):
        spread = casadi.sparsify(casadi.DM(np.eye(free.size)[:, free.ravel()]))
        return casadi.reshape(spread @ entries, m, rows).T

    q = 1 + casadi.sumsqr(z)
    W, V = placed(2 * z / (case.theta_w * q), W_free, m), placed(v, V_free, p)
    if case.activation == "tanh":
        F = casadi.tanh(U)
    else:
        F = (
            casadi.fmax(case.alpha * U, 0) + casadi.log1p(casadi.exp(-casadi.fabs(case.alpha * U)))
        ) / case.alpha
    loss = casadi.sumsqr(case.y - U @ case.beta) / 2 + case.theta_v * casadi.sumsqr(v) / 2
    loss += 2 * case.kappa / case.theta_w * (1 - 1 / q)
    gaps = casadi.vec(U - case.X @ V - np.tile(case.b, (n, 1)) - F @ W)
    x = casadi.vertcat(v, z, u)

    # Derivatives block by block. Left to colour the whole Hessian, whose rows for the weights are
    # dense, CasADi takes many minutes to set up a problem of 2,000 rows.
    scale, multipliers = casadi.MX.sym("scale"), casadi.MX.sym("multipliers", n * m)
    lagrangian = scale * loss + casadi.dot(multipliers, gaps)
    forward = {"allow_reverse": False}
    in_weights = casadi.jacobian(casadi.gradient(lagrangian, x), casadi.vertcat(v, z), forward)
    in_state = casadi.jacobian(casadi.gradient(lagrangian, u), u, forward)
    below = casadi.horzcat(casadi.MX(n * m, in_weights.size2()), in_state)
    hessian = casadi.triu(casadi.vertcat(in_weights.T, below))
    arguments = [x, casadi.MX.sym("parameters", 0), scale, multipliers]
    solver = casadi.nlpsol(
        "calibration",
        "ipopt",
        {"x": x, "f": loss, "g": gaps},
        {
            "hess_lag": casadi.Function("hessian", arguments, [hessian]),
            "print_time": False,
            "show_eval_warnings": False,
            "ipopt": {"print_level": 0, "sb": "yes", "tol": 1e-9, "max_cpu_time": seconds},
        },
    )

    def run(x):
        start = np.concatenate([x, case.state(*weights(case, x))[0].ravel(order="F")])
        return solver(x0=start, lbg=0, ubg=0)["x"].full().ravel()[: len(x)]

    return run


def optimistix_bfgs(case, seconds):
    """Compiled beforehand. The state is a fixed point, differentiated implicitly."""
    # Idle threads would count towards its CPU time.
    os.environ.setdefault("XLA_FLAGS", "--xla_cpu_multi_thread_eigen=false")
    import jax
    import jax.numpy as jnp
    import optimistix

    jax.config.update("jax_enable_x64", True)
    W_free, V_free = case.masks

    def activate(U):
        if case.activation == "tanh":
            return jnp.tanh(U)
        return jax.nn.softplus(case.alpha * U) / case.alpha

    def fixed_point(step, guess):
        def moving(pair):
            return jnp.linalg.norm(pair[0] - pair[1]) > 1e-14 * jnp.linalg.norm(pair[1])

        return jax.lax.while_loop(
            moving, lambda pair: (pair[1], step(pair[1])), (guess, step(guess))
        )[1]

    def iterate(gap, guess):
        return fixed_point(lambda U: U - gap(U), guess)

    def invert(linear, rhs):
        def solve(operator, B):
            return iterate(lambda A: operator(A) - B, B)

        return jax.lax.custom_linear_solve(linear, rhs, solve, transpose_solve=solve)

    def loss(x, _):
        v, z = x[: V_free.sum()], x[V_free.sum() :]
        q = 1 + z @ z
        W = jnp.zeros(W_free.shape).at[W_free.nonzero()].set(2 * z / (case.theta_w * q))
        drive = case.X @ jnp.zeros(V_free.shape).at[V_free.nonzero()].set(v) + case.b
        U = jax.lax.custom_root(lambda U: U - drive - activate(U) @ W, drive, iterate, invert)
        e = case.y - U @ case.beta
        penalty = 2 * case.kappa / case.theta_w * (1 - 1 / q)
        return e @ e / 2 + case.theta_v * v @ v / 2 + penalty, None

    solver = optimistix.BFGS(rtol=1e-10, atol=1e-10)
    common = {"fn": loss, "args": None, "options": {}, "tags": frozenset()}
    scalar = jax.ShapeDtypeStruct((), jnp.float64)
    begin = jax.jit(lambda x: solver.init(y=x, f_struct=scalar, aux_struct=None, **common))

    @jax.jit
    def advance(x, state):
        """Up to 20 steps, so that the clock can be read between calls."""

        def done(x, state):
            return solver.terminate(y=x, state=state, **common)[0]

        _, x, state = jax.lax.while_loop(
            lambda at: (at[0] < 20) & ~done(*at[1:]),
            lambda at: (at[0] + 1, *solver.step(y=at[1], state=at[2], **common)[:2]),
            (0, x, state),
        )
        return x, state, done(x, state)

    def run(x, seconds=seconds):
        deadline = time.process_time() + seconds
        x, state, finished = advance(x, begin(x))
        while not finished and time.process_time() < deadline:
            x, state, finished = advance(x, state)
        return np.asarray(x)

    run(np.full(V_free.sum() + W_free.sum(), 0.01), seconds=0)
    return run


PEERS = {
    "SciPy BFGS": partial(scipy_minimize, "BFGS", {}),
    "SciPy L-BFGS": partial(scipy_minimize, "L-BFGS-B", {"ftol": 1e-15, "maxfun": MAX_STEPS}),
    "SciPy least_squares": scipy_least_squares,
    "CasADi + IPOPT": ipopt,
    "JAX + Optimistix BFGS": optimistix_bfgs,
}
