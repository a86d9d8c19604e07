"""Every record, through shape, value, spelling and storage, and a wrong derivative in each."""

from dataclasses import MISSING, fields, replace
from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq_mat

from verify.decide import decide
from verify.language import build as b
from verify.language.derivatives import differential, without_derivatives
from verify.language.errors import Unsupported
from verify.language.indices import member, over
from verify.language.latex import Latex
from verify.language.node import (
    COMPLEX,
    FUNCTIONS,
    OPERATORS,
    Function,
    Linearity,
    Node,
    Operator,
    Transpose,
)
from verify.language.proposition import Proposition, domain_of
from verify.language.sizes import ONE, Size
from verify.language.storage import tree_from_json, tree_to_json
from verify.report.mathml import as_mathml
from verify.witness import Curve, Instance, confirm_derivatives, evaluate
from verify.witness.errors import Undefined
from verify.witness.evaluation.crosscheck import confirmed
from verify.witness.evaluation.matrices import to_floats

n, t, x = Size.of("n"), Node("time", "t"), b.symbol("x")
A, B, u = b.symbol("A", n, n), b.symbol("B", n, n), b.symbol("u", n)
INSTANCE = Instance(
    {"n": 2},
    {
        "A": fmpq_mat([[2, -1], [3, 5]]),
        "B": fmpq_mat([[1, 4], [-2, 7]]),
        "u": fmpq_mat([[3], [-2]]),
        "x": fmpq_mat([[2]]),
        "t": fmpq_mat([[3]]),
        **{f"h[{part}]": fmpq_mat([[k]]) for k, part in enumerate(["level", "left", "right"])},
        **{f"h[{part}]": fmpq_mat([[1], [k]]) for k, part in enumerate(["slope", "joint"])},
        "y[2]": fmpq_mat([[5]]),
    },
    formulas={"p": b.power(t, 3)},
    curves={"f": (Curve("tanh"),)},
    indices={"i": 1, "#0": 1},
)
EXAMPLES = [
    *(b.number(Fraction(-1, 3)), Node("pi"), b.size(n), b.identity(n), b.zeros(n, 1), b.ones(n, n)),
    *(b.slot(n, 1), Node("unit", "i", n), Node("any_unit", 0, n), Node("increment", 0), A, t),
    *(A + B, A.T, b.trace(A), b.block([[A, B]]), b.vec(A), b.unvec(u, 1, n), b.diag(u)),
    *(A * B, b.kron(A, B), b.hadamard(A, B), b.norm(A), b.spectral(A), Node("pinv", u)),
    *(b.rank(A), b.sqrtm(A.T * A), b.eig_max(A + A.T), b.eig_min(A + A.T), b.nuclear(A)),
    *(b.inverse(A), b.power(A, 3), b.det(A), b.expm(A), b.each("sin", A), b.piecewise(A, A, B)),
    *(Node("apply", "f", 1, A), Node("activate", "f", 0, A), Node("path", "p", 1, ONE, ONE, 0, x)),
    *(
        Node("gradient", b.det(A), A),
        Node("rate", x * A, x),
        Node("jacobian", A * A, A),
        Node("hessian", b.norm(A * u), u),
        Node("partial", b.inverse(A), A, Node("unit", "i", n), b.slot(n, 0)),
        b.expect(A),
        Node("random", "y", n, n),
    ),
    *(Node("provided", b.lt(0, x)), b.equal(A, B), b.le(A, B), b.lt(A, B), b.psd(A), b.pd(A)),
    *(b.invertible(A), Node("integer", x), Node("moment", x), Node("not", b.psd(A))),
    *(Node("slope", "f", 0, b.number(0), x), Node("and", b.psd(A)), Node("or", b.pd(A))),
    *(Z := b.complex_valued(A), b.imaginary_unit(), b.adjoint(Z), b.conjugate(Z), b.real_part(Z)),
    *(b.imaginary_part(Z), Node("are_complex", Z), Node("det_re", A, B), Node("det_im", A, B)),
    *(Node(op, "h", u) for op in ("function_value", "function_gradient")),
    *(Node(op, "h", x) for op in ("convex", "smooth")),
    *(member("y", 1, 1, n), over("for_all", "k", 0, n, b.psd(b.power(A, "k")))),
    *(Node("exists", b.lt(0, x), x), Node("for_every", b.lt(0, x), b.lt(x, 1), x)),
    *(over(op, "k", 0, n, b.size("k") * A) for op in ("sum", "product")),
]
EXAMPLE = {tree.op: tree for tree in EXAMPLES}
NO_VALUE = {"random": "it has one only in an outcome", "moment": "it is for certificates"}
NO_VALUE |= dict.fromkeys([*COMPLEX, "are_complex"], "only its real forms have one")
DIFFERENTIABLE = sorted(op for op in OPERATORS if OPERATORS[op].derivative and op != "provided")


