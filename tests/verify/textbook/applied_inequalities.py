"""Inequalities from optimisation, statistics and control, model-labelled, in stock SymPy."""

from sympy import (
    Abs,
    BlockMatrix,
    Determinant,
    Eq,
    Identity,
    MatrixSymbol,
    Max,
    Min,
    Q,
    Rational,
    Trace,
    cos,
    exp,
    log,
    sin,
    sqrt,
    symbols,
    tanh,
)

from derivations import norm, spectral_norm
from verify import at_most, positive_definite, positive_semidefinite

n, m = symbols("n m", integer=True, positive=True)
a, b, c = symbols("a b c", real=True)
s, t, L, eta, mu = symbols("s t L eta mu", positive=True)
A, B, H, J, K, P = (MatrixSymbol(name, n, n) for name in "ABHJKP")
C, D, R = MatrixSymbol("C", m, n), MatrixSymbol("D", m, n), MatrixSymbol("R", m, m)
g, x, y, z = (MatrixSymbol(name, n, 1) for name in "gxyz")
r = MatrixSymbol("r", m, 1)
I = Identity(n)


def dot(u, v):
    return Trace(u.T * v)


def length(u):
    return sqrt(dot(u, u))


def real_numbers():
    yield "three products", True, a * b + b * c + c * a <= a**2 + b**2 + c**2
    yield "fourth powers", True, a**3 * b + a * b**3 <= a**4 + b**4
    yield "a skew parabola", True, a**2 + a * b + b**2 >= 0
    yield "a saddle", False, a**2 + 3 * a * b + b**2 >= 0
    yield "variance of a coin", True, a * (1 - a) <= Rational(1, 4)
    yield "bernoulli", True, (1 + a) ** 3 >= 1 + 3 * a, a >= -1
    yield "bernoulli, anywhere", False, (1 + a) ** 3 >= 1 + 3 * a
    yield "engel", True, (a + b) ** 2 / (s + t) <= a**2 / s + b**2 / t
    yield "three means", True, 3 * s * t * L <= s**3 + t**3 + L**3
    yield "nine", True, (s + t + L) * (1 / s + 1 / t + 1 / L) >= 9
    yield "root below tangent", True, sqrt(1 + t) <= 1 + t / 2
    yield "soft sign", True, Abs(a) / sqrt(1 + a**2) < 1
    yield "ridge shrinkage", True, a / (a**2 + t) <= 1 / (2 * sqrt(t))
    yield "logarithm from below", True, t / (1 + t) <= log(1 + t)
    yield "logarithm is monotone", True, log(s) <= log(t), s <= t
    yield "gibbs", True, s * log(s / t) >= s - t
    yield "decay", True, 1 - a <= exp(-a)
    yield "decay, reversed", False, exp(-t) <= 1 - t
    yield "midpoint convexity", True, exp((a + b) / 2) <= (exp(a) + exp(b)) / 2
    yield "logistic slope", True, exp(a) / (1 + exp(a)) ** 2 <= Rational(1, 4)
    yield "softplus", True, log(1 + exp(a)) >= a
    yield "tanh", True, tanh(a) < 1
    yield "cosine", True, Abs(cos(a)) <= 1
    yield "sine", True, Abs(sin(a)) <= Abs(a)
    yield "cosine, likewise", False, Abs(cos(a)) <= Abs(a)
    yield "logarithm is concave", True, log((s + t) / 2) >= (log(s) + log(t)) / 2
    yield "maximum", True, Max(a, b) <= Abs(a) + Abs(b)
    yield "minimum", True, Min(s, t, L) <= (s + t) / 2
    yield "maximum below the mean", False, Max(a, b) <= (a + b) / 2
    yield "geometric", True, t**n <= 1, t <= 1
    yield "geometric, of either sign", False, a**n <= 1, a <= 1
    yield "rate", True, (L - mu) / (L + mu) < 1
    yield "step size", True, Abs(1 - eta * L) < 1, eta < 2 / L
    yield "step size, any", False, Abs(1 - eta * L) < 1


def optimisation():
    yield "triangle", True, length(x + y) <= length(x) + length(y)
    yield "cauchy-schwarz", True, Abs(dot(x, y)) <= length(x) * length(y)
    yield "cosine", True, dot(x, y) / (norm(x) * norm(y)) <= 1
    yield "entries", True, (x.T * y)[0, 0] <= norm(x) * norm(y)
    yield "residual", True, norm(C * x - r) <= spectral_norm(C) * norm(x) + norm(r)
    gradients = C.T * (C * x - r) - C.T * (C * y - r)
    yield "smooth", True, norm(gradients) <= spectral_norm(C) ** 2 * norm(x - y)
    yield "smooth, unsquared", False, norm(gradients) <= spectral_norm(C) * norm(x - y)
    yield "monotone", True, dot(gradients, x - y) >= 0
    mixed = t * x + (1 - t) * y
    yield "convex", True, norm(mixed) ** 2 <= t * norm(x) ** 2 + (1 - t) * norm(y) ** 2, t <= 1
    yield "ball", True, norm(mixed) <= 1, t <= 1, norm(x) <= 1, norm(y) <= 1
    step = norm(x - eta * g) ** 2 <= (1 - 2 * eta * mu + eta**2 * L**2) * norm(x) ** 2
    yield "gradient step", True, step, dot(g, x) >= mu * norm(x) ** 2, norm(g) <= L * norm(x)
    cocoercive = dot(g, x) >= norm(g) ** 2 / L
    yield "cocoercive", True, norm(x - eta * g) <= norm(x), cocoercive, eta <= 2 / L
    yield "cocoercive, long step", False, norm(x - eta * g) <= norm(x), cocoercive, eta <= 3 / L
    yield "projection", True, norm(y - z) <= norm(x - z), dot(x - y, z - y) <= 0
    yield "error bound", True, mu * norm(x) <= norm(g), dot(g, x) >= mu * norm(x) ** 2
    yield "polyak", True, dot(g, x) + mu / 2 * norm(x) ** 2 >= -(norm(g) ** 2) / (2 * mu)
    strong, smooth = positive_semidefinite(H - mu * I), positive_semidefinite(H, L * I - H)
    yield "rayleigh", True, dot(x, H * x) >= mu * norm(x) ** 2, strong
    yield "coercive", True, norm(H * x) >= mu * norm(x), strong
    yield "largest eigenvalue", True, spectral_norm(H) <= L, smooth
    yield "nonexpansive step", True, spectral_norm(I - H / L) <= 1, smooth
    yield "resolvent", True, norm((I + t * H).I * x) <= norm(x), positive_semidefinite(H)
    layers = (A * x).applyfunc(tanh) - (A * y).applyfunc(tanh)
    yield "tanh layer", True, norm(layers) <= spectral_norm(A) * norm(x - y)
    yield "many steps", True, spectral_norm(A**n) <= t**n, spectral_norm(A) <= t
    yield "relaxation", True, norm((1 - a) * x) <= Abs(1 - a) * norm(x)
    yield "normalised", True, norm(x / (1 + norm(x))) < 1


