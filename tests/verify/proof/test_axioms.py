"""Every axiom holds on 50 instances of its premises, with size 1 and singular matrices among them.

Premises hold exactly. Balls cannot confirm a tie such as exp(log x) = x, so there a conclusion
counts as decided if they confirm it to within 10^-20.
"""

from fractions import Fraction
from itertools import product

import pytest
from flint import fmpq_mat

from tests.verify.proof.test_existence_axioms import CASES as EXISTENCE_CASES
from tests.verify.proof.test_range_axioms import CASES as RANGE_CASES
from tests.verify.proof.test_time_axioms import CASES as TIME_CASES
from verify.language import build as b
from verify.language.node import Node, subtrees
from verify.language.proposition import Proposition
from verify.proof.checker import Rejected
from verify.proof.checker.axioms import AXIOMS
from verify.proof.checker.axioms.slopes import NONEXPANSIVE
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
doubled = b.block([[A, -B], [B, A]])
projection = u * b.inverse(v.T * u) * v.T
SLOTS = [b.slot(i + j + w, i, w) for i, j, w in product(range(6), range(6), (1, 2, 4))]
LOSS = Node("function_value", "f", X)
SLOPES = [tuple(map(b.number, ends)) for ends in [(0, 1, 1), (-2, 1, 2), (-1, 1, 3)]]


def calls(order):
    """An unknown function's derivative of that order: one for all entries, and one per column."""
    return [Node(op, "F", order, X) for op in ("apply", "activate")]


