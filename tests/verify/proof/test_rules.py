"""Every rule of the book is true on random instances of its premises, at odd shapes too."""

from itertools import islice, product

import pytest
from flint import fmpq_mat

from tests.verify.proof.test_time_rules import CASES as TIME_CASES
from verify.language import build as b
from verify.language.node import Node
from verify.language.proposition import Proposition
from verify.proof.checker import Rejected
from verify.proof.checker.axioms.slopes import NONEXPANSIVE
from verify.proof.library import RULES
from verify.witness import Instance, evaluate, instances

A, B, C, D = (b.symbol(name, "n", "n") for name in "ABCD")
X, Y = b.symbol("X", "m", "n"), b.symbol("Y", "m", "n")
u, v, y = b.symbol("u", "n"), b.symbol("v", "n"), b.symbol("y", "m")
c, j, k = b.symbol("c"), b.size("j"), b.size("k")
E, T = b.symbol("E", 2, 3), b.symbol("T", 3, 3)
row, col = Node("unit", "r", X.rows), Node("unit", "s", X.cols)
n, m = A.rows, X.rows
O = b.zeros(n, n)
down = b.size(k.args[0] * -1)
W, Z = Node("random", "W", m, n), Node("random", "Z", m, n)
x = Node("random", "x", n, c.cols)
shift = b.block([[O, A, B], [O, O, C], [O, O, O]])
turn = b.block([[O, -A], [b.inverse(A), O]])
projection = u * b.inverse(v.T * u) * v.T
SLOPES = [tuple(map(b.number, ends)) for ends in [(0, 1, 1), (-2, 1, 2), (-1, 1, 3)]]


def calls(order):
    """An unknown function's derivative of that order: one for all entries, and one per column."""
    return [Node(op, "F", order, X) for op in ("apply", "activate")]


# Terms for the rules that plain symbols cannot satisfy.
EXAMPLES = {
    "congruence": [(b.inverse(A), b.inverse(B)), (b.kron(A, X), b.kron(B, Y))],
    "nonzero_number": [(b.number(-3),)],
    "evidently_positive": [(b.identity(n),), (b.size(n * 2 - 1),), (b.each("cosh", c),)],
    "evidently_nonnegative": [(b.zeros(n, n),), (b.spectral(X),), (b.each("abs", c),)],
    "power_sum": [(A, j, k), (A, j, down)],
    "power_of_power": [(A, j, k), (A, down, j)],
    "power_of_multiple": [(c, A, k), (c, A, down)],
    "power_of_inverse": [(A, k)],
    "power_determinant": [(A, k), (A, down)],
    "power_slides": [(X, X * X.T, X.T * X, k), (B, B * A * b.inverse(B), A, down)],
    "power_of_product": [(A, A * A + b.identity(n), k), (A, c * A, down)],
    "power_of_kronecker": [(A, T, k), (A, T, down)],
    "power_of_disjoint_sum": [(b.block([[A, O], [O, O]]), b.block([[O, O], [O, B]]), k)],
    "power_to_first_order": [(b.block([[A, A * A], [O, A]]), b.block([[O, A], [O, O]]), k)],
    "nilpotent": [(b.block([[A * B, -(A * B * A)], [B, -(B * A)]]), b.size(2))],
    "power_trace": [(X, Y.T, k), (u, v.T, k)],
    "power_of_positive": [(c, k), (c, down)],
    "det_low_rank": [(b.symbol("U", n + 1, n), b.symbol("V", n, n + 1))],
    "det_by_entries": [(T,)],
    "inverse_by_entries": [(T,), (c,)],
    "kron_slots": [(b.slot(n + 1, 1), b.slot(m + 2, 1, m)), (b.slot(n + 1, 1, n), b.slot(m, 0, m))],
    "by_entries": [(E,)],
    "entry_of": [(b.hadamard(X, Y), row, col), (b.each("abs", X), row, b.slot(n, 0))],
    "entry_nonnegative": [(b.hadamard(X, X), row, col)],
    "entry_positive": [(b.each("exp", X), row, col)],
    "unit_vector": [(col, u)],
    "unit_length": [(col,), (b.slot(n + 1, n),)],
    "gradient_entry": [(Node("gradient", b.trace(b.kron(b.inverse(A), A * B)), A), u, v)],
    "blocks_cover": [(b.block([[A], [X], [u.T]]),)],
    "slot_in_slot": [(b.slot(n + 3, 2, n + 1), b.slot(n + 1, 1, n))],
    "expm_sum": [(A, A * A + c * A), (b.kron(A, b.identity(m)), b.kron(b.identity(n), X * Y.T))],
    "expm_slides": [(X, X * Y.T, Y.T * X), (u, u * v.T, v.T * u), (u.T, u.T * v, v * u.T)],
    "expm_power": [(A, k), (A, down), (c, k)],
    "expm_nilpotent": [(shift, b.size(3)), (O, b.size(1))],
    "expm_rotation": [(c, turn), (c, b.kron(projection, turn))],
    "expm_hyperbolic": [(c, projection), (c, b.identity(n) - 2 * projection), (c, b.number(-1))],
    "quarter_turns": [(b.number(q), whole) for q in range(-4, 5) for whole in (k, c)],
    "mean_is_linear": [
        (Y.T * W * A + c * B,),
        (W * A * Z.T,),
        (b.trace(A * (x * x.T)) * (u.T * x) * B,),
        (b.kron(A, b.vec(b.hadamard(X, W))) + b.kron(A, b.vec(b.hadamard(Z, W))),),
        (b.diag(b.expect(x) - x) * b.each("abs", x),),
    ],
    "psd_mean": [(W.T * W,), (x * x.T,)],
    "pd_mean": [(W.T * W + b.identity(n),)],
    "zero_by_mean": [(b.power(Node("random", "r", *c.shape), 2),)],
    "mean_cauchy_schwarz": [(W, Z), (W, X), (x, c * x)],
    "mean_of_norm": [(W,), (x,)],
    "zero_by_norm": [(X - X,)],
    "zero_by_vec": [(X - X,)],
    "zero_by_both_signs": [(A - A,)],
    "zero_by_opposite_multiples": [(c - c, b.number(2), b.number(-1))],
    "triangle": [(X + Y,), (b.add([u, v, -u]),)],
    "norm_vector": [(u,), (u.T,)],
    "norm_of_blocks": [(b.block([[A, B], [X, Y]]),), (b.block([[u], [y]]),)],
    "norm_of_one_block": [(b.block([[A, B], [X, Y]]),), (b.block([[c, u.T]]),)],
    "norm_power": [(A, k), (A, b.size(k.args[0] - 1))],
    "power_is_monotone": [(c, b.symbol("d"), e) for e in (k, b.size(k.args[0] - 1))],
    "nonexpansive": [(b.each(name, X), Y) for name in NONEXPANSIVE],
    "lipschitz": [(F, Y, *slopes) for F in calls(0) for slopes in SLOPES],
    "derivative_damps": [(F, Y, *slopes) for F in calls(1) for slopes in SLOPES],
    "taylor": [
        (F, Y, weights, b.number(2), *slopes)
        for F in calls(0)
        for weights in (b.symbol("H", m, n), -2 * b.ones(m, n))
        for slopes in SLOPES
    ],
    "equal_by_squares": [(X.T * X, (-X).T * -X)],
}


