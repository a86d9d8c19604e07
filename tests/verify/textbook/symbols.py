"""The symbols that the textbook identities share."""

from sympy import Identity, MatrixSymbol, OneMatrix, Symbol, ZeroMatrix, symbols
from sympy import Trace as tr

n, m, k, p = symbols("n m k p", integer=True, positive=True)
c, t = symbols("c t", real=True)
lam = Symbol("lam", positive=True)
i, j = symbols("i j", integer=True)


def matrices(names, rows, cols):
    return [MatrixSymbol(name, rows, cols) for name in names.split()]


A, B, C, D, P, S = matrices("A B C D P S", n, n)
M, N, R = matrices("M N R", m, m)
U, G, H = matrices("U G H", n, m)
V, X, Y = matrices("V X Y", m, n)
(W,) = matrices("W", n, k)
u, v, w, x = matrices("u v w x", n, 1)
y, z = matrices("y z", m, 1)
I, Im, O, one = Identity(n), Identity(m), ZeroMatrix(n, n), OneMatrix(n, 1)
Omn = ZeroMatrix(m, n)


Ik = Identity(k)


def dot(a, b):
    return tr(a.T * b)
