"""Random claims on sums, spectra, complex matrices, convex functions and Jacobians.

Each is a known fact about random terms, and every other one is drawn with a slip. Its verdict is
judged by `Numbers`. Case k is the same on every run.
"""

import random
from contextlib import suppress

import numpy as np

from tests.verify.vocabularies import TOLERANCE, Numbers, Symbols
from verify import check
from verify.decide import prove

SAMPLES = 5


class Draw:
    """Random choices, which are the same in both vocabularies."""

    def __init__(self, seed, v):
        self.pick, self.v, self.may_slip = random.Random(seed).choice, v, seed % 2
        self.has_slipped = False

    def slip(self, right, *wrong):
        if self.may_slip and not self.has_slipped and self.pick([True, True, False]):
            self.has_slipped = True
            return self.pick(wrong)
        return right

    def one(self):
        return self.slip(1, -1, 2, 0)

    def zero(self):
        return self.slip(0, 1, -1)

    def matrix(self, name, shape):
        """A term whose shape is given by two letters, such as "n1"."""
        v, form = self.v, self.pick(range(10))
        rows, cols = (1 if side == "1" else getattr(v, side) for side in shape)
        A = v.matrix(name + shape, rows, cols)
        if form == 0:
            return A + self.pick([1, -1, 2]) * v.matrix(f"{name}{name}{shape}", rows, cols)
        if form == 1:
            return v.matrix(f"{name}{name}{shape[::-1]}", cols, rows).T
        return self.pick([2, -1, 3]) * A if form == 2 else A

    def special(self, kind, name, *others):
        """A square matrix with a property, which a slip weakens to one of the others."""
        return self.v.matrix(
            (self.slip(kind, *others) if others else kind) + name, self.v.n, self.v.n
        )

    def sequence(self, name):
        v, step = self.v, self.pick([0, 0, 1, -1])
        x, scale = v.family(name, v.n, 1), self.pick([1, 1, 2, -1])
        return lambda k: scale * x(k + step)

    def range(self):
        first = self.pick([0, 1, 1, 2])
        return first, self.v.T + first - self.pick([1, 1, 0, 2])


def sums(v, r):
    x, y, a, (p, q) = r.sequence("x"), r.sequence("y"), v.family("a"), r.range()
    A, w, T = v.matrix("A", v.n, v.n), r.matrix("w", "n1"), v.T
    M = v.family("M", v.n, v.n)

    def total(term, first=0, last=0):
        return v.sum(p + first, q + last, term)

    def driven():
        shift = r.zero()
        z = v.recurrence("z", T - 1 + r.slip(0, -1), lambda k, z: A @ z + x(k))
        inputs = v.sum(0, T - 1, lambda k: v.power(A, T - 1 - k) @ x(k + shift))
        return v.equal(z(T), v.power(A, T) @ z(0) + inputs)

    def accumulated():
        z = v.recurrence("z", T - 1, lambda k, z: z + x(k))
        return v.equal(z(T), z(0) + v.sum(r.zero(), T - 1 + r.zero(), x))

    return [
        lambda: v.equal(total(lambda k: x(k + 1) - x(k)), x(q + 1 + r.zero()) - x(p + r.zero())),
        lambda: v.equal(total(lambda k: A @ x(k) + y(k)), A @ total(x) + r.one() * total(y)),
        lambda: v.equal(total(lambda k: x(k) + w), total(x) + (q - p + 1 + r.zero()) * w),
        lambda: v.equal(total(x), total(lambda k: x(k - 1), 1 + r.zero(), 1 + r.zero())),
        lambda: v.equal(total(x), total(lambda k: x(p + q - k), r.zero(), r.zero())),
        lambda: v.equal(total(x, 0, 1), total(x, r.zero()) + x(q + 1 + r.zero())),
        lambda: v.equal(
            v.tr(total(lambda k: x(k) @ y(k).T)), total(lambda k: v.tr(y(k).T @ x(k)), r.zero())
        ),
        lambda: v.equal(total(lambda k: a(k) * w), total(a, r.zero()) * w),
        lambda: v.equal(2 * v.sum(1, T + r.zero(), lambda k: k), T * (T + r.one())),
        lambda: v.equal(
            (v.eye(v.n) - A) @ v.sum(0, T - 1, lambda k: v.power(A, k)),
            v.eye(v.n) - v.power(A, T + r.slip(0, 1)),
        ),
        lambda: v.equal(v.product(p, q + 1, M), v.product(p + r.zero(), q, M) @ M(q + 1)),
        lambda: v.equal(v.product(p, q + 1, a), a(p + r.zero()) * v.product(p + 1, q + 1, a)),
        lambda: v.positive_semidefinite(total(lambda k: x(k) @ x(k).T) - r.slip(0, 1) * w @ w.T),
        lambda: v.at_most(
            v.sum(1, T, a) ** 2, (T + r.slip(0, -1)) * v.sum(1, T, lambda k: a(k) ** 2)
        ),
        lambda: v.equal(
            total(lambda j: total(lambda k: a(j) * x(k))), total(a) * total(x, r.zero())
        ),
        r.pick([driven, accumulated]),
    ]


