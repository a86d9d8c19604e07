import json
import pickle
import subprocess
import sys

import pytest
import sympy as sp
from flint import arb
from sympy import Inverse, MatrixSymbol, Symbol, sqrt

from derivations import GenericActivation, Path, RandomMatrix, Time, expectation, expm, norm
from verify import Curve, Witness, at_most, equal, less, slope_between, symmetric
from verify.language.storage import proposition_to_json
from verify.read.sympy.statements import Translator
from verify.witness import examine, replay

n, k = sp.symbols("n k", integer=True, positive=True)
A, B = (MatrixSymbol(name, n, n) for name in "AB")
a, x, y = sp.symbols("a x y", real=True)
F, t, P = GenericActivation("F"), Time("t"), Path("P", n, n)
SHIFT = [[0, 1], [0, 0]]


def proposition(claim, *assuming):
    return Translator(claim, None, assuming).proposition


def holds(witness, claim, *assuming):
    """What `examine` says, having checked that the stored form says the same."""
    statement = proposition(claim, *assuming)
    answer, found = examine(statement, witness)
    assert replay(statement, json.loads(json.dumps(found.to_json()))) is answer
    assert str(pickle.loads(pickle.dumps(found))) == str(found)
    return answer


def test_values_are_read_as_people_write_them():
    u = MatrixSymbol("u", n + 1, 1)
    witness = Witness({"u": [0.1, "1/3", 2], A: sp.Matrix(SHIFT), a: sp.Rational(1, 7), "spare": 1})
    _, found = examine(proposition(less(norm(A) * a, norm(u))), witness)
    assert found.sizes == {"n": 2}
    assert list(found[u]) == [sp.Rational(1, 10), sp.Rational(1, 3), 2]
    assert found.lhs == found[a] == sp.Rational(1, 7)


@pytest.mark.parametrize(
    ("witness", "claim", "assuming", "message"),
    [
        ({A: SHIFT}, equal(A, 0), [symmetric(A)], "do not meet the condition A' = A"),
        ({A: SHIFT}, equal(Inverse(A), A), [], "do not meet the condition A is invertible"),
        ({"c": 0}, equal(Symbol("c", positive=True), 1), [], "0 < c"),
        ({A: SHIFT}, equal(A[2, 2], 1), [], "sizes do not meet"),
        ({A: SHIFT}, equal(A, B), [], "no value for B"),
        ({A: SHIFT, B: 1}, equal(A, B), [], "must have shape"),
        ({A: SHIFT}, equal(A**k, 0), [], "the size k"),
        ({A: "import os"}, equal(A, 0), [], "not a number"),
        ({x: y, y: x}, equal(x, 1), [less(y, 9)], "depends on itself"),
        ({x: sp.pi}, equal(x, 1), [equal(sp.sin(x), 0)], "cannot be shown"),
        ({A: 1, F: Curve(slope=2)}, equal(F(A), 0), [slope_between(F, 0, 1)], "slopes"),
        ({A: 1, F: Curve("ramp", 9)}, equal(F(A), 0), [slope_between(F, -5, 5, 1)], "slopes"),
        ({P: expm(t * sp.ImmutableMatrix([1]))}, equal(P(0), 0), [less(0, P(t))], "all times"),
        ({P: t * (t - 1) * sp.eye(1)}, equal(P(2), 0), [equal(P(t), 0)], "do not meet"),
        ({P: sp.eye(1) / t}, equal(P(2), 0), [], "smooth"),
    ],
)
def test_what_is_not_an_instance_is_named(witness, claim, assuming, message):
    with pytest.raises(ValueError, match=message):
        examine(proposition(claim, *assuming), Witness(witness))


def test_a_hypothesis_can_define_a_symbol():
    assert holds(Witness({a: 2}), less(x, 1.41), equal(x, sqrt(a)), equal(sqrt(a), y)) is False


def test_precision_rises_until_the_answer_is_clear():
    assert holds(Witness({x: "1e-80"}), equal(sp.sin(x), x)) is False
    assert holds(Witness({x: 1}), equal(sp.sin(x) ** 2 + sp.cos(x) ** 2, 1)) is None


def test_each_column_can_have_its_own_curve():
    witness = Witness({A: [[2, 2], [-1, -1]], F: [Curve("ramp"), Curve(slope=1)]})
    _, found = examine(proposition(equal(F(A), A), slope_between(F, 0, 1)), witness)
    assert found.lhs == sp.Matrix([["3/2", 2], [0, -1]])


