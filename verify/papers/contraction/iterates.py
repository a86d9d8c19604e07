"""The iterates of the damped map T, and what one step does to a convex measure of them."""

from collections.abc import Callable
from typing import Any

from sympy import MatAdd, MatMul, MatrixSymbol, Mul, Symbol, symbols
from sympy.logic.boolalg import Boolean

from derivations import Family, norm
from derivations.contraction.model import m, n
from verify import (
    By,
    Using,
    at_most,
    equal,
    for_every,
)
from verify.papers.contraction import differences as d
from verify.papers.contraction.notation import (
    delta,
    stack,
)
from verify.papers.contraction.repaired_theorem import (
    IMAGE,
    Pair,
    minus,
    size,
)

t, k = (Symbol(name, integer=True, positive=True) for name in "tk")
i, q = Symbol("i", integer=True), Symbol("q", positive=True)
FIRST, SECOND = d.PAIRS
FIXED = U, mu = MatrixSymbol("U_*", n, m), MatrixSymbol("mu_*", n, m)
U_at, mu_at, U_B_at, mu_B_at = (Family(name, n, m) for name in ("P", "nu", "P^B", "nu^B"))
W_at = Family("W_T", m, m)


def iterate(index: Any) -> Pair:
    return U_at[index], mu_at[index]


def image(index: Any) -> Pair:
    return U_B_at[index], mu_B_at[index]


def values(*pairs: tuple[Pair, Pair]) -> dict[Any, Any]:
    return {x: value for pair in pairs for x, value in zip(*pair, strict=True)}


def damped(new: Pair, old: Pair, image: Pair) -> Boolean:
    parts = [equal(z, (1 - delta) * x + delta * y) for z, x, y in zip(new, old, image, strict=True)]
    return parts[0] & parts[1]


MIXTURE = for_every(
    [*FIRST, *IMAGE, *SECOND],
    at_most(size(SECOND), (1 - delta) * size(FIRST) + delta * size(IMAGE)),
    given=damped(SECOND, FIRST, IMAGE),
)
SCALARS = before, aimed, after, factor, bound, rate = symbols("x_0 x_B x_1 c e rho", real=True)
DECAY = for_every(
    SCALARS,
    at_most(after, rate * bound),
    given=[
        at_most(after, (1 - delta) * before + delta * aimed),
        at_most(aimed, factor * before),
        at_most(before, bound),
        equal(rate, 1 - delta * (1 - factor)),
        at_most(0, rate),
    ],
)


def decays(measure: Callable[[Pair], Any], factor: Any, rate: Any, bound: Any) -> By:
    """If the image shrinks a convex measure by a factor, step k shrinks it at the damped rate."""
    old, aim, new = map(measure, (iterate(k - 1), image(k - 1), iterate(k)))
    at = dict(zip(SCALARS, [old, aim, new, factor, bound, rate], strict=True))
    return By("specialise", DECAY, at)


def decays_at_the_rate_q(measure: Callable[[Pair], Any], factor: Any) -> list[Any]:
    new, first = measure(iterate(k)), measure(iterate(0))
    bound = q ** (k - 1) * first
    shown = at_most(new, Mul(q, bound, evaluate=False))
    return [
        decays(measure, factor, q, bound),
        Using(shown, at_most(new, q**k * first), equal(shown.terms[1], q**k * first)),
    ]


def gap(z: Pair) -> Any:
    return size(minus(z, FIXED))


def triangle_inequality() -> Using:
    parts = MatMul(1 - delta, stack(*FIRST)), MatMul(delta, stack(*IMAGE))
    whole = norm(MatAdd(*parts))
    return Using(
        [],
        MIXTURE,
        via=[
            equal(size(SECOND), whole),
            at_most(whole, norm(parts[0]) + norm(parts[1])),
            equal(norm(parts[0]), (1 - delta) * size(FIRST)),
        ],
    )


def to_decay() -> Using:
    return Using([], DECAY, at_most(after, rate * before))


def mixes(*points: Pair) -> By:
    """The old point, its image and the new point."""
    return By("specialise", MIXTURE, values(*zip((FIRST, IMAGE, SECOND), points, strict=True)))
