"""A user's own activation: check its slope, and generate its code."""

import math
from dataclasses import dataclass, field

import numpy as np
from sympy import (
    AccumBounds,
    DiracDelta,
    Expr,
    Float,
    Piecewise,
    Poly,
    Rational,
    S,
    Symbol,
    fraction,
    preorder_traversal,
    sympify,
    together,
)
from sympy.core.relational import Relational

from derivations.codegen import compile_kernel
from derivations.codegen.source import kernel_source, standalone
from derivations.contraction.activation_kernels import activation_kernels, derivatives, u
from derivations.contraction.ranges import MAX_DEGREE, exact_range, largest_magnitude
from derivations.operators.build import UnsupportedError

# Sampled slopes may leave [0, 1] by this much, for rounding.
ROUNDING = 1e-12
SUSPECTS_CONFIRMED = 20


@dataclass(frozen=True)
class UserActivation:
    """An activation for `solvers.calibrate`, which reads only `source` and `max_curvature`.

    Attributes:
        source: A module that defines the NumPy functions f, f_slope and f_curvature.
        slope_proved: Whether the slope was shown exactly to lie in [0, 1]. If not, a dense search
            found no point where it does not.
        max_curvature: A proved bound on |f''|, or infinity, which makes tau infinite too.
    """

    formula: str
    source: str = field(repr=False)
    slope_proved: bool
    max_curvature: float


def activation(expr: Expr, variable: Symbol) -> UserActivation:
    """Make an activation of an expression in one real variable, whose slope must lie in [0, 1].

    >>> from sympy import atan
    >>> activation(atan(u), u).slope_proved
    True
    >>> activation(2 * u, u)
    Traceback (most recent call last):
    ValueError: the slope of 2*u must lie in [0, 1], and runs from 2 to 2
    """
    if not isinstance(variable, Symbol):
        raise TypeError(f"the activation's variable must be a SymPy Symbol, and is {variable!r}")
    # Strict, because SymPy would run a string as code.
    expr = sympify(expr, strict=True)
    if not isinstance(expr, Expr) or expr.is_Matrix:
        raise TypeError(f"an activation must be a scalar expression, and is {expr}")
    if others := sorted(map(str, expr.free_symbols - {variable})):
        raise ValueError(f"{expr} may depend only on {variable}; give numbers for {others}")
    f = expr.xreplace({variable: u, **{x: Rational(str(x)) for x in expr.atoms(Float)}})
    _, slope, curvature = derivatives(f)
    if slope.has(DiracDelta):
        raise ValueError(f"the slope of {expr} must lie in [0, 1], and is infinite at a jump")
    bounds = exact_range(slope, u)
    if bounds and (bounds[0] < 0 or bounds[1] > 1):
        low, high = map(float, bounds)
        raise ValueError(
            f"the slope of {expr} must lie in [0, 1], and runs from {low:g} to {high:g}"
        )
    try:
        fault = _search(f)
    except UnsupportedError as error:
        fault = f"cannot be computed: {error}"
    if fault:
        raise ValueError(f"the slope of {expr} must lie in [0, 1], and {fault}")
    kernels = activation_kernels("f", _with_asymptotes(f), [])
    source = standalone("\n\n".join(map(kernel_source, kernels)))
    bound = float(largest_magnitude(curvature, u)) if bounds else math.inf
    return UserActivation(str(expr), source, bounds is not None, bound)


def _computed(f: Expr, points: np.ndarray) -> list[np.ndarray]:
    """f and its two derivatives, as generated code computes them."""
    with np.errstate(all="ignore"):
        return [compile_kernel(kernel)(points) for kernel in activation_kernels("f", f, [])]


def _at(formula: Expr, point: float) -> Expr:
    """To 30 digits. Where SymPy gives a range, as it may at a jump, there is no value."""
    value = formula.subs(u, Rational(point)).evalf(30)
    return S.NaN if value.has(AccumBounds) else value


def _with_asymptotes(f: Expr) -> Expr:
    """Where the formula overflows, as sinh(u) / cosh(u) does, use the line that it has become."""
    tails = []
    for side in (-1, 1):
        points = side * 2.0 ** np.arange(100)
        overflows = points[~np.isfinite(_computed(f, points)).all(axis=0)]
        # The nearest edge is best, because parts of the formula overflow before the whole does.
        for edge in (overflows[:1, None] / [16, 8, 4, 2]).ravel():
            if line := _asymptote(f, edge):
                tails.append((line[0] + line[1] * (u - edge), side * u > abs(edge)))
                break
    return Piecewise(*tails, (f, True))


def _asymptote(f: Expr, edge: float) -> tuple[float, float] | None:
    """The value at `edge` and the slope beyond it, if f is straight there to double precision."""
    value, slope = _at(f, edge), _at(f.diff(u), 64 * edge)
    for point in edge * np.array([1.5, 4, 64, 4096]):
        miss = _at(f, point) - value - slope * Rational(point - edge)
        if not (miss.is_real and abs(miss) <= 1e-16 * (1 + abs(value + slope * point))):
            return None
    return float(value), float(slope)


def _search(f: Expr) -> str | None:
    """Look for a bad slope or a jump in floating point, and confirm it at high precision."""
    grid = _grid(f)
    values, slopes, _ = _computed(f, grid)
    with np.errstate(all="ignore"):
        steps, rises = np.diff(grid), np.diff(values)
        noise = ROUNDING * (1 + abs(values[1:]) + abs(grid[1:]))
        bad_slopes = np.nan_to_num(abs(slopes - 0.5) - 0.5 - ROUNDING, nan=-1)
        bad_rises = np.nan_to_num(abs(rises - steps / 2) - steps / 2 - noise, nan=-1)

    for point in sorted(grid[~np.isfinite(values)], key=abs)[:SUSPECTS_CONFIRMED]:
        if not _at(f, point).is_real:
            return f"it has no real value at {point:g}"
    for i in _worst(bad_slopes):
        value = _at(f.diff(u), grid[i])
        if value.is_real and not -ROUNDING <= value <= 1 + ROUNDING:
            return f"is {float(value):.6g} at {grid[i]:.6g}"
    for i in _worst(bad_rises):
        rise = _at(f, grid[i + 1]) - _at(f, grid[i])
        if not rise.is_real:
            return f"it has no real value next to {grid[i]:.6g}"
        if not -noise[i] <= rise <= steps[i] + noise[i]:
            return f"the function jumps by {float(rise):.6g} at {grid[i]:.6g}"
    return None


def _worst(excess: np.ndarray) -> list[int]:
    """The largest excesses, and those nearest the middle, where rounding is least to blame."""
    suspects = np.flatnonzero(excess > 0)
    orders = -excess[suspects], abs(suspects - len(excess) // 2)
    return [i for key in orders for i in suspects[np.argsort(key)[:SUSPECTS_CONFIRMED]]]


def _grid(f: Expr) -> np.ndarray:
    """Points at every scale around 0, and around each place where a part of f changes sign."""
    landmarks = {0.0}
    for part in preorder_traversal(f):
        part = part.lhs - part.rhs if isinstance(part, Relational) else part
        if isinstance(part, Expr) and part.has(u) and part.is_rational_function(u):
            for P in (Poly(side, u) for side in fraction(together(part))):
                if P.degree() <= MAX_DEGREE:
                    landmarks.update(np.roots([complex(c) for c in P.all_coeffs()]).real)
    offsets = np.geomspace(1e-12, 1e12, 4000)
    around = [centre + np.r_[-offsets, 0, offsets] for centre in landmarks]
    return np.unique(np.concatenate([np.linspace(-50, 50, 100_001), *around]))