def statistics_and_control():
    gain = P * C.T * (C * P * C.T + R).I
    yield "kalman", True, Trace(P - gain * C * P) <= Trace(P), positive_definite(P, R)
    yield "posterior", True, positive_semidefinite(P - (P.I + C.T * C).I), positive_definite(P)
    yield "leverage", True, dot(x, (P + x * x.T).I * x) < 1, Q.positive_definite(P)
    yield "freedom", True, Trace(C.T * C * (C.T * C + t * I).I) <= n
    yield "trace and inverse", True, Trace(P) * Trace(P.I) >= n**2, Q.positive_definite(P)
    yield "trace of a square", True, Trace(P**2) <= Trace(P) ** 2, Q.positive_definite(P)
    yield "trace of a square, any", False, Trace(P**2) <= Trace(P) ** 2, Eq(P.T, P)
    yield "interleaved", True, Trace(A * B * A * B) <= Trace(A**2 * B**2), Eq(A.T, A), Eq(B.T, B)
    yield "procrustes", True, Trace(A) <= n, Q.orthogonal(A)
    yield "update", True, Determinant(P + x * x.T) >= Determinant(P), Q.positive_definite(P)
    yield "divergence", True, log(Determinant(P)) <= Trace(P) - n, Q.positive_definite(P)
    divergence = Trace(H.I * P) - n + log(Determinant(H) / Determinant(P))
    yield "kullback-leibler", True, divergence >= 0, positive_definite(P, H)
    joint = positive_semidefinite(BlockMatrix([[P, C.T], [C, R]]))
    schur = positive_semidefinite(R - C * P.I * C.T)
    yield "schur complement", True, schur, joint, positive_definite(P)
    yield "schur complement, of any", False, schur, positive_definite(P, R)
    G = H + B.T * P * B
    E = G * K - B.T * P * A
    square = Trace(J.T * G * J) + 2 * Trace(J.T * E) >= -Trace(E.T * G.I * E)
    yield "policy step", True, square, positive_definite(H), positive_semidefinite(P)
    cost = Trace(P) <= Trace((H + C.T * R * C) * P) / eta
    yield "state cost", True, cost, positive_semidefinite(P, R, H - eta * I)
    young = t * C.T * C + D.T * D / t - C.T * D - D.T * C
    yield "young", True, positive_semidefinite(young)
    yield (
        "young, weighted",
        True,
        2 * dot(x, y) <= dot(x, P * x) + dot(y, P.I * y),
        Q.positive_definite(P),
    )
    lyapunov = positive_semidefinite(P - A.T * P * A)
    yield "lyapunov", True, dot(A * x, P * A * x) <= dot(x, P * x), lyapunov
    yield "two steps", True, norm(A * A * x) <= t**2 * norm(x), spectral_norm(A) <= t
    yield (
        "closed loop",
        True,
        spectral_norm(A + B * K) < 1,
        spectral_norm(A) <= 0.5,
        spectral_norm(B) * spectral_norm(K) < 0.5,
    )
    yield (
        "grams",
        True,
        norm(C.T * C - D.T * D) <= (spectral_norm(C) + spectral_norm(D)) * norm(C - D),
    )
    yield "squares", True, norm(A**2 - B**2) <= (norm(A) + norm(B)) * norm(A - B)
    yield "squares, factored", False, norm(A**2 - B**2) <= norm(A + B) * norm(A - B) / 2
    yield "symmetric part", True, norm((A + A.T) / 2) <= norm(A)
    yield (
        "similar",
        True,
        spectral_norm(P * A * P.I) <= spectral_norm(P) * spectral_norm(P.I) * spectral_norm(A),
    )
    yield "still definite", True, positive_definite(I + A), Eq(A.T, A), spectral_norm(A) < 1
    yield (
        "congruence",
        True,
        Trace(C * P * C.T) <= spectral_norm(C) ** 2 * Trace(P),
        Q.positive_definite(P),
    )
    yield "form", True, at_most(x.T * P * x, Trace(P) * x.T * x), Q.positive_definite(P)


TOPICS = real_numbers, optimisation, statistics_and_control