# Terms for the rules that plain symbols cannot satisfy.
EXAMPLES = {
    "congruence": [(b.inverse(A), b.inverse(B)), (b.kron(A, X), b.kron(B, Y))],
    "nonzero_number": [(b.number(Fraction(p, 7)),) for p in range(-25, 26) if p],
    "evidently_positive": [
        (b.identity(n),),
        (b.size(n * 2 - 1),),
        *((b.each(f, c),) for f in ("cosh", "exp")),
    ],
    "evidently_nonnegative": [(b.zeros(n, n),), (b.spectral(X),), (b.each("abs", c),)],
    "power_sum": [(A, j, k), (A, j, down)],
    "power_of_power": [(A, j, k), (A, down, j)],
    "power_determinant": [(A, k), (A, down)],
    "power_slides": [(X, X * X.T, X.T * X, k), (B, B * A * b.inverse(B), A, down)],
    "power_of_product": [(A, A * A + b.identity(n), k), (A, c * A, down)],
    "power_of_kronecker": [(A, T, k), (A, T, down)],
    "power_to_first_order": [(b.block([[A, A * A], [O, A]]), b.block([[O, A], [O, O]]), k)],
    "nilpotent": [(b.block([[A * B, -(A * B * A)], [B, -(B * A)]]), b.size(2))],
    "det_by_entries": [(T,)],
    "inverse_by_entries": [(T,), (c,)],
    "kron_slots": [(b.slot(n + 1, 1), b.slot(m + 2, 1, m)), (b.slot(n + 1, 1, n), b.slot(m, 0, m))]
    + [(b.slot(n + 1, 1), F) for F in SLOTS[::4]],
    "penrose_unique": [(X, Node("pinv", X)), (A, b.inverse(A)), (u, b.inverse(u.T * u) * u.T)],
    "root_is_monotone": [(A, B), (A * A.T, A * A.T + B * B.T + b.identity(n)), (A, 4 * A)],
    "below_half_trace": [(b.block([[O, -b.identity(n)], [b.identity(n), O]]), doubled.T * doubled)],
    "singular_lacks_rank": [(A,), (b.block([[A, u], [v.T * A, v.T * u]]),), (0 * A,)],
    "by_entries": [(E,)],
    "entry_of": [
        (b.hadamard(X, Y), row, col),
        (b.each("abs", X), row, b.slot(n, 0)),
        (b.piecewise(X, Y, X + Y), row, col),
    ],
    "entry_nonnegative": [(b.hadamard(X, X), row, col)],
    "entry_positive": [(b.each("exp", X), row, col)],
    "unit_vector": [(col, u)],
    "unit_length": [(col,), (b.slot(n + 1, n),), *((E,) for E in SLOTS if E.args[2] == c.rows)],
    "gradient_entry": [(Node("gradient", b.trace(b.kron(b.inverse(A), A * B)), A), u, v)],
    "blocks_cover": [(b.block([[A], [X], [u.T]]),)],
    "slot_in_slot": [(b.slot(n + 3, 2, n + 1), b.slot(n + 1, 1, n))]
    + [(E, F) for E, F in product(SLOTS[::2], repeat=2) if E.cols == F.rows],
    "expm_sum": [(A, A * A + c * A), (b.kron(A, b.identity(m)), b.kron(b.identity(n), X * Y.T))],
    "expm_slides": [(X, X * Y.T, Y.T * X), (u, u * v.T, v.T * u), (u.T, u.T * v, v * u.T)],
    "expm_power": [(A, k), (A, down), (c, k)],
    "expm_growth": [(A, c), (A - A.T, c * c), (c * A - A * A.T, b.trace(A.T * A) + c * c)],
    "expm_remainder": [(A, B, c), (A, B, b.norm(A) + b.norm(B)), (A, A.T, b.norm(A))],
    "expm_nilpotent": [(shift, b.size(3)), (O, b.size(1))],
    "expm_rotation": [(c, turn), (c, b.kron(projection, turn))],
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
    "zero_by_mean": [(b.power(Node("random", "r", *c.shape), 2),), (W.T * W - W.T * W,)],
    "mean_cauchy_schwarz": [(W, Z), (W, X), (x, c * x)],
    "mean_of_norm": [(W,), (x,)],
    "zero_by_both_signs": [(A - A,)],
    "triangle": [(X + Y,), (b.add([u, v, -u]),)],
    "norm_of_blocks": [(b.block([[A, B], [X, Y]]),), (b.block([[u], [y]]),)],
    "norm_of_one_block": [(b.block([[A, B], [X, Y]]),), (b.block([[c, u.T]]),)],
    "norm_power": [(A, k), (A, b.size(k.args[0] - 1))],
    "power_is_monotone": [(c, b.symbol("d"), e) for e in (k, b.size(k.args[0] - 1))],
    "taylor_remainder": [(F, Y, low, high) for F in calls(0) for low, high, _ in SLOPES],
    "convex_lower_bound": [(LOSS, Y, c)],
    "descent_lemma": [(LOSS, Y, c)],
    "smooth_convex_interpolation": [(LOSS, Y, c, b.symbol("d")), (LOSS, Y, c, c)],
    "smooth_is_weakly_convex": [(LOSS, c)],
    "weaker_convexity": [(LOSS, c, b.symbol("d"))],
    "nonexpansive": [(b.each(name, X), Y) for name in NONEXPANSIVE],
    "lipschitz": [(F, Y, *slopes) for F in calls(0) for slopes in SLOPES],
    "derivative_damps": [(F, Y, *slopes) for F in calls(1) for slopes in SLOPES],
}


TESTED_APART = {"all_entries", "nonnegative_entries", *RANGE_CASES, *TIME_CASES, *EXISTENCE_CASES}
# The premises of these rule out every singular term, or their terms are numbers and unit vectors.
NEVER_SINGULAR = """evidently_positive exp_log inverse_by_entries inverse_cancels
    invertible_by_determinant invertible_if_definite kron_slots log_det_is_concave nonzero_number
    one_sided_inverse pd_if_invertible psd_if_definite reciprocal slot_in_slot unit_length"""

TOLERANCE = Fraction(1, 10**20)


def generic_terms(rule, thin=""):
    """Plain symbols of the rule's shapes. The size letter `thin` is 1."""
    return tuple(
        b.symbol(f"M{place}", *(1 if letter in ("1", thin) else letter for letter in shape))
        for place, shape in enumerate(rule.shapes)
    )


def cases(name):
    if name in EXAMPLES:
        return EXAMPLES[name]
    letters = sorted(set("".join(AXIOMS[name].shapes)) - {"1"})
    plain = [generic_terms(AXIOMS[name], thin) for thin in ["", *letters]]
    # The search draws few distinct values for one scalar.
    return plain if letters else [*plain, tuple(x + c for x in plain[0])]


