"""Bounds on sums and on exponentials near 0, for the proofs on small and large lambda."""

from typing import Any

from sympy import Expr, MatrixExpr, MatrixSymbol, Rational, Symbol, exp

from derivations import expm, norm, spectral_norm
from derivations.linear_networks.model import d
from verify import By, Using, at_most, for_every

_X, _Y, _r = MatrixSymbol("X_a", d, d), MatrixSymbol("X_b", d, d), Symbol("r", real=True)
SMALL, GROWTH = Rational(1, 10), Rational(10, 9)


def near_zero(X: MatrixExpr, Y: MatrixExpr, r: Expr) -> list[Any]:
    """What holds of the exponentials of two matrices whose norms are at most r <= 1/10."""
    return [
        at_most(norm(expm(X) - expm(Y) - X + Y), GROWTH * r * norm(X - Y)),
        at_most(norm(expm(X) - expm(Y)), GROWTH * norm(X - Y)),
        at_most(spectral_norm(expm(Y)), GROWTH),
    ]


_INSIDE = [at_most(norm(_X), _r), at_most(norm(_Y), _r), at_most(_r, SMALL)]
_EXPONENTIALS = for_every([_X, _Y, _r], *near_zero(_X, _Y, _r), given=_INSIDE)


def exponentials(X: MatrixExpr, Y: MatrixExpr, r: Expr) -> Using:
    """The step to `near_zero`, once the two norms are known to be at most r."""
    inside = [at_most(norm(X), r), at_most(norm(Y), r), at_most(r, SMALL)]
    cited = By("specialise", _EXPONENTIALS, {_X: X, _Y: Y, _r: r})
    return Using([_EXPONENTIALS, *inside], near_zero(X, Y, r), cited)


def bounded_sum(
    whole: MatrixExpr, bound: Any, *parts: tuple[MatrixExpr, Any, list[Any]]
) -> list[Any]:
    """Bound each part from its own facts, and then their sum."""
    each = [at_most(norm(part), size) for part, size, _ in parts]
    triangle = at_most(norm(whole), sum(norm(part) for part, *_ in parts))
    return [
        *(Using(facts, shown) for shown, (*_, facts) in zip(each, parts, strict=True)),
        Using([], triangle),
        Using([*each, triangle], at_most(norm(whole), bound)),
    ]


def lemmas() -> list[Any]:
    """The proofs of the general statements that the other steps cite."""
    remainder, change, bounded = near_zero(_X, _Y, _r)
    series = [at_most(exp(_r) - 1, GROWTH * _r), at_most(exp(_r), GROWTH)]
    rest = norm(expm(_X) - expm(_Y) - _X + _Y)
    by_series = at_most(rest, (exp(_r) - 1) * norm(_X - _Y))
    spectral = [at_most(spectral_norm(M), _r) for M in (_X, _Y)]
    steps = [
        Using(_INSIDE, [at_most(0, _r), *spectral]),
        Using(
            _INSIDE[2],
            series,
            [
                at_most(1 - _r, exp(-_r)),
                at_most(exp(_r) * (1 - _r), 1),
                at_most(exp(_r) * _r, exp(_r) / 10),
                series[1],
            ],
        ),
        Using(spectral, by_series, By("expm_remainder", _X, _Y, _r)),
        Using([by_series, series[0]], remainder),
        Using(
            [remainder, _INSIDE[2]],
            change,
            [
                at_most(norm(expm(_X) - expm(_Y)), rest + norm(_X - _Y)),
                at_most(rest, norm(_X - _Y) / 9),
            ],
        ),
        Using(
            [spectral[1], series[1]],
            bounded,
            [
                at_most(spectral_norm(expm(_Y)), exp(spectral_norm(_Y))),
                at_most(exp(spectral_norm(_Y)), exp(_r)),
            ],
        ),
    ]
    return [Using([], _EXPONENTIALS, steps)]
