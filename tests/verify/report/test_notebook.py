from sympy import MatrixSymbol, Symbol

from verify import check, symmetric
from verify.report.mathml import as_mathml

n = Symbol("n")
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)


def test_a_proof_shows_its_statement_and_hypotheses():
    latex = check((A * B).T, B.T * A, assuming=[symmetric(A)])._repr_latex_()
    assert r"\textbf{proved}" in latex
    assert r"B^{\top} A^{\top} = B^{\top} A" in latex
    assert r"A^{\top} = A" in latex


def test_a_refutation_shows_its_witness_as_valid_latex():
    latex = check(A * B, B * A)._repr_latex_()
    assert r"A = \begin{pmatrix}" in latex
    assert "<code" not in as_mathml([latex.strip("$")])
