"""The axioms on `exists` and `for_every`: they hold where they apply, and refuse elsewhere.

No instance confirms a `for_every`, so each theorem is tested on problems whose solution is known.
"""

from itertools import product

import pytest
from flint import fmpq, fmpq_mat

from verify.language import build as b
from verify.language.errors import Unsupported
from verify.language.node import Node, subtrees
from verify.language.quantifiers import at_values, exists, for_every
from verify.proof.checker import Rejected
from verify.proof.checker.axioms import AXIOMS
from verify.proof.checker.subproofs import cases
from verify.proof.search.quantifiers import equations
from verify.proof.search.sequences.knowledge import quoted
from verify.witness import Instance, evaluate

CASES = "specialise", "exhibit", "banach", "weierstrass", "fermat"
x, y, u, v, a, c, mu = map(b.symbol, ["x", "y", "u", "v", "a", "c", "mu"])
TRUE, NONE = b.equal(0, 0), quoted(b.equal(0, 0))
F, dF = (Node("apply", "F", order, x) for order in (0, 1))
SLOPES = [Node("slope", "F", order, b.number(0), b.number(1)) for order in (0, 1)]
GRID = [fmpq(k, 2) for k in range(-4, 5)]
PARAMETERS = list(product([fmpq(k, 4) for k in range(-3, 4)], GRID))


def at(statement, **values):
    return evaluate(statement, Instance({}, {k: fmpq_mat([[z]]) for k, z in values.items()}))


def on_grid(statement, grid=GRID, **values):
    """The truth of a statement whose variables range over the grid."""
    if statement.op == "and":
        return all(on_grid(part, grid, **values) for part in statement.children)
    if statement.op not in ("exists", "for_every"):
        return at(statement, **values)
    parts = [part for part in statement.children if part.op != "symbol"]
    names = [part.args[0] for part in statement.children if part.op == "symbol"]
    points = (values | dict(zip(names, p, strict=True)) for p in product(grid, repeat=len(names)))
    if statement.op == "exists":
        return any(on_grid(parts[0], grid, **point) for point in points)
    return all(on_grid(parts[1], grid, **p) for p in points if on_grid(parts[0], grid, **p))


def banach(inside=TRUE, image=a * x + c, K=a, other=(u, v), slopes=NONE):
    terms = quoted(exists([x], inside)), quoted(exists([y], b.equal(y, image)))
    return AXIOMS["banach"](*terms, equations(dict(zip((x, y), other, strict=True))), K, slopes)


def weierstrass(inside=TRUE, f=x * x, level=c, radius=a, other=u, slopes=NONE):
    terms = quoted(exists([x], inside)), f, level, radius
    return AXIOMS["weierstrass"](*terms, equations({x: other}), slopes)


def fermat(f, condition=TRUE, lowest=c, multiplier=mu, slopes=NONE):
    least = quoted(for_every([x], condition, b.le(lowest, f)))
    return AXIOMS["fermat"](least, equations({x: a}), quoted(exists([multiplier], TRUE)), slopes)


def test_the_rules_of_logic_hold_on_a_finite_range():
    statements = {
        "specialise": for_every([x], b.le(a, x), b.le(c, x * x)),
        "exhibit": exists([x], b.all_of([b.le(a, x), b.le(x * x, c)])),
    }
    for name, statement in statements.items():
        premises, conclusion = AXIOMS[name](quoted(statement), equations({x: u}))
        points = ({"a": i, "c": j, "u": k} for i, j, k in product(GRID[::2], GRID, GRID[::2]))
        met = [point for point in points if all(on_grid(p, **point) for p in premises)]
        assert len(met) >= 30 and all(on_grid(conclusion, **point) for point in met)


def test_banachs_theorem_gives_the_fixed_point_of_an_affine_map():
    _, conclusion = banach(K=b.each("abs", a))
    for slope, shift in PARAMETERS:
        assert at(conclusion, a=slope, c=shift, x=shift / (1 - slope))
        assert not at(conclusion, a=slope, c=shift, x=shift / (1 - slope) + 1)


@pytest.mark.parametrize(
    ("problem", "failing"),
    [
        ({"inside": b.le(1, b.number(0)), "image": x * 0, "K": b.number(0)}, 0),
        ({"inside": b.le(1, x), "image": x * 0, "K": b.number(0)}, 1),
        ({"inside": b.equal(x * x, 1), "image": -x, "K": b.number(0)}, 2),
        ({"inside": b.equal(x * x, 1), "image": -x, "K": b.number(1)}, 3),
    ],
    ids=["empty", "not kept", "no contraction", "constant 1"],
)
def test_each_premise_of_banachs_theorem_stops_a_map_with_no_fixed_point(problem, failing):
    premises, conclusion = banach(**problem)
    truths = [on_grid(premise, GRID[2::2]) for premise in premises]
    assert truths == [place != failing for place in range(4)] and not on_grid(conclusion)


