"""One record for each operator, in a file for each family. Importing a file enters its records."""

from verify.language.operators import (
    calculus,
    complexes,
    functions,
    layout,
    leaves,
    objectives,
    products,
    pseudoinverse,
    quantifiers,
    ranges,
    spectra,
    square,
    statements,
)

__all__ = [
    "calculus",
    "complexes",
    "functions",
    "layout",
    "leaves",
    "objectives",
    "products",
    "pseudoinverse",
    "quantifiers",
    "ranges",
    "spectra",
    "square",
    "statements",
]
