"""The words of a claim twice: in SymPy for `check`, and in plain NumPy to judge its verdict.

A claim is a function of either vocabulary. `Numbers` uses neither lemmacheck nor SymPy.
"""

import operator
from functools import reduce
from types import SimpleNamespace

import numpy as np
import sympy as sp

import derivations
import verify

TOLERANCE = 1e-6  # a root near a singular matrix, or a second difference, loses half of the digits
PROPERTIES = {"H": verify.symmetric, "U": verify.orthogonal}
PROPERTIES |= {"P": verify.positive_semidefinite, "D": verify.positive_definite}


class Symbols:
    """Builds a claim. The first letter of a matrix's name may give it a property."""

    n, m, T = sp.symbols("n m T", integer=True, positive=True)
    i, exp, log, tanh, re, im, conj = sp.I, sp.exp, sp.log, sp.tanh, sp.re, sp.im, sp.conjugate
    eye, tr, det, inv, abs, min = sp.Identity, sp.Trace, sp.Determinant, sp.Inverse, sp.Abs, sp.Min
    power, adjoint, kron, diag = sp.MatPow, sp.Adjoint, sp.KroneckerProduct, sp.DiagMatrix

    def __init__(self):
        self.hypotheses, self.is_complex, self.depth = [], False, 0

    def __getattr__(self, name):
        return getattr(derivations, name, None) or getattr(verify, name)

    def matrix(self, name, rows, cols):
        M = (derivations.ComplexMatrix if self.is_complex else sp.MatrixSymbol)(name, rows, cols)
        kinds = PROPERTIES | (
            {"H": verify.hermitian, "U": verify.unitary} if self.is_complex else {}
        )
        self.hypotheses += [kinds[name[0]](M)] if name[0] in kinds else []
        return M

    def positive(self, name):
        return sp.Symbol(name, positive=True)

    def family(self, name, *shape):
        return derivations.Family(name, *shape).__getitem__

    def _over(self, first, last, term):
        self.depth += 1
        index = sp.Symbol(f"i{self.depth}", integer=True)
        body = term(index)
        self.depth -= 1
        return body, (index, first, last)

    def sum(self, first, last, term):
        return derivations.sum_of(*self._over(first, last, term))

    def product(self, first, last, term):
        return derivations.product_of(*self._over(first, last, term))

    def recurrence(self, name, last, step):
        x = self.family(name, self.n, 1)
        law, limits = self._over(0, last, lambda k: verify.equal(x(k + 1), step(k, x(k))))
        self.hypotheses.append(verify.for_all(limits, law))
        return x

    def function(self, mu, L):
        f = derivations.ScalarFunction("f")
        self.hypotheses += [verify.convex(f, mu)] if mu is not None else []
        self.hypotheses += [verify.smooth(f, L)] if L is not None else []
        return f, f.gradient

    def each(self, name, M):
        return M.applyfunc(getattr(sp, name))

    def jacobian(self, function, x):
        return derivations.jacobian(function(x), x)

    def hessian(self, function, x):
        return derivations.hessian(function(x), x)


def _spectral(function, M):
    values, V = np.linalg.eigh(M)
    return V * function(values) @ V.conj().T


def _inverse(M):
    if np.linalg.cond(M) > 1e9:
        raise ZeroDivisionError
    return np.linalg.inv(M)


