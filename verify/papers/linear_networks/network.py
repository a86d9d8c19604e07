"""The model: the noise, and the residual network that the dynamics stand for."""

from sympy import Not, Symbol

from derivations.linear_networks.model import A, F, R, Sigma, X, Z, t, xi
from derivations.matrix.processes import Rate
from verify import Claim, equal
from verify.papers.linear_networks import experiments
from verify.papers.linear_networks.notation import (
    DATA,
    FORWARD,
    UNCORRELATED,
    I,
    excess_loss,
    loss,
    mean_square,
)
from verify.witness import Witness

step = Symbol("h", positive=True)
loss_splits = equal(loss(F * X(0)), excess_loss(F) + mean_square(xi) / 2)

CLAIMS = [
    Claim(
        "noise-model",
        loss_splits,
        assuming=DATA,
        unstated=[UNCORRELATED],
        title="The loss of a network map F depends on the data through R and Sigma alone",
        note="The slides call xi noise, and leave unsaid that it is uncorrelated with the input. "
        "Each formula for a critical point needs that.",
    ),
    Claim(
        None,
        Not(loss_splits),
        assuming=DATA,
        witness=Witness({X: 1, xi: [1], Z: [2], R: 1, Sigma: 1, F: 2}),
        instance=True,
        expect="certified",
        id="noise-model-needed",
        step_of="noise-model",
        name="Correlated noise",
        title="With noise that follows the input, the loss does not split in that way",
    ),
    Claim(
        "resnet-discretisation",
        test=experiments.euler_is_first_order,
        expect="tested",
        name="Residual network",
        title="The residual network X + dt A X tends to the continuous one, at first order in dt",
        argument="It is Euler's method. One layer matches the flow's value and first derivative, "
        "so it errs by O(dt^2), and Gronwall's lemma sums T/dt such errors to O(dt).",
    ),
    Claim(
        None,
        X(t) + step * Rate(X(t), t),
        (I + step * A(t)) * X(t),
        assuming=[FORWARD],
        id="resnet-layer",
        step_of="resnet-discretisation",
        name="One residual layer",
        title="A residual layer is the tangent to the flow",
    ),
]
