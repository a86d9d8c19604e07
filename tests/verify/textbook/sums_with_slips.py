"""Model-labelled claims about sums, products and sequences: those that fail."""

from sympy import Abs, BlockMatrix, Determinant, Sum, exp, log, pi, sqrt

from derivations import Gradient, norm, product_of, sum_of
from tests.verify.textbook.families import (
    A,
    B,
    C,
    H,
    I,
    K,
    M,
    N,
    O,
    P,
    Q,
    T,
    W,
    X,
    Y,
    a,
    a_bar,
    alpha,
    b,
    beta,
    c,
    dot,
    e,
    each,
    eta,
    gamma,
    i,
    j,
    lam,
    m,
    n,
    p,
    product,
    q,
    r,
    s,
    step,
    total,
    u,
    w,
    x,
    x_bar,
    y,
    y_bar,
    z,
)
from verify import at_most, equal, for_all, invertible, less, orthogonal
from verify import positive_definite as pd
from verify import positive_semidefinite as psd


def claims():
    """Each is a name, a statement and its hypotheses."""
    yield "squares wrong", equal(total(i**2), T * (T + 1) * (2 * T - 1) / 6)
    yield "exp bound any", at_most((1 - r) ** T, exp(-r * T))
    yield "jensen reverse", at_most(total(exp(a[i])) / T, exp(a_bar))
    yield (
        "weights not signed",
        at_most(norm(total(p[i] * x[i])) ** 2, total(p[i] * norm(x[i]) ** 2)),
        equal(total(p[i]), 1),
    )
    yield "split any", equal(total(x[i]), total(x[i], 1, m) + total(x[i], m + 1, T))
    yield (
        "product order",
        equal(x[T], product_of(M[i], (i, 0, T - 1)) * x[0]),
        step(equal(x[i + 1], M[i] * x[i])),
    )
    yield "gronwall sign", at_most(a[T], q**T * a[0]), step(at_most(a[i + 1], q * a[i]))
    yield "short hypothesis", at_most(0, total(a[i], 0, T)), each(at_most(0, a[i]))
    yield "empty strict", less(0, total(a[i], 2, T)), each(less(0, a[i]))
    yield "rows wrong", equal(sum_of(X[i, :].T * Y[i, :], (i, 0, m - 1)), Y.T * X)
    yield "bessel", equal(total(norm(x[i] - x_bar) ** 2), total(norm(x[i]) ** 2) - norm(x_bar) ** 2)
    yield "only at T", each(equal(total(a[j], 1, i, j), 0)), equal(total(a[i]), 0)
    yield (
        "exchange wrong",
        equal(total(total(a[i] * b[j], 1, i, j)), total(total(a[i] * b[j], 1, j, i), index=j)),
    )
    yield (
        "ema no start",
        equal(x[T], (1 - q) * total(q ** (T - i) * u[i])),
        each(equal(x[i], q * x[i - 1] + (1 - q) * u[i])),
    )
    yield (
        "lyapunov transposed",
        equal(P[T], A**T * P[0] * A.T**T + total(A.T**i * Q * A**i, 0, T - 1)),
        step(equal(P[i + 1], A * P[i] * A.T + Q)),
    )
    yield (
        "block power wrong",
        equal((BlockMatrix([[A, B], [O, C]]) ** T)[:n, n:], T * A ** (T - 1) * B),
    )
    yield "sum of orthogonals", orthogonal(total(M[i])), each(orthogonal(M[i]))
    yield (
        "welford wrong",
        equal(
            total((a[i] - total(a[j], 1, T + 1, j) / (T + 1)) ** 2, 1, T + 1),
            total((a[i] - a_bar) ** 2) + (a[T + 1] - a_bar) ** 2,
        ),
    )
    yield (
        "entropy wrong",
        at_most(-total(p[i] * log(p[i])), log(T) / 2),
        each(less(0, p[i])),
        equal(total(p[i]), 1),
    )
    yield "l1 l2 wrong", at_most(total(Abs(a[i])) ** 2, total(a[i] ** 2))
    yield (
        "bellman wrong",
        equal(total(gamma**i * a[i], 0, T), a[0] + gamma * total(gamma**i * a[i + 1], 0, T)),
    )
    yield "harmonic wrong", at_most(total(1 / i), 2)
    yield "harmonic three", at_most(total(1 / i), 3)
    yield (
        "laplacian wrong",
        equal(
            total(total(W[i, j] * (a[i] - a[j]) ** 2, index=j)),
            2 * total(total(W[i, j] * a[i] ** 2, index=j))
            - 2 * total(total(W[i, j] * a[i] * a[j], index=j)),
        ),
    )
    yield "indexed wrong", less(0, Sum(alpha[i] * beta[i], (i, 1, T)))
    yield "from zero wrong", less(0, Sum(2 * i - 1, (i, 1, N)))
    yield (
        "grad wrong",
        equal(
            Gradient(total(norm(y[i] - A * x[i]) ** 2), A),
            2 * A * total(x[i] * x[i].T) - 2 * total(x[i] * y[i].T),
        ),
    )
    yield (
        "telescoping unsigned",
        at_most(eta * total(b[i], 0, T - 1), a[0]),
        step(at_most(a[i + 1], a[i] - eta * b[i])),
    )
    yield (
        "monotone wrong",
        at_most(total(a[i]), T * a[T]),
        each(at_most(a[i + 1], a[i]), last=T - 1),
    )
    yield "weierstrass wrong", at_most(1 - total(a[i]), product(1 - a[i])), each(at_most(0, a[i]))
    yield "commutator wrong", equal(A**T - B**T, (A - B) * total(A**i * B ** (T - 1 - i), 0, T - 1))
    yield "negative power", equal(total(q ** (i - 2), 0, T) * q**2, total(q**i, 1, T))
    yield "shadow", equal(total(a[i] * total(a[i])), total(a[i] ** 2))
    yield "hundred wrong", equal(total(x[i + 1] - x[i], 1, 100), x[100] - x[1])
    yield (
        "discounted wrong",
        at_most(total(gamma**i * a[i], 0, T), lam / (1 - gamma)),
        less(gamma, 1),
        each(at_most(a[i], lam)),
    )
    yield "entries partial", equal(sum_of(w[i, 0] ** 2, (i, 1, n - 1)), norm(w) ** 2)
    yield "chebyshev", at_most(total(a[i]) * total(b[i]), T * total(a[i] * b[i]))
    yield (
        "cross covariance wrong",
        equal(total((x[i] - x_bar) * (y[i] - y_bar).T), total(x[i] * y[i].T) - T * y_bar * x_bar.T),
    )
    yield (
        "pca unnormalised",
        equal(
            total(norm(x[i] - w * w.T * x[i]) ** 2),
            total(norm(x[i]) ** 2) - total(dot(w, x[i]) ** 2),
        ),
    )
    yield (
        "gls asymmetric",
        equal(
            Gradient(total(dot(e[i] - H[i] * w, K * (e[i] - H[i] * w))), w),
            2 * total(H[i].T * K * H[i]) * w - 2 * total(H[i].T * K * e[i]),
        ),
    )
    yield "neumann wrong", equal((I - A).I - total(A**i, 0, T), A**T * (I - A).I)
    yield (
        "noise floor wrong",
        at_most(a[T], (1 - gamma) ** T * a[0] + lam),
        at_most(gamma, 1),
        step(at_most(a[i + 1], (1 - gamma) * a[i] + lam)),
    )
    yield (
        "regret wrong",
        at_most(total(dot(u[i], x[i] - z)), norm(x[1] - z) ** 2 / (2 * eta)),
        each(equal(x[i + 1], x[i] - eta * u[i])),
    )
    yield "sum invertible", invertible(total(M[i])), each(invertible(M[i]))
    yield "det of sum", equal(Determinant(total(M[i])), total(Determinant(M[i])))
    yield "zero mean", each(equal(a[i], 0)), equal(total(a[i]), 0)
    yield (
        "second order wrong",
        equal(a[T], T * a[1]),
        each(equal(a[i + 1], 2 * a[i] - a[i - 1]), last=T - 1),
    )
    yield "diagonal strict", for_all((i, 0, n - 1), less(0, A[i, i])), psd(A)
    yield (
        "combination unsigned",
        at_most(total(p[i] * a[i]), c),
        each(at_most(a[i], c)),
        equal(total(p[i]), 1),
    )
    yield "product transposed", equal(product(M[i]).T, product(M[i].T))
    yield (
        "running average wrong",
        equal(y[T], x_bar),
        equal(y[1], x[1]),
        each(equal(y[i], y[i - 1] + (x[i] - y[i - 1]) / 2), first=2),
    )
    yield "late failure", at_most(a[T], 7), equal(a[0], 0), step(equal(a[i + 1], a[i] + 1))
    yield (
        "loglik wrong",
        equal(
            total(log(exp(-((a[i] - c) ** 2) / (2 * s)) / sqrt(2 * pi * s))),
            -log(2 * pi * s) / 2 - total((a[i] - c) ** 2) / (2 * s),
        ),
    )
    yield "path squares", at_most(norm(x[T] - x[0]) ** 2, total(norm(x[i] - x[i - 1]) ** 2))
    yield "even odd wrong", equal(total(a[i], 1, 2 * T), total(a[2 * i]) + total(a[2 * i + 1]))
    yield "gramian pd", pd(total(A**i * B * B.T * A.T**i, 0, T))
    yield "min mean", at_most(a[T], a_bar), each(at_most(0, a[i]))
