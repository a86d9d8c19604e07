"""The ways to see a product as one of two matrices."""

from verify.language import build as b
from verify.proof.search.inequalities.relations import cuts


def test_a_product_with_a_number_inside_is_not_cut_into_matrices():
    x, W = b.symbol("x", "n", 1), b.symbol("W", "n", "n")
    assert cuts([x.T, x, W]) == []
    assert cuts([x.T, W, x]) == [(x.T, b.mul([W, x])), (b.mul([x.T, W]), x)]