def ranks(v, r):
    X, Y, Z, b = r.matrix("X", "mn"), r.matrix("Y", "mn"), r.matrix("Z", "nn"), r.matrix("b", "m1")
    pinv, rank, c = v.pinv, v.rank, r.pick([2, 3, -2])
    return [
        lambda: v.equal(X @ pinv(X) @ r.slip(X, Y), r.one() * X),
        lambda: v.equal(pinv(X.T), r.one() * pinv(r.slip(X, Y)).T),
        lambda: v.equal(c * pinv(c * X), r.slip(1, c**2) * pinv(X)),
        lambda: v.equal(X.T @ X @ pinv(X) @ b, r.one() * r.slip(X, Y).T @ b),
        lambda: v.equal(pinv(pinv(X)), r.one() * X),
        lambda: v.equal(v.tr(pinv(X) @ X), r.slip(rank(X), v.n, v.m)),
        lambda: v.positive_semidefinite(r.slip(1, 0) * v.eye(v.n) - r.slip(1, 2) * pinv(X) @ X),
        lambda: v.equal(pinv(X @ (U := r.special("U", "", "G", "D"))), U.T @ pinv(X)),
        lambda: v.at_most(rank(X @ Z) + r.slip(0, 1), rank(r.slip(r.pick([X, Z]), Y))),
        lambda: v.equal(rank(X.T @ r.slip(X, Y)), rank(X) + r.zero()),
        lambda: v.at_most(rank(X + Y), rank(X) + r.slip(1, 0, -1) * rank(Y)),
        lambda: v.equal(rank(X @ r.special("D", "", "P", "G")), rank(X)),
    ]


