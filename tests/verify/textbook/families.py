"""The symbols and short spellings of the claims about sums and sequences."""

from sympy import Identity, IndexedBase, MatrixSymbol, Symbol, Trace, ZeroMatrix, symbols

from derivations import Family, product_of, sum_of
from verify import for_all

n, m, T, k = symbols("n m T k", integer=True, positive=True)
i, j = symbols("i j", integer=True)
N = Symbol("N", integer=True, nonnegative=True)
lam, eta, gamma, s = symbols("lam eta gamma s", positive=True)
r, q, c = symbols("r q c", real=True)
A, B, C, Q = (MatrixSymbol(name, n, n) for name in "ABCQ")
X, Y, K, d = (MatrixSymbol(name, m, cols) for name, cols in zip("XYKd", (n, n, m, 1), strict=True))
w, z, mu = (MatrixSymbol(name, n, 1) for name in ("w", "z", "mu"))
I, O = Identity(n), ZeroMatrix(n, n)
x, y, u, v = (Family(name, n, 1) for name in "xyuv")
M, P, H, e = Family("M", n, n), Family("P", n, n), Family("H", m, n), Family("e", m, 1)
a, b, p, W = map(Family, "abpW")
alpha, beta = IndexedBase("alpha", positive=True), IndexedBase("beta")


def total(term, first=1, last=T, index=i):
    return sum_of(term, (index, first, last))


def product(term, first=1, last=T):
    return product_of(term, (i, first, last))


def each(*statements, first=1, last=T):
    return for_all((i, first, last), *statements)


def step(*statements):
    return each(*statements, first=0, last=T - 1)


def dot(left, right):
    return Trace(left.T * right)


x_bar, y_bar, a_bar = (total(family[j], index=j) / T for family in (x, y, a))
