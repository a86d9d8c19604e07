"""Model-labelled claims about sums, products and sequences: those that hold."""

from sympy import (
    Abs,
    BlockMatrix,
    Derivative,
    Determinant,
    DiagMatrix,
    KroneckerProduct,
    OneMatrix,
    Product,
    Sum,
    Trace,
    exp,
    log,
    pi,
    sqrt,
)

from derivations import Gradient, norm, product_of, spectral_norm, sum_of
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
    a,
    a_bar,
    alpha,
    b,
    beta,
    c,
    d,
    dot,
    e,
    each,
    eta,
    gamma,
    i,
    j,
    k,
    lam,
    m,
    mu,
    n,
    p,
    product,
    q,
    r,
    s,
    step,
    total,
    u,
    v,
    w,
    x,
    x_bar,
    y,
    y_bar,
    z,
)
from verify import at_most, equal, for_all, invertible, less, orthogonal, symmetric
from verify import positive_definite as pd
from verify import positive_semidefinite as psd


def claims():
    """Each is a name, a statement and its hypotheses."""
    yield "gauss", equal(total(i), T * (T + 1) / 2)
    yield "cubes", equal(total(i**3), total(i) ** 2)
    yield "scalar geometric", equal(total(q**i, 0, T - 1), (1 - q**T) / (1 - q))
    yield "geometric bound", at_most(total(q**i, 0, T), 1 / (1 - q)), at_most(0, q), less(q, 1)
    yield (
        "arith geometric",
        equal((1 - q) ** 2 * total(i * q**i), q * (1 - (T + 1) * q**T + T * q ** (T + 1))),
    )
    yield "partial fractions", equal(total(1 / (i * (i + 1))), T / (T + 1))
    yield "cauchy", at_most(total(a[i] * b[i]) ** 2, total(a[i] ** 2) * total(b[i] ** 2))
    yield (
        "cauchy vectors",
        at_most(
            total(dot(x[i], y[i])), sqrt(total(norm(x[i]) ** 2)) * sqrt(total(norm(y[i]) ** 2))
        ),
    )
    yield "triangle", at_most(norm(total(x[i])), total(norm(x[i])))
    yield "jensen exp", at_most(exp(a_bar), total(exp(a[i])) / T)
    yield "jensen log", at_most(total(log(a[i])) / T, log(a_bar)), each(less(0, a[i]))
    yield (
        "weighted jensen",
        at_most(norm(total(p[i] * x[i])) ** 2, total(p[i] * norm(x[i]) ** 2)),
        each(at_most(0, p[i])),
        equal(total(p[i]), 1),
    )
    yield (
        "gibbs",
        at_most(0, total(p[i] * log(p[i] / a[i]))),
        each(less(0, p[i]), less(0, a[i])),
        equal(total(p[i]), 1),
        equal(total(a[i]), 1),
    )
    yield (
        "pairwise",
        equal(
            total(total(norm(x[i] - x[j]) ** 2, index=j)), 2 * T * total(norm(x[i] - x_bar) ** 2)
        ),
    )
    yield (
        "abel",
        equal(
            total(a[i] * (b[i + 1] - b[i])),
            a[T + 1] * b[T + 1] - a[1] * b[1] - total(b[i + 1] * (a[i + 1] - a[i])),
        ),
    )
    yield "triangular", equal(total(total(a[j], 1, i, j)), total((T - i + 1) * a[i]))
    yield (
        "exchange triangle",
        equal(total(total(a[i] * b[j], 1, i, j)), total(total(a[i] * b[j], j, T, i), index=j)),
    )
    yield (
        "exchange",
        equal(total(total(exp(a[i] * b[j]), 1, m, j)), total(total(exp(a[i] * b[j])), 1, m, j)),
    )
    yield (
        "mahalanobis trace",
        equal(
            total(dot(x[i] - mu, A.I * (x[i] - mu))),
            Trace(A.I * total((x[i] - mu) * (x[i] - mu).T)),
        ),
    )
    yield (
        "affine cov",
        equal(
            total((y[i] - y_bar) * (y[i] - y_bar).T),
            A * total((x[i] - x_bar) * (x[i] - x_bar).T) * A.T,
        ),
        each(equal(y[i], A * x[i] + z)),
    )
    yield (
        "logistic gradient",
        equal(
            Gradient(total(log(1 + exp(-a[i] * dot(w, x[i])))), w),
            -total(a[i] * x[i] / (1 + exp(a[i] * dot(w, x[i])))),
        ),
    )
    yield "rows gram", equal(sum_of(X[i, :].T * X[i, :], (i, 0, m - 1)), X.T * X)
    yield "rows gram sympy", equal(Sum(X[i, :].T * X[i, :], (i, 0, m - 1)), X.T * X)
    yield (
        "rows loss",
        equal(sum_of((Trace(X[i, :] * w) - d[i, 0]) ** 2, (i, 0, m - 1)), norm(X * w - d) ** 2),
    )
    yield (
        "rows weighted",
        equal(sum_of(d[i, 0] * X[i, :].T * X[i, :], (i, 0, m - 1)), X.T * DiagMatrix(d) * X),
    )
    yield "columns", equal(sum_of(w[j, 0] * X[:, j], (j, 0, n - 1)), X * w)
    yield "frobenius", equal(sum_of(X[i, j] ** 2, (i, 0, m - 1), (j, 0, n - 1)), norm(X) ** 2)
    yield (
        "lyapunov",
        equal(P[T], A**T * P[0] * A.T**T + total(A**i * Q * A.T**i, 0, T - 1)),
        step(equal(P[i + 1], A * P[i] * A.T + Q)),
    )
    yield (
        "stays psd",
        each(psd(P[i]), first=0),
        psd(P[0], Q),
        step(equal(P[i + 1], A * P[i] * A.T + Q)),
    )
    yield (
        "contraction",
        at_most(norm(x[T]), gamma**T * norm(x[0])),
        step(at_most(norm(x[i + 1]), gamma * norm(x[i]))),
    )
    yield (
        "ema",
        equal(x[T], (1 - q) * total(q ** (T - i) * u[i])),
        equal(x[0], 0),
        each(equal(x[i], q * x[i - 1] + (1 - q) * u[i])),
    )
    yield (
        "gronwall",
        at_most(a[T], gamma**T * a[0] + c * total(gamma**i, 0, T - 1)),
        step(at_most(a[i + 1], gamma * a[i] + c)),
    )
    yield (
        "det product",
        equal(Determinant(product_of(M[i], (i, 1, T))), product_of(Determinant(M[i]), (i, 1, T))),
    )
    yield (
        "log product",
        equal(log(product_of(a[i], (i, 1, T))), total(log(a[i]))),
        each(less(0, a[i])),
    )
    yield "telescoping product", equal(Product((i + 1) / i, (i, 1, T)), T + 1)
    yield (
        "block power",
        equal(
            BlockMatrix([[A, B], [O, C]]) ** T,
            BlockMatrix([[A**T, total(A ** (T - 1 - i) * B * C**i, 0, T - 1)], [O, C**T]]),
        ),
    )
    yield "block power corner", equal((BlockMatrix([[A, B], [O, C]]) ** T)[:n, :n], A**T)
    yield "exp bound", at_most((1 - r) ** T, exp(-r * T)), at_most(r, 1)
    yield "bernoulli", at_most(1 + T * r, (1 + r) ** T), at_most(-1, r)
    yield "split", equal(total(x[i]), total(x[i], 1, m) + total(x[i], m + 1, T)), at_most(m, T)
    yield "ridge pd", pd(lam * I + total(x[i] * x[i].T))
    yield "mean minimises", at_most(total(norm(x[i] - x_bar) ** 2), total(norm(x[i] - w) ** 2))
    yield "convolution", equal(total(A ** (T - i) * u[i], 0, T), total(A**i * u[T - i], 0, T))
    yield (
        "welford",
        equal(
            total((a[i] - total(a[j], 1, T + 1, j) / (T + 1)) ** 2, 1, T + 1),
            total((a[i] - a_bar) ** 2)
            + (a[T + 1] - a_bar) * (a[T + 1] - total(a[j], 1, T + 1, j) / (T + 1)),
        ),
    )
    yield (
        "ols slope",
        equal(
            total((a[i] - a_bar) * (b[i] - total(b[j], index=j) / T)), total((a[i] - a_bar) * b[i])
        ),
    )
    yield (
        "lagrange",
        equal(
            total(a[i] ** 2) * total(b[i] ** 2) - total(a[i] * b[i]) ** 2,
            total(total((a[i] * b[j] - a[j] * b[i]) ** 2, index=j)) / 2,
        ),
    )
    yield "am hm", at_most(T**2, total(a[i]) * total(1 / a[i])), each(less(0, a[i]))
    yield (
        "entropy",
        at_most(-total(p[i] * log(p[i])), log(T)),
        each(less(0, p[i])),
        equal(total(p[i]), 1),
    )
    yield "l1 l2", at_most(total(Abs(a[i])) ** 2, T * total(a[i] ** 2))
    yield "l2 l1", at_most(total(a[i] ** 2), total(Abs(a[i])) ** 2)
    yield "bounded terms", at_most(norm(x_bar), gamma), each(at_most(norm(x[i]), gamma))
    yield "one term", for_all((j, 1, T), at_most(a[j], total(a[i]))), each(at_most(0, a[i]))
    yield "softmax sums", equal(total(exp(a[i]) / total(exp(a[j]), index=j)), 1)
    yield "lse shift", equal(log(total(exp(a[i] + c))), c + log(total(exp(a[i]))))
    yield (
        "gauss mle mu",
        equal(Gradient(total(dot(x[i] - mu, A * (x[i] - mu))), mu), -T * (A + A.T) * (x_bar - mu)),
    )
    yield (
        "grad matrix",
        equal(
            Gradient(total(norm(y[i] - A * x[i]) ** 2), A),
            2 * A * total(x[i] * x[i].T) - 2 * total(y[i] * x[i].T),
        ),
    )
    yield (
        "grad lse",
        equal(
            Gradient(log(total(exp(dot(w, x[i])))), w),
            total(exp(dot(w, x[i])) * x[i]) / total(exp(dot(w, x[i]))),
        ),
    )
    yield (
        "bellman",
        equal(total(gamma**i * a[i], 0, T), a[0] + gamma * total(gamma**i * a[i + 1], 0, T - 1)),
    )
    yield (
        "discounted td",
        equal(
            total(gamma**i * (a[i] + gamma * b[i + 1] - b[i]), 0, T - 1),
            total(gamma**i * a[i], 0, T - 1) + gamma**T * b[T] - b[0],
        ),
    )
    yield (
        "discounted bound",
        at_most(total(gamma**i * a[i], 0, T), lam / (1 - gamma)),
        less(gamma, 1),
        each(at_most(a[i], lam), first=0),
    )
    yield (
        "lyapunov cost",
        equal(total(dot(x[i], Q * x[i]), 0, T - 1), dot(x[0], B * x[0]) - dot(x[T], B * x[T])),
        equal(A.T * B * A - B + Q, 0),
        step(equal(x[i + 1], A * x[i])),
    )
    yield (
        "gd quadratic",
        equal(x[T] - z, (I - eta * A) ** T * (x[0] - z)),
        equal(A * z, w),
        step(equal(x[i + 1], x[i] - eta * (A * x[i] - w))),
    )
    yield (
        "momentum",
        equal(x[T], x[0] - eta * total(v[i])),
        each(equal(x[i], x[i - 1] - eta * v[i])),
    )
    yield (
        "orthogonal flow",
        equal(norm(x[T]), norm(x[0])),
        orthogonal(A),
        step(equal(x[i + 1], A * x[i])),
    )
    yield (
        "telescoping bound",
        at_most(eta * total(b[i], 0, T - 1), a[0]),
        each(at_most(0, a[i]), first=0),
        step(at_most(a[i + 1], a[i] - eta * b[i])),
    )
    yield "monotone", at_most(T * a[T], total(a[i])), each(at_most(a[i + 1], a[i]), last=T - 1)
    yield (
        "varying rate",
        at_most(a[T], product(b[i], 0, T - 1) * a[0]),
        step(at_most(0, b[i]), at_most(a[i + 1], b[i] * a[i])),
    )
    yield (
        "weierstrass",
        at_most(1 - total(a[i]), product(1 - a[i])),
        each(at_most(0, a[i]), at_most(a[i], 1)),
    )
    yield "exp product", equal(product(exp(a[i])), exp(total(a[i])))
    yield "inverse squares", at_most(total(1 / i**2), 2 - 1 / T)
    yield "inverse roots", at_most(total(1 / sqrt(i)), 2 * sqrt(T))
    yield "harmonic", at_most(log(T + 1), total(1 / i))
    yield "indexed base", less(0, Sum(alpha[i] * exp(beta[i]), (i, 1, T)))
    yield "from zero", equal(Sum(2 * i - 1, (i, 1, N)), N**2)
    yield "hundred", equal(total(x[i + 1] - x[i], 1, 100), x[101] - x[1])
    yield "horizon four", equal(x[4], A**4 * x[0]), for_all((i, 0, 3), equal(x[i + 1], A * x[i]))
    yield (
        "laplacian",
        equal(
            total(total(W[i, j] * (a[i] - a[j]) ** 2, index=j)),
            2 * total(total(W[i, j] * a[i] ** 2, index=j))
            - 2 * total(total(W[i, j] * a[i] * a[j], index=j)),
        ),
        for_all((i, 1, T), (j, 1, T), equal(W[i, j], W[j, i])),
    )
    yield "kernel psd", at_most(0, total(total(a[i] * a[j] * dot(x[i], x[j]), index=j)))
    yield "covariance psd", psd(total(x[i] * x[i].T) / T - x_bar * x_bar.T)
    yield "leverage", equal(total(dot(x[i], total(x[j] * x[j].T, index=j).I * x[i])), n)
    yield "unit trace", equal(Trace(total(x[i] * x[i].T)), T), each(equal(norm(x[i]), 1))
    yield (
        "entry of product",
        equal(sum_of(A[i, j] * B[j, i], (i, 0, n - 1), (j, 0, n - 1)), Trace(A * B)),
    )
    yield (
        "one step free",
        equal(x[k + 1] - z, A * (x[k] - z)),
        equal(x[k + 1], A * x[k] + w),
        equal(z, A * z + w),
    )
    yield "commutator", equal(A**T - B**T, total(A**i * (A - B) * B ** (T - 1 - i), 0, T - 1))
    yield (
        "block diagonal",
        equal(BlockMatrix([[A, O], [O, C]]) ** T, BlockMatrix([[A**T, O], [O, C**T]])),
    )
    yield (
        "block affine",
        equal(
            BlockMatrix([[A, B], [O, I]]) ** T,
            BlockMatrix([[A**T, total(A**i, 0, T - 1) * B], [O, I]]),
        ),
    )
    yield (
        "logdet updates",
        equal(Determinant(P[T]), Determinant(P[0]) * product(1 + dot(x[i], P[i - 1].I * x[i]))),
        each(equal(P[i], P[i - 1] + x[i] * x[i].T)),
    )
    yield (
        "cross covariance",
        equal(total((x[i] - x_bar) * (y[i] - y_bar).T), total(x[i] * y[i].T) - T * x_bar * y_bar.T),
    )
    yield (
        "weighted mean residual",
        equal(total(p[i] * (x[i] - mu)), 0),
        equal(mu, total(p[i] * x[i]) / total(p[i])),
    )
    yield (
        "named mean",
        equal(total((x[i] - mu) * (x[i] - mu).T), total(x[i] * x[i].T) - T * mu * mu.T),
        equal(mu, x_bar),
    )
    yield (
        "projected variance",
        equal(
            total(dot(w, x[i] - x_bar) ** 2) / T,
            dot(w, total((x[i] - x_bar) * (x[i] - x_bar).T) * w) / T,
        ),
    )
    yield (
        "pca error",
        equal(
            total(norm(x[i] - w * w.T * x[i]) ** 2),
            total(norm(x[i]) ** 2) - total(dot(w, x[i]) ** 2),
        ),
        equal(dot(w, w), 1),
    )
    yield (
        "gaussian loglik",
        equal(
            total(log(exp(-((a[i] - c) ** 2) / (2 * s)) / sqrt(2 * pi * s))),
            -T * log(2 * pi * s) / 2 - total((a[i] - c) ** 2) / (2 * s),
        ),
    )
    yield (
        "precision gradient",
        equal(
            Gradient(total(log(Determinant(A)) - dot(x[i], A * x[i])), A),
            T * A.I.T - total(x[i] * x[i].T),
        ),
        pd(A),
    )
    yield (
        "scalar derivative",
        equal(Derivative(total((a[i] - c) ** 2), c), -2 * total(a[i]) + 2 * T * c),
    )
    yield "information pd", pd(A + total(H[i].T * K.I * H[i])), pd(A, K)
    yield (
        "gls normal",
        equal(
            Gradient(total(dot(e[i] - H[i] * w, K * (e[i] - H[i] * w))), w),
            2 * total(H[i].T * K * H[i]) * w - 2 * total(H[i].T * K * e[i]),
        ),
        symmetric(K),
    )
    yield (
        "ridge stationary",
        equal(total((dot(x[i], w) - a[i]) * x[i]) + lam * w, 0),
        equal(w, (lam * I + total(x[i] * x[i].T)).I * total(a[i] * x[i])),
    )
    yield (
        "leave one out",
        equal(total(x[i], 1, T) / T, ((T + 1) * (total(x[i], 1, T + 1) / (T + 1)) - x[T + 1]) / T),
    )
    yield "neumann remainder", equal((I - A).I - total(A**i, 0, T), A ** (T + 1) * (I - A).I)
    yield (
        "gramian recursion",
        equal(
            total(A**i * B * B.T * A.T**i, 0, T),
            B * B.T + A * total(A**i * B * B.T * A.T**i, 0, T - 1) * A.T,
        ),
    )
    yield "gramian psd", psd(total(A**i * B * B.T * A.T**i, 0, T))
    yield "gramian transposed power", psd(total((A**i).T * A**i, 0, T))
    yield (
        "scalar recurrence",
        equal(a[T], q**T * a[0] + c * (1 - q**T) / (1 - q)),
        step(equal(a[i + 1], q * a[i] + c)),
    )
    yield (
        "noise floor",
        at_most(a[T], (1 - gamma) ** T * a[0] + lam / gamma),
        at_most(gamma, 1),
        step(at_most(a[i + 1], (1 - gamma) * a[i] + lam)),
    )
    yield (
        "norm of iterates",
        at_most(norm(x[T]), spectral_norm(A) ** T * norm(x[0])),
        step(equal(x[i + 1], A * x[i])),
    )
    yield "path length", at_most(norm(x[T] - x[0]), total(norm(x[i] - x[i - 1])))
    yield (
        "online regret",
        at_most(
            total(dot(u[i], x[i] - z)),
            norm(x[1] - z) ** 2 / (2 * eta) + eta / 2 * total(norm(u[i]) ** 2),
        ),
        each(equal(x[i + 1], x[i] - eta * u[i])),
    )
    yield (
        "running average",
        equal(y[T], x_bar),
        equal(y[1], x[1]),
        each(equal(y[i], y[i - 1] + (x[i] - y[i - 1]) / i), first=2),
    )
    yield "sum of pd", invertible(total(M[i])), each(pd(M[i]))
    yield "loewner sum", psd(total(M[i]) - total(P[i])), each(psd(M[i] - P[i]))
    yield (
        "convex combination",
        at_most(total(p[i] * a[i]), c),
        each(at_most(0, p[i]), at_most(a[i], c)),
        equal(total(p[i]), 1),
    )
    yield "trace of sum", equal(Trace(total(A * M[i] * B)), total(Trace(B * A * M[i])))
    yield "kron sum", equal(total(KroneckerProduct(A, M[i])), KroneckerProduct(A, total(M[i])))
    yield "am gm", at_most(log(product(a[i])), T * log(a_bar)), each(less(0, a[i]))
    yield "zero variance", each(equal(a[i], 0)), equal(total(a[i] ** 2), 0)
    yield (
        "conserved",
        each(equal(dot(w, x[i]), dot(w, x[0]))),
        equal(w.T * A, w.T),
        step(equal(x[i + 1], A * x[i])),
    )
    yield "fibonacci", equal(total(a[i]), a[T + 2] - a[2]), each(equal(a[i + 2], a[i + 1] + a[i]))
    yield (
        "second order",
        equal(a[T], a[0] + T * (a[1] - a[0])),
        each(equal(a[i + 1], 2 * a[i] - a[i - 1]), last=T - 1),
    )
    yield "outer columns", equal(sum_of(A[:, j] * B[j, :], (j, 0, n - 1)), A * B)
    yield "row mean", equal(Sum(X[i, :], (i, 0, m - 1)) / m, OneMatrix(1, m) * X / m)
    yield "diagonal entries", for_all((i, 0, n - 1), at_most(0, A[i, i])), psd(A)
    yield "product of diagonal", equal(Product(w[i, 0], (i, 0, n - 1)), Determinant(DiagMatrix(w)))
    yield (
        "logistic rows",
        equal(
            Gradient(sum_of(exp(Trace(X[i, :] * w)), (i, 0, m - 1)), w),
            X.T * (X * w).applyfunc(exp),
        ),
    )
    yield "constant product", equal(product_of(A, (i, 1, T)), A**T)
    yield (
        "two groups",
        equal(total(total(x[i] - y[j], 1, m, j)) / (m * T), x_bar - total(y[j], 1, m, j) / m),
    )
    yield "even odd", equal(total(a[i], 1, 2 * T), total(a[2 * i]) + total(a[2 * i - 1]))
    yield (
        "trace preserving",
        equal(Trace(total(M[i] * A * M[i].T)), Trace(A)),
        equal(total(M[i].T * M[i]), I),
    )
