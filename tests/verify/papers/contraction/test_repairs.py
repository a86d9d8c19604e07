"""The repairs are not vacuous, and the solver evaluates the very conditions that are proved."""

import numpy as np
import pytest
from sympy import Identity, Inverse, Rational, Symbol

from derivations import norm, spectral_norm
from derivations.contraction import model as given
from solvers import calibrate
from solvers.contraction.bounds import thresholds
from verify import Curve, Witness, less
from verify.papers.contraction import CLAIMS, convergence
from verify.papers.contraction import notation as paper
from verify.papers.contraction import repaired_theorem as repair
from verify.read.sympy.statements import Translator
from verify.witness import examine

BY_ID = {claim.id: claim for claim in CLAIMS}
X, y, beta, b = [[1, -1], [1, 0], [2, 1]], [2, -1, 3], [1, -2], [0, 1]
MODEL = {"beta": beta, "b": b, "theta_v": 2, "alpha": 4}
DATA = {"X": X, "Y": y, "beta": beta, "b": b, "theta_V": 2, "F": Curve("softplus", 4), "M": 1}
CONSTRAINTS = {"N": [[1], [2]], "V_0": [[1, 0], [0, -1]], "R": [[1, 1, 0, 0]], "r": ["1/1000000"]}
CONSTRAINED = {
    "V_subspace": (CONSTRAINTS["N"], CONSTRAINTS["V_0"]),
    "W_constraint": (CONSTRAINTS["R"], [1e-6]),
}


def holds(statement, hypotheses, values, **near):
    return examine(Translator(statement, None, hypotheses).proposition, Witness(values, near=near))[
        0
    ]


def tightest(constrained):
    """The least L and A that the repaired theorem allows, with room for ball arithmetic."""
    Q, C = paper.Q, given.ones * given.b.T
    if constrained:
        fixed = given.X * (Identity(given.p) - paper.subspace_projector) * given.V_0
        Q, C = paper.Q_hat, C + fixed
    room = 1 + Rational(1, 10**9)
    reach = repair.size(repair.ORIGIN) + norm(paper.F_0)
    return {
        "Q": Q,
        "C": C,
        "L": room * spectral_norm(Inverse(repair.system)),
        "A": room * reach / (1 - repair.L / given.theta_W),
    }


ORIGIN = {"U_0": np.zeros((3, 2)), "mu_0": np.zeros((3, 2))}


@pytest.mark.parametrize("constrained", [False, True])
@pytest.mark.parametrize(("penalty", "kappa"), [("repaired", 1), ("printed", "1/2")])
def test_the_solvers_threshold_is_where_the_proved_condition_begins(penalty, kappa, constrained):
    options = CONSTRAINED if constrained else {}
    threshold = thresholds(X, y, **MODEL, **options, penalty=penalty).repaired
    values = DATA | CONSTRAINTS | tightest(constrained) | {"kappa": kappa}
    for factor in (0.9999, 1.0001):
        at = values | {"theta_W": factor * threshold}
        assert holds(less(repair.K, 1), repair.CONDITION[:-1], at, **ORIGIN) is (factor > 1)


@pytest.mark.parametrize(
    ("formula", "name", "options"),
    [
        (paper.THEOREM_1_THRESHOLD, "theorem_1", {}),
        (paper.THEOREM_2_THRESHOLD, "theorem_2", {}),
        (paper.CONSTRAINED_THEOREM_1_THRESHOLD, "theorem_1", CONSTRAINED),
        (paper.CONSTRAINED_THEOREM_2_THRESHOLD, "theorem_2", CONSTRAINED),
    ],
    ids=["1", "2", "constrained 1", "constrained 2"],
)
def test_the_solvers_printed_thresholds_are_the_audited_ones(formula, name, options):
    found = getattr(thresholds(X, y, **MODEL, **options, theta_w=3), name)
    values = DATA | CONSTRAINTS | {"theta_W": 3, "Omega": np.eye(2), "found": found}
    assert holds(less(abs(formula / Symbol("found") - 1), 1e-9), [], values)


def test_a_fit_above_the_threshold_meets_every_hypothesis_of_the_repaired_theorem():
    theta = round(1.01 * thresholds(X, y, **MODEL).repaired)
    fit = calibrate(X, y, **MODEL, theta_w=theta)
    U = np.array(X) @ fit.V + b
    mu = np.outer(y - fit.predict(X), beta)
    values = DATA | tightest(False) | {"kappa": 1, "theta_W": theta}
    near = ORIGIN | {"U_*": U, "mu_*": mu}
    fixed = convergence.free().maps(convergence.FIXED, convergence.FIXED)
    assert holds(less(repair.K, 1), [*repair.CONDITION, fixed], values, **near)


@pytest.mark.parametrize("delta", [0.3, 1])
@pytest.mark.parametrize("penalty", ["printed", "repaired"])
def test_above_the_threshold_the_iteration_reaches_the_minimiser_from_afar(penalty, delta):
    rng, model = np.random.default_rng(0), MODEL | {"penalty": penalty}
    model["theta_w"] = 1.01 * thresholds(X, y, **model).repaired
    start = rng.uniform(-0.4, 0.4, (2, 2)) / model["theta_w"], rng.normal(0, 100, (2, 2))
    fit = calibrate(X, y, **model, method="contraction", delta=delta, start=start)
    assert np.allclose(fit.V, calibrate(X, y, **model).V, atol=1e-6)


def test_the_hypotheses_of_the_test_tau_can_be_met():
    data = {"F": Curve(slope=1), "X": 1, "Y": 1.49, "beta": 1, "b": 0, "M": 0, "c": 1}
    settings = {"theta_W": 2, "theta_V": 1, "kappa": "14/15"}
    critical = {"W": 0.3, "s": 0.8, "V": 0.7, "U": 1, "mu": 0.7}
    other = {"W_2": -0.4, "s_2": 0.6, "V_2": 1.4, "U_2": 1}
    claim = BY_ID["tau"]
    assert holds(claim.lhs(), claim.assuming(), data | settings | critical | other)
