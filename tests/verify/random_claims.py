"""Random expressions, true rewrites of them, and mutations that are mostly false.

Verdicts are compared with an exact evaluator that reads the SymPy expression itself, and so shares
nothing with lemmacheck. Case k is the same on every run.
"""

import random
from functools import reduce
from operator import add, mul

import sympy as sp
from flint import fmpq, fmpq_mat
from sympy import Determinant, HadamardProduct, Identity, Inverse, MatAdd, MatMul, Trace, Transpose

from verify import check, idempotent, orthogonal, symmetric
from verify.proof.library import check_certificate
from verify.proof.search import find_proof

n, m = sp.symbols("n m", integer=True, positive=True)
c = sp.Symbol("c", real=True)
SIZES = (n, n, n, m, sp.S.One)
S, Q, P = (sp.MatrixSymbol(name, n, n) for name in "SQP")
HYPOTHESES = {S: symmetric(S), Q: orthogonal(Q), P: idempotent(P)}


def minus(A, B):
    return MatAdd(A, MatMul(-1, B))


class Pairs:
    """Draws two spellings of one value. With `slips` above 0, that many choices go wrong."""

    def __init__(self, seed, slips):
        self.pick, self.slips = random.Random(seed).choice, slips

    def choose(self, true, false):
        if self.slips and self.pick([True, False]):
            self.slips -= 1
            return self.pick(false)()
        return self.pick(true)()

    def leaf(self, rows, cols):
        plain = [sp.MatrixSymbol(f"{name}{rows}{cols}", rows, cols) for name in "AB"]
        return self.pick(plain * 2 + [S, Q, P] * (rows == cols == n))

    def matrix(self, rows, cols, depth):
        if depth <= 0:
            A = self.leaf(rows, cols)
            spellings = {S: Transpose(S), Q: Inverse(Transpose(Q)), P: MatMul(P, P)}
            return A, spellings.get(A, A)
        k = self.pick(SIZES)

        def part(height=rows, width=cols):
            return self.matrix(height, width, depth - self.pick([1, 2]))

        def distribute(sign):
            (A, A2), (B, B2), (C, C2) = part(rows, k), part(k, cols), part(k, cols)
            return MatMul(A, MatAdd(B, C)), MatAdd(MatMul(A2, B2), MatMul(sign, A2, C2))

        def transpose():
            (A, A2), (B, B2) = part(cols, k), part(k, rows)
            return Transpose(MatMul(A, B)), MatMul(Transpose(B2), Transpose(A2))

        def hadamard(factor):
            (A, A2), (B, B2) = part(), part()
            return HadamardProduct(A, B), MatMul(factor, HadamardProduct(B2, A2))

        def push_through(sign):
            U, V = self.leaf(rows, cols), self.leaf(cols, rows)
            large = Inverse(MatAdd(Identity(rows), MatMul(U, V)))
            return MatMul(large, U), MatMul(U, Inverse(MatAdd(Identity(cols), MatMul(sign, V, U))))

        def times(factor):
            (s, s2), (A, A2) = factor(), part()
            return MatMul(s, A), MatMul(s2, A2)

        def square():
            return self.square(rows, depth - 1)

        true = [lambda: distribute(1), transpose, lambda: hadamard(1), lambda: push_through(1)]
        true += [lambda: times(lambda: self.scalar(depth - 1)), lambda: times(square)]
        false = [lambda: distribute(-1), lambda: hadamard(2), lambda: push_through(-1)]
        return self.choose(true, false)

    def square(self, size, depth):
        (A, A2), (B, B2) = (self.matrix(size, size, depth - 1) for _ in range(2))
        Ai, Bi = Inverse(A2), Inverse(B2)
        true = [
            lambda: (Inverse(MatMul(A, B)), MatMul(Bi, Ai)),
            lambda: (minus(Inverse(A), Inverse(B)), MatMul(Ai, minus(B2, A2), Bi)),
            lambda: (sp.MatPow(A, 2), MatMul(A2, A2)),
        ]
        false = [
            lambda: (Inverse(MatMul(A, B)), MatMul(Ai, Bi)),
            lambda: (MatMul(A, B), MatMul(B2, A2)),
            lambda: (A, Transpose(A2)),
            lambda: (MatMul(A, A), A2),
        ]
        return self.choose(true, false)

    def scalar(self, depth):
        j, k = self.pick(SIZES), self.pick(SIZES)
        (U, U2), (V, V2) = self.matrix(j, k, depth - 1), self.matrix(k, j, depth - 1)
        A, B = self.leaf(j, j), self.leaf(k, k)

        def shifted(X, Y, by=1):
            return Determinant(MatAdd(MatMul(by, Identity(X.rows)), MatMul(X, Y)))

        true = [
            lambda: (Trace(MatMul(U, V)), Trace(MatMul(V2, U2))),
            lambda: (shifted(U, V), shifted(V2, U2)),
            lambda: (Determinant(MatMul(c, A)), c**j * Determinant(Transpose(A))),
            lambda: (Trace(sp.KroneckerProduct(A, B)), Trace(A) * Trace(B)),
        ]
        false = [
            lambda: (shifted(U, V, c), shifted(V2, U2, c)),
            lambda: (Determinant(MatMul(U, V)), Determinant(MatMul(V2, U2))),
            lambda: (Determinant(MatMul(c, A)), c * Determinant(A)),
            lambda: (Trace(MatMul(A, A)), Trace(A) ** 2),
        ]
        return self.choose(true, false)


