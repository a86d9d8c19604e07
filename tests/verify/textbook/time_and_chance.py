"""Claims on exponentials, paths and moments, model-labelled: (name, true?, claim, *hypotheses)."""

from sympy import (
    BlockDiagMatrix,
    BlockMatrix,
    Derivative,
    Eq,
    Function,
    Identity,
    ImmutableMatrix,
    MatrixSymbol,
    Symbol,
    ZeroMatrix,
    cos,
    cosh,
    exp,
    log,
    pi,
    sin,
    sinh,
    symbols,
)
from sympy import Determinant as det
from sympy import Inverse as inv
from sympy import KroneckerProduct as kron
from sympy import Trace as tr
from sympy.stats import Covariance, Expectation, Variance
from sympy.stats.rv import RandomMatrixSymbol, RandomSymbol

from derivations import Gradient, Path, RandomMatrix, Rate, Time, expm, norm, spectral_norm, vec
from derivations import expectation as E
from verify import (
    at_most,
    equal,
    idempotent,
    invertible,
    less,
    normal,
    orthogonal,
    positive_definite,
    positive_semidefinite,
    skew_symmetric,
    symmetric,
)

n, m, k = symbols("n m k", integer=True, positive=True)
a, c, s = symbols("a c s", real=True)
T, turns, t = Symbol("T", positive=True), Symbol("j", integer=True), Time("t")
A, B, C, S = (MatrixSymbol(name, n, n) for name in "ABCS")
M, G, I = MatrixSymbol("M", m, m), MatrixSymbol("G", n, m), Identity(n)
u, v, mu = (MatrixSymbol(name, n, 1) for name in ("u", "v", "mu"))
x, y = (RandomMatrix(name, n, 1) for name in "xy")
W = RandomMatrix("W", n, n)
P, L, Q = (Path(name, n, n) for name in "PLQ")
z, w, f = Path("z", n, 1), Path("w", n, 1), Path("f", 1, 1)
state = Path("X", n, 1, random=True)
g, O = Function("g"), ZeroMatrix(n, n)
X, Y = (RandomMatrixSymbol(name, n, 1) for name in "XY")
p, r, noise = RandomSymbol("p"), RandomSymbol("r"), RandomMatrix("e", m, 1)
commute = equal(A * B, B * A)
moments = [equal(E(x), mu), equal(E((x - mu) * (x - mu).T), S)]
flow = [equal(P(t, 1), L(t) * P(t)), equal(P(0), I)]
linear, onwards = equal(z(t, 1), A * z(t)), at_most(0, t)
forced, growth = equal(z(t, 1), A * z(t) + u), Eq(g(t).diff(t), a * g(t))
riccati = equal(P(t, 1), A * P(t) + P(t) * A.T - P(t) * S * P(t))
descent = [equal(P(t, 1), (A - P(t) * L(t)) * L(t).T), equal(L(t, 1), P(t).T * (A - P(t) * L(t)))]
H = MatrixSymbol("H", m, n)
filtered, kept = x - G * (H * x + noise), I - G * H
sensor = [equal(E(x * x.T), S), equal(E(noise * noise.T), M), equal(E(x * noise.T), 0)]


def two(*entries):
    return ImmutableMatrix(2, 2, entries)


J = two(0, -1, 1, 0)

