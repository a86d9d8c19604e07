"""Reading the constant factors off a model whose solver is built for one form."""

from collections.abc import Collection, Sequence

from sympy import Add, Expr, Float, Rational, S, Symbol, Trace, cancel, expand

from derivations.codegen import RegenerationError
from derivations.matrix.normal_form import normal_form, terms
from derivations.operators.build import is_matrix, mul

ADVICE = "For a model of another form, derive a solver with derivations.Problem"


class UnsupportedModel(RegenerationError, ValueError):
    """A model has a term that its solver is not built for."""


def exact(formula: Expr) -> Expr:
    """The formula with each float as the fraction that it spells, so that terms cancel exactly."""
    return formula.xreplace({number: Rational(str(number)) for number in formula.atoms(Float)})


def constant_factors(
    name: str,
    formula: Expr,
    parts: Sequence[Expr],
    settings: Collection[Symbol] = (),
    positive: bool = False,
) -> list[Expr]:
    """The factors that make `formula` a sum of multiples of `parts`, the first of them not 0.

    A factor may depend on the `settings`. With `positive`, every factor must be above 0.
    """
    left, factors = _monomials(exact(formula), settings), []
    for part in parts:
        monomials = _monomials(part, settings)
        leading = max(monomials, key=lambda monomial: (len(monomial.free_symbols), str(monomial)))
        factors.append(cancel(left.get(leading, S.Zero) / monomials[leading]))
        for monomial, coefficient in monomials.items():
            left[monomial] = cancel(left.get(monomial, S.Zero) - factors[-1] * coefficient)
    excess = [str(c * monomial) for monomial, c in left.items() if c != 0]
    faults = [f"has the term {' + '.join(excess)} in excess"] if excess else []
    for position, (part, factor) in enumerate(zip(parts, factors, strict=True)):
        if not factor.is_positive if positive else (position == 0 and factor == 0):
            faults.append(f"has the factor {factor} on {part}")
    if faults:
        raise UnsupportedModel(
            f"{name} {', and '.join(faults)}. Its solver is built for a sum of constant"
            f"{', positive' * positive} multiples of {'; '.join(map(str, parts))}. {ADVICE}"
        )
    return factors


def require_equal(name: str, formula: Expr, form: Expr) -> None:
    """Refuse a matrix formula that is not the one that its solver is built for."""
    if not normal_form(formula - form).is_ZeroMatrix:
        raise UnsupportedModel(f"{name} is {formula}, and its solver is built for {form}. {ADVICE}")


def _monomials(formula: Expr, settings: Collection[Symbol]) -> dict[Expr, Expr]:
    """The formula multiplied out, as a coefficient in the settings for each product of the rest."""
    if is_matrix(formula):
        summands = [(coefficient, word) for word, coefficient in terms(formula).items()]
    else:
        traces = {trace: normal_form(trace) for trace in formula.atoms(Trace)}
        summands = [(formula.xreplace(traces), ())]
    found: dict[Expr, Expr] = {}
    for scalar, word in summands:
        for term in Add.make_args(expand(scalar)):
            constant, rest = term.as_independent(*term.free_symbols - {*settings}, as_Add=False)
            monomial = mul(rest, *word) if word else rest
            found[monomial] = found.get(monomial, S.Zero) + constant
    return found
