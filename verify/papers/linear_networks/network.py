"""The model: the noise, and the residual network that the dynamics stand for."""

from sympy import Expr, MatrixExpr, MatrixSymbol, Not, Symbol, Trace, exp, symbols
from sympy.logic.boolalg import Boolean

from derivations import Family, Path, norm, spectral_norm
from derivations.linear_networks.model import A, F, R, Sigma, X, Z, d, t, xi
from verify import Claim, Induction, Using, at_most, equal, for_all
from verify.papers.linear_networks.notation import (
    DATA,
    UNCORRELATED,
    I,
    excess_loss,
    loss,
    mean_square,
)
from verify.witness import Witness

step, M, a = symbols("h M a", positive=True)
(N, k), i = symbols("N k", integer=True, positive=True), Symbol("i", integer=True)
exact, layered, weights = Family("X", d, 1), Family("Y", d, 1), Family("A", d, d)
path, u = Path("X", d, 1), MatrixSymbol("u", d, 1)
LAYER_ERROR = M * step**2 / 2
loss_splits = equal(loss(F * X(0)), excess_loss(F) + mean_square(xi) / 2)


def layer(index: Expr) -> MatrixExpr:
    return I + step * weights[index]


def error_bound(count: Expr) -> Expr:
    return M * step / (2 * a) * (exp(a * step * count) - 1)


def is_close(count: Expr) -> Boolean:
    return at_most(norm(exact[count] - layered[count]), error_bound(count))


def by_gronwall() -> Induction:
    """Each layer stretches the error so far by at most 1 + ah, and adds its own."""
    old, new = (exact[j] - layered[j] for j in (k - 1, k))
    own, moved, stretch = exact[k] - layer(k - 1) * exact[k - 1], weights[k - 1] * old, 1 + a * step
    split = at_most(norm(new), norm(old) + step * norm(moved) + norm(own))
    parts = [at_most(norm(moved), a * norm(old)), at_most(norm(own), LAYER_ERROR)]
    grows = at_most(norm(new), stretch * error_bound(k - 1) + LAYER_ERROR)
    tangent = at_most(stretch * exp(a * step * (k - 1)), exp(a * step * k))
    return Induction(
        for_all((i, 0, N), is_close(i)),
        k,
        via=[
            Using(equal(layered[k], layer(k - 1) * layered[k - 1]), split),
            Using(at_most(spectral_norm(weights[k - 1]), a), parts[0]),
            Using(
                [split, *parts, is_close(k - 1)],
                grows,
                at_most(norm(new), stretch * norm(old) + LAYER_ERROR),
            ),
            Using(grows, is_close(k), tangent),
        ],
    )


CLAIMS = [
    Claim(
        "noise-model",
        loss_splits,
        assuming=DATA,
        unstated=[UNCORRELATED],
        title="Up to a constant, the loss of a network map F depends on the data through R and "
        "Sigma alone",
        note="The slides call xi noise, and leave unsaid that it is uncorrelated with the input. "
        "The characteristic equation needs that.",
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
        title="With noise that follows the input, the loss need not split in that way",
    ),
    Claim(
        "resnet-discretisation",
        is_close(N),
        assuming=[
            equal(layered[0], exact[0]),
            for_all(
                (i, 0, N - 1),
                at_most(spectral_norm(weights[i]), a),
                equal(layered[i + 1], layer(i) * layered[i]),
                at_most(norm(exact[i + 1] - layer(i) * exact[i]), LAYER_ERROR),
            ),
        ],
        via=by_gronwall,
        name="Residual network",
        title="For smooth weights, the residual network X + dt A X tends to the continuous one, at "
        "first order in dt",
        note="h is dt, and Nh the depth. X[i] is the continuous network at the depth ih, and Y[i] "
        "the residual one. The hypothesis on X is the next claim, taken at each layer, where M "
        "bounds the second derivative of X. So the weights have to be smooth.",
        depends_on=["resnet-layer"],
    ),
    Claim(
        None,
        at_most(norm(u), LAYER_ERROR),
        assuming=[
            equal(u, path(step) - (I + step * A(0)) * path(0)),
            equal(path(t, 1), A(t) * path(t)),
            at_most(norm(path(t, 2)), M),
            at_most(0, t),
        ],
        via=lambda: [
            at_most(Trace(u.T * path(t, 2)), M * norm(u)),
            at_most(Trace(u.T * (path(t, 1) - path(0, 1))), M * norm(u) * t),
            at_most(Trace(u.T * (path(step) - path(0) - step * path(0, 1))), norm(u) * LAYER_ERROR),
            at_most(norm(u) ** 2, norm(u) * LAYER_ERROR),
        ],
        id="resnet-layer",
        step_of="resnet-discretisation",
        name="One residual layer",
        title="One residual layer of the depth h misses the flow by at most M h^2 / 2",
    ),
]