def spectra(v, r):
    X, x, I = r.matrix("X", "mn"), r.matrix("x", "n1"), v.eye(v.n)
    top, low, root, c = v.eig_max, v.eig_min, v.sqrtm, r.pick([1, 2, 3])

    def H(name):
        return r.special(r.pick("HHP"), name)

    def P(name):
        return r.special(r.pick("PD"), name)

    return [
        lambda: v.at_most(v.tr(x.T @ (A := H("a")) @ x), r.slip(top, low)(A) * v.norm(x) ** 2),
        lambda: v.at_most(r.slip(low, top)(A := H("a")) * v.n, v.tr(A)),
        lambda: v.equal(top((A := H("a")) + c * I), r.slip(top, low)(A) + r.one() * c),
        lambda: v.equal(top(-c * (A := H("a"))), -c * r.slip(low, top)(A)),
        lambda: v.at_most(top((A := H("a")) + (B := H("b"))), top(A) + r.slip(top, low)(B)),
        lambda: v.positive_semidefinite((A := H("a")) - r.slip(low, top)(A) * I),
        lambda: v.at_most(0, low(r.special("P", "", "H"))),
        lambda: v.equal(r.slip(top, low)(X.T @ X), v.spectral_norm(X) ** 2),
        lambda: v.equal(root(A := P("a")) @ root(A), r.slip(A, A @ A, root(A))),
        lambda: v.equal(root(A := P("a")) @ (B := r.slip(A, P("b"))), B @ root(A)),
        lambda: v.equal(root((A := r.special("P", "", "H")).T @ A), A),
        lambda: v.equal(v.nuclear_norm(A := r.special("P", "", "H", "G")), v.tr(A)),
        lambda: v.equal(v.nuclear_norm(-c * X), r.one() * c * v.nuclear_norm(X)),
        lambda: v.at_most(*r.slip(list, reversed)([v.norm(X), v.nuclear_norm(X)])),
    ]


def complexes(v, r):
    v.is_complex = True
    A, B, x, y = r.matrix("A", "nn"), r.matrix("B", "nn"), r.matrix("x", "n1"), r.matrix("y", "n1")
    c, z = r.pick([v.i, 1 + v.i, 2 - v.i]), v.family("z", v.n, 1)

    def star(M):
        return v.adjoint(M) if r.slip(True, False) else M.T

    def inner(p, q):
        return v.tr(star(p) @ q)

    return [
        lambda: v.equal(v.adjoint(A @ B), star(B) @ star(A)),
        lambda: v.equal(v.adjoint(c * A), r.slip(v.conj(c), c) * star(A)),
        lambda: v.equal(v.conj(inner(x, y)), inner(y, x)),
        lambda: v.equal(v.conj(v.det(A)), v.det(star(A))),
        lambda: v.equal(v.tr(star(A)), v.re(v.tr(A)) - r.one() * v.i * v.im(v.tr(A))),
        lambda: v.equal(v.norm(x) ** 2, inner(x, x)),
        lambda: v.equal(
            v.norm(x + y) ** 2,
            v.norm(x) ** 2 + 2 * r.slip(v.re, v.im)(inner(x, y)) + v.norm(y) ** 2,
        ),
        lambda: v.equal(v.im(inner(x, r.special("H", "", "G", "U") @ x)), 0),
        lambda: v.equal(v.norm(r.special("U", "", "G", "H") @ x), v.norm(x)),
        lambda: v.positive_semidefinite(r.one() * star(A) @ A),
        lambda: v.at_most(0, inner(x, r.special("P", "", "H") @ x)),
        lambda: v.equal(A @ v.pinv(A) @ A, r.slip(A, v.adjoint(A))),
        lambda: v.equal(v.rank(v.adjoint(A)), v.rank(A) + r.zero()),
        lambda: v.equal(
            v.adjoint(v.sum(1, v.T, lambda k: c * z(k))),
            r.slip(v.conj(c), c) * v.sum(1, v.T, lambda k: v.adjoint(z(k))),
        ),
    ]


def curvatures(v, r):
    x, y = r.matrix("x", "n1"), v.matrix("y", v.n, 1)
    L, mu = r.pick([2, 3, 4, 6]), r.pick([1, 2])
    L, d = v.positive("L") if r.pick(range(4)) == 0 else L, y - x

    def dot(p, q):
        return v.tr(p.T @ q)

    def above(f, g):
        return f(y) - f(x) - r.one() * dot(g(r.slip(x, y)), d)

    def tangent():
        return v.at_most(r.slip(1, 2) * mu * dot(d, d), 2 * above(*v.function(mu, None)))

    def descent():
        return v.at_most(
            r.slip(2, 4) * r.pick([1, -1]) * above(*v.function(None, L)), L * dot(d, d)
        )

    def monotone():
        _, g = v.function(r.slip(mu, 0, -mu), None)
        return v.at_most(mu * dot(d, d), r.one() * dot(g(y) - g(x), d))

    def cocoercive():
        _, g = v.function(r.slip(0, None), L)
        return v.at_most(r.slip(1, 2) * v.norm(g(y) - g(x)) ** 2, L * dot(g(y) - g(x), d))

    def step():
        f, g = v.function(r.pick([0, None]), L)
        gain = f(x) - f(x - r.slip(1, -1, 3) * g(x) / L)
        return v.at_most(r.slip(1, 2) * v.norm(g(x)) ** 2, 2 * L * gain)

    return [tangent, descent, monotone, cocoercive, step]


