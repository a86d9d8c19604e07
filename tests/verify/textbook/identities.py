"""Textbook identities and their usual slips, model-labelled.

A family yields `name, whether it is true, lhs, rhs, *hypotheses`.
"""

from tests.verify.textbook import applied, calculus, inverses, powers, products, scalars

CLAIMS = {
    f"{family.__name__}: {name}": (truth, lhs, rhs, hypotheses)
    for module in (inverses, scalars, products, powers, applied, calculus)
    for family in module.FAMILIES
    for name, truth, lhs, rhs, *hypotheses in family()
}
