import pickle

import numpy as np
import pytest
import sympy as sp
from scipy import linalg

from derivations import Problem, norm, sum_of, to_numpy
from derivations.operators.build import UnsupportedError
from derivations.problems.closed_forms import NoClosedForm
from tests.derivations.problems import models as my
from tests.derivations.problems.models import MODELS, S, T, X, arrays, b, fitted, i, lam, w, y
from verify import at_most, equal, from_latex, positive_definite

DATA = arrays()
SQUARES = norm(X * w - y) ** 2


def fit(problem, data=None, **options):
    solve, arguments = fitted(problem, data)
    return solve(*arguments, **options)


@pytest.mark.parametrize("name", MODELS)
def test_a_fit_meets_the_conditions_as_to_numpy_evaluates_them(name):
    problem = MODELS[name]()
    solve, arguments = fitted(problem)
    found = solve(*arguments)
    formulas = [problem.objective, *(e.lhs for e in problem.conditions.value)]
    symbols = [*problem.data, *problem.unknowns, *problem.multipliers]
    value, *gaps = to_numpy(formulas, symbols)(*arguments, *found.values, *found.multipliers)
    assert found.objective == pytest.approx(value, rel=1e-10)
    assert max(np.abs(gap).max() for gap in gaps) < 1e-5


@pytest.mark.parametrize(
    ("objective", "unknown", "form"),
    [
        (SQUARES + my.ridge, w, "AX = C"),
        (norm(my.U * my.V.T - my.Y) ** 2, my.U, "XB = C"),
        (norm(X * my.F * my.V.T - my.Y) ** 2, my.F, "AXB = C"),
        (norm(X * my.F - my.U) ** 2 + norm(my.F * my.V.T) ** 2, my.F, "Sylvester"),
        (norm(X * S - X) ** 2 + norm(S * X.T) ** 2, S, "Lyapunov"),
        (sp.Trace(my.A * S) - sp.log(sp.Determinant(S)), S, "inverse"),
        (my.n * sp.log(my.s) + SQUARES / my.s**2, my.s, "scalar"),
    ],
)
def test_a_closed_form_is_the_minimum(objective, unknown, form):
    problem, rng = Problem(objective, [unknown]), np.random.default_rng(0)
    given = DATA | {"V": rng.normal(size=(5, 2)), "U": rng.normal(size=(40, 2)), "w": np.ones(4)}
    found, arguments = problem.closed_form(unknown), [given[s.name] for s in problem.data]
    assert found.form == form
    assert found.steps[-1].formula.args == (unknown, found.value)
    value = to_numpy(found.value, problem.data)(*arguments)
    assert value == pytest.approx(problem.solver()(*arguments).values[0], abs=1e-7)


def test_a_multiplier_has_a_closed_form_and_the_solvers_sign():
    problem = Problem(SQUARES, [w], [equal(my.E * w, my.e)])
    forms = [problem.closed_form(symbol).value for symbol in (w, "mu")]
    found = fit(problem)
    values = to_numpy(forms, problem.data)(*fitted(problem)[1])
    assert np.concatenate(values) == pytest.approx(np.r_[found.values[0], found.multipliers[0]])


@pytest.mark.parametrize(("name", "why"), [("poisson", "not linear"), ("sphere", "not linear")])
def test_a_missing_closed_form_says_why(name, why):
    with pytest.raises(NoClosedForm, match=why):
        MODELS[name]().closed_form(w)


@pytest.mark.parametrize(
    "constraint", [at_most(norm(w), 1), norm(w) <= 1, positive_definite(w * w.T)], ids=str
)
def test_an_inequality_is_refused(constraint):
    with pytest.raises(UnsupportedError, match="only equality constraints"):
        Problem(SQUARES, [w], [constraint])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Problem(SQUARES, [w], [my.E * w == my.e]), "equal\\(a, b\\)"),
        (lambda: Problem(SQUARES, [w], [equal(w, 1)]), "OneMatrix"),
        (lambda: Problem(SQUARES, [w], [equal(y, 0)]), "holds no unknown"),
        (lambda: Problem(X * w, [w]), "expected a scalar"),
        (lambda: Problem(SQUARES, [my.M("w", 3, 1)]), "another symbol of that name"),
        (lambda: Problem(SQUARES, [w]).solver([X]), "uses 'y'"),
        (lambda: Problem(SQUARES, [w]).solver([X, y, w]), "start="),
        (lambda: fit(MODELS["ridge"](), {"y": DATA["y"] * np.nan}), "y contains NaN"),
        (lambda: fit(MODELS["ridge"](), {"y": DATA["y"][1:]}), "y has shape"),
        (lambda: fit(MODELS["ridge"](), {"lambda": -1}), "other sign"),
        (lambda: fit(MODELS["ridge"](), start=[np.ones(3), 0]), "start of w has shape"),
        (lambda: fit(MODELS["ridge"](), start=[np.ones(4)]), "each of w, b"),
        (lambda: fit(MODELS["precision"](), start=np.tri(4)), "taken to be symmetric"),
        (lambda: MODELS["subspace"]().solver()(DATA["A"]), "the size k"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_a_matrix_under_a_logarithm_is_symmetric_unless_it_is_a_factor():
    barrier = -sp.log(sp.Determinant(S))
    found = fit(Problem(sp.Trace(my.A * S) + barrier, [S]))
    assert found.values[0] == pytest.approx(linalg.inv(DATA["A"]))
    assert not Problem(norm(X * S) ** 2 + barrier, [S]).statement.symmetric


def test_redundant_constraints_change_nothing():
    once = equal(my.E * w, my.e)
    twice = [once, sp.Eq(2 * my.E * w, 2 * my.e)]
    expected = fit(Problem(SQUARES, [w], once)).values[0]
    assert fit(Problem(SQUARES, [w], twice)).values[0] == pytest.approx(expected)
    with pytest.raises(NoClosedForm, match="repeat each other"):
        Problem(SQUARES, [w], twice).closed_form(w)


def test_a_formula_in_latex_gives_the_same_fit():
    shapes = [r"X \in \mathbb{R}^{n \times d}", r"w \in \mathbb{R}^d", r"y \in \mathbb{R}^n"]
    objective, sphere = (from_latex(text, shapes) for text in (r"\|Xw - y\|^2", r"w^\top w = 1"))
    found = fit(Problem(objective, "w", sphere))
    assert found.values[0] == pytest.approx(fit(MODELS["sphere"]()).values[0])


@pytest.mark.parametrize("rest", [my.label[0], sum_of(my.label[i] ** 2, (i, 0, T))], ids=str)
def test_a_derivative_that_uses_fewer_members_reads_the_same_array(rest):
    problem = Problem(sum_of((my.label[i] - b) ** 2, (i, 1, T)) + rest, [b])
    assert problem.solver()([100, 1, 2, 6]).values == [pytest.approx(3)]


def test_values_take_the_shapes_of_the_start():
    found = fit(MODELS["ridge"](), start={"w": np.zeros((4, 1)), b: 0})
    assert (found.values[0].shape, type(found.values[1])) == ((4, 1), float)


def test_names_stay_text_and_shadow_nothing():
    odd, point = sp.Symbol('"""\nraise', real=True), sp.Symbol("point", real=True)
    start = sp.Symbol("start", real=True)
    solve = Problem((odd - start) ** 2 + (point - lam) ** 2, [odd, point]).solver([start, lam])
    assert pickle.loads(pickle.dumps(solve))(2, 5).values == pytest.approx([2, 5])
