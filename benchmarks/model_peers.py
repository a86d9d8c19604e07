"""General optimisers, each timed until its objective first reaches a target.

A peer takes a case, the target and a time limit, and gives CPU seconds, or inf if it did not get
there. Its compiling is not timed. CasADi, JAX and Pymanopt come with the extra "benchmarks".
"""

import math
import os
import time
from functools import partial

import numpy as np
from scipy import optimize

MAX_STEPS = 100_000


class Stop(Exception):
    pass


class Race:
    """A case's derivatives, computed once at each point, until the target or the time limit."""

    def __init__(self, case, target, seconds):
        self.case, self.target, self.seconds = case, target, seconds

    def at(self, x):
        if self.x is None or not (x == self.x).all():
            self.x = x.copy()
            self.found = self.case.derivatives(self.x)
            if self.found[0] <= self.target or time.process_time() > self.began + self.seconds:
                raise Stop
        return self.found

    def time(self, run):
        """The best of three runs, unless the first one falls short."""
        best = math.inf
        for _ in range(3):
            self.x, self.began = None, time.process_time()
            try:
                with np.errstate(all="ignore"):
                    run()
            except (Stop, ValueError):
                pass
            if not self.found[0] <= self.target:
                break
            best = min(best, time.process_time() - self.began)
        return best


def scipy_minimize(method, options, case, target, seconds):
    race, start = Race(case, target, seconds), case.coordinates(case.start)
    second = {} if method == "L-BFGS-B" else {"hessp": lambda x, v: race.at(x)[2](v)}
    return race.time(
        lambda: optimize.minimize(
            lambda x: race.at(x)[0], start, jac=lambda x: race.at(x)[1], method=method,
            options={"maxiter": MAX_STEPS, **options}, **second,
        )
    )  # fmt: skip


def optimistix(case, target, seconds):
    """BFGS, or L-BFGS above 200 unknowns. The whole run is one compiled loop."""
    # Idle threads would count towards its CPU time.
    os.environ.setdefault("XLA_FLAGS", "--xla_cpu_multi_thread_eigen=false")
    import equinox
    import jax
    import jax.numpy as jnp
    import optimistix

    jax.config.update("jax_enable_x64", True)
    start, data = jnp.asarray(case.coordinates(case.start)), tuple(map(jnp.asarray, case.data))
    solver = (optimistix.BFGS if len(start) <= 200 else optimistix.LBFGS)(rtol=0, atol=0)

    @jax.jit
    def run(x, data, most):
        common = {"args": data, "options": {}, "tags": frozenset()}
        common["fn"] = lambda x, data: (case.loss(jnp, x, *data), None)
        scalar = jax.ShapeDtypeStruct((), jnp.float64)
        state = solver.init(y=x, f_struct=scalar, aux_struct=None, **common)
        state, fixed = equinox.partition(state, equinox.is_array)

        def advance(at):
            x, state, _ = solver.step(y=at[1], state=equinox.combine(at[2], fixed), **common)
            return at[0] + 1, x, equinox.filter(state, equinox.is_array)

        def going(at):
            return (at[0] < most) & ((at[0] == 0) | ~(at[2].f_info.f <= target))

        return jax.lax.while_loop(going, advance, (0, x, state))[2].f_info.f

    def timed(most):
        began = time.process_time()
        objective = float(run(start, data, most))
        return time.process_time() - began, objective <= target

    timed(1)
    most = 8
    while not (result := timed(most))[1]:
        if result[0] > seconds or most > MAX_STEPS:
            return math.inf
        most = math.ceil(most * min(8, 1.5 * seconds / result[0]))
    return min(result[0], timed(most)[0], timed(most)[0])


def pymanopt(method, case, target, seconds):
    import pymanopt

    race, shape = Race(case, target, seconds), case.start[0].shape
    manifold = pymanopt.manifolds.Stiefel(*shape)
    function = pymanopt.function.numpy(manifold)
    problem = pymanopt.Problem(
        manifold,
        function(lambda V: race.at(V.ravel())[0]),
        euclidean_gradient=function(lambda V: race.at(V.ravel())[1].reshape(shape)),
        euclidean_hessian=function(lambda V, dV: race.at(V.ravel())[2](dV.ravel()).reshape(shape)),
    )
    solver = getattr(pymanopt.optimizers, method)(
        verbosity=0, max_iterations=MAX_STEPS, min_gradient_norm=0, max_cost_evaluations=MAX_STEPS
    )
    return race.time(lambda: solver.run(problem, initial_point=case.start[0]))


def ipopt(case, target, seconds):
    """For the entropy. It is charged for the share of its iterations that the target needed."""
    import casadi

    A, b, cost = case.data
    x = casadi.MX.sym("x", len(cost))
    model = {"x": x, "f": casadi.dot(x, casadi.log(x) + cost), "g": casadi.DM(A) @ x - b}
    options = {"print_level": 0, "sb": "yes", "tol": 1e-10, "max_cpu_time": seconds}
    options |= {"jac_c_constant": "yes", "mu_strategy": "adaptive", "bound_push": 1e-9}
    settings = {"print_time": False, "show_eval_warnings": False, "ipopt": options}
    solver, best = casadi.nlpsol("entropy", "ipopt", model, settings), math.inf
    for _ in range(3):
        began = time.process_time()
        solver(x0=case.start[0], lbx=0, lbg=0, ubg=0)
        spent, steps = time.process_time() - began, solver.stats()["iterations"]
        there = (np.array(steps["obj"]) <= target) & (np.array(steps["inf_pr"]) <= 1e-8)
        if not there.any():
            break
        best = min(best, spent * (there.argmax() + 1) / len(there))
    return best


def peers(case):
    if case.constraint is None:
        return {
            "L-BFGS-B": partial(
                scipy_minimize, "L-BFGS-B", {"ftol": 0, "gtol": 0, "maxfun": MAX_STEPS}
            ),
            "trust-ncg": partial(scipy_minimize, "trust-ncg", {"gtol": 0}),
            "Newton-CG": partial(scipy_minimize, "Newton-CG", {"xtol": 1e-15}),
            "Optimistix": optimistix,
        }
    if case.constraint == "orthonormal":
        return {
            "Pymanopt trust regions": partial(pymanopt, "TrustRegions"),
            "Pymanopt CG": partial(pymanopt, "ConjugateGradient"),
        }
    return {"IPOPT": ipopt}