EXPONENTIALS = [
    ("zero", True, equal(expm(A - A), I)),
    ("inverse", True, equal(inv(expm(A)), expm(-A))),
    ("inverse of the exponent", False, equal(inv(expm(A)), expm(inv(A)))),
    ("invertible", True, invertible(expm(A) * expm(B))),
    ("commuting sum", True, equal(expm(A + B), expm(A) * expm(B)), commute),
    ("any sum", False, equal(expm(A + B), expm(A) * expm(B))),
    ("commuting factors", True, equal(expm(A) * expm(B), expm(B) * expm(A)), commute),
    ("passes what commutes", True, equal(B * expm(s * A), expm(s * A) * B), commute),
    ("passes anything", False, equal(B * expm(A), expm(A) * B)),
    ("group law", True, equal(expm((s + c) * A), expm(s * A) * expm(c * A))),
    (
        "group law of a sum",
        True,
        equal(expm((s - c) * (A + B)) * expm(c * (A + B)), expm(s * (A + B))),
    ),
    ("cube", True, equal(expm(A) ** 3, expm(3 * A))),
    ("half", True, equal(expm(A / 2) ** 2, expm(A))),
    ("power", True, equal(expm(A) ** k, expm(k * A))),
    ("square of the exponent", False, equal(expm(A) ** 2, expm(A**2))),
    ("shift", True, equal(expm(A + c * I), exp(c) * expm(A))),
    ("transpose", True, equal(expm(A).T, expm(A.T))),
    ("similarity", True, equal(expm(S * A * inv(S)), S * expm(A) * inv(S))),
    ("similarity, turned", False, equal(expm(S * A * inv(S)), inv(S) * expm(A) * S)),
    ("rotated", True, equal(expm(S.T * A * S), S.T * expm(A) * S), orthogonal(S)),
    ("intertwined", True, equal(expm(A) * G, G * expm(M)), equal(A * G, G * M)),
    ("push through", True, equal(expm(G * G.T) * G, G * expm(G.T * G))),
    ("eigenvector", True, equal(expm(s * A) * v, exp(s * c) * v), equal(A * v, c * v)),
    ("null vector", True, equal(expm(A) * v, v), equal(A * v, 0)),
    ("determinant", True, equal(det(expm(A)), exp(tr(A)))),
    ("log determinant", True, equal(log(det(expm(A) * expm(B))), tr(A + B))),
    ("positive determinant", True, less(0, det(expm(A)))),
    ("trace", False, equal(tr(expm(A)), exp(tr(A)))),
    ("skew gives a rotation", True, orthogonal(expm(A)), skew_symmetric(A)),
    ("with determinant one", True, equal(det(expm(A - A.T)), 1)),
    ("normal", True, normal(expm(A)), normal(A)),
    ("gram", False, equal(expm(A) * expm(A).T, expm(A + A.T))),
    ("positive", True, positive_definite(expm(A + A.T))),
    ("always positive", False, positive_definite(expm(A))),
    ("bounded", True, at_most(spectral_norm(expm(A)), exp(spectral_norm(A)))),
    (
        "kronecker sum",
        True,
        equal(expm(kron(A, Identity(m)) + kron(I, M)), kron(expm(A), expm(M))),
    ),
    ("kronecker product", False, equal(expm(kron(A, M)), kron(expm(A), expm(M)))),
    ("blocks", True, equal(expm(BlockDiagMatrix(A, M)), BlockDiagMatrix(expm(A), expm(M)))),
    ("projection", True, equal(expm(s * A), I + (exp(s) - 1) * A), idempotent(A)),
    ("projection, slipped", False, equal(expm(s * A), I + exp(s) * A), idempotent(A)),
    ("involution", True, equal(expm(s * A), cosh(s) * I + sinh(s) * A), equal(A * A, I)),
    ("nilpotent", True, equal(expm(A), I + A + A**2 / 2), equal(A**3, 0)),
    ("nilpotent, cut short", False, equal(expm(A), I + A), equal(A**3, 0)),
    ("rank one", True, equal(expm(u * v.T), I + (exp(1) - 1) * u * v.T), equal(v.T * u, 1)),
    ("shear", True, equal(expm(two(0, s, 0, 0)), two(1, s, 0, 1))),
    ("jordan block", True, equal(expm(two(a, s, 0, a)), exp(a) * two(1, s, 0, 1))),
    ("diagonal", True, equal(expm(two(a, 0, 0, c)), two(exp(a), 0, 0, exp(c)))),
    ("rotation", True, equal(expm(s * J), two(cos(s), -sin(s), sin(s), cos(s)))),
    ("rotation, backwards", False, equal(expm(s * J), two(cos(s), sin(s), -sin(s), cos(s)))),
    ("spiral", True, equal(expm(two(a, -s, s, a)), exp(a) * two(cos(s), -sin(s), sin(s), cos(s)))),
    ("half turns", True, equal(expm((pi + 2 * pi * turns) * J), -Identity(2))),
    ("part of a turn", False, equal(expm(2 * pi * s * J), Identity(2))),
    ("strictly triangular", True, equal(
        expm(BlockMatrix([[O, A], [O, O]])), BlockMatrix([[I, A], [O, I]])
    )),
    ("symplectic", True, equal(expm(s * A).T * S * expm(s * A), S), equal(A.T * S + S * A, 0)),
    ("keeps lengths", True, equal(norm(expm(A) * u), norm(u)), skew_symmetric(A)),
    ("golden-thompson, reversed", False, tr(expm(A) * expm(B)) <= tr(expm(A + B)), symmetric(A, B)),
    ("second derivative", True, equal(Derivative(expm(s * A), s, 2), A**2 * expm(s * A))),
    ("derivative along another", False, equal(Rate(expm(A + s * B), s), B * expm(A + s * B))),
    ("along what commutes", True, equal(Rate(expm(A + s * B), s), B * expm(A + s * B)), commute),
    ("gradient", True, equal(Gradient(tr(expm(A)), A), expm(A.T))),
    ("injective", False, equal(A, B), equal(expm(A), expm(B))),
]  # fmt: skip

