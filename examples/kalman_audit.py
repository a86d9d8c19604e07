"""The measurement update of the Kalman filter, as a paper might print it, with one planted slip.

    lemmacheck audit examples/kalman_audit.py --out kalman-report

Equation 5 has R where R^-1 belongs. The audit refutes it with an exact counterexample, and exits
with status 1. To record a known error instead, give its claim `expect="refuted"`.
"""

from sympy import Identity, Inverse, MatrixSymbol, Trace, symbols

from derivations import Gradient
from verify import Claim, equal, positive_definite, positive_semidefinite, symmetric

TITLE = "The Kalman filter's measurement update"

n, m = symbols("n m", integer=True, positive=True)
P = MatrixSymbol("P", n, n)  # the covariance of the state, before the measurement
H = MatrixSymbol("H", m, n)  # what is measured
R = MatrixSymbol("R", m, m)  # the covariance of the measurement's noise
L = MatrixSymbol("L", n, m)  # any gain
I = Identity(n)

S = H * P * H.T + R
K = P * H.T * Inverse(S)
posterior = (I - K * H) * P

# The report shows these names, and defines them under each statement that uses them.
NOTATION = {"S": S, "K": K, "P^+": posterior}


def covariance_after(gain):
    """Joseph's form, which holds for any gain."""
    return (I - gain * H) * P * (I - gain * H).T + gain * R * gain.T


CLAIMS = [
    Claim(
        "1",
        Gradient(Trace(covariance_after(L)), L),
        2 * (L * S - P * H.T),
        assuming=[symmetric(P, R)],
        title="The gradient of the mean squared error in the gain",
    ),
    Claim(
        "2",
        L,
        K,
        assuming=[equal(L * S - P * H.T, 0)],
        title="The gradient vanishes only at Kalman's gain",
        depends_on=["1"],
        main=True,
    ),
    Claim(
        "3",
        covariance_after(K),
        posterior,
        assuming=[symmetric(P, R)],
        title="At that gain, Joseph's form shortens",
        depends_on=["2"],
    ),
    Claim(
        "4",
        Inverse(posterior),
        Inverse(P) + H.T * Inverse(R) * H,
        title="Information adds up",
        depends_on=["3"],
        main=True,
    ),
    Claim(
        "5",
        K,
        posterior * H.T * R,  # the planted slip
        assuming=[positive_definite(P, R)],
        title="The gain in terms of the updated covariance",
        depends_on=["4"],
        main=True,
    ),
    Claim(
        "6",
        positive_semidefinite(P - posterior),
        assuming=[positive_definite(P, R)],
        title="A measurement never adds uncertainty",
        depends_on=["3"],
        main=True,
    ),
]