def floats(term, instance=INSTANCE):
    return to_floats(evaluate(term, instance))


def test_a_record_has_no_defaults():
    assert all(field.default is MISSING for field in fields(Operator) + fields(Function))


@pytest.mark.parametrize("op", OPERATORS)
def test_a_record_is_consistent(op):
    tree, record = EXAMPLE[op], OPERATORS[op]
    assert tree_from_json(tree_to_json(tree), record.kind) is tree
    assert str(tree) and "<code" not in as_mathml(Latex().pieces(tree))
    if op in NO_VALUE:
        assert record.value is None
        return
    assert all(evaluate(condition, INSTANCE) for condition in domain_of(tree))
    if record.kind == "statement":
        assert evaluate(tree, INSTANCE) in (True, False)
        return
    value = floats(tree)
    assert value.shape == tuple(side.at(INSTANCE.sizes) for side in tree.shape)
    if record.transpose is not Transpose.OUTSIDE:
        inside = record.transpose is Transpose.INSIDE
        assert np.allclose(value.T, floats(tree.with_children(lambda M: M.T) if inside else tree))
    if record.linearity is not Linearity.NONE:
        factor = 2 ** (len(tree.children) if record.linearity is Linearity.EACH else 1)
        assert np.allclose(factor * value, floats(tree.with_children(lambda M: 2 * M)))
    if record.commutative:
        assert np.allclose(value, floats(Node(op, *tree.args[::-1])))


@pytest.mark.parametrize("op", DIFFERENTIABLE)
def test_nested_derivatives_agree_with_the_symbolic_ones(op):
    term = EXAMPLE[op].replace({A: A * x + B * x * x, u: u + x * (A * u)})
    for _ in range(1 if op == "function_value" else 2):
        term = Node("rate", term, x)
        assert np.allclose(floats(term), floats(without_derivatives(term)))


@pytest.fixture
def table(monkeypatch):
    confirmed.cache_clear()
    yield monkeypatch
    confirmed.cache_clear()


def doubled(rule):
    return lambda *args: (result := rule(*args)) and 2 * result


def assert_no_wrong_verdict(term, right):
    """`right` is the derivative by x from the sound table, and the table in force is now wrong."""
    slope, Z = Node("rate", term, x), b.symbol("Z", 900, 900)
    wrong, never_met = b.equal(slope, without_derivatives(slope)), b.equal(b.det(Z), 7)
    assert decide(Proposition(b.equal(slope, right))).verdict != "refuted"
    assert decide(Proposition(wrong)).verdict != "proved"
    assert "is wrong" in decide(Proposition(wrong, (never_met, b.lt(0, x)))).reason


@pytest.fixture
def quick_only(monkeypatch):
    monkeypatch.setattr("verify.decide.THOROUGH_STEPS", 1)
    monkeypatch.setattr("verify.witness.searching.search.THOROUGH_STEPS", 1)
    monkeypatch.setattr("verify.witness.searching.search.OTHER_TEMPLATE_STEPS", 1)


@pytest.mark.usefixtures("quick_only")
@pytest.mark.parametrize("name", [name for name, f in FUNCTIONS.items() if f.slope])
def test_a_wrong_slope_gives_no_wrong_verdict(name, table):
    term, f = b.each(name, x), FUNCTIONS[name]
    confirmed("each", name)
    right = differential(term, x, b.number(1))
    table.setitem(FUNCTIONS, name, f)
    replace(f, slope=lambda x, y: f.slope(x, y) + b.ones(*x.shape))
    confirmed.cache_clear()
    assert_no_wrong_verdict(term, right)


