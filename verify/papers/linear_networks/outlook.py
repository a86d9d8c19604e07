"""What the slides say of finite samples, and how far Example I generalises."""

from sympy import And, Matrix, MatrixSymbol, Rational, diag, eye, log, pi, sqrt

from derivations import spectral_norm
from derivations.linear_networks.characteristic import finite_sample_equation
from derivations.linear_networks.model import B, C, F, Q, R, Sigma, X, lam, xi
from derivations.operators.processes import Expectation
from verify import Claim, equal, less, normal
from verify.papers.linear_networks.main_result import AT_A_CRITICAL_POINT, TO_THE_EQUATION
from verify.papers.linear_networks.notation import DATA, I, as_derived, characteristic, cost, flow
from verify.witness import Witness

with_noise = F.T * (R - F) * Sigma + F.T * Q

principal = MatrixSymbol("L", *C.shape)


def two_rotations() -> Witness:
    """R turns two planes by 3 pi/4, and stretches one of them twelve times as much."""
    unit, K = eye(2), Matrix([[0, -1], [1, 0]])
    logarithm = diag(*(log(k * sqrt(2)) * unit + 3 * pi / 4 * K for k in (1, 12)))
    cheaper = [
        [0.484, -1.955, 0.156, -0.03],
        [1.955, 0.484, -0.03, -0.156],
        [0.721, 1.793, 2.686, -1.985],
        [1.793, -0.721, 1.985, 2.686],
    ]
    values = {R: diag(K - unit, 12 * (K - unit)), principal: logarithm, B: cheaper, lam: 0.03}
    return Witness(values, near={C: logarithm.evalf(4)})


CLAIMS = [
    Claim(
        None,
        And(
            less(spectral_norm(C - principal), Rational(1, 20)),
            less(cost(B, Sigma=I, T=1), cost(C, Sigma=I, T=1)),
        ),
        assuming=[characteristic(Sigma=I, T=1), normal(R)],
        witness=two_rotations,
        instance=True,
        id="principal-branch-global-in-general",
        name="Beyond Example I",
        title="Beyond Example I, a solution next to the principal logarithm need not be a global "
        "minimiser",
        note="The slides speak of the principal branch in Example I alone, so this is no error of "
        "theirs. Here R is normal, d = 4, C solves the equation next to the principal logarithm, "
        "and the weights that B gives cost less.",
        depends_on=["characteristic-equation-converse", "weights-cost"],
    ),
    Claim(
        "finite-sample",
        lam * C,
        with_noise,
        assuming=[
            *DATA,
            *AT_A_CRITICAL_POINT,
            equal(Q, Expectation(xi * X(0).T)),
            equal(F, flow()),
        ],
        via=TO_THE_EQUATION,
        steps=lambda: finite_sample_equation().steps,
        name="Finite samples",
        title="Over a finite sample, the noise adds the term F'Q",
        note="The mean is over any law, and so over N equally likely samples too. In the form with "
        "epsilon_1 and epsilon_2, the second is F'Q, which depends on C.",
        depends_on=["weights-formula"],
    ),
    as_derived(
        "finite-sample",
        "Finite samples",
        [lam * C - with_noise],
        lambda: [finite_sample_equation().value.gap],
    ),
]
