"""Models for the driver, from a function and its derivatives."""

import numpy as np
import sympy as sp

from solvers.model import Curvature, Model, Point, Slopes

x, y, z = sp.symbols("x y z", real=True)


def from_functions(f, gradient, hessian, start, constraints=None, linear=False, formed=True):
    """`constraints` is (c, J, the Hessian of multipliers @ c)."""

    def at(v):
        def slopes():
            def curvature(multipliers):
                H = hessian(v) + (constraints[2](v, multipliers) if constraints else 0)
                return Curvature(H.__matmul__, H.copy if formed else None)

            if not constraints:
                return Slopes(gradient(v), curvature)
            J = constraints[1](v)
            return Slopes(gradient(v), curvature, J.__matmul__, J.T.__matmul__)

        terms = np.atleast_1d(f(v))
        c = constraints[0](v) if constraints else np.empty(0)
        return Point(terms.sum(), abs(terms).sum(), slopes, c, abs(c))

    start = np.array(start, float)
    return Model(at, start, lambda rng: rng.normal(size=len(start)), list, list, linear)


def from_formulas(objective, start, *constraints):
    """A model in the first of x, y and z, in which each constraint is to be 0."""
    unknowns = [x, y, z][: len(start)]
    multipliers = sp.symbols(f"m:{len(constraints)}")

    def compiled(formula, shape, *more):
        function = sp.lambdify([unknowns, *more], formula)
        return lambda *given: np.array(function(*given), float).reshape(shape)

    n, c = len(start), sp.Matrix(constraints)
    return from_functions(
        compiled(list(sp.Add.make_args(objective)), -1),
        compiled([objective.diff(v) for v in unknowns], n),
        compiled(sp.hessian(objective, unknowns), (n, n)),
        start,
        constraints
        and (
            compiled(c, -1),
            compiled(c.jacobian(unknowns), (-1, n)),
            compiled(sp.hessian(c.dot(multipliers), unknowns), (n, n), multipliers),
        ),
        linear=all(one.as_poly(unknowns) and sp.total_degree(one) < 2 for one in constraints),
    )


def logistic(X, labels, ridge=0.0, **settings):
    Z = X * labels[:, None]

    def chance(w):
        return np.exp(-np.logaddexp(0, Z @ w))

    return from_functions(
        lambda w: np.logaddexp(0, -Z @ w).sum() + ridge * w @ w / 2,
        lambda w: ridge * w - chance(w) @ Z,
        lambda w: Z.T * (chance(w) * chance(-w)) @ Z + ridge * np.eye(len(w)),
        np.zeros(X.shape[1]),
        **settings,
    )


def least_squares(X, target, slope=None, **settings):
    slope = np.zeros(X.shape[1]) if slope is None else slope
    return from_functions(
        lambda w: [((X @ w - target) ** 2).sum() / 2, slope @ w],
        lambda w: (X @ w - target) @ X + slope,
        lambda w: X.T @ X,
        np.zeros(X.shape[1]),
        **settings,
    )
