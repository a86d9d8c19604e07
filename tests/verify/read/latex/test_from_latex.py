"""A pasted loss is differentiated and compiled."""

import numpy as np
import pytest

from derivations import gradient, to_numpy
from verify import check, from_latex


def test_the_gradient_of_a_pasted_loss_is_compiled():
    loss = from_latex(r"J(w) = \tfrac12 r^\top r + \lambda \|w\|^2", "r = Xw - y")
    X, lam, w, y = sorted((s for s in loss.free_symbols if not s.is_integer), key=str)
    slope = to_numpy(gradient(loss, w), [X, lam, w, y])
    x, v, target = np.arange(6.0).reshape(3, 2), np.array([[1.0], [-2.0]]), np.ones((3, 1))
    np.testing.assert_allclose(slope(x, 0.5, v, target), x.T @ (x @ v - target) + v)


@pytest.mark.parametrize(
    "formula",
    [
        r"(AB)^{-1} = B^{-1} A^{-1}",
        r"AB = BA",
        r"(x^T y) A z = A z y^T x",
        r"\sum_{i=1}^n x_i^T x_i \ge 0",
        r"\operatorname{tr}(A \otimes B) = \operatorname{tr} A \operatorname{tr} B",
        r"\log\det(2S) = \log\det S",
    ],
)
def test_a_statement_keeps_its_verdict_in_sympy(formula):
    assert check(from_latex(formula)).verdict == check(formula).verdict != "undecided"


@pytest.mark.parametrize(
    ("formula", "message"),
    [(r"\|Y - WX\|^2", "ambiguous"), (r"a + \oint", r"\^"), (r"p(x, y)", "not defined")],
)
def test_what_has_no_one_meaning_is_an_error(formula, message):
    with pytest.raises(ValueError, match=message):
        from_latex(formula)