def test_weierstrass_gives_the_minimiser_on_a_half_line():
    (_, bounded), conclusion = weierstrass(b.le(a, x), (x - c) * (x - c), b.number(1), b.number(2))
    assert on_grid(bounded, a=0, c=1) and not on_grid(bounded, [fmpq(3)], a=0, c=2)
    feasible, least = conclusion.args[0].children
    for end, centre in PARAMETERS:
        point = {"a": end, "c": centre, "x": max(end, centre)}
        assert at(feasible, **point) and on_grid(least, **point)
        assert not on_grid(least, **point | {"x": point["x"] + 1})


def test_fermat_gives_the_gradient_and_the_multiplier():
    _, free = fermat((x - u) * (x - u))
    (*_, independent), tied = fermat(u * x, b.equal(x * x, v))
    for point, pull in PARAMETERS:
        assert at(free, a=point, u=pull) is (point == pull)
        # At 0 the equation x^2 = 0 is not regular, and no multiplier need exist.
        assert on_grid(independent, a=point) is (point != 0)
        assert not point or at(tied, a=point, u=pull, mu=-pull / (2 * point))


def test_an_unknown_function_needs_bounds_on_its_slopes():
    bounds = quoted(b.all_of(SLOPES))
    assert SLOPES[0] in banach(b.le(F, 1), slopes=bounds).premises
    assert SLOPES[1] in weierstrass(f=dF, slopes=bounds).premises
    assert SLOPES[1] in fermat(F, slopes=bounds).premises


t = Node("time", "t")
REFUSED = {
    "open set": lambda: banach(b.lt(0, x)),
    "punctured set": lambda: banach(b.invertible(x)),
    "set with a pole": lambda: banach(b.le(1, b.inverse(x))),
    "set with a jump": lambda: banach(b.le(b.each("floor", x), 0)),
    "projected set": lambda: banach(exists([mu], b.equal(x * mu, 1))),
    "set of the image": lambda: banach(b.le(y, x)),
    "moving constant": lambda: banach(K=x),
    "one point twice": lambda: banach(other=(x, y)),
    "point in the map": lambda: banach(other=(u, c)),
    "point that is a term": lambda: banach(other=(u, 2 * v)),
    "map of a time": lambda: banach(image=t),
    "open domain": lambda: weierstrass(b.lt(0, x)),
    "rank": lambda: weierstrass(f=b.rank(x)),
    "pseudo-inverse": lambda: weierstrass(f=b.pinv(x)),
    "logarithm": lambda: weierstrass(f=b.each("log", x)),
    "any function": lambda: weierstrass(f=F),
    "moving radius": lambda: weierstrass(radius=b.norm(x)),
    "moving level": lambda: weierstrass(level=x),
    "rival in the function": lambda: weierstrass(f=u * x),
    "boundary": lambda: fermat(x, b.le(0, x)),
    "corner": lambda: fermat(b.each("abs", x)),
    "norm": lambda: fermat(b.norm(x)),
    "Lipschitz only": lambda: fermat(F, slopes=quoted(SLOPES[0])),
    "moving bound": lambda: fermat(x, lowest=x),
    "multiplier in use": lambda: fermat(x, b.equal(x, 1), multiplier=a),
    "capture": lambda: at_values(exists([y], b.lt(x, y)), {x: y}),
    "bound twice": lambda: at_values(exists([x], b.lt(0, x)), {x: y}),
    "value of a time": lambda: at_values(b.lt(0, x), {x: t}),
    "value of another shape": lambda: at_values(b.equal(x, x), {x: b.symbol("M", 2, 2)}),
    "two shapes": lambda: exists([x], b.le(0, b.norm(b.symbol("x", "n")))).shape,
    "chance": lambda: exists([x], b.equal(x, Node("random", "r", *x.shape))).shape,
    "derivative": lambda: exists([x], b.equal(Node("rate", x, x), 1)).shape,
    "known variable": lambda: cases(
        "any values", for_every([x], TRUE, b.le(0, x)), [], [b.le(0, x)]
    ),
    "variable in the goal": lambda: cases("some values", b.le(0, x), [], [exists([x], b.le(0, x))]),
    "variable opened twice": lambda: cases(
        "some values", TRUE, [], [exists([x], TRUE), b.le(x, 0)]
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_would_be_unsound_is_refused(name):
    with pytest.raises((Rejected, Unsupported)):
        REFUSED[name]()


def test_no_conclusion_keeps_a_variable_of_the_second_point():
    assert {u, v, y}.isdisjoint(subtrees(banach().conclusion))
