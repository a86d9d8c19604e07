"""LQ control, Kalman filtering, factor analysis and least squares, as notes print them.

The labels are model-labelled. Each entry is a name, a conclusion, and the hypotheses.
"""

from sympy import BlockMatrix, Identity, MatrixSymbol, ZeroMatrix, log, sqrt
from sympy import Determinant as det
from sympy import Inverse as inv
from sympy import Trace as tr

from derivations import Gradient, norm
from tests.verify.textbook.symbols import I, Ik, Im, dot, k, lam, m, matrices, n
from verify import at_most, equal, invertible, less, orthogonal, symmetric
from verify import positive_definite as pd
from verify import positive_semidefinite as psd

A, P, Q, Pn, S, J, D = matrices("A P Q Pn S J D", n, n)
B, G = matrices("B G", n, m)
R, E, Psi = matrices("R E Psi", m, m)
K, H, X, C = matrices("K H X C", m, n)
x, w, v, mu, z = matrices("x w v mu z", n, 1)
u, y, d = matrices("u y d", m, 1)
W, V = matrices("W V", n, k)
Y, beta = MatrixSymbol("Y", m, k), lam


def form(vector, matrix):
    return vector.T * matrix * vector


def riccati(P, discount=1):
    inner = inv(R + discount * form(B, P))
    return Q + discount * form(A, P) - discount**2 * A.T * P * B * inner * B.T * P * A


def ridge(W):
    return norm(X * W - Y) ** 2 + lam * norm(W) ** 2


feedback = inv(R + form(B, P)) * B.T * P * A
to_go = form(x, Q) + form(u, R) + form(A * x + B * u, P)
innovation = H * P * H.T + R
gain = P * H.T * inv(innovation)
joseph = (I - G * H) * P * (I - G * H).T + G * R * G.T
marginal = X * X.T + Psi
hat = X * inv(X.T * X) * X.T
ols = inv(X.T * X) * X.T * y
gls = inv(X.T * inv(R) * X) * X.T * inv(R) * y
blocks = BlockMatrix([[A, B], [C, E]])
LQ, KF = [psd(P), psd(Q), pd(R)], [pd(P), pd(R)]