PATHS = [
    ("exponential", True, equal(Rate(expm(t * A), t), expm(t * A) * A)),
    ("conjugation", True, equal(
        Rate(expm(t * A) * B * expm(-t * A), t), expm(t * A) * (A * B - B * A) * expm(-t * A)
    )),
    ("inverse", True, equal(Rate(inv(P(t)), t), -inv(P(t)) * P(t, 1) * inv(P(t)))),
    ("inverse, as for scalars", False, equal(Rate(inv(P(t)), t), -(inv(P(t)) ** 2) * P(t, 1))),
    ("determinant", True, equal(Rate(det(P(t)), t), det(P(t)) * tr(inv(P(t)) * P(t, 1)))),
    ("log determinant", False, equal(Rate(log(det(P(t))), t), tr(P(t, 1)))),
    ("square", False, equal(Rate(P(t) ** 2, t), 2 * P(t) * P(t, 1))),
    ("frame", True, skew_symmetric(Q(t).T * Q(t, 1)), orthogonal(Q(t))),
    ("frame, symmetric", False, symmetric(Q(t).T * Q(t, 1)), orthogonal(Q(t))),
    ("projector", True, equal(P(t) * P(t, 1) * P(t), 0), idempotent(P(t))),
    ("second derivative", True, equal(z(t, 2), A**2 * z(t)), linear),
    ("evaluation", True, equal(z(0, 1), A * z(0)), linear),
    ("constant", True, equal(z(T), z(0)), equal(z(t, 1), 0)),
    ("flat at one time", False, equal(z(t), z(0)), equal(z(0, 1), 0)),
    ("straight line", True, equal(z(t), z(0) + t * z(0, 1)), equal(z(t, 2), 0)),
    ("solution", True, equal(z(t), expm(t * A) * z(0)), linear),
    ("solution at the end", True, equal(z(T), expm(T * A) * z(0)), linear),
    ("solution, backwards", False, equal(z(t), expm(-t * A) * z(0)), linear),
    ("solution from no start", False, equal(z(t), expm(t * A) * v), linear),
    ("scalar solution", True, equal(f(t), exp(c * t) * f(0)), equal(f(t, 1), c * f(t))),
    (
        "sylvester flow",
        True,
        equal(P(t), expm(t * A) * C * expm(t * B)),
        equal(P(t, 1), A * P(t) + P(t) * B),
        equal(P(0), C),
    ),
    ("transition", True, equal(z(t), P(t) * z(0)), *flow, equal(z(t, 1), L(t) * z(t))),
    ("varying rate", False, equal(P(t), expm(t * L(t))), *flow),
    ("liouville", True, invertible(P(t)), *flow),
    ("stays orthogonal", True, equal(P(t).T * P(t), I), *flow, skew_symmetric(L(t))),
    ("stays symmetric", False, symmetric(P(t)), *flow, symmetric(L(t))),
    ("adjoint", True, equal(w(t).T * z(t), w(0).T * z(0)), linear, equal(w(t, 1), -A.T * w(t))),
    ("lax pair", True, equal(tr(P(t) ** 2), tr(P(0) ** 2)), equal(P(t, 1), A * P(t) - P(t) * A)),
    ("grows", True, at_most(f(0), f(T)), at_most(0, f(t, 1))),
    ("grows, at any time", False, at_most(f(0), f(t)), equal(f(t, 1), 1)),
    (
        "lyapunov",
        True,
        at_most(z(t).T * z(t), z(0).T * z(0)),
        linear,
        positive_semidefinite(-A - A.T),
        onwards,
    ),
    ("gronwall", True, at_most(exp(-c * t) * f(t), f(0)), at_most(f(t, 1), c * f(t)), onwards),
    ("away from zero", False, equal(z(t), 0), equal(t * z(t, 1), z(t)), invertible(t)),
    ("not unique", False, equal(z(t), 0), equal(t * z(t, 1), z(t)), equal(z(0), 0)),
    ("function", True, Eq(g(t), exp(a * t) * g(0)), growth),
    ("function, decaying", False, Eq(g(t), exp(-a * t) * g(0)), growth),
    ("function, first slope", True, Eq(g(t).diff(t).subs(t, 0), a * g(0)), growth),
    ("oscillator", True, equal(f(t), cos(t) * f(0) + sin(t) * f(0, 1)), equal(f(t, 2), -f(t))),
    ("oscillator, third derivative", False, equal(f(t, 3), f(t, 1)), equal(f(t, 2), -f(t))),
    ("forced", True, equal(z(t), expm(t * A) * z(0) + inv(A) * (expm(t * A) - I) * u), forced),
    ("forced, to first order", False, equal(z(t), expm(t * A) * z(0) + t * u), forced),
    ("semigroup", True, equal(z(T + s), expm(s * A) * z(T)), linear),
    ("abel", True, equal(det(P(t)), exp(t * tr(A)) * det(P(0))), equal(P(t, 1), A * P(t))),
    ("keeps its length", True, equal(norm(z(t)), norm(z(0))), linear, skew_symmetric(A)),
    ("keeps its length, symmetric", False, equal(norm(z(t)), norm(z(0))), linear, symmetric(A)),
    ("always shrinks", False, at_most(z(t).T * z(t), z(0).T * z(0)), linear, onwards),
    ("falls", False, at_most(f(T), f(0)), at_most(0, f(t, 1))),
    ("inverse flow", True, equal(Rate(inv(P(t)), t), -inv(P(t)) * L(t)), flow[0]),
    ("inverse flow, turned", False, equal(Rate(inv(P(t)), t), -L(t) * inv(P(t))), flow[0]),
    ("riccati", True, equal(Rate(inv(P(t)), t), S - inv(P(t)) * A - A.T * inv(P(t))), riccati),
    ("riccati, +", False, equal(Rate(inv(P(t)), t), S + inv(P(t)) * A + A.T * inv(P(t))), riccati),
    ("balance", True, equal(Rate(P(t).T * P(t) - L(t) * L(t).T, t), 0), *descent),
    ("balance, turned", False, equal(Rate(P(t) * P(t).T - L(t) * L(t).T, t), 0), *descent),
]  # fmt: skip

