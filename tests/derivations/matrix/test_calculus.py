import numpy as np
import pytest
import sympy as sp
from sympy import Determinant, Inverse, MatrixSymbol, OneMatrix, Trace, log

from benchmarks.matrix_claims import cases
from derivations import (
    GenericActivation,
    Gradient,
    differential,
    expm,
    gradient,
    norm,
    spectral_norm,
    vec,
)
from derivations.matrix.reference import Reference, mp, precise
from derivations.operators.build import UnsupportedError, hadamard, inner, mul, transpose

n, m = sp.symbols("n m", integer=True, positive=True)
t, z = sp.symbols("t z", real=True)
i, j = sp.symbols("i j", integer=True)
A, B, E = (MatrixSymbol(name, n, n) for name in "ABE")
X, x, y = MatrixSymbol("X", m, n), MatrixSymbol("x", n, 1), MatrixSymbol("y", m, 1)


def random_values(*formulas):
    rng = np.random.default_rng(0)
    matrices = sorted({M for f in formulas for M in f.atoms(MatrixSymbol)}, key=str)
    sizes = sorted({s for M in matrices for s in sp.Tuple(*M.shape).free_symbols}, key=str)
    sizes = {size: 2 + rank for rank, size in enumerate(sizes)}
    values = {s: mp.mpf(0.2) for f in formulas for s in f.atoms(sp.Symbol) if not s.is_Dummy}
    values |= {size: mp.mpf(value) for size, value in sizes.items()}
    for M in matrices:
        shape = sp.Tuple(*M.shape).xreplace(sizes)
        values[M] = precise(np.eye(*shape) + 0.2 * rng.standard_normal(shape))
    return values


def differs(first, second, values):
    return np.max(np.abs(Reference(values)(first) - Reference(values)(second))) > 1e-40


@pytest.mark.parametrize(
    "case", [case for case in cases() if case.kind == "gradient"], ids=lambda case: case.name
)
def test_corpus_gradient(case):
    values = random_values(case.f, case.expected, *(value for _, value in case.witness))
    values |= {symbol: Reference(values)(value) for symbol, value in case.witness}
    assert differs(gradient(case.f, case.X), case.expected, values) != case.truth


@pytest.mark.parametrize(
    "f",
    [
        Trace(B * expm(A)),
        norm(gradient(Trace(B * expm(A)), A)),
        log(x.T * A.T * A * x),
        sp.sqrt(x.T * A.T * A * x),
        log(abs(Determinant(A))),
        sp.Piecewise((Trace(A) ** 2, Trace(A) > 1), (Trace(A), True)),
        Trace(B * A.applyfunc(sp.Lambda(z, sp.tanh(z / norm(A))))),
        Determinant(sp.KroneckerProduct(A, B)),
        Determinant(sp.Matrix([[Trace(A), 1], [A[0, 1], 2]])),
        Determinant(sp.BlockDiagMatrix(A, A * B)),
        sp.Sum(A[i, j] ** 2 * A[j, j], (i, 0, n - 1), (j, 0, n - 1)),
        sp.Sum(A[i, 0] * A[i + 1, 1], (i, 0, 0)) + A[-1, -1] ** 2,
        norm(vec(A) - vec(B * A)),
    ],
    ids=range(13),
)
def test_rarer_constructs_match_a_numerical_derivative(f):
    values = random_values(f, A, E)
    wanted = mp.diff(lambda h: Reference({**values, A: values[A] + values[E] * h})(f), 0)
    for found in (inner(gradient(f, A), E), differential(f, {A: E})):
        assert abs(Reference(values)(found) - wanted) < 1e-30


def test_gradients_keep_their_structure():
    error = A * E * B - B
    assert gradient(norm(error) ** 2, E) == mul(2, A.T, error, B.T)
    assert gradient(Trace(error.T * error), E) == mul(2, A.T, error, B.T)
    assert gradient(Trace(A**n), A) == mul(n, A.T ** (n - 1))
    assert gradient(Trace(expm(t * A)), t) == Trace(mul(A, expm(t * A)))


def test_an_inert_gradient_is_worked_out_first():
    assert differential(Gradient(norm(A) ** 2, A), {A: E}) == 2 * E


def test_a_generic_activation_gives_its_slope_and_then_its_curvature():
    F = GenericActivation("F")
    first = gradient(inner(B, F(A)), A)
    assert first == hadamard(B, F.slope(A))
    assert differential(first, {A: E}) == hadamard(B, F.curvature(A), E)


def test_what_sympy_differentiates_to_zero():
    assert gradient(log(Determinant(A)), A) == Inverse(A.T)
    assert gradient(Trace(A.T * A) + Trace(B.T * B), A) == 2 * A


def test_a_quotient_keeps_its_denominator_term():
    wanted = B.T / Trace(A) - Trace(A * B) / Trace(A) ** 2 * sp.Identity(n)
    assert not differs(gradient(Trace(A * B) / Trace(A), A), wanted, random_values(A, B))


def test_a_function_variable_is_not_the_symbol_of_the_same_name():
    f = z * Trace(A.applyfunc(sp.Lambda(z, z**2)))
    assert not differs(gradient(f, z), f / z, random_values(f))


def test_constructors_cancel_nothing():
    outer = mul(x, transpose(x))
    assert len(mul(Inverse(outer), outer).args) == 3


@pytest.mark.parametrize(
    ("f", "variable", "error", "message"),
    [
        (spectral_norm(A), A, UnsupportedError, "SpectralNorm"),
        (Trace(B * A**n), A, UnsupportedError, "whole exponent"),
        (Trace(sp.MatPow(A, t)), t, UnsupportedError, "MatPow"),
        (sp.floor(Trace(A)), A, UnsupportedError, "floor"),
        (sp.exp(A), A, UnsupportedError, "ambiguous"),
        (sp.Sum(x[i, 0], (i, 3, n - 1)), x, UnsupportedError, "run backwards"),
        (A * x, x, sp.ShapeError, r"shape \(n, 1\)"),
        (OneMatrix(1, n) * sp.MatAdd(x, y), x, sp.ShapeError, r"\(n, 1\).*\(m, 1\)"),
        (Trace(A), A.T, TypeError, "MatrixSymbol"),
        (Trace(A), MatrixSymbol("A", m, m), ValueError, "also named 'A'"),
        ("Trace(A)", A, sp.SympifyError, "Trace"),
    ],
    ids=range(11),
)
def test_refusals_name_the_cause(f, variable, error, message):
    with pytest.raises(error, match=message):
        gradient(f, variable)


def test_a_direction_must_fit():
    with pytest.raises(sp.ShapeError, match="direction of A"):
        differential(A * x, {A: X})