def exact(expr, values):
    """Raises ZeroDivisionError where an inverse does not exist."""
    if expr in values:
        return values[expr]
    if expr.is_Rational:
        return fmpq(expr.p, expr.q)
    parts = [exact(arg, values) for arg in expr.args]
    A = parts[0]
    match expr:
        case sp.Identity():
            return _identity(int(A))
        case sp.Add():
            return reduce(add, parts)
        case sp.Mul():
            return reduce(mul, parts)
        case sp.MatPow() | sp.Pow():
            base = A if parts[1] > 0 else A.inv()
            return reduce(mul, [base] * abs(int(parts[1])))
        case sp.Transpose():
            return A.transpose()
        case sp.Trace():
            return sum(A[i, i] for i in range(A.nrows()))
        case sp.Determinant():
            return A.det()
        case sp.HadamardProduct():
            entries = zip(*(part.entries() for part in parts), strict=True)
            return fmpq_mat(A.nrows(), A.ncols(), [reduce(mul, entry) for entry in entries])
        case sp.KroneckerProduct():
            rows = [(a, b) for a in A.tolist() for b in parts[1].tolist()]
            return fmpq_mat([[x * y for x in a for y in b] for a, b in rows])
    raise NotImplementedError(expr)


def _identity(size):
    return fmpq_mat(size, size, [int(i == j) for i in range(size) for j in range(size)])


def _random_values(symbols, rng):
    values = {n: fmpq(rng.randint(1, 4)), m: fmpq(rng.randint(1, 4)), c: fmpq(rng.randint(-4, 4))}
    for symbol in symbols:
        rows, cols = (int(exact(side, values)) for side in symbol.shape)
        M = fmpq_mat(rows, cols, [rng.randint(-5, 5) for _ in range(rows * cols)])
        if symbol in (Q, P):
            I, skew = _identity(rows), M - M.transpose()
            keep = fmpq_mat([[x * rng.randint(0, 1) for x in row] for row in I.tolist()])
            M = (I + skew).inv() * (
                (I - skew) * (I - 2 * keep) if symbol == Q else keep * (I + skew)
            )
        values[symbol] = M + M.transpose() if symbol == S else M
    return values


def _witness_values(found, symbols):
    values = {size: fmpq(found.sizes.get(size.name, 1)) for size in (n, m)}
    values[c] = found.enclosure(c)[0, 0] if "c" in found.values else fmpq(0)
    return values | {symbol: found.enclosure(symbol) for symbol in symbols}


def _holds_on_samples(lhs, rhs, symbols, seed):
    rng = random.Random(seed)
    for _ in range(6):
        values = _random_values(symbols, rng)
        try:
            if exact(lhs, values) != exact(rhs, values):
                return False
        except ZeroDivisionError:
            continue
    return True


def run_case(seed):
    """The verdict, once exact evaluation has failed to contradict it."""
    slips = seed % 2
    pairs = Pairs(seed, slips)
    shape = pairs.pick(SIZES), pairs.pick(SIZES)
    depth = pairs.pick([1, 1, 2])
    lhs, rhs = pairs.matrix(*shape, depth) if pairs.pick([0, 1, 1]) else pairs.scalar(depth)
    symbols = sorted(lhs.atoms(sp.MatrixSymbol) | rhs.atoms(sp.MatrixSymbol), key=str)
    result = check(lhs, rhs, [HYPOTHESES[symbol] for symbol in symbols if symbol in HYPOTHESES])
    if result.verdict == "proved":
        assert _holds_on_samples(lhs, rhs, symbols, seed), result
    elif result.verdict == "refuted":
        assert pairs.slips < slips, f"a true rewrite was refuted: {result}"
        at = _witness_values(result.counterexample, symbols)
        assert exact(lhs, at) != exact(rhs, at), result
        assert S not in at or at[S] == at[S].transpose()
        assert Q not in at or at[Q].transpose() == at[Q].inv()
        assert P not in at or at[P] * at[P] == at[P]
        # The counterexample came first, so ask the proof search and the checker as well.
        attempt = find_proof(result.proposition, steps=1500)
        assert not attempt.contradictory, result
        if attempt.certificate:
            check_certificate(result.proposition, attempt.certificate)
            raise AssertionError(f"the checker accepts a proof of what is refuted: {result}")
    return result.verdict
