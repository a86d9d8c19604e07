"""The axioms for time, on explicit functions over the interval [0, 1].

Each list of cases holds near misses too, in which a premise fails and so does the conclusion.
"""

from fractions import Fraction
from functools import cache
from itertools import product

import pytest
from flint import fmpq, fmpq_mat

from verify.language import build as b
from verify.language.derivatives import rate
from verify.language.node import Node
from verify.proof.checker import Rejected
from verify.proof.library import RULES
from verify.witness import Instance, evaluate
from verify.witness.errors import Undefined

t, zero, half, one = Node("time", "t"), *map(b.number, (0, Fraction(1, 2), 1))
GRID = [Instance(values={"t": fmpq_mat([[fmpq(k, 4)]])}) for k in range(5)]
MOMENTS = [zero, half, one, b.number(3), t]


def two(*entries):
    return b.block([list(map(b.number, row)) for row in (entries[:2], entries[2:])])


A, B, C, O = two(0, 1, -2, 1), two(1, 0, 3, -1), two(1, 2, 2, 4), b.zeros(2, 2)
corner = b.each("abs", t - half) + t - half  # zero until 1/2
SCALARS = [zero, one, t, -t, t * t, t - half, 2 - t, corner, b.each("abs", t - 2) + t - 2]
SCALARS += [b.each("exp", t), -b.inverse(t - half), b.each("sin", 6 * t)]
SQUARES = [t * C, b.expm(t * C), t * A, t * t * (A + A.T)]
FLOWS = [b.expm(t * A) * start * b.expm(t * B) for start in (O, C, B)]
RATES = [zero, one, 2 * b.inverse(t), b.inverse(t - half)]
ODES = [(D, L, zero) for D, L in product(SCALARS, RATES)]
ODES += [(D, *sides) for D in FLOWS for sides in ((A, B), (B, A))]
SIDES = [(A, B), (C, O), (O, A), (C, C), (B, C), (O, O), (A, A)]
ODES += [(b.expm(t * L) * start * b.expm(t * R), L, R) for L, R in SIDES for start in (O, C, A, B)]
VANISHING = [
    (b.each("abs", t - end) + t - end) * factor  # zero on the interval, and not beyond it
    for end in range(2, 9)
    for factor in (one, t, b.each("exp", t), *SQUARES)
]
SQUARES += [t * t * C, (2 - t) * C, b.expm(t * A).T * C * b.expm(t * A)]

CASES = {
    "differentiate": product(SCALARS + FLOWS + VANISHING, [t]),
    "zero_at_time": product(SCALARS + FLOWS + VANISHING[::4], [t], MOMENTS),
    "psd_at_time": product(SCALARS + SQUARES, [t], MOMENTS),
    "nondecreasing": product(SCALARS + SQUARES, [t], MOMENTS, MOMENTS),
    "ode_uniqueness": ((*ode, t, start) for ode in ODES for start in MOMENTS),
    "ode_stays_invertible": ((*ode, t, start) for ode in ODES for start in MOMENTS),
}


@cache
def holds(statement):
    """Two sides that balls cannot tell apart count as equal, and so as no reason for an inverse."""
    if statement.op == "moment":
        return 0 <= statement.args[0].args[0] <= 1
    try:
        truths = [evaluate(statement, instance) for instance in GRID]
    except Undefined:
        return False
    return all(truths) if statement.op == "invertible" else False not in truths


@pytest.mark.parametrize("name", CASES)
def test_an_axiom_holds_wherever_its_premises_do(name):
    inferences = [RULES[name](*terms) for terms in CASES[name]]
    met = [conclusion for premises, conclusion in inferences if all(map(holds, premises))]
    assert len(met) >= 50
    assert [conclusion for conclusion in met if not holds(conclusion)] == []
    assert not all(holds(conclusion) for _, conclusion in inferences)


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("differentiate", (A, b.symbol("s"))),
        ("differentiate", (Node("apply", "f", 0, t), t)),
        ("nondecreasing", (b.piecewise(t - half, zero, one), t, zero, one)),
        ("zero_at_time", (A, b.symbol("s"), zero)),
        ("zero_at_time", (Node("rate", t * t, t), t, zero)),
        ("ode_uniqueness", (t, Node("apply", "f", 0, t), zero, t, zero)),
    ],
)
def test_an_axiom_refuses_what_is_no_time_or_may_not_be_smooth(name, terms):
    with pytest.raises(Rejected):
        RULES[name](*terms)


@pytest.mark.parametrize(
    "exponent",
    [t * A, t * t * A + t * t * B, A + t * B, t * A + t * t * B, (t * A) * (t * B).T, t * t],
)
def test_the_rate_of_an_exponential_is_the_limit_of_difference_quotients(exponent):
    term, step = b.expm(exponent), b.number(Fraction(1, 10**12))
    quotient = b.inverse(step) * (term.replace({t: t + step}) - term)
    assert holds(b.le(b.norm(quotient - rate(term, t)), Fraction(1, 10**8)))