@pytest.mark.usefixtures("quick_only")
@pytest.mark.parametrize("op", DIFFERENTIABLE)
def test_a_wrong_derivative_gives_no_wrong_verdict(op, table):
    term, record = EXAMPLE[op].replace({A: A + x * B, u: x * u}), OPERATORS[op]
    confirmed(op, "sin" * (op == "each"))
    right = differential(term, x, b.number(1))
    table.setitem(OPERATORS, op, record)
    replace(record, derivative=doubled(record.derivative))
    confirmed.cache_clear()
    assert_no_wrong_verdict(term, right)


@pytest.mark.parametrize("op", [op for op in OPERATORS if OPERATORS[op].adjoint])
def test_a_wrong_adjoint_is_caught(op, table):
    table.setitem(OPERATORS, op, OPERATORS[op])
    replace(OPERATORS[op], adjoint=doubled(OPERATORS[op].adjoint))
    with pytest.raises(Unsupported, match="is wrong"):
        confirm_derivatives(Proposition(b.equal(Node("rate", EXAMPLE[op], x), EXAMPLE[op])))


def test_the_table_is_sound(table):
    for op in DIFFERENTIABLE:
        for name in FUNCTIONS if op == "each" else [""]:
            assert confirmed(op, name) or name == "digamma"


def test_a_shifted_matrix_has_a_derivative_at_any_power():
    slope = Node("rate", b.power(A + x * b.identity(n), n), x)
    assert evaluate(b.equal(slope, without_derivatives(slope)), INSTANCE) is True


def test_a_branch_on_each_entry_may_have_a_corner():
    slope = Node("gradient", b.trace(B * b.piecewise(A, A, b.each("abs", A))), A)
    assert evaluate(b.equal(slope, without_derivatives(slope)), INSTANCE) is True


def test_derivatives_in_time_do_not_read_the_table(table):
    for op in DIFFERENTIABLE:
        table.setitem(OPERATORS, op, OPERATORS[op])
        replace(OPERATORS[op], derivative=doubled(OPERATORS[op].derivative))
    speed = Node("path", "p", 1, ONE, ONE, 0, t * t)  # 3 t^4
    assert floats(Node("rate", Node("rate", speed, t), t)) == 36 * 9


def test_the_formula_of_a_path_may_hold_a_derivative():
    instance = replace(INSTANCE, formulas={"p": Node("rate", b.power(t, 4), t)})
    assert floats(Node("path", "p", 1, ONE, ONE, 0, x), instance) == 48


def test_a_branch_has_to_exist_only_where_it_is_taken():
    term = b.piecewise(-x, b.each("log", -x), x)
    assert floats(term) == 2 and floats(Node("rate", term, x)) == 1
    assert all(evaluate(c, INSTANCE) for c in domain_of(Node("gradient", term, x)))
    with pytest.raises(Unsupported, match="does not exist everywhere"):
        domain_of(b.piecewise(A, b.sqrt(A), A))


@pytest.mark.parametrize(
    "term",
    [
        b.piecewise(x - 2, x, -x),
        b.each("floor", x),
        Node("pinv", (x - 2) * A),
        Node("pinv", b.diag(b.block([[x], [(x - 2) * (x - 2)]]))),
    ],
    ids=str,
)
def test_a_jump_has_no_derivative(term):
    slope = Node("rate", term, x)
    assert False in [evaluate(condition, INSTANCE) for condition in domain_of(slope)]
    with pytest.raises(Undefined):
        evaluate(slope, INSTANCE)


@pytest.mark.parametrize("M", [A, u, u * u.T * B, b.zeros(n, 1), b.block([[A, u]]), Node("pi") * u])
def test_the_pseudoinverse(M):
    assert np.allclose(floats(Node("pinv", M)), np.linalg.pinv(floats(M)))


def test_the_pseudoinverse_has_a_derivative_at_a_steady_low_rank():
    slope = Node("gradient", b.trace(B * Node("pinv", u * (A * u).T)), u)
    change = differential(slope.args[0], u, b.ones(n))
    assert evaluate(b.equal(slope.T * b.ones(n), change), INSTANCE) is True