def jacobians(v, r):
    x, A, X = v.matrix("x", v.n, 1), r.matrix("A", "nn"), r.matrix("X", "mn")
    b, w, a = r.matrix("b", "m1"), r.matrix("w", "n1"), r.sequence("a")
    J, H, I = v.jacobian, v.hessian, v.eye(v.n)
    return [
        lambda: v.equal(J(lambda u: A @ u + w, x), r.slip(A, A.T)),
        lambda: v.equal(
            J(lambda u: v.tr(w.T @ u) * u, x), v.tr(w.T @ x) * I + r.slip(x @ w.T, w @ x.T)
        ),
        lambda: v.equal(J(lambda u: v.tr(u.T @ A @ u), x), x.T @ (A + r.slip(A.T, A))),
        lambda: v.equal(
            J(lambda u: v.each("sin", X @ u), x), v.diag(v.each(r.slip("cos", "sin"), X @ x)) @ X
        ),
        lambda: v.equal(H(lambda u: v.tr(u.T @ A @ u), x), A + r.slip(A.T, A)),
        lambda: v.equal(H(lambda u: v.norm(X @ u - b) ** 2, x), 2 * r.one() * X.T @ X),
        lambda: v.equal(
            H(lambda u: v.sum(1, v.T, lambda k: v.tr(a(k).T @ u) ** 2), x),
            2 * v.sum(1 + r.zero(), v.T, lambda k: a(k) @ a(k).T),
        ),
    ]


TOPICS = sums, sums, ranks, spectra, complexes, curvatures, jacobians


def claim(seed, v):
    r = Draw(seed, v)
    return r.pick(r.pick(TOPICS)(v, r))(), r.has_slipped


def holds_on_samples(seed):
    rng = random.Random(seed)
    for sample in range(SAMPLES):
        numbers = Numbers({name: rng.randint(1, 4) for name in "nmT"}, seed=[seed, sample])
        with suppress(ZeroDivisionError):
            excess, _ = claim(seed, numbers)
            assert max(numbers.hypotheses, default=0) < TOLERANCE
            if not excess < TOLERANCE:
                return False
    return True


def _fails_at(seed, found):
    def array(M):
        return np.array([[float(x) for x in row] for row in M.tolist()])

    values = {name: array(M) for name, M in found.enclosures.items()}
    values |= {name: values[name] + 1j * array(M) for name, M in found.imaginary.items()}
    numbers = Numbers(found.sizes, values)
    excess, _ = claim(seed, numbers)
    return excess > 1e-9 > max(numbers.hypotheses, default=0)


def run_case(seed):
    """The verdict, once NumPy has failed to contradict it."""
    symbols = Symbols()
    statement, has_slipped = claim(seed, symbols)
    result = check(statement, assuming=symbols.hypotheses)
    if result.verdict in ("proved", "certified"):
        assert holds_on_samples(seed), result
    elif result.verdict == "refuted":
        assert has_slipped, f"a known fact was refuted: {result}"
        assert _fails_at(seed, result.counterexample), result
        # The counterexample came first, so now and then ask for a proof as well.
        if seed % 32 == 1:
            assert not prove(result.proposition, (), 1500, satisfiable=True), result
    return result.verdict
