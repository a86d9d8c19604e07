import random

import pytest
from sympy import (
    HadamardProduct,
    Identity,
    Inverse,
    KroneckerProduct,
    MatAdd,
    MatMul,
    Matrix,
    MatrixSymbol,
    Trace,
    Transpose,
    randMatrix,
    symbols,
)

from derivations import unvec, vec
from derivations.matrix.normal_form import normal_form, terms

n, m = symbols("n m", integer=True, positive=True)
A, B = (MatrixSymbol(name, n, n) for name in "AB")
C = MatrixSymbol("C", m, m)
R = MatrixSymbol("R", m, n)
X = MatrixSymbol("X", n, m)
u, v = (MatrixSymbol(name, n, 1) for name in "uv")
stacked = MatrixSymbol("s", m * n, 1)


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        ((A + B) ** 2, A * A + A * B + B * A + B * B),
        (Transpose(MatMul(A, B + A.T)), B.T * A.T + A * A.T),
        (u * v.T * A * u * v.T, Trace(A.T * v * u.T) * u * v.T),
        (MatMul(R, R.T, Inverse(R * R.T), R), R),
        (Transpose(Inverse(MatMul(2, R, R.T))), Inverse(R * R.T) / 2),
        (KroneckerProduct(C, A) * vec(X), vec(A * X * C.T)),
        (MatMul(KroneckerProduct(C, A), KroneckerProduct(C, B)), KroneckerProduct(C * C, A * B)),
        (unvec(vec(X) + 2 * stacked, n, m), X + 2 * unvec(stacked, n, m)),
        (HadamardProduct(A + B, A), HadamardProduct(A, A) + HadamardProduct(A, B)),
        (Trace(unvec(stacked, n, m).T * X), Trace(stacked.T * vec(X))),
        (Trace(Identity(n) + A * B), n + Trace(A.T * B.T)),
    ],
    ids=str,
)
def test_equal_expressions_share_a_form(lhs, rhs):
    assert normal_form(lhs) == normal_form(rhs)


@pytest.mark.parametrize(
    ("lhs", "rhs"),
    [
        (A * B, B * A),
        (R.T * Inverse(R * R.T) * R, Identity(n)),
        (Trace(A * B * A.T), Trace(A.T * B * A)),
        (KroneckerProduct(C, A) * vec(X), vec(A * X * C)),
        (unvec(vec(X), m, n), X.T),
    ],
    ids=str,
)
def test_different_expressions_do_not(lhs, rhs):
    assert normal_form(lhs) != normal_form(rhs)


def test_terms_that_cancel_are_dropped():
    assert terms(MatAdd(MatMul(A, A + B), -A * B, Identity(n))) == {(A, A): 1, (): 1}


def random_matrix(rng, rows, cols, depth):
    if depth == 0:
        return MatrixSymbol(f"{rng.choice('AB')}{rows}{cols}", rows, cols)
    inner = rng.randint(1, 3)

    def part(rows, cols):
        return random_matrix(rng, rows, cols, depth - 1)

    return rng.choice(
        [
            lambda: MatAdd(part(rows, cols), MatMul(-2, part(rows, cols))),
            lambda: MatMul(part(rows, inner), part(inner, cols)),
            lambda: Transpose(part(cols, rows)),
            lambda: MatMul(Trace(part(inner, inner)), part(rows, cols)),
        ]
    )()


@pytest.mark.parametrize("seed", range(15))
def test_the_form_has_the_same_value(seed):
    rng = random.Random(seed)
    expr = random_matrix(rng, rng.randint(1, 3), rng.randint(1, 3), depth=3)
    values = {
        symbol: randMatrix(*symbol.shape, -9, 9, prng=rng).as_immutable()
        for symbol in sorted(expr.free_symbols, key=str)
    }
    before, after = (Matrix(form.xreplace(values).doit()) for form in (expr, normal_form(expr)))
    assert before == after
