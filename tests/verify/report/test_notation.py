from sympy import MatrixSymbol, Symbol, sqrt

from derivations import norm
from verify.audit.notation import read_style
from verify.read.sympy.statements import Translator

n, theta = Symbol("n"), Symbol("theta")
A, B, X = (MatrixSymbol(name, n, n) for name in "ABX")
W = A * B / sqrt(1 + norm(A) ** 2)


def written(lhs, rhs, **notation):
    statement = Translator(lhs, rhs).proposition.conclusion
    writer = read_style(notation, r"\prime").for_trees([statement])
    return [" ".join(formula) for formula in [writer.pieces(statement), *writer.where()]]


def test_a_name_is_found_inside_a_longer_product_and_transposed():
    statement, definition = written(theta * X * W * X, W.T, W=W)
    assert statement == r"\theta X W X = W^{\prime}"
    assert definition == r"W = \frac{1}{\sqrt{1 + \lVert A \rVert_F^{2}}} A B"


def test_factors_in_another_order_or_scale_are_left_alone():
    assert written(B * A, 2 * A * B, P=3 * A * B) == ["B A = 2 A B"]
    assert written(A * X * B, X, P=A * B) == ["A X B = X"]


def test_names_are_defined_by_other_names():
    lines = written(X * (A * B + X).I, X, S=A * B + X, P=A * B, Z=X**3)
    assert lines == ["X S^{-1} = X", "S = P + X", "P = A B"]


def test_a_bulky_subterm_gets_a_name_only_where_a_line_would_overflow():
    bulky = (A * B * X + B * X * A + X * A * B + A * X * B + B * A * X + X * B * A).I
    assert len(written(bulky * X * bulky * X * bulky, X)) == 1  # a line can break in a product
    statement, definition = written(1 / sqrt(norm(bulky * X * bulky * X * bulky)), 1)
    assert r"\mathcal{T}_{1} X \mathcal{T}_{1} X \mathcal{T}_{1}" in statement
    assert definition.startswith(r"\mathcal{T}_{1} = (A B X + ")


def test_a_name_with_a_superscript_is_bracketed_before_it_is_raised():
    assert written((A + B).I, X, **{"P^+": A + B})[0] == "(P^+)^{-1} = X"


def test_a_definition_is_not_folded_into_nothing():
    assert written(MatrixSymbol("P", n, n), A * B, P=A * B) == ["P = A B"]


def test_symbols_that_would_look_alike_are_shown_as_typed():
    assert written(Symbol("x1"), Symbol("x_1")) == [r"{\text{x1}} = {\text{x} \_ \text{1}}"]


def test_a_name_that_is_more_than_a_name_stays_text():
    statement, _ = written(A * B, X, **{r"\href{javascript}{x}": A * B})
    assert statement.startswith(r"{\backslash \text{href}")
