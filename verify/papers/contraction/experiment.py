"""Section 4: the printed result of the experiment, and the minima of its loss."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from sympy import And, Expr, Not, symbols
from sympy.logic.boolalg import Boolean

from derivations.contraction.model import X, Y, theta_V, theta_W
from verify import Claim, equal, less
from verify.papers.contraction import example
from verify.papers.contraction.certification import guesses, model_values
from verify.papers.contraction.local_minimum import STANDING, Point
from verify.papers.contraction.notation import lipschitz_bound
from verify.witness import Witness

point = Point.named()
J, SSE = symbols("J SSE", real=True)
MEASURES = [equal(J, point.objective), equal(SSE, point.squared_error)]
stationary_in_V = equal(theta_V * point.V, X.T * point.mu)
HALF_LAST_DIGIT = "1/200000000"


def between(low: float, value: Expr, high: float) -> Boolean:
    return And(less(low, value), less(value, high))


def exact_model(fit: Any) -> dict[Any, Any]:
    return model_values(fit.problem) | {X: example.INPUTS, Y: example.TARGETS}


def every_rounding() -> Witness:
    """All weights that round to the printed ones, each with its own U, mu and s."""
    fit = example.fit_at(example.PRINTED)
    near = guesses(point, fit)
    weights = {symbol: near.pop(symbol) for symbol in (point.W, point.V)}
    near[point.s] = (1 - fit.problem.theta_W**2 * (fit.W**2).sum()) ** 0.5
    return Witness(
        exact_model(fit) | weights, near=near, within=dict.fromkeys(weights, HALF_LAST_DIGIT)
    )


def minimum_near(start: Any) -> Witness:
    fit = example.minimum_from(start)
    return Witness(exact_model(fit), near=guesses(point, fit))


def strict_minimum(start: Any, objective: float, error: float, **details: Any) -> Claim:
    """A strict minimum near `start` has this objective to 2 decimals, and this error to 1."""
    return Claim(
        None,
        lambda: And(
            point.curves_upward(),
            between(round(objective - 0.005, 3), J, round(objective + 0.005, 3)),
            between(round(error - 0.05, 2), SSE, round(error + 0.05, 2)),
        ),
        assuming=lambda: [*STANDING, *point.consistent(), *point.stationary(), *MEASURES],
        witness=partial(minimum_near, start),
        instance=True,
        expect="certified",
        **details,
    )


def rerun() -> str:
    runs = list(map(example.run_as_printed, example.SEEDS))
    stopped = [run for run in runs if run.stopped]
    near = [run for run in stopped if example.distance_from_printed(run.fit.V) < 0.1]
    assert len(stopped) > len(runs) / 2, "most runs did not meet the stopping rule"
    assert near, "no run ended near the printed V"
    assert all(run.fit.residual > 0.01 for run in stopped), "a run ended near a stationary point"

    def listed(values: Iterable[float], form: str) -> str:
        return ", ".join(format(value, form) for value in values)

    return (
        f"Of {len(runs)} runs, {len(stopped)} met the stopping rule, and {len(near)} ended near "
        "the printed V, at distances of "
        f"{listed((example.distance_from_printed(run.fit.V) for run in near), '.1%')}. "
        f"Their squared errors were {listed((run.squared_errors[-1] for run in near), ',.0f')} by "
        f"their own U, and {listed((example.squared_error(run.fit) for run in near), ',.0f')} by "
        "the state that their weights give."
    )


CLAIMS = [
    Claim(
        None,
        stationary_in_V,
        assuming=lambda: [*STANDING, *point.consistent()],
        witness=every_rounding,
        instance=True,
        expect="refuted",
        id="section-4",
        name="Weights of Section 4",
        title="The printed weights are stationary, as the optimal solution is",
        finding="The experiment reproduces roughly, but the printed weights are not yet a "
        "stationary point: in our reruns the stopping rule ends the iteration early.",
        severity="local",
        note="The paper says that its algorithm converges towards the optimal solution, and prints "
        "the weights at which it stopped. It does not say how near they are. Optimal weights meet "
        "line 3 of (8), whichever scale the penalty has, and no weights that round to the printed "
        "ones do.",
        depends_on=["8.3"],
    ),
    Claim(
        None,
        And(Not(stationary_in_V), between(7341, SSE, 7342), between(4422.5, J, 4423.5)),
        assuming=lambda: [*STANDING, *point.consistent(), *MEASURES],
        witness=every_rounding,
        instance=True,
        expect="certified",
        id="section-4-printed-point",
        title="At any rounding of its digits, the printed point is not stationary",
        note="Its squared error is 7,342, and the loss (6) is 4,423.",
    ),
    strict_minimum(
        example.PRINTED,
        766.63,
        393.9,
        repairs="section-4",
        title="The loss has a strict local minimum of 766.63, found from the printed point",
        note="Its squared error is 393.9. The matrix is the Hessian of the loss in the weights, by "
        "a formula of ours that is tested and not proved. K is the permutation that takes vec(W) "
        "to vec(W').",
    ),
    strict_minimum(
        example.BEST_KNOWN,
        765.95,
        394.1,
        id="section-4-second-minimum",
        title="Another strict local minimum has a lower loss, 765.95",
        note="So the paper's own example has more than one. This is the best that is known, "
        "and it is not shown to be global.",
    ),
    Claim(
        None,
        less(theta_W, lipschitz_bound()) & between(8677.8, lipschitz_bound(), 8677.9),
        witness=lambda: Witness(exact_model(example.fit_at(example.PRINTED))),
        instance=True,
        expect="certified",
        id="section-4-threshold",
        title="The experiment is far below the thresholds of Theorems 1 and 2",
        note="Both multiply this constant, about 8,678, by a factor of at least 1. "
        "The experiment has theta_W = 1.2.",
    ),
    Claim(
        None,
        test=rerun,
        expect="tested",
        id="section-4-iteration",
        name="Section 4",
        main=True,
        title="The experiment reproduces roughly, and in our runs its rule stops short of a "
        "stationary point",
        note="The paper names no start, so U and mu were drawn at random, and V is compared up to "
        "the order of the neurons. An iterate's own U can fit the data well while its weights do "
        "not, since U solves the state equation only at a fixed point. Runs in floating point "
        "prove nothing, and a certified run would need the paper's start.",
    ),
]
