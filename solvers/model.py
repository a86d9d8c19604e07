"""What a generated module hands to the driver: minimise f(x) subject to c(x) = 0.

All unknowns are one flat vector x, and all constraints one flat vector c. A symmetric matrix has
one coordinate for each pair of entries. Each stage is a closure over what the earlier ones
computed: data, then a point, its first derivatives, and its second ones.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Vector = np.ndarray
LinearMap = Callable[[Vector], Vector]
# With NumPy's warnings off, a stage that raises one of these or is not finite is off the domain.
OUTSIDE_DOMAIN = (np.linalg.LinAlgError, ArithmeticError)


class Curvature(NamedTuple):
    """The Hessian H of the Lagrangian f + multipliers @ c.

    Attributes:
        product: H v.
        matrix: Forms H, where a formula does so for much less than a product for each column.
        preconditioner: Builds a positive definite map that is near the inverse of H.
    """

    product: LinearMap
    matrix: Callable[[], np.ndarray] | None = None
    preconditioner: Callable[[], LinearMap] | None = None


class Slopes(NamedTuple):
    """The gradient of f, and the Jacobian J of c, whose rows may be dependent.

    Attributes:
        curvature: Takes the multipliers, which are empty without constraints.
        forward: J v. It and the next two are None without constraints.
        backward: J' multipliers.
        jacobian: Forms J, where a formula does so.
        secant: Like `curvature`, with the weights of reweighted least squares for a robust loss.
    """

    gradient: Vector
    curvature: Callable[[Vector], Curvature]
    forward: LinearMap | None = None
    backward: LinearMap | None = None
    jacobian: Callable[[], np.ndarray] | None = None
    secant: Callable[[Vector], Curvature] | None = None


class Point(NamedTuple):
    """The values at one x.

    Attributes:
        magnitude: The sum of the sizes of the terms of f, to which its rounding is relative.
        constraint_magnitudes: The sum of the sizes of the terms of each entry of c.
    """

    objective: float
    magnitude: float
    slopes: Callable[[], Slopes]
    constraints: Vector = np.empty(0)
    constraint_magnitudes: Vector = np.empty(0)


class Model(NamedTuple):
    """A problem with its data. No function changes its argument, and cloudpickle can send all.

    Attributes:
        start: The caller's start, or a default one. It need not meet the constraints.
        draw: A random start, which is likely to be in the domain.
        values: The unknowns' arrays, from x.
        multipliers: An array for each constraint, from the flat multipliers.
        linear_constraints: Whether J is the same at every x.
        sweep: Moves each block that has a closed form to it, in turn, and leaves c as it is.
            The result is a suggestion: it may be outside the domain, or no lower.
        feasibility: `at` for the objective 0, to return cheaply to nonlinear constraints.
        retract: Moves a point to a nearby one that meets all the constraints.
        direct: Whether one `sweep` gives the global minimum.
        convex: Whether every critical point is known to be a minimum.
        strides: The most that a step may change each unknown by.
        valley: At a point, the inverse of the Hessian on directions that preconditioners miss.
    """

    at: Callable[[Vector], Point]
    start: Vector
    draw: Callable[[np.random.Generator], Vector]
    values: Callable[[Vector], list[Any]]
    multipliers: Callable[[Vector], list[Any]]
    linear_constraints: bool = False
    sweep: Callable[[Vector], Vector] | None = None
    feasibility: Callable[[Vector], Point] | None = None
    convex: bool = False
    direct: bool = False
    retract: Callable[[Vector], Vector] | None = None
    strides: Vector | None = None
    valley: Callable[[Vector], LinearMap] | None = None