class Numbers:
    """Evaluates a claim. A statement's value is its excess: at most 0, to rounding, if it holds."""

    i, exp, log, tanh, re, im, conj = 1j, np.exp, np.log, np.tanh, np.real, np.imag, np.conj
    abs, min = abs, min
    eye, tr, det, inv = map(staticmethod, (np.eye, np.trace, np.linalg.det, _inverse))
    re, im, kron, diag = map(staticmethod, (np.real, np.imag, np.kron, np.diagflat))
    norm, power = map(staticmethod, (np.linalg.norm, np.linalg.matrix_power))

    def __init__(self, sizes, witness=None, seed=0):
        """With no witness, values that meet the hypotheses are drawn."""
        self.n, self.m, self.T = (sizes.get(name, 1) for name in "nmT")
        self.witness, self.values, self.rng = witness, {}, np.random.default_rng(seed)
        self.hypotheses, self.is_complex = [], False

    def _value(self, name, shape, kind=""):
        if name not in self.values:
            given = (self.witness or {}).get(name)
            self.values[name] = self._draw(shape, kind) if given is None else given
        return self.values[name]

    def _draw(self, shape, kind):
        M = self.rng.integers(-2, 3, shape) + 0.0
        M = M + 1j * self.rng.integers(-2, 3, shape) if self.is_complex else M
        M[:, -1] *= self.rng.random() < 0.8  # low ranks are where claims fail
        if kind == "U":
            return np.linalg.qr(M)[0]
        if kind in ("P", "D"):
            return M @ self.adjoint(M) + (kind == "D") * np.eye(len(M)) / 2
        return M + self.adjoint(M) if kind == "H" else M

    def matrix(self, name, rows, cols):
        M = self._value(name, (rows, cols), name[0])
        if name[0] == "U":
            self.hypotheses.append(self.equal(self.adjoint(M) @ M, np.eye(rows)))
        if name[0] == "H":
            self.hypotheses.append(self.equal(self.adjoint(M), M))
        if name[0] in "PD":
            self.hypotheses.append(self.positive_semidefinite(M))
            self.hypotheses.append(float(name[0] == "D" and self.rank(M) < rows))
        return M

    def positive(self, name):
        self.values.setdefault(name, (self.witness or {}).get(name, self.rng.integers(1, 9, 1) / 4))
        value = self.values[name].item().real
        self.hypotheses.append(float(value <= 0))
        return value

    def family(self, name, *shape):
        if shape:
            return lambda k: self._value(f"{name}[{k}]", shape)
        return lambda k: self._value(f"{name}[{k}]", (1, 1)).item()

    def sum(self, first, last, term):
        return sum((term(k) for k in range(first, last + 1)), 0 * term(first))

    def product(self, first, last, term):
        one = np.eye(len(term(first))) if np.ndim(term(first)) else 1
        return reduce(np.dot, map(term, range(first, last + 1)), one)

    def recurrence(self, name, last, step):
        x = self.family(name, self.n, 1)
        for k in range(last + 1):
            following = step(k, x(k))
            if self.witness is None:
                self.values[f"{name}[{k + 1}]"] = following
            self.hypotheses.append(self.equal(x(k + 1), following))
        return x

    def function(self, mu, L):
        """Two parabolas in each coordinate. A drawn function has rotated coordinates."""
        low, high = -3 if mu is None else mu, 9 if L is None else L
        low = max(low, -high)
        if low > high and self.witness is None:
            raise ZeroDivisionError  # there is no such function
        if self.witness is None:
            self.values["f[left]"], self.values["f[right]"] = self.rng.choice([low, high], (2, 1))
        turn = np.eye(self.n) if self.witness else self._draw((self.n, self.n), "U")
        bends = left, right = [self._value(f"f[{s}]", (1, 1)).item() for s in ("left", "right")]
        slope, joint = (self._value(f"f[{part}]", (self.n, 1)) for part in ("slope", "joint"))
        self.hypotheses += [self.at_most(mu, min(bends))] if mu is not None else []
        self.hypotheses += [self.at_most(max(map(abs, bends)), L)] if L is not None else []

        def at(x):
            d = turn @ x - joint
            bend = np.where(d < 0, left, right) * d
            return SimpleNamespace(f=np.sum((slope + bend / 2) * d), g=turn.T @ (slope + bend))

        level = self._value("f[level]", (1, 1)).item()
        return (lambda x: level + at(x).f), (lambda x: at(x).g)

    def each(self, name, M):
        return getattr(np, name)(M)

    def jacobian(self, function, x, h=1e-3):
        def slope(e):
            values = (np.ravel(function(x + k * h * e)) for k in (-2, -1, 1, 2))
            return sum(map(operator.mul, (1, -8, 8, -1), values)) / (12 * h)

        return np.array([slope(e[:, None]) for e in np.eye(len(x))]).T

    def hessian(self, function, x):
        return self.jacobian(lambda y: self.jacobian(function, y), x)

    def adjoint(self, M):
        return M.conj().T

    def pinv(self, M):
        return np.linalg.pinv(M, 1e-11) if self.rank(M) else 0 * M.T

    def rank(self, M):
        values = np.linalg.svd(M, compute_uv=False)
        return int(np.sum(values > 1e-11 * max(1, values[0])))

    def sqrtm(self, M):
        return _spectral(lambda x: np.sqrt(np.where(x > 1e-13 * max(abs(x)), x, 0)), M)

    def eig_min(self, M):
        return np.linalg.eigvalsh(M)[0]

    def eig_max(self, M):
        return np.linalg.eigvalsh(M)[-1]

    def spectral_norm(self, M):
        return np.linalg.norm(M, 2)

    def nuclear_norm(self, M):
        return np.linalg.norm(M, "nuc")

    def equal(self, lhs, rhs):
        return np.max(np.abs(lhs - rhs)) / max(1, np.max(np.abs(lhs)), np.max(np.abs(rhs)))

    def at_most(self, small, large):
        gap = max(np.real(small - large), abs(np.imag(small)), abs(np.imag(large)))
        return gap / max(1, abs(small), abs(large))

    def positive_semidefinite(self, M):
        return max(self.equal(M, self.adjoint(M)), -self.eig_min(M) / max(1, self.norm(M)))
