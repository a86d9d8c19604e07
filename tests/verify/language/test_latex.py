from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from verify.language import build as b
from verify.language.latex import Latex
from verify.language.names import name_as_latex
from verify.language.node import FUNCTIONS, OPERATORS, Node
from verify.language.sizes import Size
from verify.report.mathml import as_mathml

A, B, C = (b.symbol(name, "n", "n") for name in "ABC")
u, v = b.symbol("u", "n"), b.symbol("v", "n")
x, theta = b.symbol("x"), b.symbol("theta_W")
I = b.identity("n")
t = Node("time", "t")


@pytest.mark.parametrize(
    ("tree", "latex"),
    [
        (A - (B + C), "A - (B + C)"),
        (A - (B - C), "A - (B - C)"),
        (-A + B, "B - A"),
        (-A - B, "-A - B"),
        (A - (-B), "A + B"),
        (-(-A - B), "-(-A - B)"),
        (A * (-B), "-A B"),
        (A * B + I, "I + A B"),
        ((A * B).T, r"(A B)^{\top}"),
        (b.inverse(A.T), r"(A^{\top})^{-1}"),
        (b.power(b.inverse(A), 2), "A^{-2}"),
        (b.power(-x, 2), "(-x)^{2}"),
        (b.power(b.number(-2), 2), "(-2)^{2}"),
        (b.power(b.trace(A), 2), r"(\operatorname{tr}(A))^{2}"),
        (Fraction(-1, 2) * b.inverse(theta) * A, r"-\frac{1}{2 \theta_{W}} A"),
        ((x + 1) * b.inverse(theta), r"\frac{1 + x}{\theta_{W}}"),
        (b.inverse(b.inverse(x)), r"\frac{1}{\frac{1}{x}}"),
        (Fraction(1, 20) * A, "0.05 A"),
        (2 * b.power(b.number(3), "n"), r"2 \cdot 3^{n}"),
        (x * b.power(b.number(3), "n"), r"x \cdot 3^{n}"),
        (A * (u.T * v), r"(u^{\top} v) A"),
        (u.T * v + 1, r"1 + u^{\top} v"),
        (b.hadamard(A * B, C), r"(A B) \circ C"),
        (A * b.hadamard(B, C), r"A (B \circ C)"),
        (b.kron(I, A), r"I_{n} \otimes A"),
        (b.norm(A) * b.spectral(B), r"\lVert A \rVert_F \lVert B \rVert_2"),
        (b.spectral(b.inverse(A)) * b.spectral(A), r"\operatorname{cond}(A)"),
        (b.number(Fraction(6133, 8)), "766.625"),
        (b.entry(A, 0, 1), "A_{1,2}"),
        (b.each("exp", A), r"\operatorname{exp}_{\circ}(A)"),
        (b.expm(A), "e^{A}"),
        (Node("activate", "F", 1, A), r"\dot{F}(A)"),
        (Node("path", "A", 1, A.rows, A.cols, 0, t), r"\dot{A}_{t}"),
        (b.lt(0, x), r"x \gt 0"),
        (b.le(A, B), r"A \le B \quad \text{in each entry}"),
        (b.equal(u * A, u), "u A = u"),
    ],
)
def test_trees_read_as_a_person_would_write_them(tree, latex):
    assert Latex()(tree) == latex


def test_a_line_may_break_before_each_term_and_relation():
    assert Latex().pieces(b.equal(A + B, C - A * B)) == ["A", "+ B", "= C", "- A B"]


@pytest.mark.parametrize(
    ("name", "latex"),
    [
        ("mu_1", r"\mu_{1}"),
        ("lambda", r"\lambda"),
        (r"\Sigma_0", r"\Sigma_{0}"),
        ("x0", "x_{0}"),
        ("Q_hat", r"\hat{Q}"),
        (r"\bar{x}_k", r"\bar{x}_{k}"),
        ("P_{k|k-1}^-", r"P_{k\vert k-1}^{-}"),
        ("R_max", r"R_{\mathrm{max}}"),
        (r"\mathbf{x}_k", r"\mathbf{x}_{k}"),
        (r"\boldsymbol{\mu}", r"\boldsymbol{\mu}"),
        (r"\nabla J", r"\nabla J"),
        ("gain", r"\mathit{gain}"),
        ("A^T", r"{\text{A} {\wedge} \text{T}}"),
        ("W'", r"{\text{W'}}"),
        (r"\href{x}", r"{\backslash \text{href} \{ \text{x} \}}"),
    ],
)
def test_names(name, latex):
    assert name_as_latex(name) == latex


@settings(derandomize=True, database=None, max_examples=150, deadline=None)
@given(
    st.text(st.sampled_from("aA1_^{}\\<>&$`|%#~'\"*\n\0 \u03b8"), min_size=1) | st.text(min_size=1)
)
def test_any_name_typesets_and_holds_no_markup(name):
    latex = Latex()(b.power(b.symbol(name, name, name), name).T)
    assert not set(latex) & set("<>`\n")
    assert "<code" not in as_mathml([latex])


@pytest.mark.parametrize("op", sorted(OPERATORS.keys() - {"any_unit"}))
def test_every_node_type_typesets(op):
    for term in (A, x):
        for function in FUNCTIONS:
            samples = {"term": term, "statement": b.psd(A), "name": "f", "count": 1}
            samples |= {"function": function, "fraction": Fraction(1, 3)}
            kinds = OPERATORS[op].argument_kinds(1)
            tree = Node(op, *(samples.get(kind, Size.of("n") + 1) for kind in kinds))
            assert "<code" not in as_mathml(Latex().pieces(tree))
