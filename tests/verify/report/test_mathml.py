import re
from fractions import Fraction

import pytest

from verify.language import build as b
from verify.report.lines import cut, width
from verify.report.mathml import as_mathml, as_prose
from verify.report.signs import follows_from_signs

A, x, y = b.symbol("A", "n", "n"), b.symbol("x"), b.symbol("y")


@pytest.mark.parametrize(
    ("latex", "parts"),
    [
        (r"= X (N N^{\top})^{-1} N", ["= X", r"(N N^{\top})^{-1}", "N"]),
        (r"A \otimes (B + C)", [r"A \otimes (B", "+ C)"]),
        (r"\left(A + B \right) \frac{a + b}{c}", [r"\left(A + B \right)", r"\frac{a + b}{c}"]),
        (r"\begin{pmatrix} a + b & (c) d \end{pmatrix}", None),
        (r"\text{a (b) + c}", None),
    ],
)
def test_a_formula_is_cut_only_where_both_parts_stand_alone(latex, parts):
    assert cut(latex) == (parts or [latex])


def test_width_is_that_of_the_longest_row_or_half():
    assert width(r"\frac{a + \beta_{1}}{c} \begin{pmatrix} 1 \\ x y z \end{pmatrix}") == 7


def test_only_the_part_that_a_repair_changes_is_marked():
    printed, repaired = ["U", "= X (N M)^{-1} N"], ["U", "= X (M N)^{-1} N"]
    (marked,) = re.findall("<mark>(.*?)</mark>", as_mathml(printed, repaired))
    assert re.findall(r"<mi>(.)</mi>", marked) == ["N", "M"]
    assert "<mark>" not in as_mathml(printed, ["V", "= W", "+ Z"])


def test_prose_gets_its_symbols_and_stays_text():
    assert (
        as_prose("theta_W <= A^-1 <b>") == "\u03b8<sub>W</sub> \u2264 A<sup>\u22121</sup> &lt;b&gt;"
    )


@pytest.mark.parametrize(
    ("condition", "hidden"),
    [
        (b.le(0, 1 + b.power(b.norm(A), 2)), True),
        (b.invertible(b.sqrt(x * x + b.norm(A))), True),
        (b.invertible(b.norm(A)), False),
        (b.invertible(x - 1), False),
        (b.le(0, 1 + y), False),
        (b.le(0, 1 + Fraction(-1, 2) * b.norm(A)), False),
        (b.invertible(b.identity("n") + A), False),
    ],
)
def test_a_condition_is_hidden_only_if_it_always_holds(condition, hidden):
    assert follows_from_signs(condition, [b.lt(0, x)]) == hidden
