"""Finding a first point in the domain, and moving from it to the constraints."""

import math
from contextlib import suppress

import numpy as np

from solvers.arrays import Array, norm
from solvers.driver.constraints import MET, NEARLY_MET, Normals, noise, typical
from solvers.driver.iterate import Iterate, Surface, evaluate
from solvers.driver.matrix_free import equilibrate
from solvers.model import OUTSIDE_DOMAIN, Model, Point

MAX_STEPS, MAX_CUTS, MAX_DRAWS = 200, 30, 5


class Infeasible(Exception):
    """The violation of the constraints stopped falling, at this iterate."""

    def __init__(self, closest: Iterate) -> None:
        self.closest = closest


def approach(surface: Surface, start: Iterate, normals: Normals | None = None) -> Iterate:
    """Gauss-Newton steps to the constraints, until they are met or the domain's edge is in the way.

    In the second case `surface.level` is what is left of the violation. Steps on that level then
    lead away from the edge, and give `normals` in a metric that knows of it.
    """
    model, here = surface.model, start
    with suppress(*OUTSIDE_DOMAIN):
        if model.retract and (met := evaluate(model, model.retract(here.x))).objective < math.inf:
            surface.level = 0.0
            return met
    for _ in range(MAX_STEPS):
        violation = here.point.constraints
        normals = normals or surface.normals_at(here.point)
        sizes = abs(here.x) + (1e-3 * abs(start.x) if model.linear_constraints else 0)
        surface.least_reach = normals.reach(np.full_like(sizes, typical(sizes)))
        allowed = here.point.constraint_magnitudes + normals.reach(sizes) + surface.least_reach
        error = float((abs(violation) / allowed).max())
        if error <= MET:
            break
        nearer, blocked = _nearer(model, here, normals.correction(violation), allowed)
        if not model.linear_constraints and not blocked:
            # From far outside a long ellipsoid, its normals lead inwards only slowly.
            halved = evaluate(model, here.x / 2)
            if halved.objective < math.inf and _violation(halved) < _violation(nearer or here):
                nearer = halved
        if blocked:
            nearer = nearer or here
            surface.level = nearer.point.constraints
            return nearer
        if nearer is None:
            if error <= NEARLY_MET:
                break
            raise Infeasible(here)
        here, normals = nearer, normals if model.linear_constraints else None
    else:
        raise Infeasible(here)
    surface.level = 0.0
    return here


def approach_from_anywhere(surface: Surface, start: Iterate) -> Iterate:
    """`approach`, tried again from random points if nonlinear constraints stall it."""
    model, rng = surface.model, None
    if model.feasibility and not model.retract:
        _scale_by_constraints(surface, model.feasibility(start.x))
    for draws in range(MAX_DRAWS + 1):
        trial = start
        if draws:
            rng = rng or np.random.default_rng(0)
            drawn = model.draw(rng)
            # The first try stays close, since the start may only lie on a symmetry.
            trial = evaluate(model, start.x + 1e-2 * (drawn - start.x) if draws == 1 else drawn)
        try:
            if trial.objective < math.inf:
                return approach(surface, trial)
        except Infeasible as failure:
            closest = failure.closest
            if model.linear_constraints:
                break
        except OUTSIDE_DOMAIN:
            closest = trial
    raise Infeasible(closest)


def _scale_by_constraints(surface: Surface, point: Point) -> None:
    """Take the units from the curvature of the constraints, as those of B in x'Bx = 1."""
    with suppress(*OUTSIDE_DOMAIN):
        weights = 1 + abs(noise(len(point.constraints))[1]) / 10
        product = point.slopes().curvature(weights).product
        surface.rescale(equilibrate(product, surface.units, 4), point)


def _violation(at: Iterate) -> float:
    return norm(at.point.constraints)


def _nearer(
    model: Model, here: Iterate, step: Array, allowed: Array
) -> tuple[Iterate | None, bool]:
    """A point along the step with less violation, and whether the domain cut the step short."""
    # Only for linear constraints are the sizes of the terms at one point a guide to the next.
    weights = 1 / allowed if model.linear_constraints else 1.0
    before, length, blocked = norm(weights * here.point.constraints), 1.0, False
    for _ in range(MAX_CUTS):
        trial = evaluate(model, here.x + length * step)
        if trial.objective == math.inf:
            blocked = True
        elif norm(weights * trial.point.constraints) <= (1 - length / 10) * before:
            if blocked:
                # Stop short, so as not to end on the very edge.
                shorter = evaluate(model, here.x + 0.9 * length * step)
                trial = shorter if shorter.objective < math.inf else trial
            return trial, blocked
        elif model.linear_constraints:
            return None, False
        else:
            blocked = False
        length /= 2
    return None, blocked
