import mpmath
import numpy as np
import pytest
from flint import arb, ctx, fmpq, fmpq_mat
from scipy.linalg import expm

from verify.language import build as b
from verify.language.node import FUNCTIONS, Node
from verify.language.sizes import Size
from verify.witness import Curve, Instance, evaluate
from verify.witness.errors import NotAnInstance, TooLarge, Undefined
from verify.witness.evaluation.matrices import to_floats

A, X, u = b.symbol("A", "n", "n"), b.symbol("X", "m", "n"), b.symbol("u", "n")
a, x = np.array([[2, -1, 0], [1, 3, 1], [4, 0, 1]]), np.array([[1, 2, -3], [0, 5, 1]])
v = np.array([[1], [2], [2]])
INSTANCE = Instance(
    sizes={"n": 3, "m": 2},
    values={"A": fmpq_mat(a.tolist()), "X": fmpq_mat(x.tolist()), "u": fmpq_mat(v.tolist())},
    indices={"i": 2},
)
two, pi = b.number(2), Node("pi")

EXACT = [
    (2 * X * A * b.trace(A) - X, 12 * x @ a - x),
    (u.T * u * A, 9 * a),
    (b.inverse(A).T, np.linalg.inv(a).T),
    (b.power(A, Size.of("m") - 5), np.linalg.matrix_power(a, -3)),
    (b.det(A) + b.size("m"), np.linalg.det(a) + 2),
    (b.block([[A, u], [X, b.ones("m")]]), np.block([[a, v], [x, np.ones((2, 1))]])),
    (b.kron(X, u), np.kron(x, v)),
    (b.hadamard(X, X * A), x * (x @ a)),
    (b.vec(X), x.reshape(-1, 1, order="F")),
    (b.unvec(b.vec(X), "n", "m"), x.reshape(3, 2, order="F")),
    (b.diag(u) * b.slot("n", 1, 2), np.diag(v[:, 0])[:, 1:]),
    (A * Node("unit", "i", Size.of("n")), a[:, 2:]),
    (b.norm(u) + b.spectral(u * u.T), 12),
    (b.power(b.norm(X), 2), 40),
    (b.sqrt(two) * b.sqrt(b.number(8)) * -1, -4),
    (b.expm(b.slot("n", 0) * b.slot("n", 1).T), [[1, 1, 0], [0, 1, 0], [0, 0, 1]]),
    (Node("gradient", b.trace(X * A * X.T), X), x @ (a + a.T)),
    (Node("gradient", b.trace(b.kron(A, X * X.T)), A), 40 * np.eye(3)),
]
ENCLOSED = [
    (b.spectral(X), np.linalg.norm(x, 2)),
    (b.spectral(pi * A), np.pi * np.linalg.norm(a, 2)),
    (b.spectral(b.kron(A, b.kron(A, X))), np.linalg.norm(a, 2) ** 2 * np.linalg.norm(x, 2)),
    (b.norm(X), np.linalg.norm(x)),
    (b.expm(A), expm(a)),
    (b.inverse(pi * A), np.linalg.inv(a) / np.pi),
]


@pytest.mark.parametrize(("term", "expected"), EXACT, ids=str)
def test_rational_terms_are_exact(term, expected):
    value = evaluate(term, INSTANCE)
    assert isinstance(value, fmpq_mat)
    np.testing.assert_allclose(to_floats(value), expected, rtol=1e-12, atol=1e-13)


@pytest.mark.parametrize(("term", "expected"), ENCLOSED, ids=str)
def test_other_terms_are_narrow_balls(term, expected):
    value = evaluate(term, INSTANCE)
    assert all(entry.rad() < 1e-11 for entry in value.entries())
    np.testing.assert_allclose(to_floats(value), expected, rtol=1e-12)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_function(name):
    others = {"abs": abs, "reciprocal": lambda z: 1 / z, "lgamma": mpmath.loggamma}
    reference, x = others.get(name) or getattr(mpmath, name), 1.5 if name == "acosh" else 0.75
    term = b.each(name, b.symbol("x"))
    instance = Instance(values={"x": fmpq_mat([[fmpq(*x.as_integer_ratio())]])})
    for order in range(4):
        value = to_floats(evaluate(term, instance))[0, 0]
        assert value == pytest.approx(float(mpmath.diff(reference, x, order)), rel=1e-13)
        term = Node("rate", term, b.symbol("x"))


