"""The proposition on Sigma = I and a normal R: the solutions at lambda = 0, and those near them."""

from sympy import And, Identity, ImmutableMatrix, Rational, Symbol, pi

from derivations import Rate, expm
from derivations.linear_networks.model import C, R, T, lam
from verify import Claim, equal, less, normal
from verify.papers.linear_networks import experiments
from verify.papers.linear_networks.notation import I, characteristic, flow, squared

I_2, K = Identity(2), ImmutableMatrix([[0, -1], [1, 0]])
stretched_turn = pi * ImmutableMatrix([[0, -4], [1, 0]])
epsilon = Symbol("epsilon", real=True)
nudged_half_turn = pi * K + epsilon * ImmutableMatrix([[1, 0], [0, -1]])
lopsided = Rational(1, 4) * pi * ImmutableMatrix([[3, -5], [5, -3]])

CLAIMS = [
    Claim(
        "normal-solutions",
        characteristic(Sigma=I, lam=0),
        assuming=[equal(expm(T * C), R)],
        unstated=[normal(C)],
        via=[equal(flow(), expm(T * C))],
        main=True,
        title="At lambda = 0 and Sigma = I, each normal logarithm of R gives the solution log(R)/T",
        note="log R has to mean a logarithm that is real and normal. A normal R may have none, as "
        "diag(-1, -2) shows, and may have others that give no solution.",
        depends_on=["characteristic-equation"],
    ),
    Claim(
        None,
        expm(T * C),
        R,
        assuming=[characteristic(Sigma=I, lam=0), normal(C)],
        via=[equal(flow(), expm(T * C))],
        id="normal-solutions-are-logarithms",
        step_of="normal-solutions",
        name="Normal solutions, converse",
        title="At lambda = 0 and Sigma = I, each normal solution is a logarithm of R over T",
    ),
    Claim(
        None,
        And(equal(expm(stretched_turn), I_2), equal(flow(stretched_turn, 1), -I_2)),
        id="normal-logarithm-needed",
        step_of="normal-solutions",
        name="A non-normal logarithm",
        title="A logarithm of R = I that is not normal gives the network map -I, and no solution",
    ),
    Claim(
        None,
        lam * C,
        expm(T * C.T) * (R - expm(T * C)),
        assuming=[characteristic(Sigma=I), normal(C)],
        via=[equal(flow(), expm(T * C))],
        id="continuation-normal-equation",
        step_of="continuation-existence",
        name="Equation for a normal C",
        title="For Sigma = I and a normal C, the equation has this shorter form",
    ),
    Claim(
        "continuation-by-implicit-function-theorem",
        test=experiments.jacobian_has_its_determinant,
        name="Implicit function theorem",
        title="The implicit function theorem applies to the whole matrix, unless log R is resonant",
        note="The slides name the theorem, and do not say in which unknowns it is applied. In the "
        "whole matrix, its Jacobian is singular for some normal R, such as -I. The solutions "
        "continue even then, block by block, but the theorem no longer shows that the continuation "
        "is unique. The condition is not machine-checked: that needs the derivative of the "
        "exponential in any direction.",
        argument="At an exact fit, the Jacobian of the equation is invertible where that of the "
        "map from C to F is. In a basis of eigenvectors of L = log R, the latter couples only the "
        "entries (i, j) and (j, i). If the two eigenvalues of L differ by x + iy, then the "
        "determinant of that pair is a nonzero multiple of "
        "D = 2 (x sinh x sin(y)/y + 1 - cosh x cos y) / (x^2 + y^2). "
        "Resonant means that some D is 0.",
        depends_on=["normal-solutions"],
    ),
    Claim(
        None,
        Rate(flow(nudged_half_turn, 1), epsilon),
        0,
        assuming=[equal(epsilon, 0)],
        id="continuation-resonance",
        step_of="continuation-by-implicit-function-theorem",
        name="A resonant logarithm",
        title="At the half turn, a logarithm of -I, the Jacobian is singular",
        note="The network map does not change, to first order, along diag(1, -1).",
    ),
    Claim(
        "nonnormal-solutions-exist",
        And(
            characteristic(lopsided, R=K.T, Sigma=I_2, lam=0, T=1),
            less(0, squared(lopsided * lopsided.T - lopsided.T * lopsided)),
        ),
        name="Non-normal solutions",
        title="The normal R of Example I has a solution that is not normal",
        note="Here lambda = 0. CC' - C'C has a positive norm.",
        depends_on=["characteristic-equation"],
    ),
]
