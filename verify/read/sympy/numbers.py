"""SymPy's numbers as fractions."""

from fractions import Fraction

import sympy as sp
from mpmath.libmp import from_rational, prec_to_dps, to_str

from verify.language.errors import Unsupported

TYPED_DIGITS = 12
SPARE_DIGITS = 3


def exact(number: sp.Rational | sp.Float) -> Fraction:
    """The value of a rational, or the decimal that was typed for a float."""
    if number.is_Float:
        return _typed(number)
    if max(abs(number.p), number.q).bit_length() > 13_000:
        raise Unsupported("a number has more than 3,900 digits")
    return Fraction(number.p, number.q)


def _typed(value: sp.Float) -> Fraction:
    """A computed float, such as 1/3 or sqrt(5), fills its precision, and a typed one does not."""
    if value and not 1e-300 < abs(value) < 1e300:
        raise Unsupported(f"the float {value}: write it with Rational")
    digits = max(1, min(TYPED_DIGITS, prec_to_dps(value._prec) - SPARE_DIGITS))
    decimal = Fraction(to_str(value._mpf_, digits))
    if from_rational(decimal.numerator, decimal.denominator, value._prec, "n") == value._mpf_:
        return decimal
    _, _, _, bits = value._mpf_
    if bits <= 4 and value._prec >= 53:  # as in 2.0**-30, which nothing has rounded
        return exact(sp.Rational(value))
    raise Unsupported(f"{value} may have been rounded in floating point: write it with Rational")