def generic_terms(rule, thin=""):
    """Plain symbols of the rule's shapes. The size letter `thin` is 1."""
    return tuple(
        b.symbol(f"M{place}", *(1 if letter in ("1", thin) else letter for letter in shape))
        for place, shape in enumerate(rule.shapes)
    )


def cases(name):
    if name in EXAMPLES:
        return EXAMPLES[name]
    letters = sorted(set("".join(RULES[name].shapes)) - {"1"})
    return [generic_terms(RULES[name], thin) for thin in ["", *letters]]


TESTED_APART = {"all_entries", *TIME_CASES}


@pytest.mark.parametrize("name", [name for name in RULES if name not in TESTED_APART])
def test_a_rule_holds_wherever_its_premises_do(name):
    checked = 0
    for terms in cases(name):
        premises, conclusion = RULES[name](*terms)
        # The conclusion stays out, so that its own domain is not assumed.
        mention = b.all_of(b.equal(term, term) for term in terms)
        for instance in islice(instances(Proposition(mention, premises), 30), 5):
            assert evaluate(conclusion, instance) is not False, (terms, instance)
            checked += 1
    assert checked, "no instance met the premises: add terms to EXAMPLES"


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("congruence", (b.inverse(A), b.expm(A))),
        ("congruence", (A, B)),
        ("congruence", (b.power(A, 2), b.power(A, 3))),
        ("congruence", (Node("gradient", b.trace(A), A), Node("gradient", b.trace(B), A))),
        ("one_sided_inverse", (X, X.T)),
        ("nonzero_number", (b.number(0),)),
        ("evidently_positive", (b.size(n - 1),)),
        ("evidently_positive", (b.each("exp", A),)),
        ("evidently_nonnegative", (b.each("abs", A),)),
        ("det_low_rank", (X, X.T)),
        ("all_entries", (Node("any_unit", 0, n),)),
        ("entry_of", (b.hadamard(X, Y), y, u)),
        ("entry_of", (Node("activate", "F", 0, X), row, col)),
        ("norm_vector", (X,)),
        ("norm_power", (A, down)),
        ("power_is_monotone", (c, c, down)),
        ("nonexpansive", (b.each("exp", X), Y)),
        ("lipschitz", (b.each("exp", X), Y, c, c, c)),
        ("derivative_damps", (calls(0)[0], Y, c, c, c)),
        ("kron_slots", (b.slot(3, 0, 2), b.slot(3, 0, 2))),
        ("power_sum", (A, c, k)),
        ("expm_power", (A, c)),
        ("expm_nilpotent", (A, k)),
        ("expm_nilpotent", (A, b.size(0))),
        ("quarter_turns", (c, k)),
        ("power_of_disjoint_sum", (A, B, b.size(k.args[0] - 1))),
        ("nilpotent", (A, down)),
    ],
)
def test_a_rule_refuses_terms_that_it_is_false_for(name, terms):
    with pytest.raises(Rejected):
        RULES[name](*terms)


def test_the_premise_of_all_entries_ranges_over_every_entry():
    (premise,), _ = RULES["all_entries"](T)
    for i, j in product(range(3), repeat=2):
        lone = fmpq_mat(3, 3, [int(place == 3 * i + j) for place in range(9)])
        at = [{"#0": r, "#1": s} for r, s in product(range(3), repeat=2)]
        assert not all(evaluate(premise, Instance({}, {"T": lone}, indices=ij)) for ij in at)
