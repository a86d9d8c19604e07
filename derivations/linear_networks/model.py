"""The model: a linear network of continuous depth, its data and its cost.

    minimise    J[A] = E[final_cost(X_T, Z)] + the integral over [0, T] of running_cost(A_t)
    subject to  dX/dt = velocity(X_t, A_t),    with the target Z = R X_0 + xi

Everything else in this package is worked out from these four formulas.
"""

from sympy import MatrixSymbol, Symbol

from derivations.operators.build import add, inner, mul
from derivations.operators.processes import Expectation, Path, RandomMatrix, Time

d = Symbol("d", integer=True, positive=True)
T = Symbol("T", positive=True)
lam = Symbol("lambda", positive=True)
t = Time("t")

# The weights, the state and the costate along the depth.
A = Path("A", d, d)
X, Y = (Path(name, d, 1, random=True) for name in "XY")
Z, xi = (RandomMatrix(name, d, 1) for name in ("Z", "xi"))

# One value of the state, the costate, the target and the weights.
x, y, z = (MatrixSymbol(name, d, 1) for name in "xyz")
B = MatrixSymbol("B", d, d)

# C is A_0. F maps X_0 to X_T; M is its part before some depth, and P its part after.
R, Sigma, Q, C, F, M, P = (MatrixSymbol(name, d, d) for name in ("R", "Sigma", *"QCFMP"))

velocity = mul(B, x)
running_cost = lam * inner(B, B) / 2
final_cost = inner(add(x, -z), add(x, -z)) / 2
target = add(mul(R, X(0)), xi)

# Q vanishes for noise that is uncorrelated with the input, but not over a finite sample.
MOMENTS = {Expectation(mul(X(0), X(0).T)): Sigma, Expectation(mul(xi, X(0).T)): Q}