MOMENTS = [
    ("affine", True, equal(E(A * x + v), A * E(x) + v)),
    ("both sides", True, equal(E(A * W * B + C), A * E(W) * B + C)),
    ("in between", False, equal(E(W * A * W), E(W) * A * E(W))),
    ("product", False, equal(E(x * y.T), E(x) * E(y).T)),
    ("trace", True, equal(E(tr(A * W)), tr(A * E(W)))),
    ("vec", True, equal(E(vec(A * W)), kron(I, A) * vec(E(W)))),
    ("kronecker", True, equal(E(kron(M, W)), kron(M, E(W)))),
    ("tower", True, equal(E(x - E(x)), 0)),
    ("second moment", True, equal(E(x * x.T), S + mu * mu.T), *moments),
    ("second moment, slipped", False, equal(E(x * x.T), S - mu * mu.T), *moments),
    ("quadratic form", True, equal(E(x.T * A * x), tr(A * S) + tr(mu.T * A * mu)), *moments),
    ("quadratic form, centred", False, equal(E(x.T * A * x), tr(A * S)), *moments),
    (
        "two affine forms",
        True,
        equal(E((A * x + u) * (B * x + v).T), A * S * B.T + (A * mu + u) * (B * mu + v).T),
        *moments,
    ),
    (
        "their inner product",
        True,
        equal(E((A * x + u).T * (B * x + v)), tr(A * S * B.T) + tr((A * mu + u).T * (B * mu + v))),
        *moments,
    ),
    ("weighted", True, equal(E(x * u.T * x), (S + mu * mu.T) * u), *moments),
    ("two projections", True, equal(E(u.T * x * v.T * y), u.T * E(x * y.T) * v)),
    ("cross", False, equal(E(x.T * A * y), tr(A * E(x * y.T)))),
    ("regression", True, equal(E(y * x.T), A * E(x * x.T)), equal(y, A * x)),
    ("semidefinite", True, positive_semidefinite(E(x * x.T))),
    ("definite", False, positive_definite(E(x * x.T))),
    ("covariance", True, positive_semidefinite(E(x * x.T) - E(x) * E(x).T)),
    ("covariance, reversed", False, positive_semidefinite(E(x) * E(x).T - E(x * x.T))),
    ("jensen", True, at_most(E(x).T * E(x), E(x.T * x))),
    ("jensen for a norm", True, norm(E(x)) <= E(norm(x))),
    ("cauchy-schwarz", True, E(tr(x.T * y)) ** 2 <= E(tr(x.T * x)) * E(tr(y.T * y))),
    ("joseph", True, equal(E(filtered * filtered.T), kept * S * kept.T + G * M * G.T), *sensor),
    ("joseph, for any gain", False, equal(E(filtered * filtered.T), kept * S), *sensor),
    ("bias", True, equal(E(norm(x - u) ** 2), E(norm(x - E(x)) ** 2) + norm(E(x) - u) ** 2)),
    ("bias alone", False, equal(E(norm(x - u) ** 2), norm(E(x) - u) ** 2)),
    ("fit", True, equal(Gradient(E(norm(y - A * x) ** 2), A), 2 * (A * E(x * x.T) - E(y * x.T)))),
    ("hutchinson", True, equal(E(x.T * A * x), tr(A)), equal(E(x * x.T), I)),
    ("hutchinson, scaled", False, equal(E(x.T * A * x), tr(A) / n), equal(E(x * x.T), I)),
    ("entry", True, equal(E(x[0, 0] * y[0, 0]), E(x * y.T)[0, 0])),
    ("stats, variance", True, equal(Variance(A * X + u), A * Variance(X) * A.T)),
    ("stats, of a sum", False, equal(Variance(X + Y), Variance(X) + Variance(Y))),
    ("stats, covariance", True, equal(Covariance(X, Y), Expectation(X * Y.T) - E(X) * E(Y).T)),
    ("stats, no constant", False, equal(E(X * X.T), X * X.T)),
    ("stats, of our matrices", False, equal(Expectation(x), x)),
    ("stats, scalars", True, Eq(Variance(p + r), Variance(p) + Variance(r) + 2 * Covariance(p, r))),
    ("stats, a product", False, Eq(Expectation(p * r), Expectation(p) * Expectation(r))),
    ("no spread", True, equal(x, 0), equal(E(x.T * x), 0)),
    ("no mean", False, equal(x, 0), equal(E(x), 0)),
    (
        "moment equation",
        True,
        equal(
            Rate(E(state(t) * state(t).T), t),
            A * E(state(t) * state(t).T) + E(state(t) * state(t).T) * A.T,
        ),
        equal(state(t, 1), A * state(t)),
    ),
]

CLAIMS = {
    f"{topic}: {name}": rest
    for topic, claims in (("expm", EXPONENTIALS), ("path", PATHS), ("mean", MOMENTS))
    for name, *rest in claims
}