# fmt: off
TRUE = [
    ("orthogonal blocks", invertible(blocks), orthogonal(blocks)),
    ("orthonormal columns", invertible(blocks), equal(blocks.T * blocks, Identity(n + m))),
    ("rotation blocks", invertible(BlockMatrix([[A, -D], [D, A]])),
     equal(A.T * A + D.T * D, I), equal(A.T * D, D.T * A)),
    ("symplectic", equal(det(S) ** 2, 1), equal(S * J * S.T, J), invertible(J)),
    ("symplectic, J^2 = -I", equal(det(S) ** 2, 1), equal(S * J * S.T, J), equal(J * J, -I)),
    ("symplectic, by blocks", equal(det(M := BlockMatrix([[A, D], [P, Q]])) ** 2, 1),
     equal(M * (N := BlockMatrix([[ZeroMatrix(n, n), I], [-I, ZeroMatrix(n, n)]])) * M.T, N)),
    ("symplectic is invertible", invertible(S), equal(S * J * S.T, J), invertible(J)),
    ("Bellman", at_most(form(x, P), to_go), equal(P, riccati(P)), *LQ),
    ("Bellman, finite horizon", at_most(form(x, Pn), to_go), equal(Pn, riccati(P)), *LQ),
    ("Bellman, discounted", at_most(form(x, P), form(x, Q) + form(u, R)
     + beta * form(A * x + B * u, P)), equal(P, riccati(P, beta)), *LQ),
    ("matrix ridge", at_most(ridge(V), ridge(W)), equal(V, inv(X.T * X + lam * I) * X.T * Y)),
    ("ridge, normal equations", at_most(ridge(V), ridge(W)),
     equal((X.T * X + lam * I) * V, X.T * Y)),
    ("ridge, dual form", at_most(ridge(X.T * inv(X * X.T + lam * Im) * Y), ridge(W))),
    ("ridge from the right", at_most(norm(Y - K * W) ** 2 + lam * norm(K) ** 2,
     norm(Y - X * W) ** 2 + lam * norm(X) ** 2), equal(K, Y * W.T * inv(W * W.T + lam * I))),
    ("Bellman is tight", equal(to_go, form(x, P)), equal(P, riccati(P)), equal(u, -feedback * x),
     *LQ),
    ("completed square", equal(to_go, form(x, riccati(P))
     + form(u + feedback * x, R + form(B, P))), *LQ),
    ("closed-loop Riccati", equal(riccati(P), Q + form(K, R) + form(A - B * K, P)),
     equal(K, feedback), *LQ),
    ("Riccati keeps the sign", psd(riccati(P)), *LQ),
    ("Riccati is above Q", psd(riccati(P) - Q), *LQ),
    ("Riccati keeps definiteness", pd(riccati(P)), psd(P), pd(Q), pd(R)),
    ("any gain costs more", psd(Q + form(K, R) + form(A - B * K, P) - riccati(P)), *LQ),
    ("Riccati is monotone", psd(riccati(Pn) - riccati(P)), psd(Pn - P), psd(Pn), *LQ),
    ("Riccati by Woodbury", equal(riccati(P), Q + A.T * inv(inv(P) + B * inv(R) * B.T) * A), *KF),
    ("Riccati, pushed through", equal(riccati(P), Q + A.T * P * inv(I + B * inv(R) * B.T * P) * A),
     *LQ),
    ("control Hessian", pd(R + form(B, P)), *LQ),
    ("Lyapunov decrease", at_most(form((A - B * feedback) * x, P), form(x, P)),
     equal(P, riccati(P)), *LQ),
    ("continuous Bellman", at_most(0, form(x, Q) + form(u, R) + 2 * x.T * P * (A * x + B * u)),
     equal(A.T * P + P * A - P * B * inv(R) * B.T * P + Q, 0), symmetric(P), pd(R)),
    ("first-order condition", equal(u, -feedback * x), equal(Gradient(to_go, u), 0), *LQ),
    ("Joseph form", equal(joseph, (I - G * H) * P), equal(G, gain), *KF),
    ("information form", equal(inv(P - gain * H * P), inv(P) + H.T * inv(R) * H), *KF),
    ("gain from the posterior", equal(gain, (P - gain * H * P) * H.T * inv(R)), *KF),
    ("a measurement helps", psd(P - (I - gain * H) * P), *KF),
    ("posterior is semidefinite", psd((I - gain * H) * P), *KF),
    ("posterior is definite", pd(P - gain * H * P), *KF),
    ("Joseph form is definite", pd(joseph), *KF),
    ("the gain is best", psd(joseph - (I - gain * H) * P), *KF),
    ("the gain has least trace", at_most(tr((I - gain * H) * P), tr(joseph)), *KF),
    ("posterior determinant", equal(det(P - gain * H * P), det(P) * det(R) / det(innovation)), *KF),
    ("prediction is definite", pd(A * P * A.T + Q), psd(P), pd(Q)),
    ("update is the mode", at_most(form(z - mu, inv(P)) + form(y - H * z, inv(R)),
     form(x - mu, inv(P)) + form(y - H * x, inv(R))), equal(z, mu + gain * (y - H * mu)), *KF),
    ("evidence bounds the misfit", at_most(form(y - H * mu, inv(innovation)),
     form(x - mu, inv(P)) + form(y - H * x, inv(R))), *KF),
    ("residual after the update", equal(y - H * (mu + gain * (y - H * mu)),
     R * inv(innovation) * (y - H * mu)), *KF),
    ("joint covariance", pd(BlockMatrix([[P, P * H.T], [H * P, innovation]])), *KF),
    ("factor posterior", equal(I - X.T * inv(marginal) * X, inv(I + X.T * inv(Psi) * X)), pd(Psi)),
    ("factor posterior is definite", pd(I - X.T * inv(marginal) * X), pd(Psi)),
    ("factor scores", equal(X.T * inv(marginal), inv(I + X.T * inv(Psi) * X) * X.T * inv(Psi)),
     pd(Psi)),
    ("factor determinant", equal(log(det(marginal)),
     log(det(Psi)) + log(det(I + X.T * inv(Psi) * X))), pd(Psi)),
    ("factor likelihood", equal(Gradient(log(det(marginal)) + tr(inv(marginal) * E), X),
     2 * inv(marginal) * (marginal - E) * inv(marginal) * X), pd(Psi), symmetric(E)),
    ("factor precision", psd(inv(Psi) - inv(marginal)), pd(Psi)),
    ("PPCA covariance", pd(lam * inv(X.T * X + lam * I))),
    ("least squares", at_most(norm(y - X * ols), norm(y - X * w))),
    ("weighted least squares", at_most(form(y - X * gls, inv(R)), form(y - X * w, inv(R))), pd(R)),
    ("Gauss-Markov", psd(G * G.T - inv(X.T * X)), equal(G * X, I)),
    ("Aitken", psd(G * R * G.T - inv(X.T * inv(R) * X)), equal(G * X, I), pd(R)),
    ("residual maker", psd(Im - hat)),
    ("fit is shorter", at_most(norm(hat * y), norm(y))),
    ("least norm", at_most(norm(X.T * inv(X * X.T) * y), norm(w)), equal(X * w, y)),
    ("ridge shrinks", at_most(norm(inv(X.T * X + lam * I) * X.T * y), norm(ols))),
    ("ridge has less variance", psd(inv(X.T * X) - form(X * inv(X.T * X + lam * I), Im))),
    ("quadratic minimum", at_most(-dot(v, inv(P) * v) / 2, dot(x, P * x) / 2 - dot(v, x)), pd(P)),
    ("proximal step", at_most(norm(X * z - y) ** 2 + lam * norm(z - v) ** 2,
     norm(X * w - y) ** 2 + lam * norm(w - v) ** 2),
     equal(z, inv(X.T * X + lam * I) * (X.T * y + lam * v))),
    ("leverage", less(dot(x, inv(P + x * x.T) * x), 1), pd(P)),
    ("unique minimiser", less(ridge(V), ridge(W)), less(0, norm(W - V)),
     equal(V, inv(X.T * X + lam * I) * X.T * Y)),
]
FALSE = [
    ("symplectic, any J", equal(det(S) ** 2, 1), equal(S * J * S.T, J)),
    ("orthogonal corner", invertible(A), orthogonal(blocks)),
    ("Bellman reversed", at_most(to_go, form(x, Pn)), equal(Pn, riccati(P)), *LQ),
    ("Bellman reversed, stationary", at_most(to_go, form(x, P)), equal(P, riccati(P)), *LQ),
    ("Bellman, any R", at_most(form(x, Pn), to_go), equal(Pn, riccati(P)), psd(P), symmetric(R)),
    ("feedback's sign", equal(to_go, form(x, Pn)), equal(Pn, riccati(P)), equal(u, feedback * x),
     *LQ),
    ("ridge with the root", at_most(ridge(inv(X.T * X + sqrt(lam) * I) * X.T * Y), ridge(W))),
    ("Riccati grows", psd(riccati(P) - P), *LQ),
    ("short form for any gain", equal(joseph, (I - G * H) * P), *KF),
    ("a measurement always helps strictly", pd(gain * H * P), *KF),
    ("information without the inverse", equal(inv(P - gain * H * P), inv(P) + H.T * R * H), *KF),
    ("prediction grows", psd(A * P * A.T + Q - P), pd(P), pd(Q)),
    ("factor posterior's sign", equal(I + X.T * inv(marginal) * X, inv(I + X.T * inv(Psi) * X)),
     pd(Psi)),
    ("factor determinant without Psi", equal(det(marginal), det(I + X.T * inv(Psi) * X)), pd(Psi)),
    ("ordinary is weighted", at_most(form(y - X * ols, R), form(y - X * w, R)), pd(R)),
    ("Gauss-Markov with bias", psd(G * G.T - inv(X.T * X))),
    ("ridge fits best", at_most(norm(X * inv(X.T * X + lam * I) * X.T * y - y), norm(X * w - y))),
    ("ridge's trace", equal(tr(inv(W.T * W + lam * Ik) * W.T * W), k)),
]
# fmt: on