def test_a_random_hypothesis_must_hold_in_every_outcome():
    z = RandomMatrix("z", 1, 1)
    assert holds(Witness({z: [1, -1]}), equal(z, expectation(z)), equal(z * z, 1)) is False
    assert holds(Witness({z: [1, 2]}), equal(expectation(z * z), 2.5)) is True
    with pytest.raises(ValueError, match="do not meet"):
        holds(Witness({z: [1, 2]}), equal(z, 0), equal(z * z, 1))


def test_one_moment_can_refute_and_cannot_certify():
    witness = Witness({P: t**2 * sp.eye(1), t: 2})
    assert holds(witness, equal(P(t), P(t, 1)), equal(P(t, 2), 2 * sp.Identity(n))) is None
    assert holds(witness, equal(P(t), P(t, 2))) is False


def test_a_box_answers_for_all_of_its_points():
    box = Witness({a: 2}, within={a: 0.1})
    assert holds(box, less(a, 2.11)) is True
    assert holds(box, less(a, 2.09)) is None
    assert holds(box, equal(a, 2)) is None
    with pytest.raises(ValueError, match="cannot be shown"):
        holds(box, less(a, 0), at_most(2, a))


def test_a_solution_is_enclosed():
    statement = proposition(equal(x, y), equal(x**2 + y**2, a), equal(y, sp.exp(x)))
    answer, found = examine(statement, Witness({a: 4}, near={x: 1}))
    ball = found.enclosure(x)[0, 0]
    assert answer is False
    assert arb("0.63926307480841 +/- 1e-13").contains(ball)
    assert ball.rad() < 1e-25


def test_each_point_of_a_box_has_its_solution():
    witness = Witness({a: 4}, near={x: 2.5}, within={a: 0.04})
    assert holds(witness, less(x, 2.02), equal(x**2, a)) is True
    assert holds(witness, less(x, 2.009), equal(x**2, a)) is None


@pytest.mark.parametrize(
    "hypotheses",
    [
        [equal(x**2, -1e-60)],
        [equal(x**2, 0)],
        [equal(x, sp.cos(x)), equal(x**2, sp.cos(x) ** 2 + 1e-60)],
        [equal(x**2, 2), less(x, 0)],
        [less(0, x)],
    ],
    ids=["no root", "a double root", "too many equations", "the wrong root", "no equation"],
)
def test_a_near_miss_is_not_a_solution(hypotheses):
    with pytest.raises(ValueError, match=r"Krawczyk|singular|equation|do not meet"):
        examine(proposition(equal(x, 7), *hypotheses), Witness(near={x: 1e-3}))


STORED = proposition(equal(A * A * x, A), equal(x**2, 2))


@pytest.mark.parametrize(
    "change",
    [
        {"sizes": {"n": 3}},
        {"sizes": {"n": True}},
        {"sizes": {"n": 10**30}},
        {"values": {"A": [["0", "1"], ["0"]]}},
        {"values": {"A": [["1/0"]]}},
        {"values": {"A": [[0.5]]}},
        {"values": {"A": [["0", "1"], ["0", "0"]], "x": [["0"]]}},
        {"values": []},
        {"unknowns": {}},
        {"unknowns": {"x": [0, 0]}},
        {"unknowns": {"x": [5]}},
        {"formulas": {"x": ["number", "1"]}},
        {"formulas": {"y": ["eval", "1"]}},
        {"radii": {"x": [["1"]]}},
        {"curves": {"F": [["exec", "1", "0", "1", "0", "0"]]}},
        {"outcomes": 10**6},
        {"sides": [[["0", "0"], ["0", "0"]], [["0", "2"], ["0", "0"]]]},
        {"sides": None},
    ],
    ids=str,
)
def test_a_damaged_record_is_refused(change):
    _, found = examine(STORED, Witness({A: SHIFT}, near={x: 1}))
    assert replay(STORED, found.to_json()) is False
    with pytest.raises(ValueError):
        replay(STORED, found.to_json() | change)


def test_replaying_needs_no_sympy():
    _, found = examine(STORED, Witness({A: SHIFT}, near={x: 1}))
    script = (
        "import json, sys; from verify.witness import replay;"
        "from verify.language.storage import proposition_from_json as read;"
        "statement, data = json.load(sys.stdin);"
        "sys.exit(replay(read(statement), data) is not False or 'sympy' in sys.modules)"
    )
    stored = json.dumps([proposition_to_json(STORED), found.to_json()])
    subprocess.run([sys.executable, "-c", script], input=stored, text=True, check=True)
