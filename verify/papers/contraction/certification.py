"""From a floating-point fit to an enclosure of a true minimum."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb, arb_mat
from sympy import Rational, symbols

from derivations.contraction.model import F, X, Y, b, beta, kappa, theta_V, theta_W
from derivations.contraction.standard_form import standard_form
from verify.papers.contraction.local_minimum import (
    STANDING,
    K,
    Point,
    fixed_V,
    fixed_W,
    free_V,
    free_W,
)
from verify.read.sympy.statements import Translator
from verify.relations import equal, slope_between
from verify.witness import Counterexample, Curve, Witness, examine
from verify.witness.errors import NotAnInstance
from verify.witness.evaluation.krawczyk import MAX_UNKNOWNS


@dataclass(frozen=True)
class FitCertificate:
    """Balls that hold a strict local minimum, and the objective there."""

    W: arb_mat
    V: arb_mat
    objective: arb
    tau: arb
    """A rigorous upper bound on tau lies in this ball."""
    evidence: Counterexample

    @property
    def is_global(self) -> bool:
        """Whether tau < 1, so that this is the only global minimiser. False means not shown."""
        return self.tau < 1

    def __repr__(self) -> str:
        kind = "the only global minimiser" if self.is_global else "a strict local minimum"
        return f"certified: {kind}, objective {self.objective.str(12)}, tau {self.tau.str(4)}"


def certify_fit(fit: Any) -> FitCertificate:
    """Enclose the strict local minimum that a fit from `solvers.calibrate` approximates.

    Each float of the data means its shortest decimal. Raises `ValueError` where the fit is too
    large, has sample weights, linear constraints other than masks or an activation of the user's
    own, or cannot be shown to lie at a strict local minimum.
    """
    if not hasattr(fit, "problem"):
        raise TypeError(f"expected a fit from calibrate, and got {type(fit).__name__}")
    problem = fit.problem
    unknowns = 2 * len(problem.X) * len(fit.W) + fit.W.size + fit.V.size + 1
    if unknowns > MAX_UNKNOWNS:
        raise ValueError(
            f"this fit has {unknowns:,} unknowns (2 x rows x neurons, and the weights), "
            f"and at most {MAX_UNKNOWNS} can be certified"
        )
    point = Point.named(masked=not (problem.W_set.is_free and problem.V_set.is_free))
    values, near = model_values(problem), guesses(point, fit)
    J, tau, M, feedback = symbols("J tau M feedback", real=True)
    values[M] = str(max(abs(end) for curve in values[F] for end in curve.slope_bounds(1)))
    slack = 1e-9 * abs(problem.Y).max()
    values[feedback] = 1.0001 * abs(near[point.mu] @ fit.W.T).max() + slack + 1e-20
    hypotheses = [
        *STANDING,
        *point.consistent(),
        *point.stationary(),
        slope_between(F, -M, M, derivative=1),
        point.feedback_within(feedback),
        equal(J, _exact_form(problem)[0] * point.objective),
        equal(tau, point.tau(M, feedback)),
    ]
    proposition = Translator(point.curves_upward(), None, hypotheses).proposition
    try:
        holds, found = examine(proposition, Witness(values, near=near))
    except NotAnInstance as error:
        raise ValueError(f"no minimum can be enclosed near this fit: {error}") from None
    if not holds:
        doubt = "is not" if holds is False else "cannot be shown to be"
        raise ValueError(f"the Hessian at the nearest critical point {doubt} positive definite")
    W, V, objective, bound = (arb_mat(found.enclosure(x)) for x in (point.W, point.V, J, tau))
    if any(_differs(ball, start) for ball, start in ((W, fit.W), (V, fit.V))):
        raise ValueError("this fit is not at a critical point: its weights are far from converged")
    return FitCertificate(W, V, objective[0, 0], bound[0, 0], found)


def _differs(enclosure: arb_mat, weights: np.ndarray) -> bool:
    centre = np.array(enclosure.tolist(), dtype=float)
    return bool(np.linalg.norm(centre - weights) > 1e-3 * np.linalg.norm(centre) + 1e-9)


def model_values(problem: Any) -> dict[Any, Any]:
    """The data and settings of a `solvers` problem, for a `Witness`."""
    sets = problem.W_set, problem.V_set
    if any(len(each.normals) or (each.mask.all() and not each.is_free) for each in sets):
        raise ValueError("a fit with W_constraint or V_subspace cannot be certified: use masks")
    problem.require_unweighted("certify_fit")
    neurons, (_, ridge, penalty) = len(problem.beta), _exact_form(problem)
    return {
        X: problem.X,
        Y: problem.Y,
        beta: problem.beta,
        b: problem.b,
        theta_W: problem.theta_W,
        theta_V: str(ridge),
        kappa: str(penalty),
        F: list(map(_curve, getattr(problem.activation, "each", [problem.activation]))),
        free_W: problem.W_set.mask.astype(int),
        fixed_W: problem.W_set.offset,
        free_V: problem.V_set.mask.astype(int),
        fixed_V: problem.V_set.offset,
        K: np.eye(neurons**2, dtype=int)[np.arange(neurons**2).reshape(neurons, -1).T.ravel()],
    }


def _exact_form(problem: Any) -> list[Rational]:
    """The factor on the loss, theta_V and kappa that bring today's model to its standard form."""
    given = (Rational(str(value)) for value in (problem.theta_W, *problem.given))
    settings = dict(zip((theta_W, theta_V, kappa), given, strict=True))
    form = [factor.xreplace(settings) for factor in standard_form()]
    if form[3:] != [1, 1, 1] or not all(factor.is_Rational for factor in form):
        raise ValueError("only rational factors on the terms of the model's loss can be certified")
    fitted = problem.loss_scale, problem.theta_V, problem.kappa
    if not np.allclose(np.array(form[:3], float), fitted, rtol=1e-12, atol=0):
        raise ValueError("the model has changed since this fit: regenerate, and fit again")
    return form[:3]


def guesses(point: Point, fit: Any) -> dict[Any, Any]:
    """The fit's floating-point values of the point's unknowns."""
    problem, at = fit.problem, fit.conditions()
    s = problem.kappa * problem.theta_W / at.k_lemma
    return {point.W: fit.W, point.V: fit.V, point.U: at.point.state.U, point.mu: at.mu, point.s: s}


def _curve(activation: Any) -> Curve:
    match getattr(activation, "name", None):
        case "softplus":
            return Curve("softplus", rate=activation.parameters[0])
        case "tanh":
            return Curve("tanh")
        case "logistic":
            return Curve("tanh", rate="1/2", gain="1/4", offset="1/2")
        case "identity":
            return Curve(slope=1)
    raise ValueError("only softplus, tanh, logistic and identity activations can be certified")