def loosened(statement):
    """The statement, to within the tolerance."""
    match statement.form:
        case "equal", left, right:
            return b.all_of([loosened(b.le(left, right)), loosened(b.le(right, left))])
        case "le", small, large:
            return b.le(small, large + TOLERANCE * b.ones(*large.shape))
        case "psd", M:
            shifted = M + M.T + TOLERANCE * b.identity(M.rows)
            return b.all_of([loosened(b.equal(M.T, M)), b.psd(shifted)])
    return statement


def is_confirmed(conclusion, instance):
    """Fails if a part is false, and returns whether all are decided."""
    truths = []
    for part in b.conjuncts(conclusion):
        holds = evaluate(part, instance)
        truths.append(evaluate(loosened(part), instance, 256) if holds is None else holds)
        assert truths[-1] is not False, (part, instance)
    return all(truths)


def features(terms, instance):
    values = [evaluate(part, instance) for part in subtrees(*terms) if part.op == "symbol"]
    values += [M for name, M in instance.values.items() if "[" in name]  # outcomes of a random one
    if all(size == 1 for size in instance.sizes.values()):
        yield "size 1"
    if any(M.rank() < min(M.nrows(), M.ncols()) for M in values if isinstance(M, fmpq_mat)):
        yield "singular"


@pytest.mark.parametrize("name", [name for name in AXIOMS if name not in TESTED_APART])
def test_an_axiom_holds_wherever_its_premises_do(name):
    decided, seen = set(), set()
    wanted = {"size 1"} if name in NEVER_SINGULAR.split() else {"size 1", "singular"}
    for attempts in (75 // len(cases(name)) + 1, 150, 600):
        for terms in cases(name):
            premises, conclusion = AXIOMS[name](*terms)
            # The conclusion stays out, so that its own domain is not assumed.
            mention = b.all_of(b.equal(term, term) for term in terms)
            for instance in instances(Proposition(mention, premises), attempts):
                key = terms, str(instance.to_json())
                if key not in decided and is_confirmed(conclusion, instance):
                    decided.add(key)
                    seen.update(features(terms, instance) if wanted - seen else ())
        if len(decided) >= 50 and wanted <= seen:
            return
    pytest.fail(f"{len(decided)} instances, lacking {wanted - seen}: add terms to EXAMPLES")


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("congruence", (b.inverse(A), b.expm(A))),
        ("congruence", (A, B)),
        ("congruence", (b.power(A, 2), b.power(A, 3))),
        ("congruence", (Node("gradient", b.trace(A), A), Node("gradient", b.trace(B), A))),
        ("congruence", (Node("provided", b.pd(A)), Node("provided", b.pd(B)))),
        ("one_sided_inverse", (X, X.T)),
        ("nonzero_number", (b.number(0),)),
        ("evidently_positive", (b.size(n - 1),)),
        ("evidently_positive", (b.each("exp", A),)),
        ("evidently_nonnegative", (b.each("abs", A),)),
        ("all_entries", (Node("any_unit", 0, n),)),
        ("nonnegative_entries", (Node("any_unit", 0, n),)),
        ("entry_of", (b.hadamard(X, Y), y, u)),
        ("entry_of", (Node("activate", "F", 0, X), row, col)),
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
        ("nilpotent", (A, down)),
    ],
)
def test_an_axiom_refuses_terms_that_it_is_false_for(name, terms):
    with pytest.raises(Rejected):
        AXIOMS[name](*terms)


@pytest.mark.parametrize("name", ["all_entries", "nonnegative_entries"])
def test_an_arbitrary_entry_ranges_over_every_entry(name):
    met = 0
    for rows, cols in product(range(1, 9), repeat=2):
        (premise,), conclusion = AXIOMS[name](b.symbol("P", rows, cols))
        for lone in (0, 1, -1):
            P = fmpq_mat(rows, cols)
            P[rows // 2, cols - 1] = lone
            places = ({"#0": i, "#1": j} for i, j in product(range(rows), range(cols)))
            holds = all(evaluate(premise, Instance({}, {"P": P}, indices=at)) for at in places)
            assert evaluate(conclusion, Instance({}, {"P": P})) is holds
            met += holds
    assert met >= 50