def test_the_spectral_norm_of_a_box_holds_that_of_its_corners():
    radius = fmpq_mat(3, 3, [fmpq(1, 100)] * 9)
    ball = evaluate(b.spectral(A), Instance({"n": 3}, INSTANCE.values, radii={"A": radius}))[0, 0]
    corners = np.random.default_rng(0).choice([-0.01, 0.01], size=(200, 3, 3))
    assert all(ball.contains(np.linalg.norm(a + corner, 2)) for corner in corners)


root_gap = b.sqrt(b.number(3) + 2 * b.sqrt(two)) - b.sqrt(two) - 1  # exactly 0
gram = b.expm(A).T * b.expm(A)


@pytest.mark.parametrize(
    ("statement", "expected"),
    [
        (b.equal(root_gap, 0), None),
        (b.le(root_gap, 0), None),
        (b.lt(0, root_gap), None),
        (b.invertible(root_gap), None),
        (Node("not", b.equal(root_gap, 0)), None),
        (Node("or", b.equal(root_gap, 0), b.lt(3, pi)), True),
        (Node("and", b.equal(root_gap, 0), b.lt(pi, 3)), False),
        (b.equal(pi * A + b.expm(A), b.expm(A) + A * pi), True),
        (b.equal(b.expm(A), b.expm(A).T), False),
        (b.equal(b.norm(X) * b.norm(u), b.norm(b.kron(X, u))), True),
        (b.lt(b.norm(X), b.norm(X.T)), False),
        (b.le(b.zeros("n", "n"), A), False),
        (b.psd(X.T * X), True),
        (b.pd(X.T * X), False),
        (b.psd(A), False),
        (b.psd(b.block([[b.number(0), two], [two, two]])), False),
        (b.pd(gram), True),
        (b.psd(-gram), False),
        (b.pd(gram + root_gap * A), None),
        (b.psd(pi * X.T * X), None),
        (Node("integer", b.det(A)), True),
        (Node("integer", pi), False),
        (Node("integer", root_gap), None),
    ],
    ids=str,
)
def test_truth_is_never_guessed(statement, expected):
    assert evaluate(statement, INSTANCE) is expected


@pytest.mark.parametrize(
    "term", [b.inverse(X.T * X), b.sqrt(X), b.each("log", b.number(0))], ids=str
)
def test_undefined_terms_raise(term):
    with pytest.raises(Undefined):
        evaluate(term, INSTANCE)


def test_missing_values_and_huge_shapes_raise():
    with pytest.raises(NotAnInstance, match="Z has no value"):
        evaluate(b.symbol("Z"), INSTANCE)
    with pytest.raises(TooLarge):
        evaluate(b.ones(5000) * b.ones(1, 5000), INSTANCE)


def test_precision_is_restored():
    before = ctx.prec
    with pytest.raises(Undefined):
        evaluate(b.inverse(X.T * X), INSTANCE, precision=999)
    assert ctx.prec == before


SHAPES = {
    "softplus": lambda z: mpmath.log(1 + mpmath.exp(z)),
    "tanh": mpmath.tanh,
    "ramp": lambda z: 0 if z < 0 else z**2 / 2 if z < 1 else z - 0.5,
    "zero": lambda z: 0,
}


@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.parametrize("order", range(4))
def test_curves_match_mpmath_and_keep_their_bounds(kind, order):
    curve = Curve(kind, rate=3, shift=0.25, gain=-2, slope=0.5, offset=1)

    def reference(z):
        return 1 + z / 2 - 2 * SHAPES[kind](3 * (z - 0.25)) / 3

    points = [fmpq(k, 29) for k in range(-60, 60)]
    values = [float(arb(value)) for value in curve.derivative(order, points)]
    for point, value in list(zip(points, values, strict=True))[::12]:
        assert value == pytest.approx(float(mpmath.diff(reference, float(point), order)), abs=1e-9)
    if order and (bounds := curve.slope_bounds(order - 1)):
        assert float(bounds[0]) <= min(values) <= max(values) <= float(bounds[1])


def test_the_ramp_encloses_its_values_across_a_joint():
    (ball,) = Curve("ramp").derivative(0, [arb(1, 0.5)])
    assert ball.contains(0.125)
    assert ball.contains(1)
